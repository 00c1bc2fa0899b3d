"""Channel objects. Wells come from geologies that the engine did not make."""

import numpy as np
import pytest
from scipy import ndimage

from geomodeler_engines.core import (
    NO_FACIES,
    BoxGrid,
    Column,
    Context,
    CornerPointGrid,
    HardData,
    InputError,
    Table,
    Zone,
    facies_table,
)
from geomodeler_engines.methods.catalog import find_engine
from geomodeler_engines.methods.channels import PRESETS, ChannelInputs, ChannelSettings, built_in_image, training_image
from geomodeler_engines.methods.channels.rivers import make_rivers
from geomodeler_engines.runner import compute
from tests import channel_cases

IN_LAYER = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))
SIZES = {"width": 275, "thickness": 5, "azimuth": 90}


def run(inputs=None, outputs=("facies",), context=None, **settings):
    context = context or Context(outputs=frozenset(outputs))
    return compute("channels", inputs or {}, {"realizations": 2} | settings, context=context)


def cubes(results, output="facies"):
    return np.array([each.values for each in results[output]])


def logs(cells, codes, names=None):
    table = facies_table(np.unique(codes), names)
    return HardData(Table("Wells", (Column("Facies", np.asarray(codes, float), "", table, "FACIES"),)), cells=cells)


def vertical_wells(shape, count):
    places = np.random.default_rng(0).choice(shape[1] * shape[2], count, replace=False)
    return np.array([(k, *divmod(place, shape[2])) for place in places for k in range(shape[0])])


def joined_to_the_edge(body):
    """The share of its cells that are joined to the edge by cell faces within their layer."""
    edge = body.copy()
    edge[:, 1:-1, 1:-1] = False
    return ndimage.binary_propagation(edge, IN_LAYER, body).sum() / body.sum()


@pytest.fixture(scope="module")
def truth():
    return channel_cases.channels_with_levees(7).values[3:23, 20:90, 20:100]


def test_lone_channels_have_the_typed_section_in_metres():
    """A parabola has two thirds of width x thickness, and a straight channel is that wide across the flow."""
    still = {"sinuosity": 1, "width_spread": 0, "thickness_spread": 0, "azimuth_spread": 0, "net_to_gross": 0.03}
    sand = cubes(run(cells=(12, 900, 150), cell_size=(40, 10, 0.5), width=200, thickness=6, **still))[0] == 1
    labels, _ = ndimage.label(sand[:, :, 6])
    sizes = [(rows.stop - rows.start, columns.stop - columns.start) for rows, columns in ndimage.find_objects(labels)]
    assert np.median(sizes, axis=0) * (0.5, 10) == pytest.approx([6, 200], rel=0.1)
    assert np.median(np.bincount(labels.ravel())[1:]) * 0.5 * 10 == pytest.approx(2 / 3 * 200 * 6, rel=0.1)


@pytest.mark.parametrize("sinuosity", [1, 1.15, 1.6, 2.2])
def test_rivers_have_the_typed_sinuosity(sinuosity):
    points = make_rivers(sinuosity, (sinuosity - 1) / 5, 11, 1, np.random.default_rng(0)).points
    lengths = np.hypot(np.diff(points["x"]), np.diff(points["y"])).sum(axis=1)
    assert np.mean(lengths / (points["x"][:, -1] - points["x"][:, 0])) == pytest.approx(sinuosity, rel=0.04)


def test_channels_follow_the_azimuth_on_a_turned_grid_and_say_so_in_each_cell():
    grid = BoxGrid((12, 70, 80), (20, 30, 1), (456_000, 6_785_000, 2000), rotation=25)
    results = run({"grid": grid}, ("facies", "azimuth"), azimuth=20, width=150, sinuosity=1.03, azimuth_spread=2)
    sand, azimuths = cubes(results)[0] == 1, cubes(results, "azimuth")[0]
    assert np.array_equal(np.isnan(azimuths), ~sand)
    assert np.degrees(np.angle(np.exp(1j * np.radians(azimuths[sand])).mean())) == pytest.approx(20, abs=4)
    # 20 degrees from north is 45 from this grid's J, so 3 cells of 20 m along I for 2 of 30 m along J.
    along, across = np.mean(sand[:, 2:, 3:] != sand[:, :-2, :-3]), np.mean(sand[:, 2:, :-3] != sand[:, :-2, 3:])
    assert along < across / 3
    assert joined_to_the_edge(sand) == 1


