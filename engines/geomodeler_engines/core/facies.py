"""Facies: a code, a name and a colour. Facies are the same when their names are, in any letter case."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import InputError

NO_FACIES = int(np.iinfo(np.int16).min)
MOST_FACIES = 32

_SHALE_GREY, _SAND_YELLOW = "#8d949c", "#f0cf54"
# After shale and sand, Paul Tol's colour-blind-safe hues.
_PALETTE = (
    *(_SHALE_GREY, _SAND_YELLOW, "#ee7733", "#228833", "#aa3377", "#66ccee"),
    *("#997700", "#4477aa", "#332288", "#cc3311", "#44aa99", "#ee99aa", "#555555"),
)
# The colours of a core description, by a word in the name. Later rows win: a shaly sand is sand.
_ROCK_COLOURS = {
    ("shale", "mud", "clay", "floodplain", "offshore", "background"): _SHALE_GREY,
    ("silt", "fringe", "heterolith"): "#228833",
    ("sand", "channel", "axis", "uppershoreface", "upper shoreface"): _SAND_YELLOW,
    ("levee", "off-axis", "lowershoreface", "lower shoreface"): "#ee7733",
    ("crevasse", "splay"): "#997700",
    ("lime", "chalk", "calcite", "carbonate", "cement"): "#66ccee",
    ("dolo",): "#aa3377",
    ("coal",): "#303030",
}


@dataclass(frozen=True)
class Facies:
    code: int
    name: str
    colour: str

    @property
    def key(self) -> str:
        """What two spellings of one name share."""
        return " ".join(self.name.casefold().split())

    @property
    def is_bare(self) -> bool:
        """Whether nobody has named the code."""
        return self.name == _bare_name(self.code)


FaciesTable = tuple[Facies, ...]


class Matched(NamedTuple):
    """A table that holds the facies of two, and the code in it of each code of the second."""

    table: FaciesTable
    codes: dict[int, int]


def facies_table(codes: Iterable[int], names: Mapping[int, str] | None = None) -> FaciesTable:
    """A table sorted by code. A named facies is coloured by its name, and a bare one by its code."""
    table: list[Facies] = []
    for code in sorted({int(code) for code in codes}):
        name = (names or {}).get(code, _bare_name(code))
        table.append(Facies(code, name, _colour(code, name, table)))
    return tuple(table)


def has_names(table: FaciesTable) -> bool:
    """Whether any of the codes is named."""
    return not all(each.is_bare for each in table)


def coloured_by_name(old: FaciesTable, new: FaciesTable) -> FaciesTable:
    """The new table, in which a bare code that has just been named takes its name's colour, unless it was given one."""
    named = [
        place
        for place, (before, now) in enumerate(zip(old, new, strict=True))
        if before.is_bare and not now.is_bare and now.colour == _colour(before.code, before.name, ())
    ]
    done = {place: each for place, each in enumerate(new) if place not in named}
    for place in named:
        done[place] = replace(new[place], colour=_colour(new[place].code, new[place].name, [*done.values()]))
    return tuple(done[place] for place in range(len(new)))


def coloured_like(table: FaciesTable, pattern: FaciesTable) -> FaciesTable:
    """The table with the colours of its namesakes in ``pattern``. The others give way to those."""
    colours = {each.key: each.colour for each in pattern}
    done = {each.code: replace(each, colour=colours[each.key]) for each in table if each.key in colours}
    for each in table:
        done.setdefault(each.code, replace(each, colour=_unused(each.colour, [*done.values()])))
    return tuple(done[each.code] for each in table)


def find_facies(table: FaciesTable, wanted: str, owner: str) -> Facies:
    """The facies with that name or code."""
    key = Facies(0, wanted, "").key
    for each in (*(each for each in table if each.key == key), *(each for each in table if str(each.code) == key)):
        return each
    known = ", ".join(f"{each.name} ({each.code})" for each in table) or "none"
    raise InputError(f"{owner} has no facies '{wanted}'. It has {known}.")


