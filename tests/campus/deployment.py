"""The services of docker-compose.yml, with its commands and environment, as processes on loopback."""

import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import pg8000.native
import requests
import yaml
from platformdirs import user_cache_path

ROOT = Path(__file__).parents[2]
# Debian keeps the servers off a user's PATH.
PATH = os.pathsep.join(
    [
        str(Path(sys.executable).parent),
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
)
PROGRAMS = ("initdb", "postgres", "redis-server")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(attempt, seconds=120, pause=0.05):
    """The first true outcome."""
    deadline = time.monotonic() + seconds
    while not (outcome := attempt()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(pause)
    return outcome


class Deployment:
    """`variables` are what IT would put in `.env`."""

    def __init__(self, provider, **variables):
        # Not under pytest's folder, which the user postgres cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="cohortlens-campus-"))
        self.folder.chmod(0o711)
        self.home = self.folder / "home"
        self.home.mkdir()
        self.ports = {name: free_port() for name in ("web", "database", "broker")}
        self.variables = {
            "COHORTLENS_PUBLIC_URL": f"http://127.0.0.1:{self.ports['web']}/lens",
            **provider.settings(),
            **{name: secrets.token_hex(16) for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD")},
            **variables,
        }
        self.url = self.variables["COHORTLENS_PUBLIC_URL"]
        text = re.sub(
            r"\$\{(\w+):([-?])([^}]*)\}",
            lambda found: (
                self.variables.get(found[1], found[3]) if found[2] == "-" else self.variables[found[1]]
            ),
            (ROOT / "docker-compose.yml").read_text(),
        )
        text = re.sub(r"@(database|broker):\d+", lambda found: f"@127.0.0.1:{self.ports[found[1]]}", text)
        self.services = yaml.safe_load(text)["services"]
        self.settings = self.variables | {
            name: value for name, value in self.services["web"]["environment"].items() if value
        }
        self.processes, self._workers_started = {}, 0

    def __enter__(self):
        try:
            self._make_database()
            self.start("broker")
            assert self.start("migrate").wait() == 0, self.log("migrate")
            self.start("worker")
            self.start("web")
            self.await_workers()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in reversed(list(self.processes)):
            self.stop(name, signal.SIGQUIT if name == "database" else signal.SIGKILL)
        shutil.rmtree(self.folder)

    def start(self, name):
        """A name such as `worker 2` starts another of that service."""
        service = name.split()[0]
        command = [part.replace("/tmp/", f"{self.folder}/") for part in self.services[service]["command"]]
        port, user = self.ports.get(service), {}
        if service == "database":
            command += ["-D", self.folder / "database", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
            user = _as_postgres()
        elif service == "broker":
            command += ["--bind", "127.0.0.1", "--port", str(port)]
        elif service == "web":
            command += ["--bind", f"127.0.0.1:{port}"]
        elif service == "worker":
            self._workers_started += 1
        with (self.folder / f"{service}.log").open("a") as log:
            self.processes[name] = process = subprocess.Popen(
                command, cwd=self.home, env=self.environment, stdout=log, stderr=log, process_group=0, **user
            )
        if port:
            eventually(lambda: process.poll() is not None or self._answers(service))
            assert process.poll() is None, self.log(service)
        return process

    def stop(self, name, how=signal.SIGKILL):
        """Returns the exit code. A kill takes the process's children too, as a container's end does."""
        process = self.processes.pop(name)
        if process.poll() is None:
            (os.killpg if how == signal.SIGKILL else os.kill)(process.pid, how)
        return process.wait(60)

    def await_workers(self):
        """Until every worker that was started has reached the broker."""
        eventually(lambda: self.log("worker").count(" ready.") >= self._workers_started)

    def command(self, *arguments):
        """What `docker compose exec` would print."""
        done = subprocess.run(arguments, cwd=self.home, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def follow(self, page, heading):
        """Run the first commands under a heading of the manual. Those for a container run here."""
        section = (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1]
        docker = """docker() {
            [ "$2" = exec ] || return 0
            shift 2; if [ "$1" = -T ]; then shift; fi; shift; "$@"
        }"""
        password = self.variables["POSTGRES_PASSWORD"]
        within = f"export PGHOST=127.0.0.1 PGPORT={self.ports['database']} PGPASSWORD={password}"
        commands = re.search(r"```sh\n(.*?)```", section, re.S)[1]
        return self.command("sh", "-ec", "\n".join([docker, within, f"cd {self.folder}", commands]))

    def log(self, service):
        return (self.folder / f"{service}.log").read_text()

    def sql(self, statement, database="cohortlens", **values):
        address = {
            "host": "127.0.0.1",
            "port": self.ports["database"],
            "database": database,
            "ssl_context": False,
        }
        password = self.variables["POSTGRES_PASSWORD"]
        with closing(pg8000.native.Connection("cohortlens", password=password, **address)) as connection:
            return connection.run(statement, **values)

    @property
    def environment(self):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
        return inherited | {
            "PATH": PATH,
            "PYTHONPATH": str(ROOT),
            "HOME": str(self.home),
            "NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", str(user_cache_path("cohortlens"))),
            **self.settings,
        }

    def _make_database(self):
        data, password = self.folder / "database", self.folder / "password"
        password.write_text(self.variables["POSTGRES_PASSWORD"])
        data.mkdir()
        if _as_postgres():
            shutil.chown(data, **_as_postgres())
        command = [
            "initdb",
            "--no-sync",
            "-E",
            "UTF8",
            "-U",
            "cohortlens",
            "-A",
            "scram-sha-256",
            "--pwfile",
            password,
            data,
        ]
        subprocess.run(
            command, env=self.environment, cwd=data, check=True, capture_output=True, **_as_postgres()
        )
        self.start("database")
        self.sql("CREATE DATABASE cohortlens", database="postgres")

    def _answers(self, service):
        with suppress(OSError, pg8000.native.Error):
            if service == "database":
                return self.sql("SELECT 1", database="postgres")
            if service == "web":
                return requests.get(f"http://127.0.0.1:{self.ports['web']}/readyz", timeout=60).ok
            socket.create_connection(("127.0.0.1", self.ports[service])).close()
            return True
        return False


def _as_postgres():
    """PostgreSQL refuses to run as root."""
    return {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
