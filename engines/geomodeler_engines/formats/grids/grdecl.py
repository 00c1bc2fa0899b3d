"""Reading GRDECL files, and the grid of a whole deck."""

import math
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from ...core import Array, Context, Shape, format_shape, require_memory
from ...core.corner_point import BYTES_PER_CELL, FaultSegment, Pinch
from ..grid_values import KEYWORD_UNITS, MissingDimensions
from .contents import CELL_SIZES, GEOMETRY, Contents
from .frame import length_unit
from .scanner import Scanner

Box = tuple[slice, slice, slice]
_OPERATIONS: dict[str, Callable[[Array, float], Array | float]] = {
    "EQUALS": lambda _, value: value,
    "ADD": np.add,
    "MULTIPLY": np.multiply,
    "MINVALUE": np.maximum,
    "MAXVALUE": np.minimum,
}
_SECTIONS = ("RUNSPEC", "GRID", "EDIT", "PROPS", "REGIONS", "SOLUTION", "SUMMARY", "SCHEDULE", "END")
_NO_EFFECT = ("ECHO", "NOECHO", "INIT", "NEWTRAN", "OLDTRAN", "GRIDFILE", "COORDSYS", "GDORIENT", "RPTGRID", "FILEUNIT")
_DECK_UNITS = {"METRIC": "m", "FIELD": "ft", "LAB": "cm"}
_PER_CELL = (*KEYWORD_UNITS, *GEOMETRY, "FIPNUM", "SATNUM", "EQLNUM", "PVTNUM", "FACIES")
_FACES = str.maketrans("IJK", "XYZ", "+")


