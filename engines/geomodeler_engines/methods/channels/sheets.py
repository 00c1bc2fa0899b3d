"""Thin bodies: splays, which fan out from the outer bank of a bend, and lenses of the wells' other facies."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core import Array, Context
from .courses import Courses, lognormal
from .declarations import CHANNEL, FLOODPLAIN, SPLAY, is_fluvial
from .painting import AZIMUTH, Cells
from .rivers import BENDS, POINTS
from .shape import down_river, shift_at
from .stacking import Channel

WIDTH = 0.75  # of the length
SIZE_SPREAD = 0.3
SPLAY_FLARE = 2.0  # the larger, the further out a splay is widest
DOWNSTREAM_TURN, TURN_SPREAD = 0.45, 0.25  # radians from square to the bank
LONGEST_FEED = 1.7  # usual lengths, from a channel to a well's splay
WELL_ALONG = (0.35, 0.85)  # of a sheet's length, where the well that it is made for lies
TRIES, SHRINKING = 60, 0.95  # at a well
MOST_FAILURES = 400


class Sheet(NamedTuple):
    """It starts at ``root`` and runs along the unit ``direction``, both east + i north. It has a flat top."""

    root: complex
    direction: complex
    length: float
    width: float
    first: int
    layers: float

    def covers(self, flare: float, places: Array, layers: Array) -> Array:
        local = (places - self.root) / self.direction
        out = np.clip(local.real / self.length, 0, 1) ** flare
        thickness = self.layers * (1 - (2 * out - 1) ** 2 - (2 * local.imag / self.width) ** 2)
        return np.asarray((layers >= self.first) & (layers - self.first < thickness))


class WellCells(NamedTuple):
    """Of every facies."""

    layers: Array
    columns: Array
    codes: Array


@dataclass(frozen=True, eq=False)
class Spreader:
    """Lays the sheets of one facies, of a usual ``length`` in m and so many ``layers``.

    Splays take only floodplain. A lens at a well takes any cell, and a free one leaves other lenses as they are.
    """

    code: int
    length: float
    layers: float
    courses: Courses
    wells: WellCells
    cells: Cells
    rng: np.random.Generator
    context: Context

    def spread(self, share: float, channels: list[Channel]) -> None:
        """Through the wells' cells of the facies, and then up to its share of the active cells."""
        places, wells = self.cells.east + 1j * self.cells.north, self.wells
        forbidden = wells.codes == FLOODPLAIN if self.code == SPLAY else wells.codes != self.code
        at_wells, unexplained = places[wells.columns], wells.codes == self.code
        missing = share * self.cells.active.sum()

        def cover(sheet: Sheet) -> Array | None:
            covered = sheet.covers(self._flare, at_wells, wells.layers)
            return None if (covered & forbidden).any() else covered

        for cell in np.flatnonzero(unexplained)[np.argsort(wells.layers[unexplained], kind="stable")]:
            if unexplained[cell] and (sheet := self._through(cell, places, cover)):
                unexplained &= ~sheet.covers(self._flare, at_wells, wells.layers)
                missing -= self._paint(sheet, places, is_free=False)
        failures = 0
        while missing > 0 and failures < MOST_FAILURES and (channels or self.code != SPLAY):
            sheet = self._at_bend(channels) if self.code == SPLAY else self._anywhere(places)
            taken = 0 if cover(sheet) is None else self._paint(sheet, places, is_free=True)
            missing, failures = missing - taken, 0 if taken else failures + 1

    @property
    def _flare(self) -> float:
        return SPLAY_FLARE if self.code == SPLAY else 1.0

    def _sized(self, root: complex, direction: complex, first: int) -> Sheet:
        length, width, layers = lognormal(1, SIZE_SPREAD, 3, self.rng) * (self.length, WIDTH * self.length, self.layers)
        return Sheet(root, direction, length, width, first, layers)

    def _anywhere(self, places: Array) -> Sheet:
        first = int(self.rng.integers(1 - np.ceil(self.layers), len(self.cells.codes)))
        sheet = self._sized(self.rng.choice(places), np.exp(2j * np.pi * self.rng.random()), first)
        return sheet._replace(root=sheet.root - sheet.direction * sheet.length * self.rng.random())

    def _at_bend(self, channels: list[Channel]) -> Sheet:
        course, shifts, *_ = channels[self.rng.integers(len(channels))]
        valley, bend = self.courses.valley, POINTS // BENDS // 2
        points, period = valley.rivers.points[course["river"]], valley.rivers.period
        along = self.rng.uniform(-0.5, 0.5) * (valley.knots - 1) * valley.knot_spacing
        x = down_river(course, valley.rivers, along)
        nearby = points.take(np.abs(points["x"] - x).argmin() + np.arange(bend) - bend // 2, mode="wrap")
        point = nearby[np.argmax(np.abs(nearby["bend"]) + self.rng.normal(0, 0.1, bend))]
        along += ((point["x"] - x + period / 2) % period - period / 2) * course["width"]
        left = course["offset"] + point["y"] * course["width"] + shift_at(valley, shifts, along)
        turn = np.copysign(np.pi / 2 - self.rng.normal(DOWNSTREAM_TURN, TURN_SPREAD), point["bend"])
        down_valley = complex(course["east"], course["north"])
        direction = down_valley * complex(point["cos"], point["sin"]) * np.exp(1j * turn)
        above_zone = np.ceil(min(course["top"], 0) / self.courses.geology.layer_thickness - 0.5)
        first = int(np.searchsorted(valley.depths, course["top"]) + above_zone)
        return self._sized(down_valley * complex(along, left), direction, first)

    def _through(self, cell: int, places: Array, cover: Callable[[Sheet], Array | None]) -> Sheet | None:
        """A sheet as thick as the well's bed. A splay comes from the nearest channel of its layer, if one is near."""
        wells, rng = self.wells, self.rng
        layer, column = int(wells.layers[cell]), wells.columns[cell]
        own = set(wells.layers[(wells.columns == column) & (wells.codes == self.code)].tolist())
        bed = next(count for count in range(1, len(own) + 1) if layer + count not in own)
        feeds = places[column] - places[(self.cells.codes[layer] == CHANNEL) & (self.code == SPLAY)]
        feeds = feeds[(np.abs(feeds) > 0) & (np.abs(feeds) < LONGEST_FEED * self.length)]
        feeds = feeds[np.argsort(np.abs(feeds))]
        for done in range(TRIES):
            usual, out, shrunk = self._sized(0, 1, layer), rng.uniform(*WELL_ALONG), SHRINKING**done
            feed = out * usual.length * shrunk * np.exp(2j * np.pi * rng.random())
            if len(feeds) and done < TRIES // 2:
                feed = feeds[rng.integers(min(len(feeds), 4 * (done + 1)))]
                # A well far from its channel lies near the splay's end, so that the splay stays a fan.
                out = np.clip(abs(feed) / usual.length, out, WELL_ALONG[1])
            length = max(abs(feed) / out, usual.length * shrunk**2)
            relative = 1 - (2 * (abs(feed) / length) ** self._flare - 1) ** 2
            layers = (bed - rng.uniform(0, 0.7)) / max(relative, 0.5)
            sheet = Sheet(places[column] - feed, feed / abs(feed), length, usual.width * shrunk, layer, layers)
            if cover(sheet) is not None:
                return sheet
        return None

    def _paint(self, sheet: Sheet, places: Array, *, is_free: bool) -> int:
        """Returns how many more active cells have the facies."""
        self.context.check()
        codes, middle = self.cells.codes, sheet.root + sheet.direction * sheet.length / 2
        reach = np.hypot(sheet.length, sheet.width) / 2
        near = np.flatnonzero(np.abs(self.cells.east - middle.real) < reach)
        near = near[np.abs(self.cells.north[near] - middle.imag) < reach]
        layers = np.arange(max(sheet.first, 0), min(sheet.first + int(sheet.layers) + 1, len(codes)))
        rows, columns = np.nonzero(sheet.covers(self._flare, places[near], layers[:, None]))
        layers, columns = layers[rows], near[columns]
        found = codes[layers, columns]
        taken = found == FLOODPLAIN if self.code == SPLAY else is_fluvial(found) if is_free else found != self.code
        layers, columns = layers[taken], columns[taken]
        codes[layers, columns] = self.code
        if len(self.cells.places):
            self.cells.places[:, layers, columns] = np.nan
            if self.code == SPLAY:
                self.cells.places[AZIMUTH, layers, columns] = (90 - np.degrees(np.angle(sheet.direction))) % 360
        return int(self.cells.active[layers, columns].sum())
