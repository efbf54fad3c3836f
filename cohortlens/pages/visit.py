"""What a page is, and what it is given."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from dash import Dash, Input, State, set_props
from flask import g, has_request_context, request

from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.classes import Contents
from cohortlens.service.schema import Class, Recipe, Revision
from cohortlens.service.workspace import Workspace
from components.names import with_names_apart
from components.tables import without_names
from core.gradebook.model import Gradebook

type Where = dict[str, list[str]]

FIRST_PAGE = "overview"  # where an upload, an example and "Open" lead


@dataclass(frozen=True)
class Visit:
    """A request for a page of one class."""

    group: Class
    revision: Revision
    contents: Contents
    query: Mapping[str, str]

    def where(self) -> Where:
        """The class's filter, without what its files no longer have."""
        book = self.contents.outcome
        saved: Where = workspace().classes.edits(self.group.id, "filter").get("", {})
        attributes = book.attributes if isinstance(book, Gradebook) else {}
        kept = {
            heading: [value for value in values if value in attributes.get(heading, ())]
            for heading, values in saved.items()
        }
        return {heading: values for heading, values in kept.items() if values}


@dataclass(frozen=True)
class Page:
    """A page of a class, at /classes/<id>/<slug>. `register` adds its callbacks and routes.

    `sheets` makes the tables that its download links lead to, from an analysis and the link's query.
    """

    slug: str
    question: str
    name: str
    layout: Callable[[Visit], Any]
    register: Callable[[Dash], None]
    sheets: Callable[[Opened, Mapping[str, str]], Sheets] | None = None


def workspace() -> Workspace:
    """That of whoever made the current request."""
    current: Workspace = g.workspace
    return current


def address(path: str, **query: Any) -> str:
    """What a link to a path of the dashboard holds. Every link is made here."""
    prefix = request.script_root if has_request_context() else ""
    return prefix + path + (f"?{urlencode(query)}" if query else "")


def class_path(class_id: str, slug: str, **query: Any) -> str:
    """The address of a class's page."""
    return address(f"/classes/{class_id}/{slug}", **query)


def names_hidden() -> bool:
    """Whether the switch for a projector is on. A cookie holds it, so names never flash by on a reload."""
    return has_request_context() and request.cookies.get("hide-names") == "true"


def as_shown(book: Gradebook, revision: Revision) -> Gradebook:
    """A revision's gradebook, with namesakes told apart, or its names hidden if the teacher wants that."""
    show = without_names if names_hidden() else with_names_apart
    return workspace().memory.get((show.__name__, revision.id), lambda: show(book))


def options_in_sight(recipe: Recipe) -> dict[str, Any]:
    """A filter may name a student, as one by lab partner does."""
    if names_hidden() and recipe.options.get("where"):
        return recipe.options | {"where": {"Filter": ["hidden"]}}
    return recipe.options


def go_to(address: str | None = None) -> None:
    """From a callback, open another page, or with no address draw this one again."""
    set_props("go-to", {"data": {"address": address, "at": time.time()}})


def on_action(app: Dash, store: str, *states: State) -> Callable[[Callable[..., None]], None]:
    """Call a function with the detail of each `components.controls.action` on this store, and any states."""

    def register(function: Callable[..., None]) -> None:
        @app.callback(Input(store, "data"), *states, prevent_initial_call=True)
        def respond(detail: dict[str, Any] | None, *values: Any) -> None:
            if detail:
                function(detail, *values)

    return register
