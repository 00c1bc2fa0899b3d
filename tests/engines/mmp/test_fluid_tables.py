from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geomodeler_engines.core import InputError, Table
from geomodeler_engines.formats.tables import parse_table
from geomodeler_engines.mmp.methods import Methods
from geomodeler_engines.mmp.presets import EXAMPLE
from geomodeler_engines.mmp.rows import MOST_ROWS, as_table, read_rows

LUMPED = "T [degC],Oil C1+N2 [mol%],Oil C2-C4 [mol%],Oil C5-C6 [mol%],M C7+ [g/mol],Gas CO2 [mol%],Gas C1 [mol%]\n"


def rows_of(text):
    return read_rows(parse_table(text, "fluids"))


@pytest.mark.parametrize(
    "text",
    [
        LUMPED + "71.111,30,20,8,220,90,10",
        "Temperature (°F);CH4 (%);N2 (%);C2;C3;iC4;nC4;C5;C6;C7+;MW C7+;y CO2;y CH4\n"
        "160;29,5;0,5;8;7;2;3;4;4;42;220;90;10",
        "T [K]\tOil C1 [frac]\tOil C₂–C₄ [frac]\tOil C5-6 [frac]\tC7+ MW [lb/lbmol]\tGas CO2 [frac]\tGas C1 [frac]\n"
        "344.261\t0.3\t0.2\t0.08\t220\t0.9\t0.1",
        "T [degR],C1,C2-C4,C5-C6,M C5+,Gas CO2,Gas C1\n619.67,30,20,8,197.44,90,10",
        "T [F],C1,C2-C4,C5-C6,C7,C8,C9+,M C9+,Gas CO2,Gas C1\n160,30,20,8,6,6,30,267.6,90,10",
    ],
)
def test_one_fluid_however_it_is_written(text):
    fluid = rows_of(text)[0].fluid
    found = fluid.fahrenheit, fluid.volatiles, fluid.light_intermediates, fluid.intermediates, fluid.plus_molar_mass
    assert found == pytest.approx((160, 30, 20, 28, 220), abs=0.01)
    assert fluid.oil["C7+"] == pytest.approx(42)
    assert fluid.gas == pytest.approx({"CO2": 90, "C1": 10})


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("70,30,20,8,220,80,10", "the gas sums to 90 mol%"),
        ("70,80,20,8,220,90,10", "the oil sums to 108 mol%"),
        ("70,-3,20,8,220,90,10", "Oil C1+N2 is -3 mol%"),
        ("350,30,20,8,220,90,10", "T is 350 degC"),
        (",30,20,8,220,90,10", "temperature is missing"),
        ("70,30,20,8,22,90,10", "M C7+ is 22 g/mol"),
    ],
)
def test_a_wrong_row_is_reported_and_leaves_the_others(row, problem):
    good, bad = rows_of(f"{LUMPED}70,30,20,8,220,90,10\n{row}")
    assert good.fluid is not None
    assert bad.fluid is None
    assert problem in bad.problem


def test_a_word_in_a_number_column_spoils_only_its_row():
    good, bad = read_rows(Table.of("fluids", {"T [degC]": ["70", "warm"]}))
    assert good.fluid.temperature == 70
    assert "'warm'" in bad.problem


def test_detailed_sum_is_scaled_with_a_note_only_when_close():
    close, far = rows_of("T [degC],C1,C2-C6,C7+\n70,30,30,41\n70,30,30,30")
    assert close.fluid.volatiles == pytest.approx(3000 / 101)
    assert "101" in close.fluid.notes[0]
    assert "sums to 90" in far.problem


def test_a_lumped_table_of_the_four_light_gases_leaves_the_rest_to_c2_plus_and_says_so():
    heading = LUMPED.strip() + ",Gas H2S,Gas N2\n"
    whole, short, over = rows_of(
        heading + "70,30,20,8,220,90,10,0,0\n70,30,20,8,220,80,10,0,0\n70,30,20,8,220,95,10,0,0"
    )
    assert short.fluid.in_gas("C2", "C3", "C4", "C5", "C6") == pytest.approx(10)
    assert "sums to 90" in short.problem
    sure, unsure = (Methods(always_eos=False).answer(row.fluid).recommended for row in (whole, short))
    assert unsure.half_width > sure.half_width
    assert "not listed" in unsure.extrapolation[0]
    assert over.fluid is None


def test_fractions_without_a_unit_are_not_taken_for_a_dead_oil():
    assert "mol/mol" in rows_of("T [degC],C1,C2-C6\n70,0.3,0.28")[0].problem
    assert rows_of("T [degC],C1 [mol%],C2-C6 [mol%]\n70,0.3,0.28")[0].fluid.volatiles == 0.3


def test_a_group_left_out_is_unknown_rather_than_zero():
    fluid = rows_of("T [degF],Oil C1+N2,Oil C2-C4,M C5+\n160,30,20,200")[0].fluid
    assert np.isnan(fluid.intermediates)
    answer = Methods().answer(fluid).recommended
    assert (answer.method, answer.mmp) == ("Emera-Sarma", pytest.approx(16.832, abs=1e-3))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("T,C1\n160,30", "no unit"),
        ("C1,C2\n30,5", "no temperature"),
        ("T [degC],C2,C2-C4\n70,5,20", "count twice"),
        ("T [degC],C1,Methane\n70,5,20", "repeats"),
        ("T [degC],Oil C1 [wt%]\n70,5", "wt%"),
        ("T [degC],Gas He [mol%]\n70,5", "not known"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        rows_of(text)


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="5,000"):
        read_rows(Table.of("fluids", {"T [degC]": np.full(MOST_ROWS + 1, 70)}))


def test_a_typed_fluid_reads_back():
    fluid = read_rows(as_table("typed", [EXAMPLE]))[0].fluid
    assert (fluid.temperature, fluid.pressure, fluid.plus_molar_mass) == (80, 22, 215)
    assert fluid.oil == pytest.approx({**EXAMPLE.oil, "H2S": 0})


HEADINGS = ["C1", "N2", "C2-C4", "C5+", "C6", "C7+", "C7-C10", "C11+", "M C5+", "M C7+", "M C11+", "Gas CO2", "Gas H2S"]


@given(
    st.floats(0, 260), st.dictionaries(st.sampled_from(HEADINGS), st.sampled_from([0, 2, 50, 100, 220, np.nan, np.inf]))
)
def test_any_row_gives_a_problem_or_a_positive_mmp(temperature, cells):
    with suppress(InputError):
        row = read_rows(Table.of("fluids", {"T [degC]": [temperature], **{key: [cells[key]] for key in cells}}))[0]
        assert row.fluid is None or Methods(always_eos=False).answer(row.fluid).recommended.mmp > 0
