"""Confirmatory factor analysis, with the models that a teacher can start from."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from cohortlens.pages.analysis import Data, asked_k
from cohortlens.pages.factors.factors import factor_names
from cohortlens.pages.factors.view import Drawing, View
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.topics import class_topics
from cohortlens.pages.visit import Visit, class_path, go_to, on_action, workspace
from cohortlens.report.confirmatory import sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.answer import answer_text
from components.factors.confirmatory import model_builder, model_cards
from core.factors.confirmatory import CFA
from core.factors.confirmatory.result import Confirmation
from core.factors.exploratory.result import Factoring
from core.gradebook.model import Gradebook, unique_keys

_FIRST_MODEL = "cfa-first-model"


def _draw(opened: Opened, _k: int | None) -> Drawing:
    result = _result(opened)
    answer = answer_text(result.verdict.headline, result.verdict.explanation)
    return Drawing([answer], model_cards(result), result.cautions)


def _sheets(opened: Opened, _query: Mapping[str, str]) -> Sheets:
    return sheets(opened.book, _result(opened))


def _result(opened: Opened) -> Confirmation:
    assert isinstance(opened.result, Confirmation)
    return opened.result


def _given(visit: Visit) -> Data:
    """With `start`, the model is the scales of that exploratory analysis."""
    if "start" not in visit.query:
        return {}
    explored = workspace().analyses.open(visit.query["start"], wait=True)
    if explored.analysis.class_id != visit.group.id:
        raise NotFoundError
    return _from_exploration(explored, asked_k(visit.query))


def _from_exploration(explored: Opened, k: int | None) -> Data:
    if not isinstance(explored.result, Factoring):
        return {}
    solution = explored.result.solution(k)
    names = unique_keys(factor_names(explored, solution.k))
    model = [[names[scale.factor], list(scale.items)] for scale in solution.scales]
    return {"model": model, "linked": [], "same_data": True}


def _invitation(visit: Visit) -> Any:
    """The builder alone, until there is a model to test."""
    last = workspace().analyses.last_recipe(visit.group.id, [CFA.name])
    if _given(visit).get("model") or (last and last.options["model"]):
        return None
    book = visit.contents.book
    builder = model_builder(book.items, {"model": []}, _starts(visit.group.id, book), store=_FIRST_MODEL)
    explore = html.A(
        "Or let the marks suggest factors", href=class_path(visit.group.id, "factors", method="factors")
    )
    return html.Section(
        [builder, html.P(explore, className="fine"), dcc.Store(id=_FIRST_MODEL)], className="card"
    )


def _controls(opened: Opened) -> Any:
    starts = _starts(opened.analysis.class_id, opened.book)
    return model_builder(opened.book.items, _tested(opened), starts, id="cfa-builder", store="other-options")


def _starts(class_id: str, book: Gradebook) -> dict[str, Data]:
    analyses, starts = workspace().analyses, {}
    done = (pair for pair in analyses.listed(class_id) if pair[0].state == "done")
    explored = next((analysis for analysis, recipe in done if recipe.method == "factors"), None)
    opened = analyses.open(explored.id) if explored else None
    if (
        opened
        and isinstance(result := opened.result, Factoring)
        and result.verdict
        and result.verdict.factors
    ):
        count = len(result.solution().scales)
        name = f"The {count} factors" if count > 1 else "The factor"
        starts[f"{name} found in these marks"] = _from_exploration(opened, None)
    if topics := class_topics(class_id, book):
        starts["The class's topics"] = {"model": list(topics.items())}
    return starts | {"One factor for all items": {"model": [["All", [item.key for item in book.items]]]}}


def _tested(opened: Opened) -> Data:
    """The builder opens by itself when the model needs attention."""
    model = {name: opened.recipe.options[name] for name in ("model", "linked", "same_data")}
    return model | {"unsettled": opened.analysis.state == "failed"}


def _register(app: Dash) -> None:
    # A job that fails stores no new edition, so its notice is an input too.
    @app.callback(
        Output("cfa-builder", "tested"),
        *JOB_INPUTS,
        Input("job-outcome", "children"),
        prevent_initial_call=True,
    )
    def follow(job: Data, _edition: Any, _outcome: Any) -> Data:
        return _tested(workspace().analyses.open(job["id"]))

    @on_action(app, _FIRST_MODEL, State("place", "data"))
    def start(model: Data, place: Data) -> None:
        space, options = workspace(), CFA.parse_known(model | {"where": place["where"]})
        analysis_id = space.analyses.submit(space.classes.get(place["class"])[1], CFA.name, options)
        go_to(class_path(place["class"], "factors", analysis=analysis_id))


VIEW = View(
    draw=_draw, sheets=_sheets, controls=_controls, register=_register, given=_given, invitation=_invitation
)