def test_height_rises_to_the_top_and_offset_to_the_banks():
    results = run(None, ("facies", "height", "offset"), cells=(40, 200, 60), thickness=8, width=300, net_to_gross=0.04)
    sand, height, offset = (cubes(results, name)[0] for name in ("facies", "height", "offset"))
    sand = sand == 1
    assert np.nanmean(height[1:][sand[1:] & ~sand[:-1]]) > 0.75
    assert np.nanmean(height[:-1][sand[:-1] & ~sand[1:]]) < 0.25
    # Over a parabolic section, the mean distance from the axis is 3/8 of the half width.
    assert np.nanmean(offset) == pytest.approx(3 / 8, abs=0.04)


def test_levees_and_splays_lie_by_channels_and_fill_their_shares():
    made = cubes(run(cells=(90, 80, 20), levee_width=80, splay_share=0.2, net_to_gross=0.35))
    assert np.mean(made > 0, axis=(1, 2, 3)) == pytest.approx(0.35, abs=0.01)
    assert np.mean(made == 3) == pytest.approx(0.07, abs=0.01)
    for code in (2, 3):
        joined = ndimage.binary_propagation(made[0] == 1, mask=made[0] > 0)
        assert joined[made[0] == code].mean() > 0.9


@pytest.mark.parametrize("slope", [0, 2])
def test_vertical_and_deviated_wells_lie_in_whole_channels(truth, slope):
    cells = vertical_wells(truth.shape, 16)
    cells = np.vstack([cells + np.outer(slope * cells[:, 0] + step, (0, 1, 0)) for step in range(slope + 1)])
    cells = np.unique(cells[cells[:, 1] < truth.shape[1]], axis=0)
    context, warnings = Context.collecting()
    made = cubes(run({"hard": logs(cells, truth[*cells.T])}, context=context, cells=truth.shape[::-1], **SIZES))
    assert (made[:, *cells.T] == truth[*cells.T]).all()
    assert not any("cells alone" in each for each in warnings)
    assert min(joined_to_the_edge(each == 1) for each in made) > 0.998
    assert np.bincount(made.ravel()) / made.size == pytest.approx(np.bincount(truth.ravel()) / truth.size, abs=0.07)


def test_wells_closer_than_a_channel_is_wide_do_not_inflate_the_sand(truth):
    sand = truth[:10, :50, :60] == 1
    cells = vertical_wells(sand.shape, 60)
    settings = {"cells": sand.shape[::-1], "net_to_gross": sand.mean(), "net_to_gross_spread": 0, "realizations": 1}
    made = cubes(run({"hard": logs(cells, sand[*cells.T])}, **settings, **SIZES))[0]
    assert made.mean() == pytest.approx(sand.mean(), abs=0.02)
    assert joined_to_the_edge(made == 1) > 0.995


def test_each_realization_meets_the_net_to_gross_that_it_drew_and_wells_narrow_it(truth):
    spreads = []
    for count in (2, 20):
        cells = vertical_wells(truth.shape, count)
        hard = logs(cells, truth[*cells.T] == 1)
        facies = run({"hard": hard}, cells=truth.shape[::-1], realizations=10, **SIZES)["facies"]
        drawn = np.array([facies.record(number).draws[0].value for number in facies.numbers])
        assert [each.values.mean() for each in facies] == pytest.approx(drawn, abs=0.03)
        spreads.append(drawn.std())
    assert drawn.mean() == pytest.approx(np.mean(truth == 1), abs=0.04)
    assert spreads[1] < spreads[0] / 2


@pytest.mark.parametrize("azimuth", [0, 90])
def test_wells_stand_for_their_strips_of_the_valley(azimuth):
    """A sandy half of the valley has 24 wells, and a lean half has 6 in a row across the flow. They log 42%."""
    crowded = [(across, along) for across in range(2, 30, 5) for along in (10, 20, 30, 40)]
    lone = [(across, 25) for across in range(32, 60, 5)]
    cells = np.array([(k, *place) for place in crowded + lone for k in range(10)])
    is_sand = cells[:, 0] < np.where(cells[:, 1] < 30, 5, 1)
    cells, box = (cells, (50, 60, 10)) if azimuth else (cells[:, [0, 2, 1]], (60, 50, 10))
    settings = ChannelSettings(cells=box, width=200, thickness=4, azimuth=azimuth)
    engine = find_engine("channels")
    prepared = engine.prepare(ChannelInputs(hard=logs(cells, is_sand)), settings, np.random.default_rng(0), Context())
    assert prepared.zones[0].shares.net.mean[1] == pytest.approx((0.5 + 0.1) / 2, abs=0.045)


