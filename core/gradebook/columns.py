"""Each column's role as far as its heading, the format and the teacher settle it."""

import re
from collections import defaultdict

import numpy as np

from core.gradebook.choices import Choices
from core.gradebook.dates import looks_like_date
from core.gradebook.declaration import ANSWERS, FEEDBACK, OWN_SHEET, Format, Plan, Rule
from core.gradebook.grid import has_marks
from core.gradebook.model import Role, unique_keys
from core.gradebook.numbers import parse_number, parse_numbers
from core.gradebook.table import Table
from core.gradebook.text import column_letters, fold, narrow
from core.gradebook.vocabulary import (
    ALSO_A_SKILL,
    ALSO_A_SUBJECT,
    ASKS_FOR_A_NAME,
    RUNNING_NUMBER,
    heading_meaning,
    names_identity,
    row_label,
)

_MOST_GROUPS = 6
_NAME_ROLES: tuple[Role, ...] = ("name", "first_name", "last_name")
_REASONS: dict[Role | None, str] = {
    "item": "Marks",
    "attribute": "Describes the student",
    "id": "Student id",
    "item_name": "Names the item",
    "item_id": "Tells items apart",
    "mark": "Holds the marks",
    "maximum": "A maximum",
    "category": "The item's category",
    "time": "Orders the rows",
}
_POINTS = r"(?P<max>\d+(?:[.,]\d+)?) ?(?:pts?\.?|points?|marks?|p\.?|punkte|puntos)?"
_STATED_MAXIMA = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<name>.+?) ?[(\[](?:/|out of|max\.?:?|sur)? ?{_POINTS}[)\]]",
        # Not `Quiz 3/10`, which may be a date.
        rf"(?P<name>.+?)(?: /|(?<=[^\W\d])/|(?<=[^\W\d]\d)/|(?<=[^\W\d]\d\d)/| out of) ?{_POINTS}",
        rf"(?P<name>.+?)[ ,:-]+max\.?:? ?{_POINTS}",
        # Not `Quiz 2 marks`, where the number belongs to the title.
        r"(?P<name>.+?)(?: ?[,:] ?| - |(?<=\d) | (?=\d+pts))"
        r"(?P<max>\d+(?:[.,]\d+)?) ?(?:pts\.?|points|marks|punkte|puntos)",
    )
]


def plan_columns(table: Table, declared: Format) -> list[Plan]:
    """A plan for every column."""
    rules = [(re.compile(rule.pattern, re.IGNORECASE), rule) for rule in declared.columns]
    plans = []
    for index, (heading, topic) in enumerate(zip(table.headings, table.topics, strict=True)):
        full = f"{topic} {heading}".strip() or f"Column {column_letters(index)}"
        plan = Plan(index, full, full, key=narrow(full).lower(), category=topic or None)
        plain = table.plain_headings[index]
        found, rule = next(
            ((m, rule) for pattern, rule in rules if (m := pattern.fullmatch(plain))), (None, None)
        )
        if found and rule:
            _apply(plan, rule, found, heading)
        else:
            if declared is OWN_SHEET:
                heading = _take_stated_maximum(plan, heading, table)
            _apply_general_rules(plan, heading, table)
        plans.append(plan)
    if declared.refine:
        declared.refine(table, plans)
    for plan, key in zip(plans, unique_keys([plan.key for plan in plans]), strict=True):
        plan.key = key
    _pair_names(plans)
    if declared is not OWN_SHEET:
        _set_answers_aside(table, plans)
    return plans


def apply_chosen_roles(plans: list[Plan], choices: Choices) -> None:
    """The teacher's roles win, and a chosen name, mark or item column displaces the detected ones."""
    chosen = {
        choices.roles[plan.key] for plan in plans if choices.roles.get(plan.key, plan.role) != plan.role
    }
    displaced: set[Role] = chosen & {"first_name", "last_name", "mark", "time", "category"}
    if "name" in chosen:
        displaced |= set(_NAME_ROLES)
    if "item_name" in chosen:
        displaced |= {"item_name", "item_id"}
    for plan in plans:
        if plan.key in choices.roles:
            plan.settle(choices.roles[plan.key], "Your choice")
            plan.chosen = True
        elif plan.role in displaced:
            plan.settle("ignored", "You chose another column for this")


def owners_of_maxima(plans: list[Plan]) -> dict[Plan, Plan]:
    """For a wide table: each column that has a column of maxima beside it, and that column."""
    by_name = defaultdict(list)
    for plan in plans:
        if plan.role != "maximum":
            by_name[plan.name.lower()].append(plan)
    owners = {}
    for plan in plans:
        if plan.role == "maximum" and plan.name != plan.heading and by_name[plan.name.lower()]:
            owners[by_name[plan.name.lower()].pop(0)] = plan
        elif plan.role == "maximum" and plan.index:
            left, *_, right = plans[plan.index - 1 : plan.index + 2]
            owners[right if left.reason == FEEDBACK else left] = plan
    return owners


def name_by_place(table: Table, plans: list[Plan], *roles: Role) -> None:
    """Give these roles to the first columns of an export, if their headings are in an unknown language."""
    leading = plans[table.first : table.first + len(roles)]
    if any(plan.role is None for plan in leading) and all(
        plan.role in (None, *_NAME_ROLES) for plan in leading
    ):
        for plan, role in zip(leading, roles, strict=False):
            plan.settle(role, reason_for(role))


def reason_for(role: Role) -> str:
    """The plain reason for a role that needs no other."""
    return _REASONS.get(role, role.replace("_", " ").capitalize())


