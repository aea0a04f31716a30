"""A simulated dual-response study, which is also the template for a user's own."""

import numpy as np
import pandas as pd

from core.design.information import Attractiveness
from core.design.likelihood import utilities
from core.design.links import LINKS
from core.design.placement import CONVENTIONAL_SHARES, cuts_for_shares
from core.design.simulate import draw_answers

RESPONDENTS, TASKS_EACH, ALTERNATIVES = 300, 10, 3
TRUTH = {
    "brand=Brook": 0.6,
    "brand=Crest": -0.4,
    "roast=medium": 0.5,
    "organic": 0.35,
    "price": -0.3,
}
SPREADS, SCALE_USE_SD = (0.5, 0.5, 0.6, 0.4, 0.1), 0.8
_BRANDS, _ROASTS = np.array(["Alder", "Brook", "Crest"]), np.array(["dark", "medium"])


def example_table() -> pd.DataFrame:
    """Bags of coffee, rated under the cloglog link on the conventional five labels."""
    rng = np.random.default_rng(1)
    tasks = RESPONDENTS * TASKS_EACH
    shape = (ALTERNATIVES, tasks)
    brand, roast, organic = (rng.integers(levels, size=shape) for levels in (3, 2, 2))
    # Whole tasks are cheap or dear, which is what lets the fit tell the links apart.
    price = rng.choice([5.0, 7.0, 9.0], tasks) + rng.choice([0.0, 1.0, 2.0, 3.0], shape) + 0.49
    block = np.array([brand == 1, brand == 2, roast, organic, price])
    part_worths = np.array(list(TRUTH.values()))

    # Respondents differ, as real ones do, in their tastes and in how readily they say they'd buy.
    own = rng.standard_normal((len(TRUTH) + 1, RESPONDENTS)).repeat(TASKS_EACH, axis=1)
    tastes = np.array(SPREADS)[:, None] * own[:-1]
    scale_use = SCALE_USE_SD * own[-1] - block.mean(axis=(1, 2)) @ tastes
    utility = utilities(block, part_worths[:, None] + tastes) + scale_use

    link = LINKS["cloglog"]
    attractiveness = Attractiveness.observed(np.log(np.exp(utility).sum(axis=0)))
    cuts = cuts_for_shares(link, CONVENTIONAL_SHARES, attractiveness)
    chosen, ratings = draw_answers(link, utility, cuts, rng)

    alternative, task = np.indices(shape)
    columns = {
        "respondent": task // TASKS_EACH + 1,
        "task": task % TASKS_EACH + 1,
        "alternative": alternative + 1,
        "brand": _BRANDS[brand],
        "roast": _ROASTS[roast],
        "organic": organic,
        "price": price.round(2),
        "chosen": (alternative == chosen).astype(int),
        "rating": ratings[task] + 1,
    }
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()})


def template_table() -> pd.DataFrame:
    """The example's first two respondents."""
    return example_table().head(2 * TASKS_EACH * ALTERNATIVES)
