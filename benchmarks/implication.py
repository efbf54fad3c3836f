"""Rules and both trees, beside a vectorised NumPy and SciPy version of the same formulas.

    python -m benchmarks.implication [SIZE ...]

Cohortlens is timed from the gradebook to the finished result, with its guards and without its checks.
The peer gets a clean matrix, ranks in log space as Cohortlens does, and must give the same trees.
"""

import sys
from functools import partial

import numpy as np
from scipy import special, stats

import core
from benchmarks.timing import median_seconds, simulated_marks
from core.arrays import Floats
from core.gradebook.frames import from_frame

TARGET_SIZE, TARGET = "5000x200", 3.0

Levels = list[tuple[list[int], float]]


def numpy_analysis(values: Floats) -> tuple[Floats, Levels, Levels]:
    """The log tails, and each tree's classes with their statistic S."""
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


def compare(kind: str, size: str) -> bool:
    students, items = map(int, size.split("x"))
    values = (simulated_marks(kind, students, items, 2027) > np.linspace(50, 74, items)).to_numpy(float)
    values = np.ascontiguousarray(values[:, values.std(axis=0) > 0])
    book = from_frame(values)
    core.analyse(book, "sia")
    seconds, result = median_seconds(partial(core.analyse, book, "sia", checks=False))
    peer_seconds, (log_tail, *trees) = median_seconds(partial(numpy_analysis, values))
    checked_seconds, _ = median_seconds(partial(core.analyse, book, "sia"), budget=0.5)
    gap = np.abs(log_tail - result.pairs.log_tail)[~np.eye(len(log_tail), dtype=bool)].max()
    same = all(
        [list(ours.members(level)) for level in ours.levels] == [members for members, _ in theirs]
        and np.allclose([level.statistic for level in ours.levels], [each for _, each in theirs], atol=1e-3)
        for ours, theirs in zip(result.trees.values(), trees, strict=True)
    )
    times = (f"{1000 * each:.1f} ms" for each in (seconds, peer_seconds))
    cells = [
        f"{size} {kind}",
        *times,
        f"{peer_seconds / seconds:.1f}x",
        f"{gap:.0e}",
        "yes" if same else "no",
    ]
    print("|", " | ".join(cells), f"| {1000 * checked_seconds:.0f} ms |", flush=True)
    return same and (size != TARGET_SIZE or peer_seconds >= TARGET * seconds)


def main() -> int:
    print("| Class | Cohortlens | NumPy | Faster | Largest gap in ln ε | Same trees | With the checks |")
    print("| --- " * 7 + "|")
    sizes = sys.argv[1:] or ["30x12", "500x40", TARGET_SIZE, "50000x60"]
    met = [compare(kind, size) for size in sizes for kind in ("groups", "continuum")]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
