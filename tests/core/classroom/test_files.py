"""Teams and guided clusterings of real exports, through the command line and into files."""

import csv
import json
import re

import numpy as np
import pandas as pd
import pytest

import core
from cohortlens.cli import main
from cohortlens.report.teams import canvas_file, printable_sheet
from core.classroom.recipes import described, fitted
from core.classroom.teams import TEAMS
from core.classroom.teams.arrangement import Arrangement
from core.gradebook.frames import from_frame


def teams_of(book, **options):
    return Arrangement(book, core.analyse(book, "teams", **options))


def test_the_command_line_takes_pairs_by_name_or_key(samples, capsys, tmp_path):
    file = str(samples / "canvas_gradebook.csv")
    book = core.read_gradebook(file)
    rules = ["--together", "Ashquist, Ines", book.student_keys[1], "--apart", *book.student_keys[1:3]]
    assert main(["run", "teams", file, "--size", "3", "--mode", "alike", *rules, "--json"]) == 0
    labels = json.loads(capsys.readouterr().out)["labels"]
    assert labels[0] == labels[1] != labels[2]
    assert main(["run", "teams", file, "--within", "Section", "-o", str(tmp_path / "teams.csv")]) == 0
    assert "24 students in 6 mixed teams of 4." in capsys.readouterr().out
    assert (pd.read_csv(tmp_path / "teams.csv").groupby("Team")["Section"].nunique() == 1).all()
    assert main(["run", "teams", file, "--apart", "Iverundry, Thea", "Ashquist, Ines"]) == 2
    assert "Several students are called" in capsys.readouterr().err


def test_the_command_line_guides_by_a_column(samples, capsys, tmp_path):
    arguments = ["--labels", "Midterm", "--k", "2", "-o", str(tmp_path / "guided.xlsx")]
    assert main(["run", "guided", str(samples / "canvas_gradebook.csv"), *arguments]) == 0
    assert "on held-out students" in capsys.readouterr().out
    items = pd.read_excel(tmp_path / "guided.xlsx", sheet_name="Items", engine="calamine")["Item"].tolist()
    assert (len(items), "Midterm" in items) == (7, False)


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        (
            "canvas_gradebook.csv",
            {"canvas_user_id": "ID", "user_id": "SIS User ID", "login_id": "SIS Login ID"},
        ),
        ("canvas_quiz_student_analysis.csv", {"canvas_user_id": "id", "user_id": "sis_id"}),
        ("moodle_grades.csv", {"login_id": "Email address"}),
        ("blackboard_ultra.csv", {"login_id": "Username"}),
    ],
)
def test_canvas_gets_only_ids_that_are_its_own(samples, name, columns):
    book = core.read_gradebook(samples / name)
    teams = teams_of(book)
    head, *rows = csv.reader(canvas_file(teams).decode().splitlines())
    assert head == ["name", *columns, "group_name"]
    expected = zip(book.students, *map(book.identifiers.get, columns.values()), teams.labels, strict=True)
    assert sorted(rows) == sorted([*ids, f"Team {team + 1}"] for *ids, team in expected)


def test_a_file_without_ids_has_no_canvas_file(samples):
    with pytest.raises(core.InputError, match="no Canvas id"):
        canvas_file(teams_of(core.read_gradebook(samples / "teacher_markbook.xlsx")))


def test_the_sheet_is_in_the_order_of_names_and_has_no_marks():
    names = ["Zed", "<b>Yan</b>", "Max", "Bea", "Ann", "Ann"]
    book = from_frame(pd.DataFrame({"Quiz": np.arange(97, 91, -1)}, index=names))
    sheet = printable_sheet(teams_of(book, size=3, mode="alike"), "7 <C>").decode().split("<body>")[1]
    teams = sorted(re.findall("<li>(.*?)</li>", team) for team in sheet.split("<section>")[1:])
    assert teams == [["&lt;b&gt;Yan&lt;/b&gt;", "Max", "Zed"], ["Ann (1)", "Ann (2)", "Bea"]]
    assert not re.search(r"9\d|alike|<C>", sheet)


def test_a_recipe_is_fitted_to_a_later_upload_and_says_what_is_gone(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    keys, item = book.student_keys, book.items[0].key
    options = {"size": 3, "apart": [keys[:2], keys[2:4]], "items": [item, "gone"], "where": {"Room": ["1"]}}
    values, lacking = fitted(options, book.select(range(1, 24)))
    assert values == {"size": 3, "apart": [keys[2:4]], "items": [item], "where": {}}
    assert lacking == ["1 chosen item", "1 keep-apart rule", "the filter “Room: 1”"]
    assert described(TEAMS, values) == "Teams, team size 3, 1 keep-apart rule, 1 chosen item"
