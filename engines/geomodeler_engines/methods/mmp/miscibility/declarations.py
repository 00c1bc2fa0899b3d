"""The inputs and settings of the miscibility engine."""

from dataclasses import dataclass

from ....core import POROSITY, Ensemble, Grid, InputError, Model, Property, ReservoirModel, setting, source
from ...reservoir import Assembly, ModelSettings
from ...reservoir.assembly import Part, parts_of
from ..declarations import MethodSettings, TunedFluidInputs


@dataclass(frozen=True, kw_only=True)
class MiscibilityInputs(TunedFluidInputs):
    reservoir: Ensemble[ReservoirModel] | None = source(
        "A reservoir model or a deck, for its grid and pore volume. With an ensemble, each realization draws its MMP.",
        default=None,
        title="Reservoir model",
    )
    grid: Grid | None = source("The grid, if there is no model; by default that of the properties.", default=None)
    porosity: Ensemble[Property] | None = source(
        "Porosity, in place of the model's. Without any, volumes are bulk volumes.",
        default=None,
        quantities=POROSITY,
        advanced=True,
    )
    ntg: Ensemble[Property] | None = source(
        "Net-to-gross, in place of the model's.", default=None, title="NTG", quantities=("NTG",), advanced=True
    )
    others: tuple[Ensemble[Property], ...] = source(
        "Further properties, such as each zone's porosity.", default=(), title="Other properties", advanced=True
    )
    pressure: Property | None = source(
        "Pressure per cell, in place of a gradient.", default=None, quantities=("PRESSURE",), advanced=True
    )
    temperature: Property | None = source(
        "Temperature per cell, in place of a gradient.", default=None, quantities=("TEMP",), advanced=True
    )
    model: Model | None = source(
        "A trained MMP model, used if it validated better.", default=None, title="MMP model", role="mmp", advanced=True
    )

    def assembly(self) -> Assembly:
        per_cell = {"PRESSURE": self.pressure, "TEMP": self.temperature}
        named = {"PORO": self.porosity, "NTG": self.ntg}
        named |= {keyword: Ensemble.of([each]) for keyword, each in per_cell.items() if each}
        parts = (*(Part(keyword, each) for keyword, each in named.items() if each), *parts_of(self.others))
        base = self.reservoir
        if not (base or parts):
            if self.grid is None:
                raise InputError("Miscibility needs a grid, a reservoir model, or a property on a grid.")
            base = Ensemble.of([ReservoirModel("The grid", self.grid, {})])
        return Assembly(base, parts, self.grid, ModelSettings())


class MiscibilitySettings(MethodSettings):
    fluid: str | None = setting(None, "The name of the fluid in the reservoir; by default the first.")
    datum_depth: float | None = setting(
        None, "Where the gradients start; by default the fluid's depth, or else mid-grid.", unit="m"
    )
    datum_pressure: float | None = setting(
        None, "By default the fluid's reservoir pressure, or else the model's.", unit="MPa", gt=0, le=300
    )
    pressure_gradient: float = setting(7.5, "Of the reservoir fluid; oil is about 7.5.", unit="MPa/km", ge=0, le=30)
    datum_temperature: float | None = setting(None, "By default the fluid's temperature.", unit="degC", ge=5, le=250)
    temperature_gradient: float = setting(30.0, "Geothermal gradient.", unit="degC/km", ge=0, le=200)
    realizations: int | None = setting(
        None,
        "How many MMPs to draw from the band. By default one for each realization of the inputs; "
        "a single model gets the recommended MMP.",
        ge=1,
        le=10_000,
    )
