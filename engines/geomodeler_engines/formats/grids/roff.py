"""Binary ROFF, the grid format of RMS. Its arrays run along K fastest, from the bottom, with z upward."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core import Array, Property
from ...core.corner_point import CornerPointGrid
from .frame import Local

_UNDEFINED = -999
_JOINED = 1e-3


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
    """One height per node or, along a faulted pillar, four: for the cells to its SW, SE, NW and NE.

    If layers part or overlap anywhere, every node has four below it and four above.
    """
    joined = all(np.abs(zcorn[k] - zcorn[k + 1]).max() < _JOINED for k in range(1, len(zcorn) - 1, 2))
    heights = _padded_heights([*zcorn[::-2], zcorn[0]] if joined else [zcorn[-1], *zcorn[::-1], zcorn[0]])
    _, ny, nx = (size // 2 for size in heights.shape)
    nodes = heights.reshape(-1, 1 if joined else 2, ny, 2, nx, 2).transpose(4, 2, 0, 1, 3, 5)
    if not joined:
        return {"splitEnz": bytes([8]) * nodes[..., 0, 0, 0].size, "data": nodes.ravel()}
    south = heights[:, ::2]
    split = (south != heights[:, 1::2]).any(axis=0).reshape(ny, nx, 2).any(axis=2)
    split = (split | (south[..., ::2] != south[..., 1::2]).any(axis=0)).T
    counts, levels = np.where(split, 4, 1).ravel(), len(heights)
    data = np.repeat(nodes[..., 0, 0, 0].reshape(-1, levels), counts, axis=0)
    data[np.repeat(split.ravel(), counts)] = nodes[split].reshape(-1, levels)
    return {"splitEnz": np.repeat(counts.astype(np.uint8), levels), "data": data.ravel()}


def _padded_heights(depths: Sequence[Array]) -> Array:
    """The surfaces as float32 heights, with the outer corners repeated for the cells that an edge node lacks."""
    heights = np.empty((len(depths), *np.add(depths[0].shape, 2)), np.float32)
    for surface, depth in zip(heights, depths, strict=True):
        np.negative(depth, out=surface[1:-1, 1:-1])
    heights[:, [0, -1], 1:-1] = heights[:, [1, -2], 1:-1]
    heights[..., [0, -1]] = heights[..., [1, -2]]
    return heights


def _parameter(source: Property) -> dict[str, Any]:
    data = _reordered(np.where(source.known, source.values, _UNDEFINED))
    if not source.facies:
        return {"name": _ascii(source.name), "data": data}
    return {
        "name": _ascii(source.name),
        "codeNames": [_ascii(each.name) for each in source.facies],
        "codeValues": np.array(source.codes, np.int32),
        "data": data.astype(np.int32),
    }


def _ascii(name: str) -> str:
    return "".join(letter if " " <= letter <= "~" else "_" for letter in name)
