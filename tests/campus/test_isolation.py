"""One teacher's ids in another's hands. Pages, callbacks and routes are discovered, not listed."""

import io
import json
import re
import zipfile
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest
import requests

from cohortlens.pages.shell import PAGES
from cohortlens.service.schema import Base
from cohortlens.web.factory import create_server
from tests.campus.client import Client, as_text, nodes
from tests.campus.deployment import eventually

SECRET = "Zanzibar"
ROWS = {"startRow": 0, "endRow": 50, "sortModel": [], "filterModel": {}}


@dataclass
class Tour:
    """What a teacher's browser sent, or would send on a click, and the links that it was shown."""

    client: Client
    home: str
    requests: dict = field(default_factory=dict)
    links: set = field(default_factory=set)
    actions: dict = field(default_factory=dict)
    telling: set = field(default_factory=set)

    def visit(self, address):
        client = self.client
        self._note(client.open(address), address)
        self._prepare(client.callback_of("page.children"), "address.data")
        if "job" in client.properties:
            client.finish()
        for _ in range(2):  # the first round draws parts that have callbacks of their own
            for callback in client.callbacks:
                if (
                    client.belongs(callback)
                    and not callback["prevent_initial_call"]
                    and (changed := self._inputs(callback))
                ):
                    self._note(client.call(callback, changed[0]), callback["output"])
        for properties in client.properties.values():
            properties |= {"getRowsRequest": ROWS, "selectedRows": [{"id": "0", "c0": "A student"}]}
        for store, detail in self.actions.items():
            if store in client.properties:
                client.properties[store]["data"] = detail | {"value": "Taken"}
        for callback in client.callbacks:
            for changed in self._inputs(callback):
                self._prepare(callback, changed)

    def _inputs(self, callback):
        return [
            f"{as_text(found)}.{each['property']}"
            for each in callback["inputs"]
            for found in self.client.present(each["id"])[:1]
        ]

    def _prepare(self, callback, changed):
        body = json.dumps(self.client.request_for(callback, changed))
        self.requests.setdefault(callback["output"], {})[body] = changed

    def _note(self, response, source):
        self.telling |= {source} if SECRET in response.text else set()
        for node in nodes(response.json() if response.content else None):
            if "data-store" in node:
                self.actions.setdefault(node["data-store"], json.loads(node["data-detail"]))
            if str(node.get("href")).startswith("/"):
                self.links.add(node["href"])
        assert "Something went wrong" not in response.text, source


@pytest.fixture(scope="module")
def tour(campus, gradebook):
    client = Client(campus.url, "owner")
    tour = Tour(client, client.add_class(f"{SECRET}.csv", gradebook(SECRET)))
    for address in ("/lens/", *(f"{tour.home}/{slug}" for slug in PAGES)):
        tour.visit(address)
        campus.sql(
            "UPDATE recipes SET name = :name WHERE class_id = :id",
            name=SECRET,
            id=tour.home.rsplit("/", 1)[1],
        )
    for callback in client.callbacks:  # those whose inputs only a click draws get the last page's ids
        if callback["output"] not in tour.requests:
            tour._prepare(callback, "{id}.{property}".format(**callback["inputs"][0]))
    busy = "SELECT 1 FROM analyses WHERE state = 'running' OR asked_at IS NOT NULL"
    eventually(lambda: not campus.sql(busy), 300, 0.3)
    return tour


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COHORTLENS_DATA_DIR", str(tmp_path_factory.mktemp("routes")))
        return list(create_server().url_map.iter_rules())


@pytest.fixture(scope="module")
def addresses(campus, tour, routes):
    """Every link, and every route with each of the owner's ids in it."""
    class_id = tour.home.rsplit("/", 1)[1]
    ids = [
        row[0]
        for name, table in Base.metadata.tables.items()
        if "class_id" in table.c and name != "audit"
        for row in campus.sql(f"SELECT id FROM {name} WHERE class_id = :id", id=class_id)
    ]
    addresses, exporting = set(tour.links), [slug for slug, page in PAGES.items() if page.sheets]
    for rule in routes:
        if "GET" in rule.methods and rule.arguments and not re.match(r"/(_|assets|<path)", rule.rule):
            for own in (class_id, *ids):
                for slug in exporting if "slug" in rule.arguments else [""]:
                    path = re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule).replace("<slug>", slug)
                    addresses.add("/lens" + re.sub(r"<[^>]*>", own, re.sub(r"<int:\w+>", "0", path)))
    return sorted(addresses)


