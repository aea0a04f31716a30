"""Step 6: whether items work differently for groups of persons."""

from collections.abc import Iterator
from functools import partial

from components.document import Block, Bullets, Choice, Notice, Plot, Table, Text
from components.likert import tables
from components.likert.figures import items
from components.likert.sections import findings
from components.likert.sections.parts import WAITING, controls, decision, marked, question, shown
from core.likert.fit_record import Contrast, Fit
from core.likert.result import LikertResult
from core.likert.workflow.groups import read_shifts
from core.tables.phrases import counted

_PLOTS_IN_VIEW = 6


def _forests(fit: Fit, contrast: Contrast) -> Iterator[Plot]:
    name = findings.contrast_name(contrast)
    yield Plot(
        f"Item shifts by {name}",
        partial(items.dif_forest, fit, contrast),
        f"To the right, the {contrast.persons} persons of level {contrast.level} answer higher "
        f"than the {contrast.reference_persons} of {contrast.reference} at the same trait.",
        half=len(fit.dif) > 1 or bool(contrast.slope_ratios),
    )
    if contrast.slope_ratios:
        yield Plot(
            f"Item slopes by {name}",
            partial(items.slope_forest, fit, contrast),
            f"Below 1, the item follows its trait less closely in level {contrast.level}. At 0 it "
            "measures nothing there.",
            half=True,
        )


def _dif_evidence(fit: Fit) -> Iterator[Block]:
    each = 2 if fit.dif[0].slope_ratios else 1
    if each * len(fit.dif) <= _PLOTS_IN_VIEW:
        for contrast in fit.dif:
            yield from _forests(fit, contrast)
    else:
        options = {str(k): findings.contrast_name(own) for k, own in enumerate(fit.dif)}
        yield Choice(
            "contrast", "Contrast", options, lambda k: marked(fit, _forests(fit, fit.dif[int(k)]))
        )
    flagged = sum(int(own.shifted.sum() + own.tilted.sum()) for own in fit.dif)
    yield Text(
        f"Of the {each * len(fit.dif) * len(fit.items)} intervals, {flagged or 'none'} "
        f"{'shows' if flagged < 2 else 'show'} a difference between groups. The estimates are "
        "pooled, which guards against chance findings, and are measured from the typical item: a "
        "bias that most items share looks like a group difference. With small groups, finding none "
        "is weak evidence that there is none."
    )
    if len(fit.dimensions) > 1 and not fit.dif[0].differences:
        yield Text(
            "In this form a group has one difference for all dimensions. If the items of a "
            "dimension shift together, the groups differ on that trait, and the items need not be "
            "biased."
        )
    frame = tables.group_differences(fit)
    caption = "In SDs of the trait, with 95% intervals."
    yield Table("group-differences", "Group differences", frame, caption, 2, headline=True)


def dif(result: LikertResult) -> Iterator[Block]:
    fit = result.dif_fit
    yield from question(
        "Does any item work differently for groups of persons who have the same trait?",
        f"{findings.dif(fit)} {findings.group_differences(fit)}" if fit else "",
    )
    if fit:
        if left_out := fit.answered.without_covariate:
            persons = counted(left_out, "person")
            scored = " They are scored all the same." * (fit.persons.dimension_sds is not None)
            yield Notice(
                f"This fit leaves out {persons} with a missing or rare level.{scored}", "info"
            )
        yield from shown(fit, _dif_evidence(fit))
    elif result.taken.dif != ():
        yield WAITING
    else:
        yield Text("No covariate was tested.", lead=True)
    yield from decision(result, "dif")
    if fit and any(read_shifts(fit, contrast)[0] for contrast in fit.dif):
        yield Text(
            "An item with DIF makes scores unfair between these groups. Read its wording. If the "
            "shift has nothing to do with the trait, reword the item or drop it."
        )
        yield controls("panel", result, "drop")
    if barred := [f"{own.name}: {own.obstacle}" for own in result.covariates if own.obstacle]:
        yield Bullets("Covariates that cannot be tested", barred)
    if fit:
        yield from marked(
            fit, [Table("dif", "DIF of each item", tables.item_shifts(fit), digits=2)]
        )
