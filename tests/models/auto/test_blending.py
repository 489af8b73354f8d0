"""Calibration against a general minimiser, and the blend on candidates of known quality."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from sumsep_cli.models.auto.blending import blend, calibrate
from sumsep_cli.models.objectives import Classes, Mean
from sumsep_cli.tasks.calibration import smoothed_targets


def drawn(classes, rng, n_rows=2000):
    """True log odds as [class, row], and classes drawn from them."""
    truth = 2 * rng.standard_normal((classes, n_rows))
    return truth, (rng.random(n_rows) > softmax(truth, axis=0).cumsum(axis=0)).sum(axis=0)


def outputs_of(logits):
    return (np.diff(logits, axis=0) if len(logits) == 2 else logits).astype(np.float32)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("scale", [0.1, 1, 4])
def test_calibration_reaches_the_least_loss(classes, scale):
    truth, codes = drawn(classes, np.random.default_rng(classes))
    logits, targets = (
        scale * (truth + np.arange(classes)[:, None] / 4),
        smoothed_targets(codes, classes, 0.5),
    )
    values = outputs_of(logits)

    def loss(point):
        return -(targets * log_softmax(point[0] * logits.T + point[1:], axis=1)).sum()

    least = minimize(loss, np.append(1 / scale, np.zeros(classes))).fun
    mix = blend(
        values[None], Classes.of(codes, classes), np.ones(len(codes)), np.zeros(len(values))
    )
    assert mix.losses[0] == pytest.approx(least, rel=1e-3)


def test_independent_errors_are_averaged_and_noise_gets_no_share():
    rng = np.random.default_rng(0)
    truth, codes = drawn(3, rng)
    first, second, noise = rng.standard_normal((3, *truth.shape))
    values = np.array([outputs_of(v) for v in (truth + first, truth + second, noise)])
    shares = blend(values, Classes.of(codes, 3), np.ones(len(codes)), np.zeros(3)).shares
    assert shares[2] == 0 and min(shares[:2]) > 0.15


def test_the_calibration_of_a_number_is_least_squares():
    rng = np.random.default_rng(0)
    values = 2 + 3 * rng.standard_normal((1, 1, 500), np.float32)
    objective = Mean.of(values[0, 0] + rng.standard_normal(500), np.ones(500))
    [gain], [[intercept]] = calibrate(values, objective, np.ones(500), np.zeros(1))
    np.testing.assert_allclose([gain, intercept], np.polyfit(values[0, 0], objective.y, 1), 1e-3)
