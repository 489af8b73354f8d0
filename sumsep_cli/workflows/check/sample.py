"""Which committed runs `sumsep check` repeats.

The sample is sized by the committed timings, never by the clock, so it is the same everywhere.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.running.jobs import Job, jobs_for
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.search import grid_size
from sumsep_cli.tasks.metrics import metric_for
from sumsep_cli.tasks.seeds import random_stream

# At an effort of 1, in processor seconds of the machine that made the results.
BUDGET_SECONDS = 100
RUNS_PER_CELL, RUNS_PER_SUSPECT = 5, 20
# Weights on a run's cost. `auto` takes other paths on large tables, so its slow runs matter too.
# Of another library's runs, the cheap ones test as much of our code as the slow ones.
AUTO_WEIGHT, OWN_WEIGHT, OTHER_WEIGHT = 0.03, 1, 5
SPLIT_SECONDS = 0.02  # for preparing the data, which a run's own time leaves out


@dataclass(frozen=True, eq=False)
class Trial:
    """A committed run, to be made again."""

    job: Job
    error: float
    params: dict[str, Any]
    selects: bool
    seconds: float  # of a whole run in its cell, on average
    spread: float  # the sd of its cell's errors
    test_rows: int
    logloss: float = math.nan
    metric: str = "error"
    points: float = 1.0  # per unit of the metric. A point of RMSE is 1% of its cell's mean

    @property
    def cell(self) -> tuple[str, str]:
        return self.job.splits.dataset.name, self.job.method.name

    @property
    def cost(self) -> float:
        return SPLIT_SECONDS + self.seconds

    @property
    def tolerance(self) -> float:
        """For one refit, in points of error: the largest of 1, 3 test rows and the cell's sd."""
        return max(1, 3 * 100 / self.test_rows, self.spread)


def cell_trials(plan: ExperimentPlan, result: Result) -> list[list[Trial]]:
    """For each cell that can be run here, its finished runs in a fixed random order."""
    finished = result.runs[result.runs["failure"] == ""]
    test_rows, cells = {}, []
    for cell, runs in finished.groupby(["part", "dataset", "method"], sort=False):
        if cell not in plan.pairs or plan.pairs[cell][1].imported:
            continue
        jobs = jobs_for(*plan.pairs[cell])
        if cell[:2] not in test_rows:
            test_rows[cell[:2]] = len(jobs[0].splits.rows(0)[2])
        selects, metric = grid_size(jobs[0].grid) > 1, metric_for(jobs[0].method.task)
        points = 1.0 if metric == "error" else 100 / (runs[metric].mean() or 1)
        runs = runs.assign(error=points * runs[metric])
        about = selects, runs["seconds"].mean(), runs["error"].std(ddof=0), test_rows[cell[:2]]
        runs = runs[runs["split"].between(0, len(jobs) - 1)]
        shuffled = runs.iloc[random_stream(*cell[1:]).permutation(len(runs))]
        cells.append(
            [
                Trial(
                    jobs[run.split],
                    run.error,
                    json.loads(run.params),
                    *about,
                    run.logloss,
                    metric,
                    points,
                )
                for run in shuffled.itertuples()
            ]
        )
    return [trials for trials in cells if trials]


def distinct(cells: list[list[Trial]]) -> list[list[Trial]]:
    """Cheapest first. A cell is dropped if another holds all its runs, with the same outcomes."""
    kept: dict[tuple[str, str], list[set]] = defaultdict(list)
    found = []
    for trials in sorted(cells, key=len, reverse=True):
        runs = {(trial.job.key, trial.error, json.dumps(trial.params)) for trial in trials}
        if not any(runs <= other for other in kept[trials[0].cell]):
            kept[trials[0].cell].append(runs)
            found.append(trials)
    return sorted(found, key=lambda trials: trials[0].cost)


def draw_sample(cells: list[list[Trial]], effort: float = 1) -> list[Trial]:
    """A run of each method on its cheapest set, whatever that costs, and what the budget allows."""
    needed = list({trials[0].job.method.name: trials[0] for trials in reversed(cells)}.values())
    left = BUDGET_SECONDS * effort - sum(trial.cost for trial in needed)
    others = (trial for trial in _in_turn(cells, RUNS_PER_CELL) if trial not in needed)
    return needed + _affordable(others, left)


def second_look(
    cells: list[list[Trial]],
    moved: Mapping[Trial, float],
    done: Collection[Trial],
    effort: float = 1,
) -> list[Trial]:
    """More runs of the cells of those that moved, in half the time, so that no one stray run fails
    the check. The cells come first in which the shift was beyond the tolerance."""
    far = {trial.cell for trial, shift in moved.items() if abs(shift) > trial.tolerance}
    suspects = {trial.cell for trial in moved}
    more = _in_turn([trials for trials in cells if trials[0].cell in suspects], RUNS_PER_SUSPECT)
    more.sort(key=lambda trial: trial.cell not in far)
    return _affordable((t for t in more if t not in done), BUDGET_SECONDS * effort / 2)


def _in_turn(cells: list[list[Trial]], most: int) -> list[Trial]:
    """Cheapest first. A cell's nth run counts n² times, as a new cell shows more than a new run."""
    costs = {
        trial: n**2 * trial.cost * _weight(trial.job.method)
        for trials in cells
        for n, trial in enumerate(trials[:most], 1)
    }
    return sorted(costs, key=costs.__getitem__)


def _weight(method: Method) -> float:
    if method.model == "auto":
        return AUTO_WEIGHT
    return OWN_WEIGHT if method.family.native else OTHER_WEIGHT


def _affordable(trials: Iterable[Trial], budget: float) -> list[Trial]:
    kept = []
    for trial in trials:
        if trial.cost <= budget:
            budget -= trial.cost
            kept.append(trial)
    return kept
