"""A simulated class."""

import numpy as np

from core.classroom.activity import POINTS, SLIDER_STEPS, Activity
from core.numerics.arrays import Floats

SPREAD = 28.0
"""The SD of the answers on a slider from 0 to 100, before its ends stop them."""
HABITS = {1: 0.55, 5: 0.2, 10: 0.2, 25: 0.05}
"""The share of students who mostly round to each step."""


def fifths(sliders: Floats) -> Floats:
    """The point, from 1, whose fifth of the slider holds each answer."""
    return np.clip(np.floor(sliders * POINTS / SLIDER_STEPS), 0, POINTS - 1) + 1


def simulate(
    activity: Activity, trait: Floats, rng: np.random.Generator, habits: dict[int, float] = HABITS
) -> Floats:
    """(students, questions). Both forms report the same censored normal feeling."""
    means, loadings, signs = np.transpose(
        [(q.rehearsal_mean, q.rehearsal_loading, -1 if q.reverse else 1) for q in activity.question]
    )
    noise = np.sqrt(1 - loadings**2) * rng.normal(size=(trait.size, means.size))
    felt = SLIDER_STEPS / 2 + SPREAD * (means + signs * loadings * trait[:, None] + noise)
    habit = rng.choice(list(habits), size=(trait.size, 1), p=list(habits.values()))
    step = np.where(rng.random(felt.shape) < 0.8, habit, 1)
    sliders = np.clip(np.rint(felt / step) * step, 0, SLIDER_STEPS)
    sliding = [activity.form_of(student) == "slider" for student in range(trait.size)]
    return np.where(np.array(sliding)[:, None], sliders, fifths(felt))
