"""A limit on how often something may happen. Each web process counts for itself."""

import threading

from cachetools import TTLCache

_REMEMBERED = 20_000


class Allowance:
    """So many times in the minute from the first."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._counts: TTLCache[str, list[int]] = TTLCache(_REMEMBERED, ttl=60)
        self._lock = threading.Lock()

    def spent(self, who: str) -> bool:
        with self._lock:
            return self._counts.get(who, [0])[0] >= self.most

    def spend(self, who: str) -> None:
        with self._lock:
            # In a list, because setting the entry anew would start its minute again.
            self._counts.setdefault(who, [0])[0] += 1
