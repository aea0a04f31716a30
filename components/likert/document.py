"""A Likert validation as it is read."""

from collections.abc import Callable, Iterator
from functools import partial

from components.document import Block, Bullets, Document, Section, Table, Text
from components.likert import methods, tables
from components.likert.sections import (
    comparing,
    convergence,
    final,
    findings,
    groups,
    measured,
    preparation,
)
from components.likert.sections.parts import controls, unreliable
from components.likert.wording import TOPICS, agreeing, fit_name
from components.numerals import number
from core.likert.result import LikertResult
from core.tables.phrases import counted, listed

SMALL_SAMPLE = 100

Blocks = Callable[[LikertResult], Iterator[Block]]


def _changes(result: LikertResult) -> str:
    taken = result.taken
    changes = []
    if taken.flip:
        changes.append(f"reversing {counted(len(taken.flip), 'item')}")
    if taken.redundant:
        changes.append(f"leaving out {listed(taken.redundant, 3)} as redundant")
    if taken.merge:
        words = TOPICS["merge"].words(taken.merge).removeprefix("merge")
        changes.append(f"merging categories{words if len(taken.merge) == 1 else ''}")
    if taken.drop:
        few = len(taken.drop) < 3
        changes.append(f"dropping {listed(taken.drop) if few else f'{len(taken.drop)} items'}")
    return f", after {listed(changes)}" if changes else ""


def _verdict(result: LikertResult) -> str:
    fit = result.final
    if fit is None and result.provisional:
        return f"Provisional, from a quick fit. {measured.verdict(result)}"
    if fit is None:
        return f"{findings.dimensions(result)} No final model has been fitted yet."
    label = fit_name(fit.specification)
    if not result.request.workflow:
        opening = f"The model is {label}"
    elif result.recommended.model is None:
        opening = f"No model can be recommended. Shown is {label}"
    elif (result.taken.model, result.taken.structure) == (
        result.recommended.model,
        result.recommended.structure,
    ):
        opening = f"The recommended model is {label}"
    else:
        opening = f"Your chosen model is {label}"
    sentences = [
        measured.verdict(result),
        _why_one_trait(result),
        findings.sample(result, fit),
        f"{opening}{_changes(result)}.",
        findings.omegas(fit),
    ]
    if tested := result.dif_fit:
        sentences += [findings.dif(tested), findings.group_differences(tested, 1)]
    return " ".join(filter(None, sentences))


def _why_one_trait(result: LikertResult) -> str:
    if result.request.structure or len(set(result.dimensions.values())) == 1:
        return ""
    why = result.link.note or result.dimensionality.note
    why = why if result.request.workflow else result.reasons.get("structure", "")
    return f"Only one trait could be fitted. {why}" if why else ""


def _keying_warning(result: LikertResult) -> str:
    assert result.keying is not None
    flipped = result.taken.flip or ()
    dropped = (*(result.taken.drop or ()), *(result.taken.redundant or ()))
    against = result.keying.against
    left = [name for name in result.still_against if name not in dropped]
    sentences = []
    if against and (left or result.request.flip is None):
        sentences.append(findings.keying(result))
        if turned := [name for name in against if name in flipped]:
            sentences.append(f"{_these(turned, against)} been reversed.")
        if gone := [name for name in against if name in dropped and name not in flipped]:
            sentences.append(f"{_these(gone, against)} been dropped.")
        if kept := [name for name in against if name in left]:
            sentences.append(f"{_these(kept, against)} been left as scored, and will look weak.")
    if spoilt := [name for name in left if name not in against]:
        verb = agreeing(spoilt, "runs against its", "run against their")
        sentences.append(f"After the reversals, {verb} dimension.")
    return " ".join([*sentences, "Check the wording and the scoring key."]) if sentences else ""


def _these(names: list[str], among: tuple[str, ...]) -> str:
    if len(names) < len(among):
        return agreeing(names, "has", "have")
    return "It has" if len(names) == 1 else "They have"


