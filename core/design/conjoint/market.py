"""What a fitted population would choose and buy, what matters to it, and what it would pay."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from core.design.conjoint.attributes import Attribute
from core.design.conjoint.result import ConjointResult, Estimate, Market
from core.design.links import LINKS, Floats, Link, LinkKey
from core.design.population import Population
from core.errors import InputError
from core.tables.cells import numbers
from core.tables.phrases import listed, quoted
from core.tables.reading import as_text

Product = Sequence[str | float]
_RESPONDENTS = 2048
_DEMAND_POINTS = 13
_USUAL_PRODUCTS = 3
_BUYING_SHARE_OF_SCALE = 0.4
"""The top two of five ratings."""


class Buying(NamedTuple):
    link: Link
    cut: int
    """Ratings above this cut count as buying."""


class Shares(NamedTuple):
    choice: list[Estimate]
    purchase: list[Estimate]
    nothing: Estimate | None
    """With `purchase`, it sums to 1. A study without ratings has neither."""


def usual_product(attributes: Sequence[Attribute], position: int) -> tuple[str | float, ...]:
    """Products that differ: each takes the next level, and a low, high or middling number."""
    quantile = (0.25, 0.75, 0.5, 0.0, 1.0, 0.5)[position]
    return tuple(
        a.levels[position % len(a.levels)]
        if a.levels
        else a.values[round(quantile * (len(a.values) - 1))]
        for a in attributes
    )


def market_from(
    attributes: Sequence[Attribute],
    codes: Sequence[float],
    products: Sequence[Mapping[str, str]] = (),
    buying: float | None = None,
) -> Market:
    """The market that a request asks for. `codes` are the ratings that occur, in rising order."""
    if buying is not None and buying not in codes[1:]:
        offered = f"Choose one of {listed(map(as_text, codes[1:]), 20)}." if codes else ""
        raise InputError(
            f"Buying cannot start at the rating {buying:g}. {offered or 'The study has none.'}"
        )
    if buying is None and codes:
        buying = codes[-max(1, round(_BUYING_SHARE_OF_SCALE * len(codes)))]
    typed = tuple(_typed_product(attributes, product) for product in products)
    usual = tuple(usual_product(attributes, position) for position in range(_USUAL_PRODUCTS))
    return Market(products=typed or usual, buying=buying)


def _typed_product(attributes: Sequence[Attribute], typed: Mapping[str, str]) -> Product:
    if typed.keys() != (names := {attribute.name: None for attribute in attributes}).keys():
        raise InputError(
            f"A product needs a value for each of {listed(map(quoted, names), 20)}, and one has "
            f"{listed(map(quoted, typed), 20) or 'none'}."
        )
    product: list[str | float] = []
    for attribute in attributes:
        text = typed[attribute.name]
        number = float(numbers(pd.Series([text], dtype="str"), ".")[0])
        if text not in attribute.levels if attribute.levels else np.isnan(number):
            allowed = f"one of {listed(attribute.levels, 20)}" if attribute.levels else "a number"
            raise InputError(
                f"A product's {quoted(attribute.name)} cannot be {quoted(text)}. Give {allowed}."
            )
        product.append(text if attribute.levels else number)
    return tuple(product)


def buying_from(result: ConjointResult, link: LinkKey, rating: float) -> Buying:
    return Buying(LINKS[link], result.used_codes.index(rating) - 1)


def coded(attributes: Sequence[Attribute], products: Sequence[Product]) -> Floats:
    """(products, terms)."""

    def terms(attribute: Attribute, value: str | float) -> list[str | float]:
        return [level == value for level in attribute.levels[1:]] or [value]

    return np.array([np.hstack([*map(terms, attributes, one)]) for one in products], dtype=float)


def _share(population: Population, value: float, gradient: Floats) -> Estimate:
    """The interval is symmetric in the log-odds, so that it stays between 0 and 1."""
    error, inside = float(population.standard_errors(gradient)), min(max(value, 1e-12), 1 - 1e-12)
    reach = population.multiplier * error / (inside * (1 - inside))
    low, high = expit(logit(inside) + np.array([-reach, reach]))
    return Estimate(value=value, standard_error=error, low=min(low, value), high=max(high, value))


def shares(population: Population, products: Floats, buying: Buying | None) -> Shares:
    """Of products given as (products, terms), averaged over the population.

    Under Gumbel noise the rating does not depend on which product was chosen, so a respondent buys
    product j with probability p_j·(1 − G(c − μ)).
    """
    factors, attributes = population.respondents(_RESPONDENTS), population.standardised(products)
    utility = attributes @ population.matrix @ factors
    best = utility.max(axis=0)
    probability = np.exp(utility - best)
    total = probability.sum(axis=0)
    probability /= total
    (rows, columns), expected = population.pattern, attributes.T @ probability

    def averaged(buys: Floats | float, density: Floats | float, cut: Floats) -> Floats:
        """Each product's share, followed by its gradient."""
        weight, moved = probability * buys, probability * (density - buys)
        by_cell = attributes[:, rows] * (weight @ factors.T)[:, columns]
        by_cell += ((moved[:, None] * expected) @ factors.T)[:, rows, columns]
        by_cuts = -np.outer((probability * density).sum(axis=1), cut)
        return np.column_stack([weight.sum(axis=1), by_cell, by_cuts]) / factors.shape[1]

    def estimates(table: Floats) -> list[Estimate]:
        return [_share(population, float(row[0]), row[1:]) for row in table]

    choice = estimates(averaged(1.0, 0.0, population.cuts))
    if buying is None:
        return Shares(choice, [], None)
    link, cut = buying
    gap = population.cuts[cut] - best - np.log(total)
    which = np.eye(len(population.cuts))[cut]
    bought = averaged(1 - link.cdf(gap), np.exp(link.log_density(gap)), which)
    anything = bought.sum(axis=0)
    return Shares(choice, estimates(bought), _share(population, 1 - anything[0], anything[1:]))


