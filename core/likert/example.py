"""A simulated instrument with three flaws for the workflow to find."""

import numpy as np
import pandas as pd

from core.likert.simulation import TrueItem, simulate

WEAK_ITEM = "drive_5"
DIF_ITEM = "calm_2"

_PERSONS = 240
_SEED = 5
_SHIFT = 1.3
"""In trait SDs. The model shrinks a lone shift, and the interval of one of 0.8 ends near zero."""
_THRESHOLDS = np.array([-3.0, -0.9, 0.1, 1.2])
# Name: (discrimination, location).
_ITEMS = {
    "calm_1": (2.2, -0.3),
    "calm_2": (1.9, 0.2),
    "calm_3": (1.5, 0.4),
    "calm_4": (2.6, 0.0),
    "drive_1": (1.7, -0.4),
    "drive_2": (2.5, 0.1),
    "drive_3": (1.4, -0.1),
    "drive_4": (2.0, 0.4),
    "warmth_1": (2.4, -0.5),
    "warmth_2": (1.6, 0.3),
    "warmth_3": (2.0, -0.2),
    "warmth_4": (1.8, 0.1),
}


def example_table() -> pd.DataFrame:
    """240 persons in two groups answer 13 five-point items on three correlated traits."""
    items = [
        TrueItem(
            name=name,
            dimension=name.partition("_")[0],
            discrimination=discrimination,
            thresholds=tuple(_THRESHOLDS + location),
            shift=_SHIFT if name == DIF_ITEM else 0.0,
        )
        for name, (discrimination, location) in _ITEMS.items()
    ]
    weak = TrueItem(
        name=WEAK_ITEM, dimension="drive", discrimination=0.25, thresholds=(-16, -4.5, 0.3, 6)
    )
    items = sorted([*items, weak], key=lambda item: item.name)
    responses, _ = simulate(items, _PERSONS, _SEED, group_difference=0.3, missing=0.02)
    answers = pd.DataFrame(responses.answers, columns=responses.names).astype("Int64")
    persons = pd.DataFrame({"id": range(1, _PERSONS + 1), "group": responses.covariates["group"]})
    return pd.concat([persons, answers], axis="columns")
