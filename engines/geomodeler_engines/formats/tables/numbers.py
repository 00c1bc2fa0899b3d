"""Cells to numbers, whichever decimal mark, digit grouping and sign they were typed with."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ...core import Array, units

_MISSING_WORDS = (
    "- -- --- – — . ? na n/a n.a. n.a nan -nan null none nd n.d. undef undefined missing <na> \\n "
    "#n/a #nv #div/0! #value! #num! #ref! inf -inf infinity -infinity"
)
MISSING = frozenset(["", *_MISSING_WORDS.split()])

_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][+-]?\d{1,3})?(?<!,)", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d*)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_WITH_UNIT = re.compile(r"(.*\d)(?:\s*([%°].*)|\s+([^\d\s].*))")
_CENSORED = re.compile(r"[<>≤≥]=?\s*[\d.,]+")
_SPACES_AND_SIGNS = str.maketrans({"−": "-", "–": "-"})


class AmbiguousNumber(ValueError):
    """A value such as 1,234 where nothing says which the decimal mark is."""


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_censored(cell: str) -> bool:
    """Whether the cell gives only a limit, as ``<0.01`` does."""
    return bool(_CENSORED.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or split_number(cell) is not None


def split_number(cell: str) -> tuple[str, str] | None:
    """A cell's digits with a leading sign, and the unit typed after them; None if it is not a number."""
    digits, unit = cell.translate(_SPACES_AND_SIGNS).removeprefix("'"), ""
    if match := _WITH_UNIT.fullmatch(digits):
        digits, unit = match[1], match[2] or match[3]
        if not units.recognise(unit):
            return None
    if digits.startswith("(") and digits.endswith(")"):
        digits = f"-{digits[1:-1]}"
    elif digits.endswith("-"):
        digits = f"-{digits[:-1]}"
    return (digits, unit) if _NUMBER.fullmatch(digits) or _GROUPED.fullmatch(digits) else None


def _own_mark(digits: str) -> str:
    """The decimal mark that the digits prove by themselves, or an empty string."""
    if _AMBIGUOUS.fullmatch(digits):
        return ""
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] in ".,":
        return "," if grouped[1] == "." else "."
    return "," if "," in digits else "." if "." in digits else ""


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove to be in use."""
    return {_own_mark(parts[0]) for parts in map(split_number, cells) if parts} - {""}


def to_number(digits: str, decimal: str) -> float:
    """The value of digits from ``split_number``. ``decimal`` settles those that could be read in two ways."""
    mark = _own_mark(digits) or decimal
    if not mark and _AMBIGUOUS.fullmatch(digits):
        raise AmbiguousNumber(digits)
    bare = re.sub(r"[. '’]" if mark == "," else r"[, '’]", "", digits)
    return float(bare.replace(",", ".").lower().replace("d", "e"))


def plain_numbers(cells: Sequence[str], decimal: str) -> Array | None:
    """The quick way for a column of plain numbers and blanks; None if any cell needs a closer look."""
    joined = "\n".join(cells)
    if "_" in joined or any(mark in joined for mark in ".," if mark != decimal):
        return None
    pointed = joined.replace(",", ".").split("\n") if decimal == "," else cells
    try:
        values = np.array([float(cell or "nan") for cell in pointed])
    except ValueError:
        return None
    return np.where(np.isinf(values), np.nan, values) if len(values) == len(cells) else None
