"""Choices that belong to the user rather than to a project."""

import os
from typing import Literal

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from geomodeler_engines.core import Hints, SettingError, Settings, setting

from ..jobs import usual_workers
from ..state import State
from ..widgets.basics import Label, column
from ..widgets.form import SettingsForm
from ..widgets.theme import apply_theme


class Preferences(Settings):
    appearance: Literal["as the system", "light", "dark"] = setting("as the system", "Light or dark colours.")
    workers: int | None = setting(
        None, "How many realizations to make at once. Automatic leaves one core to the window.", ge=1, le=1024
    )
    scheduler: str | None = setting(
        None,
        "A running dask.distributed scheduler to send realizations to, such as tcp://host:8786.",
        title="Cluster address",
    )

    @classmethod
    def stored(cls) -> "Preferences":
        try:
            return cls.model_validate_json(str(QSettings().value("preferences", "{}")))
        except ValueError:
            return cls()

    def store(self) -> None:
        QSettings().setValue("preferences", self.model_dump_json())

    def apply(self, state: State) -> None:
        state.jobs.workers, state.scheduler = self.workers or usual_workers(), self.scheduler or ""
        system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        if apply_theme(system_dark if self.appearance == "as the system" else self.appearance == "dark"):
            state.appearance_changed.emit()


class PreferencesDialog(QDialog):
    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Preferences")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state = state
        self.form = SettingsForm(state, Preferences)
        self.form.set_values(Preferences.stored().model_dump())
        self.form.offer(Hints(automatic={"workers": usual_workers()}))
        self.form["scheduler"].edit.setPlaceholderText("None: run on this computer")  # type: ignore[attr-defined]
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        note = Label(
            f"This computer has {os.cpu_count()} cores. A cluster gives the same realizations as it does.", "muted"
        )
        self.setLayout(column(self.form, note, None, buttons, margin=12))
        self.resize(440, 190)

    def accept(self) -> None:
        try:
            chosen = self.form.settings()
        except SettingError:
            return
        chosen.store()
        chosen.apply(self._state)
        super().accept()
