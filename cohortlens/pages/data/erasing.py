"""Erasing one student, from the Data page."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from cohortlens.pages.visit import Visit, class_path, go_to, names_hidden, workspace
from components.controls import action, button, card, line, notice
from core.gradebook.model import counted

_MOST_LISTED = 200


def erase_button(name: str, key: str, upload_id: str | None = None) -> Component:
    """Asks before it acts."""
    question = (
        f"Erase {name} from this class for good?\n\nTheir name and marks are taken out of every stored "
        "file. Results are worked out again, and the others keep their teams. This cannot be undone."
    )
    return button(
        "Erase…",
        **{"data-confirm": question, "aria-label": f"Erase {name}"},
        **action("erase-student", key=key, file=upload_id),
    )


def erase(student: dict[str, Any], place: dict[str, Any]) -> None:
    workspace().erasure.erase(place["class"], student["key"], student.get("file"))
    _, revision = workspace().classes.get(place["class"])
    go_to(class_path(place["class"], "data", erased=revision.number))


def done(visit: Visit) -> Component | None:
    """Shown until the class next changes."""
    if not visit.revision.erasures or visit.query.get("erased") != str(visit.revision.number):
        return None
    return notice(
        "The student has been erased from this class. Files that you downloaded earlier still have them."
    )


def former_students(visit: Visit) -> Component | None:
    """Those who cannot be selected in the table."""
    former = workspace().erasure.former_students(visit.group.id)
    if not former:
        return None
    words = f"Not in the class, but still in its stored files: {counted(len(former), 'student')}."
    if names_hidden():
        words, former = f"{words} Show the names to erase any of them.", []
    elif len(former) > _MOST_LISTED:
        words += f" These are the first {_MOST_LISTED}."
    lines = [
        line(student.name, student.whereabouts, erase_button(student.name, student.key, student.upload_id))
        for student in former[:_MOST_LISTED]
    ]
    return card("Still stored", html.P(words, className="sentence"), html.Ul(lines, className="lines"))
