"""Alike or mixed teams, under keep-apart and keep-together rules."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from core.classroom.teams.result import Teams
from core.gradebook.frames import from_frame
from core.method import PipelineMethod
from core.options import Names, Options, option
from core.progress import ignore

LARGEST_TEAM = 500


def _parse_pairs(value: Any) -> list[tuple[str, ...]]:
    """From `[("Ann", "Bo"), (3, 7)]`, or one pair by itself."""
    remedy = 'give pairs of students, as in [("Ann Lee", "Bo Chen")]'

    def is_list(entry: Any) -> bool:
        return isinstance(entry, Iterable) and not isinstance(entry, str)

    if value is None:
        return []
    if not is_list(value):
        raise ValueError(remedy)
    entries = list(value)
    if entries and not any(map(is_list, entries)):
        entries = [entries]
    pairs = [tuple(map(str, entry)) if is_list(entry) else () for entry in entries]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(remedy)
    return pairs


Pairs = Annotated[tuple[tuple[str, str], ...], BeforeValidator(_parse_pairs)]


class TeamsOptions(Options):
    """Students are given by key, or by a name that only one of them has."""

    size: int = option(
        4, "Team size", "Sizes differ by at most one.", control="prominent", ge=2, le=LARGEST_TEAM
    )
    mode: Literal["mixed", "alike"] = option(
        "mixed",
        "Kind of team",
        "Mixed teams each resemble the whole class. In alike teams, members have similar marks.",
        control="prominent",
        labels={"mixed": "Mixed", "alike": "Alike"},
    )
    apart: Pairs = option((), "Keep apart", "Two students who must not share a team.", control="pairs")
    together: Pairs = option((), "Keep together", "Two students who must share a team.", control="pairs")
    within: Names = option(
        (), "Within", "Attributes, such as Section, that all members of a team share.", control="hidden"
    )
    checks: bool = option(
        True, "Check the result", "Has no effect: teams are always compared with chance.", control="hidden"
    )


class _TeamsMethod(PipelineMethod):
    def rehearse(self) -> None:
        """A blank and a rule each take a kernel of their own."""
        marks = np.random.default_rng(0).random((12, 6))
        marks[0, 0] = np.nan
        book = from_frame(marks)
        self.run(book, TeamsOptions.parse({"apart": book.student_keys[:2]}), ignore)


TEAMS = _TeamsMethod(
    name="teams",
    title="Teams",
    summary="Puts every student in a team, so that the teams are evenly mixed or their members are alike.",
    options=TeamsOptions,
    result=Teams,
    pipeline="core.classroom.teams.forming:form_teams",
    version=1,
)
