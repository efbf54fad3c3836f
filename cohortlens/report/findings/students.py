"""Students worth a conversation."""

from collections import Counter

import numpy as np

from cohortlens.report.conversations import note_columns
from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from components.bars import bar_chart
from components.tables import Column, item_heading
from core.classroom.conversations import KINDS, Conversations
from core.gradebook.model import Gradebook
from core.gradebook.preparation import filter_rows

_MOST_LINES, _MOST_ITEMS = 6, 300
_NOBODY = "This looks for students who differ from their class by more than chance, not for low marks."
_METHOD = (
    "Each student's missing work, trend and evenness were tested against the class's, allowing for the "
    "number of students."
)


def find(source: Source, result: Conversations) -> Finding:
    explanation = "The marks cannot say why, and only you know what lies behind them."
    if not result.notes:
        return Finding(result.headline, _NOBODY, _METHOD)
    headline, tally = result.headline, Counter(note.kind for note in result.notes)
    if source.nameless:
        if len({note.row for note in result.notes}) < SMALLEST_GROUP:
            headline = f"Fewer than {SMALLEST_GROUP} students may be worth a conversation."
        return Finding(headline, explanation, _METHOD)

    counts = [tally[kind] for kind in result.looked_for]
    names, texts = [KINDS[kind] for kind in result.looked_for], [f"{count:,}" for count in counts]
    # The most pressing of each kind come first.
    turns = [note for kind in tally for note in enumerate(each for each in result.notes if each.kind == kind)]
    first = [note for _, note in sorted(turns, key=lambda turn: turn[0])[:_MOST_LINES]]
    if is_cut := len(first) < len(result.notes):
        explanation += f" These are the first {len(first)}, and the report lists all."
    return Finding(
        headline,
        explanation,
        _METHOD,
        bar_chart(names, counts, texts, "Students", "Sign", max(counts)) if is_cut else None,
        [(source.student(note.row), note.reason) for note in first],
        tables=lambda: {"Conversations": note_columns(source.book, result)},
        details={"See their marks": _marks(source.book, result, [note.row for note in first])},
    )


def _marks(book: Gradebook, result: Conversations, rows: list[int]) -> list[Column]:
    """A row an item, with the class's average beside these students' marks."""
    scores = book.scores[filter_rows(book, result.recipe.options["where"]), :_MOST_ITEMS]
    marked = (scores == scores).sum(axis=0)
    return [
        Column("Item", [item_heading(item) for item in book.items[:_MOST_ITEMS]]),
        *(Column(book.students[row], book.scores[row], book.blanks[row]) for row in dict.fromkeys(rows)),
        Column("Class average", (np.nansum(scores, axis=0) / np.where(marked, marked, np.nan)).round(1)),
    ]
