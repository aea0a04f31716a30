"""The tabs of a check: one for each question, the scores and the criteria."""

from collections.abc import Iterator

from components.check import figures, steps, summary, tables
from components.document import Block, Bullets, Choice, Revisions, Text
from components.measurement import fairness, persons, traits, wording
from components.numerals import number
from core.instrument.result import CheckResult
from core.measurement.indices import FitIndices, General
from core.tables.phrases import counted, shortened

_NOTABLE = 0.03


def fit_figures(fit: FitIndices) -> str:
    p = fairness.p_text(fit.p)
    cfi, tli, rmsea, low, high, srmr = (
        number(value, ".3f") for value in (fit.cfi, fit.tli, *dict(fit.rmsea).values(), fit.srmr)
    )
    return (
        f"χ²({fit.degrees}) = {fit.chi_square:.1f}, p {p if '<' in p else f'= {p}'}, CFI = {cfi}, "
        f"TLI = {tli}, RMSEA = {rmsea}, 90% CI [{low}, {high}], SRMR = {srmr}"
    )


def general_figures(general: General) -> str:
    return f"hierarchical omega = {number(general.omega_h)}, ECV = {number(general.ecv)}"


def dimensions(result: CheckResult) -> Iterator[Block]:
    structure, several = result.structure, len(result.traits) > 1
    yield Text(summary.dimensions(result)[0], lead=True)
    if result.fit:
        yield Text(f"Fit of the confirmatory factor model: {fit_figures(result.fit)}.")
    if result.general:
        yield Text(f"For a total over all traits: {general_figures(result.general)}.")
    if result.traits:
        yield traits.meanings(result.traits, structure)
    if doubts := list(wording.placement(structure)):
        yield Bullets("Doubts about the dimensions", doubts)
    related = list(tables.trait_correlations(result))
    yield from traits.scree_plots(structure, half=several and bool(related))
    if result.instrument:
        if related:
            yield traits.correlation_plot(result.traits, result.instrument.model.population)
        yield figures.loadings(result)
    yield from related


def _item(result: CheckResult, index: int) -> Iterator[Block]:
    own, fit = result.items[index], result.item_fit
    words = f" (“{own.item.label}”)" if own.item.label else ""
    yield Text(
        f"{own.item.name}{words} has {counted(own.answered, 'answer')}"
        f"{', and is scored in reverse' * own.item.reversed}."
        + f" It {tables.attention(own).lower()}."
        * bool(own.doubts)
    )
    yield figures.answers(own)
    if fit and index < len(fit.p) and fit.degrees[index] > 0:
        yield figures.observed_and_expected(own, fit, index)


def items(result: CheckResult) -> Iterator[Block]:
    others = sum(set(own.doubts) <= {"overlap", "dif"} for own in summary.doubtful(result))
    also = f" Overlap or fairness casts doubt on {counted(others, 'item')}."
    yield Text(summary.items(result, most=12)[0] + also * bool(others), lead=True)
    if summary.doubtful(result):
        yield tables.doubts(result)
    ordered = sorted(tables.by_trait(result), key=lambda pair: not pair[1].doubts)
    places = {own.item.name: index for index, own in ordered}
    options = {name: shortened(name, 60) for name in places}
    yield Choice("item", "Item", options, lambda name: _item(result, places[name]), False)
    yield tables.items(result)
    if result.instrument:
        yield tables.parameters(result)
    yield from tables.slider_models(result)


def overlap(result: CheckResult) -> Iterator[Block]:
    yield Text(summary.overlap(result, most=8)[0], lead=True)
    if result.dependent_pairs:
        yield tables.pairs(result)
    if result.pair_fit:
        yield figures.residuals(result, result.pair_fit)


def allowance(result: CheckResult) -> Iterator[Text]:
    """Why a score reliability can lie well under alpha."""
    lowered = [own for own in result.traits if own.optimism >= _NOTABLE]
    if lowered:
        by = wording.joined(f"{number(own.optimism)} for {own.name}" for own in lowered)
        yield Text(
            "The score reliability allows for chance and for items that overlap, which lowers it "
            f"by {by}. Alpha and omega make no such allowance."
        )


def precision(result: CheckResult) -> Iterator[Block]:
    yield Text(summary.precision(result)[0], lead=True)
    several = len(result.traits) > 1
    if several:
        yield traits.reliability_plot(result.traits, half=True)
    if result.traits:
        yield figures.information(result, half=several)
    yield tables.reliability(result)
    yield from allowance(result)
    if result.traits:
        yield figures.wright_map(result)
    yield tables.intervals(result)


def fair(result: CheckResult) -> Iterator[Block]:
    covariates = summary.groups(result)
    if not any(own.tested for own in covariates):
        yield Text(summary.fair(result)[0], lead=True)
    if covariates:
        yield from fairness.blocks(covariates)
    elif result.traits:
        yield Text(
            "To compare groups, open the table and give a column such as gender or country the "
            "role Covariate. Try it then lets you choose among the covariates."
        )


def effort(result: CheckResult) -> Iterator[Block]:
    yield Text(summary.effort(result)[0], lead=True)
    if result.person_fit and persons.assessed(result.person_fit):
        yield persons.signs_table(result.person_fit, summary.answering(result))
        if changes := steps.flagged_persons(result):
            caption = "The column Flags under Scores says who they are."
            yield Revisions("Do they change the findings?", changes, caption)


def scores(result: CheckResult) -> Iterator[Block]:
    if result.traits:
        yield traits.meanings(result.traits, result.structure)
    else:
        yield Text("The items have no common trait, so there are no scores to give.", lead=True)
    yield tables.person_scores(result)
    if result.traits:
        yield tables.score_distribution(result)


def criteria(result: CheckResult) -> Iterator[Block]:
    yield Text(
        "Many health journals ask for these criteria. They are conventions, and one "
        "administration cannot show them all.",
        lead=True,
    )
    yield tables.criteria(result)
