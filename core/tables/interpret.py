"""From a tidy table to validated responses."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import limits, long, persons, questionnaires
from core.tables.columns import Column, codes_among, columns_of
from core.tables.findings import Findings
from core.tables.irw import PRESETS, preset_name
from core.tables.names import prefix
from core.tables.patterns import sums_to_constant
from core.tables.phrases import counted, listed, quoted
from core.tables.questionnaires import Block, Reason
from core.tables.read import read_table
from core.tables.reading import Reading, matching, require, select
from core.tables.recode import Recoder, check_words, item_scales, scale_notes
from core.tables.responses import Responses
from core.tables.table import Table

_NOT_ITEMS = {
    "score": "Not items, because they are totals or means",
    "timing": "Not items, because they are timings",
    "other": "Not used",
}


def load(path: str | Path, **choices: Any) -> Responses:
    """The responses in a file. `choices` are the fields of `Reading`."""
    reading, path = Reading.checked(**choices), Path(path)
    limits.check_size(path.stat().st_size)
    return interpret(read_table(path.read_bytes(), path.name, reading), reading)


def interpret(table: Table, reading: Reading) -> Responses:
    """The responses, or a refusal if anything is wrong or left open."""
    findings = examine(table, reading)
    if findings.question or findings.responses is None:
        raise InputError(findings.question or findings.problem)
    return findings.responses


def examine(table: Table, reading: Reading) -> Findings:
    """Every proposal and decision about a table. It does not refuse, but says what is wrong."""
    found = Findings(notes=list(table.notes))
    try:
        table, reading, long_items = _arrange(table, reading, found)
        found.columns = columns_of(found.frame, table, reading)
        blocks = _choose_items(table, reading, long_items, found)
        _choose_covariates(reading, long_items, found)
        found.responses = _responses(table, reading, blocks, found)
    except InputError as error:
        found.problem = str(error)
    return found


def by_person(table: Table, reading: Reading) -> Findings:
    """A row per person, the id, and the columns as numbers: all that precedes guessing at items."""
    found = Findings(notes=list(table.notes))
    table, reading, _ = _arrange(table, reading, found)
    found.columns = columns_of(found.frame, table, reading)
    return found


def _arrange(table: Table, reading: Reading, found: Findings) -> tuple[Table, Reading, list[str]]:
    """Make a row per person. Returns the table and reading for that, and a long file's items."""
    frame = table.frame
    form = found.long = long.long_form(frame, reading)
    found.preset = preset_name(table.name, reading.preset) if form or reading.preset else ""
    if found.preset:
        reading = _with_preset(reading, frame, found)
    found.where = reading.where
    frame = long.narrowed(frame, reading.where, found.notes)
    items: list[str] = []
    if form:
        if form.open:
            found.question = (
                f"The file has {len(form.ratings)} rating columns: {listed(form.ratings)}. "
                f"Choose one (--answer-column {form.answer})."
            )
        frame, items = long.pivot(frame, form, reading, found.notes)
        reading = reading.replace(items=long.item_patterns(reading, form))
        labels = dict.fromkeys(items, table.value_labels.get(form.answer, {}))
        table = replace(table, value_labels=table.value_labels | labels)
        person = form.id if form.id not in items else f"{form.id} (column)"
    else:
        limits.check(len(frame), limits.MAX_PERSONS, "persons")
        person = persons.propose_id(frame) if reading.id is None else reading.id
        person = person and require([person], list(frame), "column")[0]
        if reading.id is None and person in reading.items:
            person = ""
        if not person and table.empty_rows and not reading.where:
            frame = frame.reindex(frame.index.union(table.empty_rows))
    if found.preset and len(frame) > (size := PRESETS[found.preset].persons or len(frame)):
        found.notes.append(f"Kept a fixed random sample of {size:,} of the {len(frame):,} persons.")
        frame = frame.iloc[np.sort(np.random.default_rng(0).permutation(len(frame))[:size])]
    found.frame = frame
    found.roles = {name: "id" if name == person else "other" for name in frame}
    return table, reading, items


def _with_preset(reading: Reading, frame: pd.DataFrame, found: Findings) -> Reading:
    preset = PRESETS[found.preset]
    found.notes.append(f"Applied the preset for the warehouse table {found.preset} (--preset).")
    where = reading.where
    if preset.first_wave and "wave" in frame:
        where = {"wave": long.levels_of(frame["wave"])[0], **where}
    return reading.replace(
        kind=reading.kind or "slider",
        bounds=reading.bounds or preset.bounds,
        items=reading.items or preset.items,
        where=where,
        repeats=reading.repeats or "first",
    )


