"""The deployment at work: behind the manual's proxy, what it logs, its database, and its backup."""

import base64
import json
import math
import re
import ssl
import subprocess
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest
import redis
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sqlalchemy import MetaData, create_engine, insert, select, update

from cohortlens.service import audit, following
from cohortlens.service.broker import _celery
from cohortlens.service.classes import File
from cohortlens.service.postgresql import ServerStore
from cohortlens.service.schema import Account, Base, Class, StoredResult, now
from cohortlens.service.store import NotFoundError
from core import InputError
from core.clustering.kmeans import KMeansOptions
from tests.campus.client import Client
from tests.campus.deployment import ROOT, eventually, free_port
from tests.stores.contents import STORES, assert_whole, unpack


@contextmanager
def behind_nginx(campus, folder, program):
    """A second web service, with an HTTPS address that the manual's nginx block serves."""
    port, first = free_port(), (campus.ports["web"], campus.settings)
    campus.ports["web"] = free_port()
    campus.settings = campus.settings | {"COHORTLENS_PUBLIC_URL": f"https://localhost:{port}/cohortlens"}
    block = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", key, "-out", certificate], capture_output=True
    )
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ access_log off; {" ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)}
        server {{ listen 127.0.0.1:{port} ssl; ssl_certificate {certificate}; ssl_certificate_key {key};
        {block.replace(":8050", f":{campus.ports['web']}")} }} }}"""
    )
    with subprocess.Popen([program("nginx"), "-c", folder / "nginx.conf", "-e", folder / "log"]) as nginx:
        try:
            campus.start("web 2")
            yield campus.settings["COHORTLENS_PUBLIC_URL"]
        finally:
            nginx.kill()
            campus.stop("web 2")
            campus.ports["web"], campus.settings = first


def test_a_teacher_signs_in_works_and_erases_a_student_behind_the_proxy(
    playwright, campus, provider, program, samples, tmp_path
):
    expect.set_options(timeout=90_000)
    faults = []
    with behind_nginx(campus, tmp_path, program) as url:
        browser = playwright.chromium.launch(executable_path=program("chromium"))
        page = browser.new_page(ignore_https_errors=True, viewport={"width": 1280, "height": 800})
        page.set_default_timeout(90_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on(
            "request",
            lambda sent: (
                sent.url.startswith((url, provider.issuer, "blob:", "data:")) or faults.append(sent.url)
            ),
        )
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{url}/")
        page.get_by_label("User").fill("behind")
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("note").filter(has_text="400 days")).to_be_visible()
        page.set_input_files("#file-picker", samples / "canvas_gradebook.csv")
        expect(page.locator(".kept-until")).to_contain_text(str((now() + timedelta(days=400)).year))

        page.get_by_role("link", name="Was my file read correctly?").click()
        page.locator("#table .ag-row[row-id='0'] [col-id=c0]").click()
        page.get_by_role("button", name="Erase Ashquist").click()
        expect(page.get_by_role("note").filter(has_text="has been erased")).to_be_visible()
        expect(page.locator(".reading")).to_contain_text("23 students")
        page.locator("#table .ag-row[row-id='0'] [col-id=c0]").click()
        page.get_by_role("button", name="Leave out").click()
        expect(page.get_by_text("still in its stored files: 1 student")).to_be_visible()
        assert "Ashquist" not in page.content()
        tags = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
        assert Axe().run(page, options=tags).response["violations"] == []

        page.get_by_role("link", name="Are there kinds of learner?").click()
        with page.expect_download() as download:
            page.locator("#download-csv").click()
        assert len(download.value.path().read_text().splitlines()) == 1 + 22
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading")).to_have_text("You have signed out")
        assert page.context.cookies() == []
    assert faults == []


def test_logs_and_messages_hold_no_student_data_and_the_audit_log_says_who_did_what(campus, gradebook):
    broker = redis.Redis.from_url(campus.settings["COHORTLENS_BROKER_URL"])
    campus.await_workers()
    client = Client(campus.url, "audited")
    with broker.monitor() as monitor:
        home = client.add_class("Quetzal.csv", gradebook("Quetzal"))
        client.open(f"{home}/clusters?method=kmeans")
        sent = next(each["command"] for each in monitor.listen() if each["command"].startswith("LPUSH"))
    assert json.loads(base64.b64decode(re.search(r'"body": "([^"]+)', sent)[1]))[:2] == [
        [client.analysis],
        {},
    ]
    assert client.finish() == ""
    analysis_id, class_id = client.analysis, home.rsplit("/", 1)[1]
    client.get(f"/lens/analyses/{analysis_id}/clusters.csv?Quetzal")
    assert client.get("/lens/analyses/Quetzal%00/clusters.csv").status_code == 404
    assert "is a PDF" in client.upload("Quetzal.csv", b"%PDF-1.7 Quetzal").json()["problem"]
    for store, detail in (
        ("erase-student", {"key": "name:pupil0 quetzal"}),
        ("delete-class", {"id": class_id}),
    ):
        client.properties[store] = {"data": detail}
        client.call(
            next(each for each in client.callbacks if each["inputs"][0]["id"] == store), f"{store}.data"
        )

    printed = campus.command("cohortlens", "audit", "--about", "audited@example.edu")
    entries = [json.loads(line) for line in printed.splitlines()]
    assert list(
        dict.fromkeys((entry["action"], entry["detail"]) for entry in entries if entry["class"] == class_id)
    ) == [
        ("uploaded", ""),
        ("opened", ""),
        ("exported", f"/analyses/{analysis_id}/clusters.csv"),
        ("erased-student", ""),
        ("deleted", ""),
    ]
    logs = {name: campus.log(name) for name in campus.services}
    dump = campus.command("pg_dump", campus.settings["COHORTLENS_DATABASE_URL"])
    assert analysis_id in dump  # in the audit log
    private = [
        "quetzal",
        "code=",
        *(campus.variables[name] for name in campus.variables if re.search("SECRET|PASSWORD", name)),
    ]
    assert [word for word in private if word in str([logs, sent, printed, dump]).lower()] == []
    lines = [json.loads(line) for name in ("web", "worker", "migrate") for line in logs[name].splitlines()]
    assert any(line.get("analysis") == analysis_id and line.get("outcome") == "done" for line in lines)
    assert any(line.get("route") == "/upload" and line["teacher"] == entries[0]["teacher"] for line in lines)
    assert list(campus.home.iterdir()) == []  # so the root file system may be read-only
    assert (campus.folder / "healthy").exists()


@pytest.mark.parametrize("stored", STORES, ids=lambda path: path.name)
def test_what_postgresql_stored_in_an_earlier_format_opens_whole(campus, join_campus, stored, tmp_path):
    version, name = stored.name[:4], f"format_{stored.name[:4]}"
    url = campus.settings["COHORTLENS_DATABASE_URL"].replace("/cohortlens?", f"/{name}?")
    campus.sql(f"CREATE DATABASE {name}")
    with pytest.raises(InputError, match="cohortlens migrate"):
        ServerStore(url)
    earlier, tables = ServerStore(url, migrate_to=version).engine, MetaData()
    with (
        create_engine(f"sqlite:///{unpack(stored, tmp_path / 'data')}").connect() as source,
        earlier.begin() as target,
    ):
        tables.reflect(source, only=lambda table, _: table != "alembic_version")
        for table in tables.sorted_tables:
            for row in source.execute(select(table)):
                target.execute(table.insert().values(row._asdict()))
    earlier.dispose()

    ServerStore(url, migrate_to="head").engine.dispose()
    service = join_campus(name, broker_url=None)
    assert_whole(service, stored)
    with service.store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_backup_restores_whole_and_what_expires_or_is_removed_goes(campus, join_campus, gradebook):
    service = join_campus()
    space = service.workspace("leaver", "Ann@example.edu")
    kept, expiring = (space.classes.create([File("odd\x00.csv", gradebook("Saved"))]) for _ in range(2))
    analysis_id = space.analyses.submit(
        space.classes.get(kept)[1], "kmeans", KMeansOptions(k=2, checks=False)
    )
    result = eventually(lambda: space.analyses.open(analysis_id, wait=True).result)
    eventually(lambda: space.analyses.poll(analysis_id).state == "done")
    campus.follow("backup.md", "Back up")

    long_ago = now() - timedelta(days=500)
    with service.store.session("leaver") as session:
        session.execute(update(StoredResult).values(summary={"beyond JSON": math.inf}))
        assert session.scalar(select(StoredResult.summary)) == {"beyond JSON": math.inf}
        session.execute(update(Class).filter_by(id=expiring).values(used_at=long_ago, kept_until=long_ago))
    service.upkeep.delete_expired()
    assert [group.id for group, _ in space.classes.listed()] == [kept]
    assert campus.follow("privacy.md", "Removing a teacher") == "Classes deleted: 1.\n"
    assert [
        (entry["action"], entry["name"]) for entry in audit.entries(service.store, None, "ann@example.edu")
    ][-2:] == [("expired", ""), ("deleted", "administrator")]
    with pytest.raises(NotFoundError):
        space.analyses.open(analysis_id)

    campus.follow("backup.md", "Restore")
    assert (
        join_campus("restored").workspace("leaver").analyses.open(analysis_id).result.to_dict()
        == result.to_dict()
    )


def test_a_worker_wakes_the_request_that_waits_for_it(join_campus, gradebook, monkeypatch):
    monkeypatch.setattr(following, "_MOMENT_SECONDS", 120)
    service = join_campus()
    space, began = service.workspace("waiting"), time.monotonic()
    revision = space.classes.get(space.classes.create([File("a.csv", gradebook("Woken"))]))[1]
    analysis_id = space.analyses.submit(revision, "kmeans", KMeansOptions(k=2, checks=False))
    assert space.analyses.open(analysis_id, wait=True).analysis.state == "done"
    assert time.monotonic() - began < 120  # so it was not the end of its patience


def test_a_connection_keeps_a_bounded_number_of_statements_and_only_writes_are_transactions(campus):
    store = ServerStore(campus.settings["COHORTLENS_DATABASE_URL"])
    with store.engine.connect() as connection:
        for number in range(250):
            assert connection.exec_driver_sql(f"SELECT {number} + %s", (1,)).scalar() == number + 1
        assert connection.exec_driver_sql("SELECT count(*) FROM pg_prepared_statements").scalar() == 200
        connection.execute(insert(Account).values(owner="undone", erasures=1))
        assert connection.scalar(select(Account.erasures).filter_by(owner="undone")) == 1
        connection.rollback()
        assert connection.scalar(select(Account.erasures).filter_by(owner="undone")) is None
    with store.exclusive():
        assert campus.sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == [[1]]
    store.engine.dispose()


def test_a_brokers_certificate_is_checked():
    assert _celery("rediss://localhost/0").connection_for_write().ssl == {"ssl_cert_reqs": ssl.CERT_REQUIRED}


def test_a_teacher_is_warned_before_a_class_expires_and_opening_it_keeps_it(campus, teacher, gradebook):
    client = teacher()
    home = client.add_class("Old.csv", gradebook("Old"))
    assert "Kept until" in client.open("/lens/").text
    earlier = "used_at = used_at - interval '390 days', kept_until = kept_until - interval '390 days'"
    campus.sql(f"UPDATE classes SET {earlier} WHERE id = :id", id=home.rsplit("/", 1)[1])
    assert "will be deleted after" in client.open("/lens/").text
    client.open(f"{home}/data")
    assert "will be deleted after" not in client.open("/lens/").text


def test_a_database_that_cannot_be_opened_is_explained_without_its_password(campus):
    url = campus.settings["COHORTLENS_DATABASE_URL"]
    for wrong, cause in (
        (url.replace(campus.variables["POSTGRES_PASSWORD"], "mistyped"), "password authentication failed"),
        (url.replace("=disable", "=verify-full"), "refuses SSL"),
    ):
        with pytest.raises(InputError, match=cause) as refusal:
            ServerStore(wrong)
        assert "mistyped" not in str(refusal.value)
