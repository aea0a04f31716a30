"""The tables of a check. The page and the paper pick their columns from these."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from components.check import summary
from components.document import Table
from components.measurement import scores, traits, wording
from components.numerals import number
from core.instrument.result import CheckedItem, CheckResult, Criterion, Scale
from core.measurement.diagnostics.results import SMALL_MISFIT
from core.numerics.estimates import Interval
from core.slider.families.registry import FAMILIES

_CRITERIA = {
    "cfi": ("Structural validity", "CFI"),
    "tli": ("Structural validity", "TLI"),
    "rmsea": ("Structural validity", "RMSEA"),
    "srmr": ("Structural validity", "SRMR"),
    "q3": ("Local independence", "Largest Q3"),
    "scalability": ("Monotonicity", "H"),
    "alpha": ("Internal consistency", "Alpha"),
    "delta_r2": ("Measurement invariance", "Largest ΔR²"),
    "icc": ("Reliability", "Retest ICC"),
}
_PROPERTIES = {
    "Content validity": "Needs respondents and experts",
    **{topic: "" for topic, _ in _CRITERIA.values()},
    "Reliability": "Needs a retest",
    "Measurement error": "Needs a retest and the minimal important change",
    "Criterion validity": "Needs a gold standard",
    "Construct validity": "Needs other measures",
    "Responsiveness": "Needs persons who changed",
}
"""In COSMIN's order, with why one administration cannot show it."""


def by_trait(result: CheckResult) -> list[tuple[int, CheckedItem]]:
    """The items with their positions in the result, trait by trait."""
    order = {scale.name: place for place, scale in enumerate(result.scales)}
    return sorted(enumerate(result.items), key=lambda pair: order[pair[1].item.dimension])


def _named(result: CheckResult, own: CheckedItem) -> dict[str, Any]:
    name = own.item.name + " (R)" * own.item.reversed
    return {"Item": name, **({"Trait": own.item.dimension} if len(result.scales) > 1 else {})}


def _reversal(result: CheckResult) -> str:
    return "(R) marks an item that is scored in reverse. " * any(
        own.item.reversed for own in result.items
    )


def attention(own: CheckedItem) -> str:
    return "; ".join(summary.DOUBTS[doubt] for doubt in own.doubts).capitalize()


def items(result: CheckResult) -> Table:
    frame = pd.DataFrame(
        {
            **_named(result, own),
            "Missing %": 100 * own.missing,
            "Mean": own.mean,
            "SD": own.sd,
            "Floor %": 100 * own.floor,
            "Ceiling %": 100 * own.ceiling,
            "Item-rest r": own.item_rest,
            "Alpha without": own.alpha_without,
            "Loading": own.loading,
            "H": own.scalability,
        }
        for _, own in by_trait(result)
    )
    caption = (
        f"{_reversal(result)}Floor and ceiling are the shares on the lowest and the highest score. "
        "The loading is standardised, and H is Loevinger's scalability."
    )
    bounded = ("Item-rest r", "Alpha without", "Loading", "H")
    return Table("items", "The items' answers and loadings", frame, caption, 2, bounded=bounded)


def doubts(result: CheckResult) -> Table:
    order, worded = list(summary.DOUBTS), any(own.item.label for own in result.items)
    frame = pd.DataFrame(
        {
            **_named(result, own),
            **({"Wording": own.item.label} if worded else {}),
            "Loading": own.loading,
            "Why": attention(own),
        }
        for own in sorted(summary.doubtful(result), key=lambda own: order.index(own.doubts[0]))
    )
    caption = "Each still counts. Whether to reword it, keep it or drop it is a matter of content."
    return Table("attention", "Items that need attention", frame, caption, 2, bounded=["Loading"])


