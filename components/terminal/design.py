"""The commands of scale design: `design`, `conjoint` and `link-study`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from components.terminal.command import AnalysisCommand, Command, Option, Output, given, split_pair
from components.terminal.tables import FILE_OPTIONS

if TYPE_CHECKING:
    from core.design.conjoint.result import ConjointResult, Estimate, Tastes
    from core.design.link_study.request import LinkStudyRequest
    from core.design.link_study.result import LinkStudyResult

_TASKS_WORTH_A_CLUSTER = 1_000_000
"""Below this, starting a cluster takes more time than it saves."""

_SCENARIO = (
    Option("--link", "link", "the link (default cloglog)", {"choices": ("cloglog", "logit")}),
    Option("--points", "points", "points on the scale (default 5)", {"type": int, "metavar": "W"}),
    Option("--mean", "mean", "mean attractiveness (default 0.6)", {"type": float, "metavar": "M"}),
    Option(
        "--spread", "spread", "its SD over tasks (default 0.5)", {"type": float, "metavar": "S"}
    ),
)


def _configure_design(parser: ArgumentParser) -> None:
    for option in _SCENARIO:
        option.add_to(parser)
    parser.add_argument(
        "--shares",
        nargs="+",
        type=float,
        metavar="SHARE",
        help="a pilot's counts or shares of each rating, from least to most likely to buy",
    )


def _design(arguments: Namespace) -> Output:
    from core.design.links import LINKS
    from core.design.scales import Scale, Scenario, assess, pilot_cuts, placements
    from core.errors import InputError

    scenario = Scenario.checked(**given(_SCENARIO, arguments))
    pilot: dict[str, Scale] = {}
    if arguments.shares:
        if arguments.points not in (None, len(arguments.shares)):
            raise InputError(f"--points {arguments.points} needs as many --shares.")
        pilot["pilot"] = assess(scenario, pilot_cuts(scenario, arguments.shares))
        scenario = scenario.replace(points=len(arguments.shares))
    scales = {str(key): scale for key, scale in placements(scenario).items()} | pilot
    ceiling, best = LINKS[scenario.link].ceiling, scales["optimal"].omega
    lines = [
        f"{scenario.points} points under the {scenario.link} link, for tasks with attractiveness "
        f"of mean {scenario.mean:g} and SD {scenario.spread:g}."
    ]
    for key, scale in scales.items():
        lines += [
            f"\n{key.replace('_', ' ').capitalize()}: mean omega {scale.omega:.4f}, "
            f"{scale.omega / best:.1%} of the optimum, {scale.omega / ceiling:.1%} of the ceiling",
            f"  cuts    {' '.join(f'{cut:7.3f}' for cut in scale.cuts)}",
            f"  shares  {' '.join(f'{share:7.1%}' for share in scale.shares)}",
        ]
    placed = {
        key: {"cuts": scale.cuts.tolist(), "omega": scale.omega, "shares": scale.shares.tolist()}
        for key, scale in scales.items()
    }
    return Output({**dict(scenario), "ceiling": ceiling, "placements": placed}, "\n".join(lines))


def _column(role: str, help: str) -> Option:
    return Option(f"--{role}", role, help, {"metavar": "COLUMN"})


def _several(flag: str, field: str, help: str, **settings: Any) -> Option:
    """A list that may be empty, which is spelt as the flag alone."""
    plain = Option(flag, field, help)
    settings = {"nargs": "*", **settings}
    return Option(flag, field, help, settings, spell=lambda v: plain.words(v) if v else [flag])


def _tastes(result: "ConjointResult", fitted: "Tastes") -> dict[str, Any]:
    def by_name(estimates: "Sequence[Estimate]", field: str) -> dict[str, float] | None:
        pairs = zip(result.terms, estimates, strict=False)
        return {term.name: getattr(estimate, field) for term, estimate in pairs} or None

    return {
        "beta": by_name(fitted.part_worths, "value"),
        "beta_se": by_name(fitted.part_worths, "standard_error"),
        "beta_sd": by_name(fitted.spreads, "value"),
        "beta_sd_se": by_name(fitted.spreads, "standard_error"),
        "log_likelihood": fitted.log_likelihood,
        "log_evidence": fitted.log_evidence,
    }


def _market(result: "ConjointResult") -> dict[str, Any]:
    """Under the link that leads. Each estimate has its standard error and interval."""
    from core.design.conjoint import market

    population, asked = result.best.population, result.market
    if not (population and asked):
        return {}
    names, buying = [attribute.name for attribute in result.attributes], None
    if result.comparison and asked.buying is not None:
        buying = market.buying_from(result, result.comparison.leader, asked.buying)
    found = market.shares(population, market.coded(result.attributes, asked.products), buying)
    importances = market.importances(population, result.attributes)
    price = result.price_term
    worth = {} if price is None else market.willingness_to_pay(population, price)
    return {
        "market": {
            "products": [dict(zip(names, product, strict=True)) for product in asked.products],
            "buying": asked.buying,
            "choice": [*map(dict, found.choice)],
            "purchase": [*map(dict, found.purchase)] or None,
            "nothing": found.nothing and dict(found.nothing),
        },
        "importance": dict(zip(names, map(dict, importances), strict=True)),
        "willingness_to_pay": {result.terms[term].name: dict(e) for term, e in worth.items()},
    }


def _conjoint_summary(result: "ConjointResult") -> dict[str, Any]:
    links = {
        link: _tastes(result, fitted)
        | {
            "scale_use_sd": fitted.scale_use and fitted.scale_use.value,
            "cuts": [cut.value for cut in fitted.cuts],
            "cuts_se": [cut.standard_error for cut in fitted.cuts],
            "attractiveness_sd": fitted.attractiveness_sd,
            "omega": fitted.omega.value,
            "optimal_omega": fitted.optimal_omega,
        }
        for link, fitted in result.fits.items()
    }
    comparison = result.comparison
    return {
        "links": links,
        **({"choices": _tastes(result, result.choices)} if result.choices else {}),
        "preferred": comparison.leader if comparison and comparison.decided else None,
        "too_little_variation": bool(comparison and comparison.too_little_variation),
        "respondents_differ": result.best.individuals is not None,
        **_market(result),
        "tasks": result.tasks,
        "respondents": result.respondents,
        "ratings": result.used_codes,
        "warnings": result.warnings,
    }


def _products(typed: list[list[str]]) -> list[dict[str, str]]:
    return [dict(split_pair("--product", "ATTRIBUTE=LEVEL", word) for word in one) for one in typed]


def _product_words(products: Sequence[dict[str, str]]) -> list[str]:
    return [w for one in products for w in ("--product", *map("=".join, one.items()))]


def _link_study_summary(result: "LinkStudyResult") -> dict[str, Any]:
    cells = [
        cell.model_dump()
        | {
            name: {"chance": chance.estimate, "interval": chance.interval, **dict(chance)}
            for name, chance in (
                ("by_evidence", cell.by_evidence),
                ("by_hold_out", cell.by_hold_out),
                ("by_pooled_evidence", cell.by_pooled_evidence),
            )
            if chance
        }
        for cell in result.cells
    ]
    return {"cells": cells, "warnings": result.warnings}


def _is_long(request: "LinkStudyRequest") -> bool:
    return request.respondents_differ or request.simulated_tasks > _TASKS_WORTH_A_CLUSTER


_NUMBERS = {"nargs": "+", "type": float, "metavar": "X"}
_SD = {"type": float, "metavar": "SD"}

COMMANDS = (
    Command("design", "place the cuts of a rating scale", _configure_design, _design),
    AnalysisCommand(
        "conjoint",
        "fit a conjoint study, with or without ratings, and predict shares",
        "conjoint",
        (
            _several(
                "--categorical",
                "categorical",
                "attributes whose numbers are levels (default: those coded 1, 2, 3, ...)",
                metavar="COLUMN",
            ),
            _several(
                "--attributes",
                "attributes",
                "the attributes to fit (default: all columns that vary within tasks)",
                metavar="COLUMN",
            ),
            _column("task", "identifies a task, within its respondent if there is one"),
            _column("alternative", "identifies an alternative within its task"),
            _column("chosen", "is 1 on the row of the chosen alternative, or holds its number"),
            _column("rating", "holds the task's rating; '' for none"),
            _column("respondent", "identifies a respondent; '' for none"),
            _column("price", "the attribute that is the price; '' for none"),
            Option("--pooled", "pooled", "fit all respondents as one", {"action": "store_true"}),
            Option(
                "--product",
                "products",
                "a product of the market, with a level for every attribute; may be repeated",
                {"nargs": "+", "action": "append", "metavar": "ATTRIBUTE=LEVEL"},
                _products,
                _product_words,
            ),
            Option(
                "--buying",
                "buying",
                "the rating from which an answer counts as buying (default: the top two of five)",
                {"type": float, "metavar": "CODE"},
            ),
            Option(
                "--order",
                "rating_order",
                "worded ratings, from the least likely to buy to the most",
                {"nargs": "+", "metavar": "WORDING"},
            ),
            Option(
                "--bounds",
                "rating_bounds",
                "the lowest and highest code of the scale",
                {"nargs": 2, "type": float, "metavar": ("LOW", "HIGH")},
            ),
            Option(
                "--missing",
                "rating_missing",
                "codes that are no rating",
                {"nargs": "+", "metavar": "CODE"},
            ),
            Option(
                "--direction",
                "direction",
                "whether the likelihood of buying rises or falls with the code",
                {"choices": ("rising", "falling")},
            ),
        ),
        _conjoint_summary,
        table_options=FILE_OPTIONS,
    ),
    AnalysisCommand(
        "link-study",
        "simulate how often a conjoint design picks the true link",
        "link_study",
        (
            _several(
                "--spreads",
                "price_spreads",
                "SDs of the price shift per task (default 0 0.75 1.5)",
                type=float,
                metavar="SD",
            ),
            Option(
                "--tasks",
                "tasks",
                "numbers of tasks (default 1800 3600 7200)",
                {"nargs": "+", "type": int, "metavar": "N"},
            ),
            Option("--replications", "replications", "(default 60)", {"type": int, "metavar": "N"}),
            Option(
                "--no-equal",
                "equal_attractiveness",
                "leave out the design of equal attractiveness",
                {"action": "store_false"},
            ),
            Option("--part-worths", "part_worths", "the true a2 a3 b2 b3 price", _NUMBERS),
            Option("--cloglog-cuts", "cloglog_cuts", "the true cuts under cloglog", _NUMBERS),
            Option("--logit-cuts", "logit_cuts", "the true cuts under logit", _NUMBERS),
            Option("--scale-use-sd", "scale_use_sd", "over respondents (default 0)", _SD),
            Option("--part-worth-sd", "part_worth_sd", "over respondents (default 0)", _SD),
            Option("--tasks-each", "tasks_each", "(default 12)", {"type": int, "metavar": "N"}),
        ),
        _link_study_summary,
        on_cluster=_is_long,
    ),
)
