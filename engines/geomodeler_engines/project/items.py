"""The items of a project, and its trash."""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import Any

import numpy as np

from ..core import Ensemble, Grid, InputError, Item, Log, Property, Realization, Well
from ..core.items import describe, grid_of, kind_of, traits_of
from ..core.names import free_name
from .codec import Codec
from .folder import Folder, arrays_in
from .records import Entry, Ref, new_id

UNREADABLE = (InputError, KeyError, TypeError, ValueError, AttributeError)
_MISSING = "An array is missing from the project folder."
_MEND = "Restore the file from a backup, or import or run the item again."


class _Listing:
    """What follows from the entries and is asked for often. It is worked out anew after each change."""

    def __init__(self, entries: dict[str, Entry]) -> None:
        self._by_id = entries
        self.stale_runs: set[str] | None = None

    @cached_property
    def entries(self) -> list[Entry]:
        entries = sorted(self._by_id.copy().values(), key=attrgetter("id"))
        return [entry for entry in entries if entry.numbers or entry.problem or entry.kind != "ensemble"]

    @cached_property
    def related(self) -> dict[str, list[Entry]]:
        """By the id of the run that made them, and by that of their parent."""
        related: dict[str, list[Entry]] = {}
        for entry in self.entries:
            for key in filter(None, (entry.run, entry.parent)):
                related.setdefault(key, []).append(entry)
        return related


