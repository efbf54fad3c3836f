import json
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.simulated_logs import LOGS_WITH_GROUPS, LOGS_WITHOUT_GROUPS, as_log, simulate_log, walk
from components.clustering.sequences import sheets, transition_chart
from components.clustering.view import View
from core.clustering.exploration import Exploration
from core.examples import EXAMPLES


def clustered(book, **options):
    return core.analyse(book, "sequences", **options)


def forwards_or_backwards(students, activities, length):
    """Each student goes round the course, in one direction or the other, and sometimes strays."""
    random, truth = np.random.default_rng(0), np.arange(students) % 2
    moves = np.where(random.random((students, length)) < 0.85, 1, -1) * (1 - 2 * truth[:, None])
    return (random.integers(activities, size=(students, 1)) + moves.cumsum(axis=1)) % activities, truth


def test_the_example_has_three_orders_and_a_diagram_for_each(tmp_path):
    (tmp_path / "log.csv").write_bytes(EXAMPLES["log"].make())
    book = core.read_gradebook(tmp_path / "log.csv")
    result = core.analyse(book, "auto")
    assert (result.method, result.distinct_groups) == ("sequences", True)
    assert sorted(result.solution().sizes) == [12, 16, 20]
    exploration = Exploration(book, result)
    view = View(exploration, book, exploration.default_names)
    rounds = {tuple(row[:2]) for row in transition_chart(view, result.solution().sizes.index(20)).body[:5]}
    assert rounds == set(pairwise(["Video", "Reading", "Practice", "Quiz", "Forum", "Video"]))
    assert "→" in exploration.profiles.descriptions[0]
    assert len(sheets(view)["Transitions"][0].values) == 25

    summary, arrays = result.pack()
    assert type(result).unpack(json.loads(json.dumps(summary)), arrays).to_dict() == result.to_dict()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == core.analyse(book, "auto").to_dict()


def test_likelihood_and_memberships_agree_with_a_naive_twin():
    random = np.random.default_rng(0)
    paths = walk(random, random.dirichlet([2] * 4, (2, 4))[np.arange(70) % 2], random.integers(5, 30, 70))
    one, two = clustered(as_log(paths), k=[1, 2], checks=False).solutions
    starts, chains, weights = (two.by_cluster[name] for name in ("starts", "transitions", "weights"))
    logs = np.log(
        [weights * starts[:, path[0]] * chains[:, path[:-1], path[1:]].prod(axis=1) for path in paths]
    )
    assert two.log_likelihood == pytest.approx(logsumexp(logs, axis=1).sum(), abs=0.01)
    assert two.memberships == pytest.approx(np.exp(logs - logsumexp(logs, axis=1, keepdims=True)), abs=1e-3)
    assert two.bic == pytest.approx(31 * np.log(70) - 2 * two.log_likelihood)
    steps = np.zeros((4, 4))
    for path in paths:
        np.add.at(steps, (path[:-1], path[1:]), 1)
    assert one.by_cluster["transitions"][0] == pytest.approx(
        steps / steps.sum(axis=1, keepdims=True), abs=1e-5
    )


def test_groups_with_exactly_the_same_counts_are_found():
    random, truth = np.random.default_rng(0), np.arange(30) % 2
    paths = np.array([[0, 1, 2, 3] * 10, [3, 2, 1, 0] * 10])[truth]
    for path in paths:
        swapped = random.choice(40, 6, replace=False)
        path[swapped] = path[swapped[::-1]]
    book = as_log(paths)
    assert (book.scores == 10).all()
    result = clustered(book)
    assert (result.k, result.distinct_groups, result.set_aside) == (2, True, ())
    assert adjusted_rand_score(truth, result.solution().labels) == 1
    assert result.solution().stability == (1, 1)


@pytest.mark.parametrize("kinds", [LOGS_WITHOUT_GROUPS, LOGS_WITH_GROUPS])
def test_the_verdict_is_right_on_simulated_logs(kinds):
    misses = []
    for kind in kinds:
        book, truth = simulate_log(kind, 60, 3000)
        if max(clustered(book, k="1..4").verdict.groups, 1) != truth.max() + 1:
            misses.append(kind)
    assert len(misses) <= 1, misses


@pytest.mark.parametrize(
    ("name", "caution"),
    [
        (lambda at: f"{['Video', 'Quiz', 'Page', 'Forum'][at % 4]} {at // 4}", "read as 4 kinds"),
        (lambda at: chr(0x4E00 + at), "were bundled into 12"),
    ],
)
def test_hundreds_of_activities_become_a_few_states(name, caution):
    paths, truth = forwards_or_backwards(60, 240, 400)
    result = clustered(as_log(paths, [name(at) for at in range(240)]), k="1..3", checks=False)
    assert caution in result.cautions[0]
    assert result.k == 2
    assert adjusted_rand_score(truth, result.solution().labels) == 1


def test_a_long_tail_of_rare_activities_is_lumped_together():
    paths, truth = forwards_or_backwards(40, 6, 80)
    paths[:, 40] = np.arange(40) + 6
    result = clustered(as_log(paths), k=2, states="activities", checks=False)
    assert result.shared["states"][-1] == "Other activities"
    assert adjusted_rand_score(truth, result.solution().labels) == 1


def test_students_with_hardly_any_activity_are_set_aside():
    paths, _ = forwards_or_backwards(5, 4, 30)
    result = clustered(as_log([*paths, [1], []]))
    assert result.solution().labels[-2:].tolist() == [-1, -1]
    assert [entry.reason for entry in result.set_aside] == ["Not enough activity to place: 0 steps"] * 2
    assert result.verdict.kind == "too_few"


def test_everyone_alike_is_one_cluster():
    result = clustered(as_log([[0, 1, 2, 1, 0]] * 20))
    assert (result.k, result.verdict.headline) == (
        1,
        "Too few steps differ to tell whether there are groups.",
    )


def test_what_has_no_order_is_refused():
    with pytest.raises(core.InputError, match="Sequences need a log"):
        clustered(np.eye(6))
    with pytest.raises(core.InputError, match="only one student"):
        clustered(as_log([[0, 1, 0, 1], [1]]))
    with pytest.raises(core.InputError, match="only one activity"):
        clustered(as_log([[0, 1, 0, 1]] * 3), items=["Activity 0"])
    with pytest.raises(core.InputError, match="several kinds"):
        clustered(as_log([[0, 1, 0, 1]] * 3), states="kinds")


def test_a_log_with_one_activity_of_each_kind_can_be_read_as_kinds(samples):
    result = core.analyse(
        core.read_gradebook(samples / "moodle_logs.csv"), "sequences", states="kinds", checks=False
    )
    assert result.to_dict()["states"] == ["Assignment", "File", "Forum", "Page", "Quiz", "URL"]
