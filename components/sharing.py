"""A document as a shared link shows it: nothing of a single person, and nothing to change."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from components.document import (
    Block,
    Choice,
    Controls,
    Document,
    Download,
    Live,
    Notice,
    Plot,
    Revisions,
    Section,
    Table,
)

Blocks = Callable[..., Iterable[Block]]


def _public(blocks: Blocks) -> Blocks:
    def public(*arguments: object) -> Iterator[Block]:
        for block in blocks(*arguments):
            match block:
                case Plot(shared=Plot() as substitute):
                    yield substitute
                case Plot(personal=True) | Download() | Controls() | Revisions():
                    pass
                case Table(personal=True):
                    yield Notice(f"{block.title}: a shared link shows no single person.", "info")
                case Choice():
                    digest = block.digest and _public(block.digest)
                    yield replace(block, blocks=_public(block.blocks), digest=digest)
                case Live():
                    yield replace(block, blocks=_public(block.blocks))
                case _:
                    yield block

    return public


def _sections(sections: Sequence[Section]) -> list[Section]:
    return [replace(own, blocks=_public(own.blocks)) for own in sections if not own.private]


def as_shared(document: Document) -> Document:
    if document.personal:
        verdict = "This result is about single persons, and a shared link shows none."
        return Document(verdict, (), document.methods, document.citations)
    return replace(
        document,
        sections=_sections(document.sections),
        paper=_sections(document.paper),
        actions=_public(document.actions),
        appendix=_public(document.appendix),
    )
