"""Fit both links to a study, find out whether its respondents differ, and compare the links."""

from collections.abc import Mapping

import numpy as np
from scipy.special import stdtrit

from core.design.conjoint.attributes import attributes_of
from core.design.conjoint.description import describe, describe_choices
from core.design.conjoint.market import market_from
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.result import Comparison, ConjointResult, Differences
from core.design.conjoint.study import Study
from core.design.fit import Fit, fit
from core.design.likelihood import (
    UNRATED,
    Integers,
    Tasks,
    choice_information,
    choice_model,
    log_likelihoods,
    scores,
)
from core.design.links import LINKS, Floats, Link, LinkKey
from core.design.mixed import MixedFit, fit_mixed, lead_needed, start_from
from core.design.newton import Expansion, maximise
from core.design.panel import panel_of
from core.design.population import Pattern, Population, alike, differing, normal_points
from core.errors import InputError
from core.tables.phrases import counted, listed, quoted
from core.work import Work, checkpoint

_FEW_RESPONDENTS = 30
_CLEARLY_FALLING = -3.0
"""The z of the correlation between rating and attractiveness below which a scale is turned."""


def warm() -> None:
    normal_points(1, 4)


def analyse(study: Study, request: ConjointRequest, work: Work | None = None) -> ConjointResult:
    label = "Fitting both links" if study.codes else "Fitting the choices"
    return (work or Work()).gather(label, fit_study, [(study, request)])[0]


def fit_study(study: Study, request: ConjointRequest) -> ConjointResult:
    tasks, codes = study.tasks(), study.codes
    counts = dict(zip(study.used_codes, np.bincount(tasks.ratings + 1)[1:].tolist(), strict=True))
    warnings = []
    start = _from_choices_alone(tasks)
    if codes and (request.direction == "falling" if request.direction else _falls(tasks, start)):
        turned = np.where(tasks.ratings == UNRATED, UNRATED, len(counts) - 1 - tasks.ratings)
        tasks, codes = tasks._replace(ratings=turned), codes[::-1]
        if request.direction is None:
            warnings.append(
                f"Ratings fall as tasks get more attractive, so {codes[-1]:g} was read as the most "
                f"likely to buy and {codes[0]:g} as the least. Set the direction to overrule this."
            )
    attributes = attributes_of(study.terms, study.attributes)
    used = [code for code in codes if code in counts]
    market = market_from(attributes, used, request.products, request.buying)

    # Without ratings the links are one and the same model.
    keys = list(LINKS)[: None if codes else 1]
    pooled = {key: fit(LINKS[key], tasks, start, 0.05) for key in keys}
    for fitted in pooled.values():
        _check_bounded(study, fitted)
    respondents = None if study.respondents is None else int(study.respondents.max()) + 1
    # With fewer clusters than parameters the sandwich has no full rank.
    clustered = respondents is not None and respondents > len(pooled[keys[0]].parameters)
    clusters = study.respondents if clustered else None
    differences = None
    mixed: dict[LinkKey, MixedFit] = {}
    if respondents and clusters is not None and not request.pooled:
        columns = [term.column for term in study.terms]
        pattern = differing(columns, respondents, len(clusters), rated=bool(codes))
        if pattern.loadings:
            differences, mixed = _fit_differing(tasks, clusters, pattern, pooled, request.seed)

    checkpoint(0.9)
    fits: Mapping[LinkKey, Fit | MixedFit] = mixed or pooled
    populations = {
        key: mixed[key].population if mixed else _as_one(LINKS[key], tasks, pooled[key], clusters)
        for key in keys
    }
    return ConjointResult(
        terms=study.terms,
        codes=codes,
        counts=tuple(counts.get(code, 0) for code in codes),
        tasks=len(study.sizes),
        alternatives=(int(study.sizes.min()), int(study.sizes.max())),
        respondents=respondents if clustered else None,
        fits={
            key: describe(LINKS[key], tasks, fits[key], populations[key], len(codes))
            for key in (keys if codes else ())
        },
        comparison=_compare(tasks, fits, clusters) if codes else None,
        choices=None if codes else describe_choices(fits[keys[0]], populations[keys[0]]),
        differences=differences,
        respondent_ids=study.respondent_ids if mixed else (),
        attributes=attributes,
        price=study.price,
        market=market,
        labels=study.labels,
        warnings=(*warnings, *_caveats(study, pooled, respondents, clustered)),
    )


def _fit_differing(
    tasks: Tasks, respondents: Integers, pattern: Pattern, pooled: dict[LinkKey, Fit], seed: int
) -> tuple[Differences, dict[LinkKey, MixedFit]]:
    """The test of whether respondents differ and, if they do, each link's fit."""
    panel, needed = panel_of(tasks, respondents), lead_needed(pattern)
    starts = {key: start_from(fitted, panel, pattern) for key, fitted in pooled.items()}
    to_beat = max(fitted.log_likelihood for fitted in pooled.values())
    for rough, span in ((True, (0.1, 0.35)), (False, (0.35, 0.9))):
        edges = np.linspace(*span, len(starts) + 1).tolist()
        fits = {
            key: fit_mixed(LINKS[key], panel, pattern, start, seed, rough, (low, high))
            for (key, start), low, high in zip(starts.items(), edges, edges[1:], strict=False)
        }
        starts = {key: fitted.population.parameters for key, fitted in fits.items()}
        lead = max(max(fitted.log_likelihood for fitted in fits.values()) - to_beat, 0.0)
        if lead <= (needed / 2 if rough else needed):
            return Differences(lead=lead, needed=needed), {}
    if not all(fitted.converged for fitted in fits.values()):
        raise InputError(
            "Respondents differ, but their answers set no bound on how much. This happens when "
            "they choose by one attribute alone, or each gives one rating throughout. Leave such "
            "respondents out, or fit all as one.",
            "pooled",
        )
    return Differences(lead=lead, needed=needed), fits


