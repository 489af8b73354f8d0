"""Which committed runs `sumsep check` repeats.

The sample is sized by the committed timings, never by the clock, so it is the same everywhere.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.running.jobs import Job, jobs_for
from sumsep_cli.datasets.catalogue.generators import random_stream

# Budgets at an effort of 1, in processor seconds of the machine that made the results.
FIRST_RUNS, FURTHER_RUNS, SLOW_REFITS = 330, 70, 30
SECOND_LOOK_RUNS, SECOND_LOOK_REFITS = 50, 25
RUNS_PER_CELL, RUNS_PER_SUSPECT = 5, 20
# A final fit costs about as much as this many fits of selection, which have fewer rows.
CANDIDATES_PER_REFIT = 4
SPLIT_SECONDS = 0.02  # for preparing the data, which a run's own time leaves out


@dataclass(frozen=True, eq=False)
class Trial:
    """A committed run, to be made again."""

    job: Job
    error: float
    params: dict[str, Any]
    candidates: int
    seconds: float  # of a whole run in its cell, on average
    spread: float  # the sd of its cell's errors
    test_rows: int
    logloss: float = math.nan
    refit: bool = False  # at the committed parameters, without selection

    @property
    def cell(self) -> tuple[str, str]:
        return self.job.splits.dataset.name, self.job.method.name

    @property
    def selects(self) -> bool:
        return self.candidates > 1 and not self.refit

    @property
    def cost(self) -> float:
        share = min(1, CANDIDATES_PER_REFIT / self.candidates) if self.refit else 1
        return SPLIT_SECONDS + self.seconds * share


@dataclass(frozen=True)
class TrialSample:
    trials: list[Trial]
    too_slow: list[tuple[str, str]]  # cells without a whole run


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
        candidates = math.prod(map(len, jobs[0].grid.values()))
        about = candidates, runs["seconds"].mean(), runs["error"].std(ddof=0), test_rows[cell[:2]]
        runs = runs[runs["split"].between(0, len(jobs) - 1)]
        shuffled = runs.iloc[random_stream(*cell[1:]).permutation(len(runs))]
        cells.append(
            [
                Trial(jobs[run.split], run.error, json.loads(run.params), *about, run.logloss)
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


def draw_sample(cells: list[list[Trial]], effort: float = 1) -> TrialSample:
    """A whole run of each of the `distinct` cells, then more, as the budgets allow.

    Each method's cheapest cell is repeated whatever it costs.
    """
    firsts = [trials[0] for trials in cells]
    cheapest = {trial.job.method.name: trial for trial in reversed(firsts)}
    needed = set(cheapest.values())
    left = FIRST_RUNS * effort - sum(trial.cost for trial in needed)
    whole = needed.union(_affordable((trial for trial in firsts if trial not in needed), left))
    slow = [trial for trial in firsts if trial not in whole]
    further = _fairly(trials[1:RUNS_PER_CELL] for trials in cells if trials[0] in whole)
    return TrialSample(
        [
            *(trial for trial in firsts if trial in whole),
            *_affordable(further, FURTHER_RUNS * effort),
            *_affordable(_as_refits(slow), SLOW_REFITS * effort),
        ],
        too_slow=list(dict.fromkeys(trial.cell for trial in slow)),
    )


def second_look(
    cells: list[list[Trial]],
    suspects: Iterable[Collection[tuple[str, str]]],
    done: Iterable[Trial],
    effort: float = 1,
) -> list[Trial]:
    """More whole runs of the cells that seem to have moved, in groups of falling suspicion."""
    made = {trial.job.key for trial in done}
    more = dict.fromkeys(
        trial
        for group in suspects
        for trial in _fairly(runs[:RUNS_PER_SUSPECT] for runs in cells if runs[0].cell in group)
    )
    return _affordable((t for t in more if t.job.key not in made), SECOND_LOOK_RUNS * effort)


def refits_of(trials: Iterable[Trial], effort: float = 1) -> list[Trial]:
    """These runs at their committed parameters, which tells a changed fit from a changed choice."""
    by_cell = defaultdict(list)
    for trial in _as_refits(trials):
        by_cell[trial.cell].append(trial)
    return _affordable(_fairly(by_cell.values()), SECOND_LOOK_REFITS * effort)


def _as_refits(trials: Iterable[Trial]) -> list[Trial]:
    return sorted((replace(t, refit=True) for t in trials if t.selects), key=lambda t: t.cost)


def _fairly(cells: Iterable[list[Trial]]) -> list[Trial]:
    """In the order that gives each cell the same time, wherever the list is cut."""
    timed = [(n * trial.cost, trial) for trials in cells for n, trial in enumerate(trials, 1)]
    return [trial for _, trial in sorted(timed, key=lambda pair: pair[0])]


def _affordable(trials: Iterable[Trial], budget: float) -> list[Trial]:
    kept = []
    for trial in trials:
        if trial.cost <= budget:
            budget -= trial.cost
            kept.append(trial)
    return kept
