"""Small parts that every page uses."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from components.encoding import encoded


class ScriptedComponent(Component):
    """A React component of our own: a subclass's `_namespace` and `_type` name it in a script of assets/."""

    def __init__(self, **properties: Any) -> None:
        self._prop_names = self.available_properties = list(properties)
        self._valid_wildcard_attributes = self.available_wildcard_properties = []
        super().__init__()
        vars(self).update(properties)  # for each one that it is given, Dash would try to import the namespace

    def to_plotly_json(self) -> dict[str, Any]:
        whole: dict[str, Any] = super().to_plotly_json()
        return whole | {"props": encoded(whole["props"])}


class Part(ScriptedComponent):
    """One of the components that every page uses, by its name in assets/."""

    _namespace = "cohortlensParts"

    def __init__(self, kind: str, /, **properties: Any) -> None:
        self._type = kind
        super().__init__(**properties)


def static(content: Component | Sequence[Any] | None) -> Component | None:
    """HTML and scripted components that no callback names, as one component: it is drawn much sooner."""
    return None if content is None else Part("Static", content=content)


def later(content: Any, height: int = 0) -> Component:
    """Drawn once it is in sight or the page is quiet. What a callback sets in it sooner does not show."""
    return Part("Later", children=content, height=height)


def relay(name: str) -> Component:
    """A store whose `data` becomes its `painted` once the page shows what came with it.

    Callbacks that take `painted` then do not hold that picture up. `provisional` data waits a little longer,
    since what replaces it may be about to arrive.
    """
    return Part("Relay", id=name)


def action(store: str, **detail: Any) -> dict[str, Any]:
    """Properties that make an element put `detail` in a `dcc.Store` when it is clicked or its text changes.

    Unlike `n_clicks`, this never fires merely because the element was drawn. See assets/actions.js.
    """
    return {"data-store": store, "data-detail": json.dumps(detail)}


def button(label: Any, look: str = "default", **properties: Any) -> Component:
    """A button; the looks are `default`, `filled` and `subtle`."""
    return html.Button(label, type="button", className=f"button button-{look}", **properties)


def link_button(label: Any, href: str, **properties: Any) -> Component:
    """A real link that looks like a button."""
    return html.A(label, href=href, className="link-button", **properties)


def icon(name: str) -> Component:
    """One of assets/icons, in the colour of the text around it."""
    return html.Span(className=f"icon icon-{name}", **hidden_from_readers())


def hidden_from_readers() -> dict[str, Any]:
    """For decoration."""
    return {"aria-hidden": "true"}


def named(name: str) -> Any:
    """The name that a screen reader gives to what has no label in sight."""
    return {"aria-label": name}


def pressed(state: bool) -> dict[str, Any]:
    """For a button that is on or off."""
    return {"aria-pressed": str(state).lower()}


def editable_name(key: str, value: str, label: str, on_change: dict[str, Any]) -> Component:
    """A heading that can be typed over."""
    return Part("EditableName", key=key, value=value, attributes=named(label) | on_change)


def search_box(name: str) -> Component:
    """For a grid of students."""
    import dash_mantine_components as dmc  # slow to import, and the command line needs this module

    return dmc.TextInput(
        id=name, placeholder="Find a student", debounce=200, size="xs", **named("Find a student")
    )


def drop_zone(title: str, hint: str, class_id: str = "") -> Component:
    """Where files are dropped or picked, for a new class or for this one. See assets/upload.js."""
    properties: dict[str, Any] = {"data-class": class_id}
    return html.Div(
        [
            icon("upload"),
            html.Strong(title),
            html.P(hint, className="fine"),
            button("Choose a file", "default" if class_id else "filled"),
            html.Progress(id="upload-progress", max="1", hidden=True, **named("Upload")),
            html.P(id="upload-message", role="alert"),
        ],
        id="drop-zone",
        className="drop-zone small" if class_id else "drop-zone",
        **properties,
    )


def notice(text: Any, *buttons: Any, tone: Literal["info", "caution", "error"] = "info") -> Component:
    """A message, with what can be done about it."""
    return html.Div(
        [html.P(text), *([html.Div(list(buttons), className="row")] if buttons else [])],
        className=f"notice notice-{tone}",
        role="alert" if tone == "error" else "note",
    )


def card(title: Any, *content: Any, tools: Sequence[Any] = (), **properties: Any) -> Component:
    """A titled box, with its tools at the top right."""
    heading = html.Div([html.H2(title), html.Div(list(tools), className="row")], className="card-head")
    return html.Section([heading, *content], className="card", **properties)


def fold(title: str, *content: Any, **properties: Any) -> Component:
    """What is rarely needed, folded away."""
    return html.Details([html.Summary(title), *content], className="fold", **properties)


def line(name: Any, detail: str, *tools: Any, **properties: Any) -> Component:
    """An entry of an `html.Ul` with the class `lines`."""
    words = [html.Strong(name) if isinstance(name, str) else name, html.Span(detail, className="fine")]
    return html.Li([html.Div(words), html.Div(list(tools), className="row")], **properties)


def small_table(head: Sequence[str], body: Sequence[Sequence[Any]]) -> Component:
    """A table of plain values, drawn as one component."""
    table = Part("Table", data={"head": list(head), "body": [list(row) for row in body]})
    return html.Div(table, className="small-table", tabIndex=0)
