"""Invented runs, for the tests of whatever reads runs."""

import numpy as np
import pandas as pd

from sumsep_cli.bench.experiments.result import DatasetBlock, Result
from sumsep_cli.evaluation.protocol import Protocol


def runs_of(errors, dataset="set", method="method", folds=10, part="main"):
    """A runs frame with these errors; NaN stands for a failed run."""
    errors = np.asarray(errors, float)
    splits = np.arange(len(errors))
    return pd.DataFrame(
        {"part": part, "dataset": dataset, "method": method, "split": splits}
        | {"group": splits // folds, "error": errors, "balanced": errors, "logloss": errors / 50}
        | {"auc": 1 - errors / 100, "seconds": 0.5, "converged": True, "params": "{}", "edge": ""}
        | {"failure": np.where(np.isnan(errors), "ValueError: broke", "")}
    )


def result_of(errors, name="trial", protocol=None, **description):
    """A result from {data set: {method: errors}}."""
    protocol = protocol or Protocol("splits", seed=1, missing="keep")
    blocks = [
        DatasetBlock(
            "main", d, {m: len(e) for m, e in row.items()}, str(protocol), settings=protocol
        )
        for d, row in errors.items()
    ]
    frames = [runs_of(e, d, m) for d, row in errors.items() for m, e in row.items()]
    return Result(name, "Trial", blocks, runs=pd.concat(frames, ignore_index=True), **description)
