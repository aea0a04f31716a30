"""A dual-response fit as it is read."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import pandas as pd

from components.design import cuts, market
from components.design.conjoint_figures import (
    check_figure,
    interval_figure,
    part_worth_figure,
    shares_figure,
)
from components.design.conjoint_tastes import (
    by_link,
    estimates_table,
    market_blocks,
    respondent_blocks,
    tastes_verdict,
)
from components.design.style import SOURCE
from components.document import Block, Choice, Document, Links, Plot, Section, Table, Text
from components.numerals import number
from core.design.conjoint.result import Comparison, ConjointResult, LinkFit
from core.design.links import LINKS

_VUONG = (
    "Vuong (1989). Likelihood ratio tests for model selection and non-nested hypotheses. "
    "Econometrica, 57, 307–333."
)


def document(result: ConjointResult) -> Document:
    fewest, most = result.alternatives
    facts = {
        "Tasks": f"{result.tasks:,}",
        **({"Respondents": f"{result.respondents:,}"} if result.respondents else {}),
        "Alternatives": str(fewest) if fewest == most else f"{fewest} to {most}",
        **({"Scale points": str(len(result.codes))} if result.codes else {}),
    }
    first = "Part-worths and cuts" if result.codes else "Part-worths"
    verdict, sections = [], [Section("estimates", first, partial(_estimates, result))]
    # The first release kept too little of a fit to predict from it.
    if result.best.population:
        verdict.append(tastes_verdict(result))
        sections.append(Section(market.KEY, "Market", partial(market_blocks, result)))
    if _differ(result):
        sections.append(Section("respondents", "Respondents", partial(respondent_blocks, result)))
    if comparison := result.comparison:
        verdict += [_link_verdict(result, comparison), _scale_verdict(result, comparison)]
        sections.append(Section("link", "Which link?", partial(_links, result, comparison)))
        sections.append(Section("scale", "Your scale", partial(_scale, result)))
    else:
        verdict.append(
            "The study has no rating, so it gives shares of choice, but not of purchase, and no "
            "link, cuts or ω."
        )
    return Document(
        verdict=" ".join(verdict),
        sections=sections,
        methods=_methods(result),
        citations=[SOURCE, _VUONG] if comparison else [],
        facts=facts,
        warnings=result.warnings,
    )


def _differ(result: ConjointResult) -> bool:
    return result.best.individuals is not None


def _ranked(result: ConjointResult) -> list[LinkFit]:
    return sorted(result.fits.values(), key=lambda fitted: fitted is not result.best)


def _link_verdict(result: ConjointResult, comparison: Comparison) -> str:
    leader, other = _ranked(result)
    lead = (
        f"log-likelihood ahead by {comparison.lead:.1f}, SE {comparison.standard_error:.1f}; "
        f"log evidence by {number(leader.log_evidence - other.log_evidence, '.1f')}"
    )
    if comparison.decided:
        return f"The {leader.link} link fits better than the {other.link} ({lead})."
    if comparison.too_little_variation:
        spread = "between tasks" if _differ(result) else f"(SD {leader.attractiveness_sd:.2f})"
        return (
            f"Attractiveness varies too little {spread} for "
            f"{result.tasks:,} tasks to choose a link, so the two tie ({leader.link}'s {lead})."
        )
    return f"The two links tie ({leader.link}'s {lead})."


def _kept(fitted: LinkFit) -> str:
    own, best = fitted.omega, fitted.optimal_omega
    low, high = max(own.low / best, 0), min(own.high / best, 1)
    return f"{own.value / best:.1%} under {fitted.link} (95% interval {low:.1%} to {high:.1%})"


def _scale_verdict(result: ConjointResult, comparison: Comparison) -> str:
    shown = _ranked(result)[: 1 if comparison.decided else None]
    return (
        f"Of the information that the best {len(result.codes)}-point scale would give, yours "
        f"keeps {' or '.join(map(_kept, shown))}."
    )


def _errors(result: ConjointResult) -> str:
    if _differ(result):
        return (
            f"Standard errors allow for differences among the {result.respondents:,} respondents."
        )
    if result.respondents:
        return f"Standard errors are clustered by the {result.respondents:,} respondents."
    return "Standard errors treat the tasks as independent."


def _estimates(result: ConjointResult) -> Iterator[Block]:
    part_worths, title = by_link(result, "part_worths"), "Part-worths"
    if result.best.spreads:
        title = "Mean part-worths"
    between = [f"{low:g} | {high:g}" for low, high in pairwise(result.used_codes)]
    yield Plot(
        title,
        partial(part_worth_figure, result, part_worths, "Utility"),
        "Bars are 95% intervals. A level is set against its attribute's first level, and a "
        "numeric attribute counts per unit unless its label says otherwise.",
        half=bool(between),
    )
    if between:
        yield Plot(
            "Cuts",
            partial(interval_figure, [*zip(between)], by_link(result, "cuts"), "Latent value"),
            "Where one rating gives way to the next. Each link has its own latent scale.",
            half=True,
        )
    terms = {
        "Term": [term.name for term in result.terms],
        "Against": [term.baseline or "per unit" for term in result.terms],
    }
    caption = _errors(result)
    yield estimates_table("part-worths", title, terms, part_worths, caption)
    if between:
        yield estimates_table(
            "cuts", "Cuts", {"Between": between}, by_link(result, "cuts"), caption
        )


def _links(result: ConjointResult, comparison: Comparison) -> Iterator[Block]:
    chance = "over 99%" if comparison.chance > 0.99 else f"about {comparison.chance:.0%}"
    yield Text(
        f"A study of this size and design puts the true link ahead {chance} of the time.", lead=True
    )
    if comparison.too_little_variation:
        yield Text(
            "The links differ only in how the ratings shift as tasks get more attractive. Where "
            "tasks are nearly alike, either link's cuts can match the ratings, and the evidence "
            "leans to one link whatever the truth. To choose a link, make some tasks poor and "
            "others good throughout, for example by shifting all prices of a task together."
        )
    for link in result.fits:
        yield Plot(
            f"{LINKS[link].name}: fitted and observed ratings",
            partial(check_figure, result, link),
            "Tasks in groups of equal size. Dots are observed, and lines are fitted.",
            half=True,
        )
    rows = [
        {
            "Link": LINKS[link].name,
            "Log-likelihood": fitted.log_likelihood,
            "Log evidence": fitted.log_evidence,
            "Mean of μ": fitted.attractiveness_mean,
            "SD of μ": fitted.attractiveness_sd,
        }
        for link, fitted in result.fits.items()
    ]
    meanings = " ".join(f"Under {key}, {link.meaning}." for key, link in LINKS.items())
    caption = f"Higher is better. {meanings}"
    yield Table("evidence", "Evidence", pd.DataFrame(rows), caption, digits=2, headline=True)
    yield Links("Next", {"What must the design vary?": "/scale-design/links"})


def _scale(result: ConjointResult) -> Iterator[Block]:
    options = {str(fitted.link): LINKS[fitted.link].name for fitted in _ranked(result)}
    by_key = {str(link): fitted for link, fitted in result.fits.items()}
    yield Choice("link", "Link", options, lambda key: _scale_under(result, by_key[key]))
    rows = [
        {
            "Link": LINKS[link].name,
            "Mean ω": fitted.omega.value,
            "SE": fitted.omega.standard_error,
            "Optimal ω": fitted.optimal_omega,
            "Share of the optimum": fitted.omega.value / fitted.optimal_omega,
            "Continuous report": LINKS[link].ceiling,
            "Optimal cuts": ", ".join(map(number, fitted.optimal_cuts)),
        }
        for link, fitted in result.fits.items()
    ]
    caption = f"Averaged over the study's own tasks{' and respondents' * _differ(result)}."
    yield Table("information", "Information", pd.DataFrame(rows), caption, headline=True)


def _scale_under(result: ConjointResult, fitted: LinkFit) -> Iterator[Block]:
    gain, saving = fitted.optimal_omega / fitted.omega.value - 1, 1 - fitted.optimal_variance
    yield Text(
        f"Optimal cuts would raise mean ω from {fitted.omega.value:.3f} to "
        f"{fitted.optimal_omega:.3f}, by {gain:.0%}. The part-worths would then be as precise with "
        f"{f'about {saving:.0%} fewer' if saving >= 0.005 else 'about as many'} "
        f"{'respondents' if _differ(result) else 'tasks'}. That "
        "gain is the smaller one because the choices inform them too.",
        lead=True,
    )
    yield Plot(
        "Where the ratings fall",
        partial(shares_figure, result, fitted.link),
        "Cuts move with the wording of the labels. Reword them to draw the grey shares.",
    )
    view = {
        "link": fitted.link,
        "mean": round(fitted.attractiveness_mean, 1),
        "spread": round(fitted.attractiveness_sd, 1),
        "pilot": result.counts,
    }
    yield Links("Next", {"Move these cuts in the explorer": cuts.WIDGET.path(view)})


def _population(result: ConjointResult) -> str:
    population = result.best.population
    if not (population and _differ(result)):
        return "One set of part-worths holds for all respondents."
    own = ["part-worths"] * bool(result.best.spreads) + ["shift in the ratings"] * bool(result.fits)
    return (
        f"Each respondent has their own {' and '.join(own)}, from a normal population with "
        f"{population.pattern.loadings} parameters for its spread. These were integrated out by "
        "importance sampling around each respondent's Laplace approximation."
    )


def _methods(result: ConjointResult) -> str:
    tested = bool(result.differences) * (
        " Whether respondents differ was decided by a likelihood-ratio test at the 1% level."
    )
    predicted = bool(result.best.population) * (
        " Shares and importances are averages over the population, with intervals by the delta "
        "method on their log-odds. Willingness to pay has Fieller's interval."
    )
    shared = f"{_population(result)}{tested} {_errors(result)}{predicted}"
    if not result.fits:
        return (
            f"Choices from {result.tasks:,} tasks were fitted by maximum likelihood, as a "
            f"multinomial logit. {shared}"
        )
    return (
        f"Choices and {len(result.codes)}-point ratings from {result.tasks:,} tasks were fitted "
        "jointly by maximum likelihood. The choice is a multinomial logit. The rating is ordinal "
        "in the task's attractiveness, the log of its summed exponentiated utilities, under a "
        f"cloglog and under a logit link. {shared} The evidence is a Laplace approximation with "
        "N(0, 100) priors on the part-worths, the first cut and the log gaps between cuts. A link "
        "is preferred if its log-likelihood is ahead by more than 3 and by more than 1.96 "
        "standard errors (Vuong, 1989). The rating's Fisher information about attractiveness, ω, "
        "was averaged over the fitted tasks and compared with its maximum over all cuts."
    )
