"""Perceptual colour maps, and colouring values with them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from geomodeler_engines.core import Array, FaciesTable

COLOUR_MAPS = {
    "Viridis": "viridis",
    "Cividis": "cividis",
    "Magma": "magma",
    "Grey": "CET-L1",
    "Blue to red": "CET-D1",
}
SEQUENTIAL, DIVERGING = "Viridis", "Blue to red"
_SHADES = 255


@cache
def colour_map(name: str) -> pg.ColorMap:
    return pg.colormap.get(COLOUR_MAPS[name])


def rgb_of(colour: str) -> tuple[int, int, int]:
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


@dataclass(frozen=True)
class Colouring:
    """Facies in their own colours, or values from ``low`` to ``high`` on a colour map. Any thread may use it."""

    title: str = ""
    unit: str = ""
    facies: FaciesTable = ()
    low: float = 0.0
    high: float = 1.0
    logarithmic: bool = False
    map_name: str = SEQUENTIAL

    def rgba(self, values: Array) -> Array:
        """``(..., 4)`` bytes, transparent where a value is missing."""
        if self.facies:
            packed = _facies_colours(self.facies)[np.nan_to_num(values, nan=-32768).astype(np.int16).view(np.uint16)]
        else:
            shade = np.nan_to_num(np.clip(self.share(values), 0, 1) * (_SHADES - 1) + 0.5, nan=_SHADES)
            packed = _shades(self.map_name)[shade.astype(np.uint8)]
        return np.ascontiguousarray(packed)[..., None].view(np.uint8)

    def share(self, values: Array) -> Array:
        """How far along the colour map each value lies, 0 to 1 within the limits."""
        low, high = self.low, self.high
        if self.logarithmic:
            values, low, high = np.log(np.maximum(values, low)), np.log(low), np.log(high)
        return (values - low) / ((high - low) or 1.0)


@cache
def _shades(name: str) -> Array:
    table = np.zeros((_SHADES + 1, 4), np.uint8)
    table[:_SHADES] = colour_map(name).getLookupTable(nPts=_SHADES, alpha=True)
    return table.view(np.uint32).ravel()


def _facies_colours(facies: FaciesTable) -> Array:
    """Indexed by the bits of an int16 code."""
    table = np.zeros((2**16, 4), np.uint8)
    for each in facies:
        table[each.code] = (*rgb_of(each.colour), 255)
    return table.view(np.uint32).ravel()
