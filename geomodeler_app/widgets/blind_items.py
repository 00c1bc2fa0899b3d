"""What blind-well tests leave in a project. It ignores some wells, so no panel may start on it."""

from geomodeler_engines.project import Entry

from ..state import State


def without_blind_items(state: State, entries: list[Entry]) -> list[Entry]:
    """Leave out the two parts into which a test splits hard data, known by their names, and all made from them."""
    hard = state.entries("hard data")
    prefixes = ("Blind wells ", *(f"{entry.name} without " for entry in hard))
    blind = {entry.id for entry in hard if not entry.run and entry.name.startswith(prefixes)}
    for run in state.project.runs() if blind else ():
        if any(ref.id in blind for refs in run.inputs.values() for ref in refs):
            blind |= {entry.id for entry in state.project.results(run.id).values()}
    return [entry for entry in entries if entry.id not in blind]
