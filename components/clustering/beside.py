"""Several methods' curves and labels, side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from components.chart import Chart
from components.clustering.view import View
from components.curves import line_over_k, over_k
from components.tables import Column, number
from components.theme import axis, colour, figure, literal
from core.agreement import adjusted_rand, crosstab, matched
from core.arrays import Labels
from core.clustering.result import Clustering
from core.sampling import sample_rows

# A method's title -> its result. The first is the page's own.
type Results = Mapping[str, Clustering]

_MOST_STUDENTS = 300
_DASHES = ("solid", "dash", "dot", "dashdot")
_MEASURES = {"silhouette": ("Silhouette", 2), "distortion": ("Distortion", 1), "bic": ("BIC", 1)}


def curve_chart(results: Results, measure: str, k: int) -> Chart | None:
    """One measure by k, a line a method."""
    title, decimals = _MEASURES[measure]
    curves = {
        name: {each.k: value for each in result.solutions if (value := getattr(each, measure)) is not None}
        for name, result in results.items()
    }
    ks = sorted({each for curve in curves.values() for each in curve})
    if not ks:
        return None
    traces = [
        line_over_k(name, list(curve), list(curve.values()), colour(at), _DASHES[at % 4], decimals=decimals)
        for at, (name, curve) in enumerate(curves.items())
        if curve
    ]
    sentence = {
        "silhouette": "Measured on the same marks for every method, so the lines compare. Higher is better.",
        "distortion": "How far students lie from their cluster's centre. Only k-means aims at nothing else.",
        "bic": "Each method has its own model, so compare where the lines are lowest, not how low.",
    }[measure]
    body = [[each, *(number(curve.get(each), decimals + 1) for curve in curves.values())] for each in ks]
    return Chart(over_k(traces, ks, k, axis(title)), sentence, ["k", *curves], body)


def label_chart(view: View, results: Results) -> Chart:
    """A row a method and a column a student, with the other methods' clusters coloured to match."""
    k, rows = view.exploration.solution.k, view.exploration.prepared.rows
    labels = aligned_labels(results, k)
    table = np.array(list(labels.values()))[:, rows]
    drawn = sample_rows(len(rows), _MOST_STUDENTS)
    drawn = drawn[np.lexsort(table[::-1, drawn])]
    kinds = int(table.max()) + 2
    heatmap = {
        "type": "heatmap",
        "z": table[:, drawn].tolist(),
        "zmin": -1.5,
        "zmax": kinds - 1.5,
        "colorscale": [[(at + end) / kinds, colour(at - 1)] for at in range(kinds) for end in (0, 1)],
        "showscale": False,
        "xgap": int(len(drawn) <= 120),
        "ygap": 4,
        "hovertext": [
            [f"{literal(view.book.students[rows[at]])}<br>{_name(line[at])}" for at in drawn]
            for line in table
        ],
        "hoverinfo": "text",
        "customdata": [[["student", {"row": row}] for row in rows[drawn].tolist()]] * len(table),
    }
    heads = [f"{name}, k = {result.solution(k).k}" for name, result in results.items()]
    up = {"tickvals": list(range(len(heads))), "ticktext": heads, "autorange": "reversed", "showgrid": False}
    agreement = [[adjusted_rand(crosstab(one, other)) for other in table] for one in table]
    least = int(np.argmin(agreement[0]))
    sentence = "Each column is a student: where it has one colour, the methods agree. " + (
        f"{heads[least]} differs most from this page's, with an adjusted Rand index of "
        f"{agreement[0][least]:.2f}."
        if agreement[0][least] < 1
        else "They all put every student in the same cluster."
    )
    if len(drawn) < len(rows):
        sentence += f" A random {len(drawn)} of the {len(rows):,} students are drawn."
    body = [
        [
            name,
            result.k,
            result.verdict.headline if result.verdict else "–",
            *(f"{value:.2f}" for value in row),
        ]
        for (name, result), row in zip(results.items(), agreement, strict=True)
    ]
    return Chart(
        figure([heatmap], xaxis=axis("Students", showticklabels=False, showgrid=False), yaxis=up),
        sentence,
        ["Method", "Suggests k", "Verdict", *(f"Agreement with {name}" for name in results)],
        body,
        height=60 + 36 * len(table),
    )


def label_columns(results: Results, k: int) -> list[Column]:
    """For the roster's download."""
    return [
        Column(name, np.array([_name(label) for label in labels.tolist()], object))
        for name, labels in aligned_labels(results, k).items()
    ]


def aligned_labels(results: Results, k: int) -> dict[str, Labels]:
    """Each method's labels at k, or at its own suggestion if it has no such k, numbered like the first's."""
    labels: dict[str, Any] = {name: result.solution(k).labels for name, result in results.items()}
    own = next(iter(labels.values()))
    return {name: np.append(matched(crosstab(own, each)), -1)[each] for name, each in labels.items()}


def _name(label: int) -> str:
    return f"Cluster {label + 1}" if label >= 0 else "Not placed"
