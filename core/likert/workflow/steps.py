"""The steps in order. Each takes its decisions and adds its evidence to the result."""

from collections.abc import Sequence
from typing import Any, TypeVar

from core.likert.coding import LIMITS, code, require_likert
from core.likert.comparison import compare
from core.likert.fit_record import Fit
from core.likert.models import MODELS, STRUCTURES, ModelKey, Specification, StructureKey
from core.likert.request import LikertRequest
from core.likert.result import LikertResult, Stage
from core.likert.workflow import categories, choosing, groups, keying
from core.likert.workflow.advice import Advice, obstacle
from core.likert.workflow.fits import Fitter, Wanted, slim
from core.tables.reading import require
from core.tables.responses import Responses
from core.work import Span, Work

T = TypeVar("T")

DEFAULT_MODEL: ModelKey = "grm"


class Validation:
    """One run of a request. `result` is always fit to be shown."""

    def __init__(self, responses: Responses, request: LikertRequest, work: Work) -> None:
        require_likert(responses)
        LIMITS.check_items(len(responses.items))
        self._responses = responses
        self._request = request
        self._work = work
        self._fitter = Fitter(work, request.seed, request.targets)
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

    def _specification(
        self, model: ModelKey, structure: StructureKey, dif: tuple[str, ...] = ()
    ) -> Specification:
        request = self._request
        return Specification(
            model=model,
            structure=structure,
            priors=request.priors,
            dif=dif,
            dif_form=request.dif_form if dif else "slopes",
            references={name: level for name, level in request.references.items() if name in dif},
        )

    def _prepare(self) -> tuple[Responses, Responses]:
        """Dimensions, keying and categories. Returns the answers before and after merging."""
        request, responses = self._request, self._responses
        given = None if request.moves is None else keying.resolved_moves(responses, request.moves)
        moves = self._decide("moves", keying.advise_moves(responses), given, {})
        responses = keying.moved(responses, moves)
        found = keying.check_keying(responses)
        advice = keying.advise_flip(responses, found)
        responses = responses.mirrored(self._decide("flip", advice, self._named(request.flip), ()))
        scales = categories.count_categories(responses)
        merges = self._decide("merge", categories.advise_merge(scales), request.merge, ())
        scales = categories.grouped(scales, merges)
        self._note(keying=found, rekeyed=keying.check_keying(responses), scales=scales)
        self._work.publish(self.result)
        merged = categories.merged(responses, scales)
        for name, level in request.references.items():
            code(merged, Specification(dif=(name,), references={name: level}))
        return responses, merged

    def _decide_dif(self, responses: Responses) -> tuple[str, ...]:
        only_one = self._request.dif_form == "locations"
        advice = groups.advise_dif(responses, self.result.covariates, only_one=only_one)
        return self._decide("dif", advice, self._request.dif, ())

    def single(self) -> list[Fit]:
        """Fit one model. Returns it with its draws."""
        request = self._request
        dropped = self._named(request.drop) or ()
        responses = self._prepare()[1].without(dropped)
        why_not = obstacle(responses, Specification(structure="correlated"))
        usual: StructureKey = "unidimensional" if why_not else "correlated"
        several = len({item.dimension for item in responses.items}) > 1
        model, structure = request.model or DEFAULT_MODEL, request.structure or usual
        self._record("model", Advice(model, "One fit compares nothing.", sound=False), model)
        self._record("structure", Advice(usual, why_not if several else "", sound=False), structure)
        self._record("drop", Advice((), "", sound=False), dropped)
        specification = self._specification(model, structure, self._decide_dif(responses))
        self._work.publish(self.result)
        code(responses, specification)
        label = f"Fitting: {specification.label}"
        ((_, fit),) = self._fitter.each(label, [(responses, specification)], (0, 1))
        strength = choosing.strength_of(fit)
        advice = choosing.advise_drop(fit, strength)
        self._record(
            "drop", Advice((*dropped, *advice.value), advice.reason, advice.sound), dropped
        )
        self._note(final=fit.without_draws(), strength=strength)
        return [fit]

    def workflow(self) -> list[Fit]:
        """Take all six steps. Returns the final fit and any DIF fit, with their draws."""
        unmerged, everybody = self._prepare()
        self._refuse_early(everybody)
        advice = choosing.advise_sample(everybody)
        given = self._request.sample
        size = self._decide(
            "sample", advice, 0 if (given or 0) >= self.result.persons else given, 0
        )
        unmerged, sample = (
            choosing.sampled(responses, size, self._request.seed)
            for responses in (unmerged, everybody)
        )
        # With a sample, the fits to everybody take the larger part of the time.
        end = 0.8 if sample is everybody else 0.45
        possible, note = self._possible(everybody, [own.key for own in STRUCTURES.values()])
        equal = self._dimensionality(unmerged, sample, possible, note, (0, 0.25 * end))
        dropped, candidates = self._discrimination(sample, equal, (0.25 * end, 0.45 * end))
        everybody, sample = everybody.without(dropped), sample.without(dropped)
        carried = [fit.specification.structure for fit in equal]
        possible, note = self._possible(everybody, carried)
        chosen = self._link(sample, candidates, possible, note, (0.45 * end, end))
        return self._final_and_dif(everybody, chosen, (end, 1))

    def _refuse_early(self, responses: Responses) -> None:
        """So that a decision that cannot be met is refused before minutes of fitting."""
        request = self._request
        for structure in request.structures or ("unidimensional",):
            code(responses, Specification(structure=structure))
        last = self._specification("rsm", request.structure or "unidimensional", request.dif or ())
        code(responses.without(self._named(request.drop) or ()), last)

    @staticmethod
    def _possible(
        responses: Responses, structures: Sequence[StructureKey]
    ) -> tuple[list[StructureKey], str]:
        """The structures that can be fitted, at least one, and why the others cannot."""
        why_not = {key: obstacle(responses, Specification(structure=key)) for key in structures}
        possible = [key for key, reason in why_not.items() if not reason]
        return possible or ["unidimensional"], next(filter(None, why_not.values()), "")

    def _compare(
        self,
        step: str,
        label: str,
        wanted: Sequence[Wanted],
        span: Span,
        note: str = "",
        unmerged: Sequence[Wanted] = (),
    ) -> list[Fit]:
        """Fit and rank one step's models, showing each as it finishes."""
        self._note(**{step: Stage(planned=len(wanted), note=note)})
        self._work.publish(self.result)
        finished: dict[int, Fit] = {}
        for index, fit in self._fitter.each(label, [*wanted, *unmerged], span):
            if index >= len(wanted):
                self._note(unmerged=slim(fit))
                continue
            finished[index] = fit
            fits = [finished[position] for position in sorted(finished)]
            stage = Stage(
                planned=len(wanted),
                fits=tuple(map(slim, fits)),
                comparison=compare(fits),
                note=note,
            )
            self._note(**{step: stage})
            if not stage.done:
                self._work.publish(self.result)
        return fits

    def _dimensionality(
        self,
        unmerged: Responses,
        sample: Responses,
        structures: Sequence[StructureKey],
        note: str,
        span: Span,
    ) -> list[Fit]:
        """Steps 1 and 2 share a batch. Returns the fits of the structures that go on."""
        wanted = [(sample, self._specification("rsm", structure)) for structure in structures]
        plain = self._specification("rsm", "unidimensional")
        before = [] if obstacle(unmerged, plain) else [(unmerged, plain)]
        label = "Steps 1 and 2: categories and dimensionality"
        fits = self._compare("dimensionality", label, wanted, span, note, before)
        advice = choosing.advise_structures(fits)
        carried = self._decide("structures", advice, self._request.structures, ())
        return [fit for fit in fits if fit.specification.structure in carried]

    def _discrimination(
        self, sample: Responses, equal: Sequence[Fit], span: Span
    ) -> tuple[tuple[str, ...], tuple[ModelKey, ...]]:
        models: tuple[ModelKey, ...] = ("rsm", "grsm")
        wanted = [
            (sample, self._specification(model, fit.specification.structure))
            for model in models
            for fit in equal
        ]
        fits = self._compare("discrimination", "Step 3: discrimination", wanted, span)
        free = choosing.contenders(fits[len(equal) :])[0]
        strength = choosing.strength_of(free)
        self._note(strength=strength)
        drop, candidates = choosing.advise_drop(free, strength), choosing.advise_candidates(fits)
        return (
            self._decide("drop", drop, self._named(self._request.drop), ()),
            self._decide("candidates", candidates, self._request.candidates, ()),
        )

    def _link(
        self,
        sample: Responses,
        candidates: Sequence[ModelKey],
        structures: Sequence[StructureKey],
        note: str,
        span: Span,
    ) -> Specification:
        model, structure = self._request.model, self._request.structure
        allowed = {
            (own_model, own_structure)
            for own_model in ([model] if model else candidates)
            for own_structure in ([structure] if structure else structures)
        }
        wanted = [
            (sample, self._specification(m.key, s.key))
            for m in MODELS.values()
            for s in STRUCTURES.values()
            if (m.key, s.key) in allowed or (m.key in candidates and s.key in structures)
        ]
        fits = self._compare("link", "Step 4: link and thresholds", wanted, span, note)
        advice = choosing.advise_final(fits)
        own = [f for f in fits if (f.specification.model, f.specification.structure) in allowed]
        chosen = choosing.contenders(own)[0].specification
        self._record("model", Advice(advice.value.model, advice.reason, advice.sound), chosen.model)
        self._record(
            "structure", Advice(advice.value.structure, "", advice.sound), chosen.structure
        )
        return chosen

    def _final_and_dif(self, responses: Responses, chosen: Specification, span: Span) -> list[Fit]:
        wanted = [(responses, chosen)]
        if dif := self._decide_dif(responses):
            wanted.append((responses, self._specification(chosen.model, chosen.structure, dif)))
        self._work.publish(self.result)
        finished: dict[int, Fit] = {}
        for index, fit in self._fitter.each("Steps 5 and 6: final model and DIF", wanted, span):
            finished[index] = fit
            self._note(**{("final", "dif")[index]: fit.without_draws()})
            self._work.publish(self.result)
        return [finished[index] for index in sorted(finished)]
