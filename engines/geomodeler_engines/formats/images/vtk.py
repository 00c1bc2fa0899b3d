"""VTK images, with z upward. Values at points become cells centred on them.

Legacy files are parsed here, because VTK's own reader fills a short file up with whatever was in memory.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from ...core import Array, BoxGrid, Context, InputError, Shape, require_memory
from ..number_text import Text, line_numbers
from .raster import BYTES_PER_VALUE, Raster, box_from_below, require_count

_TYPES = {
    **{"char": "i1", "signed_char": "i1", "short": "i2", "int": "i4", "long": "i8", "vtktypeint64": "i8"},
    **{"unsigned_char": "u1", "unsigned_short": "u2", "unsigned_int": "u4", "unsigned_long": "u8"},
    **{"float": "f4", "double": "f8"},
}
_ARRAY = re.compile(
    rf"^(?:SCALARS +(?P<scalar>\S+)|(?P<field>\S+) +1 +\d+) +(?P<type>{'|'.join(_TYPES)})(?: +1)? *\r?\n"
    r"(?:LOOKUP_TABLE +\S+ *\r?\n)?",
    re.MULTILINE,
)
_AFTER_VALUES = re.compile(r"\n(?:[A-Z_]{5}|\S+ +\d+ +\d+ +[a-z_]{3}(?<!nan))")


def read_legacy(path: Path, context: Context) -> Raster:
    """Structured points, in ASCII or binary."""
    content = path.read_bytes()
    # One character per byte, so that a position in the text is a position among the binary values too.
    text = Text(path.name, content.decode("latin-1"))

    def triple(keyword: str, default: list[float]) -> list[float]:
        line = re.search(rf"^(?:{keyword})\s(.*)", text.content[:5000], re.MULTILINE)
        return numbers if line and len(numbers := line_numbers(line[1])) == 3 else default

    section = re.search(r"^(POINT|CELL)_DATA\s", text.content[:5000], re.MULTILINE)
    points = triple("DIMENSIONS", [])
    if not (section and points and np.isfinite(points).all() and "STRUCTURED_POINTS" in text.content[:5000]):
        raise InputError(f"{path.name} is cut short, or is not VTK structured points. Save it as a uniform grid.")
    spacing, at_points = triple("SPACING|ASPECT_RATIO", [1, 1, 1]), section[1] == "POINT"
    corner = np.subtract(triple("ORIGIN", [0, 0, 0]), np.multiply(spacing, 0.5 * at_points))
    grid = box_from_below(_shape(path, points, at_points), tuple(spacing), tuple(corner.tolist()))
    return _raster(path, grid, dict(_arrays(text, content, section.end(), grid.shape, context)))


def _arrays(text: Text, content: bytes, position: int, shape: Shape, context: Context) -> Iterator[tuple[str, Array]]:
    """Each array of one value per cell, up to the next POINT_DATA or CELL_DATA."""
    binary, count = re.search(r"^BINARY", text.content[:1000], re.MULTILINE), math.prod(shape)
    while (header := _ARRAY.search(text.content, position)) and "_DATA" not in text.content[position : header.start()]:
        if binary:
            kind = np.dtype(f">{_TYPES[header['type']]}")
            values = np.frombuffer(
                content, kind, min(count, (len(content) - header.end()) // kind.itemsize), header.end()
            )
            position = header.end() + values.nbytes
        else:
            end = _AFTER_VALUES.search(text.content, header.end() - 1)
            position = end.start() if end else len(content)
            values = replace(text, content=text.content[:position]).numbers(header.end(), context)
        require_count(text.name, len(values), shape, count)
        yield unquote(header["scalar"] or header["field"]), values


def read_image_data(path: Path) -> Raster:
    """XML image data, which may be turned about the vertical."""
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    with path.open("rb") as stream:
        extent = re.search(rb'WholeExtent="([-\d ]+)"', stream.read(5000))
        stream.seek(max(0, path.stat().st_size - 100))
        if not extent or b"</VTKFile>" not in stream.read():
            raise InputError(f"{path.name} is cut short, or is not VTK image data. Copy or save it again.")
    _shape(path, (np.diff(line_numbers(extent[1].decode()))[::2] + 1).tolist(), at_points=True)
    reader, faults = vtkXMLImageDataReader(), []
    reader.AddObserver("ErrorEvent", lambda *event: faults.append(event))
    reader.SetFileName(str(path))
    reader.Update()
    if faults:
        raise InputError(f"{path.name} is damaged. Copy or save it again.")
    image = reader.GetOutput()
    at_points = not image.GetCellData().GetNumberOfArrays()
    data, shape = (
        image.GetPointData() if at_points else image.GetCellData(),
        _shape(path, image.GetDimensions(), at_points),
    )
    (i, j, k), corner = np.array(image.GetExtent()[::2]) - 0.5 * at_points, [0.0, 0.0, 0.0]
    image.TransformContinuousIndexToPhysicalPoint(i, j, k, corner)
    turn = image.GetDirectionMatrix()
    rotation = math.degrees(math.atan2(turn.GetElement(1, 0), turn.GetElement(0, 0)))
    grid = replace(box_from_below(shape, image.GetSpacing(), tuple(corner)), rotation=rotation)
    arrays = filter(None, map(data.GetArray, range(data.GetNumberOfArrays())))
    return _raster(path, grid, {each.GetName() or "": vtk_to_numpy(each) for each in arrays})


def _shape(path: Path, points: list[float], at_points: bool) -> Shape:
    nx, ny, nz = (max(1, int(n) - (not at_points)) for n in (*points, 1, 1, 1)[:3])
    require_memory((nz, ny, nx), BYTES_PER_VALUE, f"{path.name}: a grid")
    return nz, ny, nx


def _raster(path: Path, grid: BoxGrid, arrays: dict[str, Array]) -> Raster:
    variables = {name: each.reshape(grid.shape)[::-1].copy() for name, each in arrays.items() if each.size == grid.size}
    if not variables:
        raise InputError(f"{path.name} holds no array with one value per cell. It may be cut short.")
    return Raster(grid, variables)
