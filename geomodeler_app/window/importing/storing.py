"""Putting drafts into the project."""

from collections.abc import Sequence
from dataclasses import replace

from geomodeler_engines.core import Context, Well, merge_wells
from geomodeler_engines.core.shared_facies import with_shared_facies
from geomodeler_engines.core.well import well_key
from geomodeler_engines.formats.drafts import Draft, disagreements
from geomodeler_engines.formats.importing import combine
from geomodeler_engines.project import Entry, Project


def store_drafts(project: Project, drafts: Sequence[Draft], context: Context) -> list[Entry]:
    """Add the drafts' items, and say what was skipped and why. A well already in the project takes the new parts."""
    for draft in drafts:
        for message in (*draft.notes, *([f"Skipped {draft.label}. {draft.problem}"] if draft.problem else [])):
            context.warn(message)
    parts = [item for draft in drafts for item in draft.items.values() if isinstance(item, Well)]
    held = [entry for entry in project.entries() if parts and entry.kind == "well" and not (entry.run or entry.problem)]
    old_wells = [replace(project.load(entry.id), name=entry.name) for entry in held]
    for sentence in disagreements([*old_wells, *parts]):
        context.warn(sentence)
    items = combine([draft.items for draft in drafts])
    labels = [label for label, item in items.items() if isinstance(item, Well)]
    new_wells = with_shared_facies([*old_wells, *(item for item in items.values() if isinstance(item, Well))])
    items |= dict(zip(labels, new_wells[len(old_wells) :], strict=True))
    known = {well_key(well.name): (entry, well) for entry, well in zip(held, old_wells, strict=True)}
    entries = []
    for number, (label, item) in enumerate(items.items()):
        context.progress(number / len(items), label)
        if isinstance(item, Well) and well_key(item.name) in known:
            entry, old = known[well_key(item.name)]
            entries.append(project.replace(entry.id, _updated(old, item, context)))
        else:
            entries.append(project.add(label, item))
    return entries


def _updated(old: Well, new: Well, context: Context) -> Well:
    """The new position and logs come first; earlier logs of the same names stay beside them."""
    (merged,), (new_first,) = merge_wells([old, new]), merge_wells([new, old])
    names = {log.name for log in (*old.logs, *new.logs)}
    if renamed := [log.name for log in new_first.logs if log.name not in names]:
        context.warn(f"{old.name} had logs of the same names. The earlier ones are kept as {', '.join(renamed)}.")
    return replace(new_first, name=old.name, logs=new_first.logs if renamed else merged.logs)
