"""The section on who did not try. It holds counts only, so a shared link may show it."""

import numpy as np
import pandas as pd

from components.document import Table
from core.measurement.diagnostics.results import PersonFit
from core.tables.phrases import counted


def assessed(fit: PersonFit | None) -> bool:
    return fit is not None and bool(np.isfinite(fit.fit).any() or fit.least_pace is not None)


def beyond_chance(fit: PersonFit, persons: int) -> bool:
    """Whether clearly more are flagged than would be if everybody had tried."""
    expected = fit.chance * persons
    return bool(fit.flagged.sum() > 1.25 * expected + 2 * np.sqrt(expected))


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def careless(fit: PersonFit, persons: int) -> str:
    """`persons` counts those who gave any answer."""
    if not (count := int(fit.flagged.sum())):
        return "Nobody looks careless."
    share = _share(count / persons)
    found = f"{count:,} of {counted(persons, 'person')} ({share}) look{'s' * (count == 1)} careless"
    if beyond_chance(fit, persons):
        return f"{found}, or at least unusual. Chance would flag {_share(fit.chance)}."
    return f"{found}, and chance alone could flag that many."


def signs_table(fit: PersonFit, persons: int) -> Table:
    signs = {
        "Erratic": (
            fit.erratic,
            f"Less consistent than all but {fit.chance:.1%} of simulated persons",
        ),
        "Same answer": (
            fit.repetitive,
            f"One answer {fit.run_cutoff.max()} times in a row, or fewer where items were skipped",
        ),
    }
    if fit.least_pace is not None:
        signs["Too fast"] = (fit.hasty, f"Under {fit.least_pace:.2g} seconds an answer")
    signs["Any of these"] = (fit.flagged, "")
    frame = pd.DataFrame(
        {"Sign": sign, "Persons": own.sum(), "%": 100 * own.sum() / persons, "Rule": rule}
        for sign, (own, rule) in signs.items()
    )
    untimed = " The table has no completion times." * (fit.least_pace is None)
    caption = f"A flag is a reason to look, and no proof.{untimed}"
    return Table("careless", "Signs of careless answers", frame, caption, digits=1)
