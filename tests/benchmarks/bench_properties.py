"""Property modelling, kriging and the calculator: speed, and agreement with the wells and with peers."""

import subprocess
import sys
import time

import numpy as np
import psutil

from geomodeler_engines.core import BoxGrid, Context, Ensemble, Property, facies_table
from geomodeler_engines.formats import files
from geomodeler_engines.formats.importing import read_items
from geomodeler_engines.geostats.covariance import Covariance
from geomodeler_engines.geostats.fields import GaussianField
from geomodeler_engines.geostats.kriging import krige
from geomodeler_engines.geostats.variogram_tables import read_variograms
from geomodeler_engines.runner import compute
from tests.rock_cases import cemented_sand, drill, scattered, simulate, smooth, stacked

from .harness import Case, Figure, Unavailable, data, seconds

BOTH = ("porosity", "permeability")
RANGES = (900, 400, 6)
EXPRESSION = "where((PORO > 0.1) & (Facies == 1), 10 ** (15 * PORO - 1) * sqrt(PORO), 0.01) + depth / 1000"


def field_case(shape, facies_count, wells, realizations):
    """Facies, and wells that log them with porosity and permeability."""
    grid, rng = BoxGrid(shape, (25, 25, 1), (0, 0, 2000)), np.random.default_rng(0)
    field = GaussianField(shape, grid.cell_size, Covariance.of("spherical", RANGES, 90))
    codes = np.digitize(field.simulate(rng), [-0.4, 0.5][: facies_count - 1]).astype(np.int16)
    porosity = (0.1 + np.float32(0.07) * codes + 0.02 * field.simulate(rng)).clip(0.005)
    permeability = 10 ** (14 * porosity - 1 + 0.3 * field.simulate(rng))
    hard = drill(scattered(shape, wells, rng), PHIT=porosity, PERM=permeability, FACIES=codes)
    facies = Property("Facies", grid, codes, facies=facies_table(range(facies_count)))
    return {"facies": Ensemble.of([facies] * realizations), "hard": hard}, Property("PORO", grid, porosity)


def cases():
    for shape in ((20, 100, 100), (50, 200, 200)):
        inputs, porosity = field_case(shape, 3, 20, 10)
        size, on_grid = f"{np.prod(shape):,} cells, 20 wells", {"grid": porosity.grid, "hard": inputs["hard"]}
        yield Case("data-analysis", size, on_grid)
        yield Case("gaussian-facies", f"10 realizations of {size}", on_grid)
        yield Case("petrophysics", f"10 realizations of {size}", inputs)
        yield Case("petrophysics-check", size, inputs)
        yield Case("kriging", size, on_grid)
        operands = {"input": [porosity, inputs["facies"][0]]}
        yield Case("calculator", f"{np.prod(shape):,} cells", operands, {"expression": EXPRESSION})


def figures():
    for measure in (
        cement,
        trends,
        fabric,
        secondary,
        calculator,
        largest,
        drogon,
        against_gstools,
        against_gaussianfft,
    ):
        yield from measure()


def cpu_seconds(work, repeats=1):
    return seconds(work, time.process_time, repeats)


def cement():
    grid, misses = BoxGrid((20, 50, 50)), []
    for rng in map(np.random.default_rng, range(10)):
        porosity, permeability = cemented_sand(grid.shape, rng)
        hard = drill(scattered(grid.shape, 20, rng), PHIT=porosity, PERM=permeability)
        pores, flow = simulate({"grid": grid, "hard": hard}, {}, BOTH)
        logged_pores, logged_flow = (each.values for each in hard.table.columns)
        between = np.mean((pores > 0.06) & (pores < 0.15))
        ratio = flow.mean() / logged_flow.mean()
        misses.append(
            (abs(pores.mean() - logged_pores.mean()), abs(ratio - 1), flow.max() / logged_flow.max(), between)
        )
    porosity, permeability, greatest, between = np.max(misses, axis=0)
    what = "Sand with 15% cement, worst of 10"
    yield Figure(f"{what}: mean porosity off the wells'", porosity, "v/v", "under 0.01")
    yield Figure(f"{what}: mean permeability off the wells'", 100 * permeability, "%", "under 20")
    yield Figure(f"{what}: greatest permeability over the wells'", greatest, "x", "under 5")
    yield Figure(f"{what}: cells between the two peaks", 100 * between, "%")


