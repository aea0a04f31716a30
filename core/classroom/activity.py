"""What a class is asked, and the steps in which its answers are shown."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from core.errors import InputError
from core.records import Record
from core.tables.phrases import quoted

MOST_QUESTIONS = 12
LONGEST_QUESTION = 200
LEAST_QUESTIONS = 3
"""For a fit: two cannot show which of them is the better measure."""
SLIDER_STEPS = 100
POINTS = 5
AGREEMENT = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")

Form = Literal["slider", "likert", "choice", "number"]
"""The last two are for predictions, which are never fitted."""
Format = Literal["slider", "likert", "halves", "choice", "number"]
"""With "halves", every other student has sliders and the rest have five points."""
Show = Literal[
    "answers", "models", "heaps", "heap_models", "curves", "items", "reliability", "loss", "guesses"
]


class Question(Record):
    name: str
    """Its column in the table."""
    text: str
    reverse: bool = False
    rehearsal_mean: float = 0.0
    rehearsal_loading: float = 0.7
    """How a simulated class answers: in SDs from the middle, and the correlation with the trait."""


class Step(Record):
    show: Show
    title: str
    text: str = ""
    """A question for the room, or a remark. It cannot know what the class has answered."""


class Activity(Record):
    title: str
    summary: str = ""
    format: Format
    labels: tuple[str, ...] = AGREEMENT
    """Of the points or the options. A slider has the first and the last at its ends."""
    trait: tuple[str, str] = ("Low", "High")
    """What its two ends are called."""
    keyed: bool = True
    """Whether the questions' `reverse` can be relied on."""
    question: tuple[Question, ...]
    step: tuple[Step, ...]
    lesson: str = ""
    """For a prediction: the path of the lesson's step that answers it."""
    estimate: dict[str, Any] = {}
    """For a predicted number: the lesson's exercise, which says how it is read and written."""

    @property
    def forms(self) -> tuple[Form, ...]:
        """Students get these in turn as they join."""
        return ("slider", "likert") if self.format == "halves" else (self.format,)

    def form_of(self, student: int) -> Form:
        """Students are numbered from 0."""
        return self.forms[student % len(self.forms)]

    def accepts(self, form: Form, answer: float) -> bool:
        if form == "slider":
            return answer in range(SLIDER_STEPS + 1)
        return form == "number" or answer in range(1, len(self.labels) + 1)


@cache
def ready() -> dict[str, Activity]:
    """The activities that ship, by name. A number before the name gives their order."""
    paths = sorted((Path(__file__).parent / "library").glob("*.toml"))
    return {
        path.stem.partition("-")[2]: Activity.model_validate(tomllib.loads(path.read_text("utf-8")))
        for path in paths
    }


def typed(title: str, lines: str, form: Literal["slider", "likert"]) -> Activity:
    """A teacher's own statements, one to a line."""
    texts = [" ".join(line.split()) for line in lines.splitlines() if line.strip()]
    if not texts:
        raise InputError("Type at least one statement, each on a line of its own.")
    if len(texts) > MOST_QUESTIONS:
        raise InputError(
            f"These are {len(texts):,} statements, and a class takes {MOST_QUESTIONS}. Remove some."
        )
    for text in (title, *texts):
        if len(text) > LONGEST_QUESTION:
            raise InputError(
                f"{quoted(text)} has {len(text):,} characters, and the limit is "
                f"{LONGEST_QUESTION}. Shorten it."
            )
    steps = [Step(show="answers", title="Our answers")]
    if len(texts) >= LEAST_QUESTIONS:
        steps += [
            Step(show="models", title="The fitted models"),
            Step(show="curves", title="The items’ curves"),
            Step(show="items", title="Does every item belong?"),
            Step(show="reliability", title="Reliability"),
        ]
    questions = [Question(name=f"{n}. {text}", text=text) for n, text in enumerate(texts, 1)]
    title = " ".join(title.split()) or "Our own questions"
    return Activity.checked(title=title, format=form, keyed=False, question=questions, step=steps)
