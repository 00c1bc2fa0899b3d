"""The flood through time.

Solving the pressure costs many times as much as moving the water, so it is solved only when the mobilities have changed
enough. The steps since the last solution that lie nearer the new one are then taken again with it.
"""

from typing import NamedTuple

import numpy as np

from ...core import Array, Context, InputError
from ...darcy.wells import Period, ScheduledWells
from .cells import Cells
from .curves import evaluate
from .driving import Drive, Driver
from .transport import Moving, advect, segregate, traded

# The change in a limited oil or water rate, as a share, at which the pressure is solved anew.
_RATE_MISS = 0.01
# It is solved too when the cells have since given up this share of a step's flow; or the other, at a period's end.
_DRIFT, _LAST_DRIFT = 0.2, 0.02
_MOST_SOLVES_A_STEP = 4
# No time step is longer than this share of the flood, and the first is cut at this share.
_LONGEST_STEP, _FIRST_STEP = 1 / 25, 0.25
# Faces across which gravity changes a share by less than this in a step take turns, once in so many steps.
_SLOW, _TURNS = 0.04, 8
# The share of the oil that may fall below its bubble point.
_GASSY = 0.01


class Precision(NamedTuple):
    """The pressure is solved anew when the flow would change by the share ``stale``.

    No time step is longer than the share ``growth`` of the time up to its report. Expansion is left out below the first
    share of ``expansion``, and counts in full from the other. They are of the fluid moved, or of the mobile oil if that
    is less.
    """

    stale: float
    growth: float
    expansion: tuple[float, float]


# The steps for rates are about those that OPM Flow chooses on the Egg model.
FOR_TOTALS, FOR_RATES = Precision(0.14, 1.0, (0.015, 0.02)), Precision(0.04, 0.15, (0.0015, 0.002))


class Record(NamedTuple):
    """By time step and well: net rates in Sm3/d, which are negative for injection, and pressures in bar.

    ``reported`` are the time steps that end a report step, and ``shares`` the cells' at the very end.
    """

    days: Array
    reported: Array
    oil: Array
    water: Array
    pressures: Array
    injecting: Array
    efficiencies: Array
    shares: Array
    solves: int


def _time_steps(report_days: Array, longest: Array) -> tuple[Array, Array]:
    """The days on which the time steps end, and which of them end a report step."""
    reports = np.r_[0, report_days]
    steps_so_far = np.r_[0, np.cumsum(np.ceil(np.diff(reports) / longest - 1e-9).astype(int))]
    days = np.interp(np.arange(steps_so_far[-1]) + 1, steps_so_far, reports)
    return np.r_[_FIRST_STEP * days[0], days], steps_so_far[1:]


