"""The engine of Gaussian facies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core import (
    NO_FACIES,
    Context,
    Domain,
    Engine,
    Ensemble,
    FaciesTable,
    Grid,
    Hints,
    InputError,
    Items,
    Output,
    Placed,
    Property,
    facies_table,
    require_memory,
)
from ...core.facies import MOST_FACIES
from ...geostats.declarations import domains_to_fill, grid_to_fill
from .declarations import FaciesInputs, FaciesSettings

if TYPE_CHECKING:
    from .zones import ZoneModel

_BYTES_PER_CELL = 90


@dataclass(frozen=True)
class Prepared:
    grid: Grid
    facies: FaciesTable
    zones: tuple["ZoneModel", ...]


class GaussianFacies(Engine[FaciesInputs, FaciesSettings, Prepared]):
    """Facies from the wells alone, by cutting Gaussian fields into bands. It needs no training image."""

    title = "Gaussian facies"
    inputs_type = FaciesInputs
    settings_type = FaciesSettings
    outputs = (Output("facies", "Facies", "out"), Output("card", "Score card"))

    def hints(self, inputs: FaciesInputs, settings: FaciesSettings) -> Hints:
        context, cautions = Context.collecting()
        grid = grid_to_fill(inputs.grid, settings.cells, inputs.hard)
        logged, table = _wells(inputs, settings, grid, context)
        hidden = {
            "cells": inputs.grid or (inputs.hard and inputs.hard.grid),
            "zone": not grid.zones,
            "probability_facies": not inputs.probabilities,
            "variable": not inputs.hard,
            "curves_from_wells": not inputs.hard,
        }
        logs = [each.name for each in inputs.hard.table.columns if each.facies] if inputs.hard else []
        automatic: dict[str, Any] = {"zone": "Each in turn"}
        if logged:
            automatic["proportions"] = {
                each.code: round(float(np.mean(logged.values == each.code)), 3) for each in table
            }
        elif not settings.proportions:
            cautions.append(_NOTHING_KNOWN)
        choices = {"zone": [zone.name for zone in grid.zones], "variable": logs}
        unused = frozenset(name for name, is_hidden in hidden.items() if is_hidden)
        return Hints(
            choices,
            automatic,
            table if logged else facies_table({*range(3), *(settings.proportions or ())}),
            unused,
            tuple(cautions),
        )

    def prepare(
        self, inputs: FaciesInputs, settings: FaciesSettings, rng: np.random.Generator, context: Context
    ) -> Prepared:
        from .zones import model_zone

        grid = grid_to_fill(inputs.grid, settings.cells, inputs.hard)
        require_memory(grid.shape, _BYTES_PER_CELL)
        logged, table = _wells(inputs, settings, grid, context)
        _require_facies(table, settings)
        domains = domains_to_fill(grid, settings.zone)
        return Prepared(
            grid, table, tuple(model_zone(inputs, settings, each, table, logged, rng, context) for each in domains)
        )

    def realization_bytes(self, prepared: Prepared) -> int:
        return _BYTES_PER_CELL * prepared.grid.size

    def realize(self, prepared: Prepared, number: int, rng: np.random.Generator, context: Context) -> Items:
        codes = np.full(prepared.grid.shape, NO_FACIES, np.int16)
        for done, zone in enumerate(prepared.zones):
            context.progress(done / len(prepared.zones))
            np.copyto(codes[zone.domain.layers], zone.realize(number, rng, context), where=zone.domain.active)
        return {"facies": Property("Facies", prepared.grid, codes, facies=prepared.facies)}

    def summarise(self, prepared: Prepared, results: Mapping[str, Ensemble[Any]], context: Context) -> Items:
        from .score_card import score_card

        return {"card": score_card(prepared.zones, results["facies"], context)} if context.wants("card") else {}


_NOTHING_KNOWN = "Choose wells with a facies log, or type the Proportions (--proportions 0=0.7 1=0.3)."


def _wells(
    inputs: FaciesInputs, settings: FaciesSettings, grid: Grid, context: Context
) -> tuple[Placed | None, FaciesTable]:
    """The wells' facies by cell, and a table of those and of the typed ones."""
    typed = set(settings.proportions or ())
    if inputs.hard is None:
        return None, facies_table(typed)
    column = inputs.hard.variable(settings.variable, "FACIES")
    logged, table = Domain.of(grid).place_facies(inputs.hard, column, column.facies, {}, column.name, context)
    met = [each for each in table if each.code in typed or (logged.values == each.code).any()]
    others = facies_table(typed - {each.code for each in met})
    return logged, tuple(sorted((*met, *others), key=lambda each: each.code))


def _require_facies(table: FaciesTable, settings: FaciesSettings) -> None:
    if not table:
        raise InputError(_NOTHING_KNOWN)
    if len(table) > MOST_FACIES:
        raise InputError(f"The wells have {len(table)} facies, and the most is {MOST_FACIES}. Choose another Variable.")
    named, codes = [*settings.sequence, *settings.cross_cutting], [each.code for each in table]
    if wrong := [code for code in named if code not in codes or named.count(code) > 1]:
        raise InputError(
            f"The Sequence and Cross cutting name facies {wrong[0]} wrongly. Give each of {codes} at most once."
        )
