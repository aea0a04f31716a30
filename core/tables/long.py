"""Long files, which hold one answer a row, turned into a row per person."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import limits
from core.tables.names import hint, stem, words_of
from core.tables.phrases import counted, listed, quoted
from core.tables.reading import Reading, as_text, matching, require, select

_ITEM = re.compile(
    r"(item|question|variable|stimulus|stim|statement)s? ?(id|name|code|number|no|nr)?|name|key"
)
_ANSWER = re.compile(r"resp|(response|answer|rating|score|value)s?( value| code)?")
_OCCASION = re.compile(
    r"wave|rater|time ?(point)?|session|occasion|visit|day|week|phase|condition|round|date"
)
_SAMPLE_ROWS = 50_000


@dataclass
class LongForm:
    id: str
    item: str
    answer: str
    ratings: list[str] = field(default_factory=list)
    """The columns that could be the answer."""
    open: bool = False
    """Whether the choice among them has yet to be made."""
    occasions: list[str] = field(default_factory=list)
    """The columns that tell a person's repeated answers apart."""


def long_form(frame: pd.DataFrame, reading: Reading) -> LongForm | None:
    """The columns of a long file, or None for a wide one."""
    if reading.layout == "wide":
        return None
    names = list(frame)
    forced = bool(reading.layout or reading.item_column or reading.answer_column)

    def given(name: str | None) -> list[str]:
        return require([name], names, "column")[:1] if name else []

    items = given(reading.item_column) or _named(_ITEM, names)
    answers = given(reading.answer_column) or _named(_ANSWER, names)
    top = frame.head(_SAMPLE_ROWS)
    persons = given(reading.id) or [name for name in names if hint(name) == "id"]
    standard = {"id", "item", "resp"} <= {name.lower() for name in names}
    if not (forced or standard):
        stems = pd.Series([stem(name) for name in names if name not in items and not hint(name)])
        if stems[stems != ""].value_counts().max() >= 3 and not (items and answers):
            return None
    labels = [name for name in names if name not in answers and not is_occasion(name)]
    texts = [name for name in labels if top[name].dtype == "category" and not hint(name)]
    pairs = [
        (person, item)
        for person in persons[:3] or [name for name in labels if name not in items][:4]
        for item in items[:2] or texts[:10] or (labels[:3] if forced or answers else [])
        if person != item
    ]
    for person, item in pairs:
        if standard or _crossed(frame[person], frame[item], named=item in items):
            break
    else:
        if not forced:
            return None
        if not pairs:
            raise InputError("A long file needs columns for the person, the item and the answer.")
        person, item = pairs[0]
    form = LongForm(person, item, "")
    others = [name for name in names if name not in (person, item)]
    form.occasions = [name for name in others if is_occasion(name)]
    # A rating column may be given as an item, which is how a wide file would be narrowed.
    wanted = () if reading.answer_column else [item.casefold() for item in reading.items]
    picked = [name for name in others if name.casefold() in wanted]
    if len(picked) > 1:
        raise InputError(f"A long file takes one rating column at a time, not {listed(picked)}.")
    answers = picked or [name for name in answers if name in others]
    named = [name for name in _named(_ANSWER, names) if name in others]
    form.ratings = named or _ratings(top, form, others)
    if not (answers or form.ratings):
        if forced:
            raise InputError("Say which column holds the answers.", "answer_column")
        return None
    form.answer = (answers or form.ratings)[0]
    form.open = len(answers or form.ratings) > 1
    return form


def _named(pattern: re.Pattern[str], names: list[str]) -> list[str]:
    found = [name for name in names if pattern.fullmatch(words_of(name))]
    standard = [name for name in found if name.lower() in ("item", "resp")]
    return standard or sorted(found, key=lambda name: words_of(name) in ("name", "key"))


def is_occasion(name: str) -> bool:
    return bool(_OCCASION.fullmatch(words_of(name)))


def _crossed(persons: pd.Series, items: pd.Series, named: bool) -> bool:
    """Whether persons and items both repeat. Without a telling name, no pair may."""
    rows, kinds = len(persons), items.nunique()
    if persons.nunique() > rows / 1.5 or not (2 if named else 4) <= kinds <= rows / 1.5:
        return False
    return named or pd.concat([persons, items], axis=1).duplicated().mean() < 0.01


def _ratings(top: pd.DataFrame, form: LongForm, names: list[str]) -> list[str]:
    """Columns that vary within persons and within items, and are no timings."""
    names = [name for name in names if not hint(name) and name not in form.occasions]
    names = [name for name in names if not name.lower().startswith("itemcov")][:100]
    varies = [
        (top.groupby(key, observed=True)[names].nunique() > 1).mean() > 0.3
        for key in (form.id, form.item)
    ]
    found = [name for name in names if varies[0][name] and varies[1][name]]
    found = [name for name in found if not _counts_trials(top[name], top[form.id])] or found
    numeric = [name for name in found if top[name].dtype == float]
    return [name for name in numeric if top[name].nunique() > 4] or numeric or found


