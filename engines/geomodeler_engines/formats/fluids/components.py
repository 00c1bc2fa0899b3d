"""Tables with a component per row, as laboratories report them, turned into tables with a fluid per row."""

import re
from itertools import product, takewhile
from math import inf

import numpy as np

from ...core import Column, InputError, Table, units
from ..tables.headings import split_heading
from ..tables.writing import format_numbers
from .headings import LABELS, MASS, Meaning, meaning_of, plain, with_unit_apart
from .layout import BY_MASS

_FEWEST_KNOWN_ROWS = 3
_UNIT_COLUMN = re.compile(r"units?")
_OF_COMPONENT = {"M": re.compile(MASS), "SG": re.compile(r"sg|specificgravity|(liquid)?density")}
_INJECTED = re.compile(r"(inj|solvent|gas).*")
# A heading that says no more than how the shares are measured.
_BASIS = re.compile(r"(mole?|molar|wt|weight|mass)(%|percent|pct|frac(?:tion)?)")

Cells = dict[tuple[str, str], str]  # by name and unit


def by_fluid(table: Table) -> Table:
    """The table as it is, or else with a row for each of its oil columns and each of its gas columns."""
    if (names := _component_names(table)) is None:
        return table
    others = [_with_basis_apart(column) for column in table.columns if column is not names]
    rows = _row_headings(names, next((each for each in others if _UNIT_COLUMN.fullmatch(plain(each.name))), None))
    oils, gases = _streams(others)
    if not oils:
        raise InputError(f"{table.name} lists components, but has no column with an oil's shares.")
    records = []
    plus_fractions = _plus_fractions(rows, others, oils, gases)
    floods: list[Column | None] = [*gases] or [None]
    for (oil, plus), gas in product(zip(oils, plus_fractions, strict=True), floods):
        title = table.name if _basis(oil) else oil.name
        name = f"{title} + {gas.name}" if gas and len(gases) > 1 else title
        injected = _cells(rows, gas, "Gas") if gas else {}
        own = _cells(rows, oil, "Oil")
        if len(gases) > 1 and any(map(_is_mmp, own)):
            raise InputError(f"{table.name} gives {title} one MMP, but has several gases. Put each MMP under its gas.")
        records.append({("Name", ""): name} | plus | injected | own)
    headings = list(dict.fromkeys(heading for record in records for heading in record))
    if not any(meaning_of(Column(name, np.empty(0), unit)).heading == "T" for name, unit in headings):
        headings.insert(1, ("T", "degC"))
    columns = [_column(*heading, [record.get(heading, "") for record in records]) for heading in headings]
    return Table(table.name, tuple(columns), table.role)


def _component_names(table: Table) -> Column | None:
    """The column that holds what would be the headings, if the real ones name neither a temperature nor a share."""
    meanings = [meaning_of(column) for column in table.columns]
    if len(table) > 200 or any(each.heading == "T" or each.plus for each in meanings):
        return None
    for column in (each for each in table.columns if each.is_text):
        rows = [meaning_of(row) for row in _row_headings(column, None)]
        known = {each.heading for each in rows} - {"", *LABELS}
        if len(known) >= _FEWEST_KNOWN_ROWS and any(each.plus or _is_heavy(each) for each in rows):
            return column
    return None


def _is_heavy(meaning: Meaning) -> bool:
    """Whether it is a share that only an oil would list, and not the gases of a mud log."""
    return meaning.component is not None and meaning.component.last > 5


def _row_headings(names: Column, stated_units: Column | None) -> list[Column]:
    """An empty column for each row, with its name and unit."""
    rows = []
    for row, text in enumerate(names.values):
        name, unit = split_heading(str(text))
        stated = str(stated_units.values[row]) if stated_units and stated_units.is_text else ""
        rows.append(with_unit_apart(Column(name, np.empty(0), unit or stated)))
    return rows


def _basis(column: Column) -> str:
    """The unit that a heading such as 'Mol %' or 'Weight fraction' states; empty if it says more than that."""
    if not (match := _BASIS.fullmatch(plain(column.name + column.unit))):
        return ""
    by_mole, in_percent = match[1].startswith("mol"), not match[2].startswith("frac")
    return ("mol%" if in_percent else "mol/mol") if by_mole else ("wt%" if in_percent else "kg/kg")