def match_facies(known: FaciesTable, other: FaciesTable) -> Matched:
    """Add the other facies to the known ones, by name. A newcomer keeps its code unless that is taken.

    >>> image = facies_table([0, 1], {0: "Floodplain", 1: "Channel"})
    >>> match_facies(image, facies_table([0, 1, 2], {0: "CHANNEL", 1: "Coal", 2: "Floodplain"})).codes
    {0: 1, 1: 3, 2: 0}
    """
    by_name = {each.key: each for each in known}
    free_code = max((each.code for each in (*known, *other)), default=0) + 1
    for each in other:
        if each.key in by_name:
            continue
        held = list(by_name.values())
        if any(each.code == earlier.code for earlier in held):
            each, free_code = replace(each, code=free_code), free_code + 1
        by_name[each.key] = replace(each, colour=_unused(each.colour, held))
    table = tuple(sorted(by_name.values(), key=lambda each: each.code))
    return Matched(table, {each.code: by_name[each.key].code for each in other})


def merge_facies(tables: Sequence[FaciesTable]) -> list[Matched]:
    """One table for all, with the new codes of each. The order of the tables does not matter."""
    merged: FaciesTable = ()
    for table in sorted(set(tables), key=lambda table: (-len(table), [(each.code, each.name) for each in table])):
        merged = match_facies(merged, table).table
    return [match_facies(merged, table) for table in tables]


def translate_facies(model: FaciesTable, logged: FaciesTable, mapping: Mapping[str, str], owner: str) -> Matched:
    """The wells' facies in the terms of a model, such as a training image called ``owner``.

    ``mapping`` names the model's facies for some of the wells'. Of the others, a bare code is the model's code, and a
    name is the model's name. A name that the model lacks stays a facies of its own, but if it lacks all the wells'
    names, they need a mapping.
    """
    chosen = {
        find_facies(logged, own, "The facies log").code: find_facies(model, to, owner) for own, to in mapping.items()
    }
    by_code = {each.code: each for each in model}
    chosen = {each.code: by_code[each.code] for each in logged if each.is_bare and each.code in by_code} | chosen
    renamed = tuple(replace(each, name=chosen[each.code].name) if each.code in chosen else each for each in logged)
    words = [each for each in renamed if not each.is_bare]
    if words and {each.key for each in model}.isdisjoint(each.key for each in renamed):
        example = f"{words[0].name}={model[0].code if model[0].is_bare else model[0].name}"
        raise InputError(
            f"The wells have {_listed(words)}, but {owner} has {_listed(model)}. "
            f"Say which is which under Facies mapping (--facies-mapping {example} ...)."
        )
    return match_facies(model, renamed)


def recode(values: Array, codes: Mapping[int, int]) -> Array:
    """The values with new codes. Missing values and other codes stay."""
    changed = {old: new for old, new in codes.items() if old != new}
    recoded = values.copy() if changed else values
    for old, new in changed.items():
        recoded[values == old] = new
    return recoded


def codes_in(values: Array, most: int = MOST_FACIES) -> list[int]:
    """The codes present, or none unless the values are at most so many different whole numbers."""
    codes: set[int] = set()
    flat = values.reshape(-1)
    for start in range(0, len(flat), 1_000_000):
        part = flat[start : start + 1_000_000]
        part = part[~np.isnan(part)]
        if not len(part):
            continue
        lowest, highest = float(part.min()), float(part.max())
        if lowest <= NO_FACIES or highest >= -NO_FACIES or ((whole := part.astype(np.int32)) != part).any():
            return []
        counts = np.bincount(whole - int(lowest))
        codes.update((np.flatnonzero(counts) + int(lowest)).tolist())
        if len(codes) > most:
            return []
    return sorted(codes)


def _bare_name(code: int) -> str:
    return f"Facies {code}"


def _listed(facies: Iterable[Facies]) -> str:
    return ", ".join(f"code {each.code}" if each.is_bare else each.name for each in facies)


def _colour(code: int, name: str, others: Sequence[Facies]) -> str:
    if name == _bare_name(code):
        return _PALETTE[code % len(_PALETTE)]
    spelling = name.casefold()
    usual = [colour for words, colour in _ROCK_COLOURS.items() if any(word in spelling for word in words)]
    hues = _PALETTE[2:]
    return _unused(usual[-1] if usual else hues[zlib.crc32(spelling.encode()) % len(hues)], others)


def _unused(colour: str, others: Sequence[Facies]) -> str:
    """The colour or, if another facies has it, the first that none has."""
    taken = {each.colour for each in others}
    return next((each for each in (colour, *_PALETTE[2:]) if each not in taken), colour)
