"""The pressure, the temperature and the volume of each cell of a reservoir model."""

from dataclasses import dataclass
from math import isnan

import numpy as np

from ....core import Array, BareGrid, Grid, InputError, Property, ReservoirModel, units
from ...reservoir import hydrocarbon_pore_volumes
from ..fluid import Fluid
from .declarations import MiscibilityInputs, MiscibilitySettings

PLAUSIBLE = {"MPa": (0.1, 300.0), "degC": (5.0, 250.0), "v/v": (0.0, 1.0)}


@dataclass(frozen=True)
class Gradients:
    """Pressure (MPa) and temperature (degC) at a ``depth`` (m), and their rise per km.

    A pressure of NaN stands for that at the datums of the model's own regions. ``per_cell`` are the keywords of the
    properties that take a gradient's place.
    """

    depth: float
    pressure: float
    pressure_gradient: float
    temperature: float
    temperature_gradient: float
    per_cell: tuple[str, ...]

    @classmethod
    def of(cls, inputs: MiscibilityInputs, settings: MiscibilitySettings, fluid: Fluid, grid: Grid) -> "Gradients":
        """All realizations share the datum, so that one whose structure lies deeper has more pressure."""
        given = {"PRESSURE": inputs.pressure, "TEMP": inputs.temperature}
        usual_depth = float(grid.bounds()[:, 2].mean()) if isnan(fluid.depth) else fluid.depth
        return cls(
            usual_depth if settings.datum_depth is None else settings.datum_depth,
            settings.datum_pressure or fluid.pressure,
            settings.pressure_gradient,
            settings.datum_temperature or fluid.temperature,
            settings.temperature_gradient,
            tuple(keyword for keyword, each in given.items() if each),
        )

    def pressures(self, model: ReservoirModel, depths: Array) -> Array:
        """In MPa, NaN in inactive cells."""
        if "PRESSURE" in self.per_cell or (isnan(self.pressure) and model.fluids.enumerated):
            return _given(model.properties["PRESSURE"], "MPa")
        datum, at_datum = (self.depth, self.pressure) if not isnan(self.pressure) else _datums_of(model)
        return _checked("The pressure", at_datum + self.pressure_gradient / 1000 * (depths - datum), "MPa", model.grid)

    def temperatures(self, model: ReservoirModel, depths: Array) -> Array:
        """In degC, NaN in inactive cells."""
        if "TEMP" in self.per_cell:
            return _given(model.properties["TEMP"], "degC")
        temperatures = self.temperature + self.temperature_gradient / 1000 * (depths - self.depth)
        return _checked("The temperature", temperatures, "degC", model.grid)


@dataclass(frozen=True)
class Cells:
    """A model with the ``pressure`` (MPa) and ``temperature`` (degC) of each cell, NaN where it is inactive."""

    model: ReservoirModel
    pressure: Array
    temperature: Array

    @classmethod
    def of(cls, model: ReservoirModel, gradients: Gradients) -> "Cells":
        if isinstance(model.grid, BareGrid):
            raise InputError("The values came without a grid, so their cells have no depth or size. Choose their grid.")
        for keyword in {"PORO", "NTG"} & model.properties.keys():
            _given(model.properties[keyword], "v/v")
        depths = model.grid.depths().astype(np.float32)
        return cls(model, gradients.pressures(model, depths), gradients.temperatures(model, depths))

    @property
    def volume_name(self) -> str:
        """What ``volumes`` amount to, with what the model has."""
        if "PORO" in self.model.properties:
            return "hydrocarbon pore volume" if self.model.fluids.in_place else "pore volume"
        return "net volume" if "NTG" in self.model.properties else "bulk volume"

    def volumes(self) -> Array:
        """Of each cell, in m3. Where the contacts are known, water does not count."""
        if "PORO" in self.model.properties and self.model.fluids.in_place:
            return hydrocarbon_pore_volumes(self.model)
        return self.model.pore_volumes()


def _datums_of(model: ReservoirModel) -> tuple[Array, Array]:
    """Each cell's datum and the pressure there, by its equilibration region."""
    regions = model.fluids.regions
    if not regions or any(region.datum_pressure is None for region in regions):
        raise InputError("The reservoir pressure is not known. Set the datum pressure, or choose a pressure property.")
    depths, pressures = np.array([region.reference for region in regions], np.float32).T
    indices = model.region_indices("EQLNUM", len(regions))
    return depths[indices], pressures[indices]


def _given(given: Property, unit: str) -> Array:
    if not given.unit and unit != "v/v":
        raise InputError(f"{given.name} has no unit. Import it with one, such as {unit}.")
    return _checked(given.name, units.convert(given.values, given.unit or unit, unit), unit, given.grid)


def _checked(name: str, values: Array, unit: str, grid: Grid) -> Array:
    """The values with inactive cells as NaN, if they are physically possible."""
    values = values if grid.active is None else np.where(grid.active, values, np.float32(np.nan))
    least, most, (low, high) = np.fmin.reduce(values, None), np.fmax.reduce(values, None), PLAUSIBLE[unit]
    if not low <= least <= most <= high:
        raise InputError(
            f"{name} runs from {least:.4g} to {most:.4g} {unit}, outside {low:g} to {high:g}. Check its unit."
        )
    return values
