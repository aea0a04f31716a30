"""The projector's sentences. Each says what this many students can show, and no more."""

from collections.abc import Iterable

import numpy as np

from components.measurement.wording import joined, use
from components.numerals import number
from core.classroom.activity import LEAST_QUESTIONS, POINTS, SLIDER_STEPS, Activity, Form
from core.classroom.evidence import ROUND_BY_CHANCE, halves_differ, rounding
from core.classroom.request import LEAST_STUDENTS, counting
from core.classroom.result import ClassResult, FittedItem, Scale
from core.classroom.sheet import Sheet
from core.numerics.arrays import Floats
from core.numerics.estimates import Interval
from core.slider.result import CURVE_THETA
from core.tables.phrases import counted

NO_ANSWERS = "Nobody has answered yet."
_SLIGHT_HEAPING = 0.05


def _within(estimate: Interval, style: str = ".2f") -> str:
    value, low, high = (number(x, style) for x in (estimate.value, estimate.low, estimate.high))
    return f"{value} (95% interval {low} to {high})"


def _numbers(items: Iterable[FittedItem]) -> str:
    places = [str(item.question + 1) for item in items]
    return f"number{'s' * (len(places) > 1)} {joined(places)}"


def _answering(answers: Floats) -> int:
    return int(np.isfinite(answers).any(axis=1).sum())


def answers(sheet: Sheet) -> str:
    given = sheet.answers[np.isfinite(sheet.answers)]
    if sheet.activity.format == "halves":
        sliders, points = sheet.of("slider"), sheet.of("likert")
        values = np.unique(sliders[np.isfinite(sliders)]).size
        return (
            f"{counted(_answering(points), 'student')} had five points. {_answering(sliders):,} "
            f"had a slider, and used {values} of its {SLIDER_STEPS + 1} positions."
        )
    opening = (
        f"{counted(_answering(sheet.answers), 'student')} gave {counted(given.size, 'answer')}"
    )
    if sheet.activity.format == "likert":
        agree, disagree = np.mean(given > 3), np.mean(given < 3)
        return f"{opening}: {agree:.0%} agree and {disagree:.0%} disagree."
    low, high = np.sum(given == 0), np.sum(given == SLIDER_STEPS)
    if not low + high:
        return f"{opening}, and none lies on an end of the slider."
    return (
        f"{opening}. {(low + high) / given.size:.0%} lie exactly on an end of the slider: "
        f"{low:,} at 0 and {high:,} at {SLIDER_STEPS}."
    )


def heaps(sheet: Sheet) -> str:
    if not (found := rounding(sheet.answers)):
        return "There are too few answers between the ends to tell whether we round."
    if found.share.low > ROUND_BY_CHANCE:
        verdict = "We heap on round numbers."
    elif found.share.high < ROUND_BY_CHANCE + _SLIGHT_HEAPING:
        verdict = "We hardly heap on round numbers, if at all."
    else:
        verdict = f"{found.students:,} students cannot tell us whether we heap."
    return (
        f"{verdict} Of the answers between the ends, {_within(found.share, '.0%')} are multiples "
        f"of 5, where chance would give {ROUND_BY_CHANCE:.0%}."
    )


def too_few(sheet: Sheet) -> str:
    """Why there can be no fit yet, or nothing if there can."""
    forms: tuple[Form, ...] = sheet.activity.forms
    counts = [int(counting(sheet.of(form)).sum()) for form in forms]
    if min(counts) >= LEAST_STUDENTS:
        return ""
    where = " in each half" * (len(forms) > 1)
    return (
        f"Too few answers to fit: that takes {LEAST_STUDENTS} students{where} who have answered "
        f"at least half the questions, and we have {joined(map(str, counts))}. "
        "Here are the answers."
    )


ALIKE = (
    f"There is nothing to fit: fewer than {LEAST_QUESTIONS} questions have answers that differ. "
    "Here are the answers."
)


def no_trait(scale: Scale) -> str:
    return (
        f"These answers agree with each other too little to show a common trait. Either there is "
        f"none, or {scale.students:,} students are too few to find it. Here are the answers."
    )


