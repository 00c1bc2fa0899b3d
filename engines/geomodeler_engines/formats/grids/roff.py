"""Binary ROFF, the grid format of RMS. Its arrays run along K fastest, from the bottom, with z upward."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core import Array, Property
from ...core.corner_point import CornerPointGrid
from .frame import Local

_UNDEFINED = -999


def write_roff(grid: CornerPointGrid, local: Local, properties: Sequence[Property], path: Path) -> None:
    import roffio

    nz, ny, nx = grid.shape
    lines = (local.coord.reshape(ny + 1, nx + 1, 2, 3)[:, :, ::-1] * (1, 1, -1)).transpose(1, 0, 2, 3)
    east, north = local.origin.astype(np.float32)
    tags: list[tuple[str, dict[str, Any]]] = [
        ("filedata", {"filetype": "grid"}),
        ("dimensions", {"nX": nx, "nY": ny, "nZ": nz}),
        ("translate", {"xoffset": east, "yoffset": north, "zoffset": np.float32(0)}),
        ("scale", {"xscale": np.float32(1), "yscale": np.float32(1), "zscale": np.float32(-1)}),
        *_subgrids(grid),
        ("cornerLines", {"data": lines.astype(np.float32).ravel()}),
        ("zvalues", _node_heights(local.zcorn)),
        ("active", {"data": _reordered(grid.active_mask)}),
        *(("parameter", _parameter(each)) for each in properties),
    ]
    roffio.write(path, tags)


def _reordered(values: Array) -> Array:
    return values[::-1].T.ravel()


def _subgrids(grid: CornerPointGrid) -> list[tuple[str, dict[str, Any]]]:
    edges = sorted({0, grid.shape[0], *(k for zone in grid.zones for k in (zone.start, zone.stop))})
    return [("subgrids", {"nLayers": np.diff(edges).astype(np.int32)})] if grid.zones else []


def _node_heights(zcorn: Array) -> dict[str, Any]:
    """Four heights per node, for the cells to its SW, SE, NW and NE; eight if layers part or overlap anywhere."""
    heights = np.pad(np.negative(zcorn[::-1], dtype=np.float32), 1, mode="edge")
    nodes = heights.reshape([n for size in heights.shape for n in (size // 2, 2)]).transpose(4, 2, 0, 1, 3, 5)
    if np.abs(heights[::2] - heights[1::2]).max() < 0.01:
        nodes = nodes[:, :, :, :1]
    return {"splitEnz": bytes([4 * nodes.shape[3]]) * nodes[..., 0, 0, 0].size, "data": nodes.ravel()}


def _parameter(source: Property) -> dict[str, Any]:
    data = _reordered(np.where(source.known, source.values, _UNDEFINED))
    if not source.facies:
        return {"name": _ascii(source.name), "data": data.astype(np.float32)}
    return {
        "name": _ascii(source.name),
        "codeNames": [_ascii(each.name) for each in source.facies],
        "codeValues": np.array(source.codes, np.int32),
        "data": data.astype(np.int32),
    }


def _ascii(name: str) -> str:
    return "".join(letter if " " <= letter <= "~" else "_" for letter in name)
