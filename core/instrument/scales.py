"""Each dimension's scores, and how precise they are."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.special import expit, logit

from core.instrument.calibration import THETA
from core.instrument.instrument import Instrument
from core.instrument.result import CheckResult, Persons, Scale
from core.instrument.revising import Revised
from core.measurement.classical import SumScore, raw_points, raw_scores
from core.measurement.indices import General
from core.measurement.model import Scores
from core.measurement.optimism import collateral, optimism
from core.measurement.precision import error_of
from core.measurement.traits import traits_of
from core.numerics.estimates import Interval, Measure
from core.tables.responses import Responses

_UNKNOWN = Interval(value=np.nan, low=np.nan, high=np.nan)


def persons_of(
    whole: Responses,
    counted: Responses,
    names: Sequence[str],
    instrument: Instrument | None,
    general: General | None,
) -> Persons:
    """Everybody's scores on the items of `counted`, whoever was left out of that."""
    keyed = whole.without(set(whole.names) - set(counted.names))
    pairs = zip(keyed.items, counted.items, strict=True)
    keyed = keyed.mirrored({own.name for own, fitted in pairs if own.reversed != fitted.reversed})
    keyed = keyed.model_copy(update={"items": counted.items})
    scores, sds, sums, means = np.full((4, len(whole.ids), len(names)), np.nan)
    total_sums = total_means = None
    if instrument:
        traits = len(instrument.dimensions)
        scores[:, :traits], sds[:, :traits] = instrument.scores(keyed)
        for trait, name in enumerate(instrument.dimensions):
            sums[:, trait], means[:, trait] = raw_scores(raw_points(keyed.within(name))[0])
    if instrument and general and general.offered:
        opposed = np.array(instrument.dimensions)[general.loadings < 0]
        total = keyed.within(*instrument.dimensions).mirrored(keyed.within(*opposed).names)
        total_sums, total_means = raw_scores(raw_points(total)[0])
    return Persons(
        ids=whole.ids,
        id_column=whole.id_column,
        covariates=whole.covariates,
        scores=scores,
        sds=sds,
        sums=sums,
        means=means,
        total_sums=total_sums,
        total_means=total_means,
    )


def scales_of(
    result: CheckResult, table: Revised, sums: Mapping[str, SumScore]
) -> tuple[Scale, ...]:
    """In the order of `sums`, on the persons whom the table still has."""
    rows, lost = table.responses.answering, dict(_optimisms(result, sums))
    scores = Scores(result.persons.scores[rows], result.persons.sds[rows])
    scales = []
    traits = traits_of(list(sums), table.responses.items, scores)
    for trait, score, means in zip(traits, sums.values(), scores.means.T, strict=True):
        members = [own for own in result.items if own.item.dimension == trait.name]
        given = np.isfinite(score.points).any(axis=1).sum()
        reliability = error = omega = _UNKNOWN
        if trait.scored:
            reliability, omega = attained(trait.reliability, lost[trait.name]), score.omega
            error = error_of(reliability, trait.error**2 / (1 - trait.reliability))
        nearest = np.convolve(THETA, [0.5, 0.5], "valid").searchsorted(means[np.isfinite(means)])
        scales.append(
            Scale(
                **{**dict(trait), "reliability": reliability.value, "error": error.value},
                key=table.keys[trait.name],
                reliability_interval=reliability,
                error_interval=error,
                optimism=trait.reliability - reliability.value,
                alpha=score.alpha,
                omega=omega,
                raw_error=error_of(omega, score.covariances.sum()),
                answered=sum(own.answered for own in members) / given,
                scalability=score.scalability,
                rescaled=raw_points(table.responses.within(trait.name))[1],
                information=sum(own.information * own.answered / given for own in members),
                distribution=np.bincount(nearest, minlength=THETA.size) / max(trait.scored, 1),
            )
        )
    return tuple(scales)


def _optimisms(result: CheckResult, sums: Mapping[str, SumScore]) -> Iterator[tuple[str, Measure]]:
    if not result.instrument:
        return
    names, between = result.instrument.dimensions, result.instrument.model.population.correlations
    lent = collateral(between.value, [sums[name] for name in names])
    for name, share in zip(names, lent, strict=True):
        items = [item.name for item in result.instrument.items if item.dimension == name]
        pairs = [
            (items.index(a), items.index(b))
            for a, b in result.dependent_pairs
            if {a, b} <= {*items}
        ]
        yield name, optimism(sums[name], pairs, share, result.request.seed)


def attained(claimed: float, lost: Measure) -> Interval:
    """The interval is symmetric in the logit."""
    value = np.clip(claimed - lost.value, 0.01, 0.9999)
    low, high = expit(logit(value) + np.array([-1, 1]) * lost.margin / (value * (1 - value)))
    return Interval(value=value, low=low, high=high)
