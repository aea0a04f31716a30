"""A simulated staff survey with planted flaws, for the check to find."""

import numpy as np
import pandas as pd

_PERSONS = 800
_TRAITS = ("support", "strain", "meaning")
_CORRELATIONS = ((1, -0.35, 0.45), (-0.35, 1, -0.25), (0.45, -0.25, 1))
_NIGHT_SHIFT = (0, 0.5, 0)
"""How far its traits truly lie from the day shift's."""
_LOADINGS = {
    "support": (0.82, 0.76, -0.72, 0.78, 0.70, 0.74, 0.80, 0.72),
    "strain": (0.78, 0.72, 0.80, 0.70, -0.74, 0.76, 0.68, -0.70),
    "meaning": (0.72, 0.62, 0.70, 0.62, 0.66, -0.68, 0.08, 0.70),
}
REVERSED = ("support_3", "strain_5", "strain_8", "meaning_6")
WEAK = "meaning_7"
REPEATED = ("meaning_2", "meaning_4")
BIASED = "support_5"
"""At the same level of support, the night shift answers it lower."""
RANDOM, STRAIGHT = slice(7, None, 50), slice(30, None, 100)
"""The rows of those who answer at random, and of those who tick one box throughout."""


def example_table(seed: int = 3) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    names = [f"{trait}_{k + 1}" for trait in _TRAITS for k in range(len(_LOADINGS[trait]))]
    loadings = np.array([_LOADINGS[trait] for trait in _TRAITS])
    night = rng.random(_PERSONS) < 0.45
    theta = rng.multivariate_normal(np.zeros(3), _CORRELATIONS, _PERSONS, method="cholesky")
    theta += np.outer(night, _NIGHT_SHIFT)
    noise = rng.normal(size=(_PERSONS, len(names)))
    first, second = map(names.index, REPEATED)
    noise[:, second] = 0.92 * noise[:, first] + 0.39 * noise[:, second]
    latent = (theta[:, :, None] * loadings).reshape(_PERSONS, -1)
    latent += noise * np.sqrt(1 - loadings.ravel() ** 2) + 0.5 * np.sin(np.arange(len(names)) * 3)
    latent[:, names.index(BIASED)] -= 0.6 * night
    answers = 1.0 + np.searchsorted([-1.3, -0.45, 0.4, 1.25], latent)
    answers[RANDOM] = rng.integers(1, 6, answers[RANDOM].shape)
    answers[STRAIGHT] = rng.integers(4, 6, (len(answers[STRAIGHT]), 1))
    answers[rng.random(answers.shape) < 0.01] = np.nan
    table = pd.DataFrame(answers, columns=names).astype("Int64")
    table.insert(0, "id", [f"S{number:03}" for number in range(1, _PERSONS + 1)])
    table.insert(1, "shift", np.where(night, "night", "day"))
    return table
