"""Lobe models are matched by moving their lobes."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
import pytest

from geomodeler_engines.core import BoxGrid, Context, InputError
from geomodeler_engines.methods.catalog import find_engine
from geomodeler_engines.methods.flood import flood
from geomodeler_engines.methods.lobes.direct_conditioning.revising import Reviser
from geomodeler_engines.methods.lobes.geology.rules import HALF_LENGTH
from geomodeler_engines.methods.lobes.lobe_model import LobeModel
from geomodeler_engines.methods.lobes.results import cubes_of
from geomodeler_engines.methods.lobes.wells.uncertainty import Uncertainty
from geomodeler_engines.methods.reservoir import with_properties
from geomodeler_engines.project import Project, Ref
from geomodeler_engines.runner import bind_inputs, compute, perform
from tests.benchmarks.bench_history import Field, lobe_project, well_cells
from tests.engines.history import twins
from tests.lobe_cases import FIXED


def test_an_assembled_model_is_matched_by_its_lobes_with_the_wells_exact(tmp_path):
    field = Field(twins.model(tmp_path, shape=(4, 10, 12)), 12, 150.0)
    with Project.create(tmp_path / "field", durable=False) as project:
        true, inputs = lobe_project(project, field, 0, 2, length=450.0, width=300.0, effort=0.1)
        parts = {"model": inputs.pop("model"), "properties": [*inputs.values()]}
        assembled = project.results(perform(project, project.start_run("model", parts, {}).id, Context()).id)["model"]
        given = {"model": Ref(assembled.id), "observations": Ref(project.add("Seen", twins.history(true)).id)}
        run = perform(project, project.start_run("history-match", given, {"moves": 20, "rate_error": 4}).id, Context())
        results = {output: project.load(entry.id) for output, entry in project.results(run.id).items()}
        assert results["scores"].notes[-1] == "Adjusted: the lobes."
        after, before = twins.medians(results["misfits"], "Misfit", "Prior misfit")
        assert after < 0.8 * before
        cells = tuple(well_cells(field).T)
        for keyword in ("PERMX", "PORO"):
            made = results["model"][0].properties[keyword].values
            assert made[cells] == pytest.approx(true.properties[keyword].values[cells], rel=1e-4)


def test_a_lone_realization_is_judged_on_the_same_data_as_several(tmp_path):
    field, counts = Field(twins.model(tmp_path, shape=(4, 10, 12)), 12, 150.0), []
    for members in (1, 3):
        with Project.create(tmp_path / str(members), durable=False) as project:
            true, inputs = lobe_project(project, field, 0, members, length=450.0, width=300.0, effort=0.1)
            inputs["observations"] = Ref(project.add("Seen", twins.history(true)).id)
            run = perform(project, project.start_run("history-match", inputs, {"moves": 1}).id, Context())
            counts.append(project.load(project.results(run.id)["scores"].id).tables[-1]["Data"].values.tolist())
    assert counts[0] == counts[1]


def test_lobes_cannot_be_moved_in_an_ensemble_of_cubes(tmp_path):
    base = twins.model(tmp_path)
    inputs = {"model": base, "permeability": twins.ensemble(base, twins.permeabilities(5))}
    with pytest.raises(InputError, match="Lobes can be moved only"):
        compute("history-match", inputs | {"observations": twins.history(base)}, {"adjust": "lobes"})


@pytest.mark.parametrize("geology", [{"length": 800, "width": 500, "thickness": 4}, {"preset": "fan"}])
def test_moves_start_from_the_realization_and_keep_to_its_geology(geology):
    """Every proposal is kept, so only the rules hold the lobes."""
    engine, rng, context = find_engine("lobes"), np.random.default_rng(0), Context(outputs=frozenset(["quality"]))
    size = (400.0, 400.0, 2.0) if "preset" in geology else (100.0, 100.0, 1.5)
    inputs = bind_inputs(engine, {"grid": BoxGrid((12, 16, 20), size)})
    prepared = engine.prepare(inputs, engine.settings_type.parse(geology | FIXED), rng, context)
    made = engine.realize(prepared, 1, rng, context)
    first, before = LobeModel.of(made["realization"]), made["quality"].values
    reviser = Reviser(prepared, first, 1, rng, context.check)
    assert cubes_of(prepared, reviser.propose(0.0, rng), context)["quality"].values == pytest.approx(before, abs=1e-5)
    for _ in range(60):
        last = reviser.propose(1.0, rng)
        reviser.keep()
    after = cubes_of(prepared, last, context)["quality"].values
    assert np.corrcoef(before.ravel(), after.ravel())[0, 1] < 0.9
    assert (after.mean(), after.std()) == pytest.approx((before.mean(), before.std()), rel=0.12)
    assert last.events[:, HALF_LENGTH].mean() == pytest.approx(first.events[:, HALF_LENGTH].mean(), rel=0.1)


def test_the_level_of_a_permeability_that_no_well_logs_is_found(tmp_path):
    """The truth is a realization with four times its permeability, which no place of the lobes explains."""
    base = twins.model(tmp_path, shape=(4, 10, 12))
    settings = {"length": 450, "width": 300, "thickness": 4, "realizations": 2, "permeability_range": (30, 600)}
    with Project.create(tmp_path / "field", durable=False) as project:
        grid, model = (Ref(project.add(name, item).id) for name, item in (("Grid", base.grid), ("Deck", base)))
        lobes = project.results(perform(project, project.start_run("lobes", {"grid": grid}, settings).id, Context()).id)
        prior = project.load(lobes["permeability"].id)
        rock = {"PERMX": replace(prior[0], values=4 * prior[0].values), "PORO": project.load(lobes["porosity"].id)[0]}
        seen = Ref(project.add("Seen", twins.history(with_properties(base, rock))).id)
        given = {"model": model, "observations": seen} | {
            key: Ref(lobes[key].id) for key in ("permeability", "porosity")
        }
        run = perform(project, project.start_run("history-match", given, {"moves": 120}).id, Context())
        matched = project.load(project.results(run.id)["permeability"].id)
        gain = np.exp(np.log(matched[0].values / prior[0].values).mean())
        drawn = {each.name: each.value for each in matched.draws(1)}
    assert 2 < gain < 6
    assert drawn["Mean permeability of lobes, matched"] / drawn["Mean permeability of lobes"] > 1.5


def test_a_new_calibration_is_as_likely_as_the_old():
    scatter, rng = np.array([[0.2, 0.1], [0.0, 0.3]]), np.random.default_rng(0)
    plain = Uncertainty.without_wells(np.zeros(4), calibration_varies=True)
    uncertainty = plain._replace(usual=np.array([1.0, 2.0]), slopes=np.zeros((4, 2)), scatter=scatter)
    draws = list(
        accumulate(range(4000), lambda last, _: uncertainty.recalibrated(last, 0.8, rng), initial=uncertainty.middle())
    )
    anchors, levels = np.array([each.anchors for each in draws]), np.array([each.levels for each in draws])
    assert anchors.mean(axis=0) == pytest.approx([1, 2], abs=0.03)
    assert np.cov(anchors.T) == pytest.approx(np.array([[0.04, 0.02], [0.02, 0.1]]), abs=0.008)
    assert np.cov(levels.T) == pytest.approx(np.eye(2), abs=0.1)


def test_a_flood_that_stops_early_takes_the_steps_of_the_whole(tmp_path):
    model = twins.model(tmp_path)
    whole, part = (flood(model, until=day, precise=True) for day in (np.inf, model.schedule.report_days[9] - 1))
    assert part.days.tolist() == whole.days[:10].tolist()
    assert part.oil_produced[:6] == pytest.approx(whole.oil_produced[:6], rel=1e-9)
