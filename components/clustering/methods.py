"""What only one method shows. It has a module here, named after it, with `cards`, `sheets` or `text`."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from components.clustering.view import View
from components.tables import Column

if TYPE_CHECKING:  # the command line need not wait for Dash
    from dash.development.base_component import Component


def method_cards(view: View) -> list[Component]:
    """The method's own charts for the k that is shown."""
    return _own(view, "cards") or []


def method_sheets(view: View) -> Mapping[str, Sequence[Column]]:
    """The method's own tables for a workbook."""
    return _own(view, "sheets") or {}


def method_text(view: View) -> list[str]:
    """The method's own paragraphs for the terminal."""
    return _own(view, "text") or []


def _own(view: View, part: str) -> Any:
    name = f"components.clustering.{view.exploration.result.method}"
    function = getattr(import_module(name), part, None) if find_spec(name) else None
    return function(view) if function else None
