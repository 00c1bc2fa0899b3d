"""The match as tables and charts: misfit by realization and by well, the forecast's score, fans and a map."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core import (
    Array,
    Axis,
    Card,
    Chart,
    Context,
    Ensemble,
    Heatmap,
    Property,
    ReservoirModel,
    Series,
    Table,
    TimeSeries,
    quantity_of,
)
from ...core.time_series import FIELD
from ..simulator import production_charts
from .forecast import forecast_score
from .matching import Match
from .misfit import Target

# Above this median misfit the match has failed.
_POOR_MISFIT = 2.0
_WELLS_WITH_FANS, _MOST_BARS = 3, 30
_PRIOR, _MATCHED = "Prior", "Matched"


def misfit_table(target: Target, prior: TimeSeries, matched: TimeSeries) -> Table:
    """One realization's row: its misfit, and that of each well."""
    after, before = (target.observations.predicted(each) for each in (matched, prior))
    columns = {"Misfit": target.misfit(after), "Prior misfit": target.misfit(before)}
    if target.forecast.any():
        columns["Forecast misfit"] = target.misfit(after, target.forecast)
        columns["Prior forecast misfit"] = target.misfit(before, target.forecast)
    columns |= {f"Misfit of {well}": target.misfit(after, data) for well, data in _by_well(target).items()}
    return Table.of("Misfits", {heading: [float(value)] for heading, value in columns.items()})


def score_card(
    match: Match,
    production: Ensemble[TimeSeries],
    observed: TimeSeries,
    model: ReservoirModel,
    changed: Mapping[str, Property],
    context: Context,
) -> Card:
    target = match.target
    runs = {_PRIOR: [match.prior[number] for number in production.numbers], _MATCHED: list(production)}
    predicted = {name: np.array([target.observations.predicted(each) for each in own]) for name, own in runs.items()}
    before, after = (float(np.median(target.misfit(each))) for each in predicted.values())
    notes = [f"The misfit went from {before:.3g} to {after:.3g}. At about 1 the match is as good as the observations."]
    if target.forecast.any():
        notes.append(f"What was observed after day {target.observations.end:,.0f} was held back.")
    if after > _POOR_MISFIT:
        context.warn(
            f"The misfit is still {after:.3g}, so do not rely on this forecast. Look at the worst wells: the prior may "
            "lack what explains them, such as a sealing fault, an aquifer, other facies or their true permeability."
        )
    wells = _well_table(target, predicted)
    fans = _fans(runs, observed, FIELD, ("WOPR", "WWCT"))
    for well in [each for each in wells["Well"].values.tolist() if each != FIELD][:_WELLS_WITH_FANS]:
        fans += _fans(runs, observed, well, (_worst_quantity(target, predicted[_MATCHED], well),))
    return Card(
        "History match",
        tuple(notes),
        (_summary(target, predicted, changed), wells, _error_table(target)),
        (_well_chart(wells), _change_map(changed["permeability_change"], model), *fans),
    )


def _by_well(target: Target) -> dict[str, Array]:
    wells = target.observations.wells
    return {well: target.matched & (wells == well) for well in dict.fromkeys(wells[target.matched].tolist())}


def _summary(target: Target, predicted: Mapping[str, Array], changed: Mapping[str, Property]) -> Table:
    rows: list[tuple[Any, ...]] = [("Misfit", *(float(np.median(target.misfit(each))) for each in predicted.values()))]
    if target.forecast.any():
        misfits, errors, coverages = np.transpose([forecast_score(target, each) for each in predicted.values()])
        rows.append(("Forecast misfit", *misfits))
        rows.append(("Forecast error in oil, %", *100 * errors))
        rows.append(("Rates within P90 to P10, %", *100 * coverages))
    if "spread" in changed:
        rows.append(("Spread of permeability, %", 100.0, 100 * float(np.nanmedian(changed["spread"].values))))
    return Table.of_rows("Summary", ("Measure", _PRIOR, _MATCHED), [row for row in rows if not np.isnan(row[1:]).any()])


def _well_table(target: Target, predicted: Mapping[str, Array]) -> Table:
    """The median realization's misfit, with the worst well first."""
    rows: list[tuple[Any, ...]] = [
        (well, int(data.sum()), *(float(np.median(target.misfit(each, data))) for each in predicted.values()))
        for well, data in _by_well(target).items()
    ]
    return Table.of_rows("Misfit by well", ("Well", "Data", _PRIOR, _MATCHED), sorted(rows, key=lambda row: -row[-1]))


def _error_table(target: Target) -> Table:
    quantities, rows = target.observations.quantities, []
    for key in dict.fromkeys(quantities[target.matched].tolist()):
        data, quantity = target.matched & (quantities == key), quantity_of(key)
        rows.append((quantity.title, int(data.sum()), float(np.median(target.errors[data])), quantity.unit))
    return Table.of_rows("What was matched", ("Quantity", "Data", "Median error", "Unit"), rows)


def _worst_quantity(target: Target, predicted: Array, well: str) -> str:
    quantities, data = target.observations.quantities, _by_well(target)[well]
    keys: list[str] = np.unique(quantities[data]).tolist()
    return max(keys, key=lambda key: target.misfit(predicted, data & (quantities == key)).mean())


def _fans(runs: Mapping[str, list[TimeSeries]], observed: TimeSeries, well: str, keys: tuple[str, ...]) -> list[Chart]:
    name = "Field" if well == FIELD else well
    if well == FIELD and FIELD not in observed.wells:
        # The wells' rates are then summed on both sides, since a field's own leave out the wells' downtime.
        runs = {
            label: [each.select(np.flatnonzero(each.wells != FIELD)) for each in own] for label, own in runs.items()
        }
    charts = production_charts(runs, [observed], well, keys)
    return [replace(chart, title=f"{name}: {chart.title.lower()}") for chart in charts]


def _well_chart(wells: Table) -> Chart:
    names = tuple(wells["Well"].values[:_MOST_BARS].tolist())
    places = np.arange(len(names))
    points = [
        Series(each, places, np.maximum(wells[each].values[:_MOST_BARS], 0.01), "points") for each in (_PRIOR, _MATCHED)
    ]
    noise = Series("Within the errors", np.array([-0.5, len(names) - 0.5]), np.ones(2), "dashed")
    return Chart("Misfit by well", Axis("Well", categories=names), Axis("Misfit", log=True), (*points, noise))


def _change_map(change: Property, model: ReservoirModel) -> Chart:
    """The mean of each column, with the wells."""
    known, (_, ny, nx) = change.known, change.grid.shape
    counts = known.sum(axis=0)
    means = np.where(known, change.values, 0).sum(axis=0) / np.where(counts > 0, counts, np.nan)
    reach = max(float(np.nanmax(np.abs(means))), 0.01)
    heatmap = Heatmap(means, Axis("Change in log10"), (0.5, nx + 0.5, 0.5, ny + 0.5), (-reach, reach), diverging=True)
    assert model.schedule is not None
    cells = {name: model.schedule.cells_of(name) for name in model.schedule.well_names}
    places = {name: own.mean(axis=0) + 1 for name, own in cells.items() if len(own)}
    _, rows, columns = np.transpose([*places.values()])
    wells = Series("Wells", columns, rows, "points", labels=tuple(places))
    return Chart("Mean change in permeability", Axis("I"), Axis("J"), (wells,), heatmap, is_map=True)
