from itertools import product

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepClassifier
from sumsep_cli.models.explain.effects import feature_effects, term_factors

# A full grid on the knots makes the features exactly independent.
TABLE = pd.DataFrame(product(range(10, 15), "abc", range(5)), columns=["age", "kind", "dose"])
LABELS = (TABLE["age"] + TABLE["dose"] * (TABLE["kind"] == "b") > 12).to_numpy()


@pytest.fixture(scope="module")
def model():
    return SumSepClassifier(level=2, reg="product", random_state=0).fit(TABLE, LABELS)


def test_effects_are_the_averages_of_the_decision_value(model):
    scores = pd.Series(model.decision_function(TABLE))
    for effect in feature_effects(model):
        averages = scores.groupby(TABLE[effect.name]).mean()
        assert list(effect.positions) == list(averages.index)
        np.testing.assert_allclose(effect.values[:, 0], averages - scores.mean(), atol=1e-9)
        others = [TABLE[name] for name in TABLE if name != effect.name]
        assert effect.importance**2 == pytest.approx(scores.groupby(others).var(ddof=0).mean())


def test_term_factors_share_the_magnitude_and_multiply_to_the_model(model):
    factors = [values for _, values in term_factors(model)]
    np.testing.assert_allclose(abs(factors[0]).max(axis=0), abs(factors[2]).max(axis=0))
    rebuilt = np.einsum("al,bl,cl->abc", *factors).ravel()
    np.testing.assert_allclose(rebuilt, model.decision_function(TABLE), atol=1e-9)
