"""The model of one property in one facies of one zone, and how it is fitted to the wells."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from ...core import Array, Domain, Facies
from ...geostats.covariance import Covariance
from ...geostats.declustering import declustering_weights, mean_and_deviation
from ...geostats.score_model import Drawn, Fixed, GivenVariogram, ScoreModel, least_squares, standard_fit, worth_of
from ...geostats.transforms import SCORES, Scale, Transform, moments, own_quantiles
from ...geostats.trends import Covariate, Term, candidate_trends, sampled
from ...geostats.variogram_fit import Scales, VariogramFit, fit_variogram
from .distributions import as_typed, usual_spread, wide_prior
from .samples import Samples, Typed, Variable

Basis = Literal["wells", "other zones", "typed", "wide prior"]

# How far, in its own deviations, the mean of a facies may lie from that in other zones, or from a typed one.
_UNSAMPLED_DOUBT = 0.7
# A wide prior's scores have this spread within a realization. The rest of their variance lies between realizations.
_WIDE_PRIOR_SPREAD = 0.25
_ROUNDS_WITH_TREND = 4
_LEAST_WELLS_FOR_A_MAP = 4
_SMALL_SHIFT, _MOST_SHIFT = 0.3, 1.0
# How many times the greatest of a facies' values in the wells a logarithmic property may reach.
_OVER_WELLS = (2.5, 2.0, 1.6, 1.35, 1.15)
_TYPICAL = 1024
_RANKS = (np.arange(_TYPICAL) + 0.5) / _TYPICAL
# Normal deviates in two orders, for a driver and for its cloud. With the ranks they fill a cube evenly.
TYPICAL_DEVIATES = [special.ndtri(_RANKS)[np.arange(_TYPICAL) * stride % _TYPICAL] for stride in (397, 757)]


@dataclass(frozen=True, eq=False)
class Frame:
    """One zone, as all its rocks see it. ``azimuths`` are in degrees from J towards I."""

    domain: Domain
    scales: Scales
    covariates: tuple[Covariate, ...]
    secondary: Covariate | None
    azimuths: Array | None

    @cached_property
    def typical_cells(self) -> Array:
        """Active cells from all over the zone."""
        cells = np.random.default_rng(0).integers(self.domain.shape, size=(4 * _TYPICAL, 3))
        active = cells[self.domain.active[tuple(cells.T)]]
        return active[:_TYPICAL] if len(active) else np.argwhere(self.domain.active)[:_TYPICAL]


@dataclass(frozen=True, eq=False)
class Brief:
    """What is known of a rock before it is fitted. ``variogram`` is the user's, for offsets along I, J and K."""

    frame: Frame
    facies: Facies
    variable: Variable
    typed: Typed
    variogram: Covariance | None
    fixed: Fixed
    secondary_correlation: float | None = None

    @cached_property
    def in_zone(self) -> Samples:
        return self.variable.samples.within(self.frame.domain.zone)

    @cached_property
    def own(self) -> Samples:
        return self.in_zone.select(self.in_zone.facies == self.facies.code)

    @property
    def elsewhere(self) -> Samples:
        return self.variable.samples.select(self.variable.samples.facies == self.facies.code)

    def weights(self, covariance: Covariance | None = None) -> Array:
        """Of the rock's own samples. A well is crowded by its neighbours, whatever facies these have."""
        scales = self.frame.scales
        weights = declustering_weights(self.in_zone.cells, scales.cell_size, covariance or scales.usual)
        return weights[self.in_zone.facies == self.facies.code]


@dataclass(frozen=True, eq=False)
class Rock:
    """``samples`` are the wells', with declustering ``weights``. ``typical`` values are the ensemble's, near them."""

    facies: Facies
    basis: Basis
    samples: Samples
    weights: Array
    transform: Transform
    model: ScoreModel
    typical: Array

    @property
    def is_fitted(self) -> bool:
        """Whether its variogram is not the user's."""
        return isinstance(self.model.variogram, VariogramFit)


def fit_rock(brief: Brief) -> Rock:
    """A property that follows no other."""
    variable, own, typed = brief.variable, brief.own, brief.typed
    known = own if len(own.values) else brief.elsewhere
    scale, basis = Scale.of(known.values, logarithmic=variable.logarithmic), basis_of(brief, typed.mean is not None)
    scaled = scale.forward(known.values)
    spread = usual_spread(variable, float(scaled.mean())) if len(scaled) else 0.0
    if basis == "wells":
        quantiles, model = _fit_to_wells(brief, scaled, spread)
    else:
        quantiles = own_quantiles(scaled, np.ones(len(scaled)), spread) if len(scaled) else wide_prior(variable)
        model = unsampled_model(brief, basis)
    if typed.is_given and basis != "wide prior":
        quantiles = as_typed(variable, quantiles if len(scaled) else None, typed)
    return finished(brief, basis, Transform(scale.back(quantiles)), model)


