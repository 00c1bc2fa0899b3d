"""Permeability as a cloud about a curve of porosity: the wells' own, a typed one, or a prior."""

import numpy as np

from ...core import Array
from ...geostats.cloud import ROWS, Cloud, fit_cloud
from ...geostats.declustering import mean_and_deviation
from ...geostats.score_model import ScoreModel
from ...geostats.transforms import SCORES, Scale, Transform, moments, own_quantiles
from .distributions import USUAL_DECADES
from .rocks import Brief, Porosities, Rock, basis_of, even_rows, finished, fit_model, unsampled_model
from .samples import Samples, Typed

_LEAST_PAIRS = 5
_USUAL_CORRELATION = 0.8
# A wide prior's curve rises from so many decades of mD at no porosity, and lies within about a decade of that.
_TIGHT_DECADES, _USUAL_SLOPE = -3.0, 18.0


def fit_permeability(brief: Brief, porosity: Rock, porosity_logs: Samples) -> Rock:
    """``porosity`` is the same rock's, and ``porosity_logs`` are those of the whole grid."""
    variable, typed = brief.variable, brief.typed
    basis = basis_of(brief, typed.mean is not None)
    known = brief.own if basis == "wells" else brief.elsewhere
    pores = (porosity.samples if basis == "wells" else porosity_logs).values_at(known.cells)
    scale, paired = Scale.of(known.values, logarithmic=variable.logarithmic), ~np.isnan(pores)
    decades = scale.forward(known.values)
    rows = _rows(porosity, pores[paired])
    has_cloud = paired.sum() >= _LEAST_PAIRS and np.ptp(decades) > 0

    def cloud_with(weights: Array) -> Cloud:
        if has_cloud:
            return fit_cloud(pores[paired], decades[paired], weights[paired], rows, USUAL_DECADES / 2)
        own = moments(own_quantiles(decades, weights, USUAL_DECADES)) if len(decades) else (0.0, USUAL_DECADES)
        return _correlated(porosity, rows, *own, _USUAL_CORRELATION)

    def as_transform(cloud: Cloud) -> Transform:
        return Transform(scale.back(cloud.curve[:, None] + cloud.scatter), (rows[0], rows[-1]))

    if basis == "wells":
        weights = brief.weights()
        if has_cloud:
            scores = as_transform(cloud_with(weights)).scores(known.values[paired], pores[paired])
            model = fit_model(brief, paired, scores, weights[paired]).among(known.cells, paired)
        else:
            model = _model_without_cloud(brief, decades, weights)
        cloud = cloud_with(model.weights)
    else:
        model = unsampled_model(brief, basis)
        cloud = _wide_prior(brief, rows, porosity_logs) if basis == "wide prior" else cloud_with(np.ones(len(decades)))
    if typed.is_given and basis != "wide prior":
        cloud = _as_typed(cloud, porosity, rows, typed)
    return finished(brief, basis, as_transform(cloud), model, _porosities(porosity, brief.own, model))


def _porosities(porosity: Rock, own: Samples, model: ScoreModel) -> Porosities:
    at_cores, typical = porosity.samples.values_at(own.cells), porosity.typical
    weights = np.where(np.isnan(at_cores), 0, model.weights)
    if np.count_nonzero(weights) in (0, len(porosity.weights)):
        return Porosities(typical, typical, typical)
    return Porosities(typical, porosity.samples.values[even_rows(porosity.weights)], at_cores[even_rows(weights)])


def _rows(porosity: Rock, at_wells: Array) -> Array:
    """Evenly over the porosities that the rock can have."""
    likely = np.r_[porosity.transform.values(np.array([-4.5, 4.5])), at_wells]
    return np.linspace(likely.min(), max(likely.max(), likely.min() + 1e-6), ROWS)


def _model_without_cloud(brief: Brief, decades: Array, weights: Array) -> ScoreModel:
    scores = Transform(own_quantiles(decades, weights, USUAL_DECADES)).scores(decades)
    return fit_model(brief, np.ones(len(decades), bool), scores, weights)


def _correlated(porosity: Rock, rows: Array, mean: float, spread: float, correlation: float) -> Cloud:
    """Lognormal, with that correlation between its logarithm and the normal scores of porosity."""
    correlation *= not porosity.transform.is_certain
    scatter = spread * np.sqrt(1 - correlation**2) * SCORES
    return Cloud(mean + spread * correlation * porosity.transform.scores(rows), np.tile(scatter, (ROWS, 1)))


def _statistics(cloud: Cloud, porosity: Rock, rows: Array) -> tuple[float, float, float]:
    """The mean of log10 permeability, and the deviations of its curve (negative if that falls) and its scatter."""
    pores = porosity.transform.quantiles[0]
    curve = np.interp(pores, rows, cloud.curve)
    scatter = np.interp(pores, rows, [moments(each)[1] for each in cloud.scatter])
    mean, of_curve = moments(curve)
    rising = moments((curve - mean) * SCORES)[0] >= 0
    return mean, of_curve if rising else -of_curve, float(np.sqrt(moments(scatter**2)[0]))


def _as_typed(cloud: Cloud, porosity: Rock, rows: Array, typed: Typed) -> Cloud:
    """The same shapes of curve and scatter, with the typed geometric mean, spread and correlation."""
    own_mean, of_curve, of_scatter = _statistics(cloud, porosity, rows)
    own_spread = float(np.hypot(of_curve, of_scatter))
    mean = own_mean if typed.mean is None else float(np.log10(typed.mean))
    spread = own_spread if typed.spread is None else typed.spread
    correlation = of_curve / max(own_spread, 1e-9) if typed.correlation is None else typed.correlation
    if min(abs(of_curve), of_scatter) < 1e-6:
        return _correlated(porosity, rows, mean, spread, correlation)
    curve = mean + (cloud.curve - own_mean) * spread * correlation / of_curve
    return Cloud(curve, cloud.scatter * spread * np.sqrt(1 - correlation**2) / of_scatter)


def _wide_prior(brief: Brief, rows: Array, porosity_logs: Samples) -> Cloud:
    """A straight curve from tight rock through the wells' average rock."""
    samples, slope = brief.variable.samples, _USUAL_SLOPE
    pores = porosity_logs.values_at(samples.cells)
    if (usable := (pores > 0) & (samples.values > 10**_TIGHT_DECADES)).any():
        above_tight = np.log10(samples.values[usable]) - _TIGHT_DECADES
        slope = mean_and_deviation(above_tight / pores[usable], pores[usable] ** 2)[0]
    return Cloud(_TIGHT_DECADES + slope * rows, np.tile(SCORES, (ROWS, 1)))
