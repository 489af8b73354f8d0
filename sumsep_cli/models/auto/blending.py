"""Calibrating candidates on their held-out `values[candidate, output, row]`, and weighing them."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.objectives import Objective

_NEWTON_STEPS = 7  # of calibrating, at most; most candidates need three
_GREEDY_PICKS = 8  # more gained nothing, and each takes a pass over all candidates
_EVIDENCE_WEIGHT = 0.2  # of the shares by likelihood, against 1 for the greedy picks
# Shares by likelihood are softened, as the candidates' losses are noisy: by this temperature at a
# summed loss of 50, and by the root of the loss beyond.
_TEMPERATURE, _AT_LOSS = 6, 50
_SMALLEST_SHARE = 0.02  # a smaller one would add terms, and change next to nothing
_GOOD_FORECAST = 0.7  # a gain above this is taken as 1, as the rest is one period's bias
_LARGEST_GAIN = 50.0  # a model that was shrunk to nearly nothing is not blown up again
# The best of many candidates lowers the summed loss by about this much on pure noise. The blend is
# shrunk towards the model without features by this share of what it gained.
_GAIN_BY_CHANCE = 3.0
_LEAST_TRUST = 0.2  # so that a handful of separable rows is still learned


class Blend(NamedTuple):
    """The average is Σ_c shares[c] · gains[c] · values[c], plus `intercepts`."""

    shares: np.ndarray
    gains: np.ndarray
    intercepts: np.ndarray
    losses: np.ndarray  # of each candidate alone, calibrated
    values: np.ndarray  # of the average; a little optimistic, as the same rows chose the shares

    @property
    def chosen(self) -> list[int]:
        return np.flatnonzero(self.shares * self.gains).tolist()


def blend(
    values: np.ndarray,
    objective: Objective,
    weights: np.ndarray,
    start: np.ndarray,
    is_later: bool = False,
) -> Blend:
    """`start` is the model without features, from all rows.

    Where the values are forecasts, which `is_later` says, they may be shrunk but not shifted or
    stretched: their bias is that of one period, and would not recur.
    """
    # Unequal weights are worth fewer rows than they add up to.
    weights = (weights * weights.sum() / (weights @ weights)).astype(np.float32)
    values = objective.bounded(values)
    gains, intercepts = calibrate(values, objective, weights, start)
    if is_later:
        gains = (gains / _GOOD_FORECAST).clip(max=1)
        intercepts = np.outer(1 - gains, start).astype(np.float32)
    values = gains[:, None, None] * values + intercepts[:, :, None]
    losses = objective.losses(values) @ weights
    precision = 1 / objective.dispersion(values[losses.argmin()], weights)
    losses *= precision

    # Weights by likelihood are stable on few rows; greedy picks find models that differ usefully.
    temperature = _TEMPERATURE * np.sqrt(max(losses.min(), 1) / _AT_LOSS)
    evidence = np.exp((losses.min() - losses) / temperature)
    shares = _EVIDENCE_WEIGHT * evidence / evidence.sum() + _greedy_shares(
        values, objective, weights
    )
    shares[shares < _SMALLEST_SHARE * shares.sum()] = 0
    shares /= shares.sum()

    average, intercepts = np.tensordot(shares, values, 1), shares @ intercepts
    if objective.is_regression and not is_later:  # no fixed gain would suit all levels of noise
        [gain], [shift] = calibrate(average[None], objective, weights, start)
        average, gains, intercepts = (
            gain * average + shift[:, None],
            gain * gains,
            gain * intercepts + shift,
        )
    plain = start[:, None] + np.zeros_like(average)
    without, best = precision * objective.losses(np.stack([plain, average])) @ weights
    trust = max(1 - _GAIN_BY_CHANCE / max(without - best, 1e-9), _LEAST_TRUST)
    # The less noise there is, the more the fold models differ, and the more their average gains.
    trust *= 1 + objective.averaging_gain * (1.3 - best / max(without, best, 1e-9))
    average, intercepts = plain + trust * (average - plain), start + trust * (intercepts - start)
    shift = objective.last_shift(average, weights)
    return Blend(shares, trust * gains.astype(float), intercepts + shift, losses, average + shift)


def _greedy_shares(values: np.ndarray, objective: Objective, weights: np.ndarray) -> np.ndarray:
    counts, total = np.zeros(len(values)), np.zeros_like(values[0])
    for picks in range(1, _GREEDY_PICKS + 1):
        best = (objective.losses((total + values) / picks) @ weights).argmin()
        counts[best] += 1
        total += values[best]
    return counts / _GREEDY_PICKS


def calibrate(
    values: np.ndarray, objective: Objective, weights: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gain, at least 0, and the intercepts with the least loss, by guarded Newton steps."""
    candidates, outputs, _ = values.shape
    spread = values.std(axis=2).max(axis=1) + np.float32(1e-6)
    centre = values.mean(axis=2)
    standard = (values - centre[:, :, None]) / spread[:, None, None]
    if objective.is_regression:
        gains, intercepts = spread.copy(), centre.copy()
    else:
        gains = np.ones(candidates, np.float32)
        intercepts = np.tile(start.astype(np.float32), (candidates, 1))
    hessian, diagonal = np.empty((candidates, outputs + 1, outputs + 1)), np.arange(outputs + 1)
    for _ in range(_NEWTON_STEPS):
        slope, curvature, coupling = objective.derivatives(
            gains[:, None, None] * standard + intercepts[:, :, None]
        )
        slope, curvature, coupled = slope * weights, curvature * weights, coupling * weights
        pulled = curvature * standard - coupled * (coupling * standard).sum(axis=1, keepdims=True)
        hessian[:, 0, 0] = np.einsum("ckj,ckj->c", pulled, standard)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = pulled.sum(axis=2)
        hessian[:, 1:, 1:] = -coupled @ coupling.swapaxes(1, 2)
        hessian[:, diagonal[1:], diagonal[1:]] += curvature.sum(axis=2)
        hessian[:, diagonal, diagonal] += 1e-5 * (len(weights) + hessian[:, diagonal, diagonal])
        gradient = np.column_stack([np.einsum("ckj,ckj->c", slope, standard), slope.sum(axis=2)])
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        gains = np.maximum(gains - np.minimum(step[:, 0], 0.7 * gains + 0.01), 0, dtype=np.float32)
        gains = np.minimum(gains, _LARGEST_GAIN * spread)
        intercepts -= step[:, 1:].clip(-1, 1)
        if abs(step).max() < 2e-3:
            break
    gains /= spread
    # These rows say nothing of a class that none of them has, so it keeps its share.
    if outputs > 1 and (absent := np.bincount(objective.y, minlength=outputs) == 0).any():
        level = (intercepts - start)[:, ~absent].mean(axis=1, keepdims=True)
        intercepts[:, absent] = start[absent] + level
    return gains, intercepts - gains[:, None] * centre
