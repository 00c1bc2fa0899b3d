"""Facies: a code with the name and colour that it keeps in every view."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

NO_FACIES = int(np.iinfo(np.int16).min)

# Paul Tol's colour-blind-safe hues, ordered so that 0 reads as shale and 1 as sand.
_COLOURS = (
    *("#4477aa", "#eecc66", "#ee7733", "#228833", "#aa3377", "#66ccee"),
    *("#997700", "#bbbbbb", "#332288", "#cc3311", "#44aa99", "#ee99aa", "#555555"),
)


@dataclass(frozen=True)
class Facies:
    code: int
    name: str
    colour: str


FaciesTable = tuple[Facies, ...]


def facies_table(codes: Iterable[int], names: Mapping[int, str] | None = None) -> FaciesTable:
    """A table sorted by code. The colour depends on the code alone, whichever other codes are present."""
    return tuple(
        Facies(code, (names or {}).get(code, f"Facies {code}"), _COLOURS[code % len(_COLOURS)])
        for code in sorted({int(code) for code in codes})
    )
