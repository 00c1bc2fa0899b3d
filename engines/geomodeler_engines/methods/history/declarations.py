"""The inputs and settings of a history match."""

from dataclasses import dataclass
from typing import Literal

from ...core import TimeSeries, setting, source
from ..reservoir import ModelInputs, ModelSettings


@dataclass(frozen=True, kw_only=True)
class HistoryInputs(ModelInputs):
    observations: TimeSeries = source(
        "The wells' rates and bottom-hole pressures, by date or time.",
        role="observed",
        other_roles=("simulated",),
        once=True,
    )


class HistorySettings(ModelSettings):
    simulator: Literal["flood", "flow"] = setting(
        "flood", "The built-in flood of oil and water, or OPM Flow, which is slower and takes any deck."
    )
    adjust: Literal["cells", "lobes", "draws"] | None = setting(
        None, "What is changed. By default the lobes of a lobe model, the values that a study drew, and else the cells."
    )
    hold_back: float = setting(
        0.0, "The last share of the history is not matched, and scores the forecast.", unit="v/v", ge=0, le=0.9
    )
    rate_error: float = setting(
        8.0, "Standard deviation of an observed rate, as a share of it.", unit="%", ge=0.1, le=100
    )
    pressure_error: float | None = setting(
        None,
        "Standard deviation of an observed pressure; by default 6% of the drop from injectors to producers.",
        unit="bar",
        ge=0.001,
        le=1000,
    )
    updates: int | None = setting(
        None,
        "How often the ensemble is updated. By default 4 times, and up to 4 more while the misfit falls toward 1.",
        ge=1,
        le=32,
        advanced=True,
    )
    moves: int = setting(
        600,
        "How many moves of lobes are tried in a realization. Each takes a simulation.",
        ge=1,
        le=100_000,
        advanced=True,
    )
    keep_facies: bool = setting(
        True, "Change the values within each realization's facies, and never toward another's.", advanced=True
    )
    vertical_ratio: float = setting(
        0.1, "Vertical over horizontal permeability, without a deck.", title="Kv/Kh", ge=0, le=100, advanced=True
    )
    oil_viscosity: float = setting(2.0, "In the reservoir, without a deck.", unit="cP", ge=0.05, le=1e5, advanced=True)
