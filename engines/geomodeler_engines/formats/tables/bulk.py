"""The plain rows of a long table, read in pieces so that other threads get their turn."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core import Array
from .numbers import MISSING
from .rows import SPACE

_PIECE_CHARACTERS = 500_000
_NULL_WORDS = sorted({spelling for word in MISSING for spelling in (word, word.upper(), word.title())} | {"NaN"})


class NotPlain(ValueError):
    """Some row needs a closer look than the quick readers give it."""


class Dialect(NamedTuple):
    delimiter: str
    decimal: str


class Words(NamedTuple):
    """A column of text as its distinct ``spellings``, and each row's place among them."""

    spellings: list[str]
    places: Array


def pieces(text: str, start: int = 0, stop: int | None = None) -> Iterator[str]:
    """Runs of whole lines, each with its line end."""
    stop = len(text) if stop is None else stop
    while start < stop:
        end = text.find("\n", start + _PIECE_CHARACTERS, stop) + 1 or stop
        yield text[start:end]
        start = end


def read_piece(piece: str, dialect: Dialect, is_text: Sequence[bool]) -> tuple[list[Array | Words], Array]:
    """The columns of the lines that hold anything, and a mask of those among all lines. Raises NotPlain."""
    try:
        if dialect.delimiter == SPACE:
            columns, filled = _spaced(piece, dialect.decimal, is_text)
        else:
            columns, filled = _delimited(piece, dialect, is_text)
    except ValueError as error:
        raise NotPlain(str(error)) from error
    if len(columns) != len(is_text) or any(np.isinf(each).any() for each in columns if not isinstance(each, Words)):
        raise NotPlain("Not a finite number in each column")
    return columns, filled


def _spaced(piece: str, decimal: str, is_text: Sequence[bool]) -> tuple[list[Array | Words], Array]:
    if any(is_text):
        raise NotPlain("Text between blanks")
    lines = (piece.replace(".", "?").replace(",", ".") if decimal == "," else piece).removesuffix("\n").split("\n")
    rows = np.empty((0, len(is_text))) if piece.isspace() else np.loadtxt(lines, comments=None, ndmin=2)
    return list(rows.T), np.ones(len(rows), bool) if len(rows) == len(lines) else _filled(lines, SPACE)


def _filled(lines: list[str], delimiter: str) -> Array:
    return np.array([bool(line.strip(f' \t"{delimiter}')) for line in lines])


def _delimited(piece: str, dialect: Dialect, is_text: Sequence[bool]) -> tuple[list[Array | Words], Array]:
    import pyarrow
    from pyarrow import csv

    words = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    types = {str(place): words if text else pyarrow.float64() for place, text in enumerate(is_text)}
    content = piece.encode()
    (batch,) = csv.read_csv(
        pyarrow.BufferReader(content),
        csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(delimiter=dialect.delimiter, ignore_empty_lines=False),
        csv.ConvertOptions(column_types=types, null_values=_NULL_WORDS, decimal_point=dialect.decimal),
    ).to_batches()
    columns = [_column(batch, place, text) for place, text in enumerate(is_text)]
    if '"' in piece and len(batch) != piece.removesuffix("\n").count("\n") + 1:
        raise NotPlain("A quote that spans lines")
    filled = np.ones(len(batch), bool)
    if all(text or batch[place].null_count for place, text in enumerate(is_text)):
        filled = _filled(piece.removesuffix("\n").split("\n"), dialect.delimiter)
        columns = [c._replace(places=c.places[filled]) if isinstance(c, Words) else c[filled] for c in columns]
    return columns, filled


def _column(batch: Any, place: int, is_text: bool) -> Array | Words:
    """Arrow's own ``to_numpy`` would first load pandas, which takes longer than reading most files."""
    if is_text:
        return Words(batch[place].dictionary.to_pylist(), np.from_dlpack(batch[place].indices))
    return np.asarray(batch.select([place]).to_tensor(null_to_nan=True))[:, 0]
