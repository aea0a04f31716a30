"""The decisions that come before any fit, and the keeping of every decision in the result."""

from collections.abc import Sequence
from typing import Any, TypeVar

from core.likert.coding import code, require_likert
from core.likert.limits import LIMITS
from core.likert.models import Specification
from core.likert.request import LikertRequest
from core.likert.result import LikertResult
from core.likert.workflow import categories, groups, keying
from core.likert.workflow.advice import Advice
from core.measurement.finding import find_structure
from core.measurement.structure import Structure
from core.tables.reading import require
from core.tables.responses import Responses

T = TypeVar("T")


def vet(responses: Responses, request: LikertRequest) -> None:
    LIMITS.check_items(len(responses.items))
    code(responses, Specification())


class Preparation:
    """`result` is fit to be shown from the end of `_prepare` on."""

    def __init__(self, responses: Responses, request: LikertRequest) -> None:
        require_likert(responses)
        vet(responses, request)
        self._responses = responses
        self._request = request
        self.result = LikertResult(
            request=request,
            ids=responses.ids,
            id_column=responses.id_column,
            persons=len(responses.answering),
            items=responses.items,
            covariates=groups.describe_covariates(responses),
        )

    def _note(self, **findings: Any) -> None:
        self.result = self.result.model_copy(update=findings)

    def _record(self, name: str, advice: Advice[T], taken: T) -> T:
        self._note(
            recommended=self.result.recommended.replace(
                **{name: advice.value if advice.sound else None}
            ),
            taken=self.result.taken.replace(**{name: taken}),
            reasons={**self.result.reasons, name: advice.reason},
        )
        return taken

    def _decide(self, name: str, advice: Advice[T], given: T | None, untouched: T) -> T:
        """`untouched` is what a single fit does when it is not told."""
        if given is None:
            given = advice.value if self._request.workflow else untouched
        return self._record(name, advice, given)

    def _named(self, patterns: Sequence[str] | None) -> tuple[str, ...] | None:
        if patterns is None:
            return None
        return tuple(require(patterns, self._responses.names, "item"))

    def _prepare(self) -> tuple[Responses, Responses]:
        """Returns the answers before and after merging."""
        request = self._request
        responses, structure = self._keyed(*self._placed())
        responses, turned = keying.turned(responses, structure, request.turn)
        advice = keying.advise_redundant(structure)
        repeats = self._decide("redundant", advice, self._named(request.redundant), advice.value)
        responses = keying.without_repeats(responses, structure, repeats)
        scales = categories.count_categories(responses)
        merges = self._decide("merge", categories.advise_merge(scales), request.merge, ())
        scales = categories.grouped(scales, merges)
        self._note(structure=structure, turned=turned, scales=scales)
        merged = categories.merged(responses, scales)
        for name, level in request.references.items():
            code(merged, Specification(dif=(name,), references={name: level}))
        return responses, merged

    def _placed(self) -> tuple[Responses, Structure]:
        responses, given = self._responses, self._request.moves
        structure = find_structure(responses)
        advice = keying.advise_moves(responses, structure)
        if given is not None:
            given = keying.resolved_moves(responses, given, advice.value)
        moves = self._decide("moves", advice, given, advice.value)
        responses = keying.moved(responses, moves)
        return responses, structure if moves == advice.value else keying.structure_as_set(responses)

    def _keyed(self, responses: Responses, structure: Structure) -> tuple[Responses, Structure]:
        """The user's own reversals are a key, and so set the direction that the advice follows."""
        mixed = [name for own in structure.mixed for name in structure.dimensions[own]]
        before, given = keying.check_keying(responses, structure), self._named(self._request.flip)
        advice = keying.advise_flip(responses, before, mixed)
        flip = advice.value if given is None else given
        keyed = responses.mirrored(flip)
        later = keying.structure_as_set(keyed) if flip else structure
        after = keying.check_keying(keyed, later)
        if given:
            before = keying.before_flipping(responses, after, given)
            advice = keying.advise_flip(responses, before, mixed)
            structure = structure.replace(undecided=later.undecided, directions=later.directions)
        self._record("flip", advice, flip)
        self._note(keying=before, rekeyed=after)
        return keyed, structure

    def _without_dropped(self, responses: Responses, dropped: Sequence[str]) -> Responses:
        responses = responses.without(dropped)
        if dropped and self.result.structure:
            code(responses, Specification())
            self._note(structure=keying.restated(self.result.structure, responses))
        return responses

    @property
    def _miskeyed(self) -> set[str]:
        return set(self.result.recommended.flip or ()) ^ set(self.result.taken.flip or ())
