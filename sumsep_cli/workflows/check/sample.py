"""Which committed runs `sumsep check` repeats.

The sample is sized by the committed timings, never by the clock, so it is the same everywhere.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.running.jobs import Job, jobs_for
from sumsep_cli.datasets.catalogue.generators import random_stream

# Processor seconds, on the machine that made the results.
FIRST_REFITS, FURTHER_REFITS, BASELINE_REFITS, SELECTIONS = 55, 12, 10, 20
SECOND_LOOKS = 25
REFITS_PER_CELL, REFITS_PER_SUSPECT, SELECTIONS_PER_METHOD = 5, 20, 10
# A last fit uses more rows than the fits of selection, and has no warm start.
CANDIDATES_PER_REFIT = 4
SHORTEST = 0.02  # no trial is cheaper than making its split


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

    @property
    def cell(self) -> tuple[str, str]:
        return self.job.splits.dataset.name, self.job.method.name

    def cost(self, selecting: bool) -> float:
        share = 1 if selecting else min(1, CANDIDATES_PER_REFIT / self.candidates)
        return SHORTEST + self.seconds * share


@dataclass(frozen=True)
class Sample:
    refits: list[Trial]
    selections: list[Trial]
    left_out: list[tuple[str, str]]  # cells of our own models that take too long


def cell_trials(plan: ExperimentPlan, result: Result) -> list[list[Trial]]:
    """For each cell that can be run here, a fixed few of its finished runs."""
    finished = result.runs[result.runs["failure"] == ""]
    shapes, cells = {}, []
    for cell, runs in finished.groupby(["part", "dataset", "method"], sort=False):
        if cell not in plan.pairs or plan.pairs[cell][1].imported:
            continue
        jobs = jobs_for(*plan.pairs[cell])
        if cell[:2] not in shapes:
            split = jobs[0].splits[0]
            shapes[cell[:2]] = split.X_train.shape, len(split.y_test)
        shape, test_rows = shapes[cell[:2]]
        candidates = math.prod(map(len, jobs[0].method.grid(*shape).values()))
        about = candidates, runs["seconds"].mean(), runs["error"].std(ddof=0), test_rows
        runs = runs[runs["split"] < len(jobs)]
        picked = runs.iloc[random_stream(*cell[1:]).permutation(len(runs))[:REFITS_PER_SUSPECT]]
        cells.append(
            [
                Trial(jobs[run.split], run.error, json.loads(run.params), *about)
                for run in picked.itertuples()
            ]
        )
    return [trials for trials in cells if trials]


def draw_sample(cells: list[list[Trial]], effort: float = 1) -> Sample:
    """One refit of every cell of our models, then more of the cheap ones, as the budgets allow."""
    cells = _distinct(cells)
    ours = [trials for trials in cells if trials[0].job.method.family.native]
    others = [trials[0] for trials in cells if not trials[0].job.method.family.native]
    first = _affordable([trials[0] for trials in ours], FIRST_REFITS * effort)
    further = _affordable(
        _in_turn([trials[1:REFITS_PER_CELL] for trials in ours]), FURTHER_REFITS * effort
    )

    by_method = defaultdict(list)
    for trial in _in_turn(sorted(ours, key=lambda trials: trials[0].seconds)):
        if trial.candidates > 1:
            by_method[trial.job.method.name].append(trial)
    selections = _in_turn([trials[:SELECTIONS_PER_METHOD] for trials in by_method.values()])
    return Sample(
        refits=[*first, *further, *_affordable(others, BASELINE_REFITS * effort)],
        selections=_affordable(selections, SELECTIONS * effort, selecting=True),
        left_out=[trials[0].cell for trials in ours if trials[0] not in first],
    )


def second_look(
    cells: list[list[Trial]], suspects: Collection[tuple[str, str]], done: Sample, effort: float = 1
) -> Sample:
    """More refits of the cells that seem to have moved."""
    trials = _in_turn([trials for trials in _distinct(cells) if trials[0].cell in suspects])
    further = [trial for trial in trials if trial not in done.refits]
    return Sample(_affordable(further, SECOND_LOOKS * effort), [], [])


def _distinct(cells: list[list[Trial]]) -> list[list[Trial]]:
    """Cheapest first. Experiments share runs; where they agree on them, one copy is kept."""
    by_runs = {tuple((trial.job.key, trial.error) for trial in trials): trials for trials in cells}
    return sorted(by_runs.values(), key=lambda trials: trials[0].cost(selecting=False))


def _in_turn(lists: list[list[Trial]]) -> list[Trial]:
    """The first of each list, then the second of each, and so on."""
    return [trial for turn in zip_longest(*lists) for trial in turn if trial]


def _affordable(trials: list[Trial], budget: float, selecting: bool = False) -> list[Trial]:
    kept = []
    for trial in trials:
        if trial.cost(selecting) <= budget:
            budget -= trial.cost(selecting)
            kept.append(trial)
    return kept