def _streams(columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns of oils, and those of injection gases. Of one given by mole and by mass, the first is used."""
    described = (_UNIT_COLUMN, *_OF_COMPONENT.values())
    streams: dict[str, Column] = {}
    for column in columns:
        if any(pattern.fullmatch(plain(column.name)) for pattern in described) or not _holds_numbers(column):
            continue
        key = "" if _basis(column) else plain(column.name)
        if key not in streams or BY_MASS.fullmatch(plain(_basis(streams[key]) or streams[key].unit)):
            streams[key] = column
    oils = [column for key, column in streams.items() if not _INJECTED.fullmatch(key)]
    return oils, [column for column in streams.values() if column not in oils]


def _with_basis_apart(column: Column) -> Column:
    """A heading such as 'Oil wt %' is read with only the % as its unit."""
    whole = Column(f"{column.name} %", column.values) if column.unit == "%" else column
    return column if _basis(column) else with_unit_apart(whole)


def _holds_numbers(column: Column) -> bool:
    return not column.is_text or any(re.fullmatch(r"[\d.,]+", text) for text in column.values)


def _texts(column: Column) -> list[str]:
    return column.values.tolist() if column.is_text else list(format_numbers(column.values))


def _cells(rows: list[Column], stream: Column, side: str) -> Cells:
    """A stream's cells under the headings of a table with a fluid per row. A gas brings only its shares and its MMP."""
    cells: Cells = {}
    share_unit = _basis(stream) or stream.unit
    for row, text in zip(rows, _texts(stream), strict=True):
        meaning = meaning_of(row)
        if not (text and row.name) or (side == "Gas" and not meaning.component and meaning.heading != "MMP"):
            continue
        name, unit = row.name, row.unit
        if meaning.component:
            name, unit = f"{'Gas' if meaning.of_gas else side} {meaning.component.title}", share_unit or unit
        elif not meaning.heading and not unit:
            # Then a component that is not known stops the table, where leaving it out would change the oil.
            unit = share_unit if units.recognise(share_unit, "mol%") else ""
        if (name, unit) in cells:
            raise InputError(f"{row.name} is listed twice. Remove one of its rows.")
        cells[name, unit] = text
    return cells


def _is_mmp(heading: tuple[str, str]) -> bool:
    return meaning_of(Column(heading[0], np.empty(0), heading[1])).heading == "MMP"


def _plus_fractions(rows: list[Column], columns: list[Column], oils: list[Column], gases: list[Column]) -> list[Cells]:
    """The molar mass and the gravity of each oil's plus fractions, from columns that give them for every component."""
    found: list[Cells] = [{} for _ in oils]
    for symbol, pattern in _OF_COMPONENT.items():
        giving = [each for each in columns if pattern.fullmatch(plain(each.name))]
        for oil, own, cells in zip(oils, _own_columns(oils, gases, giving, columns), found, strict=True):
            if giving and not own and not _is_gravity_by_density(giving, columns):
                raise InputError(
                    f"Several columns could give the {giving[0].name} of {oil.name}. Put each beside its oil."
                )
            cells.update(_plus_cells(rows, symbol, own or giving))
    return found


def _plus_cells(rows: list[Column], symbol: str, giving: list[Column]) -> Cells:
    """One property of each plus fraction, from the first column that has it."""
    found: dict[str, tuple[str, str]] = {}
    for column in map(_as_gravity, giving):
        for row, text in zip(rows, _texts(column), strict=True):
            if text and (component := meaning_of(row).component) and component.last == inf:
                found.setdefault(f"{symbol} {component.title}", (column.unit, text))
    return {(name, unit): text for name, (unit, text) in found.items()}


def _own_columns(
    oils: list[Column], gases: list[Column], giving: list[Column], columns: list[Column]
) -> list[list[Column]]:
    """For each oil, those of ``giving`` that are its own. Gases may stand between, if they do so for every oil."""
    adjacent = [_beside(oil, oils + gases, giving, columns) for oil in oils]
    past_gases = [_beside(oil, oils, giving, columns) for oil in oils]
    return past_gases if not any(adjacent) and all(len(each) == 1 for each in past_gases) else adjacent


def _is_gravity_by_density(giving: list[Column], columns: list[Column]) -> bool:
    """Whether they are one gravity and one density side by side, which then say the same of all oils."""
    is_pair = sorted("density" in plain(each.name) for each in giving) == [False, True]
    return is_pair and columns.index(giving[1]) == columns.index(giving[0]) + 1


def _as_gravity(column: Column) -> Column:
    """A density in g/cm3, so that it shares a column with other oils' gravities. Any other column stays as it is."""
    if column.is_text or not units.recognise(column.unit, "g/cm3"):
        return column
    return Column(column.name, units.convert(column.values, column.unit, "g/cm3"))


def _beside(oil: Column, streams: list[Column], giving: list[Column], columns: list[Column]) -> list[Column]:
    """Of several columns ``giving`` one property, those after the oil; or before it, if one precedes every stream."""
    if len(streams) == 1 or len(giving) < 2:
        return giving
    ordered = columns[::-1] if columns.index(giving[0]) < min(map(columns.index, streams)) else columns
    span = list(takewhile(lambda each: each not in streams, ordered[ordered.index(oil) + 1 :]))
    return [each for each in giving if each in span]


def _column(name: str, unit: str, texts: list[str]) -> Column:
    try:
        return Column(name, np.array(texts if name == "Name" else [float(text or "nan") for text in texts]), unit)
    except ValueError:
        return Column(name, np.array(texts), unit)
