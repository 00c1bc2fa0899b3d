"""What the curves of a well are where no mnemonic says so: by unit, as minerals, as bins of T2, or as core plugs."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from ...core import Array, Column, Context, Log, units
from ...core.quantities import PERMEABILITY
from ..tables import Sheet
from .curves import standard

_OF_UNIT = {"ohm.m": "RT", "gAPI": "GR", "b/e": "PEF", "in": "CALI"}
# These have such a unit, but are the bit's size, the mud, the water or the mudcake.
_NOT_THE_ROCK = re.compile(r"BS|BIT.*|RM|RMF|RMC|RMUD|RWA?|HMC.*", re.IGNORECASE)
_MINERALS = {
    "QUARTZ": "QU?A?R?TZ|SAND",
    "CALCITE": "CALC|CALCITE|CLC|LIME",
    "DOLOMITE": "DOL|DOLO|DOLOMITE",
    "ILLITE": "ILL|ILLITE",
    "CHLORITE": "CHL|CHLORITE",
    "KAOLINITE": "KAO|KAOLINITE",
    "SMECTITE": "SMEC|SMECTITE",
    "CLAY": "CLAY",
    "PYRITE": "PYR|PYRITE",
    "ANHYDRITE": "ANH|ANHYDRITE",
    "FELDSPAR": "FELD|K?FELDSPAR",
    "KEROGEN": "KERO|KEROGEN",
}
_OF_NAME = {
    **{key: rf"((V|VOL|W)_?)?({names})(_.*)?" for key, names in _MINERALS.items()},
    **{key: rf"{key}(_.*)?" for key in ("DWSI", "DWCA", "DWFE", "DWAL", "DWSU", "DWTI")},
    "SH": "S_?H|SHYD|SGH|S?HYDRATE",
    "SWIRR": "SW_?IRR?",
    "PHIT": "CPOR.?|(CORE|PLUG|HE)[\\W_]?(POR|PHI).*",
    "PERMZ": "CKV.?|(CORE|PLUG)[\\W_]?(PERM(EABILITY)?|K)[\\W_]?V(ERT.*)?",
    "PERM": "CKH.?|CPERM|K_?(AIR|INF|CORE|KLINK.*)|(CORE|PLUG)[\\W_]?(PERM.*|KH?)",
}
_NUMBERED = re.compile(r"(.*?)(\d+(?:\.\d+)?)(\D*)")
_FEWEST_BINS = 4
_CORE_WORD = re.compile(r"(?<![a-z])(cores?|plugs?|rcal?)(?![a-z])", re.IGNORECASE)
_CORE_CURVE = re.compile(r"CPOR.?|CK[HV].?|CPERM|K_?(AIR|INF)|K?CORE.*|.*[\W_]CORE", re.IGNORECASE)
_LONGEST_PLUG = 1.0  # m


def further_quantities(plain: Mapping[str, str], present: Collection[str]) -> dict[str, str]:
    """Quantities for plain curves, which are given as name and unit.

    A unit counts only for the first such curve, and only if the quantity is not ``present`` already.
    """
    found: dict[str, str] = {}
    for name, unit in plain.items():
        by_name = next((key for key, names in _OF_NAME.items() if re.fullmatch(names, name, re.IGNORECASE)), "")
        by_unit = "" if _NOT_THE_ROCK.fullmatch(name) else _OF_UNIT.get(units.recognise(unit) or "", "")
        if by_unit and by_unit not in (*present, *found.values()):
            found[name] = by_unit
        elif by_name and (by_name in PERMEABILITY or _may_be_fraction(unit)):
            found[name] = by_name
    return found


def numbered_bins(plain: Mapping[str, str]) -> dict[str, tuple[str, int]]:
    """The series of each curve that may be a T2 bin, and its place in that from 1: P2 comes before P10."""
    families: dict[str, list[tuple[float, str]]] = {}
    for name, unit in plain.items():
        if _may_be_fraction(unit) and (parts := _NUMBERED.fullmatch(name)):
            families.setdefault(f"{parts[1]}#{parts[3]}".casefold(), []).append((float(parts[2]), name))
    return {
        name: (series, number)
        for series, members in families.items()
        if len(members) >= _FEWEST_BINS
        for number, (_, name) in enumerate(sorted(members), 1)
    }


def _may_be_fraction(unit: str) -> bool:
    return bool(units.recognise(unit, "v/v")) or not units.recognise(unit)


def standard_curves(columns: list[Column], sheet: Sheet, context: Context) -> list[Column]:
    """Each column with its quantity and in its unit, by its mnemonic or else by ``further_quantities``."""
    known = standard(columns, sheet, context)
    plain = [each for each in known if not (each.quantity or each.facies or each.name in sheet.families)]
    further = further_quantities({each.name: each.unit for each in plain}, {each.quantity for each in known})
    named = standard([each for each in plain if each.name in further], replace(sheet, families=further), context)
    by_name = {each.name: each for each in named}
    return [by_name.get(each.name, each) for each in known]


def with_bins(logs: list[Log]) -> list[Log]:
    """The logs with T2 distributions marked, and the curves that may be their bins."""
    bins = numbered_bins({log.name: log.unit for log in logs if not (log.quantity or log.facies)})

    def marked(log: Log) -> Log:
        if log.values.ndim > 1:
            is_t2 = not log.quantity and (log.axis is not None or _may_be_fraction(log.unit))
            return replace(log, quantity="T2") if is_t2 else log
        return replace(log, series=bins[log.name][0], bin_number=bins[log.name][1]) if log.name in bins else log

    return [marked(log) for log in logs]


def with_plugs(logs: list[Log], sheet: Sheet, short_intervals: bool) -> list[Log]:
    """The logs with core plugs marked."""
    core_sheet = short_intervals or _CORE_WORD.search(sheet.name)

    def are_plugs(log: Log) -> bool:
        if log.values.ndim > 1 or log.facies or log.predicted:
            return False
        says_core = core_sheet or _CORE_CURVE.fullmatch(log.name) or _CORE_WORD.search(log.description)
        return bool(says_core and _unevenly_sampled(log)) or _in_lone_rows(log)

    return [replace(log, plugs=True) if are_plugs(log) else log for log in logs]


def are_plug_lengths(lengths: Array) -> bool:
    """Whether intervals of these lengths in m are samples of a core rather than beds or zones."""
    return bool(np.median(lengths) <= _LONGEST_PLUG)


def _unevenly_sampled(log: Log) -> bool:
    """A tool takes a sample every half foot or less; plugs are cut further apart, or wherever the core allows."""
    steps = np.diff(log.measured_depth[~np.isnan(log.values)])
    return not len(steps) or bool(np.mean(steps > 0.2) > 0.2)


def _in_lone_rows(log: Log) -> bool:
    """Whether a rock property stands in single rows among those of the logs, as plugs do in a composite file."""
    known = ~np.isnan(log.values)
    lone = known & ~np.r_[False, known[:-1]] & ~np.r_[known[1:], False]
    return log.quantity in ("PHIT", "PHIE", "PERM", "PERMZ") and lone.sum() >= max(5, 0.7 * known.sum())
