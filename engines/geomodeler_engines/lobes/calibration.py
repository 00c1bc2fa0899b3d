"""Wells in terms of reservoir quality, and the scales that carry quality back to what the wells measured."""

import re
from typing import Literal, NamedTuple

import numpy as np

from ..core import Array, Column, Context, Domain, Facies, HardData, InputError, Placed, facies_table
from .rock import LOBE_CUTOFFS, LOBE_FACIES, POROSITY_RANGE, FaciesScale, PorosityScale
from .rules import Floats, WellCells
from .settings import LobeSettings

LogKind = Literal["quality", "porosity", "facies"]

_QUALITY = re.compile(r"quality|^(value|values|q|rq|v|column \d+)$", re.IGNORECASE)
_POROSITY = re.compile(r"phi|por", re.IGNORECASE)
# Words of facies names, from mud to sand.
_GRAIN_WORDS = ("shale|mud|clay|pelag|distal", "silt|heterolith|thin|fringe", "off|margin|fine", "sand|axis|channel")
MATCHED_LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
FEWEST_TO_MATCH = 20
NARROWEST_FACIES = 0.01


class Observations(NamedTuple):
    """One log in the cells of a domain: ``logged`` as measured, ``cells`` as quality, and each cell's well."""

    name: str
    kind: LogKind
    logged: Array
    cells: WellCells
    wells: Array


class Calibration(NamedTuple):
    porosity: PorosityScale
    facies: FaciesScale
    observations: Observations | None = None


def default_calibration(settings: LobeSettings) -> Calibration:
    porosity = PorosityScale.linear(*(settings.porosity_range or POROSITY_RANGE))
    return Calibration(porosity, _with_cutoffs(FaciesScale.of(LOBE_FACIES, LOBE_CUTOFFS), settings))


