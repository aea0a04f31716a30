"""A link-identification study as it is read."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Any

import pandas as pd

from components.design.link_study_form import form_path
from components.design.style import SOURCE, link_marker
from components.document import Block, Document, Links, Notice, Plot, Section, Table, Text
from components.numerals import number
from components.plot_parts import interval_dots, row_axis, titled
from components.theme import GRID
from core.design.link_study.result import Cell, Chance, LinkStudyResult
from core.design.links import LINKS
from core.design.simulate import ALTERNATIVES, EQUAL_ATTRACTIVENESS, PART_WORTHS
from core.tables.phrases import listed

Criterion = Callable[[Cell], Chance]
_CRITERIA: dict[str, Criterion] = {
    "Evidence": attrgetter("by_evidence"),
    "Hold-out": attrgetter("by_hold_out"),
}


def document(result: LinkStudyResult) -> Document:
    request = result.request
    sections = [Section("chances", "Picking the true link", partial(_chances, result))]
    if request.equal_attractiveness and not request.respondents_differ:
        sections.append(Section("equal", "Equal attractiveness", partial(_equal, result)))
    fits = sum(cell.by_evidence.trials for cell in result.cells) * len(LINKS)
    return Document(
        verdict=verdict(result),
        sections=sections,
        methods=_methods(result),
        citations=[SOURCE],
        facts={
            "Designs": str(len(request.designs)),
            "Replications": f"{request.replications:,}",
            "Fits": f"{fits:,}",
        },
        warnings=result.warnings,
    )


def _cells(result: LinkStudyResult, *, equal: bool) -> list[Cell]:
    return [cell for cell in result.cells if (cell.price_spread is None) == equal]


def _range(cells: Sequence[Cell], criterion: Criterion) -> str:
    estimates = [criterion(cell).estimate for cell in cells]
    low, high = f"{min(estimates):.0%}", f"{max(estimates):.0%}"
    return low if low == high else f"{low} to {high}"


def _pooled(cells: Sequence[Cell], criterion: Criterion) -> Chance:
    chances = [*map(criterion, cells)]
    return Chance(hits=sum(c.hits for c in chances), trials=sum(c.trials for c in chances))


def _stated(chance: Chance) -> str:
    low, high = chance.interval
    return f"{chance.estimate:.0%} (95% interval {low:.0%} to {high:.0%})"


def _by_truth(cells: Sequence[Cell], criterion: Criterion) -> str:
    chances = {link: _pooled([c for c in cells if c.truth == link], criterion) for link in LINKS}
    return " and ".join(f"{c.estimate:.0%} of the {link} studies" for link, c in chances.items())


def verdict(result: LinkStudyResult) -> str:
    sentences = []
    evidence, hold_out = _CRITERIA.values()
    if varied := _cells(result, equal=False):
        weakest = min(map(evidence, varied), key=attrgetter("estimate"))
        sentences.append(
            f"Where attractiveness varies between tasks, evidence picks the true link in "
            f"{_range(varied, evidence)} of the simulated studies (in the weakest cell at least "
            f"{weakest.interval[0]:.0%}, allowing for Monte Carlo error) and the hold-out in "
            f"{_range(varied, hold_out)}."
        )
    differ = result.request.respondents_differ
    if equal := _cells(result, equal=True):
        sentences.append(
            f"Where every task is equally attractive{' on average' * differ}, evidence is right in "
            f"{_by_truth(equal, evidence)}"
            + ("." if differ else ": that design cannot tell the links apart.")
        )
    if differ:
        sentences.append(
            "These respondents differ. Fitted as one, they would give the true link in "
            f"{_by_truth(result.cells, attrgetter('by_pooled_evidence'))}."
        )
    return " ".join(sentences)


def _design(cell: Cell) -> str:
    return "Equal μ" if cell.price_spread is None else f"σ = {cell.price_spread:g}"


def chance_figure(result: LinkStudyResult, criterion: str = "Evidence") -> dict[str, Any]:
    """A row for each design and number of tasks, with each truth's chance and its interval."""
    data = []
    for position, link in enumerate(LINKS):
        cells = [cell for cell in result.cells if cell.truth == link]
        chances = [*map(_CRITERIA[criterion], cells)]
        data.append(
            interval_dots(
                [(chance.estimate, *chance.interval) for chance in chances],
                [row + 0.36 * (position - 0.5) for row in range(len(cells))],
                {**link_marker(link), "size": 8},
                name=f"Truth is {link}",
                text=[*map(_stated, chances)],
                hovertemplate="%{text}",
            )
        )
    per_design = len(set(result.request.tasks))
    layout = {
        "height": max(240, 110 + 30 * len(cells)),
        "xaxis": titled("Chance of picking the true link", tickformat=".0%", range=[-0.03, 1.03])
        | {"dtick": 0.25},
        "yaxis": row_axis(
            [f"{_design(cell)}, {cell.tasks:,} tasks" for cell in cells], showgrid=False
        ),
        "shapes": [
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GRID}}
            | {"y0": row - 0.5, "y1": row - 0.5}
            for row in range(per_design, len(cells), per_design)
        ],
    }
    return {"data": data, "layout": layout}


