"""Core plugs, shifted from the driller's depths to those of the logs and paired with the T2 distribution there."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....core import POROSITY, Array, InputError, Log, Well, units
from ....core.well_groups import same_log
from ....core.well_names import well_key
from ..curves import curves, measured, usual_step
from ..input_selection import LabelledWell
from ..preprocessing import plausible
from .derived import log_mean
from .settings import NmrSettings

FEWEST_PLUGS = 15
# In m. Cored intervals lie further apart than two shifts, so no plug can pass another.
GREATEST_SHIFT, _BETWEEN_INTERVALS = 5.0, 11.0
# Among the many shifts that are tried, one must beat no shift by so many standard errors of Fisher's z.
_CLEAR_GAIN = 2.0
_CLEAR_CORRELATION = 3.5


class Shift(NamedTuple):
    """A cored interval at the driller's depths, how far it moves down in m, and its correlation with the log."""

    well: str
    top: float
    base: float
    plugs: int
    shift: float
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class Plugs:
    """By well and then by depth, each plug's permeability in mD and the porosity per bin ``(plugs, bins)`` beside it.

    ``irreducible`` is its water saturation after desaturation; NaN where that was not measured.
    """

    permeability: Array
    irreducible: Array
    bins: Array

    def take(self, rows: Array) -> "Plugs":
        return Plugs(self.permeability[rows], self.irreducible[rows], self.bins[rows])


def plug_logs(well: Well) -> list[Log]:
    return [log for log in measured(well) if log.plugs]


def find_plugs(well: Well, *quantities: str) -> Log | None:
    """Of the plugs of these quantities, the most numerous."""
    logs = [log for log in plug_logs(well) if log.quantity in quantities]
    return max(logs, key=lambda log: np.isfinite(log.values).sum(), default=None)


def permeability_plugs(well: Well, name: str | None) -> Log | None:
    """The plugs of that name, in mD, or by default those of horizontal permeability."""
    if name is None:
        return find_plugs(well, "PERM")
    log = next((log for log in plug_logs(well) if log.name.casefold() == name.casefold()), None)
    return log and replace(log, values=units.convert(log.values, log.unit or "mD", "mD"), unit="mD")


def with_core(wells: Sequence[Well], cores: Sequence[Well]) -> tuple[Well, ...]:
    """The wells with the logs of ``cores`` as their plugs. A core goes to its namesake, or else to a lone well."""
    joined = {well_key(well.name): well for well in wells} if cores else {}
    for core in cores:
        key = next(iter(joined)) if len(joined) == len(cores) == 1 else well_key(core.name)
        if key not in joined:
            raise InputError(
                f"The core {core.name} has the name of no training well ({', '.join(each.name for each in wells)}). "
                "Give it its well's name, as with a Well column."
            )
        joined[key] = _with_plugs_of(joined[key], core)
    return tuple(joined.values() or wells)


def _with_plugs_of(well: Well, core: Well) -> Well:
    logs = plug_logs(core) or [log for log in curves(core) if not any(same_log(log, own) for own in well.logs)]
    if (core.unitless_depth or well.unitless_depth) and core.depth_unit != well.depth_unit:
        raise InputError(f"{core.name} cannot be laid beside {well.name}. {core.unitless_depth or well.unitless_depth}")
    kept = [log for log in well.logs if not log.plugs]
    taken = {log.name for log in kept}
    plugs = [replace(log, name=f"{log.name}_CORE" if log.name in taken else log.name, plugs=True) for log in logs]
    return replace(well, logs=(*kept, *plugs))


