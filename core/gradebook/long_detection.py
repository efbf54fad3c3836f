"""Recognising a long table that no format declares: a row for each student and item."""

import re

import numpy as np

from core.gradebook.columns import reason_for
from core.gradebook.declaration import Plan
from core.gradebook.model import IDENTITY_ROLES, Role
from core.gradebook.numbers import looks_like_mark
from core.gradebook.sheet import Encoded
from core.gradebook.table import Table
from core.gradebook.text import fold

_ITEM = (
    r"(item|question|problem|exercise|frage|pregunta)s?",
    r"(assignment|task|assessment|activity|resource|aufgabe|tarea|devoir|exercice|actividad)s?",
    r"(quiz|test|exam|subject|skill|standard|outcome|topic|module|variable|event|fach|matiere|asignatura)s?",
)
_ID_WORD = r"\b(id|no|number|code)\b|id$|#"
_TALLY = re.compile(r"(\w+ )?(counts?|clicks?|visits|views|hits)|freq(uency)?|occurrences|tally|anzahl")
_COUNTED = re.compile("|".join([*_ITEM, "(term|word|token|feature|page)s?"]))
# For each role, headings in order of preference.
_LONG_HEADINGS: dict[Role, tuple[str, ...]] = {
    "item_name": tuple(
        pattern
        for word in _ITEM
        for pattern in (rf"{word}( ?(name|title|text))?", rf"{word} ?(id|no|number|code|#)|id {word}|q ?id")
    ),
    "mark": (
        r"(raw |item )?(score|marks?|points|punkte|puntos)( (earned|awarded|received))?|(is )?correct",
        r"grade|result|value|rating|percent(age)?|%|note|nota|calificacion|bewertung",
        r"response|answer",
    ),
    "maximum": (r"out of|max(imum)?( (points|score|marks?))?|points possible|possible( points)?",),
    "category": (r"category|topic|skill( name)?",),
    "time": (r"time ?stamp|(date ?)?time|order( id)?", r"date( submitted)?|submitted( at| on)?"),
}


def is_tally(plan: Plan) -> bool:
    """Whether a column's heading says that it counts something, so that a missing row means none."""
    return bool(_TALLY.fullmatch(fold(plan.name)))


def _tally_columns(table: Table, plans: list[Plan]) -> dict[Role, Plan]:
    """Two columns of labels and a count, as in `document, term, count`, whatever the labels are called."""
    used = [plan for plan in plans if table.sample(plan.index)]
    labels = [plan for plan in used if not (is_tally(plan) and holds_numbers(table, plan))]
    if (len(used), len(labels)) != (3, 2) or any(plan.chosen for plan in used):
        return {}
    who, what = sorted(
        labels, key=lambda plan: (plan.role not in IDENTITY_ROLES, bool(_COUNTED.fullmatch(fold(plan.name))))
    )
    # Three columns of a wide table repeat their pairs, or never repeat the first.
    pairs, first = (len(row_groups(table, each).distinct) for each in (labels, [who]))
    if what.role in IDENTITY_ROLES or pairs < 0.8 * len(table.rows) or first > 0.75 * len(table.rows):
        return {}
    found: dict[Role, Plan] = {"item_name": what, "mark": next(plan for plan in used if plan not in labels)}
    return found if who.role in IDENTITY_ROLES else found | {"id": who}


