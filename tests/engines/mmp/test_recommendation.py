from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from geomodeler_engines.methods.mmp.eos.characterisation import characterise
from geomodeler_engines.methods.mmp.eos.saturation import oil_saturation
from geomodeler_engines.methods.mmp.fluid import Fluid
from geomodeler_engines.methods.mmp.learning.boosting import Booster
from geomodeler_engines.methods.mmp.learning.hyperparameters import Tuned
from geomodeler_engines.methods.mmp.learning.samples import input_names, sample
from geomodeler_engines.methods.mmp.methods import Methods
from geomodeler_engines.methods.mmp.presets import EXAMPLE, GASES
from geomodeler_engines.methods.mmp.recommendation import Recommendation, join
from geomodeler_engines.methods.mmp.simulated import random_oil
from tests.engines.mmp.published import mixed, random_step

METHODS = Methods(always_eos=False)
GASSY = {"C1": 54, "N2": 1, "C2": 7, "C3": 6, "C4": 5, "C5": 3, "C6": 3, "C7+": 21}


def steps(fluids):
    return np.abs(np.diff(np.log([METHODS.answer(fluid).recommended.mmp for fluid in fluids])))


@pytest.mark.parametrize("seed", range(14))
def test_one_mol_percent_or_one_degree_moves_the_mmp_by_under_5_percent_and_never_below_the_bubble_point(seed):
    fluids = random_step(np.random.default_rng(seed))
    choices = [METHODS.answer(fluid).recommended for fluid in fluids]
    if not choices[0].methods:
        pytest.skip("This gas is immiscible with this oil.")
    assert [choice.mmp for choice in choices] == pytest.approx([choices[0].mmp] * 3, rel=0.05)
    for fluid, choice in zip(fluids, choices, strict=True):
        assert choice.high > choice.mmp >= choice.low >= oil_saturation(characterise(fluid)).pressure * (1 - 1e-4)


@pytest.mark.parametrize(("other", "percent"), [("C1", 20), ("C1", 50), ("N2", 10), ("N2", 50)])
def test_no_jump_where_a_method_begins_or_ends(other, percent):
    gases = [mixed({"CO2": 100}, {other: 100}, percent + step) for step in (-1, 0, 1)]
    assert steps(map(EXAMPLE.flooded_with, gases)).max() < np.log(1.05)


@pytest.mark.parametrize(("lean", "rich", "percent"), [("N2", "C3", 62), ("C1", "C4", 29)])
def test_no_cliff_where_enrichment_brings_the_gas_near_its_critical_temperature(lean, rich, percent):
    heavy = {"C1": 10, "C2": 4, "C3": 6, "C4": 6, "C5": 5, "C6": 5, "C7+": 64}
    oil = Fluid("", 60, heavy, plus_molar_mass=240)
    gases = [mixed({lean: 100}, {rich: 100}, percent + step) for step in (0, 2)]
    assert steps(map(oil.flooded_with, gases)).max() < 2 * np.log(1.05)


@pytest.mark.parametrize(("lean", "rich", "percent"), [("C1", "C4", 13), ("C1", "C5", 10), ("N2", "C4", 35)])
def test_no_cliff_where_a_heavy_component_ends_the_vaporising_drive(lean, rich, percent):
    gases = [mixed({lean: 100}, {rich: 100}, percent + step) for step in range(3)]
    assert steps(map(EXAMPLE.flooded_with, gases)).max() < np.log(1.05)


@pytest.mark.parametrize(
    ("oil", "lean", "rich", "percent"),
    [
        (Fluid("Cold and gassy", 32, GASSY, plus_molar_mass=229), {"C1": 100}, "C3", 14),
        (Fluid("Dead", 45, {"C3": 1, "C4": 3, "C5": 4, "C6": 4, "C7+": 88}, plus_molar_mass=230), {"C1": 100}, "C5", 3),
        (EXAMPLE.at(40), GASES["Flue gas"], "C3", 12),
        (EXAMPLE.at(40), {"N2": 100}, "H2S", 44),
        (Fluid("Heavy", 103, {"C4": 1, "C5": 1, "C6": 1, "C7+": 97}, plus_molar_mass=359), {"CO2": 100}, "C2", 50),
    ],
)
def test_no_cliff_for_a_cold_or_heavy_oil(oil, lean, rich, percent):
    gases = [mixed(lean, {rich: 100}, percent + step) for step in range(3)]
    assert steps(map(oil.flooded_with, gases)).max() < np.log(1.05)