def _choose_items(
    table: Table, reading: Reading, long_items: list[str], found: Findings
) -> list[Block]:
    """Give the items their role, and return blocks that hold them all."""
    names = long_items or [name for name, role in found.roles.items() if role != "id"]
    columns = [found.columns[name] for name in names]
    reasons = {} if long_items else questionnaires.set_aside(columns, table)
    found.roles |= reasons
    found.reasons = reasons
    valid = codes_among(reading.valid)
    excluded = require(reading.exclude, list(found.roles), "column")
    excluded += select(reading.covariates or (), names) if not reading.items else []
    candidates = [column for column in columns if column.name not in reasons]
    blocks = questionnaires.blocks_of(candidates, table, valid)
    found.blocks = questionnaires.on_offer(blocks)
    if reading.items:
        require(reading.items, names, "item" if long_items else "column")
        chosen = {name for pattern in reading.items for name in meant(pattern, names, reasons)}
    else:
        open_blocks = [block for block in blocks if not set(block.names) <= set(excluded)]
        if long_items:
            proposed, rivals = questionnaires.rival_scales(open_blocks, reading.kind)
        else:
            proposed, rivals = questionnaires.propose_items(
                open_blocks, table, reasons, reading.kind
            )
        chosen = {name for block in proposed for name in block.names}
        if rivals:
            options = listed([f"{b.name} ({len(b.columns)} items)" for b in rivals], 10)
            found.question = (
                f"The file holds several questionnaires: {options}. "
                "Choose the items to analyse (--items)."
            )
    items = [name for name in names if name in chosen and name not in excluded]
    found.roles |= dict.fromkeys(items, "item")
    limits.check(len(items), limits.MAX_ITEMS, "items", "Choose fewer (--items).")
    if not items and (reading.items or reading.exclude):
        raise InputError("No items are left. Choose at least two (--items).")
    if not items and table.decimal is None:
        raise InputError(
            "Say whether the comma in a number like 1,234 is a decimal mark (--decimal)."
        )
    if not items:
        raise InputError(
            f"No ratings were found in the columns {listed(names)}. At least two columns must hold "
            "numbers, or answers such as “Agree”, on one scale. If they do, choose them (--items)."
        )
    chosen_columns = [found.columns[name] for name in items]
    blocks = questionnaires.blocks_of(chosen_columns, table, valid)
    return questionnaires.with_shared_scale(blocks, valid, every=bool(long_items))


def meant(pattern: str, names: list[str], reasons: dict[str, Reason]) -> list[str]:
    """A glob such as IAS_* is not meant to bring in IAS_sum, unless it finds nothing else."""
    found = matching(pattern, names)
    ratings = [name for name in found if reasons.get(name) in (None, "background")]
    return ratings if len(ratings) > 1 else found


def _choose_covariates(reading: Reading, long_items: list[str], found: Findings) -> None:
    others = [name for name, role in found.roles.items() if role != "item"]
    if reading.covariates is not None:
        chosen = require(reading.covariates, list(found.roles), "column")
    else:
        ratings = {name for block in found.blocks if block.named for name in block.names}
        ratings |= {*long_items, *select(reading.exclude, others)}
        chosen = [
            name
            for name in others
            if found.roles[name] in ("background", "text", "other")
            and name not in ratings
            and persons.could_group(found.frame[name])
        ]
    found.roles |= {name: "covariate" for name in chosen if found.roles[name] not in ("item", "id")}
    for role, words in _NOT_ITEMS.items():
        if names := [name for name, given in found.roles.items() if given == role]:
            found.notes.append(f"{words}: {counted(len(names), 'column')} ({listed(names, 4)}).")


