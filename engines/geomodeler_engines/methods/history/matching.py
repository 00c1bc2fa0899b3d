"""The rounds of a match: simulate every realization, update them all, and so again."""

from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import numpy as np

from ...core import Array, Context, InputError, ReservoirModel, TimeSeries
from ..reservoir import with_properties
from .declarations import HistorySettings
from .drift import Drift
from .forward import Forward, Members, Outcomes, run_all
from .misfit import Drive, Target
from .observations import Observations
from .smoother import Update, inflations

FEWEST_MEMBERS = 5
_USUAL_UPDATES, _MOST_FURTHER_UPDATES = 4, 4
# Further updates are made while the median misfit is above the first, and falls to the second share of the last.
GOOD_MISFIT, _PROGRESS = 1.0, 0.9

MembersT = TypeVar("MembersT", bound=Members, covariant=True)


class Parameters(Protocol[MembersT]):
    """What is changed. It has a row of values for each of the ``numbers``."""

    @property
    def numbers(self) -> tuple[int, ...]: ...

    def updated(self, update: Update) -> MembersT:
        """Apply the update to the values, and give the models that follow from them."""


@dataclass(eq=False)
class Match:
    """A match under way.

    Attributes:
        prior: By number, the production of each realization before the match, over the whole schedule.
        predicted: By number, the latest predictions of the realizations that still run. The others have ``errors``.
        latest: Their production, over the whole schedule once the planned updates are done.
        course: The median misfit of the prior, and after each update.
    """

    target: Target
    forward: Forward
    prior: dict[int, TimeSeries]
    predicted: dict[int, Array] = field(default_factory=dict)
    latest: dict[int, TimeSeries] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    course: list[float] = field(default_factory=list)

    @classmethod
    def begin(
        cls,
        members: Members,
        numbers: tuple[int, ...],
        observations: Observations,
        forward: Forward,
        settings: HistorySettings,
        context: Context,
    ) -> "Match":
        """Simulate the prior."""
        outcomes = run_all(members, numbers, forward, "Prior", context, whole=True)
        if not outcomes.production:
            raise InputError(next(iter(outcomes.errors.values())))
        runs, first = [*outcomes.production.values()], members.model(next(iter(outcomes.production)))
        if len(runs) == 1:
            runs.append(forward.run(_with_other_rock(first), context.part(1, 1), whole=True))
        predicted = np.array([observations.predicted(each) for each in runs])
        drive = Drive.of(runs, observations.end, Drift.of(forward.ready(first), runs, observations.end))
        match = cls(Target.of(observations, predicted, drive, settings, context), forward, outcomes.production)
        match._take(outcomes)
        return match

    def assimilate(
        self, parameters: Parameters[MembersT], updates: int | None, rng: np.random.Generator, context: Context
    ) -> MembersT:
        """Update the parameters so many times, or else as often as serves."""
        planned = inflations(updates or _USUAL_UPDATES).tolist()
        further = [] if updates else planned[-2:-1] * _MOST_FURTHER_UPDATES
        for done, inflation in enumerate([*planned, *further]):
            if done >= len(planned) and not GOOD_MISFIT < self.course[-1] < _PROGRESS * self.course[-2]:
                break
            members = parameters.updated(self._update(parameters.numbers, inflation, rng, context))
            part = context.part(*(_share(each, len(planned)) for each in (done, done + 1)))
            stage = f"Update {done + 1}, from a misfit of {self.course[-1]:.3g}"
            self._take(run_all(members, [*self.predicted], self.forward, stage, part, whole=done + 1 >= len(planned)))
        return members

    def _update(self, numbers: tuple[int, ...], inflation: float, rng: np.random.Generator, context: Context) -> Update:
        if len(self.predicted) < FEWEST_MEMBERS:
            raise InputError(f"Only {len(self.predicted)} realizations run. {next(iter(self.errors.values()), '')}")
        rows = np.array([numbers.index(number) for number in self.predicted])
        residuals = self.target.residuals(np.array([*self.predicted.values()]))
        return Update(rows, residuals, inflation, rng, context.check)

    def _take(self, outcomes: Outcomes) -> None:
        self.errors |= outcomes.errors
        if not outcomes.production:
            raise InputError(next(iter(outcomes.errors.values())))
        self.latest = outcomes.production
        self.predicted = {n: self.target.observations.predicted(each) for n, each in outcomes.production.items()}
        self.course.append(float(np.median(self.target.misfit(np.array([*self.predicted.values()])))))


def _with_other_rock(model: ReservoirModel) -> ReservoirModel:
    """Beside a lone realization, it shows which observations the rock has a say in."""
    own = model.properties["PERMX"]
    factors = np.exp(np.random.default_rng(0).standard_normal(own.values.shape, np.float32))
    return with_properties(model, {"PERMX": replace(own, values=own.values * factors)})


def _share(done: int, planned: int) -> float:
    """Of the work. The further updates, which may not come, have the last fifth."""
    return 0.8 * min(done / planned, 1) + 0.2 * max(done - planned, 0) / _MOST_FURTHER_UPDATES
