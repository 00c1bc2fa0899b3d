"""The main window."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDialog, QDockWidget, QMainWindow, QStackedWidget, QTabWidget

from geomodeler_engines.project import Run
from geomodeler_engines.project.folder import MARKER, is_project

from ..jobs import Job
from ..state import State
from ..views.display import Display
from ..views.viewport import Viewport
from ..widgets.basics import Label, column, holder, row, scrolling, tool_button
from ..widgets.theme import application_icon, follow_theme
from .centre import Centre
from .commands import Commands, Parts
from .display_controls import DisplayControls
from .docks import PANELS, PanelDock, dock
from .item_actions import ItemActions
from .job_list import JobList
from .preferences import Preferences
from .projects import Projects, recent_projects
from .steps import Steps
from .tree import ProjectTree
from .welcome import Welcome

Area = Qt.DockWidgetArea
_LAYOUT_VERSION = 2


class MainWindow(QMainWindow):
    """Shows the first screen until a project is open. Closing it stops all work and closes the project."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self._apply_preferences()
        follow_theme(self)
        self.setWindowIcon(application_icon())
        self.setAcceptDrops(True)
        self.projects, self.display = Projects(state, self), Display(state, self)
        self.tree, self.controls = ProjectTree(state), DisplayControls(self.display)
        self.job_list, self.item_actions = JobList(state.jobs), ItemActions(state, self.tree)
        self.centre = Centre(state, self.display)
        self._make_docks()
        parts = Parts(state, self.projects, self.centre, self.item_actions, self.steps, self.docks)
        self.commands = Commands(
            self, parts, take_paths=self.take_paths, new_grid=self.new_grid, reset=self.reset_layout
        )
        self._make_centre()
        self._make_status_bar()
        self.importer: Any = None
        self._working = False
        self._layout = QByteArray(QSettings().value("layout", QByteArray()))  # type: ignore[call-overload]
        if not self.restoreGeometry(QSettings().value("geometry", QByteArray())):  # type: ignore[arg-type]
            self.resize(self.screen().availableSize().boundedTo(QSize(1600, 1000)))
        state.project_opened.connect(self._follow_project)
        state.recipe_requested.connect(self._edit_recipe)
        state.import_requested.connect(self._import)
        state.complained.connect(self._complain)
        state.jobs.added.connect(self._watch)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_preferences)
        self._follow_project()

    def _make_docks(self) -> None:
        self.panel_docks = {panel.title: PanelDock(self.state, panel) for panel in PANELS}
        self.steps = Steps(self.state, self, self.panel_docks)
        self.addToolBar(Qt.ToolBarArea.RightToolBarArea, self.steps)
        project = holder(column(row(self.tree.search, margin=4), self.tree, spacing=0))
        own = (dock("Project", project), dock("Display", scrolling(self.controls)), dock("Jobs", self.job_list))
        self.docks: dict[str, QDockWidget] = {each.windowTitle(): each for each in (*own, *self.panel_docks.values())}
        self.docks["Display"].setMinimumWidth(240)
        self.setDockOptions(QMainWindow.DockOption.AllowTabbedDocks | QMainWindow.DockOption.AllowNestedDocks)
        self.setTabPosition(Area.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
        self._place_docks()

    def _make_centre(self) -> None:
        starts = {
            "Open example": "A synthetic field, carried from logs to ranked cases",
            "New project": "An empty folder for your wells, images and results",
            "Open project": "Go on where you left off",
            "Import": "Start from logs, grids, training images or fluid tables",
        }
        self.welcome = Welcome([(self.commands[title], purpose) for title, purpose in starts.items()])
        self.welcome.project_chosen.connect(self.projects.open)
        self._screens, self.complaint = QStackedWidget(), Label(role="error")
        self._screens.addWidget(self.welcome)
        self._screens.addWidget(self.centre)
        self.complaint.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        line = row(self.complaint, tool_button("close", "Dismiss", lambda: self._complain("")), margin=6)
        line.setStretch(0, 1)
        line.setContentsMargins(12, 4, 4, 4)
        self.complaint.setMaximumHeight(120)
        self._banner = holder(line)
        self._banner.setObjectName("banner")
        layout = column(self._banner, self._screens, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(holder(layout))

    def _make_status_bar(self) -> None:
        self.readout = Label(wrap=False)
        self.readout.setMinimumWidth(1)
        self.statusBar().addPermanentWidget(self.readout)
        self.state.pointed.connect(self.readout.setText)
        self.state.said.connect(self._say)

    def _place_docks(self) -> None:
        areas = {
            "Project": Area.LeftDockWidgetArea,
            "Display": Area.LeftDockWidgetArea,
            "Jobs": Area.BottomDockWidgetArea,
        }
        for title, each in self.docks.items():
            self.removeDockWidget(each)
            each.setFloating(False)
            self.addDockWidget(areas.get(title, Area.RightDockWidgetArea), each)

    def reset_layout(self) -> None:
        self._place_docks()
        docks = self.docks
        for title in docks.keys() - self.panel_docks.keys():
            docks[title].show()
        self.steps.reset()
        self.resizeDocks([docks["Project"]], [max(self.width() // 6, 244)], Qt.Orientation.Horizontal)
        self.resizeDocks(
            [docks["Project"], docks["Display"]], [max(self.height() - 425, 300), 335], Qt.Orientation.Vertical
        )
        self.resizeDocks([docks["Jobs"]], [92], Qt.Orientation.Vertical)

    def _follow_project(self) -> None:
        working = self.state.has_project
        self.setWindowTitle(
            f"{self.state.project.path.name.replace('[*]', '')} – Geomodeler" if working else "Geomodeler"
        )
        self._complain("")
        self.welcome.set_recent(recent_projects())
        self._screens.setCurrentWidget(self.centre if working else self.welcome)
        if working and not self._working and not self.restoreState(self._layout, _LAYOUT_VERSION):
            self.reset_layout()
        elif not working:
            self._keep_layout()
            for each in self.docks.values():
                each.hide()
        self.steps.setVisible(working)
        self._working = working

    def _keep_layout(self) -> None:
        if self._working:
            self._layout = self.saveState(_LAYOUT_VERSION)
            QSettings().setValue("layout", self._layout)

    def panel(self, title: str) -> Any:
        """Bring a dock to the front, and return its panel."""
        self.steps.open(title)
        return self.panel_docks[title].content()

    def new_grid(self) -> Any:
        return self.panel("Grid").page("New grid")

    def _edit_recipe(self, run: Run) -> None:
        self.panel(next(panel.title for panel in PANELS if run.engine in panel.engines)).load_recipe(run)

    def take_paths(self, paths: list[Path]) -> None:
        """Open a project, or import files."""
        if len(paths) == 1 and (paths[0].name == MARKER or is_project(paths[0])):
            self.projects.open(paths[0])
        elif paths:
            self.projects.ensure(lambda: self._import(paths))

    def _import(self, paths: list[Path]) -> None:
        from .importing import ImportDialog

        self.importer = self.importer or ImportDialog(self.state, self)
        self.importer.add_paths(paths)
        self.importer.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        # The program that the files came from stays frozen until this returns.
        QTimer.singleShot(0, self, lambda: self.take_paths(paths))

    def _watch(self, job: Job) -> None:
        self._complain("")
        job.failed.connect(lambda message: self.state.complain(f"{job.title}: {message}"))

    def _complain(self, message: str) -> None:
        self.complaint.setText(message)
        self._banner.setVisible(bool(message))

    def _say(self, message: str) -> None:
        self.statusBar().showMessage(message, 8000)

    def _apply_preferences(self) -> None:
        Preferences.stored().apply(self.state)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isVisible():
            self._keep_layout()
            QSettings().setValue("geometry", self.saveGeometry())
        for widget in (*self.findChildren(QDialog), *self.docks.values(), self):
            widget.hide()
        self._working = False
        self.state.jobs.close()
        self.state.set_project(None)
        for viewport in self.findChildren(Viewport):
            viewport.close()
