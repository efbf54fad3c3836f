"""The frame around every page: navigation, routing and errors."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, dcc, html, set_props
from dash.development.base_component import Component
from flask import g, has_request_context

from cohortlens.pages import analysis, classes, downloads, header, running
from cohortlens.pages.blocks import BLOCKS
from cohortlens.pages.clusters import CLUSTERS
from cohortlens.pages.compare import COMPARE
from cohortlens.pages.data import DATA
from cohortlens.pages.factors import FACTORS
from cohortlens.pages.implications import IMPLICATIONS
from cohortlens.pages.overview import OVERVIEW
from cohortlens.pages.teams import TEAMS
from cohortlens.pages.visit import Page, Visit, address, class_path, names_hidden, workspace
from cohortlens.service.faults import UNEXPECTED, log_fault
from cohortlens.service.store import NotFoundError
from components.controls import icon, link_button, named, notice, static
from components.theme import MANTINE
from core.errors import InputError

PAGES = {
    page.slug: page for page in [OVERVIEW, DATA, CLUSTERS, FACTORS, BLOCKS, IMPLICATIONS, COMPARE, TEAMS]
}
_OFFLINE = "Cohortlens is not answering. Your classes are kept: reload this page once it is running again."


def install(app: Dash) -> None:
    """Give an app its layout and every callback."""
    app.layout = _frame
    app.callback(
        Output("page", "children"),
        Output("links", "children"),
        Output("title", "data"),
        Output("alert", "children"),
        Input("address", "data"),
        prevent_initial_call=True,
    )(_route)
    for function, source in (
        ("start", Input("page", "id")),
        ("goTo", Input("go-to", "data")),
        ("showAddress", Input("shown-address", "data")),
        ("showTitle", Input("title", "data")),
        ("hideNames", Input("hide-names", "checked")),
    ):
        app.clientside_callback(
            ClientsideFunction("cohortlens", function), source, prevent_initial_call=function != "start"
        )
    for register in (
        analysis.register,
        classes.register,
        header.register,
        running.register,
        *(page.register for page in PAGES.values()),
    ):
        register(app)
    downloads.register(app.server, PAGES)


def show_error(error: Exception) -> None:
    """What becomes of an error in a callback."""
    set_props("alert", {"children": notice(_message(error), tone="error")})


def _message(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    log_fault(error)
    return UNEXPECTED


def _frame() -> Component:
    brand = html.A(
        [html.Img(src=address("/assets/icons/logo.svg"), alt=""), "Cohortlens"],
        href=address("/"),
        className="brand",
    )
    scheme = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"),
        darkIcon=icon("moon"),
        variant="default",
        size="md",
        **named("Light or dark"),
    )
    tools = html.Div(
        [dmc.Switch(id="hide-names", label="Hide names", checked=names_hidden()), scheme], className="tools"
    )
    return dmc.MantineProvider(
        [
            html.Div(
                [
                    html.A("Skip to the page", href="#top", className="skip link-button"),
                    html.Header(
                        [static(brand), html.Nav(id="links"), static(_sign_out()), tools], className="sidebar"
                    ),
                    html.Main(
                        [
                            html.Div(id="top", tabIndex=-1),
                            html.Div(notice(_OFFLINE, tone="error"), id="offline", hidden=True),
                            html.Div(id="alert"),
                            html.Div(id="page"),
                        ]
                    ),
                ],
                className="frame",
            ),
            *(dcc.Store(id=name) for name in ("address", "go-to", "shown-address", "title")),
        ],
        theme=MANTINE,
        defaultColorScheme="auto",
    )


def _sign_out() -> Component | None:
    # Dash also draws the frame once outside any teacher's request, to check it.
    if not (has_request_context() and "workspace" in g and workspace().teacher):
        return None
    parts = [
        html.Span(workspace().teacher, className="fine"),
        html.Button("Sign out", className="link-button"),
    ]
    return html.Form(parts, action=address("/auth/sign-out"), method="post", className="signed-in")


def _route(shown: dict[str, Any]) -> tuple[Any, Any, str, None]:
    url = urlsplit(shown["address"])
    path = url.path.removeprefix(address("")) or "/"
    links = [_link(address("/"), "classes", "Classes", "Add or open a class", path == "/")]
    try:
        if path == "/":
            content, title = classes.layout(), "Classes"
        else:
            page, visit = _find(path, dict(parse_qsl(url.query)))
            links.append(html.P(visit.group.name, className="nav-class"))
            if last_day := workspace().retention.renew(visit.group):
                links.append(html.P(classes.kept_until(last_day), className="fine kept-until"))
            links += [
                _link(
                    class_path(visit.group.id, each.slug), each.slug, each.question, each.name, each is page
                )
                for each in PAGES.values()
            ]
            content, title = page.layout(visit), page.name
    except Exception as error:
        content = [
            html.H1("This page cannot be shown"),
            notice(_message(error), link_button("Classes", address("/")), tone="error"),
        ]
        title = "Not shown"
    # A new key makes the page start afresh, where redrawing the same address keeps its place.
    return (
        html.Div(content, className="page", key=str(shown["visit"])),
        static(links),
        f"{title} · Cohortlens",
        None,
    )


def _find(path: str, query: dict[str, str]) -> tuple[Page, Visit]:
    match = re.fullmatch(r"/classes/(\w+)/(\w+)/?", path)
    if not match or match[2] not in PAGES:
        raise NotFoundError
    group, revision = workspace().classes.get(match[1])
    return PAGES[match[2]], Visit(group, revision, workspace().classes.contents(revision), query)


def _link(href: str, picture: str, title: str, beneath: str, current: bool) -> Component:
    words = html.Span([html.Strong(title), html.Small(beneath)])
    here: dict[str, Any] = {"aria-current": "page"} if current else {}
    return html.A([icon(picture), words], href=href, **here)
