"""The level of all pressures, while no well holds it.

With every well on a rate, that level follows the small difference between what is injected and what is produced. An
error of 1% in the rates can move it by tens of bar, and says nothing of the rock. So the pressures share an error that
grows with the water injected, as a random walk. Their differences between wells still count in full.
"""

from typing import NamedTuple

import numpy as np

from ...core import Array, ReservoirModel
from ...core.schedule import Step
from ..flood import storage
from ..reservoir import beyond_oil_and_water

# The error of the water injected in all, as a share of that of one rate: 1% beside 8%.
_OF_THE_TOTAL = 1 / 8


class Drift(NamedTuple):
    """By report step: the bar by which its water would raise the pressure if nothing were produced."""

    starts: Array
    ends: Array
    rises: Array

    @classmethod
    def of(cls, model: ReservoirModel, end: float) -> "Drift | None":
        """None if a well holds the pressure up to that day, or if gas or an aquifer may cushion it."""
        assert model.schedule is not None
        steps = [(each.start, each.end, _water_on_rates(each)) for each in model.schedule.steps()]
        starts, ends, rates = np.transpose(steps)
        is_whole = model.fluids.tables and not (model.deck and model.deck.missing)
        if not (rates[starts < end].any() and is_whole) or beyond_oil_and_water(model):
            return None
        return cls(starts, ends, rates * (ends - starts) / storage(model))

    def shared_part(self, days: Array, errors: Array, rate_error: float) -> Array:
        """B such that r - r B B' are independent, where r are the pressures' residuals in units of their own errors."""
        passed = np.clip((days[:, None] - self.starts) / (self.ends - self.starts), 0, 1)
        steps = _OF_THE_TOTAL * rate_error * np.sqrt(self.rises * (passed.max(axis=0) @ self.rises))
        modes, sizes, _ = np.linalg.svd(passed * steps / errors[:, None], full_matrices=False)
        return np.asarray(modes * np.sqrt(1 - 1 / np.hypot(1, sizes)))


def _water_on_rates(step: Step) -> float:
    """The m3/d injected; 0 if any well is on a pressure."""
    controls = [well.control for well in step.wells.values() if well.control.status == "OPEN"]
    if any(each.mode in ("BHP", "THP") for each in controls):
        return 0.0
    injectors = (each for each in controls if each.injects)
    return float(np.nansum([np.fmin(each.water_rate, each.reservoir_rate) * each.efficiency for each in injectors]))