def _responses(table: Table, reading: Reading, blocks: list[Block], found: Findings) -> Responses:
    frame, notes, names = found.frame, found.notes, found.having("item")
    person = next(iter(found.having("id")), "")
    ids = persons.texts_of(frame[person] if person else pd.Series(np.arange(len(frame)) + 1))

    def locate(row: int) -> str:
        return f"for person {quoted(ids[row])}" if found.long else f"in row {frame.index[row]:,}"

    def locate_word(column: Column, word: str) -> str:
        return locate(int((frame[column.name] == word).argmax()))

    found.scales = item_scales(blocks, names, reading, list(found.roles))
    discrete = all(scale.discrete for scale in found.scales.values())
    found.kind = kind = reading.kind or ("likert" if discrete else "slider")
    found.dimensions = _dimensions(names, list(found.roles), table, reading)
    columns = [found.columns[name] for name in names]
    check_words(columns, locate_word)
    recoder = Recoder(kind, reading, locate)
    answers = np.empty((len(frame), len(names)), order="F")
    items = []
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        item, answers[:, place] = recoder.recode(column, found.scales[name], table.labels)
        items.append(item.model_copy(update={"dimension": found.dimensions.get(name, "")}))
    found.codes = list(recoder.codes)
    notes += _wording_notes(columns) + recoder.notes() + scale_notes(found.scales)
    covariates = {
        name: persons.covariate(frame[name], found.columns[name], reading, notes)
        for name in found.having("covariate")
    }
    responses = Responses(
        items=tuple(items),
        ids=ids,
        answers=answers,
        id_column=person or "id",
        covariates=covariates,
        totals=tuple(found.columns[name].values for name in found.having("score")),
        dimensions_given=reading.dimensions is not None,
    )
    require(reading.reverse, list(found.roles), "column")
    if reverse := select(reading.reverse, names):
        responses = responses.mirrored(reverse)
        notes.append(f"Reversed: {counted(len(reverse), 'item')} ({listed(reverse, 10)}).")
    responses = _varying(responses, notes)
    notes += _cautions(responses, found)
    return responses.model_copy(
        update={"notes": tuple(notes), "answers": np.ascontiguousarray(responses.answers)}
    )


def _dimensions(
    names: list[str], every: list[str], table: Table, reading: Reading
) -> dict[str, str]:
    if reading.dimensions is None:
        stems = [questionnaires.family(name, table) or prefix(name) for name in names]
        sizes = Counter(stems)
        if "" in sizes or len(sizes) < 2 or min(sizes.values()) < 2:
            return {}
        return dict(zip(names, stems, strict=True))
    found: dict[str, str] = {}
    for dimension, patterns in reading.dimensions.items():
        require(patterns, every, "column")
        for name in select(patterns, names):
            if found.setdefault(name, dimension) != dimension:
                raise InputError(
                    f"{quoted(name)} is in the dimensions {found[name]} and {dimension}. "
                    "An item belongs to one (--dimension)."
                )
    return found


def _wording_notes(columns: list[Column]) -> list[str]:
    scales = Counter(tuple(sorted(column.labels.items())) for column in columns if column.wording)
    return [
        f"Coded, in {counted(count, 'item')}: "
        f"{', '.join(f'{code:g} = {word}' for code, word in labels)}."
        for labels, count in scales.items()
    ]


def _varying(responses: Responses, notes: list[str]) -> Responses:
    """Without the items that cannot tell persons apart."""
    counts = (~np.isnan(responses.answers)).sum(axis=0)
    names = np.array(responses.names, dtype=object)
    varies = ~np.isin(names, responses.constant)
    # A few equal answers show no constancy, and a Likert model can use them through its priors.
    enough = [np.clip(counts.max(), 1, 5) if item.categories else 1 for item in responses.items]
    constant = ~varies & (counts >= enough)
    for unfit, why in (
        (constant, "everyone gave the same answer"),
        (counts == 0, "nobody answered"),
    ):
        if unfit.any():
            notes.append(f"Set aside, because {why}: {listed(names[unfit], 10)}.")
    if varies.sum() < 2:
        raise InputError(
            "At least two items with differing answers are needed, and "
            f"{f'only {listed(names[varies])} has' if varies.any() else 'none has'} them. "
            "Choose more items (--items), or add more persons."
        )
    unfit = constant | (counts == 0)
    return responses.without(names[unfit]) if unfit.any() else responses


def _cautions(responses: Responses, found: Findings) -> list[str]:
    notes = []
    if silent := len(responses.ids) - len(responses.answering):
        notes.append(f"Without any answer: {counted(silent, 'person')}, whose scores stay empty.")
    if not found.long and len(responses.items) > 3 * len(responses.ids):
        notes.append("There are far more items than persons. Check that each row is one person.")
    for categories in dict.fromkeys(item.categories for item in responses.items if item.categories):
        alike = [item.categories == categories for item in responses.items]
        answers = pd.unique(responses.answers[:, alike].ravel())
        if unchosen := [f"{code:g}" for code in categories if code not in answers]:
            notes.append(
                f"Nobody chose {listed(unchosen)} on the scale from {categories[0]:g} to "
                f"{categories[-1]:g}. If an end of it is a code for no answer, say so (--missing)."
            )
    given = [id for id in responses.ids if id]
    if repeats := len(given) - len(set(given)):
        notes.append(f"An id comes again in {counted(repeats, 'row')}. Each row is its own person.")
    if sums_to_constant([found.columns[name] for name in responses.names]):
        notes.append(
            "Each person's answers add up to the same total. These models assume free answers, "
            "and do not hold for allocations or ranks."
        )
    return notes
