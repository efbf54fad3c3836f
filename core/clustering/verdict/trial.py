"""What a criterion brings to the verdict: how it measures a class, and how it weighs the measures."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from core.arrays import Floats, Ints, Labels, Mask
from core.clustering.repeats import distinct_rows
from core.clustering.result import Comparison, Criterion, Solution
from core.progress import Report

FEWEST_STUDENTS = 12  # for any verdict
SMALLEST_GROUP = 3  # students, and at least the share below
_SMALLEST_SHARE = 0.02
USUAL_K = 8  # tried whatever the user asked for, so that the verdict is about the class
SMALL_TABLE = 4_000  # cells; a larger one is slower to measure and seldom in doubt


class Weighing(Protocol):
    """A class against the look-alikes that have been drawn so far."""

    look_alikes: int

    def has_groups(self) -> bool: ...

    def best(self) -> tuple[int, int]:
        """The k that shows the groups best, and how many of its clusters are groups."""

    def bands(self) -> int:
        """The k to show if there are no groups."""

    def in_doubt(self) -> Mask:
        """By kind and k from 2 on, where more look-alikes could change the verdict or its k."""

    def comparison(self) -> list[Comparison]:
        """An entry for each k from 1 on."""


class Trial(Protocol):
    """One criterion at work on one class, whose look-alikes it measures with the same effort."""

    criterion: Criterion

    def real(self, largest_k: int, report: Report) -> Floats:
        """The class's own measures."""

    def measures(self, table: Floats, generator: np.random.Generator, wanted: Mask) -> Floats:
        """A look-alike's measures, with a row for each k from 2 on. Only the `wanted` ones are needed."""

    def weigh(self, real: Floats, alike: Sequence[Floats]) -> Weighing:
        """`alike` has the measures of each kind's look-alikes, stacked."""

    def groups(self, k: int) -> Labels:
        """The class's clusters by this criterion."""


# Sets up a trial of a sample of the class.
type Tester = Callable[[Floats], Trial]


def generator_for(seed: int, *purpose: int) -> np.random.Generator:
    """Each task has random numbers of its own, so that the thread count changes nothing."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))


def score_error(drawn: Ints) -> Floats:
    """How far a standard score near the line may yet move, with this many look-alikes behind it.

    That is 2.5 standard errors of a mean, more for those of the deviation, and more still in a first batch.
    """
    return np.asarray(3.5 / np.sqrt(drawn - 4.0))


def usual_range(values: Floats) -> tuple[float, float, float]:
    """The look-alikes' mean, between the bounds that a further one falls within nine times in ten."""
    values = values[values == values]
    freedom, mean = len(values) - 1, float(values.mean())
    student_t = 1.645 + 1.524 / freedom + 1.42 / freedom**2  # its 95th percentile, by Fisher's series
    reach = student_t * math.sqrt((values - mean) @ (values - mean) / freedom * (1 + 1 / len(values)))
    return mean - reach, mean, mean + reach


def largest_tried(sample: Floats, solutions: Sequence[Solution]) -> int:
    """The largest k at which to look for groups."""
    return distinct_rows(sample, min(max(USUAL_K, solutions[-1].k), len(sample) // SMALLEST_GROUP))


def smallest_group(students: int) -> int:
    """The fewest students who count as a group."""
    return max(SMALLEST_GROUP, round(_SMALLEST_SHARE * students))


def count_groups(sizes: Sequence[int]) -> int:
    """How many clusters are large enough to count, where groups were found."""
    return max(sum(size >= smallest_group(sum(sizes)) for size in sizes), 2)
