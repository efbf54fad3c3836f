import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core
from core.agreement import crosstab, variation_of_information
from core.classroom.comparison import compare
from core.classroom.groupings import dividing_attributes, from_column, from_words, places_in
from core.gradebook.frames import from_frame


def grouping(labels):
    return from_words("Labels", [None if label == "." else str(label) for label in labels])


def test_agrees_with_r(reference):
    answers = json.loads((reference / "mixtures" / "variation_of_information.json").read_text())
    knowledge, school, exam = (
        pd.read_csv(reference / "data" / f"{name}.csv")
        for name in ("user_knowledge", "student_mat", "math_exam")
    )
    from_files = {
        "user_knowledge": (knowledge["UNS"], np.digitize(knowledge["PEG"], [0.15, 0.4, 0.7])),
        "student_mat": (school["Mjob"], school["Fjob"]),
        "math_exam": (exam["group"], exam["gender"]),
    }
    assert len(answers["cases"]) > len(from_files)
    for case in answers["cases"]:
        pair = (case["a"], case["b"]) if "a" in case else from_files[case["labels"].split(".")[0]]
        found, within = compare(*map(grouping, pair)), answers["tolerance"]["absolute"]
        assert found.vi == pytest.approx(case["vi_bits"], abs=within)
        assert found.rand == pytest.approx(case["mclustcomp"]["adjrand"], abs=within)


def test_chance_is_that_of_shuffling_the_students():
    generator = np.random.default_rng(0)
    first, second = generator.integers(0, 3, 60), generator.choice(4, 60, p=[0.5, 0.3, 0.1, 0.1])
    found = compare(grouping(first), grouping(second))
    tables = [crosstab(first, generator.permutation(second)) for _ in range(2000)]
    vi = [variation_of_information(table) for table in tables]
    as_good = np.mean([(table**2).sum() >= (found.table**2).sum() for table in tables])
    assert found.rand == pytest.approx(adjusted_rand_score(first, second))
    assert found.chance.p_value == pytest.approx(as_good, abs=0.05)
    assert (found.chance.rare_vi, found.chance.typical_vi) == pytest.approx(
        np.quantile(vi, [0.05, 0.5]), abs=0.03
    )


@pytest.mark.parametrize(
    ("second", "finding", "moved"),
    [
        ("zzzzzzxxxxxxyyyyyy", "are the same", []),
        ("zzzzzxxxxxxxyyyyy.", "agree closely", [5]),
        ("zzzzwwxxxxxxyyyyyy", "second grouping only subdivides", [4, 5]),
        ("xyzxyzxyzxyzxyzxyz", "no more than they would by chance", None),
        ("xxxxxxxxxxxxxxxxxx", "a single group", None),
    ],
)
def test_says_how_far_they_agree_and_who_moved(second, finding, moved):
    found = compare(grouping("aaaaaabbbbbbcccccc"), grouping(second))
    assert finding in found.finding()
    assert found.left_out == second.count(".")
    assert moved is None or np.flatnonzero(found.moved).tolist() == moved


def test_groupings_without_common_students_are_refused():
    with pytest.raises(core.InputError, match="no student in common"):
        compare(grouping("ab.."), grouping("..ab"))


def test_columns_become_groups_in_a_natural_order():
    book = from_frame(
        pd.DataFrame(
            {
                "Exam": [90, 80, 80, 80, 60, 50, 40, 30, 0, None],
                "Room": ["R10", "R2"] * 4 + ["R2", None],
                "Grade": ["A", "A-", "B+", "B", "B-", "C+", "C", "F", "F", "-"],
                "Total": [f"{mark},5 %" for mark in range(10)],
                "Note": list("qrstuvwxyz"),
            }
        )
    )
    exam = from_column(book, "Exam", 2)
    assert (exam.names, exam.labels.tolist()) == (("80 to 90", "0 to 60"), [0] * 4 + [1] * 5 + [-1])
    assert from_column(book, "Room").names == ("R2", "R10")
    assert from_column(book, "Grade").labels.tolist() == [0, 0, 1, 1, 1, 2, 2, 3, 3, -1]
    assert from_column(book, "Total", 2).names == ("5.5 to 9.5", "0.5 to 4.5")
    assert dividing_attributes(book) == ["Room", "Grade", "Total"]


def test_a_grouping_is_carried_to_another_upload_of_the_same_students(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    later = book.select(range(23, 1, -1))
    found = compare(
        from_column(book, "Section"), from_column(later, "Section").carried(places_in(later, book))
    )
    assert (found.vi, found.left_out) == (0, 2)
