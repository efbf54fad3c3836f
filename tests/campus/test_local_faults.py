"""Things that go wrong on a teacher's own computer, done to the real command."""

import resource
import signal
import sqlite3
from contextlib import closing

from tests.campus.client import Client
from tests.campus.deployment import eventually


def test_a_full_disk_and_ctrl_c_lose_nothing(serving, tmp_path, gradebook):
    def stored(query):
        with closing(sqlite3.connect(tmp_path / "data" / "cohortlens.db")) as database:
            return database.execute(query).fetchall()

    def roster(analysis_id):
        return client.get(f"/analyses/{analysis_id}/clusters.csv").text

    with serving(tmp_path) as served:

        def leave_room(size):
            """Past this size no file of the server's can be written, whoever runs the tests."""
            resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        client = Client(served.link)
        client.open(f"{client.add_class('Small.csv', gradebook('Small'))}/clusters?method=kmeans")
        assert client.finish() == ""
        finished, result = client.analysis, roster(client.analysis)
        large = client.add_class("Large.csv", gradebook("Large", 40_000))

        # There is room for a job's progress, but not for its result.
        stored("PRAGMA wal_checkpoint(TRUNCATE)")
        leave_room(1_500_000)
        client.open(f"{large}/clusters?method=kmeans")
        assert "seems to be full" in client.finish()
        leave_room(1)
        assert "seems to be full" in client.upload("Refused.csv", gradebook("Refused")).json()["problem"]
        assert roster(finished) == result

        leave_room(resource.RLIM_INFINITY)
        client.properties["job-command"] = {"data": {"do": "retry"}}
        client.call(client.callback_of("job-busy.hidden"), "job-command.data")
        eventually(lambda: not stored("SELECT 1 FROM analyses WHERE state = 'queued'"), pause=0.01)
        served.process.send_signal(signal.SIGINT)
        assert served.process.wait(30) == 0
        assert sorted(stored("SELECT state FROM analyses")) == [("done",), ("queued",)]
        interrupted = client.analysis

    with serving(tmp_path) as served:
        client = Client(served.link)
        client.open(f"{large}/clusters?analysis={interrupted}")
        assert client.finish() == ""
        assert (len(roster(interrupted).splitlines()), roster(finished)) == (40_001, result)
    assert sorted(stored("SELECT name FROM classes")) == [("Large",), ("Small",)]
    assert stored("PRAGMA integrity_check") == [("ok",)]
    assert served.log.read_text() == ""
