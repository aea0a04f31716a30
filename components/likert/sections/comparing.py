"""Steps 2 to 4, in which models are compared."""

from collections.abc import Iterator
from functools import partial

from components.document import Block, Bullets, Notice, Plot, Table, Text
from components.likert import tables
from components.likert.figures import checks, items
from components.likert.sections import findings
from components.likert.sections.parts import WAITING, decision, marked, question, shown, unreliable
from components.likert.wording import agreeing, model_name
from core.likert.fit_record import MEAN_SQUARE_RANGE, MISFIT_PPP, Fit
from core.likert.models import MODELS
from core.likert.result import LikertResult, Stage, Strength
from core.likert.workflow.choosing import TIE

LOADING = "A loading is the correlation of answer and trait that the model implies."


def _ranking(result: LikertResult, stage: Stage, key: str) -> Iterator[Block]:
    if stage.note:
        yield Notice(f"Only one trait could be fitted. {stage.note}", "info")
    if stage.hopeless:
        yield Notice(stage.hopeless, "info")
    if stage.comparison is None:
        yield WAITING
        return
    yield from (Notice(unreliable(fit)) for fit in stage.fits if fit.warnings)
    answered = stage.fits[0].answered
    whom = "a random sample of " if answered.persons < result.persons else ""
    if len(stage.fits) > 1:
        yield Plot(
            "How well each model predicts an answer that was left out",
            partial(checks.loo_differences, stage.comparison),
            f"Bars are 95% intervals of the difference. A model {TIE} of the best ties with it, "
            "unless a better one does not.",
        )
    yield Table(
        f"comparison-{key}",
        "Leave-one-out comparison",
        tables.ranking(stage.comparison),
        f"{answered.answers:,} answers of {whom}{answered.persons:,} persons. A higher elpd is "
        "better. Stacking weights give the mixture of these models that predicts best.",
        digits=2,
        headline=key == "link",
    )


def wright_map(fit: Fit) -> Plot:
    return Plot(
        "Wright map",
        partial(items.wright_map, fit),
        f"{fit.specification.label}. Bars show the persons. A point is an item's location with "
        "its 95% interval, and the diamonds are its thresholds. Items further right are "
        "harder to agree with.",
    )


def discrimination_plot(fit: Fit, strength: Strength | None) -> Plot:
    draw = partial(items.discriminations, fit, strength.weak if strength else ())
    caption = f"{fit.specification.label}. Medians and 95% intervals."
    return Plot("Discrimination of each item", draw, caption, half=True)


def mean_squares_plot(fit: Fit) -> Plot:
    low, high = MEAN_SQUARE_RANGE
    caption = (
        f"{fit.specification.label}. Above 1 an item is noisier than the model expects. Shaded "
        f"items have a mean square outside {low} to {high}, or a ppp below {MISFIT_PPP}."
    )
    return Plot("Infit and outfit", partial(items.mean_squares, fit), caption, half=True)


def item_fit_table(fit: Fit, key: str) -> Table:
    caption = "A ppp is the share of draws whose replicated answers misfit more than the observed."
    return Table(key, "Infit and outfit", tables.item_fit(fit), caption)


def correlation_table(fit: Fit, key: str) -> Iterator[Block]:
    if len(fit.dimensions) > 1:
        frame, caption = tables.correlations(fit), f"{fit.specification.label}."
        yield Table(key, "Correlations between the traits", frame, caption, digits=2)


def dimensionality(result: LikertResult) -> Iterator[Block]:
    stage = result.dimensionality
    yield from question(
        "Does one trait lie behind the items, or several, or a general one with specific ones?",
        findings.ranking(stage),
    )
    yield from _ranking(result, stage, "dimensionality")
    yield from decision(result, "structures")
    yield from decision(result, "sample")
    for fit in [fit for fit in stage.fits if len(fit.dimensions) > 1][:1]:
        yield from marked(fit, correlation_table(fit, "correlations-rating-scale"))


def discrimination(result: LikertResult) -> Iterator[Block]:
    stage, strength = result.discrimination, result.strength
    yield from question(
        "Do all items tell persons apart equally well, and are any too weak to keep?",
        findings.weak_items(result) or findings.ranking(stage),
    )
    if strength is None:
        yield from _ranking(result, stage, "discrimination")
        return
    free = stage.fit_of(strength.specification)
    equal = next(
        fit
        for fit in stage.fits
        if fit.specification.structure == free.specification.structure
        and not MODELS[fit.specification.model].free_discrimination
    )
    yield from shown(free, [discrimination_plot(free, strength)])
    yield from marked(equal, [mean_squares_plot(equal)])
    checking = model_name(equal.specification.model)
    yield Text(f"The {checking} model gives a cross-check. {findings.misfit(equal)}")
    if against := [name for name in strength.weak if name in result.still_against]:
        yield Notice(
            f"{agreeing(against, 'correlates', 'correlate')} negatively with the rest of the "
            "dimension. A model can only call that weak. See Items before you drop anything."
        )
    if loose := [name for name in findings.unrelated(result) if name not in strength.weak]:
        yield Notice(
            f"{agreeing(loose, 'hardly correlates', 'hardly correlate')} with the rest of the "
            "dimension, which this model can miss: with shared thresholds, an item whose answers "
            "bunch together gets a high discrimination. Look again under a model with item "
            "thresholds, or drop as you see fit."
        )
    yield from decision(result, "drop")
    yield Text(findings.ranking(stage), lead=True)
    yield from _ranking(result, stage, "discrimination")
    yield from decision(result, "candidates")
    frame = tables.item_strength(result, free, strength)
    caption = f"{LOADING} The correlation with the dimension comes from the answers alone."
    yield from marked(
        free,
        [wright_map(free), Table("discriminations", "Discriminations", frame, caption, digits=2)],
    )
    yield from marked(equal, [item_fit_table(equal, "item-fit-rating-scale")])


def link(result: LikertResult) -> Iterator[Block]:
    stage = result.link
    yield from question(
        "Which link and which thresholds predict the answers to the remaining items best?",
        findings.ranking(stage),
    )
    yield from _ranking(result, stage, "link")
    yield from decision(result, "model")
    if result.final and not result.final.reliability.omega_h and len(result.final.dimensions) > 1:
        yield Text(
            "Prediction is not the only ground for a choice. To judge whether a total score can "
            "stand for all dimensions, choose a graded response model with a bifactor structure, "
            "which gives ω hierarchical and ECV."
        )
    if stage.fits and result.taken.drop:
        yield Text(
            "These fits leave out the dropped items, so they are not ranked with those of earlier "
            "steps: fewer answers always score a higher total."
        )
    models = [MODELS[key] for key in dict.fromkeys(fit.specification.model for fit in stage.fits)]
    if models:
        entries = [f"{m.label} ({m.key}), {m.link} link. {m.description}" for m in models]
        yield Bullets("The models", entries)
