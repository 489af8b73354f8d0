"""What `auto` fits its candidates to, and the candidates."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sumsep_cli.models.inputs.cases import Cases
from sumsep_cli.models.inputs.training import TrainingRows
from sumsep_cli.models.monitor import Monitor
from sumsep_cli.models.objectives import Objective
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.shared.solver import Terms
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.tasks.splits import Folds
from sumsep_cli.tasks.task import Task

_HEAVIEST = 5  # no row is judged with more weight than the fifth heaviest


class Problem(NamedTuple):
    objective: Objective
    weights: np.ndarray
    folds: Folds
    monitor: Monitor
    alternative: Objective | None = None  # taken in its place if a trial fit does better with it
    time: int | None = None  # the column whose trend goes on beyond the training rows
    judges: np.ndarray | bool = True  # the rows that have a say in the choice of a model

    @property
    def n_folds(self) -> int:
        return len(self.folds.training)

    def training_weights(self, fold: int) -> np.ndarray:
        """Zero outside the fold's training rows, and with a mean of 1 within them."""
        training = self.folds.training[fold]
        return self.weights * training / self.weights[training].mean()

    @property
    def judging_weights(self) -> np.ndarray:
        """For choosing among models, where one very heavy row would otherwise decide alone."""
        heavy = np.partition(self.weights, -min(_HEAVIEST, len(self.weights)))[-_HEAVIEST:]
        return np.minimum(self.weights, heavy.min()) * self.judges

    def scored_rows(self, folds: Sequence[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.folds.held_out, folds))


class Candidate(NamedTuple):
    """One recipe's models, for all folds or for some."""

    settings: dict[str, Any]
    held_out: np.ndarray  # [output, row], each row by the model of the fold that holds it out
    folds: tuple[int, ...]
    model: Callable[[int], tuple[Terms, Spaces]]  # a fold's, with the states that it is given on

    def expansion(self, fold: int) -> Expansion:
        """A fold's model, for its values on known rows."""
        terms, spaces = self.model(fold)
        return Expansion(spaces, 1 / spaces.sizes[spaces.feature], *terms)


class HeldOut(NamedTuple):
    """The cases that some fold scored, with the blend's values."""

    task: Task
    raw: np.ndarray  # [case, output]
    matrix: Any
    n_rows: int  # that they stand for
    time: int | None  # the column whose trend goes on
    is_weighted: bool  # by the user

    @classmethod
    def of(
        cls,
        training: TrainingRows,
        cases: Cases,
        matrix: Any,
        raw: np.ndarray,
        times: np.ndarray | None,
        time: int | None,
    ) -> "HeldOut":
        """`raw` is NaN where a case was not scored."""
        scored = np.flatnonzero(~np.isnan(raw[:, 0]))
        weights = cases.weights / np.broadcast_to(training.costs, len(training.y))[cases.rows]
        task = replace(training.task, times=times).take(cases.rows)
        task = replace(task, weights=weights, groups=cases.groups)
        n_rows, is_weighted = round(cases.shares[scored].sum()), bool(np.ptp(training.weights))
        return cls(task.take(scored), raw[scored], matrix[scored], n_rows, time, is_weighted)
