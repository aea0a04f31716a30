"""Writes mixed_logit.csv, a simulated choice study, and xlogit's fit of it. Run it from here."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from xlogit import MixedLogit

NAMES, DRAWS = ["organic", "large", "price"], 4000

rng, shape = np.random.default_rng(1), (150, 8, 3)
columns = [*rng.integers(2, size=(2, *shape)), rng.uniform(1, 4, shape).round(1)]
own = rng.normal([0.8, -0.5, -0.9], [1.0, 0.8, 0.5], (150, 3))
utility = np.einsum("kntj,nk->ntj", columns, own) + rng.gumbel(size=shape)
columns += [*np.indices(shape) + 1, (utility == utility.max(axis=2, keepdims=True)) * 1]
names = [*NAMES, "respondent", "task", "alternative", "chosen"]
frame = pd.DataFrame({name: values.ravel() for name, values in zip(names, columns, strict=True)})
frame.to_csv("mixed_logit.csv", index=False)

model = MixedLogit()
model.fit(
    *(frame[NAMES], frame.chosen, NAMES, frame.alternative),
    ids=frame.respondent * 100 + frame.task,
    panels=frame.respondent,
    randvars=dict.fromkeys(NAMES, "n"),
    n_draws=DRAWS,
    num_hess=True,
)
fit = {
    "software": f"xlogit {version('xlogit')}, {DRAWS} Halton draws",
    "means": model.coeff_[:3].tolist(),
    "sds": np.abs(model.coeff_[3:]).tolist(),
    "standard_errors": model.stderr.tolist(),
    "log_likelihood": model.loglikelihood,
}
Path("mixed_logit_reference.json").write_text(json.dumps(fit, indent=1) + "\n")
