"""Files that a page hands out."""

import io
import json
from collections.abc import Mapping

from flask import Flask, Response, request, send_file

from cohortlens.pages.visit import Page, workspace
from cohortlens.report.spreadsheets import WRITERS
from cohortlens.service.store import NotFoundError
from core.errors import InputError
from core.gradebook.text import tidy
from core.registry import find_method


def attachment(class_id: str, name: str, data: bytes) -> Response:
    """A download, named after its class. Every export goes through here."""
    group, _ = workspace().classes.get(class_id)
    workspace().classes.record_export(class_id, request.path)
    return send_file(io.BytesIO(data), as_attachment=True, download_name=f"{tidy(group.name)} {name}")


def register(server: Flask, pages: Mapping[str, Page]) -> None:
    """Serve each page's `sheets`, and each analysis's recipe."""

    @server.get("/analyses/<analysis_id>/recipe.json")
    def recipe(analysis_id: str) -> Response:
        opened = workspace().analyses.open(analysis_id)
        method = find_method(opened.recipe.method)
        whole = method.recipe(opened.book, method.options.parse(opened.recipe.options))
        text = json.dumps(vars(whole), ensure_ascii=False, indent=2)
        return attachment(opened.analysis.class_id, "recipe.json", text.encode())

    @server.get("/analyses/<analysis_id>/<slug>.<any(csv,xlsx):kind>")
    def tables(analysis_id: str, slug: str, kind: str) -> Response:
        opened = workspace().analyses.open(analysis_id)
        if slug not in pages or (sheets := pages[slug].sheets) is None:
            raise NotFoundError
        if opened.result is None:
            raise InputError("This analysis has no result yet. Wait for it, and download again.")
        return attachment(
            opened.analysis.class_id, f"{slug}.{kind}", WRITERS[kind](sheets(opened, request.args))
        )
