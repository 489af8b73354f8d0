"""The benchmark's peer and rule. Its timings are no part of any test."""

import numpy as np
from sklearn.svm import SVC

from benchmarks.additive_prediction import kernel_sum, verdict


def test_the_peer_gives_the_svms_own_values():
    X = np.random.default_rng(0).normal(size=(60, 3))
    svm = SVC(gamma=0.4).fit(X, X[:, 0] * X[:, 1] > 0)
    np.testing.assert_allclose(kernel_sum(svm, X), svm.decision_function(X), atol=1e-9)


def test_rounds_that_disagree_decide_nothing():
    rounds = np.array([[2, 3], [1, 3], [1, 1.5]])
    assert [verdict(ratios, 2) for ratios in rounds] == ["holds", "inconclusive", "fails"]
