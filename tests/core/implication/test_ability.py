import numpy as np
import pandas as pd
import pytest
from scipy import stats

import core
from benchmarks.implication_accuracy import KINDS, one_ability
from core.examples import EXAMPLES
from core.implication.ability import fit_ability, links_beyond
from core.implication.rules import discovery_limit
from core.progress import ignore


def beyond(result):
    return {
        (rule["premise"], rule["conclusion"]) for rule in result.to_dict()["rules"] if rule["beyond_ability"]
    }


def test_one_ability_seldom_gives_a_rule_beyond_it_and_accounts_for_the_count():
    generator = np.random.default_rng(0)
    results = [
        core.analyse(one_ability(kind, size, generator), "sia")
        for kind in KINDS
        for size in (25, 60, 200, 1000)
    ]
    assert sum(bool(beyond(result)) for result in results) <= 1
    found, by_ability, by_chance = np.sum(
        [
            [
                len(each.rules()),
                each.checks.one_ability.rules(each.sieve),
                each.checks.shuffled.rules(each.sieve),
            ]
            for each in results
        ],
        axis=0,
    )
    assert by_ability == pytest.approx(found, rel=0.1)
    assert by_chance < found / 20


def test_the_quiz_example_leads_with_real_prerequisites():
    result = core.analyse(core.read_gradebook(EXAMPLES["quiz"].make()), "sia")
    assert beyond(result) == {
        ("Mixed numbers", "Add, same denominator"),
        ("Mixed numbers", "Name a fraction"),
        ("Add, same denominator", "Name a fraction"),
        ("Compare fractions", "Common denominator"),
        ("Subtract with borrowing", "Add, unlike denominators"),
    }
    assert result.rules().beyond[:5].all()
    assert result.finding().endswith(
        "66 of the 69 who solved “Mixed numbers” also solved “Add, same denominator”."
    )


def test_a_link_that_two_exam_versions_make_is_put_down_to_them():
    generator = np.random.default_rng(1)
    easier = np.arange(800) % 2 == 0
    lead = generator.normal(size=(800, 1)) + generator.logistic(size=(800, 10))
    lead[:, :2] += np.where(easier, 1.8, -1.8)[:, None] + [0, 1]
    table = pd.DataFrame(lead > 0, columns=list("abcdefghij"))
    assert beyond(core.analyse(table, "sia")) == {("a", "b")}
    result = core.analyse(table.assign(Version=np.where(easier, "A", "B")), "sia")
    assert not beyond(result)
    assert result.explained_by(0, 1) == "Version"


def test_the_statistic_matches_a_naive_twin_with_blanks():
    successes = one_ability("15% blanks", 80, np.random.default_rng(2))
    model = fit_ability(successes, ignore)
    excess, _, _ = links_beyond(successes, model, {}, ignore)
    for a, b in [(0, 1), (3, 9), (15, 4)]:
        above = below = 0
        first, second = model.chances[:, a], model.chances[:, b]
        for row, weights in zip(successes, model.posterior, strict=True):
            if not np.isnan(row[a] + row[b]):
                above += weights @ ((row[a] - first) * (row[b] - second))
                below += weights @ (first * (1 - first) * second * (1 - second))
        assert excess[a, b] == pytest.approx(above / np.sqrt(below), abs=1e-4)


def test_benjamini_hochberg_matches_scipy():
    chances = np.random.default_rng(0).random(200) ** 4
    assert ((chances <= discovery_limit(chances)) == (stats.false_discovery_control(chances) <= 0.05)).all()


def test_real_quizzes(reference):
    fractions, exam = (
        core.analyse(core.read_gradebook(reference / "data" / f"{name}.csv"), "sia")
        for name in ("fraction_subtraction", "math_exam")
    )
    assert 15 <= len(beyond(fractions)) <= 24
    assert beyond(exam) == {("deriv", "elasticity")}
    names = exam.to_dict()["variables"]
    assert exam.explained_by(names.index("quad"), names.index("planning")) == "group"
