import json

import numpy as np
import pandas as pd
import pytest

from core.slider.families.registry import FAMILIES
from core.slider.simulate import simulate
from core.tables.responses import Item, Responses
from tests.questionnaires import slider_items
from tests.seeds import seeded

UPPER_BOUNDS = {"lsbq": 10, "beta_simulated": 1, "estcrm_epia": 112, "illusiongame_bpd": 1}


@pytest.fixture(scope="session")
def responses_of():
    def build(answers, low=0, high=100, names=None, ids=None):
        persons, count = answers.shape
        names = names or [f"q{number}" for number in range(1, count + 1)]
        bounds = zip(names, np.broadcast_to(low, count), np.broadcast_to(high, count), strict=True)
        return Responses(
            kind="slider",
            items=[Item(name=name, low=low, high=high) for name, low, high in bounds],
            ids=ids or [str(row) for row in range(1, persons + 1)],
            answers=np.array(answers, dtype=float),
        )

    return build


@pytest.fixture(scope="session")
def table(request, responses_of, simulated_data):
    """By name: a table's responses, and its hidden cells and reference values if it has them."""

    def read(name):
        own = name == "slider_simulated"
        folder = simulated_data if own else request.getfixturevalue("public_data") / "slider"
        frame = pd.read_csv(folder / f"{name}.csv", dtype={"id": str}).set_index("id")
        frame = frame.loc[:, ~frame.columns.str.startswith("cov_")]
        high = UPPER_BOUNDS.get(name, 100)
        responses = responses_of(frame.to_numpy(), 0, high, list(frame), list(frame.index))
        if not (folder / f"{name}.hidden.csv").exists():
            return responses, (), None
        hidden = pd.read_csv(folder / f"{name}.hidden.csv", dtype=str).to_numpy().tolist()
        if own:
            return responses, hidden, json.loads((folder / f"{name}.reference.json").read_text())
        return responses, hidden, json.loads((folder / "reference.json").read_text())[name]

    return read


@pytest.fixture(scope="session")
def drawn():
    """Answers from a model, with its true items and the true θ."""

    def draw(model, persons=300, items=6, steps=100, seed=0, **sliders):
        rng, family = np.random.default_rng(seeded(seed)), FAMILIES[model]
        truth, theta = slider_items(model, items, **sliders), rng.normal(size=persons)
        return simulate(family, truth, theta, rng, steps), truth, theta

    return draw
