"""The path of a well."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, freeze

_STRAIGHT = 1e-7


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Stations at increasing measured depth, with ``xyz`` as east, north and depth below sea level in m.

    With ``tangents``, the unit direction at each station, the path between stations is the minimum-curvature arc;
    without them it is straight. A ``relative`` one is measured from the well's head and datum instead.
    """

    measured_depth: Array
    xyz: Array
    tangents: Array | None = None
    relative: bool = False

    def __post_init__(self) -> None:
        freeze(self, measured_depth=float, xyz=float, tangents=float)

    @classmethod
    def from_survey(
        cls, measured_depth: Array, inclination: Array, azimuth: Array, start: ArrayLike = (0.0, 0.0, 0.0)
    ) -> "Trajectory":
        """Minimum curvature from the first station at ``start``; degrees from vertical and clockwise from north."""
        tilt, bearing = np.radians(inclination), np.radians(azimuth)
        tangents = np.column_stack([np.sin(tilt) * np.sin(bearing), np.sin(tilt) * np.cos(bearing), np.cos(tilt)])
        steps = np.diff(measured_depth)[:, None] * _arc(tangents[:-1], tangents[1:], 1.0)
        return cls(measured_depth, np.cumsum(np.vstack([np.asarray(start, float), steps]), axis=0), tangents)

    def shifted(self, offset: ArrayLike) -> "Trajectory":
        return replace(self, xyz=self.xyz + offset)

    def positions(self, measured_depth: Array) -> Array:
        """XYZ at the given measured depths, ``(n, 3)``; NaN beyond the ends."""
        depths, stations = np.atleast_1d(measured_depth), self.measured_depth
        xyz = np.column_stack([np.interp(depths, stations, axis, np.nan, np.nan) for axis in self.xyz.T])
        if self.tangents is None or len(stations) < 2:
            return xyz
        leg = np.clip(np.searchsorted(stations, depths, "right") - 1, 0, len(stations) - 2)
        length = np.diff(stations)[leg, None]
        share = (depths - stations[leg])[:, None] / length
        first, second = self.tangents[:-1], self.tangents[1:]
        # Adding the arc's bulge to the chord keeps the path on listed stations that the angles do not quite reach.
        return xyz + length * (_arc(first[leg], second[leg], share) - share * _arc(first, second, 1.0)[leg])

    def dense(self, step: float = 10.0) -> Array:
        """Measured depths at which straight lines trace the path: the stations, and one every ``step`` m of a curve."""
        if self.tangents is None:
            return self.measured_depth
        return np.union1d(self.measured_depth, np.arange(self.measured_depth[0], self.measured_depth[-1], step))


def _arc(first: Array, second: Array, share: Array | float) -> Array:
    """The displacement after a share f of a circular arc of length 1 between tangents t1 and t2, a dogleg b apart.

    d = 2 sin(bf/2) [sin(b - bf/2) t1 + sin(bf/2) t2] / (b sin b)
    """
    gap = np.linalg.norm(second - first, axis=1, keepdims=True)
    dogleg = np.clip(2 * np.arcsin(np.minimum(gap / 2, 1)), _STRAIGHT, np.pi - _STRAIGHT)
    half = dogleg * share / 2
    return 2 * np.sin(half) * (np.sin(dogleg - half) * first + np.sin(half) * second) / (dogleg * np.sin(dogleg))
