"""Which rows of a table are its title, headings, units, data and footer."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from ...core import InputError, units
from .headings import clean_unit, count_known
from .numbers import is_censored, is_missing, is_number
from .rows import Row

_TOP_ROWS = 300
_COMMENT = ("#", "--", "//")
_SUMMARIES = {"total", "totals", "sum", "mean", "average", "grand total", "subtotal"}


class Layout(NamedTuple):
    headings: tuple[str, ...]
    units: tuple[str, ...]
    body: list[Row]
    notes: tuple[str, ...]
    cautions: tuple[str, ...]


def find_layout(rows: list[Row], source: str, spaced: bool) -> Layout:
    """``spaced`` rows were split at blanks, so they have no empty cells."""
    if not rows:
        raise InputError(f"{source} is empty.")
    top = [_uncommented(row, spaced) for row in rows[:_TOP_ROWS]]
    skipped = _facts_above(rows[:_TOP_ROWS], spaced)
    numeric = _numeric_columns([row for row in rows[skipped:_TOP_ROWS] if not _is_comment(row)])
    first, start = (skipped + n for n in _heading_rows(rows[skipped:_TOP_ROWS], top[skipped:], numeric, spaced))
    headings = top[first].cells if first < start else ()
    unit_cells = top[first + 1].cells if start - first == 2 else ()
    body, remarks, cautions = _body(rows[start:], headings, numeric, source, spaced)
    notes = tuple((" " if spaced else "\t").join(row.cells).strip() for row in (*rows[:first], *remarks))
    return Layout(headings, tuple(map(clean_unit, unit_cells)), body, notes, cautions)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith(_COMMENT) and not is_missing(row.cells[0])


def _uncommented(row: Row, spaced: bool) -> Row:
    first = row.cells[0].lstrip("#").strip()
    return Row(row.line, (first, *row.cells[1:]) if first or not spaced else row.cells[1:] or ("",))


def _is_word(cell: str) -> bool:
    return not (is_missing(cell) or is_number(cell) or is_censored(cell))


def _filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _facts_above(rows: list[Row], spaced: bool) -> int:
    """How many rows such as ``KB, 30`` lie above the headings; their numbers say nothing about the columns."""
    widest = 0
    for place, row in enumerate(rows[:-1]):
        words_only = not (spaced or _is_comment(row) or any(map(is_number, row.cells)))
        if words_only and _filled(row) > max(widest, 2) and 2 * _filled(rows[place + 1]) > _filled(row):
            return place if widest <= 2 else 0
        widest = max(widest, _filled(row))
    return 0


def _numeric_columns(rows: list[Row]) -> list[int]:
    counted = [(row, [place for place, cell in enumerate(row.cells) if is_number(cell)]) for row in rows]
    most = max((len(places) for _, places in counted), default=0)
    data = [(row, places) for row, places in counted if places and 2 * len(places) >= most]
    numbers = Counter(place for _, places in data for place in places)
    words = Counter(place for row, _ in data for place, cell in enumerate(row.cells) if _is_word(cell))
    return sorted(place for place, count in numbers.items() if count >= words[place])


def _under(row: Row, places: list[int]) -> list[str]:
    return [row.cells[place] for place in places if place < len(row.cells) and row.cells[place]]


def _is_data(row: Row, numeric: list[int]) -> bool:
    cells = _under(row, numeric)
    return bool(cells) and not _is_word(cells[0]) and any(map(is_number, cells)) and not _is_comment(row)


def _could_head(row: Row, numeric: list[int]) -> bool:
    cells = _under(row, numeric)
    if 2 * sum(map(_is_word, cells)) > len(cells):
        return True
    # Bins of an array may be headed by their numbers or times.
    try:
        bins = [float(cell.lower().removesuffix("ms").replace(",", ".")) for cell in cells if not _is_word(cell)]
    except ValueError:
        return False
    return len(bins) > 2 and cells[0][0].isalpha() and _is_word(cells[0]) and all(a < b for a, b in pairwise(bins))


def _is_units(row: Row) -> bool:
    cells = [cell for cell in row.cells if cell]
    known = [
        cell
        for cell in cells
        if cell[0] in "[("
        or not clean_unit(cell)
        or (units.recognise(clean_unit(cell)) and cell.lower() not in ("md", "k", "d", "s", "r", "c"))
    ]
    return 3 * len(known) >= len(cells) > 0 and not any(map(is_number, cells))


def _heading_rows(rows: list[Row], top: list[Row], numeric: list[int], spaced: bool) -> tuple[int, int]:
    """The positions of the row of headings and of the first row of data; equal if there are no headings."""
    if not numeric:
        fullest = max(range(len(top)), key=lambda n: (not _is_comment(rows[n]), _filled(top[n]), -n))
        return fullest, fullest + 1
    data = [n for n, row in enumerate(rows[:_TOP_ROWS]) if _is_data(row, numeric)]
    width = Counter(len(top[n].cells) for n in data).most_common(1)[0][0] if data else 0
    start = next((n for n in data if len(top[n].cells) >= width and 2 * _filled(top[n]) > len(numeric)), 0)

    def merit(n: int) -> tuple[bool, int, bool, bool, int]:
        fits = len(top[n].cells) == width if spaced else not _is_comment(rows[n]) or _filled(top[n]) >= len(numeric)
        return fits, min(_filled(top[n]), width), count_known(top[n].cells) > 1, n + 1 in data, n if n < start else -n

    candidates = [n for n in range(data[-1] if data else len(top)) if _could_head(top[n], numeric)]
    first = max(candidates, key=merit, default=None)
    if first is None or (first > start > 0 and sum(n < first for n in data) > 3):
        first = max((n for n in candidates if n < start), key=merit, default=None)
    if first is None or (2 * _filled(top[first]) <= len(numeric)) or (_is_comment(rows[first]) and not merit(first)[0]):
        return start, start
    if first - 1 in candidates and _is_units(top[first]) and _filled(top[first - 1]) >= _filled(top[first]):
        return first - 1, first + 1
    return first, first + 1 + (first + 1 < len(top) and _is_units(top[first + 1]))


def _body(
    rows: list[Row], headings: tuple[str, ...], numeric: list[int], source: str, spaced: bool
) -> tuple[list[Row], list[Row], tuple[str, ...]]:
    """The rows of data, the comments and footer among them, and a caution for each row of totals left out."""
    body, remarks, cautions = [], [], []
    for row in rows:
        label = next(filter(None, row.cells), "")
        if label[:1].isdigit() and len(row.cells) > 1:
            body.append(row)
        elif label.lower().rstrip(":") in _SUMMARIES:
            cautions.append(f"{source}, line {row.line}: the row '{label}' is left out.")
        elif _is_remark(row, numeric, spaced):
            remarks.append(row)
        elif row.cells != headings:
            body.append(row)
    while body and numeric and _is_footer(body[-1], numeric, len(headings), spaced):
        remarks.append(body.pop())
    return body, remarks, tuple(cautions)


def may_be_aside(cell: str) -> bool:
    """Whether a row with this cell could be a total or a comment."""
    return cell.lower().rstrip(":") in _SUMMARIES or cell.startswith(_COMMENT)


def _is_remark(row: Row, numeric: list[int], spaced: bool) -> bool:
    if not "".join(row.cells).strip("-=_+:*"):
        return True
    if row.cells[0].startswith(_COMMENT) and (spaced or _is_comment(row)):
        return spaced or 0 in numeric or not any(map(is_number, _under(row, numeric)))
    return False


def _is_footer(row: Row, numeric: list[int], width: int, spaced: bool) -> bool:
    cells = _under(row, numeric)
    if spaced:
        return row.cells[0][0].isalpha() and (0 in numeric or not any(map(is_number, cells)))
    text = next(cell for cell in row.cells if cell)
    return _is_word(text) and not any(map(is_number, cells)) and _filled(row) <= max(1, width // 2)
