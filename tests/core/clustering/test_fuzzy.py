import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core


def naive_round(marks, centres, exponent):
    squares = np.nansum((marks[:, None] - centres) ** 2, axis=2)
    shares = 1 / ((squares[:, :, None] / squares[:, None, :]) ** (1 / (exponent - 1))).sum(axis=2)
    weights = shares**exponent
    return (
        shares,
        (weights * squares).sum(),
        weights.T @ np.nan_to_num(marks) / (weights.T @ ~np.isnan(marks)),
    )


@pytest.mark.parametrize(("students", "exponent", "blanks"), [(45, 1.5, 0), (70, 2, 0.15), (3500, 1.37, 0.1)])
def test_the_answer_is_a_fixed_point_of_the_textbook_equations(students, exponent, blanks):
    generator = np.random.default_rng(students)
    marks = generator.normal(0, 2, (3, 6))[np.arange(students) % 3] + generator.normal(size=(students, 6))
    marks[:, 2:][generator.random((students, 4)) < blanks] = np.nan
    found = core.analyse(marks, "fuzzy", k=3, exponent=exponent, scale="none", checks=False).to_dict()
    shares, objective, centres = naive_round(marks - np.nanmean(marks, axis=0), found["centres"], exponent)
    np.testing.assert_allclose(found["memberships"], shares, atol=1e-4)
    np.testing.assert_allclose(found["centres"], centres, atol=1e-3)
    assert found["curve"][0]["objective"] == pytest.approx(objective, rel=1e-5)
    assert found["labels"] == shares.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("name", "file", "columns"),
    [
        ("faithful", "faithful", "."),
        ("holzinger", "holzinger_swineford", r"^x\d"),
        ("user_knowledge", "user_knowledge", "STG|SCG|STR|LPR|PEG"),
    ],
)
def test_agrees_with_e1071(reference, name, file, columns):
    answers = json.loads((reference / "mixtures/cmeans.json").read_text())
    table, tolerance = pd.read_csv(reference / f"data/{file}.csv").filter(regex=columns), answers["tolerance"]
    for case in answers[name]:
        options = {"k": case["k"], "exponent": case["m"], "sharpen": False, "restarts": 10}
        found = core.analyse(table, "fuzzy", checks=False, guards=False, **options).to_dict()
        (point,) = found["curve"]
        assert point["objective"] == pytest.approx(case["objective"], rel=tolerance["objective_relative"])
        assert point["collapsed"] or not case["collapsed"]
        if not point["collapsed"]:
            gaps = np.abs(np.array(found["centres"])[:, None] - case["centers"]).max(axis=2)
            assert gaps.min(axis=0).max() < tolerance["centers_absolute"]


def test_uniform_memberships_are_sharpened_or_else_named():
    noise = np.random.default_rng(0).normal(size=(200, 20))
    sharpened = core.analyse(noise, "fuzzy", k=3, exponent=2, checks=False)
    assert sharpened.solution().facts["partition_coefficient"] > 0.36
    assert "it was lowered" in sharpened.cautions[0]
    kept = core.analyse(noise, "fuzzy", k=3, exponent=2, sharpen=False, checks=False)
    assert kept.solution().facts["partition_coefficient"] == pytest.approx(1 / 3, abs=1e-3)
    assert "say nothing" in kept.cautions[0]


@pytest.mark.parametrize("seed", range(6))
def test_the_default_keeps_a_large_group_whole_beside_small_ones(seed):
    truth = np.repeat([0, 1, 2], [56, 16, 8])
    marks = 50 + 4.5 * np.eye(10)[truth] + np.random.default_rng(seed).normal(size=(80, 10))
    labels = core.analyse(marks, "fuzzy", k=3, scale="none", checks=False).solution().labels
    assert adjusted_rand_score(truth, labels) > 0.9
