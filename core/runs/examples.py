"""The simulated tables, and the finished results that ship with the product."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from core.records import Record
from core.runs.analyses import Analysis
from core.runs.headline import Headline
from core.runs.kinds import KINDS
from core.runs.requests import Request
from core.tables.reading import Reading

FOLDER = Path(__file__).parent / "finished"

_MORE_SLIDERS = {
    "beta": ("Simulated smooth answers, from Beta IRT", 100),
    "samejima": ("Simulated smooth answers, from Samejima's model", 100),
    "mueller": ("Simulated weak items, from Müller's model", 100),
    "linear": ("Simulated small sample, far from the bounds", 100),
    "piled": ("Simulated answers that pile on the bounds", 100),
    "heaped": ("Simulated answers that heap on the quarter marks", 100),
    "coarse": ("Simulated answers on a scale from 0 to 10", 10),
}
"""The lab's tables, which fill the strip plots: key -> name and the top of the scale."""

_STUDIES = {
    "grid": ("The 18 conditions", 8),
    "illustration": ("The illustration with N = 300 and J = 10", 30),
}
"""The lab's preset -> name and replications."""

STARTERS = ("example-check", "example-slider", "example-likert", "example-conjoint")
"""The tables that `scalewright examples` writes."""

TABLES = {
    "example-check": "core.instrument.example:example_table",
    "example-slider": "core.slider.example:example_table",
    "example-likert": "core.likert.example:example_table",
    "example-conjoint": "core.design.conjoint.example:example_table",
    **{f"example-{key}": f"core.slider.lab.examples:example_table:{key}" for key in _MORE_SLIDERS},
}
"""Upload id -> the function that simulates the table, and any argument for it."""


def table_name(upload: str) -> str:
    return f"{upload.removeprefix('example-')}.csv"


@cache
def table_content(upload: str) -> bytes:
    module, function, *arguments = TABLES[upload].split(":")
    frame = getattr(import_module(module), function)(*arguments)
    return frame.to_csv(index=False, lineterminator="\n").encode()


@dataclass(frozen=True)
class Example:
    id: str
    name: str
    kind: str
    upload: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)

    @property
    def request(self) -> Request:
        analysis = KINDS[self.kind].request_type.checked(**self.fields)
        return Request(analysis=analysis, reading=Reading.checked(**self.reading))

    def data(self) -> Record | None:
        if self.upload is None:
            return None
        return self.request.prepare(table_content(self.upload), table_name(self.upload))


EXAMPLES = {
    example.id: example
    for example in (
        Example(
            "example-check", "Simulated staff survey with planted flaws", "check", "example-check"
        ),
        Example("example-slider", "Simulated slider questionnaire", "slider", "example-slider"),
        Example(
            "example-likert",
            "Simulated Likert instrument",
            "likert",
            "example-likert",
            {"workflow": True},
        ),
        Example("example-conjoint", "Simulated conjoint study", "conjoint", "example-conjoint"),
        Example("example-link-study", "Link study: the published grid", "link_study"),
        *(
            Example(
                f"example-{preset}-{protocol}",
                f"{name}, {protocol} protocol",
                "simulation",
                fields={"preset": preset, "protocol": protocol, "replications": replications},
            )
            for preset, (name, replications) in _STUDIES.items()
            for protocol in ("standard", "published")
        ),
        Example(
            "example-distortions",
            "All models on piles and heaps",
            "simulation",
            fields={"preset": "distortions"},
        ),
        *(
            Example(f"example-{key}", name, "slider", f"example-{key}", {}, {"bounds": (0, top)})
            for key, (name, top) in _MORE_SLIDERS.items()
        ),
    )
}


def read_index() -> dict[str, dict[str, Any]]:
    """Each finished example's headline, and the revision and table that it was computed from."""
    return json.loads((FOLDER / "index.json").read_text(encoding="utf-8"))


def finished() -> dict[str, Analysis]:
    """The examples whose results are there to open."""
    index = read_index()
    return {
        key: Analysis(
            id=key,
            name=example.name,
            kind=example.kind,
            access="example",
            folder=FOLDER / key,
            headline=Headline.model_validate(index[key]["headline"]),
            upload=example.upload,
            file_name=table_name(example.upload) if example.upload else "",
        )
        for key, example in EXAMPLES.items()
        if key in index
    }
