"""A visitor without a browser: it sends the HTTP requests that Dash's page would send.

Forty of these fit on a small machine, where forty Chromiums would be all that was measured.
"""

import json
from urllib.parse import urlsplit

import requests

from tests.serving import wait_for


def _name(component_id):
    if isinstance(component_id, str):
        return component_id
    return json.dumps(component_id, sort_keys=True, separators=(",", ":"))


class Visitor:
    def __init__(self, url):
        self.url = url
        self.http = requests.Session()
        self.http.trust_env = False
        self.get("/").raise_for_status()
        self._callbacks = self.get("/_dash-dependencies").json()
        self.components = {}
        self.address = "/"
        self.body = ""

    def get(self, path):
        return self.http.get(self.url + path, timeout=120)

    def upload(self, name, content):
        address = f"{self.url}/uploads"
        return self.http.post(address, params={"name": name}, data=content, timeout=120).json()[
            "id"
        ]

    def open(self, address):
        """Go to a page. Returns all its text and data, as JSON."""
        self.address, self.components = address, {}
        parts = urlsplit(address)
        self.components["_pages_location"] = {"search": f"?{parts.query}" if parts.query else ""}
        return self.change("_pages_location", "pathname", parts.path)

    def change(self, component_id, prop, value):
        """Set a property, and call the server's callbacks that listen to it."""
        self.components.setdefault(_name(component_id), {"id": component_id})[prop] = value
        answers = []
        for callback in self._callbacks:
            inputs = [self._resolve(spec) for spec in callback["inputs"]]
            flat = [one for each in inputs for one in (each if isinstance(each, list) else [each])]
            heard = any((one["id"], one["property"]) == (component_id, prop) for one in flat)
            if heard and not callback.get("clientside_function"):
                answers.append(self._call(callback, inputs, f"{_name(component_id)}.{prop}"))
        assert answers, f"nothing listens to {component_id}.{prop}"
        self.body = json.dumps(answers, ensure_ascii=False)
        return self.body

    def click(self, component_id):
        self.change(component_id, "n_clicks", 1)
        if target := self.components.pop("navigate", {}).get("data"):
            self.open(target.removeprefix(urlsplit(self.url).path))
        return self.body

    def fit(self, upload):
        """Accept the proposed reading and start the analysis. Returns its id."""
        self.open(f"/data?upload={upload}")
        self.click("data-fit")
        assert self.address.startswith("/results/"), self.body[:2000]
        return urlsplit(self.address).path.rpartition("/")[2]

    def poll(self):
        return self.change("analysis-tick", "data", 1)

    def verdict(self, seconds=300, heard=lambda body: None):
        """Poll the open analysis, as its page does, until it has finished."""

        def ended():
            heard(self.body)
            if not self.components["analysis-poll"]["disabled"]:
                self.poll()
            return self.components["analysis-poll"]["disabled"]

        wait_for(ended, seconds, pause=0.25)
        # A failed analysis can show a verdict too, of what it had done so far.
        assert "report.html" in self.body, self.body[:2000]
        return self.components["analysis-verdict"]["children"]

    def _resolve(self, spec):
        prop = spec["property"].split("@")[0]
        if not spec["id"].startswith("{"):
            value = self.components.get(spec["id"], {}).get(prop)
            return {"id": spec["id"], "property": prop, "value": value}
        pattern = json.loads(spec["id"])
        found = [
            {"id": props["id"], "property": prop, "value": props.get(prop)}
            for props in self.components.values()
            if isinstance(props.get("id"), dict)
            and props["id"].keys() == pattern.keys()
            and all(isinstance(v, list) or props["id"][k] == v for k, v in pattern.items())
        ]
        return found if ["ALL"] in pattern.values() or not found else found[0]

    def _call(self, callback, inputs, changed):
        several = callback["output"].startswith("..")
        names = callback["output"].strip(".").split("...") if not callback.get("no_output") else []
        outputs = [
            self._resolve(dict(zip(("id", "property"), name.rsplit(".", 1), strict=True)))
            for name in names
        ]
        request = {
            "output": callback["output"],
            "outputs": outputs if several or not outputs else outputs[0],
            "inputs": inputs,
            "state": [self._resolve(spec) for spec in callback["state"]],
            "changedPropIds": [changed],
        }
        response = self.http.post(f"{self.url}/_dash-update-component", json=request, timeout=120)
        response.raise_for_status()
        answer = response.json() if response.content else {}
        for part in ("response", "sideUpdate"):
            for name, props in answer.get(part, {}).items():
                self.components.setdefault(name, {}).update(props)
                self._collect(list(props.values()))
        return answer

    def _collect(self, node):
        if isinstance(node, list):
            for child in node:
                self._collect(child)
        elif isinstance(node, dict) and "namespace" in node:
            if "id" in node["props"]:
                self.components[_name(node["props"]["id"])] = node["props"]
            self._collect(node["props"].get("children"))
