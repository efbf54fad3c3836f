"""Fuzzy c-means beside scikit-fuzzy, k-prototypes beside kmodes, and Gaussian mixtures beside R's mclust.

    python -m benchmarks.centres [--seed N]

Cohortlens is timed from the DataFrame to the result without checks, and the peers get z-scores for nothing.
The objective is ours against the peer's, averaged over k: below 0 is better. Exits with 1 if a target
is missed.
"""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from kmodes.kprototypes import KPrototypes
from skfuzzy import cmeans

import core
from benchmarks.r import has_r, timed_in_r
from benchmarks.timing import duration, median_seconds, print_head, print_row, simulated_marks

KS, EXPONENT = range(2, 6), 1.25
NO_WORSE = 1e-3  # both sides depend on their random starts


def z_scores(marks: pd.DataFrame) -> pd.DataFrame:
    return (marks - marks.mean()) / marks.std()


def scikit_fuzzy(marks: pd.DataFrame) -> list[float]:
    scores = z_scores(marks).to_numpy().T
    return [cmeans(scores, k, EXPONENT, error=1e-3, maxiter=1_000, seed=0)[4][-1] for k in KS]


def kmodes(marks: pd.DataFrame, words: pd.DataFrame) -> list[float]:
    table, places = z_scores(marks).join(words), list(range(marks.shape[1], marks.shape[1] + words.shape[1]))
    return [
        KPrototypes(k, gamma=1, n_init=2, random_state=0).fit(table, categorical=places).cost_ for k in KS
    ]


def compare(
    title: str,
    table: pd.DataFrame,
    peer: tuple[float, Any],
    objective: Callable[[Any], float],
    **options: Any,
) -> bool:
    ours = partial(core.analyse, table, k=KS, checks=False, **options)
    ours()
    (seconds, result), (their_seconds, theirs) = median_seconds(ours, 0.3), peer
    excess = float(np.mean([objective(each) for each in result.solutions] / np.array(theirs))) - 1
    ratio = their_seconds / seconds
    size = f"{len(table):,} x {table.shape[1]}"
    print_row(title, size, duration(seconds), duration(their_seconds), f"{ratio:,.0f}x", f"{excess:+.2%}")
    return excess <= NO_WORSE and ratio >= (10 if len(table) <= 300 else 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2028)
    seed, met = parser.parse_args().seed, []
    print_head("k = 2..5", "Class", "Cohortlens", "Peer", "Faster", "Objective")
    for students, items in ((30, 12), (300, 30), (2_000, 40)):  # kmodes takes minutes with many more
        marks = simulated_marks("groups", students, items, seed)
        peer = median_seconds(partial(scikit_fuzzy, marks), 0.3)
        fuzzy = {"method": "fuzzy", "exponent": EXPONENT, "sharpen": False, "restarts": 1}
        met.append(compare("Fuzzy, scikit-fuzzy", marks, peer, lambda fit: fit.facts["objective"], **fuzzy))

        numbers = marks.iloc[:, 4:]
        words = marks.iloc[:, :4].apply(pd.qcut, q=3, labels=["low", "middle", "high"]).astype(str)
        peer = median_seconds(partial(kmodes, numbers, words), 0.3)
        mixed = {"method": "kprototypes", "restarts": 2}
        met.append(
            compare("k-prototypes, kmodes", numbers.join(words), peer, lambda fit: fit.distortion, **mixed)
        )

        if has_r("mclust") and students > 30:  # fewer are too few for a covariance matrix
            call = "sapply(2:5, function(k) c(Mclust(z, k, 'EEE', verbose = FALSE)$loglik, NA)[1])"
            their_seconds, theirs = timed_in_r(["mclust"], {"z": z_scores(marks)}, {"": call}, 0.3)[""]
            tied = {"method": "gmm", "covariance": "tied", "restarts": 3}
            peer = their_seconds, -theirs
            met.append(compare("Tied mixture, mclust", marks, peer, lambda fit: -fit.log_likelihood, **tied))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