class GrdeclReader:
    """Applies each keyword in turn to ``contents``. ``shape`` serves a file that gives no dimensions."""

    def __init__(self, path: Path, context: Context, shape: Shape | None) -> None:
        self.contents = Contents(path.name, shape)
        self._context, self._section, self._deck_unit = context, "GRID", ""
        self._box: Box | None = None
        self._ignored: dict[str, None] = {}
        for scanner in Scanner(path, context).keywords():
            if scanner.keyword in _SECTIONS[-3:]:
                break
            self._apply(scanner)
        self.contents.frame.grid_unit = self.contents.frame.grid_unit or self._deck_unit
        if self._ignored:
            context.warn(f"{path.name}: these keywords were not applied: {', '.join(self._ignored)}.")

    def _apply(self, at: Scanner) -> None:
        match at.keyword:
            case section if section in _SECTIONS:
                self._section, self._box = section, None
            case "TITLE":
                at.skip_title()
            case "SPECGRID" | "DIMENS":
                self._dimensions(at)
            case system if system in _DECK_UNITS:
                self._deck_unit = _DECK_UNITS[system]
            case _ if self._section in ("GRID", "REGIONS") and at.keyword not in _NO_EFFECT:
                self._apply_to_grid(at)
            case _:
                at.skip()

    def _apply_to_grid(self, at: Scanner) -> None:
        match at.keyword:
            case "MAPAXES" | "MAPUNITS" | "GRIDUNIT":
                self._frame(at, at.record())
            case "FAULTS":
                self.contents.faults += [self._fault(at, record) for record in at.records()]
            case "MULTFLT":
                self._fault_multipliers(at)
            case "PINCH" | "PINCHOUT":
                self._pinch(at, at.record() if at.keyword == "PINCH" else [])
            case "BOX":
                self._box = self._ranges(at, at.record(), self._whole(at))
            case "ENDBOX":
                self._box = None
            case operation if operation in (*_OPERATIONS, "COPY"):
                self._operate(at)
            case _ if at.keyword in _PER_CELL or (at.numbers_follow() and self._may_be_property(at)):
                self._array(at)
            case _:
                self._ignored[at.keyword] = None
                at.skip("ENDFIN" if at.keyword in ("CARFIN", "RADFIN", "REFINE") else "")

    @staticmethod
    def _may_be_property(at: Scanner) -> bool:
        """Some keywords begin with numbers but are settings or lists of connections."""
        return not at.keyword.startswith(("NNC", "EDITNNC", "MULTREG", "AQU", "MINP", "PINCH", "THPRES", "MESSAGE"))

    def _dimensions(self, at: Scanner) -> None:
        items = at.record()
        nx, ny, nz = (at.number(items, index) for index in range(3))
        if not all(n >= 1 and n.is_integer() for n in (nx, ny, nz)):
            raise at.fault("needs three whole, positive cell counts.")
        if items[4:5] in (["T"], ["t"]):
            raise at.fault("describes a radial grid. Only Cartesian corner-point grids can be read.")
        shape = int(nz), int(ny), int(nx)
        if self.contents.arrays and self.contents.shape not in (None, shape):
            raise at.fault(f"gives {format_shape(shape)} cells, unlike the arrays above it.")
        require_memory(shape, BYTES_PER_CELL, f"{at.text.where(at.start)}: a grid")
        self.contents.shape = shape

    def _shape(self, at: Scanner) -> Shape:
        if self.contents.shape is None:
            raise MissingDimensions(
                f"{at.text.where(at.start)}: {at.keyword} comes with no SPECGRID or DIMENS before it, so the grid's "
                "dimensions are unknown. Give the cell counts NX NY NZ, or add DIMENS at the top of the file."
            )
        return self.contents.shape

    def _whole(self, at: Scanner) -> Box:
        nz, ny, nx = self._shape(at)
        return slice(0, nz), slice(0, ny), slice(0, nx)

    def _ranges(self, at: Scanner, items: list[str], default: Box) -> Box:
        """One-based I1 I2 J1 J2 K1 K2 as slices in array order."""
        ranges = []
        for index, before, count in zip((4, 2, 0), default, self._shape(at), strict=True):
            first, last = at.number(items, index, before.start + 1), at.number(items, index + 1, before.stop)
            if not 1 <= first <= last <= count:
                raise at.fault(f"names {'IJK'[index // 2]} from {first:g} to {last:g}, but the grid has 1 to {count}.")
            ranges.append(slice(int(first) - 1, int(last)))
        return ranges[0], ranges[1], ranges[2]

    def _frame(self, at: Scanner, items: list[str]) -> None:
        frame, where = self.contents.frame, at.text.where(at.start)
        if at.keyword == "MAPAXES":
            frame.axes = np.array([at.number(items, index) for index in range(6)])
        elif at.keyword == "MAPUNITS":
            frame.map_unit = length_unit("".join(items[:1]), where)
        else:
            frame.grid_unit, frame.on_map = length_unit("".join(items[:1]), where), "".join(items[1:]).upper() == "MAP"

    def _fault(self, at: Scanner, items: list[str]) -> FaultSegment:
        face = items[7].upper().translate(_FACES) if len(items) > 7 else ""
        if face.removesuffix("-") not in ("X", "Y", "Z"):
            raise at.fault(f"needs a name, I1 I2 J1 J2 K1 K2 and a face, not '{' '.join(items)}'.")
        k, j, i = ((each.start, each.stop) for each in self._ranges(at, items[1:7], self._whole(at)))
        return FaultSegment(items[0], i, j, k, face)

    def _fault_multipliers(self, at: Scanner) -> None:
        known = dict.fromkeys(fault.name for fault in self.contents.faults)
        for items in at.records():
            names = [name for name in known if name == items[0] or fnmatchcase(name, items[0])]
            if not names:
                raise at.fault(f"names the fault '{items[0]}', which no FAULTS above it defines.")
            self.contents.fault_multipliers |= dict.fromkeys(names, at.number(items, 1, 1.0))

    def _pinch(self, at: Scanner, items: list[str]) -> None:
        items = [*items, *[""] * 5]
        given = (items[1], items[3], items[4])
        gaps, method, multiplier = (item.upper() or usual for item, usual in zip(given, Pinch().options, strict=True))
        gap = at.number(items, 2) if items[2] else None
        self.contents.pinch = Pinch(at.number(items, 0, Pinch().thickness), gap, (gaps, method, multiplier))

    def _cube(self, at: Scanner, name: str) -> Array:
        """The keyword's array, which starts at the simulator's default or else as missing."""
        shape = self._shape(at)
        if name not in self.contents.arrays:
            is_one = name.startswith("MULT") or name.endswith("NUM") or name == "NTG"
            self.contents.arrays[name] = np.full(math.prod(shape), 1.0 if is_one else np.nan)
        return self.contents.arrays[name].reshape(shape)

    def _array(self, at: Scanner) -> None:
        name, box = at.keyword, self._box or self._whole(at)
        nz, ny, nx = (each.stop - each.start for each in box)
        values = at.array()
        counts = {"COORD": 6 * (nx + 1) * (ny + 1), "ZCORN": 8 * nx * ny * nz, "DXV": nx, "DYV": ny, "DZV": nz}
        if name in counts:
            if len(values) != counts[name]:
                cells = format_shape((nz, ny, nx))
                raise at.fault(f"has {len(values):,} values but a {cells} grid needs {counts[name]:,}.")
            self.contents.arrays[name] = values
            return
        if name in CELL_SIZES and len(values) < nx * ny * nz and not len(values) % (nx * ny):
            values = np.r_[values, np.full(nx * ny * nz - len(values), np.nan)]
        if len(values) == nx * ny * nz:
            values = values.reshape(nz, ny, nx)
            np.copyto(self._cube(at, name)[box], values, where=~np.isnan(values))
        elif name in _PER_CELL or 2 * len(values) > nx * ny * nz:
            holder = "the BOX" if self._box else "the grid"
            raise at.fault(f"has {len(values):,} values but {holder} has {nx * ny * nz:,} cells.")
        else:
            self._ignored[name] = None
            at.skip()

    def _operate(self, at: Scanner) -> None:
        """A record that names no box keeps that of the record before it."""
        box = self._box or self._whole(at)
        for items in at.records():
            box, name = self._ranges(at, items[2:], box), items[0].upper()
            if name in ("COORD", "ZCORN", "DXV", "DYV", "DZV") or len(items) < 2:
                raise at.fault(f"cannot be applied to '{' '.join(items)}'.")
            cube = self._cube(at, name)
            if at.keyword != "EQUALS" and np.isnan(cube).all():
                raise at.fault(f"uses {name} before it has values.")
            if at.keyword == "COPY":
                self._cube(at, items[1].upper())[box] = cube[box]
            else:
                cube[box] = _OPERATIONS[at.keyword](cube[box], at.number(items, 1))
