"""Charts as pictures for a job, drawn by the window's own chart widget."""

import base64
from concurrent.futures import Future, wait

from PySide6.QtCore import QBuffer, Qt, Signal
from PySide6.QtGui import QImage

from geomodeler_engines.core import Chart, Context

from ..state import State
from ..widgets.chart import ChartView

_SIZE = (520, 340)


class Easel(ChartView):
    """Never on screen. A job asks for one chart at a time, so the window keeps responding in between."""

    _requested = Signal(object, object)

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setFixedSize(*_SIZE)
        self._requested.connect(self._grab)
        self.show()

    def paint(self, chart: Chart, context: Context) -> str:
        """The chart as a PNG data address. Call it from a job."""
        picture: Future[QImage] = Future()
        self._requested.emit(chart, picture)
        while not wait([picture], 0.05).done:
            context.check()
        buffer = QBuffer()
        picture.result().save(buffer, "PNG")  # type: ignore[call-overload]
        return f"data:image/png;base64,{base64.b64encode(buffer.data().data()).decode()}"

    def _grab(self, chart: Chart, picture: Future[QImage]) -> None:
        try:
            self.set_chart(chart)
            # The first grab lays out the axes, whose width depends on the labels that it has just drawn.
            self.grab()
            picture.set_result(self.grab().toImage())
        except Exception as error:
            picture.set_exception(error)
