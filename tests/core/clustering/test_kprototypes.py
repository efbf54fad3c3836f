import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core


def mixed(students, seed, groups=True, faithful=0.9):
    """Marks that say nothing, and five answers that follow the group or else nothing."""
    generator = np.random.default_rng(seed)
    truth = np.arange(students) % 3
    table = pd.DataFrame(generator.normal(60, 10, (students, 2)), columns=["Quiz", "Test"])
    for number in range(5):
        follows = groups & (generator.random(students) < faithful)
        words = generator.permutation(["walk", "bus", "bike"])
        table[f"Answer {number}"] = words[np.where(follows, truth, generator.integers(3, size=students))]
    return table, truth


def naive_cost(table, labels, weight):
    marks, words = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    scores = (marks - marks.mean()) / marks.std()
    squares = ((scores - scores.groupby(labels).transform("mean")) ** 2).sum().sum()
    odd = sum(
        part.count() - part.value_counts().max()
        for name in words
        for _, part in words[name].groupby(labels)
        if part.count()
    )
    return squares + weight * odd


@pytest.mark.parametrize("weight", [0.3, 2])
def test_reaches_the_exhaustive_optimum(weight):
    table = mixed(7, 1)[0].iloc[:, :4]
    table.iloc[2, 0], table.iloc[3, 2] = np.nan, None
    result = core.analyse(table, "kprototypes", k=2, weight=weight, restarts=60, checks=False)
    splits = (np.array([0, *rest]) for rest in itertools.product((0, 1), repeat=6) if any(rest))
    best = min(naive_cost(table, labels, weight) for labels in splits)
    assert result.solution().distortion == pytest.approx(best, rel=1e-5)


def test_groups_in_the_categories_are_found_and_named_as_such():
    table, truth = mixed(90, 0)
    result = core.analyse(table.assign(Section=["A", "B"] * 45), "kprototypes")
    assert (result.k, result.distinct_groups) == (3, True)
    assert adjusted_rand_score(truth, result.solution().labels) > 0.95
    assert result.solution().distortion == pytest.approx(
        naive_cost(table, result.solution().labels, 1), rel=1e-5
    )
    assert "“Answer 4”" in result.cautions[0] and "Section" not in result.cautions[0]


def test_unrelated_categories_are_no_groups():
    claims = [
        core.analyse(mixed(60, seed, groups=False)[0], "kprototypes").distinct_groups for seed in range(10)
    ]
    assert sum(claims) <= 1


def test_a_table_of_words_alone():
    table, truth = mixed(60, 2)
    labels = core.analyse(table.iloc[:, 2:], "kprototypes", k=3, checks=False).solution().labels
    assert adjusted_rand_score(truth, labels) > 0.9


def test_an_unknown_attribute_is_named():
    with pytest.raises(core.InputError, match="no attribute “Town”"):
        core.analyse(mixed(30, 0)[0], "kprototypes", attributes=["Town"])


@pytest.mark.parametrize("method", ["auto", "kprototypes"])
def test_unequal_groups_that_lie_in_no_order_are_found(method):
    generator = np.random.default_rng(5)
    truth = np.repeat([0, 1, 2], [58, 22, 10])
    usual = np.array([generator.permutation(4)[:3] for _ in range(10)]).T[truth]
    codes = np.where(generator.random(usual.shape) < 0.75, usual, generator.integers(4, size=usual.shape))
    words = pd.DataFrame(np.array(list("abcd"))[codes]).mask(generator.random(codes.shape) < 0.03)
    result = core.analyse(words, method)
    assert (result.distinct_groups, result.k) == (True, 3)
    assert adjusted_rand_score(truth, result.solution().labels) > 0.9


def test_ratings_in_words_of_two_traits_are_no_groups():
    generator = np.random.default_rng(5)
    leanings = 1.3 * generator.normal(size=(150, 2)).repeat(5, axis=1) + generator.normal(size=(150, 10))
    words = np.array(["never", "rarely", "often", "always"])[np.digitize(leanings, [-1.2, 0, 1.2])]
    assert not core.analyse(pd.DataFrame(words), "auto").distinct_groups
