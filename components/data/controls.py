"""The controls that correct a reading. Each shows a value, and knows what a new value changes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import dash_mantine_components as dmc
from dash import html

from components.data.patterns import patterns_for
from components.data.source import Source
from components.elements import aria
from components.selects import options
from core.errors import Changes
from core.tables.findings import Findings
from core.tables.irw import PRESETS
from core.tables.long import levels_of
from core.tables.phrases import listed, shortened
from core.tables.reading import Reading, select
from core.tables.shared_wordings import Wording
from core.tables.wording import normal

Place = Literal["question", "summary", "answers", "notes", "file"]

_MOST_LEVELS = 500
_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16-le": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Chinese (simplified)",
    "cp950": "Chinese (traditional)",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_OF_THE_SCALE = ("kind", "bounds", "item_bounds", "dimensions")
"""The fields that go back to their proposal when other answers are chosen."""


@dataclass(frozen=True)
class Control:
    key: str
    place: Place
    value: Any
    build: Callable[..., Any]
    """Takes the keywords `id` and `value`."""
    change: Callable[[Any], Changes]
    """From a new value to the fields of the reading that it changes."""

    def component(self) -> Any:
        return self.build(id={"data-choice": self.key}, value=self.value)


def controls(source: Source, entered: dict[str, Any] | None = None) -> list[Control]:
    """`entered` holds the values on the page, for controls that only mean something together."""
    return [
        *_questions(source),
        *_scale(source, entered or {}),
        *_orders(source),
        *_file(source),
    ]


def _defaults(*fields: str) -> Changes:
    return {name: getattr(Reading(), name) for name in fields}


def _select(label: str, values: Sequence[str] | dict[str, str], **props: Any) -> Any:
    return partial(
        dmc.Select,
        label=label,
        data=options(values),
        searchable=len(values) > 12,
        clearButtonProps=aria(label=f"Clear {label}"),
        **{"allowDeselect": False, **props},
    )


def _chips(label: str, values: dict[str, str], *, multiple: bool, **props: Any) -> html.Div:
    chips = [dmc.Chip(text, value=value, variant="light") for value, text in values.items()]
    group = dmc.ChipGroup(chips, multiple=multiple, **props)
    heading = [html.Span(label, className="data-label")] if label else []
    return html.Div([*heading, html.Div(group, className="row")], className="data-chips")


def _questions(source: Source) -> Iterator[Control]:
    found, reading, table = source.found, source.reading, source.table
    if table is None:
        return
    if found.refusal and found.refusal.answers and "where" not in found.refusal.fields:
        yield _answers(found, found.refusal.answers)
    if len(table.sheets) > 1:
        yield Control(
            "sheet",
            "question",
            table.sheet,
            _select("Sheet", table.sheets),
            lambda sheet: {**dict(Reading()), "sheet": sheet},
        )
    if form := found.long:
        if len(form.ratings) > 1:
            yield Control(
                "rating",
                "question",
                None if form.open else form.answer,
                partial(_chips, "Rating", {n: shortened(n) for n in form.ratings}, multiple=False),
                lambda name: {**_defaults(*_OF_THE_SCALE), "answer_column": name},
            )
        for name in form.occasions:
            if 1 < table.frame[name].nunique() <= _MOST_LEVELS:
                yield _where(source, name, levels_of(table.frame[name]))
    if len(found.blocks) > 1:
        blocks = {str(place): block for place, block in enumerate(found.blocks)}
        items = set(found.having("item")) if reading.items else set()
        labels = {key: f"{shortened(b.name, 34)} ({len(b.columns)})" for key, b in blocks.items()}

        def narrow(keys: list[str]) -> Changes:
            names = [name for key in keys if key in blocks for name in blocks[key].names]
            patterns = patterns_for(names, found, items=True)
            both = len({blocks[key].scale.discrete for key in keys if key in blocks}) > 1
            chosen = {"items": patterns, "kind": "mixed" if both else None}
            return _defaults(*_OF_THE_SCALE, "include", "exclude") | chosen

        yield Control(
            "blocks",
            "question",
            [key for key, block in blocks.items() if items & set(block.names)],
            partial(_chips, "Narrow to a questionnaire", labels, multiple=True),
            narrow,
        )


def _answers(found: Findings, answers: dict[str, Changes]) -> Control:
    def answer(label: str) -> Changes:
        changes = dict(answers.get(label, {}))
        if "items" in changes:
            changes["items"] = patterns_for(changes["items"], found, items=True)
        return changes

    chips = partial(_chips, "", {label: label for label in answers}, multiple=False)
    return Control("answer", "question", None, chips, answer)


def _where(source: Source, name: str, levels: list[str]) -> Control:
    others = {key: level for key, level in source.reading.where.items() if key != name}
    return Control(
        f"where:{name}",
        "question",
        source.found.where.get(name),
        _select(shortened(name).capitalize(), levels, placeholder="All", clearable=True),
        lambda level: {"where": {**others, name: level} if level else others},
    )


def _scale(source: Source, entered: dict[str, Any]) -> Iterator[Control]:
    found, reading = source.found, source.reading
    if not found.roles:
        return
    types = {scale.discrete for scale in (*found.scales.values(), *(b.scale for b in found.blocks))}
    both = {"mixed": "Both"} if len(types) > 1 or reading.kind == "mixed" else {}
    kinds = options({"slider": "Slider", "likert": "Likert", **both})
    yield Control(
        "kind",
        "summary",
        found.kind or reading.kind or "slider",
        partial(dmc.SegmentedControl, data=kinds, **aria(label="Kind of answers")),
        lambda kind: {"kind": kind},
    )
    yield Control(
        "items",
        "answers",
        list(reading.items),
        partial(
            dmc.TagsInput, label="Items", placeholder="Name or pattern, as in Q*", splitChars=[]
        ),
        lambda patterns: {"items": patterns, "include": (), "exclude": ()},
    )

    def set_bounds(_: Any) -> Changes:
        ends = [entered.get(key) for key in ("low", "high")]
        filled = sum(end not in (None, "") for end in ends)
        return {} if filled == 1 else {"bounds": ends if filled else None}

    shared = {scale.bounds for scale in found.scales.values()}
    bounds = reading.bounds or (shared.pop() if len(shared) == 1 else ("", ""))
    for key, label, end in zip(("low", "high"), ("Lowest", "Highest"), bounds, strict=True):
        number = partial(
            dmc.NumberInput,
            label=f"{label} possible answer",
            placeholder="Differs by item" if found.scales else "",
            hideControls=True,
            debounce=True,
            className="data-half",
        )
        yield Control(key, "answers", end, number, set_bounds)

    codes = list(dict.fromkeys([*reading.missing, *found.codes]))

    def set_missing(kept: list[str]) -> Changes:
        recognised = [code for code in codes if code not in reading.missing]
        valid = [*reading.valid, *recognised]
        return {
            "missing": [code for code in kept if code not in recognised],
            "valid": [code for code in valid if code not in kept],
        }

    tags = partial(dmc.TagsInput, label="Codes for no answer", placeholder="Add one", splitChars=[])
    yield Control("missing", "answers", codes, tags, set_missing)
    yield Control(
        "outside",
        "answers",
        "blank" if reading.blank_outside else "refuse",
        _select("Answers outside the bounds", {"refuse": "Stop", "blank": "Treat as missing"}),
        lambda choice: {"blank_outside": choice == "blank"},
    )
    if source.against:
        turned = set(select(reading.reverse, found.having("item"))) ^ set(source.against)
        chip = {"yes": f"Reverse {listed(map(shortened, source.against), 3)}"}
        yield Control(
            "against",
            "notes",
            [],
            partial(_chips, "", chip, multiple=True),
            lambda _: {"reverse": patterns_for(sorted(turned), found)},
        )


def _wordings(found: Findings) -> list[Wording]:
    """The items' sets of text answers, and of value labels where every answer has one."""
    labelled: dict[tuple[str, ...], Wording] = {}
    columns = [found.columns[name] for name in found.having("item")]
    for column in columns:
        scale = found.scales.get(column.name)
        if scale and not column.wording and scale.high - scale.low < len(column.labels):
            order = tuple(label for _, label in sorted(column.labels.items()))
            labelled.setdefault(order, Wording(Counter(), [], order)).columns.append(column.name)
    return [
        *dict.fromkeys(column.wording for column in columns if column.wording),
        *labelled.values(),
    ]


