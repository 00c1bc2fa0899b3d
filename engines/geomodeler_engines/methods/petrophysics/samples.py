"""What there is to model: the zones and their facies, and the wells' values in them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core import (
    NO_FACIES,
    Array,
    Column,
    Context,
    Domain,
    Facies,
    FaciesTable,
    Grid,
    InputError,
    Placed,
    Property,
    Zone,
    facies_table,
    quantity_of,
    units,
)
from ...geostats.declarations import grid_to_fill, zones_to_fill
from ...geostats.variogram_tables import ALL_ROCK
from .declarations import PropertyInputs, PropertySettings

ONE_ROCK = (Facies(0, ALL_ROCK, "#4477aa"),)
_NO_DATA = Placed(np.empty((0, 3), np.int64), np.empty(0), np.empty(0, str))


class Samples(NamedTuple):
    """Well values by cell. ``facies`` are the model's codes, and NO_FACIES for rock that the model does not have."""

    cells: Array
    values: Array
    wells: Array
    facies: Array

    def select(self, rows: Array) -> "Samples":
        return Samples(*(part[rows] for part in self))

    def within(self, zone: Zone) -> "Samples":
        """Those of a zone, with k counted from its top."""
        inside = self.select((self.cells[:, 0] >= zone.start) & (self.cells[:, 0] < zone.stop))
        return inside._replace(cells=inside.cells - (zone.start, 0, 0))

    def values_at(self, cells: Array) -> Array:
        """The values in those cells; NaN where there is none."""
        return _values_at(self.cells, self.values, cells)


class Typed(NamedTuple):
    """The user's values for one facies. Of a logarithmic property, the geometric mean and a spread in decades."""

    mean: float | None = None
    spread: float | None = None
    correlation: float | None = None

    @property
    def is_given(self) -> bool:
        return self != Typed()


@dataclass(frozen=True, eq=False)
class Variable:
    """A property to model. ``title`` names it in a sentence, and ``name`` on the grid."""

    output: str
    title: str
    name: str
    quantity: str
    unit: str
    samples: Samples

    @property
    def logarithmic(self) -> bool:
        return quantity_of(self.quantity).logarithmic

    @property
    def valid(self) -> tuple[float, float]:
        """What its quantity allows, or the wells have."""
        least, most = quantity_of(self.quantity).valid
        return float(self.samples.values.min(initial=least)), float(self.samples.values.max(initial=most))


@dataclass(frozen=True, eq=False)
class Site:
    """The grid, its zones to model, and one facies realization if there is a facies model.

    Without one, the ``facies`` are ONE_ROCK, or for analysis those of the wells' log.
    """

    grid: Grid
    zones: tuple[Zone, ...]
    example: Property | None
    facies: FaciesTable

    def with_logged(self, log: Column) -> "Site":
        return replace(self, facies=log.facies or facies_table(np.unique(log.values[~np.isnan(log.values)])))

    @classmethod
    def of(cls, inputs: PropertyInputs, settings: PropertySettings) -> "Site":
        example = inputs.facies[0] if inputs.facies else None
        grid = example.grid if example else _grid_without_facies(inputs, settings)
        filled = np.asarray((example.known if example else grid.active_mask).any(axis=(1, 2)))
        zones = zones_to_fill(grid, settings.zone)
        if not (zones := [zone for zone in zones if filled[zone.start : zone.stop].any()]):
            where = f"in zone {settings.zone}" if settings.zone else "at all"
            raise InputError(f"{example.name if example else 'The grid'} has no cell to fill {where}.")
        return cls(grid, tuple(zones), example, example.facies if example else ONE_ROCK)


def _grid_without_facies(inputs: PropertyInputs, settings: PropertySettings) -> Grid:
    is_placed = inputs.grid or settings.cells or (inputs.hard and inputs.hard.grid)
    if not is_placed and inputs.secondary and inputs.secondary.grid.shape[0] > 1:
        return inputs.secondary.grid
    return grid_to_fill(inputs.grid, settings.cells, inputs.hard)