def parameters(result: CheckResult) -> Table:
    fit = result.item_fit
    frame = pd.DataFrame(
        {
            **_named(result, own),
            "Slope": own.discrimination.value,
            "SE": own.discrimination.se,
            "Misfit": fit.misfit[index],
            "p": fit.p[index],
            **{f"b{place}": value for place, value in enumerate(own.thresholds, 1)},
        }
        for index, own in by_trait(result)
        if fit and index < len(fit.p)
    )
    kinds = {
        "A Likert item's thresholds b lie between its chosen categories. ": result.ordinal,
        "A slider's thresholds b are the trait levels at which its expected answer passes a "
        "quarter, a half and three quarters of its scale. ": result.sliders,
    }
    caption = (
        f"{''.join(text for text, used in kinds.items() if used)}Misfit is the gap between "
        f"observed and expected answers, in SDs. It is flagged from {SMALL_MISFIT}, if its "
        "corrected p is under 0.05."
    )
    return Table("parameters", "Item parameters and fit", frame, caption, 2, bounded=["p"])


def slider_models(result: CheckResult) -> Iterator[Table]:
    if result.choice:
        frame = pd.DataFrame(
            {"Model": FAMILIES[key].label, "Behind best": own.value, "Paired SE": own.se}
            for key, own in result.choice.behind.items()
        )
        caption = f"In log-probability per hidden answer, of {result.choice.persons:,} persons."
        yield Table("slider-models", "How the sliders' model was chosen", frame, caption)


def trait_correlations(result: CheckResult) -> Iterator[Table]:
    if result.instrument is None or result.htmt is None:
        return
    frame = traits.correlation_frame(result.traits, result.instrument.model.population)
    if len(frame):
        place = {scale.name: index for index, scale in enumerate(result.traits)}
        frame["HTMT"] = result.htmt[frame["Trait"].map(place), frame["With"].map(place)]
        caption = "Free of measurement error. An HTMT under 0.85 suggests that two traits differ."
        title, bounded = "Correlations of the traits", frame.columns[2:].tolist()
        yield Table("trait-correlations", title, frame, caption, digits=2, bounded=bounded)


def pairs(result: CheckResult) -> Table:
    structure, names = result.structure, [own.item.name for own in result.items]
    correlations = {
        **{frozenset((own.first, own.second)): own.correlation for own in structure.overlapping},
        **{frozenset((own.kept, own.dropped)): own.correlation for own in structure.redundant},
    }
    flagged = result.pair_fit.flagged if result.pair_fit else ()
    excesses = {frozenset((names[own.first], names[own.second])): own.excess for own in flagged}
    frame = pd.DataFrame(
        {
            "Item": pair[0],
            "With": pair[1],
            "Correlation": correlations.get(frozenset(pair), np.nan),
            "Residual correlation": excesses.get(frozenset(pair), np.nan),
            "What was done": f"{pair[1]} is left out"
            if pair[1] in structure.dropped
            else "Both count",
        }
        for pair in result.dependent_pairs
    )
    caption = (
        "Each pair has the number by which it was found. The residual correlation is what the "
        "traits leave unexplained. A pair that has captured its trait leaves little, and is found "
        "by its own correlation."
    )
    return Table("pairs", "Items that overlap", frame.dropna(axis=1, how="all"), caption, digits=2)


def _measures(scale: Scale) -> dict[str, Interval]:
    error = scale.error_interval
    return {
        "Alpha": scale.alpha,
        "Omega": scale.omega,
        "Score reliability": scale.reliability_interval,
        "SEM of T": Interval(**{name: 10 * value for name, value in error}),
        "SEM of the sum": scale.raw_error,
    }


_RELIABILITY = (
    "Alpha, omega and the last SEM are those of the raw sum of a complete form. The score "
    "reliability and the SEM of T are those of the model's scores, for the answers given."
)


def reliability(result: CheckResult) -> Table:
    frame = pd.DataFrame(
        {
            "Trait": scale.name,
            "Items": len(scale.items),
            **{name: own.value for name, own in _measures(scale).items()},
            "That is": wording.use(scale.reliability),
        }
        for scale in result.scales
    )
    return Table("reliability", "Reliability", frame, _RELIABILITY, digits=2, headline=True)


def intervals(result: CheckResult) -> Table:
    frame = pd.DataFrame(
        {"Trait": scale.name, "Of": name, "Value": own.value, "From": own.low, "To": own.high}
        for scale in result.scales
        for name, own in _measures(scale).items()
        if np.isfinite(own.value)
    )
    return Table("reliability-intervals", "The same with 95% intervals", frame, digits=2)


