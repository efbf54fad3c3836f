"""A guided clustering's charts and tables."""

from typing import Any

import numpy as np

from components.bars import bar_chart
from components.chart import Chart
from components.tables import Column, as_table, number, percent
from components.theme import ACCENT, at_points, axis, colour, figure, literal, shape
from core.agreement import crosstab
from core.arrays import Ints
from core.classroom.guided.pictures import Pictures
from core.classroom.guided.result import Guided
from core.clustering.profiles import cluster_means
from core.gradebook.model import Gradebook, counted, shortened

_MOST_ITEMS = 15
_MOST_IN_LEGEND = 10
_ANYWAY = "As the guidance is not shown to help, do not read much into this."


def vi_sentence(result: Guided) -> str:
    text = (
        f"Variation of information from your labels, where 0 is a perfect match: {result.vi_before:.2f} bits "
        f"before guidance and {result.vi_after:.2f} after"
    )
    return text + ("." if result.vi_held_out is None else f"; {result.vi_held_out:.2f} on held-out students.")


def steps_columns(result: Guided) -> list[Column]:
    later = [f"Newton step {step}" for step in range(1, len(result.vi_trace))]
    steps = ["Plain k-means", "First stretch", *later][: len(result.vi_trace)]
    values = np.array([*result.vi_trace, result.vi_held_out], dtype=float)
    return [Column("Step", [*steps, "Held-out students"]), Column("VI, in bits", values.round(3))]


def vi_chart(result: Guided) -> Chart:
    """VI at each step on the labels that were used, against that on held-out students."""
    columns, last = steps_columns(result), len(result.vi_trace) - 1
    steps = list(columns[0].values[:-1])
    traces: list[dict[str, Any]] = [
        {
            "name": "On the labels that were used",
            "x": list(range(last + 1)),
            "y": [round(vi, 3) for vi in result.vi_trace],
            "mode": "lines+markers",
            "line": {"color": ACCENT, "width": 2},
            "marker": {"size": 9},
            "hoverinfo": "y",
        }
    ]
    if result.vi_held_out is not None:
        traces.append(
            {
                "name": "On held-out students",
                "x": [-0.4, last + 0.4],
                "y": [round(result.vi_held_out, 3)] * 2,
                "mode": "lines",
                "line": {"color": colour(1), "width": 2, "dash": "dash"},
                "hoverinfo": "y",
            }
        )
    top = 1.1 * max(*result.vi_trace, result.vi_held_out or 0, 0.1)
    across = axis("", tickvals=list(range(last + 1)), ticktext=steps, showgrid=False)
    drawn = figure(traces, xaxis=across, yaxis=axis("VI, in bits", range=[-0.05 * top, top]), showlegend=True)
    return Chart(drawn, vi_sentence(result), *as_table(columns))


def weight_columns(book: Gradebook, result: Guided) -> list[Column]:
    """The items from the weightiest down, with each label's mean mark."""
    places = {item.key: column for column, item in enumerate(book.items)}
    order = np.argsort(-result.weights, kind="stable")
    columns = [places[result.item_keys[place]] for place in order.tolist()]
    means, _ = cluster_means(book.scores[:, columns], result.given, len(result.label_names))
    return [
        Column("Item", [book.items[column].name for column in columns]),
        Column("Share of the stretch, %", (100 * result.weights[order]).round(1)),
        *(
            Column(f"Mean of “{name}”", row.round(2))
            for name, row in zip(result.label_names, means, strict=True)
        ),
    ]


def weights_chart(book: Gradebook, result: Guided) -> Chart | None:
    """The items that the stretch rests on. None where there is no stretch."""
    if not result.stretch.any():
        return None
    columns = weight_columns(book, result)
    names, shares = list(columns[0].values[:_MOST_ITEMS]), np.asarray(columns[1].values[:_MOST_ITEMS])
    leading = [
        shortened(name, 36) for name, share in zip(names[:2], shares, strict=False) if 3 * share >= shares[0]
    ]
    sentence = (
        f"The stretch rests most on {' and '.join(leading)} ({percent(shares[: len(leading)].sum() / 100)})."
    )
    if len(result.item_keys) > _MOST_ITEMS:
        sentence += f" The {_MOST_ITEMS} weightiest of {len(result.item_keys):,} items are drawn."
    if result.outcome != "helped":
        sentence += f" {_ANYWAY}"
    texts = [f"{number(share)}%" for share in shares]
    bars = bar_chart(names, shares.tolist(), texts, "Share of the stretch", "Item", shares[0])
    return Chart(bars.figure, sentence, *as_table(columns), max(280, bars.height))


