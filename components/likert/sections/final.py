"""Step 5: the final model, and the person scores that it gives."""

from collections.abc import Iterator
from functools import partial

from components.document import Block, Bullets, Choice, Notice, Plot, Table, Text
from components.likert import tables
from components.likert.figures import checks, items
from components.likert.figures.parts import picked
from components.likert.sections import comparing, findings, measured
from components.likert.sections.parts import WAITING, controls, decision, marked, question, shown
from components.likert.sections.preparation import curves_plot
from components.likert.wording import category_names
from core.likert.fit_record import Fit
from core.likert.models import MODELS
from core.likert.result import LikertResult
from core.tables.phrases import shortened


def _overall_bars(result: LikertResult, fit: Fit) -> Plot:
    own = fit.predictive
    names: dict[float, dict[str, None]] = {code: {} for code in own.codes}
    for item in fit.items:
        for code, name in zip(item.categories, category_names(result.scales, item), strict=True):
            names[code][name] = None
    labels = [" or ".join(spellings) for spellings in names.values()]
    return Plot(
        "Observed and replicated answers",
        partial(checks.predictive_bars, labels, own.observed.sum(axis=0), own.replicated_total),
        "All items together. Points and 95% intervals come from data simulated from the fit.",
        half=True,
    )


def _one_item(result: LikertResult, fit: Fit, name: str) -> Iterator[Block]:
    index = [item.name for item in fit.items].index(name)
    item, own = fit.items[index], fit.predictive
    cells = (index, [own.codes.index(code) for code in item.categories])
    labels = category_names(result.scales, item)
    bars = partial(
        checks.predictive_bars, labels, own.observed[cells], picked(own.replicated, cells)
    )
    yield curves_plot(result.scales, fit, index, "Category curves")
    yield Plot("Observed and replicated answers to the item", bars, f"{name}.", half=True)


def _evidence(result: LikertResult, fit: Fit) -> Iterator[Block]:
    model = MODELS[fit.specification.model]
    yield comparing.wright_map(fit)
    caption = (
        "Medians and 95% intervals. RMU and EAP describe the scores from the answers that people "
        "gave, and the others the sum of a complete form. RMU's interval is the highest-density "
        "one, and EAP is a single figure."
    )
    if fit.reliability.ecv:
        caption += " ECV is the general trait's share of the common variance."
    else:
        caption += " ω hierarchical and ECV need a graded response model with a bifactor structure."
    yield Table("reliability", "Reliability", tables.reliability(fit), caption, headline=True)
    yield _overall_bars(result, fit)
    yield Plot(
        "Test information",
        partial(items.information_curves, fit),
        "What a dimension's own items tell of its trait, with 95% bands. The standard error of a "
        "score is about one over its square root.",
        half=True,
    )
    yield comparing.discrimination_plot(fit, None if result.request.workflow else result.strength)
    yield comparing.mean_squares_plot(fit)
    counts = tables.predictive(fit, result.scales)
    yield Text(
        f"{findings.misfit(fit)} The 95% predictive intervals miss "
        f"{counts['Outside'].sum() or 'none'} of the {len(counts)} counts by item and category."
        + (f" {findings.threshold_order(fit, result.scales)}" if model.link == "adjacent" else "")
    )
    yield Choice(
        "item",
        "Item",
        {item.name: shortened(item.name, 70) for item in fit.items},
        lambda name: marked(fit, _one_item(result, fit, name)),
        report_all=False,
    )
    yield from comparing.correlation_table(fit, "correlations")
    if fit.notes:
        yield Bullets("What this fit set aside", fit.notes)


def _item_tables(result: LikertResult, fit: Fit) -> Choice:
    scale = "Medians and 95% intervals, on a trait with mean 0 and SD 1."
    caption, frame = f"{scale} {comparing.LOADING}", tables.item_parameters(fit)
    counts = tables.predictive(fit, result.scales)
    own = {
        table.key: table
        for table in (
            Table("items", "Item parameters", frame, caption, digits=2, headline=True),
            Table("thresholds", "Thresholds", tables.thresholds(fit, result.scales), scale, 2),
            comparing.item_fit_table(fit, "item-fit"),
            Table("predictive", "Observed and replicated counts", counts, digits=0),
        )
    }
    options = {key: table.title for key, table in own.items()}
    return Choice("table", "Table", options, lambda key: marked(fit, [own[key]]))


def final_model(result: LikertResult) -> Iterator[Block]:
    fit = result.final
    yield from question(
        "Does the model reproduce the answers, and how precisely does the instrument measure?",
        findings.which_scores(result, fit) if fit else "",
    )
    if not result.request.workflow:
        if result.request.structure is None and (why := result.reasons.get("structure")):
            yield Notice(f"Only one trait could be fitted. {why}", "info")
        yield controls("panel", result, "model")
    if fit is None:
        yield WAITING if result.request.workflow else Text("The fit appears here once it is done.")
        if not result.request.workflow:
            yield from measured.blocks(result)
        return
    yield from shown(fit, _evidence(result, fit))
    yield from decision(result, "model" if result.request.workflow else "drop")
    yield _item_tables(result, fit)


def scores(result: LikertResult) -> Iterator[Block]:
    fit = result.final
    if fit is None:
        yield Text("Scores appear here once the model has been fitted.")
        return
    yield Text(findings.which_scores(result, fit), lead=True)
    yield from marked(fit, measured.blocks(result))
    caption = (
        f"{fit.specification.label}. Posterior means, SDs and 95% intervals in SDs of the trait. "
        f"The rows are those of the file, in its order. {findings.sample(result, fit)}"
    ).strip()
    if fit.dif and fit.persons.dimension_sds is None:
        caption += " In this result a score is relative to the person's own group."
    elif fit.dif:
        caption += " Everybody is on one scale, on which the reference group has mean 0 and SD 1."
    frame = tables.person_scores(result, fit)
    yield from shown(fit, [Table("scores", "Person scores", frame, caption, 2, personal=True)])
