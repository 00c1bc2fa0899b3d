import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomodeler_engines.core import (
    NO_FACIES,
    BoxGrid,
    Column,
    Context,
    Domain,
    HardData,
    InputError,
    Table,
    Zone,
    facies_table,
    require_memory,
)


def points(xyz, values):
    return HardData(Table("Points", (Column("value", np.array(values, float)),)), xyz=np.array(xyz, float))


def test_points_on_the_last_face_are_inside_and_beyond_it_outside():
    xyz = [(x, 0.5, 0.5) for x in (0, 9.999, 10, 10.01, -0.01)]
    assert BoxGrid((1, 1, 10)).locate(np.array(xyz))[:, 2].tolist() == [0, 9, 9, -1, -1]


def test_quarter_turn_sends_i_north_and_j_west():
    grid = BoxGrid((2, 3, 4), (10, 20, 5), (615850, 5846925.25, 2000), rotation=90)
    assert grid.centres(np.array(1), np.array(2), np.array(3)) == pytest.approx([615800, 5846960.25, 2007.5], abs=1e-6)
    assert grid.bounds().ravel() == pytest.approx([615790, 5846925.25, 2000, 615850, 5846965.25, 2010], abs=1e-6)


@given(st.floats(-360, 360), st.tuples(*[st.floats(0.05, 500)] * 3))
def test_every_centre_lies_in_its_own_cell(rotation, cell_size):
    grid, cells = BoxGrid((2, 3, 4), cell_size, (615850, 5846925.25, 2000), rotation), np.indices((2, 3, 4))
    assert np.array_equal(grid.locate(grid.centres(*cells)), cells.reshape(3, -1).T)


def test_point_outside_grid_is_reported_not_clamped():
    hard, (context, warnings) = points([(3.5, 0.5, 1.5), (4.5, 0.5, 0.5)], [7, 8]), Context.collecting()
    placed = Domain.of(BoxGrid((2, 3, 4))).place(hard, hard.variable(), context, facies=True)
    assert (placed.cells.tolist(), placed.values.tolist()) == ([[1, 0, 3]], [7])
    assert warnings == ["1 of 2 values of Points lie outside the grid and are not used."]


@pytest.mark.parametrize(("facies", "expected"), [(True, 9), (False, 7)])
def test_points_in_one_cell_give_their_majority_or_mean(facies, expected):
    hard, (context, warnings) = points([(0.5, 0.5, np.nan)] * 3, [3, 9, 9]), Context.collecting()
    assert Domain.of(BoxGrid((2, 3, 4))).place(hard, hard.variable(), context, facies=facies).values == [expected]
    assert "disagree" in warnings[0]


def test_zone_result_is_missing_in_other_zones_and_inactive_cells():
    active = np.arange(24).reshape(4, 3, 2) != 13
    domain = Domain.of(BoxGrid((4, 3, 2), active=active, zones=(Zone("Lower", 2, 4),)), "Lower")
    result = domain.embed("Facies", np.ones((2, 3, 2), np.uint8), facies=facies_table([1]))
    assert result.values.ravel().tolist() == [NO_FACIES] * 12 + [1, NO_FACIES] + [1] * 10


def test_facies_colour_does_not_depend_on_the_other_codes():
    assert facies_table([2, 3, 7, 9])[-1] == facies_table([9, 2])[-1]


def test_grid_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match=r"100000 x 100000 x 1000 cells needs about 40,000.0 GB"):
        require_memory((1000, 100_000, 100_000), 4)
