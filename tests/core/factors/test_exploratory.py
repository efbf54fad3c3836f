import json

import numba
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from cohortlens.report.presenting import present
from components.factors import exploratory, review
from components.factors.curves import r_squared_chart, scree_chart
from core.factors.exploratory.result import Factoring
from core.factors.exploratory.scores import factor_scores, student_scores
from core.gradebook.frames import from_frame


def simulated(students, items, factors, between=0.3, seed=0):
    """Item j belongs to factor j mod `factors`."""
    generator = np.random.default_rng(seed)
    marks = 0.65 * generator.normal(size=(students, items))
    if factors:
        skills = between**0.5 * generator.normal(size=(students, 1)) + (
            1 - between
        ) ** 0.5 * generator.normal(size=(students, factors))
        marks += 0.75 * skills[:, np.arange(items) % factors]
    return pd.DataFrame((50 + 10 * marks).round(), columns=[f"Q{item}" for item in range(items)])


def show_everything(book, result):
    json.dumps(result.to_dict(), allow_nan=False)
    report = present(book, result)
    assert result.headline in report.text()
    assert report.file("xlsx").startswith(b"PK")
    for solution in result.solutions:
        shown = exploratory.Shown(result, solution, solution.names)
        assert np.isfinite(solution.weights).all()
        assert solution.communalities.max() <= 1 + 1e-9
        cards = [
            part(shown)
            for part in (
                exploratory.answer,
                exploratory.factors_card,
                exploratory.loadings_card,
                exploratory.scales_card,
            )
        ]
        assert "nan" not in str(cards).split()
    assert scree_chart(result, result.k).body and r_squared_chart(result, result.k).body
    assert review.look_again_card(result.review)


def test_planted_factors_become_scales():
    marks = simulated(300, 12, 3)
    marks["Q0"] = 100 - marks["Q0"]
    marks["Stray"] = simulated(300, 1, 0, seed=1)["Q0"]
    found = core.analyse(marks, "factors").to_dict()
    assert (found["k"], found["verdict"]["kind"], found["correlation"]) == (3, "several", "pearson")
    assert {frozenset(scale["items"]) for scale in found["scales"]} == {
        frozenset(marks.columns[first:12:3]) for first in range(3)
    }
    assert [step["dropped"] for step in found["steps"]] == ["Stray"]
    assert [item for scale in found["scales"] for item in scale["reversed"]] == ["Q0"]
    assert {flag["name"] for flag in found["look_again"]} == {"Q0", "Stray"}
    for scale in found["scales"]:
        parts = marks[scale["items"]] * [-1 if item == "Q0" else 1 for item in scale["items"]]
        assert scale["alpha"] == pytest.approx(4 / 3 * (1 - parts.var().sum() / parts.sum(axis=1).var()))
    assert max(found["curve"], key=lambda point: point["cross_validated_r_squared"])["k"] == 3


@pytest.mark.parametrize(
    ("students", "factors", "kind"), [(200, 0, "chance"), (25, 1, "general"), (8, 1, "too_few")]
)
def test_the_verdict_without_several_factors(students, factors, kind):
    result = core.analyse(simulated(students, 10, factors), "factors")
    assert (result.verdict.kind, result.k) == (kind, 1)


def test_topics_beneath_a_general_factor_are_found_and_named():
    marks = simulated(150, 12, 3, between=0.65)
    marks.columns = [f"{topic} {number}" for number in range(4) for topic in ("Algebra", "Shapes", "Data")]
    result = core.analyse(marks, "factors")
    assert result.verdict.parallel < result.k == 3
    assert result.headline == "The items measure mostly one thing, with 3 closely related parts"
    assert set(result.solution().names) == {"Algebra", "Shapes", "Data"}


def test_easy_and_hard_items_make_no_factor_of_difficulty():
    right = (simulated(600, 12, 1) > np.repeat([39, 61], 6)) * 2.5
    result = core.analyse(right, "factors")
    assert (result.correlation, result.verdict.kind) == ("tetrachoric", "general")
    assert core.analyse(right, "factors", correlation="pearson").verdict.parallel == 2


