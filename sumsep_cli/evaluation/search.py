"""Grids, the random candidates that are drawn from them, and how one is chosen."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, Literal, Self

import numpy as np

from sumsep_cli.errors import InputError
from sumsep_cli.tasks.calibration import Sigmoid
from sumsep_cli.tasks.metrics import METRICS
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.seeds import random_stream
from sumsep_cli.tasks.task import Task

Inner = Literal["holdout", "cv"]
MAX_CANDIDATES = 10_000
USUAL_CANDIDATES = 20  # from a grid with a range, if no number is given
_SLOPES = (1, 2, 4, 8, 16)  # the rescalings of margins among which `_rough_loss` takes the best
_NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"({_NUMBER}) *\.\. *({_NUMBER})(?::(.*))?")


@dataclass(frozen=True)
class Range:
    """Values to draw evenly, or evenly in their logarithm. Two whole ends give whole numbers."""

    low: float
    high: float
    log: bool = False

    @classmethod
    def read(cls, text: str) -> Self | None:
        """From LOW..HIGH[:log]. None if the text has another form."""
        if not (match := _RANGE.fullmatch(text.strip())):
            return None
        low, high = (
            int(end) if end.lstrip("+-").isdecimal() else float(end) for end in match.group(1, 2)
        )
        if match[3] not in (None, "log"):
            raise InputError(f"The range {text} may end only in :log.")
        if not -1e15 < low < high < 1e15:
            raise InputError(f"The range {text} needs a low end and then a higher one, below 1e15.")
        if match[3] and low <= 0:
            raise InputError(f"The range {text} must lie above 0, as it is logarithmic.")
        return cls(low, high, bool(match[3]))

    def __str__(self) -> str:
        return f"{self.low}..{self.high}" + ":log" * self.log

    def draw(self, share: float) -> float:
        """The value at this share of the way, from 0 to 1."""
        is_whole = isinstance(self.low, int) and isinstance(self.high, int)
        low, high = self.low, self.high + is_whole
        value = low * (high / low) ** share if self.log else low + share * (high - low)
        return min(max(math.floor(value) if is_whole else float(f"{value:.4g}"), low), self.high)


Params = dict[str, Any]
Grid = dict[str, Any]  # a list or a `Range` for each parameter


@dataclass(frozen=True)
class Tuning:
    """The defaults are the papers'."""

    inner: Inner = "holdout"  # one 2:1 split of the training part, or four folds of it
    select_by: str = "error"  # a metric; for a number, "error" is the method's own loss
    candidates: int | None = None  # the most that are drawn from a grid

    @property
    def changed(self) -> dict[str, Any]:
        """The settings that are not at their defaults. Only these enter names and keys."""
        defaults = asdict(Tuning())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    @property
    def words(self) -> list[str]:
        """What it adds to a method's name."""
        return [f"random{v}" if name == "candidates" else v for name, v in self.changed.items()]


PAPERS_TUNING = Tuning()


def usual_tuning(tunings: Iterable[Tuning]) -> Tuning | None:
    """That of more than half."""
    counts = Counter(tunings)
    return next((one for one, count in counts.items() if 2 * count > counts.total()), None)


def grid_size(grid: Grid) -> float:
    return math.prod(math.inf if isinstance(v, Range) else len(v) for v in grid.values())


def ends(values: Sequence[Any] | Range) -> Sequence[Any]:
    """Enough of a parameter's values to check them all."""
    return [values.draw(0), values.draw(1)] if isinstance(values, Range) else values


def plain_grid(grid: Grid) -> dict[str, Any]:
    """As JSON can hold it."""
    return {name: str(v) if isinstance(v, Range) else v for name, v in grid.items()}


def candidates_of(grid: Grid, most: int | None = None, seed: int = 0) -> list[Params]:
    """The whole grid or, if it is larger, `most` different candidates of it at random."""
    if most is None and grid_size(grid) == math.inf:
        most = USUAL_CANDIDATES
    if most is None or grid_size(grid) <= most:
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    # A stream for each parameter, so that methods which share a range try the same values.
    streams = {name: random_stream("candidates", seed, name) for name in grid}
    drawn: dict[tuple, None] = {}
    for _ in range(50 * most):  # a range of whole numbers may hold too few
        shares = {name: stream.random_sample() for name, stream in streams.items()}
        places = (
            v.draw(shares[n]) if isinstance(v, Range) else int(shares[n] * len(v))
            for n, v in grid.items()
        )
        drawn[tuple(places)] = None
        if len(drawn) == most:
            break
    return [
        {
            n: p if isinstance(grid[n], Range) else grid[n][p]
            for n, p in zip(grid, places, strict=True)
        }
        for places in sorted(drawn)
    ]


def edges(chosen: Params, grid: Grid) -> tuple[str, ...]:
    """The parameters chosen at an end of their list, where that has three numbers or more."""
    return tuple(
        f"{name}:{side}"
        for name, values in grid.items()
        if not isinstance(values, Range) and len(values) > 2
        if all(isinstance(value, int | float) for value in values)
        for side, end in (("low", min(values)), ("high", max(values)))
        if chosen[name] == end
    )


def badness(task: Task, held_out: Predictions, select_by: str) -> tuple[float, ...]:
    """What selection minimises, and then what breaks a tie."""
    if not task.classes:
        metric = METRICS["loss" if select_by == "error" else select_by]
        return (float(metric.as_loss(metric(task, held_out))),)
    if select_by == "logloss":
        return _calibrated_loss(task, held_out), METRICS["error"](task, held_out)
    metric = METRICS[select_by]
    return float(np.nan_to_num(metric.as_loss(metric(task, held_out)))), _rough_loss(task, held_out)


def _calibrated_loss(task: Task, held_out: Predictions) -> float:
    """The log loss. Margins of each half of the rows get the other half's Platt scaling."""
    if (margins := held_out.margins) is None or len(task) < 2:
        return _rough_loss(task, held_out)
    by_class = np.argsort(task.y, kind="stable")
    halves = by_class[::2], by_class[1::2]
    probabilities = np.empty_like(margins)
    for scored, fitted in (halves, halves[::-1]):
        half = task.take(fitted)
        probabilities[scored] = Sigmoid.fit(margins[fitted], half.y, half.weights)(margins[scored])
    return METRICS["logloss"](task, Predictions(held_out.values, probabilities))


def _rough_loss(task: Task, held_out: Predictions) -> float:
    """The log loss; of margins, after their best rescaling; 0 without either.

    The hinge loss would favour weak regularisation, whose margins are merely larger.
    """
    if (margins := held_out.margins) is None:
        return float(np.nan_to_num(METRICS["logloss"](task, held_out)))
    is_true = task.y[:, None] == np.arange(margins.shape[1])
    leads = margins[is_true] - np.where(is_true, -np.inf, margins).max(axis=1)
    leads /= np.abs(leads).mean() or 1.0
    return float(np.average(np.logaddexp(0, -np.outer(_SLOPES, leads)), 1, task.weights).min())
