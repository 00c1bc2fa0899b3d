"""The recommended MMP of one fluid against temperature."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor, isnan, nan

import numpy as np

from ....core import Array, Context, InputError
from ..eos.bubble_point import oil_saturation_pressure
from ..fluid import Fluid
from ..methods import Answer, Methods
from ..recommendation import Recommendation, above_saturation

NODE_SPACING = 8.0  # degC


@dataclass(frozen=True)
class Stretch:
    """The recommendations at rising ``temperatures`` (degC)."""

    temperatures: Array
    choices: tuple[Recommendation, ...]

    def mmp(self, temperatures: Array | float, score: float = 0.0) -> Array:
        """In MPa, so many standard deviations of the band above the recommended value."""
        return np.asarray(np.interp(temperatures, self.temperatures, [each.at_score(score) for each in self.choices]))

    @property
    def extrapolation(self) -> tuple[str, ...]:
        return next((choice.extrapolation for choice in self.choices if choice.extrapolation), ())


@dataclass(frozen=True)
class Curve:
    """The MMP varies smoothly with temperature, so a few evaluations serve every cell of every realization.

    They stand at even steps from the ``datum`` temperature, and each is made when a grid first reaches it.
    """

    fluid: Fluid
    datum: float
    methods: Methods
    _known: dict[float, Recommendation] = field(default_factory=dict)

    def over(self, cell_temperatures: Array, context: Context) -> Stretch:
        """The stretch that covers these temperatures and the datum's."""
        coldest, hottest = float(np.nanmin(cell_temperatures)), float(np.nanmax(cell_temperatures))
        lowest = floor(round(min(coldest - self.datum, 0) / NODE_SPACING, 4))
        highest = ceil(round(max(hottest - self.datum, 0) / NODE_SPACING, 4))
        temperatures = (self.datum + NODE_SPACING * np.arange(lowest, highest + 1)).tolist()
        if new := [each for each in temperatures if each not in self._known]:
            fluids = [self.fluid if each == self.fluid.temperature else self.fluid.at(each) for each in new]
            answers = self.methods.answers(fluids, context, "MMP against temperature")
            self._known.update(zip(new, map(self._recommended, answers), strict=True))
        choices = tuple(self._known[each] for each in temperatures)
        for temperature, choice in zip(temperatures, choices, strict=True):
            if isnan(choice.mmp):
                raise InputError(f"{self.fluid.name} has no MMP at {temperature:.0f} degC. {choice.reason}")
        return Stretch(np.array(temperatures), choices)

    def _recommended(self, answer: Answer) -> Recommendation:
        """A measured saturation pressure stays the floor at other temperatures. It moves as the computed one does."""
        measured = self.fluid.saturation_pressure
        if isnan(measured) or answer.fluid.temperature == self.fluid.temperature:
            return answer.recommended
        computed = self._computed_saturation
        change = answer.saturation.pressure / computed if min(computed, answer.saturation.pressure) > 0 else nan
        return above_saturation(answer.choice, measured if isnan(change) else measured * change)

    @cached_property
    def _computed_saturation(self) -> float:
        """At the fluid's own temperature, as if none were measured."""
        return oil_saturation_pressure(self.fluid.at(self.fluid.temperature)).pressure
