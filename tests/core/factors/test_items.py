import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import ttest_ind

import core
from cohortlens.report.presenting import present
from components.factors.review import gaps_card, item_chart, items_card, look_again_card
from core.factors.items.result import ItemAnalysis


def quiz(students, items=15, seed=0, ahead=0):
    generator = np.random.default_rng(seed)
    behind = (
        generator.normal(size=(students, 1))
        + np.reshape(ahead, (-1, 1))
        + generator.normal(size=(students, items))
    )
    return pd.DataFrame(
        1.0 * (behind > np.linspace(-1.2, 0.6, items)), columns=[f"Q{item}" for item in range(items)]
    )


def faults(result):
    return {(flag.name, flag.fault) for flag in result.review.flags}


def test_the_figures_are_the_textbook_ones():
    marks = quiz(40).assign(Essay=lambda table: table.sum(axis=1) // 2 + np.resize([1, 2, 3], 40))
    found = ItemAnalysis.unpack(*core.analyse(marks, "items").pack()).to_dict()
    items = pd.DataFrame(found["items"])

    def alpha(table):
        return table.shape[1] / (table.shape[1] - 1) * (1 - table.var().sum() / table.sum(axis=1).var())

    assert items["name"].tolist() == marks.columns.tolist()
    assert found["alpha"] == pytest.approx(alpha(marks))
    assert_allclose(items["difficulty"], marks.mean() / marks.max())
    assert_allclose(
        items["discrimination"], [marks[name].corr(marks.sum(axis=1) - marks[name]) for name in marks]
    )
    assert_allclose(items["alpha_if_dropped"], [alpha(marks.drop(columns=name)) for name in marks])


def test_each_fault_is_named():
    marks = quiz(200)
    marks["Q7"] = 1 - marks["Q7"]
    marks = marks.assign(Coin=np.resize([0.0, 1], 200), Gift=1.0, Nobody=0.0, Copy=marks["Q3"])
    result = core.analyse(marks, "items")
    assert [(flag.name, flag.fault) for flag in result.review.flags] == [
        ("Q7", "backwards"),
        ("Nobody", "hard"),
        ("Coin", "unrelated"),
        ("Copy", "repeats"),
        ("Gift", "same"),
    ]
    gift = result.to_dict()["items"][16]
    assert (gift["name"], gift["difficulty"], gift["discrimination"]) == ("Gift", 1, None)
    assert result.review.consistency.alpha == pytest.approx(
        core.analyse(marks.iloc[:, :16], "items").review.consistency.alpha
    )


def test_a_handful_of_students_clear_no_item():
    marks = np.random.default_rng(0).normal(50, 10, (5, 6))
    assert core.analyse(marks, "items").headline.startswith("Too few students")


def test_sound_quizzes_of_25_students_are_seldom_doubted():
    results = [
        core.analyse(quiz(25, seed=seed).assign(Section=np.resize(["A", "B"], 25)), "items")
        for seed in range(60)
    ]
    assert sum(any(fault in ("backwards", "unrelated") for _, fault in faults(each)) for each in results) <= 6
    assert sum(bool(each.review.gaps) for each in results) <= 6


def test_a_gap_on_one_item_is_told_from_a_section_that_is_ahead():
    second = np.arange(400) % 2
    marks = quiz(400, ahead=0.7 * second).assign(Version=np.where(second, "B", "A"))
    assert [gap.key for gap in core.analyse(marks, "items").review.gaps] == [None]
    marks.loc[second == 1, "Q5"] = quiz(400, ahead=-1.2)["Q5"]
    result = core.analyse(marks, "items")
    gap, overall = result.review.gaps
    assert (gap.key, overall.key) == ("Q5", None)
    assert "Version “B”" in gap.sentence and "below" in gap.sentence
    levels = marks.iloc[:, :15].mean(axis=1)
    assert overall.size == pytest.approx(levels[second == 1].mean() - levels[second == 0].mean())
    assert overall.p == pytest.approx(16 * ttest_ind(levels[second == 1], levels[second == 0]).pvalue)
    assert core.analyse(marks, "items", checks=False).review.gaps == ()


def test_only_sections_and_versions_are_compared_unasked():
    marks = quiz(40).assign(Gender=np.resize(["f", "m"], 40))
    assert core.analyse(marks, "items").review.groups == ()
    assert [group.students for group in core.analyse(marks, "items", by="Gender").review.groups] == [20, 20]
    with pytest.raises(core.InputError, match="Choose from: Gender"):
        core.analyse(marks, "items", by="Section")


def test_items_drawn_from_a_pool_still_discriminate():
    marks = quiz(400, 30)
    pooled = core.analyse(marks.mask(np.random.default_rng(1).random(marks.shape) < 0.6), "items")
    links = [item.discrimination for item in pooled.review.items]
    assert 0.3 < min(links) < max(links) < 0.7
    assert not faults(pooled)


@pytest.mark.filterwarnings("error")
def test_every_sample_can_be_shown(samples):
    for name in json.loads((samples / "expected.json").read_text()):
        book = core.read_gradebook(samples / name)
        result = core.analyse(book, "items")
        json.dumps(result.to_dict(), allow_nan=False)
        report = present(book, result)
        assert result.headline in report.text()
        assert len(report.sheets()["Items"][0].values) == len(item_chart(result.review).body) > 0
        assert items_card(result.review).children and look_again_card(result.review).children
        assert (gaps_card(result.review) is None) == (not result.review.groups)


def test_one_item_of_wide_spread_does_not_make_a_test_sound_inconsistent():
    generator = np.random.default_rng(0)
    marks = pd.DataFrame(50 + generator.normal(size=(60, 1)) + 0.5 * generator.normal(size=(60, 4)))
    even, uneven = (core.analyse(marks / marks.std() * weights, "items") for weights in (1, [1, 1, 1, 10]))
    assert uneven.to_dict()["alpha"] < 0.6
    assert uneven.explanation == even.explanation.replace(
        "(alpha", "when each counts equally (standardised alpha"
    )


def test_marks_on_several_topics_are_judged_within_their_own():
    marks = pd.concat([quiz(500, 6, seed).add_prefix(topic) for seed, topic in enumerate("ABC")], axis=1)
    marks["BQ2"] = 1 - marks["BQ2"]
    result = core.analyse(marks, "items")
    assert faults(result) == {("BQ2", "backwards")}
    assert "more than one thing" in result.explanation
    assert result.to_dict()["scales"] == []


def test_a_survey_has_an_alpha_for_each_scale(reference):
    path = reference / "data" / "bfi.csv"
    book, table = core.read_gradebook(path), pd.read_csv(path)
    result = ItemAnalysis.unpack(*core.analyse(book, "items").pack())
    review, worded_in_reverse = result.review, ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]
    assert not review.flags and not core.analyse(book, "factors").review.flags
    assert review.names(review.reversed) == worded_in_reverse
    table[worded_in_reverse] = 7 - table[worded_in_reverse]
    for trait, scale in zip("ACENO", result.to_dict()["scales"], strict=True):
        names = [f"{trait}{number}" for number in range(1, 6)]
        covariances = table[names].cov().to_numpy()
        assert review.names(scale["items"]) == names
        assert scale["alpha"] == pytest.approx(5 / 4 * (1 - covariances.trace() / covariances.sum()))
        assert f"alpha {scale['alpha']:.2f}" in present(book, result).text()
    assert f"alpha {review.consistency.alpha:.2f}" not in present(book, result).text()
    assert min(item.discrimination for item in review.items) > 0.2


