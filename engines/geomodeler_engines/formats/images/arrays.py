"""NumPy and VTK image files."""

from pathlib import Path
from threading import Lock
from tokenize import TokenError
from typing import Any

import numpy as np

from ...core import BoxGrid, InputError, require_memory
from .raster import BYTES_PER_VALUE, Raster

_VTK_LOG = Lock()


def read_npy(path: Path) -> Raster:
    """``(ny, nx)``, ``(nz, ny, nx)`` or ``(n, nz, ny, nx)``; realizations stay on disk until they are asked for."""
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
        raise InputError(f"{path.name} is cut short or is not an array of numbers ({error}). Save it again.") from error
    if values.dtype.kind not in "biuf" or not 2 <= values.ndim <= 4 or not values.size:
        raise InputError(
            f"{path.name} holds {values.dtype} of shape {values.shape}. "
            "A grid is numbers of shape (ny, nx) or (nz, ny, nx), and an ensemble (n, nz, ny, nx)."
        )
    nz, ny, nx = (1, *values.shape)[-3:]
    require_memory((nz, ny, nx), BYTES_PER_VALUE / 2, f"{path.name}: a grid")
    return Raster(BoxGrid((nz, ny, nx)), {"": values if values.ndim == 4 else np.array(values).reshape(nz, ny, nx)})


def read_vtk(path: Path) -> Raster:
    """Structured points or image data, with z upward. Values at points become cells centred on them."""
    from vtkmodules.util.numpy_support import vtk_to_numpy

    image = _vtk_image(path)
    at_points = not image.GetCellData().GetNumberOfArrays()
    data = image.GetPointData() if at_points else image.GetCellData()
    nx, ny, nz = (max(1, n - (not at_points)) for n in image.GetDimensions())
    first, corner = np.array(image.GetExtent()[::2]) - 0.5 * at_points, [0.0, 0.0, 0.0]
    image.TransformContinuousIndexToPhysicalPoint(first[0], first[1], first[2] + nz, corner)
    turn = image.GetDirectionMatrix()
    rotation = float(np.degrees(np.arctan2(turn.GetElement(1, 0), turn.GetElement(0, 0))))
    grid = BoxGrid((nz, ny, nx), image.GetSpacing(), (corner[0], corner[1], 0 - corner[2]), rotation)
    arrays = [data.GetArray(number) for number in range(data.GetNumberOfArrays())]
    variables = {
        array.GetName() or "": vtk_to_numpy(array).reshape(grid.shape)[::-1].copy()
        for array in arrays
        if array is not None and array.GetNumberOfValues() == grid.size
    }
    if not variables:
        raise InputError(f"{path.name} holds no array with one value per cell. It may be cut short.")
    return Raster(grid, variables)


def _vtk_image(path: Path) -> Any:
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
    from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    if path.suffix.lower() == ".vti":
        reader = vtkXMLImageDataReader()
    else:
        reader = vtkStructuredPointsReader()
        reader.ReadAllScalarsOn()
    reader.SetFileName(str(path))
    # VTK reports a short file only in its log, and hands back whatever was in memory.
    with _VTK_LOG:
        log, usual = vtkStringOutputWindow(), vtkOutputWindow.GetInstance()
        vtkOutputWindow.SetInstance(log)
        try:
            reader.UpdateInformation()
            extent = reader.GetOutputInformation(0).Get(vtkStreamingDemandDrivenPipeline.WHOLE_EXTENT()) or (0,) * 6
            require_memory(tuple(np.diff(extent)[::-2] + 1), BYTES_PER_VALUE, f"{path.name}: a grid")
            reader.Update()
        finally:
            vtkOutputWindow.SetInstance(usual)
    if log.GetOutput() or reader.GetErrorCode():
        raise InputError(f"{path.name} is cut short, or is not VTK structured points or image data. Save it again.")
    return reader.GetOutput()
