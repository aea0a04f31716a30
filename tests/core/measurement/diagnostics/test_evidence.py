import io

import numpy as np
import pytest

from core.instrument.fitting import fit
from core.measurement.diagnostics.evidence import Evidence
from core.measurement.diagnostics.groups import dif
from core.measurement.diagnostics.items import item_fit
from core.measurement.diagnostics.pairs import pair_fit
from core.measurement.diagnostics.persons import person_fit
from core.records import fingerprint, read_record, write_record
from tests.questionnaires import EVERY_MODEL, options
from tests.seeds import seeded
from tests.studies import answered, traits_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fitted(models, persons=800, **more):
    rng = np.random.default_rng(seeded())
    responses = answered(models, traits_of(persons, 2, rng), rng, 5, missing=0.1, **more)
    instrument = fit(responses, **options(*models)).instrument
    return instrument.model, instrument.codes(responses)


@pytest.mark.parametrize("model", EVERY_MODEL)
def test_binned_answers_say_what_the_models_own_do(model):
    model, codes = fitted([model, model], 300)
    evidence = Evidence(model, codes)
    means = (evidence.beliefs(evidence.bins).weights @ evidence.nodes).T
    assert np.sqrt(np.nanmean((means - model.scores(codes).means) ** 2)) < 0.08


def test_a_mixed_table_with_binary_items_gives_records_that_can_be_stored():
    evidence = Evidence(*fitted(["grm", "heaped"], points=2))
    found = [check(evidence) for check in (item_fit, pair_fit, person_fit)]
    for record in (*found, dif(evidence, ["a", "b"] * 400)):
        write_record(record, file := io.BytesIO())
        assert fingerprint(read_record(type(record), file)) == fingerprint(record)
    assert np.isfinite(found[0].p).all()


@pytest.mark.parametrize("persons", [1, 30])
@pytest.mark.parametrize("blank", [False, True])
def test_a_few_new_respondents_leave_items_and_pairs_unassessed(persons, blank):
    model, codes = fitted(["grm", "grm"])
    evidence = Evidence(model, np.where(blank, -1, codes[:persons]), fitted=False)
    assert np.isnan(item_fit(evidence).p).all()
    assert np.isnan(pair_fit(evidence).q3).all()
    assert person_fit(evidence).flagged.shape == (persons,)
