"""History matching as an engine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...core import Context, Engine, Ensemble, Hints, InputError, Items, Output
from ..reservoir import Assembly
from .cells import Cells
from .changes import changes
from .declarations import HistoryInputs, HistorySettings
from .drawn import DrawnValues, StudyMembers, draw_table
from .forward import Members
from .matching import FEWEST_MEMBERS, GOOD_MISFIT, Match
from .moving import move_lobes
from .origins import LobeZone, Origins
from .report import misfit_table, score_card
from .setting_up import set_up

# With fewer realizations, chance correlations take much of the spread.
_ENOUGH_MEMBERS = 30
_PRIOR_SIMULATED, _LOBES_MOVED = 0.2, 0.95


class Prepared(NamedTuple):
    """``matched`` are the models but for the moves of their ``lobes``. ``redrawn`` are those of a study."""

    inputs: HistoryInputs
    settings: HistorySettings
    match: Match
    prior: Members
    matched: Members
    redrawn: StudyMembers | None
    lobes: tuple[LobeZone, ...]


class HistoryMatch(Engine[HistoryInputs, HistorySettings, Prepared]):
    """Change an ensemble of models until it produces the observed rates and pressures. The wells' cells stay exact.

    In a project the runner gives it the ``origins`` of the models. Without them it can change only the cells.
    """

    title = "History match"
    inputs_type = HistoryInputs
    settings_type = HistorySettings
    couples_realizations = True
    outputs = (
        Output("scores", "Match"),
        Output("model", "Matched model", parent="model"),
        Output("permeability", "Matched permeability", "permeability-out", parent="permeability", internal=True),
        Output("porosity", "Matched porosity", "porosity-out", parent="porosity", internal=True),
        Output("production", "Matched production", "production-out", internal=True),
        Output("prior_production", "Prior production"),
        Output("misfits", "Misfits", "out"),
        Output("permeability_change", "Change in permeability", "change-out"),
        Output("porosity_change", "Change in porosity"),
        Output("spread", "Spread kept"),
    )

    def __init__(self, origins: Origins | None = None) -> None:
        self._study, self._lobes = origins or Origins()
        self.prepared_at = 0.1 if self._lobes else 0.9

    def numbers(self, inputs: HistoryInputs, settings: HistorySettings) -> Sequence[int]:
        return self._study.numbers if self._study else Assembly.of(inputs, settings).numbers

    def hints(self, inputs: HistoryInputs, settings: HistorySettings) -> Hints:
        assembly = Assembly.of(inputs, settings)
        hints, model = assembly.hints(), assembly.as_typed
        context, cautions = Context.collecting()
        set_up(assembly, model, inputs.observations, settings, context)
        hidden = {
            "keep_facies": "FACIES" not in model.properties,
            "moves": settings.adjust not in (None, "lobes"),
            "vertical_ratio": model.schedule is not None or "PERMZ" in model.properties,
            "oil_viscosity": bool(model.fluids.tables),
        }
        unused = hints.unused | {name for name, is_hidden in hidden.items() if is_hidden}
        return replace(hints, unused=unused, cautions=(*hints.cautions, *cautions))

    def prepare(
        self, inputs: HistoryInputs, settings: HistorySettings, rng: np.random.Generator, context: Context
    ) -> Prepared:
        assembly, numbers = Assembly.of(inputs, settings), tuple(self.numbers(inputs, settings))
        drawn = DrawnValues.of(self._study, assembly) if self._study else None
        redrawn = drawn.as_drawn() if drawn else None
        prior = redrawn or assembly
        first = prior.model(numbers[0])
        for caution in assembly.cautions(first):
            context.warn(caution)
        observations, forward = set_up(assembly, first, inputs.observations, settings, context)
        lobes, by_draws = self._routes(settings, len(numbers), context)
        cells = None if by_draws else _cells(prior, numbers, lobes, settings, context)
        if not (cells or lobes or by_draws):
            raise InputError(
                "The realizations have the same permeability, porosity and net-to-gross, so nothing can be matched. "
                "Choose an ensemble of them (--permeability FILE)."
            )
        match = Match.begin(prior, numbers, observations, forward, settings, context.part(0, _PRIOR_SIMULATED))
        rest = context.part(_PRIOR_SIMULATED, 1)
        if drawn and by_draws:
            redrawn, rest = match.assimilate(drawn, settings.updates, rng, rest.part(0, 0.6)), rest.part(0.6, 1)
            if settings.adjust is None and match.course[-1] > GOOD_MISFIT:
                cells = _cells(redrawn, tuple(match.predicted), (), settings, context)
        matched = match.assimilate(cells, settings.updates, rng, rest) if cells else redrawn or prior
        return Prepared(inputs, settings, match, prior, matched, redrawn, lobes)

    def _routes(self, settings: HistorySettings, count: int, context: Context) -> tuple[tuple[LobeZone, ...], bool]:
        """The zones whose lobes are moved, and whether a study's values are drawn anew."""
        has_draws = bool(self._study and self._study.scores.size)
        if settings.adjust == "lobes" and not self._lobes:
            raise InputError(
                "Lobes can be moved only in a project, where the permeability is that of a run of Lobes with direct "
                "conditioning, one grid and no uncertain setting. Choose such a model, or adjust the cells."
            )
        if settings.adjust == "draws" and not has_draws:
            raise InputError(
                "The Model is not that of a study with uncertain numbers. Choose one, or adjust the cells."
            )
        if not self._lobes:
            _require_members(count, context)
        return self._lobes, has_draws and settings.adjust != "cells"

    def realize(self, prepared: Prepared, number: int, rng: np.random.Generator, context: Context) -> Items:
        match = prepared.match
        if number in match.errors:
            raise InputError(match.errors[number])
        for draw in prepared.redrawn.draws(number) if prepared.redrawn else ():
            context.listener(draw)
        model, production = prepared.matched.model(number), match.latest[number]
        if prepared.lobes:
            moving, context = context.part(0, _LOBES_MOVED), context.part(_LOBES_MOVED, 1)
            model = move_lobes(model, number, prepared.lobes, match, prepared.settings.moves, rng, moving)
            production = match.forward.run(model, context, whole=True)
        return {
            "model": model,
            "permeability": model.properties["PERMX"],
            "porosity": model.properties["PORO"],
            "production": production,
            "prior_production": match.prior[number],
            "misfits": misfit_table(match.target, match.prior[number], production),
        }

    def summarise(self, prepared: Prepared, results: Mapping[str, Ensemble[Any]], context: Context) -> Items:
        match, production = prepared.match, results["production"]
        changed = changes(prepared.prior, results["permeability"], results["porosity"], context)
        first = match.forward.ready(prepared.prior.model(production.numbers[0]))
        card = score_card(match, production, prepared.inputs.observations, first, changed, context)
        card = replace(card, notes=(*card.notes, _what_changed(prepared)))
        if self._study and _has_new_draws(prepared) and any(self._study.draws.values()):
            card = replace(card, tables=(*card.tables, draw_table(self._study, production)))
        return {"scores": card, **changed}


