"""The implicative graph, which can be rearranged, and its settings."""

from typing import Any

from components.implications.scene import STROKES, scene
from components.implications.view import DRAWINGS, View
from core.gradebook.model import counted
from core.implication.rules import THRESHOLDS, Sieve
from core.implication.wording import why_empty

_SHOWN = {"all": "All rules", "corrected": "Surer than chance", "beyond": "Beyond ability"}
_MOST_NAMED = 12


def settings_form(thresholds: tuple[float | None, ...], sieve: Sieve, draw: str | None) -> dict[str, Any]:
    """What the graph's controls start at. A threshold that is off is None."""
    return {
        "thresholds": [
            {"on": bool(threshold), "value": threshold or usual, "ink": ink}
            for threshold, usual, (ink, _) in zip(thresholds, THRESHOLDS, STROKES, strict=True)
        ],
        "confidence": round(100 * sieve.confidence),
        "choices": [
            {"name": "only", "label": "Rules", "options": _SHOWN, "value": sieve.only},
            {"name": "draw", "label": "Arrows", "options": DRAWINGS, "value": draw},
        ],
        "bothWays": sieve.both_ways,
    }


def graph(view: View) -> dict[str, Any]:
    """What the graph shows. Without rules it has no `scene`, and its sentence says why."""
    result = view.result
    if not len(view.rules):
        hidden = len(view.all_rules)
        return {"sentence": why_empty(result, view.sieve) if hidden else "There is no rule to draw."}
    drawn = scene(view)
    scored = all(variable.kind in ("binary", "pass") for variable in result.variables)
    caption = (
        f"{counted(result.students, 'student')}; {result.recipe.options['law'].title()} law; "
        f"{view.measure.lower()} above {view.sieve.threshold:g}; confidence from {view.sieve.confidence:.0%}"
        + (f"; pass mark {result.pass_mark:g}%" if result.pass_mark else "")
        + f". Boxes give the {'success rate' if scored else 'mean'}."
    )
    extra = {
        "caption": caption,
        "measure": view.measure,
        "usualKind": "confidence" if result.saturated else "strength",
    }
    return {
        "sentence": drawn.sentence,
        "scene": vars(drawn) | extra,
        "variables": [[variable.name, variable.label] for variable in result.variables],
        "focus": None if view.focus is None else _focus(view, view.focus),
    }


def _focus(view: View, variable: int) -> dict[str, str]:
    harder, easier = (
        " · ".join(map(view.label, side[:_MOST_NAMED]))
        + (f" and {len(side) - _MOST_NAMED:,} more" if len(side) > _MOST_NAMED else "")
        for side in view.rules.cone(variable)
    )
    name, own = f"“{view.label(variable)}”", view.result.variables[variable]
    sentence = (
        f"Arrows lead from {name} to: {easier or 'nothing'}. They lead to it from: {harder or 'nothing'}."
        if harder or easier
        else f"{name} is in no rule."
    )
    return {"name": own.name, "item": own.item, "sentence": sentence}
