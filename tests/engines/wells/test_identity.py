"""One item per well, whatever its files are called and in whichever order they come."""

import re
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geomodeler_engines.core import BoxGrid, Context, find_well
from geomodeler_engines.core.items import grid_of
from geomodeler_engines.core.well_merging import corrected_well
from geomodeler_engines.formats import files
from geomodeler_engines.formats.tables import read_table
from geomodeler_engines.formats.wells import read_wells
from geomodeler_engines.geostats.crossings import open_cells
from geomodeler_engines.methods.blocking.zones import with_logged_zones
from geomodeler_engines.project import Project
from geomodeler_engines.project.wells import store_wells

BLOCK = "run blocking --grid box.grdecl --out out.csv"


def las(name, header="X.M 50;Y.M 50", curve="PHIT.V/V", value=0.2, depths=range(2000, 2041, 5)):
    lines = "".join(f"{each} :\n" for each in (f"WELL. {name}", *header.split(";")) if each)
    rows = "".join(f"{depth} {value}\n" for depth in depths)
    return f"~V\nVERS. 2.0 :\n~W\n{lines}~C\nDEPT.M :\n{curve} :\n~A\n{rows}"


def rows_of(path, *names):
    table = read_table(path)
    return sorted(set(zip(*(table[name].values.tolist() for name in names), strict=True)))


def wells_of(path):
    with Project.open(path, read_only=True) as project:
        return {entry.name: project.load(entry.id) for entry in project.entries() if entry.kind == "well"}


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("A1", "55_33-A-1"),
        ("55/33-A-01", "55_33-A-1"),
        ("NO 55/33-1", "55_33-1"),
        ("B1", None),
        ("1", None),
        ("5-533-1", None),
    ],
)
def test_names_of_decks_and_production_find_their_well(name, found):
    assert find_well(name, ["55_33-1", "55_33-A-1", "55_33-A-11", "7-B-1", "8-B-1"]) == found


def test_namesakes_with_their_own_identifiers_stay_two_wells(call, tmp_path):
    call(f"{BLOCK} --wells lease_a.las --wells lease_b.las")
    assert len(read_table(tmp_path / "out.csv")) == 8
    assert rows_of(tmp_path / "out.csv", "Well", "i", "j", "PHIT") == [
        ("1 (99-001-00001)", 1, 1, 0.1),
        ("1 (99-001-00002)", 2, 2, 0.3),
    ]


@pytest.mark.parametrize("order", [*permutations(("a.las", "b.las", "heads.csv"))])
def test_a_table_of_heads_goes_to_the_namesake_that_was_logged_there(call, saved, tmp_path, order):
    saved(las("1"), "a.las"), saved(las("1", "X.M 5000;Y.M 5000", value=0.3), "b.las")
    saved("Well,X [m],Y [m]\n1,60,50\n", "heads.csv")
    for name in order:
        call(f"import {name} --project p")
    heads = {round(float(well.logs[0].values[0]), 1): well.head for well in wells_of(tmp_path / "p").values()}
    assert heads == {0.2: (60, 50), 0.3: (5000, 5000)}


def test_namesakes_logged_at_their_own_heads_stay_two_wells(call, saved, tmp_path):
    saved(las("1"), "a.las"), saved(las("1", "X.M 150;Y.M 150", value=0.3), "b.las")
    call("import a.las --project p")
    assert "shares its name" in call("import b.las --project p")
    assert {name: well.head for name, well in wells_of(tmp_path / "p").items()} == {
        "1 (50 50)": (50, 50),
        "1 (150 150)": (150, 150),
    }


def test_survey_of_a_namesake_needs_its_identifier(call, saved, tmp_path):
    saved("Well,MD [m],Inc,Azi\n1,0,0,0\n1,2100,0,0\n", "survey.csv")
    assert "could be 1 (99-001-00001) or 1" in call("import lease_a.las lease_b.las survey.csv --project p", status=1)
    saved("UWI,MD [m],Inc,Azi\n99001000020000,0,0,0\n99001000020000,2100,0,0\n", "survey.csv")
    call("import lease_a.las lease_b.las survey.csv --project p")
    surveyed = {name: well.trajectory is not None for name, well in wells_of(tmp_path / "p").items()}
    assert surveyed == {"1 (99-001-00001)": False, "1 (99-001-00002)": True}


