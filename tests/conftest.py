import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets and answers from R, which the project cannot ship."""
    folder = os.environ.get("COHORTLENS_REFERENCE_DATA")
    if not folder:
        pytest.skip("COHORTLENS_REFERENCE_DATA is not set")
    assert Path(folder).is_dir(), "COHORTLENS_REFERENCE_DATA names no folder"
    return Path(folder)


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "samples"
