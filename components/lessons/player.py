"""One step of a lesson on the page. `assets/lessons.js` reveals it and steps through."""

import re
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html, remount

from components.elements import aria, data, href, icon, page
from components.lessons.catalogue import Course
from components.lessons.exercises import Verdict, mark
from components.lessons.lesson import Estimate, Reach
from components.lessons.staging import Scene
from components.widgets.panel import action, panel
from components.widgets.presenter import presenter

ATTEMPT, GUESS, VERDICT = "lessons-attempt", "lessons-guess", "lessons-verdict"
MARKED = "lessons-marked"


def _paragraphs(text: str) -> list[html.P]:
    """Plain text, in which a blank line parts paragraphs and **this** is bold."""

    def spans(paragraph: str) -> list[Any]:
        unbroken = paragraph.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
        pieces = re.split(r"\*\*(.+?)\*\*", unbroken, flags=re.DOTALL)
        return [html.Strong(piece) if odd % 2 else piece for odd, piece in enumerate(pieces)]

    return [html.P(spans(paragraph)) for paragraph in re.split(r"\n\s*\n", text.strip()) if text]


def verdict_line(verdict: Verdict) -> html.P:
    tone = {True: "right", False: "wrong", None: "plain"}[verdict.right]
    picture = [] if verdict.right is None else [icon("check" if verdict.right else "x")]
    return html.P([*picture, verdict.text], className=f"feedback {tone}")


def _answering(scene: Scene) -> list[Any]:
    exercise, solution = scene.step.exercise, scene.solution
    if exercise is None or solution is None:
        return []
    if isinstance(exercise, Estimate):
        box = dmc.TextInput(
            id=GUESS,
            placeholder="Your estimate",
            rightSection="%" if exercise.percent else None,
            inputProps={"inputMode": "decimal", "autoComplete": "off", "maxLength": 20},
            **aria(label="Your estimate"),
        )
        # A phone's decimal keypad has no minus. Offered only where needed, it would be a hint.
        sign = action("±", "negate", "negate", title="Change the sign")
        ways = html.Div([sign, box, action("Check", "estimate", "")], className="estimate")
    elif isinstance(exercise, Reach):
        ways = html.Div(action("Check my settings", "try", ""))
    else:
        buttons = [
            action(option, "choose", "option right" if option in solution.right else "option")
            for option in solution.options
        ]
        ways = html.Div(buttons, className="options")
    return [html.Div(_paragraphs(scene.question), className="question"), ways]


def _address(key: str, number: int, shown: bool = False) -> str:
    return href("/lessons", lesson=key, step=number, **({"shown": 1} if shown else {}))


def _progress(key: str, course: Course, number: int) -> html.Nav:
    def link(other: int, scene: Scene) -> dcc.Link:
        label = f"Step {other}: {scene.step.title}"
        current = "step" if other == number else "false"
        return dcc.Link(
            html.Span(str(other), **aria(current=current)), href=_address(key, other), title=label
        )

    links: list[Any] = [link(other, scene) for other, scene in enumerate(course.scenes, 1)]
    scene = course.scenes[number - 1]
    if scene.solution and not isinstance(scene.step.exercise, Reach):
        ask = html.Button("Ask the class", className="button quiet")
        address = href("/class/predictions", lesson=key, step=number)
        links.append(html.Form(ask, action=address, method="POST", className="class-ask"))
    everything = dcc.Link("All lessons", href=href("/lessons"), className="button quiet")
    return html.Nav([*links, everything], className="lesson-progress", **aria(label="Steps"))


def _ways_on(key: str, course: Course, number: int) -> html.Div:
    scene, ways = course.scenes[number - 1], list[Any]()
    if number > 1:
        back = _address(key, number - 1, shown=True)
        ways.append(dcc.Link("Back", href=back, className="button lesson-back"))
    if scene.has_reveal:
        label = "Show a solution" if isinstance(scene.step.exercise, Reach) else "Reveal"
        ways.append(action(label, "reveal", "primary"))
    if number < len(course.scenes):
        onward: list[Any] = ["Next", icon("arrow-right")]
        ways.append(
            dcc.Link(onward, href=_address(key, number + 1), className="button lesson-next")
        )
    else:
        ways.append(dcc.Link("Finish", href=href("/lessons"), className="button lesson-finish"))
    return html.Div(ways, className="row lesson-ways")


def player(key: str, course: Course, query: Mapping[str, Any]) -> html.Div:
    numbers = {str(number): number for number in range(1, len(course.scenes) + 1)}
    number = numbers.get(str(query.get("step")), 1)
    scene = course.scenes[number - 1]
    step, widget = scene.step, scene.widget
    shown = query.get("shown") == "1" or not scene.has_reveal
    verdict = None
    if shown and step.exercise and scene.solution:
        verdict = verdict_line(mark(step.exercise, scene.solution, None, {}))
    story = html.Section(
        [
            _progress(key, course, number),
            html.H2(step.title),
            html.Div(_paragraphs(scene.text), className="lesson-text"),
            *_answering(scene),
            html.Div(verdict, id=VERDICT, role="status"),
            html.Div(_paragraphs(scene.explanation), className="explanation"),
            _ways_on(key, course, number),
            dcc.Store(id=ATTEMPT),
            dcc.Store(id=MARKED),
        ],
        className="card story",
    )
    start = scene.revealed if shown else scene.opening
    stage = panel(widget, query, start=start, only=step.controls, stacked=True)
    state = data(
        lesson=key,
        step=number,
        shown=shown,
        reveals=scene.has_reveal,
        reach=isinstance(step.exercise, Reach),
        conceals=" ".join(scene.concealed),
        opening=widget.plain(scene.opening),
        revealed=widget.plain(scene.revealed),
    )
    # Dash would otherwise keep the last step's elements, with what the scripts wrote into them.
    body = html.Div([story, stage], className="lesson", **state)
    return remount(page(course.lesson.title, course.lesson.summary, presenter(query), body))
