"""Ranking fits of the same answers by leave-one-out prediction."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.errors import InputError
from core.likert.fit_record import Fit
from core.likert.models import Specification
from core.measurement.ties import leaders
from core.numerics.estimates import Z_95, Measure
from core.records import Record

NEGLIGIBLE_ELPD = 4
"""Near-identical models have a standard error so small that sampling noise would exceed it."""


class Ranked(Record):
    """One fit's place in a comparison."""

    index: int
    """Its position among the fits that were given."""
    specification: Specification
    elpd: float
    se: float
    difference: float
    """From the best fit: zero or negative."""
    difference_se: float
    weight: float
    """Its stacking weight."""
    elpd_waic: float
    max_pareto_k: float
    max_rhat: float
    warnings: tuple[str, ...]

    @property
    def behind(self) -> Measure:
        return Measure(value=self.difference, se=max(self.difference_se, NEGLIGIBLE_ELPD / Z_95))


class Comparison(Record):
    """Fits from the best to the worst."""

    rows: tuple[Ranked, ...]

    @property
    def tied(self) -> list[Ranked]:
        """The best fit, and those that cannot be told from it."""
        return leaders(self.rows, lambda row: row.behind)


def compare(fits: Sequence[Fit]) -> Comparison:
    """Rank the fits, or refuse if they did not all see the same answers."""
    for other in fits[1:]:
        if reason := why_not_comparable(fits[0], other):
            raise InputError(reason)
    pointwise = np.array([fit.loo.pointwise for fit in fits], dtype=float)
    order = np.argsort(-pointwise.sum(axis=1), kind="stable")
    differences = pointwise - pointwise[order[0]]
    weights = stacking_weights(pointwise)
    rows = [
        Ranked(
            index=index,
            specification=fit.specification,
            elpd=fit.loo.elpd,
            se=fit.loo.se,
            difference=differences[index].sum(),
            difference_se=standard_error(differences[index]),
            weight=weights[index],
            elpd_waic=fit.loo.elpd_waic,
            max_pareto_k=fit.loo.max_pareto_k,
            max_rhat=fit.diagnostics.max_rhat,
            warnings=fit.warnings,
        )
        for index, fit in enumerate(fits)
    ]
    return Comparison(rows=tuple(rows[index] for index in order))


def why_not_comparable(first: Fit, second: Fit) -> str | None:
    """The reason why two fits cannot be ranked, or None if they can."""
    if first.answered.fingerprint == second.answered.fingerprint:
        return None
    ours, theirs = ({item.name: item.categories for item in fit.items} for fit in (first, second))
    if unshared := sorted(ours.keys() ^ theirs.keys()):
        cause = f"only one has {', '.join(unshared)}, and fewer answers score a higher total"
    elif first.answered.persons != second.answered.persons:
        cause = (
            f"one has {first.answered.persons} persons and the other {second.answered.persons}, "
            "and fewer answers score a higher total"
        )
    elif any(len(ours[name]) != len(theirs[name]) for name in ours):
        cause = "their categories differ, and fewer categories are easier to predict"
    else:
        cause = "their answers are coded or ordered differently"
    return f"These fits cannot be ranked: {cause}. Fit both models to the same answers."


def standard_error(pointwise: NDArray[np.float64]) -> float:
    """Of the sum of pointwise values."""
    return float(np.sqrt(len(pointwise) * pointwise.var(ddof=1)))


def stacking_weights(pointwise: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mixture of (models, answers) log predictions that predicts best (Yao et al. 2018).

    ArviZ offers this only on its own labelled results, which take seconds to import.
    """
    from scipy.optimize import minimize

    densities = np.exp(pointwise - pointwise.max(axis=0))
    count = len(densities)

    # Adding the weights' sum makes them sum to 1 at the optimum, so that bounds are enough.
    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        mixture = weights @ densities
        return weights.sum() - np.log(mixture).mean(), 1 - (densities / mixture).mean(axis=1)

    weights = minimize(
        loss,
        np.full(count, 1 / count),
        jac=True,
        method="L-BFGS-B",
        bounds=[(1e-12, None)] * count,
        options={"ftol": 1e-15, "gtol": 1e-10},
    ).x
    return weights / weights.sum()
