"""The implicative graph: one that can be rearranged, and a plain figure of the same."""

from itertools import pairwise
from typing import Any

from dash.development.base_component import Component

from components.chart import Chart
from components.controls import ScriptedComponent, notice
from components.implications.scene import Scene, scene
from components.implications.view import View, share_text, strength_text
from components.theme import FONT, INK, MUTED, NEUTRAL, figure, literal
from core.gradebook.model import counted
from core.implication.wording import rule_sentence, standing, why_empty

_DASHES = {"": "solid", "9 3": "dash", "5 4": "dashdot", "2 4": "dot"}
_MOST_NAMED = 12


class ImplicationGraph(ScriptedComponent):
    """Drawn by assets/implications.js."""

    _namespace = "cohortlensImplications"
    _type = "ImplicationGraph"


def movable_graph(view: View) -> tuple[dict[str, Any] | None, str | Component]:
    """The property `scene` of an `ImplicationGraph` and its sentence, or why there is nothing to draw."""
    if not len(view.rules):
        return None, notice(why_empty(view.result, view.sieve))
    drawn, result = scene(view), view.result
    scored = all(variable.kind in ("binary", "pass") for variable in result.variables)
    caption = (
        f"{counted(result.students, 'student')}; {result.recipe.options['law'].title()} law; confidence at "
        f"least {view.sieve.confidence:.0%}"
        + (f"; pass mark {result.pass_mark:g}%" if result.pass_mark else "")
        + f". Each box gives the {'success rate' if scored else 'mean'}."
    )
    saturated = sum(edge["strength"] == strength_text(1) for edge in drawn.edges) > 0.8 * len(drawn.edges)
    extra = {
        "caption": caption,
        "measure": view.measure,
        "usualLabel": "confidence" if saturated else "strength",
        "inks": {"font": FONT, "ink": INK, "muted": MUTED, "neutral": NEUTRAL},
    }
    return vars(drawn) | extra, drawn.sentence


def cone_sentence(view: View) -> str:
    """The ancestors and descendants of the focus."""
    if view.focus is None:
        return ""
    harder, easier = (
        " · ".join(map(view.label, side[:_MOST_NAMED]))
        + (f" and {len(side) - _MOST_NAMED:,} more" if len(side) > _MOST_NAMED else "")
        for side in view.rules.cone(view.focus)
    )
    name = f"“{view.label(view.focus)}”"
    if not harder and not easier:
        return f"{name} is in no rule."
    return f"Arrows lead from {name} to: {easier or 'nothing'}. They lead to it from: {harder or 'nothing'}."


def graph_chart(view: View) -> Chart | None:
    """For an overview or a report. None without rules."""
    if not len(view.rules):
        return None
    drawn, result = scene(view), view.result
    boxes = [
        {
            "x": node["x"],
            "y": node["y"],
            "text": "<br>".join([*map(literal, node["lines"]), node["note"]]),
            "showarrow": False,
            "font": {"size": 12, "color": INK},
            "bgcolor": "white",
            "bordercolor": NEUTRAL,
            "height": drawn.box[1] - 12,
            "borderpad": 5,
        }
        for node in drawn.nodes
    ]
    keys = [
        {"x": [None], "y": [None], "mode": "lines", "name": literal(entry["text"]), "line": _line(entry)}
        for entry in drawn.legend
    ]
    shapes = [{"type": "path", "path": _path(edge["points"]), "line": _line(edge)} for edge in drawn.edges]
    picture = figure(
        [*keys, _heads(drawn)],
        shapes=shapes,
        annotations=boxes,
        xaxis={"visible": False, "range": [0, drawn.width]},
        yaxis={"visible": False, "range": [drawn.height, 0]},
        margin={"t": 40, "b": 0},
    )
    body = [
        [
            rule_sentence(result, *at),
            strength_text(result.strength[at]),
            share_text(result.pairs.confidence[at]),
            standing(result, *at),
        ]
        for at in zip(view.rules.premises[drawn.rules], view.rules.conclusions[drawn.rules], strict=True)
    ]
    head = ["Rule", view.measure, "Confidence", "Beyond ability"]
    return Chart(picture, drawn.sentence, head, body, round(drawn.height) + 40)


def _line(edge: dict[str, Any]) -> dict[str, Any]:
    ink, dashes = edge["stroke"]
    return {"color": ink, "dash": _DASHES[dashes], "width": 3.4 if edge.get("beyond") else 1.5}


def _path(points: list[list[float]]) -> str:
    curves = (
        f"C{x0},{(y0 + y1) / 2} {x1},{(y0 + y1) / 2} {x1},{y1}" for (x0, y0), (x1, y1) in pairwise(points)
    )
    return "M{},{}".format(*points[0]) + "".join(curves)


def _heads(drawn: Scene) -> dict[str, Any]:
    heads = [
        (
            edge["points"][end][0],
            edge["points"][end][1] + back,
            f"triangle-{way}",
            edge["stroke"][0],
            literal(edge["title"], 160),
        )
        for edge in drawn.edges
        for way, end, back in (("down", -1, -4), ("up", 0, 4))
        if edge[way]
    ]
    xs, ys, symbols, inks, texts = map(list, zip(*heads, strict=True))
    marker = {"symbol": symbols, "color": inks, "size": 11}
    return {
        "x": xs,
        "y": ys,
        "mode": "markers",
        "marker": marker,
        "hovertext": texts,
        "hoverinfo": "text",
        "showlegend": False,
    }
