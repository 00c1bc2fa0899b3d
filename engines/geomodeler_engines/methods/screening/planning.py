"""Changes to a schedule: another duration, and one more well."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from ...core import Array, InputError, ReservoirModel, Schedule
from ...core.names import free_name
from ...core.schedule import Control
from ..flood.completions import column_positions, flowing_cells, vertical_well
from ..flood.waterflood import DAYS_PER_YEAR, REPORT_STEPS, connections_of
from ..reservoir import contact_depths
from ..simulator.initial import with_arrays

PLANNED = "PLANNED"


def rescheduled(model: ReservoirModel, schedule: Schedule) -> ReservoirModel:
    """The model leaves its deck, which holds the old schedule. Pinch-outs that sealed in it still do."""
    from ...darcy.transmissibility import above_sealing_pinch_outs

    if len(sealed := above_sealing_pinch_outs(model)):
        multipliers = model.values("MULTZ")
        multipliers.flat[sealed] = 0
        model = with_arrays(model, {"MULTZ": multipliers})
    return replace(model, schedule=schedule, deck=None)


def lasting(schedule: Schedule, years: float) -> Schedule:
    """Cut short, or carried on with the wells as they last were."""
    end = years * DAYS_PER_YEAR
    kept = schedule.report_days[schedule.report_days < end - 1e-6]
    last = float(kept.max(initial=0))
    steps = max(1, round(REPORT_STEPS * (end - last) / end))
    return replace(schedule, report_days=np.r_[kept, np.linspace(last, end, steps + 1)[1:]])


def with_planned_well(
    model: ReservoirModel, position: tuple[float, float], years: float, *, injects: bool
) -> ReservoirModel:
    """With a vertical well, which from so many ``years`` on has the controls of the nearest well of its kind.

    While that well does not flow, it keeps the last on which it did, or takes the first. A producer is open above the
    contact only, unless its whole column lies below.
    """
    schedule = model.schedule
    assert schedule is not None
    starts = np.r_[0, schedule.report_days[:-1]]
    if not (later := starts[starts >= years * DAYS_PER_YEAR - 1e-6]).size:
        raise InputError("The planned well would open after the last report step begins. Give the flood more Years.")
    day, name = float(later[0]), free_name(PLANNED, schedule.well_names, "_")
    flowing = flowing_cells(model)
    j, i = _column_at(model, flowing, position)
    in_oil = flowing & ~(model.grid.depths() > contact_depths(model).oil_water)
    well = vertical_well(model, flowing if injects or not in_oil[:, j, i].any() else in_oil, name, (j, i), injects)
    copied = _nearest_controls(schedule, (j, i), injects)
    days = [day, *(max(each.day, day) for each in copied[1:])]
    controls = [each._replace(well=name, day=since) for each, since in zip(copied, days, strict=True)]
    controls = sorted(schedule.controls + controls, key=attrgetter("day"))
    connections = sorted(schedule.connections + connections_of(well, day), key=attrgetter("day"))
    changed = Schedule.of(schedule.start, schedule.report_days.tolist(), connections, controls)
    return rescheduled(model, changed)


def _column_at(model: ReservoirModel, flowing: Array, position: tuple[float, float]) -> tuple[int, int]:
    """The nearest that can flow, within a cell's diagonal."""
    grid, columns = model.grid, np.argwhere(flowing.any(axis=0))
    distances = np.hypot(*(column_positions(grid, *columns.T) - position).T)
    if distances.min() > np.hypot(*grid.spacing(grid.zone(None))[:2]):
        raise InputError(
            f"The planned well at X {position[0]:,.0f} m, Y {position[1]:,.0f} m lies {distances.min():,.0f} m from "
            "the nearest permeable rock. Move it into the model."
        )
    j, i = columns[distances.argmin()].tolist()
    return j, i


def _nearest_controls(schedule: Schedule, column: tuple[int, int], injects: bool) -> list[Control]:
    """Those on which the nearest well of a kind flows as one."""
    controls = [each for each in schedule.controls if _flows(each) and bool(each.injects) == injects]
    cells = {name: schedule.cells_of(name)[:, 1:] for name in dict.fromkeys(each.well for each in controls)}
    distances = {name: np.hypot(*(own - column).T).min() for name, own in cells.items() if len(own)}
    if not distances:
        kind = "injector" if injects else "producer"
        raise InputError(f"A planned {kind} is run like the nearest {kind}, but the schedule has none.")
    nearest = min(distances, key=distances.__getitem__)
    return [each for each in controls if each.well == nearest]


def _flows(control: Control) -> bool:
    """A deck may leave a well open, with a rate of 0."""
    if control.historical:
        has_rate = any(rate > 0 for rate in (control.oil_rate, control.water_rate, control.gas_rate))
    else:
        own = control.water_rate if control.injects else control.oil_rate
        has_rate = 0 not in (own, control.liquid_rate, control.reservoir_rate)
    return control.status == "OPEN" and control.efficiency > 0 and has_rate
