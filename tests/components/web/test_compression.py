import gzip
import zlib
from pathlib import Path

import dash
import pytest

from components.web import compression
from components.widgets.routes import routes

ASSETS = Path(__file__).parents[3] / "assets"
PLAIN_HTTP = {"Accept-Encoding": "gzip, deflate"}


@pytest.fixture
def client():
    app = dash.Dash(__name__, assets_folder=str(ASSETS))
    app.layout = dash.html.Div()
    app.server.register_blueprint(routes)
    compression.install(app.server)
    return app.server.test_client()


def as_student(client, path, **headers):
    student = {"REMOTE_ADDR": "192.0.2.7"}
    return client.get(path, headers={**PLAIN_HTTP, **headers}, environ_base=student)


@pytest.mark.parametrize("path", ["/assets/widgets.js", "/widgets/densities/view"])
def test_another_machine_gets_the_same_content_in_fewer_bytes(client, path):
    here, there = client.get(path, headers=PLAIN_HTTP), as_student(client, path)
    assert here.content_encoding is None
    unpack = {"gzip": gzip.decompress, "deflate": zlib.decompress}[there.content_encoding]
    assert unpack(there.data) == here.data
    assert len(there.data) < 0.7 * len(here.data)


def test_a_script_that_the_browser_has_is_not_sent_again(client):
    first = as_student(client, "/assets/widgets.js")
    assert first.data
    again = as_student(client, "/assets/widgets.js", **{"If-None-Match": first.headers["ETag"]})
    assert again.status_code == 304