def _apply(plan: Plan, rule: Rule, found: re.Match[str], heading: str) -> None:
    # Cut from the heading itself: the match ran on its ASCII twin.
    parts = {
        group: heading[slice(*found.span(group))].strip() for group, text in found.groupdict().items() if text
    }
    plan.role, plan.rank = rule.role, rule.rank
    plan.reason = rule.reason or (reason_for(rule.role) if rule.role else "")
    plan.name = parts.get("name", plan.name)
    plan.category = parts.get("category")
    plan.maximum = parse_number(narrow(parts["max"])) if "max" in parts else rule.maximum
    if "id" in parts:
        plan.key = f"item {narrow(parts['id'])}"


def _take_stated_maximum(plan: Plan, heading: str, table: Table) -> str:
    """Move a maximum such as `/20` from the heading to the plan, and return the rest of the heading."""
    stated = next(
        (found for pattern in _STATED_MAXIMA if (found := pattern.fullmatch(narrow(heading)))), None
    )
    maximum = parse_number(stated["max"]) if stated else None
    if not (stated and maximum and maximum <= 1000):
        # An XLS file, or a program that wrote the table, may have 85% as 0.85.
        if (
            re.search(r"\w( %| ?\(%\))$", heading)
            and max(parse_numbers(table.sample(plan.index)), default=0) > 1
        ):
            plan.maximum = 100
        return heading
    # `Test (2024)` and `Essay (2)` state no maximum if the marks do not fit under it.
    bare = re.search(r"\(\d+\)$", heading)
    if bare and (
        _is_numbered(stated["name"], table)
        or np.median(parse_numbers(table.sample(plan.index)) or 0) > maximum
    ):
        return heading
    cut = len(heading) - stated.end("name")
    plan.name, plan.maximum = plan.name[:-cut].strip(), maximum
    return heading[:-cut]


def _is_numbered(title: str, table: Table) -> bool:
    """Whether the brackets count the items of one title, as in `Quiz (1)` and `Quiz (2)`."""
    return all(f"{title} ({number})" in table.plain_headings for number in (1, 2))


def _apply_general_rules(plan: Plan, heading: str, table: Table) -> None:
    """Give the role that the heading implies, unless the cells show that it is the title of an item."""
    meaning = heading_meaning(heading)
    if meaning is None:
        return
    (role, reason), sample = meaning, table.sample(plan.index)
    numbers = parse_numbers(sample)
    if role == "total":
        if fold(heading) == "grade" and not plan.maximum and _are_school_years(numbers, sample):
            role, reason = "attribute", "The school year"
    elif role == "maximum":
        if len(set(numbers)) > 1 and not fold(heading).startswith(("out of", "max")):
            return
    elif role in ("attribute", "ignored") and _is_an_item_after_all(plan, heading, table):
        return
    if reason != RUNNING_NUMBER or _numbers_the_rows(plan, numbers, table):
        plan.settle(role, reason)


def _numbers_the_rows(plan: Plan, numbers: list[float], table: Table) -> bool:
    """Before the names, the count may start afresh for each class. Among lettered items, N is an item."""
    if any(map(names_identity, table.headings[plan.index + 1 : plan.index + 2])):
        return True
    leads = plan.index <= table.first + 2 or numbers == sorted(numbers)
    return leads and len(set(numbers)) >= 0.8 * len(numbers)


def _is_an_item_after_all(plan: Plan, heading: str, table: Table) -> bool:
    """`Notes` out of 10 are marked work, and `Health` is a subject unless age or sex is listed too."""
    maxima = (row for row in table.top[:4] if row_label(next(filter(None, row), "")) == "maxima")
    if plan.maximum or any(
        parse_number(row[plan.index]) and " ".join(row).split()[0] != "Max" for row in maxima
    ):
        return True
    if ALSO_A_SKILL.fullmatch(fold(heading)):
        return len(set(parse_numbers(table.sample(plan.index)))) > _MOST_GROUPS
    return (
        bool(ALSO_A_SUBJECT.fullmatch(fold(heading)))
        and has_marks(table.sample(plan.index))
        and not table.find(r"age|sex|gender")
    )


def _are_school_years(numbers: list[float], sample: list[str]) -> bool:
    return len(numbers) > len(sample) / 2 and set(numbers) <= set(range(14)) and len(set(numbers)) <= 4


def _pair_names(plans: list[Plan]) -> None:
    """`Name` or `Nom` beside a first name is the last name; `Nombre` beside a last name is the first."""
    roles = [plan.role for plan in plans]
    if roles.count("name") and ("first_name" in roles) != ("last_name" in roles):
        plan = plans[roles.index("name")]
        if fold(plan.heading) in ("name", "nom", "nombre", "nombres", "naam", "nome"):
            role: Role = "last_name" if "first_name" in roles else "first_name"
            plan.settle(role, reason_for(role))


def _set_answers_aside(table: Table, plans: list[Plan]) -> None:
    """A quiz repeats each question as the heading of its answers. Only unscored ones name the student."""
    questions = {
        plan.name.lower(): plan for plan in plans if plan.role == "item" and plan.name != plan.heading
    }
    for plan in plans:
        if plan.role == "item" or not (question := questions.get(plan.heading.lower())):
            continue
        scored = any(re.search("[1-9]", cell) for cell in table.sample(question.index))
        if scored and plan.index == question.index - 1:
            plan.role = None
        if plan.role is None and not scored and ASKS_FOR_A_NAME.search(fold(plan.heading)):
            plan.settle("name", reason_for("name"))
        elif plan.role is None:
            plan.reason = ANSWERS


def holds_dates(sample: list[str]) -> bool:
    """Whether most of these cells are dates or times."""
    return 2 * sum(map(looks_like_date, sample)) > len(sample)
