import io

import core


def read(text):
    return core.read_gradebook(io.BytesIO(text.encode()))


ROWS = "Ann Lee,85%,70%,64%\nBo Ray,55%,91%,72%\nCy Fox,62%,48%,90%\nDi Orr,77%,83%,58%\n"


def test_percentages_are_marks_under_a_subject_that_could_be_an_attribute():
    assert [item.name for item in read("Name,Maths,Religion,Health\n" + ROWS).items] == [
        "Maths",
        "Religion",
        "Health",
    ]


def test_a_first_row_of_percentages_is_a_student():
    book = read(ROWS)
    assert (book.students[0], book.scores[0].tolist()) == ("Ann Lee", [85, 70, 64])
