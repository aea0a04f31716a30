"""Two forecasts of one person's answer, scored by RMSE and by the log-probability of its bin.

The scores are exact expectations under the true distribution, so no sampling error blurs them.
"""

from typing import Any

import numpy as np
from scipy.special import logit, ndtri

from components.numerals import number
from components.plot_parts import AXIS_ROOM
from components.slider.looks import COLOURS, POSITIONS
from components.teaching.models import PERCENTILE, share
from components.theme import NEUTRAL, line, marker, translucent
from components.widgets.controls import Slider, Switch
from components.widgets.widget import Values, View, Widget
from core.numerics.arrays import Floats
from core.slider.families.distributions import Distribution
from core.slider.families.registry import BETA_ITEM, INFLATED_SAMEJIMA, LINEAR

_BINS = 6
_CLOSED = np.linspace(0, 1, _BINS + 1)
_OPEN = np.r_[-np.inf, _CLOSED[1:-1], np.inf]
_CENTRES = (_CLOSED[1:] + _CLOSED[:-1]) / 2
_MIDPOINTS = (np.arange(400) + 0.5) / 400
_PRECISIONS = np.linspace(-3, 9, 61)[:, None]


def _binned(answers: Distribution, edges: Floats) -> Floats:
    return answers.interval(edges[:-1], edges[1:])


def _score(actual: Floats, forecast: Floats) -> Floats:
    return np.log(np.maximum(forecast, 1e-300)) @ actual


def _trace(key: str, label: str, probabilities: Floats) -> dict[str, Any]:
    return {
        "name": label,
        "x": _CENTRES,
        "y": probabilities,
        "mode": "lines+markers",
        "line": line(POSITIONS[key]),
        "marker": {**marker(POSITIONS[key], 10), "color": COLOURS[key]},
        "hovertemplate": "Forecasts %{y:.1%}",
    }


def _figure(actual: Floats, linear: Floats, beta: Floats, lost: Floats) -> dict[str, Any]:
    bars = {"type": "bar", "width": 0.94 / _BINS, "hovertemplate": "%{y:.1%}"}
    traces = [
        {
            **bars,
            "name": "Real answers",
            "x": _CENTRES,
            "y": actual,
            "marker": {"color": translucent(NEUTRAL, 0.45)},
        },
        _trace(LINEAR.key, LINEAR.label, linear),
        _trace(BETA_ITEM.key, BETA_ITEM.label, beta),
        {
            **bars,
            "name": "Lost off the scale",
            "x": [-_CENTRES[0], 1 + _CENTRES[0]],
            "y": lost,
            "marker": {"color": translucent(COLOURS[LINEAR.key], 0.45)},
        },
    ]
    tallest = max(actual.max(), linear.max(), beta.max(), lost.max())
    layout = {
        "height": 360,
        "margin": AXIS_ROOM,
        "barmode": "overlay",
        "legend": {"itemclick": False, "itemdoubleclick": False},
        "xaxis": {
            "title": {"text": "Answer, in six bins"},
            "range": [-0.18, 1.18],
            "tickvals": [0, 0.5, 1],
            "fixedrange": True,
        },
        "yaxis": {
            "title": {"text": "Probability"},
            "range": [0, next(top for top in (0.42, 0.62, 1.03) if tallest < top)],
            "tickformat": ".0%",
            "fixedrange": True,
        },
    }
    return {"data": traces, "layout": layout}


def _sentence(numbers: dict[str, float]) -> str:
    lead = numbers["linear_score"] - numbers["beta_score"]
    winner = LINEAR.label if lead > 0 else BETA_ITEM.label
    verdict = f"{winner} wins by {abs(lead):.3f}" if abs(lead) >= 0.0005 else "they tie"
    text = (
        f"{LINEAR.label} has an RMSE of {numbers['linear_rmse']:.3f} and {BETA_ITEM.label} of "
        f"{numbers['beta_rmse']:.3f}. By the log-probability score, where nearer zero is better, "
        f"{verdict}."
    )
    if numbers["lost"] > 0:
        text += f" The linear forecast loses {share(numbers['lost'])} beyond the closed end bins."
    return text


def _view(values: Values) -> View:
    hurdle = logit(values["piles"] / 100)
    truth = INFLATED_SAMEJIMA.distribution(
        ndtri(values["percentile"] / 100),
        sigma_logit=values["noise"],
        gamma0=hurdle,
        gamma1=-hurdle,
    )
    actual, mean = _binned(truth, _OPEN), float(truth.mean())
    variance = float(np.mean(2 * _MIDPOINTS * truth.survival(_MIDPOINTS))) - mean**2

    # Both forecasts start from the true mean. The normal takes the true SD, as maximum likelihood
    # would have it, and Beta the precision that scores best.
    sd = values["spread"] * np.sqrt(variance)
    normal = LINEAR.distribution(mean + values["bias"] - 0.5, sigma_linear=sd)
    linear = _binned(normal, _OPEN if values["open_ends"] else _CLOSED)
    lost = np.array([normal.cdf(0.0), normal.survival(1.0)]) * (not values["open_ends"])
    candidates = np.diff(BETA_ITEM.distribution(logit(mean), tau=_PRECISIONS).cdf(_CLOSED))
    beta = candidates[np.argmax(_score(actual, candidates))]

    numbers = {
        "linear_rmse": float(np.sqrt(variance + (normal.mean() - mean) ** 2)),
        "beta_rmse": float(np.sqrt(variance)),
        "linear_score": float(_score(actual, linear)),
        "beta_score": float(_score(actual, beta)),
        "best_score": float(_score(actual, actual)),
        "lost": float(lost.sum()),
    }
    facts = {
        f"{measure}, {family.label}": number(numbers[f"{name}_{kind}"], ".3f")
        for measure, kind in (("RMSE", "rmse"), ("Score", "score"))
        for name, family in (("linear", LINEAR), ("beta", BETA_ITEM))
    }
    table = {"from": _CLOSED[:-1], "to": _CLOSED[1:], "real": actual}
    table |= {LINEAR.key: linear, BETA_ITEM.key: beta}
    return View([_figure(actual, linear, beta, lost)], _sentence(numbers), numbers, table, facts)


SCORING = Widget(
    key="scoring",
    title="Scoring two forecasts",
    introduction="The bars are one person’s real answers. The lines are two models’ forecasts.",
    controls=(
        PERCENTILE,
        Slider("noise", "Noise in the real answers", default=1, low=0.3, high=2.5, step=0.05),
        Slider(
            "piles",
            "Piles on the bounds",
            help="The chance that an average person answers exactly 0, and likewise exactly 1.",
            default=0,
            low=0,
            high=25,
            step=1,
            unit="%",
        ),
        Slider(
            "spread",
            "Linear forecast’s SD",
            help="As a multiple of the real SD.",
            default=1,
            low=0.3,
            high=3,
            step=0.05,
            unit=" × real",
        ),
        Slider("bias", "Linear forecast’s bias", default=0, low=-0.3, high=0.3, step=0.01),
        Switch("open_ends", "Open end bins", help="Count a forecast beyond a bound as that bound."),
    ),
    view=_view,
    plots=["The real share of answers in each of six bins, and two forecasts of it"],
)
