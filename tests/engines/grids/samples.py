"""Small synthetic grids with unequal sides, at UTM coordinates."""

from dataclasses import replace

import numpy as np

from geomodeler_engines.core import BoxGrid, Ensemble, Property, facies_table
from geomodeler_engines.core.corner_point import CornerPointGrid, FaultSegment, Pinch

ORIGIN = (615850.0, 5846925.25, 2000.0)


def turned_box(shape=(3, 5, 7), rotation=30.0):
    return BoxGrid(shape, (50.0, 40.0, 3.0), ORIGIN, rotation)


def faulted(shape=(4, 5, 6), lean=0.15):
    """Folded layers on leaning pillars, with a throw of 7 m after the third column and one inactive cell."""
    nz, ny, nx = shape
    box, rng = CornerPointGrid.of(turned_box(shape)), np.random.default_rng(1)
    nodes = rng.uniform(0, 6, (1, ny + 1, nx + 1)) + np.cumsum(rng.uniform(1, 4, (nz + 1, ny + 1, nx + 1)), axis=0)
    zcorn = ORIGIN[2] + nodes[np.ix_(*(np.arange(1, 2 * n + 1) // 2 for n in shape))]
    zcorn[:, :, 6:] += 7
    coord, active = box.coord.copy(), np.ones(shape, bool)
    coord[..., 3:5] += rng.uniform(-lean, lean, (ny + 1, nx + 1, 2)) * 3 * nz
    active[1, 1, 4] = False
    return replace(
        box,
        coord=coord,
        zcorn=zcorn,
        active=active,
        faults=(FaultSegment("MAIN", (2, 3), (0, ny), (0, nz), "X"),),
        fault_multipliers=(("MAIN", 0.25),),
        pinch=Pinch(0.05),
    )


def southward(grid):
    """The same rock with J running the other way."""
    grid = CornerPointGrid.of(grid)
    return replace(grid, coord=grid.coord[::-1], zcorn=grid.zcorn[:, ::-1], active=grid.active_mask[:, ::-1])


def cell_numbers(grid):
    k, j, i = np.indices(grid.shape)
    return 100 * k + 10 * j + i


def rock(grid, seed=0):
    """Porosity and permeability as the inputs of a case."""
    porosity = np.random.default_rng(seed).uniform(0.1, 0.3, grid.shape)
    return {
        "porosity": Ensemble.of([Property("PORO", grid, porosity, "v/v")]),
        "permeability": Ensemble.of([Property("PERMX", grid, 10 ** (10 * porosity), "mD")]),
    }


def facies_on(grid, count=1):
    codes = np.random.default_rng(0).integers(0, 2, (count, *grid.shape))
    return Ensemble.of([Property("Facies", grid, each, facies=facies_table([0, 1])) for each in codes])


def all_centres(grid):
    return grid.centres(*np.indices(grid.shape))
