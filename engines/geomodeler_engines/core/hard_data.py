"""Hard data: values that a simulation must honour."""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, freeze
from .errors import InputError
from .facies import has_names
from .grid import Grid
from .table import Column, Table

# In a file, the column "Facies name" names the codes of the column "Facies".
NAME_SUFFIX = " name"
# And "PHIT predicted" is 1 in the rows where "PHIT" was not measured.
PREDICTED_SUFFIX = " predicted"


@dataclass(frozen=True, eq=False)
class HardData:
    """One row of ``table`` per point or blocked cell.

    A row is placed by ``cells`` ``(n, 3)``, zero-based ``(k, j, i)``, or by ``xyz`` ``(n, 3)``, where a NaN depth
    means the top layer. Blocked wells have both, with the ``grid`` that the cells belong to and each row's well name.
    ``heights`` says that the file counted z upward.
    """

    table: Table
    xyz: Array | None = None
    cells: Array | None = None
    wells: Array | None = None
    grid: Grid | None = None
    heights: bool = False

    def __post_init__(self) -> None:
        freeze(self, xyz=float, cells="int64", wells=str)

    def variable(self, name: str | None = None, *quantities: str) -> Column:
        """The named variable; without a name, the one that measures these quantities, or else a lone plain one."""
        if name:
            return self.table[name]
        if found := self.table.measuring(*filter(None, quantities)):
            return found
        numeric = [column for column in self.table.columns if not column.is_text]
        if not numeric:
            raise InputError(f"{self.table.name} has positions but no values. Add a column of values.")
        plain = [column for column in numeric if not column.quantity]
        if len(only := numeric if len(numeric) == 1 else plain) == 1:
            return only[0]
        names = ", ".join(column.name for column in numeric)
        raise InputError(f"{self.table.name} holds {names}. Choose the one to use as the Variable (--variable).")

    def select(self, rows: Array) -> "HardData":
        """The rows that a mask marks."""
        columns = tuple(column.select(rows) for column in self.table.columns)
        xyz, cells, wells = (None if part is None else part[rows] for part in (self.xyz, self.cells, self.wells))
        return HardData(replace(self.table, columns=columns), xyz, cells, wells, self.grid, self.heights)

    def as_table(self) -> Table:
        """The rows with their well, XYZ and one-based I, J, K in front, and names and predicted marks behind."""
        places = [] if self.wells is None else [Column("Well", self.wells)]
        if self.xyz is not None:
            places += position_columns(self.xyz, self.heights)
        if self.cells is not None:
            places += [Column(name, values + 1) for name, values in zip("ijk", self.cells.T[::-1], strict=True)]
        named = [column for column in self.table.columns if has_names(column.facies)]
        marked = [column for column in self.table.columns if column.predicted is not None]
        return Table(self.table.name, (*places, *self.table.columns, *map(_names, named), *map(_marks, marked)))


def position_columns(xyz: Array, upward: bool = False) -> list[Column]:
    """Columns that read back as these places. A negative z would be taken for an elevation, so it is given as one."""
    east, north, depth = xyz.T
    across = [Column("x", east, "m"), Column("y", north, "m")]
    if np.isnan(depth).all():
        return across
    return [*across, Column("Elevation", 0.0 - depth, "m") if upward or (depth < 0).any() else Column("z", depth, "m")]


def _marks(column: Column) -> Column:
    return Column(column.name + PREDICTED_SUFFIX, np.asarray(column.predicted, int))


def _names(column: Column) -> Column:
    names = {each.code: each.name for each in column.facies}
    return Column(column.name + NAME_SUFFIX, np.array([names.get(code, "") for code in column.values.tolist()]))
