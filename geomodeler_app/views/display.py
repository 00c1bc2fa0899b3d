"""The picture that the 3D view, the map, the gallery and the comparison all show."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from geomodeler_engines.core import BoxGrid, Context, HardData, Property, ReservoirModel, TimeLapse, units
from geomodeler_engines.project import Project

from ..jobs import Latest
from ..state import Shown, State
from ..widgets.numbers import format_number, format_quantity
from .map_results import as_map, is_map
from .markers import Markers, WellStore, frame_around, markers_for, positions_of
from .subject import (
    AUTOMATIC,
    USUAL_ASPECT,
    Aspect,
    Cell,
    Frame,
    Look,
    Picture,
    Spatial,
    Subject,
    colouring_of,
    drawn_keyword,
    subject_of,
)

_OF_FRAME = {"slices", "slices_shown", "exaggeration"}
_OF_ITEM = {"hidden_facies", "kept_range", "limits", "map_name", "logarithmic"}
_LOOK = {each.name for each in fields(Look)}
_WELLS_ALONE = "wells"


class Display(QObject):
    """Follows the item on display, and keeps the last spatial one while a well or a table is shown.

    The look is remembered with the project: slices for each grid, colours and filters for each item.
    """

    changed = Signal()
    markers_changed = Signal()

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.picture: Picture | None = None
        self.shown: Shown | None = None
        self.aspect = USUAL_ASPECT
        self.markers = Markers()
        self._wells: WellStore | None = None
        self._marked: object = None
        self._loader, self._framer, self._marker = (Latest(self, state.jobs, finish=True) for _ in range(3))
        state.shown_changed.connect(self._follow)
        state.items_changed.connect(self._follow_items)
        state.project_opened.connect(self._restart)
        self._restart()

    def change(self, **choices: Any) -> None:
        """Change fields of the Look."""
        if self.picture is None:
            return
        subject = self.picture.subject
        for name, value in choices.items():
            key = self._memory_key(subject, name)
            self.state.remember(key, {**self.state.recall(key, {}), name: value})
        self._set_picture(Picture(subject, replace(self.picture.look, **choices)))

    def show_moment(self, place: int) -> None:
        """Turn to a frame of the time lapse on display. Other time lapses then open at the same day."""
        if (shown := self.state.shown) is not None and isinstance(shown.item, TimeLapse):
            self.aspect = self.aspect._replace(day=float(shown.item.days[place]))
            self._follow()

    def show_property(self, keyword: str) -> None:
        """Colour reservoir models by this property, if they have it."""
        self.aspect = self.aspect._replace(keyword=keyword)
        self._follow()

    def _memory_key(self, subject: Subject, field: str) -> str:
        if field in _OF_FRAME:
            return f"look {subject.frame.key}"
        return f"look {subject.key}" if field in _OF_ITEM or subject.sparse else "look"

    def _restart(self) -> None:
        self._wells = WellStore(self.state.project) if self.state.has_project else None
        self._clear()
        self._follow()

    def _clear(self) -> None:
        self._loader.cancel()
        self._framer.cancel()
        self._marker.cancel()
        self.shown, self.markers, self._marked = None, Markers(), None
        self._set_picture(None)
        self.markers_changed.emit()

    def _follow(self) -> None:
        shown, earlier = self.state.shown, self.picture.subject if self.picture else None
        if shown is None or not isinstance(shown.item, Spatial | HardData):
            return
        aspect, project = self.aspect, self.state.project
        self._framer.cancel()
        self._loader.request(
            lambda context: subject_for(project, shown, earlier, aspect),
            lambda found: self._take(found, shown),
            self.state.say,
        )

    def _follow_items(self) -> None:
        if self.shown and self.shown.entry and self.state.has_project and self.shown.entry.id not in self.state.project:
            self._clear()
        alone = self.shown is None and not self._loader.busy
        if alone and (store := self._wells) is not None and (self.picture or self.state.entries("well")):
            self._framer.request(lambda context: _wells_alone(store), lambda found: self._take(found, None))
        self._update_markers()

    def _take(self, subject: Subject | None, shown: Shown | None) -> None:
        self.shown = shown
        self._set_picture(Picture(subject, self._look_of(subject)) if subject else None)

    def _look_of(self, subject: Subject) -> Look:
        look = subject.usual_look()
        for field in ("mode", "slices", "limits"):
            kept = self.state.recall(self._memory_key(subject, field), {})
            choices: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in kept.items() if n in _LOOK}
            look = replace(look, **choices)
        return look

    def _set_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self.changed.emit()
        self._update_markers()

    def _update_markers(self) -> None:
        if (picture := self.picture) is None or (store := self._wells) is None:
            return
        project, look, hard_id = self.state.project, picture.look, self._hard_data_id(picture)
        sources = [entry for entry in self.state.entries() if entry.kind == "well" or entry.id == hard_id]
        wanted = (
            picture.subject.frame.key,
            picture.subject.frame.bounds.tolist(),
            picture.colouring,
            look.wells,
            look.well_log,
            [(entry, project.writes(entry.id)) for entry in sources],
        )
        if wanted == self._marked:
            return
        self._marked = wanted

        def place(context: Context) -> Markers:
            return markers_for(picture, store.wells(), project.load(hard_id) if hard_id else None)

        self._marker.request(place, self._take_markers, lambda message: self._take_markers(Markers()))

    def _hard_data_id(self, picture: Picture) -> str:
        """The hard data on display, or chosen, or else those that the property was made from."""
        available = [entry.id for entry in self.state.entries("hard data")]
        if self.shown and self.shown.entry and self.shown.entry.id in available:
            return self.shown.entry.id
        wanted = [picture.look.hard_data]
        if picture.look.hard_data == AUTOMATIC:
            wanted = _inputs_of(self.state.project, picture.subject.run)
        return next((each for each in wanted if each in available), "")

    def _take_markers(self, markers: Markers) -> None:
        self.markers = markers
        self.markers_changed.emit()


def _inputs_of(project: Project, run_id: str) -> list[str]:
    return [ref.id for run in project.runs() if run.id == run_id for refs in run.inputs.values() for ref in refs]


def subject_for(
    project: Project, shown: Shown, earlier: Subject | None = None, aspect: Aspect = USUAL_ASPECT
) -> Subject:
    key = f"{shown.entry.id} {shown.entry.revision}" if shown.entry else shown.name
    title = shown.name if shown.number is None else f"{shown.name}, realization {shown.number}"
    if isinstance(hard := shown.item, HardData):
        frame = Frame.of(hard.grid) if hard.grid else frame_around(positions_of(hard, None))
        return Subject(key, title, frame)
    if isinstance(lapse := shown.item, TimeLapse):
        title = f"{title}, {lapse.date(lapse.place(aspect.day))}"
    if isinstance(model := shown.item, ReservoirModel):
        key = f"{key} {drawn_keyword(model, aspect.keyword)}"
    subject = subject_of(key, title, shown.item, shown.entry.run if shown.entry else "", earlier, aspect)
    if shown.entry and is_map(project, shown.entry):
        return as_map(project, shown, subject)
    if shown.entry:
        return replace(subject, sparse=shown.entry.output == "bodies")
    return _as_frame(subject, earlier if earlier and earlier.key == key else None)


def _as_frame(subject: Subject, earlier: Subject | None) -> Subject:
    """An animation may start nearly empty, so its colours span 0 to 1 for a share, and otherwise widen as it goes."""
    shown, colouring = subject.property, subject.colouring
    assert shown is not None
    assert colouring is not None
    if not colouring.facies:
        own = colouring_of(shown.name, shown.values, shown.unit, shown.quantity)
        low, high = min(own.low, colouring.low), max(own.high, colouring.high)
        share = not shown.unit and low >= 0 and high <= 1
        colouring = replace(own, low=0.0 if share else low, high=1.0 if share else high)
    unfilled = np.count_nonzero(shown.known) < np.count_nonzero(shown.grid.active_mask)
    return replace(subject, colouring=colouring, sparse=bool(unfilled or (earlier and earlier.sparse)))


def _wells_alone(store: WellStore) -> Subject | None:
    paths = [well.local_path.xyz for well in store.wells()]
    return Subject(_WELLS_ALONE, "Wells", frame_around(np.concatenate(paths))) if paths else None


def readout(state: State, shown: Property, cell: Cell, xyz: Any) -> str:
    """The status line for a cell: one-based indices, its centre and its value."""
    value, unit = shown.values[cell], units.shown("m", state.units)
    x, y, depth = (format_number(round(units.convert(float(each), "m", unit), 1), 9) for each in xyz)
    if shown.facies:
        text = next((each.name for each in shown.facies if each.code == value), "no value")
    else:
        text = "no value" if np.isnan(value) else format_quantity(value, shown.unit, state.units)
    k, j, i = (index + 1 for index in cell)
    if isinstance(shown.grid, BoxGrid) and shown.grid.shape[0] == 1:
        return f"I {i}  J {j}     X {x}  Y {y} {unit}     {shown.name}: {text}"
    return f"I {i}  J {j}  K {k}     X {x}  Y {y}  depth {depth} {unit}     {shown.name}: {text}"


class DisplayView(QWidget):
    """A view of the display that does no work while it is hidden."""

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.display, self.state = display, display.state
        self._stale = True
        for signal in (display.changed, display.markers_changed, self.state.appearance_changed):
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.invalidate()

    def redraw(self) -> None:
        raise NotImplementedError
