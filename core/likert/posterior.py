"""Draws on the raw scale of the model as it is written, from those in the sampler's coordinates."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.likert.coded import Coded
from core.likert.density.layout import (
    BIFACTOR,
    DIFFERENCES,
    DISCRIMINATIONS,
    FIRST_SCALE,
    LOCATIONS,
    PERSONS,
    POSITION,
    VALUE,
    Layout,
    Workspace,
)
from core.likert.fit_record import Variable
from core.numerics.arrays import Floats

GENERAL = "general"
ITEM_AXIS = "item"
_LOWEST_ANCHOR = -0.8
"""Keeps a group's trait from vanishing or turning over where most items fail in it."""


class Snapshot(NamedTuple):
    """The structural part of a draw, or of (chains, draws) of them."""

    position: Floats
    value: Floats
    factors: Floats
    thresholds: Floats
    discrimination: Floats
    location: Floats
    dimension_gain: Floats
    cuts: Floats


def snapshot(space: Workspace) -> Snapshot:
    """Views of the point that the density saw last."""
    structural = space.lanes.shape[1] - space.terms.traits.size
    return Snapshot(
        space.lanes[POSITION, :structural],
        space.lanes[VALUE, :structural],
        space.factors,
        space.thresholds[0],
        space.discrimination[0],
        space.location[0],
        space.dimension_gain[0],
        space.terms.cuts,
    )


