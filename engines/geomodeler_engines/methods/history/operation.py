"""A schedule for a model that has none: its wells, run as they were observed to be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core import Array, Context, InputError, ReservoirModel, Schedule, TimeSeries, find_well, units
from ...core.schedule import Control
from ...core.time_series import FIELD
from ..flood import complete_wells
from ..flood.waterflood import REPORT_STEPS, START, connections_of, mean_depth
from ..reservoir import Assembly
from ..screening import Flooding
from ..simulator import CaseSettings
from .curves import SAME_TIME, readings
from .declarations import HistorySettings
from .observations import beginning, rows_by_well

# A cut that was rounded up to 1 would give endless water.
_ROUNDED_CUT = 0.995


@dataclass(frozen=True, eq=False)
class Operation:
    """``schedule`` has the controls. Its connections depend on each realization's rock."""

    flooding: Flooding
    schedule: Schedule
    injectors: tuple[str, ...]

    @classmethod
    def of(
        cls, assembly: Assembly, model: ReservoirModel, observed: TimeSeries, settings: HistorySettings
    ) -> "Operation":
        """Injectors are on their rate. A producer is on its pressure, or else its liquid or its oil, as observed."""
        flooding = Flooding(assembly, CaseSettings(**settings.model_dump(include={"vertical_ratio", "oil_viscosity"})))
        days = np.unique(observed.days[observed.days > SAME_TIME])
        if not days.size or set(observed.wells.tolist()) == {FIELD}:
            raise InputError(f"{model.name} has no schedule, so {observed.name} must give each well's rates over time.")
        ends = days[np.unique(np.linspace(len(days) - 1, 0, REPORT_STEPS, endpoint=False).astype(int))]
        column, names = observed.table.measuring("WWIR"), [well.name for well in model.wells]
        injecting = np.unique(observed.wells[column.values > 0]).tolist() if column else []
        injectors = tuple(filter(None, (find_well(name, names) for name in injecting)))
        timing = Schedule.of(observed.start or START, ends.tolist(), [], [])
        wells = complete_wells(flooding.ready(replace(model, schedule=timing)), injectors, Context())
        controls = [
            control._replace(reference_depth=mean_depth(model))
            for well, rows in rows_by_well(observed, [each.title for each in wells], Context())
            if well != FIELD
            for control in _controls(well, rows, ends)
        ]
        in_order = sorted(controls, key=lambda each: each.day)
        return cls(flooding, Schedule.of(timing.start, ends.tolist(), [], in_order), injectors)

    def ready(self, model: ReservoirModel) -> ReservoirModel:
        """With the schedule, and with generic fluids if it has none."""
        ready, names = self.flooding.ready(replace(model, schedule=self.schedule)), self.schedule.well_names
        wells = [each for each in complete_wells(ready, self.injectors, Context()) if each.title in names]
        connections = [each for well in wells for each in connections_of(well, 0.0)]
        columns = Schedule.of(START, [], connections, []).connection_columns
        return replace(ready, schedule=replace(self.schedule, connection_columns=columns), deck=None)


def _controls(well: str, rows: TimeSeries, ends: Array) -> Iterator[Control]:
    """One for each report step."""
    oil, injection = _oil_rates(rows), _Readings.of(rows, "WWIR")
    rates = (oil.step_means(ends), _liquid_rates(rows, oil, ends), injection.step_means(ends))
    pressures = units.convert(_Readings.of(rows, "WBHP").at(ends), "bar", "MPa")
    by_step = np.column_stack([np.r_[0, ends[:-1]], *rates, pressures])
    for start, oil_rate, liquid_rate, injected, pressure in by_step.tolist():
        produced = np.nanmax([oil_rate, liquid_rate, 0])
        if injected > produced:
            yield Control(start, well, "OPEN", "WATER", "RATE", water_rate=injected)
        elif not produced or pressure > 0:
            yield Control(start, well, "OPEN" if produced else "SHUT", "", "BHP", pressure=pressure)
        elif liquid_rate > 0:
            yield Control(start, well, "OPEN", "", "LRAT", liquid_rate=liquid_rate)
        else:
            yield Control(start, well, "OPEN", "", "ORAT", oil_rate=oil_rate)


class _Readings(NamedTuple):
    days: Array
    values: Array

    @classmethod
    def of(cls, rows: TimeSeries, quantity: str) -> "_Readings":
        values = readings(rows, quantity)
        return cls(rows.days[~np.isnan(values)], values[~np.isnan(values)])

    @property
    def lengths(self) -> Array:
        """An observed rate holds since the one before it."""
        return np.diff(self.days, prepend=beginning(self.days))

    def at(self, days: Array) -> Array:
        return np.interp(days, self.days, self.values) if self.days.size else np.full(len(days), np.nan)

    def step_means(self, ends: Array) -> Array:
        """Of a rate; NaN if there is no reading."""
        if not self.days.size:
            return np.full(len(ends), np.nan)
        gathered = np.r_[0, np.cumsum(np.maximum(self.values, 0) * self.lengths)]
        totals = np.interp(np.r_[0, ends], np.r_[beginning(self.days), self.days], gathered)
        return np.asarray(np.diff(totals) / np.diff(ends, prepend=0))


def _oil_rates(rows: TimeSeries) -> _Readings:
    """As observed, or else from the oil produced."""
    rates, totals = _Readings.of(rows, "WOPR"), _Readings.of(rows, "WOPT")
    if rates.days.size or not totals.days.size:
        return rates
    return _Readings(totals.days, np.diff(totals.values, prepend=0) / np.maximum(totals.lengths, SAME_TIME))


def _liquid_rates(rows: TimeSeries, oil: _Readings, ends: Array) -> Array:
    """By report step: as observed, or else from the oil and the water's rate or cut."""
    liquid, water = (_Readings.of(rows, key).step_means(ends) for key in ("WLPR", "WWPR"))
    cut = _Readings.of(rows, "WWCT")
    days = np.union1d(oil.days, cut.days) if oil.days.size else oil.days
    oil_rates, cuts = np.r_[oil.values, 0][np.searchsorted(oil.days, days)], cut.at(days)
    by_cut = _Readings(days, oil_rates / (1 - np.where(cuts >= 1, _ROUNDED_CUT, cuts))).step_means(ends)
    return np.asarray(np.fmax(liquid, np.where(np.isnan(water), by_cut, np.nan_to_num(oil.step_means(ends)) + water)))
