"""The global regulariser's failure on wide tables belongs to its objective."""

import numpy as np

from benchmarks import plain_numpy, wide_tables
from sumsep_cli.evaluation.dataset_splits import Split
from sumsep_cli.evaluation.fit_and_score import Part
from sumsep_cli.tasks.task import Task


def binary_table(features):
    X = np.random.default_rng(0).integers(2, size=(90, features)).astype(float)
    y = (X[:, :5].sum(axis=1) > 2).astype(int)
    return Split(0, *(Part(X[rows], Task(y[rows], (0, 1))) for rows in (slice(50), slice(50, 90))))


def test_plain_numpys_last_step_ends_at_a_minimum_of_the_global_objective():
    split = binary_table(5)
    *others, last = wide_tables.plain(split, 0)
    least = wide_tables.figures([*others, last], split)[0]
    for step in np.random.default_rng(0).normal(0, 0.01, (10, *last.shape)):
        assert wide_tables.figures([*others, last + step], split)[0] > least
        assert wide_tables.figures([*others, last - step], split)[0] > least


def test_on_a_wide_table_the_objective_prefers_spikes_at_the_rows():
    split = binary_table(60)
    signs = 2 * split.train.task.y - 1
    # One term for each row: ±20 at its corner of the cube, and 0 at every other corner.
    spikes = [plain_numpy.from_knot_values(np.array([1 - x, x])) for x in split.train.X.T]
    spikes[0] = spikes[0] * 20 * signs
    objective, training_error, *_ = wide_tables.figures(spikes, split)
    assert objective < 1e-8 and training_error == 0
    assert not plain_numpy.values(spikes, split.test.X).any()
    assert wide_tables.figures(wide_tables.ours(split, 0, "local"), split)[0] > 1e-3
