"""The projector's page, and what only the teacher may do.

The page is no Dash page: it fills the screen, and asks for a plain view a few times a second.
"""

import io

import flask
from flask.typing import ResponseReturnValue

from components.classroom import prediction, projector
from components.classroom.table import table_file
from components.data.choices import Choices
from components.elements import href
from components.theme import TEMPLATE
from components.web.visitor import workspace
from components.widgets.room import invitation
from core.errors import InputError
from core.runs.analyses import NotFoundError
from core.runs.classes import Classes

routes = flask.Blueprint("teacher", __name__, url_prefix="/class", template_folder="templates")


def classes() -> Classes:
    return Classes(workspace())


@routes.post("/predictions")
def predict() -> ResponseReturnValue:
    asked = flask.request.args
    activity = prediction.of_lesson(workspace().settings.home, asked["lesson"], asked["step"])
    if "present=1" in (flask.request.referrer or ""):
        activity = activity.replace(lesson=f"{activity.lesson}&present=1")
    return flask.redirect(href(f"/class/{classes().start(activity)}"), 303)


@routes.get("/<key>")
def page(key: str) -> ResponseReturnValue:
    live = classes().get(key)
    start = {"route": href(f"/class/{key}"), "template": TEMPLATE, "steps": len(live.activity.step)}
    return flask.render_template("projector.html", live=live, activity=live.activity, start=start)


@routes.get("/<key>/view")
def view(key: str) -> ResponseReturnValue:
    return projector.view(classes().get(key), flask.request.args.get("seen", ""))


@routes.get("/<key>/invitation")
def invite(key: str) -> ResponseReturnValue:
    """`origin` is the browser's, because behind a proxy the server does not know its own."""
    code = classes().get(key).code
    if not code:
        raise InputError("Nobody can join this class.")
    return invitation(flask.request.args["origin"][:300] + href(f"/join/{code}"))


@routes.post("/<key>/step/<int:step>")
def show(key: str, step: int) -> ResponseReturnValue:
    classes().show(key, step)
    return {}


@routes.post("/<key>/<any(close, reopen):action>")
def close(key: str, action: str) -> ResponseReturnValue:
    classes().close(key, action == "close")
    return {}


@routes.get("/<key>/answers.csv")
def download(key: str) -> ResponseReturnValue:
    name, content = table_file(classes().get(key))
    return flask.send_file(io.BytesIO(content), as_attachment=True, download_name=name)


@routes.post("/<key>/check")
def check(key: str) -> ResponseReturnValue:
    live = classes().get(key)
    if live.activity.lesson:
        raise InputError("A prediction is one question, so there is no questionnaire to check.")
    upload = classes().keep_table(key, *table_file(live))
    choices = Choices(uploads=(upload,)).with_reading(live.sheet().reading)
    # So that the list of tables opens it with the class's bounds and key too.
    if not workspace().uploads.get(upload).address:
        workspace().uploads.bookmark(upload, choices.path())
    return flask.redirect(href(choices.path()), 303)


@routes.errorhandler(InputError)
def refuse(error: InputError) -> ResponseReturnValue:
    status = 404 if isinstance(error, NotFoundError) else 409
    if flask.request.accept_mimetypes.best == "application/json":
        return {"refusal": str(error)}, status
    return flask.render_template("refusal.html", problem=str(error)), status


@routes.after_request
def keep_private(response: flask.Response) -> flask.Response:
    response.cache_control.no_store = True
    return response
