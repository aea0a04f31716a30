"""The options of a slider analysis."""

from typing import Any

import dash_mantine_components as dmc

from components.check.form import trait_counts
from components.slider.wording import crowding_sentence
from core.slider.answers import Answers
from core.slider.families.registry import FAMILIES
from core.slider.heaping import measure_crowding
from core.slider.request import DEFAULT_BINS
from core.tables.responses import Responses

_BINS = (3, 4, 5, DEFAULT_BINS, 8, 10, 20)


def form(responses: Responses) -> list[Any]:
    crowding = measure_crowding(Answers.of(responses))
    models = dmc.MultiSelect(
        id={"request-field": "models"},
        label="Models",
        description=crowding_sentence(crowding, responses.items),
        placeholder=f"The {len(crowding.models)} that these answers call for",
        data=[{"value": key, "label": family.label} for key, family in FAMILIES.items()],
        value=[],
        hidePickedOptions=True,
    )
    protocol = dmc.Select(
        id={"request-field": "protocol"},
        label="Protocol",
        description="Published repeats the IRW vignette's method, with its five models.",
        data=[
            {"value": "standard", "label": "Standard: four folds, every answer"},
            {"value": "published", "label": "Published: one split, complete cases"},
        ],
        value="standard",
        allowDeselect=False,
    )
    bins = dmc.Select(
        id={"request-field": "bins"},
        label="Score that decides",
        description="How exactly a model has to predict a hidden answer.",
        data=[
            *({"value": str(count), "label": f"Its bin, of {count}"} for count in _BINS),
            {"value": "native", "label": "Its recorded value"},
        ],
        value=str(DEFAULT_BINS),
        allowDeselect=False,
    )
    traits = dmc.Select(
        id={"request-field": "traits"},
        label="Traits",
        description="By default the table's dimensions, or as many as the answers show.",
        placeholder="Automatic",
        data=trait_counts(len(responses.items)),
        clearable=True,
    )
    return [models, dmc.SimpleGrid([traits, protocol, bins], cols={"base": 1, "sm": 3})]
