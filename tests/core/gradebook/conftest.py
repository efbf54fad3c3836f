import io
from pathlib import Path
from textwrap import dedent

import pytest
import xlsxwriter

from core.gradebook.reading import read_gradebook


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="session")
def read():
    """Read a CSV file that is written out in the test."""
    return lambda text, **choices: read_gradebook(dedent(text).lstrip("\n").encode(), **choices)


@pytest.fixture(scope="session")
def xlsx():
    """The bytes of a workbook, from sheet name -> rows."""

    def write(**sheets):
        data = io.BytesIO()
        options = {"in_memory": True, "strings_to_formulas": False, "default_date_format": "d-mmm"}
        with xlsxwriter.Workbook(data, options) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return data.getvalue()

    return write


@pytest.fixture(scope="session")
def marks():
    """A gradebook as (item names, {student: marks}), with None for a blank."""

    def of(book):
        plain = book.to_dict()
        assert len(set(plain["students"])) == len(plain["students"])
        return plain["items"], dict(zip(plain["students"], plain["scores"], strict=True))

    return of