class Wells:
    """The hard data on the grid, with the facies of each of their cells."""

    def __init__(self, inputs: PropertyInputs, settings: PropertySettings, site: Site, context: Context) -> None:
        self._inputs, self._site, self._context = inputs, site, context
        self._domain = Domain.of(site.grid)
        self._logged = self._logged_facies(settings)

    def sample(self, column: Column | None, unit: str) -> Samples:
        """A log's values by cell, in that unit. Unnamed wells are known by their column."""
        hard, placed = self._inputs.hard, _NO_DATA
        if hard is not None and column is not None:
            if column.is_text or column.facies:
                raise InputError(f"{column.name} of {hard.table.name} does not hold amounts. Choose another log.")
            placed = self._domain.place(hard, column, self._context, facies=False)
            # As precise as a cube, so that values which differ only by rounding count as equal.
            values = units.convert(placed.values, column.unit or unit, unit).astype(np.float32)
            placed = placed._replace(values=values.astype(float))
            if hard.wells is None:
                names = [f"I {i + 1}, J {j + 1}" for _, j, i in placed.cells.tolist()]
                placed = placed._replace(wells=np.array(names))
        return Samples(*placed, self._facies_in(placed.cells))

    def _logged_facies(self, settings: PropertySettings) -> Placed:
        """The facies log in the model's codes. It is empty if there is none, or if none of its names is the model's."""
        hard, model = self._inputs.hard, self._site.example
        if hard is None or self._site.facies is ONE_ROCK or (column := hard.table.measuring("FACIES")) is None:
            return _NO_DATA
        if model is None:
            return self._domain.place(hard, column, Context(), facies=True)
        try:
            logged, table = self._domain.place_facies(
                hard, column, model.facies, settings.facies_mapping, model.name, Context()
            )
        except InputError:
            if settings.facies_mapping:
                raise
            return _NO_DATA
        foreign = ~np.isin(logged.values, model.codes)
        if not settings.facies_mapping and self._was_mapped(logged, foreign):
            self._context.warn(
                f"{model.name} has each of the wells' facies as another of its own, as after a Facies mapping. "
                "The wells' values count for those."
            )
            return _NO_DATA
        if met := set(logged.values[foreign & model.known[tuple(logged.cells.T)]].tolist()):
            names = ", ".join(each.name for each in table if each.code in met)
            self._context.warn(
                f"{model.name} has no {names}. The wells' values there are honoured, but count for no facies. "
                "To make them count, give a Facies mapping."
            )
        return logged._replace(values=np.where(foreign, NO_FACIES, logged.values))

    def _was_mapped(self, logged: Placed, foreign: Array) -> bool:
        """Whether the model was conditioned on the wells with their facies in other places than name or code says."""
        assert self._inputs.facies is not None
        first, last = (self._inputs.facies[end].values[tuple(logged.cells.T)] for end in (0, -1))
        inside = first != NO_FACIES
        own, modelled = np.unique(np.column_stack([logged.values, first])[inside], axis=0).T
        is_conditioned = np.array_equal(first, last) and len(set(own)) == len(own) and len(set(modelled)) > 1
        return is_conditioned and bool((first != logged.values)[inside & ~foreign].any())

    def _facies_in(self, cells: Array) -> Array:
        """As logged, or else as modelled."""
        ensemble, example = self._inputs.facies, self._site.example
        logged = _values_at(self._logged.cells, self._logged.values, cells)
        if ensemble is None or example is None:
            return np.nan_to_num(logged, nan=0 if self._site.facies is ONE_ROCK else NO_FACIES).astype(int)
        at = tuple(cells[unlogged := np.isnan(logged)].T)
        logged[unlogged] = example.values[at]
        if unlogged.any() and (example.values[at] != ensemble[-1].values[at]).any():
            self._context.warn(
                "The facies differ between realizations at these wells, so the wells cannot say what each facies is "
                "like. Condition the facies on them, block their facies log too, or type the values."
            )
        return logged.astype(int)


def _values_at(cells: Array, values: Array, wanted: Array) -> Array:
    found = np.full(len(wanted), np.nan)
    if len(cells) and len(wanted):
        extent = np.maximum(cells.max(axis=0), wanted.max(axis=0)) + 1
        own_keys, wanted_keys = (np.ravel_multi_index(tuple(each.T), extent) for each in (cells, wanted))
        _, own, theirs = np.intersect1d(own_keys, wanted_keys, assume_unique=True, return_indices=True)
        found[theirs] = values[own]
    return found
