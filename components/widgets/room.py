"""How the students in a room reach the view that is being presented."""

import socket
from urllib.parse import urlsplit

import flask
import psutil

from components.web.visitor import is_loopback

_CLOSED = {
    "advice": "This server answers only on this computer, so a phone cannot open it. To open it "
    "to the room, stop it and start it again with:",
    "command": "scalewright serve --host 0.0.0.0",
}
_FORWARDED = {
    "advice": "The address in this browser works only on this computer. Open the page by the "
    "computer’s network address, then show this code again. A container’s port must be published "
    "to the network for that."
}
_OFFLINE = {
    "advice": "This computer is on no network. Join the one that the students use, then show this "
    "code again."
}


def _listens_on_every_address() -> bool:
    """A connection over loopback does not tell whether the listener also takes others."""
    port = int(flask.request.environ["SERVER_PORT"])
    return any(
        connection.status == psutil.CONN_LISTEN
        and connection.laddr.port == port
        and connection.laddr.ip in ("0.0.0.0", "::")
        for connection in psutil.Process().net_connections("tcp")
    )


def network_addresses() -> list[str]:
    """This computer's addresses on its networks, with those of containers and tunnels last."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(("docker", "br-", "v", "tun", "utun", "wg")), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET
        and name in states
        and states[name].isup
        and not entry.address.startswith(("127.", "169.254."))
    ]
    return [address for _, address in sorted(found)]


def invitation(address: str) -> dict[str, str]:
    """A QR code for the address in the presenter's browser, or advice if none could work."""
    import segno

    parts = urlsplit(address)
    if is_loopback(parts.hostname) or parts.hostname == "0.0.0.0":
        if not _listens_on_every_address():
            # On another port, the page that is open would not find the server again.
            same_port = f" --port {parts.port}" if parts.port not in (None, 8050) else ""
            return _CLOSED | {"command": _CLOSED["command"] + same_port}
        # In a container the server's addresses are not the computer's, and strangers need none.
        if not is_loopback(flask.request.remote_addr):
            return _FORWARDED
        if not (addresses := network_addresses()):
            return _OFFLINE
        port = f":{parts.port}" if parts.port else ""
        address = parts._replace(netloc=addresses[0] + port).geturl()
    code = segno.make(address, error="l", micro=False)
    return {"address": address, "code": code.svg_data_uri(light="#fff", omitsize=True)}
