"""Predictions at wells that were left out, and how good they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...core import Array, Axis, Card, Chart, Context, InputError, Items, Series, Table
from ...geostats.kriging import krige
from ...geostats.lag_table import LagTable
from ...geostats.percentiles import CASES
from .charts import axis_of, scaled, some
from .plan import Plan, ZonePlan, make_plan
from .rocks import Rock
from .samples import Samples, Variable
from .simulation import covariance_of, ranks_of, residuals_of
from .variables import Request

_MOST_FOLDS = 30
_MODELS, _DRAWS_EACH = 20, 10
_NEAREST = 200


class _Predicted(NamedTuple):
    """At a variable's samples: ``cases`` ``(3, n)``, and the facies' mean in other wells. NaN where not predicted."""

    cases: Array
    plain: Array


def leave_wells_out(request: Request, rng: np.random.Generator, context: Context) -> Items:
    """Of more than 30 wells, several are left out at a time."""
    wells = np.unique(np.concatenate([each.samples.wells for each in request.variables]))
    folds = np.array_split(rng.permutation(wells), min(len(wells), _MOST_FOLDS))
    counts = [len(each.samples.values) for each in request.variables]
    predicted = [_Predicted(np.full((3, count), np.nan), np.full(count, np.nan)) for count in counts]
    for done, fold in enumerate(folds):
        context.progress(done / len(folds), f"Without {', '.join(fold)}")
        kept = [
            replace(each, samples=each.samples.select(~np.isin(each.samples.wells, fold))) for each in request.variables
        ]
        plan = make_plan(replace(request, variables=tuple(kept)), Context(cancelled=context.cancelled))
        for zone in plan.zones:
            for code in zone.rocks:
                context.check()
                _predict_rock(plan, zone, code, request.variables, fold, predicted, rng)
    scored = [pair for pair in zip(request.variables, predicted, strict=True) if not np.isnan(pair[1].plain).all()]
    if not scored:
        raise InputError("No well has values in the cells to fill, so there is nothing to predict.")
    return {"card": _card(scored), "predictions": _table(scored)}


def _predict_rock(
    plan: Plan,
    zone: ZonePlan,
    code: int,
    variables: Sequence[Variable],
    fold: Array,
    predicted: Sequence[_Predicted],
    rng: np.random.Generator,
) -> None:
    """Permeability is predicted from the predicted porosity, as it is between wells."""
    rows = [_rows_of(each.samples, zone, code, fold) for each in variables]
    own_cells = [each.samples.cells[own] - (zone.zone.start, 0, 0) for each, own in zip(variables, rows, strict=True)]
    cells, place = np.unique(np.concatenate(own_cells), axis=0, return_inverse=True)
    if not len(cells):
        return
    rocks, driver = zone.rocks[code], None
    for variable, rock, own, places, into in zip(
        variables, rocks, rows, np.split(place, [len(rows[0])]), predicted, strict=False
    ):
        scores = np.concatenate([_scores(plan, zone, rock, cells, number, rng) for number in range(1, _MODELS + 1)])
        driver = rock.transform.values(scores, driver)
        into.cases[:, own] = np.percentile(driver[:, places], [10, 50, 90], axis=0)
        known = scaled(variable, rock.samples.values if rock.basis == "wells" else rock.typical)
        into.plain[own] = np.nanmean(known) if not np.isnan(known).all() else np.nan


def _rows_of(samples: Samples, zone: ZonePlan, code: int, fold: Array) -> Array:
    inside = (samples.cells[:, 0] >= zone.zone.start) & (samples.cells[:, 0] < zone.zone.stop)
    return np.flatnonzero(inside & (samples.facies == code) & np.isin(samples.wells, fold))


def _scores(plan: Plan, zone: ZonePlan, rock: Rock, cells: Array, number: int, rng: np.random.Generator) -> Array:
    """``(draws, cells)`` as one realization's model gives them, cell by cell."""
    model, size = rock.model, zone.frame.scales.cell_size
    ranks = ranks_of(rock, [len(rock.samples.values), int(cells.sum())], number)
    covariance, mean, variance = covariance_of(plan, zone.frame, rock, ranks), np.zeros(len(cells)), np.ones(len(cells))
    if not len(model.cells) or rock.transform.is_certain:
        drawn = model.draw(ranks[2:], None)
    else:
        drawn = model.draw(
            ranks[2:], LagTable(zone.frame.domain.shape, size, covariance).products_with(model.cells).at_data
        )
        porosity = zone.rocks[rock.facies.code][0]
        driver = np.nan_to_num(porosity.samples.values_at(model.cells), nan=float(porosity.typical.mean()))
        points, targets = model.cells[:, ::-1] * size, cells[:, ::-1] * size
        likeness = covariance.between(points, targets[some(len(targets) * 60)]).max(axis=1)
        near = np.argsort(-likeness)[:_NEAREST]
        mean, variance = krige(covariance, points[near], residuals_of(rock, drawn, driver)[near], targets, 0, 1e-6)
    residuals = rng.normal(mean, np.sqrt(variance), (_DRAWS_EACH, len(cells)))
    return np.asarray(drawn.trend_at(cells) + drawn.spread_at(cells) * residuals)


