from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from benchmarks.simulated_classes import ACCIDENTS, in_two_sections, simulate
from core.gradebook.frames import from_frame
from core.gradebook.preparation import prepare
from core.options import Options


def prepared(scores, **options):
    return prepare(from_frame(scores), Options(**options))


def shares(generator, students=40, items=10):
    return 0.7 + generator.normal(0, 0.1, (students, 1)) + generator.normal(0, 0.08, (students, items))


def marks(values):
    return np.round(np.clip(values, 0, 1) * 20)


@pytest.fixture
def scores():
    return marks(shares(np.random.default_rng(0)))


@pytest.mark.parametrize("accident", ACCIDENTS)
@pytest.mark.parametrize("kind", ["weak ability", "very strong ability", "profiles", "groups with blanks"])
@pytest.mark.parametrize("students", [25, 100, 3000])
def test_an_accident_leaves_the_rest_of_the_class_exactly_as_it_was(accident, kind, students):
    clean = simulate(kind, students, 500).scores
    spoilt = ACCIDENTS[accident](np.random.default_rng(0), clean)
    np.testing.assert_array_equal(prepared(spoilt).matrix, prepared(clean).matrix)
    assert prepared(spoilt, guards=False).matrix.shape != clean.shape


def test_everything_set_aside_has_a_reason_and_can_be_put_back(scores):
    scores[3], scores[4, 6:], scores[5, 2] = 0, 0, 0
    table = pd.DataFrame(scores, [f"S{row}" for row in range(40)], list("ABCDEFGHIJ"))
    table = table.assign(
        Attendance=[5.0] * 3 + [0] + [5.0] * 34 + [4, 3], Later=[0.0] * 38 + [15, 18], Empty=0.0
    )
    found = {entry.key: entry for entry in prepared(table).set_aside}
    assert {key: (entry.what, entry.reversible) for key, entry in found.items()} == {
        "Empty": ("item", False),
        "Attendance": ("item", True),
        "Later": ("item", True),
        "S3": ("student", True),
        "S4": ("student", True),
        "S5": ("marks", True),
    }
    for key, words in {
        "Attendance": "have 5",
        "Later": "not yet due",
        "S3": "withdrew",
        "S4": "last 4",
        "S5": "“C”",
    }.items():
        assert words in found[key].reason
        assert key not in [entry.key for entry in prepared(table, put_back=key).set_aside]
    everything = [key for key, entry in found.items() if entry.reversible]
    np.testing.assert_array_equal(
        prepared(table, put_back=everything).matrix, prepared(table, guards=False).matrix
    )


@pytest.mark.parametrize("students", [40, 3000])
def test_stray_zeros_become_blanks_and_the_gradebook_is_untouched(students):
    generator = np.random.default_rng(0)
    stray = generator.random((students, 10)) < 0.03
    book = from_frame(np.where(stray, 0, marks(shares(generator, students))))
    result = prepare(book, Options())
    assert len(result.rows) >= 0.995 * students
    assert np.isnan(result.matrix)[stray[result.rows]].mean() > 0.98
    assert not np.isnan(result.matrix)[book.scores[result.rows] > 0].any()
    assert not np.isnan(book.scores).any()
    assert not np.isnan(prepare(book, Options(put_back="Item 1")).matrix[:, 0]).any()


def test_stopping_is_judged_in_the_order_of_the_dates(scores):
    scores[0, :4] = 0
    book = from_frame(scores)
    items = tuple(replace(item, date=f"2024-03-{20 - day}") for day, item in enumerate(book.items))
    assert [entry.what for entry in prepare(book, Options()).set_aside] == ["marks"]
    assert "last 4 items" in prepare(replace(book, items=items), Options()).set_aside[0].reason


