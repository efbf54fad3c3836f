"""Teams and guided clustering at 30, 600 and 50,000 students, each beside a baseline.

    python -m benchmarks.classroom [--seed N]

Teams: the best of 1,000 lots in NumPy, which is spared the rules. At 50,000 students it draws 50, whose
time counts 20 times. Guided clustering: scikit-learn's shrunk discriminant and k-means on its projection,
with plain k-means and five held-out folds, as `guided` has. Both get z-scores for nothing.
"""

import argparse
import sys
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

import core
from benchmarks.timing import median_seconds, simulated_marks
from core.arrays import Floats, Ints

SIZES = ((30, 10), (600, 20), (50_000, 40))
BUDGET = 0.5  # seconds for each timing


def z_scores(marks: Any) -> Floats:
    return np.ascontiguousarray((marks - marks.mean(axis=0)) / marks.std(axis=0))


def best_lot(scores: Floats, sizes: list[int], lots: int, sign: int) -> float:
    """The share of the spread between teams."""
    generator, starts = np.random.default_rng(0), np.cumsum([0, *sizes[:-1]])
    sums = (np.add.reduceat(scores[generator.permutation(len(scores))], starts) for _ in range(lots))
    return sign * min(sign * ((each**2).sum(axis=1) / sizes).sum() for each in sums) / (scores**2).sum()


def time_teams(students: int, items: int, mode: str, seed: int) -> bool:
    marks, sign = simulated_marks("continuum", students, items, seed), 1 if mode == "mixed" else -1
    pairs = np.random.default_rng(seed).permutation(students)[: students // 10 * 2].reshape(-1, 2).tolist()
    ours = partial(core.analyse, marks, "teams", mode=mode, apart=pairs[::2], together=pairs[1::2])
    ours()
    seconds, result = median_seconds(ours, BUDGET)
    lots = 1_000 if students < 10_000 else 50
    baseline, share = median_seconds(partial(best_lot, z_scores(marks), result.sizes, lots, sign), BUDGET)
    baseline, kept = baseline * 1_000 / lots, len(pairs) - len(result.broken_rules)
    print(
        f"| {students:,} x {items}, {mode} | {seconds * 1000:.1f} ms | {baseline / seconds:.1f}x | "
        f"{result.balance.between:.1%} | {share:.1%} | {kept} of {len(pairs)} |"
    )
    return sign * result.balance.between < sign * share and not result.broken_rules and baseline > 2 * seconds


def hidden_split(students: int, items: int, generator: np.random.Generator) -> tuple[Floats, Ints]:
    """The labels lie 5 standard deviations apart on two items, and the rest follow a stronger split."""
    labels, marks = generator.permutation(np.arange(students) % 2), generator.normal(size=(students, items))
    marks[:, :2] += 5 / np.sqrt(2) * labels[:, None]
    marks[:, 2:] += 6 * generator.integers(0, 2, (students, 1))
    return marks, labels


def scikit_learn(scores: Floats, labels: Ints, known: int) -> Ints:
    def clusters(seen: Any, restarts: int) -> Ints:
        model = LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto").fit(scores[seen], labels[seen])
        return KMeans(2, n_init=restarts, random_state=0).fit_predict(model.transform(scores))

    KMeans(2, n_init=20, random_state=0).fit(scores)
    for seen, _ in StratifiedKFold(5).split(scores[:known], labels[:known]):
        clusters(seen, 4)
    return clusters(slice(known), 20)


def time_guided(students: int, items: int, seed: int) -> bool:
    marks, labels = hidden_split(students, items, np.random.default_rng(seed))
    known = max(students // 2, 24)
    given = [*labels[:known].tolist(), *[None] * (students - known)]
    ours = partial(core.analyse, marks, "guided", labels=given, checks=False)
    ours()
    seconds, result = median_seconds(ours, BUDGET)
    with threadpool_limits(1 if students < 10_000 else None):  # threads only slow it down on a class
        baseline, theirs = median_seconds(partial(scikit_learn, z_scores(marks), labels, known), BUDGET)
    own, other, plain = (
        adjusted_rand_score(labels, found)
        for found in (result.solution().labels, theirs, result.plain_labels)
    )
    print(
        f"| {students:,} x {items} | {seconds * 1000:.1f} ms | {baseline / seconds:.1f}x | {own:.2f} | "
        f"{other:.2f} | {plain:.2f} |"
    )
    return own >= 0.8 and baseline > 2 * seconds


def guided_accuracy(students: int, items: int, known: int, seed: int, classes: int = 100) -> bool:
    """Over many classes: how well true labels are found, and how often random ones are said to help."""
    generator, indexes, helped, fooled = np.random.default_rng(seed), [], 0, 0
    for _ in range(classes):
        marks, labels = hidden_split(students, items, generator)
        true, random = (
            core.analyse(marks, "guided", labels=[*given[:known], *[None] * (students - known)], checks=False)
            for given in (labels, generator.permutation(labels))
        )
        indexes.append(adjusted_rand_score(labels, true.solution().labels))
        helped, fooled = helped + (true.outcome == "helped"), fooled + (random.outcome == "helped")
    print(
        f"| {students} x {items}, {known} labelled | {np.mean(indexes):.2f} | "
        f"{np.mean(np.array(indexes) >= 0.8):.0%} | {helped / classes:.0%} | {fooled / classes:.0%} |"
    )
    return np.mean(indexes) >= 0.8 and fooled <= 0.05 * classes


def head(*columns: str) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    head(
        "Teams of 4", "Cohortlens", "Faster than the lots", "Spread between teams", "Best lot's", "Rules kept"
    )
    met = [time_teams(*size, mode, seed) for size in SIZES for mode in ("mixed", "alike")]
    head(
        "Guided",
        "Cohortlens",
        "Faster than scikit-learn",
        "Adjusted Rand",
        "scikit-learn's",
        "Plain k-means's",
    )
    met += [time_guided(*size, seed) for size in SIZES]
    head("Guided, 100 classes", "Mean adjusted Rand", "0.8 or more", "Said to help", "With random labels")
    met += [guided_accuracy(*size, seed) for size in ((24, 8, 24), (60, 20, 20), (200, 40, 60))]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
