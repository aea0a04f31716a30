"""Short patterns for sets of columns, so that the address and the shown command stay short."""

import glob
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from core.tables.findings import Findings
from core.tables.interpret import meant
from core.tables.names import prefix, stem
from core.tables.reading import matching


def patterns_for(names: Sequence[str], found: Findings, *, items: bool = False) -> list[str]:
    """Patterns that find just these columns. With `items`, as `Reading.items` reads them."""
    every = list(found.roles)
    families = defaultdict(list)
    for name in names:
        families[stem(name) or prefix(name) or name].append(name)
    patterns = []
    for members in families.values():
        first, last = min(members), max(members)
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))
        pattern = f"{glob.escape(''.join(letter for letter, _ in shared))}*"
        finds = meant(pattern, every, found.aside) if items else matching(pattern, every)
        patterns += [pattern] if len(members) > 2 and set(finds) == set(members) else members
    return patterns
