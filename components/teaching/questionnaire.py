"""The five-point item of the widgets that teach what the check of a questionnaire reports."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from components.plot_parts import AXIS_ROOM
from core.likert.curves import category_probabilities
from core.numerics.arrays import Floats

POINTS = np.arange(1.0, 6)
_THRESHOLDS = np.array([-1.8, -0.6, 0.6, 1.8])


def chances(trait: ArrayLike, discrimination: float) -> Floats:
    """(..., 5), under the graded response model, which the check fits to such items."""
    return category_probabilities("cumulative", trait, discrimination, _THRESHOLDS)


def framed(traces: list[Any], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> dict[str, Any]:
    layout = {
        "height": 360,
        "margin": AXIS_ROOM,
        "showlegend": True,
        "legend": {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
        "xaxis": {**x_axis, "fixedrange": True},
        "yaxis": {**y_axis, "fixedrange": True},
    }
    return {"data": traces, "layout": layout}
