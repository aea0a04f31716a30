"""The one way to fit a model, under either protocol."""

from collections.abc import Callable

import numpy as np

from core.slider.answers import Answers
from core.slider.families.family import Family, Likelihood
from core.slider.families.registry import FAMILIES
from core.slider.fit import Fit, FitError
from core.slider.published.binned_beta import BinnedBetaFit
from core.slider.published.common import complete_cases
from core.slider.published.factor_models import LinearFit, SamejimaFit
from core.slider.published.pairwise import PairwiseFit
from core.slider.request import DEFAULT_BINS, Protocol
from core.slider.standard.estimator import StandardFit

_PUBLISHED: dict[Likelihood, Callable[[Family, Answers, int], Fit]] = {
    "normal": LinearFit.of,
    "logit_normal": SamejimaFit.of,
    "beta": BinnedBetaFit.of,
    "quadratic": PairwiseFit.of,
}


def fit_model(
    model: str,
    answers: Answers,
    protocol: Protocol = "standard",
    bins: int = DEFAULT_BINS,
    near: Fit | None = None,
    *,
    errors: bool = True,
) -> Fit:
    """Raises `FitError` if this model cannot be fitted.

    `near` is a fit of the same model to overlapping answers. It saves time and leaves the estimates
    the same, but their standard errors only rough. Without `errors` the standard protocol may give
    none. Only the published Beta models use `bins`.
    """
    family = FAMILIES[model]
    try:
        # A trial step may overflow. The search then sees a useless value and steps back.
        with np.errstate(all="ignore"):
            if protocol == "published":
                fit = _PUBLISHED[family.likelihood](family, complete_cases(answers), bins)
            else:
                fit = StandardFit.of(
                    family, answers, near if isinstance(near, StandardFit) else None, errors=errors
                )
    except np.linalg.LinAlgError as error:
        raise FitError(f"The search for estimates broke down: {error}.") from error
    if not np.isfinite(fit.items).all():
        raise FitError("The search for estimates left the range of finite numbers.")
    return fit
