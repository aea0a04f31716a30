"""Stage 1, cells: their text as numbers, however the numbers were written."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.tables.names import hint

BLANKS = frozenset(
    {"", ".", "-", "--", "–", "—", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n"}
    | {"#n/a", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
)
"""What programs write in place of an empty cell, in lower case."""

LARGEST = 1e15
"""A longer number is an id, whose last digits a float would change."""

_PLAIN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_COMMA = r"[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?"
_TICKS = re.compile(r"[1-9][0-9]?(,[1-9][0-9]?)+")
_DIGITS = "[0-9０-９.,．，'’ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]+"
_DRESSED = f"['$€£]? ?[-+−–＋－]?{_DIGITS}(?:[eE][-+]?[0-9]+)? ?[%$€£]?"


def _grouped(mark: str) -> str:
    """Digits in groups of three, as in 12,345."""
    return rf"[-+]?[1-9][0-9]{{0,2}}(?:[{mark}][0-9]{{3}})+"


def decimal_mark(words: pd.Series, separator: str) -> str | None:
    """The mark that most of a file's fractions use. 1,234 and 1.234 are no evidence."""
    commas = words[words.str.contains(",", regex=False)]
    commas = commas[commas.str.fullmatch(_COMMA)]
    if commas.empty:
        return "."
    points = words[words.str.fullmatch(r"[-+]?[0-9]*\.[0-9]+")]
    for_point = (~points.str.fullmatch(_grouped("."))).sum()
    for_comma = (~commas.str.fullmatch(_grouped(","))).sum()
    # Between commas, "1,4" is more often two ticked boxes than a fraction.
    if separator == "," and len(points):
        return "."
    if for_comma > for_point or (separator == ";" and points.empty):
        return ","
    return "." if for_point else None


def numbers(words: pd.Series, decimal: str | None) -> NDArray[np.float64]:
    """Each word's value, NaN where it is none. `decimal` settles 1,234 and 1.234."""
    words = words.reset_index(drop=True)
    ready = words.str.fullmatch(_PLAIN)
    if decimal == ",":
        ready &= ~words.str.fullmatch(_grouped("."))
    rest = words[~ready]
    rest = _undressed(rest[rest.str.fullmatch(_DRESSED)], decimal)
    values = np.full(len(words), np.nan)
    for part in (words[ready], rest[rest.str.fullmatch(_PLAIN)]):
        values[part.index] = part.str.removeprefix("+").astype("float64[pyarrow]").to_numpy(float)
    values[np.abs(values) >= LARGEST] = np.nan
    return values


class Words:
    """The distinct words of a file or a column, from which its columns get their types."""

    def __init__(self, words: pd.Series, decimal: str | None) -> None:
        self.words, self.values = words, numbers(words, decimal)
        self.blank = words.str.lower().isin(BLANKS).to_numpy()
        # An id such as 007 needs its text.
        self.numeric = self.blank | ~(np.isnan(self.values) | words.str.match("0[0-9]").to_numpy())
        self.dressed = ~self.blank & ~words.str.fullmatch(r"-?[0-9]+").to_numpy()
        self.comma = words.str.contains(",", regex=False).to_numpy()

    def column(self, name: str, codes: NDArray[np.integer]) -> Any:
        """Cells, given by their places in `words`: numbers, unless that would lose something."""
        if self.numeric[codes].all() and not self.dressed[codes].any():
            return self.values[codes]
        places, used = pd.factorize(codes)
        words = self.words.array[used]
        if self._are_ticks(codes, used):
            words = pd.Series(words).str.replace(",", ", ").array
        elif self.numeric[used].all():
            # The ids 1.1 and 1.10 are one number.
            collide = len(used) == len(codes) > len(np.unique(self.values[used], equal_nan=False))
            if not (collide or hint(name) == "id"):
                return self.values[codes]
        kept = np.asarray(words != "")
        renumbered = np.where(kept, kept.cumsum() - 1, -1)
        return pd.Categorical.from_codes(renumbered[places], pd.Index(words[kept]))

    def _are_ticks(self, codes: NDArray[np.integer], used: NDArray[np.integer]) -> bool:
        """Whether "1,3" is two ticked boxes. Fractions do not all rise, unless they are halves."""
        later: set[str] = set()
        for word in self.words.array[used[self.comma[used]]]:
            parts = word.split(",")
            if not _TICKS.fullmatch(word) or parts != sorted(set(parts), key=int):
                return False
            later |= set(parts[1:])
        return (
            bool(later - {"5", "25"}) and self.comma[codes].sum() > 4 and max(map(int, later)) < 31
        )


def _undressed(words: pd.Series, decimal: str | None) -> pd.Series:
    """Numbers without units and thousands marks, and with a decimal point."""
    if words.empty:
        return words
    words = words.str.normalize("NFKC").str.replace("[−–]", "-", regex=True).str.strip("'$€£% ")
    spaced = words.str.fullmatch(_grouped(" '’") + r"(?:[.,][0-9]+)?")
    words = words.mask(spaced, words.str.replace("[ '’]", "", regex=True))
    for thousands, mark in (",.", ".,"):
        grouped = words.str.fullmatch(rf"{_grouped(thousands)}(?:[{mark}][0-9]+)?")
        if decimal != mark:
            grouped &= ~words.str.fullmatch(rf"[-+]?[0-9]+[{thousands}][0-9]{{3}}")
        words = words.mask(grouped, words.str.replace(thousands, "", regex=False))
    if decimal is None:
        words = words[~words.str.fullmatch(_grouped(","))]
    return words.str.replace(",", ".", regex=False)
