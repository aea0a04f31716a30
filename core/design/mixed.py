"""Maximum-likelihood fits of respondents who differ."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, stdtrit

from core.design.fit import Fit
from core.design.links import Floats, Link
from core.design.marginal import Integrator, Marginal
from core.design.newton import Expansion, maximise
from core.design.panel import Panel
from core.design.population import Pattern, Population
from core.work import Span

_LEVEL = 0.01
_LEAST_INFORMATION = 1.0
"""Along any direction, in standardised units. Λ has flat ones wherever an SD is zero."""


class MixedFit(NamedTuple):
    population: Population
    log_likelihoods: Floats
    """Of each respondent."""
    traits: Floats
    """(respondents, traits): each one's posterior mean of z."""
    converged: bool

    @property
    def log_likelihood(self) -> float:
        return float(self.log_likelihoods.sum())

    @property
    def of_means(self) -> Fit:
        """The fit of (β, c) in the attributes' own units, with the differences held as fitted."""
        population = self.population
        change, terms = population.means_and_cuts, len(population.scale)
        kept = np.flatnonzero(change.any(axis=0))
        back = np.linalg.inv(change[:, kept])
        information = back.T @ np.linalg.inv(population.covariance)[np.ix_(kept, kept)] @ back
        means, cuts = np.split(change @ population.parameters, [terms])
        return Fit(means, cuts, self.log_likelihood, information, self.converged)

    @property
    def log_evidence(self) -> float:
        """Laplace's over (β, c), less Schwarz's charge for the parameters of the differences."""
        charge = self.population.pattern.loadings * np.log(len(self.log_likelihoods)) / 2
        return float(self.of_means.log_evidence - charge)


def lead_needed(pattern: Pattern) -> float:
    """How far the log-likelihood must lead the pooled fit's for respondents to count as differing.

    SDs cannot be negative, so chance alone gets this far less often than the nominal level says.
    """
    return float(chdtri(pattern.loadings, _LEVEL) / 2)


def draws_for(panel: Panel, pattern: Pattern, *, rough: bool = False) -> int:
    """Per respondent. Their error must stay small beside standard errors that fall with size."""
    fewest = max(32, 2 ** int(np.ceil(np.log2(3 * pattern.traits))))
    return fewest if rough else max(2 * fewest, 128 if panel.respondents < 1000 else 256)


def start_from(pooled: Fit, panel: Panel, pattern: Pattern) -> Floats:
    """The pooled fit with middling differences. At none, their gradient would vanish."""
    rows, columns = pattern
    own = rows + (2 if len(pooled.cuts) else 1) == columns
    loadings = np.where(rows == pattern.terms, 0.8, 0.15 * own)[pattern.terms :]
    cuts = pooled.cuts - panel.centre @ pooled.part_worths
    return np.concatenate([pooled.part_worths * panel.scale, loadings, cuts])


def fit_mixed(
    link: Link,
    panel: Panel,
    pattern: Pattern,
    start: Floats,
    seed: int,
    rough: bool = False,
    progress: Span = (0.0, 0.0),
) -> MixedFit:
    """A rough fit uses few draws and stops early. It is the start for an exact one."""
    integrate, draws = (
        Integrator(link, panel, pattern, seed),
        draws_for(panel, pattern, rough=rough),
    )
    seen: dict[bytes, Marginal] = {}

    def objective(parameters: Floats) -> Expansion:
        done = progress[1] - (progress[1] - progress[0]) * 0.75 ** len(seen)
        # A step that overshoots may overflow. Its value is then no improvement.
        with np.errstate(all="ignore"):
            seen[parameters.tobytes()] = marginal = integrate(parameters, draws, done)
        return marginal.expansion

    # The draws follow the parameters, so the value and its gradient agree only up to their error.
    tolerance = max(panel.respondents / 300, 1.0) if rough else 0.1
    noise = panel.respondents / (5 * draws)
    cuts = len(pattern.cuts(start))
    top = maximise(objective, start, cuts=cuts, tolerance=tolerance, reach=0.6, noise=noise)
    values, vectors = np.linalg.eigh(-top.hessian)
    population = Population(
        rows=pattern.rows,
        columns=pattern.columns,
        parameters=top.point,
        covariance=(vectors / np.maximum(np.abs(values), _LEAST_INFORMATION)) @ vectors.T,
        centre=panel.centre,
        scale=panel.scale,
        multiplier=stdtrit(panel.respondents - 1, 0.975),
    )
    _, log_likelihoods, traits = seen[top.point.tobytes()]
    return MixedFit(population, log_likelihoods, traits, top.converged)
