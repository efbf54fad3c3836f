"""The clusters' average marks as a shaded table."""

import numpy as np

from components.chart import Chart
from components.clustering.view import View
from components.tables import item_heading, mean_text
from components.theme import INK, colour, figure, glyph, literal
from core.gradebook.model import counted

_MOST_ITEMS = 40
_MOST_CELLS_IN_TABLE = 5_000
_MOST_COLUMNS_WITH_TEXT = 14
_SHADES = [[0, "#eeab63"], [0.5, "#f5f7f9"], [1, "#6fb0e3"]]


def profile_chart(view: View) -> Chart:
    """A row an item and a column a cluster, with the whole class for comparison."""
    profiles, noun = view.exploration.profiles, view.exploration.noun.lower()
    telling = np.argsort(
        -np.nansum(profiles.gaps**2 * np.array(profiles.sizes)[:, None], axis=0), kind="stable"
    )
    columns = np.sort(telling[:_MOST_ITEMS]).tolist()
    names = [*view.names, "Whole class"]
    means = np.vstack([profiles.means, profiles.class_means])
    gaps = np.vstack([profiles.gaps, np.zeros(len(profiles.items))])
    counts = np.vstack([profiles.counts, profiles.counts.sum(axis=0)]).astype(int)

    def texts(column: int) -> list[str]:
        return [mean_text(profiles.items[column], mean) for mean in means[:, column]]

    def hovers(column: int) -> list[str]:
        return [
            f"{literal(name)}<br>{literal(profiles.items[column].name)}: {text}<br>from "
            f"{counted(count, 'mark')}"
            for name, text, count in zip(names, texts(column), counts[:, column], strict=True)
        ]

    picks = [["cluster", {"key": key}] for key in (*view.exploration.cluster_keys, None)]
    heatmap = {
        "type": "heatmap",
        "z": np.nan_to_num(gaps[:, columns].T).round(3).tolist(),
        "zmin": -1.5,
        "zmax": 1.5,
        "colorscale": _SHADES,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "text": [texts(column) for column in columns],
        "texttemplate": "%{text}" if len(names) <= _MOST_COLUMNS_WITH_TEXT else "",
        "textfont": {"color": INK, "size": 13},
        "hovertext": [hovers(column) for column in columns],
        "hoverinfo": "text",
        "customdata": [picks] * len(columns),
    }
    plain = {"showgrid": False, "ticks": "", "tickfont": {"color": INK}}
    heads = [
        f'<span style="color:{colour(cluster)}">{glyph(cluster)}</span> {literal(name, 18)}'
        for cluster, name in enumerate(view.names)
    ]
    across = plain | {
        "side": "top",
        "autotickangles": [0, -40],
        "tickvals": list(range(len(names))),
        "ticktext": [*heads, names[-1]],
    }
    labels = [literal(item_heading(profiles.items[column]), 44) + "  " for column in columns]
    up = plain | {"tickvals": list(range(len(columns))), "ticktext": labels, "autorange": "reversed"}
    frames = [
        {
            "type": "rect",
            "x0": at - 0.5,
            "x1": at + 0.5,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "line": {"color": colour(at), "width": 3},
        }
        for at in [view.cluster]
        if at is not None
    ]

    sentence = (
        f"Each {noun}'s average, in the file's own marks. Blue is above the class average and orange is "
        "below."
    )
    if len(columns) < len(profiles.items):
        sentence += (
            f" These are the {len(columns)} of {len(profiles.items):,} items that differ most; the "
            "download has all."
        )
    listed = np.sort(telling[: _MOST_CELLS_IN_TABLE // len(names)]).tolist()
    body = [[item_heading(profiles.items[column]), *texts(column)] for column in listed]
    drawn = figure([heatmap], xaxis=across, yaxis=up, shapes=frames)
    return Chart(
        drawn, sentence, ["Item", *names], body, height=56 + (32 if len(columns) <= 16 else 25) * len(columns)
    )
