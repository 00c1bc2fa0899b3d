"""Kriging weights by preconditioned conjugate gradients, for more data than can be factored."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.spatial import KDTree

from ..core import Array
from .lag_table import LagTable

_NEIGHBOURS = 16
_GROUPS_AT_ONCE = 5000
_TOLERANCE = 1e-5
_MOST_ITERATIONS = 300


def iterated_weights(
    times_covariance: Callable[[Array], Array], whitener: sparse.csr_array, values: Array, check: Callable[[], None]
) -> Array:
    """C^-1 values."""
    system = LinearOperator(whitener.shape, times_covariance, dtype=float)
    inverse = LinearOperator(whitener.shape, lambda misfit: whitener.T @ (whitener @ misfit), dtype=float)
    weights, _ = cg(system, values, M=inverse, callback=lambda _: check(), rtol=_TOLERANCE, maxiter=_MOST_ITERATIONS)
    return np.asarray(weights)


def sparse_whitener(
    table: LagTable, cells: Array, stretched: Array, error: float, check: Callable[[], None]
) -> sparse.csr_array:
    """U such that U'U is nearly the inverse covariance (Vecchia's approximation), to precondition the iteration.

    A row is one datum less its kriging from a few earlier neighbours, over the deviation of that difference.
    """
    neighbours = _earlier_neighbours(stretched)
    groups = np.column_stack([neighbours, np.arange(len(cells))])
    rows = np.empty(groups.shape)
    identity = np.eye(_NEIGHBOURS + 1)
    for first in range(0, len(cells), _GROUPS_AT_ONCE):
        check()
        chunk = groups[first : first + _GROUPS_AT_ONCE]
        present = chunk >= 0
        matrices = np.where(present[:, None] & present[..., None], table.among(cells[chunk]), identity)
        precision = np.linalg.solve(matrices + error * identity, identity[-1])
        rows[first : first + _GROUPS_AT_ONCE] = precision / np.sqrt(precision[:, -1:])
    starts = np.arange(len(cells) + 1) * groups.shape[1]
    return sparse.csr_array((rows.ravel(), groups.ravel().clip(0), starts), (len(cells), len(cells)))


def _earlier_neighbours(points: Array) -> Array:
    """For each point, the nearest of those before it in a shuffled order; -1 where there are too few."""
    order = np.random.default_rng(0).permutation(len(points))
    neighbours = np.full((len(points), _NEIGHBOURS), -1)
    start = 0
    while start < len(points):
        # With a third more points each round, most of a point's neighbours in the tree come before it.
        stop = min(len(points), max(2 * _NEIGHBOURS, start + start // 3))
        _, nearest = KDTree(points[order[:stop]]).query(points[order[start:stop]], 2 * _NEIGHBOURS)
        earlier = nearest < np.arange(start, stop)[:, None]
        chosen = np.argsort(~earlier, axis=1, kind="stable")[:, :_NEIGHBOURS]
        found = np.take_along_axis(np.where(earlier, order[nearest], -1), chosen, axis=1)
        neighbours[order[start:stop]] = found
        start = stop
    return neighbours
