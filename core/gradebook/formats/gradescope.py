"""Gradescope: a course's grades and one assignment's scores."""

from core.gradebook.declaration import DETAIL, TOTAL, Format, Rule

_MAX_POINTS = r"(?P<name>.+?) (- )?Max Points"
_QUESTION = r"(?P<name>.*?) ?\((?P<max>\d+([.,]\d+)?) pts?\)"

COURSE = Format(
    "Gradescope course",
    signature=(_MAX_POINTS, r"SID|.* Lateness \(H:M:S\)|.* - Max Points"),
    columns=(
        Rule(_MAX_POINTS, "maximum"),
        Rule(r".* Submission Time|.*Lateness \(H:M:S\)", "ignored", DETAIL),
    ),
)

ASSIGNMENT = Format(
    "Gradescope assignment",
    signature=("Total Score", "Max Points|Submission ID", _QUESTION),
    columns=(
        Rule(_QUESTION, "item"),
        Rule(r"Total Score|Max Points", "total", TOTAL),
        Rule(r"Status|Submission (ID|Time|Count)|View Count|Lateness \(H:M:S\)", "ignored", DETAIL),
    ),
    short_rows=True,
)
