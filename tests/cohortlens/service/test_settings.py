import re
import subprocess
import sys
from pathlib import Path

import pytest

from cohortlens.service.settings import Settings
from core import InputError

ROOT = Path(__file__).parents[3]
CAMPUS = {
    "PUBLIC_URL": "https://Grades.example.edu:443/lens/",
    "OIDC_ISSUER": "https://id.example.edu",
    "OIDC_CLIENT_ID": "cohortlens",
    "OIDC_CLIENT_SECRET": "hush",
    "SECRET_KEY": "hush" * 8,
}
NO_PROVIDER = dict.fromkeys(["OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"], "")


@pytest.fixture
def settings(monkeypatch):
    def settings(**changes):
        for name, value in (CAMPUS | changes).items():
            monkeypatch.setenv(f"COHORTLENS_{name}", value)
        return Settings.from_environment()

    return settings


def test_the_public_address_is_spelt_as_a_browser_does(settings):
    assert (settings().public_url, settings().prefix) == ("https://grades.example.edu/lens", "/lens")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (NO_PROVIDER, "needs sign-in"),
        (NO_PROVIDER | {"TOKEN": "hush"}, "at least 32 characters"),
        ({"TOKEN": "hush" * 8}, "not both"),
        ({"OIDC_ISSUER": ""}, "needs COHORTLENS_OIDC_ISSUER"),
        ({"SECRET_KEY": "hush"}, "COHORTLENS_SECRET_KEY is wrong"),
        ({"PUBLIC_URL": "http://grades.example.edu"}, "https://"),
        ({"PUBLIC_URL": "https://grades.example.edu/a b"}, "COHORTLENS_PUBLIC_URL is wrong"),
        ({"PUBLIC_URL": "http://[::1]:8050"}, "not an IPv6 address"),
        ({"OIDC_ISSUER": "http://id.example.edu"}, "https://"),
        ({"OIDC_SCOPES": "email"}, "COHORTLENS_OIDC_SCOPES is wrong"),
        ({"DATABASE_URL": "postgresql://me:hush@hush@database/x"}, "%40"),
        ({"BROKER_URL": "redis://:hush@broker/0"}, "needs COHORTLENS_DATABASE_URL"),
        ({"RETENTION_DAYS": "0"}, "COHORTLENS_RETENTION_DAYS is wrong"),
        ({"RETENTION_DAY": "30"}, "Did you mean COHORTLENS_RETENTION_DAYS"),
    ],
)
def test_unsafe_or_mistaken_settings_are_refused_by_name_and_never_quoted(settings, changes, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        settings(**changes)
    assert "hush" not in str(refusal.value)
    assert refusal.value.__context__ is None


def test_the_data_folder_may_start_at_home(settings):
    assert settings(DATA_DIR="~/marks").data_dir == Path.home() / "marks"


def test_the_manual_lists_every_setting_with_its_default():
    table = dict(
        re.findall(r"^\| `COHORTLENS_(\w+)` \|.*\| (.*) \|$", (ROOT / "docs/settings.md").read_text(), re.M)
    )
    assert set(table) == set(map(str.upper, Settings.model_fields))
    for name, field in Settings.model_fields.items():
        if isinstance(field.default, int | float):
            assert table[name.upper()].strip("`") == str(field.default).lower()


def test_a_local_start_imports_no_campus_package(tmp_path, monkeypatch):
    monkeypatch.setenv("COHORTLENS_DATA_DIR", str(tmp_path))
    script = "import sys, app, cohortlens.cli.serving; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True
    ).stdout.split()
    assert {"waitress", "scipy.linalg.cython_blas", "scipy.special"} <= set(modules)  # ahead of any thread
    assert not {"authlib", "celery", "gunicorn", "kombu", "pg8000", "redis"}.intersection(modules)
