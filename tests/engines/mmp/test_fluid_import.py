import pytest

from geomodeler_engines.core import Context, InputError
from geomodeler_engines.formats.drafts import Corrections, correct, draft_file
from geomodeler_engines.formats.fluids.components import by_fluid
from geomodeler_engines.formats.importing import read_items
from geomodeler_engines.formats.tables import parse_table
from geomodeler_engines.methods.mmp import GASES, read_rows, with_gas

REPORT = (
    "Component,Mol %,Wt %,Molecular weight,Specific gravity\nNitrogen,0.5,0.1,28.01,\nMethane,29.5,4.2,16.04,\n"
    "Propane,15,5.9,44.1,\ni-Butane,2,1,58.1,\nn-Butane,3,1.6,58.1,\nHexanes,8,6,86,\n"
    "Heptanes plus,42,81.2,220,0.85\nTotal,100,100,,\n"
)


def imported(tmp_path, text):
    (tmp_path / "file.csv").write_text(text, encoding="utf-8")
    (item,) = read_items(tmp_path / "file.csv", Context()).values()
    return item


@pytest.mark.parametrize(
    ("text", "role"),
    [
        ("Field,Reservoir temp (°F),Depth (ft),C1,C2-C6,C7+ MW\nA,160,7000,30,28,220\nB,170,8000,20,28,230", "fluids"),
        ("Name,T [degC],Oil C1+N2,Oil C2-C4\nA,70,30,20", "fluids"),
        ("Name,T [degC],MMP [MPa]\nA,70,17", "measurements"),
        ("Name,T [degC],MMP [MPa]\nA,70,17\nB,80,\nC,90,", "fluids"),
        (REPORT, "fluids"),
        ("Gas added [mol%],Psat [psi]\n0,2000\n20,2300", "swelling test"),
        ("Bin,T2 [ms],Amplitude\n1,0.3,0.01\n2,0.6,0.02", ""),
        ("Name,MMP [MPa],MMP low [MPa]\nA,17,13", ""),
    ],
)
def test_a_table_says_at_import_what_it_holds(tmp_path, text, role):
    assert imported(tmp_path, text).role == role


def test_a_mud_log_stays_a_well(tmp_path):
    assert imported(tmp_path, "DEPT [m],TEMP [degC],C1 [%],C2 [%]\n2000,70,3,1\n2001,70,4,1").logs


def test_headings_that_are_not_understood_can_be_mapped(tmp_path):
    (tmp_path / "oils.csv").write_text("Prøve,Varme (°F),Lette,Mellom,Tunge\nA,160,30,28,220\n", encoding="utf-8")
    (draft,) = draft_file(tmp_path / "oils.csv", Context(), Corrections(kind="fluids"))
    assert "has no temperature" in draft.notes[-1]
    uses = {"Prøve": "Name", "Varme": "T", "Lette": "Oil C1+N2", "Mellom": "Oil C2-C6", "Tunge": "M C7+"}
    draft = correct(draft, Corrections(kind="fluids", uses=uses), Context())
    fluid = read_rows(draft.items["oils"])[0].fluid
    assert [preview.use for preview in draft.previews] == list(uses.values())
    assert (fluid.name, draft.notes) == ("A", ())
    assert (fluid.fahrenheit, fluid.volatiles, fluid.intermediates) == pytest.approx((160, 30, 28))


@pytest.mark.parametrize(
    "text",
    [
        REPORT + "Temperature (°F),160,,,",
        "Component;Unit;Oil A\nT;degF;160\nC1;mol%;30\nC3;mol%;20,0\nC5;mol%;8\nC7+;mol%;42\nM C7+;g/mol;220",
        "Name,Well 1\nT [degF],160\nOil C1,30\nOil C2-C6,28\nGas,CO2\nM C7+,220",
        "Component,Oil wt %,MW\nC1,4.305,\nC3,7.888,\nC5,5.163,\nC7+,82.644,220\nT [K],344.261,",
        "Component,Mole fraction\nC1,0.3\nC2-C6,0.28\nC7+,0.42\nM C7+,220\nT [degF],160",
    ],
)
def test_a_component_per_row_gives_the_same_fluid(text):
    (row,) = read_rows(parse_table(text, "report"))
    found = row.fluid.fahrenheit, row.fluid.volatiles, row.fluid.intermediates, row.fluid.plus_molar_mass
    assert found == pytest.approx((160, 30, 28, 220), abs=0.01)
    assert row.fluid.gas == {"CO2": 100}


def test_each_oil_column_meets_each_gas_column():
    text = "Component,North,South,Gas 1,Solvent\nT [degC],80,90,,\nC1,30,20,10,70\nCO2,1,2,90,\nC3,9,8,,30\nC7+,60,70,,"
    fluids = [row.fluid for row in read_rows(parse_table(text, "report"))]
    assert [each.name for each in fluids] == ["North + Gas 1", "North + Solvent", "South + Gas 1", "South + Solvent"]
    assert (fluids[2].temperature, fluids[2].volatiles, fluids[2].gas) == (90, 20, {"C1": 10, "CO2": 90})
    assert fluids[3].gas == {"C1": 70, "C3": 30}


