"""Dialogs that define a grid and its zones."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from geomodeler_engines.project import Entry

from ...state import State
from .definition import GridDialog
from .zones import ZonesDialog


def new_grid(state: State, parent: QWidget | None = None) -> GridDialog:
    dialog = GridDialog(state, parent)
    _open(state, dialog)
    return dialog


def edit_zones(state: State, entry: Entry, parent: QWidget | None = None) -> ZonesDialog:
    dialog = ZonesDialog(state, entry, parent)
    _open(state, dialog)
    return dialog


def _open(state: State, dialog: GridDialog | ZonesDialog) -> None:
    """Not modal, so that surfaces and layers can be looked at meanwhile."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    state.project_closing.connect(dialog.reject)
    dialog.show()
