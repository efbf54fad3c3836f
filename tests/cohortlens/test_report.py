import html
import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

import core
from cohortlens.cli import main
from cohortlens.report.findings import QUESTIONS
from cohortlens.report.findings.finding import Source, is_technical
from cohortlens.report.redaction import Redactor
from components.bars import bar_chart
from components.static_figure import as_svg


def report(file, out, *flags):
    assert main(["report", str(file), "-o", str(out), *flags]) == 0
    return out.read_bytes()


def all_text(data):
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            data = b"".join(map(parts.read, parts.namelist()))
    return html.unescape(data.decode())


@pytest.fixture
def with_a_trio(tmp_path):
    """Two groups of 14, and three students who alone have 97 on the essay."""
    generator = np.random.default_rng(0)
    centres = np.repeat([[80] * 6, [70, 40] * 3, [15, 60, 15, 60, 15, 97]], [14, 14, 3], axis=0)
    table = pd.DataFrame((centres + generator.normal(0, 3, centres.shape)).round(), columns=list("ABCDEF"))
    table = table.add_prefix("Task ").rename(columns={"Task F": "<b>Essay</b> =1+1"})
    table.iloc[28:, 5] = 97
    table.insert(0, "Student", [f"Pupil{chr(97 + row % 26)} Family{row}" for row in range(31)])
    table.to_csv(file := tmp_path / "for Family3, Pupild.csv", index=False)
    return file


@pytest.mark.parametrize("sample", ["canvas_gradebook.csv", "moodle_quiz_grades.csv", "moodle_logs.csv"])
@pytest.mark.parametrize("kind", ["html", "xlsx"])
def test_without_names_no_name_id_or_address_is_in_the_bytes(samples, tmp_path, sample, kind):
    book = core.read_gradebook(samples / sample)
    named, nameless = (
        all_text(report(samples / sample, tmp_path / f"r.{kind}", *flags)) for flags in ([], ["--hide-names"])
    )
    words = {word for name in book.students for word in re.findall(r"\w{4,}", name)}
    secrets = {*book.students, *words, *(text for ids in book.identifiers.values() for text in ids if text)}
    assert all(name in named for name in book.students)
    assert [secret for secret in secrets if re.search(rf"\b{re.escape(secret)}\b", nameless)] == []
    assert core.__version__ in nameless


def test_a_small_group_gets_no_figures_and_cannot_be_worked_out(with_a_trio, tmp_path):
    def sheets(*flags):
        book = openpyxl.load_workbook(io.BytesIO(report(with_a_trio, tmp_path / "r.xlsx", *flags)))
        return {sheet.title: list(sheet.values) for sheet in book}

    named, nameless = sheets(), sheets("--hide-names")
    assert sorted(row[1] for row in named["Clusters"][1:]) == [3, 14, 14]
    assert "97.0" in named["Profiles"][-1]
    assert [row[1] for row in nameless["Clusters"][1:]] == [14]
    assert nameless["Profiles"][-1].count("–") == 2
    assert "Roster" not in nameless
    assert nameless["About"][1] == ("Class", "Report on a class")


@pytest.mark.parametrize("kind", ["html", "xlsx"])
def test_cautions_about_the_file_are_given_but_not_quoted_without_names(with_a_trio, tmp_path, kind):
    with_a_trio.write_text(with_a_trio.read_text() + "Late Comer,50,50,see Kiki,50,50,50\n")
    named, nameless = (
        all_text(report(with_a_trio, tmp_path / f"r.{kind}", *flags)) for flags in ([], ["--hide-names"])
    )
    assert "neither marks nor known words: “see Kiki”" in named
    assert "Kiki" not in nameless and "notes on how the file was read" in nameless


def test_the_page_is_self_contained_and_keeps_text_as_text(with_a_trio, tmp_path):
    page = report(with_a_trio, tmp_path / "r.html").decode()
    assert not re.search(r"<script|<link|<img|<b>|src=|href=|url\(", page)
    assert "&lt;b&gt;Essay&lt;/b&gt;" in page
    assert "<h2>This class has 3 distinct groups</h2>" in page
    assert '"method": "auto"' in page
    assert len([ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page)]) >= 5


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["-o", "r.pdf"], "End the name in .html or .xlsx"),
        (["-o", "r.html", "--where", "Room=1"], "no attribute “Room”"),
        (["-o", "r.html", "--hide-names"], "at least 5 students"),
    ],
)
def test_what_cannot_be_done_is_named(tmp_path, monkeypatch, capsys, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "few.csv").write_text("Student,Quiz,Test,Essay\nAb,1,5,3\nCd,2,7,1\nEf,9,4,4\nGh,3,3,8\n")
    assert main(["report", "few.csv", *flags]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("r.*"))


def test_names_are_blotted_out_in_any_order_but_ordinary_words_stay(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    last, first = book.students[0].split(", ")
    text = f"Quiz 1 for {first.upper()}_{last} and {last}, {first}!"
    assert Redactor(book, [])(text) == "Quiz 1 for … and …!"


@pytest.mark.parametrize("kind", ["html", "xlsx"])
def test_part_of_a_name_goes_from_files_items_and_topics_even_when_cut_short(tmp_path, kind):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 11, (12, 4)))
    table.columns = [
        "Essay (Mark)",
        "The long second attempt of Lefevrier, as resat",
        "Ask mum@home.example",
        "ZoeKim2",
    ]
    others = [f"Pupil Family{letter}" for letter in "abcdefghi"]
    table.insert(0, "Student", ["Mark Olsen", "Hugo Lefèvrier", "Zoé Kim", *others])
    table.to_csv(file := tmp_path / "about_olsen.csv", index=False)
    text = all_text(report(file, tmp_path / f"r.{kind}", "--hide-names", "--topics", "Hugo's=Essay (Mark)"))
    assert re.findall(r"\(Mark|[oO]lsen|Hugo|Lef(?!t)|rier|Zoe|Kim|mum@", text) == []
    assert "mastery mark" in text


