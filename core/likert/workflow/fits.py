"""Handing fits to `Work`, so that each is computed once however decisions change around it."""

import math
from collections.abc import Iterator, Sequence

from pydantic import Field

from core.likert.coding import code
from core.likert.fit_record import Estimates, Fit
from core.likert.models import Specification, Targets
from core.likert.result import Glance, LikertResult
from core.records import Record, fingerprint
from core.tables.responses import Responses
from core.work import Span, Work

Wanted = tuple[Responses, Specification]

PERSON_DRAWS = 400
"""At most. They are most of a fit's size, and a server keeps every fit of a workflow."""
KEPT_POINTWISE = 25_000
"""A compared fit of more answers loses their pointwise values, and so cannot be ranked again."""


class Order(Record):
    """All that a fit depends on and no more, because a kept fit is found again by its order."""

    responses: Responses
    specification: Specification
    seed: int
    targets: Targets
    side_by_side: int = Field(default=1, exclude=True)
    """How many fits share the cores. It does not change the draws."""


def perform(order: Order) -> Fit:
    from numba import config

    from core.likert.fitting import fit

    cores = max(config.NUMBA_DEFAULT_NUM_THREADS // order.side_by_side, 1)  # type: ignore[attr-defined]
    return _thinned(fit(order.responses, order.specification, order.seed, cores, order.targets))


def perform_glance(responses: Responses, specification: Specification) -> Glance | None:
    from core.likert.marginal import glance

    return glance(responses, specification)


def lighter(targets: Targets) -> Targets:
    """For fits of a sample, which are only ranked. Their elpd is still good to about a point."""
    return targets.replace(
        ess=max(round(0.4 * targets.ess), 20), rhat=min(round(3 * targets.rhat - 2, 6), 2)
    )


def _thinned(fit: Fit) -> Fit:
    assert fit.draws is not None
    persons = fit.draws.persons
    step = math.ceil(math.prod(persons.values.shape[:2]) / PERSON_DRAWS)
    draws = fit.draws.replace(
        persons=persons.replace(values=persons.values[:, ::step].copy()),
        person_stride=fit.draws.person_stride * step,
    )
    return fit.model_copy(update={"draws": draws})


def _bare(responses: Responses, specification: Specification) -> Responses:
    items = responses.items
    if specification.structure == "unidimensional":
        items = tuple(item.replace(dimension="") for item in items)
    covariates = {n: v for n, v in responses.covariates.items() if n in specification.dif}
    bare = {"items": items, "covariates": covariates, "totals": (), "notes": ()}
    return responses.model_copy(update=bare)


class Fitter:
    def __init__(self, work: Work, seed: int) -> None:
        self._work = work
        self._seed = seed
        self._known: dict[str, Fit] = {}
        self._earlier: list[Fit] = []
        if isinstance(earlier := work.earlier(), LikertResult):
            stages = (earlier.dimensionality, earlier.discrimination, earlier.link)
            fits = (earlier.unmerged, *(fit for stage in stages for fit in stage.fits))
            self._earlier = [
                fit for fit in fits if fit and fit.seed == seed and fit.loo.pointwise.size
            ]

    def glances(self, wanted: Sequence[Wanted], at: float) -> list[Glance | None]:
        calls = [(_bare(*own), own[1]) for own in wanted]
        return self._work.gather("A quick fit", perform_glance, calls, span=(at, at))

    def to_rank(
        self, label: str, wanted: Sequence[Wanted], targets: Targets, span: Span
    ) -> Iterator[tuple[int, Fit]]:
        """As `each`, but an earlier result's fits serve too, though they have no draws."""
        recalled = [self._recalled(*own, targets) for own in wanted]
        yield from ((index, fit) for index, fit in enumerate(recalled) if fit)
        rest = [index for index, fit in enumerate(recalled) if fit is None]
        for position, fit in self.each(label, [wanted[index] for index in rest], targets, span):
            yield rest[position], fit

    def _recalled(
        self, responses: Responses, specification: Specification, targets: Targets
    ) -> Fit | None:
        for fit in self._earlier:
            if (fit.specification, fit.diagnostics.targets) == (specification, targets):
                coded = code(responses, specification)
                if (fit.answered, fit.items, fit.dimensions) == (
                    coded.answered,
                    coded.items,
                    coded.dimensions,
                ):
                    return fit
        return None

    def each(
        self, label: str, wanted: Sequence[Wanted], targets: Targets, span: Span
    ) -> Iterator[tuple[int, Fit]]:
        """Yield (index, fit) as the fits finish."""
        orders = [
            Order(
                responses=_bare(responses, specification),
                specification=specification,
                seed=self._seed,
                targets=targets,
            )
            for responses, specification in wanted
        ]
        keys = [fingerprint(order) for order in orders]
        new = {k: order for k, order in zip(keys, orders, strict=True) if k not in self._known}
        yield from [(i, self._known[key]) for i, key in enumerate(keys) if key not in new]
        if not new:
            return
        # The plain `Work` runs one call after another, so each may have every core.
        in_turn = type(self._work) is Work and self._work.threads == 1
        sharing = {"side_by_side": 1 if in_turn else len(new)}
        calls = [(order.model_copy(update=sharing),) for order in new.values()]
        for position, fit in self._work.each(label, perform, calls, span=span, keep=Fit):
            finished = list(new)[position]
            self._known[finished] = fit
            yield from [(index, fit) for index, key in enumerate(keys) if key == finished]


def slim(fit: Fit) -> Fit:
    """Without what only a final fit shows: draws, person scores, items' raw parameters."""
    scores = Estimates(**{name: values[:0] for name, values in fit.persons.scores})
    pointwise = fit.loo.pointwise[: None if fit.answered.answers <= KEPT_POINTWISE else 0]
    return fit.model_copy(
        update={
            "draws": None,
            "parameters": tuple(parameter for parameter in fit.parameters if parameter.hyper),
            "loo": fit.loo.replace(pointwise=pointwise),
            "persons": fit.persons.replace(scores=scores, dimension_sds=None),
        }
    )
