import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

import core
from components.clustering import gmm as charts
from components.clustering.view import View
from core.clustering.exploration import Exploration
from core.gradebook.frames import from_frame

MODELS = {"spherical": "VII", "diag": "VVI", "tied": "EEE", "full": "VVV"}


def fitted(scores, **options):
    return core.analyse(scores, "gmm", **{"checks": False, "guards": False, "scale": "none"} | options)


def mclust(reference, name):
    answers = json.loads((reference / "mixtures" / f"gmm_{name}.json").read_text())
    if name == "faithful":
        return answers, pd.read_csv(reference / "data" / "faithful.csv")
    marks = pd.read_csv(reference / "data" / "holzinger_swineford.csv").filter(regex="^x")
    return answers, (marks - marks.mean()) / marks.std()


def tilted(students=240, items=5, k=2, blanks=0.0, apart=1.5):
    generator = np.random.default_rng(0)
    truth = np.arange(students) % k
    mixing = np.eye(items) + generator.normal(0, 0.3, (k, items, items))
    scores = np.einsum("si,sij->sj", generator.normal(size=(students, items)), mixing[truth])
    scores = (scores + generator.normal(0, apart, (k, items))[truth]) * np.linspace(1, 3, items) + 50
    scores[:, 2:][generator.random((students, items - 2)) < blanks] = np.nan
    return scores, truth


def covariances(solution):
    parts = solution.by_cluster
    return (
        parts["covariances"]
        if "covariances" in parts
        else np.array([np.diag(d**2) for d in parts["deviations"]])
    )


def naive_step(scores, weights, means, spreads):
    """The log likelihood, the memberships, and the means and scatters after one more step of EM."""
    logs, filled = np.empty((len(scores), len(weights))), np.empty((len(weights), *scores.shape))
    unknown = np.zeros((*filled.shape, scores.shape[1]))
    for cluster, (mean, spread) in enumerate(zip(means, spreads, strict=True)):
        for student, row in enumerate(scores):
            has, lacks = ~np.isnan(row), np.isnan(row)
            logs[student, cluster] = multivariate_normal.logpdf(row[has], mean[has], spread[has][:, has])
            slopes = spread[lacks][:, has] @ np.linalg.inv(spread[has][:, has])
            filled[cluster, student] = row
            filled[cluster, student, lacks] = mean[lacks] + slopes @ (row - mean)[has]
            unknown[cluster, student][np.ix_(lacks, lacks)] = (
                spread[lacks][:, lacks] - slopes @ spread[has][:, lacks]
            )
    logs += np.log(weights)
    shares = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    centres = np.einsum("sc,csi->ci", shares, filled) / shares.sum(axis=0)[:, None]
    gaps = filled - centres[:, None]
    scatters = np.einsum("sc,csij->cij", shares, gaps[..., None] * gaps[:, :, None] + unknown)
    return logsumexp(logs, axis=1).sum(), shares, centres, scatters


@pytest.mark.parametrize("name", ["faithful", "holzinger"])
@pytest.mark.parametrize("shape", MODELS)
def test_agrees_with_mclust(reference, name, shape):
    answers, marks = mclust(reference, name)
    theirs = [fit for fit in answers["fits"] if fit["model"] == MODELS[shape]]
    solutions = fitted(marks, k="1..6", covariance=shape, restarts=30).solutions
    assert [each.facts["parameters"] for each in solutions] == [fit["n_parameters"] for fit in theirs]
    assert solutions[0].log_likelihood == pytest.approx(theirs[0]["loglik_best"], abs=0.001)
    assert solutions[1].log_likelihood == pytest.approx(theirs[1]["loglik_best"], abs=0.01)
    assert solutions[1].bic == pytest.approx(theirs[1]["bic_best"], abs=0.02)
    for solution, fit in zip(solutions[2:], theirs[2:], strict=True):
        assert solution.log_likelihood >= fit["loglik_default"] - 1

    noise = next(fit for fit in answers["noise"]["fits"] if (fit["model"], fit["k"]) == (MODELS[shape], 1))
    solution = fitted(marks, k=1, covariance=shape, outliers=True).solution()
    assert solution.log_likelihood == pytest.approx(noise["loglik"], abs=0.05)
    assert solution.facts["parameters"] == noise["n_parameters"]
    assert solution.facts["outliers"] == noise["n_assigned_to_noise"]


def test_old_faithful_has_two_groups_and_the_outliers_of_mclust(reference):
    answers, marks = mclust(reference, "faithful")
    result = core.analyse(marks, "gmm")
    assert (result.k, result.verdict.headline) == (2, "This class has 2 distinct groups.")
    labels = fitted(marks, k=2, covariance="full", outliers=True).solution().labels
    assert (np.flatnonzero(labels < 0) + 1).tolist() == answers["noise"]["vvv_k_2"]["noise_rows_from_1"]


@pytest.mark.parametrize(
    ("shape", "k", "blanks"), [*((shape, 2, 0.35) for shape in MODELS), ("tied", 2, 0), ("tied", 9, 0.3)]
)
def test_the_fit_is_a_fixed_point_of_a_naive_em_that_integrates_blanks_out(shape, k, blanks):
    scores, _ = tilted(180, k=k, blanks=blanks, apart=1.5 if k == 2 else 6)
    solution = fitted(scores, k=k, covariance=shape).solution()
    parts, spreads = solution.by_cluster, covariances(solution)
    likelihood, shares, centres, scatters = naive_step(scores, parts["weights"], parts["means"], spreads)
    assert solution.log_likelihood == pytest.approx(likelihood, abs=0.01)
    assert solution.memberships == pytest.approx(shares, abs=1e-3)
    assert parts["means"] == pytest.approx(centres, abs=0.02)
    own, eye = scatters / shares.sum(axis=0)[:, None, None], np.eye(scores.shape[1])
    expected = {
        "spherical": own.diagonal(axis1=1, axis2=2).mean(axis=1)[:, None, None] * eye,
        "diag": own * eye,
        "tied": (scatters.sum(axis=0) / len(scores))[None].repeat(k, axis=0),
        "full": own,
    }
    assert spreads == pytest.approx(expected[shape], abs=0.05)


