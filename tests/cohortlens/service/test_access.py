import json
import logging

import pytest

from cohortlens.service.logs import JsonLines
from cohortlens.service.settings import Settings
from core import InputError


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/?token=",
        "/?token=wrong",
        "/?token=é",
        "/_dash-layout",
        "/assets/base.css",
        "/analyses/x/clusters.csv",
        "/nowhere",
    ],
)
def test_without_the_token_every_path_is_locked(stranger, path):
    response = stranger.get(path)
    assert response.status_code == 401
    assert "link that Cohortlens printed" in response.text


@pytest.mark.parametrize("path", ["/upload", "/_dash-update-component"])
def test_posts_need_the_cookie_and_our_own_origin(stranger, client, path):
    assert stranger.post(path).status_code == 401
    assert client.post(path, headers={"Origin": "http://localhost:1"}).status_code == 403


def test_health_checks_are_open(stranger):
    assert [stranger.get(path).text for path in ("/healthz", "/readyz")] == ["ok", "ok"]


def test_the_token_is_exchanged_for_a_cookie_and_leaves_the_address(service, stranger):
    response = stranger.get(f"/classes/a/clusters?k=3&token={service.token}")
    assert response.location == "/classes/a/clusters?k=3"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert service.token not in response.headers["Set-Cookie"]
    page = stranger.get("/")
    assert (page.status_code, page.headers["Cache-Control"]) == (200, "no-store")
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")


def test_a_foreign_host_gets_400(service, client):
    assert client.get(f"/?token={service.token}", headers={"Host": "grades.example"}).status_code == 400


def test_a_refusal_is_a_page_with_a_way_on_for_a_browser_and_a_sentence_for_a_script(client):
    page, sentence = (
        client.get("/analyses/x/clusters.csv", headers={"Accept": kind}) for kind in ("text/html", "*/*")
    )
    assert (page.status_code, sentence.status_code, sentence.mimetype) == (404, 404, "text/plain")
    assert f'<p>{sentence.text}</p><p><a href="/">' in page.text


def test_no_query_reaches_the_log():
    record = logging.makeLogRecord(
        {"msg": "Error handling request %s", "args": ("/lens/?token=hush",), "levelname": "ERROR"}
    )
    assert json.loads(JsonLines().format(record))["message"] == "Error handling request /lens/"


def test_the_token_outlives_a_restart(start):
    assert start().token == start().token


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("COHORTLENS_TOKEN", "open sesame")
    assert Settings.from_environment().token.get_secret_value() == "open sesame"
    monkeypatch.setenv("COHORTLENS_WORKERS", "0")
    with pytest.raises(InputError, match="COHORTLENS_WORKERS"):
        Settings.from_environment()
