"""What the tabs share: a step's question, its decision, and the marking of unreliable fits."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from components.document import Block, Controls, Notice, Plot, Table, Text
from components.likert.wording import standings, structure_name
from core.likert.fit_record import Fit
from core.likert.result import LikertResult

WAITING = Text("This step has not been reached yet. Its fits appear here as they finish.")


def controls(name: str, *arguments: Any) -> Controls:
    """A function of `components.likert.controls`, which loads Dash and so waits for a page."""

    def build() -> Any:
        from components.likert import controls

        return getattr(controls, name)(*arguments)

    return Controls(build)


def question(text: str, answer: str = "") -> Iterator[Block]:
    yield Text(text)
    if answer:
        yield Text(answer, lead=True)


def decision(result: LikertResult, field: str) -> Iterator[Block]:
    """The recommendation with its reason, and the controls that take the decision."""
    own = standings(result).get(field)
    if own is None:
        return
    if own.recommended is None:
        yield Notice(f"No recommendation. {own.reason}", "info")
    else:
        words = own.advised
        if field == "model":
            words += f" with {structure_name(str(result.recommended.structure))}"
        yield Notice(f"Recommended: {words}. {own.reason}", "info")
    yield controls("panel", result, field)


def unreliable(fit: Fit) -> str:
    return f"{fit.specification.label} cannot be relied on. {' '.join(fit.warnings)}"


def marked(fit: Fit, blocks: Iterable[Block]) -> Iterator[Block]:
    """A fit's warnings go with each of its plots and tables, also into a downloaded file."""
    for block in blocks:
        if fit.warnings and isinstance(block, Plot | Table):
            block = replace(block, title=f"{block.title} (unreliable fit)")
            if isinstance(block, Table):
                block = replace(block, frame=block.frame.assign(Warning=" ".join(fit.warnings)))
        yield block


def shown(fit: Fit, blocks: Iterable[Block]) -> Iterator[Block]:
    """As `marked`, after a notice."""
    if fit.warnings:
        yield Notice(unreliable(fit))
    yield from marked(fit, blocks)
