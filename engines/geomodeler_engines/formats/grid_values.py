"""What the bare numbers of a grid file mean: facies or a quantity, and which are missing."""

from dataclasses import replace

import numpy as np

from ..core import NO_FACIES, Array, Context, Grid, InputError, Property, facies_table

MOST_FACIES = 32
MULTIPLIERS = ("MULTX", "MULTY", "MULTZ", "MULTX-", "MULTY-", "MULTZ-", "MULTPV")
REGIONS = ("FIPNUM", "SATNUM", "EQLNUM", "PVTNUM")
KEYWORD_UNITS = {
    **dict.fromkeys(("PORO", "NTG", "SWAT", "SOIL", "SGAS", "SW", "SWL", "SWCR", "SWATINIT"), "v/v"),
    **dict.fromkeys(("PERMX", "PERMY", "PERMZ"), "mD"),
    **dict.fromkeys(MULTIPLIERS, ""),
}
_NULLS = (-999.0, -999.25, -9999.0, -99999.0, -999999.0, -9966699.0, -9999999.0)
_LARGEST_VALUE = 1e20


class MissingDimensions(InputError):
    """A file does not say how many cells it has along I, J and K. Ask, and read it again with ``cells``."""


def mark_missing(values: Array, source: str, context: Context) -> Array:
    """The values with NaN for the usual null codes, unless true values come near the code."""
    if values.dtype == np.float16:
        values = values.astype(np.float32)
    if values.dtype.kind == "b" or (np.min(values) > max(_NULLS) and np.max(values) < _LARGEST_VALUE):
        return values
    values = np.where(np.abs(values) >= _LARGEST_VALUE, np.nan, values)
    nulls = np.isin(values, _NULLS)
    lowest = np.fmin.reduce(values[~nulls], initial=0.0)
    nulls &= values < 1.25 * lowest
    if nulls.any():
        codes = ", ".join(f"{code:.10g}" for code in np.unique(values[nulls]))
        context.warn(f"{source}: {nulls.sum():,} cells hold {codes} and are taken as missing.")
    return np.where(nulls, np.nan, values)


def make_property(name: str, grid: Grid, values: Array) -> Property:
    """Facies if the values are a few whole numbers and the name is no known quantity; else continuous."""
    values = values.reshape(grid.shape)
    if name.upper() in KEYWORD_UNITS:
        return Property(name, grid, values, KEYWORD_UNITS[name.upper()])
    return Property(name, grid, values, facies=facies_table(facies_codes(values)))


def facies_codes(values: Array, most: int = MOST_FACIES) -> list[int]:
    """The codes present, or none if the values do not look like facies."""
    codes: set[int] = set()
    flat = values.reshape(-1)
    for start in range(0, len(flat), 1_000_000):
        part = flat[start : start + 1_000_000]
        part = part[~np.isnan(part)]
        if not len(part):
            continue
        lowest, highest = float(part.min()), float(part.max())
        if lowest <= NO_FACIES or highest >= -NO_FACIES or ((whole := part.astype(np.int32)) != part).any():
            return []
        codes.update((np.flatnonzero(np.bincount(whole - int(lowest))) + int(lowest)).tolist())
        if len(codes) > most:
            return []
    return sorted(codes)


def as_numbers(source: Property) -> Array:
    """float32 values with NaN where missing, facies codes included."""
    if not source.facies:
        return source.values
    return np.where(source.values == NO_FACIES, np.float32("nan"), source.values)


def as_continuous(source: Property) -> Property:
    """The same numbers as a quantity, for whole numbers that were taken for facies."""
    return replace(source, values=as_numbers(source), facies=())


def as_facies(source: Property) -> Property:
    """The same numbers as facies codes, for more facies than are recognised unasked."""
    if source.facies:
        return source
    if not (codes := facies_codes(source.values, most=1000)):
        raise InputError(f"{source.name} cannot be facies: those are whole numbers, of at most 1,000 kinds.")
    return replace(source, unit="", facies=facies_table(codes))
