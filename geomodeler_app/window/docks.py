"""The docks that hold the engines' panels."""

from importlib import import_module
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QWidget
from shiboken6 import delete

from geomodeler_engines.core import Context
from geomodeler_engines.methods.catalog import find_engine

from ..jobs import Latest
from ..state import State
from ..widgets.basics import Label, column, holder


class Panel(NamedTuple):
    """``where`` is ``module:class`` within ``panels``; ``engines`` are those whose runs it can edit."""

    title: str
    where: str
    engines: tuple[str, ...]

    def load(self, context: Context | None = None) -> Any:
        """Import the panel's class and its engines, and build their validators. Any thread may call it."""
        module, _, name = self.where.partition(":")
        for engine in self.engines:
            find_engine(engine).settings_type.model_rebuild()
            find_engine(engine).sources()
        return getattr(import_module(f"..panels.{module}", __package__), name)


# In the order of the work.
PANELS = (
    Panel("Wells", "wells:WellsPanel", ("blocking",)),
    Panel("Logs", "logs:LogsPanel", ("nmr", "velocity", "elastic", "supermodel-training")),
    Panel("Grid", "grid:GridTabs", ("grid", "structure")),
    Panel("Patterns", "patterns:PatternsTabs", ("patterns", "channels")),
    Panel("Lobes", "lobes:LobesPanel", ("lobes", "lobe-network", "lobe-training")),
    Panel(
        "Properties",
        "properties:PropertiesPanel",
        (
            "data-analysis",
            "petrophysics",
            "petrophysics-check",
            "property",
            "property-check",
            "gaussian-facies",
            "kriging",
            "calculator",
            "log-calculator",
        ),
    ),
    Panel("MMP", "mmp:MmpPanel", ("mmp", "eos-tuning", "miscibility")),
    Panel("Model", "model:ModelPanel", ("model", "saturation", "volumes", "maps", "ranking", "combine-zones")),
    Panel("QC", "qc:QcPanel", ("statistics", "bodies", "blind-well")),
    Panel("Flood", "flood:FloodTabs", ("flood", "diagnostics", "flood-check", "history-match")),
    Panel("Study", "study:StudyTabs", ("range", "next-well")),
    Panel("Export", "export:ExportPanel", ("flow",)),
)


def dock(title: str, content: QWidget) -> QDockWidget:
    made = QDockWidget(title)
    made.setObjectName(title)
    made.setWidget(content)
    return made


class PanelDock(QDockWidget):
    """Builds its panel when first seen, and drops it with the project."""

    def __init__(self, state: State, panel: Panel) -> None:
        super().__init__(panel.title)
        self.setObjectName(panel.title)
        self._state, self.panel = state, panel
        self._content: QWidget | None = None
        self._in_front = False
        self._layout, self._notice = column(), Label("Loading…", "muted")
        self._notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._layout.addWidget(self._notice)
        self.setWidget(holder(self._layout))
        self.setMinimumWidth(300)
        self._loader = Latest(self, state.jobs)
        self._styling, self._placing = (QTimer(self, singleShot=True, interval=10) for _ in range(2))
        self._styling.timeout.connect(self._style)
        self._placing.timeout.connect(self._place)
        self._resuming = QTimer(self, singleShot=True, interval=150)
        self._resuming.timeout.connect(lambda: self._seen(self._in_front))
        self.visibilityChanged.connect(self._seen)
        state.project_opened.connect(self._restart)

    def content(self) -> Any:
        self._build()
        self._place()
        return self._content

    def _build(self) -> None:
        if self._content is None:
            self._content = self.panel.load()(self._state)

    def _style(self) -> None:
        if self._content is not None and self._content.parent() is None:
            self._content.setParent(self.widget())
            self._content.ensurePolished()
            self._placing.start()

    def _place(self) -> None:
        if self._content is not None and self._layout.indexOf(self._content) < 0:
            self._notice.hide()
            self._layout.addWidget(self._content)

    def _seen(self, in_front: bool) -> None:
        self._in_front = in_front
        if in_front and self._content is None and self._state.has_project and not self._resuming.isActive():
            self._loader.request(self.panel.load, self._loaded, self._notice.say)

    def _loaded(self, panel_class: Any) -> None:
        """Building a panel, styling it and laying it out each take a turn of the event loop, so that none stalls it."""
        if self._in_front:
            self._build()
            self._styling.start()

    def _restart(self) -> None:
        if self._content is not None:
            # At once, so that the old panel hears nothing of the new project.
            delete(self._content)
            self._content = None
            self._notice.show()
        # The tree and the views take the first turns with a new project.
        self._resuming.start()
