"""Reteach lists in words, for the page, the terminal and files alike."""

import math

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


def share_text(result: Reteach, place: int, topic: int) -> str:
    """69.6% is not rounded up to a mastery mark of 70% that it misses."""
    hundredths = 100 * float(result.shares[place, topic])
    if result.needs[place, topic] and round(hundredths) >= round(100 * result.mastery, 6):
        return f"{math.floor(10 * hundredths) / 10:g}%"
    return f"{hundredths:.0f}%"


def points_text(result: Reteach, place: int, topic: int) -> str:
    """In the teacher's own points."""
    return f"{number(result.earned[place, topic], 2)} / {number(result.possible[place, topic], 2)}"


def list_columns(book: Gradebook, result: Reteach, topic: int, places: Ints) -> list[Column]:
    """These students of a topic's list. `book` may have its names hidden."""
    items, listed = len(result.topics[topic].items), places.tolist()

    def note(place: int) -> str:
        notes = {
            f"only this {result.noun}": result.needs_one[place] and len(result.topics) > 1,
            f"{result.marked[place, topic]} of {items} marked": result.marked[place, topic] < items,
            "missing work?": result.doubtful[place],
        }
        return ", ".join(text for text, applies in notes.items() if applies)

    return [
        Column("Student", [book.students[row] for row in result.rows[places].tolist()]),
        Column("Points", [points_text(result, place, topic) for place in listed]),
        Column("Score", [share_text(result, place, topic) for place in listed]),
        Column("Note", list(map(note, listed))),
    ]
