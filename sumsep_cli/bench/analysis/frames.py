"""Stored runs as a data frame with one row per run, which is what every report reads."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.outcome import DETAILS, Outcome
from sumsep_cli.bench.running.store import Series, Store
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.method import Method
from sumsep_cli.tasks.metrics import ranking_metrics

_OF_SERIES = ("protocol", "test_to_train", "task", "source", "dataset", "method")
NOT_IMPORTED = Outcome(failure="nothing was imported for this split under these protocol flags")


def series_of(splits: Splits, method: Method) -> Series:
    runs = [(job.index, splits.group(job.index), job.key) for job in jobs_for(splits, method)]
    names = (splits.dataset.name, method.name, splits.protocol)
    versions = (splits.dataset.digest, method.identity)
    size = method.point.train_size if method.point else None
    settings: Any = (method.task, splits.dataset.source, size, method.tunes_itself)
    return Series(*names, *versions, method.imported, splits.test_to_train, runs, *settings)


def runs_frame(pairs: Iterable[tuple[Splits, Method]], store: Store) -> pd.DataFrame:
    """The runs of these pairs, in order. Those not yet made are left out."""
    return _frame([series_of(*pair) for pair in pairs], store)


def stored_frame(store: Store) -> pd.DataFrame:
    """The latest runs that `run` and `import` stored under each name."""
    return _frame(store.series(), store)


def _frame(every: list[Series], store: Store) -> pd.DataFrame:
    figures = store.figures([key for series in every for *_, key in series.runs])
    rows = [
        {name: getattr(series, name) for name in _OF_SERIES}
        | {"split": split, "group": group}
        | figures.get(key, NOT_IMPORTED.figures)
        for series in every
        for split, group, key in series.runs
        if key in figures or series.imported
    ]
    frame = pd.DataFrame(
        rows, columns=[*_OF_SERIES, "split", "group", *ranking_metrics(), *DETAILS]
    )
    return frame.astype(dict.fromkeys([*ranking_metrics(), "seconds"], float) | {"converged": bool})
