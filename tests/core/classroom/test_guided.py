import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import core
from components.compare.guided import picture_chart
from core.classroom.guided.newton import SoftVI
from core.classroom.guided.pictures import pictures


def hidden_split(students=120, labels=2, seed=0):
    """Eight items follow a strong split, and each label is higher on one of the others."""
    generator = np.random.default_rng(seed)
    truth, marks = generator.permutation(np.arange(students) % labels), generator.normal(size=(students, 12))
    marks[:, 4:] += 6 * generator.integers(0, 2, (students, 1))
    marks[np.arange(students), truth] += 4
    return pd.DataFrame(marks, columns=[f"Q{item}" for item in range(12)]), truth


def bits(a, b):
    return (mutual_info_score(a, a) + mutual_info_score(b, b) - 2 * mutual_info_score(a, b)) / np.log(2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("labels", "known"), [(2, 120), (2, 30), (3, 120), (4, 60)])
def test_finds_labels_that_a_stronger_split_hides(labels, known, seed):
    table, truth = hidden_split(labels=labels, seed=seed)
    given = [*truth[:known], *[None] * (120 - known)]
    plain = core.analyse(table, "kmeans", k=labels, checks=False).solution().labels
    found = core.analyse(table, "guided", labels=given, checks=False).to_dict()
    assert adjusted_rand_score(truth, plain) < 0.4
    assert adjusted_rand_score(truth, found["labels"]) >= 0.8
    assert (found["k"], found["helped"], found["cautions"]) == (labels, True, [])
    assert found["vi_before"] == pytest.approx(bits(truth[:known], plain[:known]))
    assert found["vi_after"] == pytest.approx(bits(truth[:known], found["labels"][:known]), abs=1e-9)
    assert found["vi_held_out"] < found["vi_before"] / 2
    assert found["vi_trace"] == sorted(found["vi_trace"], reverse=True)
    assert (found["vi_trace"][0], found["vi_trace"][-1]) == pytest.approx(
        (found["vi_before"], found["vi_after"])
    )
    assert sum(found["weights"][:labels]) > 0.6


@pytest.mark.parametrize("seed", range(6))
def test_random_labels_are_fitted_but_show_no_held_out_gain_and_no_groups(seed):
    generator = np.random.default_rng(seed)
    marks = generator.normal(size=(60, 1)) + generator.normal(size=(60, 40))
    result = core.analyse(marks, "guided", labels=generator.integers(0, 2, 60), checks=seed < 2)
    assert result.vi_after < result.vi_before - 0.5
    assert result.vi_held_out > result.vi_before - 0.2
    assert (result.outcome, bool(result.distinct_groups)) == ("no_gain", False)
    assert "did not help" in result.cautions[0]


def test_the_verdict_is_that_of_the_marks_as_they_are():
    table, truth = hidden_split()
    guided, plain = core.analyse(table, "guided", labels=truth), core.analyse(table, "kmeans", k=2)
    assert guided.verdict.comparison == plain.verdict.comparison
    assert guided.distinct_groups is plain.distinct_groups is True


def test_newton_has_the_derivatives_of_its_objective_and_steps_downhill():
    generator = np.random.default_rng(0)
    soft = SoftVI(generator.normal(size=(30, 3, 4)), generator.random((30, 3)), np.arange(30) % 2, 0.8)
    stretch = generator.normal(size=(4, 2))
    value, gradient, hessian = soft.derivatives(stretch)
    for cell, nudge in enumerate(1e-5 * np.eye(8).reshape(8, 4, 2)):
        up, down = soft.derivatives(stretch + nudge), soft.derivatives(stretch - nudge)
        assert gradient[cell] == pytest.approx((up[0] - down[0]) / 2e-5, abs=1e-6)
        assert hessian[cell] == pytest.approx((up[1] - down[1]) / 2e-5, abs=1e-6)
    (step,) = soft.steps(stretch, (0.2,))
    assert np.linalg.norm(step) <= 0.2
    assert soft.derivatives(stretch + step)[0] < value


def test_newton_steps_improve_on_the_discriminant_where_marks_are_not_normal():
    tables = np.random.default_rng(0).standard_t(5, size=(6, 200, 8))
    traces = [
        core.analyse(marks, "guided", labels=marks[:, 0] > marks[:, 1], checks=False).vi_trace
        for marks in tables
    ]
    assert sum(trace[-1] for trace in traces) < 0.75 * sum(trace[1] for trace in traces)


