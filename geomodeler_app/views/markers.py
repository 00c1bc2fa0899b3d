"""Wells and hard data, coloured and placed for the spatial views. It reads the project, so it runs in a job."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Lock
from typing import NamedTuple, TypeVar

import numpy as np

from geomodeler_engines.core import (
    Array,
    Column,
    FaciesTable,
    HardData,
    InputError,
    Log,
    Property,
    Well,
    merge_wells,
)
from geomodeler_engines.core.facies import match_facies, recode
from geomodeler_engines.core.quantities import alike
from geomodeler_engines.project import Project

from ..jobs import in_turn
from ..widgets.colour_maps import Colouring
from .subject import AUTOMATIC, NOTHING, Frame, Picture, colouring_of

# Along each well, and along all of them together: a frame with more is slow to draw.
_MOST_SAMPLES, _FEWEST_SAMPLES, _SAMPLES_IN_ALL = 600, 4, 12_000
_MOST_POINTS = 30_000
# More wells than this are drawn finer, so that the rock shows between them.
CROWD = 300
# A well's id, and that of each item that it is made of, with how often the item was written.
_Version = tuple[str, tuple[tuple[str, int], ...]]
Logged = TypeVar("Logged", Column, Log)


class WellLine(NamedTuple):
    """``rgba`` is None without a log to show, and transparent where the log has no value. ``tops`` have XYZ."""

    name: str
    xyz: Array
    rgba: Array | None
    tops: tuple[tuple[str, Array], ...] = ()


@dataclass(frozen=True, eq=False)
class Markers:
    """``colouring`` is that of the logs or points, if they do not share the property's."""

    wells: tuple[WellLine, ...] = ()
    log_names: tuple[str, ...] = ()
    points: Array | None = None
    point_colours: Array | None = None
    colouring: Colouring | None = None
    point_cells: Array | None = None
    # These follow from the wells, and are worked out here to spare the window's thread.
    heads: Array = field(init=False)
    segments: Array = field(init=False)
    segment_colours: Array = field(init=False)

    def __post_init__(self) -> None:
        legs = [np.stack([well.xyz[:-1], well.xyz[1:]], axis=1) for well in self.wells]
        rgba = [np.zeros((len(well.xyz), 4), np.uint8) if well.rgba is None else well.rgba for well in self.wells]
        object.__setattr__(self, "heads", np.reshape([well.xyz[0] for well in self.wells], (-1, 3)))
        object.__setattr__(self, "segments", np.concatenate([np.empty((0, 2, 3)), *legs]))
        object.__setattr__(
            self, "segment_colours", np.concatenate([np.empty((0, 4), np.uint8), *(each[1:] for each in rgba)])
        )


class WellStore:
    """The project's wells that have a position, each loaded again only after it has changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._loaded: dict[_Version, Well] = {}
        self._placed: list[Well] = []
        self._lock = Lock()

    def wells(self) -> list[Well]:
        with self._lock:
            loaded = self._load()
            if list(loaded) != list(self._loaded):
                self._placed = [well for well in in_turn(merge_wells(loaded.values())) if well.path is not None]
                self._loaded = loaded
            return self._placed

    def _load(self) -> dict[_Version, Well]:
        additions = self._project.additions_by_well()
        entries = (
            each for each in self._project.entries() if each.kind == "well" and not (each.problem or each.parent)
        )
        parts = {each.id: (each.id, *additions.get(each.id, ())) for each in entries}
        versions = [(well, tuple((each, self._project.writes(each)) for each in ids)) for well, ids in parts.items()]
        known = dict(self._loaded)
        for version in in_turn([each for each in versions if each not in known]):
            with suppress(InputError):
                known[version] = self._project.load(version[0])
        return {each: known[each] for each in versions if each in known}


def frame_around(xyz: Array) -> Frame:
    """A frame for wells or points that lie in no grid."""
    low, high = np.nanmin(xyz, axis=0), np.nanmax(xyz, axis=0)
    margin = np.maximum((high - low) * 0.05, np.array([0.15, 0.15, 0.0]) * (high - low).max() + 1)
    return Frame(np.array([low - margin, high + margin]))


def markers_for(picture: Picture, wells: list[Well], hard: HardData | None) -> Markers:
    frame, look = picture.subject.frame, picture.look
    stretches = [(well, ends) for well in in_turn(wells) if (ends := _stretch_near(well, frame))]
    samples = int(np.clip(_SAMPLES_IN_ALL // max(len(stretches), 1), _FEWEST_SAMPLES, _MOST_SAMPLES))
    near = [(well, np.linspace(*ends, samples)) for well, ends in stretches]
    names = sorted({log.quantity or log.name for well, _ in near for log in well.logs if log.values.ndim == 1})
    lines, own = _well_lines(near, picture) if look.wells else ((), None)
    if hard is None or not len(hard.table):
        return Markers(lines, tuple(names), colouring=own)
    shown = picture.subject.property
    xyz, column = positions_of(hard, frame), _in_codes_of(shown, _variable(hard, shown))
    known = np.flatnonzero(np.isfinite(column.values) & np.isfinite(xyz).all(axis=1))
    known = known[:: len(known) // _MOST_POINTS + 1]
    colouring = picture.colouring
    if colouring is None or not _same_quantity(column, hard, picture):
        colouring = own = _colouring(column.name, column.values, column)
    cells = frame.grid.locate(xyz[known]) if frame.grid and not frame.flat else None
    return Markers(lines, tuple(names), xyz[known], colouring.rgba(column.values[known]), own, cells)


def positions_of(hard: HardData, frame: Frame | None) -> Array:
    """XYZ of each row: a cell's centre in the frame's grid if the row names a cell; NaN if it is outside."""
    grid = frame.grid if frame else None
    if hard.xyz is not None:
        top = frame.bounds[0, 2] if frame else 0.0
        return np.column_stack([hard.xyz[:, :2], np.nan_to_num(hard.xyz[:, 2], nan=top)])
    assert hard.cells is not None
    if grid is None:
        return hard.cells[:, ::-1] + 0.5
    inside = ((hard.cells >= 0) & (hard.cells < grid.shape)).all(axis=1, keepdims=True)
    return np.where(inside, grid.centres(*np.where(inside, hard.cells, 0).T), np.nan)


def _variable(hard: HardData, shown: Property | None) -> Column:
    """The column that measures what is shown, else the facies, else the first."""
    numeric = [column for column in hard.table.columns if not column.is_text]
    same = hard.table.measuring(*alike(shown.quantity)) if shown and shown.quantity else None
    namesake = next((column for column in numeric if shown and column.name == shown.name), None)
    return same or namesake or hard.table.measuring("FACIES") or numeric[0]


def _same_quantity(column: Column, hard: HardData, picture: Picture) -> bool:
    """Whether points may take the property's colours: a lone variable can only be the one that was simulated."""
    shown = picture.subject.property
    if shown is None or (column.facies and not shown.facies) or _foreign(column.facies, shown.facies):
        return False
    lone = sum(not each.is_text for each in hard.table.columns) == 1 and column.unit in ("", shown.unit)
    return lone or column.name == shown.name or (bool(column.quantity) and column.quantity in alike(shown.quantity))


