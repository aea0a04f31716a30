"""What every page does with dropped files before it opens them."""

from collections.abc import Mapping

from components.data.source import source
from components.web.visitor import workspace
from core.tables.reading import Reading


def received(dropped: Mapping[str, list[str]], most: int = 1) -> tuple[tuple[str, ...], list[str]]:
    """The tables among a drop zone's uploads, and refusals. What is refused is not kept."""
    uploads, kept, refusals = workspace().uploads, list[str](), [*dropped["errors"]]
    for key in dict.fromkeys(dropped["uploads"]):
        if len(kept) == most:
            refusal = f"{uploads.get(key).name} was left out: this takes {most} at a time."
        else:
            one = source(key, Reading())
            # A refusal that names a field can be put right on the page.
            if one.table is not None or (one.found.problem and one.found.problem.fields):
                kept.append(key)
                continue
            refusal = f"{one.upload.name}: {one.found.problem}"
        refusals.append(refusal)
        uploads.discard(key)
    return tuple(kept), refusals