def models(scale: Scale, way: str) -> str:
    if not scale.overlays:
        return "No model could be fitted to these answers."
    if scale.overlays[0].model == "grm":
        return "The dots are what the graded response model expects of this class."
    if not scale.tied:
        few = f"{scale.students} students are too few to say which model is best"
        return f"The lines are what each model expects of this class. {few}."
    tied = scale.tied[way]
    rest = [overlay.label for overlay in scale.overlays if overlay.label not in tied]
    task = (
        "at predicting the exact value of a hidden answer"
        if way == "native"
        else "at predicting roughly where a hidden answer lies"
    )
    if not rest:
        return f"With {scale.students:,} students, we cannot tell the models apart {task}."
    if len(tied) == 1:
        return f"{tied[0]} is best {task}, ahead of {joined(rest)} by more than chance."
    return f"{joined(tied)} tie {task}, ahead of {joined(rest)}."


def curves(scale: Scale) -> str:
    def rise(item: FittedItem) -> float:
        below, above = np.interp([-1, 1], CURVE_THETA, item.expected)
        return abs(above - below)

    flat, *_, steep = sorted(scale.items, key=rise)
    style = ".0f" if steep.expected.max() > POINTS + 1 else ".1f"
    return (
        f"From 1 SD below the mean of the trait to 1 SD above, the expected answer moves by "
        f"{rise(steep):{style}} points for {_numbers([steep])}, the steepest, and by "
        f"{rise(flat):{style}} for {_numbers([flat])}, the flattest. Small differences may "
        "be chance."
    )


def items(scale: Scale) -> str:
    bad = [item for item in scale.items if item.standing == "bad"]
    weakest = min(scale.items, key=lambda item: item.item_rest.value)
    rest = f"correlates {_within(weakest.item_rest)} with the sum of the others"
    if len(bad) > 1:
        return f"{_numbers(bad).capitalize()} do not belong. The weakest of them {rest}."
    if bad:
        own = f"correlates {_within(bad[0].item_rest)} with the sum of the others"
        return f"{_numbers(bad).capitalize()} does not belong: it {own}."
    if all(item.standing == "good" for item in scale.items):
        return f"Every item belongs. Even the weakest, {_numbers([weakest])}, {rest}."
    return (
        f"{scale.students:,} students cannot tell us whether there is a bad item. The weakest is "
        f"{_numbers([weakest])}, which {rest}."
    )


def reliability(scale: Scale) -> str:
    found = scale.reliability
    text = f"Our scores have a reliability of {_within(found)}: {use(found.value)}."
    if use(found.low) != use(found.value):
        lower = use(found.low).replace("enough", "only enough")
        text += f" With {scale.students:,} students, it could also be {lower}."
    bad = [item for item in scale.items if item.standing == "bad"]
    if len(bad) == 1:
        text += (
            f" The plain sum has an alpha of {number(scale.alpha.value)}, and of "
            f"{number(bad[0].alpha_without)} without {_numbers(bad)}."
        )
    return text


def loss(result: ClassResult, kept: Interval) -> str:
    slider, points = result.scales["slider"], result.scales["likert"]
    alphas = (
        f"alpha is {number(slider.alpha.value)} in the slider half and "
        f"{number(points.alpha.value)} in the five-point half"
    )
    between = (
        "a larger difference than chance usually gives"
        if halves_differ(slider, points)
        else f"which could be chance in halves of {slider.students:,} and {points.students:,}"
    )
    return (
        f"Cut into fifths, the slider answers keep {_within(kept, '.0%')} of their information, so "
        f"ten sliders are worth about {10 / kept.value:.0f} five-point items. "
        f"{alphas.capitalize()}, {between}."
    )


def fitted_to(result: ClassResult, activity: Activity) -> str:
    """Whose answers the fit rests on, and what it did to the items."""
    scales = result.scales.values()
    text = f"Fitted to {counted(sum(scale.students for scale in scales), 'student')}."
    if turned := [item for scale in scales for item in scale.items if item.turned]:
        text += f" Counted in reverse, for leaning against the others: {_numbers(turned)}."
    used = set.intersection(*({item.question for item in scale.items} for scale in scales))
    if idle := [str(place + 1) for place in range(len(activity.question)) if place not in used]:
        text += f" Left out for too few answers, or none that differ: {joined(idle)}."
    return text
