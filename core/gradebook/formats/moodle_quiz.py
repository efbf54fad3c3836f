"""Moodle's quiz reports."""

from core.gradebook.columns import name_by_place
from core.gradebook.declaration import DETAIL, TOTAL, Format, RowRule, Rule

_QUESTION = r"(?P<name>[^\W\d]{1,3}\.? ?\d+) ?/ ?(?P<max>\d+([.,]\d+)?)"
_STATE = r"State|Status|Estado|État|Statut"
_GRADE = r"(Grade|Bewertung|Calificación|Note) ?/ ?[\d.,]+"
_TOTAL_IN_ANY_LANGUAGE = r"[^\W\d]{4,}/\d+[.,]\d\d"
_UNFINISHED = "An unfinished attempt"

GRADES = Format(
    "Moodle quiz report",
    signature=(
        r"[^\W\d]{1,3}\.? \d+ /\d+[.,]\d+|(Q|P)\. \d+ /\d+",
        rf"{_GRADE}|{_TOTAL_IN_ANY_LANGUAGE}|{_STATE}",
    ),
    columns=(
        Rule(_QUESTION, "item"),
        Rule(rf"{_GRADE}|{_TOTAL_IN_ANY_LANGUAGE}", "total", TOTAL),
        Rule(rf"{_STATE}|Started( on)?|Completed|Time taken|Duration", "ignored", DETAIL),
        Rule(
            r"Begonnen.*|Beendet|Verbrauchte Zeit|Dauer|Comenzado.*|Finalizado|Tiempo .*|Duración",
            "ignored",
            DETAIL,
        ),
        Rule(r"Commencé.*|Terminé|Temps utilisé|Durée", "ignored", DETAIL),
    ),
    rows=(
        RowRule(rf"{_GRADE}|{_TOTAL_IN_ANY_LANGUAGE}", r"^-$", _UNFINISHED, "no_marks"),
        RowRule(
            _STATE,
            r"^(In progress|Overdue|Never submitted|Not started|In Bearbeitung|Nie abgegeben|En curso|"
            r"En cours)$",
            _UNFINISHED,
            "no_marks",
        ),
    ),
    attempts=True,
    labels_lack_ids=True,
    refine=lambda table, plans: name_by_place(table, plans, "last_name", "first_name"),
)

RESPONSES = Format(
    "Moodle quiz responses",
    signature=(r"(Response|Antwort|Respuesta|Réponse) 1", _GRADE),
    refusal="This is Moodle's Responses report, which has no marks for each question. "
    "Download the quiz's Grades report instead.",
)
