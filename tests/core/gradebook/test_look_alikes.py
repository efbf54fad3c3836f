"""Names, titles and numbers that look like something else are read for what they are."""

# The rows of a file cannot be wrapped.
# ruff: noqa: E501

import io
import re
import zipfile

import numpy as np
import pytest
import xlsxwriter

from core.gradebook.choices import ChoiceNeededError
from core.gradebook.joining import join
from core.gradebook.reading import read_gradebook

MOODLE = "First name,Last name,Email address"


def from_lines(text):
    return read_gradebook(text.replace("|", "\n").encode() + b"\n")


@pytest.mark.parametrize(
    ("text", "students"),
    [
        (
            "Name,Q1,Q2|Al Ray,9,2|Max Marks,3,4|Dev Mean,1,1|Bo Li,5,8",
            ["Al Ray", "Max Marks", "Dev Mean", "Bo Li"],
        ),
        ("Name,Q1,Q2|Al Ray,9,2|Bo Li,5,8|Max Marks,10,10|Std Dev,2,3", ["Al Ray", "Bo Li"]),
        ("Name,Q1,Q2|Ann,1,2|Bob,3,4||Updated 3 Oct", ["Ann", "Bob"]),
        ("LastName,FirstName,ID,SIS User ID,HW (4001)|Li,Bo,1,77,5|Student,Test,2,,9", ["Bo Li"]),
        ("Student,ID,SIS User ID,HW (4001)|Bo Li,1,77,5|Estudiante de prueba,2,,9", ["Bo Li"]),
        (f"Student,SIS User ID,SIS Login ID,HW (4001)|Bo Li,7,{'a' * 40},5|Essai,,{'b' * 40},9", ["Bo Li"]),
        (
            "ID,Start time,Email,Name,Total points,Q,Points - Q|1,,ANONYMOUS,,2,x,2|2,,ANONYMOUS,,0,,",
            ["1", "2"],
        ),
        (",ann,bob,cy|Quiz 1,1,2,3|Essay,2,3,4", ["ann", "bob", "cy"]),
        (",ann,bob,cy|Still life,1,2,3|Clay pot,2,3,4", ["ann", "bob", "cy"]),
        (",algebra,geometry,sets|Ann Lee,1,2,3|Bob,2,3,4", ["Ann Lee", "Bob"]),
        (",Ann,Bob,Cy|Still life,1,2,3|Clay pot,2,3,4", ["Ann", "Bob", "Cy"]),
        (",Ann Lee,Bob Ray|2025-01-06,1,2|2025-01-13,2,3|2025-01-20,0,3", ["Ann Lee", "Bob Ray"]),
        ("Question,Ann Lee,Bob Ray|1,1,0|2,0,0|3,1,1", ["Ann Lee", "Bob Ray"]),
        ("Test,Notes check,Time management|7.5,3,4|2.5,1,1", ["1", "2"]),
        ("Timestamp,Total score,Name,Name [Score]|,1 / 1,Salt,1 / 1|,1 / 1,Salt,1 / 1", ["1", "2"]),
        (
            "Total points,Type your name here:,Points - Type your name here:,Q,Points - Q|1,Al,,x,1|0,Bo,,y,0",
            ["Al", "Bo"],
        ),
        ("Sukunimi,Etunimi,Arvosana/10.00,K. 1 /5.00|Ek,Al,4,2|Li,Bo,2,1", ["Al Ek", "Bo Li"]),
        (",,Q1,Q2|,Max,10,5|1,Ann Lee,1,2|2,Bob Ray,3,4", ["Ann Lee", "Bob Ray"]),
        ("Schüler;T1;T2|Ann;1;2|Bob;2;3|Ø;1,5;2,5", ["Ann", "Bob"]),
        (
            "Assignment,Student,Score,Late|HW 1,Ann,3,No|HW 1,Bob,4,No|HW 2,Ann,1,Yes|HW 2,Bob,2,No",
            ["Ann", "Bob"],
        ),
        ("Item,Kid,Score|Q1,Ann,1|Q1,Bob,0|Q2,Ann,1|Q2,Bob,1", ["Ann", "Bob"]),
        ("Subject,Anxiety,Mood|1,3,4|2,1,1|3,2,2", ["1", "2", "3"]),
        ("Name,Q1,Q2|Al Ray,9,8|May Mean,9,8|Bo Li,5,1", ["Al Ray", "May Mean", "Bo Li"]),
        ("Case,A,B|101,3,4|102,1,1|103,2,2|104,0,5", ["101", "102", "103", "104"]),
        ("Name,Q1,Q2|Max,10,10|Max,3,4|Ann,1,1", ["Max", "Ann"]),
        ("subject,item,response|s1,i1,0|s1,i2,1|s2,i1,1|s2,i2,1", ["s1", "s2"]),
    ],
)
def test_students(text, students):
    assert list(from_lines(text).students) == students