def _orders(source: Source) -> Iterator[Control]:
    found, reading = source.found, source.reading
    wordings = _wordings(found)
    used = {column.wording.order for column in found.columns.values() if column.wording}
    for place, wording in enumerate(wordings):
        others = [order for order in reading.order if order != wording.order and order in used]
        known = {normal(word): word for word in (*wording.words, *wording.order)}
        tags = partial(
            dmc.TagsInput,
            label="Answers from lowest to highest",
            description=f"In {listed(map(shortened, wording.columns), 1)}. Pick them in turn.",
            data=list(known.values()),
            clearable=True,
            clearButtonProps=aria(label="Clear the order"),
            splitChars=[],
        )

        # An emptied list is the start of a new order, so the present one stands until then.
        def reorder(order: list[str], others: list[tuple[str, ...]] = others) -> Changes:
            return {"order": [order, *others]} if order else {}

        yield Control(f"order:{place}", "answers", list(wording.order), tags, reorder)


def _file(source: Source) -> Iterator[Control]:
    found, reading, table = source.found, source.reading, source.table

    def proposed(field: str, label: str, values: Sequence[str] | dict[str, str]) -> Control:
        build = _select(label, values, placeholder="Automatic", clearable=True)
        return Control(field, "file", getattr(reading, field), build, lambda new: {field: new})

    header = partial(
        dmc.NumberInput,
        label="Row of column names (0: none)",
        placeholder="Automatic",
        min=0,
        allowDecimal=False,
        hideControls=True,
        debounce=True,
    )
    yield Control(
        "header_row",
        "file",
        "" if reading.header_row is None else reading.header_row,
        header,
        lambda row: {**dict(Reading()), **dict(reading.for_parsing()), "header_row": _or_none(row)},
    )
    yield proposed("encoding", "Encoding", _ENCODINGS)
    yield proposed("decimal", "Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"})
    if table is None:
        return
    yield proposed("layout", "Layout", {"wide": "A row per person", "long": "A row per answer"})
    if found.long or reading.layout == "long":
        names = list(table.frame)
        yield proposed("id", "Person column", names)
        yield proposed("item_column", "Item column", names)
        yield proposed("answer_column", "Answer column", names)
        asked = found.problem and "repeats" in found.problem.fields
        repeats = {"first": "Keep the first", "last": "Keep the last"}
        yield Control(
            "repeats",
            "question" if reading.repeats or asked else "file",
            reading.repeats,
            _select("Repeated answers", repeats, placeholder="Stop", clearable=True),
            lambda which: {"repeats": which},
        )
        yield Control(
            "preset",
            "file",
            found.preset or None,
            _select("Warehouse preset", list(PRESETS), placeholder="None", clearable=True),
            lambda name: {"preset": name or ""},
        )


def _or_none(value: Any) -> Any:
    return None if value == "" else value


def changes_from(source: Source, entered: dict[str, Any]) -> Changes:
    """What the values on the page change.

    Every control is compared, not just the last one touched: Dash drops a reply when a newer edit
    overtakes it, and the older edit must not be lost with it.
    """
    changes: Changes = {}
    for control in controls(source, entered):
        value = entered.get(control.key, control.value)
        if _or_none(value) != _or_none(control.value):
            changes |= control.change(value)
    return changes
