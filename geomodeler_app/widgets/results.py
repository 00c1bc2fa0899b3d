"""A run's results in a dock: each opens in the centre with a click, and the scores are summed up below."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from geomodeler_engines.core import Card
from geomodeler_engines.project import Entry, Run

from ..jobs import Latest
from ..state import State
from .basics import Label, column, tip
from .card import CardView
from .numbers import format_duration
from .theme import item_icon

_MOST_LINES = 6


class RunResults(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._run_id = state, ""
        self.title, self.warnings = Label(role="heading"), Label(role="caution")
        self.list, self.scores = QListWidget(), CardView(state, titled=False)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(16, 16))
        self.list.itemClicked.connect(self._open)
        self.list.itemActivated.connect(self._open)
        self.scores.realization_clicked.connect(lambda number: state.show_realization(number, self._run_id))
        self._loader = Latest(self, state.jobs)
        self.setLayout(column(self.title, self.list, self.warnings, self.scores))
        self.hide()

    def set_run(self, run: Run, results: Mapping[str, Entry]) -> None:
        self._run_id = run.id
        outcome = f"took {format_duration(run.seconds)}" if run.status == "finished" else run.status
        self.title.setText(f"{run.name}: {outcome}")
        self.warnings.say("\n".join(run.warnings))
        self.list.clear()
        for entry in results.values():
            item = QListWidgetItem(item_icon(entry.kind, entry.role), entry.name.removesuffix(f" ({run.name})"))
            item.setData(Qt.ItemDataRole.UserRole, entry.id)
            item.setToolTip(tip(entry.description))
            self.list.addItem(item)
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 1) * min(len(results), _MOST_LINES) + 6)
        self.list.setVisible(bool(results))
        self.scores.set_card(None)
        self._loader.cancel()
        project = self._state.project
        if card := next((entry for entry in results.values() if entry.kind == "card"), None):
            self._loader.request(lambda context: project.load(card.id), self._show_scores)
        self.show()

    def _show_scores(self, card: Card) -> None:
        self.scores.set_card(replace(card, tables=card.tables[:1], charts=()))

    def _open(self, item: QListWidgetItem) -> None:
        self._state.show(item.data(Qt.ItemDataRole.UserRole))
