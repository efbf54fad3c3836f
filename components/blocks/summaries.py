"""Two small maps: each block's mean, and the criterion for each pair of numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.blocks.heatmap import COUNT_COLOURS, SCORE_COLOURS, block_table, mean_text
from components.chart import Chart
from components.tables import number, percent
from components.theme import INK, Figure, axis, figure, literal
from core.arrays import Floats
from core.coclustering.exploration import Exploration
from core.coclustering.result import Blocks, Coclustering
from core.results import plain

_MOST_SETS = 12
_MOST_WRITTEN = 150  # cells


def summary_chart(exploration: Exploration) -> Chart:
    """A click puts the block in the store `block`."""
    scores, k = exploration.result.table == "scores", exploration.blocks.k
    weights = exploration.class_means * np.bincount(exploration.sets)
    sets = np.sort(np.argsort(-weights, kind="stable")[:_MOST_SETS])
    means = exploration.means[:, sets]
    shades = means if scores else np.minimum(exploration.lifts[:, sets] / exploration.lifts.max(), 1)
    drawn = _tiles(
        shades,
        SCORE_COLOURS if scores else COUNT_COLOURS,
        [mean_text(exploration, mean) for mean in means.ravel().tolist()],
        [["block", {"group": group, "set": at}] for group in range(k) for at in sets.tolist()],
        _ticks([exploration.set_names[at] for at in sets]) | {"side": "top"},
        _ticks(exploration.group_names),
    )
    sentence = (
        "The share of points that each group earned on each set of items."
        if scores
        else "The average count of a student on an item. Darker is more favoured by the group."
    )
    if len(sets) < exploration.blocks.column_k:
        sentence += f" These are the {len(sets)} largest of {exploration.blocks.column_k} sets."
    return Chart(drawn, sentence, *block_table(exploration), min(80 + 44 * max(k, 4), 600))


def criterion_chart(result: Coclustering, shown: Blocks) -> Chart | None:
    """A click puts the pair in the store `k`. None if only one pair was tried."""
    solutions, best = result.solutions, result.suggested
    if len(solutions) == 1:
        return None
    ks, column_ks = (sorted({each.shape[side] for each in solutions}) for side in (0, 1))
    above = np.array([each.criterion - best.criterion for each in solutions]).reshape(len(ks), -1)
    drawn = _tiles(
        1 - np.sqrt(above / max(above.max(), 1e-9)),
        COUNT_COLOURS,
        ["best" if each is best else f"+{_short(each.criterion - best.criterion)}" for each in solutions],
        [["k", {"k": each.k, "sets": each.column_k}] for each in solutions],
        axis("Sets of items", **_ticks(list(map(str, column_ks)))),
        axis("Groups of students", **_ticks(list(map(str, ks)))),
    )
    x, y = column_ks.index(shown.column_k), ks.index(shown.k)
    frame = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    drawn["layout"]["shapes"] = [frame | {"line": {"color": INK, "width": 2}}]
    return Chart(
        drawn,
        f"{best.k} by {best.column_k} best balances fit against the number of blocks. Lower is better; click "
        "another pair to see it.",
        ["Groups by sets", "Criterion", "Bits kept", "Share kept"],
        [
            [
                f"{each.k} by {each.column_k}",
                number(each.criterion),
                number(each.information, 4),
                percent(result.share_kept(each)),
            ]
            for each in solutions
        ],
        min(80 + 40 * max(len(ks), 4), 600),
    )


def _tiles(
    shades: Floats,
    colours: Any,
    texts: list[str],
    clicks: list[Any],
    across: dict[str, Any],
    down: dict[str, Any],
) -> Figure:
    """Cells shaded from 0 to 1. The texts lie over them as points, which can carry a click."""
    y, x = np.divmod(np.arange(shades.size), shades.shape[1])
    tiles = {"type": "heatmap", "z": plain(shades.round(3)), "zmin": 0, "zmax": 1.15, "colorscale": colours}
    if colours is SCORE_COLOURS:
        tiles |= {"zmin": -0.1, "zmax": 1.1}  # pale enough for dark text
    tiles |= {"showscale": False, "hoverinfo": "skip", "xgap": 2, "ygap": 2}
    points = {
        "type": "scatter",
        "mode": "markers+text" if shades.size <= _MOST_WRITTEN else "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "text": texts,
        "textfont": {"color": INK, "size": 13 if shades.shape[1] < 9 else 10},
        "marker": {"opacity": 0},
        "customdata": clicks,
        "hovertemplate": "%{text}<extra></extra>",
    }
    return figure(
        [tiles, points],
        xaxis=across | {"range": [-0.5, shades.shape[1] - 0.5]},
        yaxis=down | {"range": [len(shades) - 0.5, -0.5]},
        hoverdistance=-1,
        showlegend=False,
    )


def _ticks(names: Sequence[str]) -> dict[str, Any]:
    texts = [literal(name, 22) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": texts, "showgrid": False, "ticklabelstandoff": 4}


def _short(value: float) -> str:
    return f"{value:.0f}" if value < 10_000 else f"{value / 1000:,.0f}k"
