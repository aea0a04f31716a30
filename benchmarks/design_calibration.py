"""Whether the conjoint fit finds the true link, and how often its 95% intervals hold the truth.

Studies have 300 respondents with 12 tasks of the link study's design. Give the replications of
each of the 18 cells as an argument: each takes about half a minute, and the docs' figures use 40.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

from core.design.conjoint.analysis import analyse
from core.design.conjoint.market import Buying, shares
from core.design.conjoint.request import ConjointRequest
from core.design.links import LINKS, Floats, LinkKey
from core.design.simulate import PART_WORTHS, TRUE_CUTS, draw_answers, draw_respondents
from tests.conjoint import simulated_study, study_of

_CELLS = list(product(LINKS, (0.0, 0.75, 1.5), (0.0, 0.25, 0.5)))
_PRODUCTS = np.array([[0, 0, 0, 0, 1.0], [1, 0, 1, 0, 2.0], [0, 1, 0, 1, 1.5]])
_TRUTH = np.array(list(PART_WORTHS.values()))
_BUYING_CUT = 2


def _true_shares(link: LinkKey, scale_use_sd: float, part_worth_sd: float) -> Floats:
    """Of choice, of purchase and of nothing, by letting a million simulated people shop."""
    rng, people = np.random.default_rng(0), np.arange(1_000_000)
    own, use = draw_respondents(people, _TRUTH, part_worth_sd, scale_use_sd, rng)
    cuts = np.array(TRUE_CUTS[link])
    chosen, ratings = draw_answers(LINKS[link], _PRODUCTS @ own + use, cuts, rng)
    buys = ratings > _BUYING_CUT
    return np.hstack([np.bincount(chosen), np.bincount(chosen, buys), (~buys).sum()]) / len(people)


def _replicate(cell: int, replication: int, true_shares: Floats) -> dict[str, float]:
    link, scale_use_sd, part_worth_sd = _CELLS[cell]
    rng = np.random.default_rng([cell, replication])
    frame = simulated_study(link, rng, scale_use_sd=scale_use_sd, part_worth_sd=part_worth_sd)
    result = analyse(study_of(frame), ConjointRequest())
    fitted, comparison = result.fits[link], result.comparison
    found = shares(fitted.population, _PRODUCTS, Buying(LINKS[link], _BUYING_CUT))

    def covered(estimates: list, truth: Floats) -> float:
        pairs = zip(estimates, truth, strict=True)
        return np.mean([one.low <= true <= one.high for one, true in pairs])

    spreads = fitted.spreads if part_worth_sd else ()
    return {
        "wrong link": comparison.decided and comparison.leader != link,
        "true link": comparison.decided and comparison.leader == link,
        "differ": result.differences.found,
        "means": covered(fitted.part_worths, _TRUTH),
        "choice": covered(found.choice, true_shares[:3]),
        "purchase": covered([*found.purchase, found.nothing], true_shares[3:]),
        "SDs": covered(spreads, np.full(5, part_worth_sd)) if spreads else np.nan,
        "price": fitted.part_worths[-1].value,
    }


def main(replications: int = 2) -> None:
    truths, rows = [_true_shares(*cell) for cell in _CELLS], []
    for replication, (cell, settings) in product(range(replications), enumerate(_CELLS)):
        named = dict(zip(("link", "scale use", "part-worths"), settings, strict=True))
        rows.append(named | _replicate(cell, replication, truths[cell]))
        print(*rows[-1].values(), file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).set_index(list(named)).astype(float)
    print(table.groupby(list(named)).mean().round(3).to_string(), table.mean().round(3), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
