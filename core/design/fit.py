"""Maximum-likelihood fits of the dual-response model, and their Laplace evidence."""

from typing import NamedTuple

import numpy as np

from core.design.information import Attractiveness
from core.design.likelihood import UNRATED, Tasks, choice_model, expand_log_likelihood
from core.design.links import Floats, Link
from core.design.newton import Expansion, maximise
from core.design.placement import cuts_for_shares
from core.work import checkpoint

PRIOR_VARIANCE = 100.0


class Fit(NamedTuple):
    part_worths: Floats
    cuts: Floats
    log_likelihood: float
    information: Floats
    """The observed information about (β, c)."""
    converged: bool

    @property
    def parameters(self) -> Floats:
        return np.concatenate([self.part_worths, self.cuts])

    @property
    def prior_penalty(self) -> float:
        """Σp²/200 over p = (β, c₁, log gaps): the part of the evidence that depends on units."""
        free = np.concatenate([self.part_worths, self.cuts[:1], np.log(np.diff(self.cuts))])
        return float(free @ free / (2 * PRIOR_VARIANCE))

    @property
    def log_evidence(self) -> float:
        """The Laplace approximation under independent N(0, 100) priors on p."""
        # At a maximum the Hessian in p is JᵀHJ, and det J is the product of the gaps.
        log_determinant = (
            np.linalg.slogdet(self.information).logabsdet + 2 * np.log(np.diff(self.cuts)).sum()
        )
        volume = len(self.information) * np.log(PRIOR_VARIANCE) + log_determinant
        return float(self.log_likelihood - self.prior_penalty - volume / 2)


def fit(link: Link, tasks: Tasks, start: Floats | None = None, progress: float = 0.0) -> Fit:
    """Fit tasks in which every category from 0 to the highest occurs, or none is rated.

    `start` is a guess at β that saves steps. `progress` is what the caller's checkpoints read.
    """
    part_worths = np.zeros(len(tasks.chosen)) if start is None else start
    rated = tasks.ratings != UNRATED
    attractiveness = choice_model(tasks.design, part_worths).attractiveness[rated]
    cuts: Floats = np.empty(0)
    if rated.any():
        counts = np.bincount(tasks.ratings[rated]).astype(float)
        cuts = cuts_for_shares(link, counts, Attractiveness.observed(attractiveness, width=0.25))

    def objective(parameters: Floats) -> Expansion:
        checkpoint(progress)
        # A step that overshoots may overflow. Its value is then no improvement, and it is halved.
        with np.errstate(all="ignore"):
            return expand_log_likelihood(link, tasks, parameters)

    # The tolerance leaves every parameter within 0.0005 standard errors of the maximum.
    top = maximise(objective, np.concatenate([part_worths, cuts]), cuts=len(cuts), tolerance=1e-7)
    if not top.converged and start is not None:
        # One wild task can make the guess a start at which its rating is impossible.
        return fit(link, tasks, None, progress)
    part_worths, cuts = np.split(top.point, [len(part_worths)])
    return Fit(part_worths, cuts, top.value, -top.hessian, top.converged)