def _card(scored: Sequence[tuple[Variable, _Predicted]]) -> Card:
    notes, tables, charts = [], [], []
    for variable, (cases, plain) in scored:
        samples, values = variable.samples, scaled(variable, variable.samples.values)
        errors, made = scaled(variable, cases[1]) - values, ~np.isnan(cases[1])
        slack = 1e-6 * np.abs(samples.values)
        held = (cases[0] - slack <= samples.values) & (samples.values <= cases[2] + slack)
        usable = ~np.isnan(errors + plain)
        skill = 1 - np.sum(errors[usable] ** 2) / max(np.sum((plain - values)[usable] ** 2), 1e-30)
        notes.append(
            f"{held[made].mean():.0%} of the {variable.title} values lie between P90 and P10, where 80% should. "
            f"The skill over their facies' mean in the other wells is {skill:.2f}."
        )
        wells = np.unique(samples.wells[usable])
        members = [usable & (samples.wells == well) for well in wells]
        unit = "decades" if variable.logarithmic else variable.unit
        suffix = f" [{unit}]" if unit else ""
        columns: dict[str, ArrayLike] = {
            "Well": wells,
            "Cells": [int(each.sum()) for each in members],
            f"Bias{suffix}": [errors[each].mean() for each in members],
            f"RMS error{suffix}": [np.sqrt(np.mean(errors[each] ** 2)) for each in members],
            "Within P90 to P10 [%]": [100 * held[each].mean() for each in members],
        }
        tables.append(Table.of(axis_of(variable).label, columns))
        charts.append(_chart(variable, samples.values[usable], cases[1, usable]))
    return Card("Leave one well out", tuple(notes), tuple(tables), tuple(charts))


def _chart(variable: Variable, logged: Array, middle: Array) -> Chart:
    shown, ends = some(len(logged)), np.array([logged.min(), logged.max()])
    series = (Series("Cells", logged[shown], middle[shown], "points"), Series("Exact", ends, ends, "dashed"))
    x, y = (Axis(f"{word} {variable.title}", variable.unit, variable.logarithmic) for word in ("Logged", "P50 of"))
    return Chart(f"{axis_of(variable).label} at wells that were left out", x, y, series)


def _table(scored: Sequence[tuple[Variable, _Predicted]]) -> Table:
    parts = []
    for variable, (cases, _) in scored:
        made = ~np.isnan(cases[1])
        samples, labels = variable.samples.select(made), np.full(made.sum(), variable.name)
        parts.append((samples.wells, *(samples.cells.T[::-1] + 1), labels, samples.values, *cases[:, made]))
    headings = ("Well", "I", "J", "K", "Log", "Logged", *CASES)
    return Table.of(
        "Predictions at wells", dict(zip(headings, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    )