def test_a_typed_spread_of_net_to_gross_is_kept():
    made = cubes(run(cells=(40, 60, 30), net_to_gross=0.4, net_to_gross_spread=0.08, realizations=20))
    shares = made.mean(axis=(1, 2, 3))
    assert (shares.mean(), shares.std()) == pytest.approx((0.4, 0.08), abs=0.02)


def test_only_the_active_cells_of_the_zone_are_filled():
    active = np.ones((14, 30, 40), bool)
    active[:, :8, :10] = active[9, 20:] = False
    box = BoxGrid(active.shape, (50, 50, 2), (615_850, 5_846_925, 1500), active=active, zones=(Zone("Lower", 4, 14),))
    cells = np.array([(k, 15, 20) for k in range(14)])
    inputs = {"grid": CornerPointGrid.of(box), "hard": logs(cells, cells[:, 0] // 3 % 2)}
    made = cubes(run(inputs, zone="Lower", net_to_gross=0.4, net_to_gross_spread=0))[0]
    active[:4] = False
    assert np.array_equal(made != NO_FACIES, active)
    assert made[4:, 15, 20].tolist() == [1, 1, 0, 0, 0, 1, 1, 1, 0, 0]
    assert made[active].mean() == pytest.approx(0.4, abs=0.03)


def test_the_wells_facies_match_by_name_and_others_become_lenses():
    cells = np.array([(k, j, i) for j, i in ((10, 12), (35, 40)) for k in range(12)])
    names = {0: "Coal", 1: "SHALE", 2: "Sand", 3: "Crevasse", 4: "Silt"}
    codes = np.array([1, 2, 2, 2, 1, 0, 1, 3, 1, 1, 4, 1, 1, 1, 3, 3, 1, 2, 2, 2, 2, 1, 0, 1])
    settings = {"cells": (60, 50, 12), "facies_mapping": {"Silt": "Floodplain"}}
    made = run({"hard": logs(cells, codes, names)}, **settings)["facies"][0]
    named = {each.code: each.name for each in made.facies}
    assert [named[code] for code in made.values[*cells.T]] == [names[code].replace("Silt", "SHALE") for code in codes]
    assert (named[0], named[1], named[3]) == ("SHALE", "Sand", "Crevasse")
    for cell in cells[np.isin(codes, (0, 3))]:
        bodies, _ = ndimage.label(made.values == made.values[*cell])
        assert np.sum(bodies == bodies[*cell]) > 5


def test_each_zone_has_the_facies_of_its_own_wells_in_their_colours():
    zones = (Zone("River", 0, 8), Zone("Sea", 8, 14), Zone("Undrilled", 14, 20))
    grid, cells = BoxGrid((20, 50, 60), (50, 50, 2), zones=zones), vertical_wells((14, 50, 60), 6)
    names = {0: "Floodplain", 1: "Channel", 2: "Offshore", 3: "Lower shoreface"}
    wells = logs(cells, np.tile([0, 1, 1, 0, 0, 0, 1, 0, 2, 2, 2, 2, 3, 3], 6), names)
    context, warnings = Context.collecting()
    results = run({"grid": grid, "hard": wells}, context=context, realizations=10)
    made, table = cubes(results), results["facies"][0].facies
    code = {each.name: each.code for each in table}
    assert set(np.unique(made[:, :8])) == set(np.unique(made[:, 14:])) == {code["Floodplain"], code["Channel"]}
    assert set(np.unique(made[:, 8:14])) == {code["Offshore"], code["Lower shoreface"]}
    assert np.mean(made[:, :8] == code["Channel"]) == pytest.approx(3 / 8, abs=0.05)
    assert np.mean(made[:, 8:14] == code["Offshore"]) == pytest.approx(4 / 6, abs=0.05)
    assert (made[:, *cells.T] == [code[names[each]] for each in wells.table["Facies"].values]).all()
    assert {(each.name, each.colour) for each in table} == {(e.name, e.colour) for e in wells.table["Facies"].facies}
    assert any("No well gives the facies of Undrilled" in each for each in warnings)
    assert "Net-to-gross, River" in {each.name for each in results["facies"].draws(1)}


def test_a_zone_of_one_other_facies_takes_no_part_in_the_sizes_or_the_draws():
    grid = BoxGrid((12, 40, 40), (25, 25, 2), zones=(Zone("River", 0, 8), Zone("Sea", 8, 12)))
    names = {0: "Floodplain", 1: "Channel", 2: "Offshore"}
    wells = logs(vertical_wells(grid.shape, 6), np.tile([0, 1, 0, 0, 1, 0, 1, 0, 2, 2, 2, 2], 6), names)
    results = run({"grid": grid, "hard": wells}, wavelength=800)
    assert len(np.unique(cubes(results)[:, 8:])) == 1
    assert [each.name for each in results["facies"].draws(1)] == ["Net-to-gross, River"]


@pytest.mark.parametrize(
    ("names", "codes", "settings", "message"),
    [
        ({0: "A", 1: "B"}, [0, 1], {}, "Facies mapping"),
        (None, [0, 2], {"levee_width": 0}, "the wells hold levee"),
        (None, [0, 1], {"width": 200, "wavelength": 100}, "need 600 to"),
        (None, [0, 1], {"width": 200, "width_spread": 500}, "at most the means"),
        (None, [0, 1], {"cells": (90_000, 90_000, 900)}, "GB of memory"),
    ],
)
def test_what_cannot_be_modelled_is_refused_with_its_cause(names, codes, settings, message):
    with pytest.raises(InputError, match=message):
        run({"hard": logs(np.array([(0, 1, 1), (1, 1, 1)]), codes, names)}, **settings)


def test_channels_narrower_than_the_cells_are_widened_with_a_warning():
    context, warnings = Context.collecting()
    sand = cubes(run(context=context, cells=(40, 40, 6), cell_size=(100, 100, 2), width=30, azimuth=40))[0] == 1
    assert joined_to_the_edge(sand) == 1
    assert "channels 30 m wide" in warnings[0]


def test_wells_favour_the_true_thickness(truth):
    cells, engine = vertical_wells(truth.shape, 12), find_engine("channels")
    inputs = ChannelInputs(hard=logs(cells, truth[*cells.T] == 1))
    scenarios = [ChannelSettings(cells=truth.shape[::-1], **SIZES | {"thickness": each}) for each in (2, 5, 14)]
    found = [engine.log_likelihood(inputs, each, np.random.default_rng(0), Context()) for each in scenarios]
    assert found[1] > max(found[0], found[2]) + 3
    assert engine.hints(inputs, ChannelSettings(cells=truth.shape[::-1])).automatic["thickness"] == pytest.approx(
        5.2, rel=0.3
    )


@pytest.mark.parametrize("title", PRESETS)
def test_built_in_images_are_labelled_synthetic_and_run_through(title):
    image = built_in_image(title, Context())
    assert "synthetic" in image.name
    assert all(np.mean(image.values == code) > 0.1 for code in image.codes)
    assert joined_to_the_edge(image.values == 1) == 1
    strips = [each.mean() for each in np.array_split(image.values > 0, 3, axis=1)]
    # A strip of the map holds about three channels, so it may differ by one of them.
    assert strips == pytest.approx([np.mean(strips)] * 3, rel=1 / 3)


def test_a_training_image_for_a_turned_grid_has_its_cells_and_flows_along_its_axes():
    grid = BoxGrid((5, 20, 20), (50, 40, 2), rotation=90)
    image = training_image(ChannelInputs(grid=grid), ChannelSettings(azimuth=0, width=200), 0, Context())
    assert image.grid.cell_size == (50, 40, 2)
    assert np.diff(image.values, axis=2).astype(bool).mean() < np.diff(image.values, axis=1).astype(bool).mean()
    assert (np.array(image.grid.shape) > grid.shape).all()


@pytest.mark.parametrize("names", [None, {1: "Channel", 2: "Levee"}])
def test_wells_without_floodplain_are_asked_about_their_codes_unless_they_name_them(names):
    context, warnings = Context.collecting()
    cells = np.array([(k, 10, 10) for k in range(6)])
    run({"hard": logs(cells, [1, 1, 1, 2, 2, 1], names)}, context=context, cells=(20, 20, 6), realizations=1)
    assert any("set the Facies mapping" in each for each in warnings) == (names is None)
