"""Raw cells, and their stored form."""

import io
from pathlib import Path

import numpy as np
import pytest

from core.errors import InputError
from core.gradebook.reading import interpret, read_gradebook
from core.gradebook.workbook import Workbook

RAGGED = 'Title\nName;Quiz;\n" Zoë; Lee ";007,5\n\nBo Ray;4;'.encode()


def cells(workbook):
    (sheet,) = workbook.sheets
    return sheet.rows(np.arange(sheet.height))


def test_cells_are_kept_as_spelt_and_in_their_rows():
    expected = [
        ["Title", "", ""],
        ["Name", "Quiz", ""],
        [" Zoë; Lee ", "007,5", ""],
        [""] * 3,
        ["Bo Ray", "4", ""],
    ]
    assert cells(Workbook.open(RAGGED)) == expected


def test_version_1_stays_readable():
    workbook = Workbook.load(Path(__file__).with_name("stored_version_1.zip").read_bytes())
    assert cells(workbook) == cells(Workbook.open(RAGGED))
    assert interpret(workbook).scores.tolist() == [[7.5], [4]]


def test_a_damaged_stored_copy():
    with pytest.raises(InputError, match="stored copy"):
        Workbook.load(Workbook.open(RAGGED).dump()[:-30])


def test_paths_bytes_and_files_read_alike(samples):
    path = samples / "teams_grades.csv"
    for source in (str(path), path.read_bytes(), io.BytesIO(path.read_bytes())):
        assert read_gradebook(source).to_dict() == read_gradebook(path).to_dict()


@pytest.mark.parametrize(("title", "encoding"), [("", "utf-8"), ("Marks\n", "cp1252"), ("", "utf-16")])
def test_a_file_large_enough_for_threads(tmp_path, title, encoding):
    scores = np.random.default_rng(0).integers(0, 1000, (18_000, 12)) / 4
    names = [f"Given{n} Family" for n in range(len(scores) - 1)] + ["Zoë Müller"]
    remark = '"' + "Well done, truly.\n" * 10 + '"'
    rows = [
        f"{name},{remark},{','.join(map(str, row))}" for name, row in zip(names, scores.tolist(), strict=True)
    ]
    rows.insert(5000, "Average,," + ",".join(["125"] * 12))
    path = tmp_path / "large.csv"
    headings = "Name,Comment," + ",".join(f"Q{item}" for item in range(12))
    path.write_bytes((title + "\n".join([headings, *rows])).encode(encoding))
    book = read_gradebook(path)
    assert book.students == tuple(names)
    assert np.array_equal(book.scores, scores)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_at_the_end_of_a_large_file(encoding):
    (sheet,) = Workbook.open(("Name,Quiz\n" + "Ann Lee,4\n" * 80_000 + "Zoë Ray,5\n").encode(encoding)).sheets
    assert sheet.columns[0][-1].as_py() == "Zoë Ray"


def test_a_very_long_cell_is_no_damage():
    essay = "word " * 30_000
    assert cells(Workbook.open(f"Name,Essay\nAnn Lee,{essay}\n".encode()))[1] == ["Ann Lee", essay]


def test_spaces_are_skipped_before_a_quoted_cell_but_not_within_one():
    data = b'Name, "Quiz", "Note"\nAnn Lee, 4, "say, ""hi"""\n'
    assert cells(Workbook.open(data)) == [["Name", "Quiz", "Note"], ["Ann Lee", " 4", 'say, "hi"']]
