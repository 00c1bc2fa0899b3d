"""Folders as fields are delivered: a deck with its includes, and a file per realization."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import resfo

from geomodeler_engines.formats.realizations import find_numbered
from geomodeler_engines.project import Project
from tests.workflows.commands import output_of, refusal_of

GRID = "DIMENS\n3 2 2 /\nGRIDUNIT\nMETRES /\nDX\n12*10 /\nDY\n12*10 /\nDZ\n12*1 /\nTOPS\n6*2000 /\n"
ROCK = "PORO\n12*0.25 /\nPERMX\n12*100 /\nPERMZ\n12*10 /\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def loaded(kind):
    with Project.open("p", read_only=True) as project:
        return [project.load(entry.id) for entry in project.entries() if entry.kind == kind]


def means(model):
    return {keyword: pytest.approx(each.values.mean()) for keyword, each in model.properties.items()}


def test_a_deck_is_read_once_and_no_part_of_it_becomes_a_well_or_a_table():
    sections = (
        "PROPS\nINCLUDE\n'$INC/sat.txt' /\nREGIONS\nIMPORT\n'$INC/a.fipnum' /\nSCHEDULE\nINCLUDE\n'$INC/w.dat' /\n"
    )
    write("f/model/A.DATA", f"RUNSPEC\nPATHS\nINC '../inc' /\n/\nGRID\nINCLUDE\n'$INC/grid' /\n{ROCK}{sections}")
    write("f/inc/grid", GRID)
    write("f/inc/sat.txt", "SWOF\n0.2 0 1 0\n0.5 0.2 0.3 0\n1 1 0 0\n/\n")
    write("f/inc/w.dat", "WELSPECS\nP G 1 1 1* OIL /\n/\n")
    write("f/inc/unused.txt", "-- an older table\nSWOF\n0.1 0 1 0\n0.5 0.2 0.3 0\n1 1 0 0\n/\n")
    write("f/model/A.PRT", "1 2 3\n4 5 6\n")
    resfo.write("f/inc/a.fipnum", [("FIPNUM  ", np.repeat(np.int32([1, 2]), 6))], resfo.Format.UNFORMATTED)
    output_of("convert f/model/A.DATA f/model/A.EGRID")
    said = output_of("import f --project p")
    assert said.count("Warning") == 1
    assert "unused.txt holds no grid and no properties" in said
    with Project.open("p") as project:
        assert Counter(entry.kind for entry in project.entries()) == {"grid": 1, "reservoir model": 1, "property": 4}


@pytest.mark.parametrize("layout", ["real-{}/PERM.INC", "perm_{}.grdecl", "r{0}/out/perm{0}.npy", "k{:03}.bin"])
def test_a_file_per_realization_is_one_ensemble_in_natural_order_on_the_decks_grid(layout):
    write("f/A.DATA", GRID + ROCK)
    for number in range(11):
        write(path := f"f/{layout.format(number)}", f"PERMX\n12*{number + 0.5} /\n")
        if path.endswith(".npy"):
            np.save(path, np.full((2, 2, 3), number + 0.5))
        if path.endswith(".bin"):
            resfo.write(path, [("PERMX   ", np.full(12, number + 0.5, np.float32))])
    output_of("import f --project p")
    (ensemble,), (model,) = loaded("ensemble"), loaded("reservoir model")
    assert ensemble.numbers == tuple(range(1, 12))
    assert [(each.values.mean(), each.quantity) for each in ensemble] == [(n + 0.5, "PERM") for n in range(11)]
    assert ensemble[3].grid.same_as(model.grid)


def test_realizations_of_two_properties_pair_by_number_when_one_is_missing():
    write("f/A.DATA", GRID + ROCK)
    for number in range(4):
        write(f"f/real-{number}/PERM.INC", f"PERMX\n12*{100 * number + 100} /\n")
        if number != 1:
            write(f"f/real-{number}/PORO.INC", f"PORO\n12*{number / 10 + 0.1} /\n")
    output_of("import f --project p")
    models = loaded("ensemble")[-1]
    assert models.numbers == (1, 3, 4)
    assert means(models.realization(3)) == {"PORO": 0.3, "PERMX": 300, "PERMZ": 30}


def test_a_deck_per_realization_gives_an_ensemble_of_models_each_on_its_own_grid():
    for number in (1, 2, 3):
        write(f"f/real-{number}/A-{number}.DATA", f"{GRID.replace('12*1 ', f'12*{number} ')}INCLUDE\nrock.inc /\n")
        write(f"f/real-{number}/rock.inc", ROCK)
        output_of(f"convert f/real-{number}/A-{number}.DATA f/real-{number}/A-{number}.EGRID")
    output_of("import f --project p")
    assert len(loaded("grid")) == 1
    assert [model.pore_volumes().sum() for model in loaded("ensemble")[0]] == pytest.approx([300, 600, 900])


def test_iterations_are_separate_ensembles_and_zones_are_none():
    paths = [Path(f"real-{n}/iter-{i}/A-{n}.INC") for n in (0, 1) for i in range(3)]
    found = find_numbered([*paths, Path("poro_zone1.npy"), Path("poro_zone2.npy")])
    assert [each.name for each in found] == [f"real-*/iter-{i}/A-*.INC" for i in range(3)]


def test_numbered_horizons_and_unlike_images_stay_separate():
    for number in (1, 2):
        write(f"f/top{number}.irap", f"-996 2 10 10\n0 10 0 10\n2 0 0 0\n0 0 0 0 0 0 0\n1 2 3 {number}.5\n")
        np.save(f"f/channels{number}.npy", np.eye(3 + number))
    output_of("import f --project p")
    assert (len(loaded("surface")), len(loaded("property")), loaded("ensemble")) == (2, 2, [])


def test_a_file_that_includes_itself_is_refused_for_that():
    write("a.inc", "INCLUDE\n'a.inc' /\n")
    assert "include itself" in refusal_of("import a.inc --project p")


def test_an_ensemble_in_one_array_keeps_its_name_and_lands_on_the_grid():
    write("A.DATA", GRID + ROCK)
    np.save("phi.npy", np.multiply.outer([0.1, 0.2], np.ones((2, 2, 3))))
    output_of("import A.DATA phi.npy --project p")
    output_of("run ranking --project p --porosity phi --out v.csv")
    assert np.loadtxt("v.csv", delimiter=",", skiprows=1, usecols=1) == pytest.approx([120, 240])


def test_a_truncated_realization_is_named():
    write("f/A.DATA", GRID + ROCK)
    for number, text in enumerate(["12*1 /", "7*1 2", "12*3 /"]):
        write(f"f/real-{number}/PERM.INC", f"PERMX\n{text}")
    message = refusal_of("run ranking --model f/A.DATA --permeability f")
    assert "In real-1: PERM.INC, line 1: PERMX ends after 8 values" in message


@pytest.mark.parametrize("given", ["f", "f/r10/P.INC f/r1/P.INC f/r2/P.INC"])
def test_an_input_takes_a_folder_or_the_files_of_its_realizations(given):
    write("A.DATA", GRID + ROCK)
    for number in (1, 2, 10):
        write(f"f/r{number}/P.INC", f"PORO\n12*{number / 100} /\n")
    output_of(f"run ranking --model A.DATA --porosity {given} --out v.csv")
    volumes = np.loadtxt("v.csv", delimiter=",", skiprows=1, usecols=(0, 1))
    np.testing.assert_allclose(volumes, [(1, 12), (2, 24), (10, 120)], rtol=1e-6)


def test_a_later_include_lands_on_the_projects_grid_and_gives_its_own_model():
    write("A.DATA", GRID + ROCK)
    for name, text in {"high": "PERMX\n12*400 /", "ntg": "NTG\n12*0.5 /", "multz": "MULTZ\n12*0 /"}.items():
        write(f"{name}.inc", text)
    for name in ("A.DATA", "high.inc", "ntg.inc", "multz.inc", "multz.inc"):
        output_of(f"import {name} --project p")
    original, high, _, last = map(means, loaded("reservoir model"))
    assert original == {"PORO": 0.25, "PERMX": 100, "PERMZ": 10}
    assert high == {"PORO": 0.25, "PERMX": 400, "PERMZ": 40}
    assert last == high | {"NTG": 0.5, "MULTZ": 0}


def test_separate_files_of_a_grid_and_its_properties_form_one_model():
    for name, text in {"z_grid": GRID, "poro": "PORO\n12*0.2 /", "ntg": "NTG\n12*0.5 /"}.items():
        write(f"f/{name}.grdecl", text)
    output_of("import f --project p")
    assert [model.pore_volumes().sum() for model in loaded("reservoir model")] == pytest.approx([120])


def test_an_include_that_fits_two_grids_needs_one_named():
    write("A.DATA", GRID + ROCK)
    write("B.DATA", GRID.replace("2000", "3000") + ROCK)
    write("ntg.inc", "NTG\n12*0.5 /")
    output_of("import A.DATA B.DATA --project p")
    assert "fits 2 grids. Choose one under On grid (--grid)" in refusal_of("import ntg.inc --project p")
    output_of("import ntg.inc --project p --grid B")
    assert loaded("reservoir model")[-1].grid.bounds()[0, 2] == 3000


def test_a_run_does_not_write_over_an_include_of_its_input():
    write("A.DATA", f"{GRID}{ROCK}SCHEDULE\nINCLUDE\n'rates.csv' /\n")
    write("rates.csv", "TSTEP\n1 /\n")
    assert "part of the input A.DATA" in refusal_of("run ranking --model A.DATA --out rates.csv")
    assert Path("rates.csv").read_text() == "TSTEP\n1 /\n"


def test_egg_is_its_model_and_one_ensemble_of_permeability(data):
    output_of("import {} --project p", data / "fields/egg")
    (ensemble,), (model,) = loaded("ensemble"), loaded("reservoir model")
    assert (len(ensemble), ensemble[0].name) == (16, "PERMX")
    assert model.pore_volumes().sum() == pytest.approx(949_913.6)
    words = (data / "fields/egg/realization-10/PERM.INC").read_text().split()[1:25_201]
    active = model.grid.active_mask
    np.testing.assert_array_equal(ensemble[10].values[active], np.float32(words)[active.ravel()])


def test_drogon_is_just_the_field(data):
    output_of("import {} --project p", data / "fields/drogon")
    with Project.open("p") as project:
        names = {entry.name for entry in project.entries() if entry.kind in ("well", "table")}
    assert not any(name.casefold() in ("drogon", "swof", "/") for name in names)
    (model,) = loaded("reservoir model")
    assert len([well for well in loaded("well") if well.logs]) == 9
    assert model.pore_volumes().sum() == pytest.approx(535_533_202, rel=1e-4)
    lines = (data / "fields/drogon/include/regions/drogon.fipzon").read_text().partition("\nFIPZON")[2]
    codes = np.array(lines.partition("/")[0].split(), int).reshape(model.grid.shape)
    zones = [set(codes[zone.start : zone.stop][model.grid.active[zone.start : zone.stop]]) for zone in model.grid.zones]
    assert zones == [{1}, {2}, {3}]


def test_an_input_of_wells_takes_a_folder_and_protects_its_files(tmp_path):
    (folder := tmp_path / "wells").mkdir()
    (folder / "notes.pdf").write_bytes(b"%PDF")
    (folder / "heads.csv").write_text("Well,X,Y,KB [m]\nA,25,25,0\nB,75,25,0\n")
    (folder / "logs.csv").write_text("Well,MD [m],PHIT\nA,2001,0.1\nA,2009,0.1\nB,2001,0.3\nB,2009,0.3\n")
    grid, blocked = tmp_path / "grid.grdecl", tmp_path / "blocked.csv"
    output_of("run grid --cells 2 1 --thicknesses 10 --layers 1 --out {}", grid)
    line = "run blocking --grid {} --wells {} --out {}"
    output_of(line, grid, folder, blocked)
    assert [row.split(",")[-1] for row in blocked.read_text().splitlines()[1:]] == ["0.1", "0.3"]
    assert "logs.csv" in refusal_of(line, grid, folder, folder / "logs.csv")
