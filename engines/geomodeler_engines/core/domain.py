"""The flattened box in which an engine simulates one zone of a grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, Shape
from .context import Context
from .errors import InputError
from .facies import NO_FACIES, FaciesTable, facies_table, recode, translate_facies
from .grid import OUTSIDE, BareGrid, Grid, Zone
from .hard_data import HardData
from .placing import values_in
from .property import Property
from .table import Column


class Placed(NamedTuple):
    """Hard data in a domain: one row per cell, ``cells`` ``(n, 3)`` as ``(k, j, i)`` with k from the zone's top."""

    cells: Array
    values: Array
    wells: Array

    def within(self, top: int, base: int) -> "Placed":
        """The rows of the layers from ``top`` to just above ``base``, with k counted from ``top``."""
        rows = (self.cells[:, 0] >= top) & (self.cells[:, 0] < base)
        return Placed(self.cells[rows] - (top, 0, 0), self.values[rows], self.wells[rows])


@dataclass(frozen=True, eq=False)
class Domain:
    """A zone seen as a regular box: array axes are the grid's K, J and I, whatever their true geometry."""

    grid: Grid
    zone: Zone

    @classmethod
    def of(cls, grid: Grid, zone: str | None = None) -> "Domain":
        return cls(grid, grid.zone(zone))

    @property
    def layers(self) -> slice:
        return slice(self.zone.start, self.zone.stop)

    @property
    def shape(self) -> Shape:
        return (self.zone.stop - self.zone.start, *self.grid.shape[1:])

    @property
    def cell_size(self) -> tuple[float, float, float]:
        """``(dx, dy, dz)`` in m."""
        return self.grid.spacing(self.zone)

    @property
    def active(self) -> Array:
        return self.grid.active_mask[self.layers]

    def embed(self, name: str, values: Array, unit: str = "", facies: FaciesTable = (), quantity: str = "") -> Property:
        """Simulated values as a property of the whole grid, missing in other zones and inactive cells."""
        if self.grid.active is not None or self.shape != self.grid.shape:
            whole = np.full(self.grid.shape, NO_FACIES if facies else np.nan, np.int16 if facies else np.float32)
            np.copyto(whole[self.layers], values, "unsafe", self.active)
            values = whole
        return Property(name, self.grid, values, unit, facies, quantity)

    def extract(self, source: Property) -> Array:
        """A cube or a map in the zone's cells, as float32 with NaN where missing. A map keeps its one layer."""
        return values_in(source, self.grid, self.zone)

    def place(self, hard: HardData, variable: Column, context: Context, *, facies: bool) -> Placed:
        """The variable's values by cell. Rows that share a cell give their most frequent facies, or their mean."""
        cells, known = self.cells_of(hard), ~np.isnan(variable.values)
        if not known.any():
            raise InputError(f"{hard.table.name} has no values of {variable.name}.")
        inside = known & (cells[:, 0] != OUTSIDE)
        usable = inside & self.grid.active_mask[tuple(cells.T)]
        for count, where in (
            (np.sum(known & ~inside), "outside the grid"),
            (np.sum(inside & ~usable), "in inactive cells"),
        ):
            if count:
                context.warn(f"{count} of {known.sum()} values of {hard.table.name} lie {where} and are not used.")
        usable &= (cells[:, 0] >= self.zone.start) & (cells[:, 0] < self.zone.stop)
        if not usable.any():
            raise InputError(
                f"No value of {hard.table.name} lies in an active cell of the {'zone' if self.zone.name else 'grid'}. "
                "Check the coordinates, their units and the grid's origin."
                + (" Its Z is read as height; head it Depth if it is one." if hard.heights else "")
            )
        wells = np.full(len(cells), "") if hard.wells is None else hard.wells
        rows = Placed(cells[usable] - (self.zone.start, 0, 0), variable.values[usable].astype(float), wells[usable])
        return _one_per_cell(rows, self.shape, facies, context)

    def place_facies(
        self,
        hard: HardData,
        variable: Column,
        model: FaciesTable,
        mapping: Mapping[str, str],
        owner: str,
        context: Context,
    ) -> tuple[Placed, FaciesTable]:
        """The wells' facies by cell, in the codes of a ``model`` called ``owner``, and its table with any others."""
        placed = self.place(hard, variable, context, facies=True)
        if (placed.values % 1 != 0).any() or (np.abs(placed.values) >= -NO_FACIES).any():
            raise InputError(
                f"{variable.name} in {hard.table.name} does not hold facies codes. Choose another variable."
            )
        named = {each.code: each for each in variable.facies}
        present = tuple(named.get(each.code, each) for each in facies_table(np.unique(placed.values)))
        elsewhere = {word for each in set(variable.facies) - set(present) for word in (each.key, str(each.code))}
        needed = {own: to for own, to in mapping.items() if own.casefold() not in elsewhere}
        matched = translate_facies(model, present, needed, owner)
        return placed._replace(values=recode(placed.values, matched.codes)), matched.table

    def cells_of(self, hard: HardData) -> Array:
        """``(n, 3)``: each row's cell in the whole grid, or a row of OUTSIDE."""
        if hard.cells is not None and self._has_cells_of(hard):
            inside = ((hard.cells >= 0) & (hard.cells < self.grid.shape)).all(axis=1, keepdims=True)
            return np.where(inside, hard.cells, OUTSIDE)
        assert hard.xyz is not None
        top_layer = float(np.median(self.grid.depths()[self.zone.start]))
        xyz = hard.xyz.copy()
        if hard.heights:
            xyz[:, 2] = self._from_below(xyz[:, 2])
        xyz[np.isnan(xyz[:, 2]), 2] = top_layer
        return self.grid.locate(xyz)

    def _has_cells_of(self, hard: HardData) -> bool:
        """Blocked wells that were read from a file have lost their grid, but know the centres of its cells."""
        if hard.xyz is None or hard.grid is not None:
            return hard.grid is None or hard.xyz is None or hard.grid.same_as(self.grid)
        if hard.cells is None or (hard.cells >= self.grid.shape).any():
            return False
        return isinstance(self.grid, BareGrid) or np.allclose(self.grid.centres(*hard.cells.T), hard.xyz, 0, 0.01)

    def _from_below(self, depths: Array) -> Array:
        """Points given by height. In a box that merely hangs from depth 0, heights count from its base.

        A point on the face between two layers belongs to the upper one, as z = 1 does to GSLIB's second layer.
        """
        top, base = self.grid.bounds()[:, 2]
        if top == 0 and (depths <= 0).all():
            depths = depths + base
        return np.maximum(depths - 1e-6 * (base - top), np.minimum(depths, top))


def _one_per_cell(rows: Placed, shape: Shape, facies: bool, context: Context) -> Placed:
    flat = np.ravel_multi_index(tuple(rows.cells.T), shape)
    _, first, cell = np.unique(flat, return_index=True, return_inverse=True)
    if conflicts := len(np.unique(cell[rows.values != rows.values[first][cell]])):
        rule = "most frequent facies" if facies else "mean"
        context.warn(f"{conflicts} cells hold hard data that disagree; each takes their {rule}.")
    if facies:
        codes, code = np.unique(rows.values, return_inverse=True)
        votes = np.bincount(cell * len(codes) + code, minlength=len(first) * len(codes))
        values = codes[votes.reshape(-1, len(codes)).argmax(axis=1)]
    else:
        values = np.bincount(cell, rows.values) / np.bincount(cell)
    return Placed(rows.cells[first], values, rows.wells[first])
