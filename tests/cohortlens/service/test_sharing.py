"""Teachers who share a service: fair turns, limits and retention."""

import io
import threading
import time
from datetime import timedelta
from functools import partial
from queue import Queue
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from sqlalchemy import select, update

import core
from cohortlens.service import jobs, warming, workspace
from cohortlens.service.analyses import may_retry
from cohortlens.service.audit import teachers_called
from cohortlens.service.classes import File
from cohortlens.service.schema import Analysis, Class, StoredResult, now
from cohortlens.web.factory import create_server
from core.clustering.kmeans import KMeansOptions
from core.progress import Progress

LONG = 1000  # a job with this seed or a higher one goes on until it is released
SIGN_IN = {
    "oidc_issuer": "http://localhost",
    "oidc_client_id": "a",
    "oidc_client_secret": "b",
    "secret_key": "c" * 32,
}


@pytest.fixture
def campus(start):
    return partial(start, public_url="http://localhost", **SIGN_IN)


@pytest.fixture
def release(monkeypatch, canvas):
    released, result = (
        threading.Event(),
        core.analyse(core.read_gradebook(canvas.data), "kmeans", k=2, checks=False),
    )

    def analyse(*_, progress, seed, **__):
        while seed >= LONG and not released.wait(0.02):
            progress(Progress(0.5, "Working"))
        return result

    monkeypatch.setattr(jobs, "analyse", analyse)
    return released


@pytest.fixture
def ask(canvas):
    def ask(space, *seeds):
        _, revision = space.classes.get(space.classes.create([canvas]))
        ids = [space.analyses.submit(revision, "kmeans", KMeansOptions(seed=seed)) for seed in seeds]
        return [space.analyses.poll(analysis_id).id for analysis_id in ids]

    return ask


def noise(rows):
    marks = np.random.default_rng(0).integers(0, 10**6, (rows, 10)) / 10**4
    return File(
        "noise.csv", "\n".join(["A,B,C,D,E,F,G,H,I,J", *(",".join(map(str, row)) for row in marks)]).encode()
    )


def test_one_teacher_takes_half_of_a_lane_at_most(campus, release, ask, until):
    service = campus(long_job_seconds=600)
    greedy, other = service.workspace("greedy"), service.workspace("other")
    long = ask(greedy, *range(LONG, LONG + 6))
    for analysis_id in ask(other, *range(6)):  # as the overview does
        until(other, analysis_id)
    assert [greedy.analyses.poll(each).state for each in long] == ["running"] * 2 + ["queued"] * 4


def test_however_many_long_jobs_there_are_a_short_one_gets_a_place(campus, release, ask, until):
    service = campus(workers=1, long_job_seconds=0.3)
    spaces = [service.workspace(f"teacher {number}") for number in range(3)]
    long = [(space, *ask(space, LONG)) for space in spaces]
    until(spaces[0], *ask(spaces[0], 1))
    until(late := service.workspace("late"), *ask(late, 1))
    assert sorted(space.analyses.poll(each).state for space, each in long) == ["queued", "queued", "running"]
    release.set()
    for space, analysis_id in long:
        until(space, analysis_id)


def test_jobs_past_a_teachers_limit_wait_outside_the_queue(campus, release, ask, until):
    space = campus(queued_jobs=2).workspace("ann")
    *_, last = ask(space, LONG, LONG + 1, 1)
    waiting = space.analyses.poll(last, seen=0)
    assert (waiting.asked_at, waiting.message) == (None, "Waiting for your other analyses to finish")
    release.set()
    until(space, last)


def test_a_job_is_stopped_at_the_time_limit(campus, release, ask, until):
    space = campus(job_minutes=0.002).workspace("ann")
    analysis = until(space, *ask(space, LONG), "failed").analysis
    assert ("limit of 0.002 minutes" in analysis.message, may_retry(analysis)) == (True, True)


def test_a_running_job_cannot_bring_an_erased_student_back(service, space, release, ask, until):
    opened = until(space, *ask(space, LONG), "running")
    space.erasure.erase(opened.analysis.class_id, opened.book.student_keys[0])
    release.set()
    service.close()
    with service.store.session("local") as session:
        assert session.scalars(select(StoredResult)).all() == []


