"""A layer as a map, above a section along I, along J or along a well."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QSplitter

from geomodeler_engines.core import Array, Context

from ..jobs import Latest
from ..widgets.basics import Combo, Label, column, holder, row
from ..widgets.legend import Legend
from .display import Display, DisplayView
from .markers import Markers
from .raster import Raster, slice_raster, well_raster
from .raster_plot import RasterPlot
from .subject import Cell, Frame, Picture

_ALONG_I, _ALONG_J = "Along I", "Along J"


class MapAndSection(DisplayView):
    """A click on the map moves the section there, and a click on the section moves the map to that layer."""

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.map, self.section = RasterPlot(self.state), RasterPlot(self.state)
        self.legends = (Legend(self.state), Legend(self.state))
        self.title, self.section_title, self.course = Label(), Label(wrap=False), Combo()
        self.course.setAccessibleName("Section")
        self.course.setMinimumWidth(170)
        self.course.activated.connect(self.redraw)
        self.map.picked.connect(self._move_section)
        self.section.picked.connect(self._move_map)
        self._lower = holder(column(row(self.section_title, self.course, None, margin=6), self.section, spacing=0))
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(holder(column(row(self.title, margin=7), self.map, spacing=0)))
        splitter.addWidget(self._lower)
        splitter.setSizes([600, 400])
        self.setLayout(row(splitter, column(*self.legends, spacing=0), spacing=0))
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self._painter = Latest(self, self.state.jobs, finish=True)
        self._slice = lru_cache(2)(slice_raster)
        self._curtain = lru_cache(1)(_curtain)

    def redraw(self) -> None:
        picture, markers = self.display.picture, self.display.markers
        if picture is None or picture.subject.property is None:
            self._painter.cancel()
            return
        self._offer_courses(markers)
        course, grid = self.course.currentIndex(), picture.subject.property.grid

        def paint(context: Context) -> list[tuple[Raster, Array]]:
            rasters = [self._slice(grid, 0, picture.look.slices[0])]
            if course >= 2:
                rasters.append(self._curtain(picture.subject.frame, markers, course - 2))
            elif not picture.subject.frame.flat:
                rasters.append(self._slice(grid, course + 1, picture.look.slices[course + 1]))
            return [(raster, raster.rgba(picture)) for raster in rasters]

        self._painter.request(paint, lambda painted: self._show(picture, markers, course, painted), self.state.say)

    def _offer_courses(self, markers: Markers) -> None:
        courses = [_ALONG_I, _ALONG_J, *(f"Along well {well.name}" for well in markers.wells)]
        if courses != [self.course.itemText(place) for place in range(self.course.count())]:
            chosen = self.course.currentText()
            self.course.clear()
            self.course.addItems(courses)
            self.course.setCurrentIndex(courses.index(chosen) if chosen in courses else 0)

    def _show(self, picture: Picture, markers: Markers, course: int, painted: list[tuple[Raster, Array]]) -> None:
        k, j, i = (index + 1 for index in picture.look.slices)
        flat = picture.subject.frame.flat
        self.title.setText(picture.subject.title + ("" if flat else f", layer K {k}"))
        self.legends[0].set_colouring(picture.colouring)
        self.legends[1].set_colouring(markers.colouring)
        self.map.set_raster(picture, *painted[0], markers)
        self.map.set_trace(None if flat else painted[1][0].trace)
        self._lower.setVisible(not flat)
        if not flat:
            self.section_title.setText((f"Section at J {j}", f"Section at I {i}", "Section")[min(course, 2)])
            along = "Distance a" + self.course.itemText(course)[1:]
            self.section.set_raster(picture, *painted[1], markers, along)

    def _move_section(self, cell: Cell) -> None:
        self.display.change(slices=cell)

    def _move_map(self, cell: Cell) -> None:
        if self.display.picture is not None:
            self.display.change(slices=(cell[0], *self.display.picture.look.slices[1:]))


def _curtain(frame: Frame, markers: Markers, well: int) -> Raster:
    return well_raster(frame, markers.wells[well].xyz)