def _find_long_columns(table: Table, plans: list[Plan]) -> dict[Role, Plan]:
    """The columns that would make this a long table, by their headings or else by its shape."""
    if tally := _tally_columns(table, plans):
        return tally
    free = [
        plan
        for plan in plans
        if plan.role not in IDENTITY_ROLES and not plan.chosen and table.sample(plan.index)
    ]
    found: dict[Role, Plan] = {}
    for role, patterns in _LONG_HEADINGS.items():
        matches = (plan for pattern in patterns for plan in free if re.fullmatch(pattern, fold(plan.name)))
        if plan := next((plan for plan in matches if plan not in found.values()), None):
            found[role] = plan
    rest = [plan for plan in free if plan.role is None and plan not in found.values()]
    if len(rest) == 1 and {"item_name", "mark"} <= set(found) and not _people(plans):
        found["id"] = rest.pop()
    numeric = [plan for plan in rest if holds_numbers(table, plan)]
    if "mark" not in found and len(numeric) == 1:
        found["mark"] = numeric[0]
    if "item_name" not in found and "mark" in found and len(rest) - len(numeric) == 1 and len(numeric) < 2:
        found["item_name"] = next(plan for plan in rest if plan not in numeric)
    if "maximum" not in found and (stated := [plan for plan in free if plan.role == "maximum"]):
        found["maximum"] = stated[0]
    return found


def _people(plans: list[Plan]) -> list[Plan]:
    return [plan for plan in plans if plan.role in IDENTITY_ROLES]


def is_long(table: Table, plans: list[Plan]) -> bool:
    """Whether students come back row after row, with another item each time."""
    if table.swapped or len(plans) > 100:
        return False
    if tally := _tally_columns(table, plans):
        return _distinct_count(table, [tally["item_name"]]) > 1
    found = _find_long_columns(table, plans)
    item, people = found.get("item_name"), [found["id"]] if "id" in found else _people(plans)
    if item is None or not people:
        return False
    # Marks under `Quiz` or `Exam` are not the names of items.
    if holds_numbers(table, item) and not re.search(rf"{_ITEM[0]}|{_ID_WORD}", fold(item.name)):
        return False
    if _distinct_count(table, [item, *_qualifiers(table, plans, found)]) < 2:
        return False
    if "mark" not in found and sum(plan.role is None and holds_numbers(table, plan) for plan in plans) > 1:
        return False
    return _distinct_count(table, people) <= 0.75 * len(table.rows)


def holds_numbers(table: Table, plan: Plan) -> bool:
    """Whether most of a column's first cells are numbers."""
    sample = table.sample(plan.index)[:12]
    return 2 * sum(map(looks_like_mark, sample)) > len(sample)


def row_groups(table: Table, plans: list[Plan]) -> Encoded:
    """Rows numbered by what they hold in these columns, in order of first appearance."""
    groups = table.encoded(plans[0].index)
    for plan in plans[1:]:
        more = table.encoded(plan.index)
        groups = Encoded.of(groups.codes.astype(np.int64) * len(more.distinct) + more.codes)
    return groups


def _distinct_count(table: Table, plans: list[Plan]) -> int:
    """How many different things these columns name, stray spaces and letter case aside."""
    first_rows = row_groups(table, plans).first_rows()
    return len(
        set(zip(*(map(str.lower, table.texts(plan.index, first_rows)) for plan in plans), strict=True))
    )


def settle_long_columns(table: Table, plans: list[Plan]) -> None:
    """Give the long roles to the columns of a table that no format declares."""
    found = _find_long_columns(table, plans)
    for role, plan in found.items():
        plan.settle(role, reason_for(role))
    for plan in _qualifiers(table, plans, found):
        role = "item_id" if re.search(_ID_WORD, fold(plan.name)) else "item_name"
        plan.settle(role, reason_for(role))


def _qualifiers(table: Table, plans: list[Plan], found: dict[Role, Plan]) -> list[Plan]:
    """Further columns without which two items would be one, as question 1 of two quizzes would."""
    item = found.get("item_name")
    if item is None:
        return []
    headings = "|".join(_LONG_HEADINGS["item_name"])
    others = [p for p in plans if p not in found.values() and re.fullmatch(headings, fold(p.name))]
    # One item may be listed under several skills.
    others = [p for p in others if not re.match(r"skill|standard|outcome|event", fold(p.name))]
    count = _distinct_count(table, [item])
    return [plan for plan in others if _distinct_count(table, [item, plan]) > count]
