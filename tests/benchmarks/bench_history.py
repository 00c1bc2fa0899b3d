"""History matching on twins: OPM Flow simulates a hidden truth, and judges the matched realizations.

The Gaussian and lobe fields are synthetic. Egg has 16 public realizations here, so each twin takes one as its truth,
and the others with their three mirror images as 60 members. Observed are the first part of the producers' oil and
water rates and of the injectors' pressures, with noise of 0.7 of the errors in ``misfit``.

    python -m tests.benchmarks.bench_history [gaussian] [lobes] [egg]
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geomodeler_engines.core import Column, Context, Ensemble, HardData, Property, Table, TimeSeries, quantity_of
from geomodeler_engines.formats import files
from geomodeler_engines.geostats.covariance import Covariance
from geomodeler_engines.geostats.fields import GaussianField
from geomodeler_engines.geostats.percentiles import low_mid_high
from geomodeler_engines.geostats.statistics import variogram
from geomodeler_engines.methods.reservoir import with_properties
from geomodeler_engines.methods.simulator import find_flow, simulate
from geomodeler_engines.project import Project, Ref
from geomodeler_engines.runner import compute, perform
from tests.benchmarks.harness import Figure, Unavailable, data
from tests.engines.flood import decks
from tests.lobe_cases import FIXED

NOISE, WORKERS = 0.7, 2
# Lobes have few members, so each twin says less.
TWINS = {"gaussian": 5, "lobes": 10, "egg": 5}
SHAPE, SIZE = (4, 24, 24), (50.0, 50.0, 2.5)
STEPS, HISTORY = 40, 14
LOBE_SHAPE = (8, 20, 20)
LOBES = {"length": 750.0, "width": 440.0, "thickness": 6.0, "effort": 0.3}
OF_LOBES = {"PORO": "porosity", "PERMX": "permeability", "MULTZ": "multz"}
LAGS = np.array([1, 2, 4, 8])


class Rates(NamedTuple):
    """``(report times, wells)``: the producers' oil and water, and the injectors' pressures."""

    oil: np.ndarray
    water: np.ndarray
    pressures: np.ndarray


class Field(NamedTuple):
    """A deck's model, how many of its report steps are history, and the pressure of its producers."""

    model: object
    history: int
    drawn_to: float

    @property
    def days(self):
        return self.model.schedule.report_days

    @property
    def injectors(self):
        return self.model.schedule.injectors

    @property
    def producers(self):
        return [well for well in self.model.schedule.well_names if well not in self.injectors]

    def rates(self, series):
        def read(key, wells):
            values, own = series.table.measuring(key).values, [series.wells == well for well in wells]
            return np.transpose([np.interp(self.days, series.days[rows], values[rows]) for rows in own])

        return Rates(read("WOPR", self.producers), read("WWPR", self.producers), read("WBHP", self.injectors))

    def in_flow(self, model):
        ((_, simulation),) = simulate(Ensemble.of([model]), Context())
        return self.rates(simulation.series)

    def measures(self, rates):
        """The history's oil rates, water cuts and logarithms of the pressure drop."""
        oil, water, pressures = (each[: self.history] for each in rates)
        return oil, water / np.maximum(oil + water, 1e-9), np.log(pressures - self.drawn_to)

    def errors(self, rates):
        oil = rates.oil[: self.history]
        return 0.08 * oil + 0.03 * oil.mean(), 0.05, 0.06

    def observe(self, truth, rng):
        """The truth's history with noise. The water cut's is added to the water rate."""
        oil, water, pressures = (each[: self.history] for each in truth)
        errors, draw = self.errors(truth), lambda values: NOISE * rng.standard_normal(values.shape)
        noisy_oil = np.maximum(oil + errors[0] * draw(oil), 0)
        noisy_water = np.maximum(water + errors[1] * (oil + water) * draw(water) * (water > 0.01 * oil), 0)
        return Rates(
            noisy_oil, noisy_water, self.drawn_to + (pressures - self.drawn_to) * np.exp(errors[2] * draw(pressures))
        )

    def misfit(self, rates, observed):
        parts = zip(self.measures(rates), self.measures(observed), self.errors(observed), strict=True)
        return np.mean(np.concatenate([((own - seen) / error).ravel() for own, seen, error in parts]) ** 2)

    def series(self, observed):
        blank = [np.full(each.shape, np.nan) for each in observed]
        tables = {
            "WOPR": np.hstack([observed.oil, blank[2]]),
            "WWPR": np.hstack([observed.water, blank[2]]),
            "WBHP": np.hstack([blank[0], observed.pressures]),
        }
        columns = tuple(Column(key, own.ravel(), quantity_of(key).unit, quantity=key) for key, own in tables.items())
        wells = [*self.producers, *self.injectors]
        days = self.days[: self.history].repeat(len(wells))
        return TimeSeries(Table("Synthetic history", columns), days, np.tile(wells, self.history))


