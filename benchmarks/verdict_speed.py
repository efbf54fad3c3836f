"""The time that the checks and the guards take, beside scikit-learn's bare k-means sweep.

    python -m benchmarks.verdict_speed

Both sweep k = 2..10 with 10 restarts. Exits with 1 if a class of 300 x 30 takes over 4 times as long.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
from sklearn.cluster import KMeans  # type: ignore[import-untyped,unused-ignore]

import core
from benchmarks.timing import median_seconds
from core.arrays import Floats
from core.gradebook.frames import from_frame
from core.gradebook.preparation import prepare
from core.options import Options

LIMIT = 4.0
KS, RESTARTS = range(2, 11), 10


def marks(students: int, items: int, apart: float, seed: int) -> Floats:
    """Marks out of 20 with a general ability, in three groups whose centres lie `apart` on a typical item."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, apart, (3, items))[np.arange(students) % 3]
    latent = centres + random.normal(size=(students, 1)) + random.normal(size=(students, items))
    return np.asarray(np.round(np.clip(0.6 + 0.13 * latent, 0, 1) * 20))


def milliseconds(work: Callable[[], object], budget: float = 0.4) -> float:
    return median_seconds(work, budget)[0] * 1000


def peer(scores: Floats) -> None:
    standard = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    for k in KS:
        KMeans(k, n_init=RESTARTS, random_state=0).fit(standard)


def main() -> int:
    ours = partial(core.analyse, method="kmeans", k=KS, restarts=RESTARTS)
    prepare(from_frame(marks(300, 30, 0, 0)), Options())  # compiles the guards
    ours(marks(28, 12, 0, 0))
    print("| Students x items | Median ms | Slowest ms | scikit-learn ms | Slowest / scikit-learn |")
    print("|" + " --- |" * 5)
    ratios = {}
    for students, items in (28, 12), (300, 30):
        tables = [
            marks(students, items, apart, seed)
            for seed, apart in enumerate([0, 0, 0.4, 0.5, 0.6, 0.7, 0.8, 1, 1.5])
        ]
        times = [milliseconds(partial(ours, scores)) for scores in tables]
        theirs = median(milliseconds(partial(peer, scores)) for scores in tables[::3])
        ratios[students] = max(times) / theirs
        figures = " | ".join(f"{time:.0f}" for time in (median(times), max(times), theirs))
        print(f"| {students} x {items} | {figures} | {ratios[students]:.1f} |")

    large = marks(50_000, 40, 0, 0)
    whole, bare = (milliseconds(partial(ours, large, checks=checks), 2.0) for checks in (True, False))
    print(f"\nThe checks add {whole - bare:.0f} ms at 50,000 x 40.")
    for scores in marks(300, 30, 0, 0), large:
        on, off = (
            milliseconds(partial(prepare, from_frame(scores), Options(guards=guards)))
            for guards in (True, False)
        )
        print(f"The guards add {on - off:.2f} ms at {len(scores):,} x {scores.shape[1]}.")
    return 0 if ratios[300] <= LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
