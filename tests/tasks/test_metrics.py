import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.svm import LinearSVC

from sumsep_cli.tasks.calibration import Sigmoid
from sumsep_cli.tasks.losses import NumberLoss
from sumsep_cli.tasks.metrics import METRICS, Metric, measure
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task
from tests.user_table import sumsep


@pytest.mark.parametrize("seed", range(8))
def test_measures_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n_classes = 2 + seed % 3
    y = np.append(np.arange(n_classes), rng.integers(n_classes, size=60))
    weights = rng.integers(1, 5, size=(len(y), n_classes))  # few values, so there are ties
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    labels = probabilities.argmax(axis=1)
    scores = probabilities[:, 1] if n_classes == 2 else probabilities
    counts = rng.integers(1, 9, len(y)) if seed % 2 else None
    task = Task(y, tuple(range(n_classes)), counts)
    assert measure(task, Predictions(labels, probabilities)) == pytest.approx(
        {
            "error": 100 * metrics.zero_one_loss(y, labels, sample_weight=counts),
            "balanced": 100
            - 100 * metrics.balanced_accuracy_score(y, labels, sample_weight=counts),
            "logloss": metrics.log_loss(y, probabilities, sample_weight=counts),
            "auc": metrics.roc_auc_score(y, scores, multi_class="ovr", sample_weight=counts),
        }
    )


@pytest.mark.parametrize("seed", range(4))
def test_measures_of_numbers_agree_with_scikit_learn_and_with_the_expanded_rows(seed):
    rng = np.random.default_rng(seed)
    y, predicted, exposure = rng.lognormal(size=(3, 50))
    counts = rng.integers(1, 5, 50)
    task = Task(y, weights=counts, exposure=exposure, loss=NumberLoss("tweedie"))
    found = measure(task, Predictions(predicted), every=True)
    theirs = {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    for name, function in theirs.items():
        assert found[name] == pytest.approx(function(y, predicted, sample_weight=counts))
    rows = np.arange(50).repeat(counts)
    expanded = replace(task, weights=None).take(rows)
    assert found == pytest.approx(measure(expanded, Predictions(predicted[rows]), every=True))

    order = np.argsort(predicted / exposure)
    across, up = (np.append(0, (counts * v)[order].cumsum() / (counts @ v)) for v in (exposure, y))
    assert found["gini"] == pytest.approx(1 - 2 * np.trapezoid(up, across))


def test_a_metric_is_one_entry(monkeypatch, tmp_path):
    def worst(task, predictions):
        return abs(task.y - predictions.values).max()

    monkeypatch.setitem(METRICS, "worst", Metric("regress", "worst miss", worst, decimals=None))
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).random(60)
    pd.DataFrame({"x": x, "y": x**2}).to_csv("t.csv", index=False)
    Path("s.yaml").write_text(
        "metric: worst\nprotocol: {repeats: 1}\nmethods: [glm]\n"
        "datasets: [{name: t.csv, target: y}]"
    )
    run = "run t.csv --target y --model glm --repeats 1 --jobs 1 --metric worst"
    [result] = json.loads(sumsep(f"{run} --format json").stdout)
    assert result["metric"] == "worst" and result["mean"] > 1.3 * result["rmse"]
    for command in (run, "reproduce s.yaml --jobs 1", "report --metric worst"):
        assert "Worst miss" in sumsep(command).stdout
    stored = pd.read_csv("results/s/runs.csv").worst
    assert stored.tolist() == pytest.approx(result["values"])
    assert "Worst miss: " in sumsep("fit t.csv --target y --folds 2 --jobs 1 -o m.json").stdout
    assert json.loads(sumsep("evaluate m.json t.csv --format json").stdout)["worst"] > 0


def test_undefined_measures_are_nan():
    y = np.array([1, 1])
    assert np.isnan(measure(Task(y, (0, 1)), Predictions(y))["logloss"])
    one_class = measure(Task(y, (0, 1)), Predictions(y, np.eye(2)))
    assert np.isnan(one_class["auc"]) and np.isfinite(one_class["logloss"])


@pytest.mark.parametrize("shift", [1, 20])
def test_the_sigmoid_is_platts(shift):
    rng = np.random.default_rng(1)
    y = (rng.random(150) < 0.3).astype(int)
    X = rng.normal(size=(150, 2)) + shift * y[:, None]
    svm = LinearSVC().fit(X, y)
    margins = Predictions.of(svm, X, 2).margins
    theirs = CalibratedClassifierCV(FrozenEstimator(svm), method="sigmoid").fit(X, y)
    np.testing.assert_allclose(Sigmoid.fit(margins, y)(margins), theirs.predict_proba(X), atol=2e-3)
