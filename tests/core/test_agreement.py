import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from core.agreement import adjusted_rand, crosstab, matched, variation_of_information


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_scikit_learn_and_leaves_out_the_unplaced(seed):
    generator = np.random.default_rng(seed)
    first, second = generator.integers(-1, 1 + seed % 5, (2, 40))
    table, placed = crosstab(first, second), (first >= 0) & (second >= 0)
    a, b = first[placed], second[placed]
    nats = mutual_info_score(a, a) + mutual_info_score(b, b) - 2 * mutual_info_score(a, b)
    assert adjusted_rand(table) == pytest.approx(adjusted_rand_score(a, b))
    assert variation_of_information(table) == pytest.approx(nats / np.log(2), abs=1e-12)


def test_matching_is_one_to_one_and_not_greedy():
    assert matched(np.array([[5, 4, 0], [4, 0, 1]])).tolist() == [1, 0, 2]
