"""A result with loadings and students' scores for each k, which LCFA and EPCA share."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from core.arrays import Floats
from core.gradebook.model import Gradebook
from core.results import Array, Result, SetAside, plain

if TYPE_CHECKING:
    from core.gradebook.preparation import Prepared

FEW_STUDENTS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored:
    """`loadings` and `explained` have a row an item, and `scores` one for each student of the gradebook."""

    k: int
    loadings: Array
    explained: Array
    scores: Array

    @abstractmethod
    def point(self) -> dict[str, Any]:
        """This k on the curve."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredResult[Solution: Scored](Result):
    """`k` is the suggested solution. `beyond_chance` is None without the checks."""

    k: int
    solutions: tuple[Solution, ...]
    item_keys: tuple[str, ...]
    items: tuple[str, ...]
    treated_as: tuple[str, ...]
    students: int
    beyond_chance: bool | None
    set_aside: tuple[SetAside, ...]

    @property
    @abstractmethod
    def finding(self) -> str:
        """In one sentence."""

    @property
    @abstractmethod
    def explanation(self) -> str:
        """How the finding compares with chance."""

    def solution(self, k: int | None = None) -> Solution:
        """That of a k, or else the suggested one."""
        by_k = {each.k: each for each in self.solutions}
        return by_k.get(k or self.k, by_k[self.k])

    def findings(self) -> dict[str, Any]:
        solution = self.solution()
        return solution.point() | {
            "finding": self.finding,
            "beyond_chance": self.beyond_chance,
            "items": list(self.items),
            "treated_as": list(self.treated_as),
            "loadings": plain(solution.loadings),
            "explained": plain(solution.explained),
            "scores": plain(solution.scores),
            "curve": [each.point() for each in self.solutions],
            "set_aside": [dict(vars(entry)) for entry in self.set_aside],
        }


def own_units(book: Gradebook, prepared: Prepared) -> Floats:
    """The prepared marks exactly as the file has them."""
    marks = book.scores.take(prepared.rows, 0).take(prepared.columns, 1)
    marks[np.isnan(prepared.matrix)] = np.nan
    return marks


def in_book_order(scores: Floats, book: Gradebook, prepared: Prepared) -> Floats:
    """With NaN for the students who took no part."""
    every = np.full((len(book.students), scores.shape[1]), np.nan)
    every[prepared.rows] = scores
    return every


def small_class(students: int) -> list[str]:
    """The caution, if it is due."""
    text = f"With {students} students the loadings are rough: another class could give quite different ones."
    return [text] * (students < FEW_STUDENTS)
