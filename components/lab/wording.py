"""A simulation study in sentences."""

from collections.abc import Iterable, Sequence
from math import isnan

from components.numerals import number
from components.slider.wording import VIGNETTE
from core.slider.families.registry import FAMILIES
from core.slider.lab.generators import FURTHEST_DIFFICULTY, described
from core.slider.lab.monte_carlo import Average, pooled
from core.slider.lab.request import LabRequest
from core.slider.lab.result import DIFFICULTY, TRAIT, Findings, LabResult
from core.tables.phrases import counted, listed

_SOURCES = (
    VIGNETTE,
    "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for proportions with small "
    "expected number of positive counts estimated from survey data. Survey Methodology, 24, "
    "193–201.",
)


def name(model: str) -> str:
    return FAMILIES[model].label


def marked(model: str, generator: str) -> str:
    return f"{name(model)} · true" if model == generator else name(model)


def stated(average: Average, style: str = ".3f") -> str:
    value, low, high = (number(x, style) for x in (average.value, average.low, average.high))
    return value if isnan(average.low) else f"{value} (95% interval {low} to {high})"


def with_margin(mean: Average, style: str = ".3f") -> str:
    """For a plain mean, whose interval is symmetric."""
    margin = "" if isnan(mean.high) else f" ± {mean.high - mean.value:{style}}"
    return f"{number(mean.value, style)}{margin}"


def _span(values: Iterable[float], style: str = ".3f") -> str:
    ordered = sorted(value for value in values if not isnan(value))
    return " to ".join(dict.fromkeys(number(end, style) for end in ordered[:1] + ordered[-1:]))


def score_name(request: LabRequest) -> str:
    return "at the recording step" if request.bins == "native" else f"in {request.bins} bins"


def comparison(findings: Findings) -> str:
    """Who predicts best in one condition. A lead within Monte Carlo error is a tie."""
    if not findings.reference:
        return "No model could be fitted."
    subject, own = name(findings.reference), findings.models[findings.reference]
    role = "true" if findings.condition.is_clean else "generating"
    subject = f"The {role} model, {subject}," if findings.true else subject
    if not (rival := findings.rival):
        return f"{subject} has a held-out score of {stated(own.log_prob)}."
    lead = findings.models[rival].lead
    margin = f"{with_margin(lead if lead.value > 0 else -lead)} nats per answer"
    if findings.standing == "tied":
        side = "ahead" if lead.value > 0 else "behind"
        return f"{subject} ties with {name(rival)}, which is {side} by {margin}."
    if findings.standing == "beaten":
        return f"{subject} is beaten by {name(rival)}, by {margin}."
    return f"{subject} predicts best, ahead of {name(rival)} by {margin}."


def _overall(result: LabResult) -> str:
    if len(result.clean) == 1:
        return comparison(result.clean[0])
    standings = [one.standing for one in result.clean if one.true and one.rival]
    if not standings:
        leaders = listed(map(name, dict.fromkeys(one.best for one in result.clean if one.best)))
        return f"The highest held-out scores are those of {leaders}."
    verbs = {"ahead": "predicts best", "tied": "ties for best", "beaten": "is beaten"}
    counts = [
        f"{verb} in {standings.count(key)}" for key, verb in verbs.items() if key in standings
    ]
    judged = counted(len(standings), "clean condition")
    if len(standings) < len(result.clean):
        judged += " in which it was fitted"
    return f"Of {judged}, the true model {listed(counts)}."


def recovery(findings: Sequence[Findings]) -> str:
    """Of the true model, as a clause."""
    recovered = [one.true.recovery for one in findings if one.true]
    if not recovered:
        return ""
    difficulty, trait = (
        _span(one[key].correlation.value for one in recovered) for key in (DIFFICULTY, TRAIT)
    )
    return f"difficulties correlate {difficulty} with the truth, and its person scores {trait}"


