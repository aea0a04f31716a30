"""Which model the sliders get: the one that best predicts hidden answers, with a slope per item."""

from collections import Counter

import numpy as np

from core.instrument.result import Choice
from core.measurement.arranging import arranged
from core.measurement.screening import varying
from core.measurement.structure import Structure
from core.records import Array, Record
from core.slider.answers import Answers
from core.slider.families.registry import BETA_2P, CENSORED_NORMAL, FAMILIES, SAMEJIMA
from core.slider.fit import FitError
from core.slider.fitting import fit_model
from core.slider.heaping import measure_crowding
from core.slider.scores import average
from core.slider.scoring import hold_out, protocol_splits
from core.slider.splits import FOLDS
from core.slider.standard.estimator import StandardFit
from core.tables.responses import Responses
from core.work import Span, Work

FALLBACK = CENSORED_NORMAL.key
"""For sliders that have no other slider to be predicted from."""
_ALWAYS = (SAMEJIMA.key, CENSORED_NORMAL.key, BETA_2P.key)
"""The censored model stands for the linear one, which it equals away from the bounds."""
_MOST_ANSWERS, _LEAST_PERSONS = 20_000, 300


class Predicted(Record):
    """For each hidden answer. Empty if the model could not be fitted."""

    person: Array
    log_probability: Array
    overconfident: bool = False


def choose(
    responses: Responses, structure: Structure, seed: int, work: Work, span: Span
) -> Choice | None:
    sample = _sliders(responses, structure, seed)
    if (np.isfinite(sample.answers).sum(axis=1) > 1).sum() < 3 * FOLDS:
        return None
    called_for = measure_crowding(Answers.of(sample)).models
    models = [
        key
        for key, own in FAMILIES.items()
        if key in _ALWAYS or (own.made_for and key in called_for)
    ]
    calls = [(model, sample, seed) for model in models]
    found = work.gather("Choosing the sliders' model", predict, calls, span=span, keep=Predicted)
    fitted = {model: own for model, own in zip(models, found, strict=True) if own.person.size}
    ranked = sorted(fitted, key=lambda model: -fitted[model].log_probability.mean())
    if not ranked:
        return None
    best = fitted[ranked[0]]
    behind = {
        model: average(best.person, fitted[model].log_probability - best.log_probability)
        for model in ranked
    }
    overconfident = tuple(model for model in ranked if fitted[model].overconfident)
    return Choice(behind=behind, persons=len(sample.ids), overconfident=overconfident)


def _sliders(responses: Responses, structure: Structure, seed: int) -> Responses:
    """Those that share a trait with another slider, for a sample of a large table's persons."""
    table = arranged(responses, structure).responses
    table = table.without(
        [
            own.name
            for own in table.items
            if own.kind != "slider" or own.dimension in structure.no_trait
        ]
    )
    rows = np.random.default_rng(seed).permutation(table.answering)
    within = np.isfinite(table.answers).sum(axis=1)[rows].cumsum() <= _MOST_ANSWERS
    rows = np.sort(rows[: max(within.sum(), _LEAST_PERSONS)])
    sample, _ = varying(
        Responses(items=table.items, ids=("",) * rows.size, answers=table.answers[rows])
    )
    sizes = Counter(item.dimension for item in sample.items)
    return sample.without([item.name for item in sample.items if sizes[item.dimension] == 1])


def predict(model: str, responses: Responses, seed: int) -> Predicted:
    """As the comparison of slider models does by default."""
    _, traits = np.unique([item.dimension for item in responses.items], return_inverse=True)
    answers = Answers.of(responses, traits)
    splits = protocol_splits(answers, "standard", np.random.default_rng(seed))
    try:
        whole = fit_model(model, answers)
        said = hold_out(model, answers, splits, near=whole).predictions
    except FitError:
        return Predicted(person=np.zeros(0, int), log_probability=np.zeros(0))
    overconfident = isinstance(whole, StandardFit) and whole.solution.overconfident
    return Predicted(person=said.person, log_probability=said.binned, overconfident=overconfident)
