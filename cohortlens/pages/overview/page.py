"""A card for each finding, drawn as it arrives."""

from dataclasses import replace
from typing import Any

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component

from cohortlens.pages.analysis import Data, unreadable
from cohortlens.pages.classes import WARMING
from cohortlens.pages.header import header
from cohortlens.pages.overview.inquiry import asked, download, inquire, renames_of, why_not
from cohortlens.pages.visit import Visit, address, as_shown, class_path, go_to, on_action, workspace
from cohortlens.report.document import why_not_nameless
from cohortlens.report.findings import Question
from cohortlens.report.findings.finding import Finding, Source
from cohortlens.service.analyses import Opened, may_retry
from components.chart import chart_card
from components.controls import (
    action,
    button,
    card,
    fold,
    line,
    link_button,
    named,
    notice,
    small_table,
    static,
)
from components.tables import as_table
from core.errors import InputError


def layout(visit: Visit) -> list[Any]:
    if isinstance(visit.contents.outcome, InputError):
        return unreadable(visit, "overview")
    analyses = inquire(visit)
    slots, shown, busy = _slots(analyses, {}, wait=True)
    jump = html.A("Report", href="#overview-report", className="link-button")
    return [
        header(visit, "overview", visit.where(), jump),
        html.Div(
            [
                *(
                    html.Div(slot, id={"finding": question.method}, className="contents")
                    for (question, _), slot in zip(asked(analyses), slots, strict=True)
                ),
                _framed("What can I print or share?", _report_card(visit, busy)),
            ],
            className="findings",
        ),
        dcc.Store(id="overview-state", data={"analyses": analyses, "shown": shown}),
        dcc.Store(id="overview-retry"),
        dcc.Interval(id="overview-poll", interval=250, disabled=not busy),
    ]


def register(app: Dash) -> None:
    @app.callback(
        Output({"finding": ALL}, "children"),
        Output("overview-state", "data"),
        Output("overview-poll", "disabled"),
        Output("overview-downloads", "hidden"),
        Input("overview-poll", "n_intervals"),
        State("overview-state", "data"),
        # A new poll would drop a slow one's answer.
        running=[(Output("overview-poll", "max_intervals"), 0, -1)],
        prevent_initial_call=True,
    )
    def follow(_: int, state: Data) -> tuple[Any, ...]:
        slots, shown, busy = _slots(state["analyses"], state["shown"])
        return slots, state | {"shown": shown}, not busy, busy

    @on_action(app, "overview-retry")
    def retry(wish: Data) -> None:
        workspace().analyses.retry(wish["analysis"])
        go_to()

    app.server.add_url_rule("/reports/<class_id>.<any(html,xlsx):kind>", "report", download)


def _slots(
    analyses: dict[str, str], shown: dict[str, str], wait: bool = False
) -> tuple[list[Any], dict[str, str], bool]:
    """What has changed since `shown`, what is then shown, and whether more is to come."""
    space, slots, now, held = workspace(), list[Any](), dict(shown), False
    for place, (question, analysis_id) in enumerate(asked(analyses)):
        opened = None
        if shown.get(question.method) != "done" and not held:
            opened = space.analyses.open(analysis_id, wait=wait and place == 0)
            # On a first start, the others' kernels would all be compiled ahead of the first finding's.
            held = place == 0 and not space.warm and opened.analysis.is_busy
            now[question.method] = _stage(opened) if opened.analysis.is_busy else "done"
        stage = now.setdefault(question.method, "Waiting for its turn…")
        if stage == shown.get(question.method):
            slots.append(no_update)
        elif opened and stage == "done":
            slots.append(_answer(question, opened))
        else:
            waiting = html.Div(html.P(stage, className="sentence"), className="card waiting")
            slots.append(static(_framed(question.words, waiting)))
    return slots, now, set(now.values()) != {"done"}


def _stage(opened: Opened) -> str:
    analysis = opened.analysis
    words = f"{analysis.message or 'Starting'}…" if analysis.state == "running" else "Waiting for its turn…"
    return words if workspace().warm else f"{words} {WARMING}"


def _answer(question: Question, opened: Opened) -> Component:
    analysis = opened.analysis
    own_page = question.method in ("conversations", "reteach")  # these are not what their pages run
    link = class_path(analysis.class_id, question.page, **({} if own_page else {"analysis": analysis.id}))
    if opened.result is None or analysis.state != "done":
        return _unanswered(question, opened, link)
    # A finding lists no attributes, but needs them to apply the filter.
    book = replace(as_shown(opened.book, opened.revision), attributes=opened.book.attributes)
    source = Source(book, renames_of(analysis.class_id))
    onward = html.A(f"{question.onward} →", href=link, className="onward") if question.onward else None
    return _framed(question.words, _card(question, question.find(source, opened.result), onward))


def _unanswered(question: Question, opened: Opened, link: str) -> Component:
    """The same file and settings are refused again, so then the way out is to the question's page."""
    analysis = opened.analysis
    if may_retry(analysis):
        again = named(f"Try again: {question.words}") | action("overview-retry", analysis=analysis.id)
        way_out = button("Try again", **again)
    else:
        way_out = link_button(f"Open {question.page.title()}", link)
    return _framed(question.words, notice(f"Not answered. {why_not(opened)}", way_out))


def _card(question: Question, finding: Finding, onward: Component | None) -> Component | None:
    plain, small_print = finding.plain_cautions, finding.small_print
    content = [
        html.Ul([line(*entry) for entry in finding.lines], className="lines") if finding.lines else None,
        html.P(" ".join(plain), className="fine caveat") if plain else None,
        fold("Small print", html.P(" ".join(small_print), className="fine")) if small_print else None,
        *(fold(title, small_table(*as_table(columns))) for title, columns in finding.details.items()),
        onward,
    ]
    if finding.chart is None:
        return static(card(finding.title, html.P(finding.explanation, className="sentence"), *content))
    # Nothing on this page answers a click on a point.
    traces = [trace | {"customdata": None} for trace in finding.chart.figure["data"]]
    chart = replace(
        finding.chart, figure=finding.chart.figure | {"data": traces}, sentence=finding.explanation
    )
    return chart_card(f"overview-{question.method}", finding.title, static(content), chart=chart)


def _framed(question: str, content: Component | None) -> Component:
    return html.Div([html.P(question, className="question"), content], className="finding")


def _report_card(visit: Visit, busy: bool) -> Component:
    def links(version: str, **query: str) -> list[Component]:
        return [
            link_button(
                label,
                address(f"/reports/{visit.group.id}.{kind}", **query),
                download="",
                **named(f"{label} {version}"),
            )
            for kind, label in (("html", "Report"), ("xlsx", "Workbook"))
        ]

    refusal = why_not_nameless(visit.contents.book, visit.where())
    versions = [
        line(
            "With names",
            "For yourself: it lists who is in which group and who needs what.",
            *links("with names"),
        ),
        line(
            "Without names",
            refusal or "For sharing: no name, id or e-mail address, and no figure for a group under five.",
            *([] if refusal else links("without names", names="hidden")),
        ),
    ]
    sentence = "Download the report, open it and print it. The workbook is for Excel."
    return card(
        "Report",
        html.P(sentence, className="sentence"),
        html.Ul(static(versions), id="overview-downloads", className="lines", hidden=busy),
        html.P("It is ready once all findings are in.", className="fine until-ready"),
        id="overview-report",
    )
