"""Depths and coordinates of a sheet, in metres."""

from ...core import Array, Column, Context, InputError, units
from ..tables import Sheet

_DEPTHS = ("md", "from", "tvd", "z", "elevation")
_MAP = ("x", "y")


def length_unit(sheet: Sheet, column: Column) -> str:
    """The unit that a column states or shares with its like: depths with depths, X with Y. Empty if there is none."""
    on_map = any(sheet.find(role) is column for role in _MAP)
    alike = filter(None, map(sheet.find, _MAP if on_map else _DEPTHS))
    return column.unit or next((other.unit for other in alike if other.unit), "")


def metres(sheet: Sheet, column: Column, context: Context) -> Array:
    """A column of lengths in m. One without a unit is in m, unless the format should have stated it."""
    spelling, is_depth = length_unit(sheet, column), column is (sheet.find("md") or sheet.find("from"))
    if column.is_text:
        raise InputError(f"{sheet.source}: {column.name} holds text such as '{column.values[0]}', not lengths.")
    if not spelling and is_depth and sheet.needs_depth_unit:
        raise InputError(
            f"{sheet.source}: {column.name} has no unit. Choose m or ft in the import dialog, "
            f"or write it in the file as {column.name}.M or {column.name}.FT."
        )
    if not spelling and is_depth:
        context.warn(
            f"{sheet.source}: {column.name} has no unit and is taken as m. For feet, head it {column.name} [ft]."
        )
    if (unit := units.recognise(spelling or "m", like="m")) is None:
        raise InputError(f"{sheet.source}: {column.name} is in '{spelling}', which is not a length. Use m or ft.")
    return units.convert(column.values.astype(float), unit, "m")


def role_in_metres(sheet: Sheet, role: str, context: Context) -> Array | None:
    column = sheet.find(role)
    return None if column is None else metres(sheet, column, context)
