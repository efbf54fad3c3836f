"""Tables as CSV and XLSX files in which a user's text can never become a formula."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from components.tables import Column

type Sheets = Mapping[str, Sequence[Column]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def as_csv(sheets: Sheets) -> bytes:
    """The first sheet, in UTF-8 with the mark by which Excel knows it."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in _rows(next(iter(sheets.values()))):
        writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(sheets: Sheets) -> bytes:
    """Every sheet."""
    import xlsxwriter  # most commands write no workbook

    file = io.BytesIO()
    # In memory, since temporary files would hold grades.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, columns in sheets.items():
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            for index, column in enumerate(columns):
                texts = [column.heading, *([] if column.is_numeric else column.values[:200])]
                sheet.set_column(index, index, min(max(map(len, texts)) + 2, 60))
            for line, row in enumerate(_rows(columns)):
                for index, cell in enumerate(row):
                    if cell is not None and cell != "":
                        write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                        write(line, index, cell, None if line else bold)
    return file.getvalue()


WRITERS = {"csv": as_csv, "xlsx": as_xlsx}


def _rows(columns: Sequence[Column]) -> Iterator[Sequence[Any]]:
    yield [column.heading for column in columns]
    yield from zip(*map(_cells, columns), strict=True)


def _cells(column: Column) -> Sequence[Any]:
    values: Any = column.values
    if not column.is_numeric:
        return list(values)
    return [None if value != value else int(value) if value % 1 == 0 else value for value in values.tolist()]


def _inert(text: str) -> str:
    """CSV has no types, so an apostrophe is what keeps a spreadsheet from running the cell."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text[:1] in ("\t", "\r") else text
