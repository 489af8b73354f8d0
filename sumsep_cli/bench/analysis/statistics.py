"""Tests of whether methods differ: on one data set, and across several.

Across sets, `losses` is a frame with a row per set and a column per method, lower being better.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05


@dataclass(frozen=True)
class PairedTest:
    runs: int
    difference: float  # first minus second
    margin: float  # half the width of its 95% confidence interval
    p: float
    kind: str  # "paired", "corrected" or "bounded"

    @property
    def low(self) -> float:
        return self.difference - self.margin

    @property
    def high(self) -> float:
        return self.difference + self.margin


@dataclass(frozen=True)
class Duel:
    """Two methods across sets; wins and losses are the first's."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    p: float
    holm: float


def paired_test(
    first: np.ndarray, second: np.ndarray, test_to_train: float = 0.0, rows: float | None = None
) -> PairedTest:
    """The two-sided t-test on the same runs of two methods.

    Runs that resample one table share rows, and the plain test then finds differences that are
    not there. Nadeau and Bengio (2003) add the ratio of test to training rows to the variance
    factor 1/n. A ratio of 0 gives the plain paired test, for independent draws.

    With more test than training rows that correction is far too large. If the values are errors in
    percent, give the table's number of `rows`, and it is capped by `_table_variance`.
    """
    differences = first - second
    count, mean = len(differences), float(differences.mean())
    size = rows if test_to_train > 1 else None
    kind = "bounded" if size else "corrected" if test_to_train else "paired"
    if count < 2 or np.isnan(mean):
        return PairedTest(count, mean, np.nan, np.nan, kind)
    variance = float(differences.var(ddof=1))
    shared = test_to_train * variance
    if size:
        shared = min(shared, _table_variance(first, second, test_to_train, size))
    error = float(np.sqrt(variance / count + shared))
    if error == 0:
        return PairedTest(count, mean, 0.0, float(mean == 0), kind)
    margin = float(stats.t.isf(ALPHA / 2, count - 1)) * error
    p = 2 * float(stats.t.sf(abs(mean) / error, count - 1))
    return PairedTest(count, mean, margin, p, kind)


def _table_variance(
    first: np.ndarray, second: np.ndarray, test_to_train: float, rows: float
) -> float:
    """How much the mean difference over all splits varies from one table to another, at most.

    As test rows, the table's rows vary most if the methods never err on the same one. As training
    rows they add at most the variance between splits, times training rows over test rows.
    """
    differences = first - second
    disagreement = min(float(first.mean() + second.mean()), 100)
    of_one_row = 100 * disagreement - float(differences.mean()) ** 2
    return of_one_row / rows + float(differences.var(ddof=1)) / test_to_train


def resampled_medians(
    values: np.ndarray, groups: int, draws: int, random: np.random.RandomState
) -> np.ndarray:
    """Bootstrap medians, a row per draw, of `values` with a row per method and a column per run.

    Whole groups of consecutive runs are drawn, the same ones for every method.
    """
    methods, runs = values.shape
    groups = runs if runs % groups else groups
    drawn = values.reshape(methods, groups, -1)[:, random.randint(groups, size=(draws, groups))]
    return np.median(drawn.reshape(methods, draws, runs), axis=2).T


def mean_ranks(losses: pd.DataFrame) -> pd.Series:
    """Each method's rank averaged over the sets, best first. Ties share their ranks."""
    return losses.rank(axis="columns").mean().sort_values(kind="stable")


def friedman(losses: pd.DataFrame) -> tuple[float, float]:
    """The chi-squared statistic, corrected for ties, and its p-value; for two methods or more."""
    methods = losses.shape[1]
    centred = losses.rank(axis="columns").to_numpy() - (methods + 1) / 2
    if not centred.any():
        return 0.0, 1.0
    statistic = float((methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum())
    return statistic, float(stats.chi2.sf(statistic, methods - 1))


def critical_difference(methods: int, sets: int) -> float:
    """Nemenyi's: the gap between two mean ranks that is significant at ALPHA."""
    quantile = stats.studentized_range.isf(ALPHA, methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(methods * (methods + 1) / (6 * sets)))


def cliques(ranks: np.ndarray, gap: float) -> list[tuple[int, int]]:
    """The first and last index of each longest stretch of sorted ranks that lies within `gap`."""
    found: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = int(np.searchsorted(ranks, rank + gap)) - 1
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found


def wilcoxon(differences: np.ndarray) -> float:
    """The exact two-sided p-value of the signed-rank test; zeros are ranked, then left out.

    SciPy's is exact only without ties, and error rates tie often.
    """
    doubled_ranks = np.rint(2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.zeros(doubled_ranks.sum() + 1)  # of each sum of positive ranks, under random signs
    chances[0] = 1
    for rank in doubled_ranks[differences != 0]:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))


def holm(p_values: np.ndarray) -> np.ndarray:
    """P-values adjusted by Holm's step-down method, in their given order."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def duels(losses: pd.DataFrame) -> list[Duel]:
    """Every pair of methods, the one with the better mean rank first."""
    pairs = list(combinations(mean_ranks(losses).index, 2))
    gaps = [np.round(losses[a].to_numpy() - losses[b].to_numpy(), 9) for a, b in pairs]
    p_values = np.array([wilcoxon(gap) for gap in gaps])
    return [
        Duel(a, b, int((gap < 0).sum()), int((gap == 0).sum()), int((gap > 0).sum()), p, adjusted)
        for (a, b), gap, p, adjusted in zip(pairs, gaps, p_values, holm(p_values), strict=True)
    ]
