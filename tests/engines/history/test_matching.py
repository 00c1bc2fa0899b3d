"""Twins: the flood simulates a hidden truth, and the match has to find what it implies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from geomodeler_engines.core import Context, Ensemble, InputError, Property, ReservoirModel, Well, facies_table
from geomodeler_engines.formats import files
from geomodeler_engines.methods.history.declarations import HistoryInputs, HistorySettings
from geomodeler_engines.methods.history.drift import Drift
from geomodeler_engines.methods.history.forward import Forward
from geomodeler_engines.methods.history.observations import Observations
from geomodeler_engines.methods.history.operation import Operation
from geomodeler_engines.methods.reservoir import Assembly
from geomodeler_engines.methods.simulator import find_flow
from geomodeler_engines.project import Project, Ref
from geomodeler_engines.runner import compute, perform, study_behind
from tests.engines.flood import decks, judge
from tests.engines.history import twins
from tests.workflows.commands import output_of, refusal_of


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return twins.model(tmp_path_factory.mktemp("twin"))


def test_command_matches_the_floods_own_table_and_foretells_what_was_held_back(tmp_path):
    deck, cubes = twins.deck(tmp_path), twins.permeabilities(25)
    true, prior, seen, matched, out = (tmp_path / each for each in ("t.npy", "p.npy", "o.csv", "m.npy", "misfit.csv"))
    np.save(true, cubes[0])
    np.save(prior, cubes[1:])
    output_of("run flood --model {} --permeability {} --out {}", deck, true, seen)
    options = (
        "--model {} --permeability {} --observations {} --permeability-out {} --out {} --hold-back 0.5 --updates 3"
    )
    output_of(f"run history-match {options}", deck, prior, seen, matched, out)
    misfits, after = pd.read_csv(out).median(), np.load(matched)
    assert misfits["Misfit"] < 1.5 < misfits["Prior misfit"] / 3
    assert misfits["Forecast misfit"] < misfits["Prior forecast misfit"] / 3
    assert np.array_equal(after[:, :, *twins.WELLS], cubes[1:, :, *twins.WELLS])
    assert np.log(cubes[0]).std() < np.log(after).std() < np.log(cubes[1:]).std()


def test_one_model_is_refused_and_nothing_is_written(tmp_path, base):
    files.write(twins.history(base), seen := tmp_path / "seen.csv")
    line = "run history-match --model {} --observations {} --permeability-out {}"
    assert "needs at least 5, not 1" in refusal_of(line, twins.deck(tmp_path), seen, tmp_path / "out.npy")
    assert not (tmp_path / "out.npy").exists()


def test_realizations_that_are_all_alike_are_refused(base):
    alike = twins.ensemble(base, twins.permeabilities(1).repeat(5, axis=0))
    with pytest.raises(InputError, match="nothing can be matched"):
        compute("history-match", {"model": base, "permeability": alike, "observations": twins.history(base)})


def test_facies_keep_their_own_values_and_a_failed_realization_stops_no_other(base):
    sands, cubes = twins.permeabilities(7, seed=1) > 150, twins.permeabilities(7) ** 0.3 * np.float32(100)
    cubes[~sands] /= 100
    cubes[6, 0, 0, 0] = -1
    table = facies_table((0, 1), {0: "Shale", 1: "Sand"})
    inputs = {
        "model": base,
        "facies": Ensemble.of([Property("Facies", base.grid, sand, facies=table) for sand in sands[1:]]),
        "permeability": twins.ensemble(base, cubes[1:]),
        "observations": twins.history(base, permeability=cubes[0]),
    }
    models = compute("history-match", inputs, {"updates": 1})["model"]
    assert (models.numbers, [*models.failures]) == ((1, 2, 3, 4, 5), [6])
    after, vertical = (np.array([each.properties[key].values for each in models]) for key in ("PERMX", "PERMZ"))
    assert not np.allclose(after, cubes[1:6], rtol=0.01)
    assert after[~sands[1:6]].max() < 20 < 100 < after[sands[1:6]].min()
    assert vertical == pytest.approx(0.1 * after, rel=1e-5)


def test_without_a_schedule_the_wells_run_as_they_were_observed(base):
    heads = {"I1": (225.0, 175.0), "P1": (75.0, 75.0), "P2": (475.0, 375.0)}
    wells = tuple(Well(name, (), head=head) for name, head in heads.items())
    bare = ReservoirModel("Bare", base.grid, {"PORO": base.properties["PORO"]}, wells=wells)
    rates = {"WWIR": [120, 60, 0, 0, 0, 0], "WOPR": [0, 0, 90, 15, 0, 30], "WWPR": [0, 0, 10, 5, 0, 0]}
    observed = twins.series(np.repeat([*heads], 2), [500, 1000] * 3, **rates)
    inputs = {"model": bare, "permeability": twins.ensemble(base, twins.permeabilities(5)), "observations": observed}
    results = compute("history-match", inputs, {"updates": 1})
    made = results["production"][0]
    made = made.select(np.flatnonzero(np.isin(made.days, (500, 1000))))
    oil, water, injected = (made.table.measuring(key).values for key in ("WOPR", "WWPR", "WWIR"))
    assert oil + water - injected == pytest.approx([-120, 100, 0, -60, 20, 30], rel=0.02)
    assert results["model"][0].schedule is None


@pytest.mark.parametrize(
    ("observed", "mode", "limit", "expected"),
    [
        ({"WOPR": [100, 50], "WWPR": [0, 30]}, "LRAT", "liquid_rate", [100, 80]),
        ({"WOPR": [100, 20], "WWCT": [0, 0.8]}, "LRAT", "liquid_rate", [100, 100]),
        ({"WOPT": [10_000, 15_000], "WWCT": [0, 0.5]}, "LRAT", "liquid_rate", [100, 100]),
        ({"WOPT": [10_000, 15_000], "WBHP": [150, 140]}, "BHP", "pressure", [15, 14]),
        ({"WOPR": [10, 5], "WWCT": [0.9, np.nan]}, "LRAT", "liquid_rate", [100, 50]),
        ({"WOPR": [100, 0.1], "WWCT": [0, 0.999]}, "LRAT", "liquid_rate", [100, 100]),
        ({"WOPR": [100, 50]}, "ORAT", "oil_rate", [100, 50]),
    ],
)
def test_a_producer_without_a_schedule_is_run_on_what_was_observed(base, observed, mode, limit, expected):
    bare = ReservoirModel("Bare", base.grid, base.properties, wells=(Well("P1", (), head=(75.0, 75.0)),))
    inputs = HistoryInputs(model=Ensemble.of([bare]), observations=twins.series("P1", [100, 200], **observed))
    settings = HistorySettings()
    controls = Operation.of(Assembly.of(inputs, settings), bare, inputs.observations, settings).schedule.controls
    assert {(each.status, each.mode) for each in controls} == {("OPEN", mode)}
    assert [getattr(each, limit) for each in controls] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("first", "then", "drifts"),
    [
        ("LRAT 3* 5000 1* 150", "LRAT 3* 5000 1* 150", [False, False]),
        ("LRAT 3* 42 1* 50", "BHP 5* 150", [True, False]),
        ("BHP 5* 150", "LRAT 3* 42 1* 50", [False, True]),
    ],
)
def test_pressures_drift_only_while_no_well_is_on_its_limit(tmp_path, first, then, drifts):
    grid = decks.geometry(decks.faulted(twins.SHAPE, 4.0)) + decks.rock(
        *np.multiply.outer([0.2, 200], np.ones(twins.SHAPE))
    )
    steps = "".join(decks.controls(198, each, limit=600) + "TSTEP\n 3*100 /\n" for each in (first, then))
    model = decks.model_of(decks.write(tmp_path / "CASE.DATA", twins.SHAPE, grid, decks.five_spot(twins.SHAPE) + steps))
    drift = Drift.of(model, [twins.history(model)], 600)
    shared = drift.shared_part(np.array([300.0, 600]), np.ones(2), 0.08) if drift else np.zeros((2, 1))
    assert (np.square(shared).sum(axis=1) > 0.5).tolist() == drifts


@pytest.mark.skipif(find_flow() is None, reason="OPM Flow is not installed")
def test_a_history_on_liquid_rates_is_matched_although_its_pressure_drifts(tmp_path, base):
    """Flow is the truth. Its producers are then put on the rates that they gave, as a history deck has them."""
    cubes, wells = twins.permeabilities(16), base.schedule.well_names
    depths = 2000 + 4.0 * np.indices(np.add(twins.SHAPE, 1))[0]
    grid = decks.geometry(decks.corner_depths(depths)) + decks.rock(np.full(twins.SHAPE, 0.2), cubes[0])

    def in_flow(name, steps):
        path = decks.write(tmp_path / name / "CASE.DATA", twins.SHAPE, grid, decks.five_spot(twins.SHAPE) + steps)
        return decks.model_of(path), judge.summary(judge.run(path))

    _, free = in_flow("free", decks.controls(198, limit=600) + "TSTEP\n 12*100 /\n")
    steps = "WCONINJH\n I1 WATER OPEN 198 /\n/\n"
    for step in range(12):
        rows = (f" {well} OPEN LRAT {free['WOPR', well][step]} {free['WWPR', well][step]} 0 /\n" for well in wells[1:])
        steps += f"WCONHIST\n{''.join(rows)}/\nTSTEP\n 100 /\n"
    model, true = in_flow("history", steps)
    seen = {key: np.concatenate([true[key, well] for well in wells]) for key in ("WOPR", "WWPR", "WWIR", "WBHP")}
    observed = twins.series(np.repeat(wells, 12), np.tile(model.schedule.report_days, 5), **seen)
    inputs = {"model": model, "permeability": twins.ensemble(model, cubes[1:]), "observations": observed}
    results = compute("history-match", inputs)
    assert twins.medians(results["misfits"], "Misfit")[0] < 1

    def drop_error(production):
        last = np.array([each.table.measuring("WBHP").values[-5:] for each in production])
        wanted = np.array([true["WBHP", well][-1] for well in wells])
        return np.abs((last[:, :1] - last[:, 1:]) - (wanted[0] - wanted[1:])).mean()

    assert drop_error(results["production"]) < drop_error(results["prior_production"]) / 2


@pytest.mark.skipif(find_flow() is None, reason="OPM Flow is not installed")
def test_flow_predicts_the_data_that_the_flood_does(base):
    data = Observations.of(twins.history(base), base.schedule, 0, False, Context())
    by_flood, by_flow = (
        data.predicted(Forward(flow, data.end).run(base, Context(), whole=False)) for flow in (False, True)
    )
    assert np.sqrt(np.mean((by_flow - by_flood) ** 2)) < 2


def test_a_studys_contact_is_found_and_its_realizations_are_made_with_it(tmp_path, base):
    true = compute("model", {"model": base}, {"contact": 2006.5})["model"][0]
    with Project.create(tmp_path / "field", durable=False) as project:
        model, seen = (Ref(project.add(name, item).id) for name, item in (("A", base), ("B", twins.history(true))))
        ranked = perform(
            project, project.start_run("volumes", {"model": model}, {"contact": "2005 +- 1"}).id, Context()
        )
        study = perform(
            project, project.start_study(replace(study_behind(project, ranked.id), batches=(8, 4))).id, Context()
        )
        kept = project.results(study.id)["model"]
        run = project.start_run("history-match", {"model": Ref(kept.id), "observations": seen}, {"updates": 3})
        results = project.results(perform(project, run.id, Context()).id)
        matched, table = project.load(results["model"].id), project.load(results["scores"].id).tables[-1]
        assert (len(kept.numbers), len(matched), results["model"].parent) == (3, 12, kept.id)
        contacts = [each.fluids.regions[0].oil_water_contact for each in matched]
        assert contacts == pytest.approx([2006.5] * 12, abs=0.35)
        assert [[draw.value for draw in matched.draws(number)] for number in matched.numbers] == [
            [each] for each in contacts
        ]
        measured = project.start_run("volumes", {"model": Ref(results["model"].id)}, {})
        assert "history-match" not in [step.engine for step in study_behind(project, measured.id).steps]
        assert (table["Prior P50"].values, table["Matched P50"].values) == pytest.approx((2005, 2006.5), abs=0.3)
