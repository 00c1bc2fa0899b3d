"""Painting the logs of one track. The work grows with the pixels in view and not with the samples."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from geomodeler_engines.core import Array, facies_table

from ...widgets.colour_maps import Colouring
from ...widgets.theme import colours
from .styles import Curve, crossover

FLAG_COLOUR = (230, 159, 0, 70)
BAND_OPACITY = 70
CROSSOVER_COLOUR = QColor(240, 207, 84, 190)
_FILL_OPACITY = 90
_NARROWEST_WITH_GRID = 20


def is_stacked(curve: Curve) -> bool:
    """Whether an array channel holds shares of lithologies, drawn side by side."""
    return curve.log.quantity == "LITHOLOGY"


class Window(NamedTuple):
    """The ``box`` in which the depths from ``top`` to ``base`` are drawn, as so many ``rows`` of pixels."""

    box: QRectF
    top: float
    base: float
    rows: int

    def x(self, across: Array) -> Array:
        """A value beyond its scale lies on the track's edge."""
        return self.box.left() + np.clip(across, 0, 1) * self.box.width()

    def y(self, depths: Array) -> Array:
        return self.box.top() + np.clip((depths - self.top) / (self.base - self.top), -9, 9) * self.box.height()

    @property
    def row_depths(self) -> Array:
        return self.top + (np.arange(self.rows) + 0.5) * (self.base - self.top) / self.rows


