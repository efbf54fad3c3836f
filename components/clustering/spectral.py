"""The eigengaps and the embedding of a spectral clustering."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.view import View
from components.curves import line_over_k, over_k
from components.tables import Column, number
from components.theme import ACCENT, axis, colour, figure, literal, shape
from core.arrays import Floats, Ints
from core.clustering.result import Clustering
from core.sampling import sample_rows

_MOST_POINTS = 1_500
_MOST_IN_LEGEND = 12
_NUDGE = 0.012  # of the picture's width


def cards(view: View) -> list[Component]:
    gaps = eigengap_chart(view.exploration.result, view.exploration.solution.k)
    both = [
        chart_card("embedding", "Embedding", chart=embedding_chart(view)),
        chart_card("eigengaps", "Eigengaps", chart=gaps),
    ]
    return [html.Div(both, className="curves")]


def sheets(view: View) -> dict[str, list[Column]]:
    shared, rows = view.exploration.result.shared, view.exploration.prepared.rows
    across, up = shared["embedding"].round(5).T
    return {
        "Eigenvalues": [
            Column("k", np.arange(1, len(shared["eigenvalues"]) + 1)),
            Column("Eigenvalue", shared["eigenvalues"]),
        ],
        "Embedding": [
            Column("Student", view.book.students).at(rows),
            Column("Across", across),
            Column("Up", up),
        ],
    }


def eigengap_chart(result: Clustering, k: int) -> Chart | None:
    """For each k, how many times the graph's next eigenvalue exceeds the k-th."""
    facts = {each.k: each.facts for each in result.solutions}
    gaps = {each: fact["eigengap"] for each, fact in facts.items() if fact["eigengap"]}
    if not gaps:
        return None
    sentence = (
        "How many times harder it is to cut the links between alike students into one more cluster. Higher "
        f"is better: it prefers {max(gaps, key=gaps.__getitem__)}."
    )
    if (pieces := facts[k]["pieces"]) > 1:
        sentence += f" The class falls into {pieces:,} parts with no link between them."
    body = [
        [each, *(number(fact[name], 3) for name in ("eigenvalue", "eigengap", "normalised_cut"))]
        for each, fact in facts.items()
    ]
    line = line_over_k("Eigengap", list(gaps), list(gaps.values()), ACCENT)
    up = axis("Next eigenvalue over this one", type="log", dtick="D2", tickformat="~g", ticksuffix="×")
    head = ["k", "Eigenvalue", "Eigengap", "Normalised cut"]
    return Chart(over_k([line], list(facts), k, up), sentence, head, body, height=320)


def embedding_chart(view: View) -> Chart:
    """The students on the graph's first two eigenvectors that are not constant."""
    exploration = view.exploration
    points, labels = exploration.result.shared["embedding"], exploration.labels
    drawn = sample_rows(len(points), _MOST_POINTS)
    # A part of the graph is a single point on these axes.
    nudged = points + np.random.default_rng(0).normal(0, _NUDGE, points.shape) * (
        np.ptp(points, axis=0) + 1e-9
    )
    traces = [_students(view, nudged, drawn[labels[drawn] == at], at) for at in range(len(view.names))]
    sentence = (
        "Students are placed by their links rather than their marks: those joined by many short paths lie "
        "close. Points are nudged so as not to hide each other."
    )
    if len(drawn) < len(points):
        sentence += f" A random {len(drawn):,} of the {len(points):,} students are drawn."
    body = [
        [name, size, *(number(value, 2) for value in points[labels == at].mean(axis=0))]
        for at, (name, size) in enumerate(zip(view.names, exploration.solution.sizes, strict=True))
    ]
    across, up = (
        axis(f"{nth} direction", showticklabels=False, showgrid=False) for nth in ("First", "Second")
    )
    shown = figure(traces, xaxis=across, yaxis=up, showlegend=len(traces) <= _MOST_IN_LEGEND)
    return Chart(
        shown, sentence, [exploration.noun, "Students", "Mean, across", "Mean, up"], body, height=320
    )


def _students(view: View, points: Floats, members: Ints, cluster: int) -> dict[str, Any]:
    rows, name = view.exploration.prepared.rows[members].tolist(), literal(view.names[cluster], 24)
    across, up = points[members].round(4).T.tolist()
    ink = colour(cluster, 0.8 if view.cluster in (None, cluster) else 0.2)
    return {
        "name": name,
        "x": across,
        "y": up,
        "mode": "markers",
        "marker": {"color": ink, "symbol": shape(cluster), "size": 9 if len(points) <= 100 else 6},
        "hovertext": [f"{literal(view.book.students[row])}<br>{name}" for row in rows],
        "hoverinfo": "text",
        "customdata": [["student", {"row": row}] for row in rows],
    }
