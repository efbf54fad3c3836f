"""The result of co-clustering."""

from dataclasses import dataclass
from typing import Any, Literal

from core.gradebook.model import counted
from core.results import Array, Result, SetAside, plain

_FEW_STUDENTS = 60  # below this, even plain differences in strengths often go unconfirmed
LEAST_CROSSING = 2.5  # standard errors, each way
_FAR_AHEAD = 1.4


@dataclass(frozen=True, eq=False)
class Blocks:
    """The best blocks for one pair of numbers. Labels cover the gradebook, with -1 for what took no part."""

    k: int
    column_k: int
    row_labels: Array
    column_labels: Array
    information: float
    criterion: float

    @property
    def shape(self) -> tuple[int, int]:
        return self.k, self.column_k


@dataclass(frozen=True)
class Chance:
    """The suggested blocks against those of look-alikes in which students differ only in level.

    `evidence` is measured on so many `students`, and likewise on each look-alike. For scores it is the
    clearest crossing of two groups, in standard errors. For counts it is the share of information kept.
    """

    patterned: bool
    students: int
    evidence: float
    look_alikes: tuple[float, ...]

    @property
    def narrowly_missed(self) -> bool:
        """Whether a single look-alike stands in the way, and the class is far ahead of all the others."""
        return not self.patterned and self.evidence > max(
            _FAR_AHEAD * sorted(self.look_alikes)[-2], LEAST_CROSSING
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Coclustering(Result):
    """Information is in bits. `block_means` are the suggestion's: shares of full marks, or counts a cell."""

    table: Literal["counts", "scores"]
    solutions: tuple[Blocks, ...]
    total_information: float
    block_means: Array
    set_aside: tuple[SetAside, ...]
    chance: Chance | None = None

    @property
    def suggested(self) -> Blocks:
        return min(self.solutions, key=lambda blocks: blocks.criterion)

    def solution(self, k: int | None = None, column_k: int | None = None) -> Blocks:
        """The blocks of these numbers, or the suggested ones if they were not tried."""
        return next((each for each in self.solutions if each.shape == (k, column_k)), self.suggested)

    def share_kept(self, blocks: Blocks) -> float:
        """Of the table's information."""
        return min(blocks.information / self.total_information, 1.0) if self.total_information else 1.0

    @property
    def headline(self) -> str:
        """The finding, in one sentence."""
        k, column_k = self.suggested.shape
        if self.chance is None or min(k, column_k) == 1:
            return f"{counted(k, 'group')} of students by {counted(column_k, 'set')} of items"
        if self.chance.patterned:
            what = "have different strengths" if self.table == "scores" else "favour different items"
            return f"{k} groups of students {what}"
        if self.table == "scores" and self.chance.students < _FEW_STUDENTS:
            return "No different strengths stand out, but there are too few students to rule them out"
        if self.table == "scores" and self.chance.narrowly_missed:
            return "Groups may have different strengths, but chance cannot be ruled out"
        if self.table == "scores":
            return "The blocks show level and difficulty, not topics"
        return "The blocks are no clearer than chance would make them"

    @property
    def explanation(self) -> str:
        """What the finding rests on."""
        chance = self.chance
        if chance is None:
            return "These blocks have not been compared with chance."
        alike = f"{len(chance.look_alikes)} look-alike classes in which students differ only in"
        if self.table == "counts":
            return (
                f"Searched in the same way on {counted(chance.students, 'student')}, blocks keep "
                f"{chance.evidence:.0%} of the information here, and up to {max(chance.look_alikes):.0%} in "
                f"{alike} how active they are."
            )
        if chance.patterned:
            return (
                "One group is ahead of another on one set of items and behind it on a second, more clearly "
                f"than in any of {alike} level."
            )
        if chance.students < _FEW_STUDENTS:
            return (
                "A group may be ahead on some items and behind on others, but no more clearly than happens "
                f"in {alike} level. In a class this small, the reteach lists are the better guide."
            )
        if chance.narrowly_missed:
            return (
                "One group is ahead of another on one set of items and behind it on a second, much more "
                f"clearly than in all but one of {alike} level."
            )
        return (
            "No group is ahead of another on some items and behind it on others, beyond what happens in "
            f"{alike} level. Read the groups as bands, and the sets of items as easier and harder ones."
        )

    def findings(self) -> dict[str, Any]:
        blocks, chance = self.suggested, self.chance
        return {
            "table": self.table,
            "k": blocks.k,
            "column_k": blocks.column_k,
            "row_labels": blocks.row_labels.tolist(),
            "column_labels": blocks.column_labels.tolist(),
            "mutual_information": blocks.information,
            "total_information": self.total_information,
            "block_means": plain(self.block_means),
            "finding": self.headline,
            "chance": chance and vars(chance) | {"look_alikes": list(chance.look_alikes)},
            "curve": [
                {
                    "k": each.k,
                    "column_k": each.column_k,
                    "mutual_information": each.information,
                    "criterion": each.criterion,
                }
                for each in self.solutions
            ],
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }
