"""The one reader and writer of tables: delimited text, pasted text and Excel workbooks."""

from .reading import parse_sheet, parse_table, read_sheets, read_table
from .sheet import Sheet
from .writing import format_table, write_table

__all__ = ["Sheet", "format_table", "parse_sheet", "parse_table", "read_sheets", "read_table", "write_table"]
