"""The lobe network's samples, and inpainting beside direct conditioning on the same synthetic wells."""

import time

import numpy as np

from geomodeler_engines.core import Context, HardData, Table
from geomodeler_engines.runner import compute
from tests.benchmarks.harness import Case, Figure, seconds, tool

SMALL, LARGE = (28, 28, 20), (100, 100, 50)
MODELS = 12
TRUTH_SEED, REFERENCE_SEED, BASE_SEED = 901, 902, 903
TARGETS = {
    "raw_misfit": "at most 0.5",
    "spike": "0.6 to 1.5",
    "histogram": "at most 0.1",
    "variogram": "at most 0.15",
    "asymmetry": "0.7 to 1.3",
    "spread_near": "0.1 to 0.75",
    "spread_far": "0.6 to 1.15",
    "blind_error": "at most 1.15",
    "coverage": "0.6 to 0.95",
    "well_max_error": "at most 0.0001",
    "rim_step": "at most 1",
}


def lobes(cells, count, seed=0, hard=None, conditioning="direct", base=None):
    """Quality before and after the final correction, each (n, nz, ny, nx)."""
    settings = {"cells": cells, "realizations": count, "conditioning": conditioning}
    results = compute("lobes", {"hard": hard, "base": base}, settings, seed, Context(outputs={"quality", "raw"}))
    return [np.stack([each.values for each in results.get(name, results["quality"])]) for name in ("raw", "quality")]


def wells(cells, count):
    """A truth, and vertical wells through it."""
    truth, (nx, ny, nz) = lobes(cells, 1, TRUTH_SEED)[1][0], cells
    j, i = np.divmod(np.repeat(np.random.default_rng(count).choice(nx * ny, count, replace=False), nz), nx)
    k = np.tile(np.arange(nz), count)
    return truth, HardData(Table.of("Wells", {"value": truth[k, j, i].astype(float)}), cells=np.c_[k, j, i])


def cases():
    for count in (10, 100):
        yield Case("lobe-network", f"{count} samples", settings={"realizations": count})
    for steps in (5, 50):
        yield Case("lobe-training", f"{steps} steps", settings={"steps": steps})
    for cells in (SMALL, LARGE):
        settings = {"cells": cells, "realizations": 1, "conditioning": "inpainting"}
        size = f"inpainting, {' x '.join(map(str, cells))}, 5 wells"
        yield Case("lobes", size, {"hard": wells(cells, 5)[1]}, settings)


def figures():
    scores = compute("lobe-network", settings={"realizations": 64})["scores"].tables[0]
    for name, value, good in zip(*(scores[each].values for each in ("Score", "Value", "Good")), strict=True):
        yield Figure(f"Network samples: {name.lower()}", value, target=good)
    for cells, target in ((SMALL, "at most 10"), (LARGE, "at most 60")):
        yield Figure(f"Inpainting 5 wells on {' x '.join(map(str, cells))}", cpu_seconds(cells), "CPU s", target)
    for count in (5, 20):
        for method in ("inpainting", "direct"):
            targets = TARGETS if (count, method) == (5, "inpainting") else {}
            for name, value in conditioning_scores(count, method).items():
                yield Figure(f"{count} wells, {method}: {name}", value, target=targets.get(name, ""))


def cpu_seconds(cells):
    hard = wells(cells, 5)[1]
    return seconds(lambda: lobes(cells, 1, hard=hard, conditioning="inpainting"), time.process_time, repeats=2)


def conditioning_scores(count, method):
    scorer, (truth, hard) = tool("lobe_score"), wells(SMALL, count)
    bases = compute("lobes", {}, {"realizations": MODELS}, BASE_SEED, Context(outputs={"quality"}))["quality"]
    inpainting = method == "inpainting"
    raw, models = lobes(SMALL, MODELS, 0, hard, method, bases if inpainting else None)
    rim = {"rim_step": rim_step(models, (models[0] != bases[0].values).any(axis=0))} if inpainting else {}
    references, (k, j, i) = lobes(SMALL, 32, REFERENCE_SEED)[1], hard.cells.T
    # The scorer takes (..., nx, ny, nz) with k upward.
    models, references, truth, raw = (
        each[..., ::-1, :, :].swapaxes(-1, -3).astype(float) for each in (models, references, truth, raw)
    )
    return scorer.score(models, (i, j, SMALL[2] - 1 - k), hard.table["value"].values, references, truth, raw) | rim


def rim_step(models, voids):
    """The mean step between map neighbours across the rim, over that between all others."""
    steps = np.concatenate([np.abs(np.diff(models, axis=axis)).mean(axis=(0, 1)).ravel() for axis in (2, 3)])
    across = np.concatenate([np.diff(voids, axis=axis).ravel() for axis in (0, 1)])
    return steps[across].mean() / steps[~across].mean()