def _warnings(result: LikertResult) -> list[str]:
    warnings = [unreliable(fit) for fit in (result.final, result.dif) if fit and fit.warnings]
    warnings += [_keying_warning(result), *measured.doubts(result)]
    stages = (result.dimensionality, result.discrimination, result.link)
    if any(fit.warnings for stage in stages for fit in stage.fits):
        warnings.append("Some of the fits that were compared carry a warning. Sampling lists them.")
    if result.persons < SMALL_SAMPLE:
        warnings.append(
            f"With {result.persons} persons the intervals are wide and the priors matter. Models "
            "will often tie, and weak items and DIF can go unseen."
        )
    return [warning for warning in warnings if warning]


def _facts(result: LikertResult) -> dict[str, str]:
    fit = result.final
    if fit is None:
        return {"Persons": f"{result.persons:,}", "Items": str(len(result.items))}
    left_out = len(fit.items) < len(result.items)
    return {
        "Persons": f"{fit.answered.persons:,}"
        + f" of {result.persons:,}" * (fit.answered.persons < result.persons),
        "Items": f"{len(fit.items)} of {len(result.items)}" if left_out else str(len(fit.items)),
        "Answers": f"{fit.answered.answers:,}",
        "elpd LOO": f"{number(fit.loo.elpd, ',.1f')} (SE {number(fit.loo.se, ',.1f')})",
        "Largest R-hat": number(fit.diagnostics.max_rhat, ".3f"),
        "Largest Pareto k": number(fit.loo.max_pareto_k),
    }


def _summary(result: LikertResult) -> Iterator[Block]:
    fit, dif = result.final, result.dif_fit
    if result.request.workflow:
        steps = {
            "Items": f"{findings.dimensions(result)} {findings.keying(result)}",
            "Step 1, categories": findings.categories(result),
            "Step 2, dimensionality": findings.ranking(result.dimensionality),
            "Step 3, discrimination": findings.weak_items(result),
            "Step 4, link": findings.ranking(result.link),
            "Step 5, final model": findings.reliability(result) if fit else "",
            "Step 6, DIF": findings.dif(dif) if dif else "",
        }
        if result.taken.dif == ():
            steps["Step 6, DIF"] = "No covariate was tested."
        entries = [f"{step}. {finding or 'To come.'}" for step, finding in steps.items()]
        yield Bullets("What each step found", entries)
        yield from measured.open_directions(result) if fit else measured.blocks(result)
    else:
        yield Text("A single fit merges categories and drops weak items only if you tell it to.")
    yield Table("decisions", "Decisions", tables.decisions(result), headline=True)
    yield controls("ledger", result)


_WORKFLOW: dict[str, tuple[str, Blocks]] = {
    "summary": ("Summary", _summary),
    "items": ("Items", preparation.dimensions_and_keying),
    "categories": ("1 Categories", preparation.categories),
    "dimensionality": ("2 Dimensionality", comparing.dimensionality),
    "discrimination": ("3 Discrimination", comparing.discrimination),
    "link": ("4 Link", comparing.link),
    "final": ("5 Final model", final.final_model),
    "dif": ("6 DIF", groups.dif),
    "scores": ("Scores", final.scores),
    "sampling": ("Sampling", convergence.sampling),
}
_SINGLE: dict[str, tuple[str, Blocks]] = {
    "final": ("Model", final.final_model),
    "items": _WORKFLOW["items"],
    "categories": ("Categories", preparation.categories),
    "dif": ("DIF", groups.dif),
    "scores": _WORKFLOW["scores"],
    "summary": ("Decisions", _summary),
    "sampling": _WORKFLOW["sampling"],
}


def _with_way_on(result: LikertResult, key: str, blocks: Blocks) -> Iterator[Block]:
    yield from blocks(result)
    keys = list(_WORKFLOW)
    if result.request.workflow and key in keys[: keys.index("scores")]:
        following = keys[keys.index(key) + 1]
        yield controls("way_on", following, _WORKFLOW[following][0])


def document(result: LikertResult) -> Document:
    tabs = _WORKFLOW if result.request.workflow else _SINGLE
    return Document(
        verdict=_verdict(result),
        sections=[
            Section(key, title, partial(_with_way_on, result, key, blocks))
            for key, (title, blocks) in tabs.items()
        ],
        methods=methods.paragraph(result),
        citations=methods.citations(result),
        facts=_facts(result),
        warnings=_warnings(result),
    )
