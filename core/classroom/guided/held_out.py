"""Whether a stretch does anything for students whose labels it has not seen."""

import math
from dataclasses import dataclass

import numpy as np

from core.agreement import adjusted_rand, crosstab, variation_of_information
from core.arrays import Ints
from core.classroom.comparison import best_matches, by_chance
from core.classroom.guided.result import HeldOut, Outcome
from core.classroom.guided.stretch import Learner
from core.progress import Report
from core.threads import spread

_FOLDS = 5
_THREADS_FROM = 50_000  # cells; with fewer, the work is Python's own, and threads only wait for each other
_FEWEST = 3  # students with each of two labels
_GAIN_BY_LUCK = 0.05
_AGREEMENT_BY_LUCK = 0.005  # strict, since folds share their training students and so vary together
_ALREADY = 0.65  # the adjusted Rand index from which plain k-means is said to follow the labels


@dataclass(frozen=True, eq=False)
class Trial:
    """`landed` is the label of the cluster that each student got with their own hidden, or -1."""

    outcome: Outcome
    landed: Ints
    vi: float | None = None
    counts: HeldOut | None = None


def hold_out(learner: Learner, labels: Ints, report: Report) -> Trial:
    """Hide a fifth of the labels at a time, learn from the rest, and see where those students land."""
    known, landed = np.flatnonzero(labels >= 0), np.full(len(labels), -1)
    sizes = np.bincount(labels[known])
    if (sizes >= _FEWEST).sum() < 2:
        return Trial("too_few", landed)
    dealt = np.random.default_rng(learner.options.seed).permutation(known)
    dealt = dealt[labels[dealt].argsort(kind="stable")]

    def place(folds: range) -> None:
        for fold in folds:
            hidden, seen = dealt[fold::_FOLDS], labels.copy()
            seen[hidden] = -1
            landed[hidden] = _named(learner.learn(seen, rough=True).clusters, seen, len(sizes))[hidden]

    threads = _FOLDS if learner.matrix.size > _THREADS_FROM else 1
    spread(place, [range(first, _FOLDS, threads) for first in range(threads)], report)
    plain, truth = _named(learner.plain, labels, len(sizes))[known], labels[known]
    right, was_right = landed[known] == truth, plain == truth
    table, plain_table = crosstab(landed, labels), crosstab(learner.plain, labels)
    # VI would reward students for landing reliably with the wrong label, which folds of noise tend to do.
    unrelated = np.outer(table.sum(axis=1), table.sum(axis=0))
    vi = variation_of_information(table if right.sum() > unrelated.trace() / len(known) else unrelated)
    outcome: Outcome = "not_needed" if adjusted_rand(plain_table) >= _ALREADY else "no_gain"
    if (
        vi < variation_of_information(plain_table)
        and _by_luck(int((right & ~was_right).sum()), int((was_right & ~right).sum())) <= _GAIN_BY_LUCK
        and by_chance(table).p_value <= _AGREEMENT_BY_LUCK
    ):
        outcome = "helped"
    counts = HeldOut(len(known), int(right.sum()), int(was_right.sum()))
    return Trial(outcome, np.where(landed < len(sizes), landed, -1), vi, counts)


def _named(clusters: Ints, labels: Ints, count: int) -> Ints:
    """Clusters by their labels, so that folds can be pooled. Spare ones follow on from `count`."""
    matches = best_matches(crosstab(clusters, labels))
    matches[matches < 0] = count + np.arange((matches < 0).sum())
    return matches[clusters]


def _by_luck(gained: int, lost: int) -> float:
    """The one-sided sign test."""
    changed = gained + lost
    return float(sum(math.comb(changed, count) for count in range(lost + 1)) / 2**changed)
