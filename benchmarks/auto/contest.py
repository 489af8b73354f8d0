"""Methods that take turns on a real table, and the tables that show how they did."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from benchmarks.measure import Measurement
from benchmarks.real_tables import splits
from sumsep_cli.evaluation.fit_and_score import Part, Scored, fit_and_score
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import significant
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS

OURS, BAG = "auto", "LightGBM bag"


class Score(NamedTuple):
    table: str
    size: list[int]  # training rows, columns, and classes or 0
    losses: dict[str, float]  # by method, averaged over the folds
    fitting: dict[str, float]  # CPU seconds, summed over the folds
    predicting: dict[str, float]
    notes: dict[str, Any]

    @property
    def excess(self) -> float:
        """Our loss over the best peer's, as a share of that."""
        peers = (loss for method, loss in self.losses.items() if method != OURS)
        return self.losses[OURS] / min(peers) - 1

    def untimed(self) -> "Score":
        return self._replace(fitting={}, predicting={})

    @property
    def speed(self) -> float:
        """The timed peer's time to fit over ours."""
        (peer,) = self.fitting.keys() - {OURS}
        return self.fitting[peer] / self.fitting[OURS]


def scored(make: Callable[[], Any], train: Part, test: Part) -> Scored:
    """Through the loop that `sumsep run` uses."""
    family = Family(make, takes_tables="yes", native=True)
    return fit_and_score(Method("", "", family, {}, {}, task=train.task.name), train, test, seed=0)


def loss_of(test: Part, run: Scored, loss: NumberLoss | None = None) -> float:
    """By default the log loss or the RMSE."""
    if loss:
        return METRICS["loss"](replace(test.task, loss=loss), run.fit.predictions)
    return run.measures["logloss" if test.task.classes else "rmse"]


def contest(
    name: str,
    methods: Mapping[str, Any],
    loss: NumberLoss | None = None,
    observe: Callable[[Any, Any, np.ndarray], dict[str, float]] | None = None,
    most_folds: int | None = None,
) -> Score:
    """Each method in turn, fold by fold. `observe` takes notes of ours on the test rows."""
    print(f"  {name}", file=sys.stderr, flush=True)
    found, notes = [], []
    for train, test in islice(splits(name), most_folds):
        for method, model in methods.items():
            run = scored(partial(clone, model), train, test)
            predicting = run.fit.predicting_seconds
            found.append((loss_of(test, run, loss), run.seconds - predicting, predicting))
            if method == OURS:
                notes.append(observe(run.fit.estimator, test.X, test.task.y) if observe else {})
    losses, fitting, predicting = np.reshape(found, (-1, len(methods), 3)).T
    parts = losses.mean(axis=1), fitting.sum(axis=1), predicting.sum(axis=1)
    return Score(
        name,
        [*train.X.shape, len(train.task.classes)],
        *(dict(zip(methods, part.tolist(), strict=True)) for part in parts),
        {key: float(np.mean([note[key] for note in notes])) for key in notes[0]},
    )


def by_table(key: str, title: str, scores: Sequence[Score], **notes: str) -> Table:
    """A row for each table. `notes` gives the format of each note that gets a column."""
    methods, timed_methods = list(scores[0].losses), list(scores[0].fitting)
    header = ["Table", "Rows", "Columns", *["Classes"] * any(s.size[2] for s in scores), *methods]
    header += ["Against the best peer", *(f"Seconds: {method}" for method in timed_methods)]
    table = Table(key, title, [*header, *(note.replace("_", " ").capitalize() for note in notes)])
    for s in scores:
        table.add(
            s.table,
            *(f"{count:,}" if count else "" for count in s.size[: 2 + ("Classes" in header)]),
            *(f"{loss:,.0f}" if loss >= 1000 else f"{loss:#.4g}" for loss in s.losses.values()),
            f"{s.excess:+.1%}",
            *map(significant, s.fitting.values()),
            *(format(s.notes[note], style) for note, style in notes.items()),
        )
    table.notes.append(_accuracy(scores))
    if timed_methods:
        table.notes.append(_speed(scores))
    return table


def _accuracy(scores: Sequence[Score]) -> str:
    best, worst = (pick(scores, key=lambda s: s.excess) for pick in (min, max))
    ranks = rankdata([list(s.losses.values()) for s in scores], axis=1).mean(axis=0)
    ranked = ", ".join(f"{m} {rank:.2f}" for m, rank in zip(scores[0].losses, ranks, strict=True))
    return (
        f"auto has the least loss on {sum(s.excess < 0 for s in scores)} of {len(scores)}. "
        f"Against the best peer's, its loss is {np.median([s.excess for s in scores]):+.1%} on the "
        f"median table, {best.excess:+.1%} at best ({best.table}) and {worst.excess:+.1%} at worst "
        f"({worst.table}). Mean ranks: {ranked}."
    )


def _speed(scores: Sequence[Score]) -> str:
    slowest, speeds = min(scores, key=lambda s: s.speed), [s.speed for s in scores]
    return (
        f"It fits {np.median(speeds):.1f} times as fast as the timed peer on the median table, "
        f"{max(speeds):.1f} at best and {slowest.speed:.2f} at worst ({slowest.table})."
    )


def speed_line(work: str, score: Score, target: float) -> Measurement:
    (peer,) = score.fitting.keys() - {OURS}
    return Measurement(
        work, score.fitting[OURS], score.fitting[peer], "s", peer, target, score.table
    )


def median_speed(work: str, scores: Sequence[Score], target: float) -> Measurement:
    """Of an even number of tables, the slower of the middle two."""
    ordered = sorted(scores, key=lambda s: s.speed)
    return speed_line(f"Fitting the median of {work}", ordered[(len(scores) - 1) // 2], target)


def total_time(work: str, scores: Sequence[Score], step: str, target: float) -> Measurement:
    (peer,) = scores[0].fitting.keys() - {OURS}
    ours, theirs = np.array([[getattr(s, step)[m] for m in (OURS, peer)] for s in scores]).T
    note = f"slower on {(ours > theirs).sum()} of them, by up to {(ours / theirs).max():.2f} times"
    note = note if (ours > theirs).any() else "faster on every table"
    return Measurement(
        f"Total {step} time on {work}", ours.sum(), theirs.sum(), "s", peer, target, note
    )
