"""What is measured and which end is high, from the final fit or from the provisional one."""

from collections.abc import Iterator

from components.document import Block, Notice, Plot, Revisions, Text
from components.likert.wording import fit_name
from components.measurement import traits, wording
from core.likert.result import LikertResult
from core.measurement.structure import Structure
from core.tables.phrases import shortened


def verdict(result: LikertResult) -> str:
    structure, found = result.structure, result.traits
    if structure and len(found) < len(structure.dimensions):
        # One trait is a finding only if it predicted as well as several.
        compared = len(result.dimensionality.fits) > 1
        if not (compared and result.recommended.structures == ("unidimensional",)):
            structure = None
    return wording.measured(found, structure)


def _as_decided(result: LikertResult, structure: Structure) -> Structure:
    """The keying has words of its own here, and a repeat may have been kept."""
    left_out = result.taken.redundant or ()
    repeats = [pair for pair in structure.redundant if pair.dropped in left_out]
    return structure.replace(against=(), redundant=repeats, nowhere=())


def doubts(result: LikertResult) -> list[str]:
    if result.structure is None:
        return []
    structure = _as_decided(result, result.structure)
    return list(wording.findings(structure, result.traits, (), result.turned))


def open_directions(result: LikertResult) -> Iterator[Block]:
    """The question for each trait whose answers cannot say which end is high."""
    structure = result.structure
    for trait in result.traits:
        if structure and trait.scored and trait.name in structure.undecided:
            name = shortened(trait.name) if len(structure.dimensions) > 1 else "the trait"
            now = wording.high_means(trait, structure)
            turn = sorted({*result.turned} ^ {trait.name})
            yield Revisions(
                f"A high score on {name} now means {now}. Should it mean the opposite?",
                {f"Turn {name}" + " back" * (trait.name in result.turned): {"turn": turn}},
            )


def blocks(result: LikertResult) -> Iterator[Block]:
    """Without the plots of a final fit, which its own tabs have."""
    if result.final:
        model = fit_name(result.final.specification)
        own = traits.blocks(result.traits, result.structure, None, result.turned, model)
        yield from (block for block in own if not isinstance(block, Plot | Text))
    elif glance := result.provisional:
        yield Notice(
            "These figures come from a quick fit. The Bayesian ones will replace them.", "info"
        )
        model = "the graded response model, by marginal likelihood"
        yield from traits.blocks(
            result.traits, result.structure, glance.population, result.turned, model
        )