def test_survey_joins_the_log_whose_name_has_a_hyphen(call, saved, tmp_path):
    saved(las("A-1"), "a.las"), saved("MD [m],Inc,Azi\n0,3,90\n2100,3,90\n", "A1_survey.csv")
    call(f"{BLOCK} --wells A1_survey.csv a.las")
    assert rows_of(tmp_path / "out.csv", "Well", "i") == [("A-1", 2)]


@pytest.mark.parametrize("order", ["a.las heads.csv", "heads.csv a.las"])
def test_table_of_heads_outranks_a_header_and_says_so(order, call, saved, tmp_path):
    saved(las("A"), "a.las"), saved("Well,X,Y\nA,150,50\n", "heads.csv")
    assert "heads 100 m apart in heads.csv and a.las; heads.csv counts" in call(f"{BLOCK} --wells {order}")
    assert rows_of(tmp_path / "out.csv", "i") == [(2,)]
    call(f"{BLOCK} --wells {order} --prefer a.las")
    assert rows_of(tmp_path / "out.csv", "i") == [(1,)]


RIVALS = {
    "heads": ("Well,X,Y\nA,50,50\n", "Well,X,Y\nA,150,50\n"),
    "datums": ("Well,X,Y,KB\nA,50,50,20\n", "Well,X,Y,KB\nA,50,50,30\n"),
    "paths": ("Well,MD [m],Inc,Azi\nA,0,0,0\nA,2100,0,0\n", "Well,MD [m],Inc,Azi\nA,0,0,0\nA,2100,9,0\n"),
    "Brent": ("Well,Surface,MD [m]\nA,Brent,2000\n", "Well,Surface,MD [m]\nA,Brent,2010\n"),
    "PHIT": ("Well,MD [m],PHIT\nA,1,0.1\nA,2,0.1\n", "Well,MD [m],PHIT\nA,1,0.2\nA,2,0.2\n"),
}


def content(well):
    path = well.trajectory and well.local_path.xyz.tolist()
    logs = [(log.name, log.measured_depth.tolist(), log.values.tolist()) for log in well.logs]
    return well.name, well.uwi, well.head, well.datum, path, logs, well.tops, well.completions


@pytest.mark.parametrize("subject", RIVALS)
def test_equal_conflict_is_refused_until_a_file_is_preferred(subject, call, saved, tmp_path):
    _, second = (saved(text, name) for text, name in zip(RIVALS[subject], ("one.csv", "two.csv"), strict=True))
    call("import one.csv --project p")
    before = content(wells_of(tmp_path / "p")["A"])
    refusal = call("import two.csv --project p", status=1)
    assert subject in refusal
    assert "--prefer FILE" in refusal
    assert content(wells_of(tmp_path / "p")["A"]) == before
    call("import two.csv --project p --prefer two.csv")
    well, (wanted,) = wells_of(tmp_path / "p")["A"], read_wells(second, Context())
    assert content(well)[:5] == content(wanted)[:5]
    assert (content(well)[5][:1], well.tops) == (content(wanted)[5], wanted.tops)


@pytest.mark.parametrize("correction", ["heads.csv", "a.las", "a_fixed.las", "edit"])
def test_corrected_head_reaches_later_runs_and_the_deck(correction, call, saved, tmp_path):
    saved(las("A"), "a.las"), saved("Well,X,Y\nA,50,50\n", "heads.csv")
    call(f"import box.grdecl a.las {correction * (correction == 'heads.csv')} --project p")
    if correction == "edit":
        with Project.open(tmp_path / "p") as project:
            entry = project.find("A")
            project.replace(entry.id, corrected_well(project.load(entry.id), (150, 150), 0))
        correction = "a.las"
    else:
        saved("Well,X,Y\nA,150,150\n" if ".csv" in correction else las("A", "X.M 150;Y.M 150"), correction)
    call(f"import {correction} --project p")
    call("run blocking --project p --grid box --wells A --out out.csv")
    assert rows_of(tmp_path / "out.csv", "Well", "i", "j") == [("A", 2, 2)]
    assert [len(well.logs) for well in wells_of(tmp_path / "p").values()] == [1]
    np.save(tmp_path / "rock.npy", np.full((4, 2, 2), 0.2))
    call("export --project p --grid box --property PORO=rock.npy PERMX=rock.npy --wells A --deck deck")
    written = "".join(file.read_text() for file in (tmp_path / "deck").rglob("*") if file.suffix in (".DATA", ".INC"))
    assert re.findall(r"'A' +'\w+' +(\d+) +(\d+)", written)[0] == ("2", "2")


