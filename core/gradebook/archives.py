"""What calamine does not tell of an XLSX or ODS file: its size beforehand, and its percentages."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import IO
from xml.etree import ElementTree

from core import limits
from core.errors import InputError
from core.gradebook.sizes import check_limit, check_sheet_size

type Places = Iterable[tuple[int, int]]  # rows and columns, from 0

_XLSX_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_MOST_PART_BYTES = 50_000_000  # of a part that is parsed whole
_AS_CSV = "Save only the sheet with the marks, as CSV."
_BUILT_IN_PERCENTAGES = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in `0"%"`, the sign scales nothing
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*|/?)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def look_inside(data: bytes) -> dict[int, Places]:
    """Refuse what is too large, and return the percentages of each sheet, by its place in the workbook."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES / 1e9:g} GB. "
                + _AS_CSV
            )
        styles, percentages = _percentage_styles(archive), dict[int, Places]()
        numbers = _sheet_numbers(archive) if styles else {}
        for name in archive.namelist():
            if name.endswith(".xml"):
                with archive.open(name) as part:
                    if name == "content.xml":
                        percentages |= _look_at_ods(_whole_tags(part))
                    elif places := _look_at_xlsx(_whole_tags(part), styles if name in numbers else []):
                        percentages[numbers[name]] = places
        return percentages


def check_extent(rows: int, columns: int) -> None:
    """Calamine allocates the whole rectangle up to the farthest cell, at a high cost for each cell."""
    check_sheet_size(rows, columns, cells_a_mark=1.2)


def shows_percentage(number_format: str) -> bool:
    """Whether a cell in this format shows a hundred times its value."""
    return "%" in _LITERAL.sub("", number_format)


def _whole_tags(part: IO[bytes]) -> Iterator[bytes]:
    """XML in blocks that end between tags. Reading to the end also makes `zipfile` verify the checksum."""
    rest = b""
    while block := part.read(1 << 20):
        whole, end, rest = (rest[-4096:] + block).rpartition(b">")
        yield whole + end


def _elements(archive: zipfile.ZipFile, name: str, path: str) -> list[ElementTree.Element]:
    if name not in archive.namelist():
        return []
    check_limit(archive.getinfo(name).file_size, _MOST_PART_BYTES, "bytes of styles or sheet names", _AS_CSV)
    return ElementTree.fromstring(archive.read(name)).findall(path)


def _percentage_styles(archive: zipfile.ZipFile) -> list[bytes]:
    own = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    formats = _BUILT_IN_PERCENTAGES | {
        each.get("numFmtId") for each in own if shows_percentage(each.get("formatCode", ""))
    }
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf")
    return [b"%d" % number for number, style in enumerate(styles) if style.get("numFmtId") in formats]


def _sheet_numbers(archive: zipfile.ZipFile) -> dict[str, int]:
    """By the name of each sheet's part."""
    parts = {
        link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/")
        for link in _elements(archive, "xl/_rels/workbook.xml.rels", "*")
    }
    return {
        parts.get(link, ""): number
        for number, sheet in enumerate(_elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet"))
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _look_at_xlsx(blocks: Iterator[bytes], styles: list[bytes]) -> Places:
    styled = re.compile(rb'<(?:\w+:)?c(?=[^>]* s="(?:%b)") [^>]*>' % b"|".join(styles))
    places: list[tuple[int, int]] = []
    rows = columns = 0
    for block in blocks:
        if cells := _XLSX_CELL.findall(block):
            letters, numbers = map(set, zip(*cells, strict=True))
            column_of = {name: _column_number(name) for name in letters}
            rows, columns = max(rows, *map(int, numbers)), max(columns, *column_of.values())
            check_extent(rows, columns)
            shown = _XLSX_CELL.findall(b"".join(styled.findall(block))) if styles else []
            places += [(int(number) - 1, column_of[name] - 1) for name, number in shown]
    return places


def _look_at_ods(blocks: Iterator[bytes]) -> dict[int, Places]:
    """One ODS tag can repeat a row or a cell any number of times."""
    sheets: list[list[Places]] = []
    row = height = column = columns = 0
    for block in blocks:
        for kind, attributes in _ODS_TAG.findall(block):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-row":
                row, height, column = row + repeats, repeats, 0
            elif kind == b"-cell":
                column += repeats
                if b"value-type" in attributes:
                    columns = max(columns, column)
                    check_extent(row, columns)
                if b'value-type="percentage"' in attributes:
                    sheets[-1].append(product(range(row - height, row), range(column - repeats, column)))
            else:
                sheets.append([])
                row = columns = 0
    return dict(enumerate(map(chain.from_iterable, sheets)))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
