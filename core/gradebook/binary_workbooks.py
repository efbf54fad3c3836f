"""What calamine does not tell of a workbook in the old XLS format: its percentages."""

import io

import xlrd

from core.gradebook.archives import Places, shows_percentage


def binary_percentages(data: bytes) -> dict[str, Places]:
    """By the name of each sheet. Cells are gone through only if some style shows a percentage."""
    with xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),  # its remarks can quote cells
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,  # as some exporters' harmless faults are called
    ) as book:
        formats = {key for key, each in book.format_map.items() if shows_percentage(each.format_str or "")}
        styles = {each.xf_index for each in book.xf_list if each.format_key in formats and not each.is_style}
        return {
            sheet.name: [
                (row, column)
                for row in range(sheet.nrows)
                for column, cell in enumerate(sheet.row(row))
                if cell.xf_index in styles
            ]
            for sheet in (book if styles else ())
        }