class Stepper:
    """Floods to the last of the ``report_days``, in the steps of a flood that lasts ``span`` days."""

    def __init__(
        self,
        wells: ScheduledWells,
        cells: Cells,
        report_days: Array,
        span: float,
        precision: Precision,
        context: Context,
    ) -> None:
        self._wells, self._network, self._cells, self._context = wells, wells.network, cells, context
        self._span, self._precision = span, precision
        longest = np.minimum(_LONGEST_STEP * span, precision.growth * report_days)
        self._days, self._reported = _time_steps(report_days, longest)
        self._starts, self._lengths = np.r_[0, self._days], np.diff(self._days, prepend=0)
        self._driver = Driver(wells.network, cells, context)
        shape = (len(self._days), len(wells.names))
        self._oil, self._water, self._pressures, self._efficiencies = np.zeros((4, *shape))
        self._injecting = np.zeros(shape, bool)
        # The shares at the start of each step that may yet be taken again.
        self._shares = {0: cells.shares}
        slow = cells.sorting.paces(cells.curves, cells.mobile_volumes) * self._lengths.max() < _SLOW
        self._slow = [cells.sorting.select(each) for each in np.array_split(np.flatnonzero(slow), _TURNS)]
        self._fast, self._per_volume = cells.sorting.select(~slow), 1 / cells.mobile_volumes
        self._solves, self._trades = 0, np.zeros(len(self._fast.first))

    def run(self) -> Record:
        potentials = self._cells.potentials
        for period in self._wells.periods():
            first = self._reported[period.steps[0] - 1] + 1 if period.steps[0] else 0
            potentials = self._run_period(period, range(first, self._reported[period.steps[-1]] + 1), potentials)
        rates = (self._oil, self._water, self._pressures, self._injecting, self._efficiencies)
        return Record(self._days, self._reported, *rates, self._shares[len(self._days)], self._solves)

    def _run_period(self, period: Period, steps: range, potentials: Array) -> Array:
        """From the cells' potentials at its start to those at its end."""
        drive = self._solve(steps[:1], period, self._shares[steps[0]], potentials)
        if self._weigh_expansion(drive, potentials):
            drive = self._solve(steps[:1], period, self._shares[steps[0]], potentials)
        pressures, step, solves_here = {drive.step: drive.well_pressures}, steps[0], 1
        while step in steps:
            self._context.progress(step / len(self._days), "Flooding")
            shares = self._advance(step, drive)
            may_solve = step > drive.step or (step == drive.step and solves_here < _MOST_SOLVES_A_STEP)
            if not (may_solve and self._is_stale(drive, period, shares, step, last=step == steps[-1])):
                step += 1
                continue
            solves_here = solves_here + 1 if step == drive.step else 1
            resumed = min((drive.step + step) // 2 + 1, step)
            drive = self._solve(range(resumed, step + 1), period, shares, self._potentials_before(resumed, drive))
            pressures[step], step = drive.well_pressures, resumed
            self._shares = {step: self._shares[step]}
        self._shares = {step: self._shares[step]}
        for well, known in enumerate(np.transpose([*pressures.values()])):
            self._pressures[steps, well] = np.interp(self._days[steps], self._days[[*pressures]], known)
        self._injecting[steps], self._efficiencies[steps] = period.signs < 0, period.efficiencies
        return self._potentials_before(step, drive)

    def _potentials_before(self, step: int, drive: Drive) -> Array:
        """Those that the cells have reached by giving up fluid under that drive, so that none is lost or made."""
        return np.asarray(drive.potentials + drive.rises * (self._starts[step] - self._days[drive.step]))

    def _solve(self, steps: range, period: Period, shares: Array, earlier: Array) -> Drive:
        """For the end of these steps, from the potentials at their start."""
        drive = self._driver.solve(steps[-1], period, shares, earlier, self._days[steps[-1]] - self._starts[steps[0]])
        self._solves += 1
        self._require_no_gas(drive.potentials, shares, steps[-1])
        return drive

    def _weigh_expansion(self, drive: Drive, earlier: Array) -> bool:
        """Let the cells store fluid if a change of the wells frees much of it. Whether they now store more."""
        storing = self._driver.solver.storing
        freed = abs(((1 - storing) * self._cells.storage) @ (earlier - drive.potentials))
        moved = np.abs(drive.flux.well_rates).sum() / 2 * self._span
        mobile_oil = self._cells.mobile_volumes @ np.clip(1 - self._cells.shares, 0, 1)
        share = np.interp(freed / max(min(moved, mobile_oil), 1e-300), self._precision.expansion, (0, 1))
        np.maximum(storing, share, out=storing)
        return bool(share)

    def _advance(self, step: int, drive: Drive) -> Array:
        """Take a time step, and note the wells' rates."""
        network, cells, days = self._network, drive.cells, self._lengths[step]
        before = self._shares[step]
        ahead = traded(self._fast, self._per_volume, before, self._trades, days)
        shares, fractions = advect(drive.streams, drive.supply, cells.curves, ahead, days)
        slow, since = self._slow[step % _TURNS], self._lengths[max(step + 1 - _TURNS, 0) : step + 1].sum()
        moving = Moving(before, shares, drive.flux.fluxes)
        segregate(self._fast, cells.curves, self._per_volume, moving, self._trades, days)
        segregate(slow, cells.curves, self._per_volume, moving, np.zeros(len(slow.first)), since)
        watered = fractions.take(drive.outlets.places)
        self._oil[step] = network.by_well(drive.outlets.oil * (1 - watered))
        self._water[step] = network.by_well(drive.outlets.water * watered)
        self._shares[step + 1] = shares
        return np.asarray(shares)

    def _is_stale(self, drive: Drive, period: Period, shares: Array, step: int, *, last: bool) -> bool:
        """The last step of a period asks for less change, since no later solution will be nearer to it."""
        mobilities, fractions, _ = evaluate(self._driver.cells.curves, shares)
        throughput = max(np.abs(drive.flux.well_rates).sum() / 2, 1e-300)
        drift = abs(drive.flux.expansion.sum()) / throughput * (step - drive.step)
        if drive.staleness(mobilities, fractions) / self._precision.stale + drift / _DRIFT > (0.5 if last else 1):
            return True
        if last and drift > _LAST_DRIFT:
            return True
        return period.limits_a_phase and self._misses_a_rate(drive, period, mobilities, fractions)

    def _misses_a_rate(self, drive: Drive, period: Period, mobilities: Array, fractions: Array) -> bool:
        """Whether a changed water cut takes a well past a limit, or away from the one that it is on."""
        solved_for = drive.limits.rates
        allowed = period.limits(self._driver.mixture(period, mobilities, fractions)).rates
        moved = period.signs * drive.flux.well_rates
        too_fast = (allowed > 0) & (moved > allowed * (1 + _RATE_MISS))
        too_slow = (moved >= solved_for * (1 - _RATE_MISS)) & (solved_for < allowed * (1 - _RATE_MISS))
        return bool((too_fast | too_slow).any())

    def _require_no_gas(self, potentials: Array, shares: Array, step: int) -> None:
        cells, rock = self._cells, self._network.rock
        if not cells.bubble_points.any():
            return
        oil = rock.pore_volumes * (1 - cells.curves.saturations(shares))
        if oil[potentials + cells.oil_gradient * rock.depths < cells.bubble_points].sum() > _GASSY * oil.sum():
            raise InputError(
                f"The flood cannot represent free gas, and by day {self._days[step]:,.0f} the pressure is below the "
                "bubble point. Run the model in OPM Flow."
            )
