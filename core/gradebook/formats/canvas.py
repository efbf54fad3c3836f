"""Canvas: the gradebook export and a classic quiz's Student Analysis."""

from core.gradebook.declaration import ANSWERS, DETAIL, TOTAL, Format, Plan, RowRule, Rule
from core.gradebook.numbers import parse_number
from core.gradebook.table import Table

_TOTALS = r"(.* )?((Current|Final) (Points|Score|Grade)|Override (Score|Grade|Status))( \(.*\))?"
_ASSIGNMENT = r"(?P<name>.*?) ?\((?P<id>\d+)\)"
_QUESTION = r"(?P<id>\d+): ?(?P<name>.*)"
_TEST_STUDENT = "Canvas's test student"
_TRANSLATED_TEST_STUDENT = r".*\bprueba\b.*|Test(student|teilnehmer).*|[ée]tudiant,? test|test, [ée]tudiant"


def _maxima_row(table: Table) -> list[str] | None:
    return next((row for row in table.top[:3] if "points possible" in map(str.lower, row)), None)


def _is_gradebook(table: Table) -> bool:
    """A teacher's own `Essay (20)` looks like an assignment, so something else must be Canvas's too."""
    own_columns = table.find(r"SIS (User|Login) ID|(Unposted )?Current (Score|Points)")
    return bool(own_columns or (_maxima_row(table) and table.find(r".*\(\d{4,}\)|Section")))


def _spot_period_totals(table: Table, plans: list[Plan]) -> None:
    """A grading period named 2025 makes `Final Score (2025)` look like an assignment, but it is read-only."""
    maxima = _maxima_row(table)
    for index in table.find(_TOTALS) if maxima else ():
        if maxima and maxima[index] and parse_number(maxima[index]) is None:
            plans[index].settle("total", TOTAL)


GRADEBOOK = Format(
    "Canvas gradebook",
    signature=(_ASSIGNMENT, r"Student|LastName|ID|SIS User ID"),
    confirm=_is_gradebook,
    columns=(
        Rule(_ASSIGNMENT, "item"),
        Rule(_TOTALS, "total", TOTAL),
        Rule(r"Integration ID", "id"),
        Rule(r"Root Account", "ignored", DETAIL),
    ),
    rows=(
        RowRule(r"Student", rf"^(Student, Test|Test Student|{_TRANSLATED_TEST_STUDENT})$", _TEST_STUDENT),
        RowRule(r"FirstName", r"^Test$", _TEST_STUDENT, unless_filled="SIS User ID"),
        RowRule(r"SIS Login ID", r"^[0-9a-f]{40}$", _TEST_STUDENT, unless_filled="SIS User ID"),
    ),
    refine=_spot_period_totals,
)


def _pair_questions(table: Table, plans: list[Plan]) -> None:
    """The marks follow each question's answers, under a heading that is their maximum."""
    for index in table.find(_QUESTION):
        question = plans[index]
        for marks in plans[index + 1 : index + 2]:
            marks.settle("item", "Marks")
            marks.maximum = parse_number(table.plain_headings[marks.index])
            marks.name, marks.key, question.key = question.name, question.key, f"answers to {question.key}"
            marks.heading = f"{question.heading} ({marks.heading})"


QUIZ = Format(
    "Canvas quiz analysis",
    signature=(r"n correct|n incorrect", _QUESTION),
    columns=(
        Rule(_QUESTION, "ignored", ANSWERS),
        Rule(r"n correct|n incorrect|score", "total", TOTAL),
        Rule(r"sis_id", "id"),
        Rule(r"section_id|section_sis_id|submitted|attempt", "ignored", DETAIL),
    ),
    attempts=True,
    newest_first=True,
    refine=_pair_questions,
)
