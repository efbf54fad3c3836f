"""The number of clusters that each inflation gives."""

from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.view import View
from components.tables import Column, number
from components.theme import ACCENT, axis, colour, figure
from core.clustering.result import Clustering
from core.gradebook.model import counted

_INFLATION_TICKS = (1.05, 1.1, 1.15, 1.2, 1.3, 1.4, 1.5, 1.7, 2, 2.5, 3, 4, 6, 10, 20)
_K_TICKS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200)


def cards(view: View) -> list[Component]:
    chart = inflation_chart(view.exploration.result, view.exploration.solution.k)
    return [chart_card("inflation", "Clusters by inflation", chart=chart)] if chart else []


def sheets(view: View) -> dict[str, list[Column]]:
    inflations, counts = view.exploration.result.shared["inflations"].T
    return {"Inflations": [Column("Inflation", inflations), Column("Clusters", counts)]}


def text(view: View) -> list[str]:
    return [_source(view.exploration.result, view.exploration.solution.k)]


def inflation_chart(result: Clustering, k: int) -> Chart | None:
    """k against every inflation that was tried. A click on a point picks its k."""
    tried = [(inflation, int(count)) for inflation, count in result.shared["inflations"].tolist()]
    if not tried:
        return None
    offered = {solution.k for solution in result.solutions}
    # On the logarithm of (inflation - 1), a level stretch is as wide as its k is persistent.
    runs = {
        "name": "Inflations tried",
        "x": [inflation - 1 for inflation, _ in tried],
        "y": [count for _, count in tried],
        "mode": "lines+markers",
        "line": {"color": ACCENT, "width": 2},
        "marker": {"size": 8},
        "hovertext": [f"Inflation {inflation:g}: {counted(count, 'cluster')}" for inflation, count in tried],
        "hoverinfo": "text",
        "customdata": [["k", {"k": count}] if count in offered else None for _, count in tried],
    }
    traces = [runs]
    if inflation := result.solution(k).facts["inflation"]:
        marker = {"size": 18, "symbol": "circle-open", "color": colour(2), "line": {"width": 2}}
        traces.append(
            {
                "name": "Shown",
                "x": [inflation - 1],
                "y": [k],
                "mode": "markers",
                "marker": marker,
                "hoverinfo": "skip",
            }
        )
    ticks = {
        "tickvals": [tick - 1 for tick in _INFLATION_TICKS],
        "ticktext": [f"{tick:g}" for tick in _INFLATION_TICKS],
    }
    drawn = figure(
        traces,
        xaxis=axis("Inflation", type="log", showgrid=False, **ticks),
        yaxis=axis("Number of clusters (k)", type="log", tickvals=_K_TICKS),
        showlegend=True,
    )
    sentence = _source(result, k)
    if result.recipe.options["inflation"]:
        sentence += " It is fixed under More settings: set it to 0 to try others."
    else:
        sentence += " A long level stretch marks a firm k. To fix an inflation, see More settings."
    return Chart(
        drawn, sentence, ["Inflation", "Clusters"], [[number(each, 3), count] for each, count in tried]
    )


def _source(result: Clustering, k: int) -> str:
    facts, clusters = result.solution(k).facts, counted(k, "cluster")
    if facts["inflation"]:
        return f"An inflation of {facts['inflation']:g} gives the {clusters} shown."
    how = (
        "parts of the class that have no link between them"
        if k <= facts["pieces"]
        else "the closest of more clusters"
    )
    return (
        f"No inflation that was tried gives {clusters}, so this split joins {how}."
        if k > 1
        else "Everyone is in one cluster."
    )