class ItemStore:
    """Each item is one document, ``items/ID.json``. Any thread may call; listeners hear on the caller's thread."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._codec = folder, Codec(folder)
        self._entries: dict[str, Entry] = {}
        self._listing = _Listing(self._entries)
        self._contents: dict[str, Any] = {}
        self._writes: Counter[str] = Counter()
        self._listeners: list[Callable[[str], None]] = []
        # Held from an array's write to its document's, so that clearing out cannot take an array in between.
        self._writing = RLock()
        stored = folder.stored_arrays()
        for name in folder.names("items/*.json"):
            self._read_item(name, stored)
        for entry in self.entries():
            self._complete(entry)

    def subscribe(self, listener: Callable[[str], None]) -> None:
        """Call ``listener`` with the id of each item or run that is added, changed or deleted."""
        self._listeners.append(listener)

    def _notify(self, changed: str) -> None:
        self._listing = _Listing(self._entries)
        for listener in self._listeners:
            listener(changed)

    def entries(self) -> list[Entry]:
        """The items, oldest first."""
        return self._listing.entries.copy()

    def related(self, key: str) -> list[Entry]:
        """The results of the run, or the items whose parent is the item, with that id; oldest first."""
        return self._listing.related.get(key, []).copy()

    def __contains__(self, item_id: str) -> bool:
        return item_id in self._entries

    def entry(self, item_id: str) -> Entry:
        if (entry := self._entries.get(item_id)) is None:
            raise InputError("That item has been deleted from the project. Choose another, or restore it.")
        return entry

    def writes(self, item_id: str) -> int:
        """How often an item was written since the project was opened. Unlike a revision, it counts cosmetic changes."""
        return self._writes[item_id]

    def find(self, name: str) -> Entry:
        """The item of that name, in any letter case."""
        for entry in self.entries():
            if entry.name.casefold() == name.casefold():
                return entry
        known = ", ".join(entry.name for entry in self.entries()) or "nothing"
        raise InputError(f"The project has no item '{name}'. It holds: {known}.")

    def reference(self, text: str) -> Ref | None:
        """The item that ``NAME`` names, or the realization that ``NAME:N`` does; None if there is none."""
        ids = {entry.name.casefold(): entry.id for entry in self.entries()}
        name, _, number = text.casefold().rpartition(":")
        if text.casefold() in ids:
            return Ref(ids[text.casefold()])
        return Ref(ids[name], int(number)) if name in ids and number.isdecimal() else None

    def load(self, item: str | Ref) -> Any:
        """An item, or one realization of an ensemble. It reads from disk, so call it from a job."""
        ref = Ref(item) if isinstance(item, str) else item
        entry = self.entry(ref.id)
        if entry.kind != "ensemble":
            item = self._decode(entry, self._contents[entry.id])
            return self._with_predictions(entry, item) if isinstance(item, Well) and not ref.measured else item
        members = self._members(entry, self._contents[entry.id])
        if entry.problem and not members:
            raise InputError(f"{entry.name} cannot be loaded. {entry.problem}")
        ensemble = Ensemble(tuple(sorted(members)), lambda n: self._decode(entry, members[n]), self.records(entry.run))
        return ensemble if ref.number is None else ensemble.realization(ref.number)

    def records(self, run_id: str) -> dict[int, Realization]:
        return {}

    def additions(self, well_id: str) -> list[Entry]:
        """The results that hold logs predicted for a well, oldest first."""
        return [entry for entry in self.related(well_id) if entry.kind == "well"]

    def _with_predictions(self, entry: Entry, well: Well) -> Well:
        """The newest run's predictions come first, and hide older ones of their name.

        Core plugs that a run has shifted in depth take the place of those at the driller's depths.
        """
        additions = [each for each in self.additions(entry.id) if not each.problem]
        added: dict[str, Log] = {}
        for addition in sorted(additions, key=attrgetter("run"), reverse=True):
            for log in self.load(addition.id).logs:
                if log.predicted or log.plugs:
                    added.setdefault(log.name, log)
        if not added:
            return well
        own = {log.name for log in well.logs}
        kept = (_shifted(log, added.get(log.name)) for log in well.logs)
        return replace(well, logs=(*kept, *(log for name, log in added.items() if name not in own)))

    def holds(self, item_id: str, item: Item) -> bool:
        """Whether an item's stored content is this."""
        return json.dumps(self._codec.encode(item)) == json.dumps(self._contents[item_id])

    def grid_key(self, grid: Grid) -> str:
        return self._codec.grid_key(grid)

    def imported_model(self, grid_key: str) -> Entry | None:
        """The reservoir model that was imported with that grid, or with the one that it is a structure of."""
        models = [entry for entry in self.entries() if entry.kind == "reservoir model" and entry.grid == grid_key]
        originals = [entry for entry in models if not (entry.run or entry.parent)]
        if len({json.dumps(self._contents[entry.id]) for entry in originals}) > 1:
            names = " and ".join(entry.name for entry in originals)
            raise InputError(f"{names} lie on the same grid. Choose one as the Model (--model).")
        if originals:
            return originals[0]
        grids = (entry for entry in self.entries() if entry.member == "grid" and entry.grid == grid_key and entry.run)
        sources = [self.entry(entry.parent).grid for entry in grids if entry.parent in self]
        return next((self.imported_model(key) for key in sources if key != grid_key), None)

    def _members(self, entry: Entry, content: Any) -> dict[int, Any]:
        return dict(content["$ensemble"])

    def _decode(self, entry: Entry, content: Any) -> Any:
        try:
            if content is None:
                raise InputError(entry.problem)
            return self._codec.decode(content)
        except UNREADABLE as error:
            problem = str(error) if isinstance(error, InputError) else "Its description is damaged."
            if entry.id in self._entries:
                self._entries[entry.id] = replace(self._entries[entry.id], problem=problem)
                self._notify(entry.id)
            raise InputError(f"{entry.name} cannot be loaded. {problem} {_MEND}") from error

    def add(self, name: str, item: Item, parent: str = "") -> Entry:
        """Copy an item in. A name already taken gets a number."""
        with self._writing:
            return self._store(Entry(new_id(), self._free_name(name), kind_of(item), parent=parent), item)

    def replace(self, item_id: str, item: Item, *, cosmetic: bool = False) -> Entry:
        """Give an item new content, and put the old in the trash.

        Results made from it become out of date, unless the change is ``cosmetic``, like a facies colour.
        """
        entry = self.entry(item_id)
        if entry.kind not in (kind_of(item), "damaged"):
            raise InputError(f"{entry.name} is a {entry.kind} and cannot be replaced by a {kind_of(item)}.")
        if not cosmetic:
            self._copy_to_trash(entry)
        return self._store(replace(entry, revision=entry.revision + (not cosmetic), edited=bool(entry.run)), item)

    def rename(self, item_id: str, name: str) -> Entry:
        entry = self.entry(item_id)
        if not name.strip():
            raise InputError("A name cannot be empty.")
        return self._write_item(replace(entry, name=self._free_name(name.strip(), entry.id)), self._contents[item_id])

    def delete(self, item_id: str) -> str:
        """Move an item to the trash, and return the token that restores it."""
        token = new_id()
        self._folder.move(f"items/{self.entry(item_id).id}.json", f"trash/{token}.json")
        del self._entries[item_id], self._contents[item_id]
        self._notify(item_id)
        return token

    def trash(self) -> dict[str, str]:
        """The names of deleted and replaced items, by token, oldest first."""
        return {Path(name).stem: self._parse(name)[0].name for name in self._folder.names("trash/*.json")}

    def restore(self, token: str) -> Entry:
        """Bring an item back from the trash; beside its successor, if it was replaced."""
        entry, content = self._parse(f"trash/{token}.json")
        entry = replace(entry, id=new_id() if entry.id in self else entry.id, name=self._free_name(entry.name))
        entry = self._complete(self._write_item(entry, content))
        self._folder.remove(f"trash/{token}.json")
        return entry

    def _free_name(self, name: str, own_id: str = "") -> str:
        return free_name(name, (entry.name for entry in self._entries.copy().values() if entry.id != own_id))

    def _store(self, entry: Entry, item: Item) -> Entry:
        entry = self._labelled(replace(entry, kind=kind_of(item), problem=""), item)
        with self._writing:
            return self._write_item(entry, self._codec.encode(item))

    def _labelled(self, entry: Entry, item: Item) -> Entry:
        """The entry with what the item, or an ensemble's first member, says of itself."""
        first = item[0] if isinstance(item, Ensemble) else item
        (member, role, quantity), grid = traits_of(first), grid_of(first)
        filled = np.flatnonzero(first.known.any(axis=(1, 2))) if isinstance(first, Property) else np.empty(0)
        layers = (int(filled[0]), int(filled[-1]) + 1) if len(filled) else (0, 0)
        entry = replace(entry, member=member, role=role, quantity=quantity, description=describe(first))
        return replace(entry, grid=self.grid_key(grid) if grid else "", layers=layers)

    def _complete(self, entry: Entry) -> Entry:
        """Label an item of an upgraded project, which only its content can do."""
        if not entry.member and not entry.problem:
            with suppress(InputError):
                entry = self._list(self._labelled(entry, self.load(entry.id)))
                if not self._folder.read_only:
                    self._write_item(entry, self._contents[entry.id])
        return entry

    def _write_item(self, entry: Entry, content: Any) -> Entry:
        self._folder.write(f"items/{entry.id}.json", self._document(entry, content))
        self._contents[entry.id] = content
        self._writes[entry.id] += 1
        return self._list(entry)

    def _list(self, entry: Entry) -> Entry:
        if entry.kind == "ensemble":
            entry = replace(entry, numbers=tuple(sorted(self._members(entry, self._contents[entry.id]))))
        self._entries[entry.id] = entry
        self._notify(entry.id)
        return entry

    def _copy_to_trash(self, entry: Entry) -> None:
        self._folder.write(f"trash/{new_id()}.json", self._document(entry, self._contents[entry.id]))

    def _document(self, entry: Entry, content: Any) -> dict[str, Any]:
        return {"entry": self._codec.encode(replace(entry, numbers=(), problem="")), "content": content}

    def _parse(self, name: str) -> tuple[Entry, Any]:
        try:
            document = self._folder.read(name)
            return self._codec.decode(document["entry"]), document["content"]
        except UNREADABLE:
            return Entry(Path(name).stem, Path(name).name, "damaged", problem=f"{name} is damaged."), None

    def _read_item(self, name: str, stored: set[str]) -> None:
        entry, content = self._parse(name)
        self._contents[entry.id] = content
        needed = arrays_in(self._members(entry, content) if entry.kind == "ensemble" else content)
        self._list(entry if needed <= stored else replace(entry, problem=_MISSING))


def _shifted(own: Log, made: Log | None) -> Log:
    """Plugs that were imported anew since the run are not the ones that it shifted."""
    same_plugs = made is not None and own.plugs and np.array_equal(own.values, made.values, equal_nan=True)
    return made if made is not None and same_plugs else own
