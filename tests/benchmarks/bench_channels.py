"""Channel objects: speed, and realizations against truths that the engine did not make."""

import time

import numpy as np

from geomodeler_engines.core import Context
from geomodeler_engines.methods.channels import ChannelInputs, ChannelSettings
from geomodeler_engines.methods.channels.preparation import prepare
from tests import channel_cases

from .bench_patterns import as_hard_data, drill
from .harness import Case, Figure, tool

SHAPE = (30, 100, 100)
SAND, LEVEES = {"width": 175, "thickness": 4}, {"width": 275, "thickness": 5.2}


def cases():
    yield Case("channels", "100 x 100 x 30, 10 realizations", {}, {"cells": (100, 100, 30)})
    yield Case("channels", "316 x 316 x 100, 1 realization", {}, {"cells": (316, 316, 100), "realizations": 1})


def prepared(shape, wells, **settings):
    inputs = ChannelInputs(hard=None if wells is None else as_hard_data(wells))
    return prepare(inputs, ChannelSettings(cells=shape[::-1], **settings), np.random.default_rng(0), Context())


def simulate(shape, wells, count, **settings):
    """Realizations, then the CPU seconds of preparing and of each realization."""
    start, context = time.process_time(), Context(outputs=frozenset({"facies"}))
    run = prepared(shape, wells, **settings)
    ready = time.process_time()
    values = [run.realize(n + 1, np.random.default_rng(n), context)["facies"].values for n in range(count)]
    return np.array(values), ready - start, (time.process_time() - ready) / count


def figures():
    twins = tool("twins")
    simulate((4, 20, 20), np.array([(1, 5, 5, 1)]), 1)
    sands = [twins.channel_sand(SHAPE, np.random.default_rng(seed)) for seed in range(4)]
    levees = [channel_cases.channels_with_levees(seed).values[3:33, 5:105, 20:120] for seed in (11, 12)]
    yield from at_wells("sinuous sand, 40 wells", sands, 40, 4, SAND)
    yield from at_wells("levees, 40 wells", levees, 40, 4, LEVEES)
    yield from at_wells("sinuous sand, 200 wells", sands[:1], 200, 2, SAND)
    yield Figure("10 million cells without wells: preparing and one", sum(simulate((100, 316, 316), None, 1)[1:]), "s")
    more_sands = [twins.channel_sand(SHAPE, np.random.default_rng(seed)) for seed in range(20)]
    yield from net_to_gross("sinuous sand", more_sands * 4, SAND)
    yield from net_to_gross("levees", levees * 40, LEVEES)
    yield from coverage()


def at_wells(name, truths, wells, count, sizes):
    scorer, rows = tool("continuity"), []
    for number, truth in enumerate(truths):
        data = drill(truth, wells, np.random.default_rng([1, number]))
        values, preparing, each = simulate(SHAPE, data, count, azimuth=90, **sizes)
        scores = scorer.score(truth, values, [1], data)
        made, true = scores["realizations"], scores["image"]
        variance = np.var(values == 1, axis=0, ddof=1).mean()
        error = np.mean((np.mean(values == 1, axis=0) - (truth == 1)) ** 2) - variance / count
        rows.append(
            {name: made[name] for name in ("wells_missed", "wells_isolated", "run_through", "blunt_ends")}
            | {f"{name} over the truth's": made[name] / true[name] for name in ("width", "thickness")}
            | {
                "variance over the real error's": variance / error,
                "preparing, s": preparing,
                "one realization, s": each,
            }
            | {"miss of net-to-gross": abs(np.mean(values > 0) - np.mean(truth > 0))}
        )
    targets = {"wells_missed": "0", "run_through": "≥ 0.99", "miss of net-to-gross": "≤ 0.03"}
    targets |= {"one realization, s": "≤ 1"} if wells == 40 else {}
    for score in rows[0]:
        yield Figure(f"{name}: {score}", np.mean([row[score] for row in rows]), "", targets.get(score, ""))
    yield Figure(f"{name}: largest miss of net-to-gross", max(row["miss of net-to-gross"] for row in rows))


def net_to_gross(name, truths, sizes):
    """The mean of the draws, which each realization meets, against the truth. Each case has 40 wells of its own."""
    errors = []
    for number, truth in enumerate(truths):
        data = drill(truth, 40, np.random.default_rng([1, number]))
        modelled = prepared(SHAPE, data, azimuth=90, **sizes).zones[0].shares.net.mean[1]
        errors.append(np.array([modelled, np.mean(data[:, 3] > 0)]) - np.mean(truth > 0))
    for mean, own in zip(("mean net-to-gross", "wells' plain mean"), np.transpose(errors), strict=True):
        yield Figure(f"{name}, 40 wells, {mean}: rms error", np.sqrt(np.mean(own**2)))
        yield Figure(f"{name}, 40 wells, {mean}: cases within 0.03", np.mean(np.abs(own) <= 0.03))


def coverage(truths=60):
    """Of the drawn net-to-gross. The truths' channels differ in number and width, and have 3 to 8 wells."""
    held = []
    for number in range(truths):
        truth = tool("twins").channels(np.random.default_rng([2, number]), vary=1)
        cells = np.array([(k, *divmod(well, 48)) for well in truth.wells for k in range(16)])
        draws = prepared(truth.facies.shape, np.column_stack([cells, truth.facies[*cells.T]])).zones[0].shares.net
        low, high = np.percentile([draws.draw(n + 1, Context())[1] for n in range(50)], [10, 90])
        held.append(low <= truth.facies.mean() <= high)
    yield Figure("3 to 8 wells, all sizes automatic: truths between P90 and P10", np.mean(held), "", "0.7 to 0.9")
