"""A simulated file in each export format, at any size.

A cell is a template: `{n}` is the student's number, `{i}` the item's, `{m}` a mark, `{t}` a time and `{r}` a
long random number.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter

from core.arrays import Ints

MOST_ROWS = 2_000_000  # of a long table, so that a log stays within the limit of 200 MB
_HALVES = (*(f"{mark / 2:g}" for mark in range(41)), "", "")
_CENTS = (*(f"{mark / 100:.2f}" for mark in range(10_001)), *[""] * 400, *["EX"] * 100)
_RIGHT_OR_WRONG, _AGREEMENT = (
    ("0", "1"),
    ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"),
)
_TIME = "2025-10-06 12:24:07"


@dataclass(frozen=True)
class Export:
    """`once` has the columns that stand once, and `each` those that every item has. Without `each`, the table
    has a row for each student and item. A row of `notes` has its label, and its cell under every item.
    """

    once: Mapping[str, str]
    each: Mapping[str, str] = field(default_factory=dict)
    marks: Sequence[str] = _HALVES
    notes: Sequence[tuple[str, str]] = ()
    separator: str = ","
    encoding: str = "utf-8"

    def text(self, students: int, items: int, seed: int) -> bytes:
        generator = np.random.default_rng(seed)
        if self.each:
            numbers = {"n": np.arange(students)}
            columns = [*self.once.items()]
            columns += [(h.format(i=i + 1), cell) for i in range(items) for h, cell in self.each.items()]
        else:
            cells = generator.permutation(students * items)[:MOST_ROWS]
            numbers, columns = {"n": cells // items, "i": cells % items}, [*self.once.items()]
        texts = {name: pa.array(values + 10_001).cast(pa.string()) for name, values in numbers.items()}
        body = [self._filled(cell, texts, generator) for _, cell in columns]
        top = [[heading for heading, _ in columns]]
        top += [[label, *[""] * (len(self.once) - 1), *[cell] * items] for label, cell in self.notes]
        lines = [
            *map(self.separator.join, top),
            *pc.binary_join_element_wise(*body, self.separator).to_pylist(),
        ]
        return "\n".join([*lines, ""]).encode(self.encoding)

    def _filled(
        self, cell: str, texts: Mapping[str, pa.Array], generator: np.random.Generator
    ) -> pa.Array | str:
        def draw(count: int) -> Ints:
            return generator.integers(0, count, len(texts["n"]))

        def part(name: str) -> pa.Array:
            if name == "m":
                return pa.array(self.marks).take(draw(len(self.marks)))
            if name == "t":  # a time within 100 days
                return pa.array(np.datetime64("2025-09-01T00:00:00") + draw(100 * 86_400)).cast(pa.string())
            return pa.array(draw(90_000_000) + 10_000_000).cast(pa.string()) if name == "r" else texts[name]

        pieces = cell.replace("}", "{").split("{")
        parts = [part(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
        return pc.binary_join_element_wise(*parts, "") if parts[1:] else cell


def as_workbook(text: bytes) -> bytes:
    """Of plain comma-separated text."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, line in enumerate(text.decode().splitlines()):
            sheet.write_row(number, 0, line.split(","))
    return file.getvalue()


