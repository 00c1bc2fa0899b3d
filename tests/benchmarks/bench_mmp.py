"""MMP: speed of the equation of state, the tuning and the margin, with their errors beside a plain search."""

import time
from dataclasses import replace

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

from geomodeler_engines.core import BoxGrid, Context, Property
from geomodeler_engines.formats.tables import read_table
from geomodeler_engines.methods.mmp.eos.characterisation import characterise
from geomodeler_engines.methods.mmp.eos.saturation import saturation
from geomodeler_engines.methods.mmp.eos.search import displace
from geomodeler_engines.methods.mmp.fluid import NoAnswer
from geomodeler_engines.methods.mmp.learning.model import Learned
from geomodeler_engines.methods.mmp.learning.model_selection import PROTOCOLS, CrossValidation, tune
from geomodeler_engines.methods.mmp.learning.samples import deviation, folds, input_names, sample
from geomodeler_engines.methods.mmp.methods import Methods
from geomodeler_engines.methods.mmp.presets import EXAMPLE, GASES, example_fluids
from geomodeler_engines.methods.mmp.rows import as_table, read_rows
from geomodeler_engines.methods.mmp.simulated import random_fluids, random_oil, simulated_model, simulated_table
from geomodeler_engines.runner import compute
from tests.benchmarks.fit_mmp import co2_floods
from tests.benchmarks.harness import Case, Figure, data, seconds, tool
from tests.engines.mmp.published import AT_160_F, PSI, four_components, mixed, random_step, spe5

PLAIN_FITS = 20 * 100 * 5
ENRICHMENTS = {
    ("C1", "C3"): range(0, 46, 2),
    ("C1", "C4"): range(24),
    ("C1", "C5"): range(18),
    ("N2", "C2"): range(0, 80, 3),
    ("N2", "C4"): range(0, 44, 3),
}
SWEEPS = {
    "methane": [(lean, rich) for lean in ("C1", "Lean gas") for rich in ("C2", "C3", "C5", "CO2", "H2S")],
    "nitrogen": [(lean, rich) for lean in ("N2", "Flue gas") for rich in ("C1", "C3", "CO2", "H2S", "Rich gas")],
    "CO2": [(lean, rich) for lean in ("CO2", "Recycled CO2") for rich in ("C2", "C4", "H2S", "Lean gas", "Rich gas")],
}


def cases():
    for count in (3, 30):
        fluids = list(random_fluids(np.random.default_rng(0), count))
        yield Case("mmp", f"{count} fluids, with sweeps", {"fluids": as_table("fluids", fluids)})
    for layers in (10, 100):
        grid = BoxGrid((layers, 316, 317), cell_size=(25, 25, 300 / layers), origin=(0, 0, 2000))
        porosity = Property("PORO", grid, np.random.default_rng(0).uniform(0.03, 0.33, grid.shape), "v/v")
        yield Case("miscibility", f"{layers // 10} million cells", {"fluids": example_fluids(), "porosity": porosity})


def figures():
    yield from equation_of_state()
    yield from against_correlations(100)
    yield from robustness(300)
    yield from smoothness(500)
    yield from enrichment()
    yield from whole_sweeps(3)
    yield from laboratory(30)
    yield from tuning()
    yield from slim_tubes()


def equation_of_state():
    yield Figure("Four-component MMP", displace(four_components(0.8)).mmp / PSI, "psia", "2,300 within 2%")
    bubble_point = saturation(spe5().components, spe5().oil, AT_160_F).pressure
    yield Figure("SPE5 bubble point", bubble_point / PSI, "psia", "2,302.89 within 0.1%")
    system = characterise(replace(EXAMPLE, oil={**EXAMPLE.oil, "N2": 0}))
    took = seconds(lambda: displace(system), time.process_time, 3)
    yield Figure(f"MMP with {len(system.oil)} components, CPU time", took, "s", "at most 1")


