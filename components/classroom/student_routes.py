"""What a phone asks of the server: one small page, and then one kind of request.

A lecture hall shares one network address, so requests are counted by seat. Only wrong codes are
counted by address, and phones that have joined need no code.
"""

import hashlib
import re
from typing import Annotated

import flask
from flask.typing import ResponseReturnValue
from pydantic import Field, StrictInt, ValidationError

from components.classroom import phone, prediction
from components.classroom.allowance import Allowance
from components.elements import href
from components.web.visitor import workspace
from core.classroom.activity import MOST_QUESTIONS, Activity
from core.errors import InputError
from core.records import Record
from core.runs.analyses import NotFoundError
from core.runs.live_class import LiveClass
from core.runs.store import DiskFullError

LARGEST_REQUEST = 2_000
requests_of_a_phone = Allowance(120)
wrong_codes = Allowance(300)

routes = flask.Blueprint("students", __name__, url_prefix="/join", template_folder="templates")
routes.add_app_template_global(href)


_Answer = StrictInt | Annotated[str, Field(max_length=20)] | None
"""A slider's value or an option's number, a typed estimate, or a skip."""


class _Message(Record):
    seat: str = Field(pattern="^[0-9a-f]{32}$")
    answers: Annotated[dict[int, _Answer], Field(max_length=MOST_QUESTIONS)] = {}


def _asking_for_a_code(problem: str = "", status: int = 200, code: str = "") -> ResponseReturnValue:
    return flask.render_template("code.html", problem=problem, code=code[:20]), status


@routes.get("/", strict_slashes=False)
@routes.get("/<code>", strict_slashes=False)
def join(code: str = "") -> ResponseReturnValue:
    """Opening the page seats nobody, since messaging apps open links for their previews."""
    typed = code or flask.request.args.get("code", "")
    if not typed:
        return _asking_for_a_code()
    caller, visitor = flask.request.remote_addr or "", workspace()
    if wrong_codes.spent(caller):
        problem = "Too many wrong codes have come from this network. Try again in a minute."
        return _asking_for_a_code(problem, 429, typed)
    live = LiveClass.with_code(visitor.store, re.sub(r"[\W_]", "", typed).upper())
    if not live:
        wrong_codes.spend(caller)
        return _asking_for_a_code("No class has that code. Look at the screen again.", 404, typed)
    # The same for this browser every time, and no clue to its other classes or its uploads.
    seat = hashlib.sha256(f"{live.id}{visitor.owner}".encode()).hexdigest()[:32]
    start = {"id": live.id, "seat": seat, "route": href(f"/join/{live.id}/answers")}
    start |= phone.questions(live.activity)
    return flask.render_template("phone.html", title=live.activity.title, start=start)


@routes.post("/<key>/answers")
def exchange(key: str) -> ResponseReturnValue:
    """Join, hand in whatever has not been acknowledged, and hear the news. It can be repeated."""
    flask.request.max_content_length = LARGEST_REQUEST
    try:
        message = _Message.model_validate_json(flask.request.get_data())
    except ValidationError:
        raise InputError("The server could not read this answer.") from None
    if requests_of_a_phone.spent(message.seat):
        return {"refusal": "This phone asks too often. It will try again in a minute."}, 429
    requests_of_a_phone.spend(message.seat)
    live = LiveClass.for_students(workspace().store, key)
    given = {place: _read(live.activity, answer) for place, answer in message.answers.items()}
    return phone.reply(live, live.seat(message.seat, given))


def _read(activity: Activity, answer: int | str | None) -> float | None:
    if answer is not None and activity.estimate:
        return prediction.read(activity, str(answer))
    if isinstance(answer, str):
        raise InputError("This question takes no typed answer.")
    return answer


@routes.errorhandler(InputError)
def refuse(error: InputError) -> ResponseReturnValue:
    """A phone keeps its answers and tries again after any status but these two."""
    if isinstance(error, DiskFullError):
        return {"refusal": "The server’s disk is full. Tell your teacher."}, 507
    return {"refusal": str(error)}, 404 if isinstance(error, NotFoundError) else 409


@routes.after_request
def keep_private(response: flask.Response) -> flask.Response:
    """A network's cache would give everybody the same seat."""
    response.cache_control.no_store = True
    return response
