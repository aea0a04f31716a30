"""Simulation-based calibration of the Likert sampler (Talts et al. 2018).

Parameters are drawn from the prior and answers from the model. If sampling is right, the rank of
each true value among its posterior draws is uniform. The simulations cycle through every model,
structure and form of DIF. `python -m benchmarks.calibration [CYCLES] [FORM]` runs more or fewer, or
only one form.
"""

import sys
from collections import defaultdict
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from benchmarks.harness import report
from core.likert.coding import code
from core.likert.density.layout import STRETCH_SD, lay_out
from core.likert.models import MODELS, STRUCTURES, Priors, Specification, Targets
from core.likert.posterior import typical
from core.likert.sampling.sampler import sample
from core.likert.simulation import draw_categories
from core.likert.standardised import person_traits
from core.tables.responses import Item, Responses

Floats = NDArray[np.float64]

PERSONS, ITEMS, CATEGORIES, DIMENSIONS = 30, 6, 4, 3
GROUP = np.arange(PERSONS) % 2
# Narrower than the defaults, under which many simulated tables would never use some category.
PRIORS = Priors(
    threshold=1,
    person_sd=1.5,
    item_sd=1,
    gap_sd=0.5,
    discrimination=0.5,
    discrimination_sd=0.5,
    dif_sd=0.7,
    group_effect=0.7,
)
TARGETS = Targets(rhat=1.1, ess=80, max_draws=400)
SPECIFICATIONS = [
    Specification(
        model=model,
        structure=structure,
        dif=("group",) if form else (),
        dif_form=form or "slopes",
        references={"group": "A"},
        priors=PRIORS,
    )
    for model, structure, form in product(MODELS, STRUCTURES, (None, "full", "slopes", "locations"))
]
ALPHA = 0.01


class Truth:
    """One draw from the prior, with the names and shapes of `Posterior.variables`."""

    def __init__(self, specification: Specification, generator: np.random.Generator) -> None:
        self.generator, self.specification = generator, specification
        self.model = MODELS[specification.model]
        self.values: dict[str, Floats] = {}
        self.full = bool(specification.dif) and specification.dif_form == "full"
        self.dimension = np.arange(ITEMS) % (
            1 if specification.structure == "unidimensional" else DIMENSIONS
        )

    def effects(
        self, name: str, rows: int, width: int, scale: float, lkj: float | None = None
    ) -> Floats:
        sds = self.values[f"sd_{name}"] = np.abs(self.generator.normal(0, scale, width))
        correlation = np.eye(width)
        if lkj and width > 1:
            # A Wishart matrix scaled to a unit diagonal is LKJ, at these degrees of freedom.
            wishart = stats.wishart(2 * lkj + width - 1, correlation).rvs(
                random_state=self.generator
            )
            correlation = wishart / np.sqrt(np.outer(wishart.diagonal(), wishart.diagonal()))
            self.values[f"cor_{name}"] = correlation[np.triu_indices(width, 1)]
        return self.generator.normal(size=(rows, width)) @ np.linalg.cholesky(correlation).T * sds

    def traits(self) -> Floats:
        """(persons, items)"""
        structure = self.specification.structure
        width = {"unidimensional": 1, "correlated": DIMENSIONS, "bifactor": DIMENSIONS + 1}[
            structure
        ]
        lkj = PRIORS.correlation if structure == "correlated" else None
        traits = self.effects("person", PERSONS, width, PRIORS.person_sd, lkj)
        if structure == "bifactor":
            traits = traits[:, :1] + traits[:, 1:]
        values, count, focal = self.values, traits.shape[1], GROUP[:, None]
        if self.specification.dif:
            effects = self.generator.normal(0, PRIORS.group_effect or 0, count if self.full else 1)
            values["group_effect"] = effects
        if self.full:
            values["group_stretch"] = self.generator.normal(0, STRETCH_SD, count)
            values["item_tilt"] = self.effects("item_tilt", ITEMS, 1, PRIORS.tilt_sd)[:, 0]
        traits = traits * np.exp(focal * values.get("group_stretch", 0))
        whole = traits + focal * values.get("group_effect", 0)
        self.within, self.whole, own = traits, whole, self.dimension
        return whole[:, own] + focal * values.get("item_tilt", 0) * traits[:, own]

    def scores(self) -> Floats:
        """(traits, persons), with the items' typical shift and tilt counted as the group's."""
        sds, whole = self.values["sd_person"], self.whole.copy()
        for trait in range(whole.shape[1] * self.full):
            own = self.dimension == trait
            shift, tilt = (typical(self.values[name][own]) for name in ("item_shift", "item_tilt"))
            whole[:, trait] += GROUP * (shift + max(tilt, -0.8) * self.within[:, trait])
        if self.specification.structure == "bifactor":
            # A group's effect is split between the traits as any other part of their sum is.
            precision = (sds**-2).sum()
            general = whole @ sds[1:] ** -2 / precision
            general += self.generator.normal(0, precision**-0.5, PERSONS)
            whole = np.column_stack([general, whole - general[:, None]])
        return (whole / sds).T

    def discriminations(self) -> Floats:
        if not self.model.free_discrimination:
            return np.ones(ITEMS)
        mean = self.values["log_discrimination"] = self.generator.normal(
            0, PRIORS.discrimination, 1
        )
        effects = self.effects("log_discrimination", ITEMS, 1, PRIORS.discrimination_sd)
        self.values["discrimination"] = np.exp(mean + effects[:, 0])
        return self.values["discrimination"]

    def locations(self) -> Floats:
        """(persons, items): item effects and shifts."""
        values, specification = self.values, self.specification
        if specification.dif_form == "locations":
            by_group = self.effects("item", ITEMS, 2, PRIORS.item_sd, lkj=1)
            values["item_effect"], values["item_shift"] = by_group[:, 0], np.diff(by_group)[:, 0]
        else:
            if self.model.link == "cumulative" or not self.model.item_thresholds:
                values["item_effect"] = self.effects("item", ITEMS, 1, PRIORS.item_sd)[:, 0]
            if specification.dif:
                values["item_shift"] = self.effects("item_shift", ITEMS, 1, PRIORS.dif_sd)[:, 0]
        return values.get("item_effect", 0) + GROUP[:, None] * values.get("item_shift", 0)

    def thresholds(self) -> Floats:
        steps, cumulative = CATEGORIES - 1, self.model.link == "cumulative"
        shared = PRIORS.threshold * self.generator.standard_t(3, steps)
        shared += GROUP.mean() * np.mean(self.values.get("group_effect", 0))
        shared = self.values["threshold"] = np.sort(shared) if cumulative else shared
        if not self.model.item_thresholds:
            return shared
        if not cumulative:
            effects = self.effects("item_step", ITEMS, steps, PRIORS.item_sd, PRIORS.correlation)
            self.values["item_step_effect"] = effects
            return shared - effects
        effects = self.effects("item_gap", ITEMS, steps - 1, PRIORS.gap_sd, PRIORS.correlation)
        self.values["item_gap_effect"] = effects
        rising = np.cumulative_sum(np.diff(shared) * np.exp(effects), axis=1, include_initial=True)
        return shared.mean() + rising - rising.mean(axis=1, keepdims=True)

    def answers(self) -> NDArray[np.int64]:
        trait = self.traits() + self.locations()
        self.values["score"] = self.scores()
        discrimination, thresholds = self.discriminations(), self.thresholds()
        return draw_categories(self.model.link, trait, discrimination, thresholds, self.generator)


