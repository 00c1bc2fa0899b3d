"""Transforms between normal scores and the values of a property."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from scipy import special

from ..core import Array
from .declustering import mean_and_deviation, ranked

SCORES = np.linspace(-6, 6, 241)
# A value beyond a distribution, as a well's may be beyond a typed one, gets a score no further out than this.
_MOST_SCORE = 4.5
# Tails level off at about this score.
_TAIL_SCORE = 3.5
# The shape of so many values is trusted by half. The other half is a normal distribution.
_FEW_VALUES = 6
# A lesser share of that is left out where values pile up at an end, as at 0 and 1, so that they stay exact.
_SLIGHT_DOUBT = 0.01


class Scale(NamedTuple):
    """Where a property's values are evenly spread: as they are, or as log10(value + offset), which admits zeros."""

    logarithmic: bool
    offset: float

    @classmethod
    def of(cls, values: Array, *, logarithmic: bool) -> "Scale":
        positive = values[values > 0]
        least = float(positive.min()) if len(positive) else 1e-3
        return cls(logarithmic, least / 10 if len(positive) < len(values) else 0.0)

    def forward(self, values: Array) -> Array:
        return np.log10(np.maximum(values + self.offset, 1e-30)) if self.logarithmic else values

    def back(self, scaled: Array) -> Array:
        return np.maximum(10 ** np.minimum(scaled, 30) - self.offset, 0) if self.logarithmic else scaled


