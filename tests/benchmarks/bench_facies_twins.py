"""Twin experiments on synthetic facies geologies other than those of twins.py, with two and three facies."""

from functools import cache, partial

import numpy as np

from tests.channel_cases import channels_with_levees
from tests.rock_cases import smooth

from .bench_twins import in_process, twin_figures
from .harness import tool

TRUTHS, SEED = 100, 3
SHAPE, IMAGE_SHAPE = (14, 40, 44), (28, 90, 100)
# By facies code: background, best sand, poorer sand.
MEANS, SPREADS = np.array([0.05, 0.26, 0.16]), np.array([0.01, 0.03, 0.025])


def bars(shape, rng, change=0.0):
    """Ellipsoids of sand, 18 x 9 x 4 cells. ``change`` is in the logarithm of their number."""
    k, j, i = np.ogrid[: shape[0], : shape[1], : shape[2]]
    radii, facies = np.array([2, 4.5, 9]), np.zeros(shape, np.int16)
    for _ in range(rng.poisson(1.1e-3 * np.exp(change) * np.prod(shape + 3 * radii))):
        centre, own = rng.uniform(-1.5 * radii, shape + 1.5 * radii), radii * rng.uniform(0.7, 1.3)
        offsets = ((at - middle) / radius for at, middle, radius in zip((k, j, i), centre, own, strict=True))
        facies[sum(each**2 for each in offsets) < 1] = 1
    return facies


def shoals(shape, rng, change=0.0):
    """Mud, then poorer sand round cores of the best: a truncated Gaussian field. ``change`` moves both thresholds."""
    scores = smooth(shape, (1.2, 3, 5), rng) + 0.7 * change
    return np.array([0, 2, 1], np.int16)[np.digitize(scores, [0.1, 0.8])]


@cache
def levee_cube(seed):
    return channels_with_levees(seed).values


def levees(shape, rng, change=0.0):
    """A window of one of 25 cubes of channels with levees, whose shares differ by chance alone."""
    cube = levee_cube(int(rng.integers(100, 125)))
    corner = rng.integers(np.subtract(cube.shape, shape))
    return cube[tuple(map(slice, corner, corner + shape))]


def field(twins, geology, image, rng):
    facies = geology(SHAPE, rng, rng.normal(0, 0.3))
    means = MEANS * rng.normal(1, 0.08, len(MEANS))
    porosity = means[facies] + SPREADS[facies] * twins.gaussian(SHAPE, (1, 3, 3), rng)
    return twins.Truth(porosity.clip(0.005), twins.scattered(SHAPE, rng), facies, image)


def figures():
    twins = tool("twins")
    families = {
        f"{name}, {count} facies": partial(field, twins, geology, geology(IMAGE_SHAPE, np.random.default_rng(0)))
        for name, count, geology in (("bars", 2, bars), ("shoals", 3, shoals), ("levees", 3, levees))
    }
    yield from twin_figures(twins, families, in_process, TRUTHS, SEED)
