"""The page's frame. Opening it starts the analysis, and callbacks fill the frame in."""

from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.header import header
from cohortlens.pages.running import job_panel
from cohortlens.pages.visit import Visit, as_shown, class_path, workspace
from cohortlens.report.clusters import roster_columns
from cohortlens.report.spreadsheets import WRITERS
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.chart import chart_card
from components.controls import card, link_button, named, notice, search_box
from components.form import method_form
from components.grid import student_grid
from core.clustering.method import ClusteringMethod
from core.errors import InputError
from core.registry import METHODS

CLUSTERINGS = {name: method for name, method in METHODS.items() if isinstance(method, ClusteringMethod)}


def layout(visit: Visit) -> list[Any]:
    if isinstance(visit.contents.outcome, InputError) and "analysis" not in visit.query:
        way_out = link_button("Settle it on Data", class_path(visit.group.id, "data"))
        return [header(visit, "clusters", {}), notice(str(visit.contents.outcome), way_out, tone="error")]

    opened = workspace().analyses.open(visit.query.get("analysis") or _submit_usual(visit), wait=True)
    if opened.analysis.class_id != visit.group.id or opened.recipe.method not in CLUSTERINGS:
        raise NotFoundError
    k = visit.query.get("k", "")
    downloads = [
        html.A(
            kind.upper(),
            id=f"download-{kind}",
            className="link-button",
            download="",
            **named(f"Download as {kind.upper()}"),
        )
        for kind in WRITERS
    ]
    tools = html.Div(
        [html.Span("Download", className="fine"), *downloads], id="downloads", className="row", hidden=True
    )
    return [
        header(visit, "clusters", opened.recipe.options.get("where", {}), tools),
        _out_of_date(visit) if opened.revision.id != visit.revision.id else None,
        html.Div(
            [
                html.Section(id="answer", className="answer", hidden=True, **named("The answer")),
                _settings(opened),
            ],
            className="card summary",
        ),
        job_panel(opened.analysis),
        html.Div(_results(opened), id="results", className="page", hidden=True),
        dcc.Store(id="k", data={"k": int(k)} if k.isdecimal() and len(k) < 4 else None),
        dcc.Store(id="other-options", data={"put_back": opened.recipe.options.get("put_back", [])}),
        *(dcc.Store(id=name) for name in ("cluster", "student", "step", "rename", "renamed")),
    ]


def _submit_usual(visit: Visit) -> str:
    """The class's last recipe, less whatever its files no longer have, or else the defaults."""
    analyses, book = workspace().analyses, visit.contents.book
    recipe = analyses.last_recipe(visit.group.id, CLUSTERINGS)
    method = CLUSTERINGS[recipe.method] if recipe else next(iter(CLUSTERINGS.values()))
    values = dict(recipe.options) if recipe else {}
    items = {item.key for item in book.items}
    known = items | set(book.student_keys)
    values["items"] = [key for key in values.get("items") or () if key in items] or None
    values["put_back"] = [key for key in values.get("put_back", ()) if key in known]
    values["where"] = visit.where()
    return analyses.submit(visit.revision, method.name, method.options.parse(values))


def _out_of_date(visit: Visit) -> Component:
    again = link_button("Run it on the current data", class_path(visit.group.id, "clusters"))
    text = "This result is out of date: the class's files, or how they are read, have changed since."
    return notice(text, again, tone="caution")


def _settings(opened: Opened) -> Component:
    method = CLUSTERINGS[opened.recipe.method]
    form = method_form(
        list(CLUSTERINGS.values()), method, method.options.parse(opened.recipe.options), opened.book.items
    )
    return html.Section([form, html.Div(id="settings-error")], className="settings", **named("Settings"))


def _results(opened: Opened) -> list[Any]:
    axes = [
        dmc.Select(
            id=f"axis-{way}",
            placeholder=f"{way.title()}: best view",
            clearable=True,
            searchable=True,
            size="xs",
            data=[],
            clearButtonProps=named("Back to the best view"),
            **named(f"Item on the axis that runs {way}"),
        )
        for way in ("across", "up")
    ]
    steps = html.Div(id="stepper", className="row")
    roster = student_grid("roster", roster_columns(as_shown(opened.book, opened.revision)))
    return [
        html.Div(id="cautions", className="contents"),
        html.Div(
            [
                chart_card(
                    "voronoi",
                    "Map of the class",
                    html.Div([html.Div(axes, className="row axes"), steps], className="row spread"),
                ),
                html.Section(
                    html.Div(id="cluster-cards", tabIndex=0), className="clusters", **named("The clusters")
                ),
            ],
            className="map-and-clusters",
        ),
        chart_card("profiles", "Profiles"),
        html.Div(id="set-aside", className="contents"),
        html.Div(
            [
                chart_card("look-alikes", "Against classes without groups"),
                chart_card("elbow", "Elbow curve"),
                chart_card("criteria", "BIC and AIC"),
                chart_card("silhouette", "Silhouette"),
            ],
            className="curves",
        ),
        card(
            "Roster",
            html.P(id="roster-sentence", className="sentence"),
            roster,
            tools=[search_box("roster-search")],
        ),
        html.Div(id="student-card", className="contents"),
    ]