def _from_choices_alone(tasks: Tasks) -> Floats:
    """β from the choices, shrunk slightly so that it exists for any table."""
    zero = np.zeros(len(tasks.chosen))
    ridge = np.diag(tasks.chosen.var(axis=1) + 1e-6 * (tasks.chosen**2).mean(axis=1) + 1e-30)
    chosen = tasks.chosen.sum(axis=1)

    def objective(part_worths: Floats) -> Expansion:
        checkpoint(0.0)
        choice, pull = choice_model(tasks.design, part_worths), ridge @ part_worths
        return Expansion(
            part_worths @ (chosen - pull / 2) - choice.attractiveness.sum(),
            chosen - pull - choice.expected.sum(axis=1),
            -choice_information(tasks.design, choice) - ridge,
        )

    return maximise(objective, zero, cuts=0, tolerance=0.5).point


def _falls(tasks: Tasks, part_worths: Floats) -> bool:
    rated = tasks.ratings != UNRATED
    attractiveness = choice_model(tasks.design, part_worths).attractiveness[rated]
    if np.ptp(attractiveness) < 1e-9:
        return False
    correlation = np.corrcoef(attractiveness, tasks.ratings[rated])[0, 1]
    return bool(correlation * np.sqrt(rated.sum()) < _CLEARLY_FALLING)


def _usual_step(values: Floats) -> float:
    """How far a term's values usually lie from its median, if at all: 1 for a level."""
    distances = np.abs(values - np.median(values))
    return float(np.median(distances[distances > 0]))


def _check_bounded(study: Study, fitted: Fit) -> None:
    """Refuse a fit that has run off to infinity, naming the terms along which it did."""
    terms = len(study.terms)
    scale = np.array([*map(_usual_step, study.attributes), *np.ones(len(fitted.cuts))])
    values, vectors = np.linalg.eigh(fitted.information / np.outer(scale, scale))
    # In the units of each term's usual step, how uncertain it is along each principal direction.
    spread = np.abs(vectors[:terms]) / np.sqrt(np.maximum(values, 1e-12))
    unbounded = np.flatnonzero(spread.max(axis=1) > 300)
    if len(unbounded) or not fitted.converged:
        blamed = unbounded if len(unbounded) else [spread.max(axis=1).argmax()]
        names = listed(quoted(study.terms[index].name) for index in blamed)
        raise InputError(
            f"The answers set no bound on the part-worth of {names}. This happens when a level is "
            "never chosen or always chosen, or when an attribute gives the choice away. Merge "
            "such a level with another, or leave the attribute out."
        )


def _by_cluster(values: Floats, clusters: Integers) -> Floats:
    """Rows of per-task values summed within clusters, centred, with the small-sample factor."""
    sums = np.array([np.bincount(clusters, row) for row in values])
    count = sums.shape[1]
    return (sums - sums.mean(axis=1, keepdims=True)) * np.sqrt(count / (count - 1))


def _as_one(link: Link, tasks: Tasks, fitted: Fit, clusters: Integers | None) -> Population:
    covariance, freedom = np.linalg.inv(fitted.information), np.inf
    if clusters is not None:
        influence = covariance @ _by_cluster(scores(link, tasks, fitted.parameters), clusters)
        covariance, freedom = influence @ influence.T, clusters.max()
    rows, columns = alike(len(fitted.part_worths))
    return Population(
        rows=rows,
        columns=columns,
        parameters=fitted.parameters,
        covariance=covariance,
        centre=np.zeros(len(rows)),
        scale=np.ones(len(rows)),
        multiplier=stdtrit(freedom, 0.975),
    )


def _compare(
    tasks: Tasks, fits: Mapping[LinkKey, Fit | MixedFit], clusters: Integers | None
) -> Comparison:
    def pieces(key: LinkKey) -> Floats:
        """The log-likelihood of each respondent if they differ, and otherwise of each task."""
        if isinstance(fitted := fits[key], MixedFit):
            return fitted.log_likelihoods
        return log_likelihoods(LINKS[key], tasks, fitted.parameters)

    leader, other = sorted(fits, key=lambda key: -fits[key].log_likelihood)
    lead = pieces(leader) - pieces(other)
    independent = isinstance(fits[leader], MixedFit)
    units = np.arange(len(lead)) if clusters is None or independent else clusters
    return Comparison(
        leader=leader,
        lead=lead.sum(),
        standard_error=float(np.linalg.norm(_by_cluster(lead[None], units))),
        # For models this close, a log-likelihood ratio has half its variance as its mean.
        expected_lead=len(lead) * lead.var() / 2,
    )


def _caveats(
    study: Study, fits: dict[LinkKey, Fit], respondents: int | None, clustered: bool
) -> list[str]:
    caveats = []
    if unused := [f"{code:g}" for code in study.codes if code not in study.used_codes]:
        caveats.append(
            f"Nobody gave the rating {listed(unused)}. Cuts are estimated between the "
            f"{len(study.used_codes)} ratings that occur."
        )
    if respondents and not clustered:
        caveats.append(
            f"With {counted(respondents, 'respondent')}, standard errors cannot be clustered. "
            "They treat tasks as independent and may be too small."
        )
    elif respondents and respondents < _FEW_RESPONDENTS:
        caveats.append(f"Standard errors from only {respondents} respondents are rough.")
    if np.ptp([fitted.prior_penalty for fitted in fits.values()]) > 1:
        caveats.append(
            "In these attributes' units the N(0, 100) prior sways the evidence. Go by the "
            "log-likelihood, as the verdict does, or centre and rescale the numeric attributes."
        )
    return caveats
