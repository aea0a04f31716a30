"""The market of a fitted study: products to set up, and the shares that they would get."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import ceil, floor, log10
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from components.design.bars import Series, bars_figure
from components.document import Block, Live, Plot, Table, Text
from components.figure import plot_text
from components.plot_parts import AXIS_ROOM, labelled, titled
from components.theme import ACCENT, INK, MUTED, NEUTRAL
from components.widgets.controls import Choice, Control, Slider
from components.widgets.widget import Values, View, Widget
from core.design.conjoint.attributes import Attribute
from core.design.conjoint.market import (
    Product,
    Shares,
    buying_from,
    coded,
    demand,
    shares,
    usual_product,
)
from core.design.conjoint.request import MOST_PRODUCTS
from core.design.conjoint.result import ConjointResult, Estimate
from core.design.links import LINKS
from core.tables.phrases import shortened
from core.tables.reading import as_text

KEY = "market"
_NAMES = ascii_uppercase[:MOST_PRODUCTS]
_NOTHING = "Nothing"


class _Scenario(NamedTuple):
    result: ConjointResult
    products: list[Product]
    focus: int
    shares: Shares
    demand: dict[str | float, Estimate]


def _name(product: str, attribute: int) -> str:
    return f"{product}{attribute + 1}"


def _control(name: str, attribute: Attribute, value: str | float) -> Control:
    label = shortened(attribute.name, 40)
    if attribute.levels:
        # Levels go by number, since the words of six products would not fit into an address.
        options = {str(number): level for number, level in enumerate(attribute.levels, 1)}
        first = str(attribute.levels.index(str(value)) + 1)
        return Choice(name, label, default=first, options=options)
    ends = (attribute.values[0], attribute.values[-1], float(value))
    step: float = 10.0 ** (floor(log10(max(ends) - min(ends))) - 2)
    if all(one.is_integer() for one in (*attribute.values, *ends)) and (
        step >= 1 or attribute.values == (0, 1)
    ):
        step, value = max(int(step), 1), int(value)
    low, high = floor(min(ends) / step + 1e-6) * step, ceil(max(ends) / step - 1e-6) * step
    low, high = min(round(low, 12), *ends), max(round(high, 12), *ends)
    return Slider(name, label, default=value, low=low, high=high, step=step)


def _rating(result: ConjointResult, code: float) -> str:
    return f"{code:g} ({result.labels[code]})" if code in result.labels else f"{code:g}"


def _bought_at(result: ConjointResult, code: float) -> str:
    if code == result.codes[-1]:
        return f"{_rating(result, code)} only"
    return f"{_rating(result, code)} to {_rating(result, result.codes[-1])}"


def _controls(result: ConjointResult) -> Iterator[Control]:
    assert result.market
    products, buying = result.market.products, result.market.buying
    yield Slider("products", "Products", default=len(products), low=1, high=MOST_PRODUCTS, step=1)
    yield Choice("product", "Set up product", default="A", options={n: n for n in _NAMES})
    for place, product in enumerate(_NAMES):
        own = products[place] if place < len(products) else usual_product(result.attributes, place)
        for position, (attribute, value) in enumerate(zip(result.attributes, own, strict=True)):
            yield _control(_name(product, position), attribute, value)
    if result.comparison:
        ratings = {as_text(code): _bought_at(result, code) for code in result.used_codes[1:]}
        yield Choice(
            "buying", "Ratings that count as buying", default=as_text(buying), options=ratings
        )
        links = {str(key): link.name for key, link in LINKS.items()}
        yield Choice("link", "Link", default=result.comparison.leader, options=links, more=True)


def _scenario(result: ConjointResult, values: Values) -> _Scenario:
    attributes = result.attributes

    def level(product: str, position: int) -> str | float:
        value, levels = values[_name(product, position)], attributes[position].levels
        return levels[int(value) - 1] if levels else value

    products: list[Product] = [
        [level(product, position) for position in range(len(attributes))]
        for product in _NAMES[: values["products"]]
    ]
    fitted, buying = result.best, None
    if result.comparison:
        fitted = result.fits[values["link"]]
        buying = buying_from(result, values["link"], float(values["buying"]))
    assert fitted.population
    focus, curve = min(_NAMES.index(values["product"]), len(products) - 1), {}
    if result.price:
        price = [attribute.name for attribute in attributes].index(result.price)
        curve = demand(fitted.population, attributes, products, buying, product=focus, price=price)
    found = shares(fitted.population, coded(attributes, products), buying)
    return _Scenario(result, products, focus, found, curve)


def _described(attributes: Sequence[Attribute], product: Product) -> str:
    """A word speaks for itself, and a number needs its attribute."""
    return " · ".join(
        shortened(value, 24)
        if isinstance(value, str) and any(map(str.isalpha, value)) and len(value) > 3
        else f"{shortened(attribute.name, 16)} {as_text(value)}"
        for attribute, value in zip(attributes, product, strict=True)
    )


def _shares_figure(scenario: _Scenario) -> dict[str, Any]:
    found, count = scenario.shares, len(scenario.products)

    def series(name: str, colour: str, estimates: Sequence[Estimate | None]) -> Series:
        rows = [(e.value, e.low, e.high) if e else (np.nan,) * 3 for e in estimates]
        values, low, high = zip(*rows, strict=True)
        return Series(name, colour, values, values, (low, high))

    bars = [series("Choose", NEUTRAL if found.nothing else ACCENT, found.choice)]
    if found.nothing:
        bars = [
            series("Choose", NEUTRAL, [*found.choice, None]),
            series("Buy", ACCENT, [*found.purchase, found.nothing]),
        ]
    labels = [*_NAMES[:count], *[_NOTHING] * bool(found.nothing)]
    axis = titled("Share of respondents", range=[0, 1], tickformat=".0%")
    figure = bars_figure(labels, bars, axis, style=".0%", group=0.56)
    descriptions = {
        "x": [0.0] * count,
        "y": [row - 0.3 for row in range(count)],
        "text": [
            plot_text(shortened(_described(scenario.result.attributes, product), 100))
            for product in scenario.products
        ],
        "mode": "text",
        "textposition": "top right",
        "textfont": {"color": MUTED, "size": 11},
        "showlegend": False,
    }
    figure["layout"]["height"] = 380
    figure["layout"]["yaxis"]["range"] = [len(labels) - 0.6, -0.7]
    return {**figure, "data": [*figure["data"], descriptions]}


def _demand_figure(scenario: _Scenario) -> dict[str, Any]:
    result, (prices, found) = scenario.result, zip(*scenario.demand.items(), strict=True)
    position = [attribute.name for attribute in result.attributes].index(result.price or "")
    now = scenario.products[scenario.focus][position]
    axis: dict[str, Any] = {}
    if isinstance(now, str):
        axis = labelled([plot_text(shortened(price, 16)) for price in prices])
        now, prices = prices.index(now), tuple(range(len(prices)))
    x, room = np.array(prices, dtype=float), 0.02 * (prices[-1] - prices[0])
    low, value, high = np.array([(one.low, one.value, one.high) for one in found]).T
    own = (scenario.shares.purchase or scenario.shares.choice)[scenario.focus]
    data = [
        {"x": np.append(x, x[::-1]), "y": np.append(low, high[::-1]), "mode": "none"}
        | {"fill": "toself", "fillcolor": ACCENT, "opacity": 0.2, "hoverinfo": "skip"},
        {"x": x, "y": value, "mode": "lines", "line": {"color": ACCENT, "width": 2.2}}
        | {"hovertemplate": "%{y:.1%}<extra></extra>"},
        {"x": [now], "y": [own.value], "mode": "markers", "marker": {"color": INK, "size": 9}}
        | {"hovertemplate": "Now: %{y:.1%}<extra></extra>"},
    ]
    verb = "buy" if scenario.shares.nothing else "choose"
    layout = {
        "height": 280,
        "margin": {**AXIS_ROOM, "t": 16},
        "showlegend": False,
        "xaxis": titled(
            f"{plot_text(shortened(result.price or ''))} of {_NAMES[scenario.focus]}",
            range=[x[0] - room, x[-1] + room],
            **axis,
        ),
        "yaxis": titled(
            f"Would {verb} {_NAMES[scenario.focus]}",
            tickformat=".0%",
            range=[0, ceil(10 * high.max()) / 10],
        ),
    }
    return {"data": data, "layout": layout}


def _stated(share: Estimate) -> str:
    return f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})"


def _sentence(scenario: _Scenario, values: Values) -> str:
    found, focus = scenario.shares, scenario.focus
    chosen = f"{_stated(found.choice[focus])} would choose {_NAMES[focus]}"
    if not found.nothing:
        return (
            f"Offered these products, {chosen}. The range is a 95% interval. Without ratings, "
            "the study cannot say how many would buy at all."
        )
    return (
        f"Offered these products, {chosen} and {_stated(found.purchase[focus])} would buy it, "
        f"while {_stated(found.nothing)} would buy nothing. Ranges are 95% intervals. Buying "
        f"means a rating of {_bought_at(scenario.result, float(values['buying']))}."
    )


def _columns(name: str, estimates: Sequence[Estimate | None]) -> dict[str, list[float]]:
    fields = {name: "value", f"{name} 2.5%": "low", f"{name} 97.5%": "high"}
    return {
        column: [getattr(one, field) if one else np.nan for one in estimates]
        for column, field in fields.items()
    }


def _table(scenario: _Scenario) -> dict[str, list[Any]]:
    found, more = scenario.shares, [None] * bool(scenario.shares.nothing)
    described = [
        "; ".join(
            f"{attribute.name}: {as_text(value)}"
            for attribute, value in zip(scenario.result.attributes, product, strict=True)
        )
        for product in scenario.products
    ]
    return {
        "Product": [*_NAMES[: len(described)], *[_NOTHING] * len(more)],
        "Attributes": described + [""] * len(more),
        **_columns("Choice", [*found.choice, *more]),
        **(_columns("Purchase", [*found.purchase, found.nothing]) if more else {}),
    }


def _view(result: ConjointResult, values: Values) -> View:
    scenario = _scenario(result, values)
    found, product = scenario.shares, _NAMES[scenario.focus]
    facts = {f"Would choose {product}": found.choice[scenario.focus]}
    if found.nothing:
        facts[f"Would buy {product}"] = found.purchase[scenario.focus]
        facts["Would buy nothing"] = found.nothing
    return View(
        figures=[_shares_figure(scenario), *([_demand_figure(scenario)] if result.price else [])],
        sentence=_sentence(scenario, values),
        numbers={},
        table=_table(scenario),
        facts={label: f"{share.value:.1%}" for label, share in facts.items()},
        hidden=[
            _name(other, position)
            for other in _NAMES.replace(product, "")
            for position in range(len(result.attributes))
        ],
        corrected={} if product == values["product"] else {"product": product},
        extra={"products": list(_NAMES[: len(scenario.products)])},
    )


def _reported(result: ConjointResult, values: Values) -> Iterator[Block]:
    scenario = _scenario(result, values)
    yield Text(_sentence(scenario, values), lead=True)
    yield Plot("Shares", partial(_shares_figure, scenario), "Lines are 95% intervals.")
    caption = f"Under the {values['link']} link." if result.comparison else ""
    yield Table("shares", "Shares", pd.DataFrame(_table(scenario)), caption, headline=True)
    if scenario.demand:
        title = f"Demand for {_NAMES[scenario.focus]} against price"
        caption = "The other products stay as they are."
        yield Plot(
            title, partial(_demand_figure, scenario), f"{caption} The band is a 95% interval."
        )
        share = "Purchase" if result.comparison else "Choice"
        curve = {"Price": list(scenario.demand), **_columns(share, list(scenario.demand.values()))}
        yield Table("demand", title, pd.DataFrame(curve), caption)


def simulator(result: ConjointResult) -> Live:
    plots = ["The shares of each product", "One product's share against its price"]
    widget = Widget(
        key=KEY,
        title="What would they buy?",
        introduction="Set up the products that compete. The report and the workbook follow.",
        controls=tuple(_controls(result)),
        view=partial(_view, result),
        plots=plots[: 2 if result.price else 1],
    )
    return Live(widget, partial(_reported, result))
