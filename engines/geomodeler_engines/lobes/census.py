"""What the rules produce when no well steers them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .raster import bounding_surfaces, grid_columns, rasterise
from .rules import Basin, Floats, Rules
from .stacking import stack_lobes

COLUMNS = 16
LOBES_WANTED = 2000
LEVELS = np.linspace(0, 1, 101)


class Census(NamedTuple):
    """Statistics of unconditional models with a given number of layers.

    ``layer_means`` runs from the top down, ``quantiles`` are at ``LEVELS``, ``lobes`` is the most
    that one model needed, and ``arrival_rate`` is lobes per map node per metre of aggradation.
    """

    layer_means: Floats
    spread: float
    quantiles: Floats
    lobes: int
    arrival_rate: float


def take_census(rules: Rules, basin: Basin, layers: int, check: Callable[[], None] = lambda: None) -> Census:
    """Sample a few models. The seed is fixed, so the census is a property of the rules alone."""
    rng = np.random.default_rng(0)
    columns = grid_columns(basin, (layers, COLUMNS, COLUMNS))
    samples, counts, rise = [], [], 0.0
    while sum(counts) < LOBES_WANTED and len(counts) < 64:
        events = stack_lobes(rules, basin, rng, check)
        samples.append(rasterise(rules, basin, events, columns, check=check).quality)
        floor, top = bounding_surfaces(rules, basin, events, columns, np.array([0, len(events)]), check)
        counts.append(len(events))
        rise += float(np.mean(top - floor))
    quality = np.concatenate(samples, axis=1).astype(float)
    rate = sum(counts) / basin.floor.size / rise
    return Census(quality.mean(1), max(float(quality.std()), 0.01), np.quantile(quality, LEVELS), max(counts), rate)
