"""Small controls and layouts. Whatever text they are given stays text: it is never read as markup."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QIcon, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from .theme import icon

Role = Literal["", "muted", "caution", "error", "heading", "title", "banner"]
Part = QWidget | QLayout | None
BoxT = TypeVar("BoxT", bound=QBoxLayout)


class Label(QLabel):
    def __init__(self, text: str = "", role: Role = "", *, wrap: bool = True) -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setProperty("role", role)
        if wrap:
            # Otherwise one long word, such as a path, widens the whole dock.
            self.setMinimumWidth(1)

    def say(self, text: str) -> None:
        """Show the text, or take no room if there is none."""
        self.setText(text)
        self.setVisible(bool(text))


class Combo(QComboBox):
    """A combo box that fits its dock, and that the wheel does not change while a form scrolls past."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def offer(self, titles: Mapping[Any, str], chosen: Any) -> None:
        """List titles by their keys, and select that key or else the first. An unchanged list stays as it is."""
        if list(titles.items()) != [(self.itemData(n), self.itemText(n)) for n in range(self.count())]:
            self.clear()
            for key, title in titles.items():
                self.addItem(title, key)
        self.setCurrentIndex(max(0, self.findData(chosen)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt cuts a long entry off in mid-letter."""
        option: Any = QStyleOptionComboBox()
        self.initStyleOption(option)
        box = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField, self).width() - 2
        option.currentText = shortened(option.currentText, self.fontMetrics(), room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()


class Section(QWidget):
    """A heading that folds away its content."""

    def __init__(self, title: str, content: QWidget, *, expanded: bool = False) -> None:
        super().__init__()
        self.content = content
        self.toggle = QToolButton()
        self.toggle.setText(title)
        self.toggle.setCheckable(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self.expand)
        self.setLayout(column(self.toggle, content))
        self.expand(expanded)

    def expand(self, expanded: bool = True) -> None:
        self.toggle.setChecked(expanded)
        self.toggle.setIcon(icon("chevron-down" if expanded else "chevron-right"))
        self.content.setVisible(expanded)


def shortened(name: str, metrics: QFontMetrics, room: int) -> str:
    """Words lose their end, but not a last part in brackets, such as the run. A file's name loses its middle."""
    if " " not in name:
        return metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
    bracket = re.search(r" \(.*\)$", name)
    kept = bracket[0] if bracket and metrics.horizontalAdvance(bracket[0]) < 0.8 * room else ""
    left = room - metrics.horizontalAdvance(kept)
    return metrics.elidedText(name.removesuffix(kept), Qt.TextElideMode.ElideRight, left) + kept


def tip(text: str) -> str:
    """Text for a tooltip, which Qt would otherwise read as markup if it looked like it."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def caption(text: str) -> str:
    """Text for a button, tab or menu entry, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    return QIcon(square)


def button(text: str, clicked: Callable[[], object], symbol: str = "", *, primary: bool = False) -> QPushButton:
    made = QPushButton(caption(text))
    made.setProperty("primary", primary)
    if symbol:
        made.setIcon(icon(symbol))
    made.clicked.connect(lambda: clicked())
    return made


def tool_button(symbol: str, purpose: str, clicked: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(symbol))
    made.setIconSize(QSize(18, 18))
    made.setAutoRaise(True)
    made.setToolTip(tip(purpose))
    made.setAccessibleName(purpose)
    made.clicked.connect(lambda: clicked())
    return made


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    """Parts side by side; None is a gap that stretches."""
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    """Parts one above the other; None is a gap that stretches."""
    return _filled(QVBoxLayout(), parts, margin, spacing)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def clear_layout(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if (widget := item.widget()) is not None:
            widget.hide()
            widget.deleteLater()
        elif (inner := item.layout()) is not None:
            clear_layout(inner)


def order_tabs(page: QWidget) -> None:
    """Make the Tab key follow the layout, rather than the order in which the controls were made."""
    stops = [each for each in _laid_out(page) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)


def _laid_out(part: Part) -> Iterator[QWidget]:
    if isinstance(part, QScrollArea):
        yield from _laid_out(part.widget())
    elif isinstance(part, QLayout):
        for item in filter(None, map(part.itemAt, range(part.count()))):
            yield from _laid_out(item.widget() or item.layout())
    elif part is not None:
        yield from [part] if part.layout() is None else _laid_out(part.layout())


def _filled(layout: BoxT, parts: tuple[Part, ...], margin: int, spacing: int) -> BoxT:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
