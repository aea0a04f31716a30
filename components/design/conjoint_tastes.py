"""What a conjoint study says of tastes: what matters, what it is worth, and how people differ."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import floor, log10

import pandas as pd

from components.design.conjoint_figures import (
    Estimates,
    interval_figure,
    part_worth_figure,
    term_label,
)
from components.design.market import simulator
from components.document import Block, Notice, Plot, Table, Text
from components.numerals import number
from core.design.conjoint.market import importances, willingness_to_pay
from core.design.conjoint.result import ConjointResult, Estimate, LinkFit
from core.design.links import LINKS
from core.tables.phrases import quoted


def _digits(estimates: Estimates) -> int:
    """As many decimals as give every standard error two digits."""
    errors = [e.standard_error for own in estimates.values() for e in own if e.standard_error > 0]
    return min(max(3, 1 - floor(log10(min(errors, default=1)))), 16)


def estimates_table(
    key: str, title: str, heading: Mapping[str, Sequence[str]], estimates: Estimates, caption: str
) -> Table:
    columns: dict[str, Sequence[str] | list[float]] = {**heading}
    for link, own in estimates.items():
        name = LINKS[link].name if link else ""
        columns[name or "Estimate"] = [estimate.value for estimate in own]
        for suffix, field in (("SE", "standard_error"), ("2.5%", "low"), ("97.5%", "high")):
            columns[f"{name} {suffix}".strip()] = [getattr(estimate, field) for estimate in own]
    return Table(key, title, pd.DataFrame(columns), caption, _digits(estimates), headline=True)


def by_link(result: ConjointResult, field: str) -> Estimates:
    if result.choices:
        return {None: getattr(result.choices, field)}
    return {link: getattr(fitted, field) for link, fitted in result.fits.items()}


def _importances(result: ConjointResult) -> list[tuple[str, Estimate]]:
    assert result.best.population
    found = importances(result.best.population, result.attributes)
    pairs = zip((attribute.name for attribute in result.attributes), found, strict=True)
    return sorted(pairs, key=lambda pair: -pair[1].value)


def _differences(result: ConjointResult) -> str:
    best = result.best
    if best.individuals is None:
        if result.differences:
            return "Respondents do not measurably differ, so they are fitted as one."
        return "All respondents are fitted as one."
    if not isinstance(best, LinkFit):
        return "Respondents differ, so each has part-worths of their own."
    if best.spreads:
        return "Respondents differ, so each has their own part-worths and use of the scale."
    return (
        "Respondents differ in their use of the scale. They are fitted with the same part-worths, "
        "since the study has too many for each to have their own."
    )


def tastes_verdict(result: ConjointResult) -> str:
    (name, first), *others = _importances(result)
    if not others:
        return _differences(result)
    rival, second = others[0]
    if first.low > second.high:
        matters = (
            f"{quoted(name)} matters most to the choice ({first.value:.0%} of the importance, 95% "
            f"interval {first.low:.0%} to {first.high:.0%})."
        )
    else:
        matters = (
            f"{quoted(name)} and {quoted(rival)} lead in importance to the choice, with "
            f"{first.value:.0%} (95% interval {first.low:.0%} to {first.high:.0%}) and "
            f"{second.value:.0%} ({second.low:.0%} to {second.high:.0%})."
        )
    return f"{matters} {_differences(result)}"


def _under(result: ConjointResult) -> str:
    return f" Under the {result.comparison.leader} link." if result.comparison else ""


def market_blocks(result: ConjointResult) -> Iterator[Block]:
    yield simulator(result)
    names, found = zip(*_importances(result), strict=True)
    caption = (
        "How far an attribute's best level lies above its worst, as a share of all such ranges, "
        f"averaged over respondents. It depends on the levels that were shown.{_under(result)}"
    )
    labels = [(name,) for name in names]
    figure = partial(interval_figure, labels, {None: found}, "Importance", shares=True)
    yield Plot("Importance of the attributes", figure, caption, half=True)
    worth, lacking = _worth(result)
    terms, title = [result.terms[term] for term in worth], "Willingness to pay"
    meaning = (
        "The rise in price that cancels a mean part-worth: for a level against its attribute's "
        f"first, and for a numeric attribute per unit.{_under(result)}"
    )
    estimates: Estimates = {None: list(worth.values())}
    if worth:
        figure = partial(interval_figure, [*map(term_label, terms)], estimates, "Worth in price")
        yield Plot(title, figure, meaning, half=True)
    yield estimates_table("importance", "Importance", {"Attribute": names}, {None: found}, caption)
    if worth:
        heading = {
            "Term": [t.name for t in terms],
            "Against": [t.baseline or "per unit" for t in terms],
        }
        yield estimates_table("willingness-to-pay", title, heading, estimates, meaning)
    elif lacking:
        yield Notice(lacking, "info")


def _worth(result: ConjointResult) -> tuple[dict[int, Estimate], str]:
    """Willingness to pay by term, and why there is none if that is so."""
    if result.price is None:
        return {}, (
            "No attribute is known to be a price. For demand and willingness to pay, open the "
            "table and say which one is."
        )
    if result.price_term is None:
        return {}, "Willingness to pay needs a numeric price, and this one was fitted by levels."
    assert result.best.population
    return willingness_to_pay(result.best.population, result.price_term), (
        "Higher prices do not clearly put these respondents off, so their answers set no bound on "
        "what they would pay."
    ) * (len(result.terms) > 1)


def respondent_blocks(result: ConjointResult) -> Iterator[Block]:
    best, test = result.best, result.differences
    assert test and best.individuals is not None
    yield Text(
        f"Letting respondents differ raises the log-likelihood by {number(test.lead, ',.0f')}, "
        f"where chance would explain up to {test.needed:.0f}.",
        lead=True,
    )
    if best.spreads:
        spreads = by_link(result, "spreads")
        caption = "Two thirds of the respondents lie within one SD of the mean part-worth."
        figure = partial(part_worth_figure, result, spreads, "SD over respondents")
        yield Plot("How far part-worths differ", figure, f"{caption} Bars are 95% intervals.")
        heading = {"Term": [term.name for term in result.terms]}
        yield estimates_table("part-worth-sds", "SDs of the part-worths", heading, spreads, caption)
    if result.fits:
        yield estimates_table(
            "scale-use",
            "SD of scale use",
            {"For": ["The average product", "All attributes at zero"]},
            {k: [e for e in (f.readiness, f.scale_use) if e] for k, f in result.fits.items()},
            "How far respondents differ in their rating of one product, on the scale of the cuts. "
            "It depends on the product where their part-worths differ too.",
        )
    names = [*(term.name for term in result.terms), *["Scale use"] * bool(result.fits)]
    own = pd.DataFrame(best.individuals[:, : len(names)], columns=names)
    own.insert(0, "Respondent ID", result.respondent_ids or own.index + 1, allow_duplicates=True)
    yield Table(
        "respondents",
        "Each respondent's part-worths",
        own,
        "Posterior means. They lean towards the population's, so they spread less than its SDs "
        f"say. Scale use is added to attractiveness before the cuts.{_under(result)}",
        _digits({None: best.part_worths}),
        personal=True,
    )
