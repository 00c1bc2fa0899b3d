"""The grids, properties and reservoir models of imported files, and how they join those in a project."""

from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ..core import BareGrid, Context, Ensemble, Grid, InputError, Item, Items, Property, ReservoirModel
from ..core.ensemble import shared_numbers
from ..core.items import grid_of, traits_of
from ..core.names import free_name
from ..methods.reservoir import with_properties
from .project import Project
from .records import Entry

# Files round permeability to three digits at worst, or to a fixed place.
_ROUNDING = 5e-3


def grids_of(project: Project) -> list[Grid]:
    """Each of the project's grids once, with the zones of the newest."""
    newest = {entry.grid: entry for entry in project.entries() if entry.kind == "grid" and not entry.problem}
    return [project.load(entry.id) for entry in newest.values()]


def store_files(project: Project, files: Sequence[Items], context: Context) -> list[Entry]:
    """The items of several files. Those that bring a grid go first, so that the others find its model."""
    whole = [items for items in files if not _lies_on_a_grid(items)]
    loose = _joined([items for items in files if _lies_on_a_grid(items)], project)
    entries: list[Entry] = []
    rivals: set[str] = set()
    for number, (items, is_rival) in enumerate([*((items, False) for items in whole), *loose]):
        context.progress(number / len(files), next(iter(items), ""))
        stored = store_file(project, items, rivals).values()
        entries += stored
        rivals |= {entry.id for entry in stored if is_rival}
    return entries


def store_file(project: Project, items: Items, rivals: Container[str] = ()) -> dict[str, Entry]:
    """The items of one file, by label. Its reservoir model is the parent of the others, and builds on no ``rivals``."""
    label = next((label for label, item in items.items() if _is_model(item)), None)
    if _lies_on_a_grid(items):
        return _store_on_grid(project, items, rivals)
    if label is None:
        return {label: project.add(label, item) for label, item in items.items()}
    parent = _kept(project, label, items[label])
    return {name: parent if name == label else _kept(project, name, item, parent.id) for name, item in items.items()}


def _is_model(item: Item) -> bool:
    return traits_of(item).kind == "reservoir model"


def _lies_on_a_grid(items: Items) -> bool:
    """Whether these are properties alone, which were read onto a grid from elsewhere."""
    grids = [grid_of(item) for item in items.values() if not isinstance(item, Grid)]
    placed = all(grid is not None and not isinstance(grid, BareGrid) for grid in grids)
    return len(grids) == len(items) and placed and bool(_keywords(items))


def _grid(items: Items) -> Grid:
    return next(filter(None, map(grid_of, items.values())))


def _by_keyword(items: Items, number: int = 0) -> dict[str, Property]:
    """The properties as a model would hold them, with that realization of each ensemble or else the first."""
    ensembles = [item if isinstance(item, Ensemble) else Ensemble.of([item]) for item in items.values()]
    members = [each.matching(number) if number else each[0] for each in ensembles]
    model = ReservoirModel.among("", [each for each in members if isinstance(each, Property)])
    return model.properties if model else {}


def _keywords(items: Items) -> list[str]:
    return list(_by_keyword(items))


def _joined(files: list[Items], project: Project) -> list[tuple[Items, bool]]:
    """Files on one grid, such as PORO.INC and PERMX.INC, go together. Rivals share a keyword, and are marked so."""
    groups: dict[tuple[str, bool], list[Items]] = {}
    for items in files:
        has_ensembles = any(isinstance(item, Ensemble) for item in items.values())
        groups.setdefault((project.grid_key(_grid(items)), has_ensembles), []).append(items)
    joined: list[tuple[Items, bool]] = []
    for _, group in sorted(groups.items()):
        counts = Counter(keyword for items in group for keyword in _keywords(items))
        rivals = [items for items in group if any(counts[keyword] > 1 for keyword in _keywords(items))]
        together: Items = {}
        for items in (items for items in group if not any(items is each for each in rivals)):
            together |= {free_name(label, together): item for label, item in items.items()}
        joined += [(together, False)] * bool(together) + [(items, True) for items in rivals]
    return joined