def against_correlations(oils):
    """On other oils than those to which the CO2 coefficients were fitted. Li's is the best-validated correlation."""
    methods, rng = Methods(Learned(simulated_model())), np.random.default_rng(7)
    pure = co2_floods(oils, seed=7)
    impure = [fluid.diluted("C1", rng.uniform(0, 20)).diluted("H2S", rng.uniform(0, 50)) for fluid in pure[::2]]
    for kind, fluids in (("pure CO2", pure), ("CO2 with methane and H2S", impure)):
        answers = [methods.answer(fluid) for fluid in fluids]
        recommended = np.array([answer.recommended.mmp for answer in answers])
        for name in ("Equation of state", "PSO-GBDT simulated"):
            misses = 100 * (np.array([answer.estimates[name].mmp for answer in answers]) / recommended - 1)
            yield Figure(f"{name} against Li and Sebastian, {kind}, deviation", np.nanmean(np.abs(misses)), "%")
            yield Figure("Its bias", np.nanmean(misses), "%")
            yield Figure("Its refusals", np.isnan(misses).sum())


def smoothness(count):
    """Steps of 1 mol% and of 1 degC, at random places on random sweeps."""
    methods, rng = Methods(always_eos=False), np.random.default_rng(1000)
    mmp = np.array([[methods.answer(fluid).recommended.mmp for fluid in random_step(rng)] for _ in range(count)])
    for name, steps in zip(("mol%", "degC"), 100 * np.abs(mmp[:, 1:] / mmp[:, :1] - 1).T, strict=True):
        yield Figure(f"Largest of {np.isfinite(steps).sum()} steps of 1 {name}", np.nanmax(steps), "%", "under 5")
        yield Figure("Those of 5% or more", (steps >= 5).sum(), "", "0")


def enrichment():
    """Whole sweeps through the end of the vaporising drive, where the equation of state is steepest."""
    methods, rng = Methods(always_eos=False), np.random.default_rng(5)
    oils = [random_oil(rng, "").at(temperature) for temperature in (45, 75, 105, 140, 60, 90)]
    for (lean, rich), percents in ENRICHMENTS.items():
        gases = [mixed({lean: 100}, {rich: 100}, percent) for percent in percents]
        mmp = [[methods.answer(oil.flooded_with(gas)).recommended.mmp for gas in gases] for oil in oils]
        steps = 100 * np.expm1(np.abs(np.diff(np.log(mmp))) / percents.step)
        yield Figure(f"Steepest step for 1 mol% of {rich} in {lean}", np.nanmax(steps), "%", "under 5")


def whole_sweeps(oils):
    """From one gas to another, for so many random oils each."""
    rng = np.random.default_rng(2028)
    for name, pairs in SWEEPS.items():
        steps = [steepest_step(random_oil(rng, "").at(rng.uniform(25, 150)), *pair) for pair in pairs * oils]
        yield Figure(f"Steepest step for 1 mol% in {len(steps)} whole sweeps from {name}", max(steps), "%", "under 5")


def steepest_step(oil, *ends):
    """In percent: of the single mol% within the steepest three."""
    methods, gases = Methods(always_eos=False), [GASES.get(name, {name: 100}) for name in ends]

    def steps(percents):
        mmp = [methods.answer(oil.flooded_with(mixed(*gases, percent))).recommended.mmp for percent in percents]
        return np.nan_to_num(np.abs(np.diff(np.log(mmp))))

    start = 3 * steps(range(0, 100, 3)).argmax()
    return 100 * np.expm1(steps(range(start, start + 4)).max())