def basis_of(brief: Brief, is_typed: bool) -> Basis:
    if len(brief.own.values):
        return "wells"
    return "typed" if is_typed else "other zones" if len(brief.elsewhere.values) else "wide prior"


def _fit_to_wells(brief: Brief, values: Array, spread: float) -> tuple[Array, ScoreModel]:
    """With trends, the transform and the trend are fitted in turn, so that a straight trend in the values stays one."""
    weights = brief.weights()
    scores = Transform(own_quantiles(values, weights, spread)).scores(values)
    model = fit_model(brief, np.ones(len(values), bool), scores, weights)
    terms, cells, weights = model.centre.terms, model.cells, model.weights
    if not terms:
        quantiles = own_quantiles(values, weights, spread)
        return quantiles, _with_doubt_of_shape(model, quantiles)
    fits = (standard_fit(terms, cells, weights, each) for each in (values, scores))
    centre = min(fits, key=lambda each: each.spread)
    for last in np.arange(_ROUNDS_WITH_TREND)[::-1] == 0:
        at_wells, in_zone = centre.trend_at(cells), centre.trend_at(brief.frame.typical_cells)
        beyond = max(in_zone.max() - at_wells.max(), at_wells.min() - in_zone.min(), 0)
        quantiles = own_quantiles(values, weights, spread, at_wells, beyond)
        if not last:
            centre = standard_fit(terms, cells, weights, Transform(quantiles).scores(values))
    return quantiles, _with_doubt_of_shape(replace(model, centre=centre), quantiles)


def fit_model(brief: Brief, rows: Array, scores: Array, weights: Array) -> ScoreModel:
    """The trends and variogram of the ``scores`` of those ``rows`` of the rock's samples, given first weights."""
    frame, cells = brief.frame, brief.own.cells[rows]
    varies = np.ptp(scores) > 1e-6
    calibrated = (frame.secondary,) if frame.secondary and brief.secondary_correlation is None else ()
    shows_a_map = _separate_wells(brief, rows, weights) >= _LEAST_WELLS_FOR_A_MAP
    covariates = (each for each in frame.covariates if shows_a_map or each.kind != "map")
    candidates = candidate_trends((*covariates, *calibrated) if varies else (), cells, weights)
    informative = slice(None) if varies else slice(0)
    data = (cells[informative], scores[informative], weights[informative])
    fitted, kept = fit_variogram(frame.scales, *data, candidates)
    variogram: VariogramFit | GivenVariogram = GivenVariogram(brief.variogram) if brief.variogram else fitted
    terms, weights = tuple(candidates.terms[each] for each in kept), brief.weights(variogram.centre)[rows]
    centre, estimator = standard_fit(terms, cells, weights, scores), least_squares(terms, cells, weights)
    worth = worth_of(cells, weights, frame.scales.cell_size, variogram.centre)
    return ScoreModel(cells, weights, centre, variogram, estimator, brief.fixed, *worth)


def _separate_wells(brief: Brief, rows: Array, weights: Array) -> float:
    """What the wells of those samples are worth. One that slants or runs level passes many columns, but is one."""
    layers = brief.own.cells[rows, 0]
    _, wells = np.unique(brief.own.wells[rows], return_inverse=True)
    by_layer = np.zeros((wells.max() + 1, layers.max() + 1))
    np.add.at(by_layer, (wells, layers), weights)
    worths = np.minimum(by_layer, 1).sum(axis=1) / np.count_nonzero(by_layer, axis=1)
    # Unnamed wells go by their columns, so only a layer tells how many they are.
    return float(min(worths.sum(), np.bincount(brief.in_zone.cells[:, 0]).max()))


def _with_doubt_of_shape(model: ScoreModel, quantiles: Array) -> ScoreModel:
    """A shift and a stretch of the scores are only part of how a mean can be off, if the rock has two peaks, say.

    The rest lies in the Hermite terms beyond the second. They are nearly uncorrelated between samples, as squares are.
    """
    mean, deviation = moments(quantiles)
    if deviation < 1e-9:
        return model
    standard = (quantiles - mean) / deviation
    linear, square = moments(standard * SCORES)[0] ** 2, moments(standard * SCORES**2)[0] ** 2 / 2
    return replace(model, mean_doubt=max(1 - linear - square, 0) / max(linear, 0.1) / model.freedom)


