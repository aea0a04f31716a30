"""The summary: a line for each question, in words that need no statistics."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from components.check import retest
from components.document import Finding, Tone
from components.measurement import fairness, persons, wording
from components.measurement.wording import called, joined, named
from components.numerals import number
from core.instrument.result import CheckedItem, CheckResult, Criterion, Doubt, Scale
from core.measurement.diagnostics.results import LEAST_GROUP, LEAST_PERSONS
from core.measurement.precision import GROUPS
from core.numerics.estimates import Z_95
from core.tables.phrases import counted

DOUBTS: dict[Doubt, str] = {
    "against": "runs against its trait",
    "weak": "says little about its trait",
    "misplaced": "fits another trait better",
    "misfit": "does not follow the model",
    "floor": "piles up at the bottom",
    "ceiling": "piles up at the top",
    "skipped": "is often skipped",
    "overlap": "overlaps with another item",
    "dif": "works differently in some group",
}
FIT_INDICES = ("cfi", "tli", "rmsea", "srmr")

_OF_SEVERAL: dict[Doubt, str] = {
    "against": "run against their trait",
    "weak": "say little about their trait",
    "misplaced": "fit another trait better",
    "misfit": "do not follow the model",
    "floor": "pile up at the bottom",
    "ceiling": "pile up at the top",
    "skipped": "are often skipped",
}
"""The doubts that have no line of their own."""
_MOST_INTRODUCED = 6
_MUCH = 0.1
_FAR = 1.5
"""In SDs: where the low and the high scorers are."""
_NO_TRAIT = "Not assessed, for want of a common trait."

Line = tuple[str, Tone]


def groups(result: CheckResult) -> list[fairness.Groups]:
    items, traits = [own.item for own in result.items], [own.name for own in result.traits]
    return [fairness.Groups(name, dif, items, traits) for name, dif in result.dif.items()]


def undecided(result: CheckResult) -> list[Scale]:
    """The traits of which neither the table nor the user has said which end is high."""
    return [
        scale
        for scale in result.traits
        if scale.name in result.structure.undecided
        and scale.name not in (*result.turned, *result.structure.mixed)
        and scale.key not in result.request.confirmed
    ]


def answering(result: CheckResult) -> int:
    """The persons with any answer, also those who were left out as careless."""
    left_out = result.request.without_flagged and result.person_fit
    return result.respondents + (int(left_out.flagged.sum()) if left_out else 0)


def fit_criteria(result: CheckResult) -> list[Criterion]:
    return [own for own in result.criteria if own.key in FIT_INDICES]


def _span(values: Sequence[float], style: str = ".2f", sign: str = "") -> str:
    low, high = (sign + number(pick(values), style) for pick in (min, max))
    return low if low == high else f"{low} to {high}"


def dimensions(result: CheckResult) -> Line:
    structure, met = result.structure, [own.met for own in fit_criteria(result)]
    if not result.traits:
        return "The items agree no more than unrelated ones would.", "warning"
    said, several = [wording.source(structure)], len(result.traits) > 1
    if structure.source == "answers" and 1 < len(result.traits) <= _MOST_INTRODUCED:
        leaders = (
            f"{wording.worded(wording.telling(own, structure)[0])} ({own.name})"
            for own in result.traits
        )
        said.append(f"Their clearest items are {joined(leaders)}.")
    if structure.mixed:
        said.append(f"Several traits are mixed in {named(structure.mixed, 3)}.")
    said += [f"{a.first} and {a.second} are hard to tell apart." for a in structure.alike[:2]]
    if met:
        how = "well" if all(met) else "well by some measures only" if any(met) else "only roughly"
        said.append(
            f"{'The traits describe' if several else 'The trait describes'} the answers {how}."
        )
    if result.general:
        total = "justified too" if result.general.offered else "not justified"
        said.append(f"A total over all is {total}.")
    doubtful = structure.mixed or structure.alike or structure.no_trait or (met and not any(met))
    return " ".join(said), "warning" if doubtful else "good" if all(met) else "info"


def direction(result: CheckResult) -> Line:
    mirrored = [item.name for own in result.traits for item in own.items if item.reversed]
    said = [f"Scored in reverse: {named(mirrored, 8)}." if mirrored else "No item is reversed."]
    if len(result.traits) == 1:
        meaning = wording.high_means(result.traits[0], result.structure)
        said.append(f"A high score means {meaning}.")
    if guessed := [scale.name for scale in undecided(result)]:
        which = f" of {named(guessed, 4)}" * (len(result.traits) > 1)
        said.append(f"Which end{which} is high is only a guess.")
    return " ".join(said), "warning" if guessed else "info" if mirrored else "good"


def doubtful(result: CheckResult) -> list[CheckedItem]:
    return [own for own in result.items if own.doubts]


def items(result: CheckResult, most: int = 4) -> Line:
    said = []
    for doubt, of_several in _OF_SEVERAL.items():
        if names := [own.item.name for own in result.items if doubt in own.doubts]:
            said.append(f"{named(names, most)} {of_several if names[1:] else DOUBTS[doubt]}.")
    tone: Tone = "warning" if said or not result.traits else "good"
    if not said:
        said.append("Every item follows its trait." if result.traits else "No item has a trait.")
        if result.traits and result.structure.no_trait:
            said = [f"Outside {named(result.structure.no_trait)}, every item follows its trait."]
    for reason, words in (
        ("constant", "for having no answers that differ"),
        ("dropped", "by choice"),
    ):
        if names := [own.item.name for own in result.left_out if own.reason == reason]:
            said.append(f"Left out {words}: {named(names, most)}.")
    return " ".join(said), tone


def overlap(result: CheckResult, most: int = 2) -> Line:
    redundant, said = result.structure.redundant, []
    if redundant:
        repeats = (f"{called(pair.dropped)} repeats {called(pair.kept)}" for pair in redundant)
        left_out = ", and is left out" if len(redundant) == 1 else ". The repeats are left out"
        said.append(f"{joined(repeats, most)}{left_out}.")
    if pairs := result.dependent_pairs[len(redundant) :]:
        names = joined((f"{called(one)} with {called(other)}" for one, other in pairs), most)
        count, verb = wording.spelt(len(pairs), "pair"), "is" if len(pairs) == 1 else "are"
        said.append(f"{count.capitalize()} {verb} more alike than the trait explains: {names}.")
    if said:
        return " ".join(said), "warning"
    if result.pair_fit is None:
        return _NO_TRAIT, "info"
    if not np.isfinite(result.pair_fit.q3).any():
        return f"Not assessed: no two items were both answered by {LEAST_PERSONS} persons.", "info"
    return "No two items were found to repeat each other.", "good"


def _blind_ends(result: CheckResult) -> Iterator[str]:
    """Where a trait's items tell little at one end, and much more at the other."""
    ends = {
        own.name: np.interp([-_FAR, _FAR], result.theta, own.information) for own in result.traits
    }
    for side, word in enumerate(("Low", "High")):
        if names := [name for name, own in ends.items() if own[side] < min(1, own[1 - side] / 3)]:
            where = f" on {named(names, 3)}" * (len(ends) > 1)
            yield f"{word} scorers{where} are hard to tell apart."


