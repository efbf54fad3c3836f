"""The class as a map: students, centres, and the Voronoi cell around each centre."""

from typing import Any

import numpy as np
from dash.development.base_component import Component

from components.chart import Chart
from components.clustering.view import View
from components.controls import action, button
from components.tables import item_heading, number
from components.theme import at_points, axis, colour, figure, literal, shape
from core.arrays import Floats, Ints
from core.clustering.plane import Picture
from core.gradebook.model import Item, counted, shortened
from core.sampling import sample_rows

_MOST_POINTS = 1_500
_MOST_IN_LEGEND = 12


def voronoi_chart(view: View, axes: tuple[int, int] | None, step: int | None) -> Chart:
    """On the best plane or on two items; as it ended, or at a step of the run."""
    exploration = view.exploration
    picture, rows = exploration.picture(axes, step), exploration.prepared.rows
    drawn = sample_rows(len(rows), _MOST_POINTS)
    drawn = drawn[~picture.unseen[drawn]]
    clusters = range(exploration.solution.k)
    traces = [_cell(view, cluster, picture.cells[cluster]) for cluster in clusters]
    traces += [_students(view, picture, drawn, cluster) for cluster in (-1, *clusters)]
    traces.append(_centres(view, picture))
    traces.append(_rings("Outside their cell", picture.points[drawn[picture.outside[drawn]]], 17, 1.2))
    traces.append(_rings("Selected", picture.points[rows == view.student], 24, 3))

    items = exploration.profiles.items
    if axes:
        titles = [item_heading(items[column]) for column in axes]
    else:
        titles = [_direction(items, weights) for weights in exploration.plane.basis.T]
    plain = {"showgrid": False, "showticklabels": axes is not None}
    across, up = (
        axis(title, range=span.tolist(), **plain) for title, span in zip(titles, picture.box.T, strict=True)
    )
    body = [
        [name, size, *(number(value, 2) for value in centre)]
        for name, size, centre in zip(view.names, exploration.solution.sizes, picture.centres, strict=True)
    ]
    return Chart(
        figure([trace for trace in traces if len(trace["x"])], xaxis=across, yaxis=up, showlegend=True),
        _sentence(view, picture, axes is not None) if step is None else _step_sentence(view, step),
        [exploration.noun, "Students", "Centre, across", "Centre, up"],
        body,
        height=420,
    )


def stepper(view: View, run: str, step: int | None) -> list[Component]:
    """The buttons that walk through a method's run. `run` tells this run's steps from another's."""
    if not view.exploration.method.replay or view.exploration.solution.k == 1:
        return []

    def to(label: str, number: int | None, name: str, **properties: Any) -> Component:
        return button(label, id=f"step-{name}", **action("step", run=run, step=number), **properties)

    if step is None:
        return [to("Step through", 0, "on")]
    last = view.exploration.steps - 1
    return [
        to("Back", step - 1, "back", disabled=step == 0),
        to("Next", step + 1, "on", disabled=step == last),
        to("Done", None, "end"),
    ]


def _cell(view: View, cluster: int, corners: Floats) -> dict[str, Any]:
    closed = np.vstack([corners, corners[:1]])
    return at_points(closed) | {
        "mode": "lines",
        "fill": "toself",
        "fillcolor": colour(
            cluster, 0.1 if view.cluster is None else 0.2 if view.cluster == cluster else 0.04
        ),
        "line": {"color": colour(-1, 0.55), "width": 1},
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _students(view: View, picture: Picture, drawn: Ints, cluster: int) -> dict[str, Any]:
    members = drawn[picture.labels[drawn] == cluster]
    rows = view.exploration.prepared.rows[members].tolist()
    name = literal(view.names[cluster], 24) if cluster >= 0 else "Not assigned"
    size = 11 if len(drawn) <= 80 else 8 if len(drawn) <= 400 else 5
    return at_points(picture.points[members]) | {
        "name": name,
        "mode": "markers",
        "marker": {
            "color": colour(cluster, 0.9 if view.cluster in (None, cluster) else 0.25),
            "symbol": shape(cluster),
            "size": size,
        },
        "hovertext": [f"{literal(view.book.students[row])}<br>{name}" for row in rows],
        "hoverinfo": "text",
        "customdata": [["student", {"row": row}] for row in rows],
        "showlegend": len(view.names) <= _MOST_IN_LEGEND,
    }


def _centres(view: View, picture: Picture) -> dict[str, Any]:
    return at_points(picture.centres) | {
        "name": "Centre",
        "mode": "markers",
        "marker": {"symbol": "x", "size": 13, "color": "#1b2733", "line": {"color": "white", "width": 1.5}},
        "hovertext": [f"Centre of {literal(name)}" for name in view.names],
        "hoverinfo": "text",
        "customdata": [["cluster", {"key": key}] for key in view.exploration.cluster_keys],
    }


def _rings(name: str, points: Floats, size: int, width: float) -> dict[str, Any]:
    marker = {"symbol": "circle-open", "size": size, "color": "#6b7785", "line": {"width": width}}
    return at_points(points) | {"name": name, "mode": "markers", "marker": marker, "hoverinfo": "skip"}


def _direction(items: tuple[Item, ...], weights: Floats) -> str:
    """What grows along an axis of the best plane."""
    if not weights.any():
        return ""
    if len(items) > 2 and weights.sum() > 0.8 * np.sqrt(len(items)):
        return "Higher marks overall →"
    most, least = (shortened(items[column].name, 16) for column in (weights.argmax(), weights.argmin()))
    if -weights.min() < 0.3 * weights.max():
        return f"Higher on {most} →"
    return f"← Higher on {least}   |   Higher on {most} →"


def _sentence(view: View, picture: Picture, on_items: bool) -> str:
    students, outside, unseen = len(picture.points), int(picture.outside.sum()), int(picture.unseen.sum())
    parts = ["Each point is a student, and each shaded cell is the area nearest to one centre."]
    if outside:
        reason = "the other items count too" if on_items else "a flat picture cannot show every item"
        if view.exploration.result.method != "kmeans":
            reason += ", and this method does not go by the nearest centre alone"
        verb = "lies" if outside == 1 else "lie"
        parts.append(f"{counted(outside, 'ringed student')} {verb} outside their own cell, because {reason}.")
    else:
        parts.append("Every student lies in their own cell.")
    if unseen:
        parts.append(f"Not drawn, for a blank on one of these items: {counted(unseen, 'student')}.")
    if students > _MOST_POINTS:
        parts.append(f"A random {_MOST_POINTS:,} of the {students:,} students are drawn.")
    return " ".join(parts)


def _step_sentence(view: View, step: int) -> str:
    steps = view.exploration.steps
    if step == 0:
        text = "Start: the centres are placed far apart, and nobody is assigned yet."
    elif step == 1:
        text = "Assign: every student joins the nearest centre."
    elif step % 2:
        text = (
            f"Assign: {counted(view.exploration.step(step).moved, 'student')} moved to a centre that fits "
            "better."
        )
    else:
        text = "Refit: each centre moves to the average of its students."
    ending = " No further move improves the fit, so this is the result." if step == steps - 1 else ""
    return f"Step {step + 1} of {steps}. {text}{ending}"
