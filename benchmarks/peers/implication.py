"""Rules and both trees, beside a vectorised NumPy and SciPy version of the same formulas."""

import numpy as np
import pandas as pd
from scipy import special, stats

from benchmarks.cases import right_or_wrong, simulated_marks
from benchmarks.peers.contest import Answers, Contest, Peer, Quality
from core.arrays import Floats

type Levels = list[tuple[list[int], float]]


def numpy_analysis(answers: pd.DataFrame) -> tuple[Floats, Levels, Levels]:
    """The log tails, and each tree's classes with their statistic S."""
    values = answers.to_numpy()
    students, totals, both = len(values), values.sum(axis=0), values.T @ values
    against, expected = totals[:, None] - both, np.outer(totals, students - totals) / students
    with np.errstate(all="ignore"):
        log_tail = np.log(special.pdtr(against, expected))
        if (lost := log_tail < -600).any():
            counts = against[lost, None] - np.arange(60)
            log_tail[lost] = special.logsumexp(stats.poisson.logpmf(counts, expected[lost, None]), axis=1)
        tail = np.exp(log_tail)
        log_entropy = np.where(
            log_tail < -30,
            log_tail + np.log(1 - log_tail),
            np.log(-tail * log_tail - (1 - tail) * np.log1p(-tail)),
        ) - np.log(np.log(2))
        cohesion = np.where(
            log_entropy < -18, 2 * log_entropy - np.log(2), np.log(-0.5 * np.log1p(-np.exp(2 * log_entropy)))
        )
        cohesion[tail >= 0.5] = np.inf
        together = np.outer(totals, totals) / students
        z = (both - together) / np.sqrt(together)
        similarity = np.where(z > 8, special.log_ndtr(-z), np.log(-special.log_ndtr(z)))
    return log_tail, numpy_tree(cohesion, totals, True), numpy_tree(similarity, totals, False)


def numpy_tree(deficits: Floats, totals: Floats, oriented: bool) -> Levels:
    size = len(totals)
    np.fill_diagonal(deficits, np.inf)
    between, scores = deficits.copy(), deficits.copy()
    within, sizes, members = np.full(size, -np.inf), np.ones(size), [[each] for each in range(size)]
    joined, classes = np.full((size, size), size), []
    while (best := scores.min()) < (np.inf if oriented else np.log(-np.log(1e-12))):
        a, b = divmod(int((scores <= best + 1e-9).argmax()), size)
        joined[np.ix_(members[a], members[b])] = len(classes)
        members[a] = members[a] + members[b]
        classes.append(members[a])
        within[a] = np.logaddexp.reduce([within[a], within[b], between[a, b]])
        sizes[a] += sizes[b]
        combine = np.logaddexp if oriented else np.minimum
        between[a], between[:, a] = combine(between[a], between[b]), combine(between[:, a], between[:, b])
        between[b] = between[:, b] = scores[b] = scores[:, b] = between[a, a] = np.inf
        if oriented:
            inside, pairs = np.logaddexp(within[a], within), np.log(special.comb(sizes[a] + sizes, 2))
            scores[a] = np.logaddexp(inside, between[a]) - pairs
            scores[:, a] = np.logaddexp(inside, between[:, a]) - pairs
        else:
            scores[a] = scores[:, a] = between[a] + np.log(sizes[a] * sizes)

    a, b = np.nonzero(1 - np.eye(size))
    keys = np.array([-totals[b], -totals[a], -deficits[a, b].round(9)])
    order = np.lexsort(keys)
    ordered, levels = keys[:, order], joined[a, b][order]
    opens = np.concatenate([[True], (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)])
    below = np.maximum.accumulate(opens * np.arange(len(order)))
    below, levels = below[levels < size], levels[levels < size]
    statistics = []
    for level in range(len(classes)):
        inside = below[levels <= level]
        concordant, room = (
            (inside - np.searchsorted(inside, inside)).sum(),
            len(inside) * (len(a) - len(inside)),
        )
        statistics.append((concordant - room / 2) / np.sqrt(room * (len(a) + 1) / 12))
    return list(zip(classes, statistics, strict=True))


def same_trees(answers: Answers) -> Quality:
    log_tail, *trees = answers.theirs
    pairs = ~np.eye(len(log_tail), dtype=bool)
    same = np.allclose(log_tail[pairs], answers.ours.pairs.log_tail[pairs]) and all(
        [list(ours.members(level)) for level in ours.levels] == [members for members, _ in theirs]
        and np.allclose([level.statistic for level in ours.levels], [each for _, each in theirs], atol=1e-3)
        for ours, theirs in zip(answers.ours.trees.values(), trees, strict=True)
    )
    return Quality("the same rules and trees", 0) if same else Quality("other rules or trees", np.inf)


def one_ability(students: int, items: int, seed: int) -> pd.DataFrame:
    return right_or_wrong(simulated_marks("continuum", students, items, seed))


_NUMPY = (Peer("NumPy baseline", numpy_analysis, {"5000x200": 3}),)
CONTESTS = [
    Contest("sia", _NUMPY, same_trees),
    Contest("sia, many items", _NUMPY, same_trees, table=one_ability, sizes=("5000x200",)),
]
