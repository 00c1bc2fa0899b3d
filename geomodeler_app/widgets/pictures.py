"""Saving and copying what a widget shows."""

from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from geomodeler_engines.core import InputError
from geomodeler_engines.formats.atomic import atomic_file

from ..state import State
from .files import ask_save_path


def save_picture(state: State, widget: QWidget, name: str = "Picture") -> None:
    """Ask for a file, and write the widget's picture to it in a job."""
    picture = widget.grab().toImage()
    if path := ask_save_path(widget, "Save picture", name, {"PNG picture": ".png", "JPEG picture": ".jpg"}):
        state.jobs.start(f"Save {path.name}", lambda context: write_picture(picture, path))


def write_picture(picture: QImage, path: Path) -> None:
    with atomic_file(path) as partial:
        if not picture.save(str(partial)):
            raise InputError(f"{path} could not be written. Choose a .png or .jpg file in a folder of your own.")


def copy_picture(widget: QWidget) -> None:
    QGuiApplication.clipboard().setPixmap(widget.grab())


def add_picture_actions(menu: QMenu, state: State, widget: QWidget, name: str) -> None:
    menu.addAction("Copy picture", lambda: copy_picture(widget))
    menu.addAction("Save picture…", lambda: save_picture(state, widget, name))
