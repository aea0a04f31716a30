"""Tables of any size that no code was tuned to. None is drawn from a model that is fitted."""

import numpy as np
import pandas as pd


def _csv(answers: np.ndarray, names: list[str], rng: np.random.Generator) -> bytes:
    frame = pd.DataFrame(answers, columns=names).mask(rng.random(answers.shape) < 0.03)
    frame.insert(0, "id", np.arange(1, len(frame) + 1))
    return frame.to_csv(index=False, float_format="%.0f").encode()


def slider_table(persons: int, items: int, seed: int) -> bytes:
    """0 to 100, with heavy tails, piles on the bounds and heaps on the tens: all ten models run."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=(persons, 1))
    noise = rng.standard_t(6, size=(persons, items)) * rng.uniform(9, 16, items)
    answers = rng.uniform(35, 70, items) + trait * rng.uniform(12, 22, items) + noise
    rounded = rng.random(answers.shape) < 0.25
    answers = np.where(rounded, answers.round(-1), answers.round()).clip(0, 100) + 0.0
    return _csv(answers, [f"slider_{number + 1}" for number in range(items)], rng)


def _likert_items(items: int) -> pd.DataFrame:
    stems = np.array(["trust", "worry", "drive"])[np.arange(items) * 3 // items]
    names = [f"{stem}_{number}" for number, stem in enumerate(stems, 1)]
    return pd.DataFrame({"item": names, "dimension": stems})


def likert_bank(items: int) -> bytes:
    """Graded parameters for the items of `likert_table`, new at each call."""
    rng = np.random.default_rng()
    places, steps = rng.normal(0, 0.3, items), enumerate((-1.7, -0.6, 0.4, 1.6), 1)
    thresholds = {f"b{number}": places + step for number, step in steps}
    bank = _likert_items(items).assign(a=rng.uniform(1.2, 2.4, items), **thresholds)
    return bank.to_csv(index=False).encode()


def likert_table(persons: int, items: int, seed: int) -> bytes:
    """1 to 5 on three correlated traits, with normal and not logistic noise."""
    rng = np.random.default_rng(seed)
    traits = 0.7 * rng.normal(size=(persons, 1)) + 0.7 * rng.normal(size=(persons, 3))
    dimension = np.arange(items) * 3 // items
    latent = traits[:, dimension] * rng.uniform(0.7, 1.4, items) + rng.normal(0, 0.5, items)
    answers = 1.0 + np.digitize(latent + rng.normal(size=latent.shape), [-1.7, -0.6, 0.4, 1.6])
    return _csv(answers, _likert_items(items)["item"].tolist(), rng)


def conjoint_table(tasks: int, seed: int) -> bytes:
    """Three alternatives per task, ten tasks per respondent, and a five-point rating."""
    rng = np.random.default_rng(seed)
    size, price = rng.integers(3, size=(tasks, 3)), rng.uniform(1, 4, (tasks, 3)).round(2)
    utility = np.array([0, 0.6, 1.1])[size] - 0.7 * price + rng.normal(0, 1.3, size.shape)
    rating = 1 + np.digitize(utility.max(axis=1), [-1.2, -0.4, 0.3, 1.2])
    task = np.arange(tasks).repeat(3)
    columns = {
        "respondent": task // 10 + 1,
        "task": task + 1,
        "alternative": np.tile([1, 2, 3], tasks),
        "size": np.array(["small", "medium", "large"])[size.ravel()],
        "price": price.ravel(),
        "chosen": (utility == utility.max(axis=1, keepdims=True)).ravel().astype(int),
        "rating": rating.repeat(3),
    }
    return pd.DataFrame(columns).to_csv(index=False).encode()
