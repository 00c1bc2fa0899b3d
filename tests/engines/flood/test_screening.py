"""The flood as an engine: on decks and on bare rock, with planned wells, in rankings and in studies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from geomodeler_engines.core import BoxGrid, Card, Context, Ensemble, InputError, Property
from geomodeler_engines.core.time_series import FIELD
from geomodeler_engines.geostats.picking import pick_cases
from geomodeler_engines.methods.catalog import find_engine
from geomodeler_engines.methods.simulator import find_flow, production_charts
from geomodeler_engines.project import Project, Ref
from geomodeler_engines.runner import compute, perform, study_behind
from tests.engines.flood import decks, judge
from tests.workflows.commands import output_of

SHAPE = (3, 10, 12)
GRID = BoxGrid(SHAPE, (50.0, 50.0, 3.0), (456_000.0, 6_785_000.0, 2000.0))
STEPS = "TSTEP\n 10*200 /\n"
needs_flow = pytest.mark.skipif(not find_flow(), reason="OPM Flow is not installed")


def deck(folder, schedule=STEPS, **options):
    grid = decks.geometry(decks.faulted(SHAPE)) + decks.faults(SHAPE, 0.1) + decks.rock(*decks.channels(SHAPE, 1, 0.6))
    wells = decks.five_spot(SHAPE) + decks.controls(150)
    return decks.write(folder / "CASE.DATA", SHAPE, grid, wells + schedule, **options)


def rock(count):
    pairs = [decks.channels(SHAPE, seed, 0.6) for seed in range(count)]
    return {
        "porosity": Ensemble.of([Property("PORO", GRID, each[0], "v/v", quantity="PHIT") for each in pairs]),
        "permeability": Ensemble.of([Property("PERMX", GRID, each[1], "mD", quantity="PERM") for each in pairs]),
    }


@needs_flow
def test_command_floods_an_ensemble_in_a_deck_as_flow_does(tmp_path):
    path, permeability = deck(tmp_path), decks.channels(SHAPE, 1, 0.6)[1]
    np.save(tmp_path / "k.npy", np.stack([permeability / 50, permeability]))
    output_of("run flood --model {} --permeability {} --out {}", path, tmp_path / "k.npy", tmp_path / "rates.csv")
    table = pd.read_csv(tmp_path / "rates.csv")
    assert list(table) == [
        *("Realization", "Time [days]", "Well", "Oil rate [Sm3/d]", "Water rate [Sm3/d]", "Oil produced [Sm3]"),
        *("Injection rate [Sm3/d]", "Pressure [bar]"),
    ]
    assert len(table) == 2 * 10 * 5
    tight, own = (table[(table["Realization"] == number) & (table["Time [days]"] == 2000)] for number in (1, 2))
    in_flow = judge.summary(judge.run(path))
    assert own["Oil produced [Sm3]"].sum() == pytest.approx(in_flow["FOPT"][-1], rel=0.03)
    assert own["Pressure [bar]"].iloc[0] == pytest.approx(in_flow["WBHP", "I1"][-1], rel=0.03)
    assert tight["Pressure [bar]"].iloc[0] == pytest.approx(320)
    assert tight["Injection rate [Sm3/d]"].iloc[0] < 150


@pytest.mark.parametrize(
    ("schedule", "named"),
    [
        ("GCONPROD\n G ORAT 50 /\n/\n", "GCONPROD"),
        ("WCONINJE\n I1 GAS OPEN RATE 100 /\n/\n", "gas injection"),
        ("COMPDAT\n I1 2* 1 1 OPEN 2 1* 0.2 /\n/\n", "saturation tables in COMPDAT"),
    ],
)
def test_what_it_cannot_represent_is_refused_by_name(tmp_path, schedule, named):
    with pytest.raises(InputError, match=f"cannot represent.*{named}"):
        compute("flood", {"model": decks.model_of(deck(tmp_path, schedule + STEPS))})


def test_directional_tables_and_a_schedule_without_wells_are_refused(tmp_path):
    with pytest.raises(InputError, match="cannot represent KRNUMX"):
        compute("flood", {"model": decks.model_of(deck(tmp_path, regions="KRNUMX\n 360*1 /\n"))})
    grid = decks.geometry(decks.faulted(SHAPE)) + decks.rock(*decks.channels(SHAPE, 1))
    with pytest.raises(InputError, match="has no wells"):
        compute("flood", {"model": decks.model_of(decks.write(tmp_path / "BARE.DATA", SHAPE, grid, STEPS))})


def test_layer_without_thickness_seals_a_deck_without_pinch_whatever_the_years(tmp_path):
    depths = np.broadcast_to(np.array([2000.0, 2003, 2003, 2006])[:, None, None], (4, 11, 13))
    grid = decks.geometry(decks.corner_depths(depths)) + decks.rock(np.full(SHAPE, 0.2), np.full(SHAPE, 300))
    schedule = decks.wells({"I1": (1, 1), "P1": (12, 10)}, 1) + decks.controls(150) + STEPS
    model = decks.model_of(decks.write(tmp_path / "CASE.DATA", SHAPE, grid, schedule))
    for settings in ({}, {"years": 8}):
        water = compute("flood", {"model": model}, settings)["saturation"][0].values
        assert water[0].mean() > 0.6
        np.testing.assert_allclose(water[2], 0.2, atol=1e-6)


def test_typed_gas_cap_is_refused():
    with pytest.raises(InputError, match="cannot represent free gas"):
        compute("flood", rock(1), {"contact": 2009, "gas_contact": 2003, "gas_volume_factor": 0.005})


@pytest.mark.parametrize("years", [2, 12])
def test_years_cut_or_prolong_a_decks_schedule(tmp_path, years):
    field = compute("flood", {"model": decks.model_of(deck(tmp_path))}, {"years": years})["field"]
    assert field["Water injected"].values[0] == pytest.approx(150 * 365.25 * years, rel=1e-3)


def test_planned_well_opens_when_and_where_it_is_put(tmp_path):
    model, planned = decks.model_of(deck(tmp_path)), {"planned_well": (425, 275), "planned_start": 2}
    results, without = compute("flood", {"model": model}, planned), compute("flood", {"model": model})
    rates = results["rates"]
    own = rates["Well"].values == "PLANNED"
    assert (rates["Oil rate"].values[own] > 0).tolist() == [False] * 4 + [True] * 6
    assert rates["Pressure"].values[own][-1] == pytest.approx(150)
    gain = results["field"]["Oil produced"].values - without["field"]["Oil produced"].values
    assert results["field"]["Oil gained by the planned well"].values == pytest.approx(gain)
    drainage = compute("diagnostics", {"model": model}, planned)["drainage"][0]
    assert drainage.values[1, 5, 8] == drainage.code_of("PLANNED")
    with pytest.raises(InputError, match="Move it into the model"):
        compute("flood", {"model": model}, {"planned_well": (-500, 0)})


@pytest.mark.parametrize(
    "stop", ["WELOPEN\n P4 SHUT /\n/\n", "WCONHIST\n P4 OPEN LRAT 0 0 0 /\n/\n", "WCONPROD\n P4 OPEN LRAT 3* 0 /\n/\n"]
)
def test_planned_well_flows_beside_a_well_that_has_stopped(tmp_path, stop):
    model = decks.model_of(deck(tmp_path, f"TSTEP\n 2*200 /\n{stop}TSTEP\n 8*200 /\n"))
    rates = compute("flood", {"model": model}, {"planned_well": (425, 325), "planned_start": 2})["rates"]
    assert (rates["Oil rate"].values[rates["Well"].values == "PLANNED"] > 0).tolist() == [False] * 4 + [True] * 6


@needs_flow
def test_the_fields_rate_counts_wells_for_the_time_that_they_flow(tmp_path):
    path = deck(tmp_path, f"WEFAC\n 'P*' 0.7 /\n/\n{STEPS}")
    path.write_text(path.read_text().replace("FOPT\n", "FOPT\nFOPR\n"))
    results, theirs = compute("flood", {"model": decks.model_of(path)}), judge.summary(judge.run(path))
    (chart,) = production_charts({"Flood": list(results["production"])}, quantities=["WOPR"])
    assert chart.series[0].y.mean() == pytest.approx(theirs["FOPR"].mean(), rel=0.05)
    (card,) = (each for each in results.values() if isinstance(each, Card))
    assert FIELD not in str([column.values for table in card.tables for column in table.columns])


def test_cases_by_production_are_near_their_percentile_in_volume_too():
    rng = np.random.default_rng(0)
    misses = []
    for _ in range(50):
        volume = rng.normal(100, 10, 60)
        oil = 0.5 * volume + rng.normal(0, 8, 60)
        ranks = np.array([each.argsort().argsort() / 59 for each in (oil, volume)])
        misses.append([np.abs(ranks[:, pick_cases(oil, both)] - (0.1, 0.5, 0.9)).mean(1) for both in (None, volume)])
    (_, volume_alone), (oil_together, volume_together) = np.mean(misses, axis=0)
    assert oil_together < 0.05
    assert volume_together < volume_alone / 2


@pytest.mark.parametrize("measure", ["Oil produced", "Recovery", "Breakthrough time"])
def test_ranking_by_production_has_the_floods_figures(measure):
    inputs, settings = rock(4), {"contact": 2008, "years": 10}
    ranked = compute("ranking", inputs, settings | {"rank_by": measure.lower().replace(" ", "-")})
    flooded = compute("flood", inputs, settings)["field"]
    assert ranked["volumes"].columns[1].values == pytest.approx(flooded[measure].values)
    assert ranked["volumes"]["Oil in place"].values == pytest.approx(flooded["Oil in place"].values, rel=5e-3)
    assert (np.diff(ranked["cases"][measure].values) > 0).all()


def test_study_keeps_the_floods_rate_and_duration_whatever_it_draws(tmp_path):
    with Project.create(tmp_path / "field", durable=False) as project:
        refs = {name: Ref(project.add(name, item).id) for name, item in rock(3).items()}
        run = project.start_run("flood", refs, find_engine("flood").settings_type.parse({"contact": 2008}), 0)
        perform(project, run.id, Context())
        step = study_behind(project, run.id).steps[0]
        drawn = replace(step, settings=step.settings | {"contact": "2006..2009", "oil_viscosity": "1..20"})
        study = project.start_study(replace(study_behind(project, run.id), steps=(drawn,), batches=(5,)), 0)
        perform(project, study.id, Context())
        results = {name: project.load(entry.id) for name, entry in project.results(study.id).items()}
        assert len({each.days[-1] for each in results["production"]}) == 1
        assert results["model"].numbers == tuple(sorted(results["cases"]["Realization"].values))


@needs_flow
def test_check_gives_the_gap_to_the_exported_deck_in_flow():
    inputs, settings = rock(1), {"contact": 2008, "years": 5, "pore_volumes": 0.5}
    gaps = compute("flood-check", inputs, settings)["gaps"]
    exported = compute("flow", inputs, settings | {"snapshots": 0})["rates"]["Oil produced"].values[-1]
    assert gaps["Oil in Flow"].values[0] == pytest.approx(exported, rel=1e-3)
    assert gaps["Oil gap"].values[0] == pytest.approx(
        100 * (gaps["Oil in the flood"].values[0] / exported - 1), abs=0.1
    )
    assert abs(gaps["Oil gap"].values[0]) < 3
    assert gaps["Water cut gap"].values[0] < 0.05