def unsampled_model(brief: Brief, basis: Basis) -> ScoreModel:
    """No trend and the prior's variogram. The mean is in doubt, if there are wells at all."""
    frame, cells, none = brief.frame, np.empty((0, 3), np.int64), np.empty(0)
    prior, _ = fit_variogram(frame.scales, cells, none, none, candidate_trends((), cells, none))
    variogram: VariogramFit | GivenVariogram = GivenVariogram(brief.variogram) if brief.variogram else prior
    spread = _WIDE_PRIOR_SPREAD if basis == "wide prior" else 1.0
    doubt = 1 - spread**2 if basis == "wide prior" else _UNSAMPLED_DOUBT**2
    centre, estimator = Drawn((), np.zeros(1), spread), np.empty((1, 0))
    return ScoreModel(cells, none, centre, variogram, estimator, brief.fixed, mean_doubt=doubt)


class Porosities(NamedTuple):
    """Even samples of a cloud's driver: ``typical`` of the ensemble, as ``logged``, and where ``cored``."""

    typical: Array
    logged: Array
    cored: Array


def even_rows(weights: Array) -> Array:
    """As many as there are typical values, each as often as its weight asks."""
    return np.searchsorted(np.cumsum(weights) / weights.sum(), _RANKS)


def finished(
    brief: Brief, basis: Basis, unbounded: Transform, model: ScoreModel, porosities: Porosities | None = None
) -> Rock:
    """The rock within its bounds, and centred. A cloud needs its ``porosities``."""
    frame, own, variable = brief.frame, brief.own, brief.variable
    driver = porosities.typical if porosities else None
    weights = model.weights if model.weights.all() else brief.weights(model.variogram.centre)
    if brief.typed.mean is not None:
        model = model.shifted(-model.centre.trend_at(frame.typical_cells).mean())
    scores = _typical_scores(model, TYPICAL_DEVIATES[driver is not None])
    transforms = (unbounded.within(*each, gently=variable.logarithmic) for each in _bounds(brief, basis))
    transform = next(transforms)
    if basis == "wells" and not brief.typed.is_given:
        # Drawing a mean and a spread widens the ensemble's histogram, which would lift the mean of a skewed property.
        # The scores are shifted until it is the wells' again. Where a small shift is not enough, the tail is cut first.
        wanted = mean_and_deviation(own.values, model.weights)[0]
        if porosities and (at_cores := transform.values(scores, porosities.cored).mean()):
            # Cores may come from better or worse rock than the logs find.
            wanted *= float(transform.values(scores, porosities.logged).mean() / at_cores)
        for shorter in transforms:
            if transform.values(scores - _SMALL_SHIFT, driver).mean() <= wanted:
                break
            transform = shorter
        shifts = np.linspace(-_MOST_SHIFT, _MOST_SHIFT, 11)
        means = [transform.values(scores + shift, driver).mean(dtype=float) for shift in shifts]
        shift = float(np.interp(wanted, means, shifts)) if means[-1] > means[0] else 0.0
        model, scores = model.shifted(shift), scores + shift
    if frame.secondary and brief.secondary_correlation is not None:
        values = sampled(frame.secondary.values, frame.typical_cells)
        if term := Term.of(frame.secondary, values, np.ones(len(values))):
            model = model.following(term, brief.secondary_correlation)
    return Rock(brief.facies, basis, own, weights, transform, model, transform.values(scores, driver))


def _bounds(brief: Brief, basis: Basis) -> list[tuple[float, float]]:
    """What the quantity allows. A logarithmic one that is not typed also stays near the wells, less or more closely."""
    variable, (least, most) = brief.variable, brief.variable.valid
    values = {"wells": brief.own, "other zones": brief.elsewhere}.get(basis, variable.samples).values
    if not (variable.logarithmic and len(values)) or (brief.typed.is_given and basis != "wide prior"):
        return [(least, most)]
    least = least if basis == "wide prior" else max(least, float(values.min()) / 10)
    return [(least, min(most, float(values.max()) * factor)) for factor in _OVER_WELLS]


def _typical_scores(model: ScoreModel, deviates: Array) -> Array:
    """An even sample of the ensemble's scores, at places like the wells'."""
    cells = model.cells[even_rows(model.weights)] if model.weights.any() else None
    variance = np.square(model.centre.spread if cells is None else model.centre.spread_at(cells))
    if not model.fixed.distributions:
        variance = variance * model.inflation + model.mean_doubt
    return np.asarray((0 if cells is None else model.centre.trend_at(cells)) + np.sqrt(variance) * deviates)
