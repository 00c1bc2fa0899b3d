"""Corner-point grids with their properties, to and from the files of simulators and modelling packages."""

from collections.abc import Sequence
from pathlib import Path

from ...core import Grid, Property
from ..atomic import atomic_file
from .npy import write_ensemble, write_npy

__all__ = ["is_grid", "read_grid", "write_ensemble", "write_properties"]


def is_grid(path):
    return False


def read_grid(path, context, cells=None):
    raise NotImplementedError


def write_properties(grid: Grid, properties: Sequence[Property], path: Path) -> None:
    with atomic_file(path) as partial:
        write_npy(properties[0], partial)
