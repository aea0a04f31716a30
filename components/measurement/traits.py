"""The section that says what is measured: the traits, their correlations and their direction."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from components.document import Block, Bullets, Plot, Revisions, Table, Text
from components.figure import Figure
from components.measurement import wording
from components.measurement.plots import label, scree_plot, triangle_map
from components.numerals import number
from components.plot_parts import row_axis, titled, upright
from components.theme import colour
from core.measurement.model import Population
from core.measurement.precision import GROUPS, INDIVIDUALS
from core.measurement.structure import Structure
from core.measurement.traits import Trait
from core.tables.phrases import shortened


def reliability_bars(traits: Sequence[Trait]) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [trait.reliability if trait.scored else None for trait in traits],
        "y": list(range(len(traits))),
        "text": [number(trait.reliability) for trait in traits],
        "textposition": "inside",
        "insidetextanchor": "start",
        "textfont": {"color": "white"},
        "marker": {"color": colour(1)},
        "width": 0.6,
        "hoverinfo": "skip",
    }
    layout = {
        "height": _height(traits),
        "shapes": [upright(GROUPS), upright(INDIVIDUALS)],
        "xaxis": titled("Reliability of the scores", range=[0, 1]),
        "yaxis": row_axis(
            [label(trait.name) for trait in traits], showgrid=False, ticklabelstandoff=6
        ),
    }
    return {"data": [bars], "layout": layout}


def _height(traits: Sequence[Trait]) -> int:
    return 150 + max(36 * min(len(traits), 10), 22 * len(traits))


def _known(traits: Sequence[Trait], population: Population) -> np.ndarray:
    """The correlations, and NaN where the answers cannot show one."""
    real = np.array([trait.scored > 0 for trait in traits])
    known = np.outer(real, real) & np.isfinite(population.correlations.se)
    return np.where(known, population.correlations.value, np.nan)


def correlation_map(traits: Sequence[Trait], population: Population) -> Figure:
    names = [trait.name for trait in traits]
    return triangle_map(names, _known(traits, population), 1.25, _height(traits))


def trait_frame(traits: Sequence[Trait]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Trait": trait.name,
            "Items": len(trait.items),
            "Persons": trait.scored,
            "Reliability": trait.reliability,
            "Typical SE": trait.error,
            "That is": wording.use(trait.reliability),
        }
        for trait in traits
    )


def correlation_frame(traits: Sequence[Trait], population: Population) -> pd.DataFrame:
    values, (low, high) = _known(traits, population), population.correlation_intervals()
    return pd.DataFrame(
        {
            "Trait": traits[one].name,
            "With": traits[other].name,
            "Correlation": values[one, other],
            "SE": population.correlations.se[one, other],
            "95% from": low[one, other],
            "95% to": high[one, other],
        }
        for one, other in combinations(range(len(traits)), 2)
        if np.isfinite(values[one, other])
    )


def strongest(pairs: pd.DataFrame) -> str:
    pair = pairs.loc[pairs["Correlation"].abs().idxmax()]
    value, low, high = (number(pair[key]) for key in ("Correlation", "95% from", "95% to"))
    verb = "correlate" if len(pairs) == 1 else "are related most closely, at"
    return f"{pair['Trait']} and {pair['With']} {verb} {value} (95% interval {low} to {high})."


def reliability_plot(traits: Sequence[Trait], *, half: bool) -> Plot:
    caption = f"Comparing groups takes {GROUPS}, and judging a person about {INDIVIDUALS}."
    draw = partial(reliability_bars, traits)
    return Plot("How reliably each trait is measured", draw, caption, half=half)


def correlation_plot(traits: Sequence[Trait], population: Population) -> Plot:
    caption = "Free of measurement error, so stronger than the correlations of sum scores."
    draw = partial(correlation_map, traits, population)
    return Plot("How the traits correlate", draw, caption, half=True)


def scree_plots(structure: Structure, *, half: bool = False) -> Iterator[Plot]:
    for place, scree in enumerate(structure.screes, 1):
        yield Plot(
            "Scree plot" + f" of booklet {place}" * (len(structure.screes) > 1),
            partial(scree_plot, scree),
            "Each point above the dashed line is more than chance. It becomes a dimension only if "
            "three items carry it.",
            half=half,
        )


def meanings(traits: Sequence[Trait], structure: Structure | None) -> Bullets:
    entries = [
        f"{trait.name if len(traits) > 1 else 'The trait'} goes with "
        f"{wording.high_means(trait, structure)}."
        for trait in traits
        if trait.scored
    ]
    return Bullets("What a high score means", entries)


def blocks(
    traits: Sequence[Trait],
    structure: Structure | None,
    population: Population | None,
    turned: Collection[str],
    model: str,
) -> Iterator[Block]:
    """For a result whose request has `turn`. `model` names what the numbers come from."""
    pairs = correlation_frame(traits, population) if population else pd.DataFrame()
    lead = wording.source(structure) if structure else "The items were fitted as one trait."
    yield Text(f"{lead} {strongest(pairs)}" if len(pairs) else lead, lead=True)
    real = [trait for trait in traits if trait.scored]
    if len(real) > 1:
        yield reliability_plot(traits, half=len(pairs) > 1)
    if population and len(pairs) > 1:
        yield correlation_plot(traits, population)
    yield Table(
        "traits",
        "Traits",
        trait_frame(traits),
        f"Under {model}, for the answers that people gave. The SE is in SDs of the trait.",
        digits=2,
        headline=True,
    )
    several = len(traits) > 1
    if real:
        yield meanings(traits, structure)
    if structure and real:
        yield Revisions(
            "Should the other end be high?",
            {
                f"Turn {shortened(trait.name) if several else 'the trait'}"
                + " back" * (trait.name in turned): {"turn": sorted({*turned} ^ {trait.name})}
                for trait in real
            },
        )
    if len(pairs):
        yield Table(
            "trait-correlations", "Correlations of the traits", pairs, digits=2, headline=True
        )
    if structure:
        yield from scree_plots(structure)