def printed_reliability(result: CheckResult) -> Table:
    def printed(own: Interval, style: str) -> str:
        value, low, high = (number(one, style) for one in (own.value, own.low, own.high))
        return f"{value} [{low},\xa0{high}]" if np.isfinite(own.value) else ""

    frame = pd.DataFrame(
        {
            "Trait": scale.name,
            **{
                n: printed(own, ".1f" if "SEM" in n else ".2f")
                for n, own in _measures(scale).items()
            },
        }
        for scale in result.scales
    )
    title, bounded = "Reliability and standard errors of measurement", frame.columns[1:4].tolist()
    caption = f"With 95% intervals. {_RELIABILITY}"
    return Table("reliability", title, frame, caption, bounded=bounded)


def _criterion(own: Criterion, several: bool) -> tuple[str, ...]:
    topic, name = _CRITERIA[own.key]
    if own.subject and (several or own.key == "delta_r2"):
        name += f", {own.subject}"
    limit = f"{'≥' if own.above else '<'} {own.limit:.2f}"
    return topic, name, limit, number(own.value, ".3f"), "Met" if own.met else "Not met"


def criteria(result: CheckResult) -> Table:
    found = [_criterion(own, len(result.scales) > 1) for own in result.criteria]
    rows = [
        row
        for topic, need in _PROPERTIES.items()
        for row in [own for own in found if own[0] == topic]
        or [(topic, need, "", "", "Not assessed")]
    ]
    frame = pd.DataFrame(rows, columns=["Property", "Evidence", "Criterion", "Value", "Result"])
    caption = "COSMIN's criteria of 2018. One fit index that is met suffices for the structure."
    bounded = ("Criterion", "Value")
    return Table("criteria", "Criteria for good measurement", frame, caption, bounded=bounded)


def score_distribution(result: CheckResult) -> Table:
    def described(place: int, scale: Scale) -> dict[str, Any]:
        means, t = result.persons.means[:, place], result.persons.t_scores[:, place]
        low, median, high = np.nanpercentile(t, [25, 50, 75])
        return {
            "Trait": scale.name,
            "Items": len(scale.items),
            "Persons": scale.scored,
            "Raw mean": np.nanmean(means),
            "Raw SD": np.nanstd(means, ddof=1),
            **{"T, 25%": low, "T, median": median, "T, 75%": high},
        }

    frame = pd.DataFrame(described(*pair) for pair in enumerate(result.traits))
    caption = "The raw score is a person's mean answer, with reversed items mirrored."
    if rescaled := [scale.name for scale in result.traits if scale.rescaled]:
        caption += f" Each item counts from 0 to 100 in {', '.join(rescaled)}."
    return Table("score-distribution", "Distribution of the scores", frame, caption, digits=2)


def _score_columns(result: CheckResult) -> Iterator[scores.Column]:
    own, t_scores = result.persons, result.persons.t_scores
    for place, scale in enumerate(result.scales):
        yield from scores.trait_columns(scale.name, own.scores[:, place], own.sds[:, place])
        yield f"{scale.name} T", t_scores[:, place].astype(float).round(4)
        yield f"{scale.name} sum", own.sums[:, place]
        yield f"{scale.name} mean", own.means[:, place].astype(float).round(5)
    if own.total_sums is not None and own.total_means is not None:
        yield "Sum of all traits", own.total_sums
        yield "Mean of all traits", own.total_means.astype(float).round(5)
    if result.person_fit:
        yield scores.flag_column(result.person_fit)


def person_scores(result: CheckResult) -> Table:
    own = result.persons
    frame = scores.person_frame(
        own.id_column, own.ids, _score_columns(result), own.covariates.items()
    )
    caption = (
        "In the order of the file. A score and its SD are in SDs of the trait, and T is 50 + 10 × "
        "the score. A sum needs every answer. A mean is of the answers given."
    )
    return Table("scores", "Scores", frame, caption, digits=2, personal=True)
