"""``geomodeler convert``: one file format to another."""

from pathlib import Path

import click
from geomodeler_engines.formats.grids import write_properties
from geomodeler_engines.formats.importing import read_items
from geomodeler_engines.formats.wells import convert_well_file

from geomodeler_engines.core import InputError, Items, Property, Well
from geomodeler_engines.formats import files

from .console import console


@click.command()
@click.argument("source", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("target", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--property", "name", metavar="NAME", help="The property to take from a file that holds several.")
def convert(source: Path, target: Path, name: str | None) -> None:
    """Convert SOURCE to the format that TARGET's extension names."""
    if target.exists() and target.samefile(source):
        raise InputError(f"{target} is the source itself. Choose another name.")
    with console("Converting") as context:
        items = read_items(source, context)
        properties = _properties(items, name, source)
        first = next(iter(items.values()))
        if isinstance(first, Well):
            convert_well_file(source, target, context)
        elif len(properties) < 2:
            files.write(properties[0] if properties else first, target)
        elif target.suffix.lower() == ".npy":
            raise InputError(f"{source.name} holds {_names(properties)}. Choose one with --property.")
        else:
            write_properties(properties[0].grid, properties, target)


def _properties(items: Items, name: str | None, source: Path) -> list[Property]:
    properties = [item for item in items.values() if isinstance(item, Property)]
    if name is None:
        return properties
    if chosen := [each for each in properties if each.name.casefold() == name.casefold()]:
        return chosen
    raise InputError(f"{source.name} has no property '{name}'. It holds {_names(properties) or 'none'}.")


def _names(properties: list[Property]) -> str:
    return ", ".join(each.name for each in properties)
