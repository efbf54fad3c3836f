"""A generated class, written in each format and saved with seeded habits, reads back equal."""

import csv
import io
import random
import unicodedata
from dataclasses import dataclass

import pytest

from core.gradebook.reading import read_gradebook

FIRST = ["Ann", "Zoë", "NA", "Max", "Jörg", "Min", "Inés", "Mark", "Jean-Luc", "May"]
LAST = ["Lee", "O'Neil", "Müller", "Mean", "de la Cruz", "Null", "Bréard", "Best", "Test"]
TITLES = [
    "Final Exam",
    "Lab 2 - Total Reflection",
    "Essay, part 1",
    "Übung 3",
    "Quiz (retake)",
    'The "big" test',
]
TITLES += ["Map Skills", "Unit 4; review", "Mean and median", "Quiz 1", "Quiz 1"]


@dataclass
class Student:
    first: str
    last: str
    number: str
    marks: list

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def email(self):
        return f"s{self.number}@example.edu"


def generate(rng):
    titles = rng.sample(TITLES, rng.randint(2, 7))
    maxima = [rng.choice([5.0, 10.0, 12.5, 100.0]) for _ in titles]
    students = []
    for n in range(rng.choice([3, 8, 30, 60])):
        # The first student has every mark, so that no item is empty and a long table meets them in order.
        marks = [None if n and rng.random() < 0.15 else rng.randint(0, int(4 * most)) / 4 for most in maxima]
        students.append(Student(rng.choice(FIRST), rng.choice(LAST), f"{4200 + 7 * n:07}", marks))
    return list(zip(titles, maxima, strict=True)), students


def flat(groups):
    return [cell for group in groups for cell in group]


def filled(marks, blank):
    return [blank if mark is None else mark for mark in marks]


def canvas(items, students, spell):
    yield [
        "Student",
        "ID",
        "Section",
        *(f"{t} ({900 + n})" for n, (t, _) in enumerate(items)),
        "Current Score",
    ]
    yield ["    Points Possible", "", "", *(most for _, most in items), "(read only)"]
    yield from ([s.name, s.number, "A", *filled(s.marks, "EX"), 55.5] for s in students)
    yield ["Student, Test", "9", "A", *(most for _, most in items), 100.0]


def canvas_quiz(items, students, spell):
    pairs = flat((f"{900 + n}: {title}", spell(most)) for n, (title, most) in enumerate(items))
    yield ["name", "id", "attempt", *pairs, "n correct", "n incorrect", "score"]
    yield from ([s.name, s.number, "1", *flat(("42", m) for m in s.marks), "1", "2", 3.0] for s in students)


def moodle(items, students, spell):
    twins = flat((f"{title} (Real)", f"{title} (Percentage)") for title, _ in items)
    yield [
        "First name",
        "Last name",
        "ID number",
        *twins,
        "Course total (Real)",
        "Last downloaded from this course",
    ]
    for s in students:
        yield [
            s.first,
            s.last,
            s.number,
            *flat((m, "50.00 %") for m in filled(s.marks, "-")),
            9.0,
            "1764590400",
        ]


def moodle_quiz(items, students, spell):
    questions = [f"Q. {n + 1} /{spell(most)}" for n, (_, most) in enumerate(items)]
    yield ["Surname", "First name", "Email address", "State", f"Grade/{spell(10)}", *questions]
    for s in students:
        yield [s.last, s.first, s.email, "In progress", "-", *("-" for _ in items)]
        yield [s.last, s.first, s.email, "Finished", 5.0, *filled(s.marks, "Requires grading")]
    yield ["Overall average", "", "", "", 5.0, *(1.0 for _ in items)]


def blackboard(items, students, spell):
    columns = [f"{title} [Total Pts: {most:g} Score] |{900 + n}" for n, (title, most) in enumerate(items)]
    yield ["Last Name", "First Name", "Username", "Total [Total Pts: up to 9 Score] |1", *columns]
    yield from ([s.last, s.first, f"u{s.number}", 9.0, *filled(s.marks, "Needs Grading")] for s in students)


def brightspace(items, students, spell):
    columns = [f"{title} Points Grade <Numeric MaxPoints:{most:g} Weight:10>" for title, most in items]
    yield ["OrgDefinedId", "Last Name", "First Name", *columns, "End-of-Line Indicator"]
    yield from ([f"#{s.number}", s.last, s.first, *s.marks, "#"] for s in students)


def classroom(items, students, spell):
    yield ["Last Name", "First Name", "Email Address", *(title for title, _ in items)]
    yield ["Date", "", "", *("Oct 3, 2025" for _ in items)]
    yield ["Points", "", "", *(most for _, most in items)]
    yield from ([s.last, s.first, s.email, *s.marks] for s in students)


def google_forms(items, students, spell):
    yield ["Timestamp", "Username", "Total score", "Name", *flat((t, f"{t} [Score]") for t, _ in items)]
    for s in students:
        marks = ["--" if mark is None else spell(mark) for mark in s.marks]
        answers = flat(("42", f"{mark} / {most:g}") for mark, (_, most) in zip(marks, items, strict=True))
        yield ["2025/10/06 9:02:35 AM GMT+1", s.email, "1.00 / 9", s.name, *answers]


