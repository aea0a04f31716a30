"""For each decision: its inputs, and the change to the request that their values stand for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import dash_mantine_components as dmc
from dash import html

from components.likert.wording import scale_name
from components.selects import options
from core.errors import InputError
from core.likert.models import MODELS, STRUCTURES, Priors, Targets
from core.likert.result import LikertResult
from core.likert.workflow.categories import grouped, merges_of
from core.records import fingerprint
from core.tables.phrases import counted, quoted, shortened

Values = Mapping[str, Any]
"""By the name of the input."""

MODEL_LABELS = {key: f"{model.label} ({key})" for key, model in MODELS.items()}
_STRUCTURE_LABELS = {key: structure.label for key, structure in STRUCTURES.items()}
_DIF_FORMS = {
    "full": "Shifts and slopes, a difference per trait",
    "slopes": "The paper's: shifts, one difference",
    "locations": "The paper's: an item location per group",
}


def structure_labels(several: bool) -> dict[str, str]:
    """The structures on offer, which depend on whether the items have several dimensions."""
    return {k: v for k, v in _STRUCTURE_LABELS.items() if several or k == "unidimensional"}


@dataclass(frozen=True)
class Inputs:
    """Makes the inputs of one panel."""

    result: LikertResult
    panel: str

    def __call__(self, name: str, value: Any, label: str) -> dict[str, Any]:
        # The page is drawn again as fits finish and when the run ends, which must not wipe an edit.
        # `pages/likert_decisions.py` forgets the edits when a decision is taken.
        identity = {"likert-panel": self.panel, "name": name}
        lasting = {"persistence": self._analysis, "persistence_type": "session"}
        return {"id": identity, "value": value, "label": label, **lasting}

    @cached_property
    def _analysis(self) -> str:
        return fingerprint(self.result.request, self.result.items, self.result.persons)

    def items(self, name: str, chosen: Iterable[str], label: str) -> html.Div:
        select = dmc.MultiSelect(
            data=options(self.result.dimensions.keys()),
            searchable=True,
            placeholder="Add an item",
            **self(name, list(chosen), label),
        )
        return html.Div(select, className="likert-wide")

    def one(self, name: str, value: Any, label: str, labels: Mapping[Any, str]) -> dmc.Select:
        return dmc.Select(data=options(labels), allowDeselect=False, **self(name, value, label))

    def several(
        self, name: str, chosen: Iterable[str], label: str, labels: Mapping[Any, str]
    ) -> dmc.CheckboxGroup:
        boxes = [dmc.Checkbox(label=text, value=value) for value, text in labels.items()]
        return dmc.CheckboxGroup(
            html.Div(boxes, className="likert-boxes"),
            className="likert-wide",
            **self(name, list(chosen), label),
        )


def dimension_row(make: Inputs, row: int, name: str = "", members: Iterable[str] = ()) -> html.Div:
    return html.Div(
        [
            dmc.TextInput(placeholder="Name", **make(f"name-{row}", name, f"Dimension {row + 1}")),
            make.items(f"items-{row}", members, f"Items of dimension {row + 1}"),
        ],
        className="likert-dimension",
    )


def _moves_inputs(make: Inputs) -> list[Any]:
    members: dict[str, list[str]] = {}
    for item, dimension in make.result.dimensions.items():
        if dimension:
            members.setdefault(dimension, []).append(item)
    rows = [dimension_row(make, row, *entry) for row, entry in enumerate(members.items())]
    rows += [dimension_row(make, row) for row in range(len(rows), 2)]
    return [
        html.P("To move an item, add it to its new dimension.", className="caption likert-wide"),
        html.Div(rows, id="likert-dimensions", className="likert-wide likert-dimensions"),
        html.Button("Add a dimension", id="likert-add-dimension", className="button quiet"),
    ]


def _moves(result: LikertResult, values: Values) -> dict[str, Any]:
    now, homes = result.dimensions, {}
    before = list(filter(None, dict.fromkeys(now.values())))
    for row in range(len(values) // 2):
        name, members = (values[f"name-{row}"] or "").strip(), values[f"items-{row}"] or []
        if members and not name:
            raise InputError(f"Dimension {row + 1} has items but no name. Give it one.")
        for item in members:
            # An item that stands in two rows goes to the one that it was added to.
            stayed = row < len(before) and now.get(item) == before[row]
            if not (stayed and item in homes):
                homes[item] = name
    after = ((item, homes.get(item.name, "")) for item in result.items)
    return {
        "moves": {item.name: new for item, new in after if new != item.dimension},
        "turn": tuple(name for name in result.turned if name in homes.values()),
    }


def _merge_inputs(make: Inputs) -> list[Any]:
    inputs = []
    for number, scale in enumerate(make.result.scales):
        starts = {group[0] for group in scale.groups}
        pairs = {str(k): f"{a:g} with {b:g}" for k, (a, b) in enumerate(pairwise(scale.codes), 1)}
        joined = [k for k in pairs if scale.codes[int(k)] not in starts]
        label = f"Merge on the scale {scale_name(scale)}"
        inputs.append(make.several(f"scale-{number}", joined, label, pairs))
    return inputs


def _merge(result: LikertResult, values: Values) -> dict[str, Any]:
    pairs = [
        [pair for k, pair in enumerate(pairwise(scale.codes), 1) if str(k) in (joined or ())]
        for scale, joined in ((s, values[f"scale-{n}"]) for n, s in enumerate(result.scales))
    ]
    scales = grouped(result.scales, merges_of(result.scales, pairs))
    return {"merge": merges_of(scales, [scale.groups for scale in scales])}


def _sample_inputs(make: Inputs) -> list[Any]:
    own = make("sample", make.result.taken.sample, "Persons for steps 1 to 4 (0 takes everybody)")
    return [dmc.NumberInput(min=0, max=make.result.persons, step=100, allowDecimal=False, **own)]


def _structures_inputs(make: Inputs) -> list[Any]:
    fitted = [fit.specification.structure for fit in make.result.dimensionality.fits]
    labels = {key: _STRUCTURE_LABELS[key] for key in fitted}
    return [make.several("structures", make.result.taken.structures or (), "Go on with", labels)]


def _model_inputs(make: Inputs) -> list[Any]:
    taken, several = make.result.taken, len(set(make.result.dimensions.values())) > 1
    return [
        make.one("model", taken.model, "Model", MODEL_LABELS),
        make.one("structure", taken.structure, "Structure", structure_labels(several)),
    ]


def _dif_inputs(make: Inputs) -> list[Any]:
    result = make.result
    usable = [own for own in result.covariates if not own.obstacle]
    if not usable:
        return []
    labels = {own.name: f"{own.name} ({counted(len(own.levels), 'level')})" for own in usable}
    inputs = [
        make.several("dif", result.taken.dif or (), "Covariates to test (up to four)", labels),
        make.one("dif_form", result.request.dif_form, "Form", _DIF_FORMS),
    ]
    for own in usable:
        if own.name in (result.taken.dif or ()):
            levels = {level: f"{level} ({count})" for level, count in own.levels.items()}
            reference = result.request.references.get(own.name)
            label = f"Reference for {shortened(own.name)}"
            select = make(f"reference-{own.name}", reference, label)
            inputs.append(dmc.Select(data=options(levels), placeholder="The largest", **select))
    return inputs


def _dif(_: LikertResult, values: Values) -> dict[str, Any]:
    dif = values["dif"] or ()
    references = {name: level for name in dif if (level := values.get(f"reference-{name}"))}
    return {"dif": dif, "dif_form": values["dif_form"], "references": references}


def _priors_inputs(make: Inputs) -> list[Any]:
    priors, targets = dict(make.result.request.priors), make.result.request.targets
    own = [make(name, priors[name], f.description or "") for name, f in Priors.model_fields.items()]
    own.append(make("max_draws", targets.max_draws, "Most draws per chain"))
    return [dmc.NumberInput(min=0, hideControls=True, **properties) for properties in own]


def _priors(result: LikertResult, values: Values) -> dict[str, Any]:
    filled = {name: value for name, value in values.items() if value not in (None, "")}
    most = filled.pop("max_draws", Targets().max_draws)
    return {
        "priors": Priors.checked(**filled),
        "targets": result.request.targets.replace(max_draws=most),
    }


def _drop(result: LikertResult, values: Values) -> dict[str, Any]:
    left = [name for name in result.dimensions if name not in (values["drop"] or ())]
    if len(left) < 2:
        remains = f"only {quoted(left[0])}" if left else "no item"
        raise InputError(f"That would leave {remains}. Keep at least two.")
    return {"drop": values["drop"] or ()}


def _as_given(_: LikertResult, values: Values) -> dict[str, Any]:
    """For inputs that are named after the request's fields."""
    return {name: None if value == "" else value for name, value in values.items()}


