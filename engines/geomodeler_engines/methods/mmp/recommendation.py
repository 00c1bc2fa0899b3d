"""One MMP and its band from several methods, joined so that no small change of the fluid makes it jump."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, isnan, log

import numpy as np

from .fluid import PURE, Estimate, Fluid, SlimTube, ramp
from .learning.model import Learned

EOS = "Equation of state"
SCREENING = "Screening trend"
BUBBLE_POINT = "Bubble point"
BAND_SCORE = 1.645  # the standard normal score at either end of a 90% band

SCREENING_BAND = 0.6  # a judgement, not a measurement
CLEARLY_BETTER = 0.98
# How far a slim tube speaks for other floods of its oil, in degC and in mol% of the gas; and how well it repeats.
TEMPERATURE_REACH, GAS_REACH, SLIM_TUBE_BAND = 100.0, 40.0, 0.08


@dataclass(frozen=True)
class Recommendation:
    """``mmp`` in MPa, NaN if no method can answer.

    The 90% band is ``half_width`` to either side in ln MMP, but ends at the ``floor``: the oil's saturation pressure.
    """

    methods: tuple[str, ...]
    mmp: float
    half_width: float
    reason: str
    extrapolation: tuple[str, ...] = ()
    floor: float = 0.0

    @property
    def method(self) -> str:
        return BUBBLE_POINT if self.mmp <= self.floor and self.methods != (EOS,) else " + ".join(self.methods)

    def at_score(self, score: float) -> float:
        """The MMP that lies so many standard deviations above the recommended one."""
        return max(self.mmp * exp(score * self.half_width / BAND_SCORE), self.floor)

    @property
    def low(self) -> float:
        return self.at_score(-BAND_SCORE)

    @property
    def high(self) -> float:
        return self.at_score(BAND_SCORE)


def join(first: Recommendation, second: Recommendation, weight: float, why: str) -> Recommendation:
    """The mixture of ``weight`` of the first with the second, in ln MMP. Their disagreement widens its band."""
    if weight >= 1:
        return first
    if weight <= 0 or isnan(second.mmp):
        return second
    gap = log(first.mmp / second.mmp)
    own = weight * first.half_width**2 + (1 - weight) * second.half_width**2
    between = weight * (1 - weight) * (BAND_SCORE * gap) ** 2
    shares = (
        f"{first.method} gives {first.mmp:.1f} MPa and counts {weight:.0%}; {second.method} gives {second.mmp:.1f}."
    )
    return Recommendation(
        methods=tuple(dict.fromkeys(first.methods + second.methods)),
        mmp=second.mmp * exp(weight * gap),
        half_width=(own + between) ** 0.5,
        reason=f"{why} {shares}",
        extrapolation=tuple(dict.fromkeys(first.extrapolation + second.extrapolation)),
    )


def with_learned(learned: Learned, fluid: Fluid, estimate: Estimate, choice: Recommendation) -> Recommendation:
    """The learned model for each kind of gas on which it beat the untrained ``choice``, and a mixture between kinds."""
    acid, other = (_if_better(learned, kind, fluid, estimate, choice) for kind in Fluid.GAS_KINDS)
    weight = 1.0 if acid is other else ramp(fluid.in_gas("CO2", "H2S"), 35, 65)
    why = "The gas lies between the two kinds on which the learned model is validated."
    return other if isnan(acid.mmp) else join(acid, other, weight, why)


def _if_better(learned: Learned, kind: str, fluid: Fluid, estimate: Estimate, choice: Recommendation) -> Recommendation:
    """Outside its training range a guided model follows its trend, with a wider band; raw trees go flat."""
    scores = learned.validation.get(kind)
    if scores is None or estimate.refusal or scores.learned > CLEARLY_BETTER * scores.untrained:
        return choice
    # Measurements without a molar mass never put the model against the methods that use one.
    by_molar_mass = {"Li", EOS}
    stands_in = SCREENING in choice.methods and not isnan(fluid.plus_molar_mass)
    untested = (stands_in or by_molar_mass.intersection(choice.methods)) and by_molar_mass.isdisjoint(scores.rivals)
    if untested or (estimate.extrapolation and not learned.guided):
        return choice
    widest = SCREENING_BAND if isnan(choice.half_width) else choice.half_width
    half_width = max(scores.half_width, widest) if estimate.extrapolation else scores.half_width
    reason = (
        f"On {scores.rows} measurements with {kind}, whole oils held out, the learned model deviates by "
        f"{scores.learned:.1f}% and the untrained recommendation by {scores.untrained:.1f}%."
    )
    return Recommendation((learned.name,), estimate.mmp, half_width, reason, estimate.extrapolation)


def with_slim_tubes(fluid: Fluid, choice: Recommendation) -> Recommendation:
    """Drawn to the tests on this oil by simple kriging of their misses, with the band narrowed likewise."""
    tests = fluid.slim_tubes
    among = np.array([_likeness(tests, test) for test in tests]) + 1e-3 * np.eye(len(tests))
    to_fluid = _likeness(tests, fluid)
    weights = np.linalg.solve(among, to_fluid)
    explained = float(weights @ to_fluid)
    shift = float(weights @ [test.miss for test in tests])
    half_width = (choice.half_width**2 * (1 - explained) + SLIM_TUBE_BAND**2 * explained) ** 0.5
    reason = f"{choice.reason} This oil's slim tubes move it by {exp(shift) - 1:+.0%}."
    return replace(choice, mmp=choice.mmp * exp(shift), half_width=half_width, reason=reason)


def _likeness(tests: Sequence[SlimTube], flood: SlimTube | Fluid) -> np.ndarray:
    """An exponential covariance over the temperature and the mol% of the gas that would have to be exchanged."""
    exchanged = [sum(abs(test.gas.get(name, 0) - flood.gas.get(name, 0)) for name in PURE) / 2 for test in tests]
    warmer = [abs(test.temperature - flood.temperature) for test in tests]
    return np.asarray(np.exp(-np.divide(exchanged, GAS_REACH) - np.divide(warmer, TEMPERATURE_REACH)))


def above_saturation(choice: Recommendation, saturation_pressure: float) -> Recommendation:
    """Below its saturation pressure the oil gives off gas of its own, so that no flood is miscible there."""
    if isnan(saturation_pressure) or isnan(choice.mmp):
        return choice
    if choice.mmp >= saturation_pressure:
        return replace(choice, floor=saturation_pressure)
    reason = f"{choice.reason} Its {choice.mmp:.1f} MPa is raised to the oil's saturation pressure."
    return replace(choice, mmp=saturation_pressure, reason=reason, floor=saturation_pressure)
