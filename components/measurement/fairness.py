"""The section on whether groups are treated alike: their levels, and unfair items."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from components.document import Block, Choice, Plot, Table, Text
from components.measurement.plots import Plain, label, rows_height, trait_colour, trait_lines
from components.measurement.wording import called, joined, named
from components.numerals import number
from components.plot_parts import around, interval_dots, row_axis, titled, upright
from core.measurement.diagnostics.results import SMALL_ESSD, Dif
from core.numerics.estimates import Z_95
from core.tables.phrases import counted, shortened
from core.tables.responses import Item

_MOST_CURVES = 6


def p_text(p: float) -> str:
    return "" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


@dataclass(frozen=True)
class Groups:
    """One covariate's findings, with the names of what they are about."""

    name: str
    dif: Dif
    items: Sequence[Item]
    traits: Sequence[str]

    @property
    def levels(self) -> list[str]:
        """A bare code goes with the covariate's name."""
        known = ("other levels" if level is None else level for level in self.dif.levels)
        return [f"{shortened(self.name, 16)} {own}" if own.isdigit() else own for own in known]

    @property
    def tested(self) -> bool:
        return bool(np.isfinite(self.dif.p).any())

    @property
    def flagged(self) -> list[int]:
        """The largest effect first."""
        found = np.flatnonzero(self.dif.flagged).tolist()
        return sorted(found, key=lambda index: -np.nanmax(self.dif.essd[:, index]))

    def sentence(self, most: int) -> str:
        """Of a covariate with flagged items."""
        names = [self.items[index].name for index in self.flagged]
        shift = np.nanmax(np.abs(self.dif.total_shift))
        moves = f"up to {number(shift)} SD" if shift >= 0.005 else "under 0.01 SD"
        return (
            f"{named(names, most)} work{'s' * (len(names) == 1)} differently by "
            f"{called(self.name)}, which moves a group's mean total by {moves}."
        )

    def _how(self, index: int) -> tuple[int, str]:
        """The group that differs most on an item, and in which way."""
        group = 1 + int(np.nanargmax(self.dif.essd[1:, index]))
        signed = self.dif.signed_essd[group, index]
        if abs(signed) < 0.6 * self.dif.essd[group, index]:
            return group, "follows the trait at another slope"
        return group, f"{'higher' if signed > 0 else 'lower'} at the same level of the trait"

    def item_frame(self) -> pd.DataFrame:
        """The flagged items first."""
        tested = np.flatnonzero(np.isfinite(self.dif.p) & ~self.dif.flagged)
        return pd.DataFrame(
            {
                "Covariate": self.name,
                "Item": self.items[index].name,
                "ESSD": self.dif.essd[group, index],
                "p, shift": self.dif.location_p[index],
                "p, slope": self.dif.slope_p[index],
                "ΔR²": self.dif.delta_r2[index],
                "Anchor": bool(self.dif.anchors[index]),
                "Flagged": f"{self.levels[group]}: {how}" if self.dif.flagged[index] else "",
            }
            for index in [*self.flagged, *tested]
            for group, how in [self._how(index)]
        )

    def level_frame(self) -> pd.DataFrame:
        means, sds = self.dif.means, self.dif.sds
        return pd.DataFrame(
            {
                "Covariate": self.name,
                "Group": level,
                "Against": self.levels[0],
                "Persons": self.dif.sizes[group],
                "Trait": trait,
                "Mean": means.value[group, place],
                "SE": means.se[group, place],
                "SD": sds.value[group, place],
                "Shift of the total": self.dif.total_shift[group, place],
            }
            for group, level in list(enumerate(self.levels))[1:]
            for place, trait in enumerate(self.traits)
        )

    def _means(self) -> Plain:
        means, others = self.dif.means, len(self.levels) - 1
        traces = [
            interval_dots(
                map(around, means.value[group].tolist(), (Z_95 * means.se[group]).tolist()),
                (np.arange(len(self.traits)) + 0.6 * ((group - 0.5) / others - 0.5)).tolist(),
                {"color": trait_colour(group), "size": 9},
                name=label(level),
                hovertemplate="%{x:.2f}",
            )
            for group, level in list(enumerate(self.levels))[1:]
        ]
        layout = {
            "height": rows_height(len(self.traits) * (1 + others) * 2 // 3),
            "showlegend": True,
            "shapes": [upright(0)],
            "xaxis": titled(f"Mean, in SDs from {label(self.levels[0])}"),
            "yaxis": row_axis([label(name) for name in self.traits], showgrid=False),
        }
        return {"data": traces, "layout": layout}

    def curve_plot(self, index: int) -> Plot:
        item = self.items[index]
        answers = item.low + (item.high - item.low) * self.dif.curves[:, index]
        curves = dict(zip(self.levels, answers, strict=True))
        y_axis = titled("Expected answer, as scored", range=[item.low, item.high])
        return Plot(
            f"{item.name} by {self.name}",
            partial(trait_lines, self.dif.theta, curves, y_axis),
            "On a fair item the lines would coincide.",
            half=True,
        )

    def blocks(self) -> Iterator[Block]:
        yield from map(self.curve_plot, self.flagged[:_MOST_CURVES])
        sizes = zip(self.levels, self.dif.sizes, strict=True)
        rest = f" In no group: {counted(self.dif.left_out, 'person')}." * bool(self.dif.left_out)
        yield Plot(
            f"How the groups of {self.name} differ on the traits",
            self._means,
            "With 95% intervals. A difference here is no unfairness, and the scores keep it. "
            f"Persons: {', '.join(f'{level} ({size:,})' for level, size in sizes)}.{rest}",
            half=min(len(self.flagged), _MOST_CURVES) % 2 == 1,
        )


def alike(covariates: Sequence[Groups], most: int = 3) -> str:
    """What the tested covariates show."""
    sentences = [own.sentence(most) for own in covariates if own.flagged]
    if fair := [called(own.name) for own in covariates if own.tested and not own.flagged]:
        sentences.append(f"No item was found to work differently by {joined(fair, last='or')}.")
    return " ".join(sentences)


def item_table(covariates: Sequence[Groups]) -> Table:
    frame = pd.concat([own.item_frame() for own in covariates], ignore_index=True)
    caption = (
        "ESSD is the largest mean gap of a group's expected answer from the largest group's, in "
        f"SDs. An item is flagged if it is at least {SMALL_ESSD} and a corrected p is under 0.05. "
        "ΔR² is McFadden's."
    )
    frame = frame.sort_values("Flagged", key=lambda texts: texts == "", kind="stable")
    bounded = ("p, shift", "p, slope", "ΔR²")
    return Table("dif", "Differential item functioning", frame, caption, bounded=bounded)


def level_table(covariates: Sequence[Groups]) -> Table:
    frame = pd.concat([own.level_frame() for own in covariates], ignore_index=True)
    caption = (
        "The group that the others are set against has mean 0 and SD 1. The shift is what the "
        "flagged items add to the group's expected total, in SDs of that total."
    )
    return Table("groups", "The groups on each trait", frame, caption, digits=2)


def blocks(covariates: Sequence[Groups]) -> Iterator[Block]:
    """For at least one covariate."""
    if tested := [own for own in covariates if own.tested]:
        yield Text(alike(tested, 12), lead=True)
    ordered = sorted(covariates, key=lambda own: not own.flagged)
    by_name: Mapping[str, Groups] = {own.name: own for own in ordered}
    names = {name: name for name in by_name}
    yield Choice("covariate", "Groups by", names, lambda name: by_name[name].blocks())
    if tested:
        yield item_table(tested)
    yield level_table(covariates)
