import json
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import core
from cohortlens.cli import main
from core.registry import METHODS


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


@pytest.fixture
def gradebook(samples):
    return samples / "canvas_gradebook.csv"


def test_inspect_says_how_a_file_is_read(run, gradebook):
    code, text, _ = run("inspect", gradebook)
    assert code == 0
    assert text.startswith("Canvas gradebook: 24 students, 8 items, 11 blanks.")
    assert "Student, Test" in text
    assert json.loads(run("inspect", gradebook, "--json")[1]) == core.read_gradebook(gradebook).to_dict()


def test_run_prints_what_analyse_returns(run, gradebook):
    flags = [
        "--k",
        "2..4",
        "--seed",
        "5",
        "--scale",
        "percent",
        "--no-checks",
        "--items",
        "Quiz 1",
        "Midterm",
    ]
    code, text, errors = run("run", "kmeans", gradebook, *flags, "--choose", "blanks=zero", "--json")
    options = {
        "k": range(2, 5),
        "seed": 5,
        "scale": "percent",
        "checks": False,
        "items": ["Quiz 1", "Midterm"],
    }
    expected = core.analyse(core.read_gradebook(gradebook, blanks="zero"), "kmeans", **options)
    assert (code, errors, json.loads(text)) == (0, "", expected.to_dict())
    assert expected.recipe.reading == [{"blanks": "zero"}]


