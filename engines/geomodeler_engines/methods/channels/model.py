"""One realization of a geology at a site, for given shares."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ...core import NO_FACIES, Array, Context, Placed
from .courses import Courses
from .declarations import SPLAY, is_fluvial
from .geology import Geology
from .logged import NO_WELLS, Logged
from .painting import Cells
from .sheets import Spreader, WellCells
from .site import Site
from .stacking import Logs, Stacker

LENS_LENGTH = 2.0  # channel widths
EXAMPLE_LAYERS, EXAMPLE_CELLS = 60, 400_000


class Shares(NamedTuple):
    """``lenses`` are by code, of all cells. ``net`` is of the rock outside them, and ``splay`` of the net rock."""

    net: float
    splay: float
    lenses: dict[int, float]


@dataclass(frozen=True, eq=False)
class ChannelModel:
    """``lens_layers`` is the usual thickness of the lenses of each code, in the order in which they are laid."""

    courses: Courses
    logs: Logs
    wells: WellCells
    lens_layers: dict[int, float]

    @classmethod
    def of(cls, geology: Geology, site: Site, logged: Logged, rng: np.random.Generator) -> Self:
        lens_layers = {each.code: _thickest(logged.bed_layers(each.code) or 1) for each in logged.others}
        return cls(Courses.of(geology, site, rng), *_at(site, logged.wells), lens_layers)

    def realize(self, shares: Shares, rng: np.random.Generator, context: Context, with_places: bool = False) -> Cells:
        """The wells' cells are left as the bodies give them. Without net rock, the commonest facies is the ground."""
        geology = self.courses.geology
        stacker = Stacker(self.courses, self.logs, rng, context)
        channels, cells = stacker.stack(shares.net * (1 - shares.splay), with_places)
        if shares.splay:
            layers = _thickest(geology.splay_thickness / geology.layer_thickness)
            missing = shares.net - np.count_nonzero(cells.codes[cells.active]) / cells.active.sum()
            splays = Spreader(SPLAY, geology.splay_length, layers, self.courses, self.wells, cells, rng, context)
            splays.spread(missing, channels)
        lens_layers, background = dict(self.lens_layers), None
        if lens_layers and not geology.net_to_gross:
            background = next(iter(lens_layers))
            del lens_layers[background]
        for code, layers in lens_layers.items():
            lenses = Spreader(code, LENS_LENGTH * geology.width, layers, self.courses, self.wells, cells, rng, context)
            lenses.spread(shares.lenses[code], channels)
        if background is not None:
            cells.codes[is_fluvial(cells.codes)] = background
        return cells

    def example(self, shares: Shares, rng: np.random.Generator, context: Context) -> Array:
        """A cube without wells that stands for the geology. It is thicker than a thin zone, to hold more channels."""
        site = self.courses.site
        layers = len(site.depths)
        times = min(EXAMPLE_LAYERS // layers, EXAMPLE_CELLS // site.active.size) if layers > 1 else 1
        site = site.repeated(max(1, times))
        courses = replace(self.courses, site=site, valley=self.courses.valley._replace(depths=site.depths))
        free = ChannelModel(courses, *_at(site, NO_WELLS), self.lens_layers)
        return site.cube(free.realize(shares, rng, context).codes, NO_FACIES)


def _at(site: Site, wells: Placed) -> tuple[Logs, WellCells]:
    return Logs.of(wells, site), WellCells(wells.cells[:, 0], site.column_of(wells.cells), wells.values.astype(int))


def _thickest(mean_layers: float) -> float:
    """The layers at the middle of a sheet whose beds have this mean. Its cells at the rim count whole."""
    return max(1.0, 2 * mean_layers - 1)
