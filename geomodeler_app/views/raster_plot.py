"""One map or section, with its wells and hard data."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QTransform

from geomodeler_engines.core import Array, units

from ..state import State
from ..widgets.plot import Plot
from ..widgets.theme import colours
from .display import readout
from .markers import Markers, WellLine
from .raster import Raster
from .subject import Cell, Picture

_MOST_POINTS = 3000


class RasterPlot(Plot):
    """The view stays where the user put it until the grid, the kind of slice or the units change."""

    picked = Signal(object)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.raster: Raster | None = None
        self._picture: Picture | None = None
        self._framed: object = None
        self._marked: object = None
        self._marks: list[Any] = []
        self.image, self._trace = pg.ImageItem(), pg.PlotCurveItem()
        self.addItem(self.image)
        self.addItem(self._trace, ignoreBounds=True)
        self.scene().sigMouseMoved.connect(self._read_out)
        self.scene().sigMouseClicked.connect(self._pick)

    @property
    def _scale(self) -> float:
        return units.convert(1.0, "m", units.shown("m", self._state.units))

    def set_raster(self, picture: Picture, raster: Raster, rgba: Array, markers: Markers, along: str = "") -> None:
        """``along`` labels the horizontal axis of a section."""
        self.raster, self._picture = raster, picture
        self.image.setImage(rgba, levels=None, autoLevels=False)
        self.image.setTransform(QTransform(*(raster.steps * self._scale).ravel(), *(raster.origin * self._scale)))
        framed = (picture.subject.frame.key, along, self._state.units, colours())
        if framed != self._framed:
            self._framed = framed
            self._set_axes(along)
        if (marked := (framed, raster, markers)) != self._marked:
            self._marked = marked
            self._draw_markers(picture, raster, markers)

    def set_trace(self, trace: Array | None) -> None:
        """Mark on a map where the section runs."""
        x, y = (np.empty((0, 2)) if trace is None else trace * self._scale).T
        self._trace.setData(x, y, pen=pg.mkPen(colours().error, width=1.5, style=Qt.PenStyle.DashLine))

    def _set_axes(self, along: str) -> None:
        unit = units.shown("m", self._state.units)
        self.restyle()
        self.label_axes(units.heading(along or "East", unit), units.heading("Depth" if along else "North", unit))
        view = self.getViewBox()
        view.invertY(bool(along))
        view.setAspectLocked(not along)
        view.setDefaultPadding(0.02)
        view.enableAutoRange()

    def _draw_markers(self, picture: Picture, raster: Raster, markers: Markers) -> None:
        for item in self._marks:
            self.removeItem(item)
        self._marks = []
        frame = picture.subject.frame
        assert frame.grid is not None
        reach = frame.size[:2].max() / max(frame.grid.shape[1:])
        for well in markers.wells:
            self._draw_well(well, raster, max(1.5 * reach, frame.size[:2].max() / 60))
        if markers.points is not None and markers.point_colours is not None:
            self._draw_points(markers, picture, raster, reach * 0.55)

    def _mark(self, item: Any) -> None:
        self._marks.append(item)
        self.addItem(item, ignoreBounds=True)

    def _placed(self, xyz: Array, raster: Raster, reach: float) -> tuple[Array, Array]:
        """Plot coordinates of points, and which of them lie within reach of a section."""
        if raster.trace is None:
            return xyz[:, :2] * self._scale, np.ones(len(xyz), bool)
        distance, gap = raster.along(xyz[:, :2])
        return np.column_stack([distance, xyz[:, 2]]) * self._scale, gap <= reach

    def _draw_well(self, well: WellLine, raster: Raster, reach: float) -> None:
        step = 1 if raster.trace is not None and len(raster.trace) < 60 else 3
        at, near = self._placed(well.xyz[::step], raster, reach)
        if not near.any():
            return
        ink = colours().text
        self._mark(
            pg.PlotCurveItem(*np.where(near[:, None], at, np.nan).T, pen=pg.mkPen(ink, width=2), connect="finite")
        )
        if raster.trace is None:
            self._mark(pg.ScatterPlotItem(*at[:1].T, size=8, brush=colours().base, pen=pg.mkPen(ink, width=2)))
        elif well.rgba is not None:
            logged = near & (well.rgba[::step, 3] > 0)
            self._mark(pg.ScatterPlotItem(*at[logged].T, size=9, symbol="s", brush=ink, pen=None))
            self._draw_dots(at[logged], well.rgba[::step][logged], "s", None)
        backing = QColor(colours().base)
        backing.setAlpha(190)
        label = pg.TextItem(well.name, ink, anchor=(-0.15, 1.2 if raster.trace is None else 0.0), fill=backing)
        label.textItem.document().setDocumentMargin(1)
        x, y = at[near][0]
        label.setPos(x, y if raster.trace is None else max(y, raster.origin[1] * self._scale))
        self._mark(label)

    def _draw_points(self, markers: Markers, picture: Picture, raster: Raster, reach: float) -> None:
        assert markers.points is not None
        assert markers.point_colours is not None
        if raster.trace is None and markers.point_cells is not None:
            chosen = np.flatnonzero(markers.point_cells[:, 0] == picture.look.slices[0])
        else:
            chosen = np.arange(len(markers.points))
        chosen = chosen[:: len(chosen) // _MOST_POINTS + 1]
        at, near = self._placed(markers.points[chosen], raster, reach)
        self._draw_dots(at[near], markers.point_colours[chosen][near], "o", colours().text)

    def _draw_dots(self, at: Array, rgba: Array, symbol: str, rim: str | None) -> None:
        shades, shade = np.unique(rgba & 0xFC | 2, axis=0, return_inverse=True)
        brushes = np.array([pg.mkBrush(*each[:3].tolist()) for each in shades], object)
        if len(at):
            self._mark(pg.ScatterPlotItem(*at.T, size=7, symbol=symbol, brush=brushes[shade], pen=pg.mkPen(rim)))

    def cell_under(self, position: QPointF) -> Cell | None:
        """The cell at a position in the scene."""
        view = self.getViewBox()
        if self.raster is None or not view.sceneBoundingRect().contains(position):
            return None
        point = view.mapSceneToView(position)
        return self.raster.cell_at(point.x() / self._scale, point.y() / self._scale)

    def _read_out(self, position: QPointF) -> None:
        cell, shown = self.cell_under(position), self._picture.subject.property if self._picture else None
        centre = shown.grid.centres(*np.array(cell)) if cell and shown else None
        self._state.pointed.emit(readout(self._state, shown, cell, centre) if cell and shown else "")

    def _pick(self, click: Any) -> None:
        if click.button() == Qt.MouseButton.LeftButton and (cell := self.cell_under(click.scenePos())):
            self.picked.emit(cell)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._state.pointed.emit("")