def typical(values: Floats) -> Floats:
    """Along the last axis, the mean of the majority that lie closest together."""
    majorities = sliding_window_view(np.sort(values), values.shape[-1] // 2 + 1, axis=-1)
    closest = (majorities[..., -1] - majorities[..., 0]).argmin(axis=-1, keepdims=True)
    return np.take_along_axis(majorities.mean(axis=-1), closest, axis=-1)[..., 0]


@dataclass(frozen=True)
class Posterior:
    """Every array here starts with the axes (chains, draws)."""

    coded: Coded
    layout: Layout
    sampled: Snapshot

    @cached_property
    def unit(self) -> Floats:
        """exp(−m), as (..., 1): it takes the sampler's scale to the raw one."""
        m = self.sampled.position[..., self.layout.mean_log_discrimination, None]
        return np.exp(-m) if self.layout.free_discrimination else np.ones_like(m)

    @property
    def discrimination(self) -> Floats:
        return self.sampled.discrimination / self.unit

    def _of_groups(self, part: int) -> Floats:
        count, levels = len(self.layout.level_shares), self.layout.levels
        first = self.layout.scale_starts[-1] + part * count
        values = self.sampled.position[..., first : first + count]
        shape = (*values.shape[:2], levels, len(self.coded.dimensions))
        return values.reshape(shape) if self.layout.tilted else values[..., None] * np.ones(shape)

    @property
    def group_effects(self) -> Floats:
        """(..., levels, dimensions). The paper's forms have the same for every dimension."""
        return self._of_groups(0) * self.unit[..., None]

    @property
    def group_stretches(self) -> Floats:
        """(..., levels, dimensions): what a level adds to the log of the trait's SD."""
        return self._of_groups(1) if self.layout.tilted else np.zeros_like(self.group_effects)

    @property
    def total_shifts(self) -> Floats:
        """(..., levels, items): group effect plus item shift, in logits."""
        first = int(self.layout.located)
        return self._effects(LOCATIONS)[..., first : first + self.layout.levels, :]

    @property
    def tilts(self) -> Floats:
        """(..., levels, items): the share by which a level raises the slope. Or no rows."""
        return self._effects(LOCATIONS)[..., self.layout.located + self.layout.levels :, :]

    @property
    def shifts(self) -> Floats:
        """(..., levels, items)"""
        effects = self.group_effects[..., self.coded.dimension]
        return self.total_shifts / self.discrimination[..., None, :] - effects

    @cached_property
    def anchors(self) -> tuple[Floats, Floats]:
        """The typical shift and tilt of each dimension's items, as (..., levels, dimensions).

        The answers cannot tell these from a group's mean and SD, and results count them as such.
        The priors alone would take the mean item, which one biased item of a few drags along.
        """
        if not self.layout.tilted:
            return np.zeros_like(self.group_effects), np.zeros_like(self.group_effects)
        members = [self.coded.dimension == own for own in range(len(self.coded.dimensions))]
        shifts, tilts = (
            np.stack([typical(values[..., own]) for own in members], axis=-1)
            for values in (self.shifts, self.tilts)
        )
        return shifts, np.maximum(tilts, _LOWEST_ANCHOR)

    @property
    def trait_covariance(self) -> Floats:
        """(..., dimensions, dimensions)"""
        return self._covariance(PERSONS) * self.unit[..., None] ** 2

    def sds(self, number: int) -> Floats:
        """A block's SDs. In a bifactor model the persons' start with the general trait's."""
        block, layout = self.layout.blocks[number], self.layout
        own = block["sds"] + np.arange(block["width"] + (block["form"] == BIFACTOR))
        has_unit = layout.sd_has_unit[own - layout.first_sd]
        return np.exp(self.sampled.position[..., own]) * self.unit**has_unit

    @property
    def traits(self) -> tuple[str, ...]:
        bifactor = self.layout.blocks[PERSONS]["form"] == BIFACTOR
        general = GENERAL
        while general in self.coded.dimensions:
            general += "*"
        return (general,) * int(bifactor) + self.coded.dimensions

    def _effects(self, number: int) -> Floats:
        block = self.layout.blocks[number]
        values = self.sampled.value[..., self.layout.span(number)]
        return values.reshape(*values.shape[:2], block["width"], block["rows"])

    def _covariance(self, number: int) -> Floats:
        block = self.layout.blocks[number]
        factor = self.sampled.factors[..., number, : block["width"], : block["width"]].copy()
        if block["form"] == DIFFERENCES:
            factor[..., 1:, 0] += factor[..., :1, 0]
        return factor @ factor.swapaxes(-1, -2)

    def _correlations(self, number: int, axis: str, labels: tuple[str, ...]) -> Variable:
        covariance = self._covariance(number)
        variance = covariance.diagonal(axis1=-2, axis2=-1)
        first, second = np.triu_indices(len(labels), 1)
        values = covariance[..., first, second] / np.sqrt(
            variance[..., first] * variance[..., second]
        )
        pairs = tuple(",".join(pair) for pair in combinations(labels, 2))
        return Variable(values=values, axes={f"{axis}_pair": pairs})

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """Every item-level and hyper parameter, by name."""
        found = self._persons() | self._discriminations() | self._locations()
        scales = range(len(self.layout.scale_starts) - 1)
        for scale in scales:
            found |= self._thresholds(scale, f"_scale{scale + 1}" if len(scales) > 1 else "")
        return {name: variable for name, variable in found.items() if variable.values.size}

    def _persons(self) -> dict[str, Variable]:
        found = {"sd_person": Variable(values=self.sds(PERSONS), axes={"trait": self.traits})}
        if self.layout.blocks[PERSONS]["form"] != BIFACTOR:
            found["cor_person"] = self._correlations(PERSONS, "trait", self.traits)
        return found

    def _discriminations(self) -> dict[str, Variable]:
        if not self.layout.free_discrimination:
            return {}
        mean_effect = self._effects(DISCRIMINATIONS).mean(axis=(-2, -1))
        return {
            "log_discrimination": Variable(values=-np.log(self.unit[..., 0]) - mean_effect),
            "sd_log_discrimination": Variable(values=self.sds(DISCRIMINATIONS)[..., 0]),
            "discrimination": Variable(
                values=self.discrimination, axes={ITEM_AXIS: self.coded.names}
            ),
        }

    def _locations(self) -> dict[str, Variable]:
        layout, coded, sds = self.layout, self.coded, self.sds(LOCATIONS)
        items = {ITEM_AXIS: coded.names}
        levels = {"level": tuple(f"{level.covariate}={level.name}" for level in coded.levels)}
        several = layout.tilted and len(coded.dimensions) > 1
        by_trait = levels | {"dimension": coded.dimensions} if several else levels
        own = (..., slice(None) if several else 0)
        found = {
            "group_effect": Variable(values=self.group_effects[own], axes=by_trait),
            "item_shift": Variable(values=self.shifts.swapaxes(-1, -2), axes=items | levels),
        }
        if layout.tilted:
            sds, tilt_sds = np.split(sds, [-layout.levels], axis=-1)
            found["group_stretch"] = Variable(values=self.group_stretches[own], axes=by_trait)
            found["item_tilt"] = Variable(values=self.tilts.swapaxes(-1, -2), axes=items | levels)
            found["sd_item_tilt"] = Variable(values=tilt_sds, axes=levels)
        if layout.located:
            starts = layout.scale_starts
            totals = np.add.reduceat(self.sampled.thresholds, starts[:-1], axis=-1)
            centres = totals / np.diff(starts)
            effects = (
                self.sampled.location / self.sampled.discrimination + centres[..., coded.scale]
            )
            found["item_effect"] = Variable(values=effects * self.unit, axes=items)
        if layout.blocks[LOCATIONS]["form"] == DIFFERENCES:
            groups = (f"{coded.levels[0].covariate}={coded.levels[0].reference}", *levels["level"])
            found["sd_item"] = Variable(values=sds, axes={"group": groups})
            found["cor_item"] = self._correlations(LOCATIONS, "group", groups)
        else:
            found["sd_item_shift"] = Variable(values=sds[..., int(layout.located) :], axes=levels)
            if layout.located:
                found["sd_item"] = Variable(values=sds[..., 0])
        return found

    def _thresholds(self, scale: int, suffix: str) -> dict[str, Variable]:
        first, stop = self.layout.scale_starts[scale : scale + 2]
        thresholds, number = self.sampled.thresholds[..., first:stop], FIRST_SCALE + scale
        steps = tuple(str(step + 1) for step in range(stop - first))
        found = {
            "threshold": Variable(values=thresholds * self.unit, axes={f"step{suffix}": steps})
        }
        if width := self.layout.blocks[number]["width"]:
            own = np.flatnonzero(self.coded.scale == scale)
            values = self._effects(number).swapaxes(-1, -2)
            discrimination = self.sampled.discrimination[..., own, None]
            if self.layout.answers.cumulative:
                kind = "gap"
                effects = values - np.log(discrimination * np.diff(thresholds)[..., None, :])
            else:
                kind = "step"
                shared = thresholds - thresholds.mean(axis=-1, keepdims=True)
                departure = (values + self.sampled.location[..., own, None]) / discrimination
                effects = (shared[..., None, :] - departure) * self.unit[..., None]
            axis, labels = kind + suffix, steps[:width]
            names = tuple(self.coded.names[item] for item in own)
            found[f"sd_item_{kind}"] = Variable(values=self.sds(number), axes={axis: labels})
            found[f"cor_item_{kind}"] = self._correlations(number, axis, labels)
            found[f"item_{kind}_effect"] = Variable(
                values=effects, axes={ITEM_AXIS + suffix: names, axis: labels}
            )
        return {name + suffix: variable for name, variable in found.items()}

    def flattened(self) -> tuple[list[str], list[bool], Floats]:
        """Names, whether each is a hyperparameter, and draws as (parameters, chains, draws)."""
        names, hyper, values = [], [], []
        for name, variable in self.variables.items():
            for index in np.ndindex(variable.values.shape[2:]):
                labels = [axis[at] for axis, at in zip(variable.axes.values(), index, strict=True)]
                names.append(f"{name}[{','.join(labels)}]" if labels else name)
                hyper.append(not any(axis.startswith(ITEM_AXIS) for axis in variable.axes))
                values.append(variable.values[:, :, *index])
        return names, hyper, np.array(values)
