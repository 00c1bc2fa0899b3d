"""Draws a Card: its notes, tables and charts."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from geomodeler_engines.core import Card, Chart

from ..state import State
from .basics import Label, column
from .chart import ChartView
from .table import TableView

_NARROWEST_CHART = 330
_LONGEST_ABOVE = 8


class CardView(QWidget):
    """A short first table comes before the charts and the others after; charts stand in as many columns as fit.

    Its views are reused from card to card, so it can show live plots.
    """

    realization_clicked = Signal(int)
    table_added = Signal()

    def __init__(self, state: State, card: Card | None = None, *, chart_height: int = 220, titled: bool = True) -> None:
        super().__init__()
        self._state, self._chart_height, self._titled = state, chart_height, titled
        self.card: Card | None = None
        self.tables: list[TableView] = []
        self.charts: list[ChartView] = []
        self.title, self.notes = Label(role="title"), Label()
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._captions: list[Label] = []
        self._above, self._below = column(), column()
        self._chart_grid, self._per_line = QGridLayout(), 1
        self._chart_grid.setSpacing(8)
        self.setLayout(column(self.title, self.notes, self._above, self._chart_grid, self._below, spacing=8))
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._steps: Iterator[None] = iter(())
        self._stepper = QTimer(self, singleShot=True, interval=5)
        self._stepper.timeout.connect(self._step)
        self.set_card(card)

    @property
    def complete(self) -> bool:
        return not self._stepper.isActive()

    def set_card(self, card: Card | None) -> None:
        self.card, card = card, card or Card("")
        self.title.say(card.title if self._titled else "")
        self.notes.say("\n".join(card.notes))
        for views, count in ((self.tables, card.tables), (self._captions, card.tables), (self.charts, card.charts)):
            for view in views[len(count) :]:
                view.hide()
        self._steps = self._fill(card)
        self._step()

    def _step(self) -> None:
        """One table or chart per turn of the event loop, so that a long card does not stall the window."""
        for _ in self._steps:
            self._stepper.start()
            return
        self._stepper.stop()

    def _fill(self, card: Card) -> Iterator[None]:
        for place, table in enumerate(card.tables):
            if added := place == len(self.tables):
                self._add_table()
            for widget in (self._captions[place], self.tables[place]):
                self._above.removeWidget(widget)
                self._below.removeWidget(widget)
                (self._below if card.charts and (place or len(table) > _LONGEST_ABOVE) else self._above).addWidget(
                    widget
                )
            self.tables[place].set_table(table)
            self._captions[place].say(table.name if table.name != card.title else "")
            self.tables[place].show()
            if added:
                self.table_added.emit()
            yield
        for place, chart in enumerate(card.charts):
            if place == len(self.charts):
                self.charts.append(ChartView(self._state, height=self._chart_height))
                self.charts[-1].realization_clicked.connect(self.realization_clicked)
                self._chart_grid.addWidget(self.charts[-1], *divmod(place, self._per_line))
            self._arrange()
            self.charts[place].set_chart(chart)
            self.charts[place].show()
            yield

    def _add_table(self) -> None:
        self._captions.append(Label(role="heading"))
        self.tables.append(TableView(self._state, rows=16))
        self.tables[-1].realization_clicked.connect(self.realization_clicked)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        charts = self.card.charts if self.card else ()
        most = 1 if any(map(_is_wide, charts)) else len(charts)
        per_line = max(1, min(self.width() // _NARROWEST_CHART, most))
        if per_line == self._per_line:
            return
        for place in range(max(per_line, self._per_line)):
            self._chart_grid.setColumnStretch(place, int(place < per_line))
        self._per_line = per_line
        for place, view in enumerate(self.charts):
            self._chart_grid.removeWidget(view)
            self._chart_grid.addWidget(view, *divmod(place, per_line))


def _is_wide(chart: Chart) -> bool:
    rows, columns = chart.heatmap.values.shape if chart.heatmap else (1, 1)
    return columns > 2.5 * rows or len(chart.x.categories) > 12
