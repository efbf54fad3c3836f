"""The teams as assets/teams.js draws them. The board shows no marks, so that it can go on a projector."""

from typing import Any

import numpy as np

from components.controls import ScriptedComponent
from core.classroom.teams.arrangement import Arrangement
from core.gradebook.model import Gradebook, counted

_STUDENTS_A_PAGE = 120


class TeamBoard(ScriptedComponent):
    """Draws its property `board`. A move goes to the store `team-move`, and a page number to `team-page`."""

    _namespace = "cohortlensTeams"
    _type = "TeamBoard"


def board(teams: Arrangement, shown: Gradebook, search: str, page: int) -> dict[str, Any]:
    """A page, from 1, of the teams that a search finds. `shown` may have its names hidden."""
    wanted, names = search.strip().casefold(), shown.students
    hits = {row for row in teams.cohort.rows.tolist() if wanted in names[row].casefold()} if wanted else set()
    found = np.unique(teams.labels[list(hits)]).tolist() if wanted else list(range(teams.count))
    each = max(_STUDENTS_A_PAGE * teams.count // len(teams.teams), 2)
    pages = max(-(-len(found) // each), 1)
    page = min(max(page, 1), pages)
    drawn = found[(page - 1) * each : page * each]
    broken = {row for rule, reason in teams.rules if reason for row in rule[1:]}

    def student(row: int) -> dict[str, Any]:
        notes = ["moved"] * bool(teams.moved[row]) + ["rule broken"] * (row in broken)
        return {"row": row, "name": names[row], "note": ", ".join(notes), "found": row in hits}

    # Attributes are hidden along with names.
    sections = teams.cohort.section_names if shown.attributes else [""] * len(teams.cohort.section_names)
    return {
        "count": teams.count,
        "page": page,
        "pages": pages,
        "teams": [
            {
                "team": team,
                "name": teams.names[team],
                "detail": " · ".join(
                    filter(None, [sections[teams.sections[team]], counted(len(rows), "student")])
                ),
                "students": list(map(student, rows)),
            }
            for team, rows in zip(drawn, teams.members(names, drawn), strict=True)
        ],
    }
