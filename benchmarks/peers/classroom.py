"""Guided clustering beside scikit-learn, and teams and conversations beside NumPy baselines."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import StratifiedKFold

from benchmarks.peers.contest import Answers, Contest, Peer, Quality, recovery, z_scores
from core.arrays import Floats, Ints


def hidden_split(students: int, items: int, generator: np.random.Generator) -> tuple[Floats, Ints]:
    """The labels lie 5 standard deviations apart on two items, and the rest follow a stronger split."""
    labels, marks = generator.permutation(np.arange(students) % 2), generator.normal(size=(students, items))
    marks[:, :2] += 5 / np.sqrt(2) * labels[:, None]
    marks[:, 2:] += 6 * generator.integers(0, 2, (students, 1))
    return marks, labels


def half_labelled(students: int, items: int, seed: int) -> pd.DataFrame:
    marks, labels = hidden_split(students, items, np.random.default_rng(seed))
    known = np.arange(students) < max(students // 2, 24)
    return pd.DataFrame(marks).assign(Track=np.where(known, np.array(["Core", "Extended"])[labels], ""))


def discriminant(table: pd.DataFrame, labels: str) -> Ints:
    """k-means on a shrunk discriminant, with plain k-means and five held-out folds, as `guided` has."""
    scores, given = z_scores(table.drop(columns=labels)), table[labels].to_numpy(str)
    (known,) = (given != "").nonzero()

    def clusters(seen: Ints, restarts: int) -> Ints:
        model = LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto").fit(scores[seen], given[seen])
        return KMeans(2, n_init=restarts, random_state=0).fit_predict(model.transform(scores))

    KMeans(2, n_init=20, random_state=0).fit(scores)
    for seen, _ in StratifiedKFold(5).split(known, given[known]):
        clusters(known[seen], 4)
    return clusters(known, 20)


def labels_found(answers: Answers) -> Quality:
    students, columns = answers.table.shape
    _, truth = hidden_split(students, columns - 1, np.random.default_rng(answers.seed))
    return recovery(
        *(adjusted_rand_score(truth, each) for each in (answers.ours.solution().labels, answers.theirs))
    )


def best_lot(scores: Floats, sizes: Sequence[int], lots: int, mode: str) -> Ints:
    """Each student's team."""
    generator, starts = np.random.default_rng(0), np.cumsum([0, *sizes[:-1]])
    weights = (1 if mode == "mixed" else -1) / np.array(sizes)

    def cost(order: Ints) -> float:
        sums = np.add.reduceat(scores[order], starts)
        return float(np.einsum("ij,ij->i", sums, sums) @ weights)

    best = min((generator.permutation(len(scores)) for _ in range(lots)), key=cost)
    return np.arange(len(sizes)).repeat(sizes)[best.argsort()]


def share_between(scores: Floats, teams: Ints) -> float:
    """Of the spread of centred scores."""
    means = pd.DataFrame(scores).groupby(teams).transform("mean").to_numpy()
    return float((means**2).sum() / (scores**2).sum())


def lots(marks: pd.DataFrame, sizes: Sequence[int], mode: str = "mixed") -> Ints:
    return best_lot(z_scores(marks), sizes, 1_000, mode)


def spread_between(answers: Answers) -> Quality:
    scores, found = z_scores(answers.table), answers.ours.to_dict()
    ours, theirs = (share_between(scores, np.asarray(each)) for each in (found["labels"], answers.theirs))
    sign = 1 if found["recipe"]["options"]["mode"] == "mixed" else -1
    return Quality(f"{ours:.0%} of the spread between teams, against {theirs:.0%}", (ours / theirs) ** sign)


def standing_out(marks: pd.DataFrame) -> Any:
    """The rows with many blanks, or with a level or an unevenness that is far from the others'."""
    scores = z_scores(marks)
    signs = np.array([scores.mean(axis=1), np.cbrt(scores.var(axis=1))])
    deviates = np.abs(signs - signs.mean(axis=1, keepdims=True)) / signs.std(axis=1, keepdims=True)
    far = (deviates > -NormalDist().inv_cdf(0.02 / min(len(scores), 200))).any(axis=0)
    return np.flatnonzero(far | (np.isnan(marks.to_numpy()).mean(axis=1) >= 0.25))


def named(answers: Answers) -> Quality:
    """Nobody in the class is unusual, and either side may name a few by chance."""
    ours, theirs = len({note.row for note in answers.ours.notes}), len(answers.theirs)
    return Quality(f"{ours:,} named by chance, against {theirs:,}", ours / (2 * theirs + 2))


CONTESTS = [
    Contest(
        "guided", (Peer("scikit-learn", discriminant),), labels_found, {"labels": "Track"}, half_labelled
    ),
    *(
        Contest(
            name,
            (Peer("1,000 lots in NumPy", lots),),
            spread_between,
            told=lambda ours: {"sizes": ours.sizes},
        )
        for name in ("teams", "teams alike")
    ),
    # The method has no kernel: it is the same NumPy, with the guards and the wording on top.
    Contest("conversations", (Peer("NumPy baseline", standing_out, targets=None),), named),
]
