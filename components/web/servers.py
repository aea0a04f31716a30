"""The two production servers, and their settings.

`gunicorn app:server` reads this module before it forks, so it must load neither NumPy nor SQLite:
on macOS, a forked process may crash in system libraries that its parent has used.
"""

import logging
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

from core.runs.cores import cores

Load = Callable[[], Callable[..., Any]]

_THREADS = 8
_IDLE_SECONDS = 30
# A browser opens six connections, so 300 phones may hold 1,800. Windows lets one loop watch only
# 512 sockets, so several loops take turns at the one listener.
_LOOPS = 6
_CONNECTIONS_PER_LOOP = 500
_OPEN_FILES = 8192


def allow_many_connections() -> None:
    """Each is an open file, of which macOS allows 256 until asked for more."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(_OPEN_FILES, hard)), hard))


GUNICORN: dict[str, Any] = {
    "workers": min(cores(), 4),
    "worker_class": "gthread",
    "threads": _THREADS,
    "timeout": 120,
    "graceful_timeout": 3,
    "keepalive": _IDLE_SECONDS,
    # /data keeps its corrections in the address. This is the most that gunicorn allows.
    "limit_request_line": 8190,
    "loglevel": "warning",
    "control_socket_disable": True,
    "on_starting": lambda arbiter: allow_many_connections(),
}


def with_gunicorn(listener: socket.socket, load: Load) -> None:
    from gunicorn.app.base import BaseApplication

    class Gunicorn(BaseApplication):
        def load_config(self) -> None:
            for name, value in {**GUNICORN, "bind": f"fd://{listener.detach()}"}.items():
                self.cfg.set(name, value)

        def load(self) -> Callable[..., Any]:
            return load()

    Gunicorn().run()


def with_waitress(listener: socket.socket, load: Load) -> None:
    from waitress import create_server

    allow_many_connections()
    # It would warn of every request that waits for a thread, and of every loop that is full.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    application = load()
    first, *others = (
        create_server(
            application,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS_PER_LOOP,
            asyncore_use_poll=True,
            channel_timeout=_IDLE_SECONDS,
            # They tell a proxy's visitors from local ones, and can only take rights away.
            clear_untrusted_proxy_headers=False,
        )
        for _ in range(_LOOPS)
    )
    for server in others:
        threading.Thread(target=server.run, daemon=True).start()
    first.run()