def picture_chart(book: Gradebook, result: Guided, pictures: Pictures, after: bool) -> Chart:
    """The students, marked by their label, over the cells of the clusters. `book` may have no names."""
    picture, given = pictures.after if after else pictures.before, result.given[pictures.rows]
    border = {
        "mode": "lines",
        "line": {"color": colour(-1, 0.8), "width": 1},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    traces = [at_points(np.vstack([cell, cell[:1]])) | border for cell in picture.cells]
    for label, name in ((-1, "No label"), *enumerate(result.label_names)):
        rows, size = pictures.rows[given == label], 10 if len(given) <= 80 else 7 if len(given) <= 400 else 5
        marker = {
            "color": colour(label, 0.9),
            "symbol": shape(label) if label >= 0 else "circle-open",
            "size": size,
        }
        traces.append(
            at_points(picture.points[given == label])
            | {
                "name": literal(name, 24),
                "mode": "markers",
                "marker": marker,
                "hovertext": [f"{literal(book.students[row])}<br>{literal(name)}" for row in rows.tolist()],
                "hoverinfo": "text",
            }
        )
    across, up = (
        axis(
            f"{'Higher' if rises else 'Lower'} on {literal(book.items[column].name, 28)} →",
            range=span.tolist(),
            showticklabels=False,
            showgrid=False,
        )
        for span, (column, rises) in zip(picture.box.T, pictures.leading(picture), strict=True)
    )
    sentence = (
        "The same students after the stretch, which was fitted to these labels and so flatters them."
        if after
        else "Colours and shapes are your labels. Lines divide the clusters of plain k-means."
    )
    if len(given) < (placed := sum(result.solution().sizes)):
        sentence += f" A random {len(given):,} of {counted(placed, 'student')} are drawn."
    if outside := int(picture.outside.sum()):
        sentence += f" Laying them flat puts {counted(outside, 'student')} outside their cluster's lines."
    table = crosstab(result.solution().labels if after else result.plain_labels, result.given).tolist()
    names = result.cluster_names if after else [f"Cluster {cluster + 1}" for cluster in range(result.k)]
    legend = len(result.label_names) <= _MOST_IN_LEGEND
    return Chart(
        figure([trace for trace in traces if trace["x"]], xaxis=across, yaxis=up, showlegend=legend),
        sentence,
        ["Students", *result.label_names],
        [[name, *counts] for name, counts in zip(names, table, strict=False)],
        height=320,
    )


def roster_columns(book: Gradebook, result: Guided | None) -> list[Column]:
    """A row for each student of the gradebook. Without a result, all but the names are blank."""
    words: list[Any] = [[""] * len(book.students)] * 4
    if result:
        labels, clusters = result.label_names, result.solution().labels
        agrees = np.where((result.given < 0) | (clusters < 0), -1, result.suggested == result.given)
        words = [
            _words(labels, result.given),
            _words(result.cluster_names, clusters, "Not placed"),
            _words(("No", "Yes"), agrees),
            _words([f"Like “{name}”" for name in labels], result.held_out_labels),
        ]
    headings = ("Your label", "Cluster", "Agrees", "With label hidden")
    return [Column("Student", book.students), *map(Column, headings, words, strict=True)]


def disagreement_sentence(result: Guided) -> str:
    labelled, apart = int((result.given >= 0).sum()), len(result.disagreeing)
    if not apart:
        return f"All {labelled:,} labelled students are in their label's cluster."
    return f"Outside their label's cluster, and listed first: {apart:,} of {labelled:,} labelled students."


def _words(names: Any, labels: Ints, missing: str = "") -> Any:
    return np.array([*names, missing], dtype=object)[labels]
