from itertools import product

import numpy as np
import pytest
from scipy.special import rel_entr
from sklearn.metrics import mutual_info_score

from core.coclustering.descent import descend
from core.coclustering.look_alikes import by_level, look_alike
from core.coclustering.search import search
from core.coclustering.table import Table


def naive_bits(matrix, scores, rows, columns):
    """The mutual information of a contingency table that is added up cell by cell."""
    joint = np.zeros((max(rows) + 1, max(columns) + 1, 2))
    for (row, column), value in np.ndenumerate(matrix):
        if not np.isnan(value):
            joint[rows[row], columns[column]] += value, 1 - value
    joint = joint.reshape(-1, 2) if scores else joint[..., 0]
    joint = joint / joint.sum()
    return rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / np.log(2)


def random_table(seed, scores, size=(30, 14)):
    generator = np.random.default_rng(seed)
    if not scores:
        return generator.poisson(generator.gamma(0.4, 3, size)) + np.eye(*size)
    steps = generator.choice([1, 4, 100])
    shares = generator.integers(0, steps + 1, size) / steps
    return np.where(generator.random(size) < 0.2, np.nan, shares)


def descended(table, shape, seed, rounds):
    generator = np.random.default_rng(seed)
    rows, columns = (generator.integers(0, k, n, np.int32) for k, n in zip(shape, table.shape, strict=True))
    lines = table.by_row, table.by_column
    kept = descend(*lines, 1 + table.scores, shape, rows, columns, seed, rounds, np.zeros(1, bool))
    return kept, rows, columns


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_loss_never_rises_and_no_cluster_is_empty(seed, scores):
    matrix, shape = random_table(seed, scores), (2 + seed % 7, 2 + seed % 5)
    table = Table.of(matrix, scores)
    kept, rows, columns = descended(table, shape, seed, (0, 0))
    history = [naive_bits(matrix, scores, rows, columns)]
    for rounds in [(batch, 0) for batch in range(1, 7)] + [(6, exact) for exact in range(1, 4)]:
        kept, rows, columns = descended(table, shape, seed, rounds)
        assert kept == pytest.approx(naive_bits(matrix, scores, rows, columns), abs=1e-10)
        assert (set(rows), set(columns)) == (set(range(shape[0])), set(range(shape[1])))
        history.append(kept)
    assert np.diff(history).min() > -1e-12
    assert history[0] < history[-1] <= table.information


def test_a_round_moves_rows_and_then_columns_to_the_nearest_cluster_in_kl():
    matrix = random_table(1, False, (300, 280)) + 0.1
    table = Table.of(matrix, False)
    _, rows, columns = descended(table, (3, 3), 1, (0, 0))

    def nearest(joint, own, other):
        blocks = np.eye(3)[own].T @ joint @ np.eye(3)[other]
        within = joint.sum(axis=0) / blocks.sum(axis=0)[other]
        models = (blocks / blocks.sum(axis=1, keepdims=True))[:, other] * within
        return (
            rel_entr((joint / joint.sum(axis=1, keepdims=True))[:, None], models).sum(axis=2).argmin(axis=1)
        )

    rows = nearest(matrix, rows, columns)
    _, found_rows, found_columns = descended(table, (3, 3), 1, (1, 0))
    assert (found_rows == rows).all()
    assert (found_columns == nearest(matrix.T, columns, rows)).all()


@pytest.mark.parametrize("scores", [False, True])
def test_no_single_move_improves_on_the_end_of_a_descent(scores):
    matrix = random_table(2, scores, (16, 9))
    kept, rows, columns = descended(Table.of(matrix, scores), (4, 3), 2, (1, 100))
    for labels in (rows, columns):
        for point, label in product(range(len(labels)), set(labels)):
            labels[point], own = label, labels[point]
            assert naive_bits(matrix, scores, rows, columns) <= kept + 1e-10
            labels[point] = own


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_small_tables_reach_the_exhaustive_optimum(seed, scores):
    matrix = random_table(seed, scores, (6, 5))
    everything = product(product([0], *[range(3)] * 5), product([0], *[range(2)] * 4))
    best = max(naive_bits(matrix, scores, rows, columns) for rows, columns in everything if rows[1] < 2)
    assert search(Table.of(matrix, scores), [(3, 2)], 10, seed)[3, 2].kept == pytest.approx(best)


def test_the_information_of_a_whole_table():
    counts, shares = random_table(0, False), random_table(0, True)
    assert Table.of(counts, False).information == pytest.approx(
        mutual_info_score(None, None, contingency=counts) / np.log(2)
    )
    assert Table.of(shares, True).information == pytest.approx(naive_bits(shares, True, range(30), range(14)))


def test_more_clusters_never_keep_less():
    shapes = list(product(range(1, 7), repeat=2))
    fits = search(Table.of(random_table(3, True, (80, 20)), True), shapes, 1, 0)
    kept = np.array([fits[shape].kept for shape in shapes]).reshape(6, 6)
    assert min(np.diff(kept, axis=0).min(), np.diff(kept, axis=1).min()) > -1e-12


@pytest.mark.parametrize("scores", [False, True])
def test_look_alikes_keep_each_items_values_among_students_of_one_level(scores):
    table = by_level(Table.of(random_table(5, scores, (42, 14)), scores), 100, 0)
    real, drawn = table.dense(), look_alike(table, 1).dense()
    strata = np.arange(42) * 10 // 42
    for stratum in range(10):
        np.testing.assert_array_equal(*(np.sort(each[strata == stratum], axis=0) for each in (real, drawn)))
    assert (np.isnan(real) == np.isnan(drawn)).all()
    assert (np.nan_to_num(real) != np.nan_to_num(drawn)).mean() > 0.2
