"""One item from a file, and one item to a file, whatever its kind."""

from pathlib import Path
from typing import Any

from ..core import Card, Context, Ensemble, Grid, HardData, InputError, Item, Model, Property, Table, Well
from ..core.items import kind_of


def read(kind: str, path: Path, context: Context) -> list[Item]:
    """What a file holds of one kind of item; more than one only for wells."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    match kind:
        case "well":
            from .wells import read_wells

            return list(read_wells(path, context))
        case "hard data":
            from .points import read_hard_data

            return [read_hard_data(path, context)]
        case "table":
            from .tables import read_table

            return [read_table(path, context)]
        case "model":
            from .models import read_model

            return [read_model(path)]
        case "grid":
            from .grids import read_geometry

            return [read_geometry(path, context)]
        case "ensemble":
            from .images import read_images

            return [next(item for item in read_images(path, context).values() if not isinstance(item, Grid))]
    from .images import read_image

    return [read_image(path, context)]


def write(item: Any, path: Path) -> None:
    """Save an item in the format that the path's extension names."""
    from . import grids, models, tables, wells

    match item:
        case Ensemble() if isinstance(item[0], Property) and path.suffix.lower() == ".npy":
            grids.write_ensemble(item, path)
        case Ensemble() if len(item) == 1:
            write(item[0], path)
        case Property():
            grids.write_properties(item.grid, [item], path)
        case Grid():
            grids.write_properties(item, [], path)
        case Well():
            wells.write_well(item, path)
        case Table():
            tables.write_table(item, path)
        case HardData():
            tables.write_table(item.as_table(), path)
        case Card() if item.tables:
            tables.write_table(item.tables[0], path)
        case Model():
            models.write_model(item, path)
        case Ensemble():
            raise InputError(f"{path.name}: an ensemble is saved as .npy. Other formats take one realization.")
        case _:
            raise InputError(f"{path.name}: this {kind_of(item)} holds nothing to save as a file.")
