from datetime import timedelta
from urllib.parse import urlsplit

import pytest
import requests
from sqlalchemy import update

from cohortlens.service.schema import SignIn, now
from cohortlens.service.settings import Settings
from cohortlens.service.workspace import Service
from cohortlens.web.factory import create_server
from tests.campus.deployment import free_port
from tests.campus.provider import new_key

ORIGIN = "https://grades.example.edu"


class Browser:
    """Flask's test client, so that nothing is sent to the public address."""

    def __init__(self, server):
        self.client = server.test_client()

    def get(self, path, **headers):
        return self.client.get(path, base_url=ORIGIN, headers={"Accept": "text/html"} | headers)

    def way_back(self, path="/lens/", user="ann"):
        answer = requests.post(self.get(path).location, {"user": user}, allow_redirects=False)
        back = urlsplit(answer.headers["Location"])
        assert f"{back.scheme}://{back.netloc}" == ORIGIN
        return f"{back.path}?{back.query}"

    def sign_in(self, path="/lens/"):
        return self.get(self.way_back(path))

    @property
    def is_in(self):
        return self.get("/lens/_dash-layout").status_code == 200


@pytest.fixture(scope="module")
def start(provider, tmp_path_factory):
    services = []

    def start(**changes):
        values = {
            name.removeprefix("COHORTLENS_").lower(): value for name, value in provider.settings().items()
        }
        values |= {"public_url": f"{ORIGIN}/lens/", "data_dir": tmp_path_factory.mktemp("data")}
        services.append(Service(Settings(**values | changes)))
        return services[-1], create_server(services[-1])

    yield start
    for service in services:
        service.close()


@pytest.fixture(scope="module")
def running(start):
    return start()


@pytest.fixture
def browser(running):
    return Browser(running[1])


def test_signing_in_leads_back_to_the_page_with_a_safe_cookie(browser):
    answer = browser.sign_in("/lens/classes/a/clusters?k=3")
    assert answer.location == "/lens/classes/a/clusters?k=3"
    cookie = answer.headers["Set-Cookie"].split("; ")
    assert cookie[0].startswith("__Secure-")
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/lens"} <= set(cookie)
    assert "ann@example.edu" in browser.get("/lens/_dash-layout").text
    policy = browser.get("/lens/").headers["Content-Security-Policy"]
    scripts = next(part for part in policy.split("; ") if part.startswith("script-src"))
    assert "unsafe" not in scripts
    assert "frame-ancestors 'none'" in policy


def test_the_way_back_stays_on_this_site(browser):
    assert browser.sign_in("/lens//other.example/x").location == "/lens/other.example/x"


@pytest.mark.parametrize(
    "claims",
    [{"iss": "http://127.0.0.1/other"}, {"aud": "other"}, {"nonce": "other"}, {"exp": 1}, None],
    ids=str,
)
def test_a_wrong_id_token_signs_nobody_in(browser, provider, monkeypatch, claims):
    monkeypatch.setattr(provider, *(("claims", claims) if claims else ("signing_key", new_key())))
    assert browser.sign_in().status_code == 401
    assert not browser.is_in


def test_a_sign_in_ends_only_in_the_browser_that_began_it_and_only_once(browser, running):
    way_back, other = browser.way_back(), Browser(running[1])
    assert (other.get(way_back).status_code, other.is_in) == (401, False)
    assert (browser.get(way_back).status_code, browser.get(way_back).status_code) == (302, 401)


def test_signing_out_ends_a_copy_of_the_cookie_too(browser, running):
    cookie = browser.sign_in().headers["Set-Cookie"].split(";")[0]
    copy = running[1].test_client(use_cookies=False)
    assert copy.get("/lens/_dash-layout", base_url=ORIGIN, headers={"Cookie": cookie}).status_code == 200
    assert "signed out" in browser.client.post("/lens/auth/sign-out", base_url=ORIGIN).text
    assert copy.get("/lens/_dash-layout", base_url=ORIGIN, headers={"Cookie": cookie}).status_code == 401


def test_a_sign_in_runs_out(browser, running):
    browser.sign_in()
    with running[0].store.across_owners() as connection:
        connection.execute(update(SignIn).values(created_at=now() - timedelta(hours=11)))
    assert not browser.is_in


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://other.example.edu"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
    ids=str,
)
def test_another_site_may_link_here_and_nothing_more(browser, headers):
    browser.sign_in()
    for path in ("upload", "_dash-update-component", "auth/sign-out"):
        assert browser.client.post(f"/lens/{path}", base_url=ORIGIN, headers=headers).status_code == 403
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert browser.get("/lens/", **link).status_code == 200
    assert browser.get("/lens/", **link | {"Sec-Fetch-Dest": "iframe"}).status_code == 403


def test_a_proxy_may_strip_the_prefix_but_a_foreign_host_is_refused(browser):
    assert [browser.get(path).text for path in ("/lens/healthz", "/healthz")] == ["ok", "ok"]
    assert browser.client.get("/lens/", base_url="https://other.example").status_code == 400


def test_only_those_with_the_required_claim_get_in(start, provider, monkeypatch):
    browser = Browser(start(oidc_require="groups=teachers")[1])
    for groups, status in (("former teachers", 403), (["students"], 403), (["staff", "teachers"], 302)):
        monkeypatch.setattr(provider, "claims", {"groups": groups})
        assert (browser.sign_in().status_code, browser.is_in) == (status, status == 302)


def test_a_provider_that_is_away_is_named(start):
    answer = Browser(start(oidc_issuer=f"http://127.0.0.1:{free_port()}")[1]).get("/lens/")
    assert (answer.status_code, "sign-in is not answering" in answer.text) == (503, True)


def test_the_log_says_why_a_sign_in_failed_and_holds_no_secret(browser, provider, monkeypatch, caplog):
    monkeypatch.setattr(provider, "claims", {"aud": "other"})
    browser.sign_in()
    for code in ("access_denied", "Quetzal"):
        browser.get(f"/lens/auth/callback?error={code}&error_description=Quetzal")
    monkeypatch.setattr(provider, "secret", "changed")
    browser.sign_in()
    causes = ("aud", "access_denied", "with an error", "invalid_client")
    assert [cause in line for cause, line in zip(causes, caplog.messages, strict=True)] == [True] * 4
    assert "Quetzal" not in caplog.text


def test_a_campus_may_use_a_long_token_instead(start):
    without = dict.fromkeys(["oidc_issuer", "oidc_client_id", "oidc_client_secret"])
    browser = Browser(start(token="t" * 32, **without)[1])
    assert not browser.is_in
    answer = browser.get(f"/lens/?token={'t' * 32}")
    assert (answer.location, "Secure" in answer.headers["Set-Cookie"], browser.is_in) == (
        "/lens/",
        True,
        True,
    )
