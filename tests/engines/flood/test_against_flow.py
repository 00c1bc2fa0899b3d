"""The flood against OPM Flow, where gravity or the fluids' pressure decides the answer."""

import numpy as np
import pytest

from geomodeler_engines.methods.flood import flood
from geomodeler_engines.methods.simulator import find_flow
from tests.engines.flood import decks, judge

pytestmark = pytest.mark.skipif(not find_flow(), reason="OPM Flow is not installed")

SHAPE = (6, 13, 16)
STEPS = "TSTEP\n 30*120 /\n"


def both(folder, rock, controls, *, precise=False, **options):
    grid = decks.geometry(decks.faulted(SHAPE, 3.0)) + rock
    # With one datum, all producers draw alike. Flow shuts for good one that cannot flow at first.
    wells = decks.five_spot(SHAPE).replace("1* OIL", "2000 OIL")
    path = decks.write(folder / "CASE.DATA", SHAPE, grid, wells + controls + STEPS, **options)
    return flood(decks.model_of(path), precise=precise), judge.summary(judge.run(path))


def water_cut_gap(ours, theirs):
    oil, water = (np.column_stack([theirs[key, well] for well in ours.wells[1:]]) for key in ("WOPR", "WWPR"))
    own_oil, own_water = ours.oil_rates[:, 1:], ours.water_rates[:, 1:]
    return np.sqrt(np.mean((own_water / (own_oil + own_water) - water / (oil + water)) ** 2))


@pytest.mark.parametrize("contact", [2030, 2500])
def test_water_that_slumps_in_open_rock_leaves_the_attic_oil(tmp_path, contact):
    rock = decks.rock(np.full(SHAPE, 0.2), np.full(SHAPE, 2000), vertical=0.5)
    ours, theirs = both(tmp_path, rock, decks.controls(220, "BHP 5* 195"), contact=contact)
    assert ours.oil_produced[-1].sum() == pytest.approx(theirs["FOPT"][-1], rel=0.03)
    assert water_cut_gap(ours, theirs) < 0.05


def test_oil_thickens_and_shrinks_as_injection_raises_its_pressure(tmp_path):
    fluids = (
        "PVTW\n 200 1.02 4e-5 0.4 0 /\nPVDO\n 50 1.32 1.2\n 200 1.27 1.7\n 400 1.22 2.5 /\n"
        "DENSITY\n 800 1050 1 /\nROCK\n 200 8e-5 /\n"
    )
    controls = "WCONINJE\n I1 WATER OPEN BHP 2* 360 /\n/\nWCONPROD\n 'P*' OPEN LRAT 3* 70 1* 100 /\n/\n"
    rock = decks.rock(np.full(SHAPE, 0.2), np.full(SHAPE, 100))
    ours, theirs = both(tmp_path, rock, controls, props=decks.corey() + fluids)
    assert ours.oil_produced[-1].sum() == pytest.approx(theirs["FOPT"][-1], rel=0.02)
    assert ours.water_injected[-1].sum() == pytest.approx(theirs["FWIT"][-1], rel=0.01)
    assert water_cut_gap(ours, theirs) < 0.03


def test_a_precise_flood_first_fills_the_rock_that_injection_pressurises(tmp_path):
    rock = decks.rock(np.full(SHAPE, 0.2), np.full(SHAPE, 20))
    ours, theirs = both(tmp_path, rock, decks.controls(450, limit=600), precise=True)
    oil_rates = sum(theirs["WOPR", well] for well in ours.wells[1:])
    assert ours.oil_rates.sum(axis=1)[:5] == pytest.approx(oil_rates[:5], rel=0.04)
