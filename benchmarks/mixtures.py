"""Gaussian mixtures beside scikit-learn, and latent classes beside StepMix.

    python -m benchmarks.mixtures [gmm | lca | own] [--seed N]

Sweeps have 3 restarts, and Cohortlens is timed from the DataFrame to the result. The objective is the
log likelihood a student, ours minus the peer's, averaged over k. A k at which the peer's fit has a cluster
too small to estimate is left out of that: its likelihood can be as high as the peer's ridge lets it.
The peers run on one thread. `own` times default settings, with and without blanks.
"""

import argparse
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture
from stepmix import StepMix
from threadpoolctl import threadpool_limits

import core
from benchmarks.simulated_logs import as_log, walk
from benchmarks.timing import median_seconds, simulated_marks
from core.clustering.gmm.shapes import smallest_cluster
from core.registry import METHODS

RESTARTS = 3
NO_WORSE = -1e-4  # log likelihood a student


def scikit_learn(marks: pd.DataFrame, shape: str, ks: range) -> list[float]:
    scores, found = ((marks - marks.mean()) / marks.std()).to_numpy(), []
    for k in ks:
        model = GaussianMixture(k, covariance_type=shape, n_init=RESTARTS, random_state=0).fit(scores)
        sound = model.weights_.min() * len(scores) >= smallest_cluster(shape, scores.shape[1]) - 0.5
        found.append(model.score(scores) if sound else np.nan)
    return found


def stepmix(answers: pd.DataFrame, ks: range) -> list[float]:
    settings = {"measurement": "binary", "n_init": RESTARTS, "random_state": 0, "progress_bar": 0}
    table = answers.to_numpy()
    return [StepMix(n_components=k, **settings).fit(table).score(table) for k in ks]


def right_or_wrong(marks: pd.DataFrame) -> pd.DataFrame:
    return (marks > 62).astype(float)


def compare(title: str, table: pd.DataFrame, peer: Callable[[], Any], target: int, **options: Any) -> bool:
    ours = partial(core.analyse, table, restarts=RESTARTS, checks=False, **options)
    ours()
    seconds, result = median_seconds(ours, 0.3)
    # Without this, a busy machine makes the peers many times slower.
    with threadpool_limits(1):
        peer_seconds, theirs = median_seconds(peer, 0.3)
    own = np.array([solution.log_likelihood for solution in result.solutions], float) / len(table)
    gaps = (own - theirs)[~np.isnan(theirs)]
    met = bool(peer_seconds / seconds >= target and np.nanmean(gaps) >= NO_WORSE)
    print(
        f"| {title} | {len(table):,} x {table.shape[1]} | {seconds * 1000:,.1f} ms "
        f"| {peer_seconds * 1000:,.0f} ms "
        f"| {peer_seconds / seconds:.0f}x | {target}x | {np.nanmean(gaps):+.4f} | {np.nanmin(gaps):+.4f} "
        f"| {np.isfinite(gaps).sum()} of {len(own)} | {'yes' if met else 'NO'} |",
        flush=True,
    )
    return met


def gaussians(seed: int) -> list[bool]:
    met, ks = [], range(1, 9)
    for students, items, target in ((300, 30, 10), (5_000, 40, 3)):
        for kind in ("groups", "continuum"):
            marks = simulated_marks(kind, students, items, seed)
            for shape in ("diag", "full"):
                peer = partial(scikit_learn, marks, shape, ks)
                met.append(
                    compare(f"{shape}, {kind}", marks, peer, target, method="gmm", covariance=shape, k=ks)
                )
    return met


def latent_classes(seed: int) -> list[bool]:
    met, ks = [], range(1, 7)
    for students, items in ((300, 30), (2_000, 20)):
        for kind in ("groups", "continuum"):
            answers = right_or_wrong(simulated_marks(kind, students, items, seed))
            met.append(
                compare(f"lca, {kind}", answers, partial(stepmix, answers, ks), 30, method="lca", k=ks)
            )
    return met


def defaults(seed: int) -> None:
    print("\n| Default settings | Size | No blanks | A tenth blank |\n| --- | --- | --- | --- |")
    random = np.random.default_rng(seed)
    for students, items in ((300, 30), (50_000, 100)):
        marks = simulated_marks("continuum", students, items, seed)
        chains = random.dirichlet(np.ones(10), (3, 10))[np.arange(students) % 3]
        log = as_log(walk(random, chains, np.full(students, items)))
        for method, table in (("gmm", marks), ("lca", right_or_wrong(marks)), ("sequences", log)):
            tables = [table] if table is log else [table, table.mask(random.random(marks.shape) < 0.1)]
            times = [median_seconds(partial(core.analyse, each, method), 0.6)[0] for each in tables]
            print(
                f"| {method} | {students:,} x {items} |", *(f"{time:.2f} s |" for time in times), flush=True
            )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=["gmm", "lca", "own"])
    parser.add_argument("--seed", type=int, default=2027)
    flags = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' notes on convergence
    for method in ("gmm", "lca", "sequences"):
        METHODS[method].rehearse()
    if flags.part == "own":
        defaults(flags.seed)
        return 0
    head = (
        "Sweep | Size | Cohortlens | Peer | Faster | Target | Objective | At the worst k | k compared | Met"
    )
    print(f"| {head} |\n|{' --- |' * 10}")
    parts = {"gmm": gaussians, "lca": latent_classes}
    met = [each for name, part in parts.items() if flags.part in (name, None) for each in part(flags.seed)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
