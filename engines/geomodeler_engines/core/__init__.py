"""The concepts and conventions that everything else shares."""

from . import units
from .arrays import Array, Shape, format_shape, require_memory
from .chart import Axis, Card, Chart, Heatmap, Series
from .context import Context
from .corner_point import CornerPointGrid
from .domain import Domain, Placed
from .engine import AnyEngine, Engine, Hints, Output, Source, source
from .errors import Cancelled, InputError, explain
from .facies import NO_FACIES, Facies, FaciesTable, facies_table
from .grid import OUTSIDE, BoxGrid, Grid, Zone
from .hard_data import HardData
from .items import Item, Items
from .property import Ensemble, Property
from .settings import EnsembleSettings, GridSettings, Setting, SettingError, Settings, setting
from .table import Column, Model, Table
from .trajectory import Trajectory
from .well import Log, Top, Well, merge_wells

__all__ = [
    "NO_FACIES",
    "OUTSIDE",
    "AnyEngine",
    "Array",
    "Axis",
    "BoxGrid",
    "Cancelled",
    "Card",
    "Chart",
    "Column",
    "Context",
    "CornerPointGrid",
    "Domain",
    "Engine",
    "Ensemble",
    "EnsembleSettings",
    "Facies",
    "FaciesTable",
    "Grid",
    "GridSettings",
    "HardData",
    "Heatmap",
    "Hints",
    "InputError",
    "Item",
    "Items",
    "Log",
    "Model",
    "Output",
    "Placed",
    "Property",
    "Series",
    "Setting",
    "SettingError",
    "Settings",
    "Shape",
    "Source",
    "Table",
    "Top",
    "Trajectory",
    "Well",
    "Zone",
    "explain",
    "facies_table",
    "format_shape",
    "merge_wells",
    "require_memory",
    "setting",
    "source",
    "units",
]
