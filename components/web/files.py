"""The routes by which files arrive and leave."""

import io
from dataclasses import replace
from pathlib import Path

import flask
from flask.typing import ResponseReturnValue

from components.cache import cache
from components.reports.exports import Export, file_stem
from components.web.visitor import workspace
from core.errors import InputError
from core.runs import examples
from core.runs.analyses import Analysis, NotFoundError
from core.tables.limits import MAX_BYTES, check_size

routes = flask.Blueprint("files", __name__)


@routes.post("/uploads")
def receive() -> ResponseReturnValue:
    """The body is the file itself, and goes straight to the disk."""
    request = flask.request
    name = request.args.get("name", "table")
    try:
        size = max(request.content_length or 0, request.args.get("size", 0, type=int))
        check_size(size)
        request.max_content_length = MAX_BYTES + 1
        return {"id": workspace().uploads.add(name, request.stream, size).id}
    except InputError as error:
        return {"error": f"{name}: {error}"}, 400


def _send(content: bytes | Path, name: str) -> flask.Response:
    file = content if isinstance(content, Path) else io.BytesIO(content)
    response = flask.send_file(file, as_attachment=True, download_name=name)
    response.cache_control.no_store = True
    return response


@routes.get("/download/<upload>.csv")
def example_table(upload: str) -> flask.Response:
    if upload not in examples.TABLES:
        raise NotFoundError("There is no such example.")
    return _send(examples.table_content(upload), examples.table_name(upload))


def _exported(analysis: Analysis, name: str, view: dict[str, str]) -> bytes:
    outcome = analysis.outcome()
    if outcome is None:
        raise NotFoundError("This analysis has no result yet.")
    return replace(Export.of(analysis, outcome), view=view).file(name)


@cache.memoize()
def _exported_example(key: str, name: str) -> bytes:
    """A whole class asks for these. Visitors' own files are not kept, so that deleting is final."""
    return _exported(examples.finished()[key], name, {})


@routes.get("/download/<key>/<name>")
def export(key: str, name: str) -> flask.Response:
    analysis = workspace().analysis(key)
    view = flask.request.args.to_dict()
    example = analysis.access == "example" and not view
    content = _exported_example(key, name) if example else _exported(analysis, name, view)
    return _send(content, f"{file_stem(analysis.name)}-{name}")


@routes.get("/download/<key>/attachments/<name>")
def attachment(key: str, name: str) -> flask.Response:
    return _send(workspace().analysis(key).attachment(name), name)


@routes.errorhandler(InputError)
def refuse(error: InputError) -> flask.Response:
    status = 404 if isinstance(error, NotFoundError) else 409
    return flask.Response(str(error), status, mimetype="text/plain")
