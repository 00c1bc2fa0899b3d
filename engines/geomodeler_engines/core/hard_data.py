"""Hard data: values that a simulation must honour."""

from dataclasses import dataclass, replace

from .arrays import Array, freeze
from .errors import InputError
from .grid import Grid
from .table import Column, Table


@dataclass(frozen=True, eq=False)
class HardData:
    """One row of ``table`` per point or blocked cell.

    A row is placed by ``cells`` ``(n, 3)``, zero-based ``(k, j, i)``, or by ``xyz`` ``(n, 3)``, where a NaN depth
    means the top layer. Blocked wells have both, with the ``grid`` that the cells belong to and each row's well name.
    """

    table: Table
    xyz: Array | None = None
    cells: Array | None = None
    wells: Array | None = None
    grid: Grid | None = None

    def __post_init__(self) -> None:
        freeze(self, xyz=float, cells="int64", wells=str)

    def variable(self, name: str | None = None, facies: bool | None = None) -> Column:
        """The named variable; without a name, the first that is (or is not) a facies, else the first of all."""
        if name:
            return self.table[name]
        numeric = [column for column in self.table.columns if not column.is_text]
        if not numeric:
            raise InputError(f"{self.table.name} has positions but no values. Add a column of values.")
        return next((column for column in numeric if bool(column.facies) == facies), numeric[0])

    def select(self, rows: Array) -> "HardData":
        """The rows that a mask marks."""
        columns = tuple(replace(column, values=column.values[rows]) for column in self.table.columns)
        xyz, cells, wells = (None if part is None else part[rows] for part in (self.xyz, self.cells, self.wells))
        return HardData(replace(self.table, columns=columns), xyz, cells, wells, self.grid)

    def as_table(self) -> Table:
        """The rows with their well, XYZ and one-based I, J, K in front."""
        places = [] if self.wells is None else [Column("Well", self.wells)]
        if self.xyz is not None:
            places += [Column(name, values, "m") for name, values in zip("xyz", self.xyz.T, strict=True)]
        if self.cells is not None:
            places += [Column(name, values + 1) for name, values in zip("ijk", self.cells.T[::-1], strict=True)]
        return Table(self.table.name, (*places, *self.table.columns))
