import numpy as np
import pytest

import core
from core.clustering.result import BORDERLINE
from core.clustering.stability import agreement


def test_agreement_matches_sets():
    generator = np.random.default_rng(0)
    labels, repeats = generator.integers(-1, 3, 40), generator.integers(-1, 3, (6, 40))
    overlaps, stays = np.zeros(3), np.zeros(40)
    for repeat in repeats:
        found = [set(np.flatnonzero(repeat == cluster)) for cluster in range(3)]
        for cluster in range(3):
            members = set(np.flatnonzero(labels == cluster))
            jaccard = [len(members & other) / len(members | other) for other in found]
            overlaps[cluster] += max(jaccard)
            stays[list(members & found[np.argmax(jaccard)])] += 1
    found_overlaps, found_stays = agreement(labels, repeats, 3)
    assert found_overlaps == pytest.approx(overlaps)
    assert found_stays[labels >= 0].tolist() == stays[labels >= 0].tolist()


@pytest.mark.parametrize("students", [40, 5000])
def test_real_groups_are_stable_and_a_student_between_them_is_borderline(students):
    half = np.random.default_rng(0).normal(size=(students // 2, 6)) + 4
    scores = np.vstack([np.zeros(6), np.full(6, np.nan), half, -half])
    result = core.analyse(scores, "kmeans", k=[1, 2, 5])
    whole, two, five = result.solutions
    assert whole.stability == (1.0,)
    assert min(two.stability) > 0.95
    assert min(five.stability) < 0.7
    assert two.firmness[0] < BORDERLINE
    assert np.isnan(two.firmness[1])
    assert (two.firmness[2:] == 1).all()
    assert result.to_dict()["firmness"][1:3] == [None, 1]


def test_a_resample_with_fewer_distinct_rows_than_k():
    solution = core.analyse(np.arange(8.0).reshape(4, 2), "kmeans", k=4).solution()
    assert all(0.5 <= overlap < 1 for overlap in solution.stability)


def test_there_is_none_without_checks():
    solution = core.analyse(np.eye(5), "kmeans", k=2, checks=False).solution()
    assert (solution.stability, solution.firmness) == ((), None)
