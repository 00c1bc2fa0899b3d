"""Light and dark colours, the style sheet, and icons."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import qtawesome
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget


class Colours(NamedTuple):
    window: str
    base: str
    stripe: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selection: str
    caution: str
    error: str
    good: str


LIGHT = Colours(
    *("#f3f4f6", "#ffffff", "#f7f8fa", "#d3d7de", "#1d232b", "#66707d"),
    *("#1668b8", "#ffffff", "#d5e6f8", "#955a00", "#c02626", "#1f7a45"),
)
DARK = Colours(
    *("#272b31", "#1b1e23", "#22262b", "#434a54", "#e3e7ec", "#9aa4b1"),
    *("#5aa9f5", "#0d1b2a", "#2b4763", "#f0b650", "#ff8585", "#62cc8d"),
)

_on_paper = ContextVar("on paper", default=False)
_THEMED = "themed"

_ITEM_ICONS = {
    "run": "play-circle-outline",
    "grid": "grid",
    "property": "gradient-vertical",
    "facies property": "checkerboard",
    "surface": "terrain",
    "polygons": "vector-polygon",
    "reservoir model": "cube-outline",
    "time series": "chart-timeline-variant",
    "time lapse": "timelapse",
    "ensemble": "layers-triple-outline",
    "well": "tower-fire",
    "hard data": "scatter-plot-outline",
    "table": "table",
    "model": "function-variant",
    "card": "chart-line",
}

_STYLE = """
QToolBar {{ border: 0; border-bottom: 1px solid {line}; padding: 2px 4px; spacing: 3px; }}
QToolBar#Steps {{ border: 0; border-left: 1px solid {line}; padding: 0; spacing: 0; }}
QToolBar#Steps QToolButton {{
    border: 0; border-left: 3px solid transparent; padding: 3px 0 1px 0; font-size: 11px; min-width: 64px;
}}
QToolBar#Steps QToolButton:hover {{ background: {stripe}; }}
QToolBar#Steps QToolButton:checked {{ background: {selection}; border-left-color: {accent}; }}
QMainWindow::separator {{ background: {line}; width: 1px; height: 1px; margin: 0; padding: 1px; }}
QMainWindow::separator:hover {{ background: {accent}; }}
QDockWidget::title {{ background: {window}; padding: 5px 6px; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ padding: 6px 6px; border: 0; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:hover {{ color: {text}; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
Section > QToolButton {{ border: 0; font-weight: bold; padding: 3px 0; }}
QTreeView::item {{ min-height: 20px; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar::item {{ border: 0; }}
QHeaderView::section {{
    background: {window}; color: {muted}; border: 0; border-bottom: 1px solid {line}; padding: 3px 4px;
}}
TableView::item, PinnedColumn::item {{ padding-left: 5px; }}
TableView QHeaderView::section {{ padding-left: 8px; }}
QProgressBar {{ border: 0; border-radius: 3px; background: {line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QPushButton[primary="true"] {{
    background: {accent}; color: {on_accent}; border: 1px solid {accent}; border-radius: 4px;
    padding: 5px 16px; font-weight: bold;
}}
QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus {{ border-color: {text}; }}
QPushButton[primary="true"]:disabled {{ background: {line}; border-color: {line}; color: {muted}; }}
QLabel[role="muted"] {{ color: {muted}; }}
QLabel[role="caution"] {{ color: {caution}; }}
QLabel[role="error"] {{ color: {error}; }}
QLabel[role="heading"] {{ font-weight: bold; }}
QLabel[role="title"] {{ font-size: 13pt; font-weight: bold; }}
QLabel[role="banner"] {{ font-size: 24pt; }}
QWidget#banner {{ background: {base}; border: 1px solid {error}; border-left-width: 4px; }}
QLineEdit[invalid="true"] {{ border: 1px solid {error}; border-radius: 2px; padding: 2px; }}
"""

# Fusion outlines a control with a darker shade of the window, which cannot be seen on a dark one.
_DARK_STYLE = """
QCheckBox::indicator:unchecked, QListView::indicator:unchecked, QTreeView::indicator:unchecked {{
    border: 1px solid {muted}; background: {base}; width: 11px; height: 11px;
}}
"""


def colours() -> Colours:
    """The colours in use. A widget that paints with them redraws on ``State.appearance_changed``."""
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 and not _on_paper.get() else LIGHT


@contextmanager
def on_paper() -> Iterator[None]:
    """Paint in the light colours for a while, whatever the window's are."""
    token = _on_paper.set(True)
    try:
        yield
    finally:
        _on_paper.reset(token)


@cache
def icon(name: str, colour: str = "#7a8594") -> QIcon:
    """A Material Design icon such as ``"play"``, by default in a grey that reads on light and dark."""
    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour)
    return found


def item_icon(kind: str, role: str = "") -> QIcon:
    """The icon of a kind of project item."""
    return icon(_ITEM_ICONS.get(f"{role} {kind}") or _ITEM_ICONS.get(kind, "help-circle-outline"))


def application_icon() -> QIcon:
    return QIcon(str(files("geomodeler_resources") / "icons" / "geomodeler.svg"))


def apply_theme(dark: bool) -> bool:
    """Use the light or the dark colours, and say whether that changed anything."""
    palette = _palette(DARK if dark else LIGHT)
    if changed := QApplication.palette().window() != palette.window():
        windows = [each for each in QApplication.topLevelWidgets() if each.property(_THEMED)]
        # Widgets keep the palette that they had when a style sheet was applied, so the old sheet goes first.
        for window in windows:
            window.setStyleSheet("")
        QApplication.setPalette(palette)
        for window in windows:
            follow_theme(window)
    return changed


def follow_theme(window: QWidget) -> None:
    """Style a window that has no parent, and with it all its parts and dialogs.

    A sheet on the application would also style a panel at each step of its assembly, which takes twice as long.
    """
    window.setProperty(_THEMED, True)
    window.setStyleSheet(style_sheet(colours()))


def style_sheet(scheme: Colours) -> str:
    return (_STYLE + _DARK_STYLE * (scheme is DARK)).format(**scheme._asdict())


def _palette(scheme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(scheme.window), QColor(scheme.window))
    texts = (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for colour, roles in (
        (scheme.text, texts),
        (scheme.base, (role.Base, role.ToolTipBase)),
        (scheme.stripe, (role.AlternateBase,)),
        (scheme.muted, (role.PlaceholderText,)),
        (scheme.selection, (role.Highlight,)),
        (scheme.accent, (role.Accent, role.Link)),
        (scheme.line, (role.Mid,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(scheme.muted))
    return palette