@pytest.mark.parametrize("gas", ["Lean gas", "Flue gas"])
def test_ordinary_gases_get_the_equation_of_state_alone(gas):
    answer = METHODS.answer(EXAMPLE.flooded_with(GASES[gas]))
    assert answer.recommended.mmp == answer.estimates["Equation of state"].mmp


def test_butane_counts_as_propane_and_the_reason_says_so():
    with_butane = METHODS.answer(EXAMPLE.flooded_with({"C1": 60, "C2": 20, "C3": 14, "C4": 6}))
    without = METHODS.answer(EXAMPLE.flooded_with({"C1": 60, "C2": 20, "C3": 20}))
    assert with_butane.recommended.mmp == without.estimates["Equation of state"].mmp
    assert "counts as propane" in with_butane.recommended.reason


@pytest.mark.parametrize("temperature", [15, 35, 80, 170])
def test_acid_gas_is_diluted_smoothly_without_a_molar_mass_at_any_temperature(temperature):
    oil = Fluid("", temperature, {"C3": 8, "C5": 7, "C7+": 85})
    for acid, other in product(("CO2", "H2S"), ("N2", "C1", "C3")):
        assert steps(oil.flooded_with(mixed({acid: 100}, {other: 100}, x)) for x in range(55)).max() < np.log(1.05)


@pytest.mark.parametrize("lacking", ["nothing", "C5 and C6", "molar mass"])
@pytest.mark.parametrize("seed", range(3))
def test_whole_sweeps_are_smooth_whatever_the_analysis_lacks(lacking, seed):
    oil = random_oil(np.random.default_rng(seed), "")
    if lacking == "C5 and C6":
        oil = replace(oil, oil=oil.oil | {"C5": np.nan}, stated_c5_molar_mass=oil.c5_molar_mass, plus_molar_mass=np.nan)
    elif lacking == "molar mass":
        oil = replace(oil, plus_molar_mass=np.nan)
    assert steps(map(oil.at, range(5, 251))).max() < np.log(1.05)
    for other in ("C1", "N2", "C3") if lacking != "nothing" else ("H2S",):
        assert steps(oil.flooded_with(mixed({"CO2": 100}, {other: 100}, x)) for x in range(101)).max() < np.log(1.05)


def test_half_methane_gets_the_equation_of_state_and_not_sebastians_runaway_factor():
    answer = METHODS.answer(EXAMPLE.flooded_with({"CO2": 50, "C1": 50}))
    assert answer.recommended.mmp == answer.estimates["Equation of state"].mmp < 0.7 * answer.estimates["Li"].mmp


def test_the_band_of_joined_methods_is_that_of_their_mixture():
    first, second = Recommendation(("A",), 20, 0.2, ""), Recommendation(("B",), 40, 0.3, "")
    rng = np.random.default_rng(0)
    draws = np.r_[rng.normal(np.log(20), 0.2 / 1.645, 30_000), rng.normal(np.log(40), 0.3 / 1.645, 70_000)]
    joined = join(first, second, 0.3, "")
    assert (np.log(joined.mmp), joined.half_width) == pytest.approx((draws.mean(), 1.645 * draws.std()), rel=0.01)
    assert joined.method == "A + B"


def test_a_cold_live_oil_is_raised_to_its_bubble_point_even_without_a_molar_mass():
    oil = Fluid("", 45, {"C1": 52, "C3": 15, "C5": 5, "C7+": 28}, plus_molar_mass=220)
    for fluid in (oil, replace(oil, plus_molar_mass=np.nan)):
        answer = METHODS.answer(fluid)
        assert answer.recommended.method == "Bubble point"
        assert answer.recommended.low == answer.recommended.mmp == answer.saturation.pressure > 17


def test_trees_that_learnt_a_step_in_the_gas_give_a_ramp():
    rng, fluids = np.random.default_rng(0), []
    for number in range(40):
        fluid = random_oil(rng, f"oil {number}").flooded_with(mixed({"CO2": 100}, {"H2S": 100}, number))
        fluids.append(replace(fluid, measured=15 * (1.4 if number > 14 else 1)))
    names = input_names(fluids, grouped=True)
    booster = Booster(sample(fluids, names), Tuned(30, 0.3, 2, 0.9), True, 0).grow(30)
    swept = sample([fluids[0].flooded_with(mixed({"CO2": 100}, {"H2S": 100}, x)) for x in range(40)], names)
    assert np.abs(np.diff(np.log(booster.stages(swept)[-1]))).max() > 0.15
    assert np.abs(np.diff(np.log(booster.predict(swept)))).max() < 0.05
