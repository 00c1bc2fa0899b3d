"""Which columns of the hard data the lobes honour, and their values in the cells of a domain."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core import POROSITY, Column, Context, Domain, HardData, InputError, Placed, units
from ....core.facies import has_names
from ..geology.rules import Cells, Floats
from .scales import decades
from .settings import LogKind, RockSettings

# In the order in which they lead.
QUANTITIES: dict[LogKind, tuple[str, ...]] = {
    "quality": ("QUALITY",),
    "porosity": POROSITY,
    "permeability": ("PERM",),
    "facies": ("FACIES",),
}
MOST_FACIES = 50
# Enough of a facies log to set proportions by: so many cells, or this share of the leading log's.
ENOUGH_CELLS, ENOUGH_SHARE = 20, 0.25


class Log(NamedTuple):
    """A column by cell: ``placed.values`` are fractions, mD or facies codes."""

    kind: LogKind
    column: Column
    placed: Placed

    @property
    def cells(self) -> Cells:
        """An index into the domain's ``(nz, ny, nx)`` arrays."""
        k, j, i = (np.ascontiguousarray(index, np.intp) for index in self.placed.cells.T)
        return k, j, i

    @property
    def values(self) -> Floats:
        """As the calibration takes them, with permeability in decades."""
        return decades(self.placed.values) if self.kind == "permeability" else self.placed.values


def read_logs(hard: HardData, domain: Domain, settings: RockSettings, context: Context) -> list[Log]:
    """The leading log, then the porosity, permeability and facies logs beside it. Empty if no well is in the zone."""
    found = {kind: log for kind in QUANTITIES if (log := _best_log(hard, kind, domain, context))}
    leading = _leading_log(hard, found, domain, settings, context)
    if leading is None:
        context.warn(
            f"No well of {hard.table.name} has a log in {domain.zone.name}, so its lobes follow the rules alone."
        )
        return []
    beside = (log for log in found.values() if log.kind not in ("quality", leading.kind))
    return [leading, *(log for log in beside if log.column is not leading.column and not _is_stray(log, leading))]


def _leading_log(
    hard: HardData, found: dict[LogKind, Log], domain: Domain, settings: RockSettings, context: Context
) -> Log | None:
    """The named log; else that of the kind asked for; else the first in the order of QUANTITIES."""
    plain = None if found.keys() & {"quality", "porosity"} else _lone_fraction(hard)
    if settings.variable:
        column = hard.variable(settings.variable)
    elif settings.log_kind in found:
        return found[settings.log_kind]
    elif settings.log_kind:
        column = hard.variable(None, *QUANTITIES[settings.log_kind])
    elif plain:
        column = plain
        if found or plain.facies:
            context.warn(
                f"{plain.name} has no quantity, and is read as quality. If it is not, set the log or its kind."
            )
    elif found:
        return next(iter(found.values()))
    else:
        column = hard.variable(None, *(key for keys in QUANTITIES.values() for key in keys))
    kind = settings.log_kind or _kind_of(column, hard)
    if log := _placed(hard, column, kind, domain, context):
        return log
    # Wells that miss the whole grid, and not just this zone, are a mistake. Placing them says why.
    Domain.of(domain.grid).place(hard, column, Context(), facies=kind == "facies")
    return next(iter(found.values()), None)


def _lone_fraction(hard: HardData) -> Column | None:
    """The only plain column, if it could be quality."""
    plain = [each for each in hard.table.columns if not (each.is_text or each.quantity)]
    if len(plain) != 1 or plain[0].unit or has_names(plain[0].facies):
        return None
    return None if np.any((plain[0].values < 0) | (plain[0].values > 1)) else plain[0]


def _kind_of(column: Column, hard: HardData) -> LogKind:
    """By its quantity. A plain column goes by its unit or its codes, and is otherwise quality."""
    for kind, quantities in QUANTITIES.items():
        if column.quantity in quantities:
            return kind
    if not (column.quantity or column.is_text):
        if any(not each.is_bare or each.code not in (0, 1) for each in column.facies):
            return "facies"
        if not column.unit:
            return "quality"
        if units.recognise(column.unit, "mD"):
            return "permeability"
        if units.recognise(column.unit, "v/v"):
            return "porosity"
    raise InputError(
        f"It is unclear what {column.name} in {hard.table.name} says of the rock. Choose another well log, "
        "or set the log kind to quality, porosity, permeability or facies."
    )


def _best_log(hard: HardData, kind: LogKind, domain: Domain, context: Context) -> Log | None:
    """Of the columns of that kind with values in the zone, the one that is most measured."""
    table = hard.table
    while column := table.measuring(*QUANTITIES[kind]):
        if log := _placed(hard, column, kind, domain, context):
            return log
        table = replace(table, columns=tuple(each for each in table.columns if each is not column))
    return None


def _placed(hard: HardData, column: Column, kind: LogKind, domain: Domain, context: Context) -> Log | None:
    placed = None
    # It is refused for having no value in the zone.
    with suppress(InputError):
        placed = domain.place(hard, column, context, facies=kind == "facies")
    return _checked(kind, column, placed) if placed else None


def _is_stray(log: Log, leading: Log) -> bool:
    """Whether a facies log is too slight to divide the rock, as where that of the zone above ends in this one."""
    codes, enough = log.placed.values, min(ENOUGH_CELLS, ENOUGH_SHARE * len(leading.placed.values))
    return log.kind == "facies" and (len(codes) < enough or len(np.unique(codes)) < 2)


def _checked(kind: LogKind, column: Column, placed: Placed) -> Log:
    if kind == "facies":
        if (placed.values % 1).any() or len(np.unique(placed.values)) > MOST_FACIES:
            raise InputError(
                f"{column.name} is not a facies log, which holds a few whole numbers. Change the log kind."
            )
        return Log(kind, column, placed)
    if kind == "permeability":
        unit, highest, rule, advice = "mD", float(np.finfo(np.float32).max), "is finite and not negative", ""
    else:
        unit, highest, rule = "v/v", 1.0, "lies between 0 and 1"
        advice = f", set its kind, or head it '{column.name} [%]' if it is in percent"
    values = Column(column.name, placed.values, column.unit or unit).to(unit)
    if len(wrong := np.flatnonzero((values < 0) | (values > highest))):
        k, j, i = placed.cells[wrong[0]] + 1
        raise InputError(
            f"{column.name} is {values[wrong[0]]:g} at I {i}, J {j}, zone layer {k}, but {kind} {rule} "
            f"({len(wrong)} such cells). Correct the log{advice}."
        )
    return Log(kind, column, placed._replace(values=values))