def costs(result: LabResult) -> list[str]:
    """A sentence per distortion, averaged over the conditions that have it."""

    def told(model: str, cost: Average) -> str:
        verb, size = ("loses", cost) if cost.value >= 0 else ("gains", -cost)
        return f"{name(model)} {verb} {with_margin(size, '.2f')}"

    sentences = []
    for distortion in dict.fromkeys(one.condition.distortion for one in result.distorted):
        having = [one for one in result.distorted if one.condition.distortion == distortion]
        by_model = [
            (model, pooled([cost.log_prob for one in having if (cost := one.models[model].cost)]))
            for model in result.request.fitted_models
        ]
        ranked = sorted((pair for pair in by_model if pair[1].exists), key=lambda p: -p[1].value)
        if ranked:
            least = f" At the other end, {told(*ranked[-1])}." if len(ranked) > 1 else ""
            sentences.append(f"With {distortion}, {told(*ranked[0])} nats per answer.{least}")
    return sentences


def _cost_clause(kind: str, findings: Iterable[Findings]) -> str:
    lost = [
        model.cost.log_prob.value
        for one in findings
        for model in one.models.values()
        if model.cost and model.cost.log_prob.exists
    ]
    if not lost:
        return ""
    if min(lost) < 0:
        return f"{kind} moves the models' scores by {_span((-nats for nats in lost), '.2f')}"
    return f"{kind} costs the models {_span(lost, '.2f')}"


def verdict(result: LabResult) -> str:
    sentences = [_overall(result)]
    if recovered := recovery(result.clean):
        sentences.append(f"The true model's {recovered}.")
    clauses = (
        _cost_clause("inflation", (one for one in result.distorted if not one.condition.heaping)),
        _cost_clause("heaping", (one for one in result.distorted if not one.condition.inflation)),
    )
    if said := " and ".join(filter(None, clauses)):
        sentences.append(f"{said.capitalize()} nats per answer.")
    return " ".join(sentences)


def _distortions(request: LabRequest) -> str:
    def percents(shares: Sequence[float]) -> str:
        return " or ".join(f"{100 * share:g}%" for share in shares)

    anchor = "the nearest" if request.anchor == "nearest" else "a random one"
    parts = []
    if request.inflation:
        parts.append(
            f"Inflation forced {percents(request.inflation)} of the answers to each bound."
        )
    if request.heaping:
        parts.append(
            f"Heaping moved {percents(request.heaping)} of the answers to {anchor} "
            "of 0, ¼, ½, ¾ and 1."
        )
    if parts:
        where = "every condition" if request.crossed else "the first condition"
        parts.append(
            f"The distortions were applied to the clean tables of {where}, with the same split, "
            "so their cost is a paired difference."
        )
    return " ".join(parts)


def methods(request: LabRequest) -> str:
    generators = "; ".join(f"{name(key)} with {described(key)}" for key in request.generators)
    recording = f"rounded to {request.steps} steps" if request.steps else "left unrounded"
    fitted = map(name, request.fitted_models)
    protocol = (
        "by marginal maximum likelihood, in four folds of persons, with predictions that "
        "integrate over the person's posterior"
        if request.protocol == "standard"
        else "by the vignette's estimators, on one 75/25 split of the persons, with predictions "
        "from a point estimate of the trait"
    )
    sentences = (
        f"Answers were generated from: {generators}. Traits were standard normal and difficulties "
        f"evenly spaced within ±{FURTHEST_DIFFICULTY}. Each generator was crossed with N = "
        f"{listed(map(str, request.persons), 60)} and J = {listed(map(str, request.items), 60)}, "
        f"in {counted(request.replications, 'replication')} that each drew new persons and items. "
        f"Answers were {recording}.",
        _distortions(request),
        f"The tables were fitted with {listed(fitted, len(FAMILIES))}, {protocol}. Each tested "
        f"person had {100 * request.hidden_share:g}% of their answers hidden, at least one and "
        f"never all, and these were scored by their log-probability {score_name(request)}. "
        "Recovery is that of a further fit to the whole table, and coverage that of the estimate "
        "± 1.96 standard errors. "
        "Monte Carlo intervals are 95% Student intervals over the replications, paired by table "
        "for differences. Those of shares are Wilson's, with the effective sample size of Korn "
        "and Graubard (1998).",
    )
    return " ".join(filter(None, sentences))


def citations(request: LabRequest) -> list[str]:
    models = (*request.generators, *request.fitted_models)
    return sorted({*(FAMILIES[key].reference for key in models), *_SOURCES})
