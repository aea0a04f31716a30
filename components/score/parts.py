"""What the documents of an instrument and of its scores share."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from components.document import Block, Bullets, Table, Text
from components.measurement.wording import high_means
from core.instrument.file import SavedNorm
from core.instrument.scale import T_SD, percentile, t_score
from core.instrument.sums import SumTable
from core.measurement.traits import Trait
from core.tables.phrases import listed
from core.tables.responses import Item

LORD_WINGERSKY = (
    "Lord, F. M., & Wingersky, M. S. (1984). Comparison of IRT true-score and equipercentile "
    "observed-score “equatings”. Applied Psychological Measurement, 8(4), 453–461."
)
SUM_METHOD = (
    "A sum-score table gives the posterior mean and SD of the trait for each sum, by the "
    "recursion of Lord and Wingersky (1984)."
)


def norm_words(norm: SavedNorm) -> str:
    return norm.description or "the group on which the instrument was fitted"


def scale_words(norm: SavedNorm) -> str:
    return f"T-scores have a mean of 50 and an SD of 10 in {norm_words(norm)}."


def meanings(dimensions: Sequence[str], items: Sequence[Item]) -> Bullets:
    def of(name: str) -> str:
        own = tuple(item for item in items if item.dimension == name)
        trait = Trait(name=name, items=own, scored=0, reliability=np.nan, error=np.nan)
        return f"{name} goes with {high_means(trait, None)}."

    return Bullets("What a high score means", [of(name) for name in dimensions])


def sum_frame(table: SumTable) -> pd.DataFrame:
    whole = not (table.sums % 1).any()
    return pd.DataFrame(
        {
            "Sum": table.sums.astype(int) if whole else table.sums,
            "T": t_score(table.means),
            "SE": T_SD * table.sds,
            "Percentile": percentile(table.means),
        }
    )


def sum_blocks(
    tables: Sequence[SumTable], items: Sequence[Item], *, headline: bool = False
) -> Iterator[Block]:
    yield Text(
        "To score by hand, add the answers and look up the sum. A table holds only if every one "
        "of its items was answered. The report has these tables ready to print."
    )
    for place, table in enumerate(tables, 1):
        own = [item for item in items if item.dimension == table.dimension]
        caption = f"Add {listed((item.name for item in own), len(own))}."
        turned: dict[float, list[str]] = {}
        for item in (item for item in own if item.reversed):
            turned.setdefault(item.low + item.high, []).append(item.name)
        for total, names in turned.items():
            caption += f" For {listed(names, len(names))}, count {total:g} minus the answer."
        if not table.exact:
            caption += " For a sum between two rows, interpolate."
        frame = sum_frame(table)
        if frame["Sum"].dtype == float:
            frame["Sum"] = [f"{value:g}" for value in table.sums]
        key = "sum-scores" if len(tables) == 1 else f"sum-scores-{place}"
        yield Table(key, f"Sum scores: {table.dimension}", frame, caption, 1, headline=headline)
