from dataclasses import replace

import numpy as np
import pytest

from geomodeler_engines.core import OUTSIDE, BoxGrid
from geomodeler_engines.core.corner_point import CornerPointGrid
from geomodeler_engines.project import Project
from tests.engines.grids.samples import all_centres, faulted, southward, turned_box


def weights(steps):
    """Trilinear weights ``(n, 8)`` of the corners at ``steps`` along K, J and I."""
    ends = np.stack([1 - steps, steps], axis=-1)
    return np.einsum("na,nb,nc->nabc", ends[:, 0], ends[:, 1], ends[:, 2]).reshape(-1, 8)


def jacobians(corners, steps):
    return np.stack([(weights(steps + unit) - weights(steps)) @ corners for unit in np.eye(3)], axis=-1)


def brute_force(grid, points):
    """Try every cell for every point."""
    found = np.full((len(points), 3), OUTSIDE)
    for cell in np.ndindex(grid.shape):
        corners = grid.corners(*cell).reshape(8, 3)
        near = np.flatnonzero(((points >= corners.min(axis=0)) & (points <= corners.max(axis=0))).all(axis=1))
        steps = np.full((len(near), 3), 0.5)
        for _ in range(12):
            misfit = weights(steps) @ (corners - corners[0]) - (points[near] - corners[0])
            steps -= np.linalg.solve(jacobians(corners - corners[0], steps), misfit[..., None])[..., 0]
        found[near[((steps >= 0) & (steps <= 1)).all(axis=1)]] = cell
    return found


@pytest.mark.parametrize("grid", [faulted(), southward(faulted()), faulted(lean=0)], ids=["north", "south", "upright"])
def test_lookup_agrees_with_brute_force_across_a_fault_and_outside(grid):
    low, high = grid.bounds()
    points = np.random.default_rng(0).uniform(low - 1, high + 1, (4000, 3))
    expected = brute_force(grid, points)
    assert 500 < (expected[:, 0] != OUTSIDE).sum() < 3500
    np.testing.assert_array_equal(grid.locate(points), expected)


def test_each_centre_lies_in_its_own_thin_dipping_cell():
    grid = faulted()
    thin = replace(grid, zcorn=grid.zcorn[:1] + (grid.zcorn - grid.zcorn[:1]) / 100)
    np.testing.assert_array_equal(thin.locate(all_centres(thin)), list(np.ndindex(thin.shape)))


def test_points_on_the_edge_are_inside_and_beyond_it_outside():
    grid = CornerPointGrid.of(BoxGrid((2, 1, 10)))
    points = [(x, 0.5, 1) for x in (0, 3, 9.999, 10, 10.01, -0.01, np.nan)]
    assert grid.locate(points)[:, 2].tolist() == [0, 3, 9, 9, OUTSIDE, OUTSIDE, OUTSIDE]
    assert grid.locate([(0.5, 0.5, z) for z in (0, 1, 2, 2.01)])[:, 0].tolist() == [0, 1, 1, OUTSIDE]


def test_a_layer_without_thickness_holds_no_point():
    box = CornerPointGrid.of(BoxGrid((3, 1, 1)))
    grid = replace(box, zcorn=np.broadcast_to(np.array([0.0, 1, 1, 1, 1, 3])[:, None, None], (6, 2, 2)))
    assert grid.locate([(0.5, 0.5, z) for z in (0.5, 1, 2)])[:, 0].tolist() == [0, 2, 2]


def test_volumes_equal_the_integral_of_the_jacobian():
    grid = faulted(lean=0.5)
    gauss = 0.5 + (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) / np.sqrt(3)
    cells = [grid.corners(*cell).reshape(8, 3) for cell in np.ndindex(grid.shape)]
    expected = [abs(np.linalg.det(jacobians(corners - corners[0], gauss)).mean()) for corners in cells]
    np.testing.assert_allclose(grid.volumes().ravel(), expected, rtol=1e-9)


def test_a_box_and_its_corner_point_twin_answer_alike():
    box = turned_box()
    twin = CornerPointGrid.of(box)
    for question in ("depths", "volumes", "directions", "bounds"):
        np.testing.assert_allclose(getattr(twin, question)(), getattr(box, question)(), atol=1e-6)
    assert twin.spacing(twin.zone(None)) == pytest.approx(box.cell_size)
    np.testing.assert_allclose(all_centres(twin), all_centres(box), atol=1e-6, rtol=0)


def test_a_project_keeps_faults_and_pinch(tmp_path):
    with Project.create(tmp_path) as project:
        entry = project.add("Grid", faulted())
    with Project.open(tmp_path) as project:
        assert project.load(entry.id).same_as(faulted())
