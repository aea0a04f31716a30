"""The scales on which a trait is reported."""

import numpy as np
from scipy.special import ndtr

from core.numerics.arrays import Floats

T_MEAN, T_SD = 50.0, 10.0


def t_score(theta: Floats | float) -> Floats:
    return T_MEAN + T_SD * np.asarray(theta)


def percentile(theta: Floats | float) -> Floats:
    """The percentage of the norm group whose trait is lower."""
    return 100 * ndtr(theta)
