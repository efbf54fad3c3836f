"""What the page downloads, always with the moves by hand."""

from collections.abc import Mapping

from dash.development.base_component import Component
from flask import Flask, Response

from cohortlens.pages.analysis import download_links
from cohortlens.pages.downloads import attachment
from cohortlens.pages.teams.edits import arranged
from cohortlens.pages.visit import address, workspace
from cohortlens.report.spreadsheets import Sheets
from cohortlens.report.teams import canvas_columns, canvas_file, printable_sheet, sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from components.controls import link_button
from core.classroom.teams.arrangement import Arrangement
from core.gradebook.model import Gradebook


def links(analysis_id: str, book: Gradebook) -> list[Component]:
    """Canvas is offered only if it could tell who the students are."""
    words, *tables = download_links("teams", analysis_id)
    folder = f"/analyses/{analysis_id}/teams"
    canvas = link_button("For Canvas", address(f"{folder}/canvas.csv"), id="download-canvas", download="")
    sheet = link_button("Sheet to print", address(f"{folder}/sheet.html"), id="download-sheet", download="")
    return [words, *[canvas] * bool(canvas_columns(book)), sheet, *tables]


def tables(opened: Opened, _query: Mapping[str, str]) -> Sheets:
    return sheets(_teams(opened))


def register(server: Flask) -> None:
    @server.get("/analyses/<analysis_id>/teams/canvas.csv")
    def teams_for_canvas(analysis_id: str) -> Response:
        opened = workspace().analyses.open(analysis_id)
        return attachment(opened.analysis.class_id, "Canvas groups.csv", canvas_file(_teams(opened)))

    @server.get("/analyses/<analysis_id>/teams/sheet.html")
    def teams_to_print(analysis_id: str) -> Response:
        opened = workspace().analyses.open(analysis_id)
        group, _ = workspace().classes.get(opened.analysis.class_id)
        return attachment(group.id, "teams.html", printable_sheet(_teams(opened), group.name))


def _teams(opened: Opened) -> Arrangement:
    if (teams := arranged(opened)) is None:
        raise NotFoundError
    return teams
