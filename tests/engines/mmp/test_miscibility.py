from dataclasses import replace

import numpy as np
import pytest

from geomodeler_engines.core import BareGrid, BoxGrid, Context, Ensemble, Fluids, InputError, Property, ReservoirModel
from geomodeler_engines.core.fluids import Equilibrium
from geomodeler_engines.formats.tables import parse_table
from geomodeler_engines.methods.mmp.methods import Methods
from geomodeler_engines.methods.mmp.presets import EXAMPLE
from geomodeler_engines.methods.mmp.rows import as_table
from geomodeler_engines.runner import compute
from tests.engines.mmp.test_mmp_engine import FLUIDS

GRID = BoxGrid(
    (4, 3, 2), cell_size=(100, 50, 100), origin=(615850, 5846925, 1800), active=np.arange(24).reshape(4, 3, 2) > 0
)
POROSITY = Property("PORO", GRID, np.full(GRID.shape, 20.0), "%")


def test_margin_follows_the_gradients_and_sums_pore_volume():
    settings = {"datum_depth": 1850, "datum_pressure": 15.0, "pressure_gradient": 10, "temperature_gradient": 0}
    results = compute("miscibility", {"fluids": FLUIDS, "porosity": POROSITY}, settings)
    assert results["margin"].values[:, 1, 1] == pytest.approx(np.array([15, 16, 17, 18]) - 16.624, abs=1e-3)
    assert np.isnan(results["margin"].values[0, 0, 0])
    volumes = results["volumes"].tables[0]
    assert volumes["Miscible pore volume"].values == pytest.approx(np.array([0, 12, 23]) * 500_000 * 0.2)
    assert volumes["Share"].values[1] == pytest.approx(52.2)


def test_margin_from_properties_matches_a_direct_evaluation_of_each_cell():
    celsius = np.random.default_rng(0).uniform(50, 120, GRID.shape)
    inputs = {
        "fluids": as_table("fluids", [EXAMPLE]),
        "pressure": Property("P", GRID, np.full(GRID.shape, 200.0), "bar"),
        "temperature": Property("T", GRID, celsius * 1.8 + 32, "degF"),
    }
    direct = [20 - Methods(always_eos=False).answer(EXAMPLE.at(t)).recommended.mmp for t in celsius.flat]
    assert compute("miscibility", inputs)["margin"].values.ravel()[1:] == pytest.approx(direct[1:], abs=0.01)


@pytest.mark.parametrize(
    ("inputs", "settings", "message"),
    [
        ({}, {}, "needs a grid"),
        ({"grid": GRID}, {"fluid": "impure"}, "pressure is not known"),
        ({"grid": GRID}, {"fluid": "wrong"}, "sums to 60"),
        ({"porosity": replace(POROSITY, unit="")}, {}, "Check its unit"),
        ({"pressure": replace(POROSITY, unit="")}, {}, "has no unit"),
        ({"grid": BoxGrid((2, 2, 2)), "porosity": POROSITY}, {}, "grid"),
        ({"porosity": replace(POROSITY, grid=BareGrid(GRID.shape))}, {}, "without a grid"),
    ],
)
def test_margin_refuses_what_it_would_have_to_guess(inputs, settings, message):
    with pytest.raises(InputError, match=message):
        compute("miscibility", {"fluids": FLUIDS, **inputs}, settings)


def model_at(top, **values):
    grid = replace(GRID, origin=(*GRID.origin[:2], top))
    properties = {"PORO": Property("PORO", grid, np.full(grid.shape, 0.2), "v/v", quantity="PHIE")}
    properties |= {key: Property(key, grid, np.full(grid.shape, each), quantity=key) for key, each in values.items()}
    return ReservoirModel("Model", grid, properties)


def test_a_model_brings_its_grid_and_its_own_pore_volume():
    results = compute("miscibility", {"fluids": FLUIDS, "reservoir": model_at(1800, NTG=0.5, MULTPV=3)})
    assert results["margin"].grid.same_as(GRID)
    assert results["volumes"].tables[0]["Miscible pore volume"].values[2] == pytest.approx(23 * 500_000 * 0.2 * 1.5)


