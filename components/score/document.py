"""New respondents' scores as they are read."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from components.document import Block, Choice, Document, Notice, Plot, Section, Table, Text
from components.measurement import persons
from components.measurement.scores import Column, flag_column, person_frame, trait_columns
from components.numerals import number
from components.score import figures, occasions, parts
from core.instrument.scale import T_SD, percentile, t_score
from core.instrument.scoring.result import LEAST_FOR_ITEM_FIT, LEAST_GROUP, ScoreResult
from core.measurement.diagnostics.results import SMALL_DRIFT
from core.numerics.arrays import Floats
from core.numerics.estimates import Z_95
from core.tables.phrases import counted, listed

_MOST_IN_A_VERDICT = 4
_METHOD = (
    "Each score is the posterior mean of the trait, with the items' parameters, their keying and "
    "the traits' correlations fixed at those of the saved instrument, so it depends on no other "
    "respondent. T = 50 + 10θ, and a percentile is that of the score in a normal norm group. A "
    "group's mean was estimated by marginal likelihood. Person fit is the standardised "
    "log-likelihood of the answers against a simulated cut-off. Item fit sets each item's answers "
    "against what the same persons' other answers predict."
)


def _rank(theta: float) -> str:
    share = float(percentile(theta))
    return "over 99%" if share > 99 else "under 1%" if share < 1 else f"{share:.0f}%"


def _of_one(result: ScoreResult, row: int) -> str:
    scores = zip(result.dimensions, result.means[row], result.sds[row], strict=True)
    known = [(name, mean, sd) for name, mean, sd in scores if np.isfinite(mean)]
    if len(known) > 1:
        each = (f"{t_score(m):.1f} ± {Z_95 * T_SD * sd:.1f} on {name}" for name, m, sd in known)
        return f"The T-scores, with their 95% margins, are {listed(each, 8)}."
    ((name, mean, sd),) = known
    low, high = t_score(mean + Z_95 * sd * np.array([-1, 1]))
    return (
        f"The T-score on {name} is {t_score(mean):.1f} (95% interval {low:.1f} to {high:.1f}), "
        f"higher than {_rank(mean)} of the norm group."
    )


def verdict(result: ScoreResult) -> str:
    if result.changes:
        return occasions.verdict(result.changes[-1], alone=result.persons == 1)
    if len(result.scored) == 1:
        return _of_one(result, result.scored[0])
    means = {
        name: f"{number(float(t_score(own.value)), '.1f')} ± {T_SD * own.margin:.1f}"
        for name, own in zip(result.dimensions, result.group, strict=True)
        if np.isfinite(own.value)
    }
    said = f"{counted(result.persons, 'person')} were scored."
    if not means:
        return f"{said} Each has a profile below."
    if len(result.dimensions) == 1:
        each = next(iter(means.values()))
    else:
        each = listed((f"{own} on {name}" for name, own in means.items()), _MOST_IN_A_VERDICT)
    return f"{said} Their mean T-score is {each}, against 50 in the norm group."


def cautions(result: ScoreResult) -> list[str]:
    found = list(result.warnings)
    if result.absent:
        found.append(
            f"There is no answer to {listed(result.absent, 8)}. The scores rest on the other "
            f"{counted(len(result.items) - len(result.absent), 'item')}, with wider SDs."
        )
    if result.misfitting:
        found.append(
            f"The new answers no longer fit {listed(result.misfitting, 10)}. Check that the "
            "wording and the coding are the same, or score without."
        )
    return [*found, *occasions.warnings(result.changes)]


def scores_frame(result: ScoreResult) -> pd.DataFrame:
    def columns() -> Iterator[Column]:
        for trait, name in enumerate(result.dimensions):
            means = result.means[:, trait]
            yield from trait_columns(name, means, result.sds[:, trait])
            yield f"{name} T", t_score(means).round(4)
            yield f"{name} percentile", percentile(means).round(2)
            yield f"{name} answers", result.answered[:, trait]
        yield "Person fit", result.person_fit.fit.round(3)
        yield flag_column(result.person_fit)

    occasion = [(result.occasion_column, result.occasions)] * bool(result.occasions)
    frame = person_frame(result.id_column, result.ids, columns(), occasion)
    if occasion:
        frame.insert(1, frame.columns[-1], frame.pop(frame.columns[-1]))
    return frame


def _scores_table(result: ScoreResult) -> Table:
    silent = len(result.ids) - len(result.scored)
    caption = "The score and its SD are in SDs of the norm group. Missing answers widen the SD."
    caption += f" Without any answer, and so without a score: {counted(silent, 'row')}." * (
        silent > 0
    )
    return Table("scores", "Scores", scores_frame(result), caption, digits=2, personal=True)


def _profiles(result: ScoreResult) -> Iterator[Block]:
    each: dict[object, list[int]] = {}
    for row in result.scored.tolist():
        each.setdefault(result.ids[row] if result.changes else row, []).append(row)
    sizes = [len(trait.items) for trait in result.traits]
    flags = flag_column(result.person_fit)[1]
    for place, rows in enumerate(each.values(), 1):
        names = [result.occasions[row] or "" if result.occasions else "" for row in rows]
        means, sds = result.means[rows], result.sds[rows]
        title = "Profile" if len(each) == 1 else f"Profile of {result.ids[rows[0]]}"
        series = dict(zip(names, zip(means, sds, strict=True), strict=True))
        caption = "The bars are 95% intervals. The shaded band holds two thirds of the norm group."
        yield Plot(title, partial(figures.profile, result.dimensions, series), caption)
        frame = pd.DataFrame(
            {
                "Occasion": np.repeat(names, len(sizes)),
                "Dimension": result.dimensions * len(rows),
                "T": t_score(means).ravel(),
                "95% from": t_score(means - Z_95 * sds).ravel(),
                "95% to": t_score(means + Z_95 * sds).ravel(),
                "Percentile": percentile(means).ravel(),
                "Answered": [
                    f"{count} of {size}"
                    for row in rows
                    for count, size in zip(result.answered[row], sizes, strict=True)
                ],
            }
        )
        frame = frame if result.occasions else frame.drop(columns="Occasion")
        scale = parts.scale_words(result.norm)
        yield Table(f"profile-{place}", f"{title} in numbers", frame, scale, 1, headline=True)
        if found := [flag for flag in dict.fromkeys(flags[rows]) if flag]:
            yield Notice(f"These answers are flagged ({listed(found)}). Read the scores with care.")
    yield parts.meanings(result.dimensions, result.items)
    yield _scores_table(result)


def _distribution(result: ScoreResult, trait: int) -> list[Block]:
    means, when = result.means[:, trait], np.array(result.occasions)
    names = (
        [result.changes[0].earlier, *(c.later for c in result.changes)] if result.changes else []
    )
    series: dict[str, Floats] = {name: means[when == name] for name in names}
    draw = partial(figures.distribution, series or {"These persons": means})
    return [Plot(f"T-scores on {result.dimensions[trait]}", draw, parts.scale_words(result.norm))]


def _group(result: ScoreResult) -> Iterator[Block]:
    if len(result.dimensions) == 1:
        yield from _distribution(result, 0)
    else:
        options = {str(trait): name for trait, name in enumerate(result.dimensions)}
        yield Choice("trait", "Dimension", options, lambda key: _distribution(result, int(key)))
    frame = pd.DataFrame(
        {
            "Dimension": trait.name,
            "Scored": trait.scored,
            "Mean T": t_score(own.value),
            "95% from": t_score(own.value - own.margin),
            "95% to": t_score(own.value + own.margin),
            "Typical SE": T_SD * trait.error,
            "Reliability": trait.reliability,
        }
        for trait, own in zip(result.traits, result.group, strict=True)
    )
    caption = (
        f"The mean is that of the trait{' on the first occasion' * bool(result.changes)}. It can "
        "lie further from 50 than the mean of the scores, each of which is drawn towards 50."
    )
    yield Table("traits", "The group", frame, caption, digits=2, headline=True)
    yield _scores_table(result)
    yield parts.meanings(result.dimensions, result.items)


def _fit(result: ScoreResult) -> Iterator[Block]:
    if persons.assessed(result.person_fit):
        yield Text(persons.careless(result.person_fit, len(result.scored)), lead=True)
        yield persons.signs_table(result.person_fit, len(result.scored))
    if (items := result.item_fit) is None:
        yield Text(f"It takes {LEAST_FOR_ITEM_FIT} persons to tell whether the items still fit.")
        return
    frame = pd.DataFrame(
        {
            "Item": [item.name for item in result.items],
            "Dimension": [item.dimension for item in result.items],
            "Misfit": items.misfit,
            "p": items.p,
            "No longer fits": items.flagged,
        }
    )
    caption = (
        "Misfit is the gap between the answers and what the instrument expects, in SDs of the "
        f"answers. It is flagged from {SMALL_DRIFT}, if significant after correction."
    )
    yield Table("item-fit", "Do the items still fit?", frame, caption)


def document(result: ScoreResult) -> Document:
    few, changes = result.persons < LEAST_GROUP, result.changes
    sections = [Section("scores", "Scores", partial(_profiles if few else _group, result))]
    if changes:
        blocks = partial(occasions.change_blocks, changes, result.id_column)
        sections.insert(int(few), Section("change", "Change", blocks))
    if changes and not few:
        sections.append(Section("retest", "Retest", partial(occasions.retest_blocks, changes)))
    if not few:
        sections.append(Section("fit", "Fit", partial(_fit, result)))
        sums = partial(parts.sum_blocks, result.sums, result.items)
        sections.append(Section("sums", "Sum scores", sums))
    methods = [_METHOD, parts.SUM_METHOD * (not few), occasions.METHOD * bool(changes)]
    return Document(
        verdict=verdict(result),
        sections=sections,
        methods=" ".join(filter(None, methods)),
        citations=sorted(
            [*[parts.LORD_WINGERSKY] * (not few), *occasions.CITATIONS * bool(changes)]
        ),
        facts={
            "Persons": f"{result.persons:,}",
            "Items": f"{len(result.items) - len(result.absent)} of {len(result.items)}",
            **({} if few else {"Flagged": f"{result.person_fit.flagged.sum():,}"}),
        },
        warnings=cautions(result),
        personal=few,
    )