def test_a_report_without_a_temperature_or_with_a_strange_component_says_so():
    assert "temperature is missing" in read_rows(parse_table(REPORT, "report"))[0].problem
    with pytest.raises(InputError, match="Helium: this component is not known"):
        read_rows(parse_table(REPORT + "Helium,1,0.1,4,", "report"))


def test_a_depth_or_bubble_point_without_a_unit_does_not_stop_a_table():
    assert read_rows(parse_table("T [degC],Depth,Pb\n70,7000,2000", "fluids"))[0].fluid


def test_a_gas_chosen_for_one_row_leaves_the_others_theirs():
    table = parse_table("T [degC],Injection gas\n70,Nitrogen\n70,CO2\n70,flue", "fluids")
    with pytest.raises(InputError, match="Row 3"):
        with_gas(table, [1], GASES["Rich gas"])
    gases = [row.fluid.gas for row in read_rows(with_gas(table, [2], GASES["Flue gas"]))]
    assert gases == [{"N2": 100}, {"CO2": 100}, GASES["Flue gas"]]


def test_each_oil_has_the_molar_masses_beside_it(tmp_path):
    text = "Component,Oil A,MW,Oil B,MW\nMethane,40,16,30,16\nPropane,21,44,17,44\nHeptanes plus,39,180,53,300\n"
    rows = read_rows(imported(tmp_path, f"{text}Temperature [degC],80,,80,\n"))
    assert [each.fluid.plus_molar_mass for each in rows] == [180, 300]


def test_each_gas_has_the_mmp_under_it(tmp_path):
    text = "Component,Mol %,MW,Gas A,Gas B\nCO2,1,44,80,100\nMethane,39,16,20,\nPropane,21,44,,\nC7+,39,180,,\n"
    text += "Temperature [degC],80,,,\n"
    rows = read_rows(imported(tmp_path, f"{text}MMP [MPa],,,27,21\n"))
    assert [each.fluid.measured for each in rows] == [27, 21]
    with pytest.raises(InputError, match="under its gas"):
        read_rows(imported(tmp_path, f"{text}MMP [MPa],21,,,\n"))


@pytest.mark.parametrize(
    ("headings", "light", "heavy", "masses"),
    [
        ("Unit,MW,Oil A,Molar mass,Oil B", "mol%,,30,,30", "mol%,200,40,300,40", [200, 300]),
        ("Oil A,Oil B,MW", "30,30,", "40,40,200", [200, 200]),
        ("Oil,MW,Gas,Molar mass", "30,,50,", "40,200,0,100", [200]),
        ("Gas,MW,Oil,Molar mass", "50,,30,", "0,100,40,200", [200]),
        ("Oil A,Gas A,MW,Oil B,Gas B,Molar mass", "30,50,,30,50,", "40,0,200,40,0,300", [200, 200, 300, 300]),
        ("Oil A,MW,Molar mass", "30,16,", "40,,200", [200]),
    ],
)
def test_molar_masses_may_lead_their_oils_or_be_shared(headings, light, heavy, masses):
    text = f"Component,{headings}\nMethane,{light}\nPropane,{light}\nC7+,{heavy}\n"
    assert by_fluid(parse_table(text, "report"))["M C7+"].values.tolist() == masses


@pytest.mark.parametrize(
    ("headings", "light", "heavy", "gravities"),
    [
        ("Oil A,Oil B,SG,Density [kg/m3]", "30,30,,", "40,40,0.85,849", [0.85, 0.85]),
        ("Oil,Density [kg/m3],SG", "30,300,", "40,,0.85", [0.85]),
        ("Oil A,SG,Oil B,Density", "30,,30,", "40,0.8,40,0.9", [0.8, 0.9]),
        ("Oil A,SG,Oil B,Density [kg/m3]", "30,,30,", "40,0.8,40,900", [0.8, 0.9]),
    ],
)
def test_a_report_may_give_both_gravity_and_density(headings, light, heavy, gravities):
    text = f"Component,{headings}\nMethane,{light}\nPropane,{light}\nC7+,{heavy}\n"
    assert by_fluid(parse_table(text, "report"))["SG C7+"].values.tolist() == gravities


@pytest.mark.parametrize(
    ("headings", "light", "heavy"),
    [
        ("Oil A,Oil B,MW,Molar mass", "30,30,,", "40,40,200,300"),
        ("Oil A,MW,Oil B,Gas,Molar mass", "30,,30,50,", "40,200,40,1,100"),
        ("Oil,Gas 1,MW,Gas 2,Molar mass", "30,50,,50,", "40,1,100,1,110"),
        ("Oil A,SG,Oil B,Density,Oil C", "30,,30,,30", "40,0.8,40,0.9,40"),
    ],
)
def test_masses_and_gravities_that_could_be_another_fluids_are_refused(headings, light, heavy):
    text = f"Component,{headings}\nMethane,{light}\nPropane,{light}\nC7+,{heavy}\n"
    with pytest.raises(InputError, match="beside its oil"):
        by_fluid(parse_table(text, "report"))
