"""The card of a range: how wide it is, what drives it, and what it leaves out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core import Array, Card, Chart, Column, Draw, Items, Table
from ...core.names import counted
from ...core.readable import for_card, scaled
from ...geostats.percentiles import CASES, coverage, low_mid_high
from . import charts
from .drivers import REST, Tornado, tornado
from .sample import Drawn, Sample

_FEWEST = 3
_CROSSPLOTS = 4
# The standard error of a normal sample's P90, over that of its mean.
_PERCENTILE_ERROR = 1.71


def analysis(sample: Sample, measure: str | None = None, against: Sequence[str] = ()) -> Items:
    """The card, which leads with one ``measure``, and the table of totals and draws."""
    return {"range": _card(sample, sample.measure(measure), against), "draws": sample.table()}


def _scope(sample: Sample) -> str:
    """What the range is the range of."""
    varied = {each.draw.about for each in sample.drawn}
    if "model" in varied:
        return "The realizations come from different models, each with its own structure and contacts."
    match "structure" in varied, "contact" in varied:
        case True, True:
            return "The structure and the contacts vary between these realizations."
        case True, False:
            return "Apart from the structure, this is at most the rock's range: no contact varies."
        case False, True:
            return "Apart from the contacts, this is at most the rock's range: the structure is held fixed."
    return "This is the rock's range alone: the structure is held fixed, and no contact varies."


def _card(sample: Sample, main: Column, against: Sequence[str]) -> Card:
    drawn = [each.column for each in sample.drawn]
    main, *others = map(scaled, [main, *(total for total in sample.varying if total is not main)])
    totals = [main, *others] if sample.varying else []
    tornados = {
        total.name: tornado(total.values, drawn)
        for total in totals
        if _count(total) >= _FEWEST and np.nanstd(total.values)
    }
    leading = tornados.get(main.name)
    foremost = _foremost(sample.drawn, leading)
    tables = [_percentiles([main, *others]), _varied(sample.drawn, foremost), _held(sample.held)]
    plots: list[Chart] = []
    if leading:
        tables[1:1] = [_swings(main, leading), _shares(tornados)]
        chosen = [sample.table()[name] for name in against] or _strongest(drawn, main, foremost)
        plots = [charts.histogram(main), charts.tornado_chart(main, leading), charts.convergence(main)]
        plots += [charts.crossplot(column, main, sample.numbers) for column in chosen]
    driven = [total for total in others if total.name in tornados and len(tornados[total.name].drivers) > 1]
    plots += [charts.tornado_chart(total, tornados[total.name]) for total in driven]
    title = f"Range of {main.name[0].lower()}{main.name[1:]}"
    return Card(title, _notes(sample, main, leading), tuple(filter(len, tables)), tuple(plots))


def _count(total: Column) -> int:
    return int(np.count_nonzero(~np.isnan(total.values)))


def _notes(sample: Sample, main: Column, leading: Tornado | None) -> tuple[str, ...]:
    count, notes = len(sample.numbers), [_scope(sample)]
    if leading is None:
        return (*notes, f"{main.name} has no range to speak of in {counted(count, 'realization')}.")
    values = main.values[~np.isnan(main.values)]
    low, middle, high = low_mid_high(values)
    if (first := leading.drivers[0]).name != REST:
        notes.append(f"{first.name} drives it most, with {first.share:.0%} of the variance.")
    elif len(leading.drivers) == 1 and sample.drawn:
        notes.append("No drawn value stands out from the scatter between seeds. More realizations may show one.")
    if middle:
        loose = _PERCENTILE_ERROR * values.std(ddof=1) / np.sqrt(count) / abs(middle)
        notes.append(
            f"P90 and P10 lie {(middle - low) / abs(middle):.1%} below and {(high - middle) / abs(middle):.1%} above "
            f"P50. With {count} realizations, chance may move each by about {loose:.1%} of P50."
        )
    if coverage(count) < 0.75:
        notes.append(
            f"The range of only {count} holds a further realization {coverage(count):.0%} of the time, not 80%."
        )
    if sample.failed:
        notes.append(f"{counted(sample.failed, 'realization')} failed. What they would have given is not in the range.")
    return tuple(notes)


def _percentiles(totals: Sequence[Column]) -> Table:
    def summed_up(total: Column) -> Column:
        return for_card(replace(total, values=np.r_[low_mid_high(total.values), np.nanmean(total.values)]))

    return Table("Range", (Column("Case", np.array([*CASES, "Mean"])), *map(summed_up, totals)))


def _swings(total: Column, fitted: Tornado) -> Table:
    names, lows, highs, shares = map(np.array, zip(*fitted.drivers, strict=True))
    columns = (
        Column("Value", names),
        for_card(Column("At its low", lows, total.unit), 0),
        for_card(Column("At its high", highs, total.unit), 0),
        Column("Share of variance", np.round(100 * shares, 1), "%"),
    )
    return Table("Tornado", columns)


def _shares(tornados: dict[str, Tornado]) -> Table:
    shares = {total: {driver.name: driver.share for driver in each.drivers} for total, each in tornados.items()}
    names = list(dict.fromkeys(name for each in shares.values() for name in each))
    columns = [
        Column(total, np.round([100 * each.get(name, 0.0) for name in names], 1), "%") for total, each in shares.items()
    ]
    return Table("Share of each total's variance", (Column("Value", np.array(names)), *columns))


def _foremost(drawn: Sequence[Drawn], fitted: Tornado | None) -> list[str]:
    """The names of the values that drive the total, and then those of the contacts and the structure."""
    drivers = [driver.name for driver in fitted.drivers if driver.name != REST] if fitted else []
    placing = [each.column.name for about in ("contact", "structure") for each in drawn if each.draw.about == about]
    return list(dict.fromkeys([*drivers, *placing]))


def _strongest(drawn: Sequence[Column], total: Column, foremost: Sequence[str]) -> list[Column]:
    """The ``foremost``, and then those that go with the total most closely."""

    def closeness(column: Column) -> float:
        if column.is_text:
            return 1.0
        known = ~np.isnan(column.values + total.values)
        value, result = (each[known] - np.nanmean(each) for each in (column.values, total.values))
        return float(abs(value @ result) / (np.linalg.norm(value) * np.linalg.norm(result) or 1))

    by_name = {column.name: column for column in sorted(drawn, key=closeness, reverse=True)}
    names = dict.fromkeys([*foremost, *by_name])
    return [by_name[name] for name in names][:_CROSSPLOTS]


def _rounded(values: Array) -> str:
    """To three digits, or to more where those would hide the spread, as of a contact's depth."""
    largest, spread = np.abs(values).max(), np.ptp(values)
    digits = min(max(3, 1 + int(np.ceil(np.log10(largest / spread)))), 7) if spread > 0 else 4
    return " / ".join(f"{float(f'{value:.{digits}g}'):.7g}" for value in values)


