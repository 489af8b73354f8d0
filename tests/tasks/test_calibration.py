import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier

from sumsep_cli.tasks.calibration import Sigmoid, smoothed_targets


@pytest.mark.parametrize("noise", [0, 1], ids=["separable", "noisy"])
def test_two_classes_get_scikit_learns_platt_scaling(noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 1))
    y = (X[:, 0] + noise * rng.normal(size=80) > 0.4).astype(int)
    model = RidgeClassifier().fit(X, y)
    margins = np.outer(model.decision_function(X), [0, 1])
    expected = CalibratedClassifierCV(FrozenEstimator(model)).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(Sigmoid.fit(margins, y)(margins), expected, atol=1e-3)


def test_smoothing_shares_what_it_takes_among_the_other_classes():
    targets = smoothed_targets(np.array([0, 0, 2]), 3, strength=0.5)
    np.testing.assert_allclose(targets[1:], [[7 / 8, 1 / 16, 1 / 16], [1 / 12, 1 / 12, 5 / 6]])
