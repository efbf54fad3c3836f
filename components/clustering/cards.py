"""A card for each cluster, and one for the selected student."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.clustering.view import View
from components.controls import (
    action,
    button,
    editable_name,
    hidden_from_readers,
    named,
    pressed,
    small_table,
)
from components.names import some_students
from components.tables import item_heading, mark_columns, mean_text, percent
from components.theme import colour, glyph
from core.clustering.result import BORDERLINE
from core.gradebook.model import counted

_MOST_NAMES = 12
_MOST_BORDERLINE = 4
# Hennig's (2007) marks for a cluster's mean Jaccard overlap under resampling.
_STABILITY_WORDS = ((0.85, "Very stable"), (0.75, "Stable"), (0.6, "Fairly unstable"), (0.0, "Unstable"))


def cluster_cards(view: View) -> list[Component]:
    """Each with its name to edit, its description and its members."""
    return [_cluster_card(view, cluster) for cluster in range(len(view.names))]


def student_card(view: View) -> Component | None:
    """A student's marks against their cluster's, how firmly they belong, and their blanks."""
    if (student := view.student) is None:
        return None
    exploration, book, derived = view.exploration, view.book, view.exploration.book
    profiles, label = exploration.profiles, int(exploration.solution.labels[student])
    places = {column: place for place, column in enumerate(exploration.prepared.columns.tolist())}
    means = [profiles.means[label]] * (label >= 0) + [profiles.class_means]
    body = [
        [item_heading(item), marks.cell(student)]
        + [mean_text(item, row[places[column]]) if column in places else "not used" for row in means]
        for column, (item, marks) in enumerate(zip(derived.items, mark_columns(derived), strict=True))
        if column in places or len(derived.items) == len(book.items)
    ]
    blanks = int(np.isnan(book.scores[student]).sum())
    close = button("Close", **action("student"))
    return html.Aside(
        [
            html.Div([html.H2(book.students[student]), close], className="card-head"),
            html.P([_glyph(label), html.Strong(view.name_of(student))]),
            html.P(
                f"{_belonging(view, student)} {counted(blanks, 'blank') if blanks else 'No blanks'}.".strip(),
                className="sentence",
            ),
            small_table(["Item", "Mark", *[exploration.noun] * (label >= 0), "Class"], body),
        ],
        className="card student-card",
        **named("Selected student"),
    )


def roster_sentence(view: View) -> list[Any]:
    """Who is listed."""
    if view.cluster is None:
        return ["Click a student, or press Space on one, to see their card."]
    return [
        f"Only {view.names[view.cluster]} is listed. ",
        button("Show everyone", "subtle", **action("cluster")),
    ]


def _cluster_card(view: View, cluster: int) -> Component:
    exploration = view.exploration
    solution, key, chosen = exploration.solution, exploration.cluster_keys[cluster], view.cluster == cluster
    default = exploration.default_names[cluster]
    name = editable_name(
        key, view.names[cluster], f"Name of {default.lower()}", action("rename", cluster=key)
    )
    members = button(
        counted(solution.sizes[cluster], "student"),
        "filled" if chosen else "default",
        **pressed(chosen),
        **action("cluster", key=None if chosen else key),
    )
    rows = np.flatnonzero(solution.labels == cluster)
    lines = [html.P(exploration.profiles.descriptions[cluster])]
    if len(rows) <= _MOST_NAMES:
        lines.append(html.P(some_students(view.book, rows.tolist(), _MOST_NAMES), className="fine"))
    if solution.stability and view.firmness is not None:
        word = next(word for least, word in _STABILITY_WORDS if solution.stability[cluster] >= least)
        borderline = rows[view.firmness[rows] < BORDERLINE]
        text = f"{word}: {percent(solution.stability[cluster])} overlap in resampled classes."
        if len(borderline):
            few = len(borderline) <= _MOST_BORDERLINE
            who = some_students(view.book, borderline.tolist(), _MOST_BORDERLINE)
            text += f" Borderline: {who if few else counted(len(borderline), 'student')}."
        lines.append(html.P(text, className="fine"))
    return html.Div(
        [html.Div([_glyph(cluster), name, members], className="cluster-head"), *lines],
        className="cluster",
        style={"borderLeftColor": colour(cluster)},
        key=key,
    )


def _belonging(view: View, student: int) -> str:
    exploration = view.exploration
    solution, key = exploration.solution, view.book.student_keys[student]
    reasons = [
        f"{entry.reason}."
        for entry in exploration.result.set_aside
        if entry.what != "item" and entry.key == key
    ]
    if (
        solution.labels[student] >= 0
        and view.firmness is not None
        and (firmness := float(view.firmness[student])) >= 0
    ):
        word = "Borderline" if firmness < BORDERLINE else "Belongs firmly"
        reasons.append(f"{word}: stayed here in {percent(firmness)} of resampled classes.")
    if solution.memberships is not None and solution.labels[student] >= 0 and solution.k > 1:
        shares = solution.memberships[student]
        parts = [
            f"{percent(shares[at])} {view.names[at]}" for at in np.argsort(-shares)[:3] if shares[at] >= 0.05
        ]
        reasons.append(f"Membership: {', '.join(parts)}.")
    return " ".join(reasons)


def _glyph(cluster: int) -> Component:
    return html.Span(
        glyph(cluster), className="glyph", style={"color": colour(cluster)}, **hidden_from_readers()
    )
