"""Stage 4, roles: the columns that are no ratings, each with the reason."""

import re
from collections import Counter
from difflib import get_close_matches

import numpy as np

from core.errors import InputError
from core.tables.columns import Column
from core.tables.evidence import Evidence, derived_scores
from core.tables.names import hint, stem
from core.tables.phrases import quoted
from core.tables.scales import Pool
from core.tables.table import Table

BOOKKEEPING, TIMING, SCORE = "bookkeeping", "a timing", "a total or mean"
BACKGROUND, TEXT, TICKS, RECORDS = "a background question", "text", "ticked boxes", "JSON records"
CONSTANT, EMPTY = "everyone gave the same answer", "nobody answered"
_BY_HINT = {"id": BOOKKEEPING, "metadata": BOOKKEEPING, "timing": TIMING, "score": SCORE}


def families_of(names: list[str], table: Table) -> dict[str, str]:
    """The stem or grid question that each column shares with its kin, as most of them spell it."""
    written = {}
    for name in names:
        question = table.questions.get(name, "")
        # Where the name is just the line of a grid, a digit in it is no item number.
        is_line = question and table.labels[name].endswith(name)
        written[name] = question if is_line else stem(name) or question
    keys = {name: re.sub(r"[\s_.-]+", " ", kin.casefold()) for name, kin in written.items()}
    sizes, uses = Counter(filter(None, keys.values())), Counter(written.values())
    usual = {keys[n]: written[n] for n in sorted(names, key=lambda n: (uses[written[n]], n))}
    # A slip of the hand leaves a lone stem close to a family that lacks just its number.
    numbers = {name: name[len(written[name]) :] for name in names}
    kin, taken = [key for key in sizes if sizes[key] > 1], {(keys[n], numbers[n]) for n in names}
    lone = [name for name, key in keys.items() if sizes[key] == 1 and re.fullmatch(r"\D{4,}", key)]
    for name in lone[:20]:
        for close in get_close_matches(keys[name], kin, 1, 0.75):
            keys[name] = keys[name] if (close, numbers[name]) in taken else close
    return {name: usual[key] if sizes[key] > 1 else "" for name, key in keys.items()}


def no_ratings(pools: dict[str, Pool], families: dict[str, str], table: Table) -> dict[str, str]:
    """By what their cells and their names show. `families` has only the names that may tell."""
    sizes, reasons = Counter(families.values()), {}
    enough = min(5, max((pool.columns[0].count for pool in pools.values()), default=0))
    for name, pool in pools.items():
        kin = families.get(name, "")
        kin = kin if sizes[kin] > 2 else ""
        clue = hint(name, table.labels.get(name, "")) if name in families else ""
        # time_1 to time_5 and school_1 to school_5 are ratings, but race_1 to race_5 are boxes.
        rated = {
            "timing": pool.scale.discrete,
            "background": hint(kin) == clue and not (pool.binary or kin.lower().startswith("cov")),
        }.get(clue, clue != "id" and hint(kin) == clue and kin.lower() != "sc")
        by_name = "" if not clue or (kin and rated) else _BY_HINT.get(clue, BACKGROUND)
        by_cells = _by_cells(pool, enough)
        if name in families and not kin and _counts_rows(pool.columns[0]):
            by_name = by_name or BOOKKEEPING
        named = by_name == BOOKKEEPING or (by_name == BACKGROUND and by_cells in (CONSTANT, TEXT))
        if reason := by_name if named else by_cells or by_name:
            reasons[name] = reason
    return reasons


def _by_cells(pool: Pool, enough: int) -> str:
    (column,) = pool.columns
    if not (words := list(column.unread)):
        constant = len(pool.values) == 1 and column.count >= enough
        return CONSTANT if constant else "" if column.count else EMPTY
    if all(re.fullmatch(r"\d+(, \d+)+|…", word) for word in words) and column.unread.total() > 4:
        return TICKS
    if len(words) == 1 and pool.values[pool.sure].tolist() == [0]:
        return TICKS
    if column.unread.total() > column.count and words[0].startswith('{"'):
        return RECORDS
    shared = column.wording is not None and len(column.wording.columns) > 2
    return TEXT if column.unread.total() > column.count and not shared else ""


def _counts_rows(column: Column) -> bool:
    steps = np.diff(column.values)
    return len(steps) > 3 and bool((steps >= 1).all() and np.median(steps) == 1)


def derived(
    columns: list[Column], families: dict[str, str], evidence: Evidence, *, long: bool
) -> dict[str, str]:
    """The columns that were computed from others: copies, totals and means."""
    sizes, ratings, reasons = Counter(filter(None, families.values())), set(columns), {}

    def lateness(column: Column) -> tuple[int, int]:
        return -sizes[families[column.name]], len(re.sub(r"[\W\d_]", "", column.name))

    for one, other, mirrored in evidence.copies():
        original, copy = sorted((one, other), key=lateness)
        # Two items in their own right with the same answers are a fault that the analyses name.
        siblings = families[one.name] == families[other.name] and lateness(one) == lateness(other)
        twins = (siblings and families[one.name]) or (long and original.name not in copy.name)
        if ratings >= {one, other} and (mirrored or not twins):
            reasons[copy.name] = f"a {'mirrored ' * mirrored}copy of {quoted(original.name)}"
    rest = [column for column in columns if column.name not in reasons]
    loose = {column for column in rest if not families[column.name]}
    return reasons | {column.name: SCORE for column in derived_scores(rest, loose)}


def refuse_matrix(table: Table) -> None:
    """A correlation or covariance matrix has a row for each column, and is symmetric."""
    frame = table.frame
    if not 2 < frame.shape[1] - 1 <= len(frame) + 1 <= frame.shape[1] + 5:
        return
    numbers = frame.select_dtypes(float)
    square = numbers.to_numpy()[:, -len(frame) :][: numbers.shape[1]]
    mirrored = len(square) > 2 and not (np.abs(square - square.T) > 1e-6).any()
    named = frame.iloc[:, 0].isin(frame.columns).mean() > 0.7 and frame.dtypes.iloc[0] == "category"
    if named or (mirrored and (square % 1 > 0).sum() > len(square)):
        raise InputError(
            "This is a matrix of correlations or covariances: its rows are its columns. "
            "The models need the answers themselves, with a row for each person."
        )
