"""A pyqtgraph plot in the window's colours."""

import html

import pyqtgraph as pg
from PySide6.QtCore import QLocale

from .theme import colours

pg.setConfigOptions(imageAxisOrder="row-major")


class PlainAxis(pg.AxisItem):
    """Ticks with the locale's decimal mark and no hidden scale factor."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            texts = [f"{10**value:.3g}" if -5 < value < 3 else f"{10**value:.6g}" for value in values]
        elif spacing >= 1 and max(map(abs, values), default=0) < 1e8:
            texts = [f"{value:.10g}" for value in values]
        else:
            texts = [f"{round(value / spacing) * spacing:.10g}".replace("e+0", "e") for value in values]
        return [text.replace(".", QLocale().decimalPoint()) for text in texts]


class Plot(pg.PlotWidget):
    """Drag pans and the wheel zooms, unless it is not ``zoomable`` because it sits in a page that scrolls."""

    def __init__(self, *, zoomable: bool = True) -> None:
        super().__init__(axisItems={side: PlainAxis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.zoomable = zoomable
        self.setMinimumSize(120, 100)
        self.plotItem.layout.setContentsMargins(2, 8, 12, 2)
        self.restyle()

    def restyle(self) -> None:
        scheme = colours()
        self.setBackground(scheme.base)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(scheme.muted)
            self.getAxis(side).setTextPen(scheme.text)

    def label_axes(self, x: str, y: str) -> None:
        for side, text in (("bottom", x), ("left", y)):
            self.getAxis(side).setLabel(html.escape(text), color=colours().text)

    def wheelEvent(self, event: pg.QtGui.QWheelEvent) -> None:
        if self.zoomable or event.modifiers() & pg.QtCore.Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()
