"""The path of a well."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, freeze


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Stations at increasing measured depth, with ``xyz`` as east, north and depth below sea level in m."""

    measured_depth: Array
    xyz: Array

    def __post_init__(self) -> None:
        freeze(self, measured_depth=float, xyz=float)

    def positions(self, measured_depth: Array) -> Array:
        """XYZ at the given measured depths, ``(n, 3)``; NaN beyond the ends."""
        return np.column_stack(
            [np.interp(measured_depth, self.measured_depth, axis, np.nan, np.nan) for axis in self.xyz.T]
        )
