"""Each fitted item's place on its trait, in terms that all kinds of item share."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.instrument.fitting import Fitted
from core.likert.items import OrdinalItems
from core.measurement.engine.layout import SLOPE
from core.numerics.arrays import Floats
from core.numerics.estimates import Estimate, Measure
from core.slider.items import SliderItems, SliderModel
from core.slider.standard.estimator import StandardFit

THETA = np.linspace(-4, 4, 41)
_WIDE = np.linspace(-8, 8, 161)


class Calibration(NamedTuple):
    """As `CheckedItem` describes them. The defaults are for an item that was not fitted."""

    discrimination: Measure = Measure(value=np.nan, se=np.nan)
    location: float = np.nan
    thresholds: tuple[float, ...] = ()
    information: Floats = np.full(THETA.size, np.nan)


def calibrations(fitted: Fitted) -> dict[str, Calibration]:
    found = {}
    for block in fitted.instrument.model.blocks:
        slopes, places = (
            _ordinal(block) if isinstance(block, OrdinalItems) else _sliders(block, fitted)
        )
        rows = block.placement.column, slopes.value, slopes.se, places, block.information(THETA)
        for column, slope, se, (location, thresholds), information in zip(*rows, strict=True):
            found[fitted.instrument.items[column].name] = Calibration(
                Measure(value=slope, se=se), location, tuple(thresholds), information
            )
    return found


Places = Iterator[tuple[float, Floats]]


def _ordinal(block: OrdinalItems) -> tuple[Estimate, Places]:
    used = [own[:steps] for own, steps in zip(block.thresholds, block.steps, strict=True)]
    return block.slopes, ((own.mean(), own) for own in used)


def _sliders(block: SliderItems, fitted: Fitted) -> tuple[Estimate, Places]:
    """A model that reports no discrimination gives its slope."""
    kept = SliderModel(**{**dict(fitted.instrument.model), "blocks": (block,)})
    fit = StandardFit(block=block, kept=kept, solution=fitted.solution)
    variances = block.covariance[:, SLOPE, SLOPE]
    slopes = Estimate(
        value=block.parameters[:, SLOPE], se=np.sqrt(np.where(variances > 0, variances, np.nan))
    )
    rising = np.where(slopes.value < 0, -1, 1)
    crossings = [
        np.interp([0.25, 0.5, 0.75], curve[::way], _WIDE[::way], np.nan, np.nan)
        for curve, way in zip(fit.means(_WIDE).T, rising, strict=True)
    ]
    return fit.estimates().get("discrimination", slopes), ((own[1], own) for own in crossings)
