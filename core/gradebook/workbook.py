"""An upload as sheets of raw cells, and the form in which it is stored.

The stored form is a ZIP archive, and version 1 must stay readable:

- `workbook.json`: `{"version": 1, "sheets": [{"name", "separator", "unterminated"}, ...]}`.
- `0.arrow`, `1.arrow`, ...: each sheet as an LZ4-compressed Arrow IPC file, with a row for each row of the
  sheet and string columns named `0`, `1`, ... If the rows of a text file differed in length, a last int32
  column `width` holds the lengths.
"""

import io
import json
import re
import zipfile
from dataclasses import dataclass

import pyarrow as pa

from core.errors import InputError
from core.gradebook.delimited import read_delimited
from core.gradebook.sheet import Sheet
from core.gradebook.sizes import check_file_size
from core.gradebook.spreadsheets import read_spreadsheet

_VERSION = 1
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_KINDS = {
    "a PDF": rb"\s*%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|....ftyp(heic|avif|mif1)",
    "a compressed archive": rb"\x1f\x8b|7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ",
    "a web page or XML": rb"(\xef\xbb\xbf)?\s*<(?i:!doctype|html|\?xml|table|head|meta|svg)[\s>]",
    "a text document": rb"\{\\rtf",
    "JSON": rb'\s*(\[\s*)?\{\s*"',
}


@dataclass(frozen=True, eq=False)
class Workbook:
    """The sheets of a file; a CSV has one, without a name."""

    sheets: tuple[Sheet, ...]

    @classmethod
    def open(cls, data: bytes) -> Workbook:
        """The cells of a CSV, TSV, XLSX, XLS or ODS file, told apart by their bytes."""
        check_file_size(len(data))
        if not data:
            raise InputError(
                "The file is empty. Export the grades again and check that the download finished."
            )
        for kind, start in _OTHER_KINDS.items():
            if re.match(start, data[:1024], re.DOTALL):
                raise InputError(
                    f"The file is {kind}, not a table. Export or save the grades as CSV or XLSX."
                )
        return cls(read_spreadsheet(data[:]) if data[:4] in _WORKBOOK_MARKS else (read_delimited(data),))

    def dump(self) -> bytes:
        """The stored form."""
        sheets = [
            {"name": s.name, "separator": s.separator, "unterminated": s.unterminated} for s in self.sheets
        ]
        stored = io.BytesIO()
        with zipfile.ZipFile(stored, "w") as archive:
            # A bare ZipInfo has a fixed date, so the same cells always give the same bytes.
            archive.writestr(
                zipfile.ZipInfo("workbook.json"), json.dumps({"version": _VERSION, "sheets": sheets})
            )
            for number, sheet in enumerate(self.sheets):
                archive.writestr(zipfile.ZipInfo(f"{number}.arrow"), _packed(sheet))
        return stored.getvalue()

    @classmethod
    def load(cls, stored: bytes) -> Workbook:
        """What `dump` stored."""
        try:
            with zipfile.ZipFile(io.BytesIO(stored)) as archive:
                manifest = json.loads(archive.read("workbook.json"))
                if manifest["version"] > _VERSION:
                    raise InputError("This file was stored by a newer Cohortlens. Upgrade to open it.")
                return cls(
                    tuple(
                        _unpacked(archive.read(f"{number}.arrow"), **details)
                        for number, details in enumerate(manifest["sheets"])
                    )
                )
        except (zipfile.BadZipFile, KeyError, pa.ArrowException) as error:
            raise InputError("The stored copy of this file is damaged. Upload the file again.") from error


def _packed(sheet: Sheet) -> memoryview:
    columns = {str(index): column for index, column in enumerate(sheet.columns)}
    table = pa.table(columns if sheet.row_widths is None else columns | {"width": sheet.row_widths})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
        writer.write_table(table)
    return memoryview(sink.getvalue())


def _unpacked(packed: bytes, name: str, separator: str, unterminated: bool) -> Sheet:
    table = pa.ipc.open_file(packed).read_all()
    columns = table.columns
    row_widths = columns.pop().to_numpy() if "width" in table.column_names else None
    return Sheet(name, tuple(columns), separator, row_widths, unterminated)