@pytest.mark.parametrize(
    ("text", "maxima"),
    [
        (
            "Name,Test (1),Test (2),Oral (2)|Ann,1,1,2|Bob,0,2,1",
            {"Test (1)": None, "Test (2)": None, "Oral": 2},
        ),
        (",,Q1,Q2|1,Ann Lee,1,2|2,Bob Ray,3,4", dict.fromkeys(["Q1", "Q2"])),
        ("Class,No,Name,Q1,Position|7A,1,Al,1,3|7A,2,Bo,3,1|7B,1,Cy,2,2", {"Q1": None}),
        ("Name,Exam (%),Oral %|Ann,55,0.5|Bob,70,0.8", {"Exam (%)": 100, "Oral %": None}),
        (
            "8B,Sets,,Maps,|Name,a,b,a,b|Al,1,2,3,4|Bo,2,3,4,5",
            dict.fromkeys(["Sets a", "Sets b", "Maps a", "Maps b"]),
        ),
        ("Name,Q1,Q2|Al Ray,10,2|Bo Li,4,20|Max,10,20", {"Q1": 10, "Q2": 20}),
        ("Name,Q1,Q2|Al Ray,9,2|Bo Li,4,17|Max,9,17", {"Q1": None, "Q2": None}),
        ("Name,Q1,Q2|Al Ray,8,2|Bo Li,4,12|Max points,8,12", {"Q1": 8, "Q2": 12}),
        ("Name,Q1,Q2|Al Ray,8,6|Bo Li,8,2|Cy Orr,3,6|Max,8,6", {"Q1": 8, "Q2": 6}),
        ("Name,Q1,Q2|Al Ray,8,6|Bo Li,8,2|Cy Orr,3,6|Min,3,2|Max,8,6", {"Q1": None, "Q2": None}),
        (
            "First Name,Last Name,Email Address,Points,Points,Feedback,Feedback,Points,Feedback,Lab,Points,Feedback|"
            "Al,Ray,a@x.edu,7,10,,3,5,Good,11,20,|Bo,Li,b@x.edu,4,10,,2,5,,15,20,",
            {"Points": 10, "Feedback": 5, "Lab": 20},
        ),
        ("Name,A,B,Sum of angles|Al,1,2,3|Bo,2,2,4", dict.fromkeys(["A", "B", "Sum of angles"])),
        (
            "Oppilas,Sets,,,Total|,a,b,c,|Al Ray,1,2,3,6|Bo Li,2,3,0,5",
            dict.fromkeys(["Sets a", "Sets b", "Sets c"]),
        ),
        ("Name,Bonus /2|Ann,3|Bob,4", {"Bonus": 2}),
        ("Name,ID badge design,Stream|Ann,3,A|Bob,4,B", {"ID badge design": None}),
        ("Name,K,L,M,N|Ann,1,2,4,9|Bob,2,1,7,3", dict.fromkeys("KLMN")),
        (",a,b|0,5,7|1,3,2|2,4,4", dict.fromkeys("ab")),
        (";v|e1;1|e2;0|e3;1", {"v": None}),
        (
            "Name,A,B,Average speed|a,1,0,1|b,0,1,0|c,1,1,1|d,0,0,0|e,1,0,0|f,0,1,1",
            dict.fromkeys(["A", "B", "Average speed"]),
        ),
        (
            "ID,Start time,Name,Total points,Points of view,Points - Points of view|1,,Ann,2,7,2|2,,Bob,0,3,0",
            {"Points of view": None},
        ),
        (
            f"{MOODLE},Quiz: Grand total (Real),Unit 1: Sets total (Real),Lab (Real)|A,B,a@x.org,1,2,Competent",
            {"Quiz: Grand total": None, "Lab": None},
        ),
    ],
)
def test_items(text, maxima):
    assert {item.name: item.max_points for item in from_lines(text).items} == maxima


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("1,3,5|2,3,1|3,3,3", [1, 3, 5]),
        ("-0.5,0.25|1.5,0.75|0.5,2", [-0.5, 0.25]),
        (",1,0|1,1,0|0,,1|1,0,0", [None, 1, 0]),
        ("Scores||,0,0,1|,1,1,0|,0,1,1", [0, 0, 1]),
        (",7,3|,2,4|,5,5", [7, 3]),
        ("1,2.1,2.2,3|5,4,4,0|2,2,1,1", [5, 4, 4, 0]),
    ],
)
def test_a_first_row_of_numbers_is_a_student_unless_it_numbers_questions(text, first_row):
    assert from_lines(text).to_dict()["scores"][0] == first_row


