"""Which items belong together, by the relations that the project stores and never by their names."""

from collections.abc import Iterable, Mapping, Sequence

from ..core import POROSITY, InputError, quantity_of
from .project import Project
from .records import Entry, Ref

BLIND = "blind test"


def without_blind_items(project: Project, entries: Sequence[Entry]) -> list[Entry]:
    """Leave out the parts into which tests split hard data, and all made from them: no default may ignore a well."""
    listed = project.entries()
    blind = {entry.id for entry in listed if entry.role == BLIND}
    for run in project.runs() if blind else ():
        if any(ref.id in blind for refs in run.inputs.values() for ref in refs):
            blind |= {entry.id for entry in listed if entry.run == run.id}
    return [entry for entry in entries if entry.id not in blind]


def newest_model(project: Project, *, ranked: bool = True) -> dict[str, tuple[Ref, ...]]:
    """The inputs that give the newest model: ``ranked`` with its cases, assembled, imported, or each zone's results."""
    entries = _sound(project)
    passed_over = set() if ranked else {entry.run for entry in entries if entry.role == "cases"} - {""}
    models = [entry for entry in entries if entry.member == "reservoir model" and entry.run not in passed_over]
    models.sort(key=_made)
    parts = likeliest_parts(project)
    if parts and (not models or max(map(_made, parts)) > _made(models[-1])):
        return {"others": tuple(Ref(entry.id) for entry in parts)}
    if not models:
        raise InputError("The project holds no reservoir model, no facies and no porosity.")
    cases = [entry for entry in entries if entry.role == "cases" and entry.run and entry.run == models[-1].run]
    return {"model": (Ref(models[-1].id),), "cases": tuple(Ref(entry.id) for entry in cases)}


def likeliest_parts(project: Project) -> list[Entry]:
    """For each zone, its newest porosity or else facies, with the properties that were made with it or led to it."""
    candidates = [
        entry
        for entry in reversed(_sound(project))
        if entry.member == "property" and (entry.numbers or not (entry.run or entry.parent))
    ]
    porous = [entry for entry in candidates if entry.quantity in POROSITY]
    # An imported facies property is more likely a training image, so it comes last.
    leaders = [*porous, *(entry for entry in candidates if entry.quantity == "FACIES" and entry.numbers)]
    if not (leaders or any(entry.member == "reservoir model" for entry in project.entries())):
        leaders = [entry for entry in candidates if entry.quantity == "FACIES"][:1]
    chosen: list[Entry] = []
    for leader in leaders:
        if leader.grid == leaders[0].grid and not any(_overlap(leader, each) for each in chosen):
            for entry in (leader, *companions(project, leader)):
                if not any(_keyword(each) == _keyword(entry) and _overlap(each, entry) for each in chosen):
                    chosen.append(entry)
    return chosen


def companions(project: Project, entry: Entry) -> list[Entry]:
    """The ensembles of model properties that an item's run made or read, and so on back; the nearest first."""
    if not project.has_run(entry.run):
        return []
    refs = [ref for refs in project.run(entry.run).inputs.values() for ref in refs if ref.number is None]
    read = [project.entry(ref.id) for ref in refs if ref.id in project]
    read = [each for each in read if each.numbers and each.grid == entry.grid]
    related = [*project.results(entry.run).values(), *read]
    related += [further for each in read for further in companions(project, each)]
    return [each for each in related if each.numbers and each.id != entry.id and _keyword(each)]


def require_current(project: Project, refs: Mapping[str, Iterable[Ref]]) -> None:
    """Refuse results that were made from inputs which have changed since."""
    stale = project.stale_runs()
    for entry in (project.entry(ref.id) for each in refs.values() for ref in each):
        if entry.run in stale:
            raise InputError(
                f"{entry.name} is out of date: an input of {project.run(entry.run).name} has changed since. "
                "Run it again first (Edit > Rerun all that is out of date)."
            )


def _made(entry: Entry) -> str:
    """Sorts by when an item got its content, which a rerun renews."""
    return entry.run or entry.id


def _sound(project: Project) -> list[Entry]:
    return without_blind_items(project, [entry for entry in project.entries() if not entry.problem])


def _keyword(entry: Entry) -> str:
    return quantity_of(entry.quantity).keyword


def _overlap(first: Entry, second: Entry) -> bool:
    return first.layers[0] < second.layers[1] and second.layers[0] < first.layers[1]
