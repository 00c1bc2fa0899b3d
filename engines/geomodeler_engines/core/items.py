"""What a project can hold."""

from typing import Any

from .arrays import format_shape
from .chart import Card
from .grid import Grid
from .hard_data import HardData
from .names import counted
from .property import Ensemble, Property
from .table import Model, Table
from .well import Well

Item = Grid | Property | Ensemble[Any] | Well | HardData | Table | Model | Card
Items = dict[str, Item]

KINDS: dict[type, str] = {
    Grid: "grid",
    Property: "property",
    Ensemble: "ensemble",
    Well: "well",
    HardData: "hard data",
    Table: "table",
    Model: "model",
    Card: "card",
}


def kind_of(item: Item) -> str:
    return next(kind for cls, kind in KINDS.items() if isinstance(item, cls))


def role_of(item: Item) -> str:
    """What an item is good for within its kind. An ensemble has its members' role, or else their kind."""
    if isinstance(item, Ensemble):
        return role_of(first := item[0]) or kind_of(first)
    if isinstance(item, Property):
        return "facies" if item.facies else "continuous"
    if isinstance(item, HardData):
        return item.table.role
    return item.role if isinstance(item, Table | Model) else ""


def describe(item: Item) -> str:
    """One line on an item's size and content."""
    match item:
        case Grid():
            zones = f", zones {', '.join(zone.name for zone in item.zones)}" if item.zones else ""
            return f"{format_shape(item.shape)} cells, {int(item.active_mask.sum()):,} active{zones}"
        case Property():
            content = f"{len(item.facies)} facies" if item.facies else item.unit or "continuous"
            return f"{format_shape(item.grid.shape)} cells, {content}"
        case Ensemble():
            return describe(item[0])
        case Well():
            place = "no position" if item.path is None else "surveyed" if item.trajectory else "vertical"
            return f"{counted(len(item.logs), 'log')}, {counted(len(item.tops), 'top')}, {place}"
        case HardData():
            return f"{counted(len(item.table), 'value')} of {', '.join(column.name for column in item.table.columns)}"
        case Table():
            return f"{counted(len(item), 'row')}, {counted(len(item.columns), 'column')}"
        case Model():
            return f"for the {item.role} engine"
        case Card():
            return f"{counted(len(item.tables), 'table')}, {counted(len(item.charts), 'chart')}"
