"""Ranking and export take one reservoir model, so that neither guesses from names or order. By the command line."""

import csv
from itertools import permutations

import numpy as np
import pytest

from geomodeler_engines.core import BoxGrid, Context, Property, facies_table
from geomodeler_engines.formats import files
from geomodeler_engines.formats.grids import write_properties
from geomodeler_engines.project import Project
from tests.workflows.commands import output_of, refusal_of

BOX = "DIMENS\n 2 1 2 /\nGRIDUNIT\n METRES /\nDX\n 4*10 /\nDY\n 4*10 /\nDZ\n 4*5 /\nTOPS\n 2*2000 /\n"
ROCK = "PORO\n 4*0.2 /\nPERMX\n 4*100 /\n"
KEPT = "NTG\n 4*0.5 /\nMULTZ\n 0 0 1 1 /\nFIPNUM\n 1 2 1 2 /\n"


@pytest.fixture
def field(tmp_path):
    (tmp_path / "field.grdecl").write_text(BOX + ROCK + KEPT)
    return tmp_path / "field.grdecl"


@pytest.fixture
def project(field, tmp_path):
    output_of("import {} --project {}", field, tmp_path / "project")
    return tmp_path / "project"


def saved(path, values):
    np.save(path, np.reshape(values, (-1, 2, 1, 2)))
    return path


def exported(line, *paths, folder):
    """The model in the deck that an export writes."""
    output_of(f"export {line} --deck {{}}", *paths, folder)
    return files.read("reservoir model", next(folder.rglob("CASE.DATA")), Context())[0]


def listed(model, keyword):
    return model.properties[keyword].values.ravel().tolist()


def column(path, heading):
    return [float(row[heading]) for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())]


def test_new_porosity_keeps_the_imported_ntg_multz_and_fipnum(field, tmp_path):
    porosity = saved(tmp_path / "new.npy", [0.25] * 4)
    model = exported("--grid {} --property PORO={}", field, porosity, folder=tmp_path / "case")
    assert [listed(model, each) for each in ("NTG", "MULTZ", "FIPNUM")] == [[0.5] * 4, [0, 0, 1, 1], [1, 2, 1, 2]]
    assert model.pore_volumes().sum() == 250


def test_renaming_ntg_changes_nothing(project, tmp_path):
    with Project.open(project) as opened:
        opened.rename(opened.find("NTG").id, "Sand share")
    output_of("run ranking --project {} --porosity PORO --out {}", project, tmp_path / "volumes.csv")
    assert column(tmp_path / "volumes.csv", "Pore volume [m3]") == pytest.approx([200])
    assert exported("--project {}", project, folder=tmp_path / "case").pore_volumes().sum() == pytest.approx(200)


def test_porosity_of_a_second_include_goes_with_its_own_permeability(project, tmp_path):
    for name, porosity, permeability in (("low", 0.125, 10), ("high", 0.25, 900)):
        (tmp_path / f"{name}.inc").write_text(f"PORO\n 4*{porosity} /\nPERMX\n 4*{permeability} /\n")
        output_of("import {} --project {}", tmp_path / f"{name}.inc", project)
    newest = exported("--project {}", project, folder=tmp_path / "newest")
    chosen = exported("--project {} --property PORO={}", project, "PORO 2", folder=tmp_path / "chosen")
    assert [(listed(each, "PORO")[0], listed(each, "PERMX")[0]) for each in (newest, chosen)] == [
        (0.25, 900),
        (0.125, 10),
    ]


@pytest.mark.parametrize("order", [*permutations(("PORO", "PERMX", "MULTX"))])
def test_includes_of_one_property_each_end_in_one_model_in_any_order(project, tmp_path, order):
    values = {"PORO": 0.25, "PERMX": 500, "MULTX": 0.5}
    for keyword in order:
        (tmp_path / f"{keyword}.inc").write_text(f"{keyword}\n 4*{values[keyword]} /\n")
        output_of("import {} --project {}", tmp_path / f"{keyword}.inc", project)
    model = exported("--project {}", project, folder=tmp_path / "case")
    assert {keyword: listed(model, keyword)[0] for keyword in values} == values


def test_cases_are_refused_for_a_porosity_that_was_not_ranked(project, tmp_path):
    ranked = saved(tmp_path / "first.npy", np.repeat([0.125, 0.25, 0.375], 4))
    output_of("run ranking --project {} --model {} --porosity {}", project, "field model", ranked)
    output_of("import {} --project {}", saved(tmp_path / "poro_new.npy", np.repeat([0.375, 0.25, 0.125], 4)), project)
    line, cases = "export --project {} --property PORO={} --cases {} --deck {}", "Cases (Ranking 1)"
    for other in ("poro_new", tmp_path / "poro_new.npy"):
        assert "in another order" in refusal_of(line, project, other, cases, tmp_path / "new")
    assert "other rock" not in output_of(line, project, "first", cases, tmp_path / "ranked")
    assert "other rock" not in output_of(f"{line} --realizations 2", project, "poro_new", cases, tmp_path / "named")
    alike = saved(tmp_path / "alike.npy", np.repeat([0.2, 0.25, 0.3], 4))
    assert "need not be this model's percentiles" in output_of(line, project, alike, cases, tmp_path / "alike")


def test_alternatives_in_one_import_are_not_paired_with_one_another(project, tmp_path):
    texts = {"a": "PORO\n 4*0.125", "b": "PORO\n 4*0.25", "c": "PERMX\n 4*10", "d": "PERMX\n 4*900"}
    for name, text in texts.items():
        (tmp_path / f"{name}.inc").write_text(f"{text} /\n")
    output_of("import {} {} {} {} --project {}", *(tmp_path / f"{name}.inc" for name in texts), project)
    model = exported("--project {} --model {}", project, "c model", folder=tmp_path / "case")
    assert (listed(model, "PORO")[0], listed(model, "PERMX")[0]) == (pytest.approx(0.2), 10)