def test_ratings_are_known_by_their_values():
    ratings = (simulated(80, 6, 1) // 10).clip(3, 7)
    assert core.analyse(ratings, "factors", k=1, checks=False).correlation == "polychoric"


@pytest.mark.parametrize("extraction", ["paf", "ml", "pca"])
@pytest.mark.parametrize("students", [27, 120])
def test_a_real_class(students, extraction):
    marks = simulated(students, 25, 2).assign(Easy=10.0)
    marks.iloc[::5, 3] = marks.iloc[1::9, 7] = np.nan
    marks = marks.assign(Total=marks.sum(axis=1), Copy=marks["Q1"])
    book = from_frame(marks)
    result = core.analyse(book, "factors", extraction=extraction, k=range(1, 5))
    reasons = {entry.key: entry.reason for entry in result.set_aside}
    assert reasons.keys() == {"Easy", "Total", "Copy"}
    assert "total" in reasons["Total"] and "“Q1”" in reasons["Copy"]
    assert result.k == 2
    assert any("too small" in caution for caution in result.cautions) == (students == 27)
    assert np.isfinite(result.scores).all()
    show_everything(book, result)


def test_what_a_singular_matrix_leaves_undefined_is_explained():
    wide = core.analyse(simulated(27, 28, 2), "factors", extraction="ml")
    assert (wide.kmo, wide.bartlett, wide.extraction) == (None, None, "paf")
    assert "fewer than 27 items" in " ".join(wide.cautions)
    marks = simulated(80, 6, 1)
    kept = core.analyse(marks.assign(Sum=marks["Q1"] + 2 * marks["Q4"]), "factors", put_back=["Sum"])
    assert kept.kmo is None
    assert (
        "“Sum” distorts the result, so leave it out. It is a total or average of “Q1” and “Q4”."
        in kept.cautions
    )


def test_sections_with_different_items_make_no_factors_of_their_own():
    marks = simulated(200, 12, 1)
    marks.iloc[:100, :4] = marks.iloc[100:, 8:] = np.nan
    result = core.analyse(marks, "factors")
    assert result.verdict.kind == "general"
    assert "16 pairs" in " ".join(result.cautions)


@pytest.mark.parametrize("extraction", ["paf", "pca"])
def test_scores_follow_the_equations_and_survive_storage(extraction):
    marks = simulated(120, 9, 3)
    marks.iloc[0] = marks.iloc[1, 0] = np.nan
    result = Factoring.unpack(*core.analyse(marks, "factors", extraction=extraction).pack())
    for k in (2, 3):
        constants, slopes = result.equations(result.solution(k))
        scores = student_scores(from_frame(marks), result, k)
        assert np.isnan(scores[0]).all() and np.isfinite(scores[1:]).all()
        assert_allclose(scores[2:], constants + marks[2:] @ slopes, atol=1e-9)


def test_scores_for_a_clustering_are_those_of_the_analysis():
    marks = simulated(120, 9, 3)
    marks.iloc[::7, 2] = np.nan
    standard = ((marks - marks.mean()) / marks.std()).to_numpy()
    assert_allclose(factor_scores(standard), core.analyse(marks, "factors").scores, atol=1e-6)
    assert factor_scores(standard, 2).shape == (120, 2)


def test_the_thread_count_changes_nothing(monkeypatch):
    ratings, found = simulated(60, 10, 2) // 12, []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        found.append(core.analyse(ratings, "factors").to_dict())
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((30, 2), {}, "at least 3 items"),
        ((2, 6), {}, "3 students"),
        ((50, 6), {"k": 4}, "at most 3 factors"),
        ((5, 501), {}, "up to 500 items"),
    ],
)
def test_what_cannot_be_fitted_is_refused(shape, options, words):
    with pytest.raises(core.InputError, match=words):
        core.analyse(simulated(*shape, 1), "factors", **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(24))
def test_odd_classes(seed):
    generator = np.random.default_rng(seed)
    marks = (
        simulated(generator.integers(4, 14), generator.integers(5, 15), seed % 3, seed=seed)
        // [1, 12, 50][seed // 3 % 3]
    )
    book = from_frame(marks.mask(generator.random(marks.shape) < 0.3 * (seed % 2)).assign(Copy=marks["Q0"]))
    options = {
        "extraction": generator.choice(["paf", "ml", "pca"]),
        "rotation": generator.choice(["oblimin", "promax", "varimax"]),
    }
    show_everything(book, core.analyse(book, "factors", **options))


@pytest.mark.filterwarnings("error")
def test_every_sample_can_be_shown(samples):
    for name in json.loads((samples / "expected.json").read_text()):
        book = core.read_gradebook(samples / name)
        show_everything(book, core.analyse(book, "factors", k=range(1, 4)))


def test_a_factor_that_takes_all_of_one_item_is_not_counted(reference):
    result = core.analyse(pd.read_csv(reference / "data" / "fraction_subtraction.csv"), "factors", k="1..4")
    assert (result.k, result.cautions) == (3, ())
    assert result.solution(4).heywood == ("item04",)
    for solution in result.solutions:  # with nothing dropped, the scales are those of the loading table
        for scale in () if solution.steps else solution.scales:
            rows = [result.item_keys.index(key) for key in scale.items]
            assert scale.loadings == pytest.approx(solution.loadings[rows, scale.factor], abs=1e-3)


def test_a_factor_that_an_exam_version_makes_is_doubted():
    marks = simulated(300, 12, 1).assign(Version=["A", "B"] * 150)
    marks.iloc[::2, :3] -= 16
    result = core.analyse(marks, "factors", k="1..2")
    assert result.k == 2 and "only because their marks differ by “Version”" in result.cautions[0]
    assert result.cautions_for(result.solution(1)) == ()
