"""The marginal log-likelihood of a table, with its gradient and observed information."""

from collections.abc import Callable, Sequence

import numpy as np

from core.measurement.engine.block import Block, Table
from core.measurement.engine.cells import Derivatives
from core.measurement.engine.chain import Jacobian, subtract_hessians
from core.measurement.engine.grid import Grid
from core.measurement.engine.information import BlockScores, beyond_complete_data
from core.measurement.engine.layout import FIXED, SLOPE, Layout
from core.measurement.engine.population import PopulationLayout
from core.measurement.engine.posterior import Persons
from core.numerics.arrays import Floats
from core.numerics.newton import damped_inverse
from core.numerics.progress import heartbeat


class Marginal:
    """An `Objective` in the free parameters of the blocks, followed by those of the population."""

    def __init__(
        self, blocks: Sequence[Block], groups: Floats, grid: Grid, adapt: bool = True
    ) -> None:
        self.blocks, self.grid, self._adapt = blocks, grid, adapt
        traits = 1 + max(block.placement.trait.max() for block in blocks)
        self.persons = Persons.of([(b.placement.trait, b.cells) for b in blocks], groups, traits)
        self.answered = self.persons.answered
        self.population = PopulationLayout(self.answered, groups)
        parts: list[Layout | PopulationLayout] = [
            *(block.layout for block in blocks),
            self.population,
        ]
        self.start, self.low, self.high, self.reach = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("start", "low", "high", "reach")
        )
        *self.spans, self.population_span = _spans([part.start.size for part in parts])
        self._cell_spans = _spans([block.cells.item.size for block in blocks])
        self._precision = np.concatenate([*(b.precision for b in blocks), 0 * parts[-1].start])
        self._members = (groups == np.arange(groups.max() + 1)[:, None]).astype(float)
        self._point = np.full(self.start.size, np.nan)
        self._priors = self.population.priors(self.population.start)

    def value(self, point: Floats) -> float:
        if not np.array_equal(point, self._point):
            self._point, self._value = point, self._evaluate(point)
        return self._value

    def _evaluate(self, point: Floats) -> float:
        heartbeat()
        mesh = self.grid.mesh
        self._tables: list[Table] = []
        for block, span in zip(self.blocks, self.spans, strict=True):
            if not (table := block.table(point[span], mesh.knots)):
                return -np.inf
            self._tables.append(table)
        values = [table.values for table in self._tables]
        self._table = np.vstack(values) if len(values) > 1 else values[0]
        if not np.isfinite(self._table.sum()):
            return -np.inf
        if self.population.start.size:
            self._priors = self.population.priors(point[self.population_span])
        self._counts = np.zeros(self._table.shape)
        self.posterior = self.persons.posterior(self._table, mesh, *self._priors[:2], self._counts)
        self.log_likelihood = float(self.posterior.log_likelihoods.sum())
        penalty = sum(table.penalty for table in self._tables) - self._precision @ point**2 / 2
        return self.log_likelihood + penalty

    def accept(self) -> float:
        while self._adapt and (better := self.grid.improved(self.posterior.errors)):
            self.grid = better
            self._value = self._evaluate(self._point)
        return self._value

    def derivatives(self, second: bool) -> tuple[Floats, Floats | None]:
        self._terms: list[tuple[Derivatives, Jacobian, Floats]] = []
        gradient = -self._precision * self._point
        for block, span, table, cells in zip(
            self.blocks, self.spans, self._tables, self._cell_spans, strict=True
        ):
            terms = table.derivatives(self._counts[cells], second)
            jacobian = block.jacobian(self._point[span])
            by_slot = np.bincount(block.slots.ravel(), terms.gradient.ravel(), jacobian.slots)
            gradient[span] += jacobian.carry(by_slot, span.stop - span.start)
            self._terms.append((terms, jacobian, by_slot))
        if self.population.start.size:
            gradient[self.population_span] = self._population_gradient()
        if not second:
            return gradient, None
        scores = [
            BlockScores(block, terms, jacobian, self._counts[cells])
            for block, (terms, jacobian, _), cells in zip(
                self.blocks, self._terms, self._cell_spans, strict=True
            )
        ]
        mesh, priors = self.grid.mesh, self._priors
        information = beyond_complete_data(scores, self.persons, self._table, mesh, priors)
        return gradient, self._with_complete_data(information)

    def _population_gradient(self) -> Floats:
        priors, members, posterior = self._priors, self._members, self.posterior
        precisions = np.linalg.inv(priors.covariances)
        away = posterior.means - priors.means[self.persons.groups]
        self._uncertainty = np.tensordot(members, posterior.covariances, axes=1)
        spread = self._uncertainty + np.array([(away.T * own) @ away for own in members])
        surplus = spread - members.sum(axis=1)[:, None, None] * priors.covariances
        by_mean = np.einsum("gd,gde->ge", members @ away, precisions)
        return np.tensordot(priors.mean_slopes, by_mean, axes=2) + np.tensordot(
            priors.covariance_slopes, precisions @ surplus @ precisions / 2, axes=3
        )

    def _with_complete_data(self, information: Floats) -> Floats:
        """Add the information in the blocks' parameters that knowing the traits would give."""
        for block, span, (terms, jacobian, by_slot) in zip(
            self.blocks, self.spans, self._terms, strict=True
        ):
            own = np.diag(block.precision)
            subtract_hessians(terms.hessian, block.slots, jacobian, own)
            block.add_curvature(self._point[span], by_slot, own)
            information[span, span] += own
        return information

    def rough_inverse(self) -> Callable[[Floats], Floats]:
        """Multiplies by a cheap likeness of the inverse information at the last gradient.

        With many items, nearly all that the complete data would add concerns each trait's origin
        and unit. Their sampling variance is therefore added, as by parameter expansion.
        """
        information, own = np.zeros((self.start.size,) * 2), self.population_span
        if self.population.start.size:
            information[own, own] = self._rough_population_information()
        solve = damped_inverse(self._with_complete_data(information))
        sizes = np.sqrt(np.maximum(self._members[0] @ self.answered, 1))
        correlations = self._priors.covariances[0]
        variances = np.array([correlations, correlations**2 / 2]) / np.outer(sizes, sizes)
        directions = self._rescalings()
        flat = directions.reshape(-1, self.start.size)
        scaled = (variances @ directions).reshape(flat.shape)
        return lambda gradient: solve(gradient) + (flat @ gradient) @ scaled

    def _rough_population_information(self) -> Floats:
        """Fisher's, if everybody in a group had normal data of the average precision."""
        priors, sizes = self._priors, self._members.sum(axis=1)[:, None, None]
        precisions = np.linalg.inv(priors.covariances)
        sharpness = precisions - precisions @ (self._uncertainty / sizes) @ precisions
        turned = sharpness @ priors.covariance_slopes
        pulled = np.einsum("pgd,gde->pge", priors.mean_slopes, sizes * sharpness)
        return np.tensordot(pulled, priors.mean_slopes, axes=([1, 2], [1, 2])) + np.tensordot(
            sizes * turned / 2, turned, axes=([1, 2, 3], [1, 3, 2])
        )

    def _rescalings(self) -> Floats:
        """(2, traits, parameters): the moves that only change a trait's origin, and its unit."""
        directions = np.zeros((2, self.population.traits, self.start.size))
        if self.population.groups > 1:
            own = self.population_span
            directions[..., own] = self.population.rescalings(self._point[own])
        for block, span in zip(self.blocks, self.spans, strict=True):
            layout, free = block.layout, block.layout.index != FIXED
            slopes = layout.items(self._point[span])[:, SLOPE, None]
            trait = np.broadcast_to(block.placement.trait[:, None], free.shape)[free]
            for kind, gains in enumerate((block.shifts, np.eye(free.shape[1])[SLOPE])):
                moves = (slopes * gains)[free] / layout.weights[free]
                directions[kind, trait, span.start + layout.index[free]] = moves
        return directions


def _spans(sizes: Sequence[int]) -> list[slice]:
    ends = np.cumsum(sizes).tolist()
    return list(map(slice, [0, *ends], ends))
