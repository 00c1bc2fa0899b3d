"""The errors of the data, and how far predictions lie from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core import Array, Context, InputError, TimeSeries, quantity_of
from ...core.time_series import FIELD
from .curves import readings
from .declarations import HistorySettings
from .drift import Drift
from .observations import Observations, Record

# Beside its own share, a rate has an error of this part of that share of the wells' mean rate: 3% beside 8%.
_OF_THE_MEAN = 3 / 8
# The error of a water cut over that of a rate: 0.05 beside 8%.
_OF_WATER_CUT = 5 / 8
# That of a pressure, as a share of the drop that drives the well; and the least, in bar.
_OF_PRESSURE_DROP, _LEAST_PRESSURE_ERROR = 0.06, 0.1
# No drop is taken as less than this share of the range of all wells' pressures.
_LEAST_DROP = 0.1
# A record's scatter is measured if it has so many data.
_FEWEST_FOR_SCATTER = 8
# In errors. The rock has no say in a record that differs by less between the realizations.
_NO_SPREAD = 0.05
# In errors. A control that misses its observations by more is reported.
_MISSED_CONTROL = 2.0


class Drive(NamedTuple):
    """What drives the flow in the prior's history, in bar.

    Attributes:
        injecting: The injectors' mean pressure, and ``producing`` that of the producers; NaN if there are none.
        span: The range of all wells' pressures.
        drift: How their level wanders, where no well holds it.
    """

    injectors: frozenset[str]
    injecting: float
    producing: float
    span: float
    drift: Drift | None

    @classmethod
    def of(cls, runs: Iterable[TimeSeries], end: float, drift: Drift | None = None) -> "Drive":
        """That of the median run."""
        injectors, measures = set[str](), []
        for run in runs:
            pressures, injected = (readings(run, key) for key in ("WBHP", "WWIR"))
            injectors |= set(run.wells[injected > 0].tolist())
            if (rows := ~np.isnan(pressures) & (run.days <= max(end + 1, run.days.min()))).any():
                bars, injects = pressures[rows], np.isin(run.wells[rows], [*injectors])
                means = (bars[kind].mean() if kind.any() else np.nan for kind in (injects, ~injects))
                measures.append((*means, np.ptp(bars)))
        injecting, producing, span = np.median(measures or [(np.nan, np.nan, 0)], axis=0).tolist()
        return cls(frozenset(injectors), injecting, producing, span, drift)

    def drops(self, well: str, pressures: Array) -> Array:
        """From a well to those of the other kind; or, without any, the whole range."""
        opposite = self.producing if well in self.injectors else self.injecting
        if self.drift:
            # The prior's level and its range in time are then no guide.
            return np.full(len(pressures), np.nan_to_num(abs(self.injecting - self.producing), nan=self.span))
        return np.maximum(np.nan_to_num(np.abs(pressures - opposite), nan=self.span), _LEAST_DROP * self.span)


@dataclass(frozen=True, eq=False)
class Target:
    """The observations with their standard deviations.

    Only the data that are ``used`` count. The others are not simulated, or are set by the wells' controls.
    ``shared`` has the places of pressures that drift together, each with their ``Drift.shared_part``.
    """

    observations: Observations
    errors: Array
    used: Array
    shared: tuple[tuple[Array, Array], ...]

    @classmethod
    def of(
        cls,
        observations: Observations,
        prior: Array,
        drive: Drive,
        settings: HistorySettings,
        context: Context,
    ) -> "Target":
        """``prior`` holds the realizations' predictions, ``(members, data)``."""
        simulated = ~np.isnan(prior).all(axis=0)
        middle = np.nanmedian(np.where(simulated, prior, observations.values), axis=0)
        errors = _errors(observations, middle, np.fmax.reduce(prior), drive, settings)
        spreads = np.nanmax(np.where(simulated, np.abs(prior - middle), 0), axis=0) / errors
        gaps = (middle - observations.values) / errors
        used = np.array(simulated)
        for place, record in enumerate(observations.records):
            own = observations.owners == place
            if spreads[own].max() < _NO_SPREAD and not _may_break_through(observations, own):
                used[own] = False
                if np.sqrt(np.mean(gaps[own] ** 2)) > _MISSED_CONTROL:
                    context.warn(
                        f"The {quantity_of(record.quantity).title.lower()} of {record.well} is the same in every "
                        "realization, and not that observed. It is left out: check the well's controls in the deck."
                    )
        if not (used & ~observations.held_back).any():
            raise InputError(
                "The realizations all give the same for what was observed, so there is nothing to match. "
                "Observe what the wells' controls leave free, such as water rates and pressures."
            )
        return cls(observations, errors, used, tuple(_shared(observations, errors, used, drive.drift, settings)))

    @property
    def matched(self) -> Array:
        return np.asarray(self.used & ~self.observations.held_back)

    @property
    def forecast(self) -> Array:
        return np.asarray(self.used & self.observations.held_back)

    def residuals(self, predicted: Array, data: Array | None = None) -> Array:
        """(predicted - observed) / error, along the last axis; by default for the data that are matched.

        A well that has died has no pressure. Its rates bear the misfit.
        """
        residuals = np.nan_to_num((predicted - self.observations.values) / self.errors)
        for places, part in self.shared:
            residuals[..., places] -= residuals[..., places] @ part @ part.T
        return np.asarray(residuals[..., self.matched if data is None else data])

    def misfit(self, predicted: Array, data: Array | None = None) -> Array:
        """The mean squared residual. That of the truth itself is about 1."""
        return np.asarray(np.mean(self.residuals(predicted, data) ** 2, axis=-1))


