"""The product as it is installed, run from a folder far from the checkout."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

ROOT = Path(__file__).parent.parent


def pip(command, *arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", command, "-q", "--no-deps", "--no-build-isolation", *arguments],
        check=True,
    )


def wheel(folder):
    pip("wheel", "-w", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.resolve().as_uri()}"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Both installs go to one path, so that the second finds the kernels compiled."""
    return tmp_path_factory.mktemp("installed")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_serves_its_pages_and_runs_an_analysis(source, shared, tmp_path, samples, serving):
    target = shared / "site"
    shutil.rmtree(target, ignore_errors=True)
    pip("install", "--target", target, source(tmp_path))
    environment = {"PYTHONPATH": str(target), "NUMBA_CACHE_DIR": str(shared / "kernels")}
    command = [target / "bin" / "cohortlens"]
    with (
        serving(tmp_path, command=command, cwd=tmp_path, **environment) as served,
        requests.Session() as browser,
    ):
        (target / "cohortlens" / "assets" / "installed.txt").write_text("here")
        assets = re.findall(r'"(/assets/[^"]+)"', browser.get(served.link).text)
        assert browser.get(f"{served.origin}/assets/installed.txt").text == "here"  # not the checkout's
        assert len(assets) >= 7
        assert {browser.get(served.origin + path).status_code for path in assets} == {200}

        files = {"file": (samples / "canvas_gradebook.csv").read_bytes()}
        address = browser.post(f"{served.origin}/upload", files=files).json()["address"]
        outputs = [
            {"id": name, "property": part}
            for name, part in (
                ("page", "children"),
                ("links", "children"),
                ("title", "data"),
                ("alert", "children"),
            )
        ]
        request = {
            "output": "..{}..".format("...".join("{id}.{property}".format(**output) for output in outputs)),
            "outputs": outputs,
            "inputs": [
                {
                    "id": "address",
                    "property": "data",
                    "value": {"address": address.replace("overview", "clusters"), "visit": 0},
                }
            ],
            "changedPropIds": ["address.data"],
        }
        page = browser.post(f"{served.origin}/_dash-update-component", json=request).text
        analysis = re.search(r'"id":"(\w+)","edition"', page)[1]
        deadline = time.monotonic() + 180
        while not (roster := browser.get(f"{served.origin}/analyses/{analysis}/clusters.csv")).ok:
            assert time.monotonic() < deadline, roster.text
            time.sleep(0.5)
        assert len(roster.text.splitlines()) == 1 + 24


def test_the_lock_pins_everything_and_names_no_address():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
