"""Fitting a chain's coordinates to the posterior during warm-up.

Everything here changes only the parameterisation. Poor tuning makes sampling slow, never wrong.
"""

import threading
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np

from core.errors import CancelledError
from core.likert.density.joint import Density
from core.likert.density.layout import (
    DISCRIMINATIONS,
    FIRST_SCALE,
    GAIN,
    INNOVATION,
    PRECISION,
    PULL,
    SPREAD,
    VALUE,
    Layout,
    Workspace,
)
from core.numerics.arrays import Floats

T = TypeVar("T")

STEP = 1e-5
PROBED_POINTS = 6
SMALLEST_EIGENVALUE = 0.02
WHITEN_POINTS = 4
SMALLEST_KNEE = 0.02
SMALLEST_CURVATURE = 0.5


class _State(NamedTuple):
    """What the density computed at one point. All are parallel to the vector."""

    position: Floats
    gradient: Floats
    value: Floats
    innovation: Floats
    spread: Floats
    sd: Floats


def _state(position: Floats, density: Density, layout: Layout, space: Workspace) -> _State:
    gradient = density(position)[1].copy()
    lanes, diagonal = space.lanes, np.zeros(layout.size)
    for number, block in enumerate(layout.blocks):
        own = space.factors[number].diagonal()[: block["width"]]
        diagonal[layout.span(number)] = np.repeat(own, block["rows"])
    value, innovation, spread = lanes[[VALUE, INNOVATION, SPREAD]]
    return _State(position, gradient, value, innovation, spread, lanes[GAIN] * diagonal)


def retune(
    points: list[Floats],
    density: Density,
    layout: Layout,
    space: Workspace,
    generator: np.random.Generator,
    stop: threading.Event,
) -> Floats:
    """Fit knees, guide and whitening to draws. Returns the last in the new coordinates."""

    def evaluate(position: Floats) -> tuple[float, Floats]:
        if stop.is_set():
            raise CancelledError
        return density(position)

    tuned = (space.knees, space.lanes, space.directions, space.whitening)
    before = [array.copy() for array in tuned]
    positions = [_whitened(space.whitening[0], point, space) for point in points]
    space.whitening[:] = np.eye(len(space.projection))
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        _fit_knees(positions, layout, space)
        positions = _fit_guide(positions, evaluate, layout, space, generator)
        _fit_whitening(_some(positions, WHITEN_POINTS), evaluate, layout, space)
        last = _whitened(np.linalg.inv(space.whitening[0]), positions[-1], space)
        if np.isfinite(density(last)[0]):
            return last
    # Beside a point where the density overflows there are no derivatives to tune by.
    for array, old in zip(tuned, before, strict=True):
        array[:] = old
    return points[-1]


def _whitened(matrix: Floats, point: Floats, space: Workspace) -> Floats:
    """`coordinates.whiten` in NumPy."""
    along = _project(point, space)
    return point + _lift(matrix @ along - along, space)


def _project(vector: Floats, space: Workspace) -> Floats:
    traits = space.terms.traits
    along = np.matvec(space.directions, vector[-traits.size :].reshape(traits.shape))
    return np.concatenate([vector[: len(space.projection) - along.size], along.ravel()])


def _lift(coordinates: Floats, space: Workspace) -> Floats:
    dimensions, count, persons = space.directions.shape
    leading, vector = len(coordinates) - dimensions * count, np.zeros(space.lanes.shape[1])
    along = coordinates[leading:].reshape(dimensions, count)
    vector[:leading] = coordinates[:leading]
    vector[-dimensions * persons :] = np.vecmat(along, space.directions).ravel()
    return vector


def _fit_knees(positions: list[Floats], layout: Layout, space: Workspace) -> None:
    """Put each SD's knee at its posterior spread, and move the positions to match."""
    own = slice(layout.first_sd, layout.first_sd + len(space.knees))
    sds = space.knees * np.logaddexp(0, np.array(positions)[:, own])
    space.knees[:] = np.maximum(sds.std(axis=0), SMALLEST_KNEE + sds.mean(axis=0) / 10)
    for position, ratio in zip(positions, sds / space.knees, strict=True):
        position[own] = ratio + np.log(-np.expm1(-ratio))


