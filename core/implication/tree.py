"""A cohesion or similarity tree: an ordered forest, read by level."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints


class Level(NamedTuple):
    """The class `order[start:middle]` joins `order[middle:end]`, and in a cohesion tree implies it.

    `deficit` is ln(-ln value), or None where the value is exactly 1. `generic` is the strongest pair across
    the join. `concordant` and `statistic` are G and S, from which `significant` follows.
    `tied` says that another join was as good, so that the order of the columns decided.
    """

    start: int
    middle: int
    end: int
    deficit: float | None
    generic: tuple[int, int]
    concordant: int
    statistic: float
    significant: bool
    equivalence: bool
    tied: bool

    @property
    def value(self) -> float:
        """The cohesion or similarity."""
        return 1 - self.height if self.height < 0.5 else math.exp(-math.exp(self.deficit or 0))

    @property
    def height(self) -> float:
        """1 minus the value, with its digits kept where the value rounds to 1."""
        return 0.0 if self.deficit is None else -math.expm1(-math.exp(self.deficit))


@dataclass(frozen=True)
class Tree:
    """`order` lists the variables so that every class is a run of it. Levels go from the strongest up."""

    order: tuple[int, ...]
    levels: tuple[Level, ...]

    def members(self, level: Level) -> tuple[int, ...]:
        return self.order[level.start : level.end]

    def sides(self, level: Level) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The two classes that a level joins."""
        return self.order[level.start : level.middle], self.order[level.middle : level.end]

    def generic_pairs(self, level: Level) -> list[tuple[int, int]]:
        """Those of a level and of every level inside it."""
        return [each.generic for each in self.levels if level.start <= each.start and each.end <= level.end]

    @property
    def suggested_cut(self) -> int:
        """The number of levels at which the classes agree best with the ranking of the pairs."""
        statistics = [level.statistic for level in self.levels]
        return statistics.index(max(statistics)) + 1 if statistics else 0

    def cut(self, levels: int) -> Ints:
        """Each variable's class after this many levels, numbered along `order`."""
        opens = np.ones(len(self.order), np.int64)
        opens[[level.middle for level in self.levels[:levels]]] = 0
        return (np.cumsum(opens) - 1)[np.argsort(self.order)]

    def ultrametric(self) -> Floats:
        """The height of the smallest class that holds both variables, and 1 if none does."""
        heights = 1 - np.eye(len(self.order))
        for level in self.levels:
            first, second = slice(level.start, level.middle), slice(level.middle, level.end)
            heights[first, second] = heights[second, first] = level.height
        places = np.argsort(self.order)
        return heights[np.ix_(places, places)]