@pytest.mark.parametrize("kind", ["html", "xlsx"])
def test_nicknames_and_initials_go_and_the_courses_own_words_stay(tmp_path, kind):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 11, (12, 8)).astype(float))
    resit = "The second attempt at the long essay, which only bob has handed in"
    table.columns = [
        "HW 1",
        "HW 2",
        "HW 3",
        "Talk by Benny",
        "Poster (E.Q.)",
        "Poster QE",
        "Beth's quiz",
        resit,
    ]
    table.iloc[2:, -1] = np.nan
    others = [f"Pupil Family{letter}" for letter in "abcdefgh"]
    table.insert(0, "Student", ["Benjamin Roe", "Elizabeth Quist", "Hugo West", "Robert Kim", *others])
    table.to_csv(file := tmp_path / "for Peggy.csv", index=False)
    topics = ["--topics", "Homework=HW 1,HW 2,HW 3", "Speaking=Talk by Benny,Poster (E.Q.)"]
    for flags in (topics, []):
        text = all_text(report(file, tmp_path / f"r.{kind}", "--hide-names", *flags))
        assert re.findall(r"[Bb]enny|E\.Q|\(e\.q|QE|Beth|Peggy|bob|The second|handed in", text) == []
    assert {"HW 2", "Talk by …"} <= set(re.findall("HW 2|Talk by …", text))


def test_the_findings_take_no_statistics_to_read(samples):
    book = core.read_gradebook(samples / "canvas_gradebook.csv")
    for question in QUESTIONS:
        finding = question.find(Source(book), question.answer(book, {"items": None, "mastery": 60}))
        texts = [
            finding.headline,
            finding.explanation,
            *finding.plain_cautions,
            *dict(finding.lines).values(),
        ]
        assert list(filter(is_technical, texts)) == []
    assert is_technical("With 5 students, k stops at 2.")
    assert not is_technical("Look again at “Correlation quiz”.")


def test_a_large_class_gets_a_short_report_and_a_whole_workbook(tmp_path):
    marks = np.random.default_rng(0).integers(0, 11, (400, 3))
    pd.DataFrame(marks).add_prefix("Task ").to_csv(file := tmp_path / "marks.csv", index=False)
    assert report(file, tmp_path / "r.html").count(b"<tr>") < 100
    needs = openpyxl.load_workbook(io.BytesIO(report(file, tmp_path / "r.xlsx")))["Who needs what"]
    assert ["Task 0" in (text or "") for _, text in needs.values][1:] == (marks[:, 0] < 7).tolist()


def test_the_class_average_gives_away_no_few_marks(tmp_path):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        np.repeat([[80.0] * 8, [30.0] * 8], [16, 6], axis=0) + generator.normal(0, 3, (22, 8))
    )
    table.iloc[16:20, 7] = np.nan
    table.round().add_prefix("Task ").to_csv(file := tmp_path / "marks.csv", index=False)
    data = report(file, tmp_path / "r.xlsx", "--hide-names")
    *_, whole, thin = openpyxl.load_workbook(io.BytesIO(data))["Profiles"].values
    assert "–" not in whole
    assert thin[1:3] == ("–", "–")


def test_a_filter_that_leaves_out_only_a_few_is_refused(tmp_path, capsys):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 11, (12, 4))).add_prefix("Task ")
    table.assign(Section=["A"] * 10 + ["B"] * 2).to_csv(file := tmp_path / "marks.csv", index=False)
    flags = ["-o", str(tmp_path / "r.html"), "--hide-names", "--where", "Section=A"]
    assert main(["report", str(file), *flags]) == 2
    assert "leaves out fewer than 5" in capsys.readouterr().err


def test_students_who_are_called_the_same_are_told_apart(samples, tmp_path):
    text = all_text(report(samples / "canvas_gradebook.csv", tmp_path / "r.html"))
    assert set(re.findall(r"Iverundry, Thea( \(\w+\))?", text)) == {" (tiverundry)", " (tiverundry2)"}


def test_drawn_bars_are_as_long_as_their_values():
    chart = bar_chart(["a", "b"], [1, 3], ["1", "3"], "Students", "Topic", 4)
    bars = ElementTree.fromstring(as_svg(chart.figure, "Bars", 100)).findall("rect")
    short, long = (float(bar.get("width")) for bar in bars)
    assert long / short == pytest.approx(3, rel=0.01)
    assert float(bars[0].get("y")) < float(bars[1].get("y"))


def test_a_count_that_is_held_back_claims_no_more_than_is_known(samples):
    source = Source(core.read_gradebook(samples / "canvas_gradebook.csv"), nameless=True)
    assert [source.count(students, 12) for students in (4, 7, 8, 12)] == [
        "fewer than 5",
        "7",
        "all but fewer than 5",
        "12",
    ]