class Layer:
    """One curve of a track."""

    def __init__(self, curve: Curve) -> None:
        self.curve = curve
        self._traces: dict[int, tuple[Array, Array]] = {}

    @cached_property
    def _spans(self) -> tuple[Array, Array]:
        """Found on first use: most wells of a long section are out of view."""
        return self.curve.log.spans()

    def sample_at(self, depths: Array) -> Array:
        """The sample that stands for each depth, or -1."""
        tops, bases = self._spans
        sample = np.searchsorted(tops, depths, "right") - 1
        return np.where(depths <= bases[sample], sample, -1)

    def across_rows(self, window: Window, values: Array | None = None) -> Array:
        """Where the log, or other values at its depths, lie across the track in each row; NaN in gaps."""
        log, depths = self.curve.log, window.row_depths
        across = self.curve.across(np.interp(depths, log.measured_depth, log.values if values is None else values))
        return np.where(self.sample_at(depths) >= 0, across, np.nan)

    def paint_behind(self, painter: QPainter, window: Window) -> None:
        curve, log, shade = self.curve, self.curve.log, QColor(self.curve.colour)
        if not curve.is_line or log.flagged is not None:
            sample = self.sample_at(window.row_depths)
            pixels = np.ascontiguousarray(self._pixels(sample) * (sample >= 0)[:, None, None])
            picture = QImage(pixels.data, pixels.shape[1], window.rows, QImage.Format.Format_RGBA8888)
            painter.drawImage(window.box, picture.copy())
        if log.band is not None:
            shade.setAlpha(BAND_OPACITY)
            low, high = (self.across_rows(window, end) for end in log.band)
            _fill_between(painter, window, low, high, shade)
        if curve.fill and not log.plugs:
            shade.setAlpha(_FILL_OPACITY)
            edge = np.full(window.rows, float(curve.fill == "right"))
            _fill_between(painter, window, edge, self.across_rows(window), shade)

    def paint_line(self, painter: QPainter, window: Window) -> None:
        log = self.curve.log
        start, stop = np.searchsorted(log.measured_depth, (window.top, window.base))
        seen = slice(max(start - 1, 0), stop + 1)
        if log.plugs:
            across, depths = log.values[seen], log.measured_depth[seen]
        elif log.holds_down:
            across = np.repeat(log.values[seen], 2)
            depths = np.column_stack([edges[seen] for edges in self._spans]).ravel()
        else:
            across, depths = self._trace_in(window, max(1, (stop - start) // window.rows))
        x, y = window.x(self.curve.across(across)), window.y(depths)
        known = ~np.isnan(x)
        if log.plugs:
            painter.setPen(QPen(QColor(self.curve.colour), 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(list(map(QPointF, x[known].tolist(), y[known].tolist())))
        elif known.any():
            # Qt is slow with long lines that are smoothed or wider than a pixel.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(x) < window.rows and not log.holds_down)
            # A model that honours the blocked cells runs inside their broader line.
            width = 3 if self.curve.origin == "blocked" else 1
            painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), QPen(QColor(self.curve.colour), width))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _trace_in(self, window: Window, step: int) -> tuple[Array, Array]:
        """The part in view, and a point beyond each end. Scrolling keeps the step, so its whole trace is kept."""
        if step not in self._traces:
            self._traces = {step: self._trace(step)}
        values, depths = self._traces[step]
        start, stop = np.searchsorted(depths, (window.top, window.base))
        seen = slice(max(start - 1, 0), stop + 1)
        return values[seen], depths[seen]

    def _trace(self, step: int) -> tuple[Array, Array]:
        """Values and depths, with NaN at gaps. Each ``step`` samples give their extremes, so no spike is lost."""
        log = self.curve.log
        values, groups = log.values, np.arange(0, len(log.values), step)
        depths = log.measured_depth[groups]
        tops, bases = self._spans
        gaps = 1 + np.flatnonzero(bases[groups[1:] - 1] < tops[groups[1:]] - 1e-6)
        if step > 1:
            ends = np.column_stack([np.fmin.reduceat(values, groups), np.fmax.reduceat(values, groups)])
            # Every other row runs backward, which halves the length of the line.
            ends[1::2] = ends[1::2, ::-1]
            values, depths, gaps = ends.ravel(), np.repeat(depths, 2), 2 * gaps
        return np.insert(values, gaps, np.nan), np.insert(depths, gaps, depths[gaps])

    def _pixels(self, sample: Array) -> Array:
        """RGBA ``(rows, columns, 4)`` of facies, lithology shares, bins or flags."""
        log = self.curve.log
        values = log.values[sample].reshape(len(sample), -1)
        if log.facies:
            return Colouring(facies=log.facies).rgba(values)
        if is_stacked(self.curve):
            codes = (np.linspace(0, 1, 100)[:, None] > np.cumsum(values[:, None, :-1], axis=-1)).sum(axis=-1)
            return Colouring(facies=facies_table(range(values.shape[1]))).rgba(codes + 0 * values[:, :1])
        if log.values.ndim > 1:
            return Colouring().rgba(self.curve.across(values))
        assert log.flagged is not None
        return log.flagged[sample, None, None] * np.array(FLAG_COLOUR, np.uint8)


def paint_track(painter: QPainter, layers: Sequence[Layer], window: Window) -> None:
    painter.save()
    painter.setClipRect(window.box, Qt.ClipOperation.IntersectClip)
    if layers[0].curve.is_line and window.box.width() >= _NARROWEST_WITH_GRID:
        _paint_grid(painter, layers[0].curve, window.box)
    for layer in layers:
        layer.paint_behind(painter, window)
    if pair := crossover(tuple(layer.curve for layer in layers)):
        density, neutron = (next(each for each in layers if each.curve is curve).across_rows(window) for curve in pair)
        _fill_between(painter, window, density, np.maximum(density, neutron), CROSSOVER_COLOUR)
    for layer in sorted(layers, key=lambda layer: layer.curve.origin != "blocked"):
        if layer.curve.is_line:
            layer.paint_line(painter, window)
    painter.restore()
    painter.setPen(QColor(colours().line))
    painter.drawRect(window.box)


def _paint_grid(painter: QPainter, curve: Curve, box: QRectF) -> None:
    """Upright lines at each decade or each fifth of a curve's scale."""
    low, high = np.log10(sorted(curve.scale)) if curve.logarithmic else (0, 0)
    decades = 10 ** np.arange(np.floor(low) + 1, high)
    across = curve.across(decades) if curve.logarithmic else np.arange(1, 5) / 5
    painter.setPen(QColor(colours().window))
    painter.drawLines([QLineF(x, box.top(), x, box.bottom()) for x in (box.left() + across * box.width()).tolist()])


def _fill_between(painter: QPainter, window: Window, first: Array, second: Array, colour: QColor) -> None:
    """One outline, which has no width in the rows where either side is missing."""
    known = ~np.isnan(first + second)
    if known.any():
        left, right = (np.repeat(window.x(np.where(known, side, 0)), 2) for side in (first, second))
        y = np.repeat(np.linspace(window.box.top(), window.box.bottom(), window.rows + 1), 2)[1:-1]
        painter.fillPath(pg.arrayToQPath(np.r_[left, right[::-1]], np.r_[y, y[::-1]]), colour)
