import gzip
import json
from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks.coclustering_accuracy import clicks, graded
from cohortlens.report.presenting import present
from components.blocks.answer import answer, block_cards
from components.blocks.heatmap import block_at, heatmap_chart
from components.blocks.summaries import criterion_chart, summary_chart
from core.coclustering.exploration import Exploration
from core.coclustering.result import Chance
from core.examples import EXAMPLES

MEANS = np.array([[0.85, 0.85, 0.2, 0.5], [0.2, 0.85, 0.85, 0.2], [0.5, 0.15, 0.2, 0.85]])


def planted(kind, students=150, items=32):
    generator = np.random.default_rng(4)
    groups, sets = generator.permutation(students) % 3, generator.permutation(items) % 4
    expected = MEANS[groups][:, sets]
    if kind == "counts":
        return clicks(generator, expected), groups, sets
    marks = (20 * (expected + generator.normal(0, 0.05, (students, 1)))).clip(0, 20)
    marks = (
        generator.binomial(20, marks / 20) if kind == "marks" else generator.random(marks.shape) < expected
    )
    return np.where(generator.random(marks.shape) < 0.1, np.nan, marks), groups, sets


def everything_shown(book, result):
    exploration = Exploration.of(book, result)
    charts = (
        heatmap_chart(exploration, book),
        summary_chart(exploration),
        criterion_chart(result, result.suggested),
    )
    assert answer(exploration) and block_cards(exploration, book, 0, 0)
    shown = present(book, result)
    assert result.headline in shown.text()
    assert len(shown.sheets()["Groups"][0].values) == len(book.students)
    return json.dumps([result.to_dict(), *(chart.figure for chart in charts if chart)], allow_nan=False)


def test_the_papers_small_table():
    rows = [[5, 5, 5, 0, 0, 0]] * 2 + [[0, 0, 0, 5, 5, 5]] * 2 + [[4, 4, 0, 4, 4, 4], [4, 4, 4, 0, 4, 4]]
    for scale in (1, 0.01):
        found = core.analyse(np.array(rows) * scale, "cocluster", k=3, column_k=2, table="counts").to_dict()
        assert (found["mutual_information"], found["total_information"]) == pytest.approx((0.6, 0.695702))
        assert adjusted_rand_score(found["row_labels"], [0, 0, 1, 1, 2, 2]) == 1
        assert adjusted_rand_score(found["column_labels"], [0, 0, 0, 1, 1, 1]) == 1


def test_classic3_from_its_long_file_and_from_a_frame(reference):
    book = core.read_gradebook(gzip.decompress((reference / "cocluster/classic3-counts.csv.gz").read_bytes()))
    collections = pd.read_csv(reference / "cocluster/classic3-collections.csv").collection
    assert book.scores.shape == (3891, 4303)
    assert np.count_nonzero(book.scores) == 176_347
    for data, column_k, bits in (
        (pd.DataFrame(book.scores), 3, 0.5313),
        (book, 20, 0.7493),
        (book, 200, 0.7736),
    ):
        result = core.analyse(data, "cocluster", k=3, column_k=column_k, checks=column_k == 200)
        found = result.to_dict()
        assert (found["table"], found["set_aside"], len(set(found["column_labels"]))) == (
            "counts",
            [],
            column_k,
        )
        assert round(found["mutual_information"], 4) >= bits
        assert pd.crosstab(np.array(found["row_labels"]), collections).max(axis=1).sum() >= 0.985 * 3891
    assert result.chance.patterned
    assert len(everything_shown(book, result)) < 500_000


@pytest.mark.parametrize("kind", ["marks", "right/wrong", "counts"])
def test_planted_blocks_come_back_with_their_numbers(kind):
    matrix, groups, sets = planted(kind)
    result = core.analyse(matrix, "cocluster")
    found = result.to_dict()
    assert (found["k"], found["column_k"]) == (3, 4)
    assert found["table"] == ("counts" if kind == "counts" else "scores")
    assert adjusted_rand_score(found["row_labels"], groups) > 0.95
    assert adjusted_rand_score(found["column_labels"], sets) == 1
    assert found["chance"]["patterned"]
    assert type(result).unpack(*result.pack()).to_dict() == found


def test_a_long_table_is_searched_on_a_sample_and_every_row_is_placed():
    matrix, groups, _ = planted("marks", 5_000, 12)
    found = core.analyse(matrix, "cocluster", k=3, column_k=4, checks=False, guards=False).to_dict()
    assert adjusted_rand_score(found["row_labels"], groups) > 0.99


@pytest.mark.parametrize("kind", ["marks", "right/wrong"])
def test_one_ability_is_called_level_and_difficulty(kind):
    generator = np.random.default_rng(0)
    result = core.analyse(graded(generator, generator.normal(size=(200, 1)) * np.ones(16), kind), "cocluster")
    assert result.headline == "The blocks show level and difficulty, not topics"


def test_a_small_class_is_not_said_to_have_no_topics(samples):
    result = core.analyse(core.read_gradebook(samples / "canvas_gradebook.csv"), "cocluster")
    assert result.headline.endswith("too few students to rule them out")


def test_counts_that_differ_only_in_activity_are_no_pattern():
    assert not core.analyse(
        clicks(np.random.default_rng(0), np.ones((80, 12))), "cocluster", table="counts"
    ).chance.patterned


def test_scores_keep_level_and_a_blank_is_no_zero():
    marks = np.array([[1.0] * 6] * 4 + [[0.0] * 6] * 4)
    marks[0, :3] = np.nan
    found = core.analyse(marks, "cocluster", k=2, column_k=1).to_dict()
    assert found["row_labels"] == [0] * 4 + [1] * 4
    assert found["block_means"] == [[1], [0]]


