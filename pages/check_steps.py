"""The callbacks of a check's page: Try it, and the ways on to the other analyses."""

from collections.abc import Callable
from typing import Any

import dash
from dash import ALL, Input, State, callback

from components.analysis import revision
from components.check import onward, steps
from components.elements import go_to
from components.web.visitor import workspace
from core.errors import InputError
from core.instrument.result import CheckResult
from core.runs.analyses import Analysis

_PAGE = (State("analysis-id", "data"), State("analysis-shown", "data"))


def _result(analysis: Analysis | None) -> CheckResult | None:
    outcome = analysis.outcome() if analysis and analysis.state == "done" else None
    return outcome.result if outcome and isinstance(outcome.result, CheckResult) else None


def _take(key: str, shown: list[Any], step: Callable[[CheckResult], steps.Step | None]) -> None:
    analysis = revision.in_view(key, shown)
    if analysis and (result := _result(analysis)):
        try:
            if taken := step(result):
                revision.step(analysis, *taken, tab="try")
        except InputError:
            # The control must not go on showing what was refused.
            revision.refresh()
            raise


@callback(Input({"check-grid": ALL}, "cellValueChanged"), *_PAGE, prevent_initial_call=True)
def _edit_item(grids: list[list[dict[str, Any]] | None], key: str, shown: list[Any]) -> None:
    if not any(grids):
        return
    event = next(filter(None, grids))[-1]
    name, column = event["data"]["name"], event["colId"]

    def step(result: CheckResult) -> steps.Step:
        if column == "trait":
            return steps.move(result, name, event["value"])
        return (steps.use if column == "use" else steps.reverse)(result, name)

    _take(key, shown, step)


@callback(
    Input({"check-name": ALL}, "value"),
    Input({"check-setting": ALL}, "value"),
    *_PAGE,
    prevent_initial_call=True,
)
def _edit_field(_: list[str], __: list[Any], key: str, shown: list[Any]) -> None:
    # When the controls appear, all are reported at once.
    if len(dash.ctx.triggered_prop_ids) == 1:
        ((group, name),) = dash.ctx.triggered_id.items()
        change, value = (
            steps.rename if group == "check-name" else steps.setting,
            dash.ctx.triggered[0]["value"],
        )
        _take(key, shown, lambda result: change(result, name, value))


@callback(Input({"check-onward": ALL}, "n_clicks"), *_PAGE, prevent_initial_call=True)
def _go_on(clicks: list[int | None], key: str, shown: list[Any]) -> None:
    if not (button := revision.touched()):
        return
    analysis, mine = revision.in_view(key, shown), workspace()
    if analysis and analysis.upload and (result := _result(analysis)):
        request = onward.request(result, mine.request(key).reading, button["check-onward"])
        data = request.prepare(mine.uploads.content(analysis.upload), analysis.file_name)
        go_to(f"/results/{mine.submit(request, data, analysis.upload, analysis.name)}")