@dataclass(frozen=True)
class Panel:
    title: str
    fields: tuple[str, ...]
    """The fields of the request that it sets."""
    inputs: Callable[[Inputs], list[Any]]
    changes: Callable[[LikertResult, Values], dict[str, Any]] = _as_given


PANELS = {
    panel.fields[0]: panel
    for panel in (
        Panel("Dimensions", ("moves",), _moves_inputs, _moves),
        Panel(
            "Keying",
            ("flip",),
            lambda make: [make.items("flip", make.result.taken.flip or (), "Items to reverse")],
        ),
        Panel(
            "Repeats",
            ("redundant",),
            lambda make: [
                make.items("redundant", make.result.taken.redundant or (), "Items to leave out")
            ],
        ),
        Panel("Categories", ("merge",), _merge_inputs, _merge),
        Panel("Sample", ("sample",), _sample_inputs),
        Panel("Structure", ("structures",), _structures_inputs),
        Panel(
            "Items to drop",
            ("drop",),
            lambda make: [make.items("drop", make.result.taken.drop or (), "Items to drop")],
            _drop,
        ),
        Panel(
            "Models for step 4",
            ("candidates",),
            lambda make: [
                make.several(
                    "candidates", make.result.taken.candidates or (), "Compare", MODEL_LABELS
                )
            ],
        ),
        Panel("The model", ("model", "structure"), _model_inputs),
        Panel("Groups", ("dif", "dif_form", "references"), _dif_inputs, _dif),
        Panel("Priors and sampling", ("priors", "targets"), _priors_inputs, _priors),
    )
}
