"""Running the chains until they meet the targets.

Chains advance in rounds to common lengths that depend on the draws alone, never on the clock. So a
seed gives the same draws on any number of cores.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.likert.coded import Coded
from core.likert.density.layout import Layout, new_workspace
from core.likert.models import Targets
from core.likert.posterior import Posterior, Snapshot, snapshot
from core.likert.sampling.chain import WARM_UP, Chain
from core.likert.sampling.convergence import Convergence, convergence
from core.likert.sampling.nuts import STATISTICS, Statistics
from core.numerics.arrays import Floats

CHAINS = 4
FIRST_ROUND = 1.25
"""Draws per chain for each effective draw wanted. R-hat seldom passes with fewer."""
_POLL_SECONDS = 0.1

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Sample:
    posterior: Posterior
    convergence: Convergence
    """In the order of `Posterior.flattened`."""
    statistics: Statistics
    """nutpie's, each (chains, draws)."""
    traits: NDArray[np.float32]
    """(chains, kept, dimensions, persons), as the likelihood sees them."""
    stride: int
    """`traits` holds every `stride`-th draw."""

    @property
    def divergences(self) -> int:
        return int(self.statistics["diverging"].sum())

    def with_persons(self, values: Floats) -> Floats:
        """Of (chains, draws, ...), the draws that `traits` holds, chain after chain."""
        return np.concatenate(list(values[:, :: self.stride]))

    def sound(self, targets: Targets) -> bool:
        return self.meets(targets) and not self.divergences

    def meets(self, targets: Targets) -> bool:
        rhat, bulk, tail = self.convergence
        return bool(rhat.max() <= targets.rhat and min(bulk.min(), tail.min()) >= targets.ess)


def sample(
    coded: Coded,
    layout: Layout,
    seed: np.random.SeedSequence,
    cores: int,
    targets: Targets,
    progress: Progress,
) -> Sample:
    """`progress` hears a rising fraction several times a second, and may raise to cancel."""
    reached = 0.0

    def report(fraction: float) -> None:
        nonlocal reached
        reached = max(reached, fraction)
        progress(reached)

    chains = [Chain(coded, layout, own) for own in seed.spawn(CHAINS)]
    stop, pool = threading.Event(), ThreadPoolExecutor(cores)
    draws = FIRST_ROUND * targets.ess
    try:
        while True:
            length = _even(min(draws, targets.max_draws))
            _advance(chains, length, pool, stop, report)
            result = _collect(coded, layout, chains)
            if result.meets(targets) or length == _even(targets.max_draws):
                return result
            draws = length * _growth(result.convergence, targets)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _even(draws: float) -> int:
    return 2 * max(math.floor(draws / 2), 10)


def _growth(found: Convergence, targets: Targets) -> float:
    """Both the ESS and 1 / (R-hat − 1) grow about in proportion to the draws."""
    by_ess = targets.ess / min(found.ess_bulk.min(), found.ess_tail.min())
    by_rhat = (found.rhat.max() - 1) / (targets.rhat - 1)
    return float(np.clip(np.nan_to_num(1.1 * max(by_ess, by_rhat), nan=2), 1.4, 2.5))


def _advance(
    chains: list[Chain],
    draws: int,
    pool: ThreadPoolExecutor,
    stop: threading.Event,
    report: Progress,
) -> None:
    running = {pool.submit(chain.advance, draws, stop) for chain in chains}
    while running:
        # Another round may follow, so this one does not fill the bar.
        done = np.mean([min(chain.iterations, WARM_UP + draws) for chain in chains])
        report(float(done) / (WARM_UP + draws + 150))
        finished, running = wait(running, _POLL_SECONDS)
        for future in finished:
            future.result()


def _collect(coded: Coded, layout: Layout, chains: list[Chain]) -> Sample:
    rows = np.array([chain.rows for chain in chains])
    template = snapshot(new_workspace(layout))
    parts = np.split(rows, np.cumsum([part.size for part in template])[:-1], axis=-1)
    shaped = (
        part.reshape(*rows.shape[:2], *like.shape)
        for part, like in zip(parts, template, strict=True)
    )
    posterior = Posterior(coded, layout, Snapshot(*shaped))
    return Sample(
        posterior=posterior,
        convergence=convergence(posterior.flattened()[2]),
        statistics={
            name: np.array(
                [np.concatenate([run[name] for run in chain.statistics]) for chain in chains]
            )
            for name in STATISTICS
        },
        traits=np.array([chain.traits for chain in chains]),
        stride=chains[0].stride,
    )
