"""Depths and coordinates of a sheet, in metres."""

from ...core import Array, Column, Context, InputError, units
from ..tables import Sheet

_DEPTHS = ("md", "from", "tvd", "z", "elevation")
_MAP = ("x", "y")


def _shared_unit(sheet: Sheet, roles: tuple[str, ...]) -> str:
    return next((column.unit for column in map(sheet.find, roles) if column and column.unit), "")


def length_unit(sheet: Sheet, column: Column) -> str:
    """The unit that a column states or shares with its like: depths with depths, X with Y. Empty if there is none.

    North and East that start at 0 are offsets from the head, which a survey gives in the unit of its depths.
    """
    axes = [axis for axis in map(sheet.find, _MAP) if axis]
    if column not in axes or (sheet.find("md") and not any(axis.unit or axis.values[0] for axis in axes)):
        return column.unit or _shared_unit(sheet, _DEPTHS)
    return column.unit or _shared_unit(sheet, _MAP)


def lacks_depth_unit(sheet: Sheet) -> bool:
    depth = sheet.find("md") or sheet.find("from")
    return depth is not None and not length_unit(sheet, depth)


def metres(sheet: Sheet, column: Column, context: Context) -> Array:
    """A column of lengths in m. One without a unit is in m, unless the sheet needs its depth unit stated."""
    spelling, is_depth = length_unit(sheet, column), column is (sheet.find("md") or sheet.find("from"))
    if column.is_text:
        raise InputError(f"{sheet.source}: {column.name} holds text such as '{column.values[0]}', not lengths.")
    if not spelling and is_depth and sheet.needs_depth_unit:
        raise InputError(
            f"{sheet.source}: {column.name} has no unit. Choose its length unit in the import dialog, "
            f"or head it {column.name}.M or {column.name}.FT in the file."
        )
    if not spelling and (is_depth or units.recognise(_shared_unit(sheet, _DEPTHS), like="m") == "ft"):
        advice = f"For feet, head it {column.name} [ft]."
        context.warn(f"{sheet.source}: {column.name} has no unit and is taken as m. {advice}")
    if (unit := units.recognise(spelling or "m", like="m")) is None:
        raise InputError(f"{sheet.source}: {column.name} is in '{spelling}', which is not a length. Use m or ft.")
    return units.convert(column.values.astype(float), unit, "m")


def role_in_metres(sheet: Sheet, role: str, context: Context) -> Array | None:
    column = sheet.find(role)
    return None if column is None else metres(sheet, column, context)
