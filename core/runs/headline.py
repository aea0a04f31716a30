"""The little that a list of results shows of each, so that listing opens no result."""

from core.instrument.result import CheckResult
from core.instrument.scoring.result import ScoreResult
from core.records import Record
from core.runs.outcome import Outcome
from core.slider.result import SliderResult
from core.tables.responses import Responses


class Measures(Record):
    mean_log_prob: float
    rmse: float
    correlation: float


class Headline(Record):
    persons: int | None = None
    items: int | None = None
    scores: dict[str, dict[str, Measures]] = {}
    """By the way of scoring, then by slider model. Only scores of one way can be compared."""


def headline_of(outcome: Outcome, data: Record | None) -> Headline:
    if not isinstance(data, Responses):
        return Headline()
    persons = len(data.answering)
    result = outcome.result
    if isinstance(result, ScoreResult):
        persons = result.persons
    if isinstance(result, CheckResult):
        persons = result.respondents
    if not isinstance(result, SliderResult):
        return Headline(persons=persons, items=len(data.items))
    scores = {
        f"{result.protocol.capitalize()} protocol, {result.way_label(way)}": {
            model.model: Measures(
                mean_log_prob=model.log_probability[way].value,
                rmse=model.rmse.value,
                correlation=model.correlation.value,
            )
            for model in result.models
        }
        for way in result.ways
    }
    return Headline(persons=result.persons, items=len(result.items), scores=scores)
