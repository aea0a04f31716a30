"""Studies with known traits, in which a check's reliability can be set against the truth."""

from dataclasses import dataclass, field

import numpy as np

from core.instrument.analysis import analyse
from core.instrument.request import CheckRequest
from tests.structures import FIVE_POINTS, simple, table

_NEW_PERSONS = 4000


def three_forms(values, rng):
    """Each person skips one of three blocks of items."""
    skipped = rng.integers(3, size=(len(values), 1)) == np.arange(values.shape[1]) % 3
    return np.where(skipped, np.nan, values)


def two_answers(values, rng):
    return np.where(rng.random(values.shape).argsort(axis=1) < 2, values, np.nan)


@dataclass(frozen=True)
class Study:
    loadings: list
    """A list for each trait. The traits correlate 0.5, and the first one is judged."""
    persons: int
    pair: float = 0.0
    """The correlation of the first two items' errors."""
    gaps: object = field(default=lambda values, rng: values)

    def draw(self, persons, likert, rng):
        loadings = simple(*self.loadings)
        traits, noise = loadings.shape[1], rng.normal(size=(persons, len(loadings)))
        theta = (rng.normal(size=(persons, traits)) + rng.normal(size=(persons, 1))) / 2**0.5
        noise[:, 1] = self.pair * noise[:, 0] + (1 - self.pair**2) ** 0.5 * noise[:, 1]
        values = theta @ loadings.T + noise * np.sqrt(1 - loadings.sum(axis=1) ** 2)
        values = self.gaps(values if likert else np.rint(100 * np.tanh(values / 2)), rng)
        dimensions = [chr(ord("a") + trait) for trait in loadings.argmax(axis=1)]
        return table(values, FIVE_POINTS if likert else None, None, dimensions, True), theta[:, 0]

    def run(self, likert, seed):
        """The reported reliability, and the r² with the trait of new persons' scores, if any."""
        rng = np.random.default_rng(seed)
        request = CheckRequest(sliders="samejima", seed=seed)
        result = analyse(self.draw(self.persons, likert, rng)[0], request)
        if not result.traits or result.traits[0].name != "a":
            return None
        others, theta = self.draw(_NEW_PERSONS, likert, rng)
        scores = result.instrument.scores(others).means[:, 0]
        scored = np.isfinite(scores)
        return result.traits[0].reliability_interval, np.corrcoef(scores[scored], theta[scored])[
            0, 1
        ] ** 2


STUDIES = {
    "Eight good items": Study([[0.7] * 8], 300),
    "Five weak items": Study([[0.4] * 5], 200),
    "Ten very weak items": Study([[0.3] * 10], 300),
    "A redundant pair among weak items": Study([[0.45] * 8], 400, pair=0.85),
    "An overlapping pair among weak items": Study([[0.5] * 8], 400, pair=0.5),
    "A faint pair among weak items": Study([[0.45] * 6], 400, pair=0.3),
    "An overlapping pair among good items": Study([[0.7] * 5], 400, pair=0.55),
    "A pair, and a second trait": Study([[0.6] * 6, [0.7] * 6], 400, pair=0.5),
    "A pair among four items": Study([[0.6] * 4, [0.7] * 6], 400, pair=0.5),
    "Three forms": Study([[0.6] * 9], 450, gaps=three_forms),
    "Three forms with a pair": Study([[0.55] * 9], 600, pair=0.5, gaps=three_forms),
    "Two answers of twenty": Study([[0.7] * 20], 800, gaps=two_answers),
}
