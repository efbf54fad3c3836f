import io

import pytest
import xlwt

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


def binary_workbook(style, scale):
    book = xlwt.Workbook()
    book.add_sheet("Notes").write(0, 0, "Autumn term")
    sheet = book.add_sheet("Marks")
    for column, heading in enumerate(["Name", "Quiz", "Essay", "Exam"]):
        sheet.write(0, column, heading)
    for row, line in enumerate(ROWS.replace("%", "").splitlines(), 1):
        name, quiz, *others = line.split(",")
        sheet.write(row, 0, name)
        sheet.write(row, 1, int(quiz))
        for column, mark in enumerate(others, 2):
            sheet.write(row, column, int(mark) * scale, xlwt.easyxf(num_format_str=style))
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("style", "scale", "maximum"),
    [("0%", 0.01, 100), ("0.0 %", 0.01, 100), ('0"%"', 1, None), ("0.0", 1, None)],
)
def test_an_old_binary_workbook_reads_as_it_is_shown(style, scale, maximum):
    book = core.read_gradebook(binary_workbook(style, scale))
    assert book.scores.tolist() == read(ROWS).scores.tolist()
    assert [item.max_points for item in book.items] == [None, maximum, maximum]


def test_an_old_binary_workbook_that_is_cut_off_says_so():
    with pytest.raises(core.InputError, match="cut off"):
        core.read_gradebook(binary_workbook("0%", 0.01)[:2000])
