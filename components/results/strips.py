"""Strip plots across tables: a row per slider model, a point per table."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from components import theme
from components.figure import plot_text
from components.plot_parts import row_axis, titled
from components.slider.looks import POSITIONS
from core.runs.analyses import Analysis
from core.runs.headline import Measures
from core.slider.families.registry import FAMILIES
from core.tables.phrases import counted

_MOST_UNCROWDED = 60
_ROW_HEIGHT = 38
_GOLDEN = 0.6180339887


@dataclass(frozen=True)
class Measure:
    field: str
    title: str
    best: Callable[[Iterable[float]], float]

    def values(self, scores: Mapping[str, Measures], *, relative: bool) -> dict[str, float]:
        values = {model: getattr(score, self.field) for model, score in scores.items()}
        # A correlation is NaN where a model predicts one value throughout.
        values = {model: value for model, value in values.items() if value == value}
        origin = self.best(values.values()) if relative and values else 0.0
        return {model: value - origin for model, value in values.items()}


LOG_PROBABILITY = Measure("mean_log_prob", "Log-probability (higher is better)", max)
MEASURES = (
    LOG_PROBABILITY,
    Measure("rmse", "RMSE (lower is better)", min),
    Measure("correlation", "Correlation (higher is better)", max),
)


def _scored(analyses: Sequence[Analysis], scoring: str) -> tuple[list[Analysis], list[Analysis]]:
    """Of those scored in this way: the visitor's own, and the examples."""
    scored = [one for one in analyses if scoring in one.headline.scores]
    own = [one for one in scored if one.access != "example"]
    return own, [one for one in scored if one.access == "example"]


def own_scorings(analyses: Sequence[Analysis]) -> list[str]:
    """The ways in which the visitor's own were scored, that of the newest first."""
    ways = (way for one in analyses if one.access != "example" for way in one.headline.scores)
    return list(dict.fromkeys(ways))


def scorings(analyses: Sequence[Analysis]) -> dict[str, str]:
    """Each way of scoring that occurs, with its label: the visitor's, then the commonest."""
    counts = Counter(way for one in analyses for way in one.headline.scores)
    ways = [*own_scorings(analyses), *(way for way, _ in counts.most_common())]
    mine = {way: len(_scored(analyses, way)[0]) for way in ways}
    return {way: f"{way} ({f'{n} of yours' if n else 'examples'})" for way, n in mine.items()}


def leader(scores: Mapping[str, Measures]) -> str:
    return max(scores, key=lambda model: scores[model].mean_log_prob)


def _wins(analyses: Sequence[Analysis], scoring: str) -> str:
    wins = Counter(leader(one.headline.scores[scoring]) for one in analyses).most_common()
    return ", ".join(f"{FAMILIES[model].label} on {count}" for model, count in wins)


def sentence(analyses: Sequence[Analysis], scoring: str) -> str:
    own, examples = _scored(analyses, scoring)
    groups = {
        f"your {counted(len(own), 'table')}": own,
        counted(len(examples), "simulated example"): examples,
    }
    counts = [f"{name}: {_wins(group, scoring)}" for name, group in groups.items() if group]
    return (
        f"The highest held-out log-probability on {'. On '.join(counts)}. "
        "A narrow lead may be a tie, and each analysis says whether it is."
    )


def _hover(analysis: Analysis) -> str:
    size = f"N = {analysis.headline.persons:,}, J = {analysis.headline.items}"
    example = "Example: " * (analysis.access == "example")
    return f"{example}<b>{plot_text(analysis.name)}</b><br>{size}"


def _marker(model: str, own: list[bool], *, crowded: bool, mixed: bool) -> dict[str, Any]:
    """Beside the visitor's own tables, the examples are small and grey."""
    marker = theme.marker(POSITIONS[model], 5 if crowded else 9)
    if not mixed:
        return marker
    return marker | {
        "color": [
            marker["color"] if mine else theme.translucent(theme.NEUTRAL, 0.6) for mine in own
        ],
        "size": [marker["size"] + 2 if mine else 5 for mine in own],
        "opacity": 1,
        "line": {"width": 0},
    }


def strip_plot(
    analyses: Sequence[Analysis], scoring: str, measure: Measure, *, relative: bool
) -> dict[str, Any]:
    """Only the tables scored in this one way. Each point's `customdata` is its analysis's id."""
    own, examples = _scored(analyses, scoring)
    # What comes last is drawn on top.
    scored = [*examples, *own]
    values = [measure.values(one.headline.scores[scoring], relative=relative) for one in scored]
    hovers = [_hover(one) for one in scored]
    models = [key for key in FAMILIES if any(key in one.headline.scores[scoring] for one in scored)]
    crowded, traces = len(scored) > _MOST_UNCROWDED, []
    for row, model in enumerate(models):
        tables = [number for number, table in enumerate(values) if model in table]
        mine = [number >= len(examples) for number in tables]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": FAMILIES[model].label,
                "x": [values[number][model] for number in tables],
                # A table keeps its height within every row, so that the eye can follow it.
                "y": [row + 0.56 * ((number * _GOLDEN + 0.5) % 1 - 0.5) for number in tables],
                "text": [hovers[number] for number in tables],
                "customdata": [scored[number].id for number in tables],
                "hovertemplate": "%{text}<br>%{fullData.name}: %{x:.3f}<extra></extra>",
                "marker": _marker(model, mine, crowded=crowded, mixed=bool(own and examples)),
            }
        )
    layout = {
        "height": 80 + _ROW_HEIGHT * len(models),
        "showlegend": False,
        # Room enough for the labels, or Plotly would draw every point twice to make some.
        "margin": {"t": 10, "l": 150, "b": 52},
        "xaxis": titled("Less the table's best" if relative else "", nticks=5),
        "yaxis": row_axis(
            [FAMILIES[model].label for model in models], tickfont={"color": theme.INK}
        ),
    }
    return {"data": traces, "layout": layout}
