"""Microsoft Teams and Microsoft Forms."""

from core.gradebook.declaration import DETAIL, FEEDBACK, TOTAL, Format, Rule
from core.gradebook.table import Table

_POINTS = r"(Points|Punkte|Puntos) ?[-:] (?P<name>.*)"


def _points_follow_titles(table: Table) -> bool:
    """Each `Points` has `Feedback` beside it and one value throughout: a maximum, not a mark."""
    feedback = set(table.find(r"Feedback(\.\d+)?"))
    points = table.find(r"Points(\.\d+)?")
    paired = all(index + 1 in feedback for index in points)
    return paired and (len(points) > 1 or len(set(table.sample(points[0]))) == 1)


TEAMS = Format(
    "Microsoft Teams grades",
    signature=("Points", "Feedback"),
    confirm=lambda table: _points_follow_titles(table) and not table.find(r"Assignments?( name)?|Max Points"),
    columns=(Rule(r"Points(\.\d+)?", "maximum"), Rule(r"Feedback(\.\d+)?", "ignored", FEEDBACK)),
)

_RESPONSE_COLUMNS = (
    Rule(r"ID", "ignored", "The number of the response"),
    Rule(r"Start time|Completion time|Last modified time|Grade posted time", "ignored", DETAIL),
    Rule(r"Name ?\d", "name"),
)

FORMS_QUIZ = Format(
    "Microsoft Forms quiz",
    signature=(_POINTS, r"Total points|Start time|(Feedback|Comentarios|Commentaires) ?[-:] .*"),
    columns=(
        Rule(_POINTS, "item"),
        Rule(r"(Feedback|Comentarios|Commentaires) ?[-:] .*|Quiz feedback", "ignored", FEEDBACK),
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
