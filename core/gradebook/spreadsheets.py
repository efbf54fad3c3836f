"""The bytes of an XLSX, XLS or ODS workbook as sheets."""

import datetime
import io

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core.errors import InputError
from core.gradebook.archives import Places, check_extent, look_inside
from core.gradebook.binary_workbooks import binary_percentages
from core.gradebook.sheet import Sheet, columns_of


def read_spreadsheet(data: bytes) -> tuple[Sheet, ...]:
    """Every worksheet, hidden ones last. Formulas give their stored values, and dates ISO text."""
    try:
        is_archive = data.startswith(b"PK")
        by_place = look_inside(data) if is_archive else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if is_archive:
            percentages = {name: by_place.get(at, []) for at, name in enumerate(book.sheet_names)}
        else:
            percentages = binary_percentages(data)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        tabs.sort(key=lambda tab: tab.visible != SheetVisibleEnum.Visible)
        return tuple(_read_sheet(book, tab.name, percentages.get(tab.name, [])) for tab in tabs)
    except InputError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except BaseException as error:  # A panic in calamine's Rust is not an Exception.
        raise InputError(
            "The file is not a workbook that can be opened: it is damaged, cut off, protected by a "
            "password, or another kind of document or archive. Download it again, or save the table as "
            "XLSX or CSV."
        ) from error


def _read_sheet(book: CalamineWorkbook, name: str, percentages: Places) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    check_extent(last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    texts = _Texts()
    for row, column in percentages:
        if row < len(rows) and column < len(rows[row]) and isinstance(share := rows[row][column], float):
            rows[row][column] = texts[share * 100] + "%"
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
