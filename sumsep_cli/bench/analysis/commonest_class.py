"""Noticing methods that have learnt nothing: they do no better than always naming one class."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sumsep_cli.bench.analysis.summary import summarise
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.tasks.metrics import METRICS
from sumsep_cli.tasks.predictions import Predictions

# A share of that error. On balanced classes, random guesses often gain a little by chance.
SMALLEST_GAIN = 0.02


def commonest_class_notes(splits: Splits, runs: pd.DataFrame) -> Iterator[str]:
    if not splits.dataset.classes:
        return
    summaries = summarise(runs[runs["dataset"] == splits.dataset.name]).values()
    means = {own.method: own.mean for own in summaries if not own.failed}
    # Skip making every split if the first shows that all methods are far better.
    if not means or max(means.values()) < _commonest_class_error(splits, 0) / 2:
        return
    limit = round(
        float(np.mean([_commonest_class_error(splits, i) for i in range(len(splits))])), 9
    )
    bands = {"no": (limit, np.inf), "hardly": ((1 - SMALLEST_GAIN) * limit, limit)}
    findings = [
        f"{', '.join(found)} {'do' if found[1:] else 'does'} {word} better."
        for word, (low, high) in bands.items()
        if (found := [f"{m} ({mean:.2f}%)" for m, mean in means.items() if low <= mean < high])
    ]
    if findings:
        subject = f"On {splits.dataset.label}, always predicting the commonest class"
        yield " ".join([f"{subject} has an error of {limit:.2f}%.", *findings])


def _commonest_class_error(splits: Splits, index: int) -> float:
    table, train, test = splits.rows(index)
    seen = table.task.take(train)
    commonest = np.full(len(test), np.bincount(seen.y, seen.weights).argmax())
    return METRICS["error"](table.task.take(test), Predictions(commonest))
