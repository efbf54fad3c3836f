"""The parts of the page that its scripts draw. A callback fills one by its property `shown`."""

from typing import Any

from dash.development.base_component import Component

from components.controls import Part
from components.theme import FONT, INK, MUTED, NEUTRAL

_THEME = {"font": FONT, "ink": INK, "muted": MUTED, "neutral": NEUTRAL}


def part(kind: str, name: str, **properties: Any) -> Component:
    """`kind` names a function of assets/implications*.js: Graph, Rules or Tree."""
    return Part("Implications", id=name, kind=kind, shown=None, theme=_THEME, **properties)
