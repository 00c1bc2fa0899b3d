"""Trends: what the mean of a property may follow within a zone."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ..core import Array, Domain
from .declustering import mean_and_deviation

TrendKind = Literal["vertical", "depth", "map", "secondary"]

_LEAST_SAMPLES = 10
_ALIKE = 0.995
# A trend goes on beyond the wells for so many times the span that they sample, and is level after that.
_EXTRAPOLATION = 1.5


class Covariate(NamedTuple):
    """``values`` broadcast to the zone's cells. ``title`` completes the name of its slope, as in "trend with depth"."""

    kind: TrendKind
    title: str
    values: Array


def zone_covariates(domain: Domain) -> tuple[Covariate, ...]:
    """Position in the zone and its square, depth, and the two directions of the map."""
    layers, rows, columns = (np.linspace(-1, 1, count, dtype=np.float32) for count in domain.shape)
    depths = domain.grid.depths()[domain.layers]
    level = depths.strides[1:] == (0, 0)
    return (
        Covariate("vertical", "down the zone", layers[:, None, None]),
        Covariate("vertical", "towards the top and base", layers[:, None, None] ** 2),
        *([] if level else [Covariate("depth", "with depth", depths.astype(np.float32))]),
        Covariate("map", "along I", columns[None, None]),
        Covariate("map", "along J", rows[None, :, None]),
    )


def sampled(values: Array, cells: Array) -> Array:
    """The values of a broadcast cube at ``cells`` ``(n, 3)``."""
    return np.asarray(values[tuple((cells * (np.array(values.shape) > 1)).T)], float)


@dataclass(frozen=True, eq=False)
class Term:
    """A covariate with mean 0 and deviation 1 among the wells' cells. It is 0 where the covariate is missing."""

    covariate: Covariate
    centre: float
    scale: float
    limits: tuple[float, float]

    @classmethod
    def of(cls, covariate: Covariate, values: Array, weights: Array) -> "Term | None":
        """From the covariate's values at the wells; None if it does not vary among them."""
        known = ~np.isnan(values)
        if not known.any() or not (span := float(np.ptp(values[known]))) > 1e-6 * np.abs(values[known]).max():
            return None
        limits = (values[known].min() - _EXTRAPOLATION * span, values[known].max() + _EXTRAPOLATION * span)
        return cls(covariate, *mean_and_deviation(values[known], weights[known]), (float(limits[0]), float(limits[1])))

    def at(self, cells: Array) -> Array:
        return self._standard(sampled(self.covariate.values, cells))

    def is_missing_at(self, cells: Array) -> Array:
        return np.asarray(np.isnan(sampled(self.covariate.values, cells)))

    def on_grid(self) -> Array:
        return self._standard(self.covariate.values)

    def _standard(self, values: Array) -> Array:
        standard = (np.clip(values, *self.limits) - self.centre) / self.scale
        standard[np.isnan(standard)] = 0
        return np.asarray(standard)


class Candidates(NamedTuple):
    """The terms that the wells could show, and the sets of them to choose among, by position."""

    terms: tuple[Term, ...]
    choices: tuple[tuple[int, ...], ...]

    def trends_in(self, choice: tuple[int, ...]) -> int:
        """How many trends a choice claims. The two directions of the map are one, and a secondary variable is given."""
        kinds = [self.terms[position].covariate.kind for position in choice]
        return kinds.count("vertical") + kinds.count("depth") + ("map" in kinds)


def candidate_trends(covariates: tuple[Covariate, ...], cells: Array, weights: Array) -> Candidates:
    """Those that enough cells sample, and that the earlier ones do not already explain. A secondary is in every set."""
    if not len(cells):
        return Candidates((), ((),))
    terms: list[Term] = []
    basis = np.ones((len(cells), 1)) / np.sqrt(len(cells))
    for covariate in sorted(covariates, key=lambda each: each.kind != "secondary"):
        at_wells = sampled(covariate.values, cells)
        least = _LEAST_SAMPLES / 2 if covariate.kind == "secondary" else _LEAST_SAMPLES
        if np.count_nonzero(~np.isnan(at_wells)) < least or (term := Term.of(covariate, at_wells, weights)) is None:
            continue
        values = term.at(cells)
        novel = values - basis @ (values @ basis)
        if novel @ novel > (1 - _ALIKE**2) * len(cells) * values.var():
            terms.append(term)
            basis = np.column_stack([basis, novel / np.linalg.norm(novel)])
    kinds = ("secondary", "vertical", "depth", "map")
    secondary, vertical, depth, on_map = (
        tuple(position for position, term in enumerate(terms) if term.covariate.kind == kind) for kind in kinds
    )
    options = product([(), vertical[:1], vertical], [(), depth], [(), on_map])
    return Candidates(tuple(terms), tuple(dict.fromkeys(sum(option, secondary) for option in options)))
