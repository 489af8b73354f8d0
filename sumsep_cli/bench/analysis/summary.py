"""From per-run figures to the mean, sd, median, IQR and rank that tables show."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sumsep_cli.tasks.metrics import METRICS


@dataclass(frozen=True)
class Summary:
    """One method on one data set. One failed run makes every statistic NaN: a mean of the
    others would flatter a method that breaks on the hard splits."""

    dataset: str
    method: str
    splits: np.ndarray  # ascending
    values: np.ndarray  # one per split
    failed: int
    unconverged: int
    seconds: float  # mean per run, selection included
    mean: float
    sd: float
    median: float
    iqr: float
    groups: int

    @property
    def runs(self) -> int:
        return len(self.values)

    @property
    def spread_of(self) -> str:
        """What the sd and the IQR are taken over."""
        return "repeats" if 1 < self.groups < self.runs else "runs"


Summaries = dict[tuple[str, str], Summary]


def summarise(runs: pd.DataFrame, metric: str = "error") -> Summaries:
    """A summary for each (data set, method), in the order in which they first appear.

    The sd is that of the group means and the IQR that of the group medians, a group being one
    repeat of cross-validation. With a single group both are taken over its runs.
    """
    split, group = runs["split"].to_numpy(), runs["group"].to_numpy()
    failed = (runs["failure"] != "").to_numpy()
    values = np.where(failed, np.nan, runs[metric].to_numpy(float))
    unconverged = runs["converged"].eq(False).to_numpy(bool) & ~failed
    seconds = runs["seconds"].to_numpy(float)
    cells = runs.groupby(["dataset", "method"], sort=False).indices
    summaries = {}
    for (dataset, method), rows in sorted(cells.items(), key=lambda cell: cell[1][0]):
        rows = rows[np.argsort(split[rows])]
        groups, sizes = np.unique(group[rows], return_counts=True)
        means = medians = values[rows]
        if 1 < len(groups) < len(rows):
            means, medians = _centres(values[rows], group[rows], sizes)
        several, mean = len(means) > 1, float(values[rows].mean())
        summaries[dataset, method] = Summary(
            dataset=dataset,
            method=method,
            splits=split[rows],
            values=values[rows],
            failed=int(failed[rows].sum()),
            unconverged=int(unconverged[rows].sum()),
            seconds=float(seconds[rows].mean()),
            mean=round(mean, 9)
            if METRICS[metric].decimals
            else mean,  # so that the order of a sum breaks no tie
            sd=float(means.std(ddof=1)) if several else np.nan,
            median=float(np.median(values[rows])),
            iqr=float(np.ptp(np.percentile(medians, [25, 75]))) if several else np.nan,
            groups=len(groups),
        )
    return summaries


def _centres(
    values: np.ndarray, group: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's mean and median. A report may have 100,000 groups, so there is no loop."""
    ordered = values[np.lexsort((values, group))]
    starts = np.cumsum(sizes) - sizes
    means = np.add.reduceat(ordered, starts) / sizes
    medians = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    return means, np.where(np.isnan(means), np.nan, medians)


def rivals(summaries: Summaries, own: Summary, baselines: Collection[str]) -> list[Summary]:
    """The other baselines that have a figure on the same runs of the same set."""
    found = (summaries.get((own.dataset, name)) for name in baselines if name != own.method)
    return [one for one in found if one and one.runs == own.runs and not np.isnan(one.mean)]


def rank(own: float, others: Iterable[float], metric: str = "error") -> int | None:
    """1 plus the number of others with a better figure; None with nothing to compare."""
    losses = METRICS[metric].as_loss(np.fromiter(others, float))
    if np.isnan(own) or not len(losses):
        return None
    return 1 + int((losses < METRICS[metric].as_loss(own)).sum())


def chosen_counts(params: Iterable[str]) -> dict[str, dict[str, int]]:
    """How often each value of each parameter was selected, the commonest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in Counter(params).items():
        for name, value in json.loads(text or "{}").items():
            counts[name][value if isinstance(value, str) else json.dumps(value)] += count
    return {name: dict(values.most_common()) for name, values in counts.items()}
