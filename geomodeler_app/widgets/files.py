"""Asking for files. Each dialog opens where the last one was left."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget


def ask_open_paths(parent: QWidget, title: str, name_filter: str = "All files (*)") -> list[Path]:
    return _ask(_dialog(parent, title, QFileDialog.FileMode.ExistingFiles, name_filter))


def ask_open_path(parent: QWidget, title: str, name_filter: str = "All files (*)") -> Path | None:
    return next(iter(_ask(_dialog(parent, title, QFileDialog.FileMode.ExistingFile, name_filter))), None)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = _dialog(parent, title, QFileDialog.FileMode.Directory, "")
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(_ask(dialog)), None)


def ask_save_path(parent: QWidget, title: str, name: str, formats: Mapping[str, str]) -> Path | None:
    """``formats`` maps a description to its extension, which a name typed without one is given."""
    extensions = {f"{description} (*{extension})": extension for description, extension in formats.items()}
    dialog = _dialog(parent, title, QFileDialog.FileMode.AnyFile, ";;".join(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(formats.values()), ""))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(extensions.get(chosen, "")))
    dialog.selectFile(file_name(name))
    return next(iter(_ask(dialog)), None)


def file_name(name: str) -> str:
    """A name that every file system accepts, and in which no dot passes for an extension."""
    return re.sub(r'[\\/:*?"<>|.\x00-\x1f]+', "_", name).strip()


def _dialog(parent: QWidget, title: str, mode: QFileDialog.FileMode, name_filter: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title, str(QSettings().value("folder", str(Path.home()))), name_filter)
    dialog.setFileMode(mode)
    return dialog


def _ask(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        QSettings().setValue("folder", str(paths[0].parent))
    return paths
