"""Bad, damaged and oversized files end in an InputError that names the cause."""

import io
import random
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import xlsxwriter

from core import limits
from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError
from core.gradebook.reading import read_gradebook


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (b'[{"name": "Ann", "quiz": 4}]', "JSON"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password"),
        (random.Random(0).randbytes(3000), "not a table"),
        (b"Name,Quiz\n", "no students"),
        (b"Name,Town\nAnn Lee,Leeds\nBo Ray,York\n", "No column holds marks"),
        (b"Dear all,\nthe marks follow.\n", "No column holds marks"),
        (b'Name,Quiz\nAnn Lee,4\n"Bo Ray,5\nCy Orr,6\n', "row 3 and never closes"),
        (b'Name,Quiz\nAnn Lee,4\n"Bo Ray,5\n' + b"Cy Orr,6\n" * 30_000, "row 3 and never closes"),
        (b'Name,Quiz\nAnn Lee,4\nBo Ray,"5', "row 3 and never closes"),
        (b'Name,A,B,C\n"Lee, Ann,4,5,6\n"Ray, Bo",5,6,7\n"Orr, Cy",1,2,3\n', "quotation mark"),
        (b'Name,A,B,C\n"Ann,4,5,6\n"Bo",5,6,7\n"Cy",1,2,3\n', "runs on over other cells"),
        (b"Name,Quiz,Essay\nAnn Lee,4,5\nBo Ray,5,6\nCy Orr,6", "cut off"),
        (b"user_id,problem_id,correct\n1,5,1\n1,6,0\n2,5", "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        read_gradebook(data)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot be opened"):
            read_gradebook(path)


def test_a_file_cut_in_mid_row_can_still_be_read_on_request():
    data = b"Name,Quiz,Essay\nAnn Lee,4,5\nBo Ray,5,6\nCy Orr,6"
    with pytest.raises(ChoiceNeededError) as question:
        read_gradebook(data)
    assert [len(read_gradebook(data, option.choices).students) for option in question.value.options] == [2, 3]


def test_a_cut_off_workbook_is_always_refused(samples):
    for path in [*samples.glob("*.xlsx"), *samples.glob("*.ods")]:
        data = path.read_bytes()
        for length in range(4, len(data) - 1, 499):
            with pytest.raises(InputError):
                read_gradebook(data[:length])


def damaged(data, rng):
    at, length = rng.randrange(len(data)), rng.randint(1, 60)
    return rng.choice(
        [
            data[:at],
            data[at:],
            data[:at] + data[at + length :],
            data[:at] + rng.randbytes(length) + data[at + length :],
            data[:at] + bytes(length) + data[at + length :],
            data[:at] + rng.choice([b'"', b",", b"\n", b";", b"\r", b"\t"]) + data[at:],
        ]
    )


@pytest.mark.parametrize("seed", range(16))
def test_damage_never_raises_anything_else(samples, seed):
    rng = random.Random(seed)
    for path in sorted(samples.iterdir()):
        # A text file can lose a whole row, or a digit, and still be a sound table.
        with suppress(InputError):
            book = read_gradebook(damaged(path.read_bytes(), rng))
            assert book.scores.shape == (len(set(book.student_keys)), len(book.items))
            assert np.array_equal(book.blanks > 0, ~np.isfinite(book.scores))


def wide(students, items):
    headings = ",".join(f"q{item}" for item in range(items))
    return (headings + "\n" + (",".join("1" * items) + "\n") * students).encode()


@pytest.mark.parametrize(
    ("limit", "value", "fits", "too_much", "named"),
    [
        ("MAX_STUDENTS", 30, wide(30, 2), wide(31, 2), "31 students"),
        ("MAX_ITEMS", 30, wide(2, 30), wide(2, 31), "31 items"),
        ("MAX_CELLS", 100, wide(10, 10), wide(11, 10), "110 cells"),
        ("MAX_FILE_BYTES", 14, wide(2, 2), wide(3, 2), "over the limit"),
        (
            "MAX_LONG_ROWS",
            3,
            b"user_id,problem_id,correct\n" + b"1,5,1\n" * 3,
            b"user_id,problem_id,correct\n" + b"1,5,1\n" * 4,
            "4 rows",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_exact(monkeypatch, limit, value, fits, too_much, named):
    monkeypatch.setattr(limits, limit, value)
    assert read_gradebook(fits).scores.size
    with pytest.raises(InputError, match=named):
        read_gradebook(too_much)


@pytest.mark.parametrize(
    ("make", "spared", "named"),
    [
        (lambda: wide(250_000, 2), "core.gradebook.wide.Cells", "200,000"),
        (lambda: wide(2, 6_000), "core.gradebook.wide.Cells", "5,000"),
        (lambda: wide(1, 30_000), "pyarrow.csv.read_csv", "5,000"),
        (lambda: wide(5_100_000, 2), "pyarrow.csv.read_csv", "5,000,000"),
        (
            lambda: (
                b"user_id,problem_id,correct\n" + b"".join(b"%d,%d,1\n" % (n, n % 4000) for n in range(7000))
            ),
            "core.gradebook.long._pivot",
            "25,000,000",
        ),
    ],
)
def test_limits_are_met_before_the_memory_is_spent(monkeypatch, make, spared, named):
    monkeypatch.setattr(spared, None)
    with pytest.raises(InputError, match=f"limit is {named}"):
        read_gradebook(make())


def test_a_large_file_is_refused_unread(tmp_path):
    path = tmp_path / "large.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="200 MB"):
        read_gradebook(path)


def test_a_stray_cell_in_the_far_corner_of_a_workbook():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Name")
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="stray cell"):
        read_gradebook(data.getvalue())


def test_a_workbook_that_unpacks_too_far(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(1_000_001))
    with pytest.raises(InputError, match="unpacks to more"):
        read_gradebook(data.getvalue())


def test_an_ods_cell_repeated_past_the_limit(samples, monkeypatch):
    cell = (
        b'<table:table-cell table:number-columns-repeated="4000" office:value-type="float" office:value="1"/>'
    )
    row = b'<table:table-row table:number-rows-repeated="20000">' + cell + b"</table:table-row>"
    data = io.BytesIO()
    with zipfile.ZipFile(samples / "moodle_grades_es.ods") as sample, zipfile.ZipFile(data, "w") as archive:
        for name in sample.namelist():
            archive.writestr(name, sample.read(name).replace(b"</table:table>", row + b"</table:table>"))
    monkeypatch.setattr("core.gradebook.spreadsheets.CalamineWorkbook", None)
    with pytest.raises(InputError, match="limit is 25,000,000"):
        read_gradebook(data.getvalue())
