"""The class as it was read, and then each file's choices, one file at a time."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from cohortlens.pages.data import erasing
from cohortlens.pages.header import header
from cohortlens.pages.visit import Visit, as_shown, class_path, names_hidden
from cohortlens.service.classes import Source
from components import reading
from components.controls import action, button, card, drop_zone, line, link_button, notice, search_box
from components.grid import student_grid
from components.tables import book_columns, without_names
from core.errors import InputError
from core.gradebook.choices import ChoiceNeededError, Choices
from core.gradebook.model import Gradebook


def layout(visit: Visit) -> list[Any]:
    sources, outcome = visit.contents.sources, visit.contents.outcome
    unread = [source for source in sources if isinstance(source.outcome, InputError)]
    asked = [source for source in sources if source.upload_id == visit.query.get("file")]
    source = (asked or unread or sources)[0]
    edition = f"{visit.revision.id}-{visit.revision.erasures}"
    # Keys hold each part in its place, and so keep its scrolling, when the page is drawn again.
    parts: dict[str, list[Any]] = {
        "head": [header(visit, "data", visit.where())],
        "erased": [erasing.done(visit)],
        "news": _questions(outcome, unread) if isinstance(outcome, InputError) else _cautions(outcome),
        f"table-{edition}": [_table(visit, outcome)] if isinstance(outcome, Gradebook) else [],
        "files": [_files(visit, source)],
        **_choices(visit, source),
        "former": [erasing.former_students(visit)],
        "stores": [
            dcc.Store(id="file", data=source.upload_id),
            *(dcc.Store(id=name) for name in ("reading-change", "leave-out", "remove-file", "erase-student")),
        ],
    }
    return [html.Div(content, key=key, className="contents") for key, content in parts.items()]


def _questions(error: InputError, unread: list[Source]) -> list[Component]:
    if not unread:
        return [notice(str(error), tone="error")]
    return [
        notice(
            f"{source.filename}: {source.outcome}",
            *(
                button(
                    option.label,
                    **action("reading-change", file=source.upload_id, all=option.choices.model_dump()),
                )
                for option in (
                    source.outcome.options if isinstance(source.outcome, ChoiceNeededError) else ()
                )
            ),
            tone="error",
        )
        for source in unread
    ]


def _cautions(book: Gradebook) -> list[Component]:
    if names_hidden() and book.cautions:
        return [notice("The notes on the reading may name students, so they are hidden with the names.")]
    here = (
        text.replace("on the Data page", "below").replace("On the Data page", "Below,")
        for text in book.cautions
    )
    return [notice(text, tone="caution") for text in here]


def _table(visit: Visit, book: Gradebook) -> Component:
    shown = as_shown(book, visit.revision)
    zeroed = any(choices.get("blanks") == "zero" for choices in book.choices)
    blanks = "Blanks count as zero, as you chose below." if zeroed else "Blanks are not counted as zero."
    return card(
        "The table as it was read",
        html.P(
            f"{blanks} Click a student, or press Space on their row, to leave them out or erase them.",
            className="sentence",
        ),
        student_grid("table", book_columns(shown)),
        reading.unmatched_list(shown.unmatched),
        tools=[html.Div(id="selected-student", className="row"), search_box("table-search")],
    )


def _files(visit: Visit, chosen: Source) -> Component:
    sources = visit.contents.sources

    def entry(number: int, source: Source) -> Component:
        summary = source.outcome.describe() if isinstance(source.outcome, Gradebook) else "Needs your answer."
        if len(sources) == 1:
            return line(source.filename, summary)
        address = class_path(visit.group.id, "data", file=source.upload_id)
        return line(
            f"{number}. {source.filename}",
            summary,
            html.Span("Shown below", className="badge")
            if source is chosen
            else link_button("Show its choices", address),
            button("Remove", "subtle", **action("remove-file", file=source.upload_id)),
        )

    lines = html.Ul([entry(number, source) for number, source in enumerate(sources, 1)], className="lines")
    hint = "A quiz or a log of the same students. They are matched by id, e-mail address or name."
    return card("Files", lines, drop_zone("Add another file to this class", hint, visit.group.id))


def _choices(visit: Visit, source: Source) -> dict[str, list[Any]]:
    book = source.outcome if isinstance(source.outcome, Gradebook) else None
    if book and names_hidden():
        book = without_names(book)
    decisions = getattr(source.outcome, "reading", None)
    undo = [button("Undo all my choices", **action("reading-change", all={}))] * (source.choices != Choices())
    return {
        f"settings-{source.upload_id}": [
            card("How the file is read", *reading.settings(decisions, source.choices), tools=undo)
        ],
        f"columns-{source.upload_id}": [reading.columns_card(decisions, book)] if decisions else [],
        "rows": [reading.left_out_rows(book)] if book else [],
    }
