"""Reading tables as users save them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...core import Context, InputError, Table
from ..text import read_text
from . import excel
from .columns import build_sheet
from .layout import find_layout
from .numbers import decimal_marks, is_number, plain_rows
from .rows import SPACE, read_rows
from .sheet import Sheet

MAX_TABLE_BYTES = 300_000_000
_LONG_TEXT = 50_000
_HEAD_LINES = 200


def read_table(path: Path, context: Context | None = None) -> Table:
    """The table in a text file, or the largest one in a workbook. Units stay as the file spells them."""
    sheets = read_sheets(path)
    sheet = max(sheets, key=lambda each: sum(len(each) for column in each.columns if not column.is_text))
    if context and len(sheets) > 1:
        context.warn(f"{path.name} has {len(sheets)} sheets with tables; '{sheet.name}' is read.")
    return _table(sheet, context)


def parse_table(text: str, name: str, context: Context | None = None) -> Table:
    """The table in pasted text."""
    return _table(parse_sheet(text, name, name), context)


def _table(sheet: Sheet, context: Context | None) -> Table:
    for caution in sheet.cautions:
        (context or Context()).warn(caution)
    return sheet.table


def parse_sheet(text: str, name: str, source: str, decimal: str = "") -> Sheet:
    if len(text) > _LONG_TEXT and (sheet := _long_numeric_sheet(text, name, source, decimal)):
        return sheet
    rows, delimiter = read_rows(text, source)
    return build_sheet(find_layout(rows, source, delimiter == SPACE), name, source, delimiter, decimal)


def _long_numeric_sheet(text: str, name: str, source: str, decimal: str) -> Sheet | None:
    """The quick way for a long table of plain numbers, once its first lines have been read with care."""
    lines = text.rstrip("\n").split("\n")
    head, tail = lines[:_HEAD_LINES], lines[_HEAD_LINES:]
    try:
        rows, delimiter = read_rows("\n".join(head), source)
        sheet = build_sheet(find_layout(rows, source, delimiter == SPACE), name, source, delimiter, decimal)
    except InputError:
        return None
    last = [cell for row in rows[-20:] for cell in row.cells]
    marks = decimal_marks(last) or (set() if any("." in cell or "," in cell for cell in last) else {"."})
    if len(marks) != 1 or marks != {decimal or min(marks)} or any(column.is_text for column in sheet.columns):
        return None
    if marks == {","} and delimiter != ",":
        tail = [line.replace(".", "?").replace(",", ".") for line in tail]
    same_width = len(rows[-1].cells) == len(sheet.columns)
    in_cells = any(not cell[-1:].isdigit() for cell in last if is_number(cell))
    if sheet.lines is None or sheet.cautions or in_cells or not same_width:
        return None
    if (values := plain_rows(tail, delimiter, len(sheet.columns))) is None:
        return None
    columns = tuple(replace(c, values=np.r_[c.values, more]) for c, more in zip(sheet.columns, values.T, strict=True))
    return replace(sheet, columns=columns, lines=np.r_[sheet.lines, np.arange(len(head), len(lines)) + 1])


def require_table_size(path: Path) -> None:
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path.name} is larger than {MAX_TABLE_BYTES // 10**6} MB. Split it into smaller files.")


def read_sheets(path: Path, decimal: str = "") -> list[Sheet]:
    """Every table in a file. ``decimal`` is the decimal mark, if the user has named it."""
    require_table_size(path)
    if path.suffix.lower() in excel.UNREAD_SUFFIXES:
        raise InputError(f"{path.name} is in a workbook format that is not read. Save it as .xlsx or .csv.")
    if path.suffix.lower() not in excel.SUFFIXES:
        return [parse_sheet(read_text(path), path.stem, path.name, decimal)]
    pages = excel.read_workbook(path)
    pages = {title: rows for title, rows in pages.items() if len(rows) > 1 and len(rows[0].cells) > 1} or pages
    if not pages:
        raise InputError(f"{path.name} is empty.")
    sheets = []
    for title, rows in pages.items():
        name, source = (title, f"{path.name}, sheet {title}") if len(pages) > 1 else (path.stem, path.name)
        sheets.append(build_sheet(find_layout(rows, source, False), name, source, "\t", decimal))
    return sheets
