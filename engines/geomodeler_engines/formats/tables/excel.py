"""Excel workbooks as rows of cells."""

import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core import InputError
from .rows import Row, plain_text

SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods")
MAX_UNPACKED_BYTES = 1_000_000_000


def read_workbook(path: Path) -> dict[str, list[Row]]:
    """The rows of each visible sheet that holds any. Formulas give their last saved values."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path.name} unpacks to more than 1 GB. Save the sheets that you need as CSV.")
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{path.name} is not a readable Excel workbook. Save it again as .xlsx.") from error
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()
    rows = [(line, tuple(map(_text, cells))) for line, cells in enumerate(sheet.iter_rows(), 1)]
    width = max((len(cells) for _, cells in rows), default=0)
    return [Row(line, cells + ("",) * (width - len(cells))) for line, cells in rows if any(cells)]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else plain_text(str(value)).strip()
    suffix = "%" if "%" in cell.number_format and '"%' not in cell.number_format else ""
    digits = f"{value * 100:.15g}" if suffix else repr(value)
    # A fourth decimal keeps a true number such as 2.125 from looking like one with a thousands separator.
    return digits + ("0" if len(digits.partition(".")[2]) == 3 and "e" not in digits else "") + suffix


def write_workbook(path: Path, rows: Sequence[Sequence[str | float | None]]) -> None:
    """Text is stored as text, so a name such as =1+1 never becomes a formula."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(rows) > 1_048_576:
        raise InputError(f"An Excel sheet holds 1,048,576 rows, not {len(rows):,}. Save the table as .csv.")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")

    def text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"
        return cell

    for row in rows:
        sheet.append([text(value) if isinstance(value, str) else value for value in row])
    book.save(path)
