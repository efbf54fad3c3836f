"""Gradebooks from DataFrames and arrays."""

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.gradebook.frames import from_frame


def test_every_numeric_column_is_an_item():
    columns = {"id": [7, 8], "Total": [1.5, np.nan], "done": [True, None], "set": ["A", None]}
    book = from_frame(pd.DataFrame(columns, index=["Ann", "Ann"]))
    assert [(item.name, item.kind) for item in book.items] == [
        ("id", "marks"),
        ("Total", "marks"),
        ("done", "binary"),
    ]
    assert book.to_dict()["scores"] == [[7, 1.5, 1], [8, None, None]]
    assert book.blanks.tolist() == [[0, 0, 0], [0, 1, 1]]
    assert (book.students, book.student_keys) == (("Ann", "Ann"), ("Ann", "Ann #2"))
    assert book.attributes == {"set": ("A", "")}


def test_an_array_is_copied_and_numbered():
    array = np.zeros((40, 2), order="F")
    array[-1, 1] = 2
    book = from_frame(array)
    assert [item.kind for item in book.items] == ["binary", "marks"]
    assert (book.students[0], book.scores.flags.c_contiguous) == ("1", True)
    assert not np.shares_memory(book.scores, array)


def test_select_keeps_every_column_in_step():
    book = from_frame(pd.DataFrame({"q": [1, 2, np.nan], "set": list("xyz")}, index=list("abc"))).select(
        [2, 0]
    )
    assert (book.students, book.attributes["set"], book.blanks.tolist()) == (
        ("c", "a"),
        ("z", "x"),
        [[1], [0]],
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame({"q": [1, np.inf]}), "“q” is infinite in row 2"),
        (pd.DataFrame({"q": ["a", "b"]}), "no numeric column"),
        (np.empty((0, 2)), "no rows"),
        (np.arange(3), "must be a table"),
        (np.array([["a"]]), "does not hold numbers"),
        (np.empty((1, 5001)), "limit is 5,000"),
    ],
)
def test_bad_tables(table, cause):
    with pytest.raises(InputError, match=cause):
        from_frame(table)
