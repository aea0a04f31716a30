"""What `/data` asks before a Likert analysis starts."""

from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import html

from components.likert.panels import MODEL_LABELS, structure_labels
from components.selects import options
from core.likert.limits import sample_size
from core.likert.workflow.groups import describe_covariates
from core.measurement.correlations import Correlations
from core.measurement.survey import Survey
from core.tables.responses import Responses


def _field(name: str) -> dict[str, Any]:
    return {"id": {"request-field": name}}


def caution(responses: Responses) -> str:
    """What to know before starting, if anything."""
    given = np.isfinite(responses.answers)
    if not sample_size(given, len(responses.items) // 2):
        return ""
    structure = Survey(responses, Correlations.pearson(responses.answers)).structure()
    if not sample_size(given, len(structure.dimensions)):
        return ""
    return (
        "This table is larger than the Bayesian sampler takes. It will fit the items on a random "
        "sample of the persons, and then score everybody."
    )


def form(responses: Responses) -> html.Div:
    ways = [
        dmc.Radio(
            value="true",
            label="Run all six steps with the recommended decisions",
            description="Categories, dimensionality, discrimination, link, final model and DIF. "
            "You can change any decision afterwards, also while it runs.",
        ),
        dmc.Radio(
            value="false",
            label="Fit one model",
            description="Items are grouped and keyed, and none is dropped for being weak. Left to "
            "Scalewright, the model is the textbook graded response model.",
        ),
    ]
    # Unless the user has set one dimension, the answers may yet show several.
    several = len({item.dimension for item in responses.items}) > 1
    structures = structure_labels(several or not responses.dimensions_given)
    open_choice: dict[str, Any] = {"placeholder": "Left to Scalewright", "clearable": True}
    choices: list[Any] = [
        dmc.Select(label="Model", data=options(MODEL_LABELS), **open_choice, **_field("model")),
        dmc.Select(
            label="Structure", data=options(structures), **open_choice, **_field("structure")
        ),
    ]
    if usable := [own.name for own in describe_covariates(responses) if not own.obstacle]:
        choices.append(
            dmc.MultiSelect(
                label="Test for DIF by",
                placeholder="Left to Scalewright",
                data=options(usable),
                maxValues=4,
                **_field("dif"),
            )
        )
    run = dmc.RadioGroup(
        html.Div(ways, className="likert-ways"),
        label="What to run",
        value="true",
        **_field("workflow"),
    )
    return html.Div([run, html.Div(choices, className="likert-inputs")], className="stack")
