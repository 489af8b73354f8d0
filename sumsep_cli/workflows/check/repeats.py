"""Making a sample of committed runs again."""

import json
import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.runner import compile_kernels
from sumsep_cli.bench.running.workers import in_parallel
from sumsep_cli.workflows.check.sample import Trial


@dataclass(frozen=True)
class Repeat:
    trial: Trial
    outcome: Outcome

    @property
    def shift(self) -> float:
        """In points of error."""
        return round(self.outcome.error - self.trial.error, 6)

    @property
    def logloss_shift(self) -> float:
        """At the precision of runs.csv. NaN without scores, and for a refit: it has no sigmoid."""
        return math.nan if self.trial.refit else round(self.outcome.logloss - self.trial.logloss, 4)

    @property
    def chose_otherwise(self) -> bool:
        """If not, the run ended in a fit at the committed parameters, and so counts as a refit."""
        finished = self.trial.selects and not self.outcome.failure
        return finished and json.loads(self.outcome.params) != self.trial.params


def repeat_trials(
    trials: list[Trial],
    jobs: int | None,
    progress: Callable[[int, int], object],
    note: Callable[[str], object],
) -> list[Repeat]:
    work = sorted(trials, key=lambda trial: -trial.cost)  # so that no long one is left for last
    compile_kernels({t.job.method.identity: t.job.method for t in work}.values(), note)
    tasks = [partial(trial.job.run, trial.params if trial.refit else None) for trial in work]
    outcomes, spent, total = {}, 0.0, sum(trial.cost for trial in work)
    with closing(in_parallel(tasks, jobs)) as finished:
        for position, outcome in finished:
            outcomes[work[position]] = outcome
            spent += work[position].cost
            progress(round(100 * spent / total), 100)  # a count would misjudge the time left
    return [Repeat(trial, outcomes[trial]) for trial in trials]
