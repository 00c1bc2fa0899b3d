import csv
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

from geomodeler_app.cli import main
from geomodeler_engines.project import Project
from tests.study_cases import slab


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, porosity in (("poor", 0.15), ("rich", 0.3)):
        np.save(f"{name}.npy", np.full((4, 3, 2), porosity))
    return tmp_path


def call(line, fails=False):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def column(path, heading):
    with path.open(encoding="utf-8-sig") as stream:
        return np.array([float(row[heading]) for row in csv.DictReader(stream)])


def test_options_take_ranges_and_inputs_choices(folder):
    box = "--cell-size 10 10 '1..3' --realizations 8"
    call(f"run volumes --porosity 'poor.npy @ 3 | rich.npy' {box} --out v.csv")
    bulk, pores = (column(folder / "v.csv", f"{name} volume [m3]") for name in ("Bulk", "Pore"))
    assert sorted((bulk / 2400 - 1) // 0.25) == list(range(8))
    assert sorted((pores / bulk).round(3)) == [0.15] * 6 + [0.3] * 2
    assert "reaches -1" in call("run volumes --porosity poor.npy --cell-size 10 10 -1..3", fails=True)
    assert "overwritten" in call(f"run volumes --porosity 'poor.npy|rich.npy' {box} --out rich.npy", fails=True)


def test_a_recipe_runs_from_files_alone(folder):
    (folder / "box.yaml").write_text(
        """
        realizations: 20
        steps:
        - {name: Box, engine: grid, settings: {cells: [2, 3], layers: [4], thicknesses: [10..30]}}
        - {name: Volumes, engine: volumes, inputs: {grid: Box/grid, porosity: {poor.npy: 1, rich.npy: 1}}}
        """
    )
    assert "no contact" in call("study run box.yaml --out totals.csv --project new")
    project = Project.open("new", read_only=True)
    cases = project.load(project.find("Cases (Study 1)").id)
    assert tuple(sorted(cases["Realization"].values)) == project.find("Picked models (Study 1)").numbers
    thickness, pores = (column(folder / "totals.csv", name) for name in ("Thicknesses [m]", "Pore volume [m3]"))
    assert sorted((pores / thickness / 15_000).round(3)) == [0.15] * 10 + [0.3] * 10
    assert "overwritten" in call("study run box.yaml --out box.yaml", fails=True)


def test_a_study_is_saved_run_extended_and_its_cases_exported(folder):
    with Project.create("field", durable=False) as project:
        slab(project)
    call("study save slab.yaml --project field")
    assert "--overwrite" in call("study save slab.yaml --project field", fails=True)
    assert "Oil-water contact drives it most" in call(
        "study run slab.yaml --project field --realizations 12 --out a.csv"
    )
    call("study extend --project field --realizations 4")
    call("study show 'Study 1' --project field --out b.csv")
    first, longer = (column(folder / name, "Oil in place [Sm3]") for name in ("a.csv", "b.csv"))
    assert (longer[:12].tolist(), len(longer)) == (first.tolist(), 16)
    assert "no realization 17" in call("study remake --project field --realization 17", fails=True)
    np.save("permeability.npy", np.full((8, 2, 10), 100.0))
    call("export --project field --cases 'Cases (Study 1)' --property PERMX=permeability.npy --deck decks")
    assert len(list((folder / "decks").rglob("*.DATA"))) == 3


def varied(path):
    """The draws and the card of a project's newest range."""
    with Project.open(path, read_only=True) as project:
        results = project.results(project.runs()[-1].id)
        return project.load(results["draws"].id), project.load(results["range"].id)


@pytest.fixture
def box_model():
    np.save("porosity.npy", np.full((4, 3, 2), 0.2))
    return "--properties porosity.npy --cell-size 10 10 5 --origin 0 0 2000 --project p"


def test_ranges_typed_in_two_runs_of_one_engine_are_independent(box_model):
    call(f"run model {box_model} --contact 2005..2015 --realizations 60")
    call("run model --model 'Reservoir model (Model 1)' --formation-volume-factor 1.1..1.6 --project p")
    call("run volumes --model 'Reservoir model (Model 2)' --project p")
    contacts, factors = (column.values for column in varied("p")[0].columns[-2:])
    assert (np.ptp(contacts), np.ptp(factors)) == pytest.approx((10, 0.5), rel=0.1)
    assert abs(np.corrcoef(contacts, factors)[0, 1]) < 0.3


def test_a_choice_of_models_is_not_called_the_rocks_range(box_model):
    for contact in (2005, 2015):
        call(f"run model {box_model} --contact {contact}")
    call("run volumes --model 'Reservoir model (Model 1) | Reservoir model (Model 2)' --project p")
    assert "different models" in varied("p")[1].notes[0]


def test_fewer_grids_are_used_again_and_other_ensembles_are_cut_with_a_warning(folder):
    porosities = np.linspace(0.1, 0.3, 12)
    np.save("many.npy", np.broadcast_to(porosities[:, None, None, None], (12, 4, 3, 2)))
    np.save("few.npy", np.full((5, 4, 3, 2), 0.5))
    call("run grid --cells 2 3 --layers 4 --thicknesses 10..30 --realizations 4 --project p")
    line = "run volumes --project p --grid 'Grid (Grid 1)' --porosity many.npy --out v.csv"
    assert "used again" not in call(line)
    bulk, pores = (column(folder / "v.csv", f"{name} volume [m3]") for name in ("Bulk", "Pore"))
    assert pores / bulk == pytest.approx(porosities, rel=1e-5)
    assert bulk == pytest.approx(np.tile(bulk[:4], 3))
    assert "Only 5 realizations exist in every input" in call(f"{line} --permeability few.npy")
    assert "12 stored realizations are used again" in call(f"{line} --realizations 30")


def test_a_study_with_failed_realizations_can_be_extended(folder):
    np.save("misfit.npy", np.full((4, 3, 3), 0.2))
    (folder / "box.yaml").write_text(
        """
        realizations: 20
        steps:
        - {name: Box, engine: grid, settings: {cells: [2, 3], layers: [4], thicknesses: [10..30]}}
        - {name: Volumes, engine: volumes, inputs: {grid: Box/grid, porosity: {rich.npy: 8, misfit.npy: 2}}}
        """
    )
    call("study run box.yaml --project p")
    call("study extend --project p --realizations 10")
    assert len(varied("p")[0]) == 24
