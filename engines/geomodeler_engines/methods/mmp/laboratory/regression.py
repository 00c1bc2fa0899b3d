"""The least change to the equation of state that meets an oil's laboratory tests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from math import exp, isclose, isnan, log

import numpy as np

from ....core import Array, Context
from ....formats.fluids.swelling import SwellingTest
from ..eos.bubble_point import match_saturation
from ..eos.characterisation import characterise
from ..eos.saturation import HIGHEST_PRESSURE, LOWEST_PRESSURE, oil_saturation, swelling
from ..eos.search import displace
from ..fluid import Adjustment, Fluid, NoAnswer, SlimTube
from ..methods import Methods
from ..tuning import Tuning

# How far each adjustment may be expected to lie from zero, and how closely each test is to be met, in ln pressure.
DOUBTS = Adjustment(methane=0.025, heavy_end=0.05, co2=0.03, molar_mass=0.08)
SWELLING_ERROR, SLIM_TUBE_ERROR = 0.02, 0.01
FARTHEST = 4.0  # in DOUBTS
PROBE = 0.2  # in DOUBTS; the mixing cells are too rough for a smaller step to give a slope
MOST_STEPS = 10
LEAST_IN_GAS = 5.0  # mol%; a test says little about a component that is scarcer


@dataclass(frozen=True)
class Tests:
    """``fluid`` has the temperature and the gas of the swelling test.

    ``saturated`` is its oil where the saturation pressure was measured, and ``slim_tubes`` where an MMP was.
    """

    fluid: Fluid
    saturated: Fluid | None
    swelling: SwellingTest | None
    slim_tubes: tuple[Fluid, ...]

    def swollen(self, adjustment: Adjustment, gas_fractions: Array) -> Array:
        """Saturation pressures in MPa."""
        return swelling(characterise(replace(self.fluid, adjustment=adjustment)), gas_fractions)


def tune(tests: Tests, contacts: int, context: Context) -> Tuning:
    """The saturation pressure is met at every step, and the other tests by least squares."""
    adjustment = _matched(tests, Adjustment())
    if tests.swelling or tests.slim_tubes:
        adjustment = _regress(tests, contacts, context)
    methods, slim_tubes = Methods(contacts=contacts, always_eos=False), []
    for test in tests.slim_tubes:
        choice = methods.answer(replace(test, adjustment=adjustment), context.check).choice
        if isnan(choice.mmp):
            raise NoAnswer(f"finds gas and oil immiscible in the slim tube of {test.name}")
        slim_tubes.append(SlimTube(test.temperature, dict(test.gas), log(test.measured / choice.mmp)))
    return Tuning(tuple(tests.fluid.oil_analysis), adjustment, tuple(slim_tubes))


def _matched(tests: Tests, adjustment: Adjustment) -> Adjustment:
    if tests.saturated is None:
        return adjustment
    return match_saturation(replace(tests.saturated, adjustment=adjustment)).adjustment


def _free_adjustments(tests: Tests) -> list[str]:
    """Those that bear on the tested gases. Where the saturation pressure settles methane's, the heavy end's is left."""
    floods = (*tests.slim_tubes, *[tests.fluid] * bool(tests.swelling))
    volatile = "methane" if tests.saturated is None else "heavy_end"
    components = {volatile: ("C1", "N2"), "co2": ("CO2",)}
    free = [name for name in components if any(each.in_gas(*components[name]) > LEAST_IN_GAS for each in floods)]
    # An MMP is least at some k_ij, below which only a lighter C7+ brings it.
    return [*free, "molar_mass"] if tests.slim_tubes or not free else free


def _regress(tests: Tests, contacts: int, context: Context) -> Adjustment:
    from scipy.optimize import approx_fprime, least_squares

    free = _free_adjustments(tests)

    def adjustment_at(steps: Array) -> Adjustment:
        changes = {name: float(step) * getattr(DOUBTS, name) for name, step in zip(free, steps, strict=True)}
        return _matched(tests, Adjustment(**changes))

    @cache
    def misses_at(*steps: float) -> Array:
        trials = misses_at.cache_info().currsize
        context.progress(trials / (trials + MOST_STEPS), "Tuning")
        return np.r_[_misses(tests, adjustment_at(np.array(steps)), contacts, context.check), steps]

    start = np.zeros(len(free))
    while start[0] < FARTHEST - 1 and _rests_on_saturation(tests, adjustment_at(start), misses_at(*start)):
        start += 1
    fit = least_squares(
        lambda steps: misses_at(*steps),
        start,
        lambda steps: approx_fprime(steps, lambda each: misses_at(*each), PROBE),
        bounds=(-FARTHEST, FARTHEST),
        method="dogbox",
        xtol=0.01,
        ftol=0.01,
        max_nfev=MOST_STEPS,
    )
    return adjustment_at(fit.x)


def _rests_on_saturation(tests: Tests, adjustment: Adjustment, misses: Array) -> bool:
    """Whether a slim tube's MMP is too low and held at the saturation pressure, which gives the fit no slope."""
    first = len(tests.swelling.pressures) if tests.swelling else 0
    for test, miss in zip(tests.slim_tubes, misses[first:], strict=False):
        floor = oil_saturation(characterise(replace(test, adjustment=adjustment))).pressure
        if miss < -1 and isclose(test.measured * exp(miss * SLIM_TUBE_ERROR), floor):
            return True
    return False


def _misses(tests: Tests, adjustment: Adjustment, contacts: int, check: Callable[[], None]) -> Array:
    """Of each test, in units of its error."""
    misses = []
    if tests.swelling:
        pressures = np.clip(tests.swollen(adjustment, tests.swelling.gas_fractions), LOWEST_PRESSURE, HIGHEST_PRESSURE)
        misses += list(np.log(pressures / tests.swelling.pressures) / SWELLING_ERROR)
    for test in tests.slim_tubes:
        try:
            mmp = displace(characterise(replace(test, adjustment=adjustment)), contacts, check).mmp
        except NoAnswer:
            mmp = HIGHEST_PRESSURE
        misses.append(log(mmp / test.measured) / SLIM_TUBE_ERROR)
    return np.array(misses)