_NAME, _EMAIL = "Given{n} Family{n}", "login{n}@example.edu"
_NAMES = {"First Name": "Given{n}", "Last Name": "Family{n}"}
_SURNAME_FIRST = {"Last Name": "Family{n}", "First Name": "Given{n}"}
_FORMS = {"ID": "{n}", "Start time": "{t}", "Completion time": "{t}", "Email": _EMAIL, "Name": _NAME}
# Under the name that a gradebook gives as its source.
EXPORTS = {
    "Table": Export({"Name": _NAME}, {"Q{i}": "{m}"}, [str(mark) for mark in range(21)]),
    "Canvas gradebook": Export(
        {"Student": '"Family{n}, Given{n}"', "ID": "{n}", "SIS Login ID": "login{n}", "Section": "Maths 8"},
        {"Quiz {i} (4800{i})": "{m}"},
        _CENTS,
        [("    Points Possible", "100.00")],
    ),
    "Canvas quiz analysis": Export(
        {"name": _NAME, "id": "{n}", "submitted": "{t}", "n correct": "{m}", "score": "{m}"},
        {"55{i}: Question {i}": "a{m}", "20.0": "{m}"},
    ),
    "Blackboard grades": Export(
        _SURNAME_FIRST | {"Username": "login{n}", "Last Access": "{t}"},
        {"Quiz {i} [Total Pts: 20 Score] |27{i}": '"{m}"'},
        separator="\t",
        encoding="utf-16",
    ),
    "Blackboard test results": Export(
        {"Username": "login{n}"} | _SURNAME_FIRST,
        {"Question {i}": "Why?", "Possible Points {i}": "20", "Auto Score {i}": "{m}"},
    ),
    "Brightspace grades": Export(
        {"OrgDefinedId": "#{n}", "Username": "#login{n}"} | _SURNAME_FIRST,
        {"Lab {i} Points Grade <Numeric MaxPoints:20>": "{m}"},
    ),
    "Brightspace quiz attempts": Export(
        {"Org Defined ID": "{n}", "Attempt #": "1", "Q #": "{i}", "Score": "{m}", "Out Of": "20"}
    ),
    "Google Classroom grades": Export(
        _SURNAME_FIRST | {"Email Address": _EMAIL},
        {"Essay {i}": "{m}"},
        notes=[("Date", '"Oct 3, 2025"'), ("Points", "20")],
    ),
    "Google Forms quiz": Export(
        {"Timestamp": "{t}", "Username": _EMAIL, "Total score": "{m} / 20"},
        {"Why {i}?": "a{m}", "Why {i}? [Score]": "{m}.00 / 1", "Why {i}? [Feedback]": ""},
        _RIGHT_OR_WRONG,
    ),
    "Google Forms survey": Export({"Timestamp": "{t}"}, {"Do you agree? [Claim {i}]": "{m}"}, _AGREEMENT),
    "Gradescope course": Export(
        _NAMES | {"SID": "A{n}", "Email": _EMAIL},
        {"Lab {i}": "{m}", "Lab {i} - Max Points": "20.0", "Lab {i} - Lateness (H:M:S)": "00:00:00"},
    ),
    "Gradescope assignment": Export(
        {"Name": _NAME, "SID": "{n}", "Total Score": "{m}", "Max Points": "20.0"},
        {"{i}: Area (20.0 pts)": "{m}"},
    ),
    "Microsoft Teams grades": Export(
        _NAMES | {"Email Address": _EMAIL}, {"Lab {i}": "{m}", "Points": "20", "Feedback": ""}
    ),
    "Microsoft Forms quiz": Export(
        _FORMS | {"Total points": "{m}"},
        {"Why {i}?": "a{m}", "Points - Why {i}?": "{m}", "Feedback - Why {i}?": ""},
    ),
    "Microsoft Forms survey": Export(_FORMS, {"Claim {i}": "{m}"}, _AGREEMENT),
    "Moodle grades": Export(
        _NAMES | {"Email address": _EMAIL, "Last downloaded from this course": "1764590400"},
        {"Quiz: Week {i} (Real)": "{m}"},
    ),
    "Moodle quiz report": Export(
        _SURNAME_FIRST | {"Email address": _EMAIL, "Status": "Finished", "Grade/10.00": "{m}"},
        {"Q. {i} /1.00": "{m}.00"},
        _RIGHT_OR_WRONG,
    ),
    "Moodle activity completion": Export(
        {"": _NAME, "Email address": _EMAIL}, {"Page {i}": "{m}", " ": _TIME}, ("Completed", "Not completed")
    ),
    "Moodle log": Export(
        {
            "Time": "{t}",
            "User full name": "N {n}",
            "Event context": "P: {i}",
            "Description": "The user with id '{n}' viewed course module id '{i}'.",
        }
    ),
    "Open edX grade report": Export(
        {"Student ID": "{n}", "Email": _EMAIL, "Username": "login{n}", "Grade": "0.5"},
        {"Homework {i}: Vectors": "{m}"},
        ("0.0", "0.25", "0.5", "0.75", "1.0", "Not Attempted"),
    ),
    "Open edX problem report": Export(
        {"Student ID": "{n}", "Username": "login{n}"}, {"Sum {i} (Earned)": "{m}", "Sum {i} (Possible)": "20"}
    ),
    "Qualtrics survey": Export({"StartDate": "{t}", "ResponseId": "R_{n}"}, {"Q{i}": "{m}"}, _AGREEMENT),
    "Sakai gradebook": Export(
        {"Student ID": "login{n}", "Name": '"Family{n}, Given{n}"'},
        {"Essay {i} [20]": "{m}", "* Essay {i}": ""},
    ),
    "CHIC table": Export({"": "e{n}", "Group s": "{m}"}, {"V{i}": "{m}"}, _RIGHT_OR_WRONG, separator=";"),
    "ASSISTments responses": Export(
        {
            "order_id": "{r}",
            "user_id": "{n}",
            "problem_id": "{i}",
            "correct": "{m}",
            "attempt_count": "1{m}",
            "skill_name": "Skill {i}",
        },
        marks=_RIGHT_OR_WRONG,
    ),
    "OULAD assessments": Export({"id_assessment": "{i}", "id_student": "{n}", "score": "{m}"}),
    "DataShop steps": Export(
        {"Anon Student Id": "S{n}", "Problem Name": "P{i}", "Step Name": "x", "Correct First Attempt": "{m}"},
        marks=_RIGHT_OR_WRONG,
        separator="\t",
    ),
    "OneRoster results": Export({"lineItemSourcedId": "L{i}", "studentSourcedId": "S{n}", "score": "{m}"}),
    "Long table": Export({"Student": _NAME, "Assignment": "Essay {i}", "Mark": "{m}"}),
}
