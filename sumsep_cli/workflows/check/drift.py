"""Whether the errors of repeated runs have moved.

Another processor rounds differently, and a non-convex fit can then end somewhere else. That is as
likely to help as to harm, so what counts as a change is errors moving one way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

import numpy as np

from sumsep_cli.bench.analysis.published import VERDICTS, JudgedCell
from sumsep_cli.workflows.check.repeats import Repeat
from sumsep_cli.workflows.check.sample import Trial

# In points of error.
CELL_POINTS, CELL_ROWS = 1.0, 3
METHOD_POINTS, SELECTION_POINTS = 0.1, 0.25
METHOD_NATS = 0.002  # of log loss
FEWEST_FOR_A_TREND = 3

Key = TypeVar("Key")
Judged = Mapping[tuple[str, str], JudgedCell]


def failures(repeats: list[Repeat]) -> Iterator[str]:
    failed = {r.trial.cell: r.outcome.failure for r in repeats if r.outcome.failure}
    return (f"{method} on {dataset} now fails: {why}" for (dataset, method), why in failed.items())


def suspect_cells(repeats: list[Repeat], judged: Judged) -> list[set[tuple[str, str]]]:
    """The cells that deserve more repeats: those that moved far, then those that moved at all."""
    far = {*_far_cells(repeats, judged), *_far_cells(_refits(repeats), judged)}
    moved = (r for r in repeats if r.shift or r.chose_otherwise or abs(r.logloss_shift) > 1e-3)
    return [far, set(_by_cell(list(moved)))]


def moved_refits(repeats: list[Repeat], judged: Judged) -> Iterator[str]:
    refits = _refits(repeats)
    cells = _by_cell(refits)
    for cell, seen in _far_cells(refits, judged).items():
        if _one_way(_shifts(cells[cell])):
            yield f"{cell[1]} on {cell[0]}: {seen}"
    for method, group in by_method(refits).items():
        shifts = _shifts(group)
        allowed = max(METHOD_POINTS, _by_chance(shifts))
        if abs(shifts.mean()) > allowed:
            yield f"{method} over all sets: {_describe(shifts, allowed, 'refits')}"


def moved_selections(repeats: list[Repeat]) -> Iterator[str]:
    """A near tie can flip, and then moves that run about as much as another split would."""
    selections = [r for r in repeats if r.trial.selects and not r.outcome.failure]
    for (dataset, method), group in _by_cell(selections).items():
        shifts, allowed = _shifts(group), _allowed_with_flips(group)
        if len(group) >= FEWEST_FOR_A_TREND and abs(shifts.mean()) > allowed and _one_way(shifts):
            yield f"{method} on {dataset} with selection: {_describe(shifts, allowed, 'runs')}"
    groups = by_method(selections)
    for method, group in (
        groups | ({"all methods": selections} if len(groups) > 1 else {})
    ).items():
        shifts = _shifts(group)
        allowed = min(_allowed_with_flips(group), max(METHOD_POINTS, _by_chance(shifts)))
        if abs(shifts.mean()) > allowed:
            yield f"{method} with selection: {_describe(shifts, allowed, 'runs')}"


def moved_probabilities(repeats: list[Repeat]) -> Iterator[str]:
    """A changed loss or calibration can leave the errors alone, but hardly the log loss."""
    for method, group in by_method([r for r in repeats if np.isfinite(r.logloss_shift)]).items():
        shifts = np.array([repeat.logloss_shift for repeat in group])
        if abs(shifts.mean()) > (allowed := max(METHOD_NATS, _by_chance(shifts))):
            yield (
                f"{method} over all sets: the log loss of {len(shifts)} runs moved by "
                f"{shifts.mean():+.4f} ({allowed:.4f} is allowed)"
            )


def changed_choices(repeats: list[Repeat]) -> Iterator[str]:
    """A different model can be as good as the committed one, but seldom makes the same choices."""
    selections = (repeat for repeat in repeats if repeat.trial.selects)
    for ours, group in _grouped(selections, lambda trial: trial.job.method.family.native).items():
        flips = sum(repeat.chose_otherwise for repeat in group)
        if flips > max(FEWEST_FOR_A_TREND, len(group) / 2):
            whose = "sumsep's own models" if ours else "the other methods"
            yield f"selection chose other parameters in {flips} of {len(group)} runs of {whose}"


def by_method(repeats: list[Repeat]) -> dict[str, list[Repeat]]:
    return _grouped(repeats, lambda trial: trial.job.method.name)


def _by_cell(repeats: list[Repeat]) -> dict[tuple[str, str], list[Repeat]]:
    return _grouped(repeats, lambda trial: trial.cell)


def _grouped(repeats: Iterable[Repeat], key: Callable[[Trial], Key]) -> dict[Key, list[Repeat]]:
    groups = defaultdict(list)
    for repeat in repeats:
        if not repeat.outcome.failure:
            groups[key(repeat.trial)].append(repeat)
    return groups


def _refits(repeats: list[Repeat]) -> list[Repeat]:
    return [repeat for repeat in repeats if not repeat.chose_otherwise]


def _far_cells(repeats: list[Repeat], judged: Judged) -> dict[tuple[str, str], str]:
    """The cells whose mean shift is beyond the tolerance for refits, each with what was seen."""
    far = {}
    for cell, group in _by_cell(repeats).items():
        trial, shifts = group[0].trial, _shifts(group)
        per_run = max(CELL_POINTS, CELL_ROWS * 100 / trial.test_rows, trial.spread)
        allowed = per_run / np.sqrt(len(group))
        if abs(shifts.mean()) > allowed + 1e-6:
            far[cell] = _describe(shifts, allowed, "refits")
        if len(group) >= FEWEST_FOR_A_TREND and (fall := _fall(judged.get(cell), shifts.mean())):
            far[cell] = ", and ".join(filter(None, [far.get(cell), fall]))
    return far


def _shifts(repeats: list[Repeat]) -> np.ndarray:
    return np.array([repeat.shift for repeat in repeats])


def _by_chance(shifts: np.ndarray) -> float:
    """Three sd of the mean shift, if the signs were random."""
    return 3 * float(np.sqrt((shifts**2).sum())) / len(shifts)


def _one_way(shifts: np.ndarray) -> bool:
    return bool(abs(shifts.mean()) > _by_chance(shifts) or (shifts > 0).all() or (shifts < 0).all())


def _allowed_with_flips(repeats: list[Repeat]) -> float:
    spreads = np.array([max(r.trial.spread, 100 / r.trial.test_rows) for r in repeats])
    return SELECTION_POINTS + 2 * float(np.sqrt((spreads**2).sum())) / len(repeats)


def _fall(cell: JudgedCell | None, shift: float) -> str:
    """What this shift of a cell's mean would do to its verdict, if it lowers it."""
    if cell is None:
        return ""
    after = cell.paper.verdict(cell.own.mean + shift)
    lowered = VERDICTS.index(after) < VERDICTS.index(cell.verdict)
    return f"the refits turn '{cell.verdict}' into '{after}'" if lowered else ""


def _describe(shifts: np.ndarray, allowed: float, kind: str) -> str:
    moved = f"the error of {len(shifts)} {kind} moved by {shifts.mean():+.2f} points"
    return f"{moved} ({allowed:.2f} is allowed)"
