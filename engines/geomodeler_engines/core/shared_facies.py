"""One code for each facies name, across logs and wells."""

from collections.abc import Sequence
from dataclasses import replace

from .facies import facies_table
from .well import Log, Well


def with_shared_facies(wells: Sequence[Well]) -> list[Well]:
    """Wells whose facies logs of one name agree on their codes; earlier wells keep theirs."""
    logs = [log for well in wells for log in well.logs if log.facies]
    recoded: dict[Log, Log] = {}
    for name in {log.name.casefold() for log in logs}:
        alike = [log for log in logs if log.name.casefold() == name]
        recoded |= dict(zip(alike, share_facies(alike), strict=True))
    return [replace(well, logs=tuple(recoded.get(log, log) for log in well.logs)) for well in wells]


def share_facies(logs: Sequence[Log]) -> list[Log]:
    """Facies logs recoded so that a name has one code in all; a code is kept unless another name took it first.

    A code that has no name of its own, such as "Facies 2", stands for whatever that code is in the other logs.
    """
    named = [facies for log in logs for facies in log.facies if facies_table([facies.code])[0].name != facies.name]
    taken = {facies.code for log in logs for facies in log.facies}
    codes: dict[str, int] = {}
    names: dict[int, str] = {}
    for facies in named:
        if facies.name.casefold() not in codes:
            code = facies.code if facies.code not in names else max(taken | set(names)) + 1
            codes[facies.name.casefold()], names[code] = code, facies.name
    return [_recoded(log, codes, names) if log.facies else log for log in logs]


def _recoded(log: Log, codes: dict[str, int], names: dict[int, str]) -> Log:
    values, table = log.values.copy(), {}
    for facies in log.facies:
        code = codes.get(facies.name.casefold(), facies.code)
        values[log.values == facies.code] = code
        unchanged = code == facies.code and names.get(code, facies.name) == facies.name
        table[code] = facies if unchanged else facies_table([code], names)[0]
    return replace(log, values=values, facies=tuple(table[code] for code in sorted(table)))
