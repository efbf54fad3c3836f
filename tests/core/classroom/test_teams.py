import itertools
import json

import numpy as np
import pandas as pd
import pytest

import core
from core.classroom.teams.arrangement import Arrangement
from core.filling import filled
from core.gradebook.frames import from_frame


def marks(students, items=8, seed=0):
    generator = np.random.default_rng(seed)
    skills = generator.normal(size=(students, 2)) @ generator.uniform(0, 1, (2, items))
    return pd.DataFrame((60 + 10 * (skills + generator.normal(size=skills.shape))).round(1))


def between(table, labels):
    scores = table.to_numpy()
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    sums = np.eye(labels.max() + 1)[labels].T @ scores
    return ((sums**2).sum(axis=1) / np.bincount(labels)).sum() / (scores**2).sum()


def count_broken(labels, apart=(), together=()):
    return sum(labels[a] == labels[b] for a, b in apart) + sum(labels[a] != labels[b] for a, b in together)


@pytest.mark.parametrize("students", [30, 600])
@pytest.mark.parametrize(("mode", "sign"), [("mixed", 1), ("alike", -1)])
def test_beats_the_best_of_a_thousand_lots_with_every_rule_kept(students, mode, sign):
    table, generator = marks(students), np.random.default_rng(1)
    pairs = generator.permutation(students)[: students // 5 * 2].reshape(-1, 2).tolist()
    rules = {"apart": pairs[::2], "together": pairs[1::2]}
    result = core.analyse(table, "teams", size=4, mode=mode, **rules)
    lots = [between(table, generator.permutation(result.labels)) for _ in range(1000)]
    assert sign * between(table, result.labels) < min(sign * share for share in lots)
    assert count_broken(result.labels, **rules) == 0
    assert result.balance.between == pytest.approx(between(table, result.labels))
    assert result.balance.by_lot == pytest.approx(np.mean(lots), abs=0.01)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 9])
def test_sizes_differ_by_at_most_one_and_nobody_is_alone(size):
    for students in range(2, 28):
        sizes = core.analyse(marks(students), "teams", size=size).sizes
        assert (sum(sizes), max(sizes) - min(sizes) <= 1, min(sizes) >= 2) == (students, True, True)
        if students >= size * (size - 1):
            assert size in sizes or students == 3


