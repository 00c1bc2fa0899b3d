"""Bodies of cells that are joined through faces, across faults and pinch-outs too."""

from typing import NamedTuple

import numpy as np
from numba import njit

from ..core import Array, CornerPointGrid, Grid
from ..core.arrays import read_only

_TOUCHING = 1e-3  # m


class Contacts(NamedTuple):
    """Which cells share a face.

    ``faulted`` ``(2, ny, nx)`` marks the columns whose layers do not line up with those of the next column in J and in
    I. ``pairs`` ``(n, 2)`` lists, as flat indices, the cells that meet there or across a pinch-out.
    """

    faulted: Array
    pairs: Array

    @classmethod
    def regular(cls, shape: tuple[int, ...]) -> "Contacts":
        return cls(np.zeros((2, *shape[1:]), bool), np.empty((0, 2), np.int64))

    @classmethod
    def of(cls, grid: Grid) -> "Contacts":
        if not isinstance(grid, CornerPointGrid):
            return cls.regular(grid.shape)
        nz, ny, nx = grid.shape
        depths = grid.zcorn.reshape(nz, 2, ny, 2, nx, 2).transpose(0, 2, 4, 1, 3, 5)
        cells, faulted = np.arange(grid.size).reshape(grid.shape), cls.regular(grid.shape).faulted
        along_j = _across_faults(depths, cells, _sealed(grid, "Y"), _sealed(grid, "Y-"), faulted[0])
        turned = [
            each.swapaxes(1, 2) for each in (depths.swapaxes(4, 5), cells, _sealed(grid, "X"), _sealed(grid, "X-"))
        ]
        along_i = _across_faults(*turned, faulted[1].T)  # type: ignore[call-arg]
        return cls(faulted, np.concatenate([_across_pinch_outs(depths, cells), *along_j, *along_i]))


def _sealed(grid: CornerPointGrid, face: str) -> Array:
    """The cells whose given face belongs to a fault with a multiplier of 0."""
    sealed, multipliers = np.zeros(grid.shape, bool), dict(grid.fault_multipliers)
    for fault in grid.faults:
        if fault.face == face and multipliers.get(fault.name) == 0:
            sealed[slice(*fault.k), slice(*fault.j), slice(*fault.i)] = True
    return sealed


def _across_faults(
    depths: Array, cells: Array, sealed_ahead: Array, sealed_behind: Array, faulted: Array
) -> list[Array]:
    """Mark the columns that are offset or sealed from the next along axis 1, and list the cells that still meet."""
    near, far, pairs = depths[:, :-1, :, :, 1], depths[:, 1:, :, :, 0], []
    offset = (np.abs(near - far) > _TOUCHING).any(axis=(3, 4))
    faulted[:-1] = (offset | sealed_ahead[:, :-1] | sealed_behind[:, 1:]).any(axis=0)
    for row, column in np.argwhere(faulted):
        passable = ~sealed_ahead[:, None, row, column] & ~sealed_behind[:, row + 1, column]
        own, other = np.nonzero(_overlap(near[:, row, column], far[:, row, column]) & passable)
        pairs.append(np.column_stack([cells[own, row, column], cells[other, row + 1, column]]))
    return pairs


def _overlap(near: Array, far: Array) -> Array:
    """Which of two columns' faces, each ``(nz, top and base, two pillars)``, overlap: ``(nz, nz)``."""
    near_base_is_deeper = (near[:, None, 1] - far[None, :, 0] > _TOUCHING).any(axis=-1)
    far_base_is_deeper = (far[None, :, 1] - near[:, None, 0] > _TOUCHING).any(axis=-1)
    return np.asarray(near_base_is_deeper & far_base_is_deeper)


def _across_pinch_outs(depths: Array, cells: Array) -> Array:
    """Pairs of cells with only cells of no thickness between them."""
    solid = (depths[:, :, :, 1] - depths[:, :, :, 0]).max(axis=(3, 4)) > _TOUCHING
    above = np.maximum.accumulate(np.where(solid, cells, -1), axis=0)[:-1]
    resumes = solid[1:] & ~solid[:-1] & (above >= 0)
    return np.column_stack([above[resumes], cells[1:][resumes]])


def label_bodies(inside: Array, contacts: Contacts | None = None) -> Array:
    """int32 labels from 1 for the bodies of the ``(nz, ny, nx)`` mask, and 0 outside them."""
    faulted, pairs = contacts or Contacts.regular(inside.shape)
    return _label(read_only(inside, bool), read_only(faulted), read_only(pairs, np.int64)).reshape(inside.shape)


@njit(nogil=True, cache=True, inline="always")
def _root(parent: Array, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


@njit(nogil=True, cache=True, inline="always")
def _join(parent: Array, first: int, second: int) -> None:
    first, second = _root(parent, first), _root(parent, second)
    parent[max(first, second)] = min(first, second)


@njit(nogil=True, cache=True)
def _label(inside: Array, faulted: Array, pairs: Array) -> Array:
    """Union-find in which a body's root is its first cell, so that one forward pass numbers the bodies."""
    nz, ny, nx = inside.shape
    flat, parent = inside.reshape(-1), np.empty(inside.size, np.int32)
    for k in range(nz):
        for j in range(ny):
            for i in range(nx):
                cell = (k * ny + j) * nx + i
                if not flat[cell]:
                    continue
                parent[cell] = parent[cell - 1] if i and flat[cell - 1] and not faulted[1, j, i - 1] else cell
                if j and flat[cell - nx] and not faulted[0, j - 1, i] and parent[cell] != parent[cell - nx]:
                    _join(parent, cell, cell - nx)
                if k and flat[cell - ny * nx] and parent[cell] != parent[cell - ny * nx]:
                    _join(parent, cell, cell - ny * nx)
    for pair in pairs:
        if flat[pair[0]] and flat[pair[1]]:
            _join(parent, pair[0], pair[1])
    labels, count = np.zeros(inside.size, np.int32), 0
    for cell in range(inside.size):
        if flat[cell]:
            count += parent[cell] == cell
            labels[cell] = count if parent[cell] == cell else labels[parent[cell]]
    return labels
