"""Reteach lists: by topic, and by what each student needs."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.blocks.wording import list_columns, needs_text, score_texts, topic_sentence
from components.controls import Part, small_table
from components.names import some_students
from core.arrays import Ints
from core.coclustering.reteach_result import Reteach
from core.gradebook.model import Gradebook, counted, shortened

_MOST_LINES = 2_000  # of all lists together
_MOST_LISTS = 40
_MOST_ITEM_LISTS = 12  # any more would bury the card on which items are put into topics
_MOST_COMBINATIONS, _LARGEST_COMBINATIONS = 35, 12
_MOST_NAMES, _FEW_NAMES, _LARGE_CLASS = 60, 8, 200
_MOST_CELLS = 4_000


def topic_lists(book: Gradebook, result: Reteach) -> list[Component]:
    """A list for each topic, the most needed first. `book` may have its names hidden."""
    shown = result.by_need[: _MOST_ITEM_LISTS if result.origin == "items" else _MOST_LISTS]
    lists = [_topic_list(book, result, topic, _MOST_LINES // len(shown)) for topic in shown]
    if rest := len(result.topics) - len(shown):
        lists.append(html.P(f"The download has {counted(rest, 'more list')}.", className="sentence"))
    return lists


def _topic_list(book: Gradebook, result: Reteach, topic: int, most: int) -> Component:
    places = result.listed(topic)
    badge = [html.Span("Whole class", className="badge")] * bool(result.whole_class[topic])
    content: list[Any] = [
        html.H3([result.topics[topic].name, *badge]),
        html.P(topic_sentence(result, topic), className="sentence"),
    ]
    if len(places):
        columns = list_columns(book, result, topic, places[:most])
        rows = list(zip(*(column.values for column in columns), strict=True))
        content.append(Part("LongList", head=[column.heading for column in columns], body=rows))
    if len(places) > most:
        content.append(html.P(f"These are the lowest {most:,}. The download lists all.", className="fine"))
    unmarked = np.flatnonzero(result.possible[:, topic] == 0)
    if 0 < len(unmarked) < len(result.rows):
        content.append(html.P(f"No marks yet: {_names(book, result, unmarked, 12)}", className="fine"))
    return html.Div(content, className="topic-list")


def by_combination(book: Gradebook, result: Reteach) -> Component:
    """Each student once, with those who need the same topics."""
    marked = np.flatnonzero(result.possible.any(axis=1))
    packed = np.packbits(result.needs[marked], axis=1)
    _, firsts, kinds, sizes = np.unique(
        np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel(),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    lengths = result.needs[marked[firsts]].sum(axis=1)
    order = np.lexsort((-sizes, lengths))
    # Every "only" stays. Past a school class's worth of other combinations, the largest shared ones do.
    several = sorted(np.flatnonzero(lengths > 1).tolist(), key=lambda kind: -sizes[kind])
    shared = sum(sizes[kind] > 1 for kind in several[:_LARGEST_COMBINATIONS])
    kept = len(several) if len(several) <= _MOST_COMBINATIONS else shared
    rest = [*several[kept:], *np.flatnonzero(lengths == 1)[_MOST_LISTS:].tolist()]
    rows = []
    for kind in order[~np.isin(order, rest)].tolist():
        text = shortened(needs_text(result, result.needs[marked[firsts[kind]]]), 160)
        if lengths[kind] == len(result.topics) > 2:
            text = f"Every {result.noun}"
        rows.append((f"Only {text}" if lengths[kind] == 1 else text or "Nothing", marked[kinds == kind]))
    rows.append(("Other combinations" if kept else f"Several {result.noun}s", marked[np.isin(kinds, rest)]))
    rows.append(("No marks yet", np.flatnonzero(~result.possible.any(axis=1))))
    most = _FEW_NAMES if len(result.rows) > _LARGE_CLASS else _MOST_NAMES
    body = [[text, f"{len(who):,}", _names(book, result, who, most)] for text, who in rows if len(who)]
    return small_table(["Needs again", "Students", "Who"], body)


def students_by_topics(book: Gradebook, result: Reteach) -> list[Component]:
    """Every student's points in every topic, as far as a page can hold them."""
    topics = range(min(len(result.topics), _MOST_LISTS))
    places = np.arange(min(len(result.rows), _MOST_CELLS // len(topics), 500))

    def cells(topic: int) -> list[str]:
        marked, texts = places[result.possible[places, topic] > 0], ["–"] * len(places)
        for place, points, share in zip(marked.tolist(), *score_texts(result, topic, marked), strict=True):
            texts[place] = f"{'▼ ' if result.needs[place, topic] else ''}{points} ({share})"
        return texts

    names = [book.students[row] for row in result.rows[places].tolist()]
    # By name, or hidden names would stand in the order of the class list.
    body = sorted(zip(names, *map(cells, topics), strict=True))
    cut = len(places) < len(result.rows) or len(topics) < len(result.topics)
    key = f"▼ is below {result.mark}, and – is no marks yet." + " The download has the whole table." * cut
    head = ["Student", *(shortened(result.topics[topic].name, 40) for topic in topics)]
    return [html.P(key, className="sentence"), small_table(head, body)]


def _names(book: Gradebook, result: Reteach, places: Ints, most: int) -> str:
    return some_students(book, result.rows[places].tolist(), most)
