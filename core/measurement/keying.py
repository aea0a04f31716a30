"""The keying of a table as a preview shows it: quickly, and with light imports."""

from core.measurement.correlations import Correlations
from core.measurement.survey import Survey
from core.tables.responses import Responses


def running_against(responses: Responses) -> list[str]:
    """The items to reverse, by the analyses' own rule but from Pearson's correlations."""
    return list(Survey(responses, Correlations.pearson(responses.answers)).structure().against)
