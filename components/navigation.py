"""What people come to do, and the pages for each. The header and the home page both show this."""

from dataclasses import dataclass

import dash_mantine_components as dmc
from dash import html

from components.elements import aria, href


@dataclass(frozen=True)
class Place:
    label: str
    path: str
    purpose: str


@dataclass(frozen=True)
class Task:
    label: str
    icon: str
    question: str
    places: tuple[Place, ...]


DESIGN = Task(
    "Design",
    "ruler-measure",
    "How do I plan a purchase rating?",
    (
        Place("Points", "/scale-design", "How many a rating needs"),
        Place("Cuts", "/scale-design/cuts", "Where its labels divide the scale"),
        Place("What to vary", "/scale-design/links", "So that a study tells models apart"),
        Place("Respondents", "/scale-design/respondents", "How many a study needs"),
        Place("Fit my study", "/scale-design/fit", "Part-worths and market shares"),
    ),
)
TASKS = (
    Task(
        "Learn",
        "school",
        "How do rating scales work?",
        (
            Place("Lessons", "/lessons", "Predict, see, and read why"),
            Place("Live class", "/class", "Students answer on their phones"),
            Place("Mean curves", "/curves", "Each model's average answer"),
            Place("Densities", "/densities", "How each model spreads the answers"),
            Place("Simulation", "/simulation", "Models tested on a known truth"),
        ),
    ),
    Task(
        "Analyse",
        "chart-dots-3",
        "What do my items measure?",
        (
            Place("Your data", "/data", "Upload a table, and check or fit it"),
            Place("Results", "/results", "Your analyses, and finished examples"),
        ),
    ),
    Task(
        "Score",
        "check",
        "What do new respondents score?",
        (Place("Score respondents", "/score", "On a saved instrument, once or over time"),),
    ),
    DESIGN,
)


def _entry(task: Task) -> html.Details | dmc.NavLink:
    if len(task.places) == 1:
        path = task.places[0].path
        return dmc.NavLink(label=task.label, href=href(path), active="partial", className="task")

    def link(place: Place) -> dmc.NavLink:
        above_others = any(other.path.startswith(f"{place.path}/") for other in task.places)
        return dmc.NavLink(
            label=place.label,
            description=place.purpose,
            href=href(place.path),
            active="exact" if above_others else "partial",
        )

    menu = html.Div([link(place) for place in task.places], className="places")
    return html.Details([html.Summary(task.label, className="task"), menu])


def navigation() -> html.Nav:
    """A word for each task, which opens its pages. `assets/shell.js` closes them again."""
    return html.Nav([_entry(task) for task in TASKS], **aria(label="Main"))