def test_labels_come_as_a_list_a_mapping_a_series_or_a_column():
    table, truth = hidden_split(40)
    table.index = [f"S{row}" for row in range(40)]
    partial = pd.Series(truth, table.index).where(np.arange(40) < 30)
    words = partial.map({0: "0", 1: "1"})
    results = [
        core.analyse(data, "guided", labels=labels, checks=False).to_dict()
        for data, labels in (
            (table, partial.tolist()),
            (table, partial[::-1]),
            (table, words.dropna().to_dict()),
            (table.assign(Level=words), "Level"),
            (table.assign(Level=partial), "Level"),
        )
    ]
    for found in results:
        assert found | {"recipe": None} == results[0] | {"recipe": None}
    assert results[1]["recipe"]["options"]["labels"] == words.dropna().to_dict()


def test_blanks_a_wrong_label_and_a_student_without_marks():
    table, truth = hidden_split()
    table.iloc[:, 4:] = table.iloc[:, 4:].mask(np.random.default_rng(0).random((120, 8)) < 0.2)
    table.iloc[3] = np.nan
    given = truth.copy()
    given[7] = 1 - given[7]
    result = core.analyse(table, "guided", labels=given, k="2..4", checks=False)
    found = result.to_dict()
    assert (found["labels"][3], [point["k"] for point in found["curve"]], found["k"]) == (-1, [2, 3, 4], 2)
    assert "7" in found["disagreeing"]
    assert len(found["disagreeing"]) <= 3
    summary, arrays = result.pack()
    assert type(result).unpack(json.loads(json.dumps(summary)), arrays).to_dict() == found
    again = core.analyse(table, "guided", **result.recipe.options).to_dict()
    assert json.loads(json.dumps(again, allow_nan=False)) == found


def test_a_large_class_is_learnt_from_a_sample_that_keeps_its_few_labels():
    table, truth = hidden_split(9000)
    result = core.analyse(table, "guided", labels=dict(enumerate(truth[:60])), checks=False)
    assert result.held_out.tried == 60
    assert adjusted_rand_score(truth, result.solution().labels) > 0.9


def test_says_when_there_is_nothing_to_gain_or_too_little_to_test():
    table, _ = hidden_split()
    result = core.analyse(table, "guided", labels=table["Q11"] + table["Q10"] > 6, checks=False)
    assert (result.outcome, result.vi_before, result.stretch.any()) == ("not_needed", 0, False)
    result = core.analyse(table, "guided", labels={0: "a", 1: "b", 2: "b"}, checks=False)
    assert (result.outcome, result.vi_held_out) == ("too_few", None)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "needs the option “labels”"),
        ([0, 1], "2 labels for 120 students"),
        (["a"] * 120, "two different labels"),
        (range(120), "120 different values"),
        ({"Zoe": "a"}, "“Zoe”, who is not in this class"),
        ("Level", "no column “Level”"),
        (3, "a label for each student"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(hidden_split()[0], "guided", labels=labels)


def test_landing_reliably_with_the_wrong_label_is_no_held_out_gain(samples):
    result = core.analyse(core.read_gradebook(samples / "canvas_gradebook.csv"), "guided", labels="Section")
    assert result.held_out.guided < result.held_out.tried / 2
    tried = result.held_out_labels >= 0
    assert result.vi_held_out > bits(result.given[tried], result.held_out_labels[tried])
    assert result.outcome == "no_gain"


def test_a_pictures_axis_is_named_after_the_item_that_rises_along_it():
    generator = np.random.default_rng(0)
    marks = generator.normal(60, 5, (40, 4))
    marks[20:, 2] += 30
    table = pd.DataFrame(marks.round(), columns=["Quiz", "Test", "Essay", "Talk"])
    book = core.read_gradebook(table.assign(Level=["low"] * 20 + ["high"] * 20).to_csv(index=False).encode())
    result = core.analyse(book, "guided", labels="Level", checks=False)
    drawn = picture_chart(book, result, pictures(book, result), after=True).figure
    middle = {trace["name"]: np.mean(trace["x"]) for trace in drawn["data"] if "name" in trace}
    way = "Higher" if middle["high"] > middle["low"] else "Lower"
    assert drawn["layout"]["xaxis"]["title"]["text"] == f"{way} on Essay →"