def _varied(drawn: Sequence[Drawn], foremost: Sequence[str]) -> Table:
    def spread(column: Column) -> str:
        if not column.is_text:
            return f"{_rounded(low_mid_high(column.values))} {column.unit}".strip()
        options, counts = np.unique(column.values, return_counts=True)
        shares = zip(options, counts / counts.sum(), strict=True)
        return ", ".join(f"{option} {share:.0%}" for option, share in shares if option)

    places = {name: place for place, name in enumerate(foremost)}
    in_order = sorted(drawn, key=lambda each: places.get(each.column.name, len(places)))
    rows = [(each.draw.step, each.draw.name, spread(each.column)) for each in in_order]
    rows.append(("Simulations", "The seed", "a new arrangement of the rock, wherever a step simulates it"))
    return _table("What varied", ("Step", "Value", "P90 / P50 / P10, or share of each choice"), rows)


def _held(held: Sequence[Draw]) -> Table:
    def written(value: Draw) -> str:
        return value.value if isinstance(value.value, str) else f"{value.value:.7g} {value.unit}".strip()

    rows = [(each.step, each.name, written(each)) for each in held]
    rows.append(("Every step", "All else", "its default or the model's, such as saturation and volume factors"))
    return _table("What was held fixed", ("Step", "Value", "At"), rows)


def _table(name: str, headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> Table:
    cells = np.array(rows, str).reshape(len(rows), len(headings))
    return Table(name, tuple(map(Column, headings, cells.T)))
