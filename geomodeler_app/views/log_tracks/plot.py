"""Log tracks side by side on one depth axis."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal

from ...widgets.basics import tip
from ...widgets.numbers import format_number
from ...widgets.plot import PlainAxis
from ...widgets.theme import DARK, colours
from .headers import LINE_HEIGHT, MOST_LINES, Header, header_lines
from .layers import Layer
from .tracks import Curve, Tracks

TRACK_WIDTH = 78
_AXIS_WIDTH = 58
_TOPS_WIDTH = 96
_HUES = ("#0072b2", "#009e73", "#aa3377", "#997700", "#555555")
_DARK_HUES = ("#66b8ee", "#4fd1a5", "#ee99cc", "#eecc66", "#bbbbbb")
_PREDICTED = "#e4572e"


class TrackPlot(pg.GraphicsLayoutWidget):
    """``pointed`` carries the depth and the values under the mouse, as text."""

    pointed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.views: list[pg.ViewBox] = []
        self.layers: list[Layer] = []
        self.headers: list[Header] = []
        self._labels: list[pg.TextItem] = []
        self._tracks: Tracks | None = None
        self.ci.setSpacing(3)
        self.ci.setContentsMargins(4, 2, 3, 4)
        self.scene().sigMouseMoved.connect(self._point)

    def draw(self, tracks: Tracks, keep_depths: bool) -> None:
        depths = self.views[0].viewRange()[1] if keep_depths and self.views else None
        self.clear_tracks()
        self._tracks = tracks
        hues = [_hues(track) for track in tracks.tracks]
        lines = [
            [line for pair in zip(track, own, strict=True) for line in header_lines(*pair)]
            for track, own in zip(tracks.tracks, hues, strict=True)
        ]
        height = LINE_HEIGHT * min(MOST_LINES, max(map(len, lines), default=0)) + 4
        for place, track in enumerate(tracks.tracks):
            self.headers.append(Header(lines[place], height))
            self.ci.addItem(self.headers[-1], 0, place + 1)
            view = self._add_view(place + 1, _least_width(track), 1 if track[0].log.facies else 4)
            self.headers[-1].setMaximumWidth(view.maximumWidth())
            _add_grid(view, track[0])
            self.layers += [Layer(view, curve, hue) for curve, hue in zip(track, hues[place], strict=True)]
        if self.views:
            self._add_axis(tracks.axis)
            self._add_tops(tracks)
            self.ci.layout.setRowStretchFactor(1, 1)
            self.resizeEvent(None)
            self.show_depths(*(depths or tracks.extent))

    def clear_tracks(self) -> None:
        self.setBackground(colours().base)
        for view in self.views:
            view.sigYRangeChanged.disconnect(self._follow)
            view.close()
        self.ci.clear()
        for column in range(1, len(self.views) + 1):
            self.ci.layout.setColumnMinimumWidth(column, 0)
            self.ci.layout.setColumnPreferredWidth(column, 0)
            self.ci.layout.setColumnStretchFactor(column, 0)
        self.setMinimumWidth(_AXIS_WIDTH + 8)
        self._labels = []
        self.views, self.layers, self.headers, self._tracks = [], [], [], None

    def fit(self) -> None:
        if self._tracks and self.views:
            self.show_depths(*self._tracks.extent)

    def show_depths(self, top: float, base: float) -> None:
        self.views[0].setYRange(top, base, padding=0)
        self._follow(self.views[0])

    def _add_view(self, column: int, width: int, stretch: int) -> pg.ViewBox:
        view = pg.ViewBox(border=colours().line, invertY=True, enableMenu=False, defaultPadding=0)
        view.setMouseEnabled(x=False)
        view.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        view.setLimits(minYRange=0.05, maxYRange=100_000)
        view.sigYRangeChanged.connect(self._follow)
        self.ci.addItem(view, 1, column)
        self.ci.layout.setColumnMinimumWidth(column, width)
        self.ci.layout.setColumnPreferredWidth(column, width)
        self.ci.layout.setColumnStretchFactor(column, stretch)
        view.setMaximumWidth(width + 80 * stretch)
        self.setMinimumWidth(self.minimumWidth() + width + 3)
        self.views.append(view)
        return view

    def _add_axis(self, title: str) -> None:
        axis = PlainAxis("left")
        axis.linkToView(self.views[0])
        axis.setPen(colours().muted)
        axis.setTextPen(colours().text)
        axis.setLabel(title, color=colours().text)
        axis.setWidth(_AXIS_WIDTH)
        self.ci.addItem(axis, 1, 0)

    def _add_tops(self, tracks: Tracks) -> None:
        """Lines across all tracks, and the names in a column of their own."""
        if not tracks.tops:
            return
        names = self._add_view(len(self.views) + 1, _TOPS_WIDTH, 1)
        names.setBorder(None)
        depths = np.repeat([depth for _, depth in tracks.tops], 2)
        pen = pg.mkPen(colours().muted, style=Qt.PenStyle.DashLine)
        for view in self.views:
            view.addItem(pg.PlotCurveItem(np.resize([0, 1], len(depths)), depths, connect="pairs", pen=pen))
        for name, depth in sorted(tracks.tops, key=lambda top: top[1]):
            self._labels.append(pg.TextItem(name, colours().text, anchor=(0, 0.1)))
            self._labels[-1].setPos(0, depth)
            self._labels[-1].setToolTip(tip(name))
            names.addItem(self._labels[-1], ignoreBounds=True)

    def _thin_labels(self, depth_range: float) -> None:
        """Hide each name that the next would run into; zooming in brings it back."""
        room, below = LINE_HEIGHT * depth_range / max(self.views[0].height(), 200), np.inf
        for label in reversed(self._labels):
            label.setVisible(bool(below - label.pos().y() >= room))
            below = label.pos().y() if label.isVisible() else below

    def _follow(self, moved: pg.ViewBox, *_: object) -> None:
        """All tracks take the depths of the one that moved, and redraw for them."""
        top, base = moved.viewRange()[1]
        for view in self.views:
            if view is not moved:
                view.sigYRangeChanged.disconnect(self._follow)
                view.setYRange(top, base, padding=0)
                view.sigYRangeChanged.connect(self._follow)
        for layer in self.layers:
            layer.draw(top, base)
        self._thin_labels(base - top)

    def _point(self, position: QPointF) -> None:
        if not (self._tracks and any(view.sceneBoundingRect().contains(position) for view in self.views)):
            return
        depth = self.views[0].mapSceneToView(position).y()
        parts = [f"{self._tracks.axis} {format_number(depth, 6)}"]
        for layer in self.layers:
            log, sample = layer.curve.log, layer.sample_at(np.array([depth]))[0]
            if sample >= 0 and log.values.ndim == 1 and not np.isnan(value := log.values[sample]):
                facies = next((facies.name for facies in log.facies if facies.code == value), "")
                parts.append(f"{log.name} {facies or format_number(value)} {log.unit}".strip())
        self.pointed.emit("   ".join(parts))


def _add_grid(view: pg.ViewBox, curve: Curve) -> None:
    """Upright lines at each decade or each fifth of a curve's scale."""
    if curve.log.values.ndim == 1 and not curve.log.facies:
        parts = round(np.log10(curve.scale[1] / curve.scale[0])) if curve.logarithmic else 5
        across = np.repeat(np.arange(1, parts) / parts, 2)
        grid = pg.PlotCurveItem(across, np.resize([-1e5, 1e5], len(across)), connect="pairs", pen=colours().window)
        grid.setZValue(-2)
        view.addItem(grid, ignoreBounds=True)


def _least_width(track: tuple[Curve, ...]) -> int:
    """Predictions and images need room for their legends."""
    return TRACK_WIDTH + 32 * any(curve.log.predicted or curve.log.values.ndim > 1 for curve in track)


def _hues(track: tuple[Curve, ...]) -> list[str]:
    hues = _DARK_HUES if colours() is DARK else _HUES
    return [_PREDICTED if curve.log.predicted else hues[n % len(hues)] for n, curve in enumerate(track)]
