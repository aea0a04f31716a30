"""Fitting one Likert model: sampling, prediction checks and summaries."""

import math
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from core.likert.checks.joint_draws import JointDraws, spread_evenly
from core.likert.checks.loo import integrated_loo, refitted_elpd
from core.likert.checks.reliability import reliability
from core.likert.checks.replication import Replication, replicate
from core.likert.coded import MISSING, Coded
from core.likert.coding import code
from core.likert.comparison import standard_error
from core.likert.density.layout import lay_out
from core.likert.fit_record import (
    HIGH_PARETO_K,
    Diagnostics,
    Draws,
    Estimates,
    Fit,
    Loo,
    Parameter,
    Traces,
    Variable,
)
from core.likert.marginal import glance
from core.likert.models import MODELS, Specification, Targets
from core.likert.sampling.sampler import Sample, sample
from core.likert.scoring import person_scores
from core.likert.simulation import TrueItem, simulate
from core.likert.standardised import Standardised, person_traits
from core.numerics.arrays import Floats
from core.tables.responses import Responses
from core.work import checkpoint, one_blas_thread

MOST_REFITS = 10
MOST_REFITTED_ANSWERS = 150_000
"""Refits times the answers in each: a large table gets fewer refits."""
TRACE_POINTS = 150
EXPORTED_PERSON_VALUES = 2_000_000

DEFAULT_TARGETS = Targets()


@one_blas_thread()
def fit(
    responses: Responses,
    specification: Specification,
    seed: int,
    cores: int = 1,
    targets: Targets = DEFAULT_TARGETS,
) -> Fit:
    """Sample the posterior and check it. `cores` changes only how long that takes."""
    started = time.perf_counter()
    coded, link = code(responses, specification), MODELS[specification.model].link
    sampling_seed, refit_seed, check_seed = np.random.SeedSequence(seed).spawn(3)
    generator = np.random.default_rng(check_seed)
    layout = lay_out(coded, specification)
    drawn = sample(coded, layout, sampling_seed, cores, targets, _between(0, 0.75))
    sampling_seconds = time.perf_counter() - started

    def refit(item: int, person: int) -> float | None:
        if not drawn.sound(targets):
            return None
        rest = coded.without_answer(item, person)
        without = lay_out(rest, specification)
        again = sample(rest, without, refit_seed.spawn(1)[0], cores, targets, _between(0.95, 0.95))
        if not again.sound(targets):
            return None
        return refitted_elpd(coded, link, JointDraws.of(again), item, person)

    joint = JointDraws.of(drawn)
    replication = replicate(coded, layout.answers, joint, generator, _between(0.75, 0.83))
    elpd, pareto_k = integrated_loo(coded, link, joint, _between(0.83, 0.95), cores)
    loo = _loo(coded, elpd, pareto_k, replication, refit)

    standardised = Standardised.of(drawn.posterior)
    persons = person_traits(drawn, generator)
    parameters, traces = _parameters(drawn)
    checkpoint(0.97)
    return Fit(
        specification=specification,
        seed=seed,
        items=coded.items,
        dimensions=coded.dimensions,
        answered=coded.answered,
        diagnostics=_diagnostics(drawn, parameters, targets, sampling_seconds),
        parameters=parameters,
        item_parameters=standardised.item_parameters(),
        correlations=Estimates.of(standardised.correlation),
        loo=loo,
        item_fit=replication.item_fit,
        predictive=replication.counts,
        reliability=reliability(standardised, link, persons.traits, generator),
        persons=person_scores(responses, standardised, link, persons),
        dif=standardised.contrasts(),
        curves=standardised.curves(link),
        traces=traces,
        notes=coded.notes,
        draws=_draws(drawn, persons.traits),
        seconds=time.perf_counter() - started,
    )