def trends():
    grid = BoxGrid((20, 40, 40))
    for axis, name in ((0, "vertical"), (2, "map")):
        position, kept = np.indices(grid.shape)[axis] / (grid.shape[axis] - 1), []
        for rng in map(np.random.default_rng, range(20)):
            truth = 0.28 - 0.16 * position + 0.025 * smooth(grid.shape, (1, 2, 2), rng)
            (porosity,) = simulate({"grid": grid, "hard": drill(scattered(grid.shape, 6, rng), PHIT=truth)})
            slopes = [np.polyfit(position.ravel(), each.ravel(), 1)[0] for each in (porosity.mean(axis=0), truth)]
            kept.append(100 * slopes[0] / slopes[1])
        yield Figure(f"A {name} trend that is kept from 6 wells: mean of 20", np.mean(kept), "%", "at least 80")
        yield Figure("The same: least", min(kept), "%")


def fabric():
    grid, ratios, azimuths = BoxGrid((12, 80, 80), (50, 50, 1), rotation=30), [], []
    for rng in map(np.random.default_rng, range(10)):
        hard = drill(scattered(grid.shape, 80, rng), PHIT=0.2 + 0.03 * smooth(grid.shape, (1, 2, 10), rng))
        (model,) = read_variograms(compute("data-analysis", {"hard": hard, "grid": grid})["variograms"]).values()
        ratios.append(model.structures[0].ranges[0] / model.structures[0].ranges[1])
        azimuths.append(abs(model.structures[0].azimuth - 60))
    yield Figure("A fabric of 5 to 1 from 80 wells, 10 times: least ratio", min(ratios))
    yield Figure("The same: greatest ratio", max(ratios))
    yield Figure("The same: worst azimuth", max(azimuths), "deg")


def secondary():
    grid, cuts = BoxGrid((15, 40, 40)), []
    for rng in map(np.random.default_rng, range(10)):
        scores = smooth(grid.shape, (1, 3, 3), rng)
        seismic = Property("Seismic", grid, 0.85 * scores + 0.527 * smooth(grid.shape, (1, 3, 3), rng))
        truth = 0.2 + 0.03 * scores
        inputs = {"grid": grid, "hard": drill(scattered(grid.shape, 6, rng), PHIT=truth)}
        means = (simulate(inputs | each)[0].mean(axis=0) for each in ({}, {"secondary": seismic}))
        alone, helped = (np.sqrt(np.mean((each - truth) ** 2)) for each in means)
        cuts.append(100 * (1 - helped / alone))
    yield Figure("Error between 6 wells cut by a cube that correlates 0.85: least of 10", min(cuts), "%", "at least 25")


def calculator():
    inputs, porosity = field_case((100, 316, 316), 3, 1, 1)
    operands = {"input": [porosity, inputs["facies"][0]]}
    took = cpu_seconds(lambda: compute("calculator", operands, {"expression": EXPRESSION}), 2)
    yield Figure("The calculator on 10 million cells, CPU", took, "s", "under 1")


def largest():
    script = (
        "from tests.benchmarks.bench_properties import *\n"
        "inputs = field_case((100, 316, 316), 3, 500, 1)[0]\n"
        "print(cpu_seconds(lambda: simulate(inputs, {}, BOTH)))"
    )
    process, peak = psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE), 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    what = "Porosity and permeability on 10 million cells with 50,000 well cells"
    yield Figure(f"{what}, CPU", float(process.stdout.read()), "s", "under 30")
    yield Figure("The same, peak memory", peak / 1e9, "GB", "under 2")