def test_an_include_that_is_imported_again_changes_nothing(project, tmp_path):
    for name, text in (("a", "PORO\n 4*0.25"), ("b", "PERMX\n 4*500"), ("a", "PORO\n 4*0.25"), ("c", "PORO\n 4*0.125")):
        (tmp_path / f"{name}.inc").write_text(f"{text} /\n")
        output_of("import {} --project {}", tmp_path / f"{name}.inc", project)
    model = exported("--project {}", project, folder=tmp_path / "case")
    assert (listed(model, "PORO")[0], listed(model, "PERMX")[0]) == (0.125, 500)


@pytest.mark.parametrize("with_porosity", [False, True])
def test_facies_in_a_file_per_realization_are_matched_by_name(tmp_path, with_porosity):
    grid = BoxGrid((2, 1, 2), (10.0, 10.0, 5.0), (0.0, 0.0, 2000.0))
    porosity = [Property("PORO", grid, np.full(grid.shape, 0.2), "v/v", quantity="PHIT")] * with_porosity
    (folder := tmp_path / "realizations").mkdir()
    for number, (sand, codes) in enumerate([(1, [1, 1, 1, 0]), (0, [0, 0, 1, 1]), (0, [0, 1, 1, 1])], 1):
        table = facies_table([0, 1], {sand: "Sand", 1 - sand: "Shale"})
        facies = Property("FACIES", grid, np.reshape(codes, grid.shape), facies=table)
        write_properties(grid, [facies, *porosity], folder / f"facies_{number}.roff")
    output_of("run volumes --facies {} --facies-porosity 0=0 1=0.25 --out {}", folder, tmp_path / "volumes.csv")
    assert [*map(float, column(tmp_path / "volumes.csv", "Pore volume [m3]"))] == pytest.approx([375, 250, 125])


def test_a_run_that_is_given_no_model_takes_the_projects_newest(project, tmp_path):
    (tmp_path / "high.inc").write_text("PORO\n 4*0.25 /\n")
    output_of("import {} --project {}", tmp_path / "high.inc", project)
    output_of("run volumes --project {} --out {}", project, tmp_path / "volumes.csv")
    with (tmp_path / "volumes.csv").open() as stream:
        assert float(next(csv.DictReader(stream))["Pore volume [m3]"]) == pytest.approx(2000 * 0.25 * 0.5)


def test_facies_0_and_1_stay_apart_as_satnum(field, tmp_path):
    facies = saved(tmp_path / "facies.npy", [0, 1, 1, 0])
    model = exported("--model {} --property SATNUM={}", field, facies, folder=tmp_path / "case")
    assert (listed(model, "SATNUM"), len(model.fluids.tables)) == ([1, 2, 2, 1], 2)


def test_export_takes_the_rankings_contact_and_refuses_it_once_out_of_date(project, tmp_path):
    porosity = saved(tmp_path / "new.npy", np.repeat([0.15, 0.2, 0.25], 4))
    output_of("run ranking --project {} --model {} --porosity {} --contact 2007", project, "field model", porosity)
    model = exported("--project {}", project, folder=tmp_path / "cases")
    assert [each.oil_water_contact for each in model.fluids.regions] == [2007]
    with Project.open(project) as opened:
        opened.replace(opened.find("new").id, opened.load(opened.find("new").id).select([1, 2]))
    assert "is out of date" in refusal_of("export --project {} --deck {}", project, tmp_path / "later")
    assert not (tmp_path / "later").exists()


def test_ranking_needs_a_cell_size_for_bare_values(tmp_path):
    porosity, out = saved(tmp_path / "bare.npy", [0.25] * 4), tmp_path / "volumes.csv"
    assert "--cell-size" in refusal_of("run ranking --porosity {} --out {}", porosity, out)
    output_of("run ranking --porosity {} --cell-size 10 10 2 --out {}", porosity, out)
    assert column(out, "Pore volume [m3]") == [200]


def test_ranking_takes_a_grid_file_and_a_well_with_only_a_head(field, tmp_path):
    (tmp_path / "heads.csv").write_text("Well,X [m],Y [m]\nI1,5,5\n")
    output_of("run ranking --porosity {} --wells {} --out {}", field, tmp_path / "heads.csv", tmp_path / "out.csv")
    assert column(tmp_path / "out.csv", "Connected pore volume [m3]") == pytest.approx([200])


def test_an_include_that_sets_a_box_leaves_the_other_cells_as_they_were(field, project, tmp_path):
    text = "BOX\n 1 1 1 1 1 1 /\nNTG\n 0.25 /\nEQUALS\n FIPNUM 3 /\n MULTX 0.5 /\n/\nENDBOX\n"
    (tmp_path / "box.inc").write_text(text)
    output_of("import {} --project {}", tmp_path / "box.inc", project)
    model = exported("--project {}", project, folder=tmp_path / "imported")
    expected = [[0.25, 0.5, 0.5, 0.5], [3, 2, 1, 2], [0.5, 1, 1, 1]]
    assert [listed(model, each) for each in ("NTG", "FIPNUM", "MULTX")] == expected
    named = exported("--model {} --property NTG={}", field, tmp_path / "box.inc", folder=tmp_path / "named")
    assert listed(named, "NTG") == expected[0]
    (tmp_path / "half.inc").write_text("MULTIPLY\n NTG 0.5 /\n/\n")
    assert "before it has values" in refusal_of("import {} --project {}", tmp_path / "half.inc", project)
