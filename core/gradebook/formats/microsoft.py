"""Microsoft Teams and Microsoft Forms."""

from collections import Counter

from core.gradebook.declaration import DETAIL, FEEDBACK, TOTAL, Format, Plan, Rule
from core.gradebook.table import Table

_MAXIMUM = r"Points(\.\d+)?"
_FEEDBACK = r"Feedback(\.\d+)?"
_POINTS = r"(Points|Punkte|Puntos) [-:] (?P<name>.*)"


def _titles(table: Table) -> set[int]:
    """The columns before `Points` and `Feedback`, since an assignment may have either word as its title."""
    feedback = table.find(_FEEDBACK)
    return {index - 1 for index in table.find(_MAXIMUM) if index and index + 1 in feedback}


def _keep_titles(table: Table, plans: list[Plan]) -> None:
    for index in _titles(table).intersection(table.find(f"{_MAXIMUM}|{_FEEDBACK}")):
        plans[index].settle("item", "Marks")


def _points_are_maxima(table: Table) -> bool:
    """`Points` has one value throughout, and repeats or stands beside `Feedback`."""
    points = sorted(set(table.find(_MAXIMUM)) - _titles(table))
    # A row of totals or units may add a stray value.
    tallies = [Counter(table.sample(index)) for index in points]
    steady = all(tally.total() - max(tally.values(), default=0) <= tally.total() // 6 for tally in tallies)
    lone = len(points) == 1
    return steady and (
        not lone or (table.find(_FEEDBACK)[-1:] == [points[0] + 1] and not table.find("Max Points"))
    )


TEAMS = Format(
    "Microsoft Teams grades",
    signature=(_MAXIMUM, "Email( Address)?|First Name"),
    confirm=_points_are_maxima,
    columns=(Rule(_MAXIMUM, "maximum"), Rule(_FEEDBACK, "ignored", FEEDBACK)),
    refine=_keep_titles,
)

_RESPONSE_COLUMNS = (
    Rule(r"ID", "ignored", "The number of the response"),
    Rule(r"Start time|Completion time|Last modified time|Grade posted time", "ignored", DETAIL),
    Rule(r"Name ?\d", "name"),
)

FORMS_QUIZ = Format(
    "Microsoft Forms quiz",
    signature=(_POINTS, r"Total points|(Feedback|Comentarios|Commentaires) .*"),
    columns=(
        Rule(_POINTS, "item"),
        Rule(r"(Feedback|Comentarios|Commentaires) .*|Quiz feedback", "ignored", FEEDBACK),
        Rule(r"Total points", "total", TOTAL),
        *_RESPONSE_COLUMNS,
    ),
    attempts=True,
)

FORMS_SURVEY = Format(
    "Microsoft Forms survey",
    signature=("ID", "Start time", "Completion time"),
    columns=_RESPONSE_COLUMNS,
    other_items=True,
)
