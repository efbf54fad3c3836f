"""Classes: the drop zone, the examples, and earlier uploads."""

from datetime import datetime, timedelta
from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from cohortlens.pages.visit import FIRST_PAGE, address, class_path, go_to, on_action, workspace
from cohortlens.service.schema import Class, Revision, now
from components.controls import (
    action,
    button,
    card,
    drop_zone,
    editable_name,
    line,
    link_button,
    named,
    notice,
    static,
)
from core.examples import EXAMPLES
from core.gradebook.model import counted

WARMING = "Cohortlens is getting ready, which takes a few minutes on its first start."
_SOON = timedelta(days=30)


def layout() -> list[Any]:
    space = workspace()
    examples = [
        html.Button(
            [
                html.Img(src=address(f"/assets/icons/example-{name}.svg"), alt=""),
                html.Strong(example.title),
                html.Span("Simulated", className="badge"),
                html.Span(example.summary, className="fine"),
            ],
            className="example",
            **action("open-example", name=name),
        )
        for name, example in EXAMPLES.items()
    ]
    listed = [
        (group, revision, space.retention.announce(group)) for group, revision in space.classes.listed()
    ]
    earlier = [_line(*entry) for entry in listed]
    return [
        html.Div(
            [
                html.H1("Find the structure in your class"),
                html.P(
                    "Which students are alike, who needs which topic, and who could work together. Your "
                    "grades never leave Cohortlens.",
                    className="lead",
                ),
            ]
        ),
        html.Div(notice(f"{WARMING} You can add a class meanwhile."), id="warming", hidden=space.warm),
        *(_last_warning(group, last) for group, _, last in listed if last and last - now() < _SOON),
        drop_zone(
            "Drop a gradebook here",
            "The export from Canvas, Moodle, Google Classroom or another LMS as it is, or your own "
            "spreadsheet.",
        ),
        *[static(card("Your classes", html.Ul(earlier, className="lines")))] * bool(earlier),
        _retention_rule(space.retention.days),
        static(html.Section([html.H2("Or try an example"), html.Div(examples, className="examples")])),
        dcc.Interval(id="warm-poll", interval=1000, disabled=space.warm),
        *(dcc.Store(id=name) for name in ("open-example", "rename-class", "delete-class")),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output("warming", "hidden"),
        Output("warm-poll", "disabled"),
        Input("warm-poll", "n_intervals"),
        prevent_initial_call=True,
    )
    def follow_warm_up(_: int) -> tuple[bool, bool]:
        return workspace().warm, workspace().warm

    @on_action(app, "open-example")
    def open_example(example: dict[str, Any]) -> None:
        go_to(class_path(workspace().classes.open_example(example["name"]), FIRST_PAGE))

    @on_action(app, "rename-class")
    def rename(change: dict[str, Any]) -> None:
        workspace().classes.rename(change["id"], change["value"])
        go_to()

    @on_action(app, "delete-class")
    def delete(target: dict[str, Any]) -> None:
        workspace().classes.delete(target["id"])
        go_to()


def day(moment: datetime) -> str:
    """As in 3 Feb 2027."""
    return f"{moment.day} {moment:%b %Y}"


def kept_until(last_day: datetime) -> str:
    """How a class's date of deletion is announced."""
    return f"Kept until {day(last_day)}"


def _retention_rule(days: int | None) -> Component | None:
    if days is None:
        return None
    return notice(
        f"Your institution keeps a class for {counted(days, 'day')} after you last open it. "
        "It is then deleted with its files and results."
    )


def _last_warning(group: Class, last_day: datetime) -> Component:
    keep = link_button("Open it", class_path(group.id, FIRST_PAGE), **named(f"Open it: {group.name}"))
    return notice(
        f"“{group.name}” will be deleted after {day(last_day)}. To keep it, open it.", keep, tone="caution"
    )


def _line(group: Class, revision: Revision, last_day: datetime | None) -> Component:
    name = editable_name(group.id, group.name, "Name of the class", action("rename-class", id=group.id))
    kind = "Simulated" if group.example else f"Added {day(group.created_at)}"
    details = [kind, *([kept_until(last_day)] if last_day else []), revision.description]
    question = f"Delete “{group.name}” with its files and results? This cannot be undone."
    tools = [
        link_button("Open", class_path(group.id, FIRST_PAGE), **named(f"Open {group.name}")),
        button(
            "Delete",
            "subtle",
            **{"data-confirm": question, "aria-label": f"Delete {group.name}"},
            **action("delete-class", id=group.id),
        ),
    ]
    return line(name, " · ".join(details), *tools, key=group.id)
