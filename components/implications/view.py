"""A result, and how the teacher has chosen to look at it."""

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

DRAWINGS = {"clearest": "The clearest", "direct": "All but transitive", "every": "Every rule"}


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


def strength_text(value: float, most: int = 2) -> str:
    """Two decimals, or up to `most` near 1. It never rounds up to a certainty."""
    texts = (f"{value:.{places}f}" for places in range(2, most + 1))
    return next((text for text in texts if text[0] != "1"), ">0." + "9" * most)


def share_text(share: float) -> str:
    """A percentage that is 100 only without an exception."""
    return "–" if np.isnan(share) else f"{share if share > 1 - 1e-12 else min(share, 0.99):.0%}"
