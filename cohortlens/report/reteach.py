"""Reteach lists as tables and as text."""

import sys
from pathlib import Path
from typing import Any

import numpy as np

from cohortlens.report.framing import framed
from cohortlens.report.presenting import Presentation, about
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.text import text_table
from components.blocks.wording import ORIGINS, list_columns, needs_text, topic_sentence
from components.set_aside_table import set_aside_columns
from components.tables import Column
from core.coclustering.reteach_result import Reteach
from core.coclustering.topic_table import LARGEST_TOPIC_FILE, read_topics, summary_of
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.gradebook.text import quoted

_MOST_LISTED = 200
_MOST_ROWS = 1_000_000  # of a worksheet


def present(book: Gradebook, result: Reteach) -> Presentation:
    return Presentation(lambda: as_text(book, result), lambda: sheets(book, result))


def with_topic_file(book: Gradebook, options: dict[str, Any]) -> dict[str, Any]:
    """The command line's options, with `--topics skills.csv` read. What did not match goes to stderr."""
    given = options.get("topics", ())
    if len(given) != 1 or "=" in given[0]:
        return options
    try:
        with Path(given[0]).open("rb") as file:
            table = read_topics(file.read(LARGEST_TOPIC_FILE + 1), book)
    except OSError as error:
        raise InputError(
            f"“{given[0]}” cannot be opened: {error.strerror}. Name a file of topics, or write a topic as in "
            "Algebra=Q1,Q2."
        ) from None
    if table.notes:
        print(summary_of(table), file=sys.stderr)
    return options | {"topics": table.topics}


def sheets(book: Gradebook, result: Reteach) -> Sheets:
    """A row a student, then the lists one below the other, then the topics."""
    by_topic = []
    for at, topic in enumerate(result.topics):
        marked = np.where(result.possible[:, at] > 0, 1, np.nan)
        by_topic += [
            Column(f"{topic.name} %", (100 * result.shares[:, at]).round(2)),
            Column(f"{topic.name} points", marked * result.earned[:, at]),
            Column(f"{topic.name} out of", marked * result.possible[:, at]),
        ]
    texts = [Column(*entry) for table in (book.attributes, book.identifiers) for entry in table.items()]
    each = _MOST_ROWS // len(result.topics)
    lists = [(at, result.listed(at)[:each]) for at in result.by_need]
    topics = np.concatenate([np.full(len(places), at) for at, places in lists])
    places = np.concatenate([places for _, places in lists])
    names = np.array([topic.name for topic in result.topics], dtype=object)
    found = {"Finding": result.headline, "Mastery mark": result.mark, "Topics": ORIGINS[result.origin]}
    return {
        "Students": [
            Column("Student", result.students),
            Column(f"Needs again (below {result.mark})", [needs_text(result, row) for row in result.needs]),
            *by_topic,
            *(column.at(result.rows) for column in texts),
        ],
        "Reteach lists": [
            Column("Topic", names[topics]),
            Column("Student", result.students).at(places),
            Column("Points", result.earned[places, topics]),
            Column("Out of", result.possible[places, topics]),
            Column("%", (100 * result.shares[places, topics]).round(2)),
            Column("Only this topic", np.where(result.needs_one[places], "yes", "").astype(object)),
        ],
        "Topics": [
            Column("Topic", names),
            Column(f"Below {result.mark}", result.needing),
            Column("With marks", result.assessed),
            Column("Items", ["; ".join(topic.items) for topic in result.topics]),
        ],
        "Set aside": set_aside_columns(book, result.set_aside),
        "About": about(book, result, found),
    }


def as_text(book: Gradebook, result: Reteach) -> str:
    """For the terminal."""
    parts = [f"{result.headline}\n{result.explanation} {ORIGINS[result.origin]}"]
    for at in result.by_need:
        topic, places = result.topics[at], result.listed(at)
        lines = [f"{topic.name}: {topic_sentence(result, at)}", f"Items: {quoted(list(topic.items), 10)}"]
        if len(places):
            lines.append(text_table(list_columns(book, result, at, places[:_MOST_LISTED])))
        if len(places) > _MOST_LISTED:
            lines.append(f"… and {len(places) - _MOST_LISTED:,} more, which -o writes to a file")
        parts.append("\n".join(lines))
    if result.suggestion:
        names = {item.key: item.name for item in book.items}
        topics = result.suggestion.topics.items()
        lines = [f"  {name}: {quoted([names[key] for key in keys], 20)}" for name, keys in topics]
        parts.append("\n".join([f"Topics from the marks. {result.suggestion.reason}", *lines]))
    return framed(book, result, result.set_aside, *parts)
