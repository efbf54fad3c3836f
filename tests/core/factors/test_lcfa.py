import io
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import core
from cohortlens.report.presenting import present
from core.factors.lcfa.coding import encode
from core.factors.lcfa.likelihood import evaluate
from core.factors.lcfa.search import Landscape
from core.gradebook.frames import from_frame


def two_skills(students, seed=0, blanks=0.0, items=4, slope=3.0):
    generator = np.random.default_rng(seed)
    skills = generator.random((students, 2)) < [0.5, 0.35]
    chances = special.expit(slope * (skills.repeat(items, axis=1) - 0.5))
    answers = (generator.random(chances.shape) < chances).astype(float)
    answers[generator.random(answers.shape) < blanks] = np.nan
    return answers, skills


def naive_log_likelihood(values, answers):
    shares, intercepts, slopes = special.expit(values[:2]), values[2:10], values[10:].reshape(2, 8)
    total = 0
    for levels in map(np.array, itertools.product([0, 1], repeat=2)):
        right = special.expit(intercepts + levels @ slopes)
        each = np.where(np.isnan(answers), 1, np.where(answers == 1, right, 1 - right))
        total += np.where(levels, shares, 1 - shares).prod() * each.prod(axis=1)
    return np.log(total).sum()


@pytest.mark.parametrize("name", ["gss82", "carcinoma", "math_exam", "fraction_subtraction"])
def test_agrees_with_the_reference(reference, name):
    answer = json.loads((reference / "factors" / "lcfa.json").read_text())
    table, limits = pd.read_csv(reference / "data" / f"{name}.csv"), answer["tolerance"]
    result = core.analyse(table.loc[:, "quad":"lagrange"] if name == "math_exam" else table, "lcfa", prior=0)
    for expected in answer[name]:
        found = result.solution(expected["factors"])
        assert (found.parameters, found.df) == (expected["n_parameters"], expected["df"])
        assert found.log_likelihood == pytest.approx(expected["loglik"], abs=limits["loglik_absolute"])
        assert [found.bic, found.g_squared] == pytest.approx(
            [expected["bic"], expected["g_squared"]], abs=0.1
        )
        for ours, theirs in (
            ("loadings", "loadings"),
            ("explained", "item_r2"),
            ("share_high", "share_high"),
        ):
            if theirs in expected:
                assert np.abs(getattr(found, ours) - expected[theirs]).max() < limits["loadings_absolute"]


def test_agrees_with_a_general_optimiser_and_finds_the_skills():
    answers, skills = two_skills(400, blanks=0.05)
    result = core.analyse(answers, "lcfa", prior=0)
    start = np.r_[0, 0, np.full(8, -1.5), np.eye(2).repeat(4, axis=1).ravel() * 3]
    best = optimize.minimize(lambda values: -naive_log_likelihood(values, answers), start)
    found = result.solution()
    assert (result.k, result.beyond_chance, found.parameters) == (2, True, 26)
    assert found.log_likelihood == pytest.approx(-best.fun, abs=0.01)
    order = [found.loadings[0].argmax(), found.loadings[4].argmax()]
    assert (((found.scores[:, order] > 0.5) == skills).mean(axis=0) > 0.85).all()
    assert found.scores.mean(axis=0) == pytest.approx(found.share_high, abs=1e-3)


@pytest.mark.parametrize(("choice", "parameters"), [("nominal", 2 + 5 * 3 * 3), ("ordinal", 2 + 5 * (3 + 2))])
def test_the_gradient_is_that_of_the_likelihood(choice, parameters):
    generator = np.random.default_rng(0)
    answers = np.where(generator.random((60, 5)) < 0.1, np.nan, generator.integers(0, 4, (60, 5)))
    coding = encode(answers, from_frame(answers).items, choice)
    landscape = Landscape(coding, coding.codes, 1.0)
    values = landscape.start(2, generator)

    def at(point):
        gradient, room = np.empty(len(point)), (np.empty((20, 4)), np.empty((2, len(landscape.table.counts))))
        return evaluate(landscape.table, point, landscape.prior, gradient, *room)[0], gradient

    assert coding.parameters(2) == parameters
    assert at(values)[1] == pytest.approx(
        optimize.approx_fprime(values, lambda point: at(point)[0], 1e-6), abs=1e-4
    )


def test_a_small_class_is_compared_with_shuffles():
    noise = [
        core.analyse(two_skills(25, seed, 0.05, 10, 0)[0], "lcfa", k=1, restarts=3) for seed in range(10)
    ]
    assert sum(each.beyond_chance for each in noise) <= 2
    assert min(noise, key=lambda each: each.beyond_chance).finding.startswith("No sign")
    assert core.analyse(two_skills(25, 0, 0.05, 10)[0], "lcfa", k=1).p_value == 0.01
    assert core.analyse(two_skills(25)[0], "lcfa", checks=False).beyond_chance is None


def test_only_what_the_items_pin_down_is_fitted():
    result = core.analyse(two_skills(300, items=2)[0], "lcfa", restarts=4)
    assert [each.k for each in result.solutions] == [1, 2]
    assert any("stops at 2" in text for text in result.cautions)
    # 13 parameters for 15 degrees of freedom, but a table of rank two has only 11.
    with pytest.raises(core.InputError, match="cannot pin down"):
        core.analyse(np.random.default_rng(0).integers(1, 5, (200, 2)), "lcfa", answers="nominal")


def test_each_item_is_taken_for_what_it_is():
    generator = np.random.default_rng(0)
    table = pd.DataFrame({size: generator.integers(1, size + 1, 80) for size in (2, 3, 5, 100)})
    table["easy"] = 1 + (generator.random(80) < 0.9)
    result = core.analyse(table, "lcfa", k=1, checks=False)
    assert result.treated_as == ("binary", "nominal", "ordinal", "bands", "binary")
    assert len(result.answers[3]) == 4


def test_words_are_categories():
    answers = two_skills(200)[0][:, :4].astype(int) * np.random.default_rng(1).integers(1, 3, (200, 4))
    result = core.analyse(pd.DataFrame(np.array(["red", "green", "blue"])[answers]), "lcfa", k=1)
    assert result.treated_as == ("nominal",) * 4 and set(result.answers[0]) == {"red", "green", "blue"}
    assert (result.solution().loadings > 0.45).all()


def test_the_usual_prior_keeps_chances_off_the_edge():
    answers = two_skills(25, slope=6)[0]
    bare, soft = (
        core.analyse(answers, "lcfa", k=2, checks=False, **options).solution()
        for options in ({"prior": 0}, {})
    )
    assert bare.chances.min() < 1e-3 < soft.chances.min()
    assert soft.log_likelihood < bare.log_likelihood


def test_scores_download_with_ids(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    result = core.analyse(book, "lcfa", k=2, checks=False)
    result = type(result).unpack(*result.pack())
    table = pd.read_csv(io.BytesIO(present(book, result).file("csv")), dtype=str)
    assert list(table) == ["Student", *book.identifiers, "Factor 1", "Factor 2"]
    assert table["Factor 2"].astype(float).tolist() == pytest.approx(
        result.solution().scores[:, 1], abs=1e-4, nan_ok=True
    )
    assert result.finding in present(book, result).text()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["log_likelihood"] < 0
