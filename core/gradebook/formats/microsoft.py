"""Microsoft Teams and Microsoft Forms."""

from collections import Counter

from core.gradebook.declaration import DETAIL, FEEDBACK, TOTAL, Format, Rule
from core.gradebook.table import Table

_MAXIMUM = r"Points(\.\d+)?"
_FEEDBACK = r"Feedback(\.\d+)?"
_POINTS = r"(Points|Punkte|Puntos) [-:] (?P<name>.*)"


def _points_are_maxima(table: Table) -> bool:
    """`Points` has one value throughout, and repeats or stands beside `Feedback`."""
    points = table.find(_MAXIMUM)
    # A row of totals or units may add a stray value.
    tallies = [Counter(table.sample(index)) for index in points]
    steady = all(tally.total() - max(tally.values(), default=0) <= tally.total() // 6 for tally in tallies)
    lone = len(points) == 1
    return steady and (
        not lone or (table.find(_FEEDBACK) == [points[0] + 1] and not table.find("Max Points"))
    )


TEAMS = Format(
    "Microsoft Teams grades",
    signature=(_MAXIMUM, "Email( Address)?|First Name"),
    confirm=_points_are_maxima,
    columns=(Rule(_MAXIMUM, "maximum"), Rule(_FEEDBACK, "ignored", FEEDBACK)),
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
