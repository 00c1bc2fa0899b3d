"""Channels in a box without wells: training images, and the preview of a run."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...core import Array, Axis, BoxGrid, Card, Chart, Context, Domain, Heatmap, Property, Shape, require_memory
from .declarations import ChannelInputs, ChannelSettings
from .geology import Geology, azimuth_of_i
from .logged import Logged
from .site import Site
from .zones import leading_zone

PREVIEW_SHAPE = (40, 160, 160)
LEAST_IMAGE = (6.0, 10.0, 1.5)  # for a grid: channel thicknesses, widths and wavelengths

# The built-in training images, by their title in the menu: a name and settings.
PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "Meandering channels": (
        "Meandering channels",
        {"cells": (250, 250, 1), "cell_size": (20, 20, 2), "width": 140, "sinuosity": 1.2, "azimuth_spread": 3}
        | {"net_to_gross": 0.27, "width_spread": 10},
    ),
    "Channels with levees (3D)": (
        "Channels with levees",
        {"cells": (140, 110, 36), "cell_size": (25, 25, 1), "width": 275, "thickness": 5, "sinuosity": 1.1}
        | {"net_to_gross": 0.45, "levee_width": 180, "azimuth_spread": 3, "width_spread": 30, "thickness_spread": 0.5},
    ),
}


def built_in_image(title: str, context: Context) -> Property:
    name, settings = PRESETS[title]
    return training_image(ChannelInputs(), ChannelSettings.parse(settings), 1, context, name)


def training_image(
    inputs: ChannelInputs, settings: ChannelSettings, seed: int, context: Context, name: str = "Channels"
) -> Property:
    """A box with exactly the net-to-gross. The wells give only the sizes that were left automatic, and the names.

    For a grid, the box has the zone's cell size and room for several channels each way. Its x axis is the grid's I.
    """
    _, domain, logged, geology = leading_zone(inputs, settings)
    shape = domain.shape
    if inputs.grid or (inputs.hard and inputs.hard.grid):
        (dx, dy, dz), (thicknesses, widths, wavelengths) = domain.cell_size, LEAST_IMAGE
        side = max(widths * geology.width, wavelengths * geology.wavelength)
        least = (thicknesses * geology.thickness / dz if shape[0] > 1 else 1, side / dy, side / dx)
        shape = tuple(np.maximum(shape, np.ceil(least)).astype(int).tolist())
    turned = replace(geology, azimuth=geology.azimuth - azimuth_of_i(domain) + 90)
    return replace(_in_box(turned, logged, shape, domain, seed, context), name=f"{name} (synthetic)")


def preview_card(inputs: ChannelInputs, settings: ChannelSettings, context: Context) -> Card:
    """A map and a section across the flow, of a piece with the zone's cells."""
    _, domain, logged, geology = leading_zone(inputs, settings)
    nz, ny, nx = np.minimum(domain.shape, PREVIEW_SHAPE).tolist()
    image, (dx, dy, dz) = _in_box(geology, logged, (nz, ny, nx), domain, 0, context), domain.cell_size
    east, north = Axis("East", "m"), Axis("North", "m")

    def heatmap(codes: Array, width: float, height: float) -> Heatmap:
        return Heatmap(codes, Axis("Facies"), (0, width, 0, height), facies=image.facies)

    middle = heatmap(image.values[nz // 2], nx * dx, ny * dy)
    charts = [Chart("Preview without wells: map", east, north, heatmap=middle, is_map=True)]
    if nz > 1:
        flows_east = abs(np.sin(np.radians(geology.azimuth))) > np.sqrt(0.5)
        across, codes, length = (
            (north, image.values[:, :, nx // 2], ny * dy) if flows_east else (east, image.values[:, ny // 2], nx * dx)
        )
        depth = Axis("Below the top", "m", reversed=True)
        charts.append(Chart("Section across the flow", across, depth, heatmap=heatmap(codes, length, nz * dz)))
    return Card("Preview", charts=tuple(charts))


def _in_box(geology: Geology, logged: Logged, shape: Shape, like: Domain, seed: int, context: Context) -> Property:
    from .model import ChannelModel, Shares
    from .preparation import BYTES_PER_CELL, facies_of

    require_memory(shape, BYTES_PER_CELL)
    box, rng = Domain.of(BoxGrid(shape, like.cell_size)), np.random.default_rng(seed)
    no_wells = logged.without_wells()
    model = ChannelModel.of(geology, Site.of(box), no_wells, rng)
    model = replace(model, courses=replace(model.courses, is_even=True))
    cells = model.realize(Shares(geology.net_to_gross, geology.splay_share, {}), rng, context)
    return box.embed("Facies", cells.codes.reshape(shape), facies=facies_of([geology], no_wells.table))
