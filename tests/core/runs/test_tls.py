import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from distributed import Security

from core.runs import tls


@contextmanager
def connection(keys):
    near, far = socket.socketpair()
    server = keys.get_listen_args("scheduler")["ssl_context"]
    client = keys.get_connection_args("worker")["ssl_context"]
    with ThreadPoolExecutor(1) as pool:
        joining = pool.submit(client.wrap_socket, far)
        with server.wrap_socket(near, server_side=True) as ours, joining.result() as theirs:
            yield ours, theirs


def test_a_broken_connection_spares_the_others(monkeypatch):
    monkeypatch.setattr(ssl.SSLContext, "sslsocket_class", ssl.SSLSocket)
    tls.dask_setup()
    keys = Security.temporary()
    with connection(keys) as (healthy, _):
        healthy.setblocking(False)
        with connection(keys) as (broken, peer):
            peer.close()
            with pytest.raises((BrokenPipeError, ssl.SSLError)):
                broken.send(b"x")
        with pytest.raises(ssl.SSLWantReadError):
            healthy.recv(1)
