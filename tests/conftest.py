import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
# A test's server loads the kernels that the test uses, and no others.
os.environ["COHORTLENS_WARM_UP"] = "false"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"Not allowed to skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets and answers from R, which the project cannot ship."""
    folder = os.environ.get("COHORTLENS_REFERENCE_DATA")
    if not folder:
        pytest.skip("COHORTLENS_REFERENCE_DATA is not set")
    assert Path(folder).is_dir(), "COHORTLENS_REFERENCE_DATA names no folder"
    return Path(folder)


@pytest.fixture(scope="session")
def playwright():
    """A process can run only one."""
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def samples():
    return ROOT / "tests" / "samples"


@dataclass
class Served:
    process: subprocess.Popen
    link: str
    log: Path

    @property
    def origin(self):
        return self.link.split("/?")[0]


@pytest.fixture(scope="session")
def serving():
    """A context manager that runs the real command on a data folder."""

    @contextmanager
    def serve(folder, port=0, command=(sys.executable, "-m", "cohortlens"), cwd=ROOT, **environment):
        environment = (
            os.environ | {"COHORTLENS_DATA_DIR": str(folder / "data"), "COHORTLENS_TOKEN": ""} | environment
        )
        arguments = [*command, "--no-browser", "--port", str(port)]
        log = folder / "server.log"
        with (
            log.open("a") as errors,
            subprocess.Popen(
                arguments, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
            ) as process,
        ):
            try:
                link = next(
                    (found[0] for line in process.stdout if (found := re.search(r"http://\S+", line))), None
                )
                assert link, log.read_text()
                yield Served(process, link, log)
            finally:
                process.kill()

    return serve
