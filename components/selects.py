"""The options of a drop-down."""

from collections.abc import Iterable, Mapping
from typing import Any

from core.tables.phrases import shortened


def options(labels: Mapping[Any, str] | Iterable[str]) -> Any:
    """From value -> label, or from names that are their own labels."""
    pairs = labels.items() if isinstance(labels, Mapping) else ((name, name) for name in labels)
    return [{"value": value, "label": shortened(label, 70)} for value, label in pairs]
