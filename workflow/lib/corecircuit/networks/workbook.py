"""Rows from an Excel workbook."""

import io
import warnings
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook

from corecircuit.errors import InputError, listing
from corecircuit.networks.origin import MAX_BYTES, Origin, read_bytes, shown


def workbook_rows(path: Path, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    """The rows of the named sheet, or of the only visible one that holds a table."""
    origin, content = Origin(path), io.BytesIO(read_bytes(path))
    try:
        with ZipFile(content) as archive:
            origin.check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not read
            book = load_workbook(content, read_only=True, data_only=True, keep_links=False)
        for line, values in enumerate(_choose(book, sheet, origin).values, 1):
            if values:  # a far cell with a format alone makes a million empty rows
                yield line, [_text(value) for value in values]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise origin.error(f"is not a valid workbook ({shown(error)}). Save it again as .xlsx.") from None


def _choose(book: Any, name: str | None, origin: Origin) -> Any:
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs store wrong ones, and openpyxl would stop at them
    if name is None:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = [sheet for sheet in visible if _holds_table(sheet)] or visible[:1]
    else:
        sheets = [sheet for sheet in book.worksheets if sheet.title == name]
    if len(sheets) != 1:
        fault = "has several sheets" if name is None else f"has no sheet {shown(name)}"
        raise origin.error(f"{fault}. Keep one, or set reading.sheet to one of {listing(book.sheetnames)}.")
    return sheets[0]


def _holds_table(sheet: Any) -> bool:
    """Whether any of the first rows has two cells, as a sheet of notes does not."""
    return any(sum(value is not None for value in row) > 1 for row in islice(sheet.values, 100))


def _text(value: object) -> str:
    if isinstance(value, date):
        return f"{value:%Y-%m-%d}"
    return "" if value is None else str(value)
