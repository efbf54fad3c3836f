import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn.decomposition import PCA

import core
from cohortlens.report.presenting import present


def mixed(students, seed=0, blanks=0.0, strength=1.0):
    """Counts, right/wrong items and marks, four of each, on two components."""
    generator = np.random.default_rng(seed)
    natural = strength * np.tile(generator.normal(size=(students, 2)), 6)
    values = np.hstack(
        [
            generator.poisson(np.exp(0.8 * natural[:, :4])),
            generator.random((students, 4)) < special.expit(2 * natural[:, 4:8]),
            50 + 10 * natural[:, 8:] + generator.normal(0, 6, (students, 4)),
        ]
    )
    values[generator.random(values.shape) < blanks] = np.nan
    return values


def naive_objective(values, table, penalty):
    intercepts, slopes, scores = values[:12], values[12:36].reshape(2, 12), values[36:].reshape(-1, 2)
    natural = np.split(intercepts + scores @ slopes, 3, axis=1)
    counts, answers, marks = np.split(table, 3, axis=1)
    weights = np.minimum(np.nanmean(counts, axis=0) / np.nanvar(counts, axis=0, ddof=1), 1)
    standard = (marks - np.nanmean(marks, axis=0)) / np.nanstd(marks, axis=0, ddof=1)
    halves = [
        weights * special.kl_div(counts, np.exp(natural[0])),
        np.logaddexp(0, natural[1]) - answers * natural[1],
        (standard - natural[2]) ** 2 / 2,
    ]
    return np.nansum(halves) + penalty / 2 * (values[12:] ** 2).sum()


def test_agrees_with_the_reference(reference):
    answer, data = json.loads((reference / "factors" / "epca.json").read_text()), reference / "data"
    pupils, limits = pd.read_csv(data / "student_mat.csv"), answer["tolerance"]
    yes = pupils[["schoolsup", "paid", "higher", "internet"]] == "yes"
    tables = {
        "math_exam_bernoulli": pd.read_csv(data / "math_exam.csv").loc[:, "quad":"lagrange"],
        "student_mat_mixed": pd.concat(
            [pupils[["G1", "G2", "G3"]], yes, pupils[["failures", "absences"]]], axis=1
        ),
    }
    for name, table in tables.items():
        for fit in answer[name]["fits"]:
            result = core.analyse(
                table, "epca", k=fit["k"], penalty=fit["penalty"], guards=False, checks=False
            )
            found = result.solution()
            assert found.objective == pytest.approx(fit["objective"], rel=limits["objective_relative"])
            assert found.deviance_explained == pytest.approx(
                fit["deviance_explained"], abs=limits["deviance_explained_absolute"]
            )
    assert result.weights == pytest.approx(answer["student_mat_mixed"]["column_weights"], abs=1e-6)
    found = core.analyse(pd.read_csv(data / "holzinger_swineford.csv").loc[:, "x1":], "epca").to_dict()
    assert (found["k"], found["deviance_explained"]) == (
        3,
        pytest.approx(answer["holzinger_gaussian"]["deviance_explained"]),
    )


def test_marks_alone_give_pca():
    marks = mixed(80)[:, 8:]
    standard = (marks - marks.mean(axis=0)) / marks.std(axis=0, ddof=1)
    found, expected = core.analyse(marks, "epca", k=2).solution(), PCA(2, whiten=True).fit(standard)
    assert found.deviance_explained == pytest.approx(expected.explained_variance_ratio_.sum())
    assert np.abs(found.scores) == pytest.approx(np.abs(expected.transform(standard)), abs=1e-6)
    assert np.abs(found.loadings) == pytest.approx(
        np.abs(expected.components_.T) * expected.explained_variance_**0.5
    )


def test_agrees_with_a_general_optimiser():
    table = mixed(30, blanks=0.1)
    counts = [f"Item {number}" for number in range(1, 5)]
    found = core.analyse(
        table, "epca", k=2, penalty=1.5, counts=counts, checks=False, guards=False
    ).solution()
    start = np.random.default_rng(0).normal(0, 0.1, 96)
    best = optimize.minimize(naive_objective, start, (table, 1.5), "L-BFGS-B")
    assert found.objective == pytest.approx(best.fun, rel=1e-5)
    natural = best.x[:12] + best.x[36:].reshape(-1, 2) @ best.x[12:36].reshape(2, 12)
    assert found.intercepts + found.scores @ found.coefficients.T == pytest.approx(natural, abs=0.02)


def test_finds_the_kinds_and_the_number_of_components():
    result = core.analyse(mixed(300, blanks=0.05), "epca", k=range(1, 5))
    assert result.treated_as == ("poisson",) * 4 + ("bernoulli",) * 4 + ("gaussian",) * 4
    assert (result.k, result.beyond_chance, result.set_aside) == (2, True, ())
    assert 0 < result.solution().held_out < result.solution().deviance_explained


@pytest.mark.parametrize("students", [25, 300])
def test_noise_is_called_noise(students):
    for seed in range(3):
        result = core.analyse(mixed(students, seed, strength=0), "epca", k=[1, 2])
        assert result.beyond_chance is False and result.finding.startswith("No sign")


def test_the_zeros_of_counts_are_not_taken_for_missing_work():
    generator = np.random.default_rng(0)
    counts = generator.poisson(np.exp(3 + 0.6 * generator.normal(size=(200, 1))), (200, 8))
    counts[:5] = 0
    result = core.analyse(counts, "epca", k=1, checks=False)
    assert result.treated_as == ("poisson",) * 8 and result.set_aside == ()


def test_limits_are_named():
    with pytest.raises(core.InputError, match="stops at 3"):
        core.analyse(mixed(30)[:, 9:], "epca", k=4)
    with pytest.raises(core.InputError, match="“Item 12” is not a count"):
        core.analyse(mixed(30), "epca", counts="Item 12")


def test_scores_download_with_ids(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    result = core.analyse(book, "epca", k=2)
    result = type(result).unpack(*result.pack())
    table = pd.read_csv(io.BytesIO(present(book, result).file("csv")))
    assert list(table) == ["Student", *book.identifiers, "Component 1", "Component 2"]
    assert table["Component 1"].tolist() == pytest.approx(
        result.solution().scores[:, 0], abs=1e-4, nan_ok=True
    )
    assert result.finding in present(book, result).text()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["k"] == 2
