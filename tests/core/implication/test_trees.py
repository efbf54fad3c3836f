from itertools import combinations, permutations

import numpy as np
import pytest

import core
from core.implication.result import TREES


def random_result(seed, **options):
    generator = np.random.default_rng(seed)
    students, items = generator.choice([12, 40, 200, 3000]), generator.integers(3, 11)
    skills = generator.normal(size=(students, 2)) @ generator.normal(size=(2, items))
    values = 1 / (1 + np.exp(skills + generator.normal(size=skills.shape) + generator.normal(size=items)))
    values = values if seed % 3 == 0 else values.round()
    values[:, -1] = values[:, 0] if seed % 4 == 0 else values[:, -1]
    values[generator.random(values.shape) < 0.1 * (seed % 2)] = np.nan
    return core.analyse(values, "sia", checks=False, guards=False, **options)


def naive_levels(values, oriented):
    def score(first, second):
        if not oriented:
            return values[np.ix_(first, second)].max() ** (len(first) * len(second))
        pairs = list(combinations(first + second, 2))
        return np.prod([values[pair] for pair in pairs]) ** (1 / len(pairs))

    classes = [(variable,) for variable in range(len(values))]
    while len(classes) > 1:
        first, second = max(permutations(sorted(classes), 2), key=lambda pair: round(score(*pair), 12))
        if score(first, second) <= (0 if oriented else 1e-12):
            return
        classes = [each for each in classes if each not in (first, second)] + [first + second]
        yield first + second, score(first, second)


@pytest.mark.parametrize("name", TREES)
def test_trees_and_their_statistics_match_a_naive_twin(name):
    results = [result for result in map(random_result, range(60)) if result.students <= 40]
    assert len(results) > 20
    for result in results:
        tree, values, totals = result.trees[name], result.values(name), result.pairs.premise.diagonal()
        keys = {
            (a, b): (-result.deficits[name][a, b].round(9), -totals[a].round(9), -totals[b].round(9))
            for a, b in permutations(range(len(totals)), 2)
        }
        inside = set()
        for level, (members, value) in zip(
            tree.levels, naive_levels(values, name == "cohesion"), strict=True
        ):
            assert (tree.members(level), level.value) == (members, pytest.approx(value))
            inside |= set(combinations(members, 2))
            assert level.concordant == sum(
                keys[out] < keys[pair] for pair in inside for out in keys.keys() - inside
            )


@pytest.mark.parametrize("measure", ["intensity", "entropic", "implifiance", "confidence"])
def test_the_cohesion_tree_is_an_indexed_hierarchy(measure):
    for seed in range(25):
        result = random_result(seed, measure=measure)
        tree, size = result.trees["cohesion"], len(result.variables)
        # From the pairs, since the levels' own values are kept from rising through rounding.
        deficits = [
            np.logaddexp.reduce([result.deficits["cohesion"][pair] for pair in pairs]) - np.log(len(pairs))
            for pairs in (list(combinations(tree.members(level), 2)) for level in tree.levels)
        ]
        assert all(lower <= higher + 1e-8 for lower, higher in combinations(deficits, 2))
        assert [level.height for level in tree.levels] == pytest.approx(-np.expm1(-np.exp(deficits)))

        distances = tree.ultrametric()
        assert (distances == distances.T).all()
        assert not distances.diagonal().any()
        assert (distances[:, None, :] <= np.maximum(distances[:, :, None], distances[None])).all()
        for cut, level in enumerate(tree.levels, 1):
            labels = tree.cut(cut)
            assert set(labels) == set(range(size - cut))
            assert set(np.flatnonzero(labels == labels[tree.members(level)[0]])) == set(tree.members(level))
            assert (distances[labels[:, None] == labels] <= level.height).all()


@pytest.mark.parametrize("students", [200, 6000])
def test_identical_columns_merge_first(students):
    generator = np.random.default_rng(0)
    ability = generator.normal(size=(students, 1))
    values = (ability + generator.normal(0, 0.3, (students, 6)) > 0).astype(float)
    values[:, 2] = values[:, 4] = ability[:, 0] > np.median(ability)
    found = core.analyse(values, "sia", checks=False).to_dict()
    for name in TREES:
        assert found[f"{name}_tree"][0]["members"] == ["Item 3", "Item 5"]
    assert found["cohesion_tree"][0]["equivalence"]
    assert not found["cohesion_tree"][0]["tied"]
