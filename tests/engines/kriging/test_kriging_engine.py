from dataclasses import replace

import gstools
import numpy as np
import pytest

from geomodeler_engines.core import BoxGrid, Context, HardData, InputError, Table, Zone
from geomodeler_engines.runner import compute
from tests.rock_cases import drill, scattered, smooth

GRID = BoxGrid((5, 12, 15), (100, 80, 2), (456_000, 6_785_000, 2000), rotation=20)


@pytest.mark.parametrize("at_centres", [False, True])
@pytest.mark.parametrize("mean", [None, 0.21])
def test_points_on_a_turned_grid_give_the_estimate_and_variance_of_gstools(mean, at_centres):
    rng = np.random.default_rng(0)
    xyz, values = GRID.position(rng.random((30, 3)) * GRID.shape), rng.normal(0.2, 0.03, 30)
    if at_centres:
        xyz = GRID.centres(*np.unravel_index(rng.choice(900, 30, replace=False), GRID.shape))
    settings = {"ranges": (900, 400, 6), "azimuth": 35, "sill": 0.0009, "nugget": 0.1, "mean": mean}
    ours = compute("kriging", {"grid": GRID, "hard": HardData(Table.of("Plugs", {"V": values}), xyz)}, settings)
    model = gstools.Spherical(dim=3, var=0.00081, nugget=0.00009, len_scale=(900, 400, 6), angles=np.radians(55))
    peer = gstools.Krige(model, (xyz - GRID.origin).T, values, mean=mean, unbiased=mean is None, exact=True)
    estimate, variance = peer((GRID.centres(*np.indices(GRID.shape)) - GRID.origin).reshape(-1, 3).T)
    np.testing.assert_allclose(ours["estimate"].values.ravel(), estimate, rtol=1e-6)
    np.testing.assert_allclose(ours["variance"].values.ravel(), variance, rtol=1e-6, atol=1e-15)


def test_a_fitted_variogram_gives_a_variance_that_matches_the_errors():
    rng, grid = np.random.default_rng(0), BoxGrid((10, 30, 30))
    truth = 0.2 + 0.03 * smooth(grid.shape, (1, 2, 2), rng)
    results = compute("kriging", {"grid": grid, "hard": drill(scattered(grid.shape, 25, rng), PHIT=truth)})
    squared_errors = (results["estimate"].values - truth) ** 2
    assert results["estimate"].quantity == "PHIT"
    assert squared_errors.mean() < 0.6 * truth.var()
    assert results["variance"].values.mean() == pytest.approx(squared_errors.mean(), rel=0.3)


def test_permeability_is_kriged_in_decades_and_a_zone_without_wells_is_left_empty():
    grid, (context, warnings) = replace(GRID, zones=(Zone("Upper", 0, 1), Zone("Lower", 1, 5))), Context.collecting()
    hard = drill([(2, 2), (2, 8)], PERM=np.where(np.indices((1, 12, 15))[2] < 5, 1, 10_000))
    estimate = compute("kriging", {"grid": grid, "hard": hard}, {"ranges": (900, 900, 1)}, context=context)["estimate"]
    assert estimate.values[0, 2, [2, 5, 8]] == pytest.approx([1, 100, 10_000], rel=1e-4)
    assert np.isnan(estimate.values[1:]).all()
    assert warnings == ["No well gives PERM in Lower, so that zone is left empty."]


def permeable_wells(least):
    rng, grid = np.random.default_rng(0), BoxGrid((10, 30, 30))
    scores = smooth(grid.shape, (1, 2, 2), rng)
    permeability = np.where(scores < least, 0, 100 * 10 ** (0.5 * scores))
    return {"grid": grid, "hard": drill(scattered(grid.shape, 12, rng), PHIT=0.2 + 0.03 * scores, PERM=permeability)}


def test_tight_cells_stay_at_zero_and_do_not_drag_the_rest_down():
    inputs = permeable_wells(-1)
    estimate, logged = compute("kriging", inputs, {"variable": "PERM"})["estimate"].values, inputs["hard"].table["PERM"]
    assert estimate[tuple(inputs["hard"].cells.T)] == pytest.approx(logged.values, rel=1e-3, abs=1e-3)
    assert np.median(estimate) > np.median(logged.values) / 2


@pytest.mark.parametrize("log", ["PHIT", "PERM"])
def test_the_variograms_of_an_analysis_are_used(log):
    inputs = permeable_wells(-np.inf)
    table = compute("data-analysis", inputs)["variograms"]
    edited = (
        replace(each, values=np.full(len(table), 777.0)) if "range" in each.name else each for each in table.columns
    )
    table = replace(table, columns=tuple(edited))
    used = compute("kriging", inputs | {"variograms": table}, {"variable": log})["variograms"]
    assert np.nanmax(used["Major range"].values) == 777


def test_variograms_by_facies_are_refused():
    model = {"Facies": ["Sand"], "Model": ["spherical"], "Sill": [1.0], "Azimuth [deg]": [0.0]}
    table = Table.of("Models", model | {f"{way} range [m]": [500.0] for way in ("Major", "Minor", "Vertical")})
    with pytest.raises(InputError, match="no model of porosity for these zones without facies"):
        compute("kriging", permeable_wells(-np.inf) | {"variograms": replace(table, role="variograms")})