def calibrate(hard: HardData, domain: Domain, settings: LobeSettings, sample: Floats, context: Context) -> Calibration:
    """Map a log to quality. ``sample`` is ``(nz, columns)`` of unconditional models.

    The log is matched to the models in its own layers, so a partial log is not mistaken for the whole zone.
    """
    log = choose_log(hard, settings)
    kind = settings.log_kind or _kind_of(log)
    if kind is None:
        raise InputError(
            f"It is unclear what {log.name} in {hard.table.name} measures. Choose another well log, "
            "or set the log kind to quality, porosity or facies."
        )
    placed = domain.place(hard, log, context, facies=kind == "facies")
    k, j, i = (np.ascontiguousarray(index, np.intp) for index in placed.cells.T)
    expected = sample[k[:: max(len(k) // 500, 1)]]
    if kind == "facies":
        facies = _with_cutoffs(_match_facies(hard, log, placed.values, expected, settings, context), settings)
        scales = Calibration(PorosityScale.linear(*(settings.porosity_range or POROSITY_RANGE)), facies)
        logged, cells = placed.values, WellCells(k, j, i, *facies.to_quality(placed.values))
    else:
        scales, logged = default_calibration(settings), _fractions(log, placed, kind)
        if kind == "porosity":
            scales = scales._replace(porosity=_match_porosity(log, logged, expected, settings))
        cells = WellCells(k, j, i, scales.porosity.to_quality(logged) if kind == "porosity" else logged)
    return scales._replace(observations=Observations(log.name, kind, logged, cells, _well_names(placed, domain)))


def choose_log(hard: HardData, settings: LobeSettings) -> Column:
    """The named log; else the first of the kind asked for; else quality, porosity or facies, in that order."""
    if settings.variable:
        return hard.variable(settings.variable)
    logs = [each for each in hard.table.columns if not each.is_text and not each.name.lower().startswith("zone")]
    kinds = [settings.log_kind] if settings.log_kind else ["quality", "porosity", "facies"]
    return next((log for kind in kinds for log in logs if _kind_of(log) == kind), None) or hard.variable()


def _kind_of(log: Column) -> LogKind | None:
    if log.facies:
        return "facies"
    return "quality" if _QUALITY.search(log.name) else "porosity" if _POROSITY.search(log.name) else None


def _fractions(log: Column, placed: Placed, kind: LogKind) -> Floats:
    values = Column(log.name, placed.values, log.unit or "v/v").to("v/v")
    if len(wrong := np.flatnonzero((values < 0) | (values > 1))):
        k, j, i = placed.cells[wrong[0]] + 1
        raise InputError(
            f"{log.name} is {values[wrong[0]]:g} at I {i}, J {j}, zone layer {k}, but {kind} lies between 0 and 1 "
            f"({len(wrong)} such cells). Correct the log, or head it '{log.name} [%]' if it is in percent."
        )
    return values


def _match_porosity(log: Column, porosity: Floats, expected: Floats, settings: LobeSettings) -> PorosityScale:
    """The user's straight line, or a broken one through equal quantiles of the log and of the models."""
    low, high = float(porosity.min()), float(porosity.max())
    if ends := settings.porosity_range:
        if low < ends[0] - 1e-6 or high > ends[1] + 1e-6:
            raise InputError(
                f"{log.name} runs from {low:.3g} to {high:.3g}, beyond the porosity range of {ends[0]:g} to "
                f"{ends[1]:g}. Widen the range, or leave it automatic."
            )
        return PorosityScale.linear(*ends)
    knots, quality = np.quantile(porosity, MATCHED_LEVELS), np.quantile(expected, MATCHED_LEVELS)
    if len(porosity) < FEWEST_TO_MATCH or np.ptp(knots) == 0 or np.ptp(quality) == 0:
        return PorosityScale.linear(min(low, POROSITY_RANGE[0]), max(high, POROSITY_RANGE[1]))
    # Beyond the knots, follow the overall slope only a little past the log, so as not to invent extreme rock.
    slope, beyond = np.ptp(knots) / np.ptp(quality), 0.25 * np.ptp(knots)
    lowest = min(low, max(knots[0] - slope * quality[0], low - beyond, 0.0))
    highest = max(high, min(knots[-1] + slope * (1 - quality[-1]), high + beyond, 1.0))
    knots, tie = np.unique(np.r_[lowest, knots, highest], return_inverse=True)
    quality = np.bincount(tie, np.r_[0.0, quality, 1.0]) / np.bincount(tie)
    return PorosityScale(quality + np.linspace(0, 1e-3, len(quality)) * (1 - quality), knots)


def _match_facies(
    hard: HardData, log: Column, codes: Array, expected: Floats, settings: LobeSettings, context: Context
) -> FaciesScale:
    """Cut-offs at which the models hold each facies in the share that the wells do."""
    if (codes % 1).any() or len(np.unique(codes)) > 50:
        raise InputError(f"{log.name} is not a facies log, which holds a few whole numbers. Change the log kind.")
    present = [each for each in log.facies or facies_table(codes) if each.code in codes]
    ordered = _by_porosity(hard, log, present) or _by_name(present)
    if not ordered:
        ordered = present
        if len(present) > 1 and len(settings.facies_cutoffs or {}) < len(present):
            names = ", ".join(each.name for each in ordered)
            context.warn(f"The facies are taken to run from mud to sand as {names}. If not, set the facies cut-offs.")
    shares = np.cumsum([np.mean(codes == each.code) for each in ordered])
    floors = NARROWEST_FACIES * np.arange(len(ordered))
    lowest = np.r_[0.0, np.quantile(expected, shares[:-1])]
    spaced = np.maximum.accumulate(lowest - floors).clip(0, 1 - NARROWEST_FACIES * len(ordered)) + floors
    return FaciesScale(tuple(ordered), np.r_[spaced, 1.0])


def _by_porosity(hard: HardData, log: Column, facies: list[Facies]) -> list[Facies]:
    for other in hard.table.columns:
        if not other.is_text and _kind_of(other) in ("quality", "porosity"):
            groups = [other.values[(log.values == each.code) & ~np.isnan(other.values)] for each in facies]
            if all(map(len, groups)):
                return [facies[n] for n in np.argsort([group.mean() for group in groups])]
    return []


def _by_name(facies: list[Facies]) -> list[Facies]:
    """Ordered by the mean grain size of the words in each name, if that tells them all apart."""
    grades = [[n for n, words in enumerate(_GRAIN_WORDS) if re.search(words, each.name.lower())] for each in facies]
    if not all(grades) or len(set(map(np.mean, grades))) < len(facies):
        return []
    return [facies[n] for n in np.argsort([np.mean(grade) for grade in grades])]


def _with_cutoffs(scale: FaciesScale, settings: LobeSettings) -> FaciesScale:
    given = settings.facies_cutoffs or {}
    if unknown := given.keys() - scale.cutoffs.keys():
        known = ", ".join(f"{each.name} ({each.code})" for each in scale.table)
        raise InputError(f"There is a cut-off for facies {min(unknown)}, but the facies are {known}.")
    changed = FaciesScale.of(scale.facies, scale.cutoffs | given)
    if np.diff(changed.bounds).min() < NARROWEST_FACIES / 2:
        narrow = changed.facies[int(np.diff(changed.bounds).argmin())]
        raise InputError(f"The facies cut-offs leave no room for {narrow.name}. Give each its own value below 1.")
    return changed


def _well_names(placed: Placed, domain: Domain) -> Array:
    """Unnamed cells form one well per column where they stand in columns, and else one per chain of cells."""
    from scipy import ndimage

    if all(placed.wells):
        return placed.wells
    _, j, i = cells = placed.cells.T
    groups = j * domain.shape[2] + i
    if np.median(np.unique(groups, return_counts=True)[1]) < domain.shape[0] / 2:
        marked = np.zeros(domain.shape, bool)
        marked[tuple(cells)] = True
        groups = ndimage.label(marked, np.ones((3, 3, 3)))[0][tuple(cells)]
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    names = np.array([f"I {i[n] + 1}, J {j[n] + 1}" for n in first])
    return np.where(placed.wells == "", names[group], placed.wells)
