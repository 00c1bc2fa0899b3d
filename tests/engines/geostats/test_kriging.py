import numpy as np

from geomodeler_engines.geostats.kriging import Covariance, GridKriging

SHAPE, CELL = (5, 6, 7), (100.0, 80.0, 2.0)


def textbook(cells, data, nugget):
    """Simple kriging with one dense matrix; the long axis lies along J."""

    def covariance(a, b):
        dz, dy, dx = np.moveaxis((a[:, None] - b) * CELL[::-1], -1, 0)
        lag = np.hypot(dy / 300, dx / 150)
        return (1 + 0.9 * lag) * np.exp(-lag - np.abs(dz) / 3)

    weights = np.linalg.solve(covariance(cells, cells) + nugget * np.eye(len(cells)), data)
    return (covariance(np.argwhere(np.ones(SHAPE)), cells) @ weights).reshape(SHAPE)


def test_scattered_cells_give_the_dense_solution():
    rng = np.random.default_rng(0)
    cells, data = rng.permutation(np.argwhere(np.ones(SHAPE)))[:40], rng.normal(size=40)
    for nugget in (0.0, 0.2):
        field = GridKriging(SHAPE, CELL, tuple(cells.T), Covariance(300, 150, 3, np.pi / 2, nugget))(data)
        np.testing.assert_allclose(field, textbook(cells, data, nugget), atol=1e-4)


def test_data_of_zero_give_a_field_of_zero():
    cells = (np.array([0, 1]), np.array([2, 2]), np.array([3, 3]))
    assert not GridKriging(SHAPE, CELL, cells, Covariance(300, 150, 3))(np.zeros(2)).any()
