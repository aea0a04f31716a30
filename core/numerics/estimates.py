"""Estimates with standard errors, and their normal intervals."""

from core.records import Array, Record

Z_95 = 1.959964


class Measure(Record):
    value: float
    se: float

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return Z_95 * self.se

    @property
    def could_be_zero(self) -> bool:
        return not abs(self.value) > self.margin


class Interval(Record):
    """An estimate whose interval need not be symmetric. It is at 95% unless said otherwise."""

    value: float
    low: float
    high: float


class Estimate(Record):
    """An array of estimates. A standard error that does not exist is NaN."""

    value: Array
    se: Array
