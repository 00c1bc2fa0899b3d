"""Columns as the values of logs and hard data: quantities, units, facies and array channels."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from ...core import Array, Column, Context, FaciesTable, InputError, Log, facies_table, quantity_of, units
from ...core.facies import MOST_FACIES
from ...core.hard_data import NAME_SUFFIX, PREDICTED_SUFFIX
from .. import mnemonics
from ..tables import Sheet
from ..tables.numbers import is_missing, ungrouped_number
from .facts import t2_axis

MAX_FACIES = 64
# A shear log without a unit has that of the compressional one, whose values tell theirs more surely.
_TWINS = {"DTS": "DT", "VS": "VP"}
_NEVER_TRACES = ("PHIT", "PHIE", "NPHI", "DPHI", "SW", "NTG")
# V2 is a version, KVAL a value, KVAR a variance, KZONE a zone's and Kvitebjorn a field.
_KV = r"k[vz](?!al|ar|one|it)"
_VERTICAL = re.compile(rf"(?<![a-z])(core|plug|c)?({_KV}|vperm|(perm(eability)?)?v(ert|(?![a-z\d])))", re.IGNORECASE)
_REMARKS = re.compile(r"remark|comment|descr|note|source|date|field|operator|company|status", re.IGNORECASE)
_BIN = re.compile(r"(.+)\[\d+\]")
_TIME = re.compile(r"(?:T2[ _]?)?(\d+(?:\.\d+)?) ?ms", re.IGNORECASE)


def with_facies(sheet: Sheet, whole_numbers: bool = False) -> Sheet:
    """The sheet with its columns of facies marked and coded. A column ``X name`` names the codes of ``X``.

    Facies are words that repeat, and words or whole numbers under a heading or description that says so.
    With ``whole_numbers``, and in a file that lists only changes of codes, they may stand under any unknown heading.
    """
    placing = {column.name for role in ("well", "i", "j", "k", "x", "y", "z", "md") if (column := sheet.find(role))}
    curves = [column for column in sheet.table.columns if column.name not in placing]
    all_discrete = sheet.holds_down and all(are_small_codes(column.values) for column in curves)
    columns = []
    for raw, column in zip(sheet.columns, sheet.table.columns, strict=True):
        labels = sheet.table.find(column.name + NAME_SUFFIX)
        if column.name.lower().endswith(NAME_SUFFIX) and sheet.table.find(column.name[: -len(NAME_SUFFIX)]):
            continue
        chosen = sheet.families.get(column.name)
        described = mnemonics.names_facies(sheet.descriptions.get(column.name, ""))
        may_be_codes = whole_numbers or described or (all_discrete and not mnemonics.names_flag(column.name))
        if chosen is not None and not quantity_of(chosen).coded:
            columns.append(replace(raw, facies=()))
        elif column.facies or column.name in placing or _BIN.fullmatch(column.name):
            columns.append(raw)
        elif column.is_text:
            are_rocks = chosen or _repeats(column) or mnemonics.names_facies(column.name)
            columns.append(_coded(column, sheet.null_markers) if are_rocks else raw)
        elif chosen and not code_table(column.values):
            raise InputError(
                f"{sheet.source}: {column.name} cannot be facies, which are up to {MAX_FACIES} whole numbers."
            )
        elif chosen or labels or mnemonics.names_facies(column.name) or (may_be_codes and _is_unknown(column)):
            columns.append(replace(raw, facies=code_table(column.values, labels)))
        else:
            columns.append(raw)
    return replace(sheet, columns=tuple(columns))


def are_small_codes(values: Array) -> bool:
    """Whether a curve holds nothing but the small whole numbers of a discrete log."""
    if values.dtype.kind != "f":
        return False
    known = values[~np.isnan(values)]
    return bool(len(known) and np.isin(known, range(MOST_FACIES)).all())


def is_remark(heading: str) -> bool:
    return bool(_REMARKS.search(heading))


def _repeats(column: Column) -> bool:
    """Whether words recur as the names of rocks do, under a heading that does not mark them as remarks."""
    words = column.values[column.values != ""]
    return not is_remark(column.name) and 2 * len(np.unique(words)) <= len(words)


def _is_unknown(column: Column) -> bool:
    return not column.unit and not (
        mnemonics.likely_quantity(column.name) or column.name.lower().endswith(PREDICTED_SUFFIX)
    )


def code_table(values: Array, labels: Column | None = None) -> FaciesTable:
    """The facies table of whole numbers; empty if the values cannot be codes."""
    known = ~np.isnan(values)
    codes = np.unique(values[known])
    if len(codes) > MAX_FACIES or (codes % 1).any() or (np.abs(codes) > 32_000).any():
        return ()
    pairs = zip(values[known], labels.values[known], strict=True) if labels else ()
    return facies_table(codes, {int(code): str(label) for code, label in pairs if label})


def _coded(column: Column, nulls: tuple[float, ...]) -> Column:
    """Words as codes in alphabetical order, whatever their letter case. What marks a missing number is no rock."""
    words, first, place = np.unique(
        np.char.lower(np.char.rstrip(column.values, ".")), return_index=True, return_inverse=True
    )
    is_rock = np.array([not is_missing(word) and ungrouped_number(word) not in nulls for word in words.tolist()])
    if not 0 < is_rock.sum() <= MAX_FACIES:
        return column
    names = dict(enumerate(name.rstrip(".") for name in column.values[first[is_rock]].tolist()))
    codes = np.where(is_rock, np.cumsum(is_rock) - 1, np.nan)
    return Column(column.name, codes[place], "", facies_table(names, names))


def rock_types(columns: list[Column], sheet: Sheet) -> list[Column]:
    """The coded columns that are facies: those that the user or their heading says are, or else any but zones."""
    coded = [column for column in columns if column.facies]
    possible = [c for c in coded if c.name not in sheet.families and not mnemonics.names_zones(c.name)]
    named = [column for column in possible if mnemonics.names_facies(column.name)]
    return [column for column in coded if sheet.families.get(column.name) == "FACIES"] or named or possible


def standard(columns: list[Column], sheet: Sheet, context: Context) -> list[Column]:
    """Each column with its quantity, and in that quantity's unit; one of no known quantity stays as it is."""
    exact = {column: sheet.families.get(column.name, mnemonics.log_quantity(column.name)) for column in columns}
    results, guessed, facies = [], [], rock_types(columns, sheet)
    for column in columns:
        if column.facies:
            results.append(replace(column, quantity=_coded_quantity(column, sheet, column in facies)))
            continue
        if column.name not in sheet.families and mnemonics.holds_logarithms(column.name, column.unit, column.values):
            bare = not column.unit or "log" in column.unit.lower()
            results.append(column if bare else replace(column, unit=f"log({column.unit})"))
            continue
        quantity = _quantity(column, exact)
        if not (internal := quantity_of(quantity).unit):
            results.append(replace(column, quantity=quantity or column.quantity))
        elif (unit := _unit(column, quantity, exact)) is None:
            context.warn(
                f"{sheet.source}: {column.name} is in '{column.unit}', not a unit of {quantity}, and is kept as it is."
            )
            results.append(column)
        else:
            if unit != (units.recognise(column.unit, like=internal) or internal):
                guessed.append(f"{column.name} as {unit}")
            values = units.convert(_without_round_nulls(column, quantity, unit, sheet, context), unit, internal)
            if unit == "%" and quantity in _NEVER_TRACES and 0 < np.fmax.reduce(values, initial=0) <= 0.01:
                context.warn(f"{sheet.source}: {column.name} never exceeds 1%. If it is in v/v, correct its unit.")
            results.append(replace(column, values=values, unit=internal, quantity=quantity))
    if guessed:
        context.warn(f"{sheet.source}: judging by their values, these are read: {', '.join(guessed)}.")
    return results


