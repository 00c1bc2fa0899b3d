"""The engines that assemble: a whole reservoir model, or one property."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core import (
    Context,
    Engine,
    Ensemble,
    Grid,
    Hints,
    InputError,
    Items,
    Output,
    Property,
    ReservoirModel,
    Settings,
    Well,
    source,
)
from ...core.ensemble import shared_numbers
from .assembly import Assembly, parts_of
from .declarations import ModelSettings
from .fluid_card import fluid_card
from .zones import join_zones


@dataclass(frozen=True, kw_only=True)
class AssemblyInputs:
    properties: tuple[Ensemble[Property], ...] = source(
        "The results of each zone: facies, porosity, permeability and any others. Each goes by its quantity.", ()
    )
    model: Ensemble[ReservoirModel] | None = source(
        "What the model has wherever the properties give nothing. By default, the model that came with their grid.",
        None,
        title="Base model",
    )
    wells: tuple[Well, ...] = source("The model's wells.", (), usual=True)
    grid: Grid | None = source("Another grid with the same cell counts to put the values on.", None, advanced=True)

    def assembly(self, settings: ModelSettings) -> Assembly:
        if not (self.properties or self.model):
            raise InputError("Model facies or porosity first, or import a grid with its properties.")
        # A model needs to know where its wells are, and not what they logged.
        wells = tuple(
            replace(well, logs=(), trajectory=well.path) if well.logs and not well.doubt else well
            for well in self.wells
        )
        return Assembly(self.model, tuple(parts_of(self.properties)), self.grid, settings, wells)


class Assembling(Engine[AssemblyInputs, ModelSettings, Assembly]):
    """Assemble each zone's results, the wells and the fluids into one reservoir model per realization."""

    title = "Model"
    inputs_type = AssemblyInputs
    settings_type = ModelSettings
    outputs = (Output("model", "Reservoir model", parent="model"), Output("fluids", "Fluids"))

    def numbers(self, inputs: AssemblyInputs, settings: ModelSettings) -> Sequence[int]:
        return inputs.assembly(settings).numbers

    def hints(self, inputs: AssemblyInputs, settings: ModelSettings) -> Hints:
        return inputs.assembly(settings).hints()

    def prepare(
        self, inputs: AssemblyInputs, settings: ModelSettings, rng: np.random.Generator, context: Context
    ) -> Assembly:
        return inputs.assembly(settings)

    def realize(self, prepared: Assembly, number: int, rng: np.random.Generator, context: Context) -> Items:
        return {"model": prepared.model(number)}

    def summarise(self, prepared: Assembly, results: Mapping[str, Ensemble[Any]], context: Context) -> Items:
        first = results["model"][0] if "model" in results else prepared.model(prepared.numbers[0])
        for caution in prepared.cautions(first):
            context.warn(caution)
        return {"fluids": fluid_card(first)}


@dataclass(frozen=True, kw_only=True)
class ZoneInputs:
    parts: tuple[Ensemble[Property], ...] = source("The result of each zone's run.", title="Zone results")


class CombineZones(Engine[ZoneInputs, Settings, ZoneInputs]):
    """Join one property's results in several zones. A lone property serves every realization."""

    title = "Zones"
    inputs_type = ZoneInputs
    settings_type = Settings
    outputs = (Output("combined", "", "out"),)

    def numbers(self, inputs: ZoneInputs, settings: Settings) -> Sequence[int]:
        return shared_numbers(inputs.parts)

    def prepare(self, inputs: ZoneInputs, settings: Settings, rng: np.random.Generator, context: Context) -> ZoneInputs:
        if len(inputs.parts) < 2:
            raise InputError("Choose the results of at least two zones.")
        return inputs

    def realize(self, prepared: ZoneInputs, number: int, rng: np.random.Generator, context: Context) -> Items:
        return {"combined": join_zones([part.matching(number) for part in prepared.parts])}
