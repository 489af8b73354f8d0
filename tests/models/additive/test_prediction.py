"""Prediction's own loops against NumPy, over several of their blocks of rows."""

import numpy as np
import pytest

from sumsep_cli.models.additive import functions
from sumsep_cli.models.estimators.additive import AdditiveClassifier
from sumsep_cli.models.inputs.one_hot import one_hot


@pytest.mark.filterwarnings("ignore:.*range")
@pytest.mark.parametrize("projection", ["none", "rand1"])
def test_the_values_are_the_interpolated_functions(monkeypatch, projection):
    monkeypatch.setattr(functions, "_BLOCK_VALUES", 1)
    random = np.random.default_rng(0)
    X, new = random.normal(size=(90, 3)), random.normal(0, 2, (700, 3))
    new[::9, 1] = np.nan
    model = AdditiveClassifier(4, projection=projection, random_state=0).fit(X, np.arange(90) % 3)

    inputs = np.where(np.isnan(new), X.mean(axis=0), new.clip(X.min(axis=0), X.max(axis=0)))
    if projection != "none":
        directions = model.projector_.directions.T
        X, inputs = ((rows - X.mean(axis=0)) / X.std(axis=0) @ directions for rows in (X, inputs))
    knots = np.linspace(X.min(axis=0), X.max(axis=0), 5).T
    expected = [
        bias + sum(map(np.interp, inputs.T, knots, heights[:-1].reshape(-1, 5)))
        for heights, bias in zip(model.coef_, model.intercept_, strict=True)
    ]
    np.testing.assert_allclose(model.decision_function(new).T, expected, atol=1e-9)


def test_one_hot_fills_the_rows_of_unseen_and_missing_codes():
    block = one_hot(np.array([2, 0, 1, np.nan]), np.array([0, 2]), unseen=[0.3, 0.7], missing=9)
    assert block.tolist() == [[0, 1], [1, 0], [0.3, 0.7], [9, 9]]
