"""The compiled solver, and the memory that it works in."""

import numpy as np

from sumsep_cli.models.kernels.lanes import LANES, lane_array
from sumsep_cli.models.kernels.penalties import Penalty
from sumsep_cli.models.kernels.rows import OFFSET, RUN_FIELDS, RUN_SLOTS, WEIGHT, WORK_COLUMNS
from sumsep_cli.models.kernels.sweep import VECTORS, Stopping, Workspace, descend
from sumsep_cli.models.separable.sample import Sample
from sumsep_cli.models.separable.settings import check_memory
from sumsep_cli.models.separable.solvers.descent import Minimisation, Solver, Step


class NewtonSolver(Solver):
    def __init__(self, task: Minimisation) -> None:
        super().__init__(task)
        n_rows, models = task.weights.shape
        size = n_rows * (task.rank + 1 + task.coupled) * models
        aligned = lane_array(-(-size // LANES), dtype=np.float32)
        self.table = aligned.reshape(-1)[:size].reshape(n_rows, -1, models)
        self.space = _workspace(task.sample, task.rank, n_rows)

    def separate(
        self,
        y: np.ndarray,
        offsets: np.ndarray,
        coefficients: np.ndarray,
        penalty: Penalty,
        stopping: Stopping,
    ) -> Step:
        task, table, rank = self.task, self.table, self.task.rank
        table[:] = 1
        table[:, rank + WEIGHT] = task.weights
        if table.shape[2] == 1 and task.loss.is_for_classes:
            # Packed into the weight, y = ±1 costs no further random access to memory.
            table[:, rank + WEIGHT, 0] *= y
            y = y[:0]
        if task.coupled:
            table[:, rank + OFFSET] = offsets
        else:
            self.space.work[rank + OFFSET] = offsets
        self.space.grams[:] = 0
        sizes, status = np.ones((rank, LANES)), np.empty((3, LANES))
        sweeps = descend(
            task.loss, penalty, task.sample.rows, self.space, stopping,
            y, table, coefficients, sizes, status,
        )  # fmt: skip
        coefficients *= sizes ** (1 / len(task.sample.spaces))
        objective, active, loss = status
        return Step(np.einsum("jtm->jm", table[:, :rank]), objective, loss, active == 0, sweeps)


def _workspace(sample: Sample, rank: int, n_rows: int) -> Workspace:
    d, size = len(sample.spaces), int(sample.spaces.sizes.max())
    check_memory(rank, size, d)
    chain = lane_array(d + 4, 2, rank, rank)
    chain[d, 0] = 1
    most_runs = n_rows // RUN_SLOTS + len(sample.rows.ends) * size
    return Workspace(
        work=lane_array(rank + WORK_COLUMNS, RUN_SLOTS, dtype=np.float32),
        runs=np.empty((most_runs, RUN_FIELDS), np.uint32),
        vectors=lane_array(VECTORS, size * rank),
        grams=lane_array(d, 2, rank, rank),
        chain=chain,
        gains=lane_array(3, rank),
        entries=lane_array(4 * size * rank * rank),
        layout=np.empty((2, size * rank), np.uint32),
    )
