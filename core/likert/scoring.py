"""Person scores: from the draws, or by the marginal engine for those whom they lack."""

import numpy as np

from core.likert.coded import Coded
from core.likert.density.layout import PERSONS
from core.likert.fit_record import Estimates, PersonScores
from core.likert.items import OrdinalItems, nearest_codes
from core.likert.models import Link
from core.likert.standardised import PersonDraws, Standardised, pooled
from core.measurement.engine.grid import Grid
from core.measurement.engine.posterior import posteriors
from core.measurement.model import EVERYBODY, Model, Placement, Population
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95, Estimate
from core.tables.responses import Responses
from core.work import checkpoint

_PERSONS_AT_ONCE = 10_000


def person_scores(
    responses: Responses, standardised: Standardised, link: Link, drawn: PersonDraws
) -> PersonScores:
    """Where the fit saw only a sample, all are scored alike, so equal answers get equal scores."""
    coded, count = standardised.posterior.coded, drawn.traits.shape[1]
    shape = (coded.input_rows, count)
    fields = {name: np.full(shape, np.nan, np.float32) for name in Estimates.model_fields}
    wholes = np.full((2, coded.input_rows, len(coded.dimensions)), np.nan, np.float32)
    others = responses.answering
    if not coded.answered.sampled_from:
        others = np.setdiff1d(others, coded.rows)
        wholes[:, coded.rows] = drawn.means.T, drawn.sds.T
        for trait in range(count):
            checkpoint(0.98)
            for name, values in Estimates.of(drawn.traits[:, trait]):
                fields[name][coded.rows, trait] = values
    for start in range(0, len(others), _PERSONS_AT_ONCE):
        checkpoint(0.98)
        rows = others[start : start + _PERSONS_AT_ONCE]
        means, covariances = _posteriors(responses, rows, standardised, link)
        wholes[:, rows] = means, np.sqrt(covariances.diagonal(axis1=1, axis2=2))
        mean, sd = (
            _split(standardised, means, covariances) if count > means.shape[1] else wholes[:, rows]
        )
        for name, values in zip(
            fields, (mean, sd, mean, mean - Z_95 * sd, mean + Z_95 * sd), strict=True
        ):
            fields[name][rows] = values
    return PersonScores(
        traits=standardised.posterior.traits,
        scores=Estimates(**fields),
        dimension_means=wholes[0],
        dimension_sds=wholes[1],
    )


def _posteriors(
    responses: Responses, rows: Floats, standardised: Standardised, link: Link
) -> tuple[Floats, Floats]:
    """The means and covariances of these persons' traits, given the items' posterior means."""
    coded = standardised.posterior.coded
    codes = np.column_stack(
        [
            nearest_codes(
                responses.answers[rows, responses.names.index(item.name)], item.categories
            )
            for item in coded.items
        ]
    )
    dimensions = len(coded.dimensions)
    means, covariances = np.empty((len(rows), dimensions)), np.empty((len(rows), *[dimensions] * 2))
    patterns, pattern = np.unique(_design(responses, rows, coded), axis=0, return_inverse=True)
    for number, dummies in enumerate(patterns):
        own = np.flatnonzero(pattern == number)
        model = _model(standardised, link, dummies)
        for part, _, found in posteriors(model, codes[own], np.zeros(len(own), int)):
            means[own[part]], covariances[own[part]] = found.means, found.covariances
    return means, covariances


def _design(responses: Responses, rows: Floats, coded: Coded) -> Floats:
    """The dummy variables. Somebody without a level has each level's share of persons."""
    design = np.empty((len(rows), len(coded.levels)))
    for column, level in enumerate(coded.levels):
        known = {
            level.reference,
            *(own.name for own in coded.levels if own.covariate == level.covariate),
        }
        values, share = responses.covariates[level.covariate], coded.design[:, column].mean()
        design[:, column] = [
            values[row] == level.name if values[row] in known else share for row in rows
        ]
    return design


def _model(standardised: Standardised, link: Link, dummies: Floats) -> Model:
    """The items and the traits' distribution for one row of the design."""
    posterior, coded = standardised.posterior, standardised.posterior.coded
    dimension, design = coded.dimension, coded.design
    origins, tilts = map(pooled, posterior.anchors)
    effects = pooled(posterior.group_effects) + origins
    effects = (effects / standardised.trait_sd[:, None]).mean(axis=0)
    mean, unit = dummies @ effects, np.exp(dummies @ np.log1p(tilts).mean(axis=0))
    sd = unit * np.exp(dummies @ pooled(posterior.group_stretches).mean(axis=0))
    slopes = standardised.discrimination.mean(axis=0)
    if posterior.layout.tilted:
        slopes *= (1 + dummies @ pooled(posterior.tilts).mean(axis=0)) / unit[dimension]
    location = dummies @ pooled(posterior.total_shifts).mean(axis=0) - slopes * mean[dimension]
    covariance = standardised.correlation.mean(axis=0) * np.outer(sd, sd)
    # Not knowing the group adds the spread of the groups' means.
    between = (design - design.mean(axis=0)) @ (effects * (dummies % 1 > 0)[:, None])
    covariance += between.T @ between / len(design)
    sds = np.sqrt(covariance.diagonal())
    parameters = np.column_stack([location, slopes, -pooled(posterior.sampled.cuts).mean(axis=0)])
    items = OrdinalItems(
        link=link,
        categories=(),
        placement=Placement(
            column=np.arange(len(slopes)), trait=dimension, group=np.full(len(slopes), EVERYBODY)
        ),
        steps=coded.category_counts - 1,
        parameters=parameters,
        covariance=np.empty(0),
    )
    population = Population(
        correlations=_exact(covariance / np.outer(sds, sds)),
        means=_exact(mean[None]),
        sds=_exact(sds[None]),
    )
    return Model(blocks=(items,), population=population, grid=Grid.for_posteriors(0.25))


def _exact(value: Floats) -> Estimate:
    return Estimate(value=value, se=np.zeros_like(value))


def _split(standardised: Standardised, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    """The means and SDs of the general and specific traits, from those of their sums."""
    sds = pooled(standardised.posterior.sds(PERSONS))
    general = (sds[:, :1] / standardised.trait_sd).mean(axis=0)
    # The sums are these loadings times the independent standard traits.
    loadings = np.column_stack([general, np.diag(np.sqrt(1 - general**2))])
    weights = np.linalg.pinv(loadings)
    left = np.diag(np.eye(len(weights)) - weights @ loadings)
    return means @ weights.T, np.sqrt(
        left + np.einsum("td,pde,te->pt", weights, covariances, weights)
    )
