"""Serving the app: the port, what is printed, and the choice of a server."""

import errno
import socket
import sys

from components.terminal.console import show
from components.web.servers import Load, with_gunicorn, with_waitress
from components.web.visitor import is_loopback, keeper_path
from core.errors import InputError
from core.runs.settings import Settings
from core.runs.store import Store


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another Scalewright. "
                f"Stop that, or choose another port with --port {port + 1}."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from None


def address_of(host: str, port: int, settings: Settings) -> str:
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return f"http://{shown}:{port}{settings.prefix}"


def serve(host: str, port: int, load: Load) -> None:
    """Serve until stopped. `load` builds the app, in each web process."""
    settings = Settings.from_environment()
    store = Store(settings.home)
    listener = _listen(host, port)
    address = address_of(host, listener.getsockname()[1], settings)
    reach = "this machine only" if is_loopback(host) else "open to the network"
    show(
        f"Scalewright is at {address} ({reach}). Ctrl-C stops it.\n"
        f"Data folder: {store.home}\n"
        f"To find your analyses from a new browser, open {address}{keeper_path(store)}"
    )
    # gunicorn forks. Windows cannot, and macOS cannot safely once NumPy and SQLite are loaded.
    (with_gunicorn if sys.platform == "linux" else with_waitress)(listener, load)
