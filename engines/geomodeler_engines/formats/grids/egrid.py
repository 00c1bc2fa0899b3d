"""Binary Eclipse grids. An EGRID holds geometry alone; its properties lie in the INIT file beside it."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from ...core import Array, Context, InputError, require_memory
from ...core.corner_point import BYTES_PER_CELL, CornerPointGrid
from .contents import Contents
from .frame import UNIT_NAMES, Local, length_unit

# Arrays of an INIT file that the simulator derived, or that are no property of a cell.
_DERIVED = (
    "INTEHEAD",
    "LOGIHEAD",
    "DOUBHEAD",
    "PORV",
    "DEPTH",
    "DX",
    "DY",
    "DZ",
    "TOPS",
    "TRAN",
    "TAB",
    "CON",
    "MINPV",
)


def read_records(path: Path) -> Iterator[tuple[str, Array]]:
    """The keywords and arrays of a binary or formatted Eclipse file."""
    import resfo

    try:
        with path.open("r" if path.suffix.upper().startswith(".F") else "rb") as stream:
            for entry in resfo.lazy_read(stream):
                yield entry.read_keyword().strip(), np.asarray(entry.read_array())
    except (resfo.ResfoParsingError, ValueError, OverflowError) as error:
        raise InputError(f"{path.name} is cut short or damaged ({error}). Copy or export it again.") from error


def init_beside(path: Path) -> Path:
    suffix = path.suffix.upper().replace("EGRID", "INIT")
    return path.with_suffix(suffix if path.suffix.isupper() else suffix.lower())


def read_egrid(path: Path, context: Context) -> Contents:
    contents, arrays = Contents(path.name), {}
    for keyword, values in read_records(path):
        context.check()
        arrays[keyword] = values
        if keyword == "ENDGRID":
            break
    if not {"GRIDHEAD", "ENDGRID"} <= arrays.keys():
        raise InputError(f"{path.name} is cut short, or is not an EGRID file. Copy or export it again.")
    nx, ny, nz = arrays["GRIDHEAD"][1:4].tolist()
    contents.shape = nz, ny, nx
    require_memory(contents.shape, BYTES_PER_CELL, f"{path.name}: a grid")
    grid_unit, map_unit = (
        np.char.strip(arrays.get(key, np.array([""])).astype(str)) for key in ("GRIDUNIT", "MAPUNITS")
    )
    contents.frame.axes, contents.frame.on_map = arrays.get("MAPAXES"), "MAP" in grid_unit[1:]
    contents.frame.grid_unit = grid_unit[0] and length_unit(grid_unit[0], path.name)
    contents.frame.map_unit = map_unit[0] and length_unit(map_unit[0], path.name)
    contents.arrays = {key: arrays[key] for key in ("COORD", "ZCORN", "ACTNUM") if key in arrays}
    if init_beside(path).is_file():
        active = arrays.get("ACTNUM", np.ones(math.prod(contents.shape))) != 0
        contents.arrays |= _read_init(init_beside(path), active, context)
    return contents


def _read_init(path: Path, active: Array, context: Context) -> dict[str, Array]:
    arrays: dict[str, Array] = {}
    for keyword, values in read_records(path):
        context.check()
        fits = values.dtype.kind in "if" and len(values) in (active.sum(), len(active))
        if fits and not keyword.startswith(_DERIVED) and keyword not in arrays:
            arrays[keyword] = np.full(len(active), np.nan, np.float32)
            arrays[keyword][active] = values[active] if len(values) == len(active) else values
    if not arrays:
        context.warn(f"{path.name} holds no property that fits the grid's active cells.")
    return arrays


def write_egrid(grid: CornerPointGrid, local: Local, path: Path) -> None:
    nz, ny, nx = grid.shape
    unit = UNIT_NAMES[local.unit].ljust(8)
    arrays = {
        "FILEHEAD": _header({0: 3, 1: 2007, 6: 1}),
        "MAPUNITS": np.array([unit], "S8"),
        "MAPAXES": local.map_axes.astype(np.float32),
        "GRIDUNIT": np.array([unit, " " * 8], "S8"),
        "GRIDHEAD": _header({0: 1, 1: nx, 2: ny, 3: nz, 24: 1, 25: 1}),
        "COORD": local.coord.astype(np.float32),
        "ZCORN": local.zcorn.astype(np.float32),
        "ACTNUM": grid.active_mask.astype(np.int32),
        "ENDGRID": np.empty(0, np.int32),
    }
    _write(arrays, path)


def write_init(grid: CornerPointGrid, unit: str, properties: Mapping[str, Array], path: Path) -> None:
    nz, ny, nx = grid.shape
    counts = {2: 1 if unit == "m" else 2, 8: nx, 9: ny, 10: nz, 11: int(grid.active_mask.sum())}
    arrays = {
        # Beside the sizes: oil and water, the date 1 January 2000, and the program ECLIPSE 100.
        "INTEHEAD": _header({**counts, 14: 3, 64: 1, 65: 1, 66: 2000, 94: 100}, length=411),
        "LOGIHEAD": np.zeros(121, bool),
        "DOUBHEAD": np.zeros(229),
    }
    _write(arrays | {name: values[grid.active_mask] for name, values in properties.items()}, path)


def _header(items: dict[int, int], length: int = 100) -> Array:
    header = np.zeros(length, np.int32)
    header[list(items)] = list(items.values())
    return header


def _write(arrays: Mapping[str, Array], path: Path) -> None:
    import resfo

    resfo.write(path, ((keyword.ljust(8), values.ravel()) for keyword, values in arrays.items()))
