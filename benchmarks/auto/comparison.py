"""The 24 real tables: log loss against CatBoost and the LightGBM bag, and time against the bag."""

import sys
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from benchmarks.auto.catboost_losses import catboost_losses
from benchmarks.measure import Measurement, timed
from benchmarks.peers import LightGBMBag, loaded_auto, mean_log_loss
from benchmarks.real_tables import TABLES, splits
from sumsep_cli.report.render.table import Table
from sumsep_cli.report.render.text import significant

METHODS = "auto", "CatBoost", "LightGBM bag"
RANK_TARGET = 1.4
CLOSE_SHARE, CLOSE_GAP = 0.05, 0.01  # a loss within either of the better peer's counts as close


class Score(NamedTuple):
    table: str
    size: list[int]  # training rows, columns, classes
    losses: list[float]  # of METHODS, averaged over the folds
    fitting: list[float]  # CPU seconds of auto and of the bag, summed over the folds
    predicting: list[float]

    @property
    def excess(self) -> float:
        """Over the better peer's loss, as a share of it."""
        return self.losses[0] / min(self.losses[1:]) - 1

    @property
    def close(self) -> bool:
        return self.excess <= CLOSE_SHARE or self.losses[0] - min(self.losses[1:]) <= CLOSE_GAP


def measure() -> list[Score]:
    catboost = catboost_losses()
    with threadpool_limits(1):
        return [score(name, float(np.mean(catboost[name]["losses"]))) for name in TABLES]


def score(name: str, catboost: float) -> Score:
    """The two methods take turns, fold by fold."""
    print(f"  {name}", file=sys.stderr, flush=True)
    found = []
    for (X, y), (X_test, y_test) in splits(name):
        for model in (loaded_auto(), LightGBMBag()):
            fitting = timed(model.fit, X, y)[1]
            probabilities, predicting = timed(model.predict_proba, X_test)
            found.append((mean_log_loss(y_test, probabilities), fitting, predicting))
    losses, fitting, predicting = np.reshape(found, (-1, 2, 3)).T
    ours, bag = losses.mean(axis=1).tolist()
    times = (part.sum(axis=1).tolist() for part in (fitting, predicting))
    return Score(name, [*X.shape, int(y.max()) + 1], [ours, catboost, bag], *times)


def summary(scores: list[Score]) -> Table:
    ranks = rankdata([s.losses for s in scores], axis=1)
    header = ["Method", "Mean rank", "Best on", "Worst on"]
    table = Table("ranks", f"Rank by log loss on {len(scores)} real tables", header)
    for method, own in zip(METHODS, ranks.T, strict=True):
        table.add(method, f"{own.mean():.2f}", str((own == 1).sum()), str((own == 3).sum()))
    best, worst = (pick(scores, key=lambda s: s.excess) for pick in (min, max))
    far = ", ".join(s.table for s in scores if not s.close) or "none"
    table.notes += [
        f"These tables were used in auto's design, with other seeds. Its target is {RANK_TARGET}.",
        f"Against the better peer's loss, auto's is {best.excess:+.1%} at best ({best.table}) and "
        f"{worst.excess:+.1%} at worst ({worst.table}).",
        f"Tables where it is above that peer's by more than {CLOSE_SHARE:.0%} and more than "
        f"{CLOSE_GAP}: {far}.",
    ]
    return table


def by_table(scores: list[Score]) -> Table:
    header = ["Table", "Rows", "Columns", "Classes", *METHODS, "Against the better peer"]
    header += ["Fit: auto", "bag", "Predict: auto", "bag"]
    table = Table("tables", "Log loss, and CPU seconds on one thread", header)
    for s in scores:
        table.add(
            s.table,
            *(f"{count:,}" for count in s.size),
            *(f"{loss:.4f}" for loss in s.losses),
            f"{s.excess:+.1%}",
            *map(significant, s.fitting + s.predicting),
        )
    table.notes.append(
        "Rows are training rows. Times are summed over a table's one or three folds."
    )
    return table


def times(scores: list[Score]) -> list[Measurement]:
    lines = []
    for work, target in (("fitting", 2), ("predicting", 1)):
        ours, bag = np.array([getattr(s, work) for s in scores]).T
        note = f"slower on {(ours > bag).sum()} of them, by up to {(ours / bag).max():.2f} times"
        note = note if (ours > bag).any() else "faster on every table"
        name = f"Total {work} time on the {len(scores)} tables"
        lines.append(Measurement(name, ours.sum(), bag.sum(), "s", METHODS[2], target, note))
    return lines
