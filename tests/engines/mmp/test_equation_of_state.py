from dataclasses import replace

import numpy as np
import pytest

from geomodeler_engines.formats.tables import parse_table
from geomodeler_engines.methods.mmp.eos import characterisation
from geomodeler_engines.methods.mmp.eos.characterisation import characterise
from geomodeler_engines.methods.mmp.eos.flash import flash, workspace
from geomodeler_engines.methods.mmp.eos.mixing_cells import contact
from geomodeler_engines.methods.mmp.eos.peng_robinson import fugacity_slopes, log_fugacity
from geomodeler_engines.methods.mmp.eos.saturation import HIGHEST_PRESSURE, saturation, swelling
from geomodeler_engines.methods.mmp.eos.search import displace
from geomodeler_engines.methods.mmp.fluid import Fluid, Immiscible, NoAnswer
from geomodeler_engines.methods.mmp.presets import EXAMPLE, GASES
from geomodeler_engines.methods.mmp.rows import read_rows
from geomodeler_engines.methods.mmp.simulated import random_fluids
from tests.engines.mmp.published import AT_160_F, PSI, four_components, spe5


def test_flash_of_co2_and_decane():
    conditions, work = four_components(1).components.at(1000 * PSI, AT_160_F), workspace(4)
    assert flash(conditions, np.array([0, 0, 0.25, 0.75]), conditions.wilson.copy(), 5, work)
    assert (work.liquid[3], work.vapour[3]) == pytest.approx((0.5181, 0.9965), abs=1e-4)


def test_fugacity_slopes_match_finite_differences():
    system, (before, after, pull), slopes = spe5(), np.empty((3, 6)), np.empty((6, 6))
    conditions = system.components.at(20, AT_160_F)
    fugacity_slopes(conditions, log_fugacity(conditions, system.oil, before, pull), pull, slopes)
    for j in range(6):
        log_fugacity(conditions, system.oil + 1e-7 * np.eye(6)[j], after, pull)
        assert slopes[:, j] == pytest.approx((after - before) / 1e-7, rel=1e-4, abs=1e-4)


def test_spe5_bubble_point():
    point = saturation(spe5().components, spe5().oil, AT_160_F)
    assert point.is_bubble_point
    assert point.pressure / PSI == pytest.approx(2302.89, rel=1e-4)


@pytest.mark.parametrize(
    ("system", "psia", "lengths"),
    [
        (four_components(0.8), 2000, (0.2156, 0.2099, 0.2089)),
        (four_components(0.8), 2200, (0.1419, 0.1258, 0.1168)),
        (four_components(1), 1500, (0.3106, 0.3098, 0.3097)),
        (four_components(1), 1700, (0.1702, 0.1587, 0.1551)),
        (spe5(), 3000, (0.1014, 0.0818, 0.0639)),
    ],
)
def test_shortest_tie_line_after_50_100_and_200_contacts(system, psia, lengths):
    shortest = contact(system.components.at(psia * PSI, AT_160_F), system.oil, system.gas, 200).shortest
    assert shortest[[49, 99, 199]] == pytest.approx(lengths, abs=2e-4)


@pytest.mark.parametrize(("co2", "psia"), [(0.8, 2300), (1, 1765)])
def test_four_component_mmp_is_a_combined_drive(co2, psia):
    found = displace(four_components(co2))
    assert found.mmp / PSI == pytest.approx(psia, rel=0.02)
    assert found.mechanism == "combined"


def test_slowly_converging_solvent_case_settles():
    assert displace(spe5(), 200).mmp == pytest.approx(displace(spe5(), 400).mmp, rel=0.02)


def test_methane_vaporises_and_enriched_gas_condenses_in_a_ternary():
    system = replace(four_components(0), oil=np.array([0.2, 0.35, 0.45, 0]))
    lean = displace(system)
    rich = displace(replace(system, oil=np.array([0.2, 0, 0.8, 0]), gas=np.array([0.65, 0.35, 0, 0])))
    assert (lean.mechanism, rich.mechanism) == ("vaporising", "condensing")
    assert rich.mmp < lean.mmp < swelling(system).max()


def test_leaner_gas_needs_more_pressure():
    gases = ("Rich gas", "Lean gas", "Nitrogen")
    pressures = [displace(characterise(replace(EXAMPLE, gas=GASES[gas])), 100).mmp for gas in gases]
    assert pressures == sorted(pressures)


def test_nitrogen_and_dead_oil_are_immiscible_rather_than_at_the_search_bound():
    with pytest.raises(Immiscible, match="150 MPa"):
        displace(characterise(Fluid("", 60, {"C6": 5, "C7+": 95}, {"N2": 100}, 280)), 100)


def test_random_oils_converge_or_say_why():
    pressures, reasons = [], []
    for fluid in random_fluids(np.random.default_rng(5), 20):
        try:
            pressures.append(displace(characterise(fluid), 100).mmp)
        except NoAnswer as reason:
            reasons.append(str(reason))
    assert all(reasons)
    assert len(set(pressures)) == len(pressures) >= 15
    assert 3 < min(pressures) < max(pressures) < HIGHEST_PRESSURE


@pytest.mark.parametrize("molar_mass", [110, 220, 450])
def test_plus_fraction_keeps_its_molar_mass_and_gravity(molar_mass):
    moles = characterisation.split_plus_fraction(molar_mass)
    mass = moles * characterisation.CARBON_MOLAR_MASS
    assert mass.sum() == pytest.approx(molar_mass)
    assert mass.sum() / (mass / characterisation.carbon_densities(moles, 0.87)).sum() == pytest.approx(0.87)


def test_a_cut_like_decane_gets_constants_near_those_of_decane():
    constants = characterisation.pedersen_constants(np.array([142.3]), np.array([0.734]))[0]
    assert constants == pytest.approx([617.7, 2.11, 0.49], rel=0.06)


def test_tie_lines_that_rebound_above_the_mmp_leave_no_kink_in_its_rise_with_temperature():
    text = "T [degF],C1 [wt%],C2-C6 [wt%],M C7+,Gas CO2,Gas C2+\n160,4.3,13,220,90,10"
    fluid = read_rows(parse_table(text, "fluids"))[0].fluid
    cool, middle, warm = (displace(characterise(fluid.at(fluid.temperature + step))).mmp for step in (-6, 0, 6))
    assert middle == pytest.approx((cool + warm) / 2, rel=0.02)


def test_a_cell_that_passes_the_critical_point_in_the_first_contacts_makes_no_spike():
    oil = {"N2": 0.88, "CO2": 0.08, "C1": 16.04, "C2": 8.88, "C3": 7.38, "C4": 6.33, "C5": 3.72, "C6": 4.25}
    fluid = Fluid("", 148.68, oil | {"C7+": 52.44}, plus_molar_mass=307)
    gases = [{"C1": 100 - 5 * share, "C2": 3 * share, "C3": share, "CO2": share} for share in (0.48, 0.56, 0.76)]
    mmp = [displace(characterise(fluid.flooded_with(gas))).mmp for gas in gases]
    assert max(mmp) / min(mmp) < 1.03