def test_run_describes_the_clusters_and_writes_the_roster(run, gradebook, tmp_path):
    _, text, _ = run(
        "run", "kmeans", gradebook, "--k", "2", "--where", "Section=Section 1", "-o", tmp_path / "out.csv"
    )
    assert "than the class average" in text
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 12


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (b"", [], "is empty"),
        (b"%PDF-1.4", [], "a PDF"),
        (b"Name,Comment\nAnn Lee,Good work\nBo Ray,See me later\n", [], "marks"),
        (b"Name,Quiz,Test\nAnn Lee,4,7\n", [], "only one student"),
        (b"Name,Quiz,Test\nAnn,4,7\nBo,4,7\nCy,2,9\n", ["--k", "3"], "only 2 students"),
        (b"Name,Quiz,Test\nAnn,4,7\nBo,5,3\n", ["--k", "99"], "limit of 50"),
        (None, [], "cannot be opened"),
    ],
)
def test_bad_input_prints_its_message_alone_and_exits_2(run, tmp_path, data, flags, cause):
    if data is not None:
        (tmp_path / "file.csv").write_bytes(data)
    code, text, errors = run("run", "kmeans", tmp_path / "file.csv", *flags)
    assert (code, text, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_the_gradebook_is_never_overwritten(run, gradebook, tmp_path):
    (copy := tmp_path / "grades.csv").write_bytes(gradebook.read_bytes())
    assert run("run", "kmeans", copy, "--no-checks", "-o", copy)[0] == 2
    assert copy.read_bytes() == gradebook.read_bytes()


def test_help_imports_no_dependency():
    command = [sys.executable, "-X", "importtime", "-m", "cohortlens", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "inspect FILE" in finished.stdout
    assert not any(name in finished.stderr for name in ("numpy", "pydantic", "dash"))


def test_reading_a_plain_file_waits_for_no_needless_import(gradebook):
    command = [sys.executable, "-X", "importtime", "-m", "cohortlens", "inspect", gradebook]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not any(name in finished.stderr for name in ("pandas.core", "clevercsv"))


def test_a_command_of_its_own_loads_neither_dash_nor_the_compiler(run, gradebook):
    _, text, _ = run("run", "kmeans", gradebook)  # leaves the kernels in the cache
    command = [sys.executable, "-X", "importtime", "-m", "cohortlens", "run", "kmeans", gradebook]
    finished = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert finished.stdout == text
    assert [name for name in ("dash.html", "numba.np.linalg", "pandas.core") if name in finished.stderr] == []


def test_a_port_in_use_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = run("--no-browser", "--port", taken.getsockname()[1])
    assert code == 2
    assert "--port" in errors


def test_app_py_serves_and_stops_cleanly(serving, tmp_path):
    with serving(tmp_path, command=[sys.executable, "app.py"]) as served:
        assert urllib.request.urlopen(f"{served.origin}/readyz").read() == b"ok"
        served.process.send_signal(signal.SIGTERM)
        assert served.process.wait(60) == 0
    assert served.log.read_text() == ""


def test_app_py_holds_a_wsgi_server(tmp_path, monkeypatch):
    monkeypatch.setenv("COHORTLENS_DATA_DIR", str(tmp_path))
    script = "from app import server; print(server.test_client().get('/').status_code)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "401"


@pytest.mark.parametrize("method", ["kmeans", "factors", "sia", "teams", "reteach"])
def test_a_recipe_gives_its_result_again(run, gradebook, tmp_path, method):
    _, first, _ = run("run", method, gradebook, "--seed", 3, "--choose", "blanks=zero", "--json")
    (tmp_path / "result.json").write_text(first, "utf-16")
    (tmp_path / "recipe.json").write_text(json.dumps(json.loads(first)["recipe"]))
    assert run("run", "--recipe", tmp_path / "result.json", gradebook, "--json") == (0, first, "")
    assert run("run", method, gradebook, "--json", "--recipe", tmp_path / "recipe.json") == (0, first, "")


def test_flags_overrule_a_recipe(run, gradebook, tmp_path):
    recipe = {"method": "kmeans", "options": {"k": [2], "seed": 3}, "reading": [{"blanks": "zero"}]}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    flags = ["--k", 4, "--choose", "blanks=not_assessed", "--no-checks", "--json"]
    used = json.loads(run("run", "--recipe", tmp_path / "recipe.json", gradebook, *flags)[1])["recipe"]
    assert (used["options"]["k"], used["options"]["seed"], used["reading"]) == ([4], 3, [{}])


@pytest.mark.parametrize(
    ("content", "method", "cause"),
    [
        (None, [], "cannot be read"),
        ("Name,Quiz", [], "is not a recipe"),
        ("[1]", [], "is not a recipe"),
        ('{"recipe": 1}', [], "is not a recipe"),
        ('{"method": "magic"}', [], "no method “magic”"),
        ('{"method": "sia"}', ["kmeans"], "is for “sia”, not “kmeans”"),
        ('{"method": "sia", "options": {"progress": 1}}', [], "no option “progress”"),
        ('{"method": "sia", "reading": [{"self": 1}]}', [], "reading choice “self”"),
        ('{"method": "sia", "reading": [{"blanks": "zero"}, {}]}', [], "how to read 2 files"),
    ],
)
def test_a_faulty_recipe_is_explained(run, gradebook, tmp_path, content, method, cause):
    if content:
        (tmp_path / "recipe.json").write_text(content)
    code, text, errors = run("run", *method, "--recipe", tmp_path / "recipe.json", gradebook)
    assert (code, text) == (2, "") and cause in errors


def test_the_manual_lists_every_method():
    manual = (Path(__file__).parents[2] / "docs" / "scripting.md").read_text("utf-8")
    table = manual.partition("## Methods")[2].partition("## Options")[0]
    assert [name for name in METHODS if f"`{name}`" not in table] == []


@pytest.mark.parametrize("page", ["scripting.md", "files.md"])
def test_the_examples_of_the_manual_run(run, samples, tmp_path, monkeypatch, page):
    manual = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(samples / "canvas_gradebook.csv", "grades.csv")
    shutil.copy(samples / "teacher_markbook.xlsx", "markbook.xlsx")
    Path("quiz.csv").write_text("Name,Oral /5\nInes Ashquist,4\nMilo Zelolby,3\n")
    names, examples = {}, re.findall(r"^```(\w*)\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert examples
    for language, example in examples:
        if language == "python":
            exec(example, names)
            continue
        for line in example.splitlines():
            command, _, target = line.partition(" > ")
            code, text, errors = run(*shlex.split(command)[1:])
            assert (code, errors) == (0, ""), line
            if target:
                Path(target).write_text(text)
