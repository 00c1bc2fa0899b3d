"""Any file as items of a project: what the import dialog, ``inspect`` and ``convert`` share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..core import Context, InputError, Items, Well, merge_wells
from ..core.well import share_facies
from .points import sheet_points
from .tables import Sheet
from .text import decode
from .wells import gslib_points, open_sheets, sheet_wells
from .wells.sheets import WELL_KINDS, report

MAX_FILES = 5000
_SHEET_SUFFIXES = (".las", ".dlis", ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".dev", ".w", ".bw", ".rmswell")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".ppt", ".pptx", ".md", ".html", ".py", ".exe", ".sgy", ".segy", ".json", ".xml")


def find_files(paths: Iterable[Path]) -> list[Path]:
    """The files given, and those in the folders given, without hidden ones."""
    files: list[Path] = []
    for path in paths:
        for file in path.rglob("*") if path.is_dir() else [path]:
            hidden = file != path and any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
            if not hidden and not file.is_dir():
                files.append(file)
            if len(files) > MAX_FILES:
                raise InputError(f"{path.name} holds more than {MAX_FILES:,} files. Choose a smaller folder.")
    return sorted(set(files))


def open_file(path: Path, context: Context, decimal: str = "") -> list[Sheet] | Items:
    """Sheets, which the user may still correct, or the finished items of a grid, image or model file."""
    from . import grids, images, models

    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    suffix = path.suffix.lower()
    if suffix in _DOCUMENTS:
        raise InputError(f"{path.name} is not a file of wells, points, tables, grids or images.")
    if suffix == ".safetensors":
        model = models.read_model(path)
        return {model.name: model}
    if suffix not in _SHEET_SUFFIXES:
        if grids.is_grid(path):
            return grids.read_grid(path, context)
        if images.is_image(path) and not _holds_points(path):
            return images.read_images(path, context)
    return open_sheets(path, decimal)


def _holds_points(path: Path) -> bool:
    if path.suffix.lower() not in (".dat", ".txt", ".gslib", ".sgems", ".out", ".eas", ""):
        return False
    with path.open("rb") as stream:
        start = stream.read(20_000)
    return gslib_points.holds_points(decode(start[: start.rfind(b"\n") // 2 * 2], path.name))


def holds_wells(path: Path) -> bool:
    """Whether a file holds logs, surveys, tops or heads."""
    opened = open_file(path, Context())
    return isinstance(opened, list) and opened[0].kind in WELL_KINDS


def read_items(path: Path, context: Context) -> Items:
    """All that a file holds, by label."""
    opened = open_file(path, context)
    if isinstance(opened, dict):
        return opened
    parts = [sheet_items(opened[0], context)]
    for sheet in opened[1:]:
        try:
            parts.append(sheet_items(sheet, context))
        except InputError as error:
            context.warn(f"{sheet.name} is left out. {error}")
    return combine(parts)


def sheet_items(sheet: Sheet, context: Context) -> Items:
    """What a sheet becomes, by its kind."""
    if sheet.kind in WELL_KINDS:
        return {well.name: well for well in sheet_wells(sheet, context)}
    if sheet.kind == "points":
        return {sheet.name: sheet_points(sheet, context)}
    report(sheet, context)
    return {sheet.name: sheet.table}


def combine(parts: Sequence[Items]) -> Items:
    """The items of several sheets or files, with the parts of each well merged and one code per facies name."""
    wells = merge_wells(item for part in parts for item in part.values() if isinstance(item, Well))
    items: Items = {well.name: well for well in with_shared_facies(wells)}
    for label, item in ((label, item) for part in parts for label, item in part.items() if not isinstance(item, Well)):
        labels = (label, *(f"{label} {number}" for number in range(2, len(items) + 3)))
        items[next(each for each in labels if each not in items)] = item
    return items


def with_shared_facies(wells: Sequence[Well]) -> list[Well]:
    """Wells whose facies logs of one name agree on their codes; earlier wells keep theirs."""
    logs = [log for well in wells for log in well.logs if log.facies]
    recoded = {}
    for name in {log.name.casefold() for log in logs}:
        alike = [log for log in logs if log.name.casefold() == name]
        recoded |= dict(zip(alike, share_facies(alike), strict=True))
    return [replace(well, logs=tuple(recoded.get(log, log) for log in well.logs)) for well in wells]
