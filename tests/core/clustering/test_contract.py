"""What every clustering method must do."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core
from core.registry import CLUSTERINGS

pytestmark = pytest.mark.parametrize(
    "method", [method.name for method in CLUSTERINGS if method.name != "sequences"]
)


def planted(students=60, items=8):
    generator = np.random.default_rng(0)
    truth = np.arange(students) % 3
    centres = np.array([[80] * items, [70, 40] * (items // 2), [30, 55] * (items // 2)])
    return centres[truth] + generator.normal(0, 4, (students, items)), truth


def test_finds_planted_groups_and_numbers_them_from_the_highest(method):
    scores, truth = planted()
    found = core.analyse(pd.DataFrame(scores), method, k=range(1, 7)).to_dict()
    assert (found["k"], found["distinct_groups"], found["stability"]) == (3, True, [1, 1, 1])
    assert found["labels"] == truth.tolist()
    assert [point["k"] for point in found["curve"]] == [1, 2, 3, 4, 5, 6]


def test_blanks_are_neither_dropped_nor_zero(method):
    scores, truth = planted()
    scores[np.random.default_rng(1).random(scores.shape) < 0.2] = np.nan
    assert core.analyse(scores, method, k=3).to_dict()["labels"] == truth.tolist()


def test_the_same_seed_gives_the_same_plain_json(method):
    scores = np.random.default_rng(0).normal(size=(40, 5))
    first, second = (core.analyse(scores, method, seed=7).to_dict() for _ in range(2))
    assert json.loads(json.dumps(first, allow_nan=False)) == second


def test_a_result_survives_being_packed(method):
    result = core.analyse(planted()[0], method)
    summary, arrays = result.pack()
    assert type(result).unpack(json.loads(json.dumps(summary)), arrays).to_dict() == result.to_dict()


def test_a_recipe_gives_its_result_again(method):
    scores = planted()[0]
    result = core.analyse(scores, method, k="2..5", seed=3, scale="none")
    assert core.analyse(scores, result.recipe.method, **result.recipe.options).to_dict() == result.to_dict()


def test_more_items_than_students(method):
    scores, truth = planted(students=12, items=40)
    assert adjusted_rand_score(truth, core.analyse(scores, method, k=3).solution().labels) == 1


def test_a_constant_item_and_a_student_without_marks_are_set_aside(method):
    scores, truth = planted()
    scores[:, 0], scores[5] = 10, np.nan
    truth[5] = -1
    result = core.analyse(scores, method, k=3)
    assert result.to_dict()["labels"] == truth.tolist()
    assert sorted(entry.what for entry in result.set_aside) == ["item", "student"]


def test_identical_rows_stay_together_and_bound_k(method):
    scores = np.repeat([[9.0, 8], [5, 6], [1, 2]], 5, axis=0)
    result = core.analyse(scores, method, k=range(1, 7), checks=False)
    assert result.to_dict()["labels"] == [0] * 5 + [1] * 5 + [2] * 5
    assert [solution.k for solution in result.solutions] == [1, 2, 3]
    assert "k stops at 3" in result.cautions[-1]
    with pytest.raises(core.InputError, match=r"only 3 students.*k below 4"):
        core.analyse(scores, method, k=4)


@pytest.mark.parametrize("students", [2, 5])
def test_a_handful_of_students(method, students):
    found = core.analyse(planted(students=students)[0], method).to_dict()
    assert sorted(set(found["labels"])) == list(range(found["k"]))
    json.dumps(found, allow_nan=False)


def test_one_student_is_refused(method):
    with pytest.raises(core.InputError, match="only one student"):
        core.analyse(planted(students=1)[0], method)


def test_without_checks_there_is_no_verdict_and_no_silhouette(method):
    found = core.analyse(planted()[0], method, checks=False).to_dict()
    assert found["distinct_groups"] is found["verdict"] is None
    assert {point["silhouette"] for point in found["curve"]} == {None}


def test_progress_rises_publishes_the_clusters_and_can_cancel(method):
    updates = []
    core.analyse(planted()[0], method, k=3, progress=updates.append)
    assert [update.fraction for update in updates] == sorted(update.fraction for update in updates)
    assert next(update.partial for update in updates if update.partial).k == 3

    def cancel(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        core.analyse(planted()[0], method, progress=cancel)
