"""Where a result computed again differs from a stored one by more than its arithmetic can."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from core.records import Record

TOLERANCE = 1e-4
"""Relative and absolute. Another processor moves the examples by under 1e-7, but an optimiser may
also stop a step sooner there. Draws from a Markov chain differ altogether."""

_CIRCUMSTANCES = ("seconds", "fit_seconds", "sampling_seconds", "versions")


def differences(stored: Any, fresh: Any, *, added: bool, at: str = "") -> Iterator[str]:
    """The paths that differ. `added` says whether fields that the stored file lacks count."""
    if isinstance(stored, Record) and type(stored) is type(fresh):
        for name, value in stored:
            if name not in _CIRCUMSTANCES and (added or name in stored.model_fields_set):
                yield from differences(value, getattr(fresh, name), added=added, at=f"{at}.{name}")
    elif is_dataclass(stored) and type(stored) is type(fresh):
        yield from differences(vars(stored), vars(fresh), added=added, at=at)
    elif isinstance(stored, dict) and isinstance(fresh, dict) and stored.keys() == fresh.keys():
        for key, value in stored.items():
            yield from differences(value, fresh[key], added=added, at=f"{at}[{key}]")
    elif isinstance(stored, tuple) and isinstance(fresh, tuple) and len(stored) == len(fresh):
        for index, value in enumerate(stored):
            yield from differences(value, fresh[index], added=added, at=f"{at}[{index}]")
    elif not _same(stored, fresh):
        yield at


def _same(stored: Any, fresh: Any) -> bool:
    if all(isinstance(value, float | np.ndarray) for value in (stored, fresh)):
        return np.shape(stored) == np.shape(fresh) and np.allclose(
            fresh, stored, TOLERANCE, TOLERANCE, equal_nan=True
        )
    # Containers come here only if their types, keys or lengths differ.
    containers = Record | dict | tuple | np.ndarray
    return not any(isinstance(value, containers) for value in (stored, fresh)) and stored == fresh
