"""Wells: a path, logs and tops, all along measured depth in metres from the datum."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, freeze
from .facies import FaciesTable
from .trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Log:
    """Values at increasing measured depths; NaN where missing.

    ``name`` is the file's mnemonic and ``kind`` the standard one where it is recognised (``RHOB`` for ``ZDEN``); the
    values are then in that kind's internal unit. An array channel is ``(depths, bins)``, and ``axis`` holds its bins'
    T2 in ms if known. A predicted log may carry its 10th and 90th percentiles in ``band`` ``(2, depths)``, and marks
    in ``flagged`` the depths where the inputs lay outside the training range.
    """

    name: str
    measured_depth: Array
    values: Array
    unit: str = ""
    kind: str = ""
    facies: FaciesTable = ()
    axis: Array | None = None
    predicted: bool = False
    band: Array | None = None
    flagged: Array | None = None
    description: str = ""

    def __post_init__(self) -> None:
        freeze(self, measured_depth=float, values=float, axis=float, band=float, flagged=bool)


@dataclass(frozen=True)
class Top:
    name: str
    measured_depth: float


@dataclass(frozen=True, eq=False)
class Well:
    """``head`` is (east, north) and ``datum`` the height of measured depth 0 above sea level, both in m.

    Without a trajectory the well is vertical below its head; without either it has no position.
    """

    name: str
    logs: tuple[Log, ...] = ()
    trajectory: Trajectory | None = None
    head: tuple[float, float] | None = None
    datum: float = 0.0
    tops: tuple[Top, ...] = ()

    @property
    def path(self) -> Trajectory | None:
        """The trajectory, or a vertical one to the deepest log or top."""
        if self.trajectory is not None or self.head is None:
            return self.trajectory
        ends = [log.measured_depth[-1] for log in self.logs if len(log.measured_depth)]
        depths = np.array([0.0, max([1.0, *ends, *(top.measured_depth for top in self.tops)])])
        return Trajectory(depths, np.column_stack([np.tile(self.head, (2, 1)), depths - self.datum]))

    def log(self, name: str) -> Log | None:
        """The log of that name or, failing that, of that kind; a measured one before a predicted one."""
        wanted = name.casefold()
        matches = [log for log in self.logs if wanted in (log.name.casefold(), log.kind.casefold())]
        return min(matches, key=lambda log: (log.name.casefold() != wanted, log.predicted), default=None)


def merge_wells(wells: Iterable[Well]) -> tuple[Well, ...]:
    """One well per name, in any letter case, with the logs and tops of all its parts."""
    merged: dict[str, Well] = {}
    for well in wells:
        key = well.name.casefold()
        merged[key] = _merge(merged[key], well) if key in merged else well
    return tuple(merged.values())


def _merge(first: Well, second: Well) -> Well:
    placed = max(first, second, key=lambda well: (well.trajectory is not None, well.head is not None))
    logs = list(first.logs)
    for log in second.logs:
        if not any(_same(log, other) for other in logs):
            logs.append(replace(log, name=_free_name(log.name, {other.name for other in logs})))
    tops = sorted({*first.tops, *second.tops}, key=lambda top: (top.measured_depth, top.name))
    datum = placed.datum or first.datum or second.datum
    return replace(placed, name=first.name, logs=tuple(logs), tops=tuple(tops), datum=datum)


def _same(log: Log, other: Log) -> bool:
    return (
        other.name.partition(":")[0] == log.name.partition(":")[0]
        and np.array_equal(log.measured_depth, other.measured_depth)
        and np.array_equal(log.values, other.values, equal_nan=True)
    )


def _free_name(name: str, taken: set[str]) -> str:
    candidates = (name, *(f"{name}:{n}" for n in range(2, len(taken) + 3)))
    return next(candidate for candidate in candidates if candidate not in taken)
