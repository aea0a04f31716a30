"""A check as it is read."""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

from components.check import methods, paper, retest, sections, steps, summary
from components.document import Block, Controls, Document, Section, Text
from components.measurement import wording
from core.instrument.result import CheckResult


def _controls(name: str, result: CheckResult) -> Any:
    """A terminal has no need to load Dash."""
    return getattr(import_module("components.check.controls"), name)(result)


def _try_it(result: CheckResult) -> Iterator[Block]:
    yield Text("Each change is fitted at once, and can be undone.")
    yield Controls(partial(_controls, "try_it", result))


def _actions(result: CheckResult) -> Iterator[Block]:
    yield from retest.question(result)
    yield from steps.direction(result)
    yield Controls(partial(_controls, "ways_on", result))


_TABS = {
    "dimensions": ("Dimensions", sections.dimensions),
    "items": ("Items", sections.items),
    "overlap": ("Overlap", sections.overlap),
    "precision": ("Precision", sections.precision),
    "fairness": ("Fairness", sections.fair),
    "persons": ("Persons", sections.effort),
    "retest": ("Retest", retest.section),
    "scores": ("Scores", sections.scores),
    "try": ("Try it", _try_it),
    "criteria": ("Criteria", sections.criteria),
}


def document(result: CheckResult) -> Document:
    account = methods.Account(result)
    return Document(
        verdict=wording.measured(result.scales, result.structure),
        findings=summary.findings(result),
        facts={
            "Persons": f"{result.respondents:,}",
            "Items": str(len(result.items)),
            "Model": methods.model_names(result),
        },
        warnings=result.warnings,
        figures=summary.figures(result),
        actions=partial(_actions, result),
        sections=[
            Section(key, title, partial(own, result), private=own is _try_it)
            for key, (title, own) in _TABS.items()
            if result.repeats or key != "retest"
        ],
        paper=paper.chapters(result),
        methods=account.text,
        citations=account.references,
    )
