import time

import pytest

from cohortlens.service.classes import File
from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from cohortlens.web.factory import create_server


@pytest.fixture
def start(tmp_path):
    """Starts a service on this test's data folder; a second call is a restart."""
    started = []

    def start(**settings):
        started.append(Service(Settings(data_dir=tmp_path / "data", **{"token": None} | settings)))
        return started[-1]

    yield start
    for service in started:
        service.close()


@pytest.fixture
def service(start):
    return start()


@pytest.fixture
def space(service):
    return service.workspace("local")


@pytest.fixture
def canvas(samples):
    return File("canvas_gradebook.csv", (samples / "canvas_gradebook.csv").read_bytes())


@pytest.fixture
def stranger(service):
    return create_server(service).test_client()


@pytest.fixture
def client(service, stranger):
    signed_in = stranger.application.test_client()
    signed_in.get(f"/?token={service.token}")
    return signed_in


@pytest.fixture
def until():
    """Follows an analysis until it is in a state."""

    def until(space, analysis_id, state="done"):
        deadline = time.monotonic() + 120
        while (opened := space.analyses.open(analysis_id)).analysis.state != state:
            assert opened.analysis.state != "failed", opened.analysis.message
            assert time.monotonic() < deadline, opened.analysis.state
            time.sleep(0.01)
        return opened

    return until
