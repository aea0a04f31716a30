"""From a tidy table to validated responses, through stages that each run once."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import limits, long, persons, questions, roles
from core.tables.columns import columns_of
from core.tables.evidence import Evidence
from core.tables.findings import Findings
from core.tables.irw import PRESETS, preset_name
from core.tables.phrases import listed, quoted
from core.tables.questionnaires import OTHER_SCALE, UNRELATED, Block, Survey
from core.tables.read import read_table
from core.tables.reading import Reading, matching, require, select
from core.tables.recode import responses_of
from core.tables.responses import Responses
from core.tables.scales import Pool, Scale
from core.tables.table import Table

_OPEN_TO_DOUBT = (None, roles.BACKGROUND, roles.BOOKKEEPING, roles.TIMING, roles.SCORE)
"""Reasons that the answers can overrule."""
_CHOSEN, _EXCLUDED, _ELSEWHERE = "your choice", "left out by you", "another questionnaire"
_AS_KIN, _BY_SCALE = "named like the other items", "on the scale of the other items"


def load(path: str | Path, **choices: Any) -> Responses:
    """The responses in a file. `choices` are the fields of `Reading`."""
    reading, path = Reading.checked(**choices), Path(path)
    limits.check_size(path.stat().st_size)
    return interpret(read_table(path.read_bytes(), path.name, reading), reading)


def interpret(table: Table, reading: Reading) -> Responses:
    """The responses, or a refusal if anything is wrong or left open."""
    found = examine(table, reading)
    if refusal := found.refusal:
        raise refusal
    assert found.responses
    return found.responses


def examine(table: Table, reading: Reading) -> Findings:
    """Every proposal and decision about a table. It does not refuse, but says what is wrong."""
    found = Findings(notes=list(table.notes), reasons=dict.fromkeys(table.empty_columns, "empty"))
    try:
        roles.refuse_matrix(table)
        table, reading, long_items = _arrange(table, reading, found)
        survey = _survey(table, reading, long_items, found)
        items = _choose_items(survey, table, reading, found)
        _choose_covariates(survey, reading, found)
        _choose_scales(survey, items, reading, found)
        found.dimensions = _dimensions(survey, items, reading, list(found.roles))
        found.responses = responses_of(found, table, reading)
    except InputError as error:
        found.problem = error.with_traceback(None)
    return found


def by_person(table: Table, reading: Reading) -> Findings:
    """A row per person, the id, and the columns as numbers: all that precedes guessing at items."""
    found = Findings(notes=list(table.notes))
    _arrange(table, reading, found)
    return found


def _arrange(table: Table, reading: Reading, found: Findings) -> tuple[Table, Reading, list[str]]:
    """Make columns by person. Returns the table and reading for them, and a long file's items."""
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
            text = f"The file has {len(form.ratings)} rating columns: {listed(form.ratings)}."
            refusal = InputError(f"{text} Choose one.", "answer_column")
            found.question = questions.Question(refusal, sound=True)
        found.reasons |= dict.fromkeys(frame, "varies within a person")
        found.reasons |= {form.item: "names the items", form.answer: "holds the answers"}
        patterns = [item for item in reading.items if item.casefold() != form.answer.casefold()]
        reading = reading.replace(items=tuple(patterns))
        frame, items = long.pivot(frame, form, reading, found.notes)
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
    found.roles = {name: "id" if name == person else "unused" for name in frame}
    found.reasons |= dict.fromkeys(frame, "constant within a person" if form else OTHER_SCALE)
    if person in found.roles:
        found.reasons[person] = _CHOSEN if reading.id else "names the persons"
    found.columns = columns_of(frame, table, reading)
    return table, reading, items


def _with_preset(reading: Reading, frame: pd.DataFrame, found: Findings) -> Reading:
    preset = PRESETS[found.preset]
    found.notes.append(f"Applied the preset for the warehouse table {found.preset}.")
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


def _survey(table: Table, reading: Reading, long_items: list[str], found: Findings) -> Survey:
    """Each column's scale and role, as far as it shows them without the questionnaires."""
    names = long_items or found.having("unused")
    pools = {name: Pool([found.columns[name]]) for name in names}
    families = roles.families_of(names, table)
    # The items of a long file may be words such as "age" and "time", which were rated.
    telling = not long_items or 2 * sum(map(bool, families.values())) > len(names)
    aside = found.aside = roles.no_ratings(pools, families if telling else {}, table)
    evidence = Evidence(list(pools.values()))
    ratings = [found.columns[name] for name in names if name not in aside]
    aside |= roles.derived(ratings, families, evidence, long=bool(long_items))
    found.reasons |= dict.fromkeys(long_items, OTHER_SCALE) | aside
    return Survey(pools, families, aside, evidence, reading.kind, bool(long_items))


def _choose_items(survey: Survey, table: Table, reading: Reading, found: Findings) -> list[str]:
    names, aside = list(survey.pools), survey.aside
    what = "item" if survey.long else "column"
    require([*reading.items, *reading.include], names, what)
    given = {n for one in (*reading.items, *reading.include) for n in meant(one, names, aside)}
    excluded = set(require(reading.exclude, list(found.roles), "column"))
    excluded |= set(select(reading.covariates or (), names)) - given
    blocks = survey.blocks([name for name in names if name not in aside])
    fewest = max(3, len(blocks[0].columns) / 3) if blocks else 0
    found.blocks = [block for block in blocks if block.family or len(block.columns) >= fewest]
    found.reasons |= {name: _ELSEWHERE for block in found.blocks for name in block.names}
    blocks = [] if reading.items else [block for block in blocks if set(block.names) - excluded]
    chosen = _propose(survey, blocks, given | excluded, table, reading, found) if blocks else {}
    chosen |= dict.fromkeys(given, _CHOSEN)
    unfit = {name for name, reason in aside.items() if reason in (roles.CONSTANT, roles.EMPTY)}
    items = [name for name in names if name in chosen and name not in excluded | unfit]
    found.roles |= dict.fromkeys(items, "item")
    found.reasons |= {name: chosen[name] for name in items}
    found.reasons |= dict.fromkeys(select(reading.exclude, names), _EXCLUDED)
    limits.check(len(items), limits.MAX_ITEMS, "items", "Choose fewer.", "items")
    if not items:
        raise _no_items(survey, table, reading)
    return items


