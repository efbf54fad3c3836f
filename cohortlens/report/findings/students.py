"""Students worth a conversation."""

from collections import Counter

from cohortlens.report.conversations import note_columns
from cohortlens.report.findings.finding import SMALLEST_GROUP, Finding, Source
from components.bars import bar_chart
from core.classroom.conversations import KINDS, Conversations

_MOST_LINES = 6
_METHOD = (
    "Each student's missing work, trend and evenness were tested against the class's, allowing for the "
    "number of students."
)


def find(source: Source, result: Conversations) -> Finding:
    explanation = "The marks cannot say why, and only you know what lies behind them."
    if not result.notes:
        return Finding(
            result.headline, "A student is named only where chance is an unlikely reason.", _METHOD
        )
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
    if len(first) < len(result.notes):
        explanation += f" These are the first {len(first)}, and the report lists all."
    return Finding(
        headline,
        explanation,
        _METHOD,
        bar_chart(names, counts, texts, "Students", "Sign", max(*counts, 5)),
        [(source.book.students[note.row], note.reason) for note in first],
        tables=lambda: {"Conversations": note_columns(source.book, result)},
    )
