"""What the engines that work with a variogram ask alike, and how they choose their grid and zones."""

from itertools import pairwise
from typing import Annotated

from pydantic import Field

from ..core import BareGrid, Domain, Grid, HardData, InputError, Settings, Zone, setting
from .covariance import Covariance, ModelName

Length = Annotated[float, Field(gt=0)]


class VariogramSettings(Settings):
    ranges: tuple[Length, Length, Length] | None = setting(
        None, "How far values are related; by default fitted to the wells.", unit="m", parts="Major Minor Vertical"
    )
    azimuth: float | None = setting(
        None, "Direction of the major range, clockwise from north.", unit="deg", ge=-360, le=360
    )
    variogram_model: ModelName = setting("spherical", "The model that typed ranges belong to.", advanced=True)
    nugget: float = setting(
        0.0, "The share of the variance that no two cells have in common, with typed ranges.", advanced=True, ge=0, lt=1
    )

    def typed_covariance(self) -> Covariance | None:
        """Of sill 1, with its azimuth from north; None unless the ranges are typed."""
        if self.ranges is None:
            return None
        return Covariance.of(self.variogram_model, self.ranges, self.azimuth or 0.0, nugget=self.nugget)

    def unused_variogram_settings(self) -> set[str]:
        return set() if self.ranges else {"variogram_model", "nugget"}


def grid_to_fill(grid: Grid | None, cells: tuple[int, int, int] | None, hard: HardData | None) -> Grid:
    """The chosen grid, or else bare cells, or else the grid on which the wells were blocked."""
    if grid and cells:
        raise InputError("Both a grid and a number of cells are given. Choose one of them.")
    if chosen := grid or (BareGrid(cells[::-1]) if cells else hard.grid if hard else None):
        return chosen
    raise InputError("There is nothing to fill. Choose a grid, or give the Cells (--cells NX NY NZ).")


def zones_to_fill(grid: Grid, name: str | None) -> list[Zone]:
    """The named zone. Without a name each layer lies in one: the grid's own zones, and the layers between them."""
    if name or not grid.zones:
        return [grid.zone(name)]
    edges = sorted({0, grid.shape[0], *(edge for zone in grid.zones for edge in (zone.start, zone.stop))})
    named = {(zone.start, zone.stop): zone for zone in grid.zones}
    return [named.get((top, base), Zone(f"Layers {top + 1} to {base}", top, base)) for top, base in pairwise(edges)]


def domains_to_fill(grid: Grid, name: str | None) -> list[Domain]:
    """Those of the zones to fill that have an active cell."""
    domains = [Domain(grid, zone) for zone in zones_to_fill(grid, name)]
    if not (domains := [each for each in domains if grid.active is None or each.active.any()]):
        raise InputError("The grid has no active cell to fill. Choose another grid or zone.")
    return domains