def laboratory(count):
    """Synthetic tests that lie up to a fifth from the untuned equation of state."""
    rng, misses, took = np.random.default_rng(3), [], []
    for fluid in random_fluids(rng, count):
        answer = Methods().answer(fluid)
        bubble_point = answer.saturation.pressure * rng.uniform(0.8, 1.2)
        slim_tube = answer.estimates["Equation of state"].mmp * rng.uniform(0.8, 1.2)
        if fluid.volatiles > 3 and bubble_point < slim_tube < 80:
            inputs = {"fluids": as_table("lab", [replace(fluid, saturation_pressure=bubble_point, measured=slim_tube)])}
            started = time.process_time()
            matches = compute("eos-tuning", inputs, context=Context(outputs=frozenset({"matches"})))["matches"]
            took.append(time.process_time() - started)
            misses.append(np.abs(matches["Miss after"].values))
    bubble_points, slim_tubes = np.transpose(misses)
    yield Figure(f"Tuned on {len(took)} oils: worst miss of the saturation pressure", bubble_points.max(), "%", "1")
    yield Figure("Median miss of the slim tube", np.median(slim_tubes), "%")
    yield Figure("Worst miss of the slim tube", slim_tubes.max(), "%")
    yield Figure("Median CPU time", np.median(took), "s")


def robustness(oils):
    """How the solver ends on random oils and gases."""
    endings, slowest = [], 0.0
    for fluid in random_fluids(np.random.default_rng(500), oils):
        started = time.process_time()
        try:
            endings.append(f"converge: {displace(characterise(fluid)).mechanism}")
        except NoAnswer as reason:
            endings.append(f"are refused: it {' '.join(str(reason).split()[:5])}")
        slowest = max(slowest, time.process_time() - started)
    for ending, count in zip(*np.unique(endings, return_counts=True), strict=True):
        yield Figure(f"Of {oils} random oils, those that {ending}", count)
    yield Figure("Slowest of them, CPU time", slowest, "s")


def simulated_samples(grouped):
    fluids = [row.fluid for row in read_rows(simulated_table())]
    return sample(fluids, input_names(fluids, grouped))


def tuning():
    inputs = {"fluids": as_table("fluids", [EXAMPLE]), "measurements": simulated_table()}
    context = Context(outputs=frozenset({"model", "training"}))
    took = seconds(lambda: compute("mmp", inputs, context=context), time.process_time)
    yield Figure(f"Default learning on {len(simulated_table())} simulated rows, CPU time", took, "s", "under 60")
    guided, raw, rng = simulated_samples(True), simulated_samples(False), np.random.default_rng(0)
    splits = folds(guided, 5, True, rng)
    *_, best = tune(CrossValidation(guided, splits, PROTOCOLS["guided"], 0, lambda: None), 8, rng)
    yield Figure("Its validation deviation, whole oils held out", best.deviation, "%")
    unhurried = PROTOCOLS["guided"]._replace(generations=100, patience=np.inf, budget=np.inf)
    *_, full = tune(CrossValidation(guided, splits, unhurried, 0, lambda: None), 20, rng)
    yield Figure("The same with 20 particles and 100 generations", full.deviation, "%", "ours within 3% of it")
    plain = np.empty(len(raw))
    for train, test in splits:
        plain[test] = (
            GradientBoostingRegressor(random_state=0).fit(raw.inputs[train], raw.mmp[train]).predict(raw.inputs[test])
        )
    yield Figure("Untuned scikit-learn GBDT on the same folds", deviation(plain, raw.mmp), "%")
    yield Figure("Plain search over ours, CPU time", PLAIN_FITS * tool("peers").boosting_seconds() / took, "x", "20")


def slim_tubes():
    ordos = read_table(data() / "mmp" / "ordos_slim_tube.csv")
    assumed = [Methods().answer(replace(row.fluid, plus_molar_mass=220)) for row in read_rows(ordos)]
    measured = np.array([answer.fluid.measured for answer in assumed])
    for name in ("Equation of state", "Li"):
        values = np.array([answer.estimates[name].mmp for answer in assumed])
        yield Figure(f"Ordos slim tubes, {name} with an assumed M C7+ of 220", deviation(values, measured), "%")
    inputs, context = {"fluids": ordos, "measurements": ordos}, Context(outputs=frozenset({"model"}))
    scores = compute("mmp", inputs, context=context)["model"].settings["validation"]["CO2-rich gas"]
    yield Figure("Ordos slim tubes, untrained deviation (no molar mass)", scores["untrained"], "%")
    yield Figure("Ordos slim tubes, learned deviation on held-out oils", scores["learned"], "%")
