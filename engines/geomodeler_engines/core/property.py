"""Values on a grid, and lazily loaded series of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .arrays import Array, format_shape, freeze
from .errors import InputError
from .facies import NO_FACIES, FaciesTable
from .grid import Grid

Member = TypeVar("Member")


@dataclass(frozen=True, eq=False)
class Property:
    """Read-only values ``(nz, ny, nx)``.

    With a facies table they are int16 codes, NO_FACIES where missing; without one, float32 in ``unit``, NaN where
    missing. A training image is a property, and so is a surface: one layer of depths.
    """

    name: str
    grid: Grid
    values: Array
    unit: str = ""
    facies: FaciesTable = ()

    def __post_init__(self) -> None:
        if self.facies and self.values.dtype.kind == "f":
            object.__setattr__(self, "values", np.where(np.isnan(self.values), NO_FACIES, self.values))
        freeze(self, values=np.int16 if self.facies else np.float32)
        if self.values.shape != self.grid.shape:
            raise InputError(
                f"{self.name} has {format_shape(self.values.shape)} values "
                f"but the grid has {format_shape(self.grid.shape)} cells."
            )

    @property
    def known(self) -> Array:
        """Which cells are active and hold a value."""
        present = self.values != NO_FACIES if self.facies else ~np.isnan(self.values)
        return present if self.grid.active is None else present & self.grid.active

    @property
    def codes(self) -> list[int]:
        return [facies.code for facies in self.facies]

    def code_of(self, facies: str) -> int:
        """The code of a facies given by its name or its code."""
        for each in self.facies:
            if facies.casefold() in (each.name.casefold(), str(each.code)):
                return each.code
        known = ", ".join(f"{each.name} ({each.code})" for each in self.facies) or "none"
        raise InputError(f"{self.name} has no facies '{facies}'. It has {known}.")


def require_same_grid(properties: Sequence[Property]) -> None:
    for other in properties[1:]:
        if not other.grid.same_as(properties[0].grid):
            raise InputError(
                f"{other.name} and {properties[0].name} lie on different grids. Choose them from one grid."
            )


@dataclass(frozen=True, eq=False)
class Ensemble(Generic[Member]):
    """Realizations, each loaded when asked for. ``numbers`` count from 1 and may have gaps after a cancelled run."""

    numbers: tuple[int, ...]
    load: Callable[[int], Member]

    @classmethod
    def of(cls, members: Sequence[Member]) -> "Ensemble[Member]":
        return cls(tuple(range(1, len(members) + 1)), lambda number: members[number - 1])

    def realization(self, number: int) -> Member:
        if number not in self.numbers:
            raise InputError(f"There is no realization {number}: the ensemble has {len(self)}.")
        return self.load(number)

    def matching(self, number: int) -> Member:
        """The member that goes with another ensemble's realization: a lone one goes with all."""
        return self[0] if len(self) == 1 else self.realization(number)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, position: int) -> Member:
        return self.load(self.numbers[position])

    def __iter__(self) -> Iterator[Member]:
        return map(self.load, self.numbers)

    def __reduce__(self) -> tuple[object, ...]:
        # A cluster's workers cannot see the project folder, so the members travel along.
        return Ensemble, (self.numbers, dict(zip(self.numbers, self, strict=True)).get)
