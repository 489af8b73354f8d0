"""Each column's minimum, maximum and missing count, in one pass where NumPy would take three."""

import numpy as np

from sumsep_cli.models.kernels.compiled import kernel


@kernel
def widen_ranges(block: np.ndarray, low: np.ndarray, high: np.ndarray, gaps: np.ndarray) -> None:
    """Widen each column's range to cover the block, and count its missing values."""
    for j in range(len(block)):
        for i in range(block.shape[1]):
            value = block[j, i]
            low[i] = value if value < low[i] else low[i]
            high[i] = value if value > high[i] else high[i]
            gaps[i] += value != value
