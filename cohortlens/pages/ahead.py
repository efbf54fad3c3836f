"""Sending a page's outputs ahead for each k or cut, so that picking one is painted without the server.

The page's usual callback still follows the click, and has the last word. See assets/actions.js.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from dash import Output
from dash.development.base_component import Component

from components.controls import Part
from components.encoding import as_json

_MOST_CHARACTERS = 950_000  # so that two fit in one response
_MOST_SECONDS = 0.6


def ahead(store: str) -> Component:
    """Where the outputs wait, for actions on this store."""
    return Part("Ahead", id=f"{store}-ahead", store=store)


def ahead_output(store: str) -> Output:
    """What a callback declares in order to return `sent_ahead`."""
    return Output(f"{store}-ahead", "sent", allow_duplicate=True)  # pages share the id


def nearest_first(ks: Iterable[int], shown: int) -> list[int]:
    """In the order in which they are likely to be picked."""
    return sorted(ks, key=lambda k: abs(k - shown))


def sent_ahead(
    job: dict[str, Any],
    outputs: Sequence[Output],
    details: Iterable[dict[str, Any]],
    draw: Callable[[dict[str, Any]], Sequence[Any]],
) -> dict[str, Any]:
    """`draw` gives the outputs' values for an action's detail. A large class gets only the first details."""
    choices, room, deadline = [], _MOST_CHARACTERS, time.monotonic() + _MOST_SECONDS
    for detail in details:
        changes: dict[str, tuple[Any, dict[str, Any]]] = {}
        for output, value in zip(outputs, draw(detail), strict=True):
            _, properties = changes.setdefault(output.component_id_str(), (output.component_id, {}))
            properties[output.component_property] = value
        text = as_json(list(changes.values())).decode()  # parsed only if it is picked
        if (room := room - len(text) - text.count('"') - text.count("\\")) < 0:
            break
        choices.append([detail, text])
        if time.monotonic() > deadline:
            break
    return {"job": job["id"], "choices": choices}