def test_a_rating_that_is_worded_in_reverse_is_turned_round(samples):
    book = core.read_gradebook(samples / "survey_likert.csv")
    result = core.analyse(book, "items")
    (scale,) = result.review.scales
    assert result.review.names(scale.reversed) == ["Maths makes me nervous"]
    assert "“Maths makes me nervous” seems to be worded in reverse" in result.explanation
    assert not faults(result)
    assert scale.consistency.alpha > 0.85 > result.to_dict()["alpha"]
    # Nobody gave the top rating on one of them.
    assert {item.out_of for item in result.review.items} == {5}


def test_a_rating_that_belongs_to_no_scale_is_still_listed(tmp_path):
    generator = np.random.default_rng(0)
    traits = generator.normal(size=(400, 2)).repeat(5, axis=1) * np.resize([1, 1, 1, -1, -1], 10)
    ratings = (3 + np.c_[traits, np.zeros(400)] + 0.8 * generator.normal(size=(400, 11))).round().clip(1, 5)
    pd.DataFrame(ratings, columns=[*"ABCDEFGHIJ", "Stray"]).to_csv(tmp_path / "survey.csv", index_label="id")
    result = core.analyse(core.read_gradebook(tmp_path / "survey.csv"), "items")
    assert len(result.review.scales) == 2
    assert result.review.names(result.review.reversed) == [*"DEIJ"]
    assert faults(result) == {("Stray", "unrelated")}
