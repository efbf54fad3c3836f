"""Several files as one class."""

import pytest

from core.errors import InputError
from core.gradebook.joining import join


def test_by_id_under_other_headings_and_without_leading_zeros(read):
    first = read('Student,SIS User ID,Quiz\n"Lee, Ann",007,1\n"Lee, Ann",008,2\n"Ray, Bo",009,3\n')
    second = read("Name,Student ID,Quiz\nBo Ray,9,30\nAnn Lee,8,20\nAnnie Lee,7,10\n")
    book = join([first, second])
    assert book.scores.tolist() == [[1, 10], [2, 20], [3, 30]]
    assert (book.student_keys, book.unmatched, book.cautions) == (first.student_keys, (), ())
    assert [item.key for item in book.items] == ["quiz", "2/quiz"]


def test_by_email_in_any_case(read):
    book = join(
        [read("Name,Email,A\nAnn Lee,a@x.edu,1\nBo Ray,b@x.edu,2\n"), read("Email,B\nB@X.edu,4\na@x.edu,3\n")]
    )
    assert book.scores.tolist() == [[1, 3], [2, 4]]
    assert book.identifiers == {"Email": ("a@x.edu", "b@x.edu")}


def test_by_name_with_the_unmatched_listed(read, marks):
    book = join([read('Name,A\n"Léa, Zoë",1\nBo Ray,2\n'), read("Name,B\nzoe LEA,3\nCy Orr,4\n")])
    assert marks(book)[1] == {"Léa, Zoë": [1, 3], "Bo Ray": [2, None], "Cy Orr": [None, 4]}
    assert [(entry.name, entry.reason) for entry in book.unmatched] == [
        ("Bo Ray", "Not found in file 2"),
        ("Cy Orr", "Not found in file 1"),
    ]


def test_an_ambiguous_name_is_never_guessed(read):
    book = join(
        [read("Name,ID,A\nAnn Lee,1,1\nAnn Lee,2,2\nBo Ray,3,3\n"), read("Name,B\nAnn Lee,5\nBo Ray,6\n")]
    )
    assert book.to_dict()["scores"] == [[1, None], [2, None], [3, 6], [None, 5]]
    assert "More than one student" in book.unmatched[-1].reason


def test_ids_of_two_systems_are_not_confused(read):
    book = join(
        [read("Name,ID,A\nAnn Lee,1,1\nBo Ray,2,2\n"), read("Name,ID,B\nBo Ray,1,20\nAnn Lee,2,10\n")]
    )
    assert book.scores.tolist() == [[1, 10], [2, 20]]
    assert book.identifiers == {"ID": ("1", "2"), "ID (file 2)": ("2", "1")}


def test_one_name_with_two_ids_is_two_people(read):
    book = join(
        [read("Name,ID,A\nAnn Lee,1,1\nBo Ray,2,2\n"), read("Name,ID,B\nAnn Lee,3,10\nBo Ray,2,20\n")]
    )
    assert book.to_dict()["scores"] == [[1, None], [2, 20], [None, 10]]


def test_a_gradebook_a_quiz_and_a_log(read):
    log = """
        Time,User full name,Event context,Description
        "3/10/25, 12:00",Bo Ray,Page: A,The user with id '1' viewed course module id '2'.
        "2/10/25, 12:00",Ann Lee,Page: A,The user with id '2' viewed course module id '2'.
    """
    grades = read("Name,ID,Email,A\nAnn Lee,1,a@x.edu,1\nBo Ray,2,b@x.edu,2\n")
    book = join([grades, read("Email,B\nb@x.edu,4\na@x.edu,3\n"), read(log)])
    assert book.scores.tolist() == [[1, 3, 1], [2, 4, 1]]
    assert (book.events.students.tolist(), book.events.items.tolist()) == ([0, 1], [2, 2])


def test_rows_without_names_cannot_be_matched(read):
    with pytest.raises(InputError, match="File 2"):
        join([read("Name,A\nAnn Lee,1\nBo Ray,2\n"), read("a,b\n1,2\n3,5\n")])
