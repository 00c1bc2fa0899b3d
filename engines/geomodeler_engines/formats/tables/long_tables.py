"""Long tables: a sample of lines is read with care, and settles how all others are read in bulk."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...core import Array, Column, InputError
from .bulk import Dialect, NotPlain, Words, pieces, read_piece
from .columns import build_sheet, text_column
from .layout import find_layout, may_be_aside
from .numbers import decimal_marks, split_number
from .rows import SPACE, Row, plain_text, read_rows
from .sheet import Sheet

_SHORTEST = 50_000
_LONGEST_WORDS = 200
_FIRST_LINES = re.compile(r"(?:.*\n){60}")
_SAMPLED_LINES, _LAST_LINES = 40, 20


def read_long_sheet(text: str, name: str, source: str, decimal: str) -> Sheet | None:
    """The sheet that reading every cell with care would give; None if the table is short or needs such care."""
    if len(text) < _SHORTEST or not (head := _FIRST_LINES.match(text)):
        return None
    start, stop = head.end(), len(text)
    for _ in range(_LAST_LINES):
        stop = text.rfind("\n", 0, max(stop - 1, 0)) + 1
    if stop <= start:
        return None
    try:
        return _read(text, start, stop, name, source, decimal)
    except (InputError, NotPlain):
        return None


def _read(text: str, start: int, stop: int, name: str, source: str, decimal: str) -> Sheet:
    """The lines from ``start`` to ``stop`` are the plain middle. Titles and footers lie outside it."""
    places = np.linspace(start, stop, _SAMPLED_LINES, endpoint=False, dtype=int)
    sampled = [text[text.rfind("\n", 0, place) + 1 : text.find("\n", place) + 1] for place in places]
    rows, delimiter = read_rows("".join([text[:start], *sampled, text[stop:]]), source)
    layout = find_layout(rows, source, delimiter == SPACE)
    sheet = build_sheet(layout, name, source, delimiter, decimal)
    first_lines = text.count("\n", 0, start)
    if sheet.lines is None or sheet.cautions or sheet.lines[0] > first_lines:
        raise NotPlain("Long titles, or cells to report")
    dialect = Dialect(delimiter, _decimal_mark(layout.body, sheet, delimiter, decimal))
    middle, filled = _middle(pieces(text, start, stop), dialect, sheet)
    above, below = sheet.lines <= first_lines, sheet.lines > first_lines + _SAMPLED_LINES
    columns = tuple(
        replace(column, values=np.concatenate([column.values[above], *parts, column.values[below]]))
        for column, parts in zip(sheet.columns, middle, strict=True)
    )
    lines = np.flatnonzero(filled) + first_lines + 1, sheet.lines[below] + len(filled) - _SAMPLED_LINES
    return replace(sheet, columns=columns, lines=np.concatenate([sheet.lines[above], *lines]))


def _decimal_mark(body: list[Row], sheet: Sheet, delimiter: str, stated: str) -> str:
    numeric = [place for place, column in enumerate(sheet.columns) if not column.is_text]
    if any(len(row.cells) != len(sheet.columns) for row in body):
        raise NotPlain("Empty columns")
    cells = {row.cells[place] for row in body for place in numeric}
    marks = decimal_marks(cells)
    if not marks and any("." in cell or "," in cell for cell in cells if split_number(cell)):
        marks = {stated} if stated else {".", ","}
    if len(marks | ({stated} - {""})) > 1:
        raise NotPlain("No single decimal mark")
    return stated or (marks.pop() if marks else "," if delimiter == ";" else ".")


def _middle(texts: Iterable[str], dialect: Dialect, sheet: Sheet) -> tuple[list[list[Array]], Array]:
    """Each column's values in parts, and which lines hold a row."""
    is_text = [column.is_text for column in sheet.columns]
    parts, filled = zip(*(read_piece(piece, dialect, is_text) for piece in texts), strict=True)
    by_column = zip(sheet.columns, zip(*parts, strict=True), strict=True)
    return [[_values(part, column) for part in own] for column, own in by_column], np.concatenate(filled)


def _values(part: Array | Words, column: Column) -> Array:
    if not isinstance(part, Words):
        return part
    spellings = [plain_text(spelling).strip() for spelling in part.spellings]
    if any(
        may_be_aside(spelling) or spelling == column.name or len(spelling) > _LONGEST_WORDS for spelling in spellings
    ):
        raise NotPlain("A total, a comment or the headings again")
    return text_column(column.name, spellings).values[part.places]
