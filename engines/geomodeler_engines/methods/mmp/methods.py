"""Every method's answer for a fluid, and the one to recommend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import nan

from ...core import Context
from ...core.pool import map_on_threads
from .correlations import CORRELATIONS, correlate, correlation_weight
from .eos.bubble_point import match_saturation, oil_saturation_pressure
from .eos.characterisation import characterise
from .eos.saturation import Saturation
from .eos.search import Displacement, displace
from .fluid import Estimate, Fluid, NoAnswer, outside
from .learning.model import Learned
from .recommendation import EOS, Recommendation, above_saturation, with_learned, with_slim_tubes
from .untrained import untrained

EOS_RANGE = {"plus_molar_mass": (140, 400)}
THIRD_PHASE_BELOW = 50.0  # degC, for CO2


@dataclass(frozen=True)
class Answer:
    """``fluid`` is matched to its measured saturation pressure, if it has one. That is no floor to ``choice`` yet."""

    fluid: Fluid
    choice: Recommendation
    estimates: dict[str, Estimate]
    saturation: Saturation
    displacement: Displacement | None

    @property
    def recommended(self) -> Recommendation:
        return above_saturation(self.choice, self.saturation.pressure)


@dataclass(frozen=True)
class Methods:
    """How fluids are evaluated. With ``always_eos`` off, the equation of state is skipped for CO2-rich gas."""

    learned: Learned | None = None
    impurity: str = "Sebastian"
    contacts: int = 200
    always_eos: bool = True

    def answer(self, fluid: Fluid, check: Callable[[], None] = lambda: None) -> Answer:
        check()
        fluid = match_saturation(fluid)
        estimates = {name: correlate(name, fluid, self.impurity) for name in CORRELATIONS}
        estimates[EOS], displacement = self._equation_of_state(fluid, check)
        if self.learned:
            estimates[self.learned.name] = self.learned.estimate(fluid)
        choice = self._choose(fluid, estimates, check)
        return Answer(fluid, choice, estimates, oil_saturation_pressure(fluid), displacement)

    def answers(self, fluids: Sequence[Fluid], context: Context, message: str) -> list[Answer]:
        """For many fluids, on the context's threads."""
        return map_on_threads(lambda fluid: self.answer(fluid, context.check), fluids, context, message)

    def _choose(self, fluid: Fluid, estimates: dict[str, Estimate], check: Callable[[], None]) -> Recommendation:
        """Slim tubes on the oil itself come before a model that was learnt from other oils."""

        def solve(flood: Fluid) -> Estimate:
            return estimates[EOS] if flood is fluid else self._equation_of_state(flood, check)[0]

        if fluid.slim_tubes:
            return with_slim_tubes(fluid, untrained(fluid, solve, "Sebastian"))
        choice = untrained(fluid, solve, self.impurity)
        return with_learned(self.learned, fluid, estimates[self.learned.name], choice) if self.learned else choice

    def _equation_of_state(self, fluid: Fluid, check: Callable[[], None]) -> tuple[Estimate, Displacement | None]:
        if correlation_weight(fluid) == 1 and not self.always_eos:
            return Estimate(nan, refusal="is switched off for CO2-rich gas"), None
        try:
            found = displace(characterise(fluid), self.contacts, check)
        except NoAnswer as reason:
            return Estimate.refused(reason), None
        doubts = outside(fluid, EOS_RANGE) + found.doubts
        if fluid.is_acid_gas and fluid.temperature < THIRD_PHASE_BELOW:
            doubts += (f"CO2 below {THIRD_PHASE_BELOW:g} degC may form a third phase",)
        return Estimate(found.mmp, doubts), found
