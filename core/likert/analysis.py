"""Validating a Likert instrument: one chosen model, or the whole workflow."""

from core.likert.export import to_netcdf
from core.likert.request import LikertRequest
from core.likert.result import DIF_DRAWS_FILE, DRAWS_FILE, LikertResult
from core.likert.workflow.steps import Validation
from core.tables.responses import Responses
from core.work import Work


def analyse(data: Responses, request: LikertRequest, work: Work | None = None) -> LikertResult:
    """The draws of the final fit, and of a further DIF fit, are attached to `work` for ArviZ."""
    work = work or Work()
    validation = Validation(data, request, work)
    fits = validation.workflow() if request.workflow else validation.single()
    for name, fit in zip((DRAWS_FILE, DIF_DRAWS_FILE), fits, strict=False):
        assert fit.draws is not None
        work.attach(name, to_netcdf(fit.draws))
    return validation.result.model_copy(update={"complete": True})


def warm() -> None:
    from core.likert import fitting

    fitting.warm()