def warm() -> None:
    """Compile the kernels, or load them from numba's cache. All models share the same ones."""
    items = [TrueItem(name=str(number), thresholds=(-1, 1)) for number in range(4)]
    responses, _ = simulate(items, persons=30, seed=0)
    glance(responses, Specification())
    fit(responses, Specification(model="rsm"), 0, targets=Targets(rhat=2, ess=20, max_draws=50))


def _between(start: float, end: float) -> Callable[[float], None]:
    return lambda fraction: checkpoint(start + (end - start) * fraction)


def _loo(
    coded: Coded,
    elpd: Floats,
    pareto_k: Floats,
    replication: Replication,
    refit: Callable[[int, int], float | None],
) -> Loo:
    """Replace unreliable estimates by exact refits, if they are few enough to replace them all."""
    given = coded.categories != MISSING
    unreliable = np.argwhere(given & ~(pareto_k <= HIGH_PARETO_K)).tolist()
    estimated = given.copy()
    if len(unreliable) <= np.clip(MOST_REFITTED_ANSWERS // given.sum(), 1, MOST_REFITS):
        for item, person in unreliable:
            if (exact := refit(item, person)) is None:
                break
            elpd[item, person], estimated[item, person] = exact, False
    pointwise, refits = elpd[given], int(given.sum() - estimated.sum())
    return Loo(
        elpd=pointwise.sum(),
        se=standard_error(pointwise),
        effective_parameters=replication.log_fitted - pointwise.sum(),
        pointwise=pointwise.astype(np.float32),
        max_pareto_k=pareto_k[estimated].max(),
        high_k=len(unreliable) - refits,
        refits=refits,
        elpd_waic=replication.waic.sum(),
        waic_se=standard_error(replication.waic),
    )


def _parameters(drawn: Sample) -> tuple[tuple[Parameter, ...], Traces]:
    names, hyper, values = drawn.posterior.flattened()
    estimates = Estimates.of(values.reshape(len(names), -1).T)
    parameters = tuple(
        Parameter(
            name=name,
            hyper=hyper[index],
            **dict(estimates.at(index)),
            **{field: column[index] for field, column in drawn.convergence._asdict().items()},
        )
        for index, name in enumerate(names)
    )
    kept = spread_evenly(values.shape[-1], TRACE_POINTS)
    traces = Traces(
        names=tuple(parameter.name for parameter in parameters if parameter.hyper),
        draw=kept,
        values=values[hyper][..., kept].astype(np.float32),
    )
    return parameters, traces


def _diagnostics(
    drawn: Sample, parameters: tuple[Parameter, ...], targets: Targets, seconds: float
) -> Diagnostics:
    steps, headline = drawn.statistics["n_steps"], ("threshold", "sd_", "log_discrimination")
    return Diagnostics(
        chains=steps.shape[0],
        draws=steps.shape[1],
        max_rhat=drawn.convergence.rhat.max(),
        min_ess_bulk=drawn.convergence.ess_bulk.min(),
        min_ess_tail=drawn.convergence.ess_tail.min(),
        min_ess=min(own.ess_bulk for own in parameters if own.name.startswith(headline)),
        divergences=drawn.divergences,
        steps_per_draw=steps.mean(),
        sampling_seconds=seconds,
        targets=targets,
    )


def _draws(drawn: Sample, traits: NDArray[np.float32]) -> Draws:
    thinning = math.ceil(traits.size / EXPORTED_PERSON_VALUES)
    by_chain = traits.reshape(len(drawn.traits), -1, *traits.shape[1:])
    rows = tuple(str(row + 1) for row in drawn.posterior.coded.rows)
    return Draws(
        posterior={
            name: variable.replace(values=variable.values.astype(np.float32))
            for name, variable in drawn.posterior.variables.items()
        },
        sample_stats={name: Variable(values=own) for name, own in drawn.statistics.items()},
        persons=Variable(
            values=by_chain[:, ::thinning].copy(),
            axes={"trait": drawn.posterior.traits, "row": rows},
        ),
        person_stride=drawn.stride * thinning,
    )