def low_scorers(generator, values):
    values[: len(values) // 5] = generator.normal(0.08, 0.08, values[: len(values) // 5].shape)
    return marks(values)


def low_on_the_last_topic(generator, values):
    values[: len(values) // 4, -3:] = generator.normal(0.08, 0.08, (len(values) // 4, 3))
    return marks(values)


def hard_items(generator, values):
    values[:, -2:] += generator.normal([-0.7, -0.85], 0.15, (len(values), 2))
    return marks(values)


def solved_by_the_best(generator, values):
    values[:, -1] *= values[:, :-1].mean(axis=1) > np.quantile(values[:, :-1].mean(axis=1), 0.86)
    return marks(values)


def right_wrong(generator, values):
    answers = values > np.linspace(0.5, 0.9, values.shape[1])
    answers[:2] = [[False], [True]]
    return answers * 2.0


def standardised(generator, values):
    values[0] = values.mean(axis=0)
    return (values - values[0]) / values.std(axis=0)


@pytest.mark.parametrize(
    "make", [low_scorers, low_on_the_last_topic, hard_items, solved_by_the_best, right_wrong, standardised]
)
@pytest.mark.parametrize("students", [40, 300])
@pytest.mark.parametrize("seed", range(3))
def test_what_is_real_is_left_alone(make, students, seed):
    generator = np.random.default_rng(seed)
    assert not prepared(make(generator, shares(generator, students))).set_aside


def test_public_data(reference):
    grades = pd.read_csv(reference / "data/student_mat.csv")[["G1", "G2", "G3"]]
    # After a first mark of 4 out of 20, a zero is no surprise.
    suspect = grades.index[(grades.G3 == 0) & (grades.G1 > 4)]
    assert {int(entry.key) for entry in prepared(grades).set_aside} == set(suspect)
    for file in "user_knowledge", "fraction_subtraction", "lsat6", "faithful":
        assert not prepared(pd.read_csv(reference / f"data/{file}.csv")).set_aside


def test_guards_never_leave_nothing_to_analyse():
    scores = np.full((20, 4), 10.0)
    scores[np.arange(4), np.arange(4)] = 7
    assert prepared(scores).matrix.shape == (20, 4)
    scores[1:] = 0
    assert prepared(scores).matrix.shape == (20, 4)


def test_an_unknown_or_ambiguous_name_cannot_be_put_back(scores):
    with pytest.raises(core.InputError, match="no student or item “Nobody”"):
        prepared(scores, put_back="Nobody")
    with pytest.raises(core.InputError, match="Several students are called “Sam”"):
        prepare(replace(from_frame(scores), students=("Sam",) * 40), Options(put_back="Sam"))


@pytest.mark.parametrize("filler", [0, np.nan])
@pytest.mark.parametrize("shared", [0, 4])
@pytest.mark.parametrize("named", [True, False])
def test_sections_with_different_assignments_are_not_clusters(filler, shared, named):
    scores = marks(shares(np.random.default_rng(0), students=60))
    table, sections = in_two_sections(scores, shared, filler)
    frame = pd.DataFrame(table).assign(Section=sections) if named else table
    result = core.analyse(frame, "kmeans")
    labels = result.solution().labels
    assert (result.distinct_groups, result.split_by) == (False, "Section" if named else None)
    assert labels.min() == 0
    assert set(labels[::2]) == set(labels[1::2])
    assert np.corrcoef(labels, scores.mean(axis=1))[0, 1] < -0.75


def test_sections_with_different_right_wrong_items_but_not_a_section_that_finds_some_hard():
    answers = simulate("right/wrong", 60, 0).scores
    table, sections = in_two_sections(answers, 4, 0)
    assert (
        np.isnan(prepared(pd.DataFrame(table).assign(Section=sections)).matrix).sum() == answers[:, 4:].size
    )
    sets = np.where(answers.sum(axis=1).argsort().argsort() < 12, "Lower", "Upper")
    assert prepared(pd.DataFrame(answers).assign(Class=sets)).split_by is None


def test_filtering_by_section_leaves_that_section_with_its_own_items(scores):
    table, sections = in_two_sections(scores, 4, 0)
    result = prepared(pd.DataFrame(table).assign(Section=sections), where="Section=B")
    np.testing.assert_array_equal(result.matrix, prepared(scores[1::2]).matrix)
    assert result.split_by is None


def test_an_outcome_is_not_taken_for_a_section(scores):
    scores[:10, -1] = np.nan
    assert prepared(pd.DataFrame(scores).assign(Result=["fail"] * 10 + ["pass"] * 30)).split_by is None


def test_groups_that_are_the_sections_say_so(scores):
    scores[::2] += [-5, 5] * 5
    result = core.analyse(pd.DataFrame(scores + 10).assign(Version=["A", "B"] * 20), "kmeans")
    assert (result.distinct_groups, result.split_by) == (True, "Version")
    assert "follow “Version”" in result.cautions[-1]
