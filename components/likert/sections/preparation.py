"""The tabs that need little or no fitting: dimensions, keying and categories."""

from collections.abc import Iterator, Sequence
from functools import partial

from components.document import Block, Notice, Plot, Table, Text
from components.likert import tables
from components.likert.figures import answers, items
from components.likert.sections import findings, measured
from components.likert.sections.parts import decision, marked, question, unreliable
from components.likert.wording import agreeing, category_names, fit_name, scale_name
from components.measurement.traits import scree_plots
from components.measurement.wording import source
from core.likert.fit_record import Fit
from core.likert.result import LikertResult, Scale


def curves_plot(scales: Sequence[Scale], fit: Fit, index: int, title: str) -> Plot:
    item = fit.items[index]
    caption = (
        f"{item.name} under {fit_name(fit.specification)}. Above the curves are its thresholds, "
        "with 95% intervals."
    )
    draw = partial(items.fitted_curves, fit, index, category_names(scales, item))
    return Plot(title, draw, caption, half=True)


def dimensions_and_keying(result: LikertResult) -> Iterator[Block]:
    assert result.keying is not None
    yield from question(
        "Which items belong together, and does each run in the direction of its dimension?",
        f"{findings.dimensions(result)} {findings.keying(result)}",
    )
    names, dimensions = list(result.dimensions), list(result.dimensions.values())
    if len(set(dimensions)) == 1 and result.keying.components > 1:
        yield Text(
            f"The correlations suggest {result.keying.components} dimensions. "
            "If the instrument has subscales, name them below: they are then compared with "
            "one trait, and keying is checked within each."
        )
    yield from measured.open_directions(result)
    if loose := findings.unrelated(result):
        verb = agreeing(loose, "hardly correlates with its", "hardly correlate with their")
        yield Text(f"{verb} dimension (r below {findings.UNRELATED}), in either direction.")
    order = sorted(range(len(names)), key=lambda index: dimensions.index(dimensions[index]))
    yield Plot(
        "Direction of each item",
        partial(answers.direction_bars, result.keying, names, order),
        "Each item against the sum of the others that set its dimension's direction, before any "
        "reversal here. Discriminations are positive, so a model would take an item that runs the "
        "wrong way for a weak one.",
        half=True,
    )
    yield Plot(
        "Correlations between items",
        partial(answers.correlation_map, result.keying, names, order),
        "A dimension should show as a blue block on the diagonal. Orange within one is an item "
        "that runs against the others.",
        half=True,
    )
    yield from decision(result, "flip")
    if result.structure:
        yield Text(source(result.structure))
        yield from scree_plots(result.structure)
    yield from decision(result, "moves")
    yield from decision(result, "redundant")
    yield Table("keying", "Items and their direction", tables.keying(result), digits=2)


def _threshold_order(result: LikertResult, before: Fit) -> Iterator[Block]:
    """The rating scale model gives a scale's items the same curves, so one item stands for all."""
    as_read = [scale.replace(groups=[(code,) for code in scale.codes]) for scale in result.scales]
    states = [("Before merging", before, as_read)]
    after = [fit for fit in result.dimensionality.fits if len(fit.dimensions) == 1]
    if result.taken.merge:
        states += [("After merging", fit, list(result.scales)) for fit in after]
    orders = {when: findings.threshold_order(fit, scales) for when, fit, scales in states}
    if len(set(orders.values())) == 1:
        yield Text(orders["Before merging"])
    else:
        yield from (Text(f"{when}. {order}") for when, order in orders.items())
    yield from (Notice(unreliable(fit)) for _, fit, _ in states if fit.warnings)
    positions = [{item.name: j for j, item in enumerate(fit.items)} for _, fit, _ in states]
    distance = dict(zip(positions[0], abs(before.item_parameters.location.median), strict=True))
    for scale in result.scales:
        fitted = [name for name in scale.items if all(name in own for own in positions)]
        if not fitted:
            continue
        central = min(fitted, key=distance.__getitem__)
        for (when, fit, scales), position in zip(states, positions, strict=True):
            title = f"Category curves {when.lower()}" if result.taken.merge else "Category curves"
            yield from marked(fit, [curves_plot(scales, fit, position[central], title)])
    if len(states) > 1:
        yield Text(
            "The fits before and after merging are not ranked. They see different answers, and "
            "fewer categories are always easier to predict."
        )


def categories(result: LikertResult) -> Iterator[Block]:
    yield from question(
        "Do people use every category, and in the intended order?", findings.categories(result)
    )
    several = len(result.scales) > 1
    titles = [f", scale {scale_name(scale)}" if several else "" for scale in result.scales]
    for scale, title in zip(result.scales, titles, strict=True):
        caption = "After any reversal and before any merging."
        yield Plot(f"Answers to each item{title}", partial(answers.response_bars, scale), caption)
    if result.unmerged:
        yield from _threshold_order(result, result.unmerged)
    yield from decision(result, "merge")
    for number, (scale, title) in enumerate(zip(result.scales, titles, strict=True), 1):
        key = f"counts-{number}" if several else "counts"
        yield Table(key, f"Answers in each category{title}", tables.counts(scale))
