"""Finding the corner-point cell that holds a point.

A cell is the trilinear image of the unit cube, p(u, v, w), with u along I, v along J and w along K. Buckets on the map
give the columns that may hold a point, bisection on depth gives a first layer, and Newton's method on p decides.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..arrays import Array

_ON_FACE = 1e-7
# How far outside a column, in cells, the first estimate may fall for a point that is inside a twisted cell.
_MARGIN = 0.5


class Columns(NamedTuple):
    """A search index. ``pillars`` are ``(ny + 1, nx + 1, 4)``: x and y at depth 0, then their change with depth.

    ``boxes`` are each column's smallest and largest XYZ. Bucket b lists ``members[starts[b]:starts[b + 1]]``.
    """

    pillars: Array
    zcorn: Array
    boxes: Array
    ordered: Array
    origin: Array
    step: Array
    counts: Array
    starts: Array
    members: Array


@njit(nogil=True, cache=True)
def _invert(corners: Array, x: float, y: float, z: float) -> tuple[float, float, float]:
    """(u, v, w) of a point in the cell with ``corners`` ``(8, 3)``; NaN if Newton's method finds none."""
    u = v = w = 0.5
    for _ in range(20):
        px = py = pz = ux = uy = uz = vx = vy = vz = wx = wy = wz = 0.0
        for corner in range(8):
            a, b, c = (u if corner & 1 else 1 - u), (v if corner & 2 else 1 - v), (w if corner & 4 else 1 - w)
            du, dv, dw = (b if corner & 1 else -b) * c, (a if corner & 2 else -a) * c, (a if corner & 4 else -a) * b
            cx, cy, cz = corners[corner, 0] - x, corners[corner, 1] - y, corners[corner, 2] - z
            px, py, pz = px + a * b * c * cx, py + a * b * c * cy, pz + a * b * c * cz
            ux, uy, uz = ux + du * cx, uy + du * cy, uz + du * cz
            vx, vy, vz = vx + dv * cx, vy + dv * cy, vz + dv * cz
            wx, wy, wz = wx + dw * cx, wy + dw * cy, wz + dw * cz
        nx, ny, nz = vy * wz - vz * wy, vz * wx - vx * wz, vx * wy - vy * wx
        determinant = ux * nx + uy * ny + uz * nz
        if determinant == 0:
            break
        mx, my, mz = uy * pz - uz * py, uz * px - ux * pz, ux * py - uy * px
        step_u = (px * nx + py * ny + pz * nz) / determinant
        step_v = (wx * mx + wy * my + wz * mz) / determinant
        step_w = -(vx * mx + vy * my + vz * mz) / determinant
        u, v, w = u - step_u, v - step_v, w - step_w
        if abs(step_u) + abs(step_v) + abs(step_w) < 1e-6:
            return u, v, w
    return np.nan, np.nan, np.nan


@njit(nogil=True, cache=True)
def _fill(corners: Array, pillars: Array, zcorn: Array, k: int, j: int, i: int, level: float) -> None:
    """The corners of a cell or, for k < 0, of the column's section from ``level`` to one metre below."""
    for corner in range(8):
        di, dj, dk = corner & 1, corner >> 1 & 1, corner >> 2
        depth = level + dk if k < 0 else zcorn[2 * k + dk, 2 * j + dj, 2 * i + di]
        corners[corner, 0] = pillars[j + dj, i + di, 0] + pillars[j + dj, i + di, 2] * depth
        corners[corner, 1] = pillars[j + dj, i + di, 1] + pillars[j + dj, i + di, 3] * depth
        corners[corner, 2] = depth


@njit(nogil=True, cache=True)
def _within(value: float, margin: float) -> bool:
    return -margin <= value <= 1 + margin


@njit(nogil=True, cache=True)
def _in_box(boxes: Array, column: int, point: Array) -> bool:
    inside = True
    for axis in range(3):
        inside &= (boxes[column, 0, axis] <= point[axis]) & (point[axis] <= boxes[column, 1, axis])
    return inside


@njit(nogil=True, cache=True)
def _first_layer(zcorn: Array, j: int, i: int, u: float, v: float, z: float) -> int:
    """The deepest layer whose top, at (u, v), is not below z."""
    low, high = 0, len(zcorn) // 2 - 1
    while low < high:
        k = (low + high + 1) // 2
        south = (1 - u) * zcorn[2 * k, 2 * j, 2 * i] + u * zcorn[2 * k, 2 * j, 2 * i + 1]
        north = (1 - u) * zcorn[2 * k, 2 * j + 1, 2 * i] + u * zcorn[2 * k, 2 * j + 1, 2 * i + 1]
        low, high = (k, high) if (1 - v) * south + v * north <= z + 1e-9 else (low, k - 1)
    return low


