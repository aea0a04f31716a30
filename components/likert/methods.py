"""The account of a Likert analysis that could stand in a paper."""

from components.likert.sections.convergence import all_fits
from components.likert.wording import TOPICS, fit_name
from core.likert.fit_record import Fit
from core.likert.models import MODELS, Priors
from core.likert.result import LikertResult
from core.tables.phrases import listed

_REFERENCES = (
    "Zhang & Pampaka (2026). A reusable Bayesian IRT workflow for instrument validation.",
    "Vehtari, A., Gelman, A., & Gabry, J. (2017). Practical Bayesian model evaluation using "
    "leave-one-out cross-validation and WAIC. Statistics and Computing, 27, 1413–1432.",
    "Bignardi, G., Kievit, R., & Bürkner, P. C. (2025). A general method for estimating "
    "reliability using Bayesian Measurement Uncertainty. PsyArXiv.",
)


def _priors(priors: Priors) -> str:
    changed = [
        f"{field.description} {value:g}"
        for name, field in Priors.model_fields.items()
        if (value := getattr(priors, name)) != field.default
    ]
    usual = "Priors were those of Zhang & Pampaka (2026) wherever they state one"
    return f"{usual}, except: {'; '.join(changed)}." if changed else f"{usual}."


def _preparation(result: LikertResult) -> list[str]:
    taken, sentences = result.taken, []
    if taken.flip:
        sentences.append(f"We reversed {listed(taken.flip, 200)} after inspecting the answers.")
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
    sentences += _preparation(result)
    if result.final:
        sentences += _fitting(result.final)
    if fit := result.dif_fit:
        form = {
            "slopes": "independent, partially pooled item shifts",
            "locations": "an item location per group, correlated across groups",
        }[fit.specification.dif_form]
        sentences.append(
            f"DIF by {listed(fit.specification.dif)} was modelled with a main effect per level and "
            f"{form}, on {fit.answered.persons:,} persons. An item was flagged if the 95% interval "
            "of its shift excluded zero."
        )
    return " ".join(sentences) or "The model has not been fitted yet."


def citations(result: LikertResult) -> list[str]:
    models = dict.fromkeys(MODELS[fit.specification.model] for fit in all_fits(result).values())
    return [*_REFERENCES, *(f"{model.citation}: {model.label.lower()}." for model in models)]
