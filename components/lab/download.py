"""One table of a study as a file.

No table is stored. Its address holds the study's settings, from which it is drawn again.
"""

import io

import flask

from components.lab.form import request_from
from core.errors import InputError
from core.slider.lab.request import LabRequest

TABLE_PATH = "/simulation/table.csv"

routes = flask.Blueprint("simulation", __name__)


def table_file(request: LabRequest, condition: int, replication: int) -> tuple[str, bytes]:
    frame = request.table(condition, replication).frame()
    content = frame.to_csv(index=False, lineterminator="\n").encode()
    return f"simulated-condition-{condition}-replication-{replication}.csv", content


@routes.get(TABLE_PATH)
def download() -> flask.Response:
    query = flask.request.args
    try:
        numbers = (int(query.get(key, 1)) for key in ("condition", "replication"))
        file_name, content = table_file(request_from(query), *numbers)
    except ValueError as error:
        refusal = error if isinstance(error, InputError) else "Give whole numbers for the table."
        return flask.Response(str(refusal), 400, mimetype="text/plain")
    return flask.send_file(io.BytesIO(content), as_attachment=True, download_name=file_name)
