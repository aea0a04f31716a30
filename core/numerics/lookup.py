"""Sums over the rows of a table."""

import numpy as np
from scipy.sparse import csr_array

from core.numerics.arrays import Floats


def summed_rows(table: Floats, codes: Floats, starts: Floats) -> Floats:
    """For each row of `codes`, the sum of `table[starts + code]` over those that are not −1."""
    given = codes >= 0
    rows, ends = (codes + starts)[given], np.r_[0, given.sum(axis=1).cumsum()]
    chosen = csr_array((np.ones(rows.size), rows, ends), shape=(len(codes), len(table)))
    return np.asarray(chosen @ table)
