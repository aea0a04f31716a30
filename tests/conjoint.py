"""Simulated conjoint studies, for tests and benchmarks."""

import numpy as np
import pandas as pd

from core.design.conjoint.analysis import analyse
from core.design.conjoint.request import ConjointRequest
from core.design.conjoint.study import prepare
from core.design.likelihood import utilities
from core.design.links import LINKS
from core.design.simulate import PART_WORTHS, TRUE_CUTS, draw_answers, draw_block, draw_respondents
from core.tables.read import read_table
from core.tables.reading import Reading


def simulated_study(
    link, rng, respondents=300, tasks_each=12, scale_use_sd=0.0, part_worth_sd=0.0, more=()
):
    """The link study's design at σ = 0.75. `more` holds the part-worths of one more attribute."""
    block = draw_block(respondents * tasks_each, 0.75, rng)
    c = rng.integers(len(more) + 1, size=block.shape[1:])
    block = np.array([*block, *(c == level + 1 for level in range(len(more)))])
    alternative, task = np.indices(c.shape)
    means = np.array([*PART_WORTHS.values(), *more])
    own, use = draw_respondents(task[0] // tasks_each, means, part_worth_sd, scale_use_sd, rng)
    cuts = np.array(TRUE_CUTS[link])
    chosen, ratings = draw_answers(LINKS[link], utilities(block, own) + use, cuts, rng)
    columns = {
        "respondent": task // tasks_each + 1,
        "task": task % tasks_each + 1,
        "alternative": alternative + 1,
        "a": 1 + block[0] + 2 * block[1],
        "b": 1 + block[2] + 2 * block[3],
        "price": block[4],
        **({"c": c + 1} if more else {}),
        "chosen": (alternative == chosen) * 1,
        "rating": ratings[task] + 1,
    }
    return pd.DataFrame({name: values.T.ravel() for name, values in columns.items()})


def table_of(frame):
    return read_table(frame.to_csv(index=False).encode(), "study.csv", Reading())


def study_of(frame, **fields):
    return prepare(table_of(frame), ConjointRequest(**fields))


def result_of(frame, **fields):
    return analyse(study_of(frame, **fields), ConjointRequest(**fields))
