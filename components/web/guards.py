"""What keeps other sites away from the server, and the server's pages away from other sites."""

import ipaddress
import mimetypes
import socket
from collections.abc import Callable, Iterable
from typing import Any

import flask

from components.web.visitor import requested_host
from core.runs.settings import Settings

_HEADERS = {
    # Dash and Plotly write scripts and styles inline. The point here is: no other origin.
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _under_prefix(application: Callable[..., Any], prefix: str) -> Callable[..., Any]:
    """Serve the same whether or not the proxy has taken the prefix off the path."""

    def serve(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(prefix):
            environ["PATH_INFO"] = f"/{path[len(prefix) :]}"
        return application(environ, start_response)

    return serve


def install(server: flask.Flask, settings: Settings) -> None:
    # With `nosniff`, a browser runs no script that is sent as text, which is what some Windows
    # registries call it. A new table holds Python's own types, and none of the machine's.
    for extension, kind in mimetypes.MimeTypes().types_map[True].items():
        mimetypes.add_type(kind, extension)
    own = socket.gethostname().lower()
    names = {"localhost", own, f"{own}.local", *settings.hosts.lower().replace(",", " ").split()}

    @server.before_request
    def refuse_strangers() -> flask.Response | None:
        # Another site can point a name of its own at this server, but not a bare address.
        host = requested_host()
        if host not in names and not _is_address(host):
            message = "This server does not answer to that name. Add it to SCALEWRIGHT_HOSTS."
            return flask.Response(message, 400, mimetype="text/plain")
        origin = flask.request.headers.get("Sec-Fetch-Site")
        if flask.request.method == "POST" and origin in ("cross-site", "same-site"):
            return flask.Response("Requests from other sites are refused.", 403)
        return None

    @server.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    if settings.prefix != "/":
        server.wsgi_app = _under_prefix(server.wsgi_app, settings.prefix)  # type: ignore[method-assign]
