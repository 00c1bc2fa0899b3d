"""Stationary Gaussian random fields by the fast Fourier transform, conditioned by simple kriging."""

import math

import numpy as np
from scipy import fft, linalg

from ..core import Array, InputError, Shape

MOST_DATA = 12_000
_FACTORS_KEPT = 16


class GaussianField:
    """Mean 0, variance 1 and the spherical covariance ``1 - 1.5 h + 0.5 h^3``, where h is distance over range.

    ``ranges`` (major, minor, vertical) and ``cell_size`` (dx, dy, dz) are in m, and the major axis lies ``heading``
    radians from I towards J. The grid is padded by one range, so that its opposite edges are unrelated.
    """

    def __init__(
        self,
        shape: Shape,
        cell_size: tuple[float, float, float],
        ranges: tuple[float, float, float],
        heading: float = 0,
    ) -> None:
        cosine, sine = math.cos(heading), math.sin(heading)
        major, minor, vertical = ranges
        reach = (vertical, math.hypot(major * sine, minor * cosine), math.hypot(major * cosine, minor * sine))
        self._shape, self._padded = shape, tuple(map(_padded_length, shape, np.divide(reach, cell_size[::-1])))
        offsets = [
            (fft.fftfreq(n) * n * size).astype(np.float32)
            for n, size in zip(self._padded, cell_size[::-1], strict=True)
        ]
        z, y, x = np.meshgrid(*offsets, indexing="ij", sparse=True)
        h = np.sqrt(
            ((x * cosine + y * sine) / major) ** 2 + ((y * cosine - x * sine) / minor) ** 2 + (z / vertical) ** 2
        )
        power = fft.rfftn(np.where(h < 1, 1 - 1.5 * h + 0.5 * h**3, 0)).real
        # A range longer than the padding leaves some negative power. The floor also keeps kriging well posed.
        power = np.maximum(power, 1e-3)
        covariance = fft.irfftn(power, self._padded)
        self._amplitude, self._covariance = np.sqrt(power / covariance.flat[0]), covariance / covariance.flat[0]
        self._factors: dict[bytes, Array] = {}

    def simulate(self, rng: np.random.Generator, cells: Array | None = None, values: Array | None = None) -> Array:
        """One float32 field; it passes through ``values`` at the distinct ``cells`` ``(n, 3)`` if they are given."""
        field = self._filter(rng.standard_normal(self._padded, np.float32), self._amplitude)
        if cells is not None and values is not None and len(cells):
            at, impulses = tuple(cells.T), np.zeros(self._padded, np.float32)
            impulses[at] = linalg.cho_solve((self._factor(cells), False), values - field[at], check_finite=False)
            # Kriging all cells is one convolution of the dual weights with the covariance.
            field += self._filter(impulses, self._amplitude**2)
        return field

    def _filter(self, signal: Array, gain: Array) -> Array:
        nz, ny, nx = self._shape
        filtered: Array = fft.irfftn(fft.rfftn(signal) * gain, self._padded, overwrite_x=True)
        return filtered[:nz, :ny, :nx]

    def _factor(self, cells: Array) -> Array:
        """The Cholesky factor of the data's covariance; realizations mostly ask for the same ones."""
        if len(cells) > MOST_DATA:
            raise InputError(f"A field can honour {MOST_DATA:,} cells, not {len(cells):,}. Model each zone by itself.")
        if (factor := self._factors.get(key := cells.tobytes())) is None:
            matrix = np.array([self._covariance[tuple((cells - cell).T)] for cell in cells], float)
            factor = linalg.cholesky(matrix.T, overwrite_a=True, check_finite=False)
            if len(self._factors) < _FACTORS_KEPT:
                self._factors[key] = factor
        return factor


def _padded_length(cells: int, reach: float) -> int:
    padding = min(math.ceil(reach), 2 * cells)
    return int(fft.next_fast_len(max(cells, padding) + padding, real=True)) if cells > 1 else 1
