"""What a flood gives: each well's series, the field's totals, and the water at its end."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...core import Array, Column, Table, TimeSeries, quantity_of
from ...core.time_series import FIELD

if TYPE_CHECKING:
    from .stepping import Record

OIL_PRODUCED, RECOVERY, BREAKTHROUGH, OIL_IN_PLACE = "Oil produced", "Recovery", "Breakthrough time", "Oil in place"
# Water has broken through when the field's water cut is so much above its first.
_BREAKTHROUGH_CUT = 0.05


@dataclass(frozen=True, eq=False)
class Production:
    """Arrays of ``(report times, wells)``. A rate is that at its time, while the well flows.

    Attributes:
        days: The report times, counted from the ISO date ``start``.
        oil_rates: In Sm3/d, like the water and injection rates. What has been produced and injected is in Sm3.
        pressures: At the bottom of the hole, in bar; NaN while a well is shut.
        efficiencies: The share of the time for which each flows.
        breakthrough: The day on which water breaks through, or else the last.
        water_saturation: Of each cell at the end, ``(nz, ny, nx)``; NaN in those without pore volume.
    """

    wells: tuple[str, ...]
    start: str
    days: Array
    oil_rates: Array
    water_rates: Array
    injection_rates: Array
    pressures: Array
    oil_produced: Array
    water_produced: Array
    water_injected: Array
    efficiencies: Array
    oil_in_place: float
    breakthrough: float
    water_saturation: Array

    @classmethod
    def of(cls, record: "Record", wells: list[str], start: str, oil_in_place: float, saturation: Array) -> "Production":
        oil, water = (np.where(record.injecting, 0, np.maximum(each, 0)) for each in (record.oil, record.water))
        injected = np.where(record.injecting, np.maximum(-record.water, 0), 0)
        lengths, flowing = np.diff(record.days, prepend=0)[:, None], np.maximum(record.efficiencies, 1e-12)
        rates = [(each / flowing)[record.reported] for each in (oil, water, injected)]
        totals = [np.cumsum(each * lengths, axis=0)[record.reported] for each in (oil, water, injected)]
        arrays = (
            record.days[record.reported],
            *rates,
            record.pressures[record.reported],
            *totals,
            flowing[record.reported],
        )
        breakthrough = _breakthrough(record.days, oil.sum(axis=1), water.sum(axis=1))
        return cls(tuple(wells), start, *arrays, oil_in_place, breakthrough, saturation)  # type: ignore[call-arg, arg-type]

    def series(self) -> TimeSeries:
        """A row for each report time and well, with the columns by quantity.

        If wells flow only part of the time, the field's rates are not the sum of theirs, and it has rows of its own.
        """
        arrays = {
            "WOPR": self.oil_rates,
            "WWPR": self.water_rates,
            "WOPT": self.oil_produced,
            "WWIR": self.injection_rates,
            "WBHP": self.pressures,
        }
        names = self.wells
        if (self.efficiencies < 1).any():
            weights = {"WOPT": 1.0, "WBHP": np.nan}
            field = {key: (each * weights.get(key, self.efficiencies)).sum(axis=1) for key, each in arrays.items()}
            arrays, names = {key: np.column_stack([each, field[key]]) for key, each in arrays.items()}, (*names, FIELD)
        columns = tuple(
            Column(quantity_of(key).title, values.ravel(), quantity_of(key).unit, quantity=key)
            for key, values in arrays.items()
        )
        days, wells = self.days.repeat(len(names)), np.tile(names, len(self.days))
        return TimeSeries(Table("Production", columns), days, wells, self.start, observed=False)

    def totals(self) -> Table:
        """The field's, in one row."""
        oil = self.oil_produced[-1].sum()
        columns = {
            f"{OIL_PRODUCED} [Sm3]": [oil],
            f"{RECOVERY} [%]": [100 * oil / self.oil_in_place],
            f"{BREAKTHROUGH} [days]": [self.breakthrough],
            f"{OIL_IN_PLACE} [Sm3]": [self.oil_in_place],
            "Water produced [Sm3]": [self.water_produced[-1].sum()],
            "Water injected [Sm3]": [self.water_injected[-1].sum()],
        }
        return Table.of("Production", columns, "totals")


def _breakthrough(days: Array, oil: Array, water: Array) -> float:
    flowing = oil + water > 0
    times, cuts = days[flowing], water[flowing] / (oil + water)[flowing]
    risen = np.flatnonzero(cuts >= cuts[:1] + _BREAKTHROUGH_CUT)
    if not risen.size:
        return float(days[-1])
    around = slice(risen[0] - 1, risen[0] + 1)
    return float(np.interp(cuts[0] + _BREAKTHROUGH_CUT, cuts[around], times[around]))
