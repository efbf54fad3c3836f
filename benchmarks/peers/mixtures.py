"""Gaussian mixtures beside scikit-learn and mclust, latent classes beside StepMix, chains beside NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture
from stepmix import StepMix

from benchmarks.cases import simulated_marks
from benchmarks.peers.contest import Answers, Contest, InR, Peer, Quality, higher_is_better, z_scores
from core.arrays import Floats
from core.clustering.gmm.shapes import smallest_cluster
from core.gradebook.model import Events


def scikit_learn(marks: pd.DataFrame, k: Sequence[int], restarts: int, covariance: str) -> list[float]:
    """NaN where a cluster is too small to estimate: the likelihood is then as high as a ridge lets it."""
    scores, found = z_scores(marks), []
    for each in k:
        model = GaussianMixture(each, covariance_type=covariance, n_init=restarts, random_state=0)
        model.fit(scores)
        sound = model.weights_.min() * len(scores) >= smallest_cluster(covariance, scores.shape[1]) - 0.5
        found.append(model.score(scores) * len(scores) if sound else np.nan)
    return found


def stepmix(answers: pd.DataFrame, k: Sequence[int], restarts: int) -> list[float]:
    table, found = answers.to_numpy(), []
    for each in k:
        model = StepMix(each, measurement="binary", n_init=restarts, random_state=0, progress_bar=0)
        found.append(model.fit(table).score(table) * len(table))
    return found


def chains_in_numpy(log: Events, k: Sequence[int], restarts: int) -> list[float]:
    """EM on each student's tally of steps, with the start as a step from one more state."""
    order, states = log.students.argsort(kind="stable"), log.items.max() + 1
    who, what = log.students[order].astype(np.int64), log.items[order]
    before = np.where(np.diff(who, prepend=-1), states, np.roll(what, 1))
    cells = (states + 1) * states
    tallies = np.bincount(who * cells + before * states + what, minlength=(who[-1] + 1) * cells)
    tallies, generator = tallies.reshape(-1, cells).astype(float), np.random.default_rng(0)
    # As in ours, one made-up step from each state keeps every chance off zero.
    prior = tallies.sum(axis=0).reshape(-1, states) + 1e-9
    prior /= prior.sum(axis=1, keepdims=True)

    def climb(shares: Floats) -> float:
        likelihood = -np.inf
        for _ in range(500):
            steps = (shares @ tallies).reshape(len(shares), -1, states) + prior
            logs = np.log(steps / steps.sum(axis=2, keepdims=True)).reshape(len(shares), -1) @ tallies.T
            logs += np.log(shares.mean(axis=1, keepdims=True) + 1e-300)
            highest = logs.max(axis=0)
            shares = np.exp(logs - highest)
            shares /= (totals := shares.sum(axis=0))
            last, likelihood = likelihood, float((highest + np.log(totals)).sum())
            if likelihood - last < 1e-4 * len(tallies):
                break
        return likelihood

    return [
        max(climb(generator.dirichlet(np.ones(each), len(tallies)).T) for _ in range(restarts)) for each in k
    ]


def likelihoods(answers: Answers) -> Quality:
    ours: list[Any] = [solution.log_likelihood for solution in answers.ours.solutions]
    return higher_is_better("likelihood", ours, answers.theirs, 1e-4)


_GAUSSIANS = (Peer("scikit-learn", scikit_learn, {"5000x40": 3}),)
_MCLUST = InR(
    ("mclust",), "sapply(k, function(g) c(Mclust(scale(x), g, 'EEE', verbose = FALSE)$loglik, NA)[1])"
)
CONTESTS = [
    Contest("gmm diag", _GAUSSIANS, likelihoods, {"k": range(1, 9), "restarts": 3}),
    Contest("gmm full", _GAUSSIANS, likelihoods, {"k": range(1, 9), "restarts": 3}),
    Contest(
        "gmm, tied, one start",
        (Peer("scikit-learn", scikit_learn), Peer("mclust", _MCLUST)),
        likelihoods,
        {"k": range(2, 6), "restarts": 1, "covariance": "tied"},
        lambda *size: simulated_marks("groups", *size),
        sizes=("300x30", "5000x40"),
    ),
    Contest(
        "lca",
        (Peer("StepMix", stepmix, {"300x30": 30, "5000x40": 30}),),
        likelihoods,
        {"k": range(1, 7), "restarts": 3},
    ),
    Contest(
        "sequences",
        (Peer("NumPy baseline", chains_in_numpy),),
        likelihoods,
        {"k": range(1, 7), "restarts": 3},
    ),
]
