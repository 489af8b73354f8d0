"""What all solvers share: their result, and the treatment of several classes."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from sumsep_cli.models.kernels.lanes import lane_array
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.objectives import log_sum_exp
from sumsep_cli.models.separable.sample import Sample
from sumsep_cli.models.threads import stop_if_abandoned


class Minimisation(NamedTuple):
    """What is to be fitted: one model, or 16 that differ in row weights, penalty and start."""

    sample: Sample
    y: np.ndarray  # [row] a class code or a number
    weights: np.ndarray  # [row, model]; each model's sum to 1
    intercepts: np.ndarray  # [output]: one, or one per class if there are more than two
    rank: int
    loss: Loss

    @property
    def coupled(self) -> bool:
        """Whether an output's loss depends on the other outputs."""
        return len(self.intercepts) > 1 and self.loss.definition.gives_probabilities


class Descent(NamedTuple):
    coefficients: np.ndarray  # [output, state, term, model]
    values: np.ndarray  # [output, row, model], also at rows of weight 0
    objective: np.ndarray  # [model]
    converged: np.ndarray  # [model]
    sweeps: int


class Step(NamedTuple):
    """The result of fitting one output against the other classes."""

    values: np.ndarray  # [row, model] the sum of the terms
    objective: np.ndarray  # [model]
    loss: np.ndarray  # [model] the objective without the penalty
    stopped: np.ndarray  # [model] whether it ended before the limit on sweeps forced it to
    sweeps: int
    failed: bool = False  # it ended because a line search failed, and so has not converged


class Solver(ABC):
    """Fits each output against the other classes.

    Under the likelihood the other outputs enter as an offset, so that cycling through the outputs
    is block coordinate descent on the softmax loss. Under other losses they are independent.
    """

    def __init__(self, task: Minimisation) -> None:
        self.task = task

    @abstractmethod
    def separate(
        self,
        y: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        """Improve one output's `coefficients[state, term, lane]` in place."""

    def solve(self, start: np.ndarray, penalty: Penalty, stopping: Stopping) -> Descent:
        """Descend from `start[output, state, term, model]`; one model may serve for all."""
        task = self.task
        outputs, models = len(task.intercepts), task.weights.shape[1]
        coefficients = lane_array(*start.shape[:3])
        coefficients[:] = start
        values = np.zeros((outputs, *task.weights.shape), np.float32)
        targets = task.loss.targets(task.y, outputs)

        def improve(output: int, sweeps: int) -> Step:
            stop_if_abandoned()
            offsets = task.intercepts[output]
            if task.coupled and sweeps:
                offsets = offsets - log_sum_exp(np.delete(values, output, axis=0))
            limit = stopping._replace(max_sweeps=sweeps)
            step = self.separate(targets[output], offsets, coefficients[output], penalty, limit)
            values[output] = step.values + task.intercepts[output]
            return step

        steps = [improve(k, 0 if task.coupled else stopping.max_sweeps) for k in range(outputs)]
        sweeps = max(step.sweeps for step in steps)
        while task.coupled and sweeps < stopping.max_sweeps:
            steps = [improve(k, 1) for k in range(outputs)]
            sweeps += 1
            if all(step.stopped.all() for step in steps):
                break
        objective = np.sum([step.objective[:models] for step in steps], axis=0)
        if task.coupled:  # the softmax's loss takes the place of the outputs' own
            objective += _softmax_loss(task, values) - sum(step.loss[:models] for step in steps)
        converged = np.all([step.stopped[:models] & (not step.failed) for step in steps], axis=0)
        return Descent(coefficients[..., :models], values, objective, converged, sweeps)


def _softmax_loss(task: Minimisation, values: np.ndarray) -> np.ndarray:
    by_row = log_sum_exp(values) - values[task.y, np.arange(len(task.y))]
    return (task.weights * by_row).sum(axis=0, dtype=float)
