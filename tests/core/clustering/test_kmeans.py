import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import core
from core.clustering.kmeans import KMeansOptions
from core.clustering.kmeans.search import replay


def random_class(seed, students=None, blanks=0.0):
    generator = np.random.default_rng(seed)
    students, items = students or generator.integers(12, 90), generator.integers(2, 20)
    scores = generator.normal(size=(3, items))[generator.integers(3, size=students)]
    scores = (scores + generator.normal(size=scores.shape)) * 10 + 50
    scores[generator.random(scores.shape) < blanks] = np.nan
    return scores


def naive_distortion(scores, labels):
    frame = pd.DataFrame(scores[labels >= 0])
    return float(((frame - frame.groupby(labels[labels >= 0]).transform("mean")) ** 2).sum().sum())


@pytest.mark.parametrize(
    ("name", "file", "columns"),
    [
        ("holzinger", "holzinger_swineford", [f"x{number}" for number in range(1, 10)]),
        ("user_knowledge", "user_knowledge", ["STG", "SCG", "STR", "LPR", "PEG"]),
        ("faithful", "faithful", ["eruptions", "waiting"]),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_reaches_the_best_known_distortion(reference, name, file, columns, seed):
    fits = json.loads((reference / "mixtures/kmeans.json").read_text())[name]["fits"]
    table = pd.read_csv(reference / f"data/{file}.csv")[columns]
    result = core.analyse(
        table, "kmeans", k=[fit["k"] for fit in fits], restarts=100, seed=seed, checks=False
    )
    assert [s.distortion for s in result.solutions] == pytest.approx([fit["sse"] for fit in fits], rel=0.005)


@pytest.mark.parametrize("blanks", [0, 0.15])
@pytest.mark.parametrize("seed", range(10))
def test_distortion_and_criteria_follow_from_the_labels(seed, blanks):
    scores = random_class(seed, blanks=blanks)
    for solution in core.analyse(scores, "kmeans", k=range(1, 6), scale="none", checks=False).solutions:
        placed = scores[solution.labels >= 0]
        cells, sizes = np.isfinite(placed).sum(), np.bincount(solution.labels[solution.labels >= 0])
        distortion = naive_distortion(scores, solution.labels)
        likelihood = (sizes * np.log(sizes / len(placed))).sum()
        likelihood -= cells / 2 * (np.log(2 * np.pi * distortion / cells) + 1)
        parameters = solution.k * scores.shape[1] + solution.k
        assert solution.distortion == pytest.approx(distortion, rel=1e-5)
        assert solution.bic == pytest.approx(parameters * np.log(len(placed)) - 2 * likelihood, rel=1e-5)
        assert solution.aic == pytest.approx(2 * parameters - 2 * likelihood, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_no_single_move_lowers_the_distortion(seed):
    scores = random_class(seed, students=25)
    solution = core.analyse(scores, "kmeans", k=4, scale="none", restarts=1, checks=False).solution()
    for student in range(25):
        for cluster in range(4):
            moved = solution.labels.copy()
            moved[student] = cluster
            assert naive_distortion(scores, moved) >= solution.distortion * (1 - 1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_with_blanks_everyone_is_nearest_their_own_centre(seed):
    scores = random_class(seed, students=80, blanks=0.15)
    labels = core.analyse(scores, "kmeans", k=4, scale="none", checks=False).solution().labels
    scores, labels = scores[labels >= 0], labels[labels >= 0]
    centres = pd.DataFrame(scores).groupby(labels).mean().to_numpy()
    assert (np.nansum((scores[:, None] - centres) ** 2, axis=2).argmin(axis=1) == labels).all()


@pytest.mark.parametrize("students", [300, 4000, 12000])
def test_is_as_good_as_scikit_learn_on_average(students):
    """Both depend on their random starts, so neither wins every time."""
    ratios = []
    for seed in range(4):
        scores = random_class(seed, students=students)
        result = core.analyse(scores, "kmeans", k=range(2, 6), scale="none", restarts=10, checks=False)
        for solution in result.solutions:
            assert solution.distortion == pytest.approx(naive_distortion(scores, solution.labels), rel=1e-4)
            peer = KMeans(solution.k, n_init=10, random_state=0).fit(scores)
            ratios.append(solution.distortion / peer.inertia_)
    assert np.mean(ratios) <= 1.0005


def test_a_rare_far_group_is_not_lost_to_sampling():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(30000, 12))
    scores[:15000, :6] += 4
    scores[-8:] += 40
    for seed in range(3):
        result = core.analyse(scores, "kmeans", k=3, scale="none", seed=seed, checks=False)
        assert min(result.solution().sizes) == 8


def test_tight_clusters_far_apart_are_resolved():
    generator = np.random.default_rng(0)
    truth = np.arange(80) % 4
    scores = np.array([[0, 0], [0, 1], [9000, 0], [9000, 1]])[truth] + generator.normal(0, 0.05, (80, 2))
    solution = core.analyse(scores, "kmeans", k=4, scale="none", checks=False).solution()
    assert adjusted_rand_score(truth, solution.labels) == 1
    assert solution.distortion == pytest.approx(naive_distortion(scores, solution.labels), rel=0.01)


@pytest.mark.parametrize("students", [60, 5000])
def test_one_k_does_not_depend_on_the_range(students):
    scores = random_class(1, students=students)
    alone = core.analyse(scores, "kmeans", k=5, checks=False).solution()
    among = core.analyse(scores, "kmeans", k=range(1, 12), checks=False).solution(5)
    assert (alone.labels == among.labels).all()


@pytest.mark.parametrize(("students", "blanks"), [(40, 0), (40, 0.1), (5000, 0)])
def test_the_replay_descends_to_the_result(students, blanks):
    scores = random_class(3, students=students, blanks=blanks)
    solution = core.analyse(scores, "kmeans", k=5, scale="none", checks=False).solution()
    start, rounds = replay(scores - np.nanmean(scores, axis=0), 5, KMeansOptions())
    distortions = [naive_distortion(scores, labels) for labels in rounds]
    assert start.shape == (5, scores.shape[1])
    assert distortions == sorted(distortions, reverse=True)
    assert adjusted_rand_score(rounds[-1], solution.labels) == 1


def test_one_thread_and_two_give_the_same_result():
    script = """
import json, numpy as np, core
for shape in (120, 9), (30000, 12):
    scores = np.random.default_rng(0).normal(size=shape)
    scores[::7, 2] = np.nan
    print(json.dumps(core.analyse(scores, "kmeans", k=range(1, 6), restarts=5).to_dict()))
"""
    one, two = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"NUMBA_NUM_THREADS": threads}
        )
        for threads in "12"
    )
    assert b'"labels"' in one
    assert one == two