def ranks(specification: Specification, seed: int) -> tuple[dict[str, float], int]:
    """A rank in (0, 1) for a random member of each family of parameters, and the divergences."""
    generator = np.random.default_rng(seed)
    while True:
        truth = Truth(specification, generator)
        answers = truth.answers()
        # Rejecting on the answers alone leaves every posterior as it was.
        used = [len(np.unique(answers[group == GROUP])) for group in (0, 1)]
        if min(used) == CATEGORIES and np.ptp(answers, axis=0).all():
            break
    codes = tuple(range(CATEGORIES))
    responses = Responses(
        items=tuple(
            Item(
                name=str(j), low=0, high=codes[-1], categories=codes, dimension=str(j % DIMENSIONS)
            )
            for j in range(ITEMS)
        ),
        ids=("",) * PERSONS,
        answers=answers.astype(float),
        covariates={"group": tuple("AB"[group] for group in GROUP)},
    )
    coded, sampling = code(responses, specification), np.random.SeedSequence(seed).spawn(1)[0]
    drawn = sample(coded, lay_out(coded, specification), sampling, 1, TARGETS, lambda _: None)
    posterior = {name: own.values for name, own in drawn.posterior.variables.items()}
    posterior["score"] = person_traits(drawn, generator).traits
    if posterior.keys() != truth.values.keys():
        raise AssertionError(f"The simulation and the fit differ in parameters: {specification}")
    found = {}
    for name, true in truth.values.items():
        member = generator.integers(true.size)
        draws = posterior[name].reshape(-1, true.size)[::2, member]
        found[name] = ((draws < true.flat[member]).sum() + generator.random()) / (len(draws) + 1)
    return found, drawn.divergences


def main(cycles: int = 10, form: str = "") -> None:
    chosen = [own for own in SPECIFICATIONS if not form or (own.dif and own.dif_form == form)]
    families, diverged = defaultdict(list), 0
    for seed, specification in enumerate(chosen * cycles):
        found, divergences = ranks(specification, seed)
        diverged += divergences > 0
        for name, rank in found.items():
            families[name].append(rank)
    report("Simulations", cycles * len(chosen), "", f"{diverged} kept a divergence")
    smallest = 1.0
    for name, own in sorted(families.items()):
        # The first test sees bias, and the second a posterior that is too wide or too narrow.
        folded = np.abs(2 * np.array(own) - 1)
        p = min(stats.kstest(values, "uniform").pvalue for values in (own, folded))
        smallest = min(smallest, p)
        note = f"{len(own)} ranks; 90% intervals cover {(folded < 0.9).mean():.0%}"
        report(f"Uniformity of the ranks of {name}", p, "(p)", note)
    corrected = min(2 * len(families) * smallest, 1)
    verdict = "passes" if corrected > ALPHA else "FAILS"
    report("Calibration, corrected for all tests", corrected, "(p)", f"{verdict} at {ALPHA}")
    if corrected <= ALPHA:
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10, *sys.argv[2:3])
