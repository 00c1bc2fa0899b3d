"""The flood of one model under its schedule."""

import math
from dataclasses import replace

import numpy as np

from ...core import Context, InputError, ReservoirModel, require_memory
from ..reservoir import beyond_oil_and_water, initial_state
from .production import Production

BYTES_PER_CELL = 1400
_ROCK = ("PORO", "NTG", "PERMX", "PERMY", "PERMZ")
_DIRECTIONAL_TABLES = ("KRNUMX", "KRNUMY", "KRNUMZ")


def flood(
    model: ReservoirModel, context: Context | None = None, until: float = math.inf, *, precise: bool = False
) -> Production:
    """Flood a model that has saturation tables and a schedule, as one from a deck has.

    It may be called on several threads at once. It stops with the report step that holds the day ``until``, and takes
    the same time steps up to there as the whole flood. A ``precise`` flood is slower, and has truer rates.
    """
    from ...darcy.network import Rock
    from ...darcy.wells import ScheduledWells
    from .cells import Cells
    from .stepping import FOR_RATES, FOR_TOTALS, Stepper

    context, schedule = context or Context(), model.schedule
    require_oil_and_water(model)
    require_rock(model)
    if not model.fluids.tables or schedule is None or not len(schedule.report_days):
        raise InputError(f"{model.name} needs saturation tables and a schedule with report times to be flooded.")
    if not schedule.well_names:
        raise InputError(f"The schedule of {model.name} has no wells. Bring them in with WELSPECS and COMPDAT.")
    require_memory(model.grid.shape, BYTES_PER_CELL, "A flood")
    days = schedule.report_days
    schedule = replace(schedule, report_days=days[: np.searchsorted(days, until) + 1])
    rock = Rock.of(model)
    context.check()
    cells, wells = Cells.of(model, rock, initial_state(model)), ScheduledWells(model, rock, schedule)
    record = Stepper(wells, cells, schedule.report_days, days[-1], FOR_RATES if precise else FOR_TOTALS, context).run()
    saturation = rock.on_grid(cells.curves.saturations(record.shares), model.grid.shape)
    return Production.of(record, wells.names, schedule.start, cells.oil_in_place, saturation)


def storage(model: ReservoirModel) -> float:
    """The m3 that its fluids and pores give up for each bar."""
    from ...darcy.network import Rock
    from .cells import Cells

    return float(Cells.of(model, Rock.of(model), initial_state(model)).storage.sum())


def require_oil_and_water(model: ReservoirModel) -> None:
    """Refuse, by name, what the flood cannot represent."""
    if model.deck and model.deck.missing:
        raise InputError(f"{model.name} cannot be flooded. {' '.join(model.deck.missing)}")
    directional = [each.name for each in model.properties.values() if each.name.startswith(_DIRECTIONAL_TABLES)]
    if beyond := [*beyond_oil_and_water(model), *directional]:
        raise InputError(f"The flood cannot represent {', '.join(beyond)}. Run {model.name} in OPM Flow instead.")


def require_rock(model: ReservoirModel) -> None:
    """Refuse values that no rock has. A deck may use a net-to-gross above 1 to add volume, as simulators allow."""
    from ...formats.grids.keywords import checked

    model.require("PORO", "Choose porosity, or give the Porosity by facies (--facies-porosity CODE=VALUE).")
    model.require(
        "PERMX", "Choose permeability, or give the Permeability by facies (--facies-permeability CODE=VALUE)."
    )
    for keyword in _ROCK:
        if keyword in model.properties and not (model.deck and keyword == "NTG"):
            checked(model.properties[keyword])
