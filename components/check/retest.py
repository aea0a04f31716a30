"""Ids that come again: what the check made of them, and what a retest shows."""

from collections.abc import Iterator

from components.document import Block, Finding, Revisions, Text
from components.measurement.wording import joined
from components.numerals import number
from components.score import occasions
from core.instrument.change import Change, Repeats, SameIds
from core.instrument.result import CheckResult
from core.instrument.scale import T_SD
from core.tables.phrases import counted

_MOST_PLOTS = 3
_ANSWERS: dict[SameIds, str] = {
    "retest": "The same persons, later",
    "persons": "Different persons",
    "first": "Duplicates: keep the first",
}


def changes(result: CheckResult) -> tuple[Change, ...]:
    """Empty unless enough persons answered again."""
    found = result.repeats.changes if result.repeats else ()
    return found if found and occasions.retest_words(found[0]) else ()


def treatment(repeats: Repeats) -> str:
    told = f"by their {repeats.column}" if repeats.column else "in the order of the file"
    taken = {
        "retest": f"These were taken as later occasions, {told}, and the check rests on each "
        "person's first.",
        "first": "Only each id's first row was checked, and every row was scored.",
        "persons": "Each row was taken as a person of its own.",
    }
    return f"An id comes again in {counted(repeats.rows, 'row')}. {taken[repeats.taken]}"


def _is_open(result: CheckResult, repeats: Repeats) -> bool:
    doubtful = repeats.taken == "first" or bool(repeats.differing)
    return doubtful and not (result.request.same_ids or result.request.occasion)


def findings(result: CheckResult) -> Iterator[Finding]:
    if not (repeats := result.repeats):
        return
    text, is_open = treatment(repeats), _is_open(result, repeats)
    if is_open and repeats.differing:
        text += f" The {repeats.differing} often differs, so they may be different persons."
    if is_open:
        text += " Say whether they are a retest, different persons or duplicates."
    yield Finding("Repeated ids", text, "warning" if is_open else "info", "retest")
    if found := changes(result):
        drift = list(occasions.warnings(found))
        sound = not drift and all(own.met for own in result.criteria if own.key == "icc")
        text = " ".join([occasions.retest_words(found[0]), *drift])
        yield Finding("Retest", text, "good" if sound else "warning", "retest")


def _question(repeats: Repeats, *, every: bool) -> Revisions:
    offered = {
        text: {"same_ids": own} for own, text in _ANSWERS.items() if every or own != repeats.taken
    }
    return Revisions("Who are the rows that share an id?", offered)


def question(result: CheckResult) -> Iterator[Block]:
    if result.repeats and _is_open(result, result.repeats):
        yield _question(result.repeats, every=True)


def section(result: CheckResult) -> Iterator[Block]:
    assert result.repeats
    if found := result.repeats.changes:
        yield from occasions.retest_blocks(found)
        yield Text(occasions.verdict(found[-1]), lead=True)
        yield from occasions.change_blocks(found, result.persons.id_column)
    yield Text(treatment(result.repeats))
    if not _is_open(result, result.repeats):
        yield _question(result.repeats, every=False)


def reliability(result: CheckResult) -> Iterator[Block]:
    if not (found := changes(result)):
        yield Text("Not assessed. It needs a second administration.")
        return
    drift = " ".join(occasions.warnings(found)) or "No item was found to drift over time."
    yield Text(f"{occasions.retest_words(found[0])} {drift}")
    yield occasions.retest_table(found)


def error(result: CheckResult) -> Iterator[Block]:
    if not (found := changes(result)):
        yield Text(
            "Not assessed. The smallest detectable change needs a retest. The standard errors "
            "above come from one administration, and leave out variation from day to day."
        )
        return
    retested = {place: own for place, own in enumerate(found[0].traits) if own.scores}
    each = joined(
        f"{number(T_SD * own.scores.detectable, '.1f')} for {own.dimension}"
        for own in retested.values()
        if own.scores
    )
    yield Text(
        f"In T points, the smallest detectable change was {each}. It is sufficient if it lies "
        "below the minimal important change, which these answers cannot show."
    )
    yield from (occasions.agreement_plot(found[0], place) for place in [*retested][:_MOST_PLOTS])


def responsiveness(result: CheckResult) -> Iterator[Block]:
    if found := changes(result):
        yield Text(
            f"Not judged: that needs hypotheses about the change. {occasions.verdict(found[-1])}"
        )
        yield occasions.change_table(found)
    else:
        yield Text("Not assessed. It needs the answers of persons who have changed.")
