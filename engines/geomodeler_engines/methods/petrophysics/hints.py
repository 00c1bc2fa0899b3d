"""What the forms show in grey until the user types their own values."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core import Context, Hints
from ...geostats.declustering import mean_and_deviation
from ...geostats.transforms import Scale
from .declarations import LogSettings, PropertyInputs, PropertySettings
from .draws import longest_ranges
from .plan import Entry, Plan, make_plan
from .samples import Site
from .variables import NothingKnown, Request, continuous_logs


def form_hints(make_request: Callable[..., Request], inputs: PropertyInputs, settings: PropertySettings) -> Hints:
    context, cautions = Context.collecting()
    site, automatic = Site.of(inputs, settings), dict[str, Any]()
    try:
        request = make_request(inputs, settings, context)
        automatic = _automatic(make_plan(request, context), request)
    except NothingKnown as error:
        cautions.append(str(error))
    logs = [each.name for each in continuous_logs(inputs.hard)]
    choices = dict.fromkeys(("porosity_variable", "permeability_variable", "variable"), logs)
    choices["zone"] = [zone.name for zone in site.grid.zones]
    automatic |= {"zone": "Each in turn", "realizations": len(inputs.facies) if inputs.facies else 10}
    logged = inputs.hard.table.measuring("FACIES") if inputs.hard and inputs.facies else None
    unused = {
        "grid": bool(inputs.facies),
        "cells": bool(inputs.facies or inputs.grid or (inputs.hard and inputs.hard.grid)),
        "zone": not site.grid.zones,
        "secondary_correlation": not inputs.secondary,
        "facies_mapping": not logged,
    }
    hidden = frozenset(name for name, is_unused in unused.items() if is_unused) | settings.unused_variogram_settings()
    return Hints(
        choices, automatic, site.facies, hidden, tuple(dict.fromkeys(cautions)), logged.facies if logged else ()
    )


def _automatic(plan: Plan, request: Request) -> dict[str, Any]:
    """Of a facies in several zones, the values where the wells know it best."""
    entries = sorted(plan.entries(), key=lambda entry: len(entry.rock.samples.values))
    automatic: dict[str, Any] = {}
    for entry in (each for each in entries if each.rock.basis != "wide prior"):
        is_log, output = isinstance(request.settings, LogSettings), entry.variable.output
        for name, value in zip(
            ("mean", "spread") if is_log else (output, f"{output}_spread"), _typical(entry), strict=True
        ):
            automatic.setdefault(name, {})[entry.rock.facies.code] = float(f"{value:.3g}")
    best = [each for each in entries if each.variable is plan.variables[0]][-1].rock.model.variogram.centre
    major, minor, vertical = (float(f"{each:.3g}") for each in longest_ranges(best))
    azimuth = round(best.on_map(request.site.grid).structures[0].azimuth) % 180 if major > minor else 0
    return automatic | {"ranges": (major, minor, vertical), "azimuth": azimuth, "variable": plan.variables[0].name}


def _typical(entry: Entry) -> tuple[float, float]:
    """The mean and the spread, as they would be typed."""
    rock = entry.rock
    from_wells = rock.basis == "wells"
    values = rock.samples.values if from_wells else rock.typical.astype(float)
    scale = Scale.of(values, logarithmic=entry.variable.logarithmic)
    mean, spread = mean_and_deviation(scale.forward(values), rock.weights if from_wells else np.ones(len(values)))
    return float(scale.back(np.array(mean))), spread
