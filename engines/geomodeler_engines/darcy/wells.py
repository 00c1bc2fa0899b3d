"""A schedule's wells on a network, for each run of report steps in which none of them changes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..core import Array, ReservoirModel, Schedule
from ..core.schedule import Connection, Control
from .network import Network, Rock
from .pressure import Limits
from .well_factors import well_factors

BARS_PER_MEGAPASCAL = 10.0
# A simulator's limits for a producer and an injector that state none, in bar.
_LOWEST_PRESSURE, _HIGHEST_PRESSURE = 1.01325, 6895.0


class Mixture(NamedTuple):
    """By well: the Sm3 of each phase in 1 m3 of what it would produce, and the m3 that 1 Sm3 of each liquid takes."""

    oil: Array
    water: Array
    gas: Array
    oil_volume_factor: Array
    water_volume_factor: Array


@dataclass(frozen=True, eq=False)
class Period:
    """The report ``steps``, counted from 0, in which the wells have these ``controls``.

    Attributes:
        factors: The well factor of each of the network's connections, times its well's efficiency; 0 if it is shut.
        reference_depths: Where each well's pressure holds.
    """

    steps: range
    controls: tuple[Control, ...]
    factors: Array
    reference_depths: Array

    @cached_property
    def signs(self) -> Array:
        return np.array([-1.0 if each.injects else 1.0 for each in self.controls])

    @property
    def efficiencies(self) -> Array:
        return np.array([each.efficiency for each in self.controls])

    @cached_property
    def limits_a_phase(self) -> bool:
        """Whether a producer has a limit at the surface, whose reservoir volume changes with the water cut."""
        producers = (each for each in self.controls if not each.injects)
        return any(
            rate > 0 for each in producers for rate in (each.oil_rate, each.water_rate, each.gas_rate, each.liquid_rate)
        )

    def limits(self, mixture: Mixture) -> Limits:
        """Each well's strictest rate, as one of all fluids in the reservoir."""
        rates = [_strictest(each, Mixture(*own)) for each, *own in zip(self.controls, *mixture, strict=True)]
        pressures = BARS_PER_MEGAPASCAL * np.array([each.pressure for each in self.controls])
        usual = np.where(self.signs > 0, _LOWEST_PRESSURE, _HIGHEST_PRESSURE)
        return Limits(
            self.signs,
            np.array(rates),
            np.where(np.isnan(pressures), usual, pressures),
            np.array([each.mode != "BHP" or each.status != "OPEN" for each in self.controls]),
            np.array([each.crossflow for each in self.controls]),
        )


def _strictest(control: Control, mixture: Mixture) -> float:
    """A well that has observed rates is limited by that of its mode alone."""
    if control.status != "OPEN" or not control.efficiency:
        return 0.0
    oil, water, gas, oil_factor, water_factor = map(float, mixture)
    observed = sum(each for each in (control.oil_rate * oil_factor, control.water_rate * water_factor) if each > 0)
    # Each rate, and how much of it 1 m3/d in the reservoir makes.
    limits = {"RESV": (observed if control.historical else control.reservoir_rate, 1.0)}
    if control.injects:
        limits["RATE"] = control.water_rate * water_factor, 1.0
    else:
        limits |= {"ORAT": (control.oil_rate, oil), "WRAT": (control.water_rate, water)}
        limits |= {"GRAT": (control.gas_rate, gas), "LRAT": (control.liquid_rate, oil + water)}
    if control.mode in limits and limits[control.mode][0] == 0:
        return 0.0
    in_force = [limit for mode, limit in limits.items() if mode == control.mode or not control.historical]
    rates = [rate / share for rate, share in in_force if share > 0 and rate >= 0]
    return min(rates, default=np.inf) * control.efficiency


class ScheduledWells:
    """``network`` has a connection wherever a well is at some time open in a cell with pore volume."""

    def __init__(self, model: ReservoirModel, rock: Rock, schedule: Schedule) -> None:
        self.names, self._schedule, self._shape, self._rock = schedule.well_names, schedule, model.grid.shape, rock
        opened = [each for each in schedule.connections if each.open and self._cell(each) >= 0]
        self._factors = dict(zip(map(repr, opened), well_factors(model, opened).tolist(), strict=True))
        pairs = dict.fromkeys((self._cell(each), each.well) for each in opened)
        self._places = {pair: place for place, pair in enumerate(pairs)}
        numbers = {name: number for number, name in enumerate(self.names)}
        cells, wells = np.array([(cell, numbers[well]) for cell, well in pairs], np.int32).reshape(-1, 2).T
        self.network = Network(rock, len(self.names), cells, wells)

    def _cell(self, connection: Connection) -> int:
        _, ny, nx = self._shape
        return int(self._rock.numbers[(connection.k * ny + connection.j) * nx + connection.i])

    def periods(self) -> Iterator[Period]:
        schedule = self._schedule
        changes = np.r_[0, schedule.control_columns["day"], schedule.connection_columns["day"]]
        starts = np.r_[0, schedule.report_days][:-1]
        firsts = [each for each in np.unique(np.searchsorted(starts, changes)).tolist() if each < len(starts)]
        stops = dict(zip(firsts, [*firsts[1:], len(starts)], strict=False))
        for number, step in enumerate(schedule.steps()):
            if number in stops:
                controls = [step.wells[name].control if name in step.wells else Control(0, name) for name in self.names]
                connections = [step.wells[name].connections if name in step.wells else () for name in self.names]
                yield self._period(range(number, stops[number]), controls, connections)

    def _period(self, steps: range, controls: list[Control], connections: list[tuple[Connection, ...]]) -> Period:
        factors, depths = np.zeros(len(self._places)), np.zeros(len(controls))
        for number, (control, own) in enumerate(zip(controls, connections, strict=True)):
            porous = [each for each in own if self._cell(each) >= 0]
            first_depth = self._rock.depths[self._cell(porous[0])] if porous else 0.0
            depths[number] = first_depth if np.isnan(control.reference_depth) else control.reference_depth
            for each in porous if control.status != "SHUT" else ():
                if each.open:
                    factors[self._places[self._cell(each), each.well]] = self._factors[repr(each)] * control.efficiency
        return Period(steps, tuple(controls), factors, depths)
