"""Google Classroom and Google Forms."""

import re

from core.gradebook.columns import name_by_place
from core.gradebook.declaration import FEEDBACK, TOTAL, Format, Plan, Rule
from core.gradebook.table import Table

_TIMESTAMP = r"Timestamp|Horodateur|Zeitstempel|Marca temporal"
_SCORE = r"(?P<name>.*?) ?\[(Score|Punktzahl|Puntuación)\]"
_TOTAL_SCORE = r"Total score|Score total|Gesamtpunktzahl|Puntuación total"
_EMAIL = Rule(r"Username|Nom d['’]utilisateur|Nutzername|Nombre de usuario", "email", "E-mail address")


def _starts_with_labels(table: Table) -> bool:
    """Under the three identity headings, the rows of dates and points have no e-mail and no first name."""
    rows = [row[table.first : table.first + 3] for row in table.top]
    emails = {place for row in rows for place, cell in enumerate(row) if "@" in cell}
    return emails == {2} and len(rows) > 2 and not any(row[1] or row[2] for row in rows[:2])


def _identify_by_place(table: Table, plans: list[Plan]) -> None:
    name_by_place(table, plans, "last_name", "first_name")
    plans[table.first + 2].settle("email", "E-mail address")


CLASSROOM = Format(
    "Google Classroom grades",
    signature=(r".*(mail|correo|courriel).*",),
    confirm=_starts_with_labels,
    columns=(Rule(r"Overall grade|Calificación general|Note globale|Gesamtnote", "total", TOTAL),),
    other_items=True,
    labels_lack_ids=True,
    refine=_identify_by_place,
)

FORMS_QUIZ = Format(
    "Google Forms quiz",
    signature=(_SCORE, rf"{_TIMESTAMP}|{_TOTAL_SCORE}"),
    columns=(
        Rule(_SCORE, "item"),
        Rule(r".*\[(Feedback|Commentaires|Comentarios)\]", "ignored", FEEDBACK),
        Rule(_TOTAL_SCORE, "total", TOTAL),
        _EMAIL,
    ),
    attempts=True,
)


def _has_only_a_total(table: Table) -> bool:
    totals = table.sample(table.find(r"Score")[0])
    return bool(totals) and all(re.fullmatch(r"[\d.,]+ / [\d.,]+", total) for total in totals)


FORMS_SHEET = Format(
    "Google Forms responses",
    signature=(_TIMESTAMP, "Score"),
    confirm=_has_only_a_total,
    refusal="This is the Sheet linked to a Google Forms quiz, which has only each student's total. In Forms, "
    "download the responses as CSV instead: that has a mark for each question.",
)

FORMS_SURVEY = Format(
    "Google Forms survey",
    # The second pattern is a timestamp, or two statements under one stem.
    signature=(r".*\[.*[^\d.,].*\]", rf"{_TIMESTAMP}|(.+) \[\D.*\]\n\1 \[.*\]"),
    columns=(Rule(r"(?P<category>.*?) ?\[(?P<name>.+)\]", None), _EMAIL),
    other_items=True,
)
