"""One pass over a table for what would take NumPy several."""

import numpy as np

from sumsep_cli.models.kernels.compiled import kernel


@kernel
def widen_ranges(block: np.ndarray, low: np.ndarray, high: np.ndarray, gaps: np.ndarray) -> None:
    """Stretch each column's range over the block's numbers, and count its missing values."""
    for j in range(len(block)):
        for i in range(block.shape[1]):
            value = block[j, i]
            low[i] = value if value < low[i] else low[i]
            high[i] = value if value > high[i] else high[i]
            gaps[i] += value != value
