"""The project tree: inputs by kind, and results under the run that made them."""

import math
import time
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QStyledItemDelegate, QTreeWidget, QTreeWidgetItem

from geomodeler_engines.project import Entry, Project, Run

from ..state import State
from ..widgets.basics import shortened, tip
from ..widgets.recipe import recipe_card
from ..widgets.results import is_side_result
from ..widgets.theme import colours, icon, item_icon

_KEY = Qt.ItemDataRole.UserRole
_GROUPS = {
    "grid": "Grids",
    "reservoir model": "Reservoir models",
    "surface": "Surfaces and maps",
    "polygons": "Polygons",
    "well": "Wells",
    "time series": "Production",
    "time lapse": "Cells over time",
    "hard data": "Hard data",
    "property": "Images and properties",
    "ensemble": "Ensembles",
    "table": "Fluids and tables",
    "model": "Trained models",
}
_OTHER, _RUNS, _SIDE = "Other", "Runs", "Side results"
_ORDER = (*_GROUPS.values(), _OTHER, _RUNS)
_LINES_AT_ONCE, _SECONDS_AT_ONCE = 120, 0.01
_TEXT_MARGINS = 12


class _Node(NamedTuple):
    """A line of the tree. ``mark`` is a word on its state, and ``detail`` a count. Siblings go by their ``place``."""

    parent: str
    text: str
    kind: str = ""
    role: str = ""
    detail: str = ""
    mark: str = ""
    help: str = ""
    place: float = 0


def _nodes(project: Project) -> dict[str, _Node]:
    runs, entries = {run.id: run for run in project.runs()}, project.entries()
    stale = project.stale_runs()
    nodes: dict[str, _Node] = {}
    folded: dict[str, _Node] = {}
    for entry in entries:
        run = runs.get(entry.run)
        # Grids and hard data are inputs to most later work, wherever they came from.
        filed = run is None or entry.kind in ("grid", "hard data")
        if run is not None and not filed and run.id not in nodes:
            nodes[run.id] = _run_node(run, run.id in stale)
        parent = _GROUPS.get(entry.kind, _OTHER) if filed else entry.run
        if not filed and is_side_result(entry):
            parent = f"{entry.run} {_SIDE}"
            folded.setdefault(parent, _Node(entry.run, _SIDE, _SIDE, place=math.inf))
        mark = "missing" if entry.problem else "out of date" * (entry.run in stale and filed)
        help = [entry.name, entry.description, f"Made by {run.name}" if run else "", entry.problem]
        (folded if parent in folded else nodes)[entry.id] = _Node(
            parent,
            entry.name if filed or run is None else entry.name.removesuffix(f" ({run.name})"),
            entry.kind,
            entry.role,
            str(len(entry.numbers) or ""),
            mark,
            "\n".join(filter(None, help)),
            0 if filed else entry.place,
        )
    used = {node.parent for node in nodes.values()}
    return {group: _Node("", group) for group in _ORDER if group in used} | nodes | folded


def _run_node(run: Run, stale: bool) -> _Node:
    mark = "out of date" if stale else "" if run.status in ("finished", "running", "waiting") else run.status
    why = "An input has been replaced since. Rerun it to bring it up to date." if stale else run.error
    return _Node(
        _RUNS, run.name, "run", mark=mark, help="\n".join(filter(None, (run.name, run.note, f"Seed {run.seed}", why)))
    )


class _Names(QStyledItemDelegate):
    """Shortens long names, and hands a typed one to the tree, which shows it only once the project has it."""

    typed = Signal(str, str)

    def initStyleOption(self, option: Any, index: Any) -> None:
        super().initStyleOption(option, index)
        if not option.icon.isNull():
            room = option.rect.width() - option.decorationSize.width() - _TEXT_MARGINS
            option.text = shortened(option.text, option.fontMetrics, room)

    def setModelData(self, editor: QLineEdit, model: object, index: QModelIndex) -> None:  # type: ignore[override]
        if editor.text() != index.data():
            self.typed.emit(index.data(_KEY), editor.text())


