import threading
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import select, update

import core
from cohortlens.service import analyses, following, jobs
from cohortlens.service.classes import File
from cohortlens.service.schema import Analysis, StoredResult, now
from cohortlens.service.store import BUSY, UnavailableError
from core.clustering.kmeans import KMEANS, KMeansOptions
from core.clustering.result import cluster_key
from core.progress import Progress
from core.registry import METHODS


def submit(space, file, **options):
    _, revision = space.classes.get(space.classes.create([file]))
    return space.analyses.submit(revision, "kmeans", KMeansOptions(**options))


@pytest.fixture
def slow(monkeypatch):
    """Jobs publish their partial result, and then go on reporting until `release` is set."""

    class Slow:
        release, reached, ended = (threading.Event() for _ in range(3))

    def analyse(book, method, progress, **options):
        try:
            partial = core.analyse(book, method, **options | {"checks": False})
            progress(Progress(0.5, "Halfway", partial))
            Slow.reached.set()
            while not Slow.release.wait(0.01):
                progress(Progress(0.5, "Halfway"))
            return core.analyse(book, method, **options)
        finally:
            Slow.ended.set()

    monkeypatch.setattr(jobs, "analyse", analyse)
    return Slow


def test_a_job_gives_what_analyse_gives_and_is_reused(space, canvas, until):
    opened = until(space, submit(space, canvas, k=3))
    assert opened.result.to_dict() == core.analyse(core.read_gradebook(canvas.data), "kmeans", k=3).to_dict()
    assert space.analyses.submit(opened.revision, "kmeans", KMeansOptions(k="3")) == opened.analysis.id
    assert space.analyses.submit(opened.revision, "kmeans", KMeansOptions(k=4)) != opened.analysis.id
    assert space.analyses.last_recipe(opened.analysis.class_id, ["kmeans"]).options["k"] == [4]
    space.analyses.submit(opened.revision, "kmeans", KMeansOptions(k=5), remember=False)
    assert space.analyses.last_recipe(opened.analysis.class_id, ["kmeans"]).options["k"] == [4]


def test_analyses_are_listed_and_their_recipes_can_be_named(service, space, canvas):
    first = submit(space, canvas, k=3)
    ((_, revision),) = space.classes.listed()
    second = space.analyses.submit(revision, "kmeans", KMeansOptions(k=4))
    listed = space.analyses.listed(revision.class_id)
    assert [(analysis.id, recipe.options["k"]) for analysis, recipe in listed] == [
        (second, [4]),
        (first, [3]),
    ]
    space.analyses.save_recipe(first, " Three bands ")
    assert [(each.name, each.options["k"]) for each in space.analyses.saved_recipes()] == [
        ("Three bands", [3])
    ]
    assert service.workspace("other").analyses.saved_recipes() == []
    space.analyses.save_recipe(first, " ")
    assert space.analyses.saved_recipes() == []


def test_a_result_survives_a_restart_without_being_redone(start, canvas, until):
    space = start().workspace("local")
    before = until(space, submit(space, canvas))
    after = start().workspace("local").analyses.open(before.analysis.id)
    assert (after.analysis.edition, after.result.to_dict()) == (
        before.analysis.edition,
        before.result.to_dict(),
    )


def test_whoever_waits_is_woken_by_the_partial_result_and_by_the_end(space, canvas, slow, monkeypatch):
    monkeypatch.setattr(following, "_MOMENT_SECONDS", 3600)  # so nothing else ends a wait
    analysis_id = submit(space, canvas)
    opened = space.analyses.open(analysis_id, wait=True, partial=True)
    analysis = opened.analysis
    assert (analysis.progress, analysis.message, opened.result.verdict) == (0.5, "Halfway", None)
    threading.Timer(0.05, slow.release.set).start()
    assert space.analyses.poll(analysis_id, seen=analysis.edition).state == "done"
    assert space.analyses.open(analysis_id).result.verdict


def test_asking_again_for_an_analysis_only_reads(service, space, canvas, until):
    opened = until(space, submit(space, canvas, checks=False))
    with service.store.exclusive():
        again = space.analyses.submit(opened.revision, "kmeans", KMeansOptions(checks=False), remember=False)
        assert space.analyses.open(again, wait=True).result is opened.result


