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

MOST_OUTLINED = 60
"""More tables are drawn as small plain points, which crowd less and draw sooner."""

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


def scorings(analyses: Sequence[Analysis]) -> list[str]:
    """Each way of scoring that occurs, the commonest first."""
    counts = Counter(way for one in analyses for way in one.headline.scores)
    return [way for way, _ in counts.most_common()]


def leader(scores: Mapping[str, Measures]) -> str:
    return max(scores, key=lambda model: scores[model].mean_log_prob)


def sentence(analyses: Sequence[Analysis], scoring: str) -> str:
    tables = [one.headline.scores[scoring] for one in analyses if scoring in one.headline.scores]
    wins = Counter(map(leader, tables)).most_common()
    counts = ", ".join(f"{FAMILIES[model].label} on {count}" for model, count in wins)
    return (
        f"The highest held-out log-probability on {counted(len(tables), 'table')}: {counts}. "
        "A narrow lead may be a tie, and each analysis says whether it is."
    )


def _hover(analysis: Analysis) -> str:
    size = f"N = {analysis.headline.persons:,}, J = {analysis.headline.items}"
    return f"<b>{plot_text(analysis.name)}</b><br>{size}"


def strip_plot(
    analyses: Sequence[Analysis], scoring: str, measure: Measure, *, relative: bool
) -> dict[str, Any]:
    """Only the tables scored in this one way. Each point's `customdata` is its analysis's id."""
    scored = [one for one in analyses if scoring in one.headline.scores]
    values = [measure.values(one.headline.scores[scoring], relative=relative) for one in scored]
    hovers = [_hover(one) for one in scored]
    models = [key for key in FAMILIES if any(key in one.headline.scores[scoring] for one in scored)]
    traces = []
    for row, model in enumerate(models):
        tables = [number for number, table in enumerate(values) if model in table]
        marker = theme.marker(POSITIONS[model], 5 if len(scored) > MOST_OUTLINED else 9)
        outlines = [1.5 * (scored[number].access != "example") for number in tables]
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
                "marker": marker
                if len(scored) > MOST_OUTLINED
                else {**marker, "opacity": 0.85, "line": {"color": theme.INK, "width": outlines}},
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
