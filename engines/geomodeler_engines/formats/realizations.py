"""An ensemble that is held as a file per realization, in numbered folders or under numbered names."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core import Context, Ensemble, Grid, InputError, Item, Items, Property, ReservoirModel, Surface, require_memory
from ..core.facies import facies_table, has_names, match_facies, recode
from ..core.items import grid_of
from ..core.names import free_name
from .fitting import moved
from .grid_values import make_property

_NUMBER = re.compile(r"(\d+)")
_A_REALIZATION = re.compile(r"real\w*[ _.-]?$", re.IGNORECASE)
# Numbers after these words count parts of one model, or different images.
_NO_REALIZATION = re.compile(r"(zone|layer|unit|sector|level|(?<![a-z])ti|image)[ _.-]?$", re.IGNORECASE)
_BYTES_PER_VALUE = 4


class Unlike(InputError):
    """Numbered files hold different things, so they are no realizations of one."""


class Numbered(NamedTuple):
    """Files by realization. ``pattern`` is their path with a star for the number."""

    pattern: Path
    files: dict[int, Path]

    @property
    def stem(self) -> str:
        """The files' name without its number."""
        return re.sub(r"[ _.-]*\*", "", self.pattern.stem).strip(" _.-") or self.pattern.absolute().parent.name

    @property
    def in_folders(self) -> bool:
        return "*" in str(self.pattern.parent)

    @property
    def name(self) -> str:
        """The pattern from its first star's folder or file on."""
        starred = [n for n, part in enumerate(self.pattern.parts) if "*" in part]
        return "/".join(self.pattern.parts[min(starred, default=-1) :])


def find_numbered(files: Iterable[Path]) -> list[Numbered]:
    """The sets of files whose paths differ only in a number.

    Realizations keep the files' numbers, so that those of different sets pair up even if some are missing. Where the
    files count from 0, all are one higher.
    """
    alike: dict[tuple[str, ...], list[Path]] = {}
    for file in files:
        alike.setdefault(tuple(_NUMBER.split(str(file))[::2]), []).append(file)
    found = [each for words, group in alike.items() if len(group) > 1 for each in _sets(words, group)]
    shift = int(any(0 in each.files for each in found))
    return [Numbered(each.pattern, {n + shift: each.files[n] for n in sorted(each.files)}) for each in found]


def _sets(words: tuple[str, ...], files: list[Path]) -> list[Numbered]:
    """One of the paths' numbers counts the realizations. Others go along with it or, like an iteration, part sets."""
    columns = list(zip(*(_NUMBER.findall(str(file)) for file in files), strict=True))
    varying = [n for n, column in enumerate(columns) if len(set(column)) > 1 and not _NO_REALIZATION.search(words[n])]
    if not varying:
        return []
    lead = max(varying, key=lambda n: (bool(_A_REALIZATION.search(words[n])), len(set(columns[n]))))
    along = [n for n in varying if len(set(zip(columns[lead], columns[n], strict=True))) == len(set(columns[lead]))]
    sets: dict[str, dict[int, Path]] = {}
    for row, file in enumerate(files):
        numbers = ["*" if n in along else column[row] for n, column in enumerate(columns)]
        pattern = "".join(word + number for word, number in zip(words, [*numbers, ""], strict=True))
        sets.setdefault(pattern, {})[int(columns[lead][row])] = file
    return [Numbered(Path(pattern), members) for pattern, members in sets.items() if len(members) > 1]


def numbered(files: Sequence[Path]) -> Numbered:
    """Files that are known to be one ensemble: by their numbers or, without any, in the order given."""
    whole = [each for each in find_numbered(files) if len(each.files) == len(files)]
    return whole[0] if whole else Numbered(files[0], dict(enumerate(files, 1)))


def read_realizations(source: Numbered, read: Callable[[Path, Context], Items], context: Context) -> Items:
    """What each file holds, as ensembles. What a deck or a grid file has alike in all of them comes once."""
    contents: dict[int, Items] = {}
    first: Items = {}
    for position, (number, path) in enumerate(source.files.items()):
        part = context.part(position / len(source.files), (position + 1) / len(source.files))
        try:
            items = read(path, part)
        except InputError as error:
            folder = "/".join(path.parts[-len(Path(source.name).parts) : -1])
            error.args = (f"In {folder}: {error}" if folder else str(error),)
            raise
        first = first or _with_room(items, len(source.files), source)
        if not _alike(items, first, {path.stem, next(iter(source.files.values())).stem}):
            raise Unlike(f"{path} has other variables or cell counts than the files before it.")
        contents[number] = _on_first_grid(items, first)
    return _gathered(contents, source)


