"""Steps that feed one another, made realization by realization with their uncertain values drawn anew.

A run with uncertain values is a chain of one step. Preparing an engine can cost more than a realization, so it is
done once for all realizations that took the same choices, and anew only for those that drew a number or an item.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from ..core import Choices, Context, Ensemble, Grid, GridSettings, InputError, Items, Realization, Source
from ..core.context import Band, Caution, News, Progress
from ..core.ensemble import shared_numbers
from ..core.uncertain import pick
from .binding import Link
from .memo import Memo
from .realizing import Work
from .scenarios import Scenarios
from .stage import Stage, Variable
from .structure import alike, carried_to, structural_draws, varies_in_structure
from .turn import Feed, Given, Made, Turn, Variant, Walk


@dataclass(eq=False)
class Chain:
    """It is shared by threads. A cluster's workers get it without what it has prepared, and prepare their own.

    Attributes:
        shares: By realization and variable, where in its distribution each value is drawn.
        kept: By step, the outputs that a realization returns; None for all.
        main: The step whose outputs go by their own names. The others' go by ``STEP/OUTPUT``.
        rewrite: Given a step and one of its input items, returns the item to use instead.
    """

    stages: Mapping[str, Stage]
    numbers: tuple[int, ...]
    shares: Mapping[int, Mapping[str, float]]
    kept: Mapping[str, frozenset[str] | None]
    main: str
    context: Context
    rewrite: Callable[[Stage, Any], Any] | None = None
    _memo: Memo = field(default_factory=Memo)
    _walks: dict[int, Walk] = field(default_factory=dict)

    def begin(self, context: Context) -> None:
        """Make the first realization, on which the engines are prepared. A fault of the recipe shows here."""
        warn_of_unshared(self.stages.values(), len(self.numbers), context)
        if _stored(self.stages.values())[1] and (count := len(self._stored_numbers)) < len(self.numbers):
            context.warn(f"The {count} stored realizations are used again, so their part of the range rests on so few.")
        walk = Walk(self.numbers[0], context)
        for name in self.stages:
            self._made(name, walk)

    def make(self, number: int, records: list[Realization], context: Context) -> Items:
        walk = self._walks[number] = Walk(number, context, records)
        try:
            made = {name: self._made(name, walk) for name in self.kept}
        finally:
            del self._walks[number]
        records[:] = [each.record for each in made.values()]
        return {
            self.key(name, output): item
            for name, outputs in self.kept.items()
            for output, item in made[name].items.items()
            if outputs is None or output in outputs
        }

    def key(self, step: str, output: str) -> str:
        return output if step == self.main else f"{step}/{output}"

    def bytes_each(self) -> int:
        return max(self.first(name).work.bytes_each() for name in self.stages)

    def first(self, name: str) -> Made:
        """A step's results for the first realization, which are kept."""
        return self._made(name, self._walk(self.numbers[0]))

    def realizes(self, stage: Stage) -> bool:
        """Whether the engine makes realizations by itself, rather than one result."""

        def find_out() -> bool:
            turn = self._typical_turn(stage, {})
            return stage.engine.numbers(turn.inputs(), turn.settings) is not None

        return self._memo.get(("realizes", stage.name), find_out)

    def scenarios(self, stage: Stage) -> Scenarios:
        def log_likelihood(values: Mapping[Variable, Any]) -> float | None:
            if not stage.settings.sampling_settings.weigh_scenarios:
                return None
            turn, unheard = self._typical_turn(stage, values), replace(self.context, listener=lambda news: None)
            return stage.engine.log_likelihood(turn.inputs(), turn.settings, stage.streams.for_weighing(), unheard)

        return self._memo.get(("scenarios", stage.name), lambda: Scenarios.weighed(stage.variables, log_likelihood))

    def _typical_turn(self, stage: Stage, values: Mapping[Variable, Any]) -> Turn:
        return self._turn(stage, values, Realization(), self._walk(self.numbers[0]))

    def _walk(self, number: int) -> Walk:
        """That realization if it is under way, or else one to make it again, unheard."""
        return self._walks.get(number) or Walk(number, replace(self.context, listener=lambda news: None))

    def _made(self, name: str, walk: Walk) -> Made:
        memo = self._memo if walk.number == self.numbers[0] else walk.memo
        return memo.get(("made", name), lambda: self._make(self.stages[name], walk))

    def _make(self, stage: Stage, walk: Walk) -> Made:
        values, variant = self._draw(stage, walk.number)
        own = Realization(tuple(variable.draw(value) for variable, value in values.items()), held=stage.held)
        walk.records.append(own)
        turn = self._turn(stage, values, own, walk)
        if self.realizes(stage):
            return self._realize(turn, variant, walk)
        variants = (variant, *(each.variant for each in turn.given))
        if None in variants:
            return turn.perform(None)
        return self._memo.get(("result", stage.name, variants), lambda: turn.perform(variants))

    def _draw(self, stage: Stage, number: int) -> tuple[dict[Variable, Any], Variant]:
        shares, values = self.shares[number], {}
        places = self.scenarios(stage).pick(shares)
        for variable in stage.variables:
            if isinstance(choices := variable.uncertain, Choices):
                place = places.setdefault(variable, pick(choices.weights, shares[variable.key]))
                values[variable] = choices.options[place]
            else:
                values[variable] = variable.at(shares[variable.key])
        return values, tuple(places.values()) if len(places) == len(values) else None

    def _turn(self, stage: Stage, values: Mapping[Variable, Any], own: Realization, walk: Walk) -> Turn:
        given = []
        for name, origins in stage.inputs_with(values).items():
            source = stage.sources[name]
            for origin in origins:
                if source.once:
                    each = Given(source, origin, self._first_item(source, origin))
                else:
                    each = self._fetch(source, origin, walk)
                given.append(each._replace(item=self.rewrite(stage, each.item)) if self.rewrite else each)
        record = Realization.joined([*(each.record for each in given), own])
        settings = stage.settings_with(values, len(self.numbers))
        return Turn(stage, settings, tuple(given), record, self._context_of(stage, walk))

    def _realize(self, turn: Turn, variant: Variant, walk: Walk) -> Made:
        items = [self._stand_in(turn.stage, each) for each in turn.given]
        if variant is None or any(item is None for item in items):
            items = [each.item for each in turn.given]
            work = self._prepare(turn, items)
        else:
            key = ("prepared", turn.stage.name, variant, *(each.variant for each in turn.given))
            work = self._memo.get(key, lambda: self._prepare(turn, items))
        records = [turn.record]
        results = work.make(walk.number, records, turn.context)
        for each, item in zip(turn.given, items, strict=True):
            if isinstance(item, Grid) and item is not each.item:
                results = {name: carried_to(result, each.item) for name, result in results.items()}
        return Made(results, Realization.joined(records), None, work)

    def _stand_in(self, stage: Stage, given: Given) -> Any:
        """The item on which the engine can be prepared for all realizations like this one; None if there is none.

        An engine that fills a grid sees only its flattened cells, so any realization of the structure serves.
        """
        source, origin = given.source, given.origin
        if given.variant is not None or (source.ensemble and not isinstance(origin, Link)):
            return given.item
        if not (source.ensemble or (source.kind == "grid" and isinstance(stage.settings, GridSettings))):
            return None
        first = self._first_item(source, origin)
        return first if alike(first, given.item) else None

    def _prepare(self, turn: Turn, items: list[Any]) -> Work:
        feeds = {
            place: Feed(partial(self._load, each.source, each.origin), each, items[place])
            for place, each in enumerate(turn.given)
            if each.source.ensemble
        }
        whole = [Ensemble(self.numbers, feeds[place]) if place in feeds else item for place, item in enumerate(items)]
        work = turn.prepare(whole)
        for feed in feeds.values():
            feed.open()
        return work

    def _load(self, source: Source, origin: Any, number: int) -> Any:
        return self._fetch(source, origin, self._walk(number)).item

    def _first_item(self, source: Source, origin: Any) -> Any:
        if source.once and isinstance(origin, Ensemble):
            return self._memo.get(("lone", id(origin)), lambda: origin[0])
        return self._memo.get(("first", id(origin)), lambda: self._load(source, origin, self.numbers[0]))

    def _fetch(self, source: Source, origin: Any, walk: Walk) -> Given:
        if isinstance(origin, Link):
            made = self._made(origin.step, walk)
            if origin.output not in made.items:
                raise InputError(f"{origin.step} makes no {origin.output} here. Take {source.title} from elsewhere.")
            walk.records.append(made.record)
            return Given(source, origin, made.items[origin.output], made.record, made.variant)
        if not isinstance(origin, Ensemble):
            return Given(source, origin, origin)
        if len(origin) == 1:
            member = self._memo.get(("lone", id(origin)), lambda: origin[0])
            return Given(source, origin, member, Realization(held=origin.record(1).held))
        number = _cycled(walk.number, self._stored_numbers)
        if source.kind == "grid":
            number = _cycled(number, origin.numbers)
        member, record = walk.memo.get(id(origin), lambda: origin.load(number)), origin.record(number)
        if isinstance(member, Grid) and not varies_in_structure(record):
            record = structural_draws(record, member, "Grid")
        return Given(source, origin, member, record, None)

    @cached_property
    def _stored_numbers(self) -> tuple[int, ...]:
        """Stored ensembles go through these together, and start again where the chain has more realizations."""
        return shared_numbers(stored_ensembles(self.stages.values()))

    def _context_of(self, stage: Stage, walk: Walk) -> Context:
        """Previews and checkpoints are not passed on."""
        place, count = list(self.stages).index(stage.name), len(self.stages)
        part = walk.context.part(place / count, (place + 1) / count)

        def listen(news: News) -> None:
            if isinstance(news, Caution) and count > 1:
                part.warn(f"{stage.name}: {news.message}")
            elif isinstance(news, Progress | Caution) or (isinstance(news, Band) and count == 1):
                part.listener(news)

        shares = tuple(self.shares[walk.number][key] for key in stage.sampled)
        return replace(part, listener=listen, outputs=self._needed[stage.name], kept={}, scheduler="", shares=shares)

    @cached_property
    def _needed(self) -> dict[str, frozenset[str] | None]:
        links = [item for stage in self.stages.values() for _, item in stage.candidates() if isinstance(item, Link)]
        needed: dict[str, frozenset[str] | None] = {}
        for name in self.stages:
            kept = self.kept.get(name, frozenset())
            needed[name] = None if kept is None else kept | {link.output for link in links if link.step == name}
        return needed


def _cycled(number: int, stored: tuple[int, ...]) -> int:
    return number if number in stored else stored[(number - 1) % len(stored)]


def stored_ensembles(stages: Iterable[Stage]) -> list[Ensemble[Any]]:
    """Those among the steps' inputs that go realization by realization. Grids count only where there are no others."""
    grids, others = _stored(stages)
    return others or grids


def _stored(stages: Iterable[Stage]) -> tuple[list[Ensemble[Any]], list[Ensemble[Any]]]:
    """The ensembles of grids, and the others."""
    given = [(source, item) for stage in stages for source, item in stage.candidates() if not source.once]
    several = [(source.kind == "grid", item) for source, item in given if isinstance(item, Ensemble) and len(item) > 1]
    return [item for is_grid, item in several if is_grid], [item for is_grid, item in several if not is_grid]


def warn_of_unshared(stages: Iterable[Stage], count: int, context: Context) -> None:
    """Where a run of so many realizations leaves stored ones out, for want of partners."""
    grids, others = _stored(stages)
    if others and (shared := len(shared_numbers(others))) <= count and shared < max(map(len, grids + others)):
        context.warn(f"Only {shared} realizations exist in every input, so only they are used.")
