"""A result, and how the teacher has chosen to look at it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from components.names import some_students
from core.arrays import Ints
from core.gradebook.model import Gradebook
from core.implication.method import ImplicationOptions
from core.implication.pairs import MEASURES
from core.implication.result import Implications
from core.implication.rules import THRESHOLDS, Rules, Sieve
from core.implication.students import Students
from core.implication.tree import Level

DRAWINGS = {"clearest": "The clearest", "direct": "All but transitive", "every": "Every rule"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TINY_LOG = -30


@dataclass(frozen=True, eq=False)
class View:
    """`book` gives the names to show. `thresholds` has None for one that is off. `focus` is a variable.

    `draw` is one of `DRAWINGS`.
    """

    book: Gradebook
    result: Implications
    students: Callable[[], Students]
    sieve: Sieve
    thresholds: tuple[float | None, ...]
    draw: str = "clearest"
    focus: int | None = None

    @cached_property
    def rules(self) -> Rules:
        return self.result.rules(self.sieve)

    @cached_property
    def all_rules(self) -> Rules:
        """Whichever of them are shown."""
        return self.rules if self.sieve.only == "all" else self.result.rules(replace(self.sieve, only="all"))

    @property
    def measure(self) -> str:
        return MEASURES[self.result.measure]

    def label(self, variable: int) -> str:
        return self.result.variables[variable].label

    def names(self, students: Ints, most: int) -> str:
        """Some of the analysed students. Sorted, since the file's order would give hidden names away."""
        return some_students(self.book, self.students().rows[students].tolist(), most)


def usual_view(book: Gradebook, result: Implications) -> View:
    """With the recipe's own threshold and confidence."""
    students = cache(lambda: Students(book, ImplicationOptions.parse(result.recipe.options)))
    return View(book, result, students, result.sieve, usual_thresholds(result.sieve.threshold))


def usual_thresholds(lowest: float) -> tuple[float | None, ...]:
    """The customary four, down to this one."""
    higher = [threshold for threshold in THRESHOLDS[:-1] if threshold > lowest]
    return (*higher, lowest, *[None] * (len(THRESHOLDS) - len(higher) - 1))


def strength_text(result: Implications, premise: int, conclusion: int) -> str:
    """A rule's measure."""
    return _near_one(float(result.log_shortfall[premise, conclusion]))


def value_text(level: Level) -> str:
    """A level's cohesion or similarity."""
    if level.deficit is None or level.deficit < _TINY_LOG:  # so small a deficit is the log of the height
        return _near_one(level.deficit or -math.inf)
    return _near_one(math.log(level.height))


def _near_one(log_shortfall: float) -> str:
    """Two decimals, or as many as keep it from 1. Past four, as in a large class, how far it falls short."""
    texts = (f"{abs(math.expm1(log_shortfall)):.{places}f}" for places in (2, 3, 4))
    if short := next((text for text in texts if text[0] != "1"), "1" * math.isinf(log_shortfall)):
        return short
    return "1 − 10" + str(round(log_shortfall / math.log(10))).translate(_RAISED)


def share_text(share: float) -> str:
    """A percentage that is 100 only without an exception."""
    return "–" if np.isnan(share) else f"{share if share > 1 - 1e-12 else min(share, 0.99):.0%}"