def gradescope_course(items, students, spell):
    yield ["Name", "SID", *flat((t, f"{t} - Max Points", f"{t} - Lateness (H:M:S)") for t, _ in items)]
    for s in students:
        yield [
            s.name,
            s.number,
            *flat((m, most, "00:00:00") for m, (_, most) in zip(s.marks, items, strict=True)),
        ]


def gradescope_assignment(items, students, spell):
    yield [
        "Name",
        "SID",
        "Total Score",
        "Max Points",
        "View Count",
        *(f"{t} ({most} pts)" for t, most in items),
    ]
    yield from ([s.name, s.number, 7.0, 20.0, "3", *s.marks] for s in students)


def teams(items, students, spell):
    yield ["First Name", "Last Name", "Email Address", *flat((t, "Points", "Feedback") for t, _ in items)]
    for s in students:
        yield [
            s.first,
            s.last,
            s.email,
            *flat((m, most, "Good") for m, (_, most) in zip(s.marks, items, strict=True)),
        ]


def microsoft_forms(items, students, spell):
    yield ["ID", "Start time", "Email", "Name", "Total points", *flat((t, f"Points - {t}") for t, _ in items)]
    for n, s in enumerate(students):
        yield [str(n + 1), "10/6/25 9:00", s.email, s.name, 4.0, *flat(("1989", m) for m in s.marks)]


def openedx_problems(items, students, spell):
    yield ["Student ID", "Username", "Grade", *flat((f"{t} (Earned)", f"{t} (Possible)") for t, _ in items)]
    for s in students:
        pairs = zip(s.marks, items, strict=True)
        yield [
            s.number,
            s.name + s.number,
            0.5,
            *flat(["Not Available"] * 2 if m is None else (m, i[1]) for m, i in pairs),
        ]


def sakai(items, students, spell):
    yield [
        "Student ID",
        "Name",
        *flat((f"{t} [{spell(most)}]", f"* {t}") for t, most in items),
        "# Course Grade",
    ]
    yield from ([s.number, s.name, *flat((m, "7") for m in s.marks), 80.0] for s in students)


def own_sheet(items, students, spell):
    yield ["No.", "Name", "Student number", *(title for title, _ in items), "Total"]
    yield ["", "Out of", "", *(most for _, most in items), ""]
    yield from ([str(n + 1), s.name, s.number, *filled(s.marks, "abs"), 31.0] for n, s in enumerate(students))
    yield ["", "Class average", "", *(2.25 for _ in items), ""]


def students_across(items, students, spell):
    yield ["Assessment", "Out of", *(s.name for s in students), "Class average"]
    yield ["Student ID", "", *(s.number for s in students), ""]
    yield from ([title, most, *(s.marks[n] for s in students), 2.25] for n, (title, most) in enumerate(items))


def long_table(items, students, spell):
    yield ["Score", "Item", "Item ID", "Student", "Student ID", "Out of"]
    for s in students:
        yield from (
            [s.marks[n], title, str(n), s.name, s.number, most] for n, (title, most) in enumerate(items)
        )


WRITERS = [
    *(
        canvas,
        canvas_quiz,
        moodle,
        moodle_quiz,
        blackboard,
        brightspace,
        classroom,
        google_forms,
        gradescope_course,
    ),
    *(
        gradescope_assignment,
        teams,
        microsoft_forms,
        openedx_problems,
        sakai,
        own_sheet,
        students_across,
        long_table,
    ),
]


def with_habits(rows, rng):
    headings, *body = rows
    case = rng.choice([str, str, str.upper, str.lower])
    rows = [[case(heading) if heading.isascii() else heading for heading in headings], *body]
    if rng.random() < 0.3:
        rows = [
            [f" {cell} " if isinstance(cell, str) and rng.random() < 0.3 else cell for cell in row]
            for row in rows
        ]
    if rng.random() < 0.3:
        rows = [[*row, ""] for row in rows]
    if rng.random() < 0.3:
        rows = [["", *row] for row in rows]
    if rng.random() < 0.3:
        rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * len(rows[0])]))
    if rng.random() < 0.3:
        rows[:0] = [["Biology 1, autumn term"], ["Exported:", "2025-10-06"], []]
    return rows


def as_text_file(rows, spell, rng):
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t"),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerows([spell(cell) if isinstance(cell, float) else cell for cell in row] for row in rows)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    form = "NFC" if encoding == "cp1252" else rng.choice(["NFC", "NFD"])
    return unicodedata.normalize(form, text.getvalue()).encode(encoding)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("writer", WRITERS)
def test_round_trip(xlsx, writer, seed):
    rng = random.Random(f"{writer.__name__} {seed}")
    items, students = generate(rng)
    decimal_mark = rng.choice(".,")

    def spell(number):
        return f"{number:.2f}".replace(".", decimal_mark)

    rows = with_habits(list(writer(items, students, spell)), rng)
    book = read_gradebook(
        xlsx(Marks=rows) if rng.random() < 0.2 else as_text_file(rows, spell, rng)
    ).to_dict()

    assert book["scores"] == [student.marks for student in students]
    suffix = (lambda student: student.number) if writer is openedx_problems else (lambda student: "")
    assert [name.lower() for name in book["students"]] == [(s.name + suffix(s)).lower() for s in students]
    if writer is not moodle_quiz:
        assert [name.lower() for name in book["items"]] == [title.lower() for title, _ in items]
    stated = writer not in (moodle, microsoft_forms)
    assert book["max_points"] == [most if stated else None for _, most in items]