def judged(field, truth, observed, prior, results, reruns):
    """``prior`` are the permeabilities before the match, and the first ``reruns`` matched models are run in Flow."""
    future, wanted = slice(field.history, None), truth.oil[field.history :]
    forecasts = [
        np.array([field.rates(each).oil[future] for each in results[key]]) for key in ("prior_production", "production")
    ]
    before, after = (np.abs((each - wanted).sum(axis=1)).sum(axis=1).mean() / wanted.sum() for each in forecasts)
    low, _, high = low_mid_high(forecasts[1])
    rerun = [field.in_flow(results["model"][place]) for place in range(reruns)]
    return {
        "prior misfit": np.median([field.misfit(field.rates(each), observed) for each in results["prior_production"]]),
        "misfit": np.median([field.misfit(field.rates(each), observed) for each in results["production"]]),
        "misfit in Flow": np.median([field.misfit(each, observed) for each in rerun]) if rerun else np.nan,
        "fall in the forecast error": 1 - after / before,
        "coverage of the forecast": np.mean((low <= wanted) & (wanted <= high)),
        "largest change of a variogram": np.abs(variograms(results["permeability"]) / variograms(prior) - 1).max(),
    }


def variograms(permeability):
    """Of the logarithm, along I, J and K."""
    cubes = [np.where(each.known, np.log(each.values), np.nan) for each in permeability]
    lags = {2: LAGS, 1: LAGS, 0: LAGS[:2]}
    return np.mean(
        [np.concatenate([variogram(cube, axis, own, facies=False) for axis, own in lags.items()]) for cube in cubes],
        axis=0,
    )


def five_spot(shape=SHAPE):
    """One pore volume is injected in ten years."""
    dx, dy, dz = SIZE
    depths = 2000 + dz * np.indices(np.add(shape, 1))[0]
    grid = decks.geometry(decks.corner_depths(depths), (dx, dy)) + decks.rock(np.full(shape, 0.2), np.full(shape, 300))
    rate = 0.2 * np.prod(shape) * dx * dy * dz / 3600
    schedule = decks.five_spot(shape) + decks.controls(rate, limit=600) + f"TSTEP\n {STEPS}*{3600 / STEPS} /\n"
    with tempfile.TemporaryDirectory() as folder:
        (model,) = files.read(
            "reservoir model", decks.write(Path(folder) / "TWIN.DATA", shape, grid, schedule), Context()
        )
    return Field(model, HISTORY, 150.0)


def well_cells(field):
    schedule = field.model.schedule
    return np.concatenate([schedule.cells_of(well) for well in schedule.well_names])


def matched_cells(field, true, prior, number, reruns, **settings):
    """``true`` and ``prior`` hold permeability."""
    truth = field.in_flow(with_properties(field.model, {"PERMX": true}))
    observed = field.observe(truth, np.random.default_rng([2, number]))
    inputs = {"model": field.model, "permeability": prior, "observations": field.series(observed)}
    cpu, wall = time.process_time(), time.perf_counter()
    results = compute("history-match", inputs, settings, number, Context(workers=WORKERS))
    seconds = {"CPU seconds": time.process_time() - cpu, "seconds": time.perf_counter() - wall}
    return judged(field, truth, observed, prior, results, reruns) | seconds


def permeability_on(field, values):
    return Property("PERMX", field.model.grid, values, "mD", quantity="PERM")


