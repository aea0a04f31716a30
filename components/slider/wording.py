"""The sentences of a slider result, with its live numbers."""

from collections.abc import Iterable, Sequence

import numpy as np

from components.measurement.wording import findings, measured, source, spelt
from components.numerals import number
from core.numerics.estimates import Measure
from core.slider.families.registry import FAMILIES
from core.slider.heaping import Crowding
from core.slider.result import ModelResult, SliderResult
from core.slider.scores import Way
from core.tables.phrases import listed
from core.tables.responses import Item

VIGNETTE = "Item Response Warehouse. Vignette on bounded continuous responses."

_PHRASES = {"binned": "over {} bins", "native": "at the recording step"}


def with_margin(measure: Measure, sign: int = 1) -> str:
    style = ".4f" if 0 < measure.margin < 0.001 else ".3f"
    margin = f"\u00a0±\u00a0{number(measure.margin, style)}" if np.isfinite(measure.margin) else ""
    return number(sign * measure.value, style) + margin


def parameter_name(key: str) -> str:
    return key.replace("_", " ").replace(" sd", " SD")


def labels(models: Iterable[ModelResult]) -> str:
    return listed((model.family.label for model in models), len(FAMILIES))


def way_phrase(result: SliderResult, way: Way) -> str:
    return _PHRASES[way].format(result.bins)


def ranking_sentence(result: SliderResult, way: Way) -> str:
    ranked, tied = result.ranked(way), result.tied(way)
    best, rest = ranked[0], ranked[len(tied) :]
    score = (
        f"mean log-probability of {with_margin(best.log_probability[way])} "
        f"{way_phrase(result, way)}"
    )
    if len(ranked) == 1:
        return f"{best.family.label} predicts hidden answers with a {score}."
    if not rest:
        return (
            f"The {len(ranked)} models tie at predicting hidden answers (the best has a {score})."
        )
    lead = f"{with_margin(rest[0].behind[way], -1)} ahead of {rest[0].family.label}"
    if rest[0].behind[way].could_be_zero:
        lead += ", which misses a few answers badly"
    if len(tied) == 1:
        return f"{best.family.label} predicts hidden answers best, with a {score}, {lead}."
    return (
        f"{labels(tied)} tie for the best prediction of hidden answers: {best.family.label} has a "
        f"{score}, {lead}."
    )


def verdict(result: SliderResult) -> str:
    """What is measured, the deciding score, and the other one if it tells a different story."""
    sentences = [measured(result.traits(result.scoring), result.structure)]
    if result.scoring.overconfident and np.isfinite(result.scoring.scores).any():
        sentences.append("No fit is proper, so the reliability may be too high.")
    sentences.append(ranking_sentence(result, result.way))
    for way in result.ways[1:]:
        tied, ranked = result.tied(way), result.ranked(way)
        if {model.model for model in tied} != {model.model for model in result.tied()}:
            where = way_phrase(result, way).capitalize()
            if len(tied) == 1:
                lead = with_margin(ranked[1].behind[way], -1)
                sentences.append(f"{where}, {labels(tied)} leads, by {lead}.")
            else:
                sentences.append(f"{where}, {labels(tied)} tie.")
    return " ".join(sentences)


def cautions(result: SliderResult) -> list[str]:
    """What the reader should know whichever model wins."""
    if not result.structure:
        return list(result.warnings)
    traits = result.traits(result.scoring)
    return [*result.warnings, *findings(result.structure, traits, result.reversed, result.turned)]


def crowding_sentence(crowding: Crowding, items: Sequence[Item]) -> str:
    piles = f"{crowding.at_low + crowding.at_high:.0%} of the answers lie on a bound"
    if "heaps" not in crowding.features:
        return f"{piles}, and there are no heaps to speak of between the bounds."
    bounds = {(item.low, item.high) for item in items}
    (low, high), unit = (bounds.pop(), "") if len(bounds) == 1 else ((0, 100), "%")
    places = listed(f"{low + place * (high - low):.4g}{unit}" for place in crowding.heaps[:3])
    return (
        f"{piles}, and another {crowding.heaped:.0%} heap on favourite values, most of all on "
        f"{places}."
    )


def reasons(result: SliderResult) -> str:
    """What in the answers separates the models."""
    sentences = [crowding_sentence(result.crowding, [summary.item for summary in result.items])]
    way = result.finest
    added = [model for model in result.ranked(way) if model.family.made_for]
    core = [model for model in result.ranked(way) if not model.family.made_for]
    if added and core:
        ahead = added[0].behind[way].value == 0
        gap = (core if ahead else added)[0].behind[way]
        relation = "ties with" if gap.could_be_zero else "beats" if ahead else "trails"
        amount = "" if gap.could_be_zero else f" by {with_margin(gap, -1)} per answer"
        sentences.append(
            f"{way_phrase(result, way).capitalize()}, the best model made for piles and heaps "
            f"({added[0].family.label}) {relation} the best core model "
            f"({core[0].family.label}){amount}."
        )
    for model in result.models:
        if model.outside >= 0.005:
            fate = (
                "counts towards the end bins"
                if result.protocol == "standard"
                else "is lost to its score"
            )
            sentences.append(
                f"{model.family.label} puts {model.outside:.1%} of its probability on impossible "
                f"answers, which {fate}."
            )
    return " ".join(sentences)


