"""The guards, the cookie and the upload route, on a bare Flask app."""

import flask
import pytest

from components.web import files, guards, visitor
from core.runs.settings import Settings
from core.runs.store import Store
from core.tables.limits import MAX_BYTES


@pytest.fixture
def build(tmp_path):
    def make(**fields):
        settings = Settings(home=tmp_path, **fields)
        server = flask.Flask(__name__)
        guards.install(server, settings)
        visitor.install(server, Store(tmp_path), settings)
        server.register_blueprint(files.routes)
        server.add_url_rule("/", "page", lambda: "<p>page</p>")
        server.add_url_rule("/who", "who", who)
        return server

    return make


def who():
    mine = visitor.workspace()
    return {"owner": mine.owner, "local": mine.local, "keeper": mine.keeper}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8050", 200),
        ("127.0.0.1", 200),
        ("[::1]:8050", 200),
        ("Scales.Example:443", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
    ],
)
def test_the_host_header_is_checked(build, host, status):
    client = build(hosts="scales.example").test_client()
    assert client.get("/", headers={"Host": host}).status_code == status


def test_another_site_cannot_post(build):
    client = build().test_client()
    assert client.post("/uploads", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
    assert client.post("/uploads", headers={"Sec-Fetch-Site": "same-origin"}).status_code == 200


def test_a_visitor_is_the_same_after_a_restart_and_an_altered_cookie_is_a_stranger(build):
    server = build()
    client = server.test_client()
    client.get("/")
    name = server.config["SESSION_COOKIE_NAME"]
    cookie, owner = client.get_cookie(name), client.get("/who").json["owner"]
    assert cookie.http_only
    for value, same in ((cookie.value, True), (f"x{cookie.value}", False)):
        later = build().test_client()
        later.set_cookie(name, value)
        assert (later.get("/who").json["owner"] == owner) == same


def test_only_a_direct_visit_from_this_machine_is_local(build):
    client = build(hosts="scales.example").test_client()
    assert client.get("/who").json["local"]
    for headers in ({"X-Forwarded-For": "127.0.0.2"}, {"Host": "scales.example"}):
        assert not client.get("/who", headers=headers).json["local"]


def test_only_a_signed_link_makes_a_keeper(build, tmp_path):
    client = build().test_client()
    path = visitor.keeper_path(Store(tmp_path))
    assert client.get(f"/{path}x").status_code == 403
    assert not client.get("/who").json["keeper"]
    assert client.get(f"/{path}").location == "/results"
    assert client.get("/who").json["keeper"]


@pytest.mark.parametrize("path", ["/who", "/tools/scales/who"])
def test_a_prefix_works_whether_or_not_the_proxy_strips_it(build, path):
    assert "owner" in build(prefix="tools/scales").test_client().get(path).json


def test_the_bare_prefix_keeps_the_visitor(build):
    client = build(prefix="tools/scales").test_client()
    client.get("/tools/scales/")
    owner = client.get("/tools/scales/who").json["owner"]
    client.get("/tools/scales")
    assert client.get("/tools/scales/who").json["owner"] == owner


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_secure_where_the_proxy_speaks_https(build, scheme):
    answer = build().test_client().get("/", headers={"X-Forwarded-Proto": scheme})
    assert ("; Secure" in answer.headers["Set-Cookie"]) == (scheme == "https")


def test_a_file_past_the_limit_is_refused_in_words_before_it_is_sent(build, tmp_path):
    answer = build().test_client().post(f"/uploads?name=big.csv&size={MAX_BYTES + 1}")
    assert answer.json["error"].startswith("big.csv: The file is larger than the limit of 100 MB")
    assert list((tmp_path / "uploads").iterdir()) == []