@njit(nogil=True, cache=True)
def _layer(corners: Array, pillars: Array, zcorn: Array, ordered: bool, j: int, i: int, point: Array) -> int:
    """The layer of a column that holds the point, or -1. A column with layers out of order is searched in full."""
    x, y, z = point[0], point[1], point[2]
    _fill(corners, pillars, zcorn, np.int64(-1), j, i, z - 0.5)
    u, v, w = _invert(corners, x, y, z)
    if not (_within(u, _MARGIN) and _within(v, _MARGIN)):
        return -1
    first = _first_layer(zcorn, j, i, min(max(u, 0.0), 1.0), min(max(v, 0.0), 1.0), z)
    for direction in (-1, 1):
        k = first + max(direction, 0)
        while 0 <= k < len(zcorn) // 2:
            _fill(corners, pillars, zcorn, k, j, i, z)
            u, v, w = _invert(corners, x, y, z)
            if _within(w, _ON_FACE) and _within(u, _ON_FACE) and _within(v, _ON_FACE):
                return k
            if ordered and (w >= 0 if direction < 0 else w <= 1):
                break
            k += direction
    return -1


@njit(nogil=True, cache=True)
def find_cells(index: Columns, points: Array, cells: Array) -> None:
    """Write ``(k, j, i)`` into the rows of ``cells`` whose points lie in the grid."""
    corners, nx = np.empty((8, 3)), index.pillars.shape[1] - 1
    pillars, zcorn, boxes = index.pillars, index.zcorn, index.boxes
    for row in range(len(points)):
        point = points[row]
        east, north = (point[0] - index.origin[0]) / index.step[0], (point[1] - index.origin[1]) / index.step[1]
        if not (east >= 0 and north >= 0 and east < index.counts[0] and north < index.counts[1]):
            continue
        bucket = int(north) * index.counts[0] + int(east)
        # Backwards, so that a point on a shared face belongs to the later cell, as it does in a box.
        for member in range(index.starts[bucket + 1] - 1, index.starts[bucket] - 1, -1):
            column = index.members[member]
            if not _in_box(boxes, column, point):
                continue
            j, i = column // nx, column % nx
            k = _layer(corners, pillars, zcorn, index.ordered[column], j, i, point)
            if k >= 0:
                cells[row, 0], cells[row, 1], cells[row, 2] = k, j, i
                break


def index_columns(pillars: Array, zcorn: Array, boxes: Array) -> Columns:
    """Sort the columns that have any thickness into about as many buckets as there are columns."""
    nz, ny, nx = (n // 2 for n in zcorn.shape)
    ordered, solid = np.ones((2 * ny, 2 * nx), bool), np.zeros((2 * ny, 2 * nx), bool)
    for level in range(1, 2 * nz):
        ordered &= zcorn[level] >= zcorn[level - 1] - 1e-3
        solid |= zcorn[level] != zcorn[level - 1]
    columns = np.flatnonzero(solid.reshape(ny, 2, nx, 2).any(axis=(1, 3)))
    boxes = boxes.reshape(-1, 2, 3) + np.array([[-1e-6], [1e-6]])
    plan = boxes[columns if len(columns) else [0], :, :2]
    origin, extent = plan[:, 0].min(axis=0), np.ptp(plan, axis=(0, 1))
    step = np.maximum(np.mean(plan[:, 1] - plan[:, 0], axis=0) / 2, extent / 2000)
    counts = (extent / step).astype(np.int64) + 1
    first, last = ((boxes[columns, side, :2] - origin) / step for side in (0, 1))
    first = first.astype(np.int64)
    spans = last.astype(np.int64) - first + 1
    sizes = spans.prod(axis=1)
    owner = np.repeat(np.arange(len(columns)), sizes)
    north, east = np.divmod(np.arange(len(owner)) - (np.cumsum(sizes) - sizes)[owner], spans[owner, 0])
    buckets = (first[owner, 1] + north) * counts[0] + first[owner, 0] + east
    starts = np.r_[0, np.cumsum(np.bincount(buckets, minlength=counts.prod()))]
    members = columns[owner[np.argsort(buckets, kind="stable")]]
    in_order = ordered.reshape(ny, 2, nx, 2).all(axis=(1, 3)).ravel()
    return Columns(pillars, zcorn, boxes, in_order, origin, step, counts, starts, members)
