"""Against rchic 0.31, and against a separate implementation of the same formulas."""

import json
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import core
from core.implication.counting import count_pairs
from core.implication.merging import grow_tree
from core.implication.method import ImplicationOptions
from core.implication.result import TREES
from core.implication.rules import Sieve
from core.implication.supplementary import categories_of, roles
from core.implication.tails import cohesion_deficits
from core.implication.variables import encode


class Case:
    def __init__(self, folder, name):
        # One file repeats its students' labels.
        self.book = core.read_gradebook(folder / f"{name}.csv", repeats="separate")
        self.result = core.analyse(self.book, "sia", checks=False)
        self.found = self.result.to_dict()
        self.encoded = encode(self.book, ImplicationOptions())
        self.categories = categories_of(self.book.attributes, self.encoded.rows)
        self.rchic, self.spec = (
            json.loads((folder / f"{name}.{source}.json").read_text()) for source in ("rchic", "spec")
        )

    def rchic_log_tail(self):
        """rchic changes to the normal law from 48 counter-examples up."""
        pairs = self.result.pairs
        normal = count_pairs(self.encoded.values, self.encoded.binary, "normal")
        return np.where(
            (pairs.expected <= 5) | (pairs.counter_examples < 48), pairs.log_tail, normal.log_tail
        )


@pytest.fixture(scope="module", params=["mathexam_small", "mathexam", "ejemplo1", "ejemplo2"])
def case(request, reference):
    return Case(reference / "sia", request.param)


def assert_close(ours, theirs, tolerance, where=True):
    ours, theirs = np.array(ours, float), np.array(theirs, float)
    compared = ~np.eye(len(ours), dtype=bool) & where
    np.testing.assert_allclose(ours[compared], theirs[compared], rtol=0, atol=tolerance)


def test_measures_match_the_separate_implementation(case):
    assert case.found["variables"] == case.spec["variables"]
    names = {
        "index": "index_q",
        "log_tail": "ln_epsilon",
        "intensity": "intensity",
        "entropic": "entropic_psi",
    }
    for ours, theirs in names.items():
        assert_close(case.found[ours], case.spec[theirs], 1e-8)


def test_measures_match_rchic(case):
    pairs, log_tail = case.result.pairs, case.rchic_log_tail()
    assert_close(-np.expm1(log_tail), case.rchic["intensity"], 1e-5)
    assert_close(np.exp(-np.exp(cohesion_deficits(log_tail))), case.rchic["cohesion"], 1e-5)
    assert_close(case.found["implifiance"], case.rchic["implifiance"], 1e-5, log_tail == pairs.log_tail)
    for name in ("confidence", "similarity"):
        assert_close(case.found[name], case.rchic[name], 1e-5)
    binomial = core.analyse(case.book, "sia", law="binomial", checks=False).to_dict()["intensity"]
    exact_in_rchic = pairs.expected * (1 - pairs.expected / pairs.students) < 50
    assert_close(binomial, case.rchic["intensity_binomial"], 1e-5, exact_in_rchic)
    for name, bands in case.rchic.get("bands", {}).items():
        own = [variable.name.startswith(f"{name}.") for variable in case.result.variables]
        assert (case.encoded.values[:, own].argmax(axis=1) + 1).tolist() == bands


@pytest.mark.parametrize("name", TREES)
def test_trees_match_the_separate_implementation(case, name):
    expected, tree = case.spec[f"{name}_tree"], case.result.trees[name]
    for level, ours, theirs in zip(tree.levels, case.found[f"{name}_tree"], expected["levels"], strict=True):
        for key in ("left", "right", "members", "equivalence", "tied", "generic_pair"):
            assert ours[key] == theirs[key], (key, theirs["level"])
        assert ours["significant"] == (theirs["level"] in expected["significant_levels"])
        assert level.concordant == theirs["G"]
        assert (ours["value"], level.deficit, level.statistic) == pytest.approx(
            (theirs["value"], theirs["ln_minus_ln_value"], theirs["S"]), abs=1e-8
        )
        pairs, closeness = tree.generic_pairs(level), case.result.closeness(name)
        both = roles(case.encoded.values, pairs, closeness, name == "cohesion", case.categories)
        for role, key in zip(both, ("contribution", "typicality"), strict=True):
            if key in theirs:
                assert role.scores[:5] == pytest.approx(theirs[key]["first_five_students"], abs=1e-8)
                assert role.group.sum() == theirs[key]["optimal_group_size"]
            if case.categories.names:
                assert ours[key]["optimal_group_size"] == theirs[key]["optimal_group_size"]
                assert ours[key]["risk"] == pytest.approx(theirs[key]["risk"], abs=1e-8)


@pytest.mark.parametrize("name", TREES)
def test_trees_match_rchic(case, name):
    expected, tree = case.rchic[f"{name}_tree"], case.result.trees[name]
    if name == "cohesion":
        totals = case.result.pairs.premise.diagonal()
        tree = grow_tree(cohesion_deficits(case.rchic_log_tail()), totals, oriented=True)
    comparable = expected["levels"][: expected["comparable_levels"]]
    for level, theirs in zip(tree.levels[: len(comparable)], comparable, strict=True):
        assert [case.found["variables"][member] for member in tree.members(level)] == theirs["members"]
        assert level.concordant == theirs["G"]
        assert (level.value, level.statistic) == pytest.approx((theirs["value"], theirs["S"]), abs=1e-5)
    if len(comparable) == len(expected["levels"]):
        significant = [number for number, level in enumerate(tree.levels, 1) if level.significant]
        assert significant == expected["significant_levels"]


def test_graphs_match_the_separate_implementation(case):
    names = case.found["variables"]
    for threshold, expected in case.spec["graph"].items():
        rules = case.result.rules(Sieve(float(threshold), confidence=0))
        edges = np.array(
            [f"{names[a]} -> {names[b]}" for a, b in zip(rules.premises, rules.conclusions, strict=True)]
        )
        assert set(edges[rules.transitive]) == set(expected["transitive"])
        assert set(edges[~rules.transitive]) == set(expected["direct"])


def test_paths_match_rchic(case):
    def rchic_risk(size, inside, share):
        spread = size * share * (1 - share)
        if spread <= 10 and size - inside < 50:
            return stats.binom.sf(inside, size, share)
        return stats.norm.sf((inside - size * share) / np.sqrt(spread))

    assert bool(case.rchic.get("paths")) == bool(case.categories.names)
    for path in case.rchic.get("paths", ()):
        pairs = list(combinations(map(case.found["variables"].index, path["path"]), 2))
        both = roles(case.encoded.values, pairs, -np.expm1(case.rchic_log_tail()), True, case.categories)
        for role, key in zip(both, ("contribution", "typicality"), strict=True):
            assert role.group.sum() == path[key]["optimal_group_size"]
            risks = [
                rchic_risk(*counts, role.group.mean()) for counts in zip(role.sizes, role.inside, strict=True)
            ]
            assert dict(zip(case.categories.names, risks, strict=True)) == pytest.approx(
                path[key]["risk"], abs=1e-5
            )
