import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.simulated_classes import simulate
from components.clustering.lca import probability_chart
from components.clustering.overlap import overlap_chart
from components.clustering.view import View
from core.clustering.exploration import Exploration
from core.gradebook import preparation
from core.gradebook.frames import from_frame


def view_of(book, result):
    exploration = Exploration(book, result)
    return View(exploration, book, exploration.default_names)


@pytest.mark.parametrize(
    "name", ["ability", "carcinoma", "cheating", "fraction_subtraction", "gss82", "math_exam"]
)
def test_agrees_with_polca(reference, name, monkeypatch):
    # poLCA keeps everyone who gave one answer, where we would ask for more to place them.
    monkeypatch.setattr(preparation, "_marks_needed", lambda *_: 1)
    answers = json.loads((reference / "mixtures" / f"lca_{name}.json").read_text())
    table = pd.read_csv(reference / "data" / f"{name}.csv")[answers["items"]]
    result = core.analyse(table, "lca", k=[fit["k"] for fit in answers["fits"]], checks=False)
    starts = int(answers["source"]["call"].partition("nrep=")[2].partition(",")[0])
    for solution, fit in zip(result.solutions, answers["fits"], strict=True):
        assert (sum(solution.sizes), solution.facts["parameters"]) == (answers["n"], fit["n_parameters"])
        if fit.get("starts_reaching_best", starts) < starts / 3:
            assert solution.log_likelihood >= fit["loglik"] - 2
            continue
        assert solution.log_likelihood == pytest.approx(fit["loglik"], abs=0.01)
        assert solution.bic == pytest.approx(fit["bic"], abs=0.02)
        chances = solution.by_cluster["probabilities"][np.argsort(-solution.by_cluster["weights"])]
        for item, theirs in fit.get("probabilities", {}).items():
            own = chances[:, result.shared["answer_items"] == answers["items"].index(item)]
            assert (own if name == "gss82" else own[:, 1]) == pytest.approx(np.array(theirs), abs=0.005)


def test_the_fit_is_a_fixed_point_of_a_naive_em_that_skips_blanks():
    generator = np.random.default_rng(0)
    truth, sizes = np.arange(150) % 3, [2, 3, 4, 2, 5, 3]
    columns = [
        [generator.choice(size, p=own) for own in generator.dirichlet([0.6] * size, 3)[truth]]
        for size in sizes
    ]
    codes = np.array(columns, float).T
    codes[:, 2:][generator.random((150, 4)) < 0.2] = np.nan
    result = core.analyse(codes, "lca", k=3, checks=False, guards=False)
    solution, owners = result.solution(), result.shared["answer_items"]
    given = codes[:, owners] == result.shared["answer_ranges"][:, 0]
    chances = solution.by_cluster["probabilities"]
    logs = given @ np.log(chances + 1e-12).T + np.log(solution.by_cluster["weights"])
    shares = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    assert solution.log_likelihood == pytest.approx(logsumexp(logs, axis=1).sum(), abs=0.01)
    assert solution.memberships == pytest.approx(shares, abs=1e-3)
    assert chances == pytest.approx(shares.T @ given / (shares.T @ ~np.isnan(codes[:, owners])), abs=1e-3)

    book = from_frame(codes)
    torn = np.sort(shares, axis=1)[:, -2] >= 0.2
    assert {row[0] for row in overlap_chart(view_of(book, result)).body} == set(np.array(book.students)[torn])


def test_fine_marks_are_cut_in_their_gaps_and_the_result_says_so():
    generator = np.random.default_rng(0)
    fine = np.repeat([20, 50, 90], [10, 30, 20]) + generator.integers(0, 5, 60)
    book = from_frame(pd.DataFrame({"Essay": fine, "Rating": np.arange(60) % 5, "Done": fine > 30}))
    result = core.analyse(book, "lca", k=2, checks=False, guards=False)
    assert np.bincount(result.shared["answer_items"]).tolist() == [3, 5, 2]
    assert (result.shared["answer_ranges"][:3] // 10).tolist() == [[2, 2], [5, 5], [9, 9]]
    assert "the marks of “Essay” were cut" in result.cautions[0]
    assert probability_chart(view_of(book, result)).body[1][0] == "Essay: 50 to 54"


@pytest.mark.parametrize("loyalty", [0.85, 0])
def test_choices_in_no_order_are_judged_as_such(loyalty):
    generator = np.random.default_rng(1)
    truth, words = np.arange(90) % 3, np.array(["owl", "bee", "fox", "ant"])
    usual = np.array([generator.permutation(4)[truth] for _ in range(8)]).T
    picks = np.where(generator.random(usual.shape) < loyalty, usual, generator.integers(4, size=usual.shape))
    result = core.analyse(pd.DataFrame(words[picks]), "lca")
    assert result.distinct_groups is bool(loyalty)
    assert not loyalty or adjusted_rand_score(truth, result.solution().labels) == 1


def test_rare_categories_are_pooled():
    book = from_frame(np.column_stack([np.minimum(np.arange(80) % 40, 20), np.arange(80) % 2]))
    book = replace(book, items=(replace(book.items[0], kind="categories"), book.items[1]))
    result = core.analyse(book, "lca", k=2, checks=False)
    assert np.bincount(result.shared["answer_items"]).tolist() == [12, 2]
    assert "the rest count as one" in result.cautions[0]
    assert probability_chart(view_of(book, result)).body[11][0] == "Item 1: any other"


def test_one_sharp_ability_is_seldom_called_groups():
    classes = [
        simulate("sharp right/wrong", size, seed) for size in (25, 40, 100) for seed in range(3000, 3004)
    ]
    assert sum(core.analyse(made.scores, "lca", k=2).distinct_groups for made in classes) <= 1


def test_finds_groups_in_a_small_quiz_more_often_than_k_means():
    truth, right = np.arange(28) % 3, {"lca": 0, "kmeans": 0}
    mastered = np.array([[1] * 8 + [0] * 4, [0] * 4 + [1] * 8, [1] * 4 + [0] * 4 + [1] * 4])
    for seed in range(10):
        answers = np.random.default_rng(seed).random((28, 12)) < np.abs(mastered[truth] - 0.17)
        for method in right:
            result = core.analyse(answers, method, k="1..4")
            right[method] += result.distinct_groups and result.k == 3
    assert right["lca"] > right["kmeans"]


def test_one_stray_student_does_not_make_a_group_count_twice():
    marks = 40 + 12 * np.eye(4)[np.arange(90) % 3] + np.random.default_rng(0).normal(0, 2, (90, 4))
    marks[0] = [25, 70, 22, 68]
    result = core.analyse(marks.round(1), "lca")
    assert (result.k, result.verdict.groups) == (3, 3)


def test_ordered_classes_are_bands_and_the_verdict_says_what_bic_makes_of_them(reference):
    result = core.analyse(pd.read_csv(reference / "data/carcinoma.csv"), "lca")
    assert (result.verdict.kind, result.k) == ("no_sign", 3)
    assert "favours 3 clusters" in result.verdict.explanation
