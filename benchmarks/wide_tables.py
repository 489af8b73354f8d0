"""Why the global regulariser fails on wide tables: python -m benchmarks.wide_tables

Our fits stand beside those of `plain_numpy`, which also computes every figure.
"""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from benchmarks import plain_numpy
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Split, Splits
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.models.estimators.sumsep_classifier import SumSepClassifier
from sumsep_cli.report.render.table import Table, to_terminal

# The levels that selection chooses in the experiment `modern`.
LEVELS = {"sonar": 3, "promotergene": 0}
RANK, LAM, FOLDS = 4, 1e-3, 10
Model = list[np.ndarray]


def ours(split: Split, level: int, reg: str) -> Model:
    model = SumSepClassifier(RANK, level, LAM, reg=reg, scale=False, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        expansion = model.fit(split.train.X, split.train.task.y).expansion_
    factors = np.split(expansion.factors, expansion.spaces.first[1:-1])
    return [plain_numpy.from_knot_values(values) for values in factors]


def plain(split: Split, level: int) -> Model:
    noise = np.random.default_rng(0).normal(0, 0.05, (split.train.X.shape[1], 2**level + 1, RANK))
    start = [plain_numpy.from_knot_values(values) for values in 1 + noise]
    return plain_numpy.fit_global(start, split.train.X, 2 * split.train.task.y - 1, LAM)


def figures(model: Model, split: Split) -> list[float]:
    """The global objective, the two errors, and the median size of g on the rows and the cube."""
    cube = np.random.default_rng(0).random((1000, len(model)))
    train, test, anywhere = (
        plain_numpy.values(model, X) for X in (split.train.X, split.test.X, cube)
    )
    loss = plain_numpy.loss("ll", train * (2 * split.train.task.y - 1))[0].mean()
    errors = (
        100 * np.mean((train > 0) != split.train.task.y),
        100 * np.mean((test > 0) != split.test.task.y),
    )
    objective = loss + LAM * plain_numpy.global_penalty(model)
    return [objective, *errors, np.median(abs(train)), np.median(abs(anywhere))]


def varying(split: Split) -> Split:
    """Without the constant columns, for which our model has no factor."""
    kept = np.ptp(split.train.X, axis=0) > 0
    return Split(split.index, *(part._replace(X=part.X[:, kept]) for part in split[1:]))


def main() -> None:
    header = ["data set", "fit", "global objective", "training error (%)", "test error (%)"]
    header += ["|g| on the training rows", "|g| on the cube"]
    title = f"Rank {RANK}, λ = {LAM}. Mean errors and other medians of {FOLDS} folds"
    table = Table("wide-tables", title, header, labels=2)
    fits: dict[str, Callable[[Split, int], Model]] = {
        "global": partial(ours, reg="global"),
        "global, plain NumPy": plain,
        "local": partial(ours, reg="local"),
    }
    for name, level in LEVELS.items():
        splits = [varying(split) for split in Splits(open_dataset(name), Protocol(splits=FOLDS))]
        for method, fit in fits.items():
            found = np.array([figures(fit(split, level), split) for split in splits])
            objective, _, _, *sizes = (f"{value:.2g}" for value in np.median(found, axis=0))
            errors = (f"{value:.1f}" for value in found[:, 1:3].mean(axis=0))
            table.add(f"{name}, level {level}", method, objective, *errors, *sizes)
    print(to_terminal(table))


if __name__ == "__main__":
    main()
