"""A tested model as a path diagram."""

from typing import Any

import numpy as np

from components.chart import Chart
from components.tables import fixed
from components.theme import INK, NEUTRAL, colour, figure, literal
from core.arrays import Floats, Ints
from core.factors.confirmatory.result import Confirmation

_MOST_ITEMS = 60
_MOST_ARCS = 10
_ROW_PIXELS = 30
_OVAL = 0.2  # half a factor's width, where its arrows are 1 long


def path_diagram(result: Confirmation) -> Chart:
    """Factors on the left, items on the right, and standardised loadings on the arrows between."""
    loadings, k = result.loadings, len(result.factors)
    shown = _strongest(loadings)
    owners = (loadings[shown] != 0).argmax(axis=1)
    rows = np.arange(len(shown)) + 0.6 * np.append(0, np.cumsum(np.diff(owners) != 0))
    centres = np.array([rows[owners == at].mean() if at in owners else np.nan for at in range(k)])
    centres[np.isnan(centres)] = rows[-1] + 2 * np.arange(1, np.isnan(centres).sum() + 1)
    bottom = max(rows[-1], centres.max())

    traces, labels = [], []
    for row, item in zip(rows.tolist(), shown, strict=True):
        for turn, factor in enumerate(np.flatnonzero(loadings[item]).tolist()):
            value, start, along = (
                float(loadings[item, factor]),
                float(centres[factor]),
                0.8 - 0.22 * (turn % 3),
            )
            traces.append(_arrow(start, row, value, colour(factor)))
            labels.append(_label(_OVAL + along, start + along * (row - start), value))
    correlations = result.factor_correlations
    pairs = sorted(zip(*np.triu_indices(k, 1), strict=True), key=lambda pair: -abs(correlations[pair]))
    for first, second in pairs[:_MOST_ARCS]:
        depth = 0.1 + 0.36 * abs(centres[first] - centres[second]) / np.ptp(centres)
        traces.append(_arc(-_OVAL, -depth, centres[first], centres[second]))
        labels.append(_label(-_OVAL - depth, centres[[first, second]].mean(), correlations[first, second]))
    place = dict(zip(shown.tolist(), rows.tolist(), strict=True))
    for entry in result.parameters:
        if entry.kind == "residual" and len({entry.left, entry.right} & place.keys()) == 2:
            ends = place[entry.left], place[entry.right]
            traces.append(_arc(_OVAL + 1.06, 0.1, *ends))
            labels.append(_label(_OVAL + 1.16, sum(ends) / 2, entry.standardised))
    linked = any(max(trace["x"]) > _OVAL + 1.1 for trace in traces)

    boxes = {"symbol": "square", "size": 14, "color": [colour(owner) for owner in owners.tolist()]}
    traces.append({"x": [_OVAL + 1.03] * len(rows), "y": rows.tolist(), "mode": "markers", "marker": boxes})
    names = [
        {"x": 0, "y": centre, "text": f"<b>{literal(name, 18)}</b>", "showarrow": False}
        for name, centre in zip(result.factors, centres.tolist(), strict=True)
    ]
    drawn = figure(
        traces,
        xaxis={
            "visible": False,
            "range": [-_OVAL - (0.54 if k > 1 else 0.05), _OVAL + (1.23 if linked else 1.06)],
        },
        yaxis={
            "side": "right",
            "range": [bottom + 0.9, -0.9],
            "showgrid": False,
            "tickvals": rows.tolist(),
            "ticktext": [literal(result.items[item], 32) for item in shown],
        },
        shapes=[_oval(centre, at) for at, centre in enumerate(centres.tolist())],
        annotations=labels + names,
        showlegend=False,
        hovermode=False,
    )
    sentence = "Each arrow shows how closely an item follows its factor, from 0 to 1, or to −1 if reversed."
    if k > 1:
        some = f"the {_MOST_ARCS} largest of " * (len(pairs) > _MOST_ARCS)
        sentence += f" The curves on the left are {some}the factors' correlations."
    if len(shown) < len(loadings):
        sentence += f" Only the {len(shown)} items that follow their factors most closely are drawn."
    body = [
        [" → ".join(result.names(entry)), fixed(entry.standardised), fixed(entry.standardised_se)]
        for entry in result.parameters
        if entry.kind == "loading"
    ]
    return Chart(
        drawn, sentence, ["Arrow", "Loading", "Standard error"], body, int((bottom + 2.5) * _ROW_PIXELS)
    )


def _strongest(loadings: Floats) -> Ints:
    """Each factor's best items in turn, until the diagram is full. They stay in the model's order."""
    ranks = np.argsort(np.argsort(-np.abs(loadings), axis=0), axis=0)
    return np.sort(np.argsort(np.where(loadings != 0, ranks, len(ranks)).min(axis=1))[:_MOST_ITEMS])


def _arrow(start: float, end: float, loading: float, ink: str) -> dict[str, Any]:
    return {
        "x": [_OVAL, _OVAL + 1],
        "y": [start, end],
        "mode": "lines+markers",
        "line": {
            "color": ink,
            "width": 0.8 + 2.2 * min(abs(loading), 1),
            "dash": "dot" if loading < 0 else "solid",
        },
        "marker": {
            "symbol": "arrow",
            "angleref": "previous",
            "size": [0, 11],
            "color": ink,
            "opacity": 1,
            "line": {"width": 0},
        },
    }


def _arc(across: float, depth: float, start: float, end: float) -> dict[str, Any]:
    angles = np.linspace(0, np.pi, 33)
    return {
        "x": (across + depth * np.sin(angles)).round(4).tolist(),
        "y": ((start + end) / 2 + (start - end) / 2 * np.cos(angles)).round(4).tolist(),
        "mode": "lines",
        "line": {"color": NEUTRAL, "width": 1.3},
    }


def _oval(centre: float, factor: int) -> dict[str, Any]:
    box = {"x0": -_OVAL, "x1": _OVAL, "y0": centre - 0.7, "y1": centre + 0.7}
    return {"type": "circle", "fillcolor": colour(factor, 0.16), "line": {"color": colour(factor)}, **box}


def _label(across: float, down: float, value: float | None) -> dict[str, Any]:
    look = {"showarrow": False, "bgcolor": "white", "font": {"size": 12, "color": INK}}
    return {"x": float(across), "y": float(down), "text": fixed(value), **look}
