"""A teacher's browser without the drawing: it keeps a page's properties, and calls callbacks as Dash does."""

import json
from urllib.parse import urljoin

import requests

from tests.campus.deployment import eventually

NAVIGATING = {"Accept": "text/html"}


def nodes(tree):
    """Every dictionary in a piece of JSON."""
    if isinstance(tree, dict):
        yield tree
    for part in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes(part)


def as_text(component_id):
    return (
        component_id
        if isinstance(component_id, str)
        else json.dumps(component_id, sort_keys=True, separators=(",", ":"))
    )


def outputs_of(callback):
    """Pairs of an id and a property."""
    named = [] if callback.get("no_output") else callback["output"].strip(".").split("...")
    return [output.split("@")[0].rsplit(".", 1) for output in named]


class Client:
    """`url` is the dashboard's. Without a `user` to sign in as, it is a link with the token."""

    def __init__(self, url, user=None):
        self.http, self.url = requests.Session(), url.split("/?")[0]
        self.http.trust_env = False
        page = self.http.get(url, headers=NAVIGATING)
        if user:
            page = self.http.post(page.url, {"user": user}, headers=NAVIGATING)
        page.raise_for_status()
        self.callbacks = [
            each
            for each in self.http.get(f"{self.url}/_dash-dependencies").json()
            if not each["clientside_function"]
        ]
        self.properties = {}

    def get(self, address):
        return self.http.get(urljoin(self.url, address), timeout=120)

    def upload(self, name, data, class_id=""):
        return self.http.post(
            f"{self.url}/upload", {"class": class_id}, files={"file": (name, data)}, timeout=120
        )

    def add_class(self, name, data):
        """Returns the address of the class, to which a page's slug can be added."""
        return self.upload(name, data).json()["address"].rsplit("/", 1)[0]

    def open(self, address):
        """Draw a page afresh."""
        self.properties = {"address": {"data": {"address": address, "visit": 0}}}
        return self.call(self.callback_of("page.children"), "address.data")

    def callback_of(self, output):
        return next(each for each in self.callbacks if output.split(".") in outputs_of(each))

    def follow(self):
        """One poll of the page's job: None while the progress bar shows, and then the notice or ""."""
        self.call(self.callback_of("job-busy.hidden"), "job-poll.n_intervals")
        if self.properties["job-busy"]["hidden"]:
            notice = self.properties["job-outcome"]["children"]
            return json.dumps(notice) if notice else ""
        return None

    def finish(self, pause=0.02):
        """Wait as the page does, and return its notice."""
        return eventually(lambda: None if (notice := self.follow()) is None else [notice], 300, pause)[0]

    @property
    def analysis(self):
        return self.properties["job"]["data"]["id"]

    def call(self, callback, changed):
        """Returns the response, whose changes are taken into `properties`."""
        response = self.send(self.request_for(callback, changed))
        response.raise_for_status()
        answer = response.json() if response.content else {}
        for name, values in (*answer.get("response", {}).items(), *answer.get("sideUpdate", {}).items()):
            self.properties.setdefault(name, {}).update(values)
        for node in nodes(answer):
            if "namespace" in node and "id" in node.get("props", ()):
                relayed = {"painted": None} if node["type"] == "Relay" else {}
                self.properties[as_text(node["props"]["id"])] = node["props"] | relayed
        for properties in self.properties.values():
            if "painted" in properties:
                properties["painted"] = properties.get("data")
        return response

    def send(self, body):
        return self.http.post(f"{self.url}/_dash-update-component", json=body, timeout=120)

    def request_for(self, callback, changed):
        outputs = [self._resolve(*output, values=False) for output in outputs_of(callback)]
        return {
            "output": callback["output"],
            "outputs": outputs[0] if outputs and not callback["output"].startswith("..") else outputs,
            **{
                part: [self._resolve(each["id"], each["property"]) for each in callback[part]]
                for part in ("inputs", "state")
            },
            "changedPropIds": [changed],
        }

    def belongs(self, callback):
        """Whether this page has what the callback draws."""
        return all('["ALL"]' in name or self.present(name) for name, _ in outputs_of(callback))

    def present(self, name):
        """The ids on the page that fit one of a callback's, which may be a pattern."""
        if not name.startswith("{"):
            return [name] * (name in self.properties)
        pattern = json.loads(name)
        return [
            found
            for found in (json.loads(text) for text in self.properties if text.startswith("{"))
            if found.keys() == pattern.keys()
            and all(isinstance(part, list) or found[key] == part for key, part in pattern.items())
        ]

    def _resolve(self, name, part, values=True):
        def entry(found):
            value = {"value": self.properties.get(as_text(found), {}).get(part)} if values else {}
            return {"id": found, "property": part, **value}

        if '["ALL"]' in name:
            return [entry(found) for found in self.present(name)]
        return entry(next(iter(self.present(name)), json.loads(name) if name.startswith("{") else name))
