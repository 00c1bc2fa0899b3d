import numpy as np
import pytest
from scipy import ndimage

from geomodeler_engines.core import BoxGrid, Context, CornerPointGrid, InputError, Surface, facies_table
from geomodeler_engines.methods.lobes.direct_conditioning.fan_fitting import reroute_feeders
from geomodeler_engines.methods.lobes.geology.raster import rasterise_quality
from geomodeler_engines.methods.lobes.geology.rules import PHASE, TRUNK, WellCells
from geomodeler_engines.methods.lobes.settings import LobeInputs, LobeSettings
from geomodeler_engines.methods.lobes.site import find_site
from geomodeler_engines.methods.lobes.wells.probes import gather_probes
from tests.lobe_cases import FIXED, build, logged, models, values, vertical_wells

FAN = {"preset": "fan", "cells": (50, 40, 30)}
UTM = (615_850.0, 5_846_925.0, 2000.0)
GRID = BoxGrid((20, 40, 50), (200.0, 200.0, 2.0), UTM)
NET = 0.1


@pytest.fixture(scope="module")
def fans():
    outputs = ["quality", "facies", "permeability", "lobe", "complex", "lobes"]
    return build({"preset": "fan", "realizations": 3}, outputs=outputs)


def test_a_fan_thins_and_fines_away_from_its_source(fans):
    quality = values(fans["quality"])
    north, east = (np.indices((80, 100)) + 0.5) * 100
    rings = [np.hypot(east, north - 4000) // 2000 == ring for ring in range(5)]
    sand = [np.mean(quality[..., ring] >= NET) for ring in rings]
    grain = [quality[..., ring][quality[..., ring] >= NET].mean() for ring in rings]
    assert (np.diff(sand) < 0).all()
    assert sand[-1] < sand[0] / 4
    assert (np.diff(grain) < 0).all()


def test_lobes_point_away_from_the_source(fans):
    lobes = fans["lobes"][0]
    bearing = np.arctan2(lobes["Centre along I"].values, lobes["Centre along J"].values - 4000)
    assert np.cos(bearing - np.radians(lobes["Azimuth"].values)).mean() > 0.97
    assert bearing.std() > np.radians(25)


def test_feeders_join_the_sand_to_the_source(fans):
    for facies in fans["facies"]:
        bodies, _ = ndimage.label(facies.values != facies.code_of("Mud"), np.ones((3, 3, 3)))
        at_source = bodies[:, 39:41, 0][facies.values[:, 39:41, 0] == facies.code_of("Feeder channel")]
        assert np.isin(bodies[bodies > 0], at_source).mean() > 0.97


def test_mud_is_tight_and_parts_the_complexes(fans):
    facies, permeability, number = (fans[name][0].values for name in ("facies", "permeability", "complex"))
    assert np.median(permeability[facies == 0]) < 0.01
    assert np.mean(permeability[facies > 0] > 1) > 0.99
    assert np.unique(number).tolist() == [0, 1, 2, 3]
    across = (number[1:] != number[:-1]) & (facies[1:] > 0) & (facies[:-1] > 0)
    assert across.any(axis=0).mean() < 0.1


@pytest.mark.parametrize("wanted", [0.08, 0.35, 0.9])
@pytest.mark.parametrize("settings", [FAN, {"compensation": 0}, FAN | {"cells": (30, 20, 6)}], ids=str)
def test_every_realization_meets_the_net_to_gross(settings, wanted):
    facies = values(build(settings | {"net_to_gross": wanted, "realizations": 2}, outputs=["facies"])["facies"])
    np.testing.assert_allclose((facies > 0).mean(axis=(1, 2, 3)), wanted, atol=0.03)


def test_on_a_grid_each_realization_meets_its_own_draw_and_their_mean_the_typed_value():
    quality = build({"preset": "fan", "net_to_gross": 0.6, "realizations": 10}, grid=GRID)["quality"]
    drawn = [each.value for number in quality.numbers for each in quality.draws(number) if each.name == "Net-to-gross"]
    np.testing.assert_allclose((values(quality) >= NET).mean(axis=(1, 2, 3)), drawn, atol=0.02)
    assert np.mean(drawn) == pytest.approx(0.6, abs=0.01)
    assert np.std(drawn) > 0.04


def test_a_source_and_a_trend_map_are_placed_by_their_coordinates_when_j_runs_south():
    box = CornerPointGrid.of(GRID)
    flipped, settings = CornerPointGrid(box.shape, box.coord[::-1], box.zcorn), {"realizations": 6, **FIXED}
    sand = np.mean(models({"source": (UTM[0] + 2000, UTM[1] + 8000), **settings}, grid=flipped) >= NET, axis=(0, 1))
    assert sand[:10, 5:15].mean() > 3 * max(sand[-10:, 5:15].mean(), sand[:10, -10:].mean())
    northward = np.tile(np.linspace(0.1, 0.8, 8)[:, None], (1, 1, 10))
    trend = Surface("Sand", northward, BoxGrid((1, 8, 10), (1000.0, 1000.0, 1.0), UTM), unit="v/v", quantity="NTG")
    sand = np.mean(models(settings | {"preset": "jo2019-elements"}, grid=flipped, trend=trend) >= NET, axis=(0, 1, 3))
    np.testing.assert_allclose(sand.reshape(4, 10).mean(axis=1), [0.75, 0.55, 0.35, 0.15], atol=0.08)


@pytest.mark.parametrize("log", ["quality", "porosity", "facies"])
def test_wells_in_a_fan_are_exact_and_tell_its_net_to_gross(log):
    truth = models(FAN | {"net_to_gross": 0.55}, 901)[0]
    cells = vertical_wells(truth.shape, 40, np.random.default_rng(0))
    rock, *heading = {
        "quality": (truth,),
        "porosity": (0.08 + 0.25 * truth, "PHIE", "v/v"),
        "facies": (truth >= NET, "Lith", "", facies_table([0, 1], {0: "Shale", 1: "Sand"})),
    }[log]
    results = build(FAN | {"effort": 0.4, "realizations": 2}, 0, {log, "quality"}, hard=logged(cells, rock, *heading))
    np.testing.assert_allclose(values(results[log])[:, *cells.T], [rock[*cells.T]] * 2, atol=1e-6)
    net = values(results["quality"]) >= NET
    assert net.mean() == pytest.approx(0.55, abs=0.05)
    assert np.mean(net == (truth >= NET)) > 0.78


def test_misplaced_feeders_are_led_back_to_the_wells_rather_than_dropped():
    geology, shape = find_site(LobeInputs(), LobeSettings(preset="fan"), Context()).system.geology(), (50, 80, 100)
    rng, check = np.random.default_rng(0), Context().check
    events = geology.lay(rng, check)
    cells = tuple(vertical_wells(shape, 100, rng).T)

    def logs():
        return rasterise_quality(geology.rules, geology.basin, events, shape)[cells].astype(float)

    truth, feeders = logs(), np.isfinite(events[:, TRUNK]).sum()
    events[:, [TRUNK, PHASE]] += (0.05, 2.0)
    misplaced = np.std(logs() - truth)
    probes = gather_probes(geology.rules, geology.basin, shape, WellCells(*cells, truth, 0 * truth))
    reroute_feeders(geology, events, probes, rng, check)
    assert np.isfinite(events[:, TRUNK]).sum() >= 0.95 * feeders
    assert np.std(logs() - truth) < 0.6 * misplaced


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": (0, 0)}, "misses the grid"),
        ({"preset": "fan", "conditioning": "inpainting"}, "cannot inpaint a fan"),
    ],
)
def test_a_fan_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        build(settings, grid=GRID, hard=logged(np.array([[0, 0, 0]]), np.zeros(GRID.shape)))


def test_inactive_columns_do_not_lengthen_a_fan():
    padded = BoxGrid((20, 40, 90), GRID.cell_size, UTM, active=np.indices((20, 40, 90))[2] < 50)
    quality = values(build({"preset": "fan", "realizations": 3}, grid=padded)["quality"])
    assert np.mean(quality[..., 38:50] >= NET) < np.mean(quality[..., :12] >= NET) / 3
