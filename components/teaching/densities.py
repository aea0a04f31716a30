"""How each model spreads one person's answers to one item."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
from scipy.special import ndtri

from components.numerals import number
from components.slider.looks import COLOURS
from components.teaching.density_figure import ANSWERS, Answers, density_figure
from components.teaching.models import MODELS, PERCENTILE, share, slider
from components.widgets.controls import Memory, Toggles
from components.widgets.widget import Preset, Values, View, Widget
from core.slider.families.registry import PARAMETERS

SAMPLE_SIZE = 50
_USERS = {
    name: tuple(family for family in MODELS.values() if parameter in family.parameters)
    for name, parameter in PARAMETERS.items()
}
_UNBOUNDED = {key for key, family in MODELS.items() if family.distribution(0.0).outside() > 0}


@lru_cache(maxsize=512)
def _answers(key: str, theta: float, sliders: tuple[tuple[str, float], ...], seed: str) -> Answers:
    family = MODELS[key]
    distribution = family.distribution(theta, **dict(sliders))
    # By quantiles, so that each drawn answer glides with the sliders and is not drawn anew.
    sample = np.empty(0)
    if seed:
        rng = np.random.default_rng([int(seed), list(MODELS).index(key)])
        sample = distribution.quantile(rng.random(SAMPLE_SIZE))
    mean, outside = float(distribution.mean()), float(distribution.outside())
    return Answers(
        family, distribution.density(ANSWERS), mean, outside, *distribution.atoms(), sample
    )


def _trait(values: Values) -> float:
    return float(ndtri(values["percentile"] / 100))


def _shown(values: Values) -> list[Answers]:
    def sliders(key: str) -> tuple[tuple[str, float], ...]:
        return tuple((p.name, values[p.name]) for p in MODELS[key].parameters)

    theta = _trait(values)
    return [_answers(key, theta, sliders(key), values["sample"]) for key in values["models"]]


def _sentence(values: Values, shown: list[Answers]) -> str:
    if not shown:
        return "Switch a model on to see how it spreads the answers."
    lowest, *_, highest = (number(mean) for mean in sorted([a.mean for a in shown] * 2))
    mean = lowest if lowest == highest else f"{lowest} to {highest}, depending on the model"
    parts = [
        f"For a person at percentile {values['percentile']} (θ = {number(_trait(values))}) "
        f"the mean answer is {mean}."
    ]
    for answers in shown:
        label = answers.family.label
        if answers.family.key in _UNBOUNDED:
            parts.append(f"{label} puts {share(answers.outside)} of the answers off the scale.")
        if len(answers.masses):
            parts.append(f"{label} has {share(answers.masses.sum())} in point masses (the stems).")
    if values["sample"]:
        parts.append(f"The dots are {SAMPLE_SIZE} answers drawn from each model.")
    return " ".join(parts)


def _table(views: Mapping[str, Values]) -> dict[str, np.ndarray]:
    """One long table: a row for each point of a density, point mass, mean and drawn answer.

    `views` are by the prefix of their rows. Each row has the settings that its model uses.
    """
    blocks: list[dict[str, Any]] = []
    for prefix, values in views.items():
        for answers in _shown(values):
            used = ("percentile", *(parameter.name for parameter in answers.family.parameters))
            settings = {f"set_{name}": values[name] for name in used}
            blocks += [
                {"model": answers.family.key, "what": prefix + what, "answer": at, "value": value}
                | settings
                for what, at, value in (
                    ("density", ANSWERS, answers.density),
                    ("point_mass", answers.positions, answers.masses),
                    ("mean", [answers.mean], np.nan),
                    ("sample", answers.sample, np.nan),
                )
            ]
    lengths = [len(block["answer"]) for block in blocks]

    def column(name: str) -> np.ndarray:
        cells = [block.get(name, np.nan) for block in blocks]
        if name in ("answer", "value"):
            return np.concatenate([[], *map(np.broadcast_to, cells, lengths)])
        return np.repeat(np.array(cells, float if name.startswith("set_") else object), lengths)

    names = dict.fromkeys(chain(("model", "what", "answer", "value"), *blocks))
    return {name: column(name) for name in names}


def _view(values: Values) -> View:
    shown, pinned, views = _shown(values), [], {"": values}
    if values["pinned"]:
        views["pinned_"] = DENSITIES.read(dict(parse_qsl(values["pinned"])))
        pinned = _shown(views["pinned_"])
    numbers, facts = {"theta": _trait(values)}, {}
    for answers in shown:
        key = answers.family.key
        numbers[f"{key}_mean"] = answers.mean
        numbers[f"{key}_outside"] = answers.outside
        numbers[f"{key}_piled"] = float(answers.masses.sum())
        if key in _UNBOUNDED:
            facts[f"Impossible, {answers.family.label}"] = share(answers.outside)
    facts |= {f"Mean, {answers.family.label}": number(answers.mean) for answers in shown}

    idle = MODELS.keys() - set(values["models"])
    hidden = [name for name, users in _USERS.items() if all(user.key in idle for user in users)]
    hidden += [label for label, name in _CLEARING.items() if not values[name]]
    figure = density_figure(shown, pinned)
    return View([figure], _sentence(values, shown), numbers, _table(views), facts, [*hidden, *idle])


def _pin(values: Values) -> Values:
    settings = DENSITIES.query({**values, "pinned": "", "sample": ""})
    return {"pinned": urlencode({"percentile": values["percentile"], **settings}, safe=",")}


def _draw(values: Values) -> Values:
    return {"sample": str(int(values["sample"] or 0) % 9999 + 1)}


_CLEARING = {"Unpin": "pinned", "Clear the sample": "sample"}

DENSITIES = Widget(
    key="densities",
    title="One person, one item",
    introduction="The dots beside a slider mark the models that it moves.",
    controls=(
        Toggles(
            "models",
            "Models",
            options={key: family.label for key, family in MODELS.items()},
            colours=COLOURS,
            default=tuple(key for key, family in MODELS.items() if not family.made_for),
        ),
        replace(PERCENTILE, marks=slider(PARAMETERS["b"], tuple(MODELS.values())).marks),
        *(slider(PARAMETERS[name], users) for name, users in _USERS.items()),
        Memory("pinned", "The pinned view", pattern=r"percentile=.{1,500}"),
        Memory("sample", "The sample’s seed", pattern=r"[0-9]{1,4}"),
    ),
    presets=(
        Preset("Pin these curves", _pin),
        Preset("Draw a sample", _draw),
        *(Preset(label, {name: ""}) for label, name in _CLEARING.items()),
    ),
    view=_view,
    plots=["The density of the answer under each chosen model, and its mean"],
    page="/densities",
    alone=True,
)
