import numpy as np
import pandas as pd
import pytest

import core

GENERATOR = np.random.default_rng(0)
MARKS = GENERATOR.integers(0, 11, (40, 6)).astype(float)
WORDS = pd.DataFrame(GENERATOR.choice(["a", "b", "c"], (40, 4)))


@pytest.mark.parametrize(
    ("table", "method", "because"),
    [
        (MARKS, "kmeans", "marks on a scale"),
        (pd.DataFrame(MARKS).assign(Gender=["f", "m"] * 20), "kmeans", "marks on a scale"),
        (np.where(MARKS == 3, np.nan, MARKS > 4), "lca", "two outcomes"),
        ((MARKS > 4) * 2.0, "lca", "two outcomes"),
        (WORDS, "lca", "categories"),
    ],
)
def test_gives_the_fitting_methods_own_result_and_says_why(table, method, because):
    found, own = (core.analyse(table, name, k="2..4", checks=False).to_dict() for name in ("auto", method))
    assert (found["method"], found["recipe"]["method"]) == (method, "auto")
    assert because in found["reason"]
    assert (found["labels"], found["curve"]) == (own["labels"], own["curve"])


def test_marks_with_a_category_item_never_bring_in_attributes(tmp_path):
    table = pd.DataFrame(MARKS).add_prefix("Quiz ").assign(Task=[1, 2, 3, 4] * 10, Gender=["f", "m"] * 20)
    table.rename(index=lambda row: f"Pupil {row}").to_csv(tmp_path / "marks.csv", index_label="Student")
    book = core.read_gradebook(tmp_path / "marks.csv", kinds={"task": "categories"})
    result = core.analyse(book, "auto", k=2, checks=False)
    assert (result.method, result.cautions) == ("kprototypes", ())
    assert "task" in result.item_keys


@pytest.mark.parametrize("method", ["auto", "gmm", "hierarchical"])
def test_factor_scores_can_stand_in_for_the_marks(method):
    generator, truth = np.random.default_rng(1), np.arange(120) % 3
    skills = np.array([[2, 2], [2, -2], [-3, 0]])[truth] + generator.normal(0, 0.3, (120, 2))
    marks = 50 + 5 * (skills.repeat(5, axis=1) + generator.normal(size=(120, 10)))
    marks[::7, 3] = np.nan
    found = core.analyse(marks, method, factors=2, k=3).to_dict()
    assert (found["item_keys"], found["distinct_groups"]) == (["Factor 1", "Factor 2"], True)
    assert found["labels"] == truth.tolist()


@pytest.mark.parametrize("blanks", [0, 0.1])
def test_codes_in_no_order_go_to_latent_classes_and_ratings_do_not(blanks):
    generator, truth = np.random.default_rng(2), np.arange(240) % 4
    usual = generator.integers(1, 6, (4, 8))[truth]
    codes = np.where(generator.random(usual.shape) < 0.7, usual, generator.integers(1, 6, usual.shape))
    ratings = (3 + generator.normal(size=(240, 1)) + generator.normal(size=usual.shape)).round().clip(1, 5)
    noise, blank = generator.integers(1, 6, usual.shape), generator.random(usual.shape) < blanks
    tables = (np.where(blank, np.nan, table) for table in (codes, ratings, noise))
    picks = [core.analyse(table, "auto", k=4, checks=False).method for table in tables]
    assert picks == ["lca", "kmeans", "kmeans"]


def test_marks_out_of_a_maximum_are_never_codes(tmp_path):
    marks = np.array([(2, 4, 6), (6, 2, 4), (4, 6, 2)] * 40) + np.random.default_rng(0).integers(
        0, 2, (120, 3)
    )
    pd.DataFrame(marks, columns=["A /7", "B /7", "C /7"]).to_csv(file := tmp_path / "marks.csv", index=False)
    assert core.analyse(core.read_gradebook(file), "auto", k=3, checks=False).method == "kmeans"
