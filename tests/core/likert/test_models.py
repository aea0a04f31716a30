import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from core.errors import InputError
from core.likert.curves import category_probabilities, information
from core.likert.models import Priors, Specification

links = st.sampled_from(["cumulative", "adjacent"])
thresholds = st.lists(st.floats(0.1, 1), min_size=1, max_size=10).map(lambda x: np.cumsum(x) - 2)


@given(links, st.floats(-1e3, 1e3), st.floats(0.01, 20), thresholds)
def test_probabilities_are_a_distribution(link, trait, discrimination, cuts):
    probabilities = category_probabilities(link, trait, discrimination, cuts)
    assert probabilities.min() >= 0
    assert probabilities.sum() == pytest.approx(1)


@given(links, st.floats(-2, 2), st.floats(0.2, 2), thresholds)
def test_information_is_the_variance_of_the_score(link, trait, discrimination, cuts):
    below, at, above = category_probabilities(
        link, trait + np.array([-1e-4, 0, 1e-4]), discrimination, cuts
    )
    expected = (((above - below) / 2e-4) ** 2 / at).sum()
    assert information(link, trait, discrimination, cuts) == pytest.approx(expected, rel=1e-4)


def test_each_link_obeys_its_definition():
    cuts = np.array([-1, 0.2, 1.5])
    cumulative = category_probabilities("cumulative", 0.4, 1.7, cuts)
    np.testing.assert_allclose(cumulative.cumsum()[:-1], expit(1.7 * (cuts - 0.4)))
    adjacent = category_probabilities("adjacent", 0.4, 1.7, cuts)
    np.testing.assert_allclose(np.diff(np.log(adjacent)), 1.7 * (0.4 - cuts))


def test_impossible_specifications_are_refused_in_words():
    with pytest.raises(InputError, match="single covariate"):
        Specification.checked(dif=("a", "b"), dif_form="locations")
    with pytest.raises(InputError, match="twice"):
        Specification.checked(dif=("a", "a"))
    with pytest.raises(InputError, match="Person sd"):
        Priors.checked(person_sd=0)