def _propose(
    survey: Survey,
    blocks: list[Block],
    settled: set[str],
    table: Table,
    reading: Reading,
    found: Findings,
) -> dict[str, str]:
    """The items, each with the reason. The user has spoken on the `settled` columns."""
    blocks = survey.preferred(blocks)
    question = questions.which_questionnaire(survey, blocks, table.survey_export)
    if question and (question.sound or reading.dimensions is None):
        found.question, blocks = found.question or question, blocks[:1]
    rivals = {name for b in found.blocks if b.family and b not in blocks for name in b.names}
    names = [name for name in survey.pools if survey.aside.get(name) in _OPEN_TO_DOUBT]
    blocks = [replace(block) for block in blocks]
    reasons, split = survey.complete(
        blocks, [n for n in names if n not in settled and n not in rivals]
    )
    found.reasons |= reasons
    if split and not found.question:
        found.question = questions.whether_items(split, survey, reading)
    return {name: _AS_KIN if b.family else _BY_SCALE for b in blocks for name in b.names}


def meant(pattern: str, names: list[str], aside: dict[str, str]) -> list[str]:
    """A glob such as IAS_* is not meant to bring in IAS_sum, unless it finds nothing else."""
    found = matching(pattern, names)
    ratings = [name for name in found if aside.get(name) in (None, roles.BACKGROUND)]
    return ratings if len(ratings) > 1 else found


def _no_items(survey: Survey, table: Table, reading: Reading) -> InputError:
    if reading.items or reading.exclude:
        return InputError("No items are left. At least two must have differing answers.", "items")
    if table.decimal is None:
        return InputError(
            "Say whether the comma in a number like 1,234 is a decimal mark.", "decimal"
        )
    if packed := [name for name, reason in survey.aside.items() if reason == roles.RECORDS]:
        return InputError(
            f"The answers are packed as JSON into the cells of {quoted(packed[0])}, as jsPsych "
            "saves them. Unpack them into a column for each item."
        )
    return InputError(
        f"No ratings were found in the columns {listed(survey.pools)}. At least two columns must "
        "hold differing numbers, or answers such as “Agree”, on one scale. If so, choose them.",
        "items",
    )


def _choose_covariates(survey: Survey, reading: Reading, found: Findings) -> None:
    others = found.having("unused")
    if reading.covariates is not None:
        chosen = [
            n for n in require(reading.covariates, list(found.roles), "column") if n in others
        ]
        found.reasons |= dict.fromkeys(chosen, _CHOSEN)
    else:
        ratings = {name for block in found.blocks if block.family for name in block.names}
        ratings |= {*select(reading.exclude, others), *(survey.pools if survey.long else ())}
        personal = (None, roles.BACKGROUND, roles.TEXT)
        chosen = [
            name for name in others if survey.aside.get(name) in personal and name not in ratings
        ]
        chosen = [name for name in chosen if persons.could_group(found.frame[name])]
    found.roles |= dict.fromkeys(chosen, "covariate")
    by_reason = defaultdict(list)
    for name in others:
        why = found.reasons[name].partition(" of “")[0]
        if why == UNRELATED or not (name in chosen or why in (roles.BOOKKEEPING, roles.BACKGROUND)):
            by_reason[why].append(name)
    found.notes += [f"Not items ({why}): {listed(names, 4)}." for why, names in by_reason.items()]


def _choose_scales(survey: Survey, items: list[str], reading: Reading, found: Findings) -> None:
    """Each item's scale: as given for it, or for all, or else as its pool suggests."""
    given = dict.fromkeys(items, reading.bounds)
    for pattern, own in reading.item_bounds.items():
        given |= dict.fromkeys(require([pattern], list(found.roles), "column"), own)
    scales, columns = {}, [found.columns[name] for name in items]
    for pool, scale in survey.scales(items).items():
        for column in pool.columns:
            ends = given[column.name]
            scales[column.name] = (
                Scale(ends[0], ends[1], scale.discrete, "given") if ends else scale
            )
        if not found.question:
            asked = min((scales[c.name] for c in pool.columns), key=lambda s: s.source == "given")
            found.question = questions.AboutScale(pool, asked, columns, reading).first(
                survey.evidence
            )
    found.scales = {name: scales[name] for name in items}
    found.kind = reading.kind or (
        "likert" if all(s.discrete for s in scales.values()) else "slider"
    )


def _dimensions(
    survey: Survey, items: list[str], reading: Reading, every: list[str]
) -> dict[str, str]:
    if reading.dimensions is None:
        return survey.dimensions(items)
    found: dict[str, str] = {}
    for dimension, patterns in reading.dimensions.items():
        require(patterns, every, "column")
        for name in select(patterns, items):
            if found.setdefault(name, dimension) != dimension:
                cause = f"{quoted(name)} is in the dimensions {found[name]} and {dimension}."
                raise InputError(f"{cause} An item belongs to one.", "dimensions")
    return found
