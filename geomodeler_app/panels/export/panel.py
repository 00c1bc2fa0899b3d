"""The export panel: choose a model, say how it becomes a case, then write it or run it."""

from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QCheckBox, QGridLayout

from geomodeler_engines.core import Card, Context, Table, format_shape
from geomodeler_engines.methods.flood.comparing import side_by_side
from geomodeler_engines.methods.simulator import (
    FORMATS,
    HOW_TO_GET_FLOW,
    CaseInputs,
    CaseSettings,
    build_case,
    chosen_realizations,
    export_cases,
    find_flow,
)
from geomodeler_engines.project.relations import require_current
from geomodeler_engines.runner import load_inputs

from ...jobs import Job
from ...state import State
from ...widgets.basics import Label, button, tip
from ...widgets.files import ask_folder
from ..on_model import OnModelPanel

_FORMATS = "export formats"


class ExportPanel(OnModelPanel):
    ranked = True
    engine_name = "flow"
    drawn = False
    run_title = "Run in OPM Flow"

    def __init__(self, state: State) -> None:
        self.export_job: Job | None = None
        self._laid_out = False
        super().__init__(state)
        self.outcome = Label(role="muted")
        self.formats = {name: QCheckBox(title) for name, title in FORMATS.items()}
        self.export_button = button("Export…", self.export, primary=True)
        self._add_controls()
        self._laid_out = True
        self.update_run_button()

    def _add_controls(self) -> None:
        boxes = QGridLayout()
        for place, (name, box) in enumerate(self.formats.items()):
            box.setChecked(name in self.state.recall(_FORMATS, ["deck"]))
            box.clicked.connect(self._formats_changed)
            boxes.addWidget(box, *divmod(place, 3))
        self.below.addWidget(Label("Files to export", "heading"))
        self.below.addLayout(boxes)
        self.below.addWidget(self.outcome)
        self.outcome.hide()
        self.run_button.setProperty("primary", False)
        self.beside_run.addWidget(self.export_button)

    def preview(self, inputs: CaseInputs, settings: CaseSettings, context: Context) -> Card:
        """The first case, so that wrong values show before anything is written."""
        chosen = chosen_realizations(inputs, settings, context)
        case = build_case(*chosen[0], inputs, settings)
        totals = {
            "Case": [case.name],
            "Model cells": [format_shape(case.grid.shape)],
            "Pore volume [m3]": [case.pore_volumes().sum()],
        }
        names = ", ".join(name for name, _ in chosen)
        notes = (f"A folder each for {names}. The first:",) if len(chosen) > 1 else ()
        return Card("", notes, (Table.of("", totals),))

    def problem(self) -> str:
        return super().problem() or ("" if find_flow() else HOW_TO_GET_FLOW)

    def update_run_button(self) -> None:
        super().update_run_button()
        if self._laid_out:
            reason = super().problem() or ("" if self._ticked() else "Tick the files to export.")
            self.export_button.setEnabled(self.export_job is None and not reason)
            self.run_button.setToolTip(tip(self.problem()))
            self.reason.say(self.reason.text() or reason)

    def export(self) -> None:
        """Ask for a folder, and write the cases there as a job."""
        if self.export_job is not None or super().problem() or (folder := ask_folder(self, "Export to")) is None:
            return
        project, engine, refs, formats = self.state.project, self.engine, self.refs(), self._ticked()
        settings = cast(CaseSettings, self.form.settings())

        def work(context: Context) -> tuple[Table, Path]:
            require_current(project, refs)
            return export_cases(load_inputs(project, engine, refs), settings, folder, context, formats), folder

        self.failure.say("")
        self.outcome.say("")
        self.export_job = self.state.jobs.start("Export", work, self._exported)
        self.export_job.succeeded.connect(lambda result: self.state.note_export(refs))
        self.export_job.failed.connect(self.failure.say)
        self.export_job.ended.connect(self._export_ended)
        self.update_run_button()

    def _exported(self, result: tuple[Table, Path]) -> None:
        table, folder = result
        what = f"{len(table)} cases" if len(table) > 1 else str(table["Case"].values[0])
        self.outcome.say(f"Exported {what} to {folder}")
        self.scroller.ensureWidgetVisible(self.formats["npy"], 0, 60)
        self.state.say(self.outcome.text())
        if table.find("Fine oil"):
            self.state.show_item("Exported cases", side_by_side(table), by_user=True)

    def _export_ended(self) -> None:
        self.export_job = None
        self.update_run_button()

    def _ticked(self) -> list[str]:
        return [name for name, box in self.formats.items() if box.isChecked()]

    def _formats_changed(self) -> None:
        self.state.remember(_FORMATS, self._ticked())
        self.update_run_button()