def _cells(
    prior: Members, numbers: tuple[int, ...], lobes: Sequence[LobeZone], settings: HistorySettings, context: Context
) -> Cells | None:
    """Those outside the lobes' zones, if any differ between the realizations."""
    if lobes and settings.adjust == "lobes":
        return None
    cells = Cells.of(prior, numbers, settings.keep_facies, [zone.layers for zone in lobes], context)
    if not cells.fields:
        return None
    if lobes and len(numbers) < FEWEST_MEMBERS:
        context.warn(
            f"Only the lobes are moved. Matching the other zones takes at least {FEWEST_MEMBERS} realizations."
        )
        return None
    if lobes:
        _require_members(len(numbers), context)
    return cells


def _require_members(count: int, context: Context) -> None:
    if count < FEWEST_MEMBERS:
        raise InputError(
            f"A history match learns from how realizations differ, and needs at least {FEWEST_MEMBERS}, not {count}. "
            "Choose an ensemble (--permeability FILE), best of 50 or more."
        )
    if count < _ENOUGH_MEMBERS:
        context.warn(f"With only {count} realizations the matched range will be too narrow. Use 50 or more.")


def _has_new_draws(prepared: Prepared) -> bool:
    return prepared.redrawn is not None and prepared.redrawn is not prepared.prior


def _what_changed(prepared: Prepared) -> str:
    parts = ["the study's drawn values"] * _has_new_draws(prepared)
    if isinstance(cells := prepared.matched, Cells):
        parts.append(
            f"{', '.join(field.keyword for field in cells.fields)} in the cells{' of each facies' * bool(cells.facies)}"
        )
    return f"Adjusted: {'; '.join(parts + ['the lobes'] * bool(prepared.lobes))}."
