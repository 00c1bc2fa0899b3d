"""Realizations, and what is known of each besides its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, TypeVar

import numpy as np

from .errors import InputError
from .table import Column, Table

Member = TypeVar("Member")
Other = TypeVar("Other")
About = Literal["", "structure", "contact", "model"]


@dataclass(frozen=True)
class Draw:
    """A value that was drawn for one realization, such as its share of sand. ``step`` names the run that drew it."""

    name: str
    value: float | str
    unit: str = ""
    step: str = ""
    about: About = ""


@dataclass(frozen=True)
class Realization:
    """``draws`` include those of the realizations that it was made from, and so do the values that were ``held`` fixed.

    One with an ``error`` has no results.
    """

    draws: tuple[Draw, ...] = ()
    error: str = ""
    held: tuple[Draw, ...] = ()

    @classmethod
    def joined(cls, records: Sequence["Realization"]) -> "Realization":
        """The record of what was made from these, with each value once."""
        draws = dict.fromkeys(draw for each in records for draw in each.draws)
        held = dict.fromkeys(value for each in records for value in each.held)
        return cls(tuple(draws), next((each.error for each in records if each.error), ""), tuple(held))


@dataclass(frozen=True, eq=False)
class Ensemble(Generic[Member]):
    """Realizations, each loaded when asked for. ``numbers`` count from 1, and have gaps where some were not made.

    Each member brings its own grid. ``records`` are by number, and include those of realizations that failed.
    """

    numbers: tuple[int, ...]
    load: Callable[[int], Member]
    records: Mapping[int, Realization] = field(default_factory=dict)

    @classmethod
    def of(cls, members: Sequence[Member]) -> "Ensemble[Member]":
        return cls(tuple(range(1, len(members) + 1)), lambda number: members[number - 1])

    def realization(self, number: int) -> Member:
        if number in self.failures:
            raise InputError(f"Realization {number} failed. {self.failures[number]}")
        if number not in self.numbers:
            raise InputError(f"There is no realization {number}: the ensemble has {len(self)}.")
        return self.load(number)

    def matching(self, number: int) -> Member:
        """The member that goes with another ensemble's realization: a lone one goes with all."""
        return self[0] if len(self) == 1 else self.realization(number)

    def record(self, number: int) -> Realization:
        """The record of the member that goes with that realization."""
        return self.records.get(self.numbers[0] if len(self) == 1 else number, Realization())

    def draws(self, number: int) -> tuple[Draw, ...]:
        return self.record(number).draws

    @property
    def failures(self) -> dict[int, str]:
        return {number: record.error for number, record in self.records.items() if record.error}

    def map(self, change: Callable[[Member], Other]) -> "Ensemble[Other]":
        """The same realizations, each changed as it is loaded."""
        return Ensemble(self.numbers, lambda number: change(self.load(number)), self.records)

    def select(self, numbers: Sequence[int]) -> "Ensemble[Member]":
        records = {number: self.records[number] for number in numbers if number in self.records}
        return Ensemble(tuple(sorted(set(numbers))), self.realization, records)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, position: int) -> Member:
        return self.load(self.numbers[position])

    def __iter__(self) -> Iterator[Member]:
        return map(self.load, self.numbers)

    def __reduce__(self) -> tuple[object, ...]:
        # A cluster's workers cannot see the project folder, so the members travel along.
        return Ensemble, (self.numbers, dict(zip(self.numbers, self, strict=True)).get, dict(self.records))


def shared_numbers(ensembles: Sequence[Ensemble[Member]]) -> tuple[int, ...]:
    """The realizations that all ensembles have. A lone member serves every realization."""
    several = [set(each.numbers) for each in ensembles if len(each) > 1]
    if not several:
        return (max(each.numbers[0] for each in ensembles),)
    if not (shared := set.intersection(*several)):
        raise InputError("The ensembles have no realization number in common. Choose ensembles that belong together.")
    return tuple(sorted(shared))


def stacked(tables: Ensemble[Table]) -> Table:
    """All realizations' rows, each with its number in front. Only the columns that all have are kept."""
    members = list(tables)
    numbers = np.repeat(tables.numbers, [len(member) for member in members])
    columns = [
        replace(column, values=np.concatenate([member[column.name].values for member in members]), predicted=None)
        for column in members[0].columns
        if all(member.find(column.name) for member in members)
    ]
    return replace(members[0], columns=(Column("Realization", numbers), *columns))
