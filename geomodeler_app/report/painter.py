"""Charts and maps as pictures for a job, drawn by the window's own widgets."""

import base64
from concurrent.futures import Future, wait

from PySide6.QtCore import QBuffer, QSize, Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QStackedWidget

from geomodeler_engines.core import Chart, Context

from ..state import State
from ..views.maps.figure import MapFigure, MapFigureView
from ..widgets.chart import ChartView
from ..widgets.figures import as_image
from ..widgets.theme import LIGHT, on_paper, style_sheet

# The two are shown equally wide, and a map needs the more room for its key and its wells' names.
_CHART_SIZE, _MAP_SIZE = QSize(520, 340), QSize(640, 500)
# Pixels of a picture for each of the page, so that it prints sharply.
_SHARPNESS = 2


class Painter(QStackedWidget):
    """Never on screen. A job asks for one picture at a time, so the window keeps responding in between."""

    _requested = Signal(object, object)

    def __init__(self, state: State) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setStyleSheet(f"* {{ background: {LIGHT.base}; color: {LIGHT.text}; }}" + style_sheet(LIGHT))
        self._chart, self._map = ChartView(state), MapFigureView(state)
        self.addWidget(self._chart)
        self.addWidget(self._map)
        self.resize(_MAP_SIZE)
        self._requested.connect(self._grab)
        self.show()

    def paint(self, figure: Chart | MapFigure, context: Context) -> str:
        """The figure as a PNG data address. Call it from a job."""
        picture: Future[QImage] = Future()
        self._requested.emit(figure, picture)
        while not wait([picture], 0.05).done:
            context.check()
        buffer = QBuffer()
        picture.result().save(buffer, "PNG")  # type: ignore[call-overload]
        return f"data:image/png;base64,{base64.b64encode(buffer.data().data()).decode()}"

    def _grab(self, figure: Chart | MapFigure, picture: Future[QImage]) -> None:
        try:
            with on_paper():
                picture.set_result(self._image(figure))
        except Exception as error:
            picture.set_exception(error)

    def _image(self, figure: Chart | MapFigure) -> QImage:
        if isinstance(figure, Chart):
            self.setCurrentWidget(self._chart)
            self._chart.set_chart(figure)
            return as_image(self._chart, _CHART_SIZE * _SHARPNESS, _SHARPNESS)
        self.setCurrentWidget(self._map)
        self._map.set_figure(figure)
        return as_image(self._map, _MAP_SIZE * _SHARPNESS, _SHARPNESS)