def test_counts_skip_the_guards_and_set_only_empty_lines_aside():
    counts = planted("counts", 40, 12)[0]
    counts[3], counts[:, 5], counts[5, 4:], counts[1:, 0] = 0, 0, 0, 0
    found = core.analyse(counts, "cocluster", table="counts", checks=False).to_dict()
    assert [entry["key"] for entry in found["set_aside"]] == ["Item 6", "4"]
    assert found["row_labels"][3] == found["column_labels"][5] == -1


def test_a_pivoted_tally_is_taken_as_counts():
    counts = np.random.default_rng(0).negative_binomial(0.3, 0.5, (60, 40)).astype(float)
    with_zeros, with_blanks = (
        core.analyse(each, "cocluster", k=2, column_k=2, checks=False).to_dict()
        for each in (counts, np.where(counts > 0, counts, np.nan))
    )
    assert with_blanks["table"] == "counts"
    assert with_blanks["row_labels"] == with_zeros["row_labels"]


def test_the_thread_count_changes_nothing(monkeypatch):
    matrix, outcomes = planted("marks", 800, 32)[0], []
    for threads in (1, 3):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        outcomes.append(core.analyse(matrix, "cocluster", k="2..4", column_k=4, seed=2**40).to_dict())
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "counts"}, "“Item 1” holds -1, which cannot be a count"),
        ({"k": 9}, "Only 5 students can be used"),
        ({"column_k": 501}, "limit of 500"),
        ({"k": "1..50", "column_k": "1..50"}, "the limit is 400"),
    ],
)
def test_what_cannot_be_done_is_named(options, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(np.arange(-1.0, 14).reshape(5, 3), "cocluster", **options)


def test_groups_are_explained_and_a_click_finds_its_block():
    book = core.read_gradebook(EXAMPLES["groups"].make())
    exploration = Exploration.of(book, core.analyse(book, "cocluster", checks=False))
    assert exploration.set_names == ["Fractions + Equations", "Shapes"]
    assert exploration.describe(1) == "Below the class on Shapes (42% against 67%)."
    student = book.students[exploration.students(1)[0]]
    assert block_at(exploration, book, "Shapes 2 ", f"{student} ") == (1, 1)


def test_every_sample_can_be_shown(samples):
    for path in sorted(set(samples.iterdir()) - {samples / "expected.json"}):
        book = core.read_gradebook(path)
        result = core.analyse(book, "cocluster", k="2..3", column_k="2..3")
        assert result.table == ("counts" if "logs" in path.name else "scores"), path.name
        everything_shown(book, result)


@pytest.mark.parametrize("table", ["scores", "counts"])
@pytest.mark.parametrize("size", [(2, 1), (2, 2), (3, 12), (5, 4), (12, 1), (12, 7)])
def test_odd_classes_can_be_shown(size, table):
    marks = np.random.default_rng(1).integers(1, 4, size) + 3.0 * np.arange(size[0])[:, None] % 7
    if size[1] > 3:
        marks[:, 1], marks[:, 2], marks[2:, 3], marks[-1] = marks[:, 0], 2, np.nan, marks[0]
    book = core.read_gradebook(
        pd.DataFrame(marks).add_prefix("Q").rename(lambda n: f"P {n}").to_csv(index_label="Name").encode()
    )
    everything_shown(book, core.analyse(book, "cocluster", table=table))


@pytest.mark.parametrize("headings", ["document,term,count", "Student,Page,Clicks", "term,doc,frequency"])
def test_a_tally_is_read_as_counts(headings):
    rows = [(7, 1, 2), (7, 2, 5), (7, 3, 1), (8, 1, 4), (8, 3, 1), (9, 2, 3), (9, 3, 1), (9, 3, 6)]
    order = (1, 0, 2) if headings.startswith("term") else (0, 1, 2)
    book = core.read_gradebook(
        "\n".join([headings, *(",".join(str(row[at]) for at in order) for row in rows)]).encode()
    )
    assert book.scores.tolist() == [[2, 5, 1], [4, 0, 1], [0, 3, 7]]
    assert {item.kind for item in book.items} == {"counts"}


def test_three_columns_with_a_row_a_student_are_no_tally():
    book = core.read_gradebook(b"Name,Essay,Word count\nAda,7,410\nBen,5,380\nCy,7,520\nDee,9,610\n")
    assert book.reading.layout == "wide"


@pytest.mark.parametrize("shape", [(3, 4), (5, 6), (6, 3), (8, 5), (12, 4)])
@pytest.mark.parametrize("top", [1, 20])
def test_a_tiny_class_is_not_given_a_block_for_each_mark(shape, top):
    for seed in range(3):
        marks = np.random.default_rng(seed).integers(0, top + 1, shape).astype(float)
        found = core.analyse(marks, "cocluster", table="scores", restarts=1, checks=False).suggested
        assert found.k * found.column_k <= marks.size / 2


def test_a_class_that_only_one_look_alike_matches_is_not_said_to_differ_in_level_alone():
    result = core.analyse(np.random.default_rng(0).random((8, 5)), "cocluster", k=2, column_k=2, checks=False)
    near, far = (replace(result, chance=Chance(False, 500, own, (3.0, 9.6, 17.4))) for own in (14.5, 10.0))
    assert "may have different strengths" in near.headline and "all but one" in near.explanation
    assert "level and difficulty" in far.headline
