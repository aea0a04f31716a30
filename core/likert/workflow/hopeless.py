"""Which fits a large table is spared, because a quick fit shows that they cannot win."""

from collections.abc import Sequence

import numpy as np

from core.likert.comparison import NEGLIGIBLE_ELPD, standard_error
from core.likert.models import MODELS, Link
from core.likert.result import Glance

FEWEST_ANSWERS = 5000
"""A smaller table has every model sampled, which takes a second or two each."""
STANDARD_ERRORS = 3


def no_general_trait(glance: Glance | None) -> str:
    """Why a bifactor structure is hopeless, if it is: its traits can only correlate positively."""
    if glance is None:
        return ""
    correlations = glance.population.correlations
    highest = np.nan_to_num(correlations.value + STANDARD_ERRORS * correlations.se, nan=1)
    first, second = np.unravel_index(highest.argmin(), highest.shape)
    if highest[first, second] >= 0:
        return ""
    return (
        f"A bifactor structure was not sampled: {glance.traits[first].name} and "
        f"{glance.traits[second].name} correlate negatively, which a general trait cannot explain. "
        "If they are two ends of one thing, turn one of them."
    )


def beaten_link(glances: Sequence[Glance | None]) -> tuple[Link | None, str]:
    """From the fullest model of each link, which bounds what the link's other models can do.

    The leader pays for all its parameters, as in AIC. The other pays for half, which is about what
    it would score with its true ones, so no pooling of them could do better.
    """
    found = sorted(filter(None, glances), key=lambda own: own.log_likelihoods.sum())
    if len(found) < 2:
        return None, ""
    worse, better = found
    gains = better.log_likelihoods - worse.log_likelihoods
    error = standard_error(gains)
    if (
        gains.sum() - better.parameters + worse.parameters / 2
        < STANDARD_ERRORS * error + NEGLIGIBLE_ELPD
    ):
        return None, ""
    link = MODELS[worse.specification.model].link
    return link, (
        f"No further model with the {link} link was sampled: in a quick fit, the best of them had "
        f"a log-likelihood {gains.sum():,.0f} (SE {error:,.0f}) below the other link's."
    )
