"""What a check can tell of a table before it fits anything."""

from core.instrument.covariates import groupings
from core.instrument.repeats import Rows
from core.instrument.request import CheckRequest
from core.instrument.revising import screened
from core.measurement.screening import refuse_off_the_scale
from core.slider.screening import refuse_too_fine
from core.tables.responses import Responses


def vet(
    responses: Responses, request: CheckRequest
) -> tuple[Rows, Responses, dict[str, tuple[str | None, ...]]]:
    """Unless it is refused: which rows count, the answers that do, and the groups to compare."""
    refuse_off_the_scale(responses)
    rows = Rows.of(responses, request)
    whole = screened(rows.counted(responses))
    refuse_too_fine(whole.without([item.name for item in whole.items if item.kind != "slider"]))
    return rows, whole, groupings(whole, request.dif)
