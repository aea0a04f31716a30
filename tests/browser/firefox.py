"""Drives a stock Firefox by WebDriver BiDi. Playwright needs a build of its own."""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.serving import wait_for

_VISIBLE = """(selector, text) => [...document.querySelectorAll(selector)].find(
    (one) => one.textContent.includes(text) && (one.type === "file" || one.checkVisibility()))"""
_REACHABLE = """(one) => {
    one.scrollIntoView({block: "center", behavior: "instant"});
    const {x, y, width, height} = one.getBoundingClientRect();
    return !one.disabled && one.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self.errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self._tab = {"context": self.send("browsingContext.create", type="tab")["context"]}
        self.tell("browsingContext.setViewport", viewport={"width": 1366, "height": 768})

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if reply["params"]["level"] == "error":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def tell(self, method, **params):
        return self.send(method, **self._tab, **params)

    def call(self, function, *arguments):
        """A function's plain value, or a handle to the element that it returns."""
        reply = self.send(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[
                {"type": "string", "value": a} if isinstance(a, str) else a for a in arguments
            ],
            target=self._tab,
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        result = reply["result"]
        return {"sharedId": result["sharedId"]} if "sharedId" in result else result.get("value")

    def open(self, url):
        self.tell("browsingContext.navigate", url=url, wait="complete")

    def find(self, selector, text=""):
        return wait_for(lambda: self.call(_VISIBLE, selector, text), pause=0.1)

    def text(self, selector):
        return self.call("(one) => one.textContent", self.find(selector))

    def click(self, selector, text=""):
        wait_for(lambda: self.call(_REACHABLE, self.find(selector, text)))
        origin = {"type": "element", "element": self.find(selector, text)}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": step, "button": 0} for step in ("pointerDown", "pointerUp")]
        self.tell(
            "input.performActions", actions=[{"type": "pointer", "id": "m", "actions": steps}]
        )

    def upload(self, path):
        self.tell("input.setFiles", element=self.find("input[type=file]"), files=[str(path)])


@contextmanager
def launched(program, profile):
    profile.mkdir()
    # It can then reach no host by name, such as those that it asks for updates.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    words = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    note = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(words) as process:
        try:
            wait_for(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
            address = "ws://{ws_host}:{ws_port}/session".format(**json.loads(note.read_text()))
            with connect(address, proxy=None, max_size=None, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
