"""Kriging each zone of a grid from its own data."""

from typing import NamedTuple

import numpy as np

from ...core import (
    OUTSIDE,
    POROSITY,
    Array,
    BoxGrid,
    Column,
    Context,
    Domain,
    Grid,
    HardData,
    InputError,
    Items,
    Placed,
    Property,
    Table,
    quantity_of,
    require_memory,
)
from ...geostats.covariance import Covariance
from ...geostats.declarations import zones_to_fill
from ...geostats.declustering import declustering_weights, mean_and_deviation
from ...geostats.kriging import Covariances, krige
from ...geostats.lag_table import OnCells
from ...geostats.transforms import Scale
from ...geostats.trends import candidate_trends
from ...geostats.variogram_fit import Scales, fit_variogram
from ...geostats.variogram_tables import (
    ALL_ROCK,
    Subject,
    read_variograms,
    read_variograms_of,
    variogram_for,
    variogram_table,
)
from .declarations import KrigingSettings

_BYTES_PER_CELL = 100


class _Data(NamedTuple):
    """``points`` are in m along I, J and K from the centre of the zone's first cell."""

    points: Array
    values: Array


def krige_zones(
    grid: Grid, hard: HardData, variograms: Table | None, settings: KrigingSettings, context: Context
) -> Items:
    """A logarithmic property is kriged in decades, so its estimate is a median and its variance in decades²."""
    require_memory(grid.shape, _BYTES_PER_CELL)
    column = hard.variable(settings.variable, *POROSITY)
    if column.is_text or column.facies:
        raise InputError(f"{column.name} of {hard.table.name} does not hold amounts. Choose another log.")
    quantity, zones = quantity_of(column.quantity), zones_to_fill(grid, settings.zone)
    title = _title(column, variograms)
    subjects = [Subject(zone.name, ALL_ROCK, title) for zone in zones]
    models = read_variograms_of(variograms, subjects) if variograms and not settings.typed_covariance() else {}
    scale = Scale.of(column.values[~np.isnan(column.values)], logarithmic=quantity.logarithmic)
    if quantity.logarithmic:
        column = Column(column.name, scale.forward(np.maximum(column.values, 0)))
    mean = None if settings.mean is None else float(scale.forward(np.array(settings.mean)))
    everywhere = Domain.of(grid).place(hard, column, context, facies=False)
    estimate, variance = np.full((2, *grid.shape), np.nan, np.float32)
    used = []
    for done, (zone, subject) in enumerate(zip(zones, subjects, strict=True)):
        domain = Domain(grid, zone)
        context.progress(done / len(zones), domain.zone.name)
        rows = (everywhere.cells[:, 0] >= domain.zone.start) & (everywhere.cells[:, 0] < domain.zone.stop)
        if not rows.any():
            context.warn(f"No well gives {column.name} in {domain.zone.name}, so that zone is left empty.")
            continue
        placed = Placed(
            np.subtract(everywhere.cells[rows], (domain.zone.start, 0, 0)), *(part[rows] for part in everywhere[1:])
        )
        given = settings.typed_covariance() or variogram_for(models, subject)
        covariance = _covariance(domain, placed, given.on_grid(grid) if given else None, settings.sill)
        data, active = _data(domain, hard, column, placed), np.argwhere(domain.active)
        targets = active[:, ::-1] * domain.cell_size
        kriged = krige(_quickest(covariance, domain, data), *data, targets, mean, check=context.check)
        estimate[domain.layers][domain.active], variance[domain.layers][domain.active] = kriged
        used.append((subject._replace(facies=""), covariance.with_sill(1).on_map(grid)))
    if not used:
        raise InputError(f"No value of {column.name} lies in zone {settings.zone}. Choose another.")
    estimate = _within_range(scale.back(estimate), quantity.valid, column.name, context)
    unit = hard.table[column.name].unit
    return {
        "estimate": Property(column.name, grid, estimate, unit, quantity=quantity.key),
        "variance": Property(f"{column.name} variance", grid, variance),
        "variograms": variogram_table(used),
    }


def _title(column: Column, variograms: Table | None) -> str:
    """The log's own name if the table uses that, and else as data analysis names it."""
    if variograms and column.name.casefold() in {each.log.casefold() for each in read_variograms(variograms)}:
        return column.name
    return "porosity" if column.quantity in POROSITY else "permeability" if column.quantity == "PERM" else column.name


def _covariance(domain: Domain, placed: Placed, given: Covariance | None, sill: float | None) -> Covariance:
    scales = Scales.of(domain)
    weights = declustering_weights(placed.cells, scales.cell_size, given or scales.usual)
    mean, deviation = mean_and_deviation(placed.values, weights)
    if given is None:
        rows = slice(None) if deviation else slice(0)
        cells, scores = placed.cells[rows], (placed.values[rows] - mean) / (deviation or 1)
        given = fit_variogram(scales, cells, scores, weights[rows], candidate_trends((), cells, weights[rows]))[
            0
        ].centre
    return given.with_sill(sill or max(deviation**2, 1e-30))


def _data(domain: Domain, hard: HardData, column: Column, placed: Placed) -> _Data:
    """Points on a box keep their own places. Blocked wells, and points on other grids, lie at cell centres."""
    grid = domain.grid
    if hard.cells is not None or hard.xyz is None or hard.heights or not isinstance(grid, BoxGrid):
        return _Data(placed.cells[:, ::-1] * domain.cell_size, placed.values)
    corner = grid.centres(np.array(domain.zone.start), np.array(0), np.array(0))
    xyz = np.where(np.isnan(hard.xyz), corner, hard.xyz)
    cells = grid.locate(xyz)
    inside = (cells[:, 0] != OUTSIDE) & (cells[:, 0] >= domain.zone.start) & (cells[:, 0] < domain.zone.stop)
    used = inside & grid.active_mask[tuple(cells.T)] & ~np.isnan(column.values)
    offsets = xyz[used] - corner
    points = np.column_stack([offsets[:, :2] @ grid.directions().T, offsets[:, 2] * (grid.shape[0] > 1)])
    # A point that is a hair off a cell's centre is at it, and points at one place count as their mean.
    centres = np.round(points / domain.cell_size) * domain.cell_size
    places, place = np.unique(np.where(np.abs(points - centres) < 1e-6, centres, points), axis=0, return_inverse=True)
    return _Data(places, np.bincount(place, column.values[used]) / np.bincount(place))


def _quickest(covariance: Covariance, domain: Domain, data: _Data) -> Covariances:
    centres = np.round(data.points / domain.cell_size) * domain.cell_size
    return OnCells(domain.shape, domain.cell_size, covariance) if (data.points == centres).all() else covariance


def _within_range(estimate: Array, valid: tuple[float, float], name: str, context: Context) -> Array:
    if count := np.count_nonzero((estimate < valid[0] - 1e-6) | (estimate > valid[1] + 1e-6)):
        context.warn(f"Kriging overshoots what {name} can be in {count:,} cells, which are held at that limit.")
    return np.asarray(np.clip(estimate, *valid))
