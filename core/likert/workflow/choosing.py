"""Steps 2 to 4: on whom models are compared, which of them go on, and which items are weak."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from core.likert.comparison import NEGLIGIBLE_ELPD, compare
from core.likert.curves import category_probabilities, score_moments, trait_quadrature
from core.likert.fit_record import Fit
from core.likert.models import MODELS, STRUCTURES, ModelKey, Specification, StructureKey
from core.likert.result import Strength
from core.likert.workflow.advice import Advice
from core.measurement.structure import Structure
from core.tables.phrases import listed
from core.tables.responses import Responses

SAMPLE_ANSWERS = 15_000
SMALLEST_SAMPLE = 500
WEAK_LOADING = 0.3
FEWEST_ITEMS = 3

FREE_CANDIDATES: tuple[ModelKey, ...] = ("grsm", "gpcm", "grm-shared", "grm")
EQUAL_CANDIDATES: tuple[ModelKey, ...] = ("rsm", "pcm", "grm-shared", "grm")

TIE = f"within the 95% margin or {NEGLIGIBLE_ELPD} elpd"
_UNSOUND = (
    "Every fit of this step carries a warning, so none is recommended. The workflow goes on with "
    "the simplest of those that predict best."
)


def advise_sample(responses: Responses) -> Advice[int]:
    persons = len(responses.answering)
    answers_each = np.isfinite(responses.answers).sum() / max(persons, 1)
    enough = max(SMALLEST_SAMPLE, int(round(SAMPLE_ANSWERS / max(answers_each, 1), -2)))
    if persons <= 1.5 * enough:
        return Advice(0, "The table is small enough to compare the models on everybody.")
    return Advice(
        enough,
        f"Comparing on all {persons:,} persons takes about {persons / enough:.0f} times as long, "
        "though it can show smaller differences. The final model and DIF use everybody.",
    )


def sampled(responses: Responses, size: int, seed: int) -> Responses:
    rows = responses.answering
    if not 0 < size < len(rows):
        return responses
    rows = np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))
    ids = tuple(responses.ids[row] for row in rows)
    return responses.model_copy(
        update={"answers": responses.answers[rows], "ids": ids, "covariates": {}, "totals": ()}
    )


def _complexity(fit: Fit) -> tuple[bool, bool, int]:
    model = MODELS[fit.specification.model]
    structure = list(STRUCTURES).index(fit.specification.structure)
    return model.item_thresholds, model.free_discrimination, structure


def contenders(fits: Sequence[Fit]) -> list[Fit]:
    """The best fit without a warning and those tied with it, the simplest first.

    Only if every fit has a warning are such fits considered.
    """
    pool = [fit for fit in fits if not fit.warnings] or fits
    return sorted((pool[row.index] for row in compare(pool).tied), key=_complexity)


def _why(fits: Sequence[Fit], on_a_tie: str) -> str:
    tied, sound = contenders(fits), sum(not fit.warnings for fit in fits)
    if not sound:
        return _UNSOUND
    if len(tied) > 1:
        reason = on_a_tie
    elif sound > 1:
        reason = f"It predicts best, and no other fit is {TIE} of it."
    else:
        reason = "There is no other fit to choose."
    passed_over = [fit.specification.label for fit in fits if fit.warnings]
    return f"{reason} Passed over for a warning: {listed(passed_over)}." if passed_over else reason


def advise_structures(fits: Sequence[Fit], large: bool = False) -> Advice[tuple[StructureKey, ...]]:
    """One trait if it does as well as several. Otherwise those that tie, unless fits are long."""
    tied = contenders(fits)
    keys = tuple(fit.specification.structure for fit in tied)
    if keys[0] == "unidimensional":
        keys, on_a_tie = keys[:1], "One trait predicts as well as several."
    elif large:
        keys = keys[:1]
        on_a_tie = (
            "A bifactor structure ties, but as a special case of correlated traits it could hardly "
            "win later, and it would double the time. Add it if you want ω hierarchical."
        )
    else:
        on_a_tie = "They predict equally well here, and a richer model may tell them apart."
    return Advice(keys, _why(fits, on_a_tie), sound=not tied[0].warnings)


def advise_candidates(fits: Sequence[Fit]) -> Advice[tuple[ModelKey, ...]]:
    """From the rating scale model with equal and with free discriminations."""
    best = contenders(fits)[0]
    free = MODELS[best.specification.model].free_discrimination
    sound = {MODELS[f.specification.model].free_discrimination for f in fits if not f.warnings}
    if True not in sound:
        reason = "No fit with free discriminations converged, so the question stays open."
        return Advice(FREE_CANDIDATES, reason, sound=False)
    if False not in sound:
        return Advice(FREE_CANDIDATES, "Only the fits with free discriminations converged.")
    if free:
        reason = "Free discriminations predict better, so the models that go on all have them."
        return Advice(FREE_CANDIDATES, reason)
    return Advice(
        EQUAL_CANDIDATES,
        "Equal discriminations predict as well as free ones, so the two Rasch models go on, with "
        "the graded models to test the link.",
    )


def advise_final(fits: Sequence[Fit]) -> Advice[Specification]:
    best = contenders(fits)[0]
    reason = _why(fits, f"It is the simplest of the fits that are {TIE} of the best.")
    return Advice(best.specification, reason, sound=not best.warnings)


def strength_of(fit: Fit) -> Strength:
    """An item is weak if it follows its trait loosely and discriminates clearly below the rest."""
    model, parameters = MODELS[fit.specification.model], fit.item_parameters
    nodes, weights = trait_quadrature()
    loadings, weak = {}, []
    for index, item in enumerate(fit.items):
        thresholds = parameters.thresholds.median[index, : len(item.categories) - 1]
        discrimination = parameters.discrimination.median[index]
        mean, variance = score_moments(
            category_probabilities(model.link, nodes, discrimination, thresholds)
        )
        explained = weights @ (mean - weights @ mean) ** 2
        loadings[item.name] = float(np.sqrt(explained / (explained + weights @ variance)))
        below = parameters.relative_discrimination.high[index] < 1
        if model.free_discrimination and below and loadings[item.name] < WEAK_LOADING:
            weak.append(item.name)
    return Strength(specification=fit.specification, loadings=loadings, weak=tuple(weak))


def confirmed(strength: Strength, structure: Structure) -> Strength:
    """Of the items that a sample shows as weak, those whose loading among everybody is low too."""
    weak = [name for name in strength.weak if abs(structure.loadings[name]) < WEAK_LOADING]
    return strength.replace(weak=weak)


def advise_drop(
    fit: Fit, strength: Strength, miskeyed: Collection[str] = ()
) -> Advice[tuple[str, ...]]:
    """The weak items, the weakest first, as long as their dimension keeps enough.

    The `miskeyed` ones only look weak, and the advice for them is to reverse them.
    """
    if fit.warnings:
        return Advice(
            (), "The fit carries a warning, so it cannot say which items are weak.", False
        )
    if not MODELS[fit.specification.model].free_discrimination:
        return Advice((), "This model cannot show weak items: all discriminate equally.", False)
    weak = [name for name in strength.weak if name not in miskeyed]
    if strength.weak and not weak:
        return Advice((), "The items that look weak run the wrong way. Reverse them first.")
    if not weak:
        return Advice((), "No item is both loosely tied to its trait and clearly below the rest.")
    dimension = {item.name: item.dimension for item in fit.items}
    left = Counter(dimension.values())
    spared = []
    for name in sorted(weak, key=strength.loadings.__getitem__):
        if left[dimension[name]] > FEWEST_ITEMS:
            left[dimension[name]] -= 1
        else:
            spared.append(name)
    reason = (
        f"A weak item has a loading below {WEAK_LOADING} and discriminates clearly "
        "less than the typical item. Keep one if the content needs it."
    )
    if spared:
        reason += f" To leave {FEWEST_ITEMS} items in a dimension, keep {listed(spared)}."
    return Advice(tuple(name for name in weak if name not in spared), reason)
