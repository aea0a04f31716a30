"""Who is asking. A visitor is a browser, known by a signed cookie."""

import hashlib
import ipaddress
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

import flask
from flask.sessions import SecureCookieSessionInterface
from itsdangerous import BadSignature, URLSafeTimedSerializer

from core.runs.settings import Settings
from core.runs.store import Store
from core.runs.workspace import Workspace

# The longest that browsers keep a cookie. Each visit starts the time anew.
_COOKIE_LIFE = timedelta(days=400)
_KEEPER_LINK_LIFE = timedelta(hours=24)


def _signer(store: Store) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(store.secret, salt="keeper")


def keeper_path(store: Store, *, everything: bool = False) -> str:
    """A link that only someone who can read the data folder can make.

    The browser that opens it gets every analysis made on this machine, so losing a cookie loses
    no work. In a container no visitor looks local, which is what `everything` is for.
    """
    return f"keeper/{_signer(store).dumps(everything)}"


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def requested_host() -> str:
    """The name or address by which the browser called the server."""
    try:
        return urlsplit(f"//{flask.request.host}").hostname or ""
    except ValueError:
        return ""


def is_local() -> bool:
    """Whether the visitor sits at the server's own keyboard."""
    request = flask.request
    proxied = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    return is_loopback(request.remote_addr) and is_loopback(requested_host()) and not proxied


def _visitor() -> str:
    if "visitor" not in flask.session:
        flask.session.permanent = True
        flask.session["visitor"] = secrets.token_hex(16)
    return str(flask.session["visitor"])


def workspace() -> Workspace:
    """The uploads and analyses of the visitor whose request is being served."""
    store, settings = flask.current_app.extensions["scalewright"]
    keeps_all = flask.session.get("keeps_all")
    return Workspace(
        store, settings, _visitor(), is_local(), keeps_all is not None, bool(keeps_all)
    )


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: flask.Flask) -> bool:
        """A cookie that was set over HTTPS must never travel in the clear.

        Anyone's word for the scheme will do, since a false one spoils only their own cookie.
        """
        request = flask.request
        return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def install(server: flask.Flask, store: Store, settings: Settings) -> None:
    server.extensions["scalewright"] = (store, settings)
    server.session_interface = _Cookies()
    # Cookies ignore ports, so two installations on one machine would overwrite one name.
    suffix = hashlib.sha256(store.secret.encode()).hexdigest()[:8]
    server.config.update(
        SECRET_KEY=store.secret,
        SESSION_COOKIE_NAME=f"scalewright-{suffix}",
        # With a last slash, a visit to the bare prefix would come without it, and replace it.
        SESSION_COOKIE_PATH=settings.prefix.rstrip("/") or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=_COOKIE_LIFE,
    )

    @server.after_request
    def greet(response: flask.Response) -> flask.Response:
        # The page itself sets the cookie, before its parallel requests could each make one.
        if flask.request.method == "GET" and response.mimetype == "text/html":
            _visitor()
            flask.session.modified = True
        return response

    @server.get("/keeper/<token>")
    def keeper(token: str) -> flask.typing.ResponseReturnValue:
        try:
            everything = _signer(store).loads(token, max_age=int(_KEEPER_LINK_LIFE.total_seconds()))
        except BadSignature:
            message = "This link has expired. Run `scalewright link` for a new one."
            return flask.Response(message, 403, mimetype="text/plain")
        flask.session["keeps_all"] = everything
        return flask.redirect(f"{settings.prefix}results")
