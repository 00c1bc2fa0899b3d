"""A simulated production, read at the times of the observations."""

from functools import cached_property

import numpy as np

from ...core import Array, TimeSeries, quantity_of
from ...core.time_series import FIELD

# Times closer than this, in days, are one: a summary file holds them in single precision.
SAME_TIME = 0.01


def readings(series: TimeSeries, quantity: str) -> Array:
    """By row, in the quantity's own unit, and NaN where there is none. Gauges and Flow write 0 for no pressure."""
    if (column := series.table.measuring(quantity)) is None:
        return np.full(len(series.days), np.nan)
    known = np.isfinite(column.values) & ((column.values > 0) | (quantity != "WBHP"))
    return np.where(known, column.to(quantity_of(quantity).unit), np.nan)


def steps_of(days: Array, ends: Array) -> Array:
    """The time step that holds each day; the last for those beyond it."""
    return np.minimum(np.searchsorted(ends, days - SAME_TIME), len(ends) - 1)


class Curves:
    """``changes`` are the days on which a well's control or completion changes. No rate is interpolated across one."""

    def __init__(self, series: TimeSeries, changes: Array) -> None:
        self._series, self._changes = series, changes
        self._days, self._times = np.unique(series.days, return_inverse=True)
        names, self._places = np.unique(series.wells, return_inverse=True)
        self._wells: list[str] = names.tolist()

    def at(self, well: str, quantity: str, days: Array) -> Array:
        """NaN where there is no value, as for the pressure of a shut well."""
        values = self._curve(well, quantity)
        steps = steps_of(days, self._days)
        is_total = quantity_of(quantity).unit == "Sm3"
        if is_total:
            return np.interp(days, np.r_[0, self._days], np.r_[0, values])
        return np.where(self._begins_anew[steps], values[steps], np.interp(days, self._days, values))

    @cached_property
    def _begins_anew(self) -> Array:
        """Whether something changes at the start of each time step."""
        return np.diff(np.searchsorted(self._changes, self._days - SAME_TIME), prepend=0) > 0

    def _curve(self, well: str, quantity: str) -> Array:
        if quantity == "WLPR":
            return np.asarray(self._curve(well, "WOPR") + self._curve(well, "WWPR"))
        if quantity == "WWCT":
            return np.asarray(self._curve(well, "WWPR") / np.maximum(self._curve(well, "WLPR"), 1e-30))
        by_well = np.full((len(self._days), len(self._wells)), np.nan)
        by_well[self._times, self._places] = readings(self._series, quantity)
        if well in self._wells:
            return by_well[:, self._wells.index(well)]
        return by_well.sum(axis=1) if well == FIELD else np.full(len(self._days), np.nan)