@pytest.mark.parametrize(
    "text",
    [
        ",Email address,Video,|Ann Lee,a@x.org,Completed,2025-10-06|Bo Li,b@x.org,Not completed,",
        ",a,b,girl s|e1,1,0,1|e2,0,1,0",
        "Sukunimi,Etunimi,E-mail,A,B|Pvm,,,2025-10-06,2025-10-07|Pisteet,,,5,9|Li,Bo,b@x.org,1,2|Ek,Al,a@x.org,3,4",
        "Etunimi,Sukunimi,A: B (Arvo),Summa (Arvo),Ladattu|Bo,Li,1,1,1764590400|Al,Ek,2,2,1764590400",
    ],
)
def test_an_export_known_by_its_shape_may_start_in_column_b(text):
    moved, plain = from_lines("," + text.replace("|", "|,")), from_lines(text)
    assert moved.source == plain.source != "Table"
    for key in ("students", "items", "max_points", "scores"):
        assert moved.to_dict()[key] == plain.to_dict()[key]


def test_the_first_sheet_of_marks_may_have_one_item_or_no_names(xlsx):
    later = [["Name", "A", "B"], ["Ann", 1, 2], ["Bob", 3, 4]]
    one_item = [["Name", "Quiz 1"], ["Ann", 1], ["Bob", 2]]
    nameless = [["x", "y", "z"], *([n % 3, n % 5, n % 2] for n in range(10))]
    for first in (one_item, nameless):
        assert read_gradebook(xlsx(Autumn=first, Spring=later)).reading.sheet == "Autumn"


def test_a_long_table_may_begin_with_many_rows_of_one_student():
    rows = [f"{name},Quiz {n},{n % 7},No" for name in ("Ann Lee", "Bo Li") for n in range(50)]
    book = from_lines("|".join(["Student,Assignment,Score,Late", *rows]))
    assert (book.students, book.scores.shape) == (("Ann Lee", "Bo Li"), (2, 50))


def test_codes_under_no_heading_join_with_ids():
    joined = join([from_lines(",A|s1,1|s2,2"), from_lines("Student ID,B|S2,5|S1,6")])
    assert joined.scores.tolist() == [[1, 6], [2, 5]]


def test_the_statements_of_one_grid_share_a_scale():
    answers = "|2025-01-06 9:00,Agree,Somewhat agree|2025-01-06 9:05,Disagree,Neutral"
    assert from_lines("Timestamp,Maths [a],Art [b]" + answers).scores.tolist() == [[4, 4], [2, 3]]
    with pytest.raises(ChoiceNeededError, match="more than five steps"):
        from_lines("Timestamp,Maths [a],Maths [b]" + answers)


def test_cells_shown_as_percentages_are_read_as_shown():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as workbook:
        workbook.add_worksheet("Old").write("B2", 0.5)
        sheet = workbook.add_worksheet("Marks")
        sheet.activate()
        workbook.worksheets()[0].hide()
        sheet.write_column("B3", ["Name", "Ann", "Bob"])
        for at, (name, shown) in enumerate(
            {"Essay": 9, "Oral": "0.0 %", "Lab": '0.00"%"', "Quiz": 0}.items()
        ):
            sheet.write_column(2, 2 + at, [name, 0.85, 0.07], workbook.add_format({"num_format": shown}))
    book = read_gradebook(data.getvalue())
    assert book.scores.tolist() == [[85, 85, 0.85, 0.85], [7, 7, 0.07, 0.07]]
    assert [item.max_points for item in book.items] == [100, 100, None, None]


def test_percentages_in_an_ods_file(samples):
    def row(name, kind, value, repeats=""):
        return (
            f'<table:table-row><table:table-cell office:value-type="string"><text:p>{name}</text:p>'
            f'</table:table-cell><table:table-cell {repeats} office:value-type="{kind}" {value}/></table:table-row>'
        )

    twice, data = 'table:number-columns-repeated="2"', io.BytesIO()
    rows = row("Name", "string", 'office:string-value="Essay"', twice)
    rows += row("Ann", "percentage", 'office:value="0.85"', twice) + row(
        "Bob", "percentage", 'office:value="1"'
    )
    with zipfile.ZipFile(samples / "moodle_grades_es.ods") as old, zipfile.ZipFile(data, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, re.sub(rb"(?s)<table:table-row.*</table:table-row>", rows.encode(), old.read(name))
            )
    assert read_gradebook(data.getvalue()).to_dict()["scores"] == [[85, 85], [100, None]]


@pytest.mark.parametrize(("backwards", "kind"), [(0, "marks"), (1, "marks"), (3, "ordinal")])
def test_numbers_that_run_against_each_other_are_ratings(backwards, kind):
    random = np.random.default_rng(0)
    signs = np.where(np.arange(8) < backwards, -1, 1)
    answers = 1 + np.digitize(random.normal(size=(120, 1)) * signs + random.normal(size=(120, 8)), [-1, 0, 1])
    lines = [
        "Name," + ",".join("ABCDEFGH"),
        *(f"P{n}," + ",".join(map(str, row)) for n, row in enumerate(answers)),
    ]
    assert {item.kind for item in from_lines("|".join(lines)).items} == {kind}
