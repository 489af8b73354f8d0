"""One model for a whole table."""

from dataclasses import dataclass, replace
from time import monotonic
from typing import Any, Self

import numpy as np

from sumsep_cli.bench.methods.family import Params, candidates_of
from sumsep_cli.bench.methods.method import Method
from sumsep_cli.bench.methods.selection import select
from sumsep_cli.bench.splitting.dependence import Dependence, fit_arguments
from sumsep_cli.bench.splitting.leaks import copies_of
from sumsep_cli.datasets.dataset import LabelledRows
from sumsep_cli.errors import InputError

_SHORTEST_LIMIT = 0.001  # that `auto` accepts, in seconds


@dataclass(frozen=True)
class Learner:
    """A method, with all that it needs to select its parameters and be fitted to one table."""

    method: Method
    seed: int
    jobs: int
    dependence: Dependence | None = None  # of that table's rows
    time_limit: float | None = None  # for `auto`, in seconds

    def check(self) -> None:
        if (dependence := self.dependence) and dependence.n_values < 2:
            raise InputError(
                f"--{dependence.kind} {dependence.column!r} has 1 {dependence.kind}, so no rows "
                "can be held out. Name another column."
            )

    def on_rows(self, rows: np.ndarray) -> Self:
        """The same, for a part of the table."""
        return replace(self, dependence=self.dependence and self.dependence.take(rows))

    def fit(self, table: LabelledRows) -> tuple[Any, Params]:
        """The estimator fitted to all rows and their labels, with the parameters it selected."""
        method, grid, chosen = self.method, self.method.grid(*table.X.shape), {}
        if self.time_limit is not None:
            n_fits = 1 + (len(candidates_of(grid)) if grid else 0)
            limit = max(self.time_limit / n_fits, _SHORTEST_LIMIT)
            method = replace(method, params=method.params | {"time_limit": limit})
        if grid:
            dependence = self.dependence or copies_as_groups(table)
            coded = method.for_classes(table.classes)
            chosen = select(coded, table.X, table.y, self.seed, dependence).params
        estimator = method.estimator(chosen, self.seed)
        if "n_jobs" in estimator.get_params() and "n_jobs" not in method.params:
            estimator.set_params(n_jobs=self.jobs)
        # Without groups or times, `auto` finds the copies itself.
        estimator.fit(table.X, table.labels, **fit_arguments(estimator, self.dependence))
        return estimator, getattr(estimator, "best_params_", {}) | chosen


def copies_as_groups(table: LabelledRows) -> Dependence | None:
    codes = copies_of(table)
    return None if codes is None else Dependence("group", "copies", codes)


class TimeBudget:
    """The seconds that a command has left, for its fits to share."""

    def __init__(self, seconds: float) -> None:
        self.end = monotonic() + seconds

    def share(self, n_fits: int) -> float:
        return max(self.end - monotonic(), 0) / n_fits

    def load_kernels(self) -> None:
        """Off the clock, as compiling cannot be cut short and is done only once."""
        from sumsep_cli.models.auto.classifier import load_kernels

        started = monotonic()
        load_kernels()
        self.end += monotonic() - started
