"""Every sample export reads as `expected.json` says, directly and from its stored form."""

import json
from pathlib import Path

import numpy as np
import pytest

from core.gradebook.reading import interpret, read_gradebook
from core.gradebook.workbook import Workbook

SAMPLES = Path(__file__).parents[2] / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_reads_as_expected(name):
    book, expected = read_gradebook(SAMPLES / name), EXPECTED[name]
    assert book.scores.shape == (expected["students"], expected["items"])
    assert np.isnan(book.scores).sum() == expected["missing"]
    assert np.nansum(book.scores) == pytest.approx(expected["sum"], abs=0.001)
    assert book.to_dict()["max_points"] == (expected["max_points"] or [None] * expected["items"])
    assert (book.students[0], book.items[0].name) == (expected["first_student"], expected["first_item"])
    assert book.cautions == ()


@pytest.mark.parametrize("name", EXPECTED)
def test_sample_is_whole_and_consistent(name):
    book = read_gradebook(SAMPLES / name)
    assert len(set(book.student_keys)) == len(book.students)
    assert len({item.key for item in book.items}) == len(book.items)
    assert np.array_equal(book.blanks > 0, np.isnan(book.scores))
    assert book.scores.flags.c_contiguous
    assert all(len(values) == len(book.students) for values in (book.identifiers | book.attributes).values())
    assert all(column.reason for column in book.reading.columns)


@pytest.mark.parametrize("name", EXPECTED)
def test_stored_form_reads_the_same(name):
    stored = Workbook.open((SAMPLES / name).read_bytes()).dump()
    assert interpret(Workbook.load(stored)).to_dict() == read_gradebook(SAMPLES / name).to_dict()
