import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from sumsep_cli.bench.running.jobs import Job
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.fit_and_score import Part, edges, select
from sumsep_cli.evaluation.methods.family import Family
from sumsep_cli.evaluation.methods.method import Method, MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tasks.splits import holdout_split
from sumsep_cli.tasks.task import Task


class Threshold(ClassifierMixin, BaseEstimator):
    def __init__(self, cut=0.5, confidence=0.6):
        self.cut = cut
        self.confidence = confidence

    def fit(self, X, y):
        return self

    def predict(self, X):
        return (X[:, 0] > self.cut).astype(int)

    def predict_proba(self, X):
        return np.where(self.predict(X)[:, None] == [0, 1], self.confidence, 1 - self.confidence)


@pytest.mark.parametrize("seed", range(10))
def test_the_holdout_is_a_third_of_each_class(seed):
    rng = np.random.default_rng(seed)
    counts = np.array([1, 2, *rng.integers(3, 200, size=2)])
    y = rng.permutation(np.repeat(np.arange(4), counts))
    fit, held = holdout_split(y, seed)
    assert sorted([*fit, *held]) == list(range(len(y)))
    assert set(y[fit]) == {0, 1, 2, 3}
    assert np.abs(np.bincount(y[held]) - counts / 3).max() < 0.5


def test_a_subsample_keeps_rare_classes():
    y = np.repeat([0, 1], [10_000, 4])
    fit, held = holdout_split(y, 1, max_rows=300)
    assert (list(np.bincount(y[fit])), list(np.bincount(y[held]))) == ([200, 2], [100, 1])


def test_the_lowest_error_wins_and_ties_go_to_the_lower_loss():
    X = np.linspace(0, 1, 300)[:, None]
    y = (X[:, 0] > 0.5).astype(int)
    grid = {"cut": [0.2, 0.5, 0.55], "confidence": [0.6, 0.9, 0.7]}
    choice = select(Method("t", "t", Family(Threshold), {}, grid), Part(X, Task(y, (0, 1))), 1)
    assert choice.params == {"cut": 0.5, "confidence": 0.9}
    assert choice.edges == ("confidence:high",)


def test_only_numeric_axes_of_three_values_have_edges():
    grid = {"a": [3, 1, 2], "b": [1, 2], "c": ["x", "y", "z"], "d": [None, 1, 2]}
    assert edges({"a": 1, "b": 1, "c": "x", "d": 2}, grid) == ("a:low",)


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        ("svm", "train"),
        ("sumsep", "train"),
        ("auto", "train"),
        ("additive", "train"),
        ("additive", "all"),
    ],
)
def test_test_rows_cannot_influence_scaling_or_selection(model, scale):
    """Half of the test rows become outliers, and every test label is flipped."""
    liver, protocol = open_dataset("liver"), Protocol(seed=1, scale=scale)
    table, _, test = Splits(liver, protocol).rows(0)
    X, y = table.X.astype(float), table.task.y.copy()
    X.iloc[test[::2]] = 1e6
    y[test] = 1 - y[test]

    class SameRows(Splits):
        def rows(self, index):
            return Part(X, replace(table.task, y=y)), *super().rows(index)[1:]

    method = build_method(MethodSpec(model=model))
    clean, spoiled = (Job(kind(liver, protocol), method, 0).run() for kind in (Splits, SameRows))
    unmoved = clean.params == spoiled.params and (clean.scores == spoiled.scores)[1::2].all()
    # `--scale all` lets test rows into the scaling by design, which shows that this test can fail.
    assert unmoved == (scale == "train")


def test_a_refit_at_the_chosen_parameters_repeats_the_run():
    job = Job(
        Splits(open_dataset("liver"), Protocol(seed=1)), build_method(MethodSpec(model="lvq")), 3
    )
    selected = job.run()
    np.testing.assert_array_equal(
        job.run(json.loads(selected.params)).predictions, selected.predictions
    )
