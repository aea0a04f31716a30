"""Where to cut? Cuts that are dragged, typed or taken from a pilot, and what they are worth."""

from collections.abc import Callable
from functools import partial

import numpy as np

from components.design.controls import LINK, MEAN, REGIME_PRESETS, SPREAD
from components.design.cut_figures import (
    DENSITY_FROM,
    MARGIN,
    axis_range,
    density_figure,
    placements_figure,
)
from components.widgets.controls import Numbers
from components.widgets.widget import Preset, Values, View, Widget
from core.design.links import LINKS, Floats, LinkKey
from core.design.placement import MOST_POINTS, PLACEMENT_NAMES, PlacementKey
from core.design.scales import (
    SMALLEST_SHARE,
    Scale,
    Scenario,
    assess,
    matching_cuts,
    pilot_cuts,
    presets,
    with_another_cut,
    without_a_cut,
)
from core.errors import InputError

_FARTHEST_CUT = 50
_OWN = "Your scale"


def _typed(cuts: Floats) -> tuple[float, ...]:
    return tuple(np.unique(cuts.round(4) + 0.0).tolist())


def _read(values: Values) -> tuple[Scenario, Floats]:
    """A pilot's shares, while there are any, decide the cuts."""
    scenario = Scenario(link=values["link"], mean=values["mean"], spread=values["spread"])
    if values["pilot"]:
        cuts = pilot_cuts(scenario, values["pilot"])
    elif values["cuts"]:
        cuts = np.array(_typed(np.array(values["cuts"])))
    else:
        raise InputError("Type at least one cut, or press one of the placements.")
    return scenario.replace(points=len(cuts) + 1), cuts


def _omegas(scenario: Scenario, own: Scale) -> dict[LinkKey, dict[str, float]]:
    """Cuts mean different things under the two links, so the other link gets the same shares."""
    omegas = {}
    for link in LINKS:
        under = scenario.replace(link=link)
        same = own
        if link != scenario.link:
            same = assess(under, matching_cuts(under, own.shares))
        named = {PLACEMENT_NAMES[key]: scale.omega for key, scale in presets(under).items()}
        omegas[link] = {_OWN: same.omega, **named}
    return omegas


def _sentence(scenario: Scenario, own: Scale, optimal: Scale, pilot: tuple[float, ...]) -> str:
    whose = "Your pilot's" if pilot else "These"
    shares, best = (", ".join(f"{s:.0%}" for s in scale.shares) for scale in (own, optimal))
    sentence = (
        f"{whose} {scenario.points} categories get {shares} of the ratings and keep "
        f"{own.omega / optimal.omega:.1%} of the information that the best cuts would."
    )
    if own.omega < 0.9995 * optimal.omega:
        sentence += f" The best would get {best}."
    if 0 in pilot:
        sentence += f" An empty category is counted as {SMALLEST_SHARE:.1%}."
    return sentence


def view(values: Values) -> View:
    scenario, cuts = _read(values)
    own, named = assess(scenario, cuts), presets(scenario)
    optimal, ceiling = named["optimal"], LINKS[scenario.link].ceiling
    return View(
        figures=[density_figure(scenario, own, optimal), placements_figure(_omegas(scenario, own))],
        sentence=_sentence(scenario, own, optimal, values["pilot"]),
        numbers={
            "omega": own.omega,
            "of_optimum": own.omega / optimal.omega,
            "of_ceiling": own.omega / ceiling,
            "lowest_share": own.shares[0],
            "highest_share": own.shares[-1],
            **{key: scale.omega for key, scale in named.items()},
        },
        table={
            "category": np.arange(1, scenario.points + 1),
            "upper cut": [*cuts, None],
            "expected share": own.shares,
            "optimal upper cut": [*optimal.cuts, None],
            "optimal share": optimal.shares,
        },
        facts={
            "Mean ω": f"{own.omega:.4f}",
            "Of the optimum": f"{own.omega / optimal.omega:.1%}",
            "Of a continuous report": f"{own.omega / ceiling:.1%}",
        },
        hidden={
            *(["cuts"] if values["pilot"] else []),
            *([_ADD.label] if scenario.points == MOST_POINTS else []),
            *([_REMOVE.label] if scenario.points == 2 else []),
        },
        corrected={} if _typed(cuts) == values["cuts"] else {"cuts": _typed(cuts)},
        extra={
            "cuts": _typed(cuts),
            "range": axis_range(scenario, cuts),
            "margin": MARGIN,
            "from": DENSITY_FROM,
        },
    )


def _moving(label: str, move: Callable[[Scenario, Floats], Floats]) -> Preset:
    def apply(values: Values) -> Values:
        try:
            scenario, cuts = _read(values)
        except InputError:
            scenario, cuts = _read({**values, "pilot": (), "cuts": _CUTS.default})
        return {"cuts": _typed(move(scenario, cuts)), "pilot": ()}

    return Preset(label, apply)


def _placed(key: PlacementKey, scenario: Scenario, _: Floats) -> Floats:
    return presets(scenario)[key].cuts


_ADD = _moving("Add a point", with_another_cut)
_REMOVE = _moving("Remove a point", without_a_cut)
_CUTS = Numbers(
    "cuts",
    "Cuts",
    default=_typed(presets(Scenario())["conventional"].cuts),
    low=-_FARTHEST_CUT,
    high=_FARTHEST_CUT,
    most=MOST_POINTS - 1,
    help="Type them here, or drag them on the plot.",
)

WIDGET = Widget(
    key="scale-cuts",
    title="Where to cut?",
    introduction="Drag a handle, or move it with the arrow keys. The grey band holds 95% of tasks.",
    controls=(
        LINK,
        MEAN,
        SPREAD,
        _CUTS,
        Numbers(
            "pilot",
            "Shares from your pilot",
            low=0,
            high=1e9,
            most=MOST_POINTS,
            counts=True,
            placeholder="Such as 35, 23, 23, 12, 7",
            help="Counts or percentages, from the least likely to buy to the most.",
        ),
    ),
    view=view,
    plots=(
        "The latent density divided by the cuts, and the information at each attractiveness",
        "Mean information of your scale and of four placements, for both links",
    ),
    presets=(
        *(_moving(label, partial(_placed, key)) for key, label in PLACEMENT_NAMES.items()),
        _ADD,
        _REMOVE,
        *REGIME_PRESETS,
    ),
    equation=r"\omega(\mu) = \sum_{w=1}^{W} \frac{(g_w - g_{w-1})^2}{G_w - G_{w-1}},"
    r"\quad G_w = G(c_w - \mu)",
    page="/scale-design/cuts",
    alone=True,
)
