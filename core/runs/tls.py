"""Keeps a TLS connection that broke from breaking a healthy one. Dask's processes preload this.

With OpenSSL 3.4 or later, Python leaves a broken pipe in the thread's queue of errors, and blames
it on whichever connection reads next (python/cpython#148594). Dask would then lose a worker.
"""

import ssl
from contextlib import suppress


class _Socket(ssl.SSLSocket):
    def close(self) -> None:
        super().close()
        # Python has no call that empties the queue, but it does so when it refuses a cipher.
        with suppress(ssl.SSLError):
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("no such cipher")


def dask_setup(_: object = None) -> None:
    ssl.SSLContext.sslsocket_class = _Socket
