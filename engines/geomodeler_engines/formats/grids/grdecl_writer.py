"""Writing GRDECL, in lines that stay within Eclipse's 132 characters."""

from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from ...core import Array, Context, units
from ...core.corner_point import CornerPointGrid
from ..number_text import format_values
from .frame import UNIT_NAMES, Local


def write_geometry(stream: BinaryIO, grid: CornerPointGrid, local: Local, context: Context) -> None:
    """Everything that a simulator's GRID section needs but the properties."""
    nz, ny, nx = grid.shape
    unit = UNIT_NAMES[local.unit]
    axes = " ".join(f"{value:.1f}" for value in local.map_axes)
    records = {"MAPUNITS": f"'{unit}'", "MAPAXES": axes, "GRIDUNIT": f"'{unit}'", "SPECGRID": f"{nx} {ny} {nz} 1 F"}
    stream.write("".join(f"{keyword}\n {items} /\n\n" for keyword, items in records.items()).encode())
    _write_array(stream, "COORD", local.coord, context.part(0, 0.05), decimals=True)
    _write_array(stream, "ZCORN", local.zcorn, context.part(0.05, 0.95), decimals=True)
    _write_array(stream, "ACTNUM", grid.active_mask.astype(np.int8), context.part(0.95, 1))
    stream.write((_pinch(grid, local.unit) + _faults(grid)).encode())


def write_arrays(stream: BinaryIO, arrays: Mapping[str, Array], context: Context) -> None:
    for number, (keyword, values) in enumerate(arrays.items()):
        _write_array(stream, keyword, values, context.part(number / len(arrays), (number + 1) / len(arrays)))


def _write_array(stream: BinaryIO, keyword: str, values: Array, context: Context, decimals: bool = False) -> None:
    stream.write(f"{keyword}\n".encode())
    for done, lines in format_values(values, decimals):
        context.progress(done, f"Writing {keyword}")
        stream.write(lines)
    stream.write(b"/\n\n")


def _pinch(grid: CornerPointGrid, unit: str) -> str:
    if grid.pinch is None:
        return ""
    gaps, method, multiplier = grid.pinch.options
    widest = "1*" if grid.pinch.gap is None else f"{units.convert(grid.pinch.gap, 'm', unit):.7g}"
    return f"PINCH\n {units.convert(grid.pinch.thickness, 'm', unit):.7g} {gaps} {widest} {method} {multiplier} /\n\n"


def _faults(grid: CornerPointGrid) -> str:
    segments = [
        (fault.name, " ".join(f"{start + 1} {stop}" for start, stop in (fault.i, fault.j, fault.k)) + f" {fault.face}")
        for fault in grid.faults
    ]
    multipliers = [(name, f"{factor:.7g}") for name, factor in grid.fault_multipliers]
    return "".join(
        f"{keyword}\n" + "".join(f" '{_quotable(name)}' {items} /\n" for name, items in records) + "/\n\n"
        for keyword, records in (("FAULTS", segments), ("MULTFLT", multipliers))
        if records
    )


def _quotable(name: str) -> str:
    return name.encode("ascii", "replace").decode().replace("'", "_").replace("?", "_")[:64]
