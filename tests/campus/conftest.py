import itertools
import shutil

import numpy as np
import pytest

from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from tests.campus.client import Client
from tests.campus.deployment import PATH, PROGRAMS, Deployment
from tests.campus.provider import Provider

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def program():
    """Where a program is. The test is skipped without it."""
    return lambda name: shutil.which(name, path=PATH) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def provider():
    with Provider() as running:
        yield running


@pytest.fixture(scope="session")
def campus(provider, program):
    """One for all tests. A test that stops a service starts it again."""
    for name in PROGRAMS:
        program(name)
    quick = {"COHORTLENS_SILENCE_SECONDS": "2", "COHORTLENS_RETENTION_DAYS": "400", "WEB_CONCURRENCY": "1"}
    with Deployment(provider, **quick) as running:
        yield running


@pytest.fixture
def teacher(campus):
    """Signs in somebody new."""
    return lambda: Client(campus.url, f"teacher{next(_NUMBERS)}")


@pytest.fixture
def join_campus(campus):
    """A web process's service within the test, on the campus's database or another of its server."""
    services = []

    def join(database="cohortlens", **changes):
        values = {
            name.removeprefix("COHORTLENS_").lower(): value
            for name, value in campus.settings.items()
            if name.startswith("COHORTLENS_")
        }
        values["database_url"] = values["database_url"].replace("/cohortlens?", f"/{database}?")
        services.append(Service(Settings(**values | changes)))
        return services[-1]

    yield join
    for service in services:
        service.close()


@pytest.fixture(scope="session")
def gradebook():
    """A class in which every name and heading holds a word that nothing else does."""

    def make(word, students=30):
        generator = np.random.default_rng(0)
        levels = generator.integers(0, 2, (students, 2)).repeat(4, axis=1)
        marks = (3 + 5 * levels + generator.integers(-2, 3, levels.shape)).tolist()
        lines = [["Name", "Section", *(f"{word} quiz {item}" for item in range(8))]]
        lines += [[f"Pupil{at} {word}", f"{word} {'AB'[at % 2]}", *row] for at, row in enumerate(marks)]
        return "".join(",".join(map(str, line)) + "\n" for line in lines).encode()

    return make