def _identity(cell: Cell) -> dict[str, Any]:
    return {"Design": _design(cell), "Tasks": cell.tasks, "Truth": LINKS[cell.truth].name}


def _chances(result: LinkStudyResult) -> Iterator[Block]:
    captions = {
        "Evidence": "The link with the higher Laplace evidence is picked.",
        "Hold-out": "The link that better predicts a held-out fifth of the study is picked.",
    }
    for name, caption in captions.items():
        yield Plot(
            f"By {name.lower()}",
            partial(chance_figure, result, name),
            f"{caption} Bars are 95% Monte Carlo intervals. A coin would score 50%.",
            half=True,
        )
    rows = []
    for cell in result.cells:
        row = {**_identity(cell), "SD of μ": cell.attractiveness_sd}
        for name, criterion in _CRITERIA.items():
            chance = criterion(cell)
            low, high = chance.interval
            row |= {name: chance.estimate, f"{name} 2.5%": low, f"{name} 97.5%": high}
        if cell.by_pooled_evidence:
            row["Evidence, fitted as one"] = cell.by_pooled_evidence.estimate
        rows.append(row | {"Evidence margin": cell.evidence_margin})
    yield Table(
        "chances",
        "Chance of picking the true link",
        pd.DataFrame(rows),
        "σ is the SD of a shift added to all prices of a task. The margin is the true link's mean "
        "lead in log evidence.",
        digits=2,
        headline=True,
    )
    yield Links("Next", {"Change the settings": form_path(result.request)})


def _equal(result: LinkStudyResult) -> Iterator[Block]:
    cells = _cells(result, equal=True)
    evidence, hold_out = _CRITERIA.values()
    yield Text(
        f"With μ = {EQUAL_ATTRACTIVENESS} in every task, evidence is right in "
        f"{_by_truth(cells, evidence)}. The hold-out is right in {_by_truth(cells, hold_out)}.",
        lead=True,
    )
    yield Text(
        "A link says how the ratings shift when a task gets more attractive. If no task is more "
        "attractive than another, there is no shift to see: the ratings have one set of shares, "
        "and each link has exactly enough cuts to reproduce them. Both fit equally well, so the "
        "hold-out is a coin toss. The evidence still differs a little, through the volume of "
        "parameters that fit, and that favours the same link whatever the truth. More tasks do "
        "not help, because the margin does not grow with them."
    )
    yield Notice(
        "Balancing the tasks for utility can cost you the link. The part-worths remain estimable, "
        "since they come from the choices.",
        "info",
    )
    rows = [
        _identity(cell)
        | {"Evidence margin": cell.evidence_margin, "RMSE of part-worths": cell.part_worth_rmse}
        for cell in cells
    ]
    caption = "The error of the part-worths shrinks with more tasks. The margin stays where it is."
    yield Table("equal-attractiveness", "What more tasks change", pd.DataFrame(rows), caption)


def _methods(result: LinkStudyResult) -> str:
    request = result.request
    part_worths = (
        f"{name} {number(value)}"
        for name, value in zip(PART_WORTHS, request.part_worths, strict=True)
    )
    cuts = (f"{', '.join(map(number, own))} ({link})" for link, own in request.true_cuts.items())
    differences = request.respondents_differ * (
        f" Each respondent answered {request.tasks_each} tasks, with normal and independent "
        f"part-worths (SD {request.part_worth_sd:g}) and use of the scale (SD "
        f"{request.scale_use_sd:g}). The fits allowed for such differences, and whole respondents "
        "were held out."
    )
    return (
        f"Each task had {ALTERNATIVES} alternatives with two three-level attributes drawn "
        "uniformly and a price from U(0.5, 2.5), to which one normal shift with SD σ was added per "
        f"task. The true part-worths were {listed(part_worths)}, and the true cuts "
        f"{' and '.join(cuts)}. In each of {request.replications:,} replications, choices and "
        "ratings were simulated under each link, a fifth of the tasks was held out, and both links "
        "were fitted to the rest by maximum likelihood. One link was picked by Laplace evidence "
        "under N(0, 100) priors and one by held-out log-likelihood. Intervals are Wilson's."
        f"{differences}"
    )
