"""The options of a check, on `/data` and under Try it."""

from collections.abc import Callable, Collection
from typing import Any

import dash_mantine_components as dmc

from components.measurement.wording import spelt
from components.selects import options
from core.instrument.request import MOST_COVARIATES
from core.likert.models import MODELS
from core.slider.families.registry import FAMILIES
from core.tables.responses import Responses

_MOST_OFFERED = 12


def trait_counts(items: int) -> Any:
    """The numbers of traits that a drop-down offers for so many items."""
    counts = range(1, min(max(items // 3, 1), _MOST_OFFERED) + 1)
    return options({str(count): spelt(count, "trait").capitalize() for count in counts})


def selects(
    kinds: Collection[str],
    items: int,
    covariates: Collection[str],
    field: Callable[[str], dict[str, Any]],
) -> list[Any]:
    """`field` gives the id and any value of each, by its name in the request."""

    def select(name: str, label: str, data: Any, default: str) -> dmc.Select:
        clear = {"clearable": True, "clearButtonProps": {"aria-label": f"{label}: the default"}}
        return dmc.Select(label=label, data=data, placeholder=default, **clear, **field(name))

    offered: list[Any] = [
        select("traits", "Number of dimensions", trait_counts(items), "Automatic")
    ]
    if "likert" in kinds:
        models = {
            key: model.label + " (Rasch)" * (not model.free_discrimination)
            for key, model in MODELS.items()
        }
        offered.append(select("ordinal", "For Likert items", options(models), models["grm"]))
    if "slider" in kinds:
        families = options({key: family.label for key, family in FAMILIES.items()})
        offered.append(select("sliders", "For sliders", families, "The model that predicts best"))
    if covariates:
        groups = dmc.MultiSelect(
            label="Compare groups by",
            data=options(list(covariates)),
            maxValues=MOST_COVARIATES,
            **field("dif"),
        )
        offered.append(groups)
    return offered


def form(responses: Responses) -> dmc.SimpleGrid:
    def field(name: str) -> dict[str, Any]:
        automatic = {"placeholder": "Automatic"} if name == "dif" else {}
        return {"id": {"request-field": name}, **automatic}

    kinds = {item.kind for item in responses.items}
    offered = selects(kinds, len(responses.items), responses.covariates, field)
    return dmc.SimpleGrid(offered, cols={"base": 1, "sm": 3})