def gaussian_twin(number, members=60, reruns=2, **settings):
    """Log10 permeability has a deviation of 0.5, and all members honour the truth's five wells."""
    field, rng = five_spot(), np.random.default_rng([1, number])
    cells = well_cells(field)
    covariance = Covariance.of("spherical", (700, 350, 6), azimuth=rng.uniform(0, 180))
    fields = GaussianField(SHAPE, SIZE, covariance, cells)
    hidden = fields.simulate(rng)
    scores = [hidden, *(fields.simulate(rng, hidden[tuple(cells.T)]) for _ in range(members))]
    true, *prior = (permeability_on(field, 300 * 10 ** (0.5 * each)) for each in scores)
    return matched_cells(field, true, Ensemble.of(prior), number, reruns, **settings)


def egg_twin(number, reruns=2, **settings):
    (model,) = files.read("reservoir model", data() / "fields/egg/EGG.DATA", Context())
    field = Field(model, 12, 395.0)
    texts = [(data() / f"fields/egg/realization-{each}/PERM.INC").read_text() for each in range(16)]
    cubes = [np.array(text.partition("PERMX")[2].partition("/")[0].split(), float).reshape(7, 60, 60) for text in texts]
    true = permeability_on(field, cubes.pop(number))
    prior = [permeability_on(field, np.flip(cube, axes)) for axes in ((), 1, 2, (1, 2)) for cube in cubes]
    return matched_cells(field, true, Ensemble.of(prior), number, reruns, **settings)


def lobe_project(project, field, number, members, **geology):
    """Store the deck's model and lobes that honour a hidden truth's wells. Returns that truth, and the inputs."""
    grid, settings = field.model.grid, LOBES | geology
    hidden = compute("lobes", {"grid": grid}, settings | FIXED | {"realizations": 1}, 100 + number)
    rock = {keyword: hidden[output][0] for keyword, output in OF_LOBES.items()}
    cells = well_cells(field)
    logs = (each for each in rock.values() if each.quantity != "MULTZ")
    columns = tuple(
        Column(each.name, each.values[tuple(cells.T)].astype(float), each.unit, quantity=each.quantity) for each in logs
    )
    given = {"grid": grid, "hard": HardData(Table("Synthetic wells", columns), cells=cells), "model": field.model}
    refs = {name: Ref(project.add(name, item).id) for name, item in given.items()}
    model = refs.pop("model")
    lobes = perform(
        project, project.start_run("lobes", refs, settings | {"realizations": members}, number).id, Context()
    )
    inputs = {output: Ref(project.results(lobes.id)[output].id) for output in OF_LOBES.values()}
    return with_properties(field.model, rock), inputs | {"model": model}


def lobe_twin(number, members=6, reruns=3, **settings):
    field = five_spot(LOBE_SHAPE)
    with tempfile.TemporaryDirectory() as folder, Project.create(folder, durable=False) as project:
        true, inputs = lobe_project(project, field, number, members)
        truth = field.in_flow(true)
        observed = field.observe(truth, np.random.default_rng([2, number]))
        inputs["observations"] = Ref(project.add("History", field.series(observed)).id)
        run, cpu = project.start_run("history-match", inputs, settings, number), time.process_time()
        seconds = {"seconds": perform(project, run.id, Context(workers=WORKERS)).seconds}
        seconds["CPU seconds"] = time.process_time() - cpu
        results = {output: project.load(entry.id) for output, entry in project.results(run.id).items()}
        return judged(field, truth, observed, project.load(inputs["permeability"]), results, reruns) | seconds


FAMILIES = {"gaussian": gaussian_twin, "lobes": lobe_twin, "egg": egg_twin}


def figures(families=tuple(FAMILIES)):
    if find_flow() is None:
        raise Unavailable("OPM Flow is not installed")
    for family in families:
        twins = [FAMILIES[family](number) for number in range(TWINS[family])]
        for score in twins[0]:
            values = [twin[score] for twin in twins]
            each = ", ".join(f"{value:.3g}" for value in values)
            yield Figure(f"History match, {family}: {score}, mean of {each}", np.mean(values))


if __name__ == "__main__":
    for figure in figures(sys.argv[1:] or FAMILIES):
        print(f"{figure.what}: {figure.value:.3g}", flush=True)
