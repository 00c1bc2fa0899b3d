"""Simple kriging of cell values onto a whole regular grid, with no search neighbourhood and none of its seams."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from ..core import Array, Shape
from .covariance import Covariance
from .lag_table import CellSize, LagTable

# The least error, as a share of the sill. It keeps the weights of very smooth models within reach of float32.
_LEAST_ERROR = 1e-6
# Up to so many data, factoring their matrix beats iterating with products by columns, or by transforms.
_MOST_FACTORED_BY_COLUMNS, _MOST_FACTORED = 800, 2500


class GridKriging:
    """Kriging with mean 0 from one set of distinct ``cells`` ``(n, 3)``; build once, and call from any thread.

    ``shape`` is ``(nz, ny, nx)`` and ``cell_size`` ``(dx, dy, dz)``. The covariance is for offsets along I, J and K.
    ``error`` is the variance of the data's error. ``check`` is called often and may raise to cancel.
    """

    def __init__(
        self,
        shape: Shape,
        cell_size: CellSize,
        cells: Array,
        covariance: Covariance,
        error: float = 0.0,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self.table = LagTable(shape, cell_size, covariance)
        self._error = max(error, _LEAST_ERROR * covariance.sill)
        self._product = self.table.products_with(cells)
        self._factor = None
        if len(cells) <= (_MOST_FACTORED_BY_COLUMNS if self._product.quick else _MOST_FACTORED):
            matrix = self.table.among(cells[None])[0]
            matrix.flat[:: len(cells) + 1] += self._error
            self._factor = linalg.cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        else:
            from .iterated_kriging import sparse_whitener

            stretched = covariance.in_ranges(cells[:, ::-1] * cell_size)
            self._whitener = sparse_whitener(self.table, cells, stretched, self._error, check)

    def __call__(self, values: Array, check: Callable[[], None] = lambda: None) -> Array:
        """The kriged float32 field."""
        field = np.zeros(self.table.shape, np.float32)
        self.add_to(field, values, check)
        return field

    def add_to(self, field: Array, values: Array, check: Callable[[], None], slack: float = 0.0) -> None:
        """Add the kriged field to that one, to within about ``slack``: the covariance times the weights C^-1 values."""
        self._product.add_on_grid(self._dual_weights(np.asarray(values, float), check), field, slack)

    def times_covariance(self, weights: Array) -> Array:
        """The product of the data's covariance matrix with a vector."""
        return self._product.at_data(weights) + self._error * weights

    def _dual_weights(self, values: Array, check: Callable[[], None]) -> Array:
        if self._factor is not None:
            return np.asarray(linalg.cho_solve(self._factor, values, check_finite=False))
        from .iterated_kriging import iterated_weights

        return iterated_weights(self.times_covariance, self._whitener, values, check)
