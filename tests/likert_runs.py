"""Likert tables and results that several test modules share, computed once."""

from functools import cache

import numpy as np

from core.likert.analysis import analyse
from core.likert.example import example_table
from core.likert.models import Targets
from core.likert.request import LikertRequest
from core.likert.simulation import TrueItem, simulate
from core.records import fingerprint
from core.tables.interpret import interpret
from core.tables.read import read_table
from core.tables.reading import Reading
from core.work import Work
from tests.records import round_trip
from tests.seeds import seeded

QUICK = Targets(rhat=1.05, ess=100)


class KeepingWork(Work):
    """Keeps values as the server does, and notes what it had to compute and what was published."""

    def __init__(self):
        super().__init__()
        self.kept, self.computed, self.published = {}, [], []
        self.result_before = None

    def each(self, label, function, calls, *, span=(0.0, 1.0), keep=None):
        for index, call in enumerate(calls):
            key = fingerprint(call)
            if keep is None:
                yield index, function(*call)
                continue
            if key not in self.kept:
                self.kept[key] = round_trip(function(*call))
                self.computed.append(self.kept[key].specification)
            yield index, self.kept[key]

    def earlier(self):
        return self.result_before

    def publish(self, so_far):
        self.published.append(so_far)


def instrument(dimensions="ab", items=4, persons=120, thresholds=(-1, 0, 1), correlation=0.3):
    true = [
        TrueItem(name=f"{name}{number}", dimension=name, discrimination=2, thresholds=thresholds)
        for name in dimensions
        for number in range(1, items + 1)
    ]
    return simulate(true, persons, seed=3, correlation=correlation)[0]


def unnamed(responses):
    """As read from a file whose names show no dimensions."""
    return responses.replace(items=[item.replace(dimension="") for item in responses.items])


def turned(responses, names):
    """As if the file itself held these items unreversed."""
    return responses.replace(answers=responses.mirrored(names).answers)


def with_covariates(responses, **levels):
    persons = len(responses.ids)
    covariates = {name: tuple(np.resize(own, persons).tolist()) for name, own in levels.items()}
    return responses.replace(covariates=covariates)


def quick(responses, work=None, **fields):
    request = LikertRequest.checked(**{"targets": QUICK, "seed": seeded(), **fields})
    return analyse(responses, request, work)


@cache
def example_responses():
    content = example_table().to_csv(index=False).encode()
    return interpret(read_table(content, "likert.csv", Reading()), Reading())


@cache
def example_run():
    """The whole workflow on the example, at the usual targets, and the work that did it."""
    work = KeepingWork()
    result = analyse(example_responses(), LikertRequest(workflow=True, seed=seeded()), work)
    return result, tuple(work.published), work


def unconverged(fit):
    return fit.replace(diagnostics=fit.diagnostics.replace(max_rhat=1.8))
