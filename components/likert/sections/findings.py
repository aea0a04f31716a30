"""What each step found, in a sentence or two. Empty until the step has something to say."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from components.likert.wording import (
    NO_DIMENSION,
    agreeing,
    category_names,
    fit_name,
    interval,
    scale_name,
    structure_name,
)
from components.measurement.wording import use
from components.numerals import number
from core.likert.fit_record import BORDERLINE, Contrast, Estimate, Fit
from core.likert.result import LikertResult, Scale, Stage
from core.likert.workflow.categories import FEW_ANSWERS, sparse
from core.likert.workflow.groups import read_shifts
from core.tables.phrases import counted, listed

SURE = 0.95
UNRELATED = 0.15


def _span(values: list[float]) -> str:
    """From the value nearest to zero."""
    ends = dict.fromkeys(number(pick(values, key=abs)) for pick in (min, max))
    return " to ".join(ends)


def dimensions(result: LikertResult) -> str:
    sizes, items = Counter(result.dimensions.values()), counted(len(result.items), "item")
    if len(sizes) == 1:
        several = result.structure and result.structure.suggested > 1
        return f"The {items} {'are taken as' if several else 'form'} one dimension."
    named = listed((f"{name or NO_DIMENSION} ({size})" for name, size in sizes.items()), 8)
    return f"The {items} fall into {named}."


def keying(result: LikertResult) -> str:
    assert result.keying is not None
    against = result.keying.against
    if not against:
        return "No item runs against its dimension."
    names = [item.name for item in result.items]
    values = [float(result.keying.agreement[names.index(name)]) for name in against]
    verb = agreeing(against, "runs against the rest of its", "run against the rest of their")
    return f"{verb} dimension (r = {_span(values)})."


def unrelated(result: LikertResult) -> list[str]:
    """The items that hardly correlate with their dimension, whatever a model makes of them."""
    assert result.rekeyed is not None
    sizes = Counter(result.dimensions.values())
    return [
        name
        for (name, own), value in zip(
            result.dimensions.items(), result.rekeyed.agreement, strict=True
        )
        if value < UNRELATED and sizes[own] > 1 and name not in result.still_against
    ]


def categories(result: LikertResult) -> str:
    sentences = []
    for scale in result.scales:
        totals = scale.counts.sum(axis=0)
        where = f" of the scale {scale_name(scale)}" if len(result.scales) > 1 else ""
        rare = np.flatnonzero(sparse(scale.counts))
        if len(rare) == 1:
            thin = int((scale.counts[:, rare[0]] < FEW_ANSWERS).sum())
            sentences.append(
                f"Category {scale.codes[rare[0]]:g}{where} is sparse: it has "
                f"{totals[rare[0]] / totals.sum():.1%} of the answers, and fewer than "
                f"{FEW_ANSWERS} answers on {thin} of {counted(len(scale.items), 'item')}."
            )
        elif len(rare):
            codes = listed((f"{scale.codes[k]:g}" for k in rare), 11)
            share = totals[rare].sum() / totals.sum()
            sentences.append(f"Categories {codes}{where} are sparse, with {share:.1%} together.")
        if unused := [f"{scale.codes[k]:g}" for k in np.flatnonzero(totals == 0)]:
            sentences.append(f"Nobody chose {listed(unused)}{where}.")
    return " ".join(sentences) or "Every category is used often enough."


def threshold_order(fit: Fit, scales: Sequence[Scale]) -> str:
    items, steps = np.nonzero(fit.item_parameters.disorder > SURE)
    if not len(items):
        return "No thresholds are clearly out of order."
    buried = {
        category_names(scales, fit.items[j])[k + 1] for j, k in zip(items, steps, strict=True)
    }
    names = [fit.items[index].name for index in np.unique(items)]
    where = "every item" if len(names) == len(fit.items) else listed(names, 4)
    return (
        f"The thresholds around {'category' if len(buried) == 1 else 'categories'} "
        f"{listed(sorted(buried), 11)} are out of order on {where}. Such a category "
        "is never the likeliest answer. That is by itself no reason to merge it."
    )


def ranking(stage: Stage) -> str:
    if stage.comparison is None:
        return ""
    if not stage.done:
        return f"{len(stage.fits)} of {stage.planned} fits have finished."
    one_model = len({fit.specification.model for fit in stage.fits}) == 1
    rows = stage.comparison.rows
    best, *others = (
        structure_name(row.specification.structure) if one_model else fit_name(row.specification)
        for row in rows
    )
    if not others:
        return f"There is nothing to compare: the only fit is {fit_name(rows[0].specification)}."
    tied = others[: len(stage.comparison.tied) - 1]
    text = f"The best prediction comes from {best}"
    if tied:
        text += f", in a tie with {tied[0] if len(tied) == 1 else counted(len(tied), 'other')}"
    if len(tied) < len(others):
        row = rows[len(tied) + 1]
        behind = f"{number(-row.difference, ',.1f')} elpd (SE {number(row.difference_se, ',.1f')})"
        text += f". Prediction is {behind} worse under {others[len(tied)]}"
    if rows[0].warnings:
        text += ". The best fit carries a warning, so the ranking is unsure"
    return f"{text}."


def weak_items(result: LikertResult) -> str:
    if result.strength is None:
        return ""
    weak, loadings = result.strength.weak, result.strength.loadings
    if not weak:
        return f"No item is clearly weak. The loadings run from {_span(list(loadings.values()))}."
    verb = agreeing(weak, "is weak, with a loading", "are weak, with loadings")
    return f"{verb} of {_span([loadings[name] for name in weak])}."


def misfit(fit: Fit) -> str:
    names = [item.name for item, flag in zip(fit.items, fit.item_fit.flagged, strict=True) if flag]
    return f"Infit or outfit flags {listed(names, 8) or 'no item'}."


def reliability(result: LikertResult) -> str:
    """Of the scores, for the answers that people gave."""
    by_use: dict[str, list[str]] = {}
    traits = result.traits
    for trait in traits:
        value = f" ({number(trait.reliability)})" if trait.scored else ""
        by_use.setdefault(use(trait.reliability), []).append(
            f"{trait.name if len(traits) > 1 else 'the trait'}{value}"
        )
    uses = "; ".join(f"{words} for {listed(names, 16)}" for words, names in by_use.items())
    return f"Reliability of the scores: {uses}."


def omegas(fit: Fit) -> str:
    own = fit.reliability
    if own.omega_total and own.omega_h:
        return f"ω total is {interval(own.omega_total)} and ω hierarchical {interval(own.omega_h)}."
    return ""


def which_scores(result: LikertResult, fit: Fit) -> str:
    if fit.warnings:
        return "This fit carries a warning, so none of its scores is recommended."
    text, traits = reliability(result), fit.reliability.traits
    if len(traits) > len(fit.dimensions):
        text += (
            f" The general trait has {number(traits[0].eap)}: {use(traits[0].eap)}. Specific "
            "traits are what remains beyond it, so theirs is often low."
        )
    if fit.reliability.sum_score is None:
        text += " The traits share too little to be added up, so there is no total."
    return text


def sample(result: LikertResult, fit: Fit) -> str:
    if not fit.answered.sampled_from:
        return ""
    return (
        f"The items were fitted on a random sample of {fit.answered.persons:,} persons, and all "
        f"{result.persons:,} were scored."
    )


def contrast_name(contrast: Contrast) -> str:
    return f"{contrast.covariate}: {contrast.level} against {contrast.reference}"


def _named(fit: Fit, flags: list[NDArray[np.bool_]]) -> set[str]:
    return {fit.items[index].name for index in np.flatnonzero(np.any(flags, axis=0))}


def _slopes(fit: Fit, contrasts: list[Contrast], among: list[str]) -> list[str]:
    """A sentence on the most unequal slope, if there is one."""
    found = [
        (item.name, own, own.slope_ratios.at(index))
        for own in contrasts
        for index, item in enumerate(fit.items)
        if own.slope_ratios and own.tilted[index] and item.name in among
    ]
    found.sort(key=lambda one: -abs(one[2].median - 1))
    return [
        f"In {own.covariate} {own.level}, {name} discriminates {interval(ratio)} times as well as "
        f"in {own.reference}."
        for name, own, ratio in found[:1]
    ]


def dif(fit: Fit) -> str:
    sentences, clear = [], []
    for covariate in fit.specification.dif:
        contrasts = [own for own in fit.dif if own.covariate == covariate]
        read = [read_shifts(fit, own) for own in contrasts]
        items = list(dict.fromkeys(name for names, _ in read for name in names))
        firm = _named(fit, [own.flagged & ~own.borderline for own in contrasts])
        if sure := [name for name in items if name in firm]:
            sentences.append(f"{agreeing(sure, 'shows', 'show')} DIF by {covariate}.")
            sentences += _slopes(fit, contrasts, sure)
        if unsure := [name for name in items if name not in firm]:
            sentences.append(f"DIF by {covariate} is borderline for {listed(unsure, 8)}.")
        if whole := list(dict.fromkeys(name for _, names in read for name in names)):
            sentences.append(
                f"The items of {listed(whole)} shift together by {covariate}, which suggests a "
                "difference on the trait and not bias."
            )
        if not (items or whole):
            clear.append(covariate)
    if clear:
        sentences.append(f"No item shows clear DIF by {' or '.join(clear)}.")
    return " ".join(sentences)


def group_differences(fit: Fit, most: int = 3) -> str:
    """The largest of those whose interval excludes zero."""
    found: list[tuple[Contrast, str, Estimate]] = []
    for own in fit.dif:
        if own.differences and len(fit.dimensions) > 1:
            found += [
                (own, f" on {name}", own.differences.at(k)) for k, name in enumerate(fit.dimensions)
            ]
        else:
            found.append((own, " over all items" * (len(fit.dimensions) > 1), own.difference))
    clear = [one for one in found if one[2].low > 0 or one[2].high < 0]
    if not clear:
        return "No group clearly differs from its reference."
    clear.sort(key=lambda one: -abs(one[2].median))
    named = [
        f"{own.covariate} {own.level} differs from {own.reference}{where} by {interval(size)} SD"
        + " (borderline)" * (max(size.low, -size.high) < BORDERLINE * size.sd)
        for own, where, size in clear[:most]
    ]
    more = f", the largest of {len(clear)} differences" * (len(clear) > most)
    return f"On average, {'; '.join(named)}{more}."
