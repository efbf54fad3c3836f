"""Each latent class's chance of each answer."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.overlap import overlap_cards
from components.clustering.view import View
from components.tables import Column, number, percent
from components.theme import axis, colour, figure, literal, shape
from core.gradebook.model import Item, shortened

_MOST_ROWS = 30
_MOST_CELLS_IN_TABLE = 4_000


def cards(view: View) -> list[Component]:
    own = chart_card("answers", "Chance of each answer", chart=probability_chart(view))
    return [html.Div([own, *overlap_cards(view)], className="mixture-cards")]


def sheets(view: View) -> dict[str, list[Column]]:
    items, answers = zip(*_answers(view), strict=True)
    chances = view.exploration.solution.by_cluster["probabilities"]
    return {
        "Chances": [
            Column("Item", [item.name for item in items]),
            Column("Answer", answers),
            *(Column(name, own) for name, own in zip(view.names, chances, strict=True)),
        ]
    }


def probability_chart(view: View) -> Chart:
    """A row an answer and a marker a cluster. Of two answers to an item, only the higher has a row."""
    exploration, answers = view.exploration, _answers(view)
    fitted, owners = exploration.solution.by_cluster, exploration.result.shared["answer_items"]
    chances, weights = fitted["probabilities"], fitted["weights"]
    kept = np.flatnonzero((np.bincount(owners)[owners] > 2) | (np.diff(owners, prepend=-1) == 0))
    telling = kept[np.argsort(-(weights @ (chances - weights @ chances)[:, kept] ** 2), kind="stable")]
    rows = np.sort(telling[:_MOST_ROWS]).tolist()
    quiz = all(item.kind == "binary" and not item.levels for item, _ in answers)

    def label(row: int, longest: int = 200) -> str:
        item, answer = answers[row]
        return shortened(item.name, longest) + ("" if quiz else f": {shortened(answer, longest)}")

    traces = [
        {
            "name": literal(name, 24),
            "x": chances[cluster, rows].round(3).tolist(),
            # A little apart, so that equal chances do not hide each other.
            "y": (np.arange(len(rows)) + 0.4 * ((cluster + 0.5) / len(chances) - 0.5)).round(3).tolist(),
            "mode": "lines+markers" if quiz else "markers",
            "line": {"color": colour(cluster, 0.3), "width": 1.5},
            "marker": {
                "color": colour(cluster, 1 if view.cluster in (None, cluster) else 0.25),
                "symbol": shape(cluster),
                "size": 10,
            },
            "hovertext": [
                f"{literal(name)}<br>{literal(label(row))}: {percent(chances[cluster, row])}" for row in rows
            ],
            "hoverinfo": "text",
            "customdata": [["cluster", {"key": exploration.cluster_keys[cluster]}]] * len(rows),
        }
        for cluster, name in enumerate(view.names)
    ]
    what = "gets each item right" if quiz else "gives each answer"
    sentence = f"The chance that a student of each {exploration.noun.lower()} {what}."
    if len(chances) > 1:
        sentence += f" They differ most on “{label(int(telling[0]), 60)}”."
    if len(rows) < len(kept):
        sentence += f" These are the {len(rows)} of {len(kept):,} that differ most; the download has all."
    drawing = figure(
        traces,
        showlegend=True,
        xaxis=axis("Chance", tickformat=".0%", range=[-0.03, 1.03]),
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [literal(label(row, 26)) + "  " for row in rows],
            "range": [len(rows) - 0.5, -0.5],
        },
    )
    listed = np.sort(telling[: _MOST_CELLS_IN_TABLE // len(chances)]).tolist()
    body = [[label(row), *map(percent, chances[:, row])] for row in listed]
    return Chart(drawing, sentence, ["Item" if quiz else "Answer", *view.names], body, 100 + 24 * len(rows))


def _answers(view: View) -> list[tuple[Item, str]]:
    items, shared = view.exploration.profiles.items, view.exploration.result.shared
    return [
        (items[owner], _in_words(items[owner], *span))
        for owner, span in zip(shared["answer_items"].tolist(), shared["answer_ranges"].tolist(), strict=True)
    ]


def _in_words(item: Item, lowest: float, highest: float) -> str:
    if np.isnan(lowest):
        return "any other"
    words = {value: word for word, value in reversed(item.levels)}
    ends = dict.fromkeys(words.get(value, number(value, 2)) for value in (lowest, highest))
    return " to ".join(ends)
