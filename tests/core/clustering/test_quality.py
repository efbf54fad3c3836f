import numpy as np
import pytest
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import nan_euclidean_distances

import core
from core.clustering.quality import random_baseline


@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("students", [14, 150])
def test_silhouettes_match_scikit_learn(students, blanks):
    generator = np.random.default_rng(students)
    scores = generator.normal(size=(students, 9))
    scores[generator.random(scores.shape) < blanks] = np.nan
    first, *others = core.analyse(scores, "kmeans", k=range(1, 8), scale="none").solutions
    assert first.silhouette is None
    for solution in others:
        expected = silhouette_score(nan_euclidean_distances(scores), solution.labels, metric="precomputed")
        assert solution.silhouette == pytest.approx(expected)


def test_the_baseline_is_that_of_centres_on_random_students():
    generator = np.random.default_rng(0)
    scores = generator.normal(size=(200, 20))
    squares = ((scores[:, None] - scores) ** 2).sum(axis=2)
    expected = [
        np.mean([squares[generator.choice(200, k, replace=False)].min(axis=0).sum() for _ in range(500)])
        for k in range(1, 7)
    ]
    assert random_baseline(scores, 6, seed=0) == pytest.approx(expected, rel=0.06)
