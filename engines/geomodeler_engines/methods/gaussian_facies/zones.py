"""The facies of one zone: their proportions, rule and ranges, and a realization of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core import Array, Context, Domain, FaciesTable, Placed
from ...geostats.covariance import Covariance, azimuth_on_grid
from ...geostats.declustering import declustering_weights
from ...geostats.proportion_draws import ProportionDraws, choose_doubt, proportion_draws
from ...geostats.proportions import Targets, make_targets
from ...geostats.score_model import GivenVariogram
from ...geostats.strata import stratified_ranks
from ...geostats.trends import candidate_trends, zone_covariates
from ...geostats.variogram_fit import Scales, fit_variogram
from .declarations import FaciesInputs, FaciesSettings
from .levels import FittedRanges, Level, fit_ranges
from .rules import Rule, choose_rule

# No analogue says what the proportions are, so where there are wells the prior of their logit is this wide.
_PRIOR_SPREAD = 2.0
_EXAMPLE_CELLS = 150
_LEAST_FOR_A_TREND = 10
_NO_WELLS = Placed(np.empty((0, 3), np.int64), np.empty(0), np.empty(0, str))


@dataclass(frozen=True, eq=False)
class ZoneModel:
    """``azimuth`` is a typed one, in degrees from J towards I. Draws are ``labelled`` by zone if there are several."""

    domain: Domain
    scales: Scales
    wells: Placed
    targets: Targets
    rule: Rule
    levels: tuple[Level, ...]
    azimuth: float | None
    fix_ranges: bool
    seed: int
    labelled: bool
    draws: ProportionDraws | None = None

    def covariance(self, level: Level, ranks: Array | None = None) -> Covariance:
        covariance = level.ranges.centre if ranks is None or self.fix_ranges else level.ranges.draw(*ranks)
        return covariance if self.azimuth is None else covariance.along(self.azimuth)

    def realize(self, number: int, rng: np.random.Generator, context: Context) -> Array:
        """Facies codes in the zone's cells."""
        assert self.draws is not None
        own = context.labelling(self.domain.zone.name if self.labelled else "")
        targets = self.targets.with_overall(self.draws.draw(number, own))
        ranks = stratified_ranks([self.seed], number, 2 * len(self.levels)).reshape(-1, 2)
        covariances = [self.covariance(*each) for each in zip(self.levels, ranks, strict=True)]
        for level, covariance in zip(self.levels, [] if self.fix_ranges else covariances, strict=False):
            (major, minor, vertical), name = covariance.structures[0].ranges, self.name_of(level)
            own.record(f"Map range of {name}", np.sqrt(major * minor), "m")
            own.record(f"Vertical range of {name}", vertical, "m")
        codes = self._simulate(self.levels, covariances, targets.probabilities, self.domain.active, rng, context)
        codes[tuple(self.wells.cells.T)] = self.wells.values
        return codes

    def example(self, rng: np.random.Generator, context: Context) -> Array:
        """A realization without wells or trends, from which the worth of the wells follows."""
        levels = [replace(level, cells=_NO_WELLS.cells) for level in self.levels]
        everywhere = np.ones(np.minimum(np.multiply(self.domain.shape, (2, 1, 1)), _EXAMPLE_CELLS), bool)
        overall = self.targets.overall.reshape(1, 1, 1, -1)
        return self._simulate(levels, [self.covariance(each) for each in levels], overall, everywhere, rng, context)

    def name_of(self, level: Level) -> str:
        return "the facies" if len(self.levels) == 1 else f"{self.targets.facies[level.groups[-1][0]].name} bodies"

    def _simulate(
        self,
        levels: Sequence[Level],
        covariances: list[Covariance],
        probabilities: Array,
        active: Array,
        rng: np.random.Generator,
        context: Context,
    ) -> Array:
        table = np.array([each.code for each in self.targets.facies], np.int16)
        codes, open_cells = np.full(active.shape, table[self.rule.sequence[0]]), active.copy()
        for level, covariance in zip(levels, covariances, strict=True):
            context.check()
            box = (active.shape, self.scales.cell_size, covariance)
            bands = level.simulate(box, probabilities, open_cells, rng, context)
            np.copyto(codes, table[[group[-1] for group in level.groups]][bands], where=open_cells)
            open_cells &= bands == 0
        return codes