def test_a_fluid_without_a_pressure_takes_that_of_the_models_datum():
    fluids = Fluids((Equilibrium(oil_water_contact=3000, datum=1750, datum_pressure=30),))
    inputs = {"fluids": FLUIDS, "reservoir": replace(model_at(1800), fluids=fluids)}
    margin = compute("miscibility", inputs, {"fluid": "impure", "temperature_gradient": 0})["margin"]
    assert margin.values[0, 1, 1] == pytest.approx(30 + 0.75 - 16.624 * 1.2747, abs=0.01)


def test_no_cell_is_miscible_below_the_bubble_point():
    fluid = replace(EXAMPLE, temperature=50, pressure=16, saturation_pressure=19.8)
    inputs = {"fluids": as_table("fluids", [fluid]), "grid": GRID}
    assert Methods(always_eos=False).answer(fluid).estimates["Li"].mmp < 15
    drawn = compute("miscibility", inputs, {"realizations": 20})["margin"]
    assert all(np.nanmax(margin.values) < 0 for margin in (compute("miscibility", inputs)["margin"], *drawn))


def test_each_realization_draws_its_mmp_from_the_band_on_its_own_grid():
    tops = 1800 + 10.0 * (np.arange(200) % 7)
    inputs = {"fluids": FLUIDS, "reservoir": Ensemble.of([model_at(top) for top in tops])}
    results = compute("miscibility", inputs, {"datum_pressure": 16.624, "temperature_gradient": 0})
    margins = results["margin"]
    drawn = np.array([next(each.value for each in margins.draws(n) if each.name == "MMP") for n in margins.numbers])
    assert np.percentile(drawn, (5, 50, 95)) == pytest.approx(16.624 * np.exp([-0.245, 0, 0.245]), rel=0.04)
    assert [margin.grid.origin[2] for margin in margins] == list(tops)
    # The datum is the middle of the first grid, at 2,000 m.
    pressures = 16.624 + 0.0075 * (tops + 50 - 2000)
    assert [margin.values[0, 1, 1] for margin in margins] == pytest.approx(pressures - drawn, abs=1e-3)
    miscible = [0.2 * 500_000 * np.sum(margin.values >= 0) for margin in margins]
    assert [table["Miscible pore volume"].values[0] for table in results["totals"]] == pytest.approx(miscible)
    assert "range" in results


def test_an_uncertain_setting_brings_the_band_along():
    context = Context(outputs=frozenset({"margin"}))
    settings = {"datum_pressure": "uniform(15, 20)", "realizations": 4}
    margins = compute("miscibility", {"fluids": FLUIDS, "grid": GRID}, settings, context=context)["margin"]
    assert len({each.value for n in margins.numbers for each in margins.draws(n) if each.name == "MMP"}) == 4


def test_water_is_not_counted_as_miscible():
    fluids = Fluids((Equilibrium(oil_water_contact=2000),), water_saturation=0.25)
    inputs = {"fluids": FLUIDS, "reservoir": replace(model_at(1800), fluids=fluids)}
    volumes = compute("miscibility", inputs, {"datum_pressure": 40})["volumes"].tables[0]
    assert volumes["Miscible hydrocarbon pore volume"].values == pytest.approx(11 * 500_000 * 0.2 * 0.75)


def test_a_measured_saturation_pressure_is_the_floor_at_every_temperature():
    fluids = parse_table("Name,T [degC],P [MPa],Psat [MPa]\nA,80,22,24\n", "Fluids")
    margins = compute("miscibility", {"fluids": fluids, "grid": GRID}, {"pressure_gradient": 0})["margin"]
    assert margins.values[:, 1, 1] == pytest.approx(-2)


def test_a_fluids_pressure_holds_at_its_depth():
    fluids = parse_table("Name,T [degC],P [MPa],Psat [MPa],Depth [m]\nA,80,22,24,1850\n", "Fluids")
    margins = compute("miscibility", {"fluids": fluids, "grid": GRID}, {"pressure_gradient": 10})["margin"]
    assert margins.values[:, 1, 1] == pytest.approx([-2, -1, 0, 1], abs=1e-4)


def test_typing_the_fluids_own_pressure_changes_nothing():
    inputs = {"fluids": parse_table("Name,T [degC],P [MPa],Depth [m]\nA,80,22,1850\n", "Fluids"), "grid": GRID}
    untyped, typed = (compute("miscibility", inputs, each)["margin"].values for each in ({}, {"datum_pressure": 22}))
    np.testing.assert_array_equal(typed, untyped)
