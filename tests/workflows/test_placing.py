"""Maps and images on a left-handed grid, whose J runs south, through the command line."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from geomodeler_engines.core import BoxGrid, Context, Property, Surface, Zone, facies_table
from geomodeler_engines.formats import files
from geomodeler_engines.formats.grids import write_properties
from tests.engines.grids.samples import all_centres, southward
from tests.workflows.commands import output_of, refusal_of

BOX = BoxGrid((1, 36, 40), (50.0, 50.0, 5.0), (460_000.0, 5_930_000.0, 2000.0))
GRID = southward(BOX)
EAST, NORTH, _ = np.moveaxis((all_centres(GRID) - BOX.origin) / 50, -1, 0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_properties(GRID, [], Path("grid.grdecl"))
    np.save("stripes.npy", (np.indices((40, 40))[1] // 4 % 2).astype(np.uint8))


def write_map(name, shift=0.0):
    """0.1 along the southern edge and 0.9 along the northern, on a coarser lattice that reaches beyond the grid."""
    lattice = BoxGrid((1, 22, 24), (100.0, 100.0, 1.0), (459_800.0, 5_929_800.0 + shift, 0.0))
    northward = (lattice.centres(*np.indices(lattice.shape))[..., 1] - 5_930_000 - shift) / 1800
    files.write(Surface("map", 0.1 + 0.8 * northward, lattice, unit="", quantity=""), Path(name))


@pytest.mark.parametrize("name", ["map.irap", "map.zmap", "map.gslib"])
def test_a_map_is_exported_by_position(name):
    write_map(name)
    output_of(f"export --grid grid.grdecl --property PORO={name} PERMX={name} --deck case")
    (model,) = files.read("reservoir model", Path("case/CASE.DATA"), Context())
    np.testing.assert_allclose(model.values("PORO"), 0.1 + 0.8 * NORTH / 36, atol=1e-5)


@pytest.mark.parametrize("name", ["cube.grdecl", "cube.gslib"])
def test_a_cube_is_not_mirrored_on_a_chosen_grid_whose_j_runs_south(name):
    box = replace(BOX, shape=(2, 6, 4))
    write_properties(southward(box), [], Path("south.grdecl"))
    porosity = Property("PORO", box, (all_centres(box)[..., 1] - 5_930_000) / 1000, "v/v", quantity="PHIT")
    write_properties(box, [porosity], Path(name))
    np.save("perm.npy", np.full(box.shape, 100.0))
    assert "Warning" not in output_of(f"export --grid south.grdecl --property PORO={name} PERMX=perm.npy --deck case")
    (model,) = files.read("reservoir model", Path("case/CASE.DATA"), Context())
    np.testing.assert_allclose(model.values("PORO"), (all_centres(model.grid)[..., 1] - 5_930_000) / 1000, atol=1e-5)


def test_values_from_elsewhere_go_onto_a_chosen_grid_with_a_warning():
    far = replace(BOX, origin=(960_000.0, 5_930_000.0, 2000.0))
    write_properties(far, [Property("PORO", far, np.full(far.shape, 0.2), "v/v", quantity="PHIT")], Path("far.grdecl"))
    place = "--origin 460000 5930000 --top 2000 --thicknesses 5 --layers 1"
    output_of(f"run grid --cells 40 36 --cell-size 50 50 {place} --project p")
    said = output_of("run volumes --project p --grid {} --porosity far.grdecl", "Grid (Grid 1)")
    assert "lies 500,000 m from the chosen grid" in said


def test_facies_without_geometry_are_filled_on_the_grid_that_is_named():
    np.save("facies.npy", np.zeros((1, *GRID.shape), int))
    Path("wells.csv").write_text("X,Y,Z,PORO\n460025,5931775,2002,0.25\n461975,5930025,2002,0.125\n")
    output_of("run petrophysics --grid grid.grdecl --facies facies.npy --hard wells.csv --out porosity.npy")
    assert np.load("porosity.npy")[0, 0, [0, -1], [0, -1]].tolist() == [0.25, 0.125]


def test_probabilities_put_the_sand_in_the_north():
    write_map("map.gri")
    output_of("run patterns --training-image stripes.npy --grid grid.grdecl --probabilities map.gri --out r.npy")
    sand = np.load("r.npy").mean(axis=0)
    assert sand[NORTH > 27].mean() > sand[NORTH < 9].mean() + 0.2


@pytest.mark.parametrize(
    "line",
    [
        "export --grid grid.grdecl --property PORO=far.irap PERMX=far.irap --deck case",
        "run patterns --training-image stripes.npy --grid grid.grdecl --probabilities far.irap",
    ],
)
def test_a_map_500_km_away_is_refused(line):
    write_map("far.irap", shift=500_000)
    assert "does not cover the grid" in refusal_of(line)


@pytest.mark.parametrize("name", ["image.npy", "image.gslib", "image.inc"])
def test_facies_saved_without_their_grid_are_not_mirrored_as_its_training_image(name):
    bands = Property("FACIES", GRID, (EAST - NORTH) // 4 % 2, facies=facies_table([0, 1]))
    if name.endswith(".inc"):
        Path(name).write_text("FACIES\n" + " ".join(map(str, bands.values.ravel())) + " /\n")
    else:
        files.write(bands, Path(name))
    output_of(f"run patterns --training-image {name} --grid grid.grdecl --realizations 1 --out r.npy")
    made = np.load("r.npy")[0, 0]
    # With J to the south, a step to the north-east is one row back and one column on.
    along, across = (made[2:, :-2] == made[:-2, 2:]).mean(), (made[2:, 2:] == made[:-2, :-2]).mean()
    assert along > 0.8 > 0.3 > across


@pytest.mark.parametrize("keyword", ["FIPZON", "ZONES", "ZONE_NUM", "FIPUNIT", "Zone", "ZONELOG", "SUBZONE"])
def test_zones_come_from_a_region_array_that_is_constant_in_each_layer(keyword):
    deck = "RUNSPEC\nDIMENS\n2 1 3 /\nMETRIC\nGRID\nDX\n6*9 /\nDY\n6*9 /\nDZ\n6*1 /\nTOPS\n2*2000 /\nREGIONS\n"
    Path("A.DATA").write_text(f"{deck}{keyword}\n4*1 2*2 /\n")
    assert files.read("grid", Path("A.DATA"), Context())[0].zones == (Zone("Zone 1", 0, 2), Zone("Zone 2", 2, 3))
