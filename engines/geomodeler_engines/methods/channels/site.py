"""The zone as channels see it: columns at their places on the map, and flat layers."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core import Array, BareGrid, BoxGrid, Domain, Grid
from ...geostats.declarations import grid_to_fill
from .declarations import ChannelInputs, ChannelSettings

USUAL_CELLS = (100, 100, 30)
SAMPLED_COLUMNS = 400


def choose_grid(inputs: ChannelInputs, settings: ChannelSettings) -> Grid:
    if inputs.grid or (inputs.hard and inputs.hard.grid and not settings.cells):
        return grid_to_fill(inputs.grid, settings.cells, inputs.hard)
    return BoxGrid((settings.cells or USUAL_CELLS)[::-1], settings.cell_size)


def with_geometry(domain: Domain, settings: ChannelSettings) -> Domain:
    """The domain in metres: cells that came without a size get the typed one."""
    if not isinstance(grid := domain.grid, BareGrid):
        return domain
    return Domain(BoxGrid(grid.shape, settings.cell_size, active=grid.active), domain.zone)


@dataclass(frozen=True, eq=False)
class Site:
    """Only columns with an active cell are kept, so cubes are ``(layers, columns)``.

    Attributes:
        columns: The flat index of each in a layer of the zone.
        east, north: Its place in m from the middle of the zone.
        depths: Of each layer's centre in m below the zone's top, from the layers' mean thicknesses.
    """

    plan: tuple[int, int]
    columns: Array
    east: Array
    north: Array
    depths: Array
    thickness: float
    active: Array

    @classmethod
    def of(cls, domain: Domain) -> Self:
        layers, *plan = domain.shape
        everywhere = domain.active.reshape(layers, -1)
        columns = np.flatnonzero(everywhere.any(axis=0))
        active, (j, i) = np.ascontiguousarray(everywhere[:, columns]), np.divmod(columns, plan[1])
        middle = np.full(len(columns), domain.zone.start + layers // 2)
        places = domain.grid.centres(middle, j, i)[:, :2]
        east, north = np.ascontiguousarray((places - (places.min(axis=0) + places.max(axis=0)) / 2).T)
        thicknesses = np.array([_mean_thickness(domain, k, j[active[k]], i[active[k]]) for k in range(layers)])
        depths = np.cumsum(thicknesses) - thicknesses / 2
        return cls((plan[0], plan[1]), columns, east, north, depths, float(thicknesses.sum()), active)

    def repeated(self, times: int) -> Self:
        """The zone so many times on top of itself, with every cell of its columns active."""
        depths = (self.thickness * np.arange(times)[:, None] + self.depths).ravel()
        active = np.ones((len(depths), len(self.columns)), bool)
        return replace(self, depths=depths, thickness=times * self.thickness, active=active)

    def column_of(self, cells: Array) -> Array:
        """For active cells ``(n, 3)`` of the zone."""
        return np.searchsorted(self.columns, cells[:, 1] * self.plan[1] + cells[:, 2])

    def cube(self, values: Array, missing: float) -> Array:
        """``(nz, ny, nx)`` from ``(layers, columns)``."""
        if len(self.columns) < np.prod(self.plan):
            whole = np.full((len(values), np.prod(self.plan)), missing, values.dtype)
            whole[:, self.columns] = values
            values = whole
        return values.reshape(-1, *self.plan)


def _mean_thickness(domain: Domain, layer: int, j: Array, i: Array) -> float:
    """Of a layer's active cells. A layer with none is a gap in the numbering, and takes almost no room."""
    if not len(j):
        return 1e-3
    some = slice(None, None, 1 + len(j) // SAMPLED_COLUMNS)
    depths = domain.grid.corners(np.full(len(j[some]), domain.zone.start + layer), j[some], i[some])[..., 2]
    return max(1e-3, float(np.mean(depths[:, 1] - depths[:, 0])))
