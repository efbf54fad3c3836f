"""The teacher's rules, which belong to the class, and moves by hand, which belong to one set of teams."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cohortlens.pages.visit import Visit, workspace
from cohortlens.service.analyses import Opened
from cohortlens.service.kept_teams import KEPT_TEAMS
from core.classroom.teams import TEAMS
from core.classroom.teams.arrangement import Arrangement, reseated
from core.classroom.teams.cohort import Cohort
from core.classroom.teams.result import Teams
from core.gradebook.model import Gradebook

_RULES = "team-rules"  # apart or together -> pairs of keys
_MOVES = "team-moves"  # a student's key -> {a set of teams: their team in it}
KINDS = ("apart", "together")


class _Formed(NamedTuple):
    """Teams before any move. `mark` is what their moves are stored under."""

    result: Teams
    cohort: Cohort
    mark: str

    @property
    def nbytes(self) -> int:
        return self.cohort.nbytes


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
    if not isinstance(opened.result, Teams):
        return None
    result, cohort, mark = _as_formed(opened)
    stored = workspace().classes.edits(opened.analysis.class_id, _MOVES)
    moves = {key: teams[mark] for key, teams in stored.items() if mark in teams}
    return Arrangement(opened.book, result, moves, cohort)


def move(opened: Opened, teams: Mapping[int, int]) -> None:
    """Put the students of these rows in these teams."""
    classes, class_id, (result, _, mark) = workspace().classes, opened.analysis.class_id, _as_formed(opened)
    stored = classes.edits(class_id, _MOVES)
    for row, team in teams.items():
        key = result.student_keys[row]
        others = {each: value for each, value in stored.get(key, {}).items() if each != mark}
        here = {mark: team} if team != result.labels[row] else {}
        classes.edit(class_id, _MOVES, key, others | here or None)


def unchanged_analysis(visit: Visit, rules: Mapping[str, Any]) -> str | None:
    """The latest teams, if their data, filter and rules are still the class's.

    Asking for their recipe may give others: an erasure that takes a rule away can make two recipes the same.
    """
    listed = workspace().analyses.listed(visit.group.id) if visit.revision.erasures else []
    for analysis, recipe in [entry for entry in listed if entry[1].method == TEAMS.name][:1]:
        wanted = {**rules, "where": visit.where()}
        if analysis.revision_id == visit.revision.id and recipe.options | wanted == recipe.options:
            return analysis.id
    return None


def other_moved_analysis(opened: Opened) -> str | None:
    """The latest other analysis of the class in whose teams the teacher moved someone."""
    space, class_id = workspace(), opened.analysis.class_id
    moved = {mark.split("/")[0] for teams in space.classes.edits(class_id, _MOVES).values() for mark in teams}
    moved.discard(opened.analysis.id)
    listed = space.analyses.listed(class_id) if moved else []
    return next((analysis.id for analysis, _ in listed if analysis.id in moved), None)


def _as_formed(opened: Opened) -> _Formed:
    space, analysis = workspace(), opened.analysis

    def form() -> _Formed:
        result = opened.result
        assert isinstance(result, Teams)
        cohort = Arrangement(opened.book, result).cohort
        kept = space.classes.edits(analysis.class_id, KEPT_TEAMS).get(analysis.id)
        if kept and (earlier := reseated(opened.book, result, cohort, kept["teams"])):
            return _Formed(earlier, cohort, f"{analysis.id}/{kept['fingerprint']}")
        return _Formed(result, cohort, f"{analysis.id}/{result.fingerprint}")

    return space.memory.get(("teams as formed", analysis.id, analysis.edition), form)
