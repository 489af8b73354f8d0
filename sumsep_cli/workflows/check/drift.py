"""Whether repeated runs have moved: in a group of them, is the mean shift beyond what is allowed?

Another processor rounds differently, so that a non-convex fit can end elsewhere and a near tie in
selection can flip. That is as likely to help as to harm, so the limits allow for random signs.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from sumsep_cli.bench.analysis.published import VERDICTS, JudgedCell
from sumsep_cli.workflows.check.repeats import Repeat

METHOD_POINTS, SELECTION_POINTS = 0.1, 0.25  # of error
METHOD_NATS = 0.002  # of log loss
FEWEST_FOR_A_TREND = 3

_REFITS = "the error of {n} refits moved by {mean:+.2f} points ({allowed:.2f} is allowed)"
_RUNS = _REFITS.replace("refits", "runs")
_LOGLOSS = "the log loss of {n} runs moved by {mean:+.4f} ({allowed:.4f} is allowed)"
_CHOICES = "selection chose other parameters in {total:.0f} of {n} runs"

Key = TypeVar("Key", bound=Hashable)
Judged = Mapping[tuple[str, str], JudgedCell]


class Limit(NamedTuple):
    subject: str
    text: str
    shifts: np.ndarray
    allowed: float  # for their mean


def problems(repeats: list[Repeat], judged: Judged) -> Iterator[str]:
    for (dataset, method), why in {r.trial.cell: r.failure for r in repeats if r.failure}.items():
        yield f"{method} on {dataset} now fails: {why}"
    for subject, text, shifts, allowed in _limits([r for r in repeats if not r.failure], judged):
        if abs(mean := shifts.mean()) > allowed:
            seen = text.format(n=len(shifts), mean=mean, total=shifts.sum(), allowed=allowed)
            yield f"{subject}: {seen}"


def _limits(repeats: list[Repeat], judged: Judged) -> Iterator[Limit]:
    for (dataset, method), group in _grouped(repeats, lambda r: r.trial.cell).items():
        shifts, name = np.array([r.refit_shift for r in group]), f"{method} on {dataset}"
        allowed = group[0].trial.tolerance / np.sqrt(len(group))
        yield Limit(name, _REFITS, shifts, _in_a_cell(shifts, allowed + 1e-6))
        if len(group) < FEWEST_FOR_A_TREND:
            continue
        if fall := _fall(judged.get((dataset, method)), shifts.mean()):
            yield Limit(name, fall, shifts, _in_a_cell(shifts, 0))
        if group[0].trial.selects:
            shifts = np.array([r.shift for r in group])
            allowed = _in_a_cell(shifts, _by_flips(group))
            yield Limit(f"{name} with selection", _RUNS, shifts, allowed)

    for method, group in by_method(repeats).items():
        shifts, name = np.array([r.refit_shift for r in group]), f"{method} over all sets"
        yield Limit(name, _REFITS, shifts, max(METHOD_POINTS, _by_chance(shifts)))
        # A changed loss or calibration can leave the errors alone, but hardly the log loss.
        shifts = np.array([r.logloss_shift for r in group])
        if len(shifts := shifts[np.isfinite(shifts)]):
            yield Limit(name, _LOGLOSS, shifts, max(METHOD_NATS, _by_chance(shifts)))

    selections = [r for r in repeats if r.trial.selects]
    groups = by_method(selections)
    if len(groups) > 1:
        groups["all methods"] = selections
    for method, group in groups.items():
        shifts = np.array([r.shift for r in group])
        allowed = min(_by_flips(group), max(METHOD_POINTS, _by_chance(shifts)))
        yield Limit(f"{method} with selection", _RUNS, shifts, allowed)

    # A different model can be as good as the committed one, but seldom makes the same choices.
    for ours, group in _grouped(selections, lambda r: r.trial.job.method.family.native).items():
        flips = np.array([r.refit is not None for r in group])
        whose = "sumsep's own models" if ours else "the other methods"
        yield Limit(whose, _CHOICES, flips, max(FEWEST_FOR_A_TREND / len(group), 0.5))


def by_method(repeats: Iterable[Repeat]) -> dict[str, list[Repeat]]:
    return _grouped(repeats, lambda repeat: repeat.trial.job.method.name)


def _grouped(repeats: Iterable[Repeat], key: Callable[[Repeat], Key]) -> dict[Key, list[Repeat]]:
    groups = defaultdict(list)
    for repeat in repeats:
        groups[key(repeat)].append(repeat)
    return groups


def _by_chance(shifts: np.ndarray) -> float:
    """Three sd of the mean shift, if the signs were random."""
    return 3 * float(np.linalg.norm(shifts)) / len(shifts)


def _in_a_cell(shifts: np.ndarray, allowed: float) -> float:
    """Under ten shifts cannot exceed `_by_chance`, so it is waived if all have one sign."""
    return allowed if (shifts > 0).all() or (shifts < 0).all() else max(allowed, _by_chance(shifts))


def _by_flips(repeats: list[Repeat]) -> float:
    """A tie that flips moves its run about as much as another split would."""
    spreads = [max(r.trial.spread, 100 / r.trial.test_rows) for r in repeats]
    return SELECTION_POINTS + 2 * float(np.linalg.norm(spreads)) / len(repeats)


def _fall(cell: JudgedCell | None, shift: float) -> str:
    """What this shift of a cell's mean would do to its verdict, if it lowers it."""
    if cell is None:
        return ""
    after = cell.paper.within_margin(cell.own.mean + shift)
    lowered = VERDICTS.index(after) < VERDICTS.index(cell.guarded)
    return f"the refits turn '{cell.guarded}' into '{after}'" if lowered else ""
