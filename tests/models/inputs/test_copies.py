import numpy as np
import pytest
from scipy import sparse

from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.models.inputs.copies import EqualRows
from sumsep_cli.tasks.task import Task


def groups_of(X, y):
    return EqualRows(*learn_columns(X, sparse=sparse.issparse(X)), Task(y, (0, 1))).copies()


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
@pytest.mark.parametrize("seed", range(3))
def test_the_rows_of_a_bootstrap_are_traced_to_their_originals(form, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 4)) * [1e-18, 1, 1, 1e9] * (rng.random((200, 4)) < [1, 0.5, 0.5, 1])
    X[::9, 1] = np.nan
    rows = rng.integers(200, size=400)
    groups = groups_of(form(X[rows]), rng.integers(2, size=200)[rows])
    np.testing.assert_array_equal(groups[:, None] == groups, rows[:, None] == rows)


def test_distinct_rows_and_chance_repeats_are_no_copies():
    rng = np.random.default_rng(0)
    y, few_values = rng.integers(2, size=600), rng.integers(3, size=(600, 3)).astype(float)
    assert groups_of(rng.normal(size=(600, 2)), y) is None
    assert groups_of(few_values, (few_values[:, 0] > 0).astype(int)) is None
    # Columns that depend on each other repeat more than chance would, but these are many cases.
    assert groups_of(rng.normal(size=(12, 5))[rng.integers(12, size=600)], y) is None
