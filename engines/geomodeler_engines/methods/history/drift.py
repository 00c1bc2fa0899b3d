"""The level of all pressures, while no well holds it.

With every well on a rate, that level follows the small difference between what is injected and what is produced. An
error of 1% in the rates can move it by tens of bar, and says nothing of the rock. So the pressures share an error that
grows with the water injected, as a random walk. Their differences between wells still count in full.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core import Array, ReservoirModel, TimeSeries, units
from ...core.schedule import Step
from ..flood import storage
from ..reservoir import beyond_oil_and_water
from .curves import readings, steps_of

# The error of the water injected in all, as a share of that of one rate: 1% beside 8%.
_OF_THE_TOTAL = 1 / 8
# In bar. A well is on its pressure limit within this.
_AT_LIMIT = 0.1


class Drift(NamedTuple):
    """By report step: whether the level is ``held``, and the bar by which its water alone would raise the pressure."""

    starts: Array
    ends: Array
    held: Array
    rises: Array

    @classmethod
    def of(cls, model: ReservoirModel, runs: Sequence[TimeSeries], end: float) -> "Drift | None":
        """None if wells hold the level in most ``runs`` up to that day, or if gas or an aquifer may cushion it."""
        assert model.schedule is not None
        steps, wells = [*model.schedule.steps()], model.schedule.well_names
        starts, ends, rates = np.transpose([(each.start, each.end, _injection_rate(each)) for each in steps])
        limits = units.convert(np.array([[_limit(each, well) for well in wells] for each in steps]), "MPa", "bar")
        held = np.mean([_at_a_limit(run, wells, ends, limits) for run in runs], axis=0) > 0.5
        volumes = rates * (ends - starts) * ~held
        is_whole = model.fluids.tables and not (model.deck and model.deck.missing)
        if not (volumes[starts < end].any() and is_whole) or beyond_oil_and_water(model):
            return None
        return cls(starts, ends, held, volumes / storage(model))

    def shared_part(self, days: Array, errors: Array, rate_error: float) -> Array:
        """B such that r - r B B' are independent, where r are the pressures' residuals in units of their own errors.

        The walk starts anew after each step in which the level is held.
        """
        walks = np.cumsum(self.held)
        passed = np.clip((days[:, None] - self.starts) / (self.ends - self.starts), 0, 1)
        passed *= walks[steps_of(days, self.ends), None] == walks
        steps = _OF_THE_TOTAL * rate_error * np.sqrt(self.rises * (passed.max(axis=0) @ self.rises))
        modes, sizes, _ = np.linalg.svd(passed * steps / errors[:, None], full_matrices=False)
        return np.asarray(modes * np.sqrt(1 - 1 / np.hypot(1, sizes)))


def _injection_rate(step: Step) -> float:
    """In m3/d."""
    injectors = (each for each, _ in step.wells.values() if each.injects and each.status == "OPEN")
    return float(np.nansum([np.fmin(each.water_rate, each.reservoir_rate) * each.efficiency for each in injectors]))


def _limit(step: Step, well: str) -> float:
    return step.wells[well].control.pressure if well in step.wells else np.nan


def _at_a_limit(run: TimeSeries, wells: list[str], ends: Array, limits: Array) -> Array:
    """By report step, whether any well is on its pressure ``limits``, which go by step and well."""
    names, places = np.unique(run.wells, return_inverse=True)
    columns = np.array([wells.index(name) if name in wells else -1 for name in names.tolist()])[places]
    steps = steps_of(run.days, ends)
    on_limit = (columns >= 0) & (np.abs(readings(run, "WBHP") - limits[steps, columns]) < _AT_LIMIT)
    return np.isin(np.arange(len(ends)), steps[on_limit])
