"""Turn lobe events into cell values."""

import numpy as np
from numba import njit

from .geometry import axiality, height_at, reach, sand_between, thickness_over
from .rules import MUD_QUALITY, Basin, Floats, Rules, Shape, Volume, X, Y, cell_centres


def rasterise_quality(rules: Rules, basin: Basin, events: Floats, shape: Shape) -> Volume:
    """Mean quality of the lobes crossing each cell: ``(nz, ny, nx)``, top layer first."""
    quality = np.empty(shape, np.float32)
    _rasterise(rules, basin, events, *cell_centres(basin, shape), quality)
    return quality


@njit(nogil=True, cache=True, error_model="numpy")
def _rasterise(rules: Rules, basin: Basin, events: Floats, xs: Floats, ys: Floats, quality: Volume) -> None:
    nz, ny, nx = quality.shape
    dz = basin.height / nz
    for j in range(ny):
        sand = np.zeros((nx, nz))
        surface = np.array([height_at(basin, basin.floor, x, ys[j]) for x in xs])
        for lobe in range(len(events)):
            reach_x, reach_y = reach(events, lobe, rules.taper)
            if abs(ys[j] - events[lobe, Y]) > reach_y:
                continue
            for i in range(nx):
                if abs(xs[i] - events[lobe, X]) > reach_x:
                    continue
                axial, base = axiality(events, lobe, xs[i], ys[j], rules.taper), surface[i]
                thickness = thickness_over(events, lobe, axial, base, rules.healing)
                if thickness > 0.0:
                    surface[i] = top = base + thickness
                    for k in range(int(base / dz), min(int(top / dz) + 1, nz)):
                        low, high = max(base, k * dz), min(top, (k + 1) * dz)
                        sand[i, k] += sand_between(rules, basin.height, axial, base, thickness, low, high)
        for k in range(nz):
            for i in range(nx):
                quality[nz - 1 - k, j, i] = MUD_QUALITY + sand[i, k] / dz
