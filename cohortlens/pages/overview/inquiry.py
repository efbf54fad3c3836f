"""The analyses behind the overview, and the report that they make."""

from flask import Response, request

from cohortlens.pages.analysis import submit_usual
from cohortlens.pages.blocks.views import list_options, mastery_of
from cohortlens.pages.downloads import attachment
from cohortlens.pages.factors.factors import NAME_EDITS as FACTOR_NAMES
from cohortlens.pages.visit import Visit, workspace
from cohortlens.report.document import Report
from cohortlens.report.findings import QUESTIONS, Question
from cohortlens.service.analyses import Opened
from cohortlens.service.cluster_names import NAMES as CLUSTER_NAMES
from core.classroom.recipes import fitted
from core.coclustering.method import COCLUSTER
from core.errors import InputError
from core.registry import CLUSTERINGS, METHODS


def inquire(visit: Visit) -> dict[str, str]:
    """By question's method, an analysis with the settings that the teacher last used for it."""
    class_id, book = visit.group.id, visit.contents.book
    blocks = workspace().analyses.last_recipe(class_id, [COCLUSTER.name])
    for_reteach = list_options(class_id, book, fitted(blocks.options, book)[0] if blocks else {})
    for_reteach |= {"mastery": mastery_of(class_id), "where": visit.where()}
    return {
        question.method: submit_usual(
            visit,
            CLUSTERINGS if question.method == "auto" else [METHODS[question.method]],
            {**(for_reteach if question.method == "reteach" else {}), **question.options},
            remember=False,
        )
        for question in QUESTIONS
        if question.applies(book)
    }


def asked(analyses: dict[str, str]) -> list[tuple[Question, str]]:
    """Each question with its analysis."""
    return [(question, analyses[question.method]) for question in QUESTIONS if question.method in analyses]


def why_not(opened: Opened) -> str:
    """For an analysis that ended without an answer."""
    return "You cancelled this analysis." if opened.analysis.state == "cancelled" else opened.analysis.message


def renames_of(class_id: str) -> dict[str, str]:
    """The teacher's names for clusters and for factors."""
    edits = workspace().classes.edits
    return edits(class_id, CLUSTER_NAMES) | edits(class_id, FACTOR_NAMES)


def download(class_id: str, kind: str) -> Response:
    """The report, with names unless the query has `names=hidden`."""
    space, nameless = workspace(), request.args.get("names") == "hidden"
    group, revision = space.classes.get(class_id)
    visit = Visit(group, revision, space.classes.contents(revision), {})
    answers = [(question, space.analyses.open(each, wait=True)) for question, each in asked(inquire(visit))]
    if any(opened.analysis.is_busy for _, opened in answers):
        raise InputError("The findings are not all there yet. Open the Overview, and download again.")
    outcomes = [
        (question, opened.result if opened.result and opened.analysis.state == "done" else why_not(opened))
        for question, opened in answers
    ]
    book = visit.contents.book
    report = Report(group.name, book, visit.where(), outcomes, renames_of(class_id), nameless)
    response = attachment(class_id, f"report.{kind}", report.file(kind))
    if nameless:  # the class's name may hold a student's
        response.headers.set("Content-Disposition", "attachment", filename=f"Report without names.{kind}")
    return response
