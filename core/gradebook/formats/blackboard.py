"""Blackboard Original and Ultra: the Grade Center download and a test's results."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.gradebook.declaration import TOTAL, Format, RowRule, Rule
from core.gradebook.parallel import each
from core.gradebook.sheet import Sheet
from core.gradebook.sizes import check_sheet_size
from core.gradebook.table import Table
from core.gradebook.text import tidy_all


def _column(points: str) -> str:
    return rf"(?P<name>.*?) ?\[(?:Total )?Pts: ?{points}\](?: ?\|(?P<id>\d+))?"


_MAXIMUM = r"(?P<max>\d[\d.,]*)"
_PREVIEW_USER = RowRule(r"Username|Last Name", r"_previewuser$", "Blackboard's preview user")

GRADE_CENTER = Format(
    "Blackboard grades",
    signature=(_column(r".*"),),
    columns=(
        Rule(_column(r"up to .*"), "total", TOTAL),
        Rule(_column(r"[\d.,]+ Text"), "ignored", "A text column"),
        Rule(_column(r"[\d.,]+ Percentage"), "item", maximum=100),
        Rule(_column(rf"{_MAXIMUM}(?: .*)?"), "item"),
        Rule(r"Availability|Child Course ID", "attribute"),
    ),
    rows=(_PREVIEW_USER,),
)

_PER_QUESTION = ("Question ID", "Question", "Answer", "Possible Points", "Auto Score", "Manual Score")


def _same(text: str, size: int) -> pa.ChunkedArray:
    return pa.chunked_array([pa.repeat(text, size)])


def _score(manual: pa.ChunkedArray, automatic: pa.ChunkedArray) -> pa.ChunkedArray:
    manual = pc.utf8_trim_whitespace(manual)
    return pc.if_else(pc.equal(manual, ""), automatic, manual)


def _a_row_a_question(table: Table) -> Table:
    """Stack the questions, since a test in random order puts a different one in each student's column."""
    numbers = [table.headings[index][len("Auto Score") :] for index in table.find(r"Auto Score( \d+)?")]
    size = len(table.rows)
    check_sheet_size(size * len(numbers), len(_PER_QUESTION))

    def parts_of(heading: str) -> list[pa.ChunkedArray]:
        found = [table.find(heading + number) for number in numbers]
        return [table.column(at[0]) if at else _same("", size) for at in found]

    order = np.arange(size * len(numbers), dtype=np.int32).reshape(len(numbers), size).T.ravel()

    def stacked(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], pa.string()).take(order)

    of_questions = set(table.find(rf"({'|'.join(_PER_QUESTION)})( \d+)?"))
    shared = [index for index in range(len(table.headings)) if index not in of_questions]
    questions = parts_of("Question")
    # Questions that read alike are told apart by their place, provided that it is the same for everyone.
    fixed = all(len(set(tidy_all(part.unique().to_pylist())) - {""}) <= 1 for part in questions)
    places = [_same(f"Question{number}" if fixed else "", size) for number in numbers]
    scores = list(map(_score, parts_of("Manual Score"), parts_of("Auto Score"), strict=True))
    repeated = ([table.column(index)] * len(numbers) for index in shared)
    columns = each(stacked, [*repeated, questions, places, parts_of("Possible Points"), scores], len(order))
    headings = [table.headings[index] for index in shared] + ["Question", "Place", "Possible Points", "Score"]
    sheet = Sheet(table.sheet.name, tuple(columns), table.sheet.separator)
    rows = np.arange(size * len(numbers))
    return replace(
        table,
        sheet=sheet,
        headings=headings,
        topics=[""] * len(headings),
        rows=rows,
        top=sheet.rows(rows[:40]),
        file_rows=np.repeat(table.rows, len(numbers)),
    )


TEST_RESULTS = Format(
    "Blackboard test results",
    signature=(r"Auto Score( 1)?", r"Possible Points( 1)?"),
    columns=(
        Rule("Question", "item_name"),
        Rule("Place", "item_id"),
        Rule("Possible Points", "maximum"),
        Rule("Score", "mark", "The manual score, or else the automatic one"),
    ),
    rows=(_PREVIEW_USER,),
    layout="long",
    prepare=_a_row_a_question,
)
