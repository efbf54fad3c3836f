"""Curves over k. A click on one puts that k in the store `k`."""

from typing import Any

from components.tables import number
from components.theme import Figure, axis, colour, figure, literal


def line_over_k(
    name: str,
    ks: list[int],
    values: list[Any],
    ink: str,
    dash: str = "solid",
    symbol: str = "circle",
    decimals: int = 1,
) -> dict[str, Any]:
    """A trace with a point for each k."""
    return {
        "name": name,
        "x": ks,
        "y": values,
        "mode": "lines+markers",
        "line": {"color": ink, "width": 2, "dash": dash},
        "marker": {"size": 8, "symbol": symbol},
        "hovertext": [literal(f"{name}: {number(value, decimals)}") for value in values],
        "hoverinfo": "text",
        "customdata": [["k", {"k": k}] for k in ks],
    }


def over_k(
    traces: list[dict[str, Any]], ks: list[int], k: int, up: dict[str, Any], counting: str = "clusters"
) -> Figure:
    """A figure with a band behind the k that is shown."""
    # A band for every k, so that assets/chart.js can show another without drawing the chart again.
    band = {
        "type": "rect",
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "layer": "below",
        "fillcolor": colour(0, 0.12),
        "line": {"width": 0},
    }
    bands = [
        band | {"name": f"k={each}", "x0": each - 0.3, "x1": each + 0.3, "opacity": int(each == k)}
        for each in ks
    ]
    across = axis(
        f"Number of {counting} (k)",
        tick0=0,
        dtick=1 if ks[-1] - ks[0] < 16 else 5,
        range=[ks[0] - 0.5, ks[-1] + 0.5],
        showgrid=False,
    )
    # Hovering by x makes the whole height above a k clickable.
    return figure(
        traces,
        xaxis=across,
        yaxis=up,
        shapes=bands,
        hovermode="x",
        hoverdistance=60,
        showlegend=True,
    )
