"""The card of a flood: the range of the field's totals, each well's share, and fans against time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core import Card, Column, Ensemble, Table, TimeSeries
from ...core.readable import for_card
from ...core.time_series import FIELD
from ...geostats.percentiles import CASES, low_mid_high
from ..flood.production import BREAKTHROUGH
from ..simulator import production_charts
from .flooding import Flooding

_PLOTTED = ("WOPR", "WWCT", "WOPT", "WWIR")


def flood_card(
    flooding: Flooding, field: Table, series: Ensemble[TimeSeries], baseline: Ensemble[TimeSeries] | None
) -> Card:
    """``field`` has a row of totals for each realization. ``baseline`` is the production without a planned well."""
    runs, totals = list(series), field.columns[1:]
    fans = {"Flood": runs} if baseline is None else {"With the well": runs, "Without it": list(baseline)}
    tables = [ranges("Field", totals), ranges("Oil produced by well", _oil_by_well(runs))]
    if len(runs) > 1:
        tables.append(Table("Realizations", tuple(map(for_card, field.columns))))
    notes = [*flood_notes(flooding, field), "Open Flood production to see each well."]
    return Card("Flood", tuple(notes), tuple(tables), production_charts(fans, (), FIELD, _PLOTTED))


def ranges(name: str, totals: Sequence[Column]) -> Table:
    """A row for each total, with its P90, P50 and P10, or its one value."""
    several = any(len(each.values) > 1 for each in totals)
    shown = [for_card(replace(each, values=low_mid_high(each.values))) for each in totals]
    rows = [(each.heading, *(each.values if several else each.values[:1])) for each in shown]
    return Table.of_rows(name, ("Total", *(CASES if several else ["Value"])), rows)


def flood_notes(flooding: Flooding, field: Table) -> list[str]:
    """What was flooded, and where that limits the totals."""
    if flooding.targets is None:
        return ["The wells follow the model's own schedule."]
    rate, years = flooding.targets.plan
    notes = [f"The wells' controls are generic: up to {rate:,.0f} Sm3/d of water for {years:g} years."]
    if not flooding.assembly.as_given.fluids.tables:
        notes.append("So are the fluids and relative permeabilities. Compare the realizations, but do not forecast.")
    times = field[BREAKTHROUGH].values
    if dry := np.count_nonzero(np.isclose(times, flooding.targets.plan.days)):
        notes.append(f"In {dry} of {len(times)}, water has not broken through by the end, which counts as its time.")
    return notes


def _oil_by_well(runs: list[TimeSeries]) -> list[Column]:
    """Those that give any. A well that a realization lacks gives it nothing."""
    finals = [
        dict(zip(run.wells.tolist(), column.values.tolist(), strict=True))
        for run in runs
        if (column := run.table.measuring("WOPT"))
    ]
    names = dict.fromkeys(name for each in finals for name, oil in each.items() if oil > 0 and name != FIELD)
    return [Column(name, np.array([each.get(name, 0.0) for each in finals]), "Sm3") for name in names]
