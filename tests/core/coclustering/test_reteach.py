import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

import core
from benchmarks.coclustering_accuracy import graded
from cohortlens.cli.commands import run
from cohortlens.report.presenting import present
from components.blocks.reteach import by_combination, students_by_topics, topic_lists
from components.blocks.wording import score_texts
from core.coclustering.topic_table import read_topics
from core.coclustering.topics import from_categories, from_names
from core.gradebook.frames import from_frame
from core.gradebook.model import Item

MARKS = b"""Name,Section,Q1 /10,Q2 /20,Q3 /5,Q4 /5
Ada,A,7,14,5,5
Ben,A,6,,1,5
Cy,B,EX,,5,5
=Dee,B,2,18.9,5,5
Eli,B,,,,
"""
TOPICS = {"Algebra": ["Q1", "Q2"], "Shapes": ["Q3", "Q4"], "Proof": ["Q2", "Q3"]}


@pytest.fixture
def book():
    return core.read_gradebook(MARKS)


def lists(result, key="reteach"):
    return {topic["name"]: topic[key] for topic in result.to_dict()["topics"]}


def test_points_are_the_teachers_and_blanks_are_left_out(book):
    result = core.analyse(book, "reteach", topics=TOPICS)
    found = result.to_dict()
    assert found["earned"] == [[21, 10, 19], [6, 6, 1], [None, 10, 5], [20.9, 10, 23.9], [None] * 3]
    assert found["possible"] == [[30, 10, 25], [10, 10, 5], [0, 10, 5], [30, 10, 25], [0] * 3]
    assert lists(result) == {"Algebra": ["Ben", "=Dee"], "Shapes": ["Ben"], "Proof": ["Ben"]}
    assert lists(result, "only_this") == {"Algebra": ["=Dee"], "Shapes": [], "Proof": []}
    assert lists(result, "no_marks")["Algebra"] == ["Cy", "Eli"]
    assert score_texts(result, 0, np.array([3]))[1] == ["69.6%"]
    assert result.headline == "2 students need “Algebra” again"
    assert result.at(0.71).headline == "Most of the class needs “Algebra” again"
    assert result.at(0.1).headline == "Everyone with marks has reached 10% in every topic"
    assert type(result).unpack(*result.pack()).to_dict() == found
    assert by_combination(book, result).children.data["body"] == [
        ["Nothing", "2", "Ada · Cy"],
        ["Only Algebra", "1", "=Dee"],
        ["Every topic", "1", "Ben"],
        ["No marks yet", "1", "Eli"],
    ]


def test_the_download_follows_the_filter(book):
    result = core.analyse(book, "reteach", topics=["Algebra=Q1,Q2"], where={"Section": "B"}, mastery="75%")
    rows = list(csv.reader(io.StringIO(present(book, result).file("csv").decode("utf-8-sig"))))
    assert rows == [
        ["Student", "Needs again (below 75%)", "Algebra %", "Algebra points", "Algebra out of", "Section"],
        ["Cy", "", "", "", "", "B"],
        ["'=Dee", "Algebra", "69.67", "20.9", "30", "B"],
        ["Eli", "", "", "", "", "B"],
    ]


@pytest.mark.parametrize(("given", "share"), [(0.8, 0.8), (80, 0.8), ("80 %", 0.8), (1, 1), ("1%", 0.01)])
def test_the_mastery_mark_is_a_share_or_a_percentage(book, given, share):
    result = core.analyse(book, "reteach", mastery=given)
    assert result.mastery == core.analyse(book, "reteach", **result.recipe.options).mastery == share


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topics": {"Algebra": ["Q9"]}}, "no item “Q9”"),
        ({"topics": "skills.csv"}, "as in Algebra=Q1,Q2"),
        ({"topics": {"Algebra": 3}}, "as in Algebra=Q1,Q2"),
        ({"mastery": 120}, "up to 100"),
    ],
)
def test_bad_options_are_named(book, options, message):
    with pytest.raises(core.InputError, match=message):
        core.analyse(book, "reteach", **options)


def test_work_that_is_not_due_lists_nobody_but_a_missed_question_does():
    generator = np.random.default_rng(0)
    marks = pd.DataFrame(generator.integers(7, 11, (20, 4)), columns=list("ABCD")).assign(E=0)
    essays = core.analyse(marks, "reteach", topics={"Late": ["D", "E"]})
    assert (lists(essays), [entry.key for entry in essays.set_aside]) == ({"Late": []}, ["E"])
    assert not core.analyse(marks, "reteach", topics={"Late": ["D", "E"]}, put_back="E").set_aside
    quiz = (marks > 7).astype(float)
    assert core.analyse(quiz, "reteach", topics={"Hard": ["E"]}).needing.tolist() == [20]


def test_topics_come_from_the_files_categories(samples):
    expected = {
        "teacher_markbook.xlsx": {"Algebra": 4, "Geometry": 4},
        "long_assistments.csv": {"Percent Of": 4, "Equation Solving": 4},
    }
    for name, sizes in expected.items():
        result = core.analyse(core.read_gradebook(samples / name), "reteach")
        assert (result.origin, {topic.name: len(topic.items) for topic in result.topics}) == (
            "categories",
            sizes,
        )
    book = core.read_gradebook(
        b"Name,Q1,Q2,Q3\nTopic,Ratio; Graphs,graphs,\nAda,1,2,3\nBen,2,1,1\nCy,0,2,2\n"
    )
    assert from_categories(book.items) == {"Ratio": ["q1"], "Graphs": ["q1", "q2"]}


