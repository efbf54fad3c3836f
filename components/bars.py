"""Lying bars with their values written beside them."""

from collections.abc import Sequence

from components.chart import Chart
from components.theme import ACCENT, axis, figure, literal


def bar_chart(
    names: Sequence[str],
    values: Sequence[float],
    texts: Sequence[str],
    title: str,
    head: str,
    most: float,
    inks: Sequence[str] | str = ACCENT,
) -> Chart:
    """`title` names the values, `head` the things, and `most` is the largest value that there could be."""
    places = list(range(len(names)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": places,
        "text": list(texts),
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": inks},
        "hoverinfo": "skip",
    }
    labels = {"tickvals": places, "ticktext": [literal(name, 34) for name in names], "ticklabelstandoff": 6}
    drawn = figure(
        [bars],
        xaxis=axis(title, range=[0, most * 1.18], showticklabels=False, showgrid=False),
        yaxis={"autorange": "reversed", "showgrid": False, **labels},
    )
    return Chart(drawn, "", [head, title], list(zip(names, texts, strict=True)), 48 + 24 * len(names))