def precision(result: CheckResult) -> Line:
    if not result.traits:
        return _NO_TRAIT, "info"
    margins = _span([10 * Z_95 * scale.error for scale in result.traits], ".0f", "±")
    said = [
        f"On a scale with mean 50 and SD 10, a score's margin of error is about {margins}.",
        *_blind_ends(result),
    ]
    if alphas := [own.alpha.value for own in result.traits if np.isfinite(own.alpha.value)]:
        gaps = any(scale.answered < 0.8 * len(scale.items) for scale in result.traits)
        subject = "On a complete form, alpha would be" if gaps else "Alpha is"
        said.append(f"{subject} {_span(alphas)}.")
    if lowered := [scale.name for scale in result.traits if scale.optimism >= _MUCH]:
        which = f" of {named(lowered, 3)}" * (len(result.traits) > 1)
        said.append(f"Overlap or chance makes the scores{which} less reliable than they seem.")
    enough = round(min(*alphas, *(scale.reliability for scale in result.traits), 1), 2) >= GROUPS
    return " ".join(said), "good" if enough else "warning"


def fair(result: CheckResult) -> Line:
    if tested := [own for own in groups(result) if own.tested]:
        seen = np.any([np.isfinite(own.dif.p) for own in tested], axis=0)
        unseen = [own.item.name for own in compress(result.items, ~seen)]
        text = fairness.alike(tested)
        if unseen:
            text += f" The groups could not be compared on {named(unseen, 4)}."
        flagged = any(own.flagged for own in tested)
        return text, "warning" if flagged else "info" if unseen else "good"
    if not result.traits:
        return _NO_TRAIT, "info"
    if result.dif:
        why = "no trait has three items that several groups answered"
    elif not result.persons.covariates:
        why = "the table has no column of groups"
    elif result.request.dif == ():
        why = "no groups were chosen"
    else:
        why = f"no covariate makes two groups of {LEAST_GROUP} persons"
    return f"Not assessed: {why}.", "info"