class ProjectTree(QTreeWidget):
    renamed = Signal(str, str)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._nodes: dict[str, _Node] = {}
        self.lines: dict[str, QTreeWidgetItem] = {}
        self._followed = ""
        self._waiting: dict[str, _Node] = {}
        self._filler = QTimer(self, singleShot=True, interval=10)
        self._filler.timeout.connect(lambda: self._fill(until=time.monotonic() + _SECONDS_AT_ONCE))
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.setExpandsOnDoubleClick(True)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(8)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.search = QLineEdit(placeholderText="Search names and notes", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        names = _Names(self)
        names.typed.connect(self.renamed)
        self.setItemDelegateForColumn(0, names)
        self.itemSelectionChanged.connect(self._show_selected)
        self.itemClicked.connect(self._show_selected)
        state.items_changed.connect(self._refresh)
        state.shown_changed.connect(self._follow)
        state.project_opened.connect(self._restart)
        state.appearance_changed.connect(self._redecorate)
        self._refresh()

    def selected_entries(self) -> list[Entry]:
        """The selected items, with all the results of a selected run."""
        keys = {line.data(0, _KEY) for line in self.selectedItems()}
        return [entry for entry in self._state.entries() if entry.id in keys or entry.run in keys] if keys else []

    def selected_run(self) -> Run | None:
        """The one run that is selected or that made the selected items."""
        ids = {entry.run for entry in self.selected_entries()}
        return next(iter(self.selected_runs()), None) if len(ids) == 1 else None

    def selected_runs(self) -> list[Run]:
        """Those that are selected or that made the selected items."""
        ids = {entry.run for entry in self.selected_entries()}
        return [run for run in self._state.project.runs() if run.id in ids] if ids else []

    def selected_key(self) -> str:
        """The id of the one item or run that is selected."""
        return self.selectedItems()[0].data(0, _KEY) if len(self.selectedItems()) == 1 else ""

    def selected_item(self) -> Entry | None:
        key = self.selected_key()
        return self._state.project.entry(key) if key and key in self._state.project else None

    def _restart(self) -> None:
        with QSignalBlocker(self):
            self.clear()
        self._nodes, self._waiting, self.lines, self._followed = {}, {}, {}, ""
        self.search.clear()

    def _refresh(self) -> None:
        """A long list is filled over several turns of the event loop."""
        wanted = _nodes(self._state.project) if self._state.has_project else {}
        moved = {key for key, node in self._nodes.items() if key not in wanted or wanted[key].parent != node.parent}
        with QSignalBlocker(self):
            for key in reversed([each for each in self._nodes if each in moved]):
                del self._nodes[key]
                line = self.lines.pop(key)
                (line.parent() or self.invisibleRootItem()).removeChild(line)
        self._waiting = {key: node for key, node in wanted.items() if node != self._nodes.get(key)}
        if len(self._waiting) > _LINES_AT_ONCE:
            self._filler.start()
        else:
            self._fill()

    def _fill(self, until: float = math.inf) -> None:
        batch = []
        with QSignalBlocker(self):
            while self._waiting and time.monotonic() < until:
                key = next(iter(self._waiting))
                node = self._waiting.pop(key)
                batch.append(key)
                line = self.lines.get(key) or QTreeWidgetItem()
                _decorate(line, node)
                if key not in self.lines:
                    self._insert(key, line, node)
                self._nodes[key] = node
            # Each call lays the tree out if a line was added since, so these come last.
            for key in batch:
                self.lines[key].setFirstColumnSpanned(not self.lines[key].text(1))
        if self._waiting:
            self._filler.start()
        elif self.search.text():
            self._filter()
        self._follow()

    def _filter(self) -> None:
        """Leave the lines whose name, description or note holds every word, with their parents and children."""
        words, shown = self.search.text().casefold().split(), set[str]()
        for key, node in self._nodes.items():
            if node.parent in shown or all(word in f"{node.text} {node.help}".casefold() for word in words):
                shown.add(key)
        opened = {parent for key in shown for parent in self._parents(key)} - shown
        for key, line in self.lines.items():
            if line.isHidden() != (hidden := key not in shown and key not in opened):
                line.setHidden(hidden)
        for key in opened:
            self.lines[key].setExpanded(True)

    def _parents(self, key: str) -> list[str]:
        parent = self._nodes[key].parent
        return [parent, *self._parents(parent)] if parent else []

    def _insert(self, key: str, line: QTreeWidgetItem, node: _Node) -> None:
        self.lines[key] = line
        line.setData(0, _KEY, key)
        if node.parent:
            editable = line.flags() | Qt.ItemFlag.ItemIsEditable
            line.setFlags(Qt.ItemFlag.ItemIsEnabled if node.kind == _SIDE else editable)
            parent: Any = self.lines[node.parent]
            position = parent.childCount()
            while position and self._nodes[parent.child(position - 1).data(0, _KEY)].place > node.place:
                position -= 1
            parent.insertChild(position, line)
        else:
            self.insertTopLevelItem(sum(group in self.lines for group in _ORDER[: _ORDER.index(key)]), line)
            line.setFlags(Qt.ItemFlag.ItemIsEnabled)
            line.setExpanded(True)

    def _redecorate(self) -> None:
        for key, node in self._nodes.items():
            _decorate(self.lines[key], node)

    def _follow(self) -> None:
        key = self._state.selected.id if self._state.selected else ""
        if key != self._followed and key in self.lines and not self._waiting:
            self._followed = key
            if not self.lines[key].isSelected():
                with QSignalBlocker(self):
                    self.setCurrentItem(self.lines[key])
                self._scroll_to(key)

    def _scroll_to(self, key: str) -> None:
        """A run's other results come into view too, as far as they fit."""
        line: Any = self.lines[key]
        if self._nodes[key].parent not in _ORDER:
            self.scrollToItem(line.parent().child(line.parent().childCount() - 1))
        self.scrollToItem(line)

    def _show_selected(self) -> None:
        if len(self.selectedItems()) != 1:
            return
        selected = self._state.selected
        if (entry := self.selected_item()) is not None:
            if selected is None or selected.id != entry.id:
                self._state.show(entry.id)
        elif (run := self.selected_run()) is not None:
            self.show_run(run)

    def show_run(self, run: Run) -> None:
        self._followed = ""
        self._state.show_item(run.name, recipe_card(self._state.project, run, self._state.units), by_user=True)


def _decorate(line: QTreeWidgetItem, node: _Node) -> None:
    scheme = colours()
    alarm = scheme.error if node.mark in ("missing", "failed") else scheme.caution
    line.setText(0, node.text)
    line.setText(1, node.mark or node.detail)
    line.setForeground(1, QColor(alarm if node.mark else scheme.muted))
    line.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    for place in (0, 1):
        line.setToolTip(place, tip(node.help))
    if node.mark:
        line.setIcon(0, icon("alert-outline", alarm))
    elif node.kind == _SIDE:
        line.setForeground(0, QColor(scheme.muted))
    elif node.kind:
        line.setIcon(0, item_icon(node.kind, node.role))
    else:
        bold = QFont()
        bold.setBold(True)
        line.setFont(0, bold)