def _foreign(logged: FaciesTable, shown: FaciesTable) -> bool:
    """Whether the wells' codes would mean other facies in the property, so that they need their own colours."""
    named = [tuple(each for each in table if not each.is_bare) for table in (shown, logged)]
    codes = match_facies(*named).codes
    return any(old != new for old, new in codes.items())


def _in_codes_of(shown: Property | None, source: Logged) -> Logged:
    """A facies log in the property's codes, if that has all its facies by name. Then one legend serves both."""
    if shown is None or not _foreign(source.facies, shown.facies):
        return source
    table, codes = match_facies(shown.facies, source.facies)
    return replace(source, values=recode(source.values, codes), facies=table) if table == shown.facies else source


def _colouring(name: str, values: Array, source: Column | Log) -> Colouring:
    return (
        Colouring(name, facies=source.facies)
        if source.facies
        else colouring_of(name, values, source.unit, source.quantity)
    )


def _stretch_near(well: Well, frame: Frame) -> tuple[float, float] | None:
    """The measured depths from a little above the frame to a little below, if the well comes near at all."""
    path = well.path
    assert path is not None
    top, base = path.measured_depth[[0, -1]]
    above, below = (np.inf, np.inf) if frame.level else np.array([0.3, 0.5 if frame.flat else 0.1]) * frame.size[2]
    reach = 0.3 * frame.size[:2].max()
    # Close enough together to find a thin frame far down the well.
    depths = np.linspace(top, base, int(np.clip(20 * (base - top) / (above + below), 50, 4 * _MOST_SAMPLES)))
    xyz = path.positions(depths)
    near = ((xyz >= frame.bounds[0] - (reach, reach, above)) & (xyz <= frame.bounds[1] + (reach, reach, below))).all(1)
    places = np.flatnonzero(near)
    return (depths[places[0]], depths[places[-1]]) if places.size > 1 else None


def _tops_of(well: Well) -> tuple[tuple[str, Array], ...]:
    if not well.tops:
        return ()
    places = well.local_path.positions(np.array([top.measured_depth for top in well.tops]))
    return tuple((top.name, xyz) for top, xyz in zip(well.tops, places, strict=True))


def _well_lines(near: list[tuple[Well, Array]], picture: Picture) -> tuple[tuple[WellLine, ...], Colouring | None]:
    shown, choice = picture.subject.property, picture.look.well_log
    matching = tuple(filter(None, (*alike(shown.quantity), shown.name))) if shown else ()
    names = () if choice == NOTHING else matching if choice == AUTOMATIC else (choice,)
    logs = [next((log for name in names if (log := well.log(name)) and log.values.ndim == 1), None) for well, _ in near]
    if shown is not None:
        recoded = [log and _in_codes_of(shown, log) for log in logs]
        fitting = [None if log and _foreign(log.facies, shown.facies) else log for log in recoded]
        # A chosen log is drawn in every well, so all of them are recoded or none.
        logs = fitting if choice == AUTOMATIC or fitting.count(None) == logs.count(None) else logs
    values = [log.at(depths) if log else None for log, (_, depths) in zip(logs, near, strict=True)]
    colouring, own = picture.colouring, None
    first = next(filter(None, logs), None)
    if first and (choice not in (AUTOMATIC, *matching) or (shown and _foreign(first.facies, shown.facies))):
        colouring = own = _colouring(choice, np.concatenate([each for each in values if each is not None]), first)
    lines = tuple(
        WellLine(
            well.name,
            well.local_path.positions(depths),
            None if each is None or not colouring else colouring.rgba(each),
            _tops_of(well),
        )
        for (well, depths), each in zip(in_turn(near), values, strict=True)
    )
    return lines, own
