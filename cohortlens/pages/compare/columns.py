"""The columns of a class that can divide it into groups. A choice is `column/<heading or item key>`."""

import re
from dataclasses import replace
from typing import Any

from cohortlens.pages.visit import Visit, names_hidden, workspace
from components.names import without_naming_attributes
from core.classroom.groupings import dividing_attributes, from_column
from core.gradebook.joining import join
from core.gradebook.model import Gradebook, shortened

# For a `dmc.Select`, which would otherwise draw all its choices while it is closed.
LONG_LIST: dict[str, Any] = {"maxDropdownHeight": 420}
_MOST_ITEMS = 300
_SECTION = re.compile("section|class|period|cohort|status|availab", re.IGNORECASE)


def with_totals(visit: Visit) -> Gradebook:
    """The class with its files' totals and final grades, which analyses leave out, among its attributes."""
    space, book = workspace(), visit.contents.book

    def read_again() -> Gradebook:
        books = []
        for source in visit.contents.sources:
            outcome = source.outcome
            columns = outcome.reading.columns if isinstance(outcome, Gradebook) and outcome.reading else ()
            if totals := {column.key: "attribute" for column in columns if column.role == "total"}:
                choices = source.choices.changed(roles=source.choices.roles | totals)
                outcome = space.classes.read_stored(source.upload_id, choices).outcome
            if not isinstance(outcome, Gradebook):
                return book
            books.append(outcome)
        again = join(books)
        if again.student_keys != book.student_keys:
            return book
        # Canvas repeats each total several times, and the shortest heading is the plainest.
        plainest = {again.attributes[name]: name for name in sorted(again.attributes, key=len, reverse=True)}
        found = {name: values for name, values in again.attributes.items() if plainest[values] == name}
        return replace(book, attributes=found | dict(book.attributes))

    return space.memory.get(("with totals", visit.revision.id), read_again)


def column_choices(visit: Visit) -> list[dict[str, Any]]:
    """Groups of choices for a `dmc.Select`."""
    book, headings = visit.contents.book, dividing_attributes(_in_sight(with_totals(visit)))
    groups = {
        "Columns": {heading: heading for heading in headings if heading in book.attributes},
        "Totals and grades": {heading: heading for heading in headings if heading not in book.attributes},
        "Items": {item.key: item.name for item in book.items[:_MOST_ITEMS] if item.key not in headings},
    }
    return choice_groups(
        {title: {f"column/{key}": name for key, name in group.items()} for title, group in groups.items()}
    )


def usual_column(visit: Visit, to_guide: bool = False) -> str | None:
    """An attribute such as a level, or else the last total, which is the course's.

    Sections say nothing of the work, and a letter grade may be one student's, so neither is used `to_guide`.
    """
    book, whole = _in_sight(visit.contents.book), _in_sight(with_totals(visit))
    own = [
        name for name in dividing_attributes(book, numbers=False) if not (to_guide and _SECTION.search(name))
    ]
    totals = (name for name in reversed(dividing_attributes(whole)) if name not in book.attributes)
    fitting = (name for name in totals if not to_guide or from_column(whole, name).banded)
    return next((f"column/{heading}" for heading in own or fitting), None)


def _in_sight(book: Gradebook) -> Gradebook:
    return without_naming_attributes(book) if names_hidden() else book


def choice_groups(groups: dict[str, dict[str, str]]) -> list[dict[str, Any]]:
    """From title -> value -> label."""
    return [
        {
            "group": title,
            "items": [{"value": key, "label": shortened(name, 80)} for key, name in group.items()],
        }
        for title, group in groups.items()
        if group
    ]


def offered(choices: list[dict[str, Any]]) -> set[str]:
    return {item["value"] for group in choices for item in group["items"]}


def visit_of(class_id: str) -> Visit:
    """For a callback or a download, which has only the class's id."""
    group, revision = workspace().classes.get(class_id)
    return Visit(group, revision, workspace().classes.contents(revision), {})
