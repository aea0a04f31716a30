"""Compressed replies for other machines, because a class shares one wireless network."""

import flask
from flask_compress import Compress

from components.web.visitor import is_local


def install(server: flask.Flask) -> None:
    server.config.update(
        COMPRESS_REGISTER=False,
        # The quickest level of each algorithm already saves two thirds.
        COMPRESS_LEVEL=1,
        COMPRESS_DEFLATE_LEVEL=1,
        COMPRESS_BR_LEVEL=1,
        COMPRESS_ZSTD_LEVEL=1,
        # So that a browser which has a script is still told that it need not fetch it again.
        COMPRESS_STREAMING_ENDPOINT_CONDITIONAL=["_dash_assets.static"],
    )
    compressor = Compress(server)

    @server.after_request
    def compress(response: flask.Response) -> flask.Response:
        # Dash gives Plotly no lifetime, so it would be packed again for every page that opens.
        if flask.request.path.endswith("/plotly.min.js") and response.status_code == 200:
            response.cache_control.max_age = 24 * 3600
        # On loopback it takes longer than it saves.
        return response if is_local() else compressor.after_request(response)
