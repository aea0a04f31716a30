"""The page on which a teacher starts a class, and finds the earlier ones."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from components.classroom.table import may_leave
from components.elements import aria, card, data, download_link, href, icon
from components.results.listing import age
from core.classroom.activity import MOST_QUESTIONS, Activity, ready
from core.classroom.request import LEAST_STUDENTS
from core.runs.live_class import LiveClass
from core.tables.phrases import counted

OWN = "own"
_SIZES = ("12", "30", "100", "300")


def _action(label: Any, action: str, key: str, style: str = "", **more: Any) -> html.Button:
    """`assets/class.js` hears the click."""
    return html.Button(label, className=f"button {style}", **data(lecture=action, key=key), **more)


def _ways_in(key: str, title: str) -> html.Div:
    start = _action("Start", "start", key, "primary", **aria(label=f"Start: {title}"))
    rehearse = _action("Rehearse", "rehearse", key, **aria(label=f"Rehearse: {title}"))
    return html.Div([start, rehearse], className="row")


def _ready(key: str, activity: Activity) -> html.Section:
    least = LEAST_STUDENTS * len(activity.forms)
    size = f"{len(activity.question)} statements · fitted from {least} students"
    return card(
        html.P(activity.summary),
        html.P(size, className="caption"),
        _ways_in(key, activity.title),
        title=activity.title,
    )


def activities() -> list[Any]:
    kept: dict[str, Any] = {"persistence": True, "persistence_type": "session"}
    forms = [{"value": "slider", "label": "Sliders"}, {"value": "likert", "label": "Five points"}]
    own = card(
        dmc.TextInput(id="class-title", label="Title", placeholder="Our own questions", **kept),
        dmc.Textarea(
            id="class-statements",
            label="Statements",
            description=f"One to a line, up to {MOST_QUESTIONS}. Students say how far they agree. "
            "Three or more about the same thing can be fitted.",
            autosize=True,
            minRows=4,
            **kept,
        ),
        html.Div(
            [
                dmc.SegmentedControl(id="class-form", data=forms, value="slider", **kept),
                _ways_in(OWN, "your own questions"),
            ],
            className="row apart",
        ),
        title="Your own questions",
    )
    sizes = dmc.SegmentedControl(id="class-size", data=list(_SIZES), value="30", size="xs", **kept)
    return [
        html.Div([_ready(*pair) for pair in ready().items()], className="class-activities"),
        html.Div(["Rehearse simulates a class of", sizes], className="row caption"),
        own,
    ]


def _row(live: LiveClass, students: int) -> html.Li:
    title, route = live.activity.title, f"/class/{live.id}"
    state = "Simulated" if live.rehearsal else "Closed" if live.closed else "Open"
    text = [
        html.A(title, href=href(route)),
        html.Span(state, className="badge running" if state == "Open" else "badge"),
        html.P(f"{counted(students, 'student')} · {age(live.created)}", className="caption"),
    ]
    ways: list[Any] = []
    if students and may_leave(live):
        check = html.Button([icon("check"), "Check"], className="button quiet")
        if not live.activity.lesson:
            ways.append(html.Form(check, action=href(f"{route}/check"), method="POST"))
        ways.append(download_link("Download", f"{route}/answers.csv"))
    ways.append(_action(icon("trash"), "delete", live.id, "quiet", **aria(label=f"Delete {title}")))
    return html.Li([html.Div(text), html.Div(ways, className="row")])


def listing(classes: list[tuple[LiveClass, int]]) -> html.Section | None:
    rows = html.Ul([_row(*pair) for pair in classes], className="analyses class-list")
    return card(rows, title="Your classes") if classes else None


def confirmation(live: LiveClass) -> html.Div:
    text = (
        "This removes the questions and the answers for good, and any table or analysis that "
        "Check made of them. Files that you downloaded stay with you."
    )
    button = _action("Delete for good", "confirm", live.id, "danger")
    return html.Div([html.P(text), html.Div(button)], className="stack")
