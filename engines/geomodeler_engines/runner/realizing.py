"""Making an ensemble's realizations. One that fails does not stop the others."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..core import AnyEngine, Cancelled, Context, Draw, Grid, InputError, Items, Realization, explain
from ..core.arrays import free_memory
from ..core.context import News
from ..core.pool import spread
from .structure import structural_draws

# If so many fail before any succeeds, the fault lies with the run and not with a realization.
_FAILURES_AT_FIRST = 3
# Beyond any realization's number.
_SAMPLING, _WEIGHING = 2**31, 2**31 + 1


@dataclass(frozen=True)
class Streams:
    """A run's random numbers. Each engine and zone has its own, so that steps run with one seed are independent."""

    seed: int
    engine: str
    zone: str = ""

    def of(self, number: int) -> np.random.Generator:
        """The generator of realization ``number``; 0 is that of ``prepare``."""
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. It must be 0 or more.")
        step = f"{self.engine}/{self.zone}".encode()
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(number, *step)))

    def for_sampling(self, mark: str) -> np.random.Generator:
        """The ``mark`` sets apart runs of one engine in one zone."""
        return replace(self, zone=self.zone + mark).of(_SAMPLING)

    def for_weighing(self) -> np.random.Generator:
        return self.of(_WEIGHING)


class Maker(Protocol):
    """What every worker needs. It is shared by threads, and pickled for a cluster."""

    def make(self, number: int, records: list[Realization], context: Context) -> Items:
        """One realization. What it draws is added to ``records`` on the way, so that it is known if it fails."""

    def bytes_each(self) -> int:
        """The memory that making one realization takes."""


class Work(NamedTuple):
    """A prepared engine. ``step`` names the run in its realizations' draws."""

    engine: AnyEngine
    prepared: Any
    streams: Streams
    step: str

    def make(self, number: int, records: list[Realization], context: Context) -> Items:
        draws: list[Draw] = []

        def listen(news: News) -> None:
            draws.append(replace(news, step=self.step)) if isinstance(news, Draw) else context.listener(news)

        try:
            items = self.engine.realize(
                self.prepared, number, self.streams.of(number), replace(context, listener=listen)
            )
        finally:
            records.append(Realization(tuple(draws)))
        if isinstance(grid := items.get(self.engine.outputs[0].name), Grid):
            records[:] = [structural_draws(Realization.joined(records), grid, self.step)]
        return {name: item for name, item in items.items() if context.wants(name)}

    def bytes_each(self) -> int:
        return self.engine.realization_bytes(self.prepared)


class Outcome(NamedTuple):
    items: Items
    record: Realization
    error: Exception | None = None


def realize_all(
    maker: Maker, numbers: Sequence[int], context: Context, *, any_made: bool = False
) -> Generator[tuple[int, Outcome], None, None]:
    """Yield realizations as they finish. If none can be made, nor was before, the first one's error is raised."""
    affordable = max(1, free_memory() // 2 // max(1, maker.bytes_each()))
    context = replace(context, workers=min(context.workers, affordable))
    held: dict[int, Outcome] = {}
    with closing(
        spread(_realize, maker, numbers, context, lambda done: f"{done} of {len(numbers)} realizations")
    ) as made:
        for number, outcome in made:
            held[number] = outcome
            any_made |= outcome.error is None
            if any_made:
                yield from held.items()
                held.clear()
            elif len(held) == min(_FAILURES_AT_FIRST, len(numbers)):
                raise held[min(held)].error or InputError("No realization could be made.")


def _realize(maker: Maker, number: int, context: Context) -> Outcome:
    """One realization, on any worker. A full disk or memory would fail the others too, so it stops the run."""
    records: list[Realization] = []
    try:
        items = maker.make(number, records, context)
    except (Cancelled, OSError, MemoryError):
        raise
    except Exception as error:
        return Outcome({}, replace(Realization.joined(records), error=explain(error)), error)
    return Outcome(items, Realization.joined(records))
