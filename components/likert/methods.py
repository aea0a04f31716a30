"""The account of a Likert analysis that could stand in a paper."""

from components.likert.sections.convergence import all_fits
from components.likert.wording import (
    NO_DIMENSION,
    TOPICS,
    fit_name,
    model_name,
    reversed_on_reading,
    structure_name,
)
from components.measurement.wording import spelt
from core.likert.fit_record import Fit
from core.likert.models import MODELS, Priors
from core.likert.result import LikertResult, Stage
from core.tables.phrases import listed

_REFERENCES = (
    "Zhang & Pampaka (2026). A reusable Bayesian IRT workflow for instrument validation.",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC. Statistics and Computing, 27, 1413–1432.",
    "Bignardi, G., Kievit, R., & Bürkner, P. C. (2025). A general method for estimating "
    "reliability using Bayesian Measurement Uncertainty. PsyArXiv.",
)
_SAMPLED = (
    "They were drawn at random from {:,}, and everybody was scored with the items' posterior means."
)
_ONE_EFFECT = "a main effect per level and "
_DIF_FORMS = {
    "full": "a mean and an SD per level and trait, and partially pooled item shifts and slopes",
    "slopes": _ONE_EFFECT + "independent, partially pooled item shifts",
    "locations": _ONE_EFFECT + "an item location per group, correlated across groups",
}


def _priors(priors: Priors) -> str:
    changed = [
        f"{field.description} {value:g}"
        for name, field in Priors.model_fields.items()
        if (value := getattr(priors, name)) != field.default
    ]
    usual = "Priors were those of Zhang & Pampaka (2026) wherever they state one"
    return f"{usual}, except: {'; '.join(changed)}." if changed else f"{usual}."


def _dimensions(result: LikertResult) -> str:
    members: dict[str, list[str]] = {}
    for item, dimension in result.dimensions.items():
        members.setdefault(dimension or NO_DIMENSION, []).append(item)
    source = result.structure.source if result.structure else "user"
    found = "Parallel analysis and an oblique factor solution of the polychoric correlations gave"
    if len(members) == 1:
        return f"{found if source == 'one' else 'We took the items as'} one dimension."
    opening = {"answers": found, "names": "The items' names gave"}.get(source, "We specified")
    named = "; ".join(f"{name} ({', '.join(items)})" for name, items in members.items())
    return f"{opening} {spelt(len(members), 'dimension')}: {named}."


def _compared(result: LikertResult) -> list[str]:
    def names(stage: Stage) -> tuple[str, str]:
        fitted = [fit.specification for fit in stage.fits]
        return (
            listed(dict.fromkeys(model_name(own.model) for own in fitted)),
            listed(dict.fromkeys(structure_name(own.structure) for own in fitted)),
        )

    sentences = []
    for stage, topic in (
        (result.dimensionality, "dimensionality"),
        (result.discrimination, "discrimination"),
        (result.link, "the link and thresholds"),
    ):
        if len(stage.fits) > 1:
            sentences.append("For {} we compared {} models with {}.".format(topic, *names(stage)))
    if result.dimensionality.hopeless or result.link.hopeless:
        sentences.append("Models that a marginal likelihood fit ruled out were not sampled.")
    return sentences


def _preparation(result: LikertResult) -> list[str]:
    taken, sentences = result.taken, [_dimensions(result)]
    if read := reversed_on_reading(result):
        sentences.append(f"We reverse-scored {listed(read, 200)} by the scoring key.")
    if taken.flip:
        sentences.append(f"We reversed {listed(taken.flip, 200)} after inspecting the answers.")
    if result.turned:
        sentences.append(
            f"We then turned {listed(result.turned, 200)}, to make the other end high."
        )
    if taken.redundant:
        sentences.append(f"We left out {listed(taken.redundant, 200)} as redundant.")
    if taken.merge:
        groups = TOPICS["merge"].words(taken.merge).removeprefix("merge ")
        sentences.append(f"We merged categories {groups}.")
    if taken.drop:
        sentences.append(f"We dropped {listed(taken.drop, 200)}.")
    return sentences


def _fitting(fit: Fit) -> list[str]:
    model, own = MODELS[fit.specification.model], fit.diagnostics
    return [
        f"The final model was {fit_name(fit.specification)}, after {model.citation}. "
        f"It was fitted to {fit.answered.answers:,} answers "
        f"of {fit.answered.persons:,} persons to {len(fit.items)} items.",
        *[_SAMPLED.format(fit.answered.sampled_from)] * bool(fit.answered.sampled_from),
        _priors(fit.specification.priors),
        f"We drew {own.chains} chains of {own.draws:,} draws after warm-up with the No-U-Turn "
        f"sampler (largest R-hat {own.max_rhat:.3f}, smallest bulk ESS {own.min_ess_bulk:.0f}, "
        f"{own.divergences} divergences).",
        *fit.warnings,
        "Estimates are on a scale on which each trait has SD 1, with central 95% intervals.",
    ]


def paragraph(result: LikertResult) -> str:
    sentences = []
    if result.request.workflow:
        whom = f" on {result.taken.sample:,} random persons" if result.taken.sample else ""
        sentences.append(
            "We followed the Bayesian validation workflow of Zhang & Pampaka (2026). Models were "
            f"compared{whom} by leaving out one answer at a time, with Pareto-smoothed importance "
            "sampling and the person's trait integrated out. Decisions and final estimates rest "
            "on the same data."
        )
    sentences += _preparation(result) + _compared(result)
    if result.final:
        sentences += _fitting(result.final)
    if fit := result.dif_fit:
        own = fit.specification
        slope = ", or that of its slope ratio excluded one" * (own.dif_form == "full")
        sentences.append(
            f"DIF by {listed(own.dif)} was modelled with {_DIF_FORMS[own.dif_form]}, on "
            f"{fit.answered.persons:,} persons. An item was flagged if the 95% interval of its "
            f"shift excluded zero{slope}."
        )
    return " ".join(sentences)


def citations(result: LikertResult) -> list[str]:
    models = {MODELS[fit.specification.model].reference for fit in all_fits(result).values()}
    return sorted({*_REFERENCES, *models})
