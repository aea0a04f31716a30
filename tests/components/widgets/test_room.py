import socket
from types import SimpleNamespace

import flask
import psutil
import pytest
import segno

from components.widgets import room
from components.widgets.routes import routes

VIEW = "/lessons?lesson=bounds&step=2"


def invite(address, port=8050, visitor="127.0.0.1"):
    server = flask.Flask(__name__)
    server.register_blueprint(routes)
    return (
        server.test_client()
        .get(
            "/widgets/room",
            query_string={"address": address},
            environ_overrides={"SERVER_PORT": str(port), "REMOTE_ADDR": visitor},
        )
        .json
    )


@pytest.fixture
def open_to_the_room(monkeypatch):
    listener = SimpleNamespace(
        status=psutil.CONN_LISTEN, laddr=SimpleNamespace(ip="0.0.0.0", port=8050)
    )
    monkeypatch.setattr(psutil.Process, "net_connections", lambda *_: [listener])
    networks = {"lo": "127.0.0.1", "docker0": "192.0.2.1", "wlan0": "198.51.100.7"}
    cards = {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in networks.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: cards)
    monkeypatch.setattr(
        psutil, "net_if_stats", lambda: dict.fromkeys(cards, SimpleNamespace(isup=True))
    )


def test_a_server_on_loopback_gives_advice_and_no_code():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        reply = invite(f"http://localhost:{port}{VIEW}", port)
    assert "code" not in reply
    assert reply["command"] == f"scalewright serve --host 0.0.0.0 --port {port}"


def test_an_open_server_is_invited_to_by_its_network_address(open_to_the_room):
    reply = invite(f"http://127.0.0.1:8050{VIEW}")
    assert reply["address"] == f"http://198.51.100.7:8050{VIEW}"
    code = segno.make(reply["address"], error="l", micro=False)
    assert reply["code"] == code.svg_data_uri(light="#fff", omitsize=True)


def test_other_computers_are_not_told_the_addresses(open_to_the_room):
    reply = invite(f"http://127.0.0.1:8050{VIEW}", visitor="198.51.100.9")
    assert reply.keys() == {"advice"}
    assert "network address" in reply["advice"]


def test_a_computer_on_no_network_says_so(open_to_the_room, monkeypatch):
    monkeypatch.setattr(room, "network_addresses", list)
    assert "no network" in invite(f"http://127.0.0.1:8050{VIEW}")["advice"]


def test_behind_a_proxy_the_presenters_own_address_serves():
    address = f"https://scales.example/class{VIEW}"
    assert invite(address)["address"] == address


def test_an_address_too_long_for_a_code_is_refused():
    assert "does not fit" in invite(f"https://scales.example/?{'x' * 4000}")["refusal"]
