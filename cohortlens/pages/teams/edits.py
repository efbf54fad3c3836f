"""The teacher's rules, which belong to the class, and moves by hand, which belong to one set of teams."""

from collections.abc import Mapping

from cohortlens.pages.visit import workspace
from cohortlens.service.analyses import Opened
from core.classroom.teams.arrangement import Arrangement, fingerprint
from core.classroom.teams.result import Teams
from core.gradebook.model import Gradebook

_RULES = "team-rules"  # apart or together -> pairs of keys
_MOVES = "team-moves"  # a student's key -> {a set of teams: their team in it}
KINDS = ("apart", "together")


def class_rules(class_id: str, book: Gradebook) -> dict[str, list[list[str]]]:
    """The options `apart` and `together`. A rule waits while one of its students is not in the class."""
    stored, known = workspace().classes.edits(class_id, _RULES), set(book.student_keys)
    return {kind: [pair for pair in stored.get(kind, ()) if known.issuperset(pair)] for kind in KINDS}


def set_rule(opened: Opened, pair: list[str], kind: str | None) -> None:
    """Give two students this rule in place of any that they had, or with None no rule.

    The rules in sight may have come with a saved recipe, and become the class's too.
    """
    classes, class_id = workspace().classes, opened.analysis.class_id
    rules = {
        frozenset(students): (each, students)
        for source in (classes.edits(class_id, _RULES), opened.recipe.options, {kind or "": [pair]})
        for each in (*KINDS, "")
        for students in source.get(each, ())
    }
    for each in KINDS:
        classes.edit(
            class_id, _RULES, each, [students for of, students in rules.values() if of == each] or None
        )


def arranged(opened: Opened) -> Arrangement | None:
    """An analysis's teams after the moves by hand; None while it has none."""
    if not isinstance(result := opened.result, Teams):
        return None
    space, mark = workspace(), _mark(opened, result)
    cohort = space.memory.get(
        ("cohort", opened.analysis.id, opened.analysis.edition),
        lambda: Arrangement(opened.book, result).cohort,
    )
    stored = space.classes.edits(opened.analysis.class_id, _MOVES)
    moves = {key: teams[mark] for key, teams in stored.items() if mark in teams}
    return Arrangement(opened.book, result, moves, cohort)


def move(opened: Opened, result: Teams, teams: Mapping[int, int]) -> None:
    """Put the students of these rows in these teams."""
    classes, class_id, mark = workspace().classes, opened.analysis.class_id, _mark(opened, result)
    stored = classes.edits(class_id, _MOVES)
    for row, team in teams.items():
        key = result.student_keys[row]
        others = {each: value for each, value in stored.get(key, {}).items() if each != mark}
        here = {mark: team} if team != result.labels[row] else {}
        classes.edit(class_id, _MOVES, key, others | here or None)


def other_moved_analysis(opened: Opened) -> str | None:
    """The latest other analysis of the class in whose teams the teacher moved someone."""
    space, class_id = workspace(), opened.analysis.class_id
    moved = {mark.split("/")[0] for teams in space.classes.edits(class_id, _MOVES).values() for mark in teams}
    moved.discard(opened.analysis.id)
    listed = space.analyses.listed(class_id) if moved else []
    return next((analysis.id for analysis, _ in listed if analysis.id in moved), None)


def _mark(opened: Opened, result: Teams) -> str:
    return f"{opened.analysis.id}/{fingerprint(result)}"
