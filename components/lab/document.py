"""A simulation study as it is read."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

from components.document import (
    Block,
    Choice,
    Controls,
    Document,
    Links,
    Notice,
    Plot,
    Section,
    Table,
    Text,
)
from components.lab import figures, frames, wording
from components.slider.wording import parameter_name
from core.slider.lab.monte_carlo import Average
from core.slider.lab.request import LabRequest
from core.slider.lab.result import DIFFICULTY, TRAIT, Findings, LabResult, Performance

_BARS = "Bars are 95% Monte Carlo intervals."
_ENDS = "Low and high are the ends of the 95% Monte Carlo interval."
_ONE_REPLICATION = (
    "One replication gives no Monte Carlo intervals, so small differences may be chance. Ten or "
    "more tell a lead from a tie."
)


def document(result: LabResult) -> Document:
    request = result.request
    chapters = {
        "comparison": ("Which model wins", _comparison),
        "recovery": ("Recovery", _recovery),
        **({"costs": ("Piles and heaps", _costs)} if result.distorted else {}),
        "conditions": ("Conditions", _conditions),
    }
    return Document(
        verdict=wording.verdict(result),
        sections=[
            Section(key, title, partial(own, result)) for key, (title, own) in chapters.items()
        ],
        methods=wording.methods(request),
        citations=wording.citations(request),
        facts={
            "Conditions": str(len(result.findings)),
            "Replications": f"{request.replications:,}",
            "Protocol": request.protocol,
            "Scored": wording.score_name(request),
            "Failed fits": f"{result.failed_fits:,} of {request.fits:,}",
        },
        warnings=[*result.warnings, *([_ONE_REPLICATION] if request.replications == 1 else [])],
    )


def _by_condition(
    result: LabResult, blocks: Callable[[Findings, int], Iterator[Block]]
) -> Iterator[Block]:
    numbered = {str(number): one for number, one in enumerate(result.findings, 1)}
    if len(numbered) == 1:
        yield from blocks(result.findings[0], 1)
        return
    yield Choice(
        "condition",
        "Condition",
        {key: f"{key}. {one.condition.label}" for key, one in numbered.items()},
        lambda key: blocks(numbered[key], int(key)),
        report_all=len(numbered) <= 4,
    )


def _comparison(result: LabResult) -> Iterator[Block]:
    def detail(findings: Findings, number: int) -> Iterator[Block]:
        if len(result.findings) > 1:
            yield Text(wording.comparison(findings), lead=True)
        if not findings.reference:
            return
        dots = partial(figures.model_dots, findings)
        yield Plot(
            f"Log-probability against {wording.name(findings.reference)}",
            partial(dots, attrgetter("lead"), "Nats per answer", 0),
            f"Differences on the same hidden answers. Higher is better. {_BARS}",
            half=True,
        )
        yield Plot(
            "RMSE of the predicted answer",
            partial(dots, attrgetter("rmse"), "On the 0 to 1 scale"),
            "Lower is better. It judges the predicted mean alone, and not the spread around it.",
            half=True,
        )

    if len(result.findings) > 1:
        yield Plot(
            "Every model fitted to every condition",
            partial(figures.cross_fit, result.findings),
            f"The framed cell holds the true model's held-out log-probability "
            f"{wording.score_name(result.request)}. The others hold their difference from it, ± "
            "the 95% Monte Carlo margin: orange is worse, blue is better, and a tie has no colour.",
            min_width=figures.cross_fit_width(result.findings),
        )
    yield from _by_condition(result, detail)
    yield Table(
        "by-generator",
        "Held-out scores by generator",
        frames.scores_by_generator(result),
        f"Averaged over the sizes of the clean tables. {_ENDS}",
        headline=True,
    )
    yield Table(
        "scores",
        "Held-out scores in every condition",
        frames.scores(result),
        "Lead is the log-probability less the true model's, or less the best one's where the true "
        f"one has no score. Wins is the share of tables on which a model scores highest. {_ENDS}",
    )


def _recovered(parameter: str, measure: str) -> Callable[[Performance], Average]:
    return lambda model: getattr(model.recovery[parameter], measure)


def _recovery_detail(findings: Findings, number: int) -> Iterator[Block]:
    generator = wording.name(findings.condition.generator)
    if findings.true:
        yield Table(
            f"true-model-{number}",
            f"What {generator} recovers in condition {number}",
            frames.true_recovery(findings),
            "Brackets hold 95% Monte Carlo intervals. Coverage is the share of 95% intervals that "
            "hold the truth. A parameter that is the same for all items has no correlation.",
            headline=number == 1,
        )
    else:
        yield Notice(
            f"{generator} generated these tables but has no fit to them, so its own parameters "
            "cannot be checked.",
            "info",
        )
    for parameter, title in ((DIFFICULTY, "difficulties"), (TRAIT, "person scores")):
        yield Plot(
            f"Each model's {title}",
            partial(
                figures.model_dots,
                findings,
                _recovered(parameter, "correlation"),
                "Correlation with the truth",
            ),
            _BARS,
            half=True,
        )
    for parameter in findings.pairs:
        yield Plot(
            f"True and estimated {parameter_name(parameter)}",
            partial(figures.truth_and_estimates, findings, parameter),
            "A point per item, from the first replications. On the line the two are equal.",
            half=True,
        )


def _recovery(result: LabResult) -> Iterator[Block]:
    if recovered := wording.recovery(result.clean):
        yield Text(f"On clean answers, the true model's {recovered}.", lead=True)
    if sum(bool(one.true) for one in result.findings) > 1:
        dots = partial(figures.true_model_dots, result.findings)
        yield Plot(
            "The true model's difficulties",
            partial(dots, _recovered(DIFFICULTY, "correlation"), "Correlation with the truth"),
            _BARS,
            half=True,
        )
        yield Plot(
            "How often their 95% intervals hold the truth",
            partial(dots, _recovered(DIFFICULTY, "coverage"), "Coverage", 0.95, ".1%"),
            "Unbiased estimates with honest standard errors lie on the dotted line.",
            half=True,
        )
    yield from _by_condition(result, _recovery_detail)
    yield Table(
        "recovery",
        "Recovery by every model in every condition",
        frames.recovery(result.findings),
        "Each model has its own unit of difficulty, so only the true one has a bias, an RMSE and a "
        f"coverage for it. {_ENDS}",
    )


def _costs(result: LabResult) -> Iterator[Block]:
    sentences = wording.costs(result)
    yield from (Text(sentence, lead=len(sentences) <= 3) for sentence in sentences)
    dots = partial(figures.cost_dots, result.distorted)
    yield Plot(
        "Cost to prediction",
        partial(dots, "log_prob", "Nats lost per answer"),
        "Against the same tables left clean. Below zero, the distorted answers are easier to "
        f"predict, as they can be when many share a few values. {_BARS}",
        half=True,
    )
    yield Plot(
        "Cost to measurement",
        partial(dots, "trait_correlation", "Correlation lost"),
        "The fall in the correlation of the person scores with the true trait.",
        half=True,
    )
    yield Table(
        "costs",
        "The cost of inflation and heaping",
        frames.costs(result),
        f"Share lost is the nats lost over the size of the clean log-probability. {_ENDS}",
    )


def _downloads(request: LabRequest) -> Any:
    from components.lab.picker import table_card

    return table_card(request)


def _conditions(result: LabResult) -> Iterator[Block]:
    from components.lab.form import path_of

    yield Controls(partial(_downloads, result.request))
    yield Table(
        "conditions",
        "The conditions",
        frames.conditions(result),
        "Inflation is the share forced to each bound. A failed fit is left out of its model's "
        "averages. An improper one, with an estimate on a limit or no convergence, is kept.",
        digits=2,
    )
    yield Links("Next", {"Change the settings and run it again": path_of(result.request)})
