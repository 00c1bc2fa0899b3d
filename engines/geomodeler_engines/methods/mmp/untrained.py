"""The recommendation without measurements: correlations for CO2, the equation of state for other gas, or both."""

from dataclasses import replace
from math import hypot, log

from .correlations import CORRELATIONS, IMPURITY_FADES, NITROGEN_FADES, correlate, correlation_weight, sebastian_factor
from .fluid import Fluid, ramp
from .other_gases import HEAVIER_THAN_PROPANE, Solve, by_equation_of_state
from .recommendation import Recommendation, join

# The mean deviation (%) from published pure-CO2 measurements; Emera-Sarma's holds only within its range of molar mass.
# Errors in ln MMP are near normal, so nine in ten lie within about 2.1 times that.
VALIDATED = {"Li": 11.5, "Emera-Sarma": 12.5, "Lee": 16.4}
BAND_PER_DEVIATION = 0.0213
EMERA_SARMA_FADES = 40.0  # g/mol beyond its range
# Sebastian's factor misses by about 0.4 of the correction that it makes.
IMPURITY_BAND, WIDEST_IMPURITY_BAND = 0.8, 0.5
STEEPEST_STEP = 0.047  # for one mol%; a little above that of Sebastian's factor for nitrogen


def untrained(fluid: Fluid, solve: Solve, impurity: str) -> Recommendation:
    weight = correlation_weight(fluid)
    if weight == 1:
        return _by_correlation(fluid, impurity)
    choice = by_equation_of_state(fluid, solve)
    if weight > 0:
        why = "The gas is less pure than those on which the correlations were validated, so they give way step by step."
        choice = join(_by_correlation(fluid, impurity), choice, weight, why)
    if fluid.in_gas(*HEAVIER_THAN_PROPANE):
        choice = replace(choice, reason=f"{choice.reason} The gas's C4+ counts as propane in the equation of state.")
    return _within_reach(choice, fluid, impurity)


def _within_reach(choice: Recommendation, fluid: Fluid, impurity: str) -> Recommendation:
    """Held to STEEPEST_STEP for each mol% of impurity beyond the last gas for which the correlations count in full."""
    impurities = 100 - fluid.in_gas("CO2", "H2S")
    excess = max(impurities / IMPURITY_FADES[0], fluid.in_gas("N2") / NITROGEN_FADES[0])
    last = _by_correlation(_purified(fluid, impurities / excess), impurity).mmp
    reach = (1 + STEEPEST_STEP) ** (impurities - impurities / excess)
    if choice.mmp > last * reach or choice.mmp < last / reach:
        reason = f"{choice.reason} It is held to a change of {STEEPEST_STEP:.1%} for each mol% of impurity."
        return replace(choice, mmp=min(max(choice.mmp, last / reach), last * reach), reason=reason)
    return choice


def _purified(fluid: Fluid, impurities: float) -> Fluid:
    """With so many mol% of the same impurities in the same CO2 and H2S, or in CO2 if the gas has neither."""
    acid = {name: share for name in ("CO2", "H2S") if (share := fluid.in_gas(name)) > 0} or {"CO2": 1.0}
    others = {name: share for name, share in fluid.gas.items() if name not in ("CO2", "H2S")}
    parts = ((acid, 100 - impurities), (others, impurities))
    return fluid.flooded_with({name: total * part[name] / sum(part.values()) for part, total in parts for name in part})


def _by_correlation(fluid: Fluid, impurity: str) -> Recommendation:
    if li := _validated("Li", fluid, impurity):
        return li
    lack = f" Li {correlate('Li', fluid).refusal}."
    lee = _validated("Lee", fluid, impurity)
    assert lee, "it needs only the temperature"
    if emera_sarma := _validated("Emera-Sarma", fluid, impurity):
        lightest, heaviest = CORRELATIONS["Emera-Sarma"].ranges["c5_molar_mass"]
        beyond = max(lightest - fluid.c5_molar_mass, fluid.c5_molar_mass - heaviest)
        weight = 1 - ramp(beyond, 0, EMERA_SARMA_FADES)
        lee = join(emera_sarma, lee, weight, "M C5+ is just outside the range of Emera-Sarma.")
    return replace(lee, reason=lee.reason + lack)


def _validated(name: str, fluid: Fluid, impurity: str) -> Recommendation | None:
    """That correlation, if it answers. An impurity factor that cannot gives way to Sebastian's."""
    impurity = "Sebastian" if correlate(name, fluid, impurity).refusal else impurity
    estimate = correlate(name, fluid, impurity)
    if estimate.refusal:
        return None
    reason = (
        f"The gas is CO2-rich, and {name} is the best-validated correlation for these inputs "
        f"({VALIDATED[name]}% mean deviation from published measurements)."
    )
    if fluid.impurities > 1e-6:
        reason += f" {impurity}'s factor corrects for impurities."
    doubt = min(IMPURITY_BAND * abs(log(sebastian_factor(fluid))), WIDEST_IMPURITY_BAND)
    half_width = hypot(BAND_PER_DEVIATION * VALIDATED[name], doubt)
    return Recommendation((name,), estimate.mmp, half_width, reason, estimate.extrapolation)
