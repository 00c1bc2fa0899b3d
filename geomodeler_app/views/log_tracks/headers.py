"""The header of a track: each log's name, unit and scale, and a legend of its colours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from geomodeler_engines.core import facies_table

from ...widgets.basics import tip
from ...widgets.colour_maps import Colouring
from ...widgets.numbers import format_number
from ...widgets.theme import colours
from .layers import BAND_OPACITY, FLAG_COLOUR, is_stacked
from .tracks import Curve

LINE_HEIGHT = 14
MOST_LINES = 10
_SCALE_LETTERS = 10


class Line(NamedTuple):
    """``middle`` is centred between the ends of a scale, or follows a ``swatch``. A ``ramp`` lies behind the text."""

    middle: str
    colour: QColor | None = None
    left: str = ""
    right: str = ""
    swatch: bool = False
    ramp: bool = False


def header_lines(curve: Curve, colour: str) -> list[Line]:
    log, hue = curve.log, QColor(colour)
    left, right = (format_number(end, 3) for end in curve.scale)
    if log.facies or is_stacked(curve):
        table = log.facies or facies_table(range(len(log.bins)), dict(enumerate(log.bins)))
        return [Line(log.name), *(Line(facies.name, QColor(facies.colour), swatch=True) for facies in table)]
    if log.values.ndim > 1:
        first, last = (1, log.values.shape[1]) if log.axis is None else log.axis[[0, -1]]
        bins = Line("Bin" if log.axis is None else "T2 [ms]", None, format_number(first, 3), format_number(last, 3))
        return [Line(log.name), Line(log.unit), Line("", None, left, right, ramp=True), bins]
    crowded = len(left + log.unit + right) > _SCALE_LETTERS
    lines = [Line(log.name, hue), *[Line(log.unit, hue)] * crowded, Line("" if crowded else log.unit, hue, left, right)]
    if log.band is not None:
        lines.append(Line("P90 (low)–P10", QColor(hue.red(), hue.green(), hue.blue(), BAND_OPACITY), swatch=True))
    if log.flagged is not None and log.flagged.any():
        lines.append(Line("Extrapolated", QColor(*FLAG_COLOUR), swatch=True))
    return lines


class Header(pg.GraphicsWidget):
    """Lines that stand on the top of a track. They are painted, so a log's name is never read as markup."""

    def __init__(self, lines: Sequence[Line], height: int) -> None:
        super().__init__()
        self.lines = list(lines) if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], Line("…")]
        self.setMinimumHeight(height)
        self.setMaximumHeight(height)
        self.setToolTip(tip("\n".join(line.middle for line in lines if line.middle)))

    def paint(self, painter: QPainter, *_: object) -> None:
        font = QFont(painter.font())
        font.setPixelSize(LINE_HEIGHT - 3)
        painter.setFont(font)
        top = self.size().height() - LINE_HEIGHT * len(self.lines) - 2
        for number, line in enumerate(self.lines):
            _paint_line(painter, line, QRectF(2, top + number * LINE_HEIGHT, self.size().width() - 4, LINE_HEIGHT))


def _paint_line(painter: QPainter, line: Line, box: QRectF) -> None:
    align, metrics = Qt.AlignmentFlag, painter.fontMetrics()
    painter.setPen(QColor(colours().text) if line.colour is None or line.swatch else line.colour)
    painter.drawText(box, align.AlignLeft | align.AlignVCenter, line.left)
    painter.drawText(box, align.AlignRight | align.AlignVCenter, line.right)
    box = box.adjusted(metrics.horizontalAdvance(line.left) + 2, 0, -metrics.horizontalAdvance(line.right) - 2, 0)
    if line.swatch and line.colour is not None:
        painter.fillRect(QRectF(box.left(), box.top() + 2, 10, 10), line.colour)
        box.setLeft(box.left() + 14)
    elif line.ramp:
        steps = Colouring().rgba(np.linspace(0, 1, 32)).tolist()
        for number, rgba in enumerate(steps):
            width = box.width() / len(steps)
            painter.fillRect(QRectF(box.left() + number * width, box.top(), width + 1, box.height()), QColor(*rgba))
    elif not line.middle:
        painter.drawLine(box.topLeft() + pg.Point(2, 7), box.topRight() + pg.Point(-2, 7))
    text = metrics.elidedText(line.middle, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, (align.AlignLeft if line.swatch else align.AlignHCenter) | align.AlignVCenter, text)
