"""A class's answers, and the ordinary table that they make."""

from dataclasses import dataclass

import numpy as np

from core.classroom.activity import POINTS, SLIDER_STEPS, Activity, Form
from core.numerics.arrays import Floats
from core.tables.reading import Reading
from core.tables.responses import Item, Responses

_SUFFIXES = {"slider": "_slider", "likert": "_points"}


@dataclass(frozen=True)
class Sheet:
    activity: Activity
    answers: Floats
    """(students, questions) as given, in the order of joining. NaN if skipped or not reached."""

    def of(self, form: Form) -> Floats:
        """The same rows, with the answers of the students who had this form."""
        own = [self.activity.form_of(student) == form for student in range(len(self.answers))]
        return np.where(np.array(own, bool)[:, None], self.answers, np.nan)

    def _name(self, name: str, form: Form) -> str:
        return name + _SUFFIXES[form] if self.activity.format == "halves" else name

    @property
    def columns(self) -> dict[str, Floats]:
        """A question that was asked in two forms has a column for each."""
        return {
            self._name(question.name, form): answers
            for form in self.activity.forms
            for question, answers in zip(self.activity.question, self.of(form).T, strict=True)
        }

    def _items(self) -> list[Item]:
        points = tuple(range(1, POINTS + 1))
        return [
            Item(
                name=self._name(question.name, form),
                low=0 if form == "slider" else 1,
                high=SLIDER_STEPS if form == "slider" else POINTS,
                categories=() if form == "slider" else points,
            )
            for form in self.activity.forms
            for question in self.activity.question
        ]

    def _reversed(self) -> list[str]:
        own = [question.name for question in self.activity.question if question.reverse]
        return [self._name(name, form) for form in self.activity.forms for name in own]

    @property
    def responses(self) -> Responses:
        """Of sliders and points, keyed, with a row for every student."""
        answers = np.column_stack(list(self.columns.values()))
        table = Responses(items=self._items(), ids=("",) * len(answers), answers=answers)
        return table.mirrored(self._reversed())

    @property
    def reading(self) -> Reading:
        """What a file of `columns` cannot say of itself, such as an end that nobody chose."""
        items, form = self._items(), self.activity.format
        return Reading.checked(
            items=[item.name for item in items],
            item_bounds={item.name: (item.low, item.high) for item in items},
            reverse=self._reversed(),
            kind="mixed" if form == "halves" else form,
        )