def _some(values: list[T], count: int) -> list[T]:
    """Evenly spaced, from the last backwards."""
    return values[:: -max(len(values) // count, 1)][:count]


def _fit_guide(
    positions: list[Floats],
    density: Density,
    layout: Layout,
    space: Workspace,
    generator: np.random.Generator,
) -> list[Floats]:
    """Match each effect's guide to the mean slope and curvature of its likelihood ℓ.

    By the change of variables in `effects`, the density's slope in z is √w (s ℓ′ − innovation)
    and its curvature is −w (1 − s² ℓ″). So no model needs formulas of its own here.
    """
    states = [_state(position, density, layout, space) for position in positions]
    own = slice(layout.span(DISCRIMINATIONS).start, None)
    probed = _some(states, PROBED_POINTS)
    excess = np.zeros(layout.size)
    for state in probed:
        # Rows barely interact, so one step with random signs probes a whole column.
        for column in layout.columns():
            step = np.zeros(layout.size)
            step[column] = generator.choice([-STEP, STEP], column.stop - column.start)
            change = (state.gradient - density(state.position + step)[1])[column]
            excess[column] += change / step[column] / state.spread[column] ** 2 - 1
    precision = np.maximum(excess[own], 0) / sum(state.sd[own] ** 2 for state in probed)

    _, gradient, value, innovation, spread, sd = np.array(states).swapaxes(0, 1)[..., own]
    slope = gradient / spread + innovation
    pull = (sd * (slope + sd * precision * value)).sum(axis=0) / (sd**2).sum(axis=0)
    # An item's thresholds make up for each other, so the curvature in one overstates how well it
    # is known, the more so the longer the scale. Such a guide would centre it, which makes a funnel
    # with its SD. So these keep the precision of the counts, and a pull that gives z a mean of 0.
    steps = slice(layout.span(FIRST_SCALE).start - own.start, layout.structural - own.start)
    counted = precision[steps] = space.lanes[PRECISION, own][steps]
    moved, weight = (sd * innovation)[:, steps], 1 / (counted + sd[:, steps] ** -2)
    pull[steps] = (moved + weight * counted * (value[:, steps] - moved)).sum(0) / weight.sum(0)
    space.lanes[PRECISION, own], space.lanes[PULL, own] = precision, pull

    spread = 1 / np.sqrt(1 + precision * sd**2)
    moved = np.array(positions)
    moved[:, own] = innovation / spread - spread * sd * (
        pull - precision * (value - sd * innovation)
    )
    _fit_directions((spread * sd * precision).mean(axis=0), value.mean(axis=0), layout, space)
    return list(moved)


def _fit_directions(response: Floats, centre: Floats, layout: Layout, space: Workspace) -> None:
    """The persons' moves that offset a shift or a stretch, of the items or of one group.

    `response` is how far an effect's coordinate follows its likelihood. Persons come last in both.
    """
    traits, design = space.terms.traits, layout.answers.patterns[layout.answers.pattern]
    response, centre = (own[-traits.size :].reshape(traits.shape) for own in (response, centre))
    for dimension, directions in enumerate(space.directions):
        own = centre[dimension, :, None]
        moves = np.hstack([np.ones_like(own), design, own, design * own])[:, : len(directions)]
        directions[:] = np.linalg.qr(response[dimension, :, None] * moves)[0].T


def _fit_whitening(
    positions: list[Floats], density: Density, layout: Layout, space: Workspace
) -> None:
    """Whiten by the inverse square root of the mean curvature."""
    steps = STEP * np.eye(len(space.projection))
    curvature = np.zeros_like(steps)
    for position in positions:
        gradient = _project(density(position)[1], space)
        for row, step in zip(curvature, steps, strict=True):
            row += gradient - _project(density(position + _lift(step, space))[1], space)
    curvature = (curvature + curvature.T) / (2 * STEP * len(positions))
    scale = 1 / np.sqrt(np.maximum(np.abs(curvature.diagonal()), SMALLEST_CURVATURE))
    values, vectors = np.linalg.eigh(curvature * np.outer(scale, scale))
    values = np.maximum(np.abs(values), SMALLEST_EIGENVALUE)
    matrix = scale[:, None] * (vectors / np.sqrt(values)) @ vectors.T
    space.whitening[:] = matrix, matrix.T
