"""The normal scores of one property in one rock: a mean, trends and a correlated residual, with the doubt about each.

The centre is the declustered least-squares fit to the wells. How far it may be off follows from the covariance at these
very wells, as in a spatial bootstrap: with an estimator M and a correlation matrix C, the variance of the coefficients
is M C M' times the residual's. So a well counts as one correlated sample, and a cluster as little more than one well.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from ..core import Array
from .covariance import Covariance
from .declustering import mean_and_deviation
from .trends import Term
from .variogram_fit import VariogramFit

# The deviation of the logarithm of a range about one that the user gave.
_GIVEN_RANGE_SPREAD = 0.25
# The wells' own variance is taken to be at least this share of the rock's.
_LEAST_SEEN = 0.3
_LEAST_SPREAD = 0.01
_PRIOR_FREEDOM = 3
_MOST_FOR_FREEDOM = 300


class Fixed(NamedTuple):
    """What all realizations share, instead of drawing their own."""

    distributions: bool = False
    trends: bool = False
    ranges: bool = False


@dataclass(frozen=True)
class GivenVariogram:
    """The user's covariance, about whose ranges realizations vary."""

    centre: Covariance

    def draw(self, vertical_rank: float, lateral_rank: float) -> Covariance:
        upward, sideways = np.exp(_GIVEN_RANGE_SPREAD * special.ndtri([vertical_rank, lateral_rank])).tolist()
        return self.centre.stretched(sideways, sideways, upward)


class Drawn(NamedTuple):
    """One realization's scores are ``coefficients[0]``, plus a slope for each term, plus ``spread`` times a field.

    Where a term is missing, as in a gap of a seismic cube, the field takes its share of the variance too.
    """

    terms: tuple[Term, ...]
    coefficients: Array
    spread: float

    def trend_at(self, cells: Array) -> Array:
        return design(self.terms, cells) @ self.coefficients

    def spread_at(self, cells: Array) -> Array:
        return self._spread_with(term.is_missing_at(cells) for term in self.terms)

    def _spread_with(self, missing: Iterable[Array]) -> Array:
        gaps = (slope**2 * each for slope, each in zip(self.coefficients[1:], missing, strict=True) if each.any())
        return np.asarray(np.sqrt(sum(gaps, self.spread**2)))

    def turn_into_scores(self, scores: Array) -> None:
        """From a standard field on the zone's cells, in place."""
        scores *= self._spread_with(np.isnan(term.covariate.values) for term in self.terms).astype(np.float32)
        scores += np.float32(self.coefficients[0])
        for term, slope in zip(self.terms, self.coefficients[1:], strict=True):
            scores += np.float32(slope) * term.on_grid()

    @property
    def deviation(self) -> float:
        """Roughly that of the scores among the wells, trends included."""
        return float(np.sqrt(self.spread**2 + self.coefficients[1:] @ self.coefficients[1:]))


