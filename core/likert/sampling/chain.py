"""One chain: its own start, its own tuning, and its draws."""

import math
import threading
from collections import deque

import numpy as np
from numpy.typing import NDArray

from core.likert.coded import Coded
from core.likert.density.joint import bind
from core.likert.density.layout import Layout, new_workspace
from core.likert.posterior import snapshot
from core.likert.sampling.nuts import Statistics, run_nuts
from core.likert.sampling.start import rough_start
from core.likert.sampling.tuning import retune
from core.numerics.arrays import Floats

PILOTS = ((15, 6), (15, 10), (20, 20))
"""Short runs to fit the coordinates to: iterations that adapt, and iterations that are kept."""
PILOT_DEPTH = 4
TUNE = 50
WARM_UP = sum(map(sum, PILOTS)) + TUNE
TUNING_POINTS = 24
ACCEPTANCE_RATES = (0.8, 0.93, 0.99)
"""A run with a divergence is repeated at the next rate, which takes smaller steps."""
RUN_VALUES = 16_000_000
"""Draws times coordinates in one run. nutpie reserves 16 bytes for each until the run ends."""
TRAIT_VALUES = 8_000_000
TRAIT_DRAWS = (350, 1000)
"""The range of how many draws of the traits a chain has room for, within `TRAIT_VALUES`."""


class Chain:
    """Chains share nothing but the data, so that R-hat can tell when they find different modes.

    A chain is a series of NUTS runs. It is tuned afresh before each, and never during the draws
    that it keeps.
    """

    def __init__(self, coded: Coded, layout: Layout, seed: np.random.SeedSequence) -> None:
        self._layout, self._space = layout, new_workspace(layout)
        self._density = bind(layout, self._space)
        self._generator = np.random.default_rng(seed)
        self._start = rough_start(coded, layout, self._space, self._generator)
        self._recent: deque[Floats] = deque(maxlen=TUNING_POINTS)
        self._rates = list(ACCEPTANCE_RATES)
        self._room = np.clip(TRAIT_VALUES // self._space.terms.traits.size, *TRAIT_DRAWS)
        self.iterations = 0
        self.rows: list[Floats] = []
        """A flattened `Snapshot` for each draw."""
        self.traits: list[NDArray[np.float32]] = []
        """The traits as the likelihood sees them, at every `stride`-th draw."""
        self.stride = 1
        self.statistics: list[Statistics] = []

    def advance(self, draws: int, stop: threading.Event) -> None:
        """Go on until the chain has `draws` draws."""
        while draws > self._room * self.stride:
            self.traits, self.stride = self.traits[::2], 2 * self.stride
        if not self.iterations:
            for tune, kept in PILOTS:
                self._run(stop, tune, kept, record=False, maxdepth=PILOT_DEPTH)
        while (had := len(self.rows)) < draws:
            runs = math.ceil((draws - had) * self._layout.size / RUN_VALUES)
            length = math.ceil((draws - had) / runs)
            statistics = self._run(stop, TUNE, length, record=True, target_accept=self._rates[0])
            if statistics["diverging"].any() and len(self._rates) > 1:
                del self._rates[0], self.rows[had:], self.traits[math.ceil(had / self.stride) :]
            else:
                self.statistics.append(statistics)

    def _run(
        self, stop: threading.Event, tune: int, draws: int, *, record: bool, **settings: float
    ) -> Statistics:
        if self._recent:
            self._start = retune(
                list(self._recent), self._density, self._layout, self._space, self._generator, stop
            )
            self._recent.clear()
        current, spacing = snapshot(self._space), max(draws // TUNING_POINTS, 1)

        def keep(number: int, point: Floats) -> None:
            self.iterations += 1
            if number >= 0 and (draws - 1 - number) % spacing == 0:
                self._recent.append(point.copy())
            if number >= 0 and record:
                self._density(point)
                if len(self.rows) % self.stride == 0:
                    self.traits.append(self._space.terms.traits.astype(np.float32))
                self.rows.append(np.concatenate(current, axis=None))

        seed = int(self._generator.integers(2**63))
        return run_nuts(
            self._density, self._start, keep, stop, tune=tune, draws=draws, seed=seed, **settings
        )
