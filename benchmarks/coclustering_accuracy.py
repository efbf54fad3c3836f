"""How often blocks and topics are found where they were planted, and claimed where there are none.

    python -m benchmarks.coclustering_accuracy [--seed N] [--classes N]

Every class has 10% blanks, apart from the tables of counts.
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import core
from core.agreement import adjusted_rand, crosstab
from core.arrays import Floats

SIZES = ((25, 12), (60, 16), (200, 20), (1000, 24))
MOST_FALSE = 0.05


def graded(generator: np.random.Generator, ability: Floats, kind: str) -> Floats:
    """Items of mixed difficulty and sharpness: `right/wrong`, with `guessing`, or `marks` out of 10."""
    items = ability.shape[1]
    logits = generator.uniform(0.7, 2.2, items) * (ability - generator.normal(-0.3, 0.9, items))
    if kind == "marks":
        scores = (10 / (1 + np.exp(-0.6 * logits - generator.normal(0, 0.7, logits.shape)))).round()
    else:
        luck = 0.25 * (kind == "guessing")
        scores = 1.0 * (generator.random(logits.shape) < luck + (1 - luck) / (1 + np.exp(-logits)))
    return np.where(generator.random(scores.shape) < 0.1, np.nan, scores)


def planted(generator: np.random.Generator, size: tuple[int, int], kind: str) -> tuple[Floats, Any]:
    """Two to four clusters each way, no two of them alike. Students and items vary a little in level."""
    shape = tuple(generator.integers(2, 5, 2).tolist())
    while True:
        means = generator.choice([0.15, 0.5, 0.85], shape)
        sides = [
            each / each.mean(axis=1, keepdims=True) / 2 if kind == "counts" else each
            for each in (means, means.T)
        ]
        gaps = [
            np.abs(each[:, None] - each).max(axis=2)[np.triu_indices(len(each), 1)].min() for each in sides
        ]
        if min(gaps) > (0.2 if kind == "counts" else 0.3):
            break
    groups, sets = (generator.permutation(count) % k for count, k in zip(size, shape, strict=True))
    expected = (
        means[groups][:, sets] + generator.normal(0, 0.03, (size[0], 1)) + generator.normal(0, 0.03, size[1])
    )
    if kind == "counts":
        return clicks(generator, expected.clip(0.02)), shape
    noisy = (10 * (expected + generator.normal(0, 0.12, size))).round().clip(0, 10)
    scores = noisy if kind == "marks" else 1.0 * (generator.random(size) < expected)
    return np.where(generator.random(size) < 0.1, np.nan, scores), shape


def clicks(generator: np.random.Generator, expected: Floats) -> Floats:
    """Overdispersed counts of students who differ in activity."""
    activity = generator.lognormal(2.5, 0.5, (len(expected), 1))
    return 1.0 * generator.poisson(expected * activity * generator.gamma(8, 1 / 8, expected.shape))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--classes", type=int, default=20)
    flags = parser.parse_args()
    generator = np.random.default_rng(flags.seed)

    def analysed(matrix: Floats, kind: str, **options: Any) -> Any:
        return core.analyse(matrix, "cocluster", table="counts" if kind == "counts" else "scores", **options)

    def flat(size: tuple[int, int], kind: str) -> Floats:
        if kind == "counts":
            return clicks(generator, np.ones(size) * generator.uniform(0.05, 1, size[1]))
        return graded(generator, generator.normal(size=(size[0], 1)) * np.ones(size[1]), kind)

    def suggested(matrix: Floats) -> Any:
        result: Any = core.analyse(matrix, "reteach")
        return result.suggestion.topics

    def numbers_found(size: tuple[int, int], kind: str) -> bool:
        matrix, shape = planted(generator, size, kind)
        return bool(analysed(matrix, kind, checks=False).suggested.shape == shape)

    def topics_found(size: tuple[int, int], kind: str) -> bool:
        truth = np.arange(size[1]) % 4
        ability = generator.normal(size=(size[0], 1)) + 0.8 * generator.normal(size=(size[0], 4))
        labels = 100 + np.arange(size[1])
        for label, keys in enumerate(suggested(graded(generator, ability[:, truth], kind)).values()):
            labels[[int(key.split()[1]) - 1 for key in keys]] = label
        return adjusted_rand(crosstab(labels, truth)) >= 0.8

    trials: dict[str, tuple[Callable[[tuple[int, int], str], bool], tuple[str, ...]]] = {
        "False topics": (
            lambda size, kind: bool(suggested(flat(size, kind))),
            ("right/wrong", "guessing", "marks"),
        ),
        "False patterns": (
            lambda size, kind: analysed(flat(size, kind), kind).chance.patterned,
            ("right/wrong", "marks", "counts"),
        ),
        "Four topics found": (topics_found, ("right/wrong", "marks")),
        "Both numbers found": (numbers_found, ("right/wrong", "marks", "counts")),
    }
    print(f"| Of {flags.classes} classes |", " | ".join(f"{n:,} x {m}" for n, m in SIZES), "|")
    print("| --- " * (len(SIZES) + 1) + "|")
    missed = False
    for name, (trial, kinds) in trials.items():
        counts = [[sum(trial(size, kind) for _ in range(flags.classes)) for size in SIZES] for kind in kinds]
        for kind, row in zip(kinds, counts, strict=True):
            print(f"| {name}, {kind} |", " | ".join(map(str, row)), "|", flush=True)
        missed |= name.startswith("False") and np.mean(counts) > MOST_FALSE * flags.classes
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