@pytest.mark.parametrize("seed", range(25))
def test_breaks_no_more_rules_than_the_best_of_all_teams(seed):
    generator = np.random.default_rng(seed)
    pairs = generator.permutation(list(itertools.combinations(range(9), 2)))[: 5 + seed // 2].tolist()
    rules = {"together": pairs[: len(pairs) // 3], "apart": pairs[len(pairs) // 3 :]}
    every = [
        teams for teams in itertools.product(range(3), repeat=8) if teams.count(0) == 2 == teams.count(1) - 1
    ]
    fewest = min(count_broken((0, *teams), **rules) for teams in every)
    result = core.analyse(marks(9), "teams", size=3, **rules)
    assert count_broken(result.labels, **rules) == len(result.broken_rules) == fewest


@pytest.mark.parametrize("parts", [(5,), (3, 2), (2, 2, 1), (4, 1)])
@pytest.mark.parametrize("students", [30, 600])
def test_finds_teams_for_rules_that_leave_no_slack(students, parts):
    generator = np.random.default_rng(2)
    teams = generator.permutation(students).reshape(-1, 5)
    chains = [chain.tolist() for team in teams for chain in np.split(team, np.cumsum(parts)[:-1])]
    together = [pair for chain in chains for pair in itertools.pairwise(chain)]
    apart = [
        (a, b) for first, second in itertools.pairwise(teams) for a, b in zip(first, second, strict=True)
    ]
    result = core.analyse(marks(students), "teams", size=5, together=together, apart=apart)
    assert (count_broken(result.labels, apart, together), set(result.sizes)) == (0, {5})


def test_the_number_of_teams_gives_way_to_the_rules():
    assert sorted(core.analyse(marks(13), "teams", size=4).sizes) == [4, 4, 5]
    result = core.analyse(marks(13), "teams", size=4, apart=list(itertools.combinations(range(4), 2)))
    assert (sorted(result.sizes), result.broken_rules) == ([3, 3, 3, 4], ())


def test_rules_that_cannot_be_kept_are_named_with_the_reason():
    table = marks(16).set_axis(list("ABCDEFGHIJKLMNOP")).assign(Section=["x"] * 8 + ["y"] * 8)
    together = [*itertools.pairwise("ABCDE"), ("H", "I"), ("J", "K")]
    result = core.analyse(table, "teams", within="Section", together=together, apart=[("K", "J"), ("O", "P")])
    reasons = {frozenset(rule.names): rule.reason for rule in result.broken_rules}
    assert "different sections" in reasons.pop(frozenset("HI"))
    assert "contradict" in reasons.pop(frozenset("JK"))
    assert list(reasons.values()) == ["The rules tie 5 students together, and the largest team has 4."]
    assert result.cautions == ("3 rules of 8 could not be kept.",)
    assert any("H and I could not be kept together" in caution for caution in result.to_dict()["cautions"])


def test_teams_stay_within_sections_and_sizes_stay_even_across_them():
    sections = np.array(["a"] * 10 + ["b"] * 13 + ["c"] * 8)
    table = marks(31).assign(Section=sections)
    result = core.analyse(table, "teams", size=4, within="Section")
    assert all(len(set(sections[result.labels == team])) == 1 for team in range(len(result.sizes)))
    assert set(result.sizes) == {4, 5}  # each section by itself would give 3 to 5
    generator, scores = np.random.default_rng(0), table.drop(columns="Section")
    lots = [
        between(
            scores, np.concatenate([generator.permutation(result.labels[sections == each]) for each in "abc"])
        )
        for _ in range(300)
    ]
    assert result.balance.by_lot == pytest.approx(np.mean(lots), abs=0.01)


def test_everyone_in_the_filter_has_a_team_and_those_without_work_are_spread():
    table = marks(25).assign(Section=["a"] * 24 + ["b"])
    table.iloc[:3, :8], table.iloc[3:5, :8] = np.nan, 0
    result = core.analyse(table, "teams", where={"Section": "a"}, together=[(7, 24)], apart=[(8, 24)])
    assert (result.labels[:24].min(), result.labels[24], len(set(result.labels[:5]))) == (0, -1, 5)
    assert [rule.reason for rule in result.broken_rules] == ["One of them is outside the filter."]


def test_a_class_without_marks_gets_teams_by_lot():
    result = core.analyse(np.full((12, 3), np.nan), "teams", size=3, together=[(1, 12)])
    assert (result.sizes, result.balance, result.labels[0]) == ([3] * 4, None, result.labels[11])
    assert "by lot" in result.cautions[0]


def test_team_numbers_say_nothing_of_marks_even_in_a_sorted_file():
    table = marks(800)
    table = table.iloc[table.sum(axis=1).argsort()].reset_index(drop=True)
    means = table.sum(axis=1).groupby(core.analyse(table, "teams", mode="alike").labels).mean()
    assert abs(np.corrcoef(means, means.index)[0, 1]) < 0.2


@pytest.mark.parametrize("mode", ["mixed", "alike"])
def test_a_large_class_is_worked_in_blocks_and_repeats(mode):
    table, rules = marks(3001), {"together": [(0, 3000), (5, 6)], "apart": [(1, 2)]}
    result = core.analyse(table, "teams", mode=mode, **rules)
    assert (count_broken(result.labels, **rules), set(result.sizes)) == (0, {4, 5})
    assert result.balance.between < 0.05 if mode == "mixed" else result.balance.between > 0.75
    again = core.analyse(table, "teams", **result.recipe.options)
    summary, arrays = again.pack()
    stored = type(again).unpack(json.loads(json.dumps(summary)), arrays)
    assert json.loads(json.dumps(stored.to_dict(), allow_nan=False)) == result.to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"apart": [("A", "Z")]}, "“Z”, who is not in this class"),
        ({"apart": [("A", "A")]}, "with themselves"),
        ({"together": [("A", "B", "C")]}, "pairs of students"),
        ({"together": "AB"}, "pairs of students"),
        ({"within": "Room"}, "no attribute “Room”"),
        ({"items": "Essay"}, "no item “Essay”"),
        ({"size": 1}, "size"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(marks(6).set_axis(list("ABCDEF")), "teams", **options)


def test_moves_by_hand_change_sizes_balance_and_rules():
    table = marks(12)
    result = core.analyse(table, "teams", together=[(0, 1)])
    moved = Arrangement(from_frame(table), result, {"0": (int(result.labels[0]) + 1) % 3, "gone": 1})
    assert moved.finding() == "12 students in 3 mixed teams of 3 to 5."
    assert moved.balance.between == pytest.approx(between(table, moved.labels))
    assert [reason for _, reason in moved.rules] == ["A move by hand broke it."]


def filled_in_turns(matrix):
    whole = np.nan_to_num(matrix)
    _, lengths, axes = np.linalg.svd(whole, full_matrices=False)
    projection = axes[:6].T * (1 - (lengths[6:] ** 2).mean() / lengths[:6] ** 2) @ axes[:6]
    for _ in range(12):
        whole = np.where(np.isnan(matrix), whole @ projection, matrix)
    return whole


def test_blanks_are_filled_from_related_items():
    table = marks(300, 12)
    truth = (table - table.mean()).to_numpy()
    blanks = np.random.default_rng(1).random(truth.shape) < 0.15
    whole = filled(np.where(blanks, np.nan, truth))
    assert whole == pytest.approx(filled_in_turns(np.where(blanks, np.nan, truth)))
    assert (whole[~blanks] == truth[~blanks]).all()
    assert ((whole - truth)[blanks] ** 2).mean() < 0.8 * (truth[blanks] ** 2).mean()