def test_the_warm_up_gives_way_to_jobs_and_outlives_a_fault(start, release, ask, until, monkeypatch):
    began, go_on, rehearsed = threading.Event(), threading.Event(), Queue()
    steps = [lambda: (began.set(), go_on.wait(60), 1 / 0), lambda: rehearsed.put(release.is_set())]
    monkeypatch.setattr(
        workspace, "METHODS", {at: SimpleNamespace(rehearse=step) for at, step in enumerate(steps)}
    )
    service = start(warm_up=True)
    assert began.wait(60)
    until(space := service.workspace("local"), *ask(space, LONG), "running")
    go_on.set()
    time.sleep(0.2)
    release.set()
    assert rehearsed.get(timeout=60)


def test_once_a_method_has_had_to_compile_another_process_does_the_rest():
    seen = Queue()
    first = SimpleNamespace(rehearse=numba.njit(lambda: None))
    second = SimpleNamespace(name="guided", rehearse=lambda: seen.put(warm_up._compiler.returncode))
    warm_up = warming.WarmUp([first, second], lambda: None)
    assert (seen.get(timeout=60), warm_up.ready.is_set()) == (0, True)


def test_uploads_are_limited_in_number_and_in_total_for_each_teacher(campus, canvas):
    service = campus(storage_mb=1, uploads_per_hour=2)
    classes = service.workspace("ann").classes
    first = classes.create([noise(6000)])
    with pytest.raises(core.InputError, match="1 MB of storage"):
        classes.create([noise(6000)])
    with pytest.raises(core.InputError, match="1 MB of storage"):
        classes.edit(first, "topics", "", "x" * 1_000_000)
    service.workspace("bo").classes.create([noise(6000)])
    classes.delete(first)
    classes.create([noise(6000)])
    with pytest.raises(core.InputError, match="2 uploads in an hour"):
        classes.create([canvas])


def test_an_upload_over_the_limit_is_refused(start):
    service = start(upload_mb=1)
    client = create_server(service).test_client()
    assert 'data-limit="1000000"' in client.get(f"/?token={service.token}", follow_redirects=True).text
    answer = client.post("/upload", data={"file": (io.BytesIO(noise(20_000).data), "large.csv")})
    assert "limit of 1 MB" in answer.json["problem"]


def test_the_oldest_results_give_way_and_are_redone(campus, release, ask, until):
    service = campus(storage_mb=1)
    ann, bo = service.workspace("ann"), service.workspace("bo")
    oldest, *_ = [until(space, *ask(space, 1)).analysis.id for space in (ann, ann, bo)]
    with service.store.across_owners() as connection:
        connection.execute(update(StoredResult).values(size=1_000_000))
    until(ann, *ask(ann, 1))
    service.close()
    with service.store.across_owners() as connection:
        assert connection.scalars(select(Analysis.id).where(Analysis.state != "done")).all() == [oldest]
    assert until(campus().workspace("ann"), oldest).result


def test_a_class_expires_only_after_the_day_that_its_teacher_was_shown(campus, canvas):
    def pass_days(days):
        with service.store.session("ann") as session:
            for group in session.scalars(select(Class)):
                group.created_at -= timedelta(days=days)
                if group.kept_until:
                    group.used_at, group.kept_until = (
                        day - timedelta(days=days) for day in (group.used_at, group.kept_until)
                    )
        service.upkeep.delete_expired()
        return [group for group, _ in service.workspace("ann").classes.listed()]

    def days_left(last_day):
        return (last_day.date() - now().date()).days

    service = campus(retention_days=100)
    space = service.workspace("ann")
    space.classes.create([canvas])
    (group,) = pass_days(1000)  # no date has been shown yet
    assert days_left(space.retention.announce(group)) == 100
    assert days_left(space.retention.announce(*pass_days(90))) == 10
    assert days_left(space.retention.renew(*pass_days(0))) == 100

    service.close()
    service = campus(retention_days=10)
    assert days_left(service.workspace("ann").retention.announce(*pass_days(60))) == 40
    for setting, days, left in ((200, 100, 1), (None, 1000, 1), (200, 0, 0)):
        service.close()
        service = campus(retention_days=setting)
        assert len(pass_days(days)) == left
    with service.store.across_owners() as connection:  # an expiry is logged under no name
        assert [connection.scalars(teachers_called(name)).all() for name in ("", "ann")] == [[], ["ann"]]
