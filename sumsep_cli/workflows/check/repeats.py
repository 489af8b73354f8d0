"""Repeats a sample of committed runs, and judges whether their errors have moved.

Another processor rounds differently, and a non-convex fit can then end somewhere else. That is as
likely to help as to harm, so what counts as a change is errors moving one way.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from sumsep_cli.bench.analysis.published import VERDICTS, published
from sumsep_cli.bench.experiments.plan import ExperimentPlan
from sumsep_cli.bench.experiments.result import Result
from sumsep_cli.bench.running.outcome import Outcome
from sumsep_cli.bench.running.runner import compile_kernels
from sumsep_cli.bench.running.workers import in_parallel
from sumsep_cli.workflows.check.sample import Sample, Trial

# In points of error.
CELL_POINTS, CELL_ROWS = 1.0, 3
METHOD_POINTS, SELECTION_POINTS = 0.1, 0.25
FEWEST_FOR_A_TREND = 3

Key = TypeVar("Key")


@dataclass(frozen=True)
class Repeat:
    trial: Trial
    outcome: Outcome

    @property
    def shift(self) -> float:
        return round(self.outcome.error - self.trial.error, 6)

    @property
    def chose_alike(self) -> bool:
        return json.loads(self.outcome.params) == self.trial.params


def repeat_sample(
    sample: Sample,
    jobs: int | None,
    progress: Callable[[int, int], object],
    note: Callable[[str], object],
) -> tuple[list[Repeat], list[Repeat]]:
    """The refits at the committed parameters, and the whole runs with selection."""
    work = [(trial, False) for trial in sample.refits] + [
        (trial, True) for trial in sample.selections
    ]
    work.sort(key=lambda item: -item[0].cost(item[1]))  # so that no long one is left for last
    compile_kernels({t.job.method.identity: t.job.method for t, _ in work}.values(), note)
    tasks = [
        partial(trial.job.run, None if selecting else trial.params) for trial, selecting in work
    ]
    costs = [trial.cost(selecting) for trial, selecting in work]
    outcomes, spent, total = {}, 0.0, sum(costs)
    with closing(in_parallel(tasks, jobs)) as finished:
        for position, outcome in finished:
            outcomes[work[position]] = outcome
            spent += costs[position]
            progress(round(100 * spent / total), 100)  # a count would misjudge the time left
    return (
        [Repeat(trial, outcomes[trial, False]) for trial in sample.refits],
        [Repeat(trial, outcomes[trial, True]) for trial in sample.selections],
    )


def changed_cells(plan: ExperimentPlan, result: Result) -> Iterator[str]:
    """Where the experiment's file now asks for other runs than were committed."""
    skipped = {b.dataset for b in [*plan.blocks, *result.blocks] if b.unavailable}
    asked, committed = (
        {
            (b.part, b.dataset, m): n
            for b in blocks
            if b.dataset not in skipped
            for m, n in b.methods.items()
        }
        for blocks in (plan.blocks, result.blocks)
    )
    for cell in asked | committed:
        if asked.get(cell) != committed.get(cell):
            yield (
                f"{result.name} asks for {asked.get(cell, 0)} runs of {cell[2]} on {cell[1]}, "
                f"and {committed.get(cell, 0)} are committed"
            )


def suspect_cells(repeats: list[Repeat], results: list[Result]) -> dict[tuple[str, str], str]:
    """The cells whose refits are far from the committed runs, each with what was seen."""
    suspects = {}
    for cell, group in _grouped(repeats, lambda trial: trial.cell).items():
        trial, shifts = group[0].trial, _shifts(group)
        per_run = max(CELL_POINTS, CELL_ROWS * 100 / trial.test_rows, trial.spread)
        allowed = per_run / np.sqrt(len(group))
        if abs(shifts.mean()) > allowed + 1e-6:
            suspects[cell] = _describe(shifts, allowed, "refits")
        if len(group) >= FEWEST_FOR_A_TREND and (fall := _fall(cell, shifts.mean(), results)):
            suspects[cell] = ", and ".join(filter(None, [suspects.get(cell), fall]))
    return suspects


def moved_refits(repeats: list[Repeat], results: list[Result]) -> Iterator[str]:
    yield from _failures(repeats)
    cells = _grouped(repeats, lambda trial: trial.cell)
    for cell, seen in suspect_cells(repeats, results).items():
        shifts = _shifts(cells[cell])
        if abs(shifts.mean()) > _by_chance(shifts) or (shifts > 0).all() or (shifts < 0).all():
            yield f"{cell[1]} on {cell[0]}: {seen}"
    for method, group in by_method(repeats).items():
        shifts = _shifts(group)
        allowed = max(METHOD_POINTS, _by_chance(shifts))
        if abs(shifts.mean()) > allowed:
            yield f"{method} over all sets: {_describe(shifts, allowed, 'refits')}"


def _shifts(repeats: list[Repeat]) -> np.ndarray:
    return np.array([repeat.shift for repeat in repeats])


def _by_chance(shifts: np.ndarray) -> float:
    """Three sd of the mean shift, if the signs were random."""
    return 3 * float(np.sqrt((shifts**2).sum())) / len(shifts)


def moved_selections(repeats: list[Repeat]) -> Iterator[str]:
    """A near tie can flip, and then moves that run about as much as another split would."""
    yield from _failures(repeats)
    groups = by_method(repeats)
    finished = [repeat for group in groups.values() for repeat in group]
    for method, group in (groups | ({"all methods": finished} if len(groups) > 1 else {})).items():
        shifts = _shifts(group)
        spreads = np.array([max(r.trial.spread, 100 / r.trial.test_rows) for r in group])
        allowed = SELECTION_POINTS + 2 * np.sqrt((spreads**2).sum()) / len(group)
        if abs(shifts.mean()) > allowed:
            yield f"{method} with selection: {_describe(shifts, allowed, 'runs')}"
    flips = sum(not repeat.chose_alike for repeat in finished)
    if flips > max(FEWEST_FOR_A_TREND, len(finished) / 2):
        yield f"selection chose other parameters in {flips} of {len(finished)} runs"


def by_method(repeats: list[Repeat]) -> dict[str, list[Repeat]]:
    return _grouped(repeats, lambda trial: trial.job.method.name)


def _grouped(repeats: list[Repeat], key: Callable[[Trial], Key]) -> dict[Key, list[Repeat]]:
    groups = defaultdict(list)
    for repeat in repeats:
        if not repeat.outcome.failure:
            groups[key(repeat.trial)].append(repeat)
    return groups


def _failures(repeats: list[Repeat]) -> Iterator[str]:
    failed = {r.trial.cell: r.outcome.failure for r in repeats if r.outcome.failure}
    return (f"{method} on {dataset} now fails: {why}" for (dataset, method), why in failed.items())


def _fall(cell: tuple[str, str], shift: float, results: list[Result]) -> str:
    """What this shift of a cell's mean would do to its verdict, if it lowers it."""
    found = (result.summaries().get(cell) for result in results if result.judged)
    if (own := next(filter(None, found), None)) and (paper := published(*cell)):
        before, after = paper.verdict(own.mean), paper.verdict(own.mean + shift)
        if VERDICTS.index(after) < VERDICTS.index(before):
            return f"the refits turn '{before}' into '{after}'"
    return ""


def _describe(shifts: np.ndarray, allowed: float, kind: str) -> str:
    moved = f"the error of {len(shifts)} {kind} moved by {shifts.mean():+.2f} points"
    return f"{moved} ({allowed:.2f} is allowed)"
