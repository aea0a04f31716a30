"""Simulated classes, and the runner's part in a live one without a runner."""

import numpy as np

from core.classroom.analysis import judge
from core.classroom.rehearsal import HABITS, simulate
from core.classroom.request import ClassRequest
from core.classroom.sheet import Sheet
from core.runs.outcome import run
from core.runs.requests import Request
from core.runs.store import load, save
from core.tables.responses import Responses
from tests.seeds import seeded


def simulated(activity, students, seed=1, habits=HABITS):
    """The true traits, and the answers."""
    rng = np.random.default_rng(seeded(seed))
    trait = rng.normal(size=students)
    return trait, Sheet(activity, simulate(activity, trait, rng, habits))


def fitted(sheet):
    return judge(sheet.responses, ClassRequest(keyed=sheet.activity.keyed))


def run_queued(store):
    for job in store.query("SELECT id, request FROM jobs WHERE state = 'queued'"):
        folder = store.jobs / job["id"]
        data = load(folder / "data.zip", Responses)
        save(folder / "outcome.zip", run(Request.from_json(job["request"]), data))
        store.query("UPDATE jobs SET state = 'done' WHERE id = ?", (job["id"],))