def readable(response):
    if not response.content.startswith(b"PK"):
        return str(response.headers) + response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return str([response.headers, *map(archive.read, archive.namelist())])


def test_every_link_is_under_the_prefix(tour):
    assert len(tour.links) > len(PAGES)
    assert [link for link in tour.links if not link.startswith("/lens/")] == []


def test_another_teacher_sees_and_changes_nothing(campus, tour, addresses, teacher, gradebook):
    def stored():
        owned = [name for name, table in Base.metadata.tables.items() if "id" in table.c]
        owner = "SELECT owner FROM sign_ins WHERE name = 'owner@example.edu'"
        query = f"SELECT md5(t::text) FROM {{}} t WHERE owner IN ({owner})"
        return {name: sorted(campus.sql(query.format(name))) for name in owned}

    assert {f"{tour.home}/{slug}" for slug in PAGES} <= tour.telling
    # Each once, since Dash lets a callback replace another that has the same outputs.
    assert sorted(tour.requests) == sorted(callback["output"] for callback in tour.client.callbacks)
    before, other = stored(), teacher()
    theirs, own = (
        home.rsplit("/", 1)[1] for home in (tour.home, other.add_class("own.csv", gradebook("Own")))
    )

    def with_either_class(text):
        """The second has the other teacher's own class, and still the owner's analyses and files."""
        return dict.fromkeys([text, text.replace(theirs, own)])

    for address in addresses:
        for tried in with_either_class(address):
            page = re.fullmatch(r"/lens/(classes/\w+/\w+)?", urlsplit(tried).path)
            assert SECRET not in readable(other.open(tried) if page else other.get(tried)), tried
    assert "not here" in other.upload("more.csv", gradebook("Own"), theirs).json()["problem"]
    # Its own class is deleted on the way, so those requests go last.
    bodies = [(changed, body) for each in tour.requests.values() for body, changed in each.items()]
    for changed, body in sorted(bodies, key=lambda pair: pair[0] == "delete-class.data"):
        for tried in with_either_class(body):
            # A page may show again what it was sent.
            answer = other.send(json.loads(tried.replace(SECRET, "Sent") if own in tried else tried))
            assert answer.status_code in (200, 204), changed
            assert SECRET not in answer.text or _only_echoes(answer.text, tried), changed
    assert stored() == before


def _only_echoes(answer, sent):
    words = re.compile(rf"(?:Pupil\d+ )?{SECRET}(?: quiz \d| [AB])?")
    return set(words.findall(answer)) <= set(words.findall(sent)) and "Pupil" not in answer


def test_the_owner_gets_each_download_and_it_is_audited(campus, tour):
    downloads = [link for link in tour.links if "." in urlsplit(link).path and "/assets/" not in link]
    assert {"csv", "xlsx", "html", "json"} <= {urlsplit(link).path.rsplit(".", 1)[1] for link in downloads}
    for link in downloads:
        assert SECRET in readable(tour.client.get(link)), link
    audited = {row[0] for row in campus.sql("SELECT detail FROM audit WHERE action = 'exported'")}
    assert {urlsplit(link).path.removeprefix("/lens") for link in downloads} <= audited


def test_without_signing_in_only_the_health_checks_answer(campus, tour, addresses, routes):
    origin = campus.url.removesuffix("/lens")
    with requests.Session() as stranger:
        assert {stranger.get(origin + address).status_code for address in addresses} == {401}
        opened = [
            rule.rule
            for rule in routes
            for method in rule.methods
            if stranger.request(method, campus.url + re.sub(r"<[^>]*>", "x", rule.rule)).status_code != 401
        ]
    assert set(opened) == {"/healthz", "/readyz"}