def test_bic_finds_the_shape_and_lists_the_others():
    scores, truth = tilted(600, k=3, apart=3)
    result = fitted(scores, k="1..5")
    facts = result.solution().facts
    assert (result.k, facts["covariance"], list(facts["shapes"])) == (3, "full", list(MODELS))
    assert result.solution().bic == pytest.approx(min(shape["bic"] for shape in facts["shapes"].values()))
    assert adjusted_rand_score(truth, result.solution().labels) > 0.95


def test_a_large_class_is_finished_on_everyone():
    scores, truth = tilted(4_500, items=50, k=3, blanks=0.02, apart=3)
    solution = fitted(scores, k=3, covariance="diag", restarts=3).solution()
    assert adjusted_rand_score(truth, solution.labels) == 1
    means = [np.nanmean(scores[solution.labels == cluster], axis=0) for cluster in range(3)]
    assert solution.by_cluster["means"] == pytest.approx(np.array(means), abs=1e-3)


@pytest.mark.parametrize("shape", MODELS)
def test_whole_marks_and_a_repeated_item_do_not_collapse_a_cluster(shape):
    scores = np.minimum(np.random.default_rng(0).normal(9.5, 1.5, (120, 3)).round(), 10)
    result = fitted(np.column_stack([scores, scores[:, 0]]), k="1..4", covariance=shape)
    for solution in result.solutions:
        assert solution.by_cluster["deviations"].min() >= 0.999 / np.sqrt(2 * np.pi)
        assert solution.log_likelihood is None or solution.log_likelihood < 0


def test_only_shapes_that_the_class_can_bear_are_fitted():
    scores, _ = tilted(24, items=10)
    assert [list(each.facts["shapes"]) for each in fitted(scores, k=[2, 4]).solutions] == [
        ["spherical", "diag"],
        ["spherical"],
    ]
    result = fitted(scores, covariance="full")
    assert result.solutions[-1].k == 2
    assert "k stops at 2" in result.cautions[0]
    with pytest.raises(core.InputError, match="24 students are too few for 3 clusters"):
        fitted(scores, covariance="full", k=3)


def test_a_cluster_too_small_to_measure_gets_no_likelihood():
    result = fitted(tilted(5)[0], k=[1, 3])
    assert [solution.bic is None for solution in result.solutions] == [False, True]
    assert "At k = 3, some cluster has too few students" in result.cautions[0]


def test_outliers_are_left_out_and_charted():
    generator = np.random.default_rng(0)
    truth = np.arange(93) % 3
    scores = 40 + 12 * np.eye(4)[truth] + generator.normal(0, 1.5, (93, 4))
    scores[:3], truth[:3] = [[5, 90, 10, 80], [95, 10, 85, 20], [10, 5, 95, 90]], -1
    book = from_frame(scores)
    result = core.analyse(book, "gmm", k=3, outliers=True)
    assert np.flatnonzero(result.solution().labels < 0).tolist() == [0, 1, 2]
    assert adjusted_rand_score(truth, result.solution().labels) == 1
    exploration = Exploration(book, result)
    view = View(exploration, book, exploration.default_names)
    assert sorted(row[0] for row in charts.outlier_chart(view).body) == ["1", "2", "3"]
    assert len(charts.sheets(view)["Centres and spreads"]) == 7


def test_the_outer_ring_holds_nine_students_in_ten():
    book = from_frame(tilted(1_000, apart=3)[0])
    exploration = Exploration(book, core.analyse(book, "gmm", k=2, covariance="full", checks=False))
    traces = charts.ellipse_chart(View(exploration, book, exploration.default_names)).figure["data"]
    ring, points = (np.column_stack([traces[at]["x"], traces[at]["y"]]) for at in (1, 4))
    sides, towards = np.diff(ring, axis=0), points[:, None] - ring[:-1]
    turns = sides[:, 0] * towards[..., 1] - sides[:, 1] * towards[..., 0]
    assert ((turns > 0).all(axis=1) | (turns < 0).all(axis=1)).mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(("apart", "blanks"), [(8, 0), (8, 0.01), (0, 0)])
def test_the_verdict_sees_long_thin_groups_side_by_side(apart, blanks):
    generator = np.random.default_rng(3)
    truth = np.repeat([0, 1], [90, 60])
    cloud = generator.normal(size=(150, 4)) * [12, 1, 1, 1] + np.outer(truth, [0, apart, 0, 0])
    marks = 50 + cloud @ np.array([[1, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
    marks[generator.random(marks.shape) < blanks] = np.nan
    result = core.analyse(marks, "gmm")
    assert result.distinct_groups == bool(apart)
    if apart:
        assert adjusted_rand_score(truth, result.solution().labels) > 0.95


def test_the_verdict_counts_three_long_groups_among_many_items():
    generator, truth = np.random.default_rng(3), np.arange(150) % 3
    cloud = generator.normal(size=(150, 10)) * [12, *[1] * 9] + np.outer(truth, 8 * np.eye(10)[1])
    result = core.analyse(50 + cloud @ np.linalg.qr(generator.normal(size=(10, 10)))[0], "gmm")
    assert result.verdict.headline == "This class has 3 distinct groups."
    assert adjusted_rand_score(truth, result.solution().labels) > 0.95