def _with_room(items: Items, count: int, source: Numbered) -> Items:
    properties = [item for item in items.values() if isinstance(item, Property)]
    if any(isinstance(item, Ensemble) for item in items.values()):
        raise Unlike(f"{source.name}: each file is an ensemble already. Give one of them.")
    if properties:
        what = f"{source.name}: {count} realizations"
        require_memory(properties[0].grid.shape, count * len(properties) * _BYTES_PER_VALUE, what)
    return items


def _alike(items: Items, others: Items, stems: set[str]) -> bool:
    """Whether two files hold the same things on as many cells. Labels may differ by the files' names."""

    def layout(label: str, item: Item) -> tuple[type, str, tuple[int, ...]]:
        own_name = next((stem for stem in stems if f"{label} ".startswith(f"{stem} ")), "")
        return type(item), label.removeprefix(own_name), grid.shape if (grid := grid_of(item)) else ()

    return list(starmap(layout, items.items())) == list(starmap(layout, others.items()))


def _on_first_grid(items: Items, first: Items) -> Items:
    """Realizations on one grid share one copy of it."""
    own, shared = (next(filter(None, map(grid_of, each.values())), None) for each in (items, first))
    if own is None or shared is None or not own.same_as(shared):
        return items
    return {label: moved(item, shared) for label, item in items.items()}


def _gathered(contents: dict[int, Items], source: Numbered) -> Items:
    first, name = next(iter(contents.values())), source.stem
    stem = next(iter(source.files.values())).stem
    has_grid = any(isinstance(item, Grid) for item in first.values())
    gathered: Items = {}
    for label, members in zip(first, zip(*(items.values() for items in contents.values()), strict=True), strict=True):
        if isinstance(members[0], Property | Surface) and members[0].name == stem != name:
            members = tuple(_renamed(each, name) for each in members)
        label = free_name(name + label.removeprefix(stem) if f"{label} ".startswith(f"{stem} ") else label, gathered)
        if not isinstance(members[0], Property | Surface | ReservoirModel) or (has_grid and _all_alike(members)):
            gathered[label] = members[0]
        elif has_grid or not isinstance(members[0], ReservoirModel):
            by_number = dict(zip(contents, _one_table(members), strict=True))
            gathered[label] = Ensemble(tuple(by_number), by_number.__getitem__)
    return gathered


def _renamed(member: Property | Surface, name: str) -> Property | Surface:
    """The name of a bare array says what it is only once its number is gone, as in poro12.npy."""
    if isinstance(member, Property) and member.quantity in ("", "FACIES"):
        return make_property(name, member.grid, member.numbers)
    return replace(member, name=name)


def _all_alike(members: Sequence[Any]) -> bool:
    first = members[0]
    return isinstance(first, Property) and all(
        each.grid is first.grid and np.array_equal(each.values, first.values, equal_nan=True) for each in members
    )


def _one_table(members: Sequence[Any]) -> Sequence[Any]:
    """A facies keeps the code that it first has, and names a file of bare codes. If any holds amounts, all do."""
    if all(isinstance(each, ReservoirModel) and "FACIES" in each.properties for each in members):
        pairs = zip(members, _one_table([each.properties["FACIES"] for each in members]), strict=True)
        return [replace(model, properties=model.properties | {"FACIES": facies}) for model, facies in pairs]
    if not isinstance(members[0], Property) or not any(each.facies for each in members):
        return members
    if amounts := next((each for each in members if not each.facies), None):
        return [each.measuring(amounts.quantity) for each in members]
    names = {facies.code: facies.name for each in reversed(members) for facies in each.facies if not facies.is_bare}
    tables = [each.facies if _has_names(each) else facies_table(each.codes, names) for each in members]
    merged = reduce(lambda known, own: match_facies(known, own).table, tables)
    return [
        replace(each, values=recode(each.values, match_facies(merged, own).codes), facies=merged)
        for each, own in zip(members, tables, strict=True)
    ]


def _has_names(member: Property) -> bool:
    return has_names(member.facies)
