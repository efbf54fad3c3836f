"""The Dockerfile and the compose file. No container engine is needed, and so no image is built."""

import json
import os
import re
import shutil
import subprocess

from tests.campus.deployment import ROOT

VARIABLES = {
    "COHORTLENS_PUBLIC_URL": "https://grades.example.edu",
    "POSTGRES_PASSWORD": "a",
    "REDIS_PASSWORD": "b",
}


def test_the_dockerfile_passes_its_linter_and_copies_only_what_is_there(program):
    linted = subprocess.run(
        [program("dockerfile-utils"), "lint", ROOT / "Dockerfile"], capture_output=True, text=True
    )
    assert (linted.returncode, linted.stdout.strip()) == (0, "")
    text = (ROOT / "Dockerfile").read_text()
    copied = {name for line in re.findall(r"^COPY (?!--)(.*) \S+$", text, re.M) for name in line.split()}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    assert re.findall(r"^USER (.*)", text, re.M) == ["10001:10001"]


def test_the_compose_file_is_valid_confined_and_has_no_default_secret(program, tmp_path):
    def configure(variables):
        command = [
            program("docker-compose"),
            "--file",
            tmp_path / "docker-compose.yml",
            "config",
            "--format",
            "json",
        ]
        return subprocess.run(command, env={"PATH": os.defpath} | variables, capture_output=True, text=True)

    shutil.copy(ROOT / "docker-compose.yml", tmp_path)  # away from any .env
    for missing in VARIABLES:
        assert missing in configure(VARIABLES | {missing: ""}).stderr
    configured = configure(VARIABLES)
    assert configured.stderr == ""
    services = json.loads(configured.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all(service["read_only"] and service["cap_drop"] == ["ALL"] for service in services.values())
    for name in ("web", "worker"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
        assert all("source" not in volume for volume in services[name]["volumes"])
    assert f"CMD {json.dumps(services['web']['command'])}" in (ROOT / "Dockerfile").read_text()
