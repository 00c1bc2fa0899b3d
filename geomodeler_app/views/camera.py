"""A turntable camera with parallel projection: up stays up, and lengths compare anywhere in the picture."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from geomodeler_engines.core import Array

FROM_ABOVE, FROM_SOUTH, FROM_EAST = (0.0, 90.0), (0.0, 0.0), (-90.0, 0.0)


@dataclass(frozen=True)
class Camera:
    """Looks along ``bearing`` (degrees clockwise from north) and ``dip`` degrees down, at ``focus``.

    Points are east, north and up in the frame, before exaggeration. The picture is ``height`` metres tall.
    """

    bearing: float = 0.0
    dip: float = 90.0
    height: float = 1.0
    focus: tuple[float, float, float] = (0.0, 0.0, 0.0)
    exaggeration: float = 1.0

    @property
    def stretch(self) -> Array:
        return np.array([1.0, 1.0, self.exaggeration])

    @cached_property
    def axes(self) -> Array:
        """Rows: the directions right, up and away from the viewer."""
        bearing, dip = math.radians(self.bearing), math.radians(self.dip)
        right = np.array([math.cos(bearing), -math.sin(bearing), 0.0])
        away = np.array([math.sin(bearing) * math.cos(dip), math.cos(bearing) * math.cos(dip), -math.sin(dip)])
        return np.array([right, np.cross(right, away), away])

    def project(self, points: Array, width: float, height: float) -> Array:
        """Pixels right and down from the top left corner of a picture of that size."""
        seen = ((np.asarray(points) - self.focus) * self.stretch) @ self.axes[:2].T
        return seen * (height / self.height) * (1, -1) + (width / 2, height / 2)

    def point_at(self, right: float, down: float, away: float = 0.0) -> Array:
        """The point that far from the focus: ``right`` and ``down`` in picture heights, ``away`` in metres."""
        return np.array([right * self.height, -down * self.height, away]) @ self.axes / self.stretch + self.focus

    def turned(self, bearing: float, dip: float) -> "Camera":
        return replace(self, bearing=(self.bearing + bearing) % 360, dip=min(90.0, max(-90.0, self.dip + dip)))

    def panned(self, right: float, down: float) -> "Camera":
        return replace(self, focus=tuple(self.point_at(-right, -down).tolist()))

    def zoomed(self, factor: float, right: float = 0.0, down: float = 0.0) -> "Camera":
        """Closer by that factor, with the point at ``right`` and ``down`` staying where it is."""
        return replace(self.panned(-right, -down), height=self.height / factor).panned(right, down)

    def fitted(self, extent: Array, width: float, height: float) -> "Camera":
        """Showing all of a frame of that extent in a picture of that many pixels, with room for labels."""
        wide, tall = np.abs(self.axes[:2]) @ (extent * self.stretch)
        per_pixel = max(wide / max(width - 136, 0.6 * width, 1), tall / max(height - 100, 0.6 * height, 1))
        return replace(self, focus=(0.0, 0.0, 0.0), height=float(per_pixel * max(height, 1)))
