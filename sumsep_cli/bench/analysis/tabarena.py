"""TabArena's published field, and the ranks of our runs in it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import stats

from sumsep_cli.datasets.catalogue.entries import TABARENA, tabarena_entries
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.files import shipped_folder

PROTOCOL = Protocol("official", missing="keep")


@cache
def published(figure: str = "errors") -> pd.DataFrame:
    """[table, entry]: the "errors" or the "seconds"."""
    path = shipped_folder("data") / TABARENA / f"{figure}.csv"
    return pd.read_csv(path, comment="#", index_col=0).add_prefix(TABARENA).T


def check_comparable(pairs: Iterable[tuple[Splits, Method]]) -> None:
    """Only runs on the very rows of the published ones can be ranked among them."""
    for splits, method in pairs:
        protocol = replace(splits.protocol, seed=0, raw=False, splits=None)
        if not splits.is_tabarenas or protocol != PROTOCOL:
            raise InputError(
                f"TabArena's results are for its own tables under the protocol '{PROTOCOL}', with "
                f"any seed, and not for {splits.dataset.label} under '{splits.protocol}'."
            )
        if method.point and method.point.train_size:
            raise InputError("TabArena's results are for all training rows. Give no training size.")


def standings(runs: pd.DataFrame) -> pd.DataFrame:
    """For each run, TabArena's `error` and its `rank` among the published. A failure is last."""
    metrics = [tabarena_entries()[name].metric for name in runs["dataset"]]
    errors = np.array([runs[metric].iloc[row] for row, metric in enumerate(metrics)])
    errors = np.where(np.equal(metrics, "auc"), 1 - errors, errors)
    field, ours = published().loc[runs["dataset"]].to_numpy(), np.nan_to_num(errors, nan=np.inf)
    ranks = 1 + (field < ours[:, None]).sum(axis=1) + (field == ours[:, None]).sum(axis=1) / 2
    return runs[["dataset", "method", "seconds"]].assign(metric=metrics, error=errors, rank=ranks)


def mean_and_interval(ranks: pd.Series) -> tuple[float, float, float]:
    """The 95% t-interval is over the tables, taken as a sample of such tables."""
    mean = float(ranks.mean())
    margin = stats.t.isf(0.025, len(ranks) - 1) * ranks.sem() if len(ranks) > 1 else np.nan
    return mean, max(mean - margin, 1), min(mean + margin, published().shape[1] + 1)
