"""Array conventions: grids are C-ordered ``(nz, ny, nx)``, layer 0 on top and row 0 in the south."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import InputError

Array = NDArray[Any]
Shape = tuple[int, int, int]


def read_only(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A C-ordered view that cannot be written; the data are copied only if their type or order must change."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def freeze(item: object, **dtypes: DTypeLike | None) -> None:
    """Make the named array fields of a frozen dataclass read-only, each of the given type."""
    for name, dtype in dtypes.items():
        if (values := getattr(item, name)) is not None:
            object.__setattr__(item, name, read_only(values, dtype))


def format_shape(shape: tuple[int, ...]) -> str:
    """A shape as people say it, ``nx x ny x nz``."""
    return " x ".join(str(n) for n in shape[::-1])


def free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)


def require_memory(shape: tuple[int, ...], bytes_per_cell: float, what: str = "A grid") -> None:
    """Refuse at once what would not fit in the free memory."""
    needed, free = math.prod(int(n) for n in shape) * bytes_per_cell, free_memory()
    if needed > free:
        raise InputError(
            f"{what} of {format_shape(shape)} cells needs about {needed / 1e9:,.1f} GB of memory, "
            f"but {free / 1e9:,.1f} GB is free. Use fewer cells."
        )