@dataclass(frozen=True, eq=False)
class ScoreModel:
    """The scores' ``centre`` and ``variogram``, and what is needed to draw about them.

    Attributes:
        cells: ``(n, 3)`` the wells' cells, with their declustering ``weights``. Those of weight 0 only condition.
        estimator: ``(coefficients, n)`` M, which gives the centre's coefficients from the scores.
        freedom: The degrees of freedom of the spread.
        inflation: The residual's variance over all realizations, over that among the wells.
        mean_doubt: A variance of the mean, beyond that which the cells leave.
    """

    cells: Array
    weights: Array
    centre: Drawn
    variogram: VariogramFit | GivenVariogram
    estimator: Array
    fixed: Fixed
    freedom: float = np.inf
    inflation: float = 1.0
    mean_doubt: float = 0.0

    def covariance(self, vertical_rank: float, lateral_rank: float) -> Covariance:
        return self.variogram.centre if self.fixed.ranges else self.variogram.draw(vertical_rank, lateral_rank)

    def draw(self, ranks: Array, times_correlation: Callable[[Array], Array] | None) -> Drawn:
        """``ranks`` from 0 to 1 are for the spread and for each coefficient."""
        errors, seen = self._errors(times_correlation)
        spread = self.centre.spread
        if not self.fixed.distributions:
            chi_square = special.chdtri(self.freedom, ranks[0]) / self.freedom if self.freedom < np.inf else 1.0
            spread /= float(np.sqrt(seen * chi_square))
        errors[0, 0] += self.mean_doubt / self.centre.spread**2
        deviates = np.linalg.cholesky(errors + 1e-12 * np.eye(len(errors))) @ special.ndtri(ranks[1 : len(errors) + 1])
        deviates[0] *= not self.fixed.distributions
        deviates[1:] *= not self.fixed.trends
        return Drawn(self.centre.terms, self.centre.coefficients + spread * deviates, spread)

    def _errors(self, times_correlation: Callable[[Array], Array] | None) -> tuple[Array, float]:
        """M C M', and the share of the residual's variance that is left among the wells after the fit."""
        count = len(self.centre.coefficients)
        if times_correlation is None or not self.weights.any():
            return np.zeros((count, count)), 1.0
        errors = self.estimator @ np.column_stack([times_correlation(row) for row in self.estimator])
        terms = design(self.centre.terms, self.cells)
        explained = np.trace(errors @ (terms.T * self.weights) @ terms) / self.weights.sum()
        return (errors + errors.T) / 2, max(1 - float(explained), _LEAST_SEEN)

    def shifted(self, by: float) -> "ScoreModel":
        coefficients = self.centre.coefficients + by * (np.arange(len(self.centre.coefficients)) == 0)
        return replace(self, centre=self.centre._replace(coefficients=coefficients))

    def following(self, term: Term, correlation: float) -> "ScoreModel":
        """With a residual that has this correlation with one more term."""
        terms, coefficients, spread = self.centre
        rest = spread * float(np.sqrt(1 - correlation**2))
        centre = Drawn((*terms, term), np.r_[coefficients, spread * correlation], rest)
        return replace(self, centre=centre, estimator=np.pad(self.estimator, ((0, 1), (0, 0))))

    def among(self, cells: Array, own: Array) -> "ScoreModel":
        """Conditioned on more ``cells``, among which the mask ``own`` marks the present ones."""
        weights, estimator = np.zeros(len(cells)), np.zeros((len(self.estimator), len(cells)))
        weights[own], estimator[:, own] = self.weights, self.estimator
        return replace(self, cells=cells, weights=weights, estimator=estimator)


def design(terms: tuple[Term, ...], cells: Array) -> Array:
    """``(n, 1 + terms)`` ones, and each term's values."""
    return np.column_stack([np.ones(len(cells)), *(term.at(cells) for term in terms)])


def least_squares(terms: tuple[Term, ...], cells: Array, weights: Array) -> Array:
    """The estimator M."""
    columns = design(terms, cells)
    weighted = columns.T * weights
    return np.asarray(np.linalg.pinv(weighted @ columns, hermitian=True) @ weighted)


def standard_fit(terms: tuple[Term, ...], cells: Array, weights: Array, scores: Array) -> Drawn:
    """The trend and spread of the scores, once these have mean 0 and variance 1."""
    mean, deviation = mean_and_deviation(scores, weights)
    standard = (scores - mean) / max(deviation, 1e-12)
    coefficients = least_squares(terms, cells, weights) @ standard
    if not terms:
        return Drawn(terms, coefficients, 1.0)
    covered = ~np.any([term.is_missing_at(cells) for term in terms], axis=0)
    residuals = standard - design(terms, cells) @ coefficients
    return Drawn(terms, coefficients, max(mean_and_deviation(residuals, weights * covered)[1], _LEAST_SPREAD))


class Worth(NamedTuple):
    """As ``ScoreModel`` has them."""

    freedom: float
    inflation: float


def worth_of(cells: Array, weights: Array, cell_size: tuple[float, float, float], covariance: Covariance) -> Worth:
    """Satterthwaite's degrees of freedom of the weighted variance, under that covariance. Of many cells, from some."""
    step = -(-len(cells) // _MOST_FOR_FREEDOM)
    some = np.sort(np.random.default_rng(0).permutation(len(cells))[::step])
    points, shares = cells[some, ::-1] * cell_size, weights[some] / weights[some].sum()
    correlation = covariance.between(points, points)
    of_mean = float(shares @ correlation @ shares)
    about_mean = shares[:, None] * (correlation - shares @ correlation)
    own = float(np.trace(about_mean) ** 2 / max(np.sum(about_mean * about_mean.T), 1e-12))
    freedom = own + _PRIOR_FREEDOM
    return Worth(freedom, (1 + of_mean) / max(1 - of_mean, _LEAST_SEEN) * freedom / (freedom - 2))