def shift_core(labelled: LabelledWell, t2: Array, settings: NmrSettings) -> tuple[Well, list[Shift]]:
    """The well with its plugs moved, each cored interval as a whole, by the typed shift or by the best one.

    Porosity is matched with the NMR tool's. Plugs without any are matched by permeability, with porosity^2 T2LM.
    """
    well, bins, typed = labelled.well, labelled.targets.clip(0), settings.core_shift
    if guide := find_plugs(well, *POROSITY):
        cored, logged = plausible(np.where(guide.values > 0, guide.values, np.nan), guide.quantity), bins.sum(axis=1)
    elif guide := permeability_plugs(well, settings.core_log):
        cored, logged = _logarithm(guide.values), np.log10(bins.sum(axis=1) ** 2 * log_mean(bins, t2))
    else:
        return well, []
    curve = Log("NMR", labelled.depth, logged)
    depths = np.unique(np.concatenate([log.measured_depth[np.isfinite(log.values)] for log in plug_logs(well)]))
    intervals = np.split(depths, np.flatnonzero(np.diff(depths) > _BETWEEN_INTERVALS) + 1)
    whole = _best_shift(guide.measured_depth, cored, curve) if typed is None else typed
    shifts = []
    for top, base in (each[[0, -1]].tolist() for each in intervals):
        rows = (guide.measured_depth >= top) & (guide.measured_depth <= base) & np.isfinite(cored)
        depth, values = guide.measured_depth[rows], cored[rows]
        shift = _best_shift(depth, values, curve, start=whole) if typed is None and len(intervals) > 1 else whole
        before, after = (_correlation(values, curve.at(depth + each)) for each in (0.0, shift))
        shifts.append(Shift(well.name, top, base, int(rows.sum()), shift, before, after))
    return replace(well, logs=tuple(_moved(log, shifts) if log.plugs else log for log in well.logs)), shifts


def _best_shift(depth: Array, cored: Array, curve: Log, start: float = 0.0) -> float:
    """The shift that correlates best, if it is clearly better than ``start``."""
    count = int(np.isfinite(cored).sum())
    if count < FEWEST_PLUGS:
        return start
    step = max(usual_step(curve.measured_depth) / 2, 0.02)
    reach = int(GREATEST_SHIFT / step)
    shifts = np.r_[start, step * np.arange(-reach, reach + 1)]
    logged = curve.at((shifts[:, None] + depth).ravel()).reshape(len(shifts), -1)
    correlations = np.nan_to_num([_correlation(cored, each) for each in logged])
    scores = np.arctanh(correlations.clip(-0.9999, 0.9999)) * np.sqrt(count - 3)
    best = int(scores.argmax())
    return float(shifts[best]) if scores[best] > max(scores[0] + _CLEAR_GAIN, _CLEAR_CORRELATION) else start


def _correlation(cored: Array, logged: Array) -> float:
    """NaN unless at least half of the plugs meet the log."""
    paired = np.isfinite(cored + logged)
    if paired.sum() < max(3, np.isfinite(cored).sum() / 2) or not (np.ptp(cored[paired]) and np.ptp(logged[paired])):
        return np.nan
    return float(np.corrcoef(cored[paired], logged[paired])[0, 1])


def _moved(log: Log, shifts: Sequence[Shift]) -> Log:
    ends = [end for each in shifts for end in (each.top, each.base)]
    offsets = np.interp(log.measured_depth, ends, np.repeat([each.shift for each in shifts], 2))
    return replace(log, measured_depth=log.measured_depth + offsets)


def _logarithm(permeability: Array) -> Array:
    return np.log10(np.where(permeability > 0, permeability, np.nan))


def paired_plugs(labelled: Sequence[LabelledWell], name: str | None) -> Plugs:
    """The plugs that have a permeability above zero and a measured distribution."""
    parts = [np.empty((0, 2 + labelled[0].targets.shape[1]))]
    for each in sorted(labelled, key=lambda each: each.well.name):
        if permeability := permeability_plugs(each.well, name):
            depth, irreducible = permeability.measured_depth, np.full(len(permeability.values), np.nan)
            if saturation := find_plugs(each.well, "SWIRR"):
                _, own, other = np.intersect1d(depth, saturation.measured_depth, return_indices=True)
                irreducible[own] = saturation.values[other]
            bins = Log("T2", each.depth, each.targets.clip(0)).at(depth)
            rows = (plausible(permeability.values, "PERM") > 0) & (bins.sum(axis=1) > 0)
            parts.append(np.column_stack([permeability.values, irreducible, bins])[rows])
    paired = np.vstack(parts)
    return Plugs(paired[:, 0], paired[:, 1], paired[:, 2:])
