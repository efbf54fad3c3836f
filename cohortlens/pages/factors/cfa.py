"""Confirmatory factor analysis, with the models that a teacher can start from."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Output

from cohortlens.pages.analysis import Data
from cohortlens.pages.factors.factors import factor_names
from cohortlens.pages.factors.view import Drawing, View, asked_k
from cohortlens.pages.running import JOB_INPUTS
from cohortlens.pages.topics import class_topics
from cohortlens.pages.visit import Visit, as_shown, workspace
from cohortlens.report.confirmatory import sheets
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.factors.answer import answer_text
from components.factors.confirmatory import model_builder, model_cards
from components.factors.notes import with_notes
from core.factors.confirmatory.result import Confirmation
from core.factors.exploratory.result import Factoring
from core.gradebook.model import counted, unique_keys


def _draw(opened: Opened, _k: int | None) -> Drawing:
    result, book = _result(opened), as_shown(opened.book, opened.revision)
    answer = answer_text(result.verdict.headline, result.verdict.explanation)
    return Drawing([answer], with_notes(book, result, result.set_aside, *model_cards(result)))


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


def _controls(opened: Opened) -> Any:
    analyses, class_id = workspace().analyses, opened.analysis.class_id
    earlier = [pair for pair in analyses.listed(class_id) if pair[0].state == "done"]
    starts: dict[str, Data] = {}
    explored = next((analysis for analysis, recipe in earlier if recipe.method == "factors"), None)
    if explored and (found := _from_exploration(analyses.open(explored.id), None)).get("model"):
        starts[f"The {counted(len(found['model']), 'factor')} found in these marks"] = found
    if topics := class_topics(class_id, opened.book):
        starts["The class's topics"] = {"model": list(topics.items())}
    starts["One factor for all items"] = {"model": [["All", [item.key for item in opened.book.items]]]}
    tested = next((recipe for _, recipe in earlier if recipe.method == "cfa"), None)
    if tested and not opened.recipe.options["model"]:
        starts["The last model tested"] = _model(tested.options)
    return model_builder(opened.book.items, _tested(opened), starts)


def _model(options: Data) -> Data:
    return {name: options[name] for name in ("model", "linked", "same_data")}


def _tested(opened: Opened) -> Data:
    """The builder opens by itself when the model needs attention."""
    unsettled = opened.analysis.state == "failed" or not opened.recipe.options["model"]
    return _model(opened.recipe.options) | {"unsettled": unsettled}


def _register(app: Dash) -> None:
    @app.callback(Output("cfa-builder", "tested"), *JOB_INPUTS, prevent_initial_call=True)
    def follow(job: Data, _edition: Any) -> Data:
        return _tested(workspace().analyses.open(job["id"]))


VIEW = View(draw=_draw, sheets=_sheets, controls=_controls, register=_register, given=_given)
