"""The recommendation for hydrocarbon gas and nitrogen.

The mixing cells fall off cliffs for some gases. They are solved for a like gas without one, or give way to the trend.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log, nan, prod

import numpy as np

from .eos.saturation import HIGHEST_PRESSURE
from .fluid import PURE, Estimate, Fluid, ramp
from .recommendation import EOS, SCREENING, SCREENING_BAND, Recommendation, join
from .trend import other_gas_mmp

Solve = Callable[[Fluid], Estimate]

# Judgements, not measurements, for an untuned equation of state: with hydrocarbon gas, and with nitrogen.
EOS_BAND, NITROGEN_BAND = 0.3, 0.5
# Towards immiscibility the equation of state runs away, at pressures that its constants were never fitted for.
RUNAWAY, RUNAWAY_POWER = 80.0, 0.7  # MPa
# The mixing cells turn erratic as the gas's mean critical temperature nears the reservoir's; mixed with CO2, later.
NEAR_CRITICAL, CO2_COUNTS_AS = (0.77, 0.85), 230.0  # their ratio; K
# Where enrichment ends the vaporising drive, they fall by up to 11% for each mol% of these, and half that for propane.
HEAVIER_THAN_PROPANE = ("C4", "C5", "C6")
# Propane passes 5% only with a cold oil that is rich in methane, where the trend has up to this weight.
GASSY_WEIGHT = 0.4
GASSY_OIL, GASSY_PROPANE, GASSY_WARMTH = (35.0, 45.0), (4.0, 14.0), (70.0, 100.0)  # mol%; mol%; degC
# In nitrogen they can jump by over 10% for one mol% of these.
ENRICHING = ("C2", "C3", "H2S")
LEAN_GAS_COUNTS = (5.0, 35.0)  # mol% of nitrogen, over which the lean gas takes the enriched one's place
LEAN_GAS_FADES = (0.0, 60.0)  # mol% of enrichment, over which the trend takes the lean gas's
# The trend falls from the first mol% of enrichment, but a vaporising drive does not. This much of its fall counts.
CREDIT = 0.7
# A heavy oil forms a second liquid with a solvent, and the cells flip between two families of tie lines.
HEAVY_OIL, SOLVENT = (270.0, 300.0), (5.0, 33.0)  # g/mol of C7+; mol% of enrichment beyond methane and nitrogen
_ERRATIC = "The mixing cells are erratic for enriched nitrogen"


def by_equation_of_state(fluid: Fluid, solve: Solve) -> Recommendation:
    """With the screening trend where the equation of state cannot answer, or cannot be trusted."""
    if fluid.in_gas(*HEAVIER_THAN_PROPANE):
        fluid = _exchanged(fluid, HEAVIER_THAN_PROPANE, "C3")
    solved = solve(fluid)
    choice = _as_solved(fluid, solved)
    weight = ramp(fluid.in_gas("N2"), *LEAN_GAS_COUNTS)
    if weight == 0 or not fluid.in_gas(*ENRICHING) or solved.refusal:
        return choice
    joined = join(_from_lean_gas(fluid, solve), choice, weight, f"{_ERRATIC}, so a leaner gas counts too.")
    disagreement = abs(log(choice.mmp / joined.mmp))
    return replace(joined, half_width=max(joined.half_width, disagreement))


def _exchanged(fluid: Fluid, components: Sequence[str], substitute: str) -> Fluid:
    """With the substitute in place of those components of its gas, mole for mole."""
    others = {name: share for name, share in fluid.gas.items() if name not in components}
    return fluid.flooded_with(others | {substitute: fluid.in_gas(substitute, *components)})


def _from_lean_gas(fluid: Fluid, solve: Solve) -> Recommendation:
    """The value with methane in place of the enrichment, lowered as the trend is by that enrichment."""
    trend, weight = _trend(fluid, f"{_ERRATIC}."), 1 - ramp(fluid.in_gas(*ENRICHING), *LEAN_GAS_FADES)
    if weight == 0:
        return trend
    lean = _exchanged(fluid, ENRICHING, "C1")
    if (solved := solve(lean)).immiscible:
        solved = Estimate(HIGHEST_PRESSURE, (f"the leaner gas is immiscible, and taken at {HIGHEST_PRESSURE:g} MPa",))
    start = _as_solved(lean, solved)
    lowered = replace(start, mmp=start.mmp * (trend.mmp / other_gas_mmp(lean)) ** CREDIT)
    reason = f"{_ERRATIC}. They are solved with methane in place of its C2+ and H2S, whose effect the trend gives."
    return replace(join(lowered, trend, weight, _ERRATIC), reason=reason)


def _trend(fluid: Fluid, cause: str) -> Recommendation:
    reason = f"{cause} This is a rough fit to simulated results for other oils."
    return Recommendation((SCREENING,), other_gas_mmp(fluid), SCREENING_BAND, reason, ("no validated method applies",))


def _as_solved(fluid: Fluid, eos: Estimate) -> Recommendation:
    start = "The correlations are for CO2"
    if eos.refusal:
        cause = f"{start}, and the equation of state {eos.refusal}."
        return Recommendation((), nan, nan, cause) if eos.immiscible else _trend(fluid, cause)
    tuning = "It is tuned to this oil" if any(fluid.adjustment) else "It is not tuned to this oil"
    reason = f"{start}, so the equation of state is used. {tuning}, and its band is a judgement."
    mmp, doubts = eos.mmp, eos.extrapolation
    if mmp > RUNAWAY:
        mmp = RUNAWAY * (mmp / RUNAWAY) ** RUNAWAY_POWER
        doubts += (f"the equation of state runs away above {RUNAWAY:g} MPa, and is damped",)
    half_width = EOS_BAND + (NITROGEN_BAND - EOS_BAND) * fluid.in_gas("N2") / 100
    trust, why = _trust_in_mixing_cells(fluid)
    return join(Recommendation((EOS,), mmp, half_width, reason, doubts), _trend(fluid, why), trust, why)


def _trust_in_mixing_cells(fluid: Fluid) -> tuple[float, str]:
    """Their weight against the screening trend, and the main reason why it is less than 1."""
    near_critical = ramp(_nearness_to_critical(fluid), *NEAR_CRITICAL)
    gassy = ramp(fluid.volatiles, *GASSY_OIL) * ramp(fluid.in_gas("C3"), *GASSY_PROPANE)
    cold = 1 - ramp(fluid.temperature, *GASSY_WARMTH)
    heavy = ramp(fluid.plus_molar_mass, *HEAVY_OIL)
    solvent = ramp(fluid.in_gas(*ENRICHING) - fluid.in_gas("C1", "N2"), *SOLVENT)
    doubts = {
        "The gas is near or below its critical temperature, which makes the mixing cells erratic.": near_critical,
        "The oil is cold and rich in methane, so enrichment lowers its MMP abruptly.": GASSY_WEIGHT * gassy * cold,
        "A solvent splits this heavy oil into two liquids, which makes the mixing cells erratic.": heavy * solvent,
    }
    return prod(1 - doubt for doubt in doubts.values()), max(doubts, key=doubts.__getitem__)


def _nearness_to_critical(fluid: Fluid) -> float:
    """The gas's mean critical temperature over the reservoir's."""
    critical = [CO2_COUNTS_AS if name == "CO2" else PURE[name].critical_temperature for name in fluid.gas]
    return float(np.average(critical, weights=list(fluid.gas.values()))) / fluid.kelvin
