"""Whether a sweep's time is linear in the rows and in the features, for every regulariser."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.measure import Measurement, mean_time
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.kernels.losses import Loss
from sumsep_cli.models.kernels.sweep import Stopping
from sumsep_cli.models.separable import regularisers
from sumsep_cli.models.separable.knots import place_knots
from sumsep_cli.models.separable.sample import sort_rows
from sumsep_cli.models.separable.solvers.descent import Minimisation
from sumsep_cli.models.separable.solvers.newton import NewtonSolver
from sumsep_cli.models.separable.starts import tilted_start

RANK, LEVEL, SWEEPS, ALLOWED = 4, 3, 2, 12
ROUNDS = 8
BASE = 100_000, 20
GROWN = {"rows": (1_000_000, 20), "features": (100_000, 200)}


def descents(n_rows: int, d: int) -> dict[str, Callable[[Stopping], object]]:
    """By regulariser, a fit that waits only to be told when to stop."""
    rng = np.random.default_rng(0)
    columns, X = learn_columns(rng.standard_normal((n_rows, d)))
    codes = (X.sum(axis=1) / np.sqrt(d) + rng.standard_normal(n_rows) > 0).astype(int)
    sample = sort_rows(place_knots(columns, X, [LEVEL] * d), X, np.ones(n_rows))
    weights = np.full((n_rows, 1), 1 / n_rows)
    solver = NewtonSolver(Minimisation(sample, codes, weights, np.zeros(1), RANK, Loss.named("ll")))
    start = tilted_start(sample, (1, RANK, 1), rng)
    penalties = {
        "local": regularisers.local_penalty(sample, RANK, 1e-4),
        "global": regularisers.global_penalty(sample, RANK, 1e-4),
        "product": regularisers.product_penalty(sample, RANK, 1e-4, 3 / d, 20.0),
    }
    return {name: partial(solver.solve, start, penalty) for name, penalty in penalties.items()}


def measure() -> list[Measurement]:
    fits = {
        (size, reg): fit for size in (BASE, *GROWN.values()) for reg, fit in descents(*size).items()
    }

    def seconds(sweeps: int) -> list[float]:
        # Ten small fits in a row last as long as a large one, and so meet as much interference.
        return [
            mean_time(partial(fit, Stopping(sweeps, 0.0, 1)), 10 if size == BASE else 1)
            for (size, _), fit in fits.items()
        ]

    # The sizes take turns, so that a slow spell of the machine meets them all.
    set_up, swept = np.min([[seconds(0), seconds(SWEEPS)] for _ in range(ROUNDS)], axis=0)
    sweep = dict(zip(fits, (swept - set_up) / SWEEPS, strict=True))
    return [
        Measurement(
            f"A `{reg}` sweep at 10 times the {what}: {size[0]:,} × {size[1]}",
            sweep[size, reg],
            ALLOWED * sweep[BASE, reg],
            "s",
            f"{ALLOWED} sweeps at {BASE[0]:,} × {BASE[1]}",
            target=1,
            note=f"{sweep[size, reg] / sweep[BASE, reg]:.1f} times as long",
        )
        for what, size in GROWN.items()
        for reg in ("local", "global", "product")
    ]
