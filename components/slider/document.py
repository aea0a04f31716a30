"""A slider result as it is read."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from components.document import Block, Choice, Document, Links, Notice, Plot, Section, Table, Text
from components.measurement import traits
from components.measurement.references import REFERENCES
from components.slider import figures, frames, wording
from components.teaching.links import item_paths
from core.slider.families.registry import FAMILIES
from core.slider.result import ModelResult, SliderResult
from core.tables.phrases import listed

_PROTOCOL_SOURCES = {
    "standard": (
        "Louis, T. A. (1982). Finding the observed information matrix when using the EM "
        "algorithm. Journal of the Royal Statistical Society B, 44, 226–233."
    ),
    "published": wording.VIGNETTE,
}
_MOST_ITEMS_PLOTTED = 12
_LEGEND = "Click a name in the legend to show or hide its model."


def document(result: SliderResult) -> Document:
    sections = {
        "traits": ("Traits", _traits),
        "comparison": ("Comparison", _comparison),
        "items": ("Items", _items),
        "models": ("Parameters", _models),
        "predictions": ("Predictions", _predictions),
        "persons": ("Person scores", _persons),
    }
    sources = {model.family.reference for model in result.models}
    if len(result.dimensions) > 1:
        sources.add(REFERENCES["Minka (2001)"])
    return Document(
        verdict=wording.verdict(result),
        sections=[
            Section(key, title, partial(blocks, result))
            for key, (title, blocks) in sections.items()
        ],
        methods=wording.methods(result),
        citations=sorted({*sources, _PROTOCOL_SOURCES[result.protocol]}),
        facts={
            "Persons": f"{result.persons:,}",
            "Items": str(len(result.items)),
            "Hidden answers": f"{result.hidden:,}",
            "On a bound": f"{result.crowding.at_low + result.crowding.at_high:.0%}",
            "In heaps": f"{result.crowding.heaped:.0%}",
            "Protocol": result.protocol,
        },
        warnings=_warnings(result),
        leading=("models", "persons", "items"),
        appendix=partial(_appendix, result),
    )


def _warnings(result: SliderResult) -> list[str]:
    """What several models have to say in the same words is said once."""
    said: dict[str, list[str]] = {}
    for key, reason in result.failures.items():
        said.setdefault(f"Not fitted. {reason}", []).append(FAMILIES[key].label)
    for model in result.models:
        for warning in model.warnings:
            said.setdefault(warning, []).append(model.family.label)
    return [
        *wording.cautions(result),
        *(f"{text} ({'; '.join(own)})" for text, own in said.items()),
    ]


def _traits(result: SliderResult) -> Iterator[Block]:
    model, structure = result.scoring, result.structure
    population = model.fitted.population if model.fitted else None
    yield from traits.blocks(
        result.traits(model), structure, population, result.turned, model.family.label
    )


def _each_model(result: SliderResult, blocks: Callable[[ModelResult], Iterable[Block]]) -> Choice:
    """Reports hold only the chosen one."""
    models = {model.model: model for model in (result.scoring, *result.ranked())}
    options = {key: model.family.label for key, model in models.items()}
    return Choice("model", "Model", options, lambda key: blocks(models[key]), report_all=False)


def _key(stem: str, model: ModelResult) -> str:
    return f"{stem}-{model.model.replace('_', '-')}"


def _comparison(result: SliderResult) -> Iterator[Block]:
    yield Text(wording.reasons(result), lead=True)
    flagged = " † marks an improper fit." if any(m.improper for m in result.models) else ""
    for way in result.ways:
        yield Plot(
            f"Log-probability {wording.way_phrase(result, way)}",
            partial(figures.differences, result, way),
            f"Paired differences with 95% intervals. One that reaches 0 is a tie.{flagged}",
            half=len(result.ways) > 1,
        )
    for way in result.ways:
        yield Table(
            f"comparison-{way}",
            f"Scores {wording.way_phrase(result, way)}",
            frames.comparison(result, way),
            "The mean log-probability that each model gave to hidden answers. Nearer 0 is better.",
            headline=True,
        )
    ranked = result.ranked()
    yield Plot(
        "Error of the predicted mean",
        partial(
            figures.intervals, ranked, lambda model: model.rmse, "RMSE, as a share of the scale"
        ),
        "Lower is better. A model can get the mean right and the spread wrong.",
        half=True,
    )
    yield Plot(
        "Correlation of predicted and actual",
        partial(figures.intervals, ranked, lambda model: model.correlation, "Correlation"),
        "Higher is better. The bars are 95% intervals.",
        half=True,
    )
    yield Table(
        "point-predictions",
        "Predicted means",
        frames.point_predictions(result),
        "On the 0 to 1 scale. Standard errors are clustered by person.",
        headline=True,
    )
    if result.default_models and result.protocol == "standard":
        left_out = [f.label for key, f in FAMILIES.items() if key not in result.crowding.models]
        if left_out:
            yield Notice(
                f"These answers do not call for {listed(left_out, len(left_out))}. To add them, "
                "open the table and choose the models under its options.",
                "info",
            )


def _items(result: SliderResult) -> Iterator[Block]:
    options = {str(index + 1): summary.item.name for index, summary in enumerate(result.items)}
    yield Choice(
        "item",
        "Item",
        options,
        lambda value: _item(result, int(value) - 1),
        digest=partial(_item_digest, result),
    )
    yield Table(
        "items",
        "All items",
        frames.items(result),
        "The step is read from the answers. The loading is the item's correlation with what the "
        "items of its trait have in common.",
        digits=2,
    )


def _item_digest(result: SliderResult) -> Iterator[Block]:
    if len(result.items) > _MOST_ITEMS_PLOTTED:
        yield Text("Each item's answers and fitted distributions are on the analysis's page.")
        return
    for index, summary in enumerate(result.items):
        draw = partial(figures.histogram, result, index)
        yield Plot(summary.item.name, draw, "Heights are on a square-root scale.", half=True)


def _item(result: SliderResult, index: int) -> Iterator[Block]:
    summary = result.items[index]
    value, count = summary.frequent[0]
    question = f" (“{summary.item.label}”)" if summary.item.label else ""
    yield Text(
        f"{summary.item.name}{question}{', reversed,' if summary.item.reversed else ''} has "
        f"{summary.answered:,} answers with a mean of {summary.mean:.3g} and an SD of "
        f"{summary.sd:.3g}. "
        f"The most frequent is {value:.6g}, at {count / summary.answered:.0%}.",
        lead=True,
    )
    yield Plot(
        "Answers and fitted distributions",
        partial(figures.histogram, result, index),
        f"Heights are on a square-root scale. {_LEGEND}",
    )
    yield Plot("Item curve", partial(figures.item_means, result, index), _LEGEND, half=True)
    yield Plot(
        "Item information",
        partial(figures.item_information, result, index),
        "How much one answer tells about a person at each level of the trait.",
        half=True,
    )
    yield Table(
        f"frequent-values-{index + 1}",
        f"Most frequent values of {summary.item.name}",
        frames.frequent_values(result, index),
        digits=1,
    )
    paths = {m.family.label: item_paths(m.family, m.sliders[index]) for m in result.ranked()}
    for widget in next(iter(paths.values())):
        targets = {label: path[widget] for label, path in paths.items()}
        yield Links(f"{widget}: explore this item at its estimates", targets)


def _parameters(result: SliderResult, model: ModelResult) -> Table:
    meanings = " ".join(f"{q.symbol}: {q.meaning}" for q in model.family.quantities)
    return Table(
        _key("parameters", model),
        f"Item parameters: {model.family.label}",
        frames.parameters(result, model),
        f"{meanings} Answers are on the 0 to 1 scale.",
    )


def _appendix(result: SliderResult) -> Iterator[Block]:
    yield from (_parameters(result, model) for model in result.ranked())
    each = {own.item.name: frames.frequent_values(result, n) for n, own in enumerate(result.items)}
    frame = pd.concat(each, names=["Item"]).reset_index(level="Item").reset_index(drop=True)
    yield Table("frequent-values", "Most frequent values", frame, digits=1)


def _models(result: SliderResult) -> Iterator[Block]:
    def blocks(model: ModelResult) -> Iterator[Block]:
        yield Text(model.family.summary, lead=True)
        yield from map(Notice, model.warnings)
        yield Plot("Item curves", partial(figures.model_means, result, model), half=True)
        yield Plot("Item information", partial(figures.model_information, result, model), half=True)
        yield _parameters(result, model)

    yield _each_model(result, blocks)


def _predictions(result: SliderResult) -> Iterator[Block]:
    def blocks(model: ModelResult) -> Iterator[Block]:
        yield Text(
            f"The means that {model.family.label} predicts for {result.hidden:,} hidden answers "
            f"correlate with them at {wording.with_margin(model.correlation)}, and miss by "
            f"{wording.with_margin(model.rmse)} of the scale (RMSE).",
            lead=True,
        )
        best, worst = result.ranked()[0], result.ranked()[-1]
        yield Plot(
            f"Predicted against actual: {model.family.label}",
            partial(figures.predicted_against_actual, model),
            "Shading shows where the hidden answers fall. Dots are the means of groups with "
            "similar predictions, with 95% intervals, and belong on the diagonal.",
            half=best is not worst,
        )
        if best is not worst:
            other, role = (worst, "worst") if model is best else (best, "best")
            yield Plot(
                f"For comparison: {other.family.label}",
                partial(figures.predicted_against_actual, other),
                f"The model with the {role} log-probability.",
                half=True,
            )

    yield _each_model(result, blocks)


def _persons(result: SliderResult) -> Iterator[Block]:
    best = result.scoring
    others = [model for model in result.ranked() if model is not best]
    if np.isnan(best.scores).all():
        yield Text("The items have no common trait, so there are no scores to give.", lead=True)
        return

    def blocks(model: ModelResult) -> Iterator[Block]:
        yield Plot(
            "How the scores are spread",
            partial(figures.score_distribution, result, model),
            "In standard deviations of the trait. The outer bars hold all that lies beyond them.",
        )
        yield Plot(
            "Scores and their uncertainty",
            partial(figures.score_precision, result, model),
            "A dot per score, up to 1,000.",
            half=bool(others),
            personal=True,
        )
        if others:
            other = best if model is not best else min(others, key=_correlation_with_best)
            yield Plot(
                f"Against {other.family.label if other is best else 'the least correlated model'}",
                partial(figures.scores_against, result, model, other),
                "On the diagonal the two models agree.",
                half=True,
                personal=True,
            )
        yield Table(
            _key("person-scores", model),
            f"Person scores: {model.family.label}",
            frames.person_scores(result, model),
            "In standard deviations of the trait, in the order of the file. A person has no "
            "score on a trait without an answer to any of its items.",
            digits=2,
            personal=True,
        )

    yield Text(wording.scores_sentence(result), lead=True)
    yield _each_model(result, blocks)
    yield Table(
        "score-agreement",
        f"How each model's scores differ from those of {best.family.label}",
        frames.agreement(result),
    )
    yield Plot(
        "Where the items measure well",
        partial(figures.total_information, result),
        "A score's standard error is about 1 / √(1 + information). "
        + (_LEGEND if len(result.dimensions) == 1 else "Related traits make it a little smaller."),
    )


def _correlation_with_best(model: ModelResult) -> float:
    return model.agreement.correlation if model.agreement else 1.0
