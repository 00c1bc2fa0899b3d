"""Which logs of which wells make up each blocked variable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...core import Context, FaciesTable, InputError, Log, Well, facies_table, units
from ...core.facies import has_names, merge_facies, recode, translate_facies
from ...core.samples import describe_impossible, possible_values

_ROCK = ("FACIES", "PHIT", "PHIE", "PERM", "NTG", "SW", "VSH")


@dataclass(frozen=True)
class Variable:
    """``logs`` holds, for each well, the logs that give the variable: a later one fills the gaps of those before."""

    name: str
    unit: str
    quantity: str
    facies: FaciesTable
    logs: tuple[tuple[Log, ...], ...]


def log_names(wells: Sequence[Well]) -> list[str]:
    """What can be blocked: each quantity, which spans the wells' different mnemonics, then the other names."""
    logs = [log for well in wells for log in well.logs if log.values.ndim == 1]
    names: dict[str, str] = {}
    for name in (
        *("Facies" if log.quantity == "FACIES" else log.quantity for log in logs),
        *(log.name for log in logs),
    ):
        names.setdefault(name.casefold(), name)
    return [name for name in names.values() if name]


def usual_logs(wells: Sequence[Well]) -> tuple[str, ...]:
    """Facies and rock properties; failing those, every log."""
    logs = [log for well in wells for log in well.logs if log.values.ndim == 1]
    kinds = {log.quantity for log in logs}
    rock = tuple("Facies" if kind == "FACIES" else kind for kind in _ROCK if kind in kinds)
    return rock or tuple(dict.fromkeys(log.quantity or log.name for log in logs))


def at_place_in_band(well: Well, place: float) -> Well:
    """The well with its predicted logs moved that far to the low end of their bands, at -1, or the high, at 1."""

    def moved(log: Log) -> Log:
        if log.band is None or log.values.ndim > 1:
            return log
        end = np.where(np.isnan(log.band[int(place > 0)]), log.values, log.band[int(place > 0)])
        if log.quantity == "PERM":
            return replace(log, values=log.values ** (1 - abs(place)) * np.maximum(end, 0) ** abs(place))
        return replace(log, values=log.values + abs(place) * (end - log.values))

    return replace(well, logs=tuple(map(moved, well.logs))) if place else well


def select(
    wells: Sequence[Well], name: str, with_predicted: bool, mapping: Mapping[str, str], context: Context
) -> Variable:
    """A log across the wells, in one unit or with one facies table."""
    found = [[_possible(log, well, context) for log in _logs_of(well, name, with_predicted)] for well in wells]
    logs = [log for own in found for log in own]
    if not logs:
        raise InputError(f"No well has a log '{name}'. They have {', '.join(log_names(wells)) or 'no logs'}.")
    if len({bool(log.facies) for log in logs}) > 1:
        odd = next(well for well, own in zip(wells, found, strict=True) if any(not log.facies for log in own))
        raise InputError(f"{name} holds facies in some wells but not in {odd.name}. Import that log as facies.")
    shared = iter(_with_one_table(logs, mapping) if logs[0].facies else [_in_unit(log, logs[0].unit) for log in logs])
    alike = tuple(tuple(next(shared) for _ in own) for own in found)
    first = next(log for own in alike for log in own)
    quantity = first.quantity or ("PERM" if units.recognise(first.unit, "mD") == "mD" else "")
    return Variable(name, first.unit, quantity, first.facies, alike)


def _possible(log: Log, well: Well, context: Context) -> Log:
    """The log without the samples that its quantity cannot have."""
    if not (caution := describe_impossible(log.name, log.values, log.quantity)):
        return log
    context.warn(f"{well.name}: {caution}")
    return replace(log, values=possible_values(log.values, log.quantity))


def _with_one_table(logs: Sequence[Log], mapping: Mapping[str, str]) -> list[Log]:
    """Facies logs in which a name has one code. ``mapping`` names the codes of logs that have no names."""
    named = [log.facies for log in logs if has_names(log.facies)]
    if named:
        known = merge_facies(named)[0].table
        logs = [log if log.facies in named else _named_as(log, known, mapping) for log in logs]
    matches = merge_facies([log.facies for log in logs])
    return [
        replace(log, values=recode(log.values, match.codes), facies=match.table)
        for log, match in zip(logs, matches, strict=True)
    ]


def _named_as(log: Log, known: FaciesTable, mapping: Mapping[str, str]) -> Log:
    own = {str(each.code): mapping.get(str(each.code)) for each in log.facies}
    if unnamed := [code for code, name in own.items() if name is None]:
        raise InputError(
            f"{log.name} has {', '.join(each.name for each in known)} in some wells, and only codes in others. "
            f"Say which is which under Facies mapping (--facies-mapping {unnamed[0]}={known[0].name} ...)."
        )
    match = translate_facies(known, log.facies, {code: mapping[code] for code in own}, log.name)
    return replace(log, values=recode(log.values, match.codes), facies=match.table)


def _logs_of(well: Well, name: str, with_predicted: bool) -> tuple[Log, ...]:
    """The log, its other runs (``GR:2``) or, if a quantity is asked for, its other logs, and then its predictions."""
    first = well.log(name)
    asked_by_name = first is not None and first.name.casefold() == name.casefold()
    if first is None or (first.predicted and not (with_predicted or asked_by_name)):
        return ()
    if first.values.ndim > 1:
        raise InputError(f"{name} of {well.name} is an array channel. Block a log derived from it, or one of its bins.")
    others = [log for log in well.logs if log is not first and log.values.ndim == 1]
    runs = [log for log in others if log.name.partition(":")[0] == first.name]
    if name.upper() == first.quantity and not first.facies:
        alike = [log for log in others if log.quantity == first.quantity and not log.predicted and log not in runs]
        runs += sorted(alike, key=lambda log: log.name)
    predictions = [log for log in others if with_predicted and log.predicted and log.quantity == first.quantity != ""]
    return (first, *runs, *(log for log in predictions if log not in runs))


def _in_unit(log: Log, unit: str) -> Log:
    if not log.unit or not unit or log.unit.casefold() == unit.casefold():
        return log
    try:
        return replace(log, values=units.convert(log.values, log.unit, unit), unit=unit)
    except InputError:
        raise InputError(f"{log.name} is in {unit} in one well and in {log.unit} in another. Use one unit.") from None


def cut_into_facies(source: Variable, cutoffs: Sequence[float], names: Sequence[str]) -> Variable:
    """Facies 0 below the first cut-off, 1 from there to the second, and so on."""
    if source.facies:
        raise InputError(f"{source.name} holds facies already. Choose a continuous log, such as VSH, for the cut-offs.")
    limits = [f"{cutoff:g}" for cutoff in cutoffs]
    between = (f"{source.name} {low} to {high}" for low, high in pairwise(limits))
    labels = names or [f"{source.name} below {limits[0]}", *between, f"{source.name} from {limits[-1]}"]
    table = facies_table(range(len(labels)), dict(enumerate(labels)))

    def cut(log: Log) -> Log:
        # No facies table here: the codes keep the gaps of the continuous log.
        return replace(log, values=np.where(np.isnan(log.values), np.nan, np.digitize(log.values, cutoffs)))

    return Variable("Facies", "", "FACIES", table, tuple(tuple(map(cut, own)) for own in source.logs))
