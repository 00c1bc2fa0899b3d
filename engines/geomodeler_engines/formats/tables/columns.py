"""Rows of cells to columns of numbers or text."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core import Column, InputError, units
from . import numbers
from .headings import is_name, is_position, may_be_label, split_heading, unique_names
from .layout import Layout
from .rows import SPACE, Row
from .sheet import Sheet

_SAMPLE = 200
_LONG_TABLE = 100
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def build_sheet(layout: Layout, name: str, source: str, delimiter: str, decimal: str = "") -> Sheet:
    """A sheet from the parts of a table. ``decimal`` is the decimal mark if it is known."""
    if not layout.body:
        raise InputError(f"{source} has no rows of data below its headings.")
    width = len(layout.headings) or len(layout.body[0].cells)
    cautions = [*layout.cautions, *_check_widths(layout.body, width, source, delimiter)]
    parts = [split_heading(heading) for heading in layout.headings] or [("", "")] * width
    rows = [row.cells if len(row.cells) >= width else row.cells + ("",) * width for row in layout.body]
    cells = [[row[place] for row in rows] for place in range(width)]
    used = [place for place in range(width) if parts[place][0] or any(cells[place])]
    numeric = [cells[place] for place in used if not is_name(parts[place][0])]
    lines = np.array([row.line for row in layout.body])
    sample = [cell for column in numeric for cell in _sample(column)[::4] + column[:20] if numbers.is_number(cell)]
    semicolons_only = delimiter == ";" and not any("," in cell for cell in sample)
    reader = _ColumnReader(source, lines.tolist(), decimal, _usual_mark(sample, delimiter), semicolons_only, cautions)
    stated = (*layout.units, *[""] * width)
    names = unique_names(parts[place][0] for place in used)
    columns = tuple(
        reader.read(name, parts[place][1] or stated[place], cells[place])
        for name, place in zip(names, used, strict=True)
    )
    return Sheet(name, source, columns, lines, layout.notes, tuple(cautions))


def _check_widths(body: list[Row], width: int, source: str, delimiter: str) -> list[str]:
    odd = [row for row in body if len(row.cells) != width]
    for row in odd:
        if any(row.cells[width:]) or delimiter == SPACE:
            advice = "Put text with blanks in quotes" if delimiter == SPACE else "Check for a stray separator"
            raise InputError(
                f"{source}, line {row.line}: {len(row.cells)} values, but the table has {width} columns. "
                f"{advice}, give each column a heading and a value, and do not use the separator as a decimal mark."
            )
    if short := [row for row in odd if len(row.cells) < width]:
        return [f"{source}, line {short[0].line}: {len(short)} rows end early; their last columns are left empty."]
    return []


def _sample(cells: Sequence[str]) -> list[str]:
    filled = list(filter(None, cells))
    return filled[:: max(1, len(filled) // _SAMPLE)]


def _usual_mark(sample: list[str], delimiter: str) -> str:
    """The decimal mark for columns that prove none themselves; empty where the file does not settle it."""
    if marks := numbers.decimal_marks(sample):
        return marks.pop() if len(marks) == 1 else ""
    commas = any("," in cell for cell in sample)
    if delimiter == ";":
        return "," if commas else ""
    return "" if commas else "."


@dataclass
class _ColumnReader:
    source: str
    lines: list[int]
    stated_mark: str
    usual_mark: str
    semicolons_only: bool
    cautions: list[str] = field(default_factory=list)

    def read(self, name: str, unit: str, cells: list[str]) -> Column:
        if is_name(name):
            return text_column(name, cells)
        sample = _sample(cells)
        marks = numbers.decimal_marks(sample)
        mark = self.stated_mark or (marks.pop() if len(marks) == 1 else "" if marks else self.usual_mark)
        if not mark and not marks and self.semicolons_only and not is_position(name, unit):
            # Semicolons suggest that 1.250 is a thousand, but nothing else in the file does, and it is no depth.
            mark = "."
            if doubtful := next((cell for cell in cells if "." in cell and numbers.is_number(cell)), ""):
                self.cautions.append(f"{self.source}: the point in {name} ({doubtful}) is read as a decimal mark.")
        if (values := numbers.plain_numbers(cells, mark)) is not None:
            return Column(name, values, unit)
        present = [cell for cell in cells if not (numbers.is_missing(cell) or numbers.is_censored(cell))]
        count = sum(map(numbers.is_number, present))
        if count < len(present) and not (unit and count) and (2 * count < len(present) or may_be_label(name)):
            return text_column(name, cells)
        return self._typed(name, unit, cells, mark)

    def _typed(self, name: str, unit: str, cells: list[str], mark: str) -> Column:
        parts = [numbers.split_number(cell) for cell in cells]
        typed = [part[1] for part in parts if part]
        unit = unit or (typed[0] if typed and all(typed) else "")
        values, remarks = np.full(len(cells), np.nan), []
        # Long tables of core data hold a few remarks such as "broken"; in a short one a word is more likely a slip.
        words_allowed = len(typed) >= _LONG_TABLE
        for line, row, cell, part in zip(self.lines, range(len(cells)), cells, parts, strict=True):
            where = f"{self.source}, line {line}: {name} is '{cell}'"
            if part:
                values[row] = _value(*part, mark, unit, where)
            elif numbers.is_missing(cell):
                continue
            elif numbers.is_censored(cell) or (words_allowed and not any(map(str.isdigit, cell))):
                remarks.append(where)
            else:
                raise InputError(f"{where}, which is not a number. Correct it or leave the cell empty.")
        if remarks:
            self.cautions.append(f"{remarks[0]}. Such cells of {name} ({len(remarks)} in all) are left empty.")
        return Column(name, values, unit)


def _value(digits: str, typed_unit: str, mark: str, unit: str, where: str) -> float:
    try:
        value = numbers.to_number(digits, mark)
    except numbers.AmbiguousNumber:
        raise InputError(
            f"{where}, where the mark could be a decimal mark or a thousands separator. "
            "Choose the decimal mark in the import dialog, or save the file without thousands separators."
        ) from None
    if not typed_unit or typed_unit == unit:
        return value
    if not unit or not units.recognise(typed_unit, like=unit):
        raise InputError(f"{where}, unlike the column's unit. Put one unit in the heading and none in the cells.")
    return units.convert(value, typed_unit, unit)


def text_column(name: str, cells: list[str]) -> Column:
    plain = [cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell for cell in cells]
    if (longest := max(map(len, plain))) * len(plain) > 250_000_000:
        raise InputError(f"Column {name} holds a text of {longest:,} characters. Shorten or remove it.")
    return Column(name, np.array(plain, str))
