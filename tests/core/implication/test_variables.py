import io

import numpy as np
import pytest

import core
from core.coclustering.source import full_marks
from core.implication.method import ImplicationOptions
from core.implication.variables import band_centres, encode

MARKS = b"Student,Essay /10,Test /20,Task /2\nAl,9,16,2\nBo,7,14,0\nCy,8,9,2\nDi,6,,0\nEd,11,6,2\n"


def columns(data=MARKS, **options):
    encoded = encode(core.read_gradebook(data), ImplicationOptions.parse(options))
    return {
        variable.name: column for variable, column in zip(encoded.variables, encoded.values.T, strict=True)
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {"pass_mark": 70},
            {"Essay": [1, 1, 1, 0, 1], "Test": [1, 1, 0, np.nan, 0], "Task": [1, 0, 1, 0, 1]},
        ),
        (
            {"marks": "graded"},
            {"Essay": np.array([9, 7, 8, 6, 11]) / 11, "Test": [0.8, 0.7, 0.45, np.nan, 0.3]},
        ),
        ({"marks": "ranks"}, {"Essay": [0.75, 0.25, 0.5, 0, 1], "Test": [1, 2 / 3, 1 / 3, np.nan, 0]}),
        ({"marks": "bands", "bands": 2}, {"Test.1": [0, 0, 1, np.nan, 1], "Task": [1, 0, 1, 0, 1]}),
        ({"marks": "fuzzy", "bands": 2}, {"Test.2": [1, 6.5 / 7.5, 1.5 / 7.5, np.nan, 0]}),
    ],
)
def test_marks_become_variables(options, expected):
    found = columns(**options)
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values)


def test_the_usual_pass_mark_suits_a_class_in_which_all_do_well():
    marks = np.clip(np.random.default_rng(0).normal(85, 5, (60, 5)), 0, 100).round()
    marks[0] = 100
    result = core.analyse(marks, "sia", checks=False)
    assert (result.pass_mark, len(result.variables)) == (85, 5)


def test_an_item_that_all_pass_is_set_aside_and_too_few_left_is_refused():
    result = core.analyse(core.read_gradebook(MARKS), "sia", pass_mark=50)
    assert [entry.reason for entry in result.set_aside] == ["Everyone reached the pass mark"]
    with pytest.raises(core.InputError, match="At 10%, too few do: move the pass mark"):
        core.analyse(core.read_gradebook(MARKS), "sia", pass_mark=10)


def test_a_chic_file_keeps_its_degrees_and_has_its_intervals_cut():
    data = b";a;b;m p;girl s\nw;0,3;1;4;1\nx;0,7;0;5;0\ny;0,3;1;12;1\nz;0,7;1;19;0\n"
    found = columns(data)
    assert list(found) == ["a", "b", "m.1", "m.2", "m.3"]
    assert found["a"].tolist() == [0.3, 0.7, 0.3, 0.7]
    result = core.analyse(core.read_gradebook(data), "sia", threshold=0.5, confidence=0)
    assert result.categories == ("girl",)
    assert not any(rule["premise"][0] == rule["conclusion"][0] for rule in result.to_dict()["rules"])


def test_each_category_of_an_item_is_a_variable():
    book = core.read_gradebook(MARKS)
    book = core.read_gradebook(MARKS, kinds={book.items[2].key: "categories"})
    assert core.analyse(book, "sia").to_dict()["variables"] == ["Essay", "Test", "Task = 0", "Task = 2"]


@pytest.mark.parametrize(
    ("marks", "centres"),
    [([1, 1, 1, 1, 1, 1, 9], [1, 9]), ([1, 2], [1, 2]), ([0, 1, 2, 10, 11, 30], [1, 10.5, 30])],
)
def test_bands_that_end_up_empty_are_dropped(marks, centres):
    assert band_centres(np.array(marks, float), 3).tolist() == centres


def test_too_many_variables_are_refused():
    with pytest.raises(core.InputError, match="at most 1,000 variables"):
        core.analyse(np.random.default_rng(0).random((9, 400)), "sia", marks="bands")


TWO_SCALES = b"""Name,Essay,Exam,Effort
Ann Lee,A,A,Always
Bo Ray,B,B,Never
Cy Fox,A,C,Often
Di Orr,B,D,Always
Ed Poe,B,F,Rarely
"""


def test_a_letter_is_the_same_share_on_every_item_whatever_other_scale_is_beside_it():
    book = core.read_gradebook(io.BytesIO(TWO_SCALES))
    essay, exam, effort = encode(book, ImplicationOptions(marks="graded", guards=False)).values[1]
    assert (essay, exam, effort) == (0.75, 0.75, 0)
    assert full_marks(book, np.arange(3))[0].tolist() == [4, 4, 5]
