"""Stored runs as a data frame with one row per run, which is what every report reads."""

from collections.abc import Iterable

import pandas as pd

from sumsep_cli.bench.methods.method import Method
from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.bench.running.outcome import COLUMNS, Outcome
from sumsep_cli.bench.running.store import Series, Store
from sumsep_cli.bench.splitting.protocols import Protocol
from sumsep_cli.bench.splitting.splits import Splits

DESIGN = ["protocol", "test_to_train"]
NOT_IMPORTED = Outcome(failure="nothing was imported for this split under these protocol flags")


def series_of(splits: Splits, method: Method) -> Series:
    runs = [(job.index, splits.group(job.index), job.key) for job in jobs_for(splits, method)]
    names = (splits.dataset.name, method.name, _describe(splits))
    versions = (splits.dataset.digest, method.identity)
    return Series(*names, *versions, method.imported, splits.test_to_train, runs)


def runs_frame(pairs: Iterable[tuple[Splits, Method]], store: Store) -> pd.DataFrame:
    """The runs of these pairs, in order. Those not yet made are left out."""
    return _frame([series_of(*pair) for pair in pairs], store)


def stored_frame(store: Store) -> pd.DataFrame:
    """The latest runs that `run` and `import` stored under each name."""
    return _frame(store.series(), store)


def _frame(every: list[Series], store: Store) -> pd.DataFrame:
    figures = store.figures([key for series in every for *_, key in series.runs])
    absent = tuple(getattr(NOT_IMPORTED, column) for column in COLUMNS)
    rows = [
        (protocol, test_to_train, dataset, method, split, group, *figures.get(key, absent))
        for dataset, method, protocol, _, _, imported, test_to_train, runs in every
        for split, group, key in runs
        if key in figures or imported
    ]
    frame = pd.DataFrame(rows, columns=[*DESIGN, "dataset", "method", "split", "group", *COLUMNS])
    measures = dict.fromkeys(["error", "balanced", "logloss", "auc", "seconds"], float)
    return frame.astype(measures | {"converged": bool})


def _describe(splits: Splits) -> str:
    """Text that differs whenever the splits or their preparation do."""
    protocol, default = splits.protocol, Protocol()
    parts = [
        {
            "cv": f"{protocol.repeats}×{protocol.folds}-fold cross-validation",
            "splits": "random splits",
            "official": "official splits",
        }[protocol.kind]
    ]
    if protocol.time:
        parts = [f"{protocol.folds} folds forward in {protocol.time!r}"]
    elif protocol.group:
        parts.append(f"grouped by {protocol.group!r}")
    if protocol.splits:
        parts.append(f"first {protocol.splits}")
    parts.append(f"seed {protocol.seed}")
    for name in ("missing", "scale"):
        if getattr(protocol, name) != getattr(default, name):
            parts.append(f"{name} {getattr(protocol, name)}")
    return ", ".join(parts + ["raw"] * protocol.raw)
