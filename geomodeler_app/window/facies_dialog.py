"""Naming and colouring the facies of a property, and of the results made from it."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from geomodeler_engines.core import Context, Ensemble, FaciesTable, Property
from geomodeler_engines.project import Entry, Project

from ..state import State
from ..widgets.basics import Label, column, holder, row, scrolling, swatch, tool_button


def edit_facies(state: State, entry: Entry, parent: QWidget) -> None:
    project = state.project
    job = state.jobs.start(
        "Read the facies",
        lambda context: _facies_of(project.load(entry.id)),
        lambda facies: FaciesDialog(state, entry, facies, parent).open(),
        listed=False,
    )
    job.failed.connect(state.complain)


class FaciesDialog(QDialog):
    def __init__(self, state: State, entry: Entry, facies: FaciesTable, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Facies")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._state, self._entry, self._facies = state, entry, facies
        self.names = [QLineEdit(each.name) for each in facies]
        self.colours = [each.colour for each in facies]
        self._swatches = [
            tool_button("palette", f"Colour of {each.name}", partial(self._ask_colour, place))
            for place, each in enumerate(facies)
        ]
        lines = QFormLayout()
        for place, each in enumerate(facies):
            self._swatches[place].setIcon(swatch(each.colour))
            lines.addRow(f"Code {each.code}", row(self._swatches[place], self.names[place]))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        note = Label(f"The names and colours apply to {entry.name} and to the results made from it.", "muted")
        self.setLayout(column(note, scrolling(holder(lines)), buttons, margin=10))
        self.resize(360, min(130 + 30 * len(facies), 520))
        state.project_closing.connect(self.reject)

    def _ask_colour(self, place: int) -> None:
        if (colour := QColorDialog.getColor(QColor(self.colours[place]), self)).isValid():
            self.colours[place] = colour.name()
            self._swatches[place].setIcon(swatch(colour.name()))

    def accept(self) -> None:
        state, project, entry, old = self._state, self._state.project, self._entry, self._facies
        new = tuple(
            replace(each, name=name.text().strip() or each.name, colour=colour)
            for each, name, colour in zip(old, self.names, self.colours, strict=True)
        )
        if new != old:
            state.jobs.start("Edit facies", lambda context: recolour(project, entry, old, new, context), state.reload)
        super().accept()


def recolour(project: Project, entry: Entry, old: FaciesTable, new: FaciesTable, context: Context) -> None:
    """Replace the facies of an item, and of its descendants where they have the same ones."""
    change, family = dict(zip(old, new, strict=True)), {entry.id}
    for run in project.runs():
        if run.status != "running" and any(ref.id in family for refs in run.inputs.values() for ref in refs):
            family |= {each.id for each in project.results(run.id).values()}

    def changed(member: Property) -> Property:
        context.check()
        return replace(member, facies=tuple(change.get(each, each) for each in member.facies))

    for each in project.entries():
        if each.id in family and each.role == "facies" and not each.problem:
            item = project.load(each.id)
            if change.keys() & set(_facies_of(item)):
                if isinstance(item, Ensemble):
                    item = Ensemble(item.numbers, lambda number, load=item.load: changed(load(number)))  # type: ignore[misc]
                project.replace(each.id, item if isinstance(item, Ensemble) else changed(item), cosmetic=True)


def _facies_of(item: Any) -> FaciesTable:
    facies: FaciesTable = (item[0] if isinstance(item, Ensemble) else item).facies
    return facies
