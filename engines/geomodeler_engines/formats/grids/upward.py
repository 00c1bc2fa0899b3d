"""Writing GSLIB and VTK, whose z points up and whose first layer is the bottom."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from ...core import Array, BoxGrid, Context, Grid, InputError, Property
from ..grid_values import as_numbers
from ..number_text import format_rows

_GSLIB_NULL = -9_999_999
_VTK_HEXAHEDRON = 12
# VTK goes round the lower face and then the upper; as positions among the corners (dk, dj, di).
_VTK_CORNERS = np.array([4, 5, 7, 6, 0, 1, 3, 2])


def write_gslib(grid: Grid, properties: Sequence[Property], path: Path, context: Context) -> None:
    """Line 1 has the size and, for an unrotated box, the spacing and the south-west bottom corner."""
    first: list[float] = list(grid.shape[::-1])
    if isinstance(grid, BoxGrid) and not grid.rotation:
        first += [*grid.cell_size, *_bottom_corner(grid)]
    else:
        context.warn("GSLIB cannot hold a rotation or corner points, so its file has the values by cell alone.")
    lines = [" ".join(f"{n:.12g}" for n in first), str(len(properties)), *map(_one_line, properties)]
    rows = np.column_stack([np.nan_to_num(_from_below(each), nan=_GSLIB_NULL) for each in properties])
    with path.open("wb") as stream:
        stream.write("\n".join([*lines, ""]).encode())
        for text in format_rows(rows, "%.7g"):
            context.check()
            stream.write(text)


def write_vtk(grid: Grid, properties: Sequence[Property], path: Path) -> None:
    """An image for a box, or one hexahedron for each active cell. A legacy file cannot rotate an image."""
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkIOLegacy import vtkDataSetWriter
    from vtkmodules.vtkIOXML import vtkXMLDataSetWriter

    suffix = path.suffix.lower()
    if suffix == ".vtk" and isinstance(grid, BoxGrid) and not grid.rotation:
        return _write_structured_points(grid, properties, path)
    data = _image(grid) if suffix == ".vti" else _hexahedra(grid)
    for each in properties:
        values = _from_below(each) if suffix == ".vti" else as_numbers(each)[grid.active_mask]
        array = numpy_to_vtk(values, deep=True)
        array.SetName(_one_line(each))
        data.GetCellData().AddArray(array)
    if suffix == ".vtk":
        writer = vtkDataSetWriter()
        writer.SetFileTypeToBinary()
    else:
        writer = vtkXMLDataSetWriter()
        writer.SetCompressionLevel(1)
    path.touch()
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    if not writer.Write():
        raise InputError("The VTK file could not be written. Check that the disk has room.")


def _write_structured_points(grid: BoxGrid, properties: Sequence[Property], path: Path) -> None:
    """VTK's own writer keeps six digits of the origin, which moves a grid at UTM coordinates by metres."""
    triples = {"DIMENSIONS": np.add(grid.shape[::-1], 1), "SPACING": grid.cell_size, "ORIGIN": _bottom_corner(grid)}
    geometry = "".join(f"{name} {x:.15g} {y:.15g} {z:.15g}\n" for name, (x, y, z) in triples.items())
    with path.open("wb") as stream:
        stream.write(f"# vtk DataFile Version 3.0\nGeomodeler\nBINARY\nDATASET STRUCTURED_POINTS\n{geometry}".encode())
        stream.write(f"CELL_DATA {grid.size}\nFIELD properties {len(properties)}\n".encode())
        for each in properties:
            stream.write(f"{quote(_one_line(each))} 1 {grid.size} float\n".encode())
            stream.write(_from_below(each).astype(">f4").tobytes() + b"\n")


def _one_line(source: Property) -> str:
    """The name without line breaks or the signs that XML reserves."""
    return " ".join(source.name.translate(str.maketrans('<>&"', "____")).split()) or "value"


def _from_below(source: Property) -> Array:
    return np.where(source.known, as_numbers(source), np.float32("nan"))[::-1].ravel()


def _bottom_corner(grid: BoxGrid) -> tuple[float, float, float]:
    return grid.origin[0], grid.origin[1], -grid.origin[2] - grid.shape[0] * grid.cell_size[2]


def _image(grid: Grid) -> Any:
    from vtkmodules.vtkCommonDataModel import vtkImageData

    if not isinstance(grid, BoxGrid):
        raise InputError("A .vti file holds only a box. Save a corner-point grid as .vtu or .vtk.")
    image, turn = vtkImageData(), np.eye(3)
    turn[:2, :2] = grid.directions().T
    image.SetDimensions(*(n + 1 for n in grid.shape[::-1]))
    image.SetSpacing(*grid.cell_size)
    image.SetOrigin(*_bottom_corner(grid))
    image.SetDirectionMatrix(*turn.ravel())
    return image


def _hexahedra(grid: Grid) -> Any:
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkUnstructuredGrid

    # Where J runs south, the same order would turn each cell inside out.
    order = _VTK_CORNERS if np.linalg.det(grid.directions()) > 0 else _VTK_CORNERS ^ 2
    layers = [
        grid.corners(np.array(k), *np.nonzero(active)).reshape(-1, 8, 3)[:, order] * (1, 1, -1)
        for k, active in enumerate(grid.active_mask)
    ]
    corners = np.concatenate(layers).reshape(-1, 3)
    mesh, points, cells = vtkUnstructuredGrid(), vtkPoints(), vtkCellArray()
    points.SetData(numpy_to_vtk(corners))
    cells.SetData(8, numpy_to_vtkIdTypeArray(np.arange(len(corners), dtype=np.int64), deep=True))
    mesh.SetPoints(points)
    mesh.SetCells(_VTK_HEXAHEDRON, cells)
    return mesh
