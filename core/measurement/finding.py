"""The structure of a table, as the analyses find it before they fit anything."""

from collections.abc import Sequence

from core.measurement.latent import latent_correlations
from core.measurement.structure import Structure
from core.measurement.survey import Survey
from core.numerics.correlation import Floats
from core.tables.responses import Responses


def find_structure(
    responses: Responses, *, count: int | None = None, seed: int = 0, totals: Sequence[Floats] = ()
) -> Structure:
    """`count` forces that many dimensions from the answers, though never one across booklets.

    `totals` are scores with a value or NaN for every person, by default the file's own. One that
    follows a dimension closely can set its direction.
    """
    return Survey(responses, latent_correlations(responses), seed).structure(count, totals)
