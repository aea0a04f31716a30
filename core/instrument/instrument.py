"""A fitted questionnaire, which scores new respondents."""

import numpy as np

from core.errors import InputError
from core.likert.items import OrdinalItems
from core.measurement.model import Model, Scores
from core.measurement.screening import refuse_off_the_scale
from core.numerics.arrays import Floats
from core.records import Record
from core.slider.items import SliderItems
from core.tables.phrases import listed
from core.tables.responses import Item, Responses


class MixedModel(Model):
    blocks: tuple[SliderItems | OrdinalItems, ...]


class Instrument(Record):
    """It holds no person's data."""

    items: tuple[Item, ...]
    """As they were fitted: with their dimension, bounds and keying."""
    dimensions: tuple[str, ...]
    """The names of the model's traits."""
    model: MixedModel

    def codes(self, responses: Responses) -> Floats:
        """(persons, items) as the model takes them. Columns are matched by name.

        The instrument's own bounds and keying apply, and an item that is absent counts as missing.
        """
        answers = np.full((len(responses.ids), len(self.items)), np.nan)
        for index, item in enumerate(self.items):
            if item.name in responses.names:
                column = responses.names.index(item.name)
                theirs, given = responses.items[column], responses.answers[:, column]
                typed = theirs.low + theirs.high - given if theirs.reversed else given
                answers[:, index] = item.low + item.high - typed if item.reversed else typed
        if np.isnan(answers).all():
            names = listed(item.name for item in self.items)
            raise InputError(f"The table has no answer to any of the instrument's items: {names}.")
        own = responses.model_copy(update={"items": self.items, "answers": answers})
        refuse_off_the_scale(own)
        positions, codes = own.positions, np.empty(answers.shape, np.int32)
        for block in self.model.blocks:
            for row, column in enumerate(block.placement.column):
                codes[:, column] = block.codes(positions[:, column], row)
        return codes

    def scores(self, responses: Responses, groups: Floats | None = None) -> Scores:
        """Nothing is estimated from the new answers. Without `groups`, all are in the first."""
        return self.model.scores(self.codes(responses), groups)
