"""The list of lessons."""

from pathlib import Path
from typing import Any

from dash import dcc, html

from components.elements import href, icon, notice, page
from components.lessons.catalogue import Course, lesson_files, load, passed_over
from core.errors import InputError
from core.tables.phrases import counted


def _card(key: str, course: Course) -> html.Section:
    lesson = course.lesson
    length = f"{counted(len(lesson.step), 'step')} · {lesson.minutes} min"
    title = dcc.Link(lesson.title, href=href("/lessons", lesson=key), className="lesson-open")
    present = dcc.Link(
        [icon("school"), "Present"],
        href=href("/lessons", lesson=key, present=1),
        className="button quiet",
        title=f"Present “{lesson.title}”",
    )
    return html.Section(
        [
            html.Img(src=course.picture, alt=""),
            html.H2(title, className="card-title"),
            html.P(lesson.summary),
            html.Div([html.Span(length, className="caption"), present], className="row apart"),
        ],
        className="card lesson-card",
    )


def overview(home: Path, *notices: Any) -> html.Div:
    lessons, faults = {}, passed_over(home)
    for key, path in lesson_files(home).items():
        try:
            lessons[key] = load(path)
        except InputError as error:
            faults.append(str(error))
    ordered = sorted(lessons.items(), key=lambda entry: entry[1].lesson.order)
    return page(
        "Lessons",
        "Predict what a model will do, then watch it happen. Work through these alone, or present "
        "them to a class with the arrow keys or a clicker.",
        *notices,
        *(notice(fault, "warning") for fault in faults),
        html.Div([_card(*entry) for entry in ordered], className="lessons"),
        html.P(
            "To add a lesson of your own, put a text file into the folder “lessons” of the data "
            "folder. The teacher’s guide, docs/teaching.md, has one to copy.",
            className="caption",
        ),
    )
