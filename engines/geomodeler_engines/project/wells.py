"""Putting the parts of wells into a project, which holds one item per well."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core import Context, InputError, Well
from ..core.well import CHOSEN, Conflict
from ..core.well_groups import are_distinct, base_name, find_families, likeliest, logged_parts, parts_of, same_log
from ..core.well_merging import EARLIER, merge_family, merge_parts, merit_above
from ..core.well_position import EDITOR
from .project import Project
from .records import Entry, Ref

_KEPT = " It keeps what earlier files gave under that name alone: check that they meant it."


class Update(NamedTuple):
    """A well as an import would leave it, the ``held`` wells that it replaces, and the conflicts that are news.

    One that is not imported itself may still be renamed, because a namesake is.
    """

    well: Well
    held: dict[Entry, Well]
    conflicts: list[Conflict]
    is_imported: bool


def imported_wells(project: Project) -> dict[Well, Entry]:
    """The project's wells without their predicted logs. Each has its parts, even if it was not merged from any."""
    entries = [entry for entry in project.entries() if entry.kind == "well" and not (entry.run or entry.problem)]
    wells = {project.load(Ref(entry.id, measured=True)): entry for entry in entries}
    return {replace(well, parts=parts_of(well)): entry for well, entry in wells.items()}


def plan_wells(project: Project, parts: Sequence[Well]) -> list[Update]:
    """What these parts would do to the project's wells."""
    held = imported_wells(project) if parts else {}
    families = find_families([*parts, *held])
    return [update for family in families if family[0] not in held for update in _updates(family, held)]


def store_wells(project: Project, parts: Sequence[Well], context: Context, *, placed: bool = True) -> list[Entry]:
    """One item per well: a well that is in the project already takes the new parts.

    A conflict that merit does not settle is refused before anything changes, unless the wells will not be ``placed``.
    """
    updates = plan_wells(project, parts)
    for conflict in (each for update in updates for each in update.conflicts):
        if conflict.question and placed:
            raise InputError(conflict.text)
        context.warn(conflict.text)
    entries = []
    for number, (well, held, _, is_imported) in enumerate(updates):
        context.progress(number / len(updates), well.name)
        stored = [_replace(project, entry, old, well, context) for entry, old in held.items()]
        if is_imported:
            entries.append(stored[0] if stored else project.add(well.name, well))
    return entries


def _replace(project: Project, entry: Entry, old: Well, new: Well, context: Context) -> Entry:
    if project.holds(entry.id, new):
        return entry
    earlier = [log for log in new.logs if log.source == EARLIER]
    if len(earlier) > sum(log.source == EARLIER for log in old.logs):
        names = ", ".join(log.name for log in earlier)
        context.warn(f"{new.name} was imported before. Its earlier logs are kept as {names}.")
    entry = project.replace(entry.id, new)
    return project.rename(entry.id, new.name) if entry.name == old.name != new.name else entry


def _updates(family: list[Well], held: dict[Well, Entry]) -> Iterator[Update]:
    old_wells = [well for well in family if well in held]
    filed = [part for well in old_wells for part in parts_of(well)]
    renewals: dict[Well, list[Well]] = {old: [] for old in old_wells}
    additions = []
    for new in (_outranking(well, filed) for well in family if well not in held):
        earlier = [[old] for old in old_wells if _successors(old, new) and not are_distinct(old, new)]
        if found := likeliest(new, earlier):
            renewals[found[0]].append(new)
        else:
            additions.append(new)
    origins = {}
    for old, own in renewals.items():
        well, released = _parted(_renewed(old, own) if own else old, additions)
        origins[well] = old
        additions += released
    for well, members in merge_family([*origins, *additions]).items():
        before = {held[origins[member]]: origins[member] for member in members if member in origins}
        known = {each for old in before.values() for each in old.conflicts if not each.question}
        news = [each for each in well.conflicts if each not in known]
        if well.name not in {member.name for member in members}:
            news.append(Conflict(f"{well.name} shares its name with another well.{_KEPT * bool(before)}", ()))
        yield Update(well, before, news, is_imported=any(member not in held for member in members))


def _parted(well: Well, newcomers: list[Well]) -> tuple[Well, list[Well]]:
    """A held well, and apart from it those of its files without logs which turn out to mean a new namesake."""
    namesakes, logged = [[new] for new in newcomers if are_distinct(well, new)], tuple(logged_parts(well))
    if not (namesakes and logged):
        return well, []
    own = [merge_parts([replace(well, parts=logged)])]
    loose = (part for part in well.parts if part not in logged and part.source != EDITOR)
    released = [part for part in loose if likeliest(part, [own, *namesakes]) in namesakes]
    kept = tuple(part for part in well.parts if part not in released)
    return merge_parts([replace(well, parts=kept)]) if released else well, released


def _outranking(well: Well, filed: list[Well]) -> Well:
    """A new choice of the user outranks the earlier ones. So does a file in which the position has been corrected."""

    def ranked(part: Well) -> Well:
        before = [each for each in filed if each.source == part.source]
        rivals = [each for each in filed if each.source != part.source and each.merit >= CHOSEN]
        corrected = bool(before) and all((each.head, each.datum) != (part.head, part.datum) for each in before)
        if rivals and (corrected or part.merit >= CHOSEN):
            return replace(part, merit=merit_above(rivals))
        return replace(part, merit=max([part.merit, *(each.merit for each in before if each.merit >= CHOSEN)]))

    return replace(well, parts=tuple(map(ranked, parts_of(well))))


def _successors(old: Well, new: Well) -> dict[Well, Well]:
    """The parts of a held well that come again, with their new versions: under one name, or with all the same logs.

    A file of that name which holds something else, as logs/A.csv and surveys/A.csv do, is another file.
    """

    def has_same_logs(part: Well) -> bool:
        own = [log for log in old.logs if log.source == part.source]
        return bool(own) and all(any(same_log(log, other) for other in new.logs) for log in own)

    def contents(part: Well) -> tuple[bool, ...]:
        return part.trajectory is not None, bool(part.tops), bool(part.completions)

    return {
        part: successor
        for part in old.parts
        for successor in new.parts
        if contents(part) == contents(successor) and (part.source == successor.source != "" or has_same_logs(part))
    }


def _renewed(old: Well, new_wells: list[Well]) -> Well:
    """The well with the new versions of its parts. Logs that come again stay, behind the new ones."""
    successors = {part: successor for new in new_wells for part, successor in _successors(old, new).items()}
    parts = [part for part in old.parts if part not in successors]
    replaced = {successor: part for part, successor in successors.items()}
    for part in (part for new in new_wells for part in new.parts):
        before = replaced.get(part, part)
        parts.append(replace(part, head=part.head or before.head, datum=part.datum or before.datum))
    sources = {part.source for part in successors}
    names = {base_name(log) for new in new_wells for log in new.logs}
    logs = [
        replace(log, source=EARLIER) if log.source in sources and base_name(log) in names else log for log in old.logs
    ]
    doubt = max(part.unitless_depth for part in parts)
    renewed = replace(old, logs=tuple(logs), parts=tuple(parts), unitless_depth=doubt)
    return merge_parts([renewed, *(replace(new, parts=renewed.parts) for new in new_wells)])
