"""The steps in order. Each takes its decisions and adds its evidence to the result."""

from collections.abc import Sequence

import numpy as np

from core.errors import InputError
from core.likert.coding import code, dimensions_of
from core.likert.comparison import compare
from core.likert.fit_record import Fit
from core.likert.models import MODELS, STRUCTURES, ModelKey, Specification, StructureKey
from core.likert.request import LikertRequest
from core.likert.result import Stage
from core.likert.workflow import choosing, groups, hopeless
from core.likert.workflow.advice import Advice, obstacle
from core.likert.workflow.fits import Fitter, Wanted, lighter, slim
from core.likert.workflow.preparation import Preparation
from core.measurement.screening import varying
from core.tables.responses import Responses
from core.work import Span, Work

DEFAULT_MODEL: ModelKey = "grm"
_FULLEST: tuple[ModelKey, ...] = ("gpcm", "grm")
"""Of each link."""


def _why_one_trait(responses: Responses) -> str:
    """Only the dimensions themselves can be a reason. A table's size never is."""
    try:
        dimensions_of(
            varying(responses, keep_lone_answers=True)[0], Specification(structure="correlated")
        )
    except InputError as error:
        return str(error)
    return ""


class Validation(Preparation):
    """One run of a request."""

    def __init__(self, responses: Responses, request: LikertRequest, work: Work) -> None:
        super().__init__(responses, request)
        self._work = work
        self._fitter = Fitter(work, request.seed)
        self._ranking_targets = request.targets
        self._large = np.isfinite(responses.answers).sum() >= hopeless.FEWEST_ANSWERS

    def _specification(
        self, model: ModelKey, structure: StructureKey, dif: tuple[str, ...] = ()
    ) -> Specification:
        request = self._request
        return Specification(
            model=model,
            structure=structure,
            priors=request.priors,
            dif=dif,
            dif_form=request.dif_form if dif else "full",
            references={name: level for name, level in request.references.items() if name in dif},
        )

    def _glance(self, responses: Responses, structure: StructureKey) -> None:
        """Show what a quick fit finds, for as long as the sampler has nothing."""
        self._work.publish(self.result)
        (found,) = self._fitter.glances([(responses, Specification(structure=structure))], 0)
        self._note(provisional=found)

    def _decide_dif(self, responses: Responses) -> tuple[str, ...]:
        only_one = self._request.dif_form == "locations"
        advice = groups.advise_dif(responses, self.result.covariates, only_one=only_one)
        return self._decide("dif", advice, self._request.dif, ())

    def single(self) -> list[Fit]:
        """Fit one model. Returns it with its draws."""
        request = self._request
        dropped = self._named(request.drop) or ()
        responses = self._without_dropped(self._prepare()[1], dropped)
        why_not = _why_one_trait(responses)
        usual: StructureKey = "unidimensional" if why_not else "correlated"
        several = len({item.dimension for item in responses.items}) > 1
        model, structure = request.model or DEFAULT_MODEL, request.structure or usual
        self._record("model", Advice(model, "One fit compares nothing.", sound=False), model)
        self._record("structure", Advice(usual, why_not if several else "", sound=False), structure)
        self._record("drop", Advice((), "", sound=False), dropped)
        specification = self._specification(model, structure, self._decide_dif(responses))
        code(responses, specification)
        self._glance(responses, structure)
        self._work.publish(self.result)
        label = f"Fitting: {specification.label}"
        ((_, fit),) = self._fitter.each(
            label, [(responses, specification)], request.targets, (0, 1)
        )
        strength = choosing.strength_of(fit)
        self._record("drop", choosing.advise_drop(fit, strength, self._miskeyed), dropped)
        self._note(final=fit.without_draws(), provisional=None, strength=strength)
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
        if sample is not everybody:
            self._ranking_targets = lighter(self._request.targets)
        end = self._share_of_comparing(sample, everybody)
        possible, note = self._possible(everybody, [own.key for own in STRUCTURES.values()])
        self._glance(everybody, possible[:2][-1])
        equal = self._dimensionality(unmerged, sample, possible, note, (0, 0.35 * end))
        dropped, candidates = self._discrimination(sample, equal, (0.35 * end, 0.55 * end))
        everybody, sample = self._without_dropped(everybody, dropped), sample.without(dropped)
        carried = [fit.specification.structure for fit in equal]
        possible, note = self._possible(everybody, carried)
        chosen = self._link(sample, candidates, possible, note, (0.55 * end, end))
        return self._final_and_dif(everybody, chosen, (end, 1))

    def _share_of_comparing(self, sample: Responses, everybody: Responses) -> float:
        """Of the whole time, roughly, so that the progress can tell the time left."""
        testing = self._request.dif != () and any(not c.obstacle for c in self.result.covariates)
        if sample is everybody:
            return 0.85 if testing else 0.99
        comparing = 4 * len(sample.ids)
        fitted = code(everybody, Specification()).persons
        return comparing / (comparing + fitted * (2.5 if testing else 1))

    def _refuse_early(self, responses: Responses) -> None:
        """So that a decision that cannot be met is refused before minutes of fitting."""
        request = self._request
        for structure in request.structures or self._possible(responses, ["correlated"])[0]:
            code(responses, Specification(structure=structure))
        last = self._specification("rsm", request.structure or "unidimensional", request.dif or ())
        code(responses.without(self._named(request.drop) or ()), last)

    @staticmethod
    def _possible(
        responses: Responses, structures: Sequence[StructureKey]
    ) -> tuple[list[StructureKey], str]:
        """The structures that can be fitted, at least one, and why the others cannot."""
        why_not = _why_one_trait(responses)
        if why_not and list(structures) != ["unidimensional"]:
            return ["unidimensional"], why_not
        return list(structures), ""

    def _compare(
        self,
        step: str,
        label: str,
        wanted: Sequence[Wanted],
        span: Span,
        notes: dict[str, str],
        unmerged: Sequence[Wanted] = (),
    ) -> list[Fit]:
        """Fit and rank one step's models, showing each as it finishes."""
        self._note(**{step: Stage.checked(planned=len(wanted), **notes)})
        self._work.publish(self.result)
        finished: dict[int, Fit] = {}
        for index, fit in self._fitter.to_rank(
            label, [*wanted, *unmerged], self._ranking_targets, span
        ):
            if index >= len(wanted):
                self._note(unmerged=slim(fit))
                continue
            finished[index] = fit
            fits = [finished[position] for position in sorted(finished)]
            stage = Stage.checked(
                planned=len(wanted), fits=tuple(map(slim, fits)), comparison=compare(fits), **notes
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
        request, spared = self._request, ""
        if self._large and "bifactor" not in (request.structure, *(request.structures or ())):
            spared = hopeless.no_general_trait(self.result.provisional)
        structures = [key for key in structures if not (spared and key == "bifactor")]
        wanted = [(sample, self._specification("rsm", structure)) for structure in structures]
        plain = self._specification("rsm", "unidimensional")
        before = [] if obstacle(unmerged, plain) else [(unmerged, plain)]
        label = "Steps 1 and 2: categories and dimensionality"
        fits = self._compare(
            "dimensionality", label, wanted, span, {"note": note, "hopeless": spared}, before
        )
        advice = choosing.advise_structures(fits, self._large)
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
        fits = self._compare("discrimination", "Step 3: discrimination", wanted, span, {})
        free = choosing.contenders(fits[len(equal) :])[0]
        strength = choosing.strength_of(free)
        if self.result.structure and free.answered.persons < self.result.persons:
            strength = choosing.confirmed(strength, self.result.structure)
        self._note(strength=strength)
        drop = choosing.advise_drop(free, strength, self._miskeyed)
        candidates = choosing.advise_candidates(fits)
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
        model, structure, spared = self._request.model, self._request.structure, ""
        if self._large and not self._request.candidates:
            fullest = [(sample, self._specification(key, structures[-1])) for key in _FULLEST]
            beaten, spared = hopeless.beaten_link(self._fitter.glances(fullest, span[0]))
            if model and MODELS[model].link == beaten:
                beaten, spared = None, ""
            candidates = [key for key in candidates if MODELS[key].link != beaten]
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
        fits = self._compare(
            "link", "Step 4: link and thresholds", wanted, span, {"note": note, "hopeless": spared}
        )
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
        label = "Steps 5 and 6: final model and DIF"
        for index, fit in self._fitter.each(label, wanted, self._request.targets, span):
            finished[index] = fit
            self._note(**{("final", "dif")[index]: fit.without_draws()})
            self._work.publish(self.result)
        self._note(provisional=None)
        return [finished[index] for index in sorted(finished)]
