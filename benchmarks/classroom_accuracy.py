"""How even teams are beside the best of many lots, and how well guided clustering finds true labels.

python -m benchmarks.classroom_accuracy [--seed N]
"""

import argparse
import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.cases import simulated_marks
from benchmarks.peers.classroom import best_lot, hidden_split, share_between
from benchmarks.timing import print_head, print_row


def teams_accuracy(students: int, items: int, mode: str, seed: int) -> bool:
    """With a rule for every ten students, which the lots are spared."""
    marks, sign = simulated_marks("continuum", students, items, seed), 1 if mode == "mixed" else -1
    pairs = np.random.default_rng(seed).permutation(students)[: students // 10 * 2].reshape(-1, 2).tolist()
    result = core.analyse(marks, "teams", mode=mode, apart=pairs[::2], together=pairs[1::2])
    scores = ((marks - marks.mean()) / marks.std()).to_numpy()
    lot = best_lot(scores, result.sizes, 1_000 if students < 10_000 else 50, mode)
    ours, theirs = result.balance.between, share_between(scores, lot)
    kept = f"{len(pairs) - len(result.broken_rules)} of {len(pairs)}"
    print_row(f"{students:,} x {items}, {mode}", f"{ours:.1%}", f"{theirs:.1%}", kept)
    return sign * ours < sign * theirs and not result.broken_rules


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    print_head("Teams of 4", "Spread between teams", "Best lot's", "Rules kept")
    sizes = (30, 10), (600, 20), (50_000, 40)
    met = [teams_accuracy(*size, mode, seed) for size in sizes for mode in ("mixed", "alike")]
    print_head(
        "Guided, 100 classes", "Mean adjusted Rand", "0.8 or more", "Said to help", "With random labels"
    )
    met += [guided_accuracy(*size, seed) for size in ((24, 8, 24), (60, 20, 20), (200, 40, 60))]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