def scores_sentence(result: SliderResult) -> str:
    best = result.scoring
    others = [model for model in result.ranked() if model is not best]
    values = [trait.reliability for trait in result.traits(best) if trait.scored]
    span = " to ".join(dict.fromkeys([number(min(values)), number(max(values))]))
    opening = f"Under {best.family.label}, the person scores have a reliability of {span}."
    if best is not result.ranked()[0]:
        opening += " The models that predict better are improper, and overrate their own scores."
    if best.overconfident:
        opening += " Its fit is improper, so that figure may be too high."
    compared = [(model.agreement, model) for model in others if model.agreement]
    if not compared:
        return opening
    furthest, model = max(compared, key=lambda pair: (pair[0].moved, pair[0].typical_shift))
    least = min(agreement.correlation for agreement, _ in compared)
    return (
        f"{opening} The other models' scores correlate with its own at "
        f"{number(least, '.3f')} or more. "
        f"{model.family.label} changes them most: the typical person moves "
        f"{furthest.typical_shift:.1f} percentile points, and {furthest.moved:.0%} move more than "
        "10."
    )


def _traits_phrase(result: SliderResult) -> str:
    if len(result.dimensions) == 1:
        return "a standard normal trait"
    traits = spelt(len(result.dimensions), "correlated standard normal trait")
    return f"{traits}, integrated out by expectation propagation (Minka, 2001)"


def _arrangement(result: SliderResult) -> str:
    """Every decision about the items, wherever it was made."""
    structure, items = result.structure, [summary.item for summary in result.items]
    sentences = [source(structure).replace("that you set", "set in advance")] if structure else []
    if len(result.dimensions) > 1:
        each = (
            f"{trait.name} ({listed((item.name for item in trait.items), len(items))})"
            for trait in result.traits(result.scoring)
        )
        sentences.append(f"The traits were {'; '.join(each)}.")
    if mirrored := [item.name for item in items if item.reversed]:
        sentences.append(f"Scored in reverse: {listed(mirrored, len(items))}.")
    if structure and structure.dropped:
        sentences.append(f"Left out as redundant: {listed(structure.dropped, len(items))}.")
    return "".join(f"{sentence} " for sentence in sentences)


def methods(result: SliderResult) -> str:
    cited = [
        f"{m.family.label} ({m.family.citation.replace('(', '').replace(')', '')})"
        for m in result.models
    ]
    models = listed(cited, len(cited))
    sizes = sorted({summary.step for summary in result.items})
    steps = listed((f"{size:.4g}" for size in sizes), len(sizes))
    if result.given_cells:
        split = (
            "The cells to predict were given, and their persons were left out of the training fit."
        )
    else:
        tested = "in four folds" if result.splits > 1 else "once, 75% to 25%"
        split = (
            f"Persons were split {tested}, and a quarter of each test person's answers was hidden."
        )
    if result.protocol == "standard":
        estimation = (
            f"Each answer stood for the interval of its recording step ({steps}). Parameters were "
            "estimated from all observed answers by marginal maximum likelihood with "
            f"{_traits_phrase(result)}, with standard errors from the observed information (Louis, "
            "1982). "
            "Person scores are posterior means. Predictions integrated over each person's "
            "posterior, and probability beyond a bound counted towards the end bin."
        )
    else:
        estimation = (
            "Estimation followed the Item Response Warehouse vignette on bounded continuous "
            "responses: each model's own estimator on the complete training cases, a point "
            "estimate of the trait, closed end bins, and probabilities floored at 1e-12. Item "
            "parameters are those of the training fit."
        )
    ways = listed(way_phrase(result, way) for way in result.ways)
    return (
        f"The answers of {result.persons:,} persons to {len(result.items)} items were rescaled to "
        f"the unit interval by their declared bounds and fitted with these models: {models}. "
        f"{_arrangement(result)}{estimation} {split} "
        f"The {result.hidden:,} hidden answers of {result.tested:,} persons "
        f"were scored by their log-probability {ways}. Standard errors are clustered by person, ± "
        "gives a 95% interval, and a model is called tied with the best when the interval of their "
        "paired difference holds zero and every better model is tied too, unless the "
        "difference exceeds √2 times the margin of the best score itself."
    )