def test_topics_from_names_need_telling_words():
    def topics(*names):
        return from_names([Item(name, name) for name in names])

    assert list(topics("Unit 1 quiz", "Unit 1 test", "Unit 2 quiz", "Unit 2 test", "Final")) == [
        "Unit 1",
        "Unit 2",
    ]
    assert (
        topics("Which cell?", "Which gas?", "What is ATP?", "What is DNA?")
        == topics("Q1", "Q2", "P1", "P2")
        == {}
    )


@pytest.mark.parametrize(
    "name",
    ["canvas_gradebook.csv", "brightspace_grades.csv", "moodle_grades_de.xlsx", "openedx_grade_report.csv"],
)
def test_a_kind_of_work_is_no_topic(samples, name):
    book = core.read_gradebook(samples / name)
    result = core.analyse(book, "reteach")
    assert [topic.item_keys for topic in result.topics] == [(item.key,) for item in book.items]
    assert " below 70% on “" in result.headline


def test_no_item_drops_out_of_the_lists_unmentioned():
    names = ["Quiz 1: Ratio", "Ratio test", "Homework 2 - Testing ideas", "Testing lab", "Midterm"]
    book = core.read_gradebook(f"Name,{','.join(names)}\nAda,1,2,3,4,5\nBen,2,1,1,5,2\n".encode())
    found = core.analyse(book, "reteach")
    assert {topic.name: len(topic.items) for topic in found.topics} == {
        "Ratio": 2,
        "Testing": 2,
        "Midterm": 1,
    }
    given = core.analyse(book, "reteach", topics={"Most": names[:4]})
    assert "In no topic, and so in no list: “Midterm”." in given.cautions


def test_every_sample_can_be_shown(samples):
    for path in sorted(set(samples.iterdir()) - {samples / "expected.json"}):
        book = core.read_gradebook(path)
        if "logs" in path.name:
            with pytest.raises(core.InputError, match="Reteach lists need marks"):
                core.analyse(book, "reteach")
            continue
        result = core.analyse(book, "reteach")
        assert len(topic_lists(book, result)) == min(len(result.topics), 13)
        assert len(students_by_topics(book, result)[1].children.data["body"]) == len(book.students)
        assert sum(int(row[1]) for row in by_combination(book, result).children.data["body"]) == len(
            book.students
        )
        assert result.headline in present(book, result).text()
        assert present(book, result).file("xlsx").startswith(b"PK")
        json.dumps(result.to_dict(), allow_nan=False)


def test_one_student_still_gets_a_list():
    book = core.read_gradebook(b"Name,Q1 /10,Q2 /10\nAda,3,9\n")
    assert lists(core.analyse(book, "reteach")) == {"Q1": ["Ada"], "Q2": []}


def test_the_command_line_takes_a_file_of_topics(tmp_path, capsys):
    (tmp_path / "marks.csv").write_bytes(MARKS)
    (tmp_path / "skills.csv").write_text("item,skill\nQ1,Algebra\nQ2,Algebra\nQ7,Algebra\n")
    run(
        [
            "reteach",
            str(tmp_path / "marks.csv"),
            "--topics",
            str(tmp_path / "skills.csv"),
            "--mastery",
            "65",
            "--json",
        ]
    )
    printed = capsys.readouterr()
    assert [(topic["name"], topic["reteach"]) for topic in json.loads(printed.out)["topics"]] == [
        ("Algebra", ["Ben"])
    ]
    assert "Not items of this class: “Q7”" in printed.err


def test_fraction_subtraction_with_its_skills(reference):
    book = core.read_gradebook(reference / "data/fraction_subtraction.csv")
    table = read_topics((reference / "data/fraction_subtraction_qmatrix.csv").read_bytes(), book)
    skills = pd.read_csv(reference / "data/fraction_subtraction_qmatrix.csv", index_col=0)
    assert table.notes == ()
    assert table.topics == {skill: list(skills.index[skills[skill] == 1]) for skill in skills}
    two = {name: table.topics[name] for name in ("borrow_from_whole", "common_denominator")}
    only = lists(core.analyse(book, "reteach", topics=two, mastery=50, checks=False), "only_this")
    assert list(map(len, only.values())) == [79, 31]


def test_the_suggested_topics_of_ability_are_its_item_families(reference):
    book = core.read_gradebook(reference / "data/ability.csv")
    names = [item.key for item in book.items]
    assert core.analyse(book, "reteach").suggestion.topics == {
        family: [name for name in names if name.startswith(family)]
        for family in ("reason", "letter", "matrix", "rotate")
    }


@pytest.mark.parametrize("kind", ["right/wrong", "guessing", "marks"])
def test_topics_are_suggested_only_where_there_are_some(kind):
    def suggestion(students, side_skills):
        ability = generator.normal(size=(students, 1)) + side_skills * generator.normal(size=(students, 3))
        return core.analyse(graded(generator, ability.repeat(5, axis=1), kind), "reteach").suggestion

    generator = np.random.default_rng(1)
    assert [suggestion(students, 0).topics for students in (60, 150, 400, 1500) * 3] == [{}] * 12
    assert "50 students" in suggestion(25, 1.5).reason
    assert list(suggestion(1500, 1.2).topics.values()) == [
        [f"Item {n + at}" for n in range(5)] for at in (1, 6, 11)
    ]


def test_every_student_of_a_school_class_is_told_what_they_need():
    book = from_frame(np.random.default_rng(0).integers(0, 2, (30, 10)).astype(float))
    table = json.loads(to_json_plotly(by_combination(book, core.analyse(book, "reteach"))))
    lines = table["props"]["children"]["props"]["data"]["body"]
    named = {"Nothing", "Every item"}
    assert sum(int(count) for needs, count, _ in lines if "Item" in needs or needs in named) == 30
