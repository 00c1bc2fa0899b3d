import numpy as np

from geomodeler_engines.geostats.kriging import Covariance, GridKriging, fit_covariance, krige_grid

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


def test_the_fitted_baseline_recovers_the_scales_of_a_field_and_predicts_it():
    rng, shape, cell = np.random.default_rng(0), (60, 20, 20), (100.0, 100.0, 1.0)
    places = np.argwhere(np.ones(shape[1:])) * 100.0
    lag = np.linalg.norm(places[:, None] - places, axis=-1) / 200
    on_map = np.linalg.cholesky((1 + 0.9 * lag) * np.exp(-lag))
    in_depth = np.linalg.cholesky(np.exp(-np.abs(np.subtract.outer(np.arange(60), np.arange(60))) / 2))
    field = 5 + (in_depth @ rng.normal(size=(60, 400)) @ on_map.T).reshape(shape)
    cells = np.nonzero(np.broadcast_to(rng.random(shape[1:]) < 0.12, shape))
    fitted = fit_covariance(cell, cells, field[cells])
    np.testing.assert_allclose([fitted.along, fitted.vertical], [200, 2], rtol=0.25)
    assert np.std(krige_grid(shape, cell, cells, field[cells]) - field) < 0.6