def effort(result: CheckResult) -> Line:
    fit = result.person_fit
    if fit is None:
        return _NO_TRAIT, "info"
    if not persons.assessed(fit):
        return "Not assessed: each person gave too few answers to show a pattern.", "info"
    text, many = (
        persons.careless(fit, answering(result)),
        persons.beyond_chance(fit, answering(result)),
    )
    if result.request.without_flagged:
        return f"{text} They are left out of the check, and still get scores.", "info"
    text += " They are still included." * many
    short = answering(result) - int(np.isfinite(fit.fit).sum())
    if partly := short > _MUCH * answering(result):
        text += f" Not assessed: {counted(short, 'person')} with too few answers to show a pattern."
    return text, "warning" if many else "info" if partly else "good"


def unassessed(result: CheckResult) -> Line:
    stable = "" if retest.changes(result) else "are stable over time, "
    text = f"Whether the items ask what you mean, and whether scores {stable}follow real change "
    text += "or agree with other measures."
    if result.traits and result.fit is None:
        text += " The overall fit too: it needs more items, or more that were answered together."
    return text, "info"


def findings(result: CheckResult) -> list[Finding]:
    lines = (
        ("Dimensions", dimensions, "dimensions"),
        *[("Direction", direction, "dimensions")] * bool(result.traits),
        ("Items", items, "items"),
        ("Overlap", overlap, "overlap"),
        ("Precision", precision, "precision"),
        ("Fairness", fair, "fairness"),
        ("Persons", effort, "persons"),
    )
    return [
        *(Finding(topic, *line(result), section) for topic, line, section in lines),
        *retest.findings(result),
        Finding("Not assessed", *unassessed(result), "criteria"),
    ]


def figures(result: CheckResult) -> dict[str, str]:
    """What a step on the page is judged by. A trait goes by its key, which no step changes."""
    found = {"Traits": str(len(result.traits)), "Persons": f"{result.respondents:,}"}
    for scale in result.traits:
        found[f"Reliability of {scale.key}"] = number(scale.reliability)
    found["Items that need attention"] = str(len(doubtful(result)))
    found["Overlapping pairs"] = str(len(result.dependent_pairs))
    if result.fit:
        found |= {"CFI": number(result.fit.cfi, ".3f"), "SRMR": number(result.fit.srmr, ".3f")}
    for scale in result.traits:
        found[f"Alpha of {scale.key}"] = number(scale.alpha.value)
    return found
