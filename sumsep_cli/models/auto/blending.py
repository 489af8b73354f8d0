"""Calibrating candidates on their out-of-fold values, and weighing them for an average.

`values[candidate, output, row]` has one output for two classes, and otherwise one per class.
"""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.calibration import smoothed_targets
from sumsep_cli.models.separable.solvers.descent import log_sum_exp

_NEWTON_STEPS = 7
_GREEDY_PICKS = 8
_SMALLEST_SHARE = 0.02
_EXTREME = 40.0
_LARGEST_GAIN = 50.0  # a model that was shrunk to nearly nothing is not blown up again
# The best of many candidates lowers the summed loss by about this much on pure noise. The blend is
# shrunk towards the prior by this share of what it gained.
_GAIN_BY_CHANCE = 3.0
_LEAST_TRUST = 0.2  # so that a handful of separable rows is still learned
# The gains suit one fold model. An average of several is less noisy, and can be more confident.
_AVERAGING_GAIN = 1.08


class Blend(NamedTuple):
    """The average is Σ_c shares[c] · gains[c] · values[c], plus `intercepts`."""

    shares: np.ndarray
    gains: np.ndarray
    intercepts: np.ndarray
    losses: np.ndarray  # of each candidate alone, calibrated
    error: float  # out of fold; a little optimistic, as the same rows chose the shares


def log_losses(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """[candidate, row], where `targets[output, row]` holds the outputs' true probabilities."""
    if len(targets) == 1:
        logits = values[:, 0]
        return np.log1p(np.exp(-abs(logits))) + np.maximum(logits, 0) - logits * targets
    return log_sum_exp(values.swapaxes(0, 1)) - (values * targets).sum(axis=1)


def class_targets(codes: np.ndarray, outputs: int) -> np.ndarray:
    classes = np.arange(outputs) if outputs > 1 else np.ones(1)
    return (codes == classes[:, None]).astype(np.float32)


def blend(values: np.ndarray, codes: np.ndarray, weights: np.ndarray, priors: np.ndarray) -> Blend:
    outputs = values.shape[1]
    weights = (weights / weights.mean()).astype(np.float32)
    targets = class_targets(codes, outputs)
    smoothed = smoothed_targets(codes, max(outputs, 2), 0.5).T[-outputs:].astype(np.float32)
    values = _bounded(values)
    gains, intercepts = _calibrate(values, smoothed, weights, priors)
    values = gains[:, None, None] * values + intercepts[:, :, None]

    # Weights by likelihood are stable on few rows; greedy picks find models that differ usefully.
    losses = log_losses(values, smoothed) @ weights
    temperature = 2 * np.sqrt(max(losses.min() / 50, 0.02))
    evidence = np.exp((losses.min() - losses) / temperature)
    shares = evidence / evidence.sum() + _greedy_shares(values, targets, weights)
    shares[shares < _SMALLEST_SHARE * shares.sum()] = 0
    shares /= shares.sum()

    average, prior = np.tensordot(shares, values, 1), priors[:, None] + np.zeros_like(targets)
    without, best = log_losses(np.stack([prior, average]), smoothed) @ weights
    trust = _AVERAGING_GAIN * max(1 - _GAIN_BY_CHANCE / max(without - best, 1e-9), _LEAST_TRUST)
    average = prior + trust * (average - prior)
    predicted = average[0] > 0 if outputs == 1 else average.argmax(axis=0)
    error = float(np.average(predicted != codes, weights=weights))
    intercepts = priors + trust * (shares @ intercepts - priors)
    return Blend(shares, trust * gains.astype(float), intercepts, losses, error)


def _bounded(values: np.ndarray) -> np.ndarray:
    """The same probabilities, but with no row so extreme that it would set the scale alone."""
    if values.shape[1] == 1:
        return values.clip(-_EXTREME, _EXTREME)
    values = np.maximum(values - values.max(axis=1, keepdims=True), -2 * _EXTREME)
    return values - values.mean(axis=1, keepdims=True)


def _greedy_shares(values: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    counts, total = np.zeros(len(values)), np.zeros_like(values[0])
    for picks in range(1, _GREEDY_PICKS + 1):
        best = (log_losses((total + values) / picks, targets) @ weights).argmin()
        counts[best] += 1
        total += values[best]
    return counts / _GREEDY_PICKS


def _calibrate(
    values: np.ndarray, targets: np.ndarray, weights: np.ndarray, priors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gain, at least 0, and the intercepts with the least log loss, by guarded Newton steps."""
    candidates, outputs, _ = values.shape
    spread = values.std(axis=2).max(axis=1) + np.float32(1e-6)
    centre = values.mean(axis=2)
    standard = (values - centre[:, :, None]) / spread[:, None, None]
    gains = np.ones(candidates, np.float32)
    intercepts = np.tile(priors.astype(np.float32), (candidates, 1))
    hessian, diagonal = np.empty((candidates, outputs + 1, outputs + 1)), np.arange(outputs + 1)
    for _ in range(_NEWTON_STEPS):
        chances = _probabilities(gains[:, None, None] * standard + intercepts[:, :, None])
        weighted, residuals = chances * weights, (chances - targets) * weights
        pulled = weighted * (standard - (chances * standard).sum(axis=1, keepdims=True))
        hessian[:, 0, 0] = np.einsum("ckj,ckj->c", pulled, standard)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = pulled.sum(axis=2)
        hessian[:, 1:, 1:] = -weighted @ chances.swapaxes(1, 2)
        hessian[:, diagonal[1:], diagonal[1:]] += weighted.sum(axis=2)
        hessian[:, diagonal, diagonal] += 1e-5 * len(weights)
        gradient = np.column_stack(
            [np.einsum("ckj,ckj->c", residuals, standard), residuals.sum(axis=2)]
        )
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        gains = np.maximum(gains - np.minimum(step[:, 0], 0.7 * gains + 0.01), 0, dtype=np.float32)
        gains = np.minimum(gains, _LARGEST_GAIN * spread)
        intercepts -= step[:, 1:].clip(-1, 1)
    gains /= spread
    return gains, intercepts - gains[:, None] * centre


def _probabilities(values: np.ndarray) -> np.ndarray:
    if values.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(0.5 * values)
    return np.exp(values - log_sum_exp(values.swapaxes(0, 1))[:, None])
