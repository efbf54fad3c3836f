"""From an analysis to what is to be drawn. The reteach lists share its marks, filter and guards."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cohortlens.pages.analysis import asked_k
from cohortlens.pages.topics import class_topics
from cohortlens.pages.visit import workspace
from cohortlens.report import blocks, reteach
from cohortlens.report.spreadsheets import Sheets
from cohortlens.service.analyses import Opened
from cohortlens.service.store import NotFoundError
from core.coclustering.exploration import Exploration
from core.coclustering.result import Coclustering
from core.coclustering.reteach import RETEACH, ReteachOptions
from core.coclustering.reteach_result import Reteach, Suggestion
from core.coclustering.topics import MOST_TOPICS, one_for_each, stated_topics
from core.errors import InputError
from core.gradebook.model import Gradebook
from core.progress import ignore

MASTERY_EDIT = "mastery"


def mastery_of(class_id: str) -> float:
    """The class's mastery mark, as a share."""
    return float(workspace().classes.edits(class_id, MASTERY_EDIT).get("", ReteachOptions().mastery))


def list_options(class_id: str, book: Gradebook, blocks: Mapping[str, Any]) -> dict[str, Any]:
    """For the reteach lists, here and on the overview. `blocks` has the co-clustering's options."""
    topics = class_topics(class_id, book)
    # The method finds the file's own topics by itself, and can then say where they came from.
    given = {} if topics == stated_topics(book.items)[0] else topics or one_for_each(book.items[:MOST_TOPICS])
    return _shared(blocks) | {"topics": given, "checks": False}


def open_lists(opened: Opened, mastery: float) -> Reteach | None:
    """None for ratings without topics: a mastery mark would mean nothing there."""
    class_id, book = opened.analysis.class_id, opened.book
    if not any(item.kind in ("marks", "binary") for item in book.items) and not class_topics(class_id, book):
        return None
    values = list_options(class_id, book, opened.recipe.options)
    lists: Reteach = workspace().memory.get(
        ("reteach", opened.revision.id, json.dumps(values)),
        lambda: RETEACH.run(book, ReteachOptions.parse(values), ignore),
    )
    return lists.at(mastery)


def own_cautions(opened: Opened, result: Coclustering) -> list[str]:
    """Those of the blocks, less any that the reteach lists above them already show."""
    lists = None
    with suppress(InputError):  # topics without marks make no lists
        lists = open_lists(opened, mastery_of(opened.analysis.class_id))
    return [text for text in result.cautions if not lists or text not in lists.cautions]


def suggestion_for(opened: Opened) -> Suggestion:
    """The topics that the marks support."""
    from core.coclustering.discovery import suggest_topics

    values = _shared(opened.recipe.options) | {"items": opened.recipe.options["items"]}
    return workspace().memory.get(
        ("suggested topics", opened.revision.id, json.dumps(values)),
        lambda: suggest_topics(opened.book, ReteachOptions.parse(values)),
    )


def open_blocks(opened: Opened, k: int | None, sets: int | None) -> Exploration | None:
    """None while the analysis has no result. A pair that was not tried gives the suggested one."""
    result = opened.result
    if not isinstance(result, Coclustering):
        return None
    suggested = workspace().memory.get(
        ("blocks", opened.analysis.id, opened.analysis.basis), lambda: Exploration.of(opened.book, result)
    )
    topics = class_topics(opened.analysis.class_id, opened.book)
    return replace(suggested, result=result, blocks=result.solution(k, sets), topics=topics)


def tables(opened: Opened, query: Mapping[str, str]) -> Sheets:
    """All of the page: the reteach lists first, if there are any, and then the blocks."""
    exploration = open_blocks(opened, asked_k(query), asked_k(query, "sets"))
    if exploration is None:
        raise NotFoundError
    sheets = blocks.sheets(exploration)
    with suppress(InputError):  # topics without marks make no lists
        if lists := open_lists(opened, mastery_of(opened.analysis.class_id)):
            first = reteach.sheets(opened.book, lists)
            name, *rest = first["Students"]
            students = {"Students": [name, sheets["Groups"][1], *rest]}
            return students | {title: first[title] for title in ("Reteach lists", "Topics")} | dict(sheets)
    return sheets


def _shared(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in ("where", "guards", "put_back") if name in options}
