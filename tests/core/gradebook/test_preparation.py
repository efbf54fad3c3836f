from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, analyse
from core.gradebook.frames import from_frame
from core.gradebook.preparation import filter_rows, prepare
from core.options import Options


@pytest.fixture
def table():
    marks = pd.DataFrame(np.random.default_rng(0).uniform(3, 20, (30, 6)).round(), columns=list("ABCDEF"))
    marks.iloc[::4, 1] = np.nan
    return marks


@pytest.mark.parametrize("offset", [0, 1e9])
def test_z_scores_match_pandas_and_keep_blanks(table, offset):
    matrix = prepare(from_frame(table + offset), Options()).matrix
    np.testing.assert_allclose(matrix, (table - table.mean()) / table.std(), atol=1e-6)


def test_percent_uses_the_stated_maximum_and_says_where_there_is_none(table):
    book = from_frame(table)
    book = replace(book, items=(*[replace(item, max_points=25) for item in book.items[:5]], book.items[5]))
    prepared = prepare(book, Options(scale="percent"))
    percent = table / [25, 25, 25, 25, 25, table.F.max()] * 100
    np.testing.assert_allclose(prepared.matrix, percent - percent.mean())
    assert "no maximum for 1 item" in prepared.cautions[0]


def test_a_student_with_too_little_work_is_listed_and_sways_no_scale(table):
    table.iloc[2] = [500] + [np.nan] * 5
    prepared = prepare(from_frame(table), Options())
    (entry,) = prepared.set_aside
    assert (entry.what, entry.reason) == ("student", "Not enough work to place: 1 mark")
    assert prepared.centre[0] == pytest.approx(table.A.drop(2).mean())


def test_items_are_chosen_by_name_and_an_ambiguous_name_is_an_error(table):
    assert prepare(from_frame(table), Options(items=["E", "B"])).columns.tolist() == [1, 4]
    book = from_frame(table)
    book = replace(book, items=tuple(replace(item, name="Quiz") for item in book.items))
    with pytest.raises(InputError, match="Several items are called “Quiz”"):
        prepare(book, Options(items=["Quiz"]))
    with pytest.raises(InputError, match="no item “Z”"):
        prepare(book, Options(items=["Z"]))


def test_a_class_with_nothing_to_tell_apart_is_refused():
    with pytest.raises(InputError, match="No item tells the students apart"):
        prepare(from_frame(np.full((10, 3), 7.0)), Options())


@pytest.fixture
def book(table):
    return from_frame(table.assign(Section=["A", "B", "C=D"] * 10, Year=["7"] * 15 + ["8"] * 15))


def test_a_filter_takes_any_of_the_values_of_every_attribute(book):
    assert filter_rows(book, {"Section": ["A", "C=D"], "Year": ["7"]}).tolist() == [
        0,
        2,
        3,
        5,
        6,
        8,
        9,
        11,
        12,
        14,
    ]
    assert filter_rows(book, {"Section": []}).tolist() == list(range(30))


def test_students_outside_the_filter_are_neither_placed_nor_listed(book, table):
    result = analyse(book, "kmeans", k=2, where=["Section=C=D"], checks=False)
    alone = analyse(table.iloc[2::3], "kmeans", k=2, checks=False)
    assert result.solution().labels[2::3].tolist() == alone.solution().labels.tolist()
    assert (result.solution().labels == -1).sum() == 20
    assert not result.set_aside


@pytest.mark.parametrize(
    ("where", "message"),
    [({"Room": "1"}, "no attribute “Room”.*Section, Year"), ({"Year": "9"}, "“9” as “Year”.*“7” and “8”")],
)
def test_a_filter_that_cannot_be_met_names_the_choices(book, where, message):
    with pytest.raises(InputError, match=message):
        prepare(book, Options(where=where))
