"""A transition diagram for each cluster of an activity log."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from components.chart import Chart, chart_card
from components.clustering.overlap import overlap_cards
from components.clustering.view import View
from components.tables import Column, number, percent
from components.theme import INK, colour, figure, literal
from core.arrays import Floats
from core.gradebook.model import shortened

_MOST_DIAGRAMS = 8
_MOST_STATES = 10
_MOST_ARROWS = 24
_LEAST_CHANCE, _LABELLED_CHANCE = 0.12, 0.25
_MOST_LISTED = 100
_GAP = 0.17  # between a state's centre and its arrows, on a circle of radius 1


def cards(view: View) -> list[Component]:
    """Of many clusters, the first few and the one that is selected."""
    clusters = [each for each in range(len(view.names)) if each < _MOST_DIAGRAMS or each == view.cluster]
    drawn = [
        chart_card(
            f"steps-{cluster}",
            f"{view.names[cluster]}: what comes next",
            chart=transition_chart(view, cluster),
        )
        for cluster in clusters
    ]
    note = html.P(f"Select another {view.exploration.noun.lower()} to see its diagram.", className="fine")
    more = [note] * (len(clusters) < len(view.names))
    return [html.Div([*drawn, *overlap_cards(view)], className="mixture-cards"), *more]


def sheets(view: View) -> dict[str, list[Column]]:
    states, fitted = view.exploration.result.shared["states"], view.exploration.solution.by_cluster
    before, after = np.nonzero(fitted["transitions"].sum(axis=0))
    return {
        "Transitions": [
            Column("From", states[before].tolist()),
            Column("To", states[after].tolist()),
            *(
                Column(f"{name}: {what}", fitted[key][cluster, before, after])
                for cluster, name in enumerate(view.names)
                for key, what in (("transitions", "chance"), ("steps", "steps"))
            ),
        ]
    }


def transition_chart(view: View, cluster: int) -> Chart:
    """The commonest states on a circle, alike for every cluster, with an arrow for each likely step."""
    states, fitted = view.exploration.result.shared["states"].tolist(), view.exploration.solution.by_cluster
    chances, steps, everyone = (
        fitted["transitions"][cluster],
        fitted["steps"][cluster],
        fitted["steps"].sum(axis=0),
    )
    shown = _round_trip(everyone)
    angles = np.pi / 2 - 2 * np.pi * np.arange(len(shown)) / len(shown)
    places = dict(zip(shown, np.column_stack([np.cos(angles), np.sin(angles)]), strict=True))
    commonest = [divmod(cell, len(states)) for cell in np.argsort(-steps, axis=None, kind="stable").tolist()]
    commonest = [step for step in commonest if steps[step] >= 0.5]
    likely = [step for step in commonest if chances[step] >= _LEAST_CHANCE and set(step) <= set(shown)]

    curves = {step: _curve(places[step[0]], places[step[1]]) for step in likely[:_MOST_ARROWS]}
    traces = [_arrow(curve, chances[step], cluster) for step, curve in reversed(curves.items())]
    # Near an arrow's tail, since the middles of long ones meet at the centre.
    spots = np.array([curve[len(curve) // (2 if a == b else 5)] for (a, b), curve in curves.items()])
    labels = [percent(chances[step]) * bool(chances[step] >= _LABELLED_CHANCE) for step in curves]
    hovers = [f"{literal(states[a])} → {literal(states[b])}: {percent(chances[a, b])}" for a, b in curves]
    traces.append(_texts(spots.reshape(-1, 2), labels, hovers) | {"mode": "text"})
    visits = (steps.sum(axis=0) + steps.sum(axis=1))[shown] / max(2 * steps.sum(), 1)
    centres = np.array(list(places.values()))
    hovers = [
        f"{literal(states[state])}: {percent(share)} of visits"
        for state, share in zip(shown, visits, strict=True)
    ]
    marker = {"size": (10 + 26 * np.sqrt(visits)).round(1).tolist(), "color": colour(cluster), "opacity": 1}
    traces.append(_texts(centres, [], hovers) | {"mode": "markers", "marker": marker})
    reach = [[1.46 if (state, state) in curves else 1.16] for state in shown]
    sides = [_side(*centre) for centre in centres]
    names = [literal(states[state], 22) for state in shown]
    traces.append(_texts(centres * reach, names, hovers) | {"mode": "text", "textposition": sides})

    sentence = _habit(states, chances, steps, everyone) if len(view.names) > 1 else ""
    sentence += f"Thicker arrows are likelier next steps; those under {percent(_LEAST_CHANCE)} are left out."
    if len(shown) < len(states):
        sentence += f" These are the {len(shown)} commonest of {len(states)} activities."
    drawing = figure(
        traces,
        showlegend=False,
        xaxis={"visible": False, "range": [-2.4, 2.4]},
        yaxis={"visible": False, "range": [-1.65, 1.7], "scaleanchor": "x"},
    )
    body = [
        [states[a], states[b], percent(chances[a, b]), number(steps[a, b], 0)]
        for a, b in commonest[:_MOST_LISTED]
    ]
    return Chart(drawing, sentence, ["From", "To", "Chance", "Steps"], body, 380)


def _round_trip(steps: Floats) -> list[int]:
    """The commonest states, each followed by its likeliest successor, which keeps most arrows short."""
    left: list[int] = np.argsort(-steps.sum(axis=0) - steps.sum(axis=1), kind="stable")[
        :_MOST_STATES
    ].tolist()
    trip = [left.pop(0)]
    while left:
        trip.append(left.pop(int(steps[trip[-1], left].argmax())))
    return trip


def _habit(states: list[str], chances: Floats, steps: Floats, everyone: Floats) -> str:
    """The step that this cluster takes most often beyond what the others would."""
    others = everyone - steps
    theirs = others / np.maximum(others.sum(axis=1, keepdims=True), 1e-9)
    excess = (steps - steps.sum(axis=1, keepdims=True) * theirs) * (others.sum(axis=1, keepdims=True) >= 1)
    if excess.max() < 1:
        return ""
    before, after = divmod(int(excess.argmax()), len(states))
    following = "it comes again" if before == after else f"“{shortened(states[after], 40)}” comes next"
    return (
        f"After “{shortened(states[before], 40)}”, {following} {percent(chances[before, after])} of the "
        f"time, against {percent(theirs[before, after])} for the other students. "
    )


def _curve(start: Floats, end: Floats) -> Floats:
    """Bowed to one side, so that the way back does not cover it. A repeat is a loop outside the circle."""
    along = np.linspace(0, 1, 25)[:, None]
    if (start == end).all():
        angles = np.arctan2(start[1], start[0]) + 4.2 * (along - 0.5)
        return np.asarray(1.22 * start + 0.13 * np.hstack([np.cos(angles), np.sin(angles)]))
    way = end - start
    margin = _GAP / np.linalg.norm(way)
    along = margin + along * (1 - 2 * margin)
    bow = 2.5 * margin * along * (1 - along)
    return np.asarray(start + along * way + bow * np.array([-way[1], way[0]]))


def _arrow(curve: Floats, chance: float, cluster: int) -> dict[str, Any]:
    ink, width = colour(cluster, round(0.25 + 0.4 * chance, 2)), round(0.5 + 7 * float(chance), 1)
    # The line stops short, so that only the head reaches the tip.
    heads = {"symbol": "arrow", "angleref": "previous", "color": colour(cluster, 0.9), "line": {"width": 0}}
    return _texts(curve, [], []) | {
        "mode": "lines+markers",
        "line": {"color": ink, "width": width, "backoff": "auto"},
        "marker": heads | {"size": [0] * (len(curve) - 1) + [8 + 1.4 * width], "opacity": 1},
        "hoverinfo": "skip",
    }


def _texts(points: Floats, texts: list[str], hovers: list[str]) -> dict[str, Any]:
    across, up = points.round(3).T.tolist()
    words = {"text": texts, "textfont": {"color": INK, "size": 12}, "hovertext": hovers, "hoverinfo": "text"}
    return {"x": across, "y": up, "cliponaxis": False} | words


def _side(across: float, up: float) -> str:
    if abs(across) < 0.1:
        return "top center" if up > 0 else "bottom center"
    return "middle right" if across > 0 else "middle left"
