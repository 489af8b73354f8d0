"""Calibrating candidates on their out-of-fold values, and weighing them for an average.

`values[candidate, output, row]` has one output for two classes, and otherwise one per class.
"""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.separable.solvers.descent import log_sum_exp

_NEWTON_STEPS = 7
_GREEDY_PICKS = 8
_SMALLEST_SHARE = 0.02


class Blend(NamedTuple):
    """The average is Σ_c shares[c] · gains[c] · values[c], plus `intercepts`."""

    shares: np.ndarray
    gains: np.ndarray
    intercepts: np.ndarray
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
    """`values` are without the intercepts `priors`."""
    outputs = values.shape[1]
    weights = (weights / weights.mean()).astype(np.float32)
    targets = class_targets(codes, outputs)
    # Half a row of doubt a class keeps a perfect separation from an infinite gain.
    doubt = (0.5 / (np.bincount(codes)[codes] + 2)).astype(np.float32)
    softened = targets * (1 - doubt) + (1 - targets) * doubt / max(outputs - 1, 1)
    gains, intercepts = _calibrate(values, softened, weights, priors)
    values = gains[:, None, None] * values + intercepts[:, :, None]

    # Weights by evidence are steady on few rows; picking greedily finds models that complement.
    losses = log_losses(values, softened) @ weights
    temperature = 2 * np.sqrt(max(losses.min() / 50, 0.02))
    evidence = np.exp((losses.min() - losses) / temperature)
    shares = evidence / evidence.sum() + _greedy_shares(values, targets, weights)
    shares[shares < _SMALLEST_SHARE * shares.sum()] = 0
    shares /= shares.sum()

    average = np.tensordot(shares, values, 1)
    predicted = average[0] > 0 if outputs == 1 else average.argmax(axis=0)
    error = float(np.average(predicted != codes, weights=weights))
    return Blend(shares, gains.astype(float), shares @ intercepts, error)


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
        intercepts -= step[:, 1:].clip(-1, 1)
    gains /= spread
    return gains, intercepts - gains[:, None] * centre


def _probabilities(values: np.ndarray) -> np.ndarray:
    if values.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(0.5 * values)
    return np.exp(values - log_sum_exp(values.swapaxes(0, 1))[:, None])