def _shared(
    observations: Observations, errors: Array, used: Array, drift: Drift | None, settings: HistorySettings
) -> Iterator[tuple[Array, Array]]:
    """What is held back stays apart from what is matched."""
    for period in (~observations.held_back, observations.held_back):
        places = np.flatnonzero(period & used & (observations.quantities == "WBHP"))
        if drift and places.size:
            yield places, drift.shared_part(observations.days[places], errors[places], settings.rate_error / 100)


def _may_break_through(observations: Observations, own: Array) -> bool:
    """No realization may have water in a producer that has it, or a matched one may bring it to one that has none."""
    producing = np.isin(observations.quantities, ("WOPR", "WLPR", "WOPT")) & (observations.values > 0)
    is_water = observations.quantities[own][0] in ("WWPR", "WWCT")
    well = observations.wells[own][0]
    return bool(is_water and (well in observations.wells[producing] or observations.values[own].any()))


def _errors(
    observations: Observations, middle: Array, highest: Array, drive: Drive, settings: HistorySettings
) -> Array:
    """A record that scatters about the ``middle`` prediction by more than its error has that scatter instead.

    A rate that was observed only as 0 takes its scale from the ``highest`` predictions.
    """
    values, share = observations.values, settings.rate_error / 100
    errors = np.empty(len(values))
    for place, record in enumerate(observations.records):
        own = observations.owners == place
        if record.quantity == "WBHP":
            usual = np.maximum(_OF_PRESSURE_DROP * drive.drops(record.well, values[own]), _LEAST_PRESSURE_ERROR)
            errors[own] = settings.pressure_error or usual
        elif record.quantity == "WWCT":
            errors[own] = _OF_WATER_CUT * share
        else:
            mean = _usual(observations, values, record) or _usual(observations, highest, record)
            errors[own] = share * (values[own] + _OF_THE_MEAN * mean)
        if not (record.quantity == "WBHP" and settings.pressure_error):
            errors[own] = np.maximum(errors[own], _scatter((values - middle)[own & ~observations.held_back]))
    return np.maximum(errors, 1e-6)


def _usual(observations: Observations, values: Array, record: Record) -> float:
    """The mean of a quantity where it is not 0, over the wells or for the field. Water goes by all the liquid."""
    alike = ((observations.wells == FIELD) == (record.well == FIELD)) & (values > 0) & ~observations.held_back

    def mean(quantity: str) -> float:
        chosen = values[alike & (observations.quantities == quantity)]
        return float(chosen.mean()) if chosen.size else 0.0

    return max(mean("WWPR") + mean("WOPR"), mean("WLPR")) if record.quantity == "WWPR" else mean(record.quantity)


def _scatter(residuals: Array) -> float:
    """The deviation of white noise, from the median second difference, which trends and steps leave alone."""
    if len(residuals) < _FEWEST_FOR_SCATTER:
        return 0.0
    return float(1.4826 * np.median(np.abs(np.diff(residuals, 2))) / np.sqrt(6))
