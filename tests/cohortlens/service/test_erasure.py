import io
import json
import sqlite3
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from sqlalchemy import select

from cohortlens.service.classes import File
from cohortlens.service.schema import Edit, Recipe, Revision, StoredResult, Upload
from core import InputError
from core.clustering.exploration import Exploration
from core.clustering.kmeans import KMeansOptions
from core.gradebook.workbook import Workbook

SAMPLES = sorted(path for path in (Path(__file__).parents[2] / "samples").iterdir() if path.suffix != ".json")


def book_of(space, class_id):
    return space.classes.contents(space.classes.get(class_id)[1]).book


def marks_of(book):
    return {
        key: (
            name,
            {item.key: mark for item, mark in zip(book.items, row, strict=True) if not np.isnan(mark)},
        )
        for key, name, row in zip(book.student_keys, book.students, book.scores, strict=True)
    }


def all_stored(service):
    """Every cell, name and piece of JSON, unpacked, in lower case."""
    with service.store.session("local") as session:
        texts = [
            [upload.filename, sheet.name, sheet.rows(np.arange(sheet.height))]
            for upload in session.scalars(select(Upload))
            for sheet in Workbook.load(upload.cells).sheets
        ]
        for column in (Revision.sources, Recipe.options, Edit.target, Edit.value, StoredResult.summary):
            texts += session.scalars(select(column))
    return json.dumps(texts, ensure_ascii=False).lower()


def make(space, *texts):
    return space.classes.create([File(f"{at}.csv", text.encode()) for at, text in enumerate(texts)])


def erase_and_compare(space, class_id, key):
    expected = marks_of(book_of(space, class_id))
    del expected[key]
    space.erasure.erase(class_id, key)
    assert marks_of(book_of(space, class_id)) == expected


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_in_every_format_a_student_goes_and_the_others_stay_as_they_were(service, space, sample):
    class_id = space.classes.create([File(sample.name, sample.read_bytes())])
    for row in (0, -1):
        book = book_of(space, class_id)
        erase_and_compare(space, class_id, book.student_keys[row])
        stored = all_stored(service)
        for own, column in ((column[row], column) for column in (book.students, *book.identifiers.values())):
            if len(own) > 4 and sum(own.lower() in other.lower() for other in column) == 1:
                assert own.lower() not in stored


@pytest.mark.parametrize(
    ("texts", "keys"),
    [
        (
            ["Name,A,B\nAnn Lee,1,2\nBo Ray,3,9\nAnn Lee,5,6\nCy Fox,7,1\nAnn Lee,2,2\nDi Orr,4,4\n"],
            ["name:ann lee", "name:ann lee #2"],
        ),
        (["Q1,Q2,Q3\n5,2,7\n3,9,1\n5,6,2\n7,1,8\n2,2,4\n9,4,3\n"], ["row:3", "row:5", "row:2"]),
        (
            ["Name,A\nAnn Lee,1\nBo Ray,3\nCy Fox,7\n", "Name,B\nAnn Lee,4\nBo Ray,8\nAnn Lee,6\nCy Fox,2\n"],
            ["name:ann lee", "name:ann lee #2"],
        ),
        (["Name,A,B,C\nAnn Lee,1,2,5\nMary Ann Lee,3,9,\nBo Ray,5,6,\nCy Fox,7,1,\n"], ["name:ann lee"]),
        (["Name,A,B\nAnn Lee,1,2\nBo Ray,3,9\nCy Fox,7,1\n,2,8\n,6,3\n,4,4\n"], ["name:ann lee", "row:5"]),
        (["Name,Mark,Essay\nMark,1,2\nBo,3,9\nCy,5,6\nDi,7,1\n"], ["name:mark"]),
        (["Name,A,B\nAnn Lee,2,2\nBo Ray,4,9\nCy Fox,6,4\nOur mean,4,5\n"], ["name:ann lee"]),
        (["ID,Game,Quiz\n10001,5,2\n10002,10001,9\n10003,70,6\n10004,900,1\n"], ["id:10001"]),
    ],
    ids=[
        "namesakes",
        "nameless",
        "namesakes in two files",
        "within a name",
        "some nameless",
        "a heading",
        "averages",
        "a mark",
    ],
)
def test_the_others_keep_their_keys_names_and_marks(start, texts, keys):
    space = start().workspace("local")
    class_id = make(space, *texts)
    for key in keys:
        erase_and_compare(space, class_id, key)
    expected = marks_of(book_of(space, class_id))
    last = list(expected)[-1]
    space.classes.choose(
        class_id, lambda source: source.choices.changed(students=source.choices.students | {last: False})
    )
    del expected[last]
    assert marks_of(book_of(start().workspace("local"), class_id)) == expected


