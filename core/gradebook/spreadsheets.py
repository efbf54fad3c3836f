"""The bytes of an XLSX, XLS or ODS workbook as sheets."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core import limits
from core.errors import InputError
from core.gradebook.sheet import Sheet, columns_of
from core.gradebook.sizes import check_sheet_size

_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*|/?)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def read_spreadsheet(data: bytes) -> tuple[Sheet, ...]:
    """Every worksheet, hidden ones last. Formulas give their stored values, and dates ISO text."""
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        tabs.sort(key=lambda tab: tab.visible != SheetVisibleEnum.Visible)
        return tuple(_read_sheet(book, tab.name) for tab in tabs)
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # A panic in calamine's Rust is not an Exception.
        raise InputError(
            "The file is not a workbook that can be opened: it is damaged, cut off, protected by a "
            "password, or another kind of document or archive. Download it again, or save the table as "
            "XLSX or CSV."
        ) from error


def _read_sheet(book: CalamineWorkbook, name: str) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    _check_extent(last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    texts = _Texts()
    return Sheet(
        name, columns_of([[texts[v] if type(v) is float else _text(v) for v in row] for row in rows])
    )


class _Texts(dict[float, str]):
    """Spells each distinct number once, to the 15 digits that a spreadsheet shows."""

    def __missing__(self, number: float) -> str:
        self[number] = text = f"{number:.15g}"
        return text


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(getattr(value, "value", value))


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES / 1e9:g} GB. "
                "Save only the sheet with the marks, as CSV."
            )
        for entry in archive.infolist():
            if entry.filename.endswith(".xml"):
                with archive.open(entry) as part:
                    extents = _ods_extents if entry.filename == "content.xml" else _xlsx_extents
                    for rows, columns in extents(_whole_tags(part)):
                        _check_extent(rows, columns)


def _check_extent(rows: int, columns: int) -> None:
    """Calamine allocates the whole rectangle up to the farthest cell, at a high cost for each cell."""
    check_sheet_size(rows, columns, cells_a_mark=1.2)


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    """XML in blocks that end between tags. Reading to the end also makes `zipfile` verify the checksum."""
    rest = b""
    while block := part.read(1 << 20):
        whole, end, rest = (rest[-4096:] + block).rpartition(b">")
        yield whole + end


def _xlsx_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    rows = columns = 0
    for block in blocks:
        if cells := _XLSX_CELL.findall(block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
            yield rows, columns


def _ods_extents(blocks: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """One ODS tag can repeat a row or a cell any number of times."""
    row = column = rows = columns = 0
    for block in blocks:
        for kind, attributes in _ODS_TAG.findall(block):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-row":
                row, column = row + repeats, 0
            elif kind == b"-cell":
                column += repeats
                if b"value-type" in attributes:
                    rows, columns = row, max(columns, column)
            else:
                yield rows, columns
                row = rows = columns = 0
        yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
