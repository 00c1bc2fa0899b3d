"""Properties as NumPy files: top layer and southern row first, facies as integers."""

from pathlib import Path

import numpy as np

from ...core import NO_FACIES, Array, Ensemble, Property
from ..atomic import atomic_file

MISSING_FACIES = -9999


def write_npy(source: Property, path: Path) -> None:
    """``(nz, ny, nx)``, or ``(ny, nx)`` for a single layer."""
    values = _stored(source)
    with path.open("wb") as stream:
        np.save(stream, values[0] if len(values) == 1 else values)


def write_ensemble(ensemble: Ensemble[Property], path: Path) -> None:
    """``(n, nz, ny, nx)``, with one realization in memory at a time."""
    with atomic_file(path) as partial, partial.open("wb") as stream:
        for position, member in enumerate(ensemble):
            values = _stored(member)
            if not position:
                header = {"descr": values.dtype.str, "fortran_order": False, "shape": (len(ensemble), *values.shape)}
                np.lib.format.write_array_header_1_0(stream, header)
            values.tofile(stream)


def _stored(source: Property) -> Array:
    if not source.facies:
        return source.values
    return np.where(source.values == NO_FACIES, np.int16(MISSING_FACIES), source.values)