def drogon():
    folder = data() / "fields" / "drogon"
    grid = next(iter(read_items(folder / "model" / "DROGON-0.DATA", Context()).values()))
    wells = [well for path in sorted((folder / "wells").iterdir()) for well in files.read("well", path, Context())]
    for within, count in ((False, 10), (False, 100), (True, 10)):
        words = f"Drogon{', blocked within facies' * within}, {count} realizations"
        hard = compute("blocking", {"grid": grid, "wells": wells}, {"within_facies": within})["hard"]
        facies = compute("gaussian-facies", {"hard": hard}, {"realizations": count})["facies"]
        pores, flow = simulate({"facies": facies, "hard": hard}, {}, BOTH)
        codes, logged, misses = stacked(facies), hard.table.measuring("FACIES").values, []
        logged_pores, logged_flow = (hard.table.measuring(key).values for key in ("PHIT", "PERM"))
        # Cell declustering in squares of 5 x 5 columns, layer by layer.
        _, square, crowd = np.unique(hard.cells // (1, 5, 5), axis=0, return_inverse=True, return_counts=True)
        for zone in grid.zones:
            layers, in_zone = slice(zone.start, zone.stop), np.isin(hard.cells[:, 0], range(zone.start, zone.stop))
            for code in np.unique(logged[in_zone]):
                rows, cells = in_zone & (logged == code), codes[:, layers] == code
                wanted = [
                    np.average(each[rows], weights=1 / crowd[square][rows]) for each in (logged_pores, logged_flow)
                ]
                made = [each[:, layers][cells].mean(dtype=float) for each in (pores, flow)]
                misses.append((abs(made[0] - wanted[0]), abs(made[1] / wanted[1] - 1)))
        porosity, permeability = np.max(misses, axis=0)
        yield Figure(f"{words}, worst facies of any zone: mean porosity off the wells'", porosity, "v/v", "under 0.01")
        yield Figure("The same: mean permeability off the wells'", 100 * permeability, "%", "under 20")
        yield Figure(
            "The same: greatest permeability over the wells'", np.nanmax(flow) / logged_flow.max(), "x", "under 5"
        )


def against_gstools():
    import gstools

    rng, covariance = np.random.default_rng(0), Covariance.of("spherical", RANGES, 90)
    points, values, targets = rng.random((400, 3)) * (1250, 1250, 20), rng.normal(size=400), rng.random((20_000, 3))
    targets *= (1250, 1250, 20)
    model, found = gstools.Spherical(dim=3, len_scale=RANGES), []
    theirs = cpu_seconds(lambda: found.append(gstools.krige.Ordinary(model, points.T, values)(targets.T)))
    ours = cpu_seconds(lambda: found.append(krige(covariance, points, values, targets)))
    yield Figure("Kriging 400 data at 20,000 places: most off GSTools", np.abs(np.subtract(*found)).max(), "", "1e-6")
    yield Figure("The same: GSTools' time over ours", theirs / ours, "x", "at least 2")


def against_gaussianfft():
    try:
        import gaussianfft
    except ImportError as error:
        raise Unavailable("gaussianfft is not installed") from error
    variogram = gaussianfft.variogram("spherical", *RANGES)
    for count in (1, 3):
        inputs, wanted = field_case((50, 100, 100), count, 20, 10)[0], Context(outputs=frozenset(BOTH))
        theirs = cpu_seconds(lambda: [gaussianfft.simulate(variogram, 100, 25, 100, 25, 50, 1) for _ in range(20)], 3)
        ours = cpu_seconds(lambda: compute("petrophysics", inputs, context=wanted), 3)  # noqa: B023
        what = f"Conditioned porosity and permeability in {count} facies, over two bare fields of gaussianfft"
        yield Figure(what, ours / theirs, "x", "at most 0.5")