def test_cancel_stops_the_work_and_retry_starts_it_again(space, canvas, slow, until):
    analysis_id = submit(space, canvas)
    until(space, analysis_id, "running")
    space.analyses.cancel(analysis_id)
    assert slow.ended.wait(60)
    assert space.analyses.poll(analysis_id).state == "cancelled"
    slow.release.set()
    space.analyses.retry(analysis_id)
    assert until(space, analysis_id).result.verdict


def test_a_job_that_a_shutdown_interrupts_finishes_after_it(start, canvas, slow, until):
    first = start()
    analysis_id = submit(first.workspace("local"), canvas)
    until(first.workspace("local"), analysis_id, "running")
    first.close()
    slow.release.set()
    assert until(start().workspace("local"), analysis_id).result.verdict


@pytest.mark.parametrize(("attempts", "outcome"), [(1, "done"), (3, "failed")])
def test_a_job_whose_process_died_is_tried_again_but_not_for_ever(
    service, space, canvas, until, attempts, outcome
):
    analysis_id = submit(space, canvas)
    with service.store.session("local") as session:
        session.execute(
            update(Analysis).values(
                state="running", attempts=attempts, heartbeat_at=now() - timedelta(minutes=1)
            )
        )
    assert until(space, analysis_id, outcome).analysis.state == outcome


def test_a_running_job_cannot_bring_a_deleted_class_back(service, space, canvas, slow, until):
    opened = until(space, submit(space, canvas), "running")
    assert slow.reached.wait(60)
    space.classes.delete(opened.analysis.class_id)
    slow.release.set()
    assert slow.ended.wait(60)
    service.close()
    with service.store.session("local") as session:
        assert session.scalars(select(StoredResult)).all() == []


def test_a_job_waits_for_a_database_that_is_away_when_it_begins(space, canvas, until, monkeypatch):
    troubles = [UnavailableError(BUSY)]

    class AwayOnce(jobs.Classes):
        def contents(self, revision):
            if troubles:
                raise troubles.pop()
            return super().contents(revision)

    monkeypatch.setattr(jobs, "Classes", AwayOnce)
    assert until(space, submit(space, canvas, checks=False)).analysis.attempts == 1
    assert troubles == []


def test_names_follow_clusters_that_a_changed_method_makes_a_little_otherwise(
    space, canvas, until, monkeypatch
):
    class Shifted(type(KMEANS)):
        def run(self, *arguments):
            result = super().run(*arguments)
            labels = result.solution(2).labels
            labels[np.flatnonzero(labels == 0)[0]] = 1
            return result

    def keys(opened):
        return [cluster_key(members) for members in opened.result.members(opened.result.solution(2))]

    before = until(space, submit(space, canvas, k=2, checks=False))
    for key, name in zip(keys(before), ("Ahead", "Catching up"), strict=True):
        space.classes.edit(before.analysis.class_id, "cluster-name", key, name)
    monkeypatch.setitem(METHODS, "kmeans", Shifted(**vars(KMEANS) | {"version": KMEANS.version + 1}))
    after = until(space, before.analysis.id)
    names = space.classes.edits(before.analysis.class_id, "cluster-name")
    assert not set(keys(before)) & set(keys(after))
    assert [names[key] for key in keys(after)] == ["Ahead", "Catching up"]


def test_a_changed_method_redoes_the_result_with_a_notice(space, canvas, until, monkeypatch):
    before = until(space, submit(space, canvas))
    monkeypatch.setitem(METHODS, "kmeans", replace(KMEANS, version=KMEANS.version + 1))
    after = until(space, before.analysis.id)
    assert (before.analysis.redone, after.analysis.redone) == (False, True)
    assert after.result is not before.result


def test_bad_input_fails_the_job_with_its_message(space, until):
    analysis_id = submit(space, File("few.csv", b"Name,A,B\nAnn,1,5\nBo,7,3\nCy,4,4\n"), k=6)
    analysis = until(space, analysis_id, "failed").analysis
    assert ("only 3 students" in analysis.message, analyses.may_retry(analysis)) == (True, False)


def test_a_fault_is_logged_without_student_data(space, canvas, until, monkeypatch, caplog):
    def analyse(book, *_, **__):
        raise KeyError(book.students[0])

    monkeypatch.setattr(jobs, "analyse", analyse)
    message = until(space, submit(space, canvas), "failed").analysis.message
    assert "Unexpected KeyError" in caplog.text
    assert "Ashquist" not in caplog.text + message
