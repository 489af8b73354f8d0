"""Making a sample of committed runs again."""

import json
import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.runner import compile_kernels
from sumsep_cli.evaluation.workers import in_parallel
from sumsep_cli.workflows.check.sample import Trial


@dataclass(frozen=True)
class Repeat:
    trial: Trial
    outcome: Outcome
    refit: Outcome | None = None  # at the committed parameters, if selection chose others

    @property
    def failure(self) -> str:
        return self.outcome.failure or (self.refit or self.outcome).failure

    @property
    def shift(self) -> float:
        """In points of error."""
        return self._shift_of(self.outcome)

    @property
    def refit_shift(self) -> float:
        """The same at the committed parameters, which tells a changed fit from a changed choice."""
        return self._shift_of(self.refit or self.outcome)

    def _shift_of(self, outcome: Outcome) -> float:
        error = self.trial.points * outcome.measures.get(self.trial.metric, math.nan)
        return round(error - self.trial.error, 5)

    @property
    def logloss_shift(self) -> float:
        """At the precision of runs.csv. NaN without scores."""
        return round(self.outcome.measures.get("logloss", math.nan) - self.trial.logloss, 4)

    @property
    def has_moved(self) -> bool:
        moved = self.shift or self.refit or abs(self.logloss_shift) > 1e-3
        return bool(moved and not self.failure)


def repeat_trials(
    trials: list[Trial],
    jobs: int | None,
    progress: Callable[[int, int], object],
    note: Callable[[str], object],
) -> list[Repeat]:
    work = sorted(trials, key=lambda trial: -trial.cost)  # so that no long one is left for last
    compile_kernels({(t.job.method.name, t.metric): t.job.method for t in work}.values(), note)
    tasks = [partial(_repeat, trial) for trial in work]
    outcomes, spent, total = {}, 0.0, sum(trial.cost for trial in work)
    with closing(in_parallel(tasks, jobs)) as finished:
        for position, outcome in finished:
            outcomes[work[position]] = outcome
            spent += work[position].cost
            progress(round(100 * spent / total), 100)  # a count would misjudge the time left
    return [Repeat(trial, *outcomes[trial]) for trial in trials]


def _repeat(trial: Trial) -> tuple[Outcome, Outcome | None]:
    outcome = trial.job.run()
    if trial.selects and not outcome.failure and json.loads(outcome.params) != trial.params:
        return outcome, trial.job.run(trial.params)
    return outcome, None
