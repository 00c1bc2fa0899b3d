"""Simple kriging of cell values onto a whole regular grid.

The covariance is a map part times a vertical part. That keeps every product small, so thousands
of well cells are kriged together, with no search neighbourhood and none of its seams.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

Floats = NDArray[np.float64]
Cells = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]

# A little roughness stops the smooth part from overshooting between close, unequal data.
ROUGH_SHARE = 0.1
COLUMNS_PER_PRODUCT = 64


@dataclass(frozen=True)
class Covariance:
    """Unit-sill covariance with scales in metres: Matérn 3/2 on the map, exponential vertically.

    ``heading`` is the direction of ``along``, in radians anticlockwise from the I axis.
    ``nugget`` is the variance of the data's error; at 0 the data are reproduced.
    """

    along: float
    across: float
    vertical: float
    heading: float = 0.0
    nugget: float = 0.0

    def on_map(self, x: Floats, y: Floats) -> Floats:
        """Correlation at offsets along I and J: (1 + (1 - rough) h) exp(-h), h in scales."""
        cos, sin = np.cos(self.heading), np.sin(self.heading)
        lag = np.hypot((x * cos + y * sin) / self.along, (y * cos - x * sin) / self.across)
        return np.asarray((1 + (1 - ROUGH_SHARE) * lag) * np.exp(-lag))

    def in_depth(self, z: Floats) -> Floats:
        """Correlation at vertical offsets."""
        return np.exp(-np.abs(z) / self.vertical)


class GridKriging:
    """Kriging with mean 0 from one set of distinct cells; build once, call from any thread.

    ``shape`` is ``(nz, ny, nx)``, ``cell_size`` is ``(dx, dy, dz)`` and ``cells`` is ``(k, j, i)``.
    """

    def __init__(
        self,
        shape: tuple[int, int, int],
        cell_size: tuple[float, float, float],
        cells: Cells,
        covariance: Covariance,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        nz, ny, nx = self._shape = shape
        dx, dy, dz = cell_size
        self._nugget = covariance.nugget
        self._layer = cells[0]
        columns, self._column = np.unique(cells[1] * nx + cells[2], return_inverse=True)
        self._j, self._i = np.divmod(columns, nx)
        self._table = covariance.on_map(
            np.arange(1 - nx, nx, dtype=float) * dx, np.arange(1 - ny, ny, dtype=float)[:, None] * dy
        )
        self._between_columns = np.array([self._map_of(n)[self._j, self._i] for n in range(len(columns))])
        self._between_layers = linalg.toeplitz(covariance.in_depth(np.arange(nz, dtype=float) * dz))
        self._layer_inverses = [self._invert_layer(k, check) for k in np.unique(self._layer)]

    def __call__(self, values: Floats, check: Callable[[], None] = lambda: None) -> NDArray[np.float32]:
        """The kriged ``(nz, ny, nx)`` field. ``check`` is called often and may raise to cancel."""
        weights = self._between_layers @ self._by_column(self._dual_weights(values, check)).toarray()
        field = np.zeros((self._shape[0], self._shape[1] * self._shape[2]), np.float32)
        for first in range(0, len(self._i), COLUMNS_PER_PRODUCT):
            check()
            chunk = range(first, min(first + COLUMNS_PER_PRODUCT, len(self._i)))
            maps = np.array([self._map_of(n).ravel() for n in chunk], np.float32)
            field += weights[:, chunk].astype(np.float32) @ maps
        return field.reshape(self._shape)

    def _map_of(self, column: int) -> Floats:
        _, ny, nx = self._shape
        row, start = ny - 1 - self._j[column], nx - 1 - self._i[column]
        return self._table[row : row + ny, start : start + nx]

    def _invert_layer(self, layer: int, check: Callable[[], None]) -> tuple[NDArray[np.intp], Floats]:
        check()
        members = np.flatnonzero(self._layer == layer)
        block = self._between_columns[np.ix_(self._column[members], self._column[members])]
        return members, np.linalg.inv(block + self._nugget * np.eye(len(members)))

    def _by_column(self, weights: Floats) -> sparse.csr_array:
        return sparse.csr_array((weights, (self._layer, self._column)), (self._shape[0], len(self._i)))

    def _times_covariance(self, weights: Floats) -> Floats:
        product = self._between_layers @ (self._by_column(weights) @ self._between_columns)
        return np.asarray(product[self._layer, self._column] + self._nugget * weights)

    def _solve_layers(self, values: Floats) -> Floats:
        weights = np.empty_like(values)
        for members, inverse in self._layer_inverses:
            weights[members] = inverse @ values[members]
        return weights

    def _dual_weights(self, values: Floats, check: Callable[[], None]) -> Floats:
        """Solve C w = values by conjugate gradients, preconditioned layer by layer."""
        size = (len(values), len(values))
        system = LinearOperator(size, self._times_covariance, dtype=float)
        by_layer = LinearOperator(size, self._solve_layers, dtype=float)
        weights, _ = cg(system, values.astype(float), rtol=1e-6, M=by_layer, callback=lambda _: check())
        return np.asarray(weights)
