"""How values meet a grid: by position if they have coordinates, and cell by cell if they have none."""

from dataclasses import replace

import numpy as np

from .arrays import Array, format_shape
from .errors import InputError
from .grid import OUTSIDE, BareGrid, BoxGrid, Grid, Zone
from .property import Property
from .surface import Surface


def on_grid(source: Property, grid: Grid) -> Property:
    """The property on that grid. A map is repeated through the layers."""
    if source.grid.same_as(grid):
        return source if source.grid is grid else replace(source, grid=grid)
    return replace(source, grid=grid, values=np.broadcast_to(values_in(source, grid, grid.zone(None)), grid.shape))


def values_in(source: Property, grid: Grid, zone: Zone) -> Array:
    """float32 values in the zone's cells, NaN where there are none: ``(layers, ny, nx)``, or one layer for a map."""
    if source.grid.same_as(grid) or isinstance(source.grid, BareGrid) or isinstance(grid, BareGrid):
        return _by_cell(source, grid, zone)
    values = _by_position(source, grid, zone)
    if np.isnan(values).all():
        raise InputError(
            f"{source.name} does not cover the grid: it spans {_span(source.grid)}, and the grid {_span(grid)}. "
            "Check its coordinates and their units."
        )
    return values.astype(np.float32)


def _by_cell(source: Property, grid: Grid, zone: Zone) -> Array:
    layers, *plan = source.grid.shape
    if tuple(plan) != grid.shape[1:] or layers not in (1, zone.stop - zone.start, grid.shape[0]):
        raise InputError(
            f"{source.name} has {format_shape(source.grid.shape)} cells but the grid has "
            f"{format_shape(grid.shape)}. Give a map or a cube with the grid's cells."
        )
    values = source.numbers if source.grid.active is None else np.where(source.known, source.numbers, np.nan)
    values = values[zone.start : zone.stop] if layers == grid.shape[0] else values
    return unmirrored(values, source.grid, grid) if isinstance(source.grid, BareGrid) else values


def unmirrored(values: Array, own: Grid, other: Grid) -> Array:
    """Values ``(nz, ny, nx)`` for another grid: if one of the two is left-handed, with an axis reversed."""
    if not is_mirrored(own, other):
        return values
    most_opposed = int((own.directions() * other.directions()).sum(axis=1).argmin())
    return np.flip(values, 2 - most_opposed)


def is_mirrored(own: Grid, other: Grid) -> bool:
    if isinstance(own, BareGrid) and not own.oriented:
        return False
    return bool(np.linalg.det(own.directions()) * np.linalg.det(other.directions()) <= 0)


def _by_position(source: Property, grid: Grid, zone: Zone) -> Array:
    j, i = np.indices(grid.shape[1:])
    if source.grid.shape[0] > 1:
        return np.array([_in_cells(source, grid.centres(np.array(k), j, i)) for k in range(zone.start, zone.stop)])
    centres = grid.centres(np.array((zone.start + zone.stop - 1) // 2), j, i)
    if isinstance(source.grid, BoxGrid):
        return Surface.of(source).at(centres[..., :2])[None]
    if source.grid.shape[1:] != grid.shape[1:]:
        raise InputError(f"{source.name} is a layer of another corner-point grid. Give a map on a regular lattice.")
    return np.where(source.known, source.numbers, np.nan)


def _in_cells(source: Property, xyz: Array) -> Array:
    cells = source.grid.locate(xyz)
    at = tuple(cells.T)
    found = (cells[:, 0] != OUTSIDE) & source.known[at]
    return np.where(found, source.values[at], np.nan).reshape(xyz.shape[:-1])


def _span(grid: Grid) -> str:
    (west, south, top), (east, north, base) = grid.bounds()
    depths = f", depth {top:.0f} to {base:.0f}" if grid.shape[0] > 1 else ""
    return f"X {west:.0f} to {east:.0f}, Y {south:.0f} to {north:.0f}{depths} m"