def test_removed_files_other_sheets_and_mentions_are_covered(service, space):
    workbook = openpyxl.Workbook()
    head = ["Name", "Email", "Quiz", "Test", "Comment"]
    others = [["Bo Ray", "bo@x.edu", 3, 9, "Copied from Zoë Quill?"], ["Cy Fox", "cy@x.edu", 5, 6, "Fine"]]
    for title, rows in {
        "Autumn": [head, ["Zoë Quill", "zq@x.edu", 1.25, 2, "Has asthma"], *others],
        "Spring": [head, *others, ["Z. Quill-Marsh", "ZQ@x.edu", 7.75, 2, ""]],
        "Contacts": [
            ["First", "Last", "Parent"],
            ["Zoë", "Quill", "Ring after six"],
            ["Bo", "Ray", "Ring at noon"],
        ],
        "Zoë Quill": [["Finds fractions hard"]],
    }.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(file := io.BytesIO())
    class_id = space.classes.create([File("with Zoë Quill.xlsx", file.getvalue())])
    space.classes.add_files(
        class_id, [File("oral.csv", 'Name,Oral\n"Quill, Zoë",8.125\n"Ray, Bo",4\n'.encode())]
    )
    _, joined = space.classes.get(class_id)
    space.classes.remove_file(class_id, joined.sources[1]["upload"])
    traces = ["quill", "zq@x.edu", "asthma", "1.25", "7.75", "8.125", "after six", "fractions"]
    assert all(trace in all_stored(service) for trace in traces)

    erase_and_compare(space, class_id, "email:zq@x.edu")
    stored = all_stored(service)
    assert [trace for trace in traces if trace in stored] == []
    assert "copied from [erased]?" in stored
    assert "ring at noon" in stored
    assert space.classes.get(class_id)[0].name == "with [erased]"
    earlier = space.classes.contents(space.classes.revisions(class_id)[1]).book
    assert earlier.to_dict()["scores"] == [[3, 9, 4], [5, 6, None]]


def test_students_who_were_left_out_or_are_only_in_a_removed_file_can_be_erased(service, space):
    class_id = make(
        space, "Name,A\nAnn Lee,1\nBo Ray,3\nCy Fox,7\n", "Name,B\nBo Ray,8\nDi Orr,6\nAnn Lee,2\n"
    )
    space.classes.choose(class_id, lambda source: source.choices.changed(students={"name:ann lee": False}))
    space.classes.remove_file(class_id, space.classes.get(class_id)[1].sources[1]["upload"])
    former = space.erasure.former_students(class_id)
    assert [student.name for student in former] == ["Ann Lee", "Di Orr"]
    for student in former:
        space.erasure.erase(class_id, student.key, student.upload_id)
        assert student.name.lower() not in all_stored(service)
    assert space.erasure.former_students(class_id) == []
    assert book_of(space, class_id).students == ("Bo Ray", "Cy Fox")


def test_recipes_edits_and_results_forget_the_student_and_names_survive(
    service, space, canvas, until, tmp_path
):
    class_id = space.classes.create([canvas])
    _, revision = space.classes.get(class_id)
    book = book_of(space, class_id)
    (key, second, *_, other), name = book.student_keys, book.students[0]
    plain, putting = (
        space.analyses.submit(revision, "kmeans", KMeansOptions(k=2, checks=False, put_back=put_back))
        for put_back in ((), (key, name))
    )
    until(space, putting)
    before = Exploration(book, until(space, plain).result)
    for cluster, label in zip(before.cluster_keys, ("Ahead", "Catching up"), strict=True):
        space.classes.edit(class_id, "cluster-name", cluster, label)
    space.classes.edit(class_id, "team-moves", key, 2)
    rules = {"pairs": [[key, other], [second, other]], "labels": {key: "A", other: "B"}, "list": [other, key]}
    space.classes.edit(class_id, "rules", "", rules)

    space.erasure.erase(class_id, key)
    kept = {"pairs": [[second, other]], "labels": {other: "B"}, "list": [other]}
    assert (space.classes.edits(class_id, "rules"), space.classes.edits(class_id, "team-moves")) == (
        {"": kept},
        {},
    )
    on_disk = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir())
    own_cluster = before.cluster_keys[before.solution.labels[0]]
    for trace in (key, name, own_cluster):
        assert trace.encode() not in on_disk
        assert trace.encode("utf-32-le") not in on_disk

    # A page that was open meanwhile sends the key again.
    space.classes.edit(class_id, "rules", "", rules)
    _, revision = space.classes.get(class_id)
    assert (
        space.analyses.submit(revision, "kmeans", KMeansOptions(k=2, checks=False, put_back=[key])) == plain
    )
    assert key not in all_stored(service)

    space.erasure.erase(class_id, second)
    after = until(space, plain)
    assert (after.result.student_keys, after.analysis.redone) == (book.student_keys[2:], False)
    names = space.classes.edits(class_id, "cluster-name")
    assert [names[cluster] for cluster in Exploration(after.book, after.result).cluster_keys] == [
        "Ahead",
        "Catching up",
    ]
    assert until(space, putting).result.recipe.options["put_back"] == []


def test_another_process_forgets_what_it_had_in_memory(start, canvas):
    here, there = start(), start()
    class_id = here.workspace("local").classes.create([canvas])
    key = book_of(there.workspace("local"), class_id).student_keys[0]
    there.workspace("local").memory.get("anything", lambda: key)
    there.workspace("other").memory.get("anything", lambda: "kept")
    here.workspace("local").erasure.erase(class_id, key)
    there.cache.forget_erased()
    assert len(there.cache) == 1
    assert key not in book_of(there.workspace("local"), class_id).student_keys


def test_the_last_student_or_an_unknown_one_is_refused_and_nothing_changes(space, tmp_path):
    def dump():
        return list(sqlite3.connect(tmp_path / "data" / "cohortlens.db").iterdump())

    class_id = make(space, "Name,Quiz,Test\nAnn Lee,4,7\n")
    before = dump()
    for key, cause in (("name:ann lee", "delete the class"), ("name:bo ray", "not in the class")):
        with pytest.raises(InputError, match=cause):
            space.erasure.erase(class_id, key)
    assert dump() == before
