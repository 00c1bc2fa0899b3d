"""An engine's three phases: prepare, realize on the pool, and summarise."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from ..core import Context, Ensemble, Items, Realization
from ..core.context import Caution, News, Progress
from ..core.ensemble import shared_numbers
from ..geostats.hypercube import shares_by_number
from ..methods.uncertainty.report import analysis
from ..methods.uncertainty.sample import Sample
from .binding import bind_inputs
from .chain import Chain, stored_ensembles, warn_of_unshared
from .realizing import Maker, Work, realize_all
from .results import Results
from .scenarios import scenario_card
from .stage import Stage, titles_by_key

PREPARED, REALIZED = 0.05, 0.95
# Of a run that has uncertain values, but neither a count of its own nor ensembles to follow.
USUAL_DRAWS = 30


def execute(stage: Stage, results: Results, context: Context) -> None:
    if context.outputs is not None:
        internal = {each.name for each in stage.engine.outputs if each.internal}
        context = replace(context, outputs=context.outputs | internal)
    if stage.varies:
        _with_draws(stage, results, with_like_warnings_once(context))
    else:
        _as_given(stage, results, context)
    context.listener(Progress(1.0))


def _as_given(stage: Stage, results: Results, context: Context) -> None:
    engine, streams, inputs = stage.engine, stage.streams, bind_inputs(stage.engine, stage.inputs)
    if (numbers := engine.numbers(inputs, stage.settings)) is None:
        prepared = engine.prepare(inputs, stage.settings, streams.of(0), context)
        items = engine.realize(prepared, 1, streams.of(1), context)
        context.check()
        store(items, results, context)
        ensembles = {output: Ensemble.of([item]) for output, item in items.items()}
    else:
        prepared = engine.prepare(inputs, stage.settings, streams.of(0), context.part(0, engine.prepared_at))
        sources = [item for source, item in stage.candidates() if source.ensemble and isinstance(item, Ensemble)]

        def inherited(number: int) -> Realization:
            return Realization.joined([*(each.record(number) for each in sources), Realization(held=stage.held)])

        warn_of_unshared([stage], len(numbers), context)
        work = Work(engine, prepared, streams, stage.name)
        make_ensembles(work, numbers, results, context.part(engine.prepared_at, REALIZED), inherited)
        ensembles = results.ensembles()
    if context.outputs is None or context.outputs - ensembles.keys():
        store(summary(stage, prepared, ensembles, context.part(REALIZED, 1)), results, context)


def _with_draws(stage: Stage, results: Results, context: Context) -> None:
    numbers = _numbers(stage)
    shares = shares_by_number(numbers, list(titles_by_key([stage])), stage.for_sampling())
    chain = Chain({stage.name: stage}, numbers, shares, {stage.name: context.outputs}, stage.name, context)
    chain.begin(context.part(0, PREPARED))
    if card := scenario_card([chain.scenarios(stage)]):
        store({"scenarios": card}, results, context)
    make_ensembles(chain, numbers, results, context.part(PREPARED, REALIZED))
    ensembles = results.ensembles()
    if context.outputs is None or context.outputs - ensembles.keys():
        store(summary_of_step(chain, stage, ensembles, context.part(REALIZED, 1)), results, context)


def _numbers(stage: Stage) -> tuple[int, ...]:
    """As many realizations as were asked for, or else those of the ensembles among the inputs."""
    own = getattr(stage.settings, "realizations", None)
    count = own if isinstance(own, int) else stage.settings.sampling_settings.realizations
    if count is None and (ensembles := stored_ensembles([stage])):
        return shared_numbers(ensembles)
    return tuple(range(1, (count or USUAL_DRAWS) + 1))


def make_ensembles(
    maker: Maker,
    numbers: Sequence[int],
    results: Results,
    context: Context,
    inherited: Callable[[int], Realization] = lambda number: Realization(),
) -> None:
    """Make and store those of the realizations that are not there yet."""
    finished = results.finished()
    with closing(realize_all(maker, sorted(set(numbers) - finished), context, any_made=bool(finished))) as made:
        for number, (items, record, _) in made:
            if record.error:
                context.warn(f"Realization {number} failed, and is left out. {record.error}")
            results.append(number, items, Realization.joined([inherited(number), record]))


def summary(stage: Stage, prepared: Any, ensembles: Mapping[str, Ensemble[Any]], context: Context) -> Items:
    """The engine's own and, if it has totals, their analysis."""
    items, totals = stage.engine.summarise(prepared, ensembles, context), stage.engine.totals()
    if totals is None or not context.wants("range") or len(ensembles.get(totals.name, ())) < 2:
        return items
    return items | analysis(Sample.of(ensembles[totals.name]))


def summary_of_step(chain: Chain, stage: Stage, ensembles: Mapping[str, Ensemble[Any]], context: Context) -> Items:
    """The engine as prepared for the first realization sums up all, or that one if it knows only single results."""
    first = chain.first(stage.name)
    if not chain.realizes(stage):
        ensembles = {output: Ensemble.of([item]) for output, item in first.items.items()}
    return summary(stage, first.work.prepared, ensembles, context)


def with_like_warnings_once(context: Context) -> Context:
    """Warnings that differ only in their numbers, as drawn values make them, are passed on once."""
    heard: set[str] = set()

    def listen(news: News) -> None:
        if isinstance(news, Caution):
            if (wording := re.sub(r"[-\d.,]+", "", news.message)) in heard:
                return
            heard.add(wording)
        context.listener(news)

    return replace(context, listener=listen)


def store(items: Items, results: Results, context: Context) -> None:
    for output in filter(context.wants, items):
        results.store(output, items[output])
