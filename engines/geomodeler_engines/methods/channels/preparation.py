"""From checked inputs to all that the realizations share."""

from dataclasses import dataclass

import numpy as np

from ...core import NO_FACIES, Array, Context, Domain, FaciesTable, Grid, Items, Property, require_memory
from ...geostats.well_likelihood import facies_log_likelihood
from .declarations import FLOODPLAIN, LEVEE, SPLAY, ChannelInputs, ChannelSettings
from .geology import NET, Geology
from .logged import Logged
from .model import ChannelModel, Shares
from .painting import AZIMUTH, HEIGHT, OFFSET, Cells
from .shares import ShareDraws, share_draws
from .site import Site, choose_grid
from .zones import ChannelZone, choose_zones

BYTES_PER_CELL = 48
MOST_LENS_SHARE = 0.9
TOLERANCE = 0.03
MOST_SET_ALONE = 0.02  # of the wells' cells, before the run warns
# By output: its place among the cubes of a realization, its name, unit and quantity.
PLACES = {
    "azimuth": (AZIMUTH, "Azimuth", "deg", "AZIMUTH"),
    "offset": (OFFSET, "Offset from axis", "", ""),
    "height": (HEIGHT, "Height in channel", "", ""),
}


@dataclass(frozen=True, eq=False)
class ZoneModel:
    """A zone, ready to draw from."""

    domain: Domain
    logged: Logged
    model: ChannelModel
    shares: ShareDraws

    def realize(self, shares: Shares, rng: np.random.Generator, context: Context, with_places: bool) -> Cells:
        """Exact at the wells."""
        wells, cells = self.model.wells, self.model.realize(shares, rng, context, with_places)
        missed = cells.codes[wells.layers, wells.columns] != wells.codes
        if missed.sum() > MOST_SET_ALONE * len(missed):
            context.warn(
                f"Over {MOST_SET_ALONE:.0%} of the hard data fit no body of these sizes, so they are set in their "
                "cells alone. Check the width, thickness and azimuth."
            )
        cells.codes[wells.layers, wells.columns] = wells.codes
        cells.places[:, wells.layers[missed], wells.columns[missed]] = np.nan
        outside_lenses = 1 - sum(shares.lenses.values())
        if outside_lenses * abs(net_to_gross(cells.codes[cells.active]) - shares.net) > TOLERANCE:
            context.warn(
                f"Some realizations miss their net-to-gross by over {TOLERANCE}. The wells allow no closer match with "
                "channels of these sizes, or the zone holds too few channels."
            )
        return cells

    def fill(self, cube: Array, values: Array) -> None:
        """Put ``(layers, columns)`` values into the zone's active cells of a cube of the whole grid."""
        np.copyto(cube[self.domain.layers], self.model.courses.site.cube(values, 0), where=self.domain.active)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A run, ready to draw from. ``facies`` are those that its realizations hold."""

    grid: Grid
    facies: FaciesTable
    zones: tuple[ZoneModel, ...]

    def label(self, zone: ZoneModel) -> str:
        """The zone's name, if there are several."""
        return zone.domain.zone.name if len(self.zones) > 1 else ""

    def realize(self, number: int, rng: np.random.Generator, context: Context) -> Items:
        codes = np.full(self.grid.shape, NO_FACIES, np.int16)
        places = {output: np.full(self.grid.shape, np.nan, np.float32) for output in PLACES if context.wants(output)}
        for zone in self.zones:
            shares = zone.shares.draw(number, context.labelling(self.label(zone)))
            cells = zone.realize(shares, rng, context, with_places=bool(places))
            zone.fill(codes, cells.codes)
            for output, cube in places.items():
                zone.fill(cube, cells.places[PLACES[output][0]])
        items: Items = {"facies": Property("Facies", self.grid, codes, facies=self.facies)}
        for output, cube in places.items():
            _, name, unit, quantity = PLACES[output]
            items[output] = Property(name, self.grid, cube, unit, quantity=quantity)
        return items


def net_to_gross(codes: Array) -> float:
    """Of the rock outside any lenses."""
    net = sum(int(np.count_nonzero(codes == code)) for code in NET)
    return net / max(1, net + int(np.count_nonzero(codes == FLOODPLAIN)))


def facies_of(geologies: list[Geology], table: FaciesTable) -> FaciesTable:
    """The table less levees and splays, unless one of the geologies has them."""
    sizes = {LEVEE: [each.levee_width for each in geologies], SPLAY: [each.splay_share for each in geologies]}
    return tuple(each for each in table if each.code not in sizes or any(sizes[each.code]))


def prepare(inputs: ChannelInputs, settings: ChannelSettings, rng: np.random.Generator, context: Context) -> Prepared:
    zones, models, spread = _checked_zones(inputs, settings, context), [], settings.net_to_gross_spread
    for zone in zones:
        model, usual = _model(zone, rng)
        shares = ShareDraws(usual)
        if len(zone.logged.wells.values) or spread or ((inputs.grid or inputs.hard) and spread is None):
            shares = share_draws(settings, zone.domain, zone.logged, model, usual, rng, context)
        models.append(ZoneModel(zone.domain, zone.logged, model, shares))
    facies = facies_of([zone.geology for zone in zones], zones[0].logged.table)
    return Prepared(zones[0].domain.grid, facies, tuple(models))


def log_likelihood(
    inputs: ChannelInputs, settings: ChannelSettings, rng: np.random.Generator, context: Context
) -> float:
    """Of the wells' facies, under a realization without them."""
    total = 0.0
    for zone in _checked_zones(inputs, settings, context):
        if len(zone.logged.wells.values):
            model, usual = _model(zone, rng)
            total += facies_log_likelihood([model.example(usual, rng, context)], zone.logged.wells)
    return total


def _checked_zones(inputs: ChannelInputs, settings: ChannelSettings, context: Context) -> list[ChannelZone]:
    require_memory(choose_grid(inputs, settings).shape, BYTES_PER_CELL)
    zones, cautions = choose_zones(inputs, settings, context)
    for message in cautions:
        context.warn(message)
    return zones


def _model(zone: ChannelZone, rng: np.random.Generator) -> tuple[ChannelModel, Shares]:
    """With the usual shares."""
    logged, geology = zone.logged, zone.geology
    lenses = {
        each.code: min(logged.count(each.code) / len(logged.wells.values), MOST_LENS_SHARE) for each in logged.others
    }
    usual = Shares(geology.net_to_gross, geology.splay_share, lenses)
    return ChannelModel.of(geology, Site.of(zone.metric), logged, rng), usual
