"""Open edX: the grade report and the problem grade report."""

import re

from core.gradebook.declaration import DETAIL, TOTAL, Format, Rule
from core.gradebook.table import Table

_METADATA = (
    Rule(r"Grade|.* \(Avg\)", "total", TOTAL),
    Rule(r"Cohort Name|Experiment Group.*|Team Name|Enrollment (Track|Status)", "attribute"),
    Rule(r"Verification Status|Certificate (Eligible|Delivered|Type)|External User Key", "ignored", DETAIL),
)

PROBLEM_REPORT = Format(
    "Open edX problem report",
    signature=(r".* \(Earned\)", r".* \(Possible\)"),
    columns=(
        Rule(r"(?P<name>.*) \(Earned\)", "item"),
        Rule(r"(?P<name>.*) \(Possible\)", "maximum"),
        *_METADATA,
    ),
)


def _grade_is_a_fraction(table: Table) -> bool:
    return all(
        re.fullmatch(r"[01]([.,]\d+)?|.*e-\d+", cell.lower())
        for cell in table.sample(table.find("Grade")[0])[:3]
    )


GRADE_REPORT = Format(
    "Open edX grade report",
    signature=("Username", "Grade", r"Student ID|Enrollment Track"),
    confirm=lambda table: bool(table.find(r"Enrollment Track|.* \(Avg\)")) or _grade_is_a_fraction(table),
    columns=(
        *_METADATA,
        Rule("Student ID", "id"),
        Rule("Email", "email", "E-mail address"),
        Rule("Username", "username"),
        Rule(r"(?P<name>(?P<category>.*?) \d+: .*)", "item", maximum=1),
        Rule(r"(?!(Full |First |Last )?Name$).+", None, maximum=1),
    ),
    other_items=True,
)