def _counts_trials(cells: pd.Series, persons: pd.Series) -> bool:
    """Counters and clocks rise through a person's rows, or add up to the same for everyone."""
    if cells.dtype != float:
        return False
    own = cells.groupby(persons, observed=True)
    same = own.ngroups > 3 and own.sum().value_counts(normalize=True).max() > 0.8
    return bool(same or (own.diff().dropna() > 0).mean() > 0.85)


def pivot(
    frame: pd.DataFrame, form: LongForm, reading: Reading, notes: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """A row per person in order of appearance, and which of its columns are items."""
    person_cells = frame[form.id]
    known = person_cells.notna() & frame[form.item].notna() & ~person_cells.isin(["NA"])
    if not known.all():
        notes.append(f"Left out: {counted((~known).sum(), 'row')} without a person or an item.")
        frame = frame[known]
    persons, ids = pd.factorize(frame[form.id])
    items, distinct = pd.factorize(frame[form.item])
    names = [" ".join(as_text(name).split()) for name in distinct]
    limits.check(len(ids), limits.MAX_PERSONS, "persons")
    shown = names
    if len(names) > limits.MAX_COLUMNS or len(ids) * len(names) > limits.MAX_CELLS:
        shown = select(reading.items, names) or names
        remedy = "Choose the items of one questionnaire."
        limits.check(len(shown), limits.MAX_ITEMS, "items", remedy, "items")
        limits.check(len(ids) * len(shown), limits.MAX_CELLS, "persons × items", remedy, "items")
    places = {name: place for place, name in enumerate(dict.fromkeys(shown))}
    items = np.array([places.get(name, -1) for name in names], dtype=int)[items]

    answers = frame[form.answer]
    rows = np.flatnonzero(answers.notna().to_numpy() & (items >= 0))
    wanted = select(reading.items, list(places)) or list(places)
    cells = pd.Index(items[rows] * len(ids) + persons[rows])
    repeated = cells.duplicated(keep=reading.repeats or "first")
    matters = repeated & np.isin(items[rows], [places[name] for name in wanted])
    if matters.any():
        if not reading.repeats:
            raise _repeats_error(frame, form, rows[matters], reading.where)
        notes.append(
            f"Left out: {counted(matters.sum(), 'repeated answer')}. "
            f"Each person's {reading.repeats} answer to an item was kept."
        )
    source = np.full((len(places), len(ids)), -1, np.int32)
    source.flat[cells[~repeated]] = rows[~repeated]
    wide = {name: answers.array.take(source[i], allow_fill=True) for name, i in places.items()}

    about = {}
    for name in frame.columns.drop([form.item, form.answer]):
        codes = pd.factorize(frame[name])[0]
        filled = np.flatnonzero(codes >= 0)
        telling = np.full(len(ids), -1)
        telling[persons[filled]] = filled
        if ((codes == codes[telling][persons]) | (codes < 0)).all():
            column = frame[name].array.take(telling, allow_fill=True)
            about[f"{name} (column)" if name in wide else name] = column
    return pd.DataFrame(about | wide, copy=False), list(places)


def _repeats_error(
    frame: pd.DataFrame, form: LongForm, rows: np.ndarray, where: dict[str, str]
) -> InputError:
    person, item = (as_text(frame[name].iloc[rows[0]]) for name in (form.id, form.item))
    cause = (
        f"Persons answer the same item more than once ({counted(len(rows), 'repeat')}, first "
        f"person {quoted(person)} and item {quoted(item)} in row {frame.index[rows[0]]:,})."
    )
    for name in sorted(form.occasions, key=lambda name: name.lower() not in ("wave", "rater")):
        if len(levels := levels_of(frame[name])) > 1:
            answers = {level: {"where": {**where, name: level}} for level in levels[:6]}
            way = f"Choose one {name} from {listed(levels)}."
            return InputError(f"{cause} {way}", "where", answers=answers)
    return InputError(f"{cause} Choose to keep the first or the last answer.", "repeats")


def levels_of(cells: pd.Series) -> list[str]:
    """The distinct values of a column in their natural order, so that T2 comes before T10."""
    if cells.dtype == float:
        return [as_text(value) for value in np.unique(cells.dropna()).tolist()]
    return sorted(
        cells.dropna().unique(),
        key=lambda word: re.sub(r"\d+", lambda digits: digits[0].zfill(12), word),
    )


def narrowed(frame: pd.DataFrame, where: dict[str, str], notes: list[str]) -> pd.DataFrame:
    """The rows that hold the wanted value in each of the named columns."""
    for pattern, wanted in where.items():
        name = require([pattern], list(frame), "column")[0]
        codes, distinct = pd.factorize(frame[name])
        levels = [as_text(level) for level in distinct]
        if not (found := matching(wanted, levels)):
            cause = f"No row has {quoted(wanted)} as its {name}."
            raise InputError(f"{cause} There are {listed(levels_of(frame[name]))}.", "where")
        kept = np.isin(codes, [levels.index(level) for level in found])
        if not kept.all():
            notes.append(f"Left out: {counted((~kept).sum(), 'row')} whose {name} is not {wanted}.")
        frame = frame[kept]
    return frame
