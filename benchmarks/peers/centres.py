"""k-means beside scikit-learn and faiss, fuzzy c-means beside scikit-fuzzy, k-prototypes beside kmodes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import faiss
import numpy as np
import pandas as pd
from kmodes.kprototypes import KPrototypes
from skfuzzy import cmeans
from sklearn.cluster import KMeans

from benchmarks.cases import simulated_marks
from benchmarks.peers.contest import Answers, Contest, Peer, Quality, lower_is_better, z_scores
from core.arrays import Floats, Ints

_WORDS = 4  # columns of categories, for k-prototypes


def scikit_learn(marks: pd.DataFrame, k: Sequence[int], restarts: int, **_: Any) -> list[Ints]:
    points = z_scores(marks).astype(np.float32)
    return [KMeans(each, n_init=restarts, random_state=0).fit(points).labels_ for each in k]


def with_faiss(marks: pd.DataFrame, k: Sequence[int], restarts: int, **settings: int) -> list[Ints]:
    """By default it trains on at most 256 students a cluster."""
    points, labels = z_scores(marks).astype(np.float32), []
    for each in k:
        model = faiss.Kmeans(points.shape[1], each, nredo=restarts, min_points_per_centroid=1, **settings)
        model.train(points)
        labels.append(model.assign(points)[1])
    return labels


def distortion(scores: Floats, labels: Ints) -> float:
    members = labels == np.unique(labels)[:, None]
    return float((scores**2).sum() - (((members @ scores) ** 2).sum(axis=1) / members.sum(axis=1)).sum())


def distortions(answers: Answers) -> Quality:
    """Measured again from the labels."""
    scores, ours = z_scores(answers.table), [solution.labels for solution in answers.ours.solutions]
    both = ([distortion(scores, labels) for labels in side] for side in (ours, answers.theirs))
    return lower_is_better("distortion", *both)


def scikit_fuzzy(
    marks: pd.DataFrame, k: Sequence[int], restarts: int, exponent: float, **_: Any
) -> list[Any]:
    """For each k, the objective and the labels."""
    scores, found = z_scores(marks).T, []
    for each in k:
        runs = [cmeans(scores, each, exponent, 1e-3, maxiter=1_000, seed=seed) for seed in range(restarts)]
        best = min(runs, key=lambda run: run[4][-1])
        found.append((best[4][-1], best[1].argmax(axis=0)))
    return found


def fuzzy_objectives(answers: Answers) -> Quality:
    ours = [solution.facts["objective"] for solution in answers.ours.solutions]
    return lower_is_better("objective", ours, [objective for objective, _ in answers.theirs])


def marks_and_words(students: int, items: int, seed: int) -> pd.DataFrame:
    marks = simulated_marks("groups", students, items, seed)
    words = marks.iloc[:, :_WORDS].apply(pd.qcut, q=3, labels=["low", "middle", "high"]).astype(str)
    return marks.iloc[:, _WORDS:].join(words)


def kmodes(table: pd.DataFrame, k: Sequence[int], restarts: int) -> list[float]:
    codes = [table[name].factorize()[0] for name in table.columns[-_WORDS:]]
    points = np.column_stack([*codes, z_scores(table.iloc[:, :-_WORDS])])
    models = (KPrototypes(each, gamma=1, n_init=restarts, random_state=0) for each in k)
    return [model.fit(points, categorical=list(range(_WORDS))).cost_ for model in models]


def costs(answers: Answers) -> Quality:
    return lower_is_better("cost", [each.distortion for each in answers.ours.solutions], answers.theirs)


_SWEEP = {"k": range(2, 11), "restarts": 10}
_LARGE = {"5000x40": 4, "50000x40": 4}
_SCIKIT_LEARN = Peer("scikit-learn", scikit_learn, {"300x30": 20} | _LARGE)
_FAISS = Peer("faiss", with_faiss, {"300x30": 5} | _LARGE)
_FAISS_ON_ALL = Peer(
    "faiss, every student", partial(with_faiss, max_points_per_centroid=10**6), _FAISS.targets
)
CONTESTS = [
    Contest(
        "auto", (Peer("faiss", with_faiss, {"300x30": 5}),), distortions, {"k": range(2, 9), "restarts": 20}
    ),
    Contest("kmeans", (_SCIKIT_LEARN, _FAISS), distortions, _SWEEP),
    Contest(
        "kmeans, a continuum",
        (_SCIKIT_LEARN, _FAISS, _FAISS_ON_ALL),
        distortions,
        _SWEEP,
        partial(simulated_marks, "continuum"),
        sizes=("300x30", "5000x40", "50000x40"),
    ),
    *(
        Contest(
            f"kmeans, with the verdict, {kind}",
            (Peer("scikit-learn's bare sweep", scikit_learn, {"300x30": 0.25}),),
            distortions,
            _SWEEP | {"checks": True},
            partial(simulated_marks, kind),
            sizes=("300x30",),
        )
        for kind in ("groups", "continuum")
    ),
    Contest(
        "fuzzy",
        (Peer("scikit-fuzzy", scikit_fuzzy),),
        fuzzy_objectives,
        {"k": range(2, 6), "restarts": 3, "exponent": 1.25, "sharpen": False},
    ),
    Contest(
        "kprototypes", (Peer("kmodes", kmodes),), costs, {"k": range(2, 6), "restarts": 2}, marks_and_words
    ),
]
