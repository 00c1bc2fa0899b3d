"""The distribution of a property in one rock, at the normal scores SCORES: the wells' own, a typed one, or a prior."""

import numpy as np
from scipy import special

from ...core import POROSITY, Array, InputError
from ...geostats.transforms import SCORES, Scale, moments
from .samples import Typed, Variable

# The spreads of a facies where nothing says otherwise: of porosity over its mean, and of a logarithm in decades.
USUAL_VARIATION, USUAL_DECADES = 0.12, 0.3
_BEST_POROSITY = 0.35


def usual_spread(variable: Variable, mean: float) -> float:
    """On the variable's scale."""
    if variable.logarithmic:
        return USUAL_DECADES
    if variable.quantity in POROSITY or len(variable.samples.values) < 2:
        return USUAL_VARIATION * abs(mean)
    return float(variable.samples.values.std()) / 2


def as_typed(variable: Variable, own: Array | None, typed: Typed) -> Array:
    """The wells' ``own`` distribution, moved and stretched to the typed values, on the variable's scale.

    A fraction that has none, or that would be pushed past 0 or 1, follows a beta distribution.
    """
    own_mean, own_spread = (0.0, 0.0) if own is None else moments(own)
    mean = own_mean if typed.mean is None else float(np.log10(typed.mean)) if variable.logarithmic else typed.mean
    spread = typed.spread
    if spread is None:
        fraction = variable.unit == "v/v" and own_mean > 0
        spread = own_spread * (min(1, mean / own_mean) if fraction else 1) or usual_spread(variable, mean)
    shape = SCORES if own is None or own_spread < 1e-9 else (own - own_mean) / own_spread
    moved = mean + spread * shape
    likely = moved[np.abs(SCORES) < 2.5]
    if variable.unit == "v/v" and (shape is SCORES or likely.min() < 0 or likely.max() > 1):
        return _beta(variable, mean, spread)
    return np.asarray(moved)


def _beta(variable: Variable, mean: float, spread: float) -> Array:
    if spread == 0 or mean == 0:
        return np.full(len(SCORES), mean)
    if spread**2 >= mean * (1 - mean):
        raise InputError(f"A {variable.title} of {mean:g} cannot have a spread of {spread:g}. Lower it.")
    concentration = mean * (1 - mean) / spread**2 - 1
    return np.asarray(special.betaincinv(mean * concentration, (1 - mean) * concentration, special.ndtr(SCORES)))


def wide_prior(variable: Variable) -> Array:
    """Even, on the variable's scale, over all that rock may have: for porosity from none to a good sand's."""
    values = variable.samples.values
    if variable.quantity in POROSITY:
        least, most = 0.0, max(_BEST_POROSITY, values.max(initial=0))
    elif variable.unit == "v/v":
        least, most = 0.0, 1.0
    else:
        scaled = Scale.of(values, logarithmic=variable.logarithmic).forward(values)
        least, most = (scaled.min(), scaled.max()) if len(values) else (-3.0, 3.0)
    return np.asarray(least + (most - least) * special.ndtr(SCORES))
