"""Wells and cubes that cover the rock unevenly."""

import numpy as np
import pytest

from geomodeler_engines.core import BoxGrid, Column, HardData, Property, Table, facies_table
from tests.rock_cases import drill, scattered, simulate, smooth

GRID = BoxGrid((20, 30, 30), (50, 50, 1))
SHAPE = GRID.shape


@pytest.mark.parametrize("cored", [slice(0, 3), slice(-3, None)])
def test_cores_from_the_best_or_worst_wells_do_not_set_the_fields_permeability(cored):
    rng = np.random.default_rng(0)
    porosity = 0.27 - 0.12 * np.arange(30) / 29 + 0.02 * smooth(SHAPE, (1, 2, 2), rng)
    permeability = 10 ** (15 * porosity - 1 + 0.3 * smooth(SHAPE, (0.5, 1, 1), rng))
    columns = scattered(SHAPE, 12, rng)
    rows, across = columns[np.argsort(columns[:, 1])][cored].T
    cores = np.full(SHAPE, np.nan)
    cores[:, rows, across] = permeability[:, rows, across]
    inputs = {"grid": GRID, "hard": drill(columns, PHIT=porosity, PERM=cores)}
    (made,) = simulate(inputs, {"realizations": 20}, ("permeability",))
    assert made.mean() == pytest.approx(permeability.mean(), rel=0.3)


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("seed", [0, 2])
def test_one_slanting_well_shows_a_vertical_trend_and_none_on_the_map(seed, named):
    grid, layers = BoxGrid((30, 60, 60), (50, 50, 1)), np.arange(30)
    scatter = 0.02 * smooth(grid.shape, (1, 3, 3), np.random.default_rng(seed))
    cells = np.column_stack([layers, 28 + layers // 8, 27 + layers // 5])
    log = Column("PHIT", 0.26 - 0.12 * layers / 29 + scatter[tuple(cells.T)], "v/v", quantity="PHIT")
    hard = HardData(Table("Wells", (log,)), cells=cells, wells=np.full(30, "A-1") if named else None)
    (made,) = simulate({"grid": grid, "hard": hard})
    assert made[:, :5].mean() - made[:, -5:].mean() == pytest.approx(0.1, abs=0.035)
    assert made[..., :10].mean() == pytest.approx(made[..., -10:].mean(), abs=0.02)


@pytest.mark.parametrize("columns_with_wells", [15, 30])
def test_the_gap_of_a_secondary_cube_has_the_rocks_whole_spread(columns_with_wells):
    rng = np.random.default_rng(2)
    scores = smooth(SHAPE, (1, 2, 2), rng)
    seismic = 0.9 * scores + 0.436 * smooth(SHAPE, (1, 2, 2), rng)
    seismic[..., 15:] = np.nan
    hard = drill(scattered((20, 30, columns_with_wells), 12, rng), PHIT=0.2 + 0.03 * scores)
    (made,) = simulate({"grid": GRID, "hard": hard, "secondary": Property("Seismic", GRID, seismic)})
    assert (made[..., :15].std(), made[..., 15:].std()) == pytest.approx((0.03, 0.03), rel=0.2)


def test_a_log_of_zeros_and_ones_stays_one():
    rng = np.random.default_rng(0)
    hard = drill(scattered(SHAPE, 8, rng), NTG=1.0 * (smooth(SHAPE, (1, 3, 3), rng) > -0.5))
    (made,) = simulate({"grid": GRID, "hard": hard}, {}, ("property",), "property")
    net = hard.table["NTG"].values.mean()
    assert (np.mean(made == 0), np.mean(made == 1)) == pytest.approx((1 - net, net), abs=0.05)


def test_wells_follow_the_facies_mapping_that_conditioned_the_model():
    rng = np.random.default_rng(0)
    sand = smooth(SHAPE, (1, 3, 3), rng) > 0.5
    porosity = np.where(sand, 0.25, 0.05) + 0.01 * rng.normal(size=SHAPE)
    hard = drill(scattered(SHAPE, 8, rng), FACIES=~sand, PHIT=porosity)
    facies = Property("Facies", GRID, sand, facies=facies_table([0, 1], {0: "Floodplain", 1: "Channel"}))
    (made,) = simulate({"facies": facies, "hard": hard}, {"realizations": 1})
    assert (made[0][sand].mean(), made[0][~sand].mean()) == pytest.approx((0.25, 0.05), abs=0.01)
