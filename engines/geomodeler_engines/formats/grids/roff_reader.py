"""Reading ROFF, binary or text: a grid with its parameters, or parameters alone."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...core import Array, Cancelled, Context, InputError, Zone, require_memory
from ...core.corner_point import BYTES_PER_CELL
from .contents import Contents

Tags = dict[str, Any]
_UNDEFINED_BYTE = 255


def read_roff(path: Path, context: Context) -> Contents:
    import roffio

    try:
        with roffio.lazy_read(path) as stream:
            tags = [(name, dict(keys)) for name, keys in stream]
        return _contents(path.name, tags, context)
    except (InputError, Cancelled, OSError, MemoryError):
        raise
    except Exception as error:
        # roffio has no common base for its errors, and a missing tag or a short array shows only when it is used.
        raise InputError(f"{path.name} is cut short, or is not ROFF ({error}). Copy or export it again.") from error


def _contents(source: str, listed: list[tuple[str, Tags]], context: Context) -> Contents:
    tags = dict(listed)
    if "eof" not in tags:
        raise InputError(f"{source} is cut short. Copy or export it again.")
    nz, ny, nx = (int(tags["dimensions"][name]) for name in ("nZ", "nY", "nX"))
    contents = Contents(source, (nz, ny, nx))
    require_memory((nz, ny, nx), BYTES_PER_CELL, f"{source}: a grid")

    def reordered(data: Array | bytes) -> Array:
        return _numbers(data).reshape(nx, ny, nz).T[::-1].astype(np.float32).ravel()

    if "cornerLines" in tags:
        shift = np.array([tags.get("translate", {}).get(f"{axis}offset", 0) for axis in "xyz"], float)
        scale = np.array([tags.get("scale", {}).get(f"{axis}scale", 1) for axis in "xyz"], float)
        lines = (tags["cornerLines"]["data"].reshape(nx + 1, ny + 1, 2, 3) + shift) * scale
        contents.arrays["COORD"] = lines[:, :, ::-1].swapaxes(0, 1).ravel()
        contents.arrays["ZCORN"] = (_corner_heights(tags["zvalues"], nx, ny, nz, context) + shift[2]) * scale[2]
    if "active" in tags:
        contents.arrays["ACTNUM"] = reordered(tags["active"]["data"])
    limits = np.cumsum([0, *tags.get("subgrids", {}).get("nLayers", ())]).tolist()
    contents.zones = tuple(Zone(f"Zone {n}", *layers) for n, layers in enumerate(pairwise(limits), 1))
    for parameter in (keys for name, keys in listed if name == "parameter"):
        context.check()
        values = contents.arrays[parameter["name"]] = reordered(parameter["data"])
        if _numbers(parameter["data"]).dtype == np.uint8:
            values[values == _UNDEFINED_BYTE] = np.nan
        names = zip(parameter.get("codeValues", ()), parameter.get("codeNames", ()), strict=True)
        contents.facies_names[parameter["name"]] = {int(code): str(name) for code, name in names if name}
    return contents


def _numbers(data: Array | bytes) -> Array:
    return np.frombuffer(data, np.uint8) if isinstance(data, bytes) else np.asarray(data)


def _corner_heights(zvalues: Tags, nx: int, ny: int, nz: int, context: Context) -> Array:
    """In the order of ZCORN. A node has one height, two (below, above), four (SW, SE, NW, NE) or twice four."""
    counts = _numbers(zvalues["splitEnz"]).reshape(nx + 1, ny + 1, nz + 1)
    firsts = np.cumsum(counts, dtype=np.int64).reshape(counts.shape) - counts
    heights = np.empty((nz, 2, ny, 2, nx, 2))
    for dk, dj, di in np.ndindex(2, 2, 2):
        context.check()
        nodes, quadrant = np.s_[di : di + nx, dj : dj + ny, 1 - dk : 1 - dk + nz], 3 - 2 * dj - di
        places = np.zeros(9, np.int64)
        places[[2, 4, 8]] = dk, quadrant, 4 * dk + quadrant
        heights[::-1, dk, :, dj, :, di] = zvalues["data"][firsts[nodes] + places[counts[nodes]]].T
    return heights.ravel()
