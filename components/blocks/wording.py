"""Reteach lists in words, for the page, the terminal and files alike."""

import math
from functools import cache

import numpy as np

from components.tables import Column, number
from core.arrays import Ints, Mask
from core.coclustering.reteach_result import Reteach
from core.gradebook.model import Gradebook, counted

ORIGINS = {
    "given": "The topics are your own.",
    "categories": "The topics are the file's categories.",
    "suggested": "The topics were found in the marks.",
    "names": "The topics are taken from the items' names.",
    "items": "No topics are set, so each item has its own list.",
}


def topic_sentence(result: Reteach, topic: int) -> str:
    """How the class stands in one topic."""
    assessed, needing = int(result.assessed[topic]), int(result.needing[topic])
    if not assessed:
        return "No marks yet."
    average = np.nanmean(result.shares[:, topic])
    text = f"{needing:,} of {assessed:,} below {result.mark}. Class average {average:.0%}."
    if unmarked := len(result.rows) - assessed:
        text += f" No marks for {counted(unmarked, 'student')}."
    return text


def needs_text(result: Reteach, needs: Mask) -> str:
    """The topics of one row of `needs`."""
    return "; ".join(result.topics[topic].name for topic in needs.nonzero()[0].tolist())


def share_text(share: float, mastery: float, needed: bool) -> str:
    """69.6% is not rounded up to a mastery mark of 70% that it misses."""
    if needed and round(100 * share) >= round(100 * mastery, 6):
        return f"{math.floor(1000 * share) / 10:g}%"
    return f"{100 * share:.0f}%"


def score_texts(result: Reteach, topic: int, places: Ints) -> tuple[list[str], list[str]]:
    """Of students with marks in a topic: in the teacher's own points, and in percent."""
    earned, possible, shares, needs = (
        table[places, topic].tolist()
        for table in (result.earned, result.possible, result.shares, result.needs)
    )
    points = cache(lambda value: number(value, 2))
    return (
        [f"{points(own)} / {points(most)}" for own, most in zip(earned, possible, strict=True)],
        [share_text(share, result.mastery, needed) for share, needed in zip(shares, needs, strict=True)],
    )


def list_columns(book: Gradebook, result: Reteach, topic: int, places: Ints) -> list[Column]:
    """These students of a topic's list, with notes if there are any. `book` may have its names hidden."""
    items = len(result.topics[topic].items)

    @cache
    def note(only: bool, marked: int, doubtful: bool) -> str:
        notes = {
            f"only this {result.noun}": only and len(result.topics) > 1,
            f"{marked} of {items} marked": marked < items,
            "missing work?": doubtful,
        }
        return ", ".join(text for text, applies in notes.items() if applies)

    facts = result.needs_one[places], result.marked[places, topic], result.doubtful[places]
    notes = list(map(note, *(each.tolist() for each in facts), strict=True))
    points, shares = score_texts(result, topic, places)
    return [
        Column("Student", [book.students[row] for row in result.rows[places].tolist()]),
        Column("Points", points),
        Column("Score", shares),
        *[Column("Note", notes)] * any(notes),
    ]