def model_zone(
    inputs: FaciesInputs,
    settings: FaciesSettings,
    domain: Domain,
    table: FaciesTable,
    logged: Placed | None,
    rng: np.random.Generator,
    context: Context,
) -> ZoneModel:
    """``logged`` are the wells of the whole grid. A zone has the facies that its wells meet, and typed ones."""
    everywhere, zone = logged or _NO_WELLS, domain.zone
    wells = everywhere.within(zone.start, zone.stop)
    is_logged = len(wells.values) > 0
    if logged and not is_logged and not settings.proportions:
        context.warn(f"No well gives the facies of {zone.name}, so it takes the other zones' proportions.")
    scales, known = Scales.of(domain), wells if is_logged else everywhere
    has_curves = inputs.proportion_curves is not None or bool(inputs.probabilities)
    wanted = {*known.values.tolist(), *(settings.proportions or ())}
    facies = tuple(each for each in table if each.code in wanted or has_curves)
    codes = [each.code for each in facies]
    if settings.curves_from_wells is None and inputs.proportion_curves is None:
        settings = settings.model_copy(update={"curves_from_wells": _has_vertical_trend(domain, scales, wells)})
    elif logged and not is_logged:
        settings = settings.model_copy(update={"curves_from_wells": False})
    targets = make_targets(inputs, settings, facies, _usual_shares(codes, known, scales), domain, wells)
    rule, places = (
        choose_rule(codes, wells if is_logged else everywhere, settings),
        np.searchsorted(codes, wells.values),
    )
    levels = []
    for number, groups in enumerate(rule.levels()):
        band_of = np.full(len(codes), -1)
        for band, group in enumerate(groups):
            band_of[list(group)] = band
        cells, bands = wells.cells[band_of[places] >= 0], band_of[places][band_of[places] >= 0]
        shares = np.array([targets.overall[list(group)].sum() for group in groups]) + 1e-6
        typed = (number < len(rule.cross_cutting) and settings.cross_cutting_ranges) or settings.ranges
        ranges: FittedRanges | GivenVariogram = (
            GivenVariogram(Covariance.of(settings.variogram_model, typed, settings.azimuth or 0).on_grid(domain.grid))
            if typed
            else fit_ranges(settings.variogram_model, scales, cells, bands, shares / shares.sum())
        )
        levels.append(Level(groups, cells, bands, ranges))
    azimuth = None if settings.azimuth is None else float(azimuth_on_grid(settings.azimuth, domain.grid))
    is_field = bool(logged or inputs.grid)
    fixed, labelled = settings.fix_ranges or not is_field, not settings.zone and len(domain.grid.zones) > 1
    model = ZoneModel(
        domain, scales, wells, targets, rule, tuple(levels), azimuth, fixed, int(rng.integers(2**63)), labelled
    )
    doubt = choose_doubt(targets, wells, own_grid=is_field, fixed=settings.fix_proportions)
    prior = {"prior_spread": _PRIOR_SPREAD} if is_logged and not targets.stated else {}
    return replace(model, draws=proportion_draws(targets, model.example(rng, context), wells, doubt, rng, **prior))


def _has_vertical_trend(domain: Domain, scales: Scales, wells: Placed) -> bool:
    """Whether the wells clearly show one for any facies."""
    if len(present := np.unique(wells.values)) < 2:
        return False
    weights = declustering_weights(wells.cells, scales.cell_size, scales.usual)
    vertical = tuple(each for each in zone_covariates(domain) if each.kind == "vertical")
    candidates = candidate_trends(vertical, wells.cells, weights)
    indicators = (wells.values == code for code in present[: None if len(present) > 2 else 1])
    scores = ((each - each.mean()) / each.std() for each in indicators if each.sum() >= _LEAST_FOR_A_TREND)
    return any(fit_variogram(scales, wells.cells, each, weights, candidates)[1] for each in scores)


def _usual_shares(codes: list[int], wells: Placed, scales: Scales) -> Array:
    """The wells' declustered shares. A facies that they miss is worth half a cell."""
    weights = declustering_weights(wells.cells, scales.cell_size, scales.usual) if len(wells.values) else np.empty(0)
    shares = np.array([weights[wells.values == code].sum() or 0.5 for code in codes])
    return np.asarray(shares / shares.sum())
