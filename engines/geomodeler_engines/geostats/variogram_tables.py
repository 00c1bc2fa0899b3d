"""Variogram models as a table that people can read and edit: one row for each nested structure."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np

from ..core import InputError, Table
from .covariance import MODELS, Covariance, ModelName, Structure
from .variograms import Points

ROLE = "variograms"
# The facies of a rock that has none.
ALL_ROCK = "All rock"
EXPERIMENTAL_AZIMUTHS = range(0, 180, 15)
_SUBJECT = ("Zone", "Facies", "Log")
_NUMBERS = ("Sill", "Major range [m]", "Minor range [m]", "Vertical range [m]", "Azimuth [deg]")
_NUGGET = "nugget"


class Subject(NamedTuple):
    """What a variogram is of. An empty name stands for any."""

    zone: str
    facies: str
    log: str

    def covers(self, other: "Subject") -> bool:
        return all(own.casefold() in ("", its.casefold()) for own, its in zip(self, other, strict=True))


def variogram_table(models: Iterable[tuple[Subject, Covariance]]) -> Table:
    """Azimuths are from north. The infinite range of a zonal structure is left empty."""
    rows: list[tuple[object, ...]] = []
    for subject, covariance in models:
        rows.append((*subject, _NUGGET, round(covariance.nugget, 3), *[np.nan] * 4))
        for each in covariance.structures:
            ranges = [float(f"{length:.3g}") if length < math.inf else np.nan for length in each.ranges]
            rows.append((*subject, each.model, round(each.sill, 3), *ranges, round(each.azimuth) % 180))
    return Table.of_rows("Variograms", (*_SUBJECT, "Model", *_NUMBERS), rows, ROLE)


def read_variograms(table: Table) -> dict[Subject, Covariance]:
    """The models of such a table, each scaled to a sill of 1."""
    names = [_words(table, heading) for heading in _SUBJECT]
    numbers = [table[heading.partition(" [")[0]] for heading in _NUMBERS]
    if text := next((each for each in numbers if each.is_text and any(each.values)), None):
        raise InputError(f"{table.name}: column {text.name} holds text. Give numbers.")
    units = ("", "m", "m", "m", "deg")
    values = [
        np.full(len(table), np.nan) if each.is_text else each.to(unit) if each.unit else each.values.astype(float)
        for each, unit in zip(numbers, units, strict=True)
    ]
    models: dict[Subject, Covariance] = {}
    for row, model in enumerate(str(each).strip().casefold() for each in table["Model"].values):
        subject = Subject(*(column[row] for column in names))
        sill, *ranges, azimuth = (float(column[row]) for column in values)
        if (model != _NUGGET and model not in MODELS) or not 0 <= sill < math.inf or any(each <= 0 for each in ranges):
            raise InputError(
                f"{table.name}, row {row + 1}: give a model ({', '.join([_NUGGET, *MODELS])}), a sill of 0 or more, "
                "and ranges above 0."
            )
        known = models.get(subject, Covariance(()))
        major, minor, vertical = (math.inf if math.isnan(each) else each for each in ranges)
        structure = Structure(cast(ModelName, model), (major, minor, vertical), float(np.nan_to_num(azimuth)), sill)
        nested = (
            (known.structures, known.nugget + sill)
            if model == _NUGGET
            else ((*known.structures, structure), known.nugget)
        )
        models[subject] = Covariance(*nested)
    if empty := next((subject for subject, each in models.items() if not each.structures or not each.sill), None):
        raise InputError(f"{table.name} has no structure with a sill for {' '.join(empty).strip() or 'all rock'}.")
    return {subject: covariance.with_sill(1) for subject, covariance in models.items()}


def variogram_for(models: dict[Subject, Covariance], subject: Subject) -> Covariance | None:
    """The most specific of the models that cover a subject."""
    covering = [each for each in models if each.covers(subject)]
    return models[max(covering, key=lambda each: sum(map(bool, each)))] if covering else None


def read_variograms_of(table: Table, subjects: Sequence[Subject]) -> dict[Subject, Covariance]:
    """A table that covers none of them is refused."""
    models = read_variograms(table)
    if not any(variogram_for(models, each) for each in subjects):
        logs = " or ".join(dict.fromkeys(each.log for each in subjects))
        has_facies = any(each.facies != ALL_ROCK for each in subjects)
        rock = "these zones and facies" if has_facies else "these zones without facies"
        raise InputError(f"{table.name} has no model of {logs} for {rock}. Choose another table, or none.")
    return models


Directions = Mapping[str | int, Points]


def experimental_table(variograms: Iterable[tuple[Subject, Directions]]) -> Table:
    """A direction is "vertical", "map" for all directions on the map, or an azimuth."""
    rows = [
        (*subject, str(direction), *point)
        for subject, directions in variograms
        for direction, points in directions.items()
        for point in zip(*points, strict=True)
    ]
    headings = (*_SUBJECT, "Direction", "Lag [m]", "Semivariance", "Pairs")
    return Table.of_rows("Experimental variograms", headings, rows)


def experimental_points(table: Table, subject: Subject, direction: str | int) -> Points:
    """From a table that ``experimental_table`` made."""
    wanted = zip((*_SUBJECT, "Direction"), (*subject, str(direction)), strict=True)
    rows = np.logical_and.reduce([table[heading].values == word for heading, word in wanted])
    return Points(*(table[heading].values[rows] for heading in ("Lag", "Semivariance", "Pairs")))


def _words(table: Table, heading: str) -> list[str]:
    if (column := table.find(heading)) is None:
        return [""] * len(table)
    if column.is_text:
        return [str(each).strip() for each in column.values]
    names = {float(each.code): each.name for each in column.facies}
    return ["" if np.isnan(each) else names.get(each, f"{heading} {each:g}") for each in column.values.tolist()]
