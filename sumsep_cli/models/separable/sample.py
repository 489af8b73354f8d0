"""The training rows, sorted into the cells of each feature."""

from typing import NamedTuple

import numpy as np

from sumsep_cli.models.inputs.columns import BLOCK_ROWS, kernel_block, row_blocks
from sumsep_cli.models.kernels.locate import sort_block
from sumsep_cli.models.kernels.rows import SortedRows
from sumsep_cli.models.separable.spaces import Spaces
from sumsep_cli.models.threads import in_threads


class Sample(NamedTuple):
    """Training rows as the solvers take them."""

    spaces: Spaces
    rows: SortedRows
    mass: np.ndarray  # [states] each state's share of the weight; a row is split between two knots


def sort_rows(
    spaces: Spaces, matrix: np.ndarray, weights: np.ndarray, n_jobs: int | None = None
) -> Sample:
    blocks = list(row_blocks(len(matrix)))
    order = np.empty((len(spaces), len(matrix)), np.uint16)
    fraction = np.empty(order.shape, np.float32)
    ends = np.zeros((len(blocks), spaces.n_states), np.uint32)
    lumps = np.zeros((len(blocks), 2, spaces.n_states))

    def sort(rows: slice) -> None:
        block, b = kernel_block(matrix, rows), rows.start // BLOCK_ROWS
        scratch = np.empty(len(block), np.uint32), np.empty(len(block))
        sort_block(
            spaces.locator, block, kernel_block(weights, rows), rows.start,
            order, fraction, ends[b], lumps[b], *scratch,
        )  # fmt: skip

    in_threads(sort, blocks, n_jobs)
    mass, upper = lumps.sum(axis=0) / weights.sum()
    mass[1:] += upper[:-1]
    rows = SortedRows(order, fraction, ends, spaces.first, spaces.interpolates)
    return Sample(spaces, rows, mass)
