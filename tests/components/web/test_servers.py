"""What Windows and macOS need of the servers, as far as any machine can show it."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

from components.web.servers import allow_many_connections
from tests.folders import ROOT
from tests.serving import Server, all_gone

# The server of Windows and macOS, on a machine whose registry takes scripts for text.
LAPTOP = """
import mimetypes, sys, cli
from components.web import serving
mimetypes.add_type("text/plain", ".js")
mimetypes.add_type("text/plain", ".css")
serving.with_gunicorn = serving.with_waitress
sys.exit(cli.main())
"""


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    command, path = (sys.executable, "-c", LAPTOP), {"PYTHONPATH": str(ROOT)}
    with Server(tmp_path_factory.mktemp("home"), 0, path, command, workers=1) as server:
        assert requests.get(server.url).headers["Server"] == "waitress"
        yield server
        processes = server.processes()
        server.process.terminate()
        assert all_gone(processes)


@pytest.mark.slow
def test_300_phones_may_hold_six_connections_each(laptop):
    allow_many_connections()
    with ExitStack() as stack:
        held = [HTTPConnection(urlsplit(laptop.url).netloc, timeout=20) for _ in range(1800)]
        for connection in held:
            stack.enter_context(closing(connection)).connect()
        for connection in held[::-100]:
            connection.request("GET", "/healthz")
            assert connection.getresponse().status == 200


@pytest.mark.slow
def test_a_proxys_headers_reach_the_app(laptop):
    headers = {"X-Forwarded-For": "127.0.0.2", "X-Forwarded-Proto": "https"}
    answer = requests.get(laptop.url, headers=headers)
    assert "; Secure" in answer.headers["Set-Cookie"]
    # Only those who are not local get compressed replies.
    assert "Content-Encoding" in answer.headers
    assert "Content-Encoding" not in requests.get(laptop.url).headers


@pytest.mark.slow
def test_scripts_and_styles_keep_their_types(laptop):
    page = requests.get(laptop.url).text
    links = re.findall(r'(?:src|href)="(/[^"]+\.(js|css)\b[^"]*)"', page)
    assert {path.split("/")[1] for path, _ in links} == {"assets", "_dash-component-suites"}
    for path, extension in links:
        kind = requests.head(laptop.url + path).headers["Content-Type"]
        assert {"js": "javascript", "css": "text/css"}[extension] in kind, path


@pytest.mark.skipif(os.name != "posix", reason="gunicorn does not run on Windows")
def test_gunicorn_forks_before_numpy_and_sqlite_with_room_for_connections():
    code = """
import json, resource, runpy, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 4000))
runpy.run_path("gunicorn.conf.py")["on_starting"](None)
loaded = [name for name in ("numpy", "sqlite3") if name in sys.modules]
print(json.dumps([loaded, resource.getrlimit(resource.RLIMIT_NOFILE)[0]]))
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT)) == [[], 4000]
