"""The report for a paper: each measurement property in COSMIN's order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from components.check import figures, retest, sections, summary, tables
from components.document import Block, Section, Table, Text
from components.measurement import fairness, persons, traits, wording
from components.measurement.wording import joined, named
from components.numerals import bare, number
from core.instrument.result import CheckResult, Criterion
from core.tables.phrases import counted

_MOST_ROWS_DRAWN = 60
_MOST_CURVES = 2
_MOST_THRESHOLDS = 6


def _not_assessed(why: str, result: CheckResult) -> Iterator[Block]:
    yield Text(f"Not assessed. {why}")


def _missed(result: CheckResult, key: str) -> list[Criterion]:
    return [own for own in result.criteria if own.key == key and not own.met]


def _structure(result: CheckResult) -> Iterator[Block]:
    members = (f"{own.name} ({named(item.name for item in own.items)})" for own in result.scales)
    suggested = wording.spelt(result.structure.suggested, "dimension")
    if not result.traits:
        yield Text(summary.dimensions(result)[0])
    else:
        used = f" We used {joined(members)}." * (len(result.scales) > 1)
        doubts = "".join(f" {text}" for text in wording.placement(result.structure))
        yield Text(f"The exploratory analysis suggested {suggested}.{used}{doubts}")
    if result.fit:
        met = [own.key.upper() for own in summary.fit_criteria(result) if own.met]
        judged = f"sufficient by the {named(met)}" if met else "insufficient by every index"
        found = (
            " As the dimensions were found in these answers, that needs a new sample to confirm."
        )
        yield Text(
            f"The confirmatory model gave {bare(sections.fit_figures(result.fit))}, which is "
            f"{judged}." + found * (result.structure.source == "answers")
        )
    elif result.traits:
        yield Text(
            "The overall fit was not assessed: too few pairs of items were answered together."
        )
    if general := result.general:
        total = "supports" if general.offered else "does not support"
        evidence = bare(sections.general_figures(general))
        yield Text(f"A general factor {total} a total score ({evidence}).")
    yield from traits.scree_plots(result.structure)
    yield tables.items(result)
    yield from tables.trait_correlations(result)
    if result.instrument:
        yield from _items(result)


def _items(result: CheckResult) -> Iterator[Block]:
    unscalable = [own.subject for own in _missed(result, "scalability")]
    scalable = (
        f"The scale's H was under .30 for {named(unscalable)}."
        if unscalable
        else "Each scale's H reached .30."
    )
    yield Text(
        f"{scalable} {summary.overlap(result, most=30)[0]} {summary.items(result, most=300)[0]}"
    )
    table = tables.parameters(result)
    if len(steps := table.frame.filter(regex=r"^b\d+$").columns) > _MOST_THRESHOLDS:
        table = replace(
            table,
            frame=table.frame.drop(columns=steps),
            caption=f"{table.caption} The many thresholds are in the workbook.",
        )
    yield replace(table, frame=table.frame.drop(columns="Trait", errors="ignore"))


def _consistency(result: CheckResult) -> Iterator[Block]:
    low = [f"{own.subject} ({bare(number(own.value))})" for own in _missed(result, "alpha")]
    alpha = f"Alpha was under .70 for {joined(low)}." if low else "Alpha reached .70 throughout."
    shaky = [own.met for own in summary.fit_criteria(result)]
    caveat = " It presumes one trait per scale, which the fit does not confirm."
    yield Text(alpha + caveat * bool(shaky and not any(shaky)))
    yield from sections.allowance(result)
    yield tables.printed_reliability(result)
    if result.traits:
        yield figures.information(result)


def _invariance(result: CheckResult) -> Iterator[Block]:
    covariates = summary.groups(result)
    if not (tested := [own for own in covariates if own.tested]):
        yield Text(summary.fair(result)[0])
        return
    large = [own.subject for own in _missed(result, "delta_r2")]
    judged = f"reached .02 for {named(large)}" if large else "stayed under .02 for every item"
    yield Text(f"{fairness.alike(tested, 300)} McFadden's ΔR² {judged}.")
    if flagged := [(own, index) for own in tested for index in own.flagged]:
        table = fairness.item_table(tested)
        yield replace(table, frame=table.frame[table.frame["Flagged"] != ""].drop(columns="Anchor"))
        yield from (own.curve_plot(index) for own, index in flagged[:_MOST_CURVES])
    yield fairness.level_table(covariates)


def _scores(result: CheckResult) -> Iterator[Block]:
    if not result.traits:
        yield Text("The items have no common trait, so there are no scores.")
        return
    yield traits.meanings(result.traits, result.structure)
    yield tables.score_distribution(result)
    if len(result.items) + 3 * len(result.traits) <= _MOST_ROWS_DRAWN:
        yield figures.wright_map(result)
    yield Text(summary.effort(result)[0])
    if result.person_fit and persons.assessed(result.person_fit):
        yield persons.signs_table(result.person_fit, summary.answering(result))


def _content(result: CheckResult) -> Iterator[Block]:
    yield Text(
        "Not assessed. Whether the items are relevant, complete and understood is for respondents "
        "and experts to judge."
    )
    if worded := [own.item for _, own in tables.by_trait(result) if own.item.label]:
        frame = pd.DataFrame({"Item": item.name, "Wording": item.label} for item in worded)
        yield Table("wording", f"The wording of {counted(len(worded), 'item')}", frame)


_CHAPTERS: dict[str, tuple[str, Callable[[CheckResult], Iterable[Block]]]] = {
    "content": ("Content validity", _content),
    "structure": ("Structural validity", _structure),
    "consistency": ("Internal consistency", _consistency),
    "invariance": ("Cross-cultural validity and measurement invariance", _invariance),
    "retest": ("Reliability", retest.reliability),
    "error": ("Measurement error", retest.error),
    "criterion": ("Criterion validity", partial(_not_assessed, "It needs a gold standard.")),
    "construct": (
        "Hypotheses testing for construct validity",
        partial(_not_assessed, "It needs hypotheses about other measures or known groups."),
    ),
    "responsiveness": ("Responsiveness", retest.responsiveness),
    "scores": ("Interpretability", _scores),
    "criteria": ("The criteria at a glance", lambda result: [tables.criteria(result)]),
}


def chapters(result: CheckResult) -> list[Section]:
    return [Section(key, title, partial(own, result)) for key, (title, own) in _CHAPTERS.items()]
