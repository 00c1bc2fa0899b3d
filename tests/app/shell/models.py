"""Small models whose every cell can be told from the others."""

import numpy as np
from PySide6.QtCore import QPoint

from geomodeler_engines.core import BoxGrid, Property, facies_table
from geomodeler_engines.core.corner_point import CornerPointGrid

BOX = BoxGrid((3, 4, 5), (100.0, 150.0, 10.0), (615850.0, 5846925.25, 2000.0), 30.0)
SHALE, SAND = (each.colour for each in facies_table([0, 1]))


def numbered(grid=BOX):
    """Each value is 100 K + 10 J + I, counted from one."""
    k, j, i = np.indices(grid.shape) + 1
    return Property("Number", grid, 100.0 * k + 10 * j + i, "m")


def sand_where(mask, grid=BOX):
    return Property("Facies", grid, np.broadcast_to(mask, grid.shape), facies=facies_table([0, 1], {1: "Sand"}))


def faulted():
    """The box with I 4 and 5 thrown down by 12 m, and its first column inactive."""
    flat = CornerPointGrid.of(BOX)
    active = np.ones(BOX.shape, bool)
    active[:, 0, 0] = False
    return CornerPointGrid(BOX.shape, flat.coord, flat.zcorn + 12.0 * (np.arange(10) >= 6), active=active)


def pixel_of(scene, xyz):
    frame = scene.picture.subject.frame
    x, y = scene.camera.project(frame.local(np.asarray(xyz)), scene.width(), scene.height())
    return QPoint(int(x), int(y))
