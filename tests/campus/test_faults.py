"""Things that go wrong on a campus, done to real processes."""

import signal
import socket

import pytest
import requests

from core.clustering.kmeans import KMeansOptions
from tests.campus.deployment import eventually

# About a second's work: long enough to be caught running.
SLOW = KMeansOptions(k="2..24", restarts=120, checks=False)


@pytest.fixture
def client(teacher):
    return teacher()


@pytest.fixture
def start_job(campus, client, join_campus, gradebook):
    """Opens the page of a job, and returns once a worker has it."""
    service = join_campus()

    def start_job():
        campus.await_workers()
        home = client.add_class("large.csv", gradebook("Large", 3000))
        class_id = home.rsplit("/", 1)[1]
        space = service.workspace(campus.sql("SELECT owner FROM classes WHERE id = :id", id=class_id)[0][0])
        analysis_id = space.analyses.submit(space.classes.get(class_id)[1], "kmeans", SLOW)
        eventually(lambda: space.analyses.poll(analysis_id).state == "running", pause=0.01)
        return f"{home}/clusters?analysis={analysis_id}"

    return start_job


def roster(client):
    return client.get(f"/lens/analyses/{client.analysis}/clusters.csv").text.splitlines()[1:]


def row(campus, client):
    return campus.sql("SELECT state, attempts, edition FROM analyses WHERE id = :id", id=client.analysis)[0]


def analyse(client, gradebook, word):
    client.open(f"{client.add_class(f'{word}.csv', gradebook(word))}/clusters?method=kmeans")
    assert client.finish() == ""
    assert len(roster(client)) == 30


def test_a_worker_killed_mid_job_is_missed_and_the_next_one_finishes(campus, client, start_job):
    address = start_job()
    campus.stop("worker")
    try:
        client.open(address)
        eventually(
            lambda: client.follow() or "none is answering" in client.properties["job-stage"]["children"]
        )
        campus.sql(
            "UPDATE analyses SET heartbeat_at = heartbeat_at - interval '1 minute' WHERE state = 'queued'"
        )
        assert "no worker is running" in client.finish()
    finally:
        campus.start("worker")
    campus.await_workers()
    client.properties["job-command"] = {"data": {"do": "retry"}}
    client.call(client.callback_of("job-busy.hidden"), "job-command.data")
    eventually(lambda: row(campus, client)[0] != "queued", pause=0.01)

    # This time the job's own silence is enough.
    campus.stop("worker")
    campus.start("worker")
    assert client.finish() == ""
    assert (row(campus, client)[:2], len(roster(client))) == (["done", 2], 3000)


def test_a_worker_that_is_told_to_stop_hands_its_job_back(campus, client, start_job):
    address = start_job()
    try:
        assert campus.stop("worker", signal.SIGTERM) == 0
        assert campus.sql("SELECT id FROM analyses WHERE state = 'running'") == []
    finally:
        campus.start("worker")
    client.open(address)
    assert client.finish() == ""


def test_the_web_process_killed_mid_upload_keeps_what_it_accepted(campus, client, gradebook):
    analyse(client, gradebook, "Accepted")
    before, result = row(campus, client), roster(client)
    upload = client.http.prepare_request(
        requests.Request(
            "POST", f"{campus.url}/upload", files={"file": ("Torn.csv", gradebook("Torn", 20_000))}
        )
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in upload.headers.items())
    with socket.create_connection(("127.0.0.1", campus.ports["web"])) as connection:
        connection.sendall(
            f"POST /lens/upload HTTP/1.1\r\nHost: 127.0.0.1\r\n{head}\r\n".encode() + upload.body[:-100]
        )
        campus.stop("web")
    campus.start("web")
    classes = client.open("/lens/").text
    assert ("Accepted" in classes, "Torn" in classes) == (True, False)
    client.properties["job"] = {
        "data": {"id": campus.sql("SELECT id FROM analyses ORDER BY created_at DESC")[0][0]}
    }
    assert (row(campus, client), roster(client)) == (before, result)


def test_jobs_finish_while_the_broker_is_away_and_after_it_is_back(campus, client, start_job, gradebook):
    address = start_job()
    campus.stop("broker")
    try:
        client.open(address)
        assert client.finish() == ""
        analyse(client, gradebook, "Meanwhile")
    finally:
        campus.start("broker")
    analyse(client, gradebook, "Afterwards")
    listening = [
        "redis-cli",
        "-u",
        campus.settings["COHORTLENS_BROKER_URL"].replace("//:", "//default:"),
        "client",
        "list",
    ]
    eventually(lambda: "cmd=brpop" in campus.command(*listening), pause=0.3)


def test_while_the_database_is_away_pages_say_so_and_a_finished_job_waits_for_it(
    campus, client, start_job, gradebook
):
    address = start_job()
    campus.stop("database", signal.SIGQUIT)  # as in a crash: it recovers from its log
    try:
        assert [client.get(f"/lens/{path}").status_code for path in ("healthz", "readyz")] == [200, 503]
        for refusal in (client.get("/lens/"), client.upload("Refused.csv", gradebook("Refused"))):
            assert (refusal.status_code, "cannot reach its database" in refusal.text) == (503, True)
        eventually(lambda: '"waiting for the database"' in campus.log("worker").lower())
    finally:
        campus.start("database")
    analysis_id = address.rsplit("=", 1)[1]
    done = "SELECT attempts FROM analyses WHERE id = :id AND state = 'done'"
    assert eventually(lambda: campus.sql(done, id=analysis_id), pause=0.2) == [[1]]
    client.open(address)
    assert (client.finish(), len(roster(client))) == ("", 3000)
    assert "Refused" not in client.open("/lens/").text
    assert "Unexpected" not in campus.log("worker")
