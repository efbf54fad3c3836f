import json
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

import core
from cohortlens.cli import main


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
