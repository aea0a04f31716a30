"""The reading notes that put a result in doubt, and so go wherever the result goes.

They quote nothing from the file, because a shared link shows them.
"""

import re
from collections.abc import Iterable

SAME_TOTAL = (
    "Each person's answers add up to the same total. These models assume free answers, "
    "and do not hold for allocations or ranks."
)
TURNED_TABLE = "There are far more items than persons. Check that each row is one person."
REPEATED_IDS = "An id comes again in {}. Each row is its own person."
GUESSED_BOUNDS = (
    "The bounds {:g} and {:g} are a guess, because the answers do not reach both. "
    "Check them against the questionnaire."
)

# Known by their words, which is all that stored results hold of them.
_CAUTIONS = [
    re.compile(".+".join(map(re.escape, re.split(r"\{.*?\}", text))))
    for text in (SAME_TOTAL, TURNED_TABLE, REPEATED_IDS, GUESSED_BOUNDS)
]


def cautions_among(notes: Iterable[str]) -> list[str]:
    """The gravest first."""
    notes = list(notes)
    return [note for caution in _CAUTIONS for note in notes if caution.fullmatch(note)]
