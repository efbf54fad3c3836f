import json

import numpy as np
import pandas as pd
import pytest

import core


def marks(seed, students=25, items=10, stem="Homework", skewed=False):
    generator = np.random.default_rng(seed)
    ability = generator.normal(size=(students, 1))
    latent = 0.9 * ability + 0.6 * generator.normal(size=(students, items)) - np.linspace(0, 1.5, items)
    values = 100 / (1 + np.exp(-1.6 - 0.7 * latent)) if skewed else np.clip(72 + 10 * latent, 1, 100)
    return pd.DataFrame(values.round(), columns=[f"{stem} {number + 1}" for number in range(items)])


def notes(table, **options):
    found = core.analyse(table, "conversations", **options).to_dict()
    json.dumps(found, allow_nan=False)
    return {(note["row"], note["kind"]): note["reason"] for note in found["notes"]}


@pytest.mark.parametrize("skewed", [False, True])
def test_an_ordinary_class_whose_work_gets_harder_seldom_has_anyone_named(skewed):
    named = [len(notes(marks(seed, skewed=skewed))) for seed in range(100)]
    assert np.mean(named) < 0.25


def test_a_steady_fall_is_found_but_only_where_the_items_have_an_order():
    def falling(seed, stem):
        table = marks(seed, stem=stem)
        table.iloc[4] = (table.mean() + np.linspace(14, -20, 10) + table.iloc[4] - table.iloc[4].mean()
                         - (table.mean() - table.mean().mean())).round()  # fmt: skip
        return (4, "slipping") in notes(table)

    assert sum(falling(seed, "Homework") for seed in range(20)) >= 17
    assert not any(falling(seed, "Question") for seed in range(5))


def test_blanks_and_a_withdrawal_are_missing_work_but_optional_work_is_not():
    table = marks(0)
    table.iloc[2, 3:7], table.iloc[5], table.iloc[9, 0] = np.nan, 0, np.nan
    table[["Bonus A", "Bonus B", "Bonus C", "Bonus D"]] = np.nan
    table.iloc[:4, 10:] = np.arange(16).reshape(4, 4) + 1
    missing = {row: reason for (row, kind), reason in notes(table).items() if kind == "missing"}
    assert list(missing) == [5, 2]
    assert missing[2].startswith("No mark on 4 of 10 items that most have done: Homework 4, ")


def test_excused_work_is_not_missing(tmp_path):
    table = marks(1).astype(object)
    table.iloc[2, :5], table.iloc[3, :5] = "EX", ""
    table.rename(index=lambda row: f"Pupil {row}").to_csv(tmp_path / "marks.csv", index_label="Student")
    found = notes(core.read_gradebook(tmp_path / "marks.csv"))
    assert [row for row, kind in found if kind == "missing"] == [3]


def test_an_attempt_that_was_never_finished_is_missing_work(samples):
    head, *rows = (samples / "moodle_quiz_grades.csv").read_bytes().splitlines()
    unfinished = b'Petit,Jules,jp@example.edu,"In progress","6 October 2025  1:03 PM"' + b",-" * 11
    found = notes(core.read_gradebook(b"\n".join([head, unfinished, *rows])))
    assert found[0, "missing"] == "No mark on 8 of 8 items that most have done."


def test_sections_with_their_own_work_miss_nothing():
    table = marks(2, students=40).assign(Section=["A"] * 30 + ["B"] * 10)
    table.iloc[:30, :3] = table.iloc[30:, 3:7] = np.nan
    assert not [row for row, kind in notes(table) if kind == "missing"]


def test_marks_unlike_anyone_elses():
    table = marks(3, stem="Task")
    table.iloc[1], table.iloc[7] = 12, [98, 25] * 5
    found = notes(table)
    assert "far below" in found[1, "outlier"]
    assert "uneven marks: 98 (class" in found[7, "outlier"]
