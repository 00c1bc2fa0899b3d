"""A pyqtgraph plot in the window's colours."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QLocale, QPointF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QWheelEvent

from .numbers import grouped, round_values
from .theme import colours

_LONGEST_NAME = 130

pg.setConfigOptions(imageAxisOrder="row-major")


class PlainAxis(pg.AxisItem):
    """Ticks with the locale's decimal mark and no hidden scale factor."""

    def __init__(self, orientation: str) -> None:
        super().__init__(orientation)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickLength=4, maxTickLevel=1, tickAlpha=255)
        self._categories: tuple[str, ...] = ()
        self._slanted = False

    def set_categories(self, categories: tuple[str, ...]) -> None:
        """Label position n with the nth name, every one of them; along the bottom they slant if they do not fit."""
        self._categories = categories
        self.setTicks([list(enumerate(categories))] if categories else None)
        self.setStyle(hideOverlappingLabels=not categories)
        self.resizeEvent()

    def resizeEvent(self, event: Any = None) -> None:
        super().resizeEvent(event)
        if self.orientation != "bottom" or not hasattr(self, "_categories"):
            return
        metrics = QFontMetrics(self.font())
        widest = max(map(metrics.horizontalAdvance, self._categories), default=0)
        self._slanted = (widest + 4) * len(self._categories) > self.width()
        wanted = (
            0.72 * min(widest, _LONGEST_NAME) + (1 + bool(self.labelText)) * metrics.height() if self._slanted else None
        )
        if wanted != self.fixedHeight:
            self.setHeight(wanted)

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, axis, ticks, [] if self._slanted else texts)
        if not self._slanted or (view := self.linkedView()) is None:
            return
        painter.setPen(self.textPen())
        painter.setClipping(False)
        for place, name in enumerate(self._categories):
            x = self.mapFromScene(view.mapViewToScene(QPointF(place, 0))).x()
            if 0 <= x <= self.width():
                painter.save()
                painter.translate(x, 7)
                painter.rotate(-45)
                text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)
                painter.drawText(-painter.fontMetrics().horizontalAdvance(text), 5, text)
                painter.restore()

    def logTickValues(self, low: float, high: float, size: float, usual: Any) -> list[tuple[float | None, list[float]]]:
        """Decades, and 2 and 5 between them if there is room; within one decade, evenly spaced round values."""
        low, high = max(low, -300), min(high, 300)
        if high - low < 1:
            return [(None, [math.log10(value) for value in round_values(10**low, 10**high, 4) if value > 0])]
        room = size / (high - low) / (40 if self.orientation in ("top", "bottom") else 18)
        decades = range(math.floor(low), math.ceil(high) + 1, math.ceil(1 / max(room, 0.01)))
        ticks = [decade + math.log10(step) for decade in decades for step in ((1, 2, 5) if room > 3.2 else (1,))]
        return [(None, [tick for tick in ticks if low <= tick <= high])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            texts = [f"{10**value:.3g}" if -5 < value < 3 else f"{10**value:.6g}" for value in values]
        else:
            digits = 10 if max(map(abs, values), default=0) < 1e9 else 4
            texts = [f"{value if abs(value) > spacing * 1e-6 else 0:.{digits}g}" for value in values]
            # Map coordinates are known by sight, but volumes are not.
            on_map = (view := self.linkedView()) is not None and view.state["aspectLocked"]
            texts = texts if on_map or max(map(abs, values), default=0) < 1e7 else list(map(grouped, texts))
        return [text.replace(".", QLocale().decimalPoint()) for text in texts]


class Plot(pg.PlotWidget):
    """Drag pans and the wheel zooms, unless it is not ``zoomable`` because it sits in a page that scrolls."""

    def __init__(self, *, zoomable: bool = True) -> None:
        super().__init__(axisItems={side: PlainAxis(side) for side in ("left", "bottom")}, enableMenu=False)
        self.zoomable = zoomable
        self.setMinimumSize(120, 100)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.plotItem.layout.setContentsMargins(2, 8, 12, 2)
        self.restyle()

    def sizeHint(self) -> QSize:
        return QSize(280, self.minimumHeight())

    def restyle(self) -> None:
        scheme = colours()
        self.setBackground(scheme.base)
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(scheme.muted)
            self.getAxis(side).setTextPen(scheme.text)

    def label_axes(self, x: str, y: str) -> None:
        for side, text in (("bottom", x), ("left", y)):
            self.getAxis(side).setLabel(html.escape(text), color=colours().text)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.zoomable or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()