def test_importing_the_same_files_again_leaves_runs_up_to_date(call, saved):
    saved("Well,X,Y\nA,150,50\n", "heads.csv"), saved(las("A"), "a.las")
    call(f"{BLOCK} --project p --wells a.las heads.csv lease_a.las lease_b.las --prefer a.las")
    call("import lease_b.las heads.csv a.las --project p")
    assert "out of date" not in call("inspect p")


FILES = {
    "upper.las": las("A-1", "X.M 52;Y.M 50;EKB.M 24", depths=range(2000, 2021, 5)),
    "lower.las": las("A 1", "X.M 52;Y.M 50;EKB.M 24;UWI. 7-100", value=0.1, depths=range(2015, 2061, 5)),
    "gamma.las": las("a_1", "", "GR.GAPI", 60),
    "A1_survey.csv": "MD [m],Inc,Azi\n0,0,0\n2100,4,90\n",
    "heads.csv": "Well,X,Y,KB [m]\nA01,50,50,25\nB,150,50,25\n",
    "tops.csv": "Well,Surface,MD [m]\nA-1,Brent,2030\nB,Brent,2031\n",
    "perfs.csv": "Well,Top [m],Base [m]\nA1,2030,2040\n",
    "lease_1.las": las("7", "X.M 50;Y.M 150;UWI. 7-200"),
    "lease_2.las": las("7", "X.M 150;Y.M 150;UWI. 7-300"),
}


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The wells after these batches of files have been imported one after another."""
    folder = tmp_path_factory.mktemp("files")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    parts = {name: read_wells(folder / name, Context()) for name in FILES}

    def import_batches(batches):
        with Project.create(tmp_path_factory.mktemp("project"), durable=False) as project:
            for batch in batches:
                store_wells(project, [well for name in batch for well in parts[name]], Context())
            return {entry.name: content(project.load(entry.id)) for entry in project.entries()}

    return import_batches


@settings(max_examples=25)
@given(st.permutations(list(FILES)), st.sets(st.integers(1, len(FILES) - 1)))
def test_importing_in_another_order_changes_no_well(imported, order, breaks):
    wells = imported([order[start:stop] for start, stop in pairwise([0, *sorted(breaks), None])])
    assert wells == imported([FILES])
    assert len(wells) == 4


def test_well_is_open_only_along_its_completions(saved):
    text = "Well,Perf top [m],Perf base [m],Date\nA,5,12,2020-01-01\nA,10,15,2021-01-01\nA,35,38,2021-01-01\n"
    (well,) = read_wells(saved(text), Context())
    cells, entry, leave = open_cells(corrected_well(well, (0.5, 0.5), 0), BoxGrid((4, 1, 1), (1, 1, 10)))
    assert cells[:, 0].tolist() == [0, 1, 3]
    np.testing.assert_allclose(leave - entry, [5, 5, 3], atol=1e-3)


ZONED = "DIMENS\n1 1 3 /\nDX\n3*100 /\nDY\n3*100 /\nDZ\n3*10 /\nTOPS\n2000 /\nPORO\n3*0.2 /\nFIPZON\n1 2 2 /\n"


@pytest.mark.parametrize("batches", [["g.grdecl a.csv"], ["g.grdecl", "a.csv"], ["a.csv", "g.grdecl", "g.grdecl"]])
def test_numbered_zones_take_their_names_from_the_wells(batches, call, saved, tmp_path):
    saved(ZONED, "g.grdecl")
    saved("# X: 50\n# Y: 50\nMD [m],Zone\n1900,Above\n2001,Tarbert\n2011,Ness\n2035,Below\n2050,\n")
    for batch in batches:
        call(f"import {batch} --project p")
    with Project.open(tmp_path / "p") as project:
        grids = [grid_of(project.load(entry.id)) for entry in project.entries() if entry.grid]
    assert [[zone.name for zone in grid.zones] for grid in grids] == [["Tarbert", "Ness"]] * 4
    assert grids[0].zone("Zone 2").name == "Ness"


def test_drogon_wells_name_its_zones(data):
    (grid,) = files.read("grid", data / "fields/drogon/model/DROGON-0.DATA", Context())
    wells = read_wells(data / "fields/drogon/wells/55_33-A-1.rmswell", Context())
    assert [zone.name for zone in with_logged_zones(grid, wells).zones] == ["Valysar", "Therys", "Volon"]


def test_files_of_one_name_in_several_folders_add_up(call, saved, tmp_path):
    saved("MD [m],Inc,Azi\n0,0,0\n100,0,0\n", "surveys/A.csv"), saved("Surface,MD [m]\nBrent,50\n", "tops/A.csv")
    saved("# X: 5\n# Y: 6\nMD [m],GR\n1,2\n", "first/A.csv"), saved("MD [m],RHOB\n1,2\n", "second/A.csv")
    for folder in ("surveys", "tops", "first", "second"):
        call(f"import {folder} --project p")
    well = wells_of(tmp_path / "p")["A"]
    assert (well.head, len(well.tops), len(well.trajectory.xyz)) == ((5, 6), 1, 2)
    assert {log.name for log in well.logs} == {"GR", "RHOB"}


def test_run_takes_only_the_namesake_that_it_is_given(call, tmp_path):
    call("import lease_a.las --project p")
    call(f"{BLOCK} --project p --wells lease_b.las")
    assert rows_of(tmp_path / "out.csv", "Well") == [("1 (99-001-00002)",)]


def test_sidetrack_with_its_parents_identifier_is_a_well_of_its_own(saved):
    heads = saved("Well,UWI,X,Y\nA-1,9900100001,5,6\nA-1 ST1,9900100001,5,6\n")
    assert [well.name for well in read_wells(heads, Context())] == ["A-1", "A-1 ST1"]


def test_deck_opens_a_well_only_in_the_cells_of_its_completions(call, saved, tmp_path):
    saved("Well,X,Y\nA,50,50\n", "heads.csv"), saved("Well,Top [m],Base [m]\nA,2012,2025\n", "perfs.csv")
    np.save(tmp_path / "rock.npy", np.full((4, 2, 2), 0.2))
    call("export --grid box.grdecl --property PORO=rock.npy PERMX=rock.npy --wells heads.csv perfs.csv --deck deck")
    written = "".join(file.read_text() for file in (tmp_path / "deck").rglob("*") if file.suffix in (".DATA", ".INC"))
    assert re.findall(r"'A' +1 +1 +(\d)", written) == ["2", "3"]


@pytest.mark.parametrize(
    "names",
    [
        ("Vertical permeability", "Horizontal permeability"),
        ("Perm V", "Perm H"),
        ("PermV", "PermH"),
        ("KVERT", "KHOR"),
        ("CKVL", "CKHL"),
        ("VPERM", "HPERM"),
        ("KvAir", "KhAir"),
        ("CoreKv", "CoreKh"),
        ("KZ", "KX"),
        ("KZZ", "KXX"),
        ("KVMAX", "KHMAX"),
        ("KvAvg", "KhAvg"),
    ],
)
def test_a_cores_vertical_permeability_is_told_from_its_horizontal(saved, names):
    path = saved("Depth [m],{} [mD],{} [mD]\n2000,10,100\n2001,20,200\n".format(*names), "core.csv")
    (well,) = files.read("well", path, Context())
    assert {log.quantity: log.values[0] for log in well.logs} == {"PERMZ": 10, "PERM": 100}


@pytest.mark.parametrize("names", ["CorePermV,CorePermH", "Core_PermV,Core_PermH", "CKVL,CKHL"])
def test_a_cores_vertical_permeability_needs_no_unit(saved, names):
    (well,) = files.read("well", saved(f"Depth [m],{names}\n2000,10,100\n2001,20,200\n", "core.csv"), Context())
    assert {log.quantity: log.values[0] for log in well.logs} == {"PERMZ": 10, "PERM": 100}


@pytest.mark.parametrize("name", ["PERM_V2", "PermValue", "KValue", "PERM Kvitebjorn", "KZONE"])
def test_other_words_with_a_v_or_z_do_not_make_a_permeability_vertical(saved, name):
    (well,) = files.read("well", saved(f"Depth [m],{name} [mD]\n2000,10\n2001,20\n", "core.csv"), Context())
    assert [log.quantity for log in well.logs] == ["PERM"]