@dataclass(frozen=True, eq=False)
class Transform:
    """The values at the normal scores SCORES.

    ``quantiles`` has one row. For a cloud transform it has a row for each of evenly spaced values of a ``driver``, as
    permeability has for porosity, from ``span[0]`` to ``span[1]``. Between entries it is linear, and beyond them level.
    """

    quantiles: Array
    span: tuple[float, float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        object.__setattr__(self, "quantiles", np.array(self.quantiles, np.float32, ndmin=2, order="C"))

    @property
    def is_certain(self) -> bool:
        """Whether the score makes no difference."""
        return bool((self.quantiles[:, 0] == self.quantiles[:, -1]).all())

    def values(self, scores: Array, driver: Array | None = None) -> Array:
        values = np.empty(scores.shape, np.float32)
        flat = [np.array(each, np.float32, order="C") for each in (scores, driver) if each is not None]
        self.fill(values, np.arange(scores.size), flat[0], flat[-1])
        return values

    def fill(self, values: Array, cells: Array, scores: Array, driver: Array | None = None) -> None:
        """Write into ``values`` at the flat indices ``cells``. The three arrays are float32, C-ordered and alike."""
        driver = scores if driver is None else driver
        _fill(values.ravel(), cells.view(np.uintp), scores.ravel(), driver.ravel(), self.quantiles, *self._rows)

    def scores(self, values: Array, driver: Array | None = None) -> Array:
        """The inverse of ``values``. Tied values get the score that has half of their share on each side."""
        values = np.array(values, np.float32)
        ends = _score_ends(
            values, values if driver is None else np.array(driver, np.float32), self.quantiles, *self._rows
        )
        return np.clip(special.ndtri(special.ndtr(ends).mean(axis=1)), -_MOST_SCORE, _MOST_SCORE)

    def within(self, least: float, most: float, *, gently: bool) -> "Transform":
        """Cut off at the limits. ``gently``, positive values level off towards ``most`` and do not pile up there."""
        quantiles = self.quantiles.astype(float)
        if gently and most > 0 and not self.is_certain:
            quantiles = _levelled(quantiles, most)
        return replace(self, quantiles=np.clip(quantiles, least, most))

    @property
    def _rows(self) -> tuple[np.float32, np.float32]:
        """The driver at the first row, and the rows per unit of it."""
        first, last = self.span
        return np.float32(first), np.float32((len(self.quantiles) - 1) / max(last - first, 1e-12))


def own_quantiles(
    values: Array, weights: Array, usual_spread: float, trend: Array | None = None, beyond: float = 0.0
) -> Array:
    """The weighted values' own distribution at SCORES, with tails that level off a little past their extremes.

    Few values say little of a shape or a spread, so these lean towards a normal distribution with the ``usual_spread``.
    With a ``trend`` in the scores of these values, a score is that trend plus a normal residual, and the two have
    variance 1. The tails then reach ``beyond`` further in score, as the trend does away from the wells.
    """
    mean, deviation = mean_and_deviation(values, weights)
    if len(values) > 2 and np.ptp(values) == 0:
        return np.full(len(SCORES), values[0])
    ordered, shares = ranked(values, weights)
    scores = special.ndtri(shares) if trend is None else _scores_about(trend, weights, shares)
    quantiles = np.interp(SCORES, scores, ordered)
    for side, end in ((-1, scores[0]), (1, scores[-1])):
        outer_slope = abs(np.interp(end, scores, ordered) - np.interp(end - side, scores, ordered))
        length = max(_TAIL_SCORE - side * end, 0.3) + beyond
        past = np.maximum(side * (SCORES - end), 0)
        quantiles += side * min(outer_slope, 1.5 * deviation) * _levelled(past, length)
    spread = np.sqrt((len(values) * deviation**2 + usual_spread**2) / len(values))
    normal = mean + spread * _levelled(SCORES, _TAIL_SCORE + beyond)
    doubt = 1 / (1 + (len(values) / _FEW_VALUES) ** 3)
    if doubt < _SLIGHT_DOUBT and (ordered[0] == ordered[1] or ordered[-2] == ordered[-1]):
        return np.asarray(quantiles)
    return np.asarray((1 - doubt) * quantiles + doubt * normal)


def moments(quantiles: Array) -> tuple[float, float]:
    """The mean and standard deviation of a distribution given at SCORES."""
    return mean_and_deviation(quantiles, np.exp(-(SCORES**2) / 2))


def _levelled(distance: Array, length: float) -> Array:
    """The distance itself while it is short, and never more than ``length``."""
    return np.asarray(distance / (1 + (distance / length) ** 6) ** (1 / 6))


def _scores_about(trend: Array, weights: Array, shares: Array) -> Array:
    """The quantiles of the trend plus a normal residual."""
    residual = np.sqrt(max(1 - mean_and_deviation(trend, weights)[1] ** 2, 1e-4))
    ordered, below = ranked(trend, weights)
    typical = np.interp((np.arange(50) + 0.5) / 50, below, ordered)
    cumulative = special.ndtr((SCORES[:, None] - typical) / residual).mean(axis=1)
    return np.asarray(np.interp(special.ndtri(shares), special.ndtri(cumulative.clip(1e-15, 1 - 1e-15)), SCORES))


_FIRST, _PER_SCORE = np.float32(SCORES[0]), np.float32(1 / (SCORES[1] - SCORES[0]))


@njit(nogil=True, cache=True, inline="always")
def _between_entries(position: Any, count: int) -> tuple[Any, Any, Any]:
    """The two entries about a float32 position, and how far it lies from the first towards the second.

    They are unsigned, which spares the kernels a check for counting from the end.
    """
    position = min(position, np.float32(count - 1)) if position > 0 else np.float32(0)
    below: Any = np.uint32(position)
    return below, np.uint32(min(below + 1, count - 1)), position - np.float32(below)


@njit(nogil=True, cache=True, fastmath={"contract"})
def _fill(
    values: Array, cells: Array, scores: Array, driver: Array, table: Array, first_row: Any, rows_per_unit: Any
) -> None:
    for cell in cells:
        left, right, across = _between_entries((scores[cell] - _FIRST) * _PER_SCORE, table.shape[1])
        if len(table) == 1:
            values[cell] = table[0, left] + across * (table[0, right] - table[0, left])
            continue
        low, high, up = _between_entries((driver[cell] - first_row) * rows_per_unit, len(table))
        lower = table[low, left] + across * (table[low, right] - table[low, left])
        upper = table[high, left] + across * (table[high, right] - table[high, left])
        values[cell] = lower + up * (upper - lower)


@njit(nogil=True, cache=True)
def _score_ends(values: Array, driver: Array, table: Array, first_row: Any, rows_per_unit: Any) -> Array:
    """``(n, 2)`` the lowest and the highest score that give each value, by bisection."""
    ends = np.empty((len(values), 2))
    for datum in range(len(values)):
        low, high, up = _between_entries((driver[datum] - first_row) * rows_per_unit, len(table))
        for side in range(2):
            left, right, at_left, at_right = -1, table.shape[1], -np.inf, np.inf
            while right - left > 1:
                middle = (left + right) // 2
                entry = table[low, middle] + up * (table[high, middle] - table[low, middle])
                if entry < values[datum] or (side and entry == values[datum]):
                    left, at_left = middle, entry
                else:
                    right, at_right = middle, entry
            across = (values[datum] - at_left) / (at_right - at_left) if np.isfinite(at_right - at_left) else 0.5
            ends[datum, side] = _FIRST + (left + across) / _PER_SCORE
    return ends