def _coded_quantity(column: Column, sheet: Sheet, is_facies: bool) -> str:
    guess = "FACIES" if is_facies else "ZONE" if mnemonics.names_zones(column.name) else ""
    return sheet.families.get(column.name) or guess


def _quantity(column: Column, exact: Mapping[Column, str | None]) -> str:
    """A mnemonic with a suffix, or a unit of mD, counts only where no other column has that quantity."""
    if (known := exact[column]) is not None:
        return known
    likely = mnemonics.likely_quantity(column.name)
    if _VERTICAL.search(column.name) and (likely == "PERM" or column.unit.casefold() == "md"):
        return "PERMZ"
    if likely:
        return likely if likely not in exact.values() or is_predicted(column.name) else ""
    return "PERM" if column.unit.casefold() == "md" and "PERM" not in exact.values() else ""


def _unit(column: Column, quantity: str, exact: Mapping[Column, str | None]) -> str | None:
    twin = next((other for other, key in exact.items() if key and key == _TWINS.get(quantity)), None)
    stated = column.unit or (twin and mnemonics.unit_of(_TWINS[quantity], twin.unit, twin.values)) or ""
    return mnemonics.unit_of(quantity, stated, column.values)


def _without_round_nulls(column: Column, quantity: str, unit: str, sheet: Sheet, context: Context) -> Array:
    if sheet.nulls is not None or not (nulls := mnemonics.marks_nulls(column.values, quantity, unit)).any():
        return column.values
    markers = " or ".join(f"{marker:g}" for marker in np.unique(column.values[nulls]))
    context.warn(f"{sheet.source}: {column.name} cannot be {markers}, so such cells are read as missing.")
    return np.where(nulls, np.nan, column.values)


def is_predicted(name: str) -> bool:
    return name.upper().endswith("_PRED")


def with_arrays(logs: list[Log], sheet: Sheet) -> list[Log]:
    """Neighbouring bins joined into array channels: ``NMR[1]``, ``NMR[2]``; ``4ms``, ``8ms``; bins under a T2 line."""
    joined = []
    for stem, group in groupby(logs, _array_name):
        parts = list(group)
        if not stem or len(parts) < 2:
            joined += parts
            continue
        names = tuple(part.name for part in parts)
        times = [_TIME.fullmatch(part.name) or _TIME.fullmatch(part.description) for part in parts]
        axis = [float(time[1]) for time in times if time] or t2_axis(sheet)
        values, known = np.column_stack([part.values for part in parts]), len(axis) == len(parts)
        unit = "" if parts[0].name.endswith(f"_{parts[0].unit}") else parts[0].unit
        array = Log(stem, parts[0].measured_depth, values, unit, predicted=is_predicted(stem), bins=names)
        if stem.upper().startswith("LITH") and all(labels := tuple(part.description for part in parts)):
            array = replace(array, quantity="LITHOLOGY", bins=labels)
        joined.append(replace(array, axis=np.array(axis)) if known else array)
    return joined


def _array_name(log: Log) -> str:
    if log.facies:
        return ""
    if match := _BIN.fullmatch(log.name):
        return match[1]
    return "T2" if _TIME.fullmatch(log.name) or log.name.replace(".", "").isdigit() else ""
