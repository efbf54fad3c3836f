"""Exploratory factor analysis of 2,800 x 25 six-point items, beside R's psych.

    python -m benchmarks.factors [--seed N]

Each side starts from the table of answers, 1% of which are blank. Parallel analysis makes 100 draws on each
side; psych is asked for components and for one kind of draw, its quickest way. The factor analyses are timed
from `core.analyse`, so ours also include the guards and the scales.
"""

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import core
from benchmarks.r import has_r, timed_in_r
from benchmarks.timing import median_seconds
from core.blas import one_blas_thread
from core.factors.correlations import correlate
from core.factors.parallel import chance_eigenvalues, count_above


def ratings(students: int, items: int, factors: int, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    traits = 0.87 * generator.normal(size=(students, factors)) + 0.5 * generator.normal(size=(students, 1))
    loadings = generator.uniform(0.45, 0.8, items)
    behind = traits[:, np.arange(items) % factors] * loadings
    behind += generator.normal(size=behind.shape) * np.sqrt(1 - loadings**2) + generator.normal(0, 0.4, items)
    answers = 1.0 + np.digitize(behind, [-1.5, -0.8, -0.2, 0.4, 1.1])
    answers[generator.random(answers.shape) < 0.01] = np.nan
    return pd.DataFrame(answers, columns=[f"Q{item + 1}" for item in range(items)])


def parallel_count(table: pd.DataFrame) -> int:
    marks = np.ascontiguousarray(table)
    correlations = correlate(marks)
    return count_above(correlations.eigenvalues, chance_eigenvalues(marks, correlations, 0))


def loadings(table: pd.DataFrame, k: int) -> Any:
    result: Any = core.analyse(table, "factors", k=k, correlation="pearson", checks=False)
    return result.solution().loadings


def difference(ours: Any, theirs: Any) -> float:
    """The largest, with each column set against its nearest, as the order of factors is arbitrary."""
    ours, theirs = np.atleast_2d(ours), np.atleast_2d(theirs)
    return float(np.abs(ours[:, :, None] - theirs[:, None, :]).max(axis=0).min(axis=1).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    seed = parser.parse_args().seed
    if not has_r("psych", "GPArotation"):
        return
    large, small = ratings(2_800, 25, 5, seed), ratings(30, 12, 2, seed)
    # A name -> our call, psych's, the target, and the difference allowed: psych stops iterating early.
    cases: dict[str, tuple[Callable[[], Any], str, float, float]] = {
        "Polychoric correlations": (
            lambda: correlate(np.ascontiguousarray(large), polychoric=True).matrix,
            "polychoric(large, correct = 0)$rho",
            20,
            1e-3,
        ),
        "Parallel analysis": (
            lambda: parallel_count(large),
            "fa.parallel(large, fa = 'pc', n.iter = 100, sim = FALSE, plot = FALSE)$ncomp",
            5,
            0,
        ),
        "Principal axes with oblimin": (
            lambda: loadings(large, 5),
            "fa(large, 5, fm = 'pa')$loadings",
            2,
            0.02,
        ),
        "The same, 30 x 12": (lambda: loadings(small, 2), "fa(small, 2, fm = 'pa')$loadings", 2, 0.02),
    }
    calls = {name: case[1] for name, case in cases.items()}
    peers = timed_in_r(["psych", "GPArotation"], {"large": large, "small": small}, calls)
    print("| Task | Cohortlens | psych | Times faster | Target | Largest difference |\n" + "| --- " * 6 + "|")
    met = True
    for name, (ours, _, target, allowed) in cases.items():
        with one_blas_thread():  # as within any analysis
            ours()
            (seconds, outcome), (peer_seconds, peer_outcome) = median_seconds(ours), peers[name]
        ratio, apart = peer_seconds / seconds, difference(outcome, peer_outcome)
        met &= ratio >= target and apart <= allowed
        print(
            f"| {name} | {seconds * 1000:,.1f} ms | {peer_seconds * 1000:,.0f} ms | "
            f"{ratio:,.1f}x | {target}x | {apart:.4f} |"
        )
    sys.exit(not met)


if __name__ == "__main__":
    main()