def demand(
    population: Population,
    attributes: Sequence[Attribute],
    products: Sequence[Product],
    buying: Buying | None,
    *,
    product: int,
    price: int,
) -> dict[str | float, Estimate]:
    """One product's share of purchase, or else of choice, at each price. Its rivals stay put."""
    attribute, own = attributes[price], list(products[product])
    prices: Sequence[str | float] = (
        attribute.levels
        or np.linspace(
            min(attribute.values[0], float(own[price])),
            max(attribute.values[-1], float(own[price])),
            _DEMAND_POINTS,
        ).tolist()
    )
    market, curve = coded(attributes, products), {}
    for own[price] in prices:
        market[product] = coded(attributes, [own])[0]
        found = shares(population, market, buying)
        curve[own[price]] = (found.purchase or found.choice)[product]
    return curve


def _terms_of(attributes: Sequence[Attribute]) -> list[slice]:
    counts = [max(len(attribute.levels) - 1, 1) for attribute in attributes]
    return [slice(end - n, end) for end, n in zip(np.cumsum(counts), counts, strict=True)]


def importances(population: Population, attributes: Sequence[Attribute]) -> list[Estimate]:
    """Each attribute's range of utility as a share of all ranges, averaged over respondents."""
    factors, (rows, columns) = population.respondents(_RESPONDENTS), population.pattern
    part_worths = population.matrix[:-1] @ factors
    # The range is linear in the part-worths, with these weights, while their order holds.
    weights = np.zeros((len(part_worths) + 1, factors.shape[1]))
    owner = np.zeros((len(attributes), len(weights)))
    for position, terms in enumerate(_terms_of(attributes)):
        attribute, own = attributes[position], part_worths[terms] / population.scale[terms, None]
        levels = np.vstack([0 * own[0], own])
        ends = (own == levels.max(axis=0)) * 1.0 - (own == levels.min(axis=0))
        span = 1.0 if attribute.levels else attribute.values[-1] - attribute.values[0]
        weights[terms], owner[position, terms] = span * ends / population.scale[terms, None], 1.0
    ranges = owner[:, :-1] @ (weights[:-1] * part_worths)
    total = ranges.sum(axis=0)
    found = []
    for own_terms, share in zip(owner, ranges / total, strict=True):
        by_cell = ((own_terms[:, None] - share) * weights / total) @ factors.T / len(total)
        gradient = np.append(by_cell[rows, columns], 0 * population.cuts)
        found.append(_share(population, float(share.mean()), gradient))
    return found


def willingness_to_pay(population: Population, price: int) -> dict[int, Estimate]:
    """By term, the rise in price that cancels its mean part-worth, with Fieller's interval.

    There is none unless a higher price clearly puts people off: the interval would be unbounded.
    """
    change = population.means_and_cuts[: len(population.scale)]
    means, covariance = change @ population.parameters, change @ population.covariance @ change.T
    cost, squared = -means[price], population.multiplier**2
    if cost <= 0 or (clear := cost**2 - squared * covariance[price, price]) <= 0:
        return {}
    found = {}
    for term in (term for term in range(len(means)) if term != price):
        value, own = means[term] / cost, covariance[term, term]
        middle = (means[term] * cost + squared * covariance[term, price]) / clear
        half = np.sqrt(middle**2 - (means[term] ** 2 - squared * own) / clear)
        variance = own + 2 * value * covariance[term, price] + value**2 * covariance[price, price]
        found[term] = Estimate(
            value=value, standard_error=variance**0.5 / cost, low=middle - half, high=middle + half
        )
    return found
