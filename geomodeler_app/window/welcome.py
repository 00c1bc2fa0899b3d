"""The first screen."""

from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QCommandLinkButton, QFrame, QLabel, QListWidget, QListWidgetItem, QWidget

from ..widgets.basics import Label, column, holder, row, tip
from ..widgets.theme import application_icon, icon


class Welcome(QWidget):
    """``actions`` pairs each big button's action with a line on what it does."""

    project_chosen = Signal(object)

    def __init__(self, actions: list[tuple[QAction, str]]) -> None:
        super().__init__()
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        logo = QLabel(pixmap=application_icon().pixmap(72, 72))
        subtitle = Label("From wells and training images to ranked cases for a flow simulator", "muted", wrap=False)
        banner = row(logo, column(None, Label("Geomodeler", "banner"), subtitle, None, spacing=0), None, spacing=18)
        self.recent, self._none = QListWidget(), Label("Projects that you open will be listed here.", "muted")
        self.recent.setFrameShape(QFrame.Shape.NoFrame)
        self.recent.setSpacing(3)
        self.recent.setIconSize(QSize(22, 22))
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.itemClicked, self.recent.itemActivated):
            signal.connect(lambda item: self.project_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole))))
        starts = column(Label("Start", "title"), *(_BigButton(*each) for each in actions), None)
        halves = row(holder(starts), holder(column(Label("Recent", "title"), self._none, self.recent)), spacing=40)
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        drop = Label("You can also drop a project folder, or files to import, anywhere on this window.", "muted")
        page = holder(column(banner, halves, drop, spacing=28))
        page.setMaximumWidth(820)
        middle = row(None, page, None)
        middle.setStretch(1, 20)
        self.setLayout(column(None, middle, None, margin=20))
        # While it is hidden behind the views, it must not hold the centre open.
        self.setMinimumSize(1, 1)

    def set_recent(self, folders: list[Path]) -> None:
        self.recent.clear()
        self._none.setVisible(not folders)
        for folder in folders:
            item = QListWidgetItem(icon("folder-outline"), f"{folder.name}\n{folder.parent}")
            item.setData(Qt.ItemDataRole.UserRole, str(folder))
            item.setToolTip(tip(str(folder)))
            self.recent.addItem(item)


class _BigButton(QCommandLinkButton):
    def __init__(self, action: QAction, purpose: str) -> None:
        super().__init__(action.text().replace("&", "").rstrip("…"), purpose)
        self._icon = action.icon()
        self.setIcon(self._icon)
        self.setIconSize(QSize(26, 26))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(action.trigger)

    def event(self, event: QEvent) -> bool:
        """Qt puts its own black arrow back whenever the theme changes."""
        handled = super().event(event)
        if event.type() == QEvent.Type.StyleChange:
            self.setIcon(self._icon)
        return handled
