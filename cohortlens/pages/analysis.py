"""What the pages that show an analysis share: starting it, its settings, its progress and its downloads."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dash import Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.development.base_component import Component

from cohortlens.pages.ahead import ahead
from cohortlens.pages.header import header, view_of
from cohortlens.pages.running import job_of, job_panel
from cohortlens.pages.visit import Visit, address, class_path, go_to, workspace
from cohortlens.report.spreadsheets import WRITERS
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.controls import link_button, named, notice
from components.form import FORM_INPUTS, form_values, method_form
from components.set_aside import keys_behind
from core.errors import InputError
from core.method import SHARED_OPTIONS, Method
from core.registry import METHODS, find_method

type Data = dict[str, Any]


def analysis_page(
    visit: Visit,
    slug: str,
    methods: Sequence[Method],
    results: Callable[[Opened], Any],
    given: Mapping[str, Any] | None = None,
    controls: Callable[[Opened], Any] | None = None,
) -> list[Any]:
    """Start the analysis that the address names, or else the usual one, and lay out its page.

    The page's callbacks show and fill `<slug>-answer`, `<slug>-results` and `<slug>-downloads`. The store
    `k` holds the k that was picked, and `other-options` sets the options that have no control in the form.
    `controls` makes the page's own for those, which join the settings.
    """
    if isinstance(visit.contents.outcome, InputError) and "analysis" not in visit.query:
        return unreadable(visit, slug)
    analysis_id = visit.query.get("analysis") or submit_usual(visit, methods, given)
    opened = workspace().analyses.open(analysis_id, wait=True, partial=True)
    method = find_method(opened.recipe.method)
    if opened.analysis.class_id != visit.group.id or method not in methods:
        raise NotFoundError
    k = asked_k(visit.query)
    settings = [
        html.Div(_form(methods, opened), id="settings-form"),
        controls(opened) if controls else None,
        html.Div(id="settings-error"),
    ]
    downloads = html.Div(id=f"{slug}-downloads", className="row", hidden=True)
    return [
        header(visit, slug, opened.recipe.options.get("where", {}), downloads),
        _out_of_date(visit, slug) if opened.revision.id != visit.revision.id else None,
        html.Div(
            [
                html.Section(id=f"{slug}-answer", className="answer", hidden=True, **named("The answer")),
                html.Section(settings, className="settings", **named("Settings")),
            ],
            className="card summary",
        ),
        job_panel(opened.analysis),
        html.Div(results(opened), id=f"{slug}-results", className="page", hidden=True),
        dcc.Store(id="k", data={"k": k} if k else None),
        ahead("k"),
        dcc.Store(id="other-options", data={}),
    ]


def asked_k(query: Mapping[str, str], name: str = "k") -> int | None:
    """A number of clusters or factors in an address. Anything else is passed over."""
    text = query.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 4 else None


def unreadable(visit: Visit, slug: str) -> list[Any]:
    """The page of a class whose files cannot be read yet."""
    way_out = link_button("Settle it on Data", class_path(visit.group.id, "data"))
    return [header(visit, slug, {}), notice(str(visit.contents.outcome), way_out, tone="error")]


def submit_usual(
    visit: Visit, methods: Sequence[Method], given: Mapping[str, Any] | None = None, remember: bool = True
) -> str:
    """The class's last recipe, less whatever its files no longer have, or else the first method's defaults.

    An address with `method=` chooses among the methods, and one with `like=` names an analysis whose shared
    options carry over. `given` overrules the options that a method has.
    """
    analyses, book = workspace().analyses, visit.contents.book
    methods = [each for each in methods if each.name == visit.query.get("method")] or methods
    recipe = analyses.last_recipe(visit.group.id, [each.name for each in methods])
    method = find_method(recipe.method) if recipe else methods[0]
    values = dict(recipe.options) if recipe else {}
    if "like" in visit.query:
        earlier = analyses.open(visit.query["like"]).recipe
        values = find_method(earlier.method).carried_over(earlier.options) | {
            name: value for name, value in values.items() if name not in SHARED_OPTIONS
        }
    items = {item.key for item in book.items}
    known = items | set(book.student_keys)
    values["items"] = [key for key in values.get("items") or () if key in items] or None
    values["put_back"] = [key for key in values.get("put_back", ()) if key in known]
    values |= {"where": visit.where(), **(given or {})}
    return analyses.submit(visit.revision, method.name, method.parse_known(values), remember)


def download_links(slug: str, analysis_id: str, **query: Any) -> list[Component]:
    """For `<slug>-downloads`. The query is handed to the page's `sheets`."""
    links = (
        link_button(
            kind.upper(),
            address(f"/analyses/{analysis_id}/{slug}.{kind}", **query),
            id=f"download-{kind}",
            download="",
            **named(f"Download as {kind.upper()}"),
        )
        for kind in WRITERS
    )
    recipe = link_button(
        "Recipe",
        address(f"/analyses/{analysis_id}/recipe.json"),
        download="",
        title="The settings, with which `cohortlens run --recipe` repeats this analysis",
    )
    return [html.Span("Download", className="fine"), *links, recipe]


def show_address(place: Data, job: Data, **query: Any) -> None:
    """From a callback, make the browser's address that of what is drawn."""
    set_props(
        "shown-address", {"data": class_path(place["class"], place["page"], analysis=job["id"], **query)}
    )


def register(app: Dash) -> None:
    app.callback(
        Output("settings-error", "children"),
        Output("job", "data"),
        Output("k", "data"),
        Output("settings-form", "children"),
        Output("place", "data"),
        *FORM_INPUTS,
        Input("method", "value"),
        Input("other-options", "data"),
        State("place", "data"),
        State("job", "data"),
        prevent_initial_call=True,
    )(_submit)


def _submit(_values: Any, _switches: Any, name: str, others: Data, place: Data, job: Data) -> list[Any]:
    analyses, method = workspace().analyses, find_method(name)
    earlier = analyses.open(job["id"])
    before = find_method(earlier.recipe.method)
    if method.result is not before.result:
        go_to(class_path(place["class"], place["page"], method=name, like=job["id"]))
        return [no_update] * 5
    try:
        values = earlier.recipe.options | others | {"where": place["where"]}
        if "aliases" in others:
            values["put_back"] = keys_behind(earlier.book, others["aliases"])
        values |= form_values([*ctx.inputs_list[0], *ctx.inputs_list[1]], earlier.book.items)
        options = method.parse_known(values if method is before else before.carried_over(values))
    except InputError as error:
        return [notice(str(error), tone="error"), *[no_update] * 4]
    analysis_id = analyses.submit(earlier.revision, name, options)
    if analysis_id == job["id"]:
        return [None, *[no_update] * 4]
    analyses.abandon(job["id"])
    opened = analyses.open(analysis_id, wait=True, partial=True)
    if method is before:
        return [None, job_of(opened.analysis), None, no_update, no_update]
    # Methods with one kind of result share all of the page but its form.
    alike = [each for each in METHODS.values() if each.result is method.result]
    return [None, job_of(opened.analysis), None, _form(alike, opened), place | {"view": {}}]


def _form(methods: Sequence[Method], opened: Opened) -> Component:
    method, book = find_method(opened.recipe.method), opened.book
    return method_form(
        methods, method, method.options.parse(opened.recipe.options), book.items, list(book.attributes)
    )


def _out_of_date(visit: Visit, slug: str) -> Component:
    again = link_button("Run it on the current data", class_path(visit.group.id, slug, **view_of(visit)))
    text = "This result is out of date: the class's files, or how they are read, have changed since."
    return notice(text, again, tone="caution")