def _store_on_grid(project: Project, items: Items, rivals: Container[str]) -> dict[str, Entry]:
    """Properties alone give a model of their own: that of their grid, with them in it.

    An ensemble of one property needs none, since it takes the place of the model's wherever it is chosen.
    """
    values = {label: item for label, item in items.items() if not _is_model(item)}
    labels = [label for label in items if label not in values]
    name = labels[0] if len(labels) == 1 else f"{', '.join(_keywords(values))} model"
    grid = _grid(values)
    original = _original(project, grid)
    parent = original.id if original else ""
    base = project.load(original.id) if original else ReservoirModel(name, grid, {})
    files = _later_files(project, original) if original else {}
    for model, parts in files.items():
        if (same := _same_file(project, values, parts)) is not None:
            return same | {name: model}
    earlier = _inherited(
        project, base, [own for model, own in files.items() if model.id not in rivals], _keywords(values)
    )
    if not (ensembles := [item for item in values.values() if isinstance(item, Ensemble)]):
        model = _kept(project, name, with_properties(base, earlier | _by_keyword(values)), parent)
        return {label: _kept(project, label, item, model.id) for label, item in values.items()} | {name: model}
    base, numbers = with_properties(base, earlier), shared_numbers(ensembles)
    values = _without_followers(base, values, numbers)
    names = {label: f"{label} realizations" if project.reference(label) else label for label in values}
    entries = {label: _kept(project, names[label], item, parent) for label, item in values.items()}
    if len(_keywords(values)) > 1:
        entries[name] = _kept(project, name, Ensemble(numbers, partial(_variant, base, values)), parent)
    return entries


def _variant(base: ReservoirModel, values: Items, number: int) -> ReservoirModel:
    return with_properties(base, _by_keyword(values, number))


def _without_followers(base: ReservoirModel, values: Items, numbers: Sequence[int]) -> Items:
    """Without PERMY and PERMZ where each realization has them in the model's ratio to PERMX, which is kept anyway."""

    def follows(keyword: str, number: int) -> bool:
        own = _by_keyword(values, number)
        given = own[keyword].values[own[keyword].known]
        implied = with_properties(base, {"PERMX": own["PERMX"]}).values(keyword)[own[keyword].known]
        return np.allclose(implied, given, rtol=_ROUNDING, atol=_ROUNDING * np.median(given))

    shared = set(_keywords(values)) & base.properties.keys()
    candidates = shared & {"PERMY", "PERMZ"} if "PERMX" in shared else set()
    followers = [[keyword] for keyword in candidates if all(follows(keyword, number) for number in numbers)]
    return {label: item for label, item in values.items() if _keywords({label: item}) not in followers}


def _original(project: Project, grid: Grid) -> Entry | None:
    with suppress(InputError):
        return project.imported_model(project.grid_key(grid))
    return None


def _later_files(project: Project, original: Entry) -> dict[Entry, list[Entry]]:
    """The model of each file that was imported onto the original, with that file's properties; the newest first."""
    entries = [entry for entry in project.entries() if not (entry.run or entry.problem)]
    models = (entry for entry in reversed(entries) if (entry.parent, entry.kind) == (original.id, original.kind))
    return {model: [entry for entry in entries if entry.parent == model.id] for model in models}


def _same_file(project: Project, values: Items, parts: list[Entry]) -> dict[str, Entry] | None:
    """By label, if these are the very properties."""
    if [traits_of(item) for item in values.values()] != [entry.traits for entry in parts]:
        return None
    entries = dict(zip(values, parts, strict=True))
    return entries if all(project.holds(entry.id, values[label]) for label, entry in entries.items()) else None


def _inherited(
    project: Project, base: ReservoirModel, files: list[list[Entry]], keywords: list[str]
) -> dict[str, Property]:
    """The properties of earlier ``files`` on which one with these keywords builds.

    Of files that replace the model's values and share a keyword, only the newest counts. So the PORO of one is never
    paired with the PERMX of its rival.
    """
    found: dict[str, Property] = {}
    for parts in files:
        own = _by_keyword({entry.id: project.load(entry.id) for entry in parts})
        if own.keys().isdisjoint(base.properties) or own.keys().isdisjoint([*keywords, *found]):
            found = own | found
    return found


def _kept(project: Project, label: str, item: Item, parent: str = "") -> Entry:
    """The item's entry: a new one, unless its file was imported before."""
    traits = traits_of(item)
    alike = (entry for entry in project.entries() if (entry.traits, entry.parent, entry.run) == (traits, parent, ""))
    return next((entry for entry in alike if project.holds(entry.id, item)), None) or project.add(label, item, parent)
