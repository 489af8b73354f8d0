"""What the two sum-of-separable estimators do with a fitted expansion."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils.metaestimators import available_if

from sumsep_cli.errors import InputError, unknown_name
from sumsep_cli.models.explain.effects import Effect, separable_effects
from sumsep_cli.models.explain.mixin import ExplainMixin
from sumsep_cli.models.inputs.base import TableClassifier
from sumsep_cli.models.inputs.columns import input_columns
from sumsep_cli.models.kernels.losses import gives_probabilities
from sumsep_cli.models.saving.mixin import SavingMixin
from sumsep_cli.models.separable.expansion import Expansion
from sumsep_cli.models.separable.settings import DEFAULT_LEVEL, check_settings


class SeparableClassifier(ExplainMixin, SavingMixin, TableClassifier):
    """A subclass's `fit` sets `expansion_`."""

    expansion_: Expansion
    n_jobs: int | None

    def decision_function(self, X: Any) -> np.ndarray:
        """g(x): for two classes one value a row, positive for `classes_[1]`; else one per class."""
        matrix = self._read(X)
        return as_decisions(self.expansion_.values(matrix, self.n_jobs))

    @available_if(lambda self: gives_probabilities(getattr(self, "loss", "ll")))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of `classes_`. The hinge loss gives none."""
        scores = self.decision_function(X)
        return expit(np.outer(scores, (-1, 1))) if scores.ndim == 1 else softmax(scores, axis=1)

    def _outputs(self) -> int:
        return len(self.classes_) if len(self.classes_) > 2 else 1

    def _levels(self, level: Any) -> list[int]:
        """One level for each of `columns_`, from a number, a list, or a dict by name.

        The calendar parts of a date take the date's level.
        """
        names = [column.name for column in input_columns(self.columns_)]
        if isinstance(level, Mapping):
            if strangers := [name for name in level if name not in names]:
                raise unknown_name("column", strangers[0], names)
            level = [level.get(name, DEFAULT_LEVEL) for name in names]
        elif not isinstance(level, list | tuple):
            level = [level] * len(names)
        elif len(level) != len(names):
            raise InputError(f"level has {len(level)} entries, but X has {len(names)} columns.")
        return [level[i if c.source is None else c.source] for i, c in enumerate(self.columns_)]

    def _log_priors(self, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The outputs of a model that knows only the classes' shares."""
        shares = np.bincount(codes, weights, len(self.classes_)) / weights.sum()
        logs = np.log(np.maximum(shares, 1e-12))
        return np.diff(logs) if len(logs) == 2 else logs

    def _effects(self) -> list[Effect]:
        return separable_effects(self.expansion_)

    def _state(self) -> dict[str, Any]:
        return self.expansion_.to_state()

    def _restore(self, state: dict[str, Any]) -> None:
        # The parameters that prediction depends on.
        check_settings({"loss": getattr(self, "loss", "ll")})
        if self.n_jobs is not None and (not isinstance(self.n_jobs, int) or self.n_jobs == 0):
            raise ValueError(f"n_jobs cannot be {self.n_jobs!r}")
        self.expansion_ = Expansion.from_state(state, self.columns_, self._outputs())


def as_decisions(values: np.ndarray) -> np.ndarray:
    return values[:, 0] if values.shape[1] == 1 else values
