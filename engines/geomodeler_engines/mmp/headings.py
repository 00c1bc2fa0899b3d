"""What the columns of a table of fluids mean."""

import re
from dataclasses import dataclass
from math import inf

import numpy as np

from ..core import Array, Column, InputError, Table, units

_SCALARS = {
    "temperature": ("degC", r"t|tr|tres|temp|(reservoir)?temperature"),
    "pressure": ("MPa", r"p|pr|pres|(reservoir)?pressure"),
    "measured": ("MPa", r"(measured|slimtube|simulated)?mmp"),
    "gravity": ("g/cm3", r"(oil)?(sg|gravity|specificgravity|density)(of)?c7\+|(oil)?c7\+(sg|gravity|density)"),
}
_LABELS = {"name": r"name|fluid|sample|case|id", "oil_name": r"oil|oilname|oilid"}
_MASS = r"(?:mw?|molarmass|molecularweight)"
_MOLAR_MASS = re.compile(rf"(?:oil)?(?:{_MASS}(?:of)?c(\d+)\+|c(\d+)\+{_MASS})")
_SIDE = re.compile(r"(oil|x|z|gas|injectiongas|y)?(.+)")
_CUT = re.compile(r"(?:i|n|iso|neo)?-?c(\d{1,2})(?:(\+)|-c?(\d{1,2}))?")
_SYNONYMS = {
    **{"methane": "c1", "ch4": "c1", "ethane": "c2", "c2h6": "c2", "propane": "c3", "c3h8": "c3", "butane": "c4"},
    **{"butanes": "c4", "pentanes": "c5", "hexanes": "c6", "nitrogen": "n2", "carbondioxide": "co2", "hc": "c2+"},
    **dict.fromkeys(("c1+n2", "n2+c1", "ch4+n2", "vol", "volatiles"), "c1"),
    **dict.fromkeys(("c2-c4+co2+h2s", "c2-c4+h2s+co2"), "c2-c4"),
}
_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉–—−", "0123456789---", " _.")


@dataclass(frozen=True)
class Numbers:
    """A column in its internal unit. ``unreadable`` holds, by row, any text that is not a number."""

    heading: str
    values: Array
    unreadable: dict[int, str]
    unit_stated: bool


@dataclass(frozen=True)
class Cut:
    """A column of mol%: a non-hydrocarbon by ``name``, or the carbon numbers ``first`` to ``last`` (inf for Cn+)."""

    numbers: Numbers
    name: str = ""
    first: int = 0
    last: float = 0


@dataclass
class Layout:
    """The columns of a table by meaning. ``molar_masses`` are those of Cn+, by n."""

    labels: dict[str, Array]
    scalars: dict[str, Numbers]
    molar_masses: dict[int, Numbers]
    oil: list[Cut]
    gas: list[Cut]
    ignored: list[str]


def interpret(table: Table) -> Layout:
    """Sort the columns, or raise InputError where the table as a whole is ambiguous."""
    layout, seen = Layout({}, {}, {}, [], [], []), set()
    for column in table.columns:
        try:
            meaning = _place(column, layout)
        except InputError as error:
            raise InputError(f"{table.name}, column {column.name}: {error}") from error
        if meaning and meaning in seen:
            raise InputError(f"{table.name}: column {column.name} repeats an earlier one. Remove one of them.")
        seen.add(meaning)
    if "temperature" not in layout.scalars:
        raise InputError(f"{table.name} has no temperature. Add a column such as 'T [degC]' or 'T [degF]'.")
    for cuts in (layout.oil, layout.gas):
        _refuse_overlaps(table.name, cuts)
    return layout


def _place(column: Column, layout: Layout) -> str:
    """File the column in the layout, and return a key for what it means."""
    plain = column.name.casefold().translate(_PLAIN).replace("plus", "+")
    for label, pattern in _LABELS.items():
        if re.fullmatch(pattern, plain):
            layout.labels.setdefault(label, column.values if column.is_text else np.char.mod("%g", column.values))
            return ""
    for name, (unit, pattern) in _SCALARS.items():
        if re.fullmatch(pattern, plain):
            layout.scalars[name] = _numbers(column, unit, assume=name == "gravity")
            return name
    if match := _MOLAR_MASS.fullmatch(plain):
        layout.molar_masses[first := int(match[1] or match[2])] = _numbers(column, "g/mol", assume=True)
        return f"molar mass {first}"
    return _place_cut(column, plain, layout)


def _place_cut(column: Column, plain: str, layout: Layout) -> str:
    side, component = match.groups() if (match := _SIDE.fullmatch(plain)) else ("", "")
    cuts, component = (
        layout.gas if side in ("gas", "injectiongas", "y") else layout.oil,
        _SYNONYMS.get(component, component),
    )
    if component in ("n2", "co2", "h2s"):
        cuts.append(Cut(_shares(column), component.upper()))
    elif (match := _CUT.fullmatch(component)) and 0 < int(match[1]) <= int(match[3] or match[1]):
        cuts.append(Cut(_shares(column), "", int(match[1]), inf if match[2] else int(match[3] or match[1])))
    elif side in ("oil", "gas") and units.recognise(column.unit, "mol%"):
        raise InputError("this component is not known. Use N2, CO2, H2S, C1, C2 and so on, or groups such as C2-C4.")
    else:
        layout.ignored.append(column.name)
        return ""
    return f"{cuts is layout.gas} {component}"


def _shares(column: Column) -> Numbers:
    if column.unit == "v/v":
        column = Column(column.name, column.values, "mol/mol")
    return _numbers(column, "mol%", assume=True)


def _numbers(column: Column, unit: str, assume: bool) -> Numbers:
    if not column.unit and not assume:
        raise InputError(f"it has no unit. Write one in brackets, such as '{column.name} [{unit}]'.")
    values, unreadable = np.full(len(column.values), np.nan), {}
    for row, cell in enumerate(column.values):
        try:
            values[row] = float(str(cell).strip() or "nan")
        except ValueError:
            unreadable[row] = str(cell)
    stated = column.unit if column.unit not in ("", "-") else unit
    return Numbers(column.name, units.convert(values, stated, unit), unreadable, stated == column.unit)


def _refuse_overlaps(table: str, cuts: list[Cut]) -> None:
    """Isomers may share a carbon number. Other overlaps in one row would count a component twice."""
    carbon = [cut for cut in cuts if not cut.name]
    for index, one in enumerate(carbon):
        for other in carbon[:index]:
            isomers = one.first == one.last == other.first == other.last
            subtotal = min(one.first, other.first) == 7 and (7, inf) in (
                (one.first, one.last),
                (other.first, other.last),
            )
            together = (np.isfinite(one.numbers.values) & np.isfinite(other.numbers.values)).any()
            if together and one.first <= other.last and other.first <= one.last and not (isomers or subtotal):
                names = f"{other.numbers.heading} and {one.numbers.heading}"
                raise InputError(f"{table}: {names} overlap, so a component would count twice. Remove one of them.")
