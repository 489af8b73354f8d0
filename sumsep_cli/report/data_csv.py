"""Writes the rows of a data set, or predictions for them, as CSV."""

from typing import Any

import numpy as np
import pandas as pd

from sumsep_cli.report.render.table import csv_text
from sumsep_cli.tables.labelled import default_names

CSV_BLOCK_ROWS = 10_000


def frame_csv(frame: pd.DataFrame) -> str:
    """Numbers keep every digit, a missing value is an empty cell, and no text is a formula."""
    blocks = [csv_text([frame.columns])]
    for start in range(0, len(frame), CSV_BLOCK_ROWS):
        block = frame.iloc[start : start + CSV_BLOCK_ROWS].astype(object)  # dates print as ISO
        blocks.append(csv_text(block.where(block.notna(), "").to_numpy().tolist()))
    return "".join(blocks)


def labelled_csv(X: Any, labels: np.ndarray, target: str) -> str:
    """Features, then the target. The columns of a prepared matrix are x1, x2, ..."""
    if isinstance(X, np.ndarray):
        X = pd.DataFrame(X, columns=default_names(X.shape[1]))
    return frame_csv(pd.concat([X, pd.Series(labels, name=target)], axis=1))
