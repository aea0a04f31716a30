"""Questionnaires with random names, decoy columns, codes and skew, and the truth about them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.tables import findings

LIKERT = [(1, 4), (1, 5), (1, 5), (1, 6), (1, 7), (0, 3), (0, 4), (0, 10), (1, 10), (-3, 3)]
SLIDERS = [(0, 100, 0), (0, 100, 0), (0, 10, 1), (0, 1, 2)]
RARER_SLIDERS = [(1, 7, 2), (1, 5, 2), (-50, 50, 0), (1, 101, 0), (-1, 1, 2), (0, 20, 1)]
FAULTS = ("no answer beside the scale", "copies", "shifted codes", "rarer slider", "constants")


@dataclass
class Simulated:
    frame: pd.DataFrame
    answers: pd.DataFrame
    bounds: dict[str, tuple[float, float]]

    def is_read_by(self, responses):
        """Nothing shows an end category that at most one answer of all is in."""
        if responses is None or set(responses.names) != set(self.answers):
            return False
        given = self.answers[list(responses.names)].to_numpy()
        for item in responses.items:
            for read, true in zip((item.low, item.high), self.bounds[item.name], strict=True):
                if read != true and not (
                    (item.categories or true == 101) and (given == true).sum() < 2
                ):
                    return False
        return np.allclose(responses.answers, given, equal_nan=True)

    def outcome(self):
        found = findings(self.frame)
        if found.refusal:
            return "asked" if found.question else "refused"
        return "right" if self.is_read_by(found.responses) else "misread"

    def can_be_settled(self, clicks=3, **choices):
        """Whether a few of the offered answers lead to the truth."""
        found = findings(self.frame, **choices)
        if not found.refusal:
            return self.is_read_by(found.responses)
        answers = found.refusal.answers.values() if clicks else ()
        return any(self.can_be_settled(clicks - 1, **choices | answer) for answer in answers)


def _word(random):
    syllables = (
        random.choice(list("bdfgklmnprstvz")) + random.choice(list("aeiou")) for _ in "abcd"
    )
    return "".join(syllables)


def _names(random, traits):
    stems = [_word(random) for _ in range(max(traits) + 1)]
    form = random.choice(["{stem}_{n}", "{stem}{n}", "Q{n}", "{word}", "I find it {word}"])
    return [form.format(stem=stems[t], n=n, word=_word(random)) for n, t in enumerate(traits, 1)]


def simulate(seed, fault=None):
    random = np.random.default_rng(seed)
    persons = int(random.choice([200, 400, 800] if fault else [50, 100, 200, 400, 800]))
    traits = np.repeat(np.arange(random.integers(1, 4)), random.integers(5, 8))
    scores = 0.55 * random.normal(size=(persons, 1)) + 0.835 * random.normal(size=(persons, 3))
    loadings = random.uniform(0.55, 0.85, len(traits)) * random.choice([1, 1, 1, -1], len(traits))
    noise = random.normal(size=(persons, len(traits))) * np.sqrt(1 - loadings**2)
    skew = random.uniform(-0.7, 0.7) + random.normal(0, 0.3, len(traits))
    latent = scores[:, traits] * loadings + noise + skew
    if fault == "rarer slider" or (fault not in FAULTS[::2] and random.random() < 0.3):
        choices = RARER_SLIDERS if fault == "rarer slider" else SLIDERS
        low, high, digits = choices[random.integers(len(choices))]
        shares = 1 / (1 + np.exp(-random.uniform(1.2, 2.2) * latent))
        if random.random() < 0.5 or high == 101:
            shares = np.clip(1.1 * shares - 0.05, 0, 1)
        values = np.round(low + (high - low) * shares, digits)
    else:
        low, high = LIKERT[random.integers(8 if fault else len(LIKERT))]
        values = low + np.digitize(latent, np.linspace(-1.4, 1.4, high - low)).astype(float)
    answers = pd.DataFrame(values, columns=_names(random, traits))
    answers = answers.mask(random.random(values.shape) < random.choice([0, 0.02, 0.1]))
    frame = answers.fillna(random.choice([np.nan, -99, 999] + [9] * (0 <= low < high < 8)))
    bounds, some = (
        dict.fromkeys(answers, (low, high)),
        random.choice(list(answers), 2, replace=False),
    )
    if fault == "no answer beside the scale":
        unknown = random.random(values.shape) < random.uniform(0.05, 0.1)
        answers = answers.mask(unknown)
        frame = answers.mask(unknown, 0 if low == 1 and random.random() < 0.5 else high + 1)
    elif fault == "copies":
        frame[f"{some[0]}_rev"], frame[f"{some[1]}_new"] = (
            low + high - answers[some[0]],
            answers[some[1]],
        )
    elif fault == "shifted codes":
        answers.columns = frame.columns = [f"Q4_{number}" for number in range(1, len(traits) + 1)]
        frame["Q4_2"] = answers["Q4_2"] = answers["Q4_2"] + 20
        bounds = dict.fromkeys(answers, (low, high)) | {"Q4_2": (low + 20, high + 20)}
    elif fault == "constants":
        frame[_word(random)], frame[_word(random)] = 0, high + 1
    decoys = {
        random.choice(["id", "Participant", _word(random)]): np.arange(persons) + 1,
        random.choice(["age", _word(random)]): random.integers(18, 70, persons),
        random.choice(["gender", _word(random)]): random.integers(1, 3, persons),
        random.choice(["education", "Year of study"]): random.integers(1, 6, persons),
        random.choice(["duration", _word(random)]): random.lognormal(5.5, 0.5, persons).round(),
        random.choice(["total", _word(random)]): answers.sum(axis=1) + 200,
        _word(random): random.choice(["north", "south", "east"], persons),
    }
    kept = {name: cells for name, cells in decoys.items() if random.random() < 0.6}
    return Simulated(pd.concat([pd.DataFrame(kept, frame.index), frame], axis=1), answers, bounds)


def outcomes(seeds, fault):
    """How many tables are read rightly, are settled by the answers offered, and are wrong."""
    tally = Counter()
    for seed in seeds:
        simulated = simulate(seed, fault)
        outcome = simulated.outcome()
        settled = outcome == "right" or (outcome == "asked" and simulated.can_be_settled())
        tally[outcome if settled else "wrong"] += 1
    return tally
