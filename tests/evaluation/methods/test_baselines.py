import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

from sumsep_cli.bench.running.jobs import jobs_for
from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.evaluation.dataset_splits import Splits
from sumsep_cli.evaluation.methods.baselines import peers
from sumsep_cli.evaluation.methods.baselines.discriminant import (
    MixtureDiscriminant,
    QuadraticDiscriminant,
)
from sumsep_cli.evaluation.methods.baselines.standardise import standardise
from sumsep_cli.evaluation.methods.method import PANELS, MethodSpec, build_method
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.evaluation.search import candidates_of
from sumsep_cli.tasks.predictions import Predictions

FOR_CLASSES = [*PANELS["classify"], *peers.FOR_CLASSES]


def blobs(n_rows, n_classes, seed=1):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n_rows) % n_classes
    return rng.normal(size=(n_rows, 4)) * (1 + y[:, None] / 2) + np.eye(4)[y] * 2, y


def first_run(path, model, **settings):
    splits = Splits(open_dataset(path, "y"), Protocol(seed=1, **settings))
    return jobs_for(splits, build_method(MethodSpec(model=model)))[0].run()


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Three separated classes among constant, collinear, binary, text and incomplete columns."""
    rng = np.random.default_rng(1)
    y = np.arange(90) % 3
    x = y + rng.normal(0, 0.05, 90)
    table = {"x": x, "twice": 2 * x, "constant": 1, "is_zero": (y == 0) * 1}
    table |= {"gaps": np.where(rng.random(90) < 0.2, np.nan, x), "a:[b]": np.array([*"uvw"])[y]}
    path = tmp_path_factory.mktemp("tables") / "awkward.csv"
    pd.DataFrame(table | {"y": y}).to_csv(path, index=False)
    return path


def test_the_panel_has_fifteen_families():
    assert len(PANELS["classify"]) == 15


@pytest.mark.parametrize("model", FOR_CLASSES)
def test_a_baseline_learns_from_awkward_columns(awkward, model):
    outcome = first_run(awkward, model, missing="keep", raw=True, folds=3)
    assert outcome.failure == ""
    assert (
        outcome.measures["error"] < 10
        and outcome.measures["auc"] > 0.9
        and outcome.measures["logloss"] < np.log(3)
    )


@pytest.mark.parametrize("model", sorted({*FOR_CLASSES} - {"ebm"}))
def test_a_baseline_survives_having_no_varying_column(tmp_path, model):
    pd.DataFrame({"a": 1.0, "b": 0.0, "y": np.arange(12) % 2}).to_csv(
        tmp_path / "t.csv", index=False
    )
    outcome = first_run(tmp_path / "t.csv", model, folds=2)
    assert (outcome.failure, outcome.measures["error"]) == ("", 50)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("model", "grid"),
    [
        ("svm", {"gamma": [0.1, 1.0, "scale"], "C": [0.5, 8.0]}),
        ("mart", {"max_depth": [1, 2], "n_estimators": [8, 3]}),
        ("lightgbm", {"n_estimators": [3, 20, 9], "min_child_samples": [5, 45]}),
        ("catboost", {"n_estimators": [3, 20, 9], "depth": [2]}),
    ],
)
def test_a_shortcut_gives_the_scores_of_separate_fits(model, grid, n_classes):
    method = build_method(MethodSpec(model=model))
    candidates = candidates_of(grid)
    X, y = blobs(120, n_classes)
    arguments = (method.estimator({}, 5), candidates, X[:80], y[:80], X[80:])
    for quick, slow in zip(method.family.shortcut(*arguments), fit_each(*arguments), strict=True):
        kind = "margins" if model == "svm" else "probabilities"
        np.testing.assert_allclose(getattr(quick, kind), getattr(slow, kind), atol=5e-3)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (MixtureDiscriminant(subclasses=1), LinearDiscriminantAnalysis(solver="lsqr")),
        (QuadraticDiscriminant(ridge=0), QuadraticDiscriminantAnalysis()),
    ],
)
def test_discriminants_agree_with_scikit_learn_at_full_rank(ours, theirs):
    X, y = blobs(4000, 3)
    X, y = X[(y > 0) | (X[:, 3] > 0)], y[(y > 0) | (X[:, 3] > 0)]
    np.testing.assert_allclose(
        ours.fit(X, y).predict_proba(X), theirs.fit(X, y).predict_proba(X), atol=2e-3
    )


@pytest.mark.parametrize(
    ("model", "dataset", "bound"),
    [
        ("svm", "spirals", 2),
        ("mda", "spirals", 8),
        ("mda", "ringnorm", 18),  # R's is near 16, and a linear mixture near 29
        ("lvq", "spirals", 3),
        ("fda", "circle", 7),
        ("fda", "spirals", 11),  # with five knots it is near 16
        ("dbagg", "twonorm", 6),  # plain bagging is near 9
    ],
)
def test_a_baseline_solves_the_problem_that_it_is_made_for(model, dataset, bound):
    splits = Splits(open_dataset(dataset), Protocol(seed=1, splits=2))
    jobs = jobs_for(splits, build_method(MethodSpec(model=model)))
    assert np.mean([job.run().measures["error"] for job in jobs]) < bound


def test_catboost_gets_categories_and_dates_and_writes_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    days = pd.date_range("2024-01-01", periods=140)
    X = pd.DataFrame({"ward": pd.Categorical(["a", "b", None, "c"] * 35), "seen": days})
    y = (days.day_of_week > 4).astype(int)
    method = build_method(MethodSpec(model="catboost"))
    train, test = method.inputs(X[:100], X[100:])
    model = method.estimator({"n_estimators": 30}, 1).fit(train, y[:100])
    assert model.booster_.get_cat_feature_indices() == [0]
    assert list(model.predict(test)) == list(y[100:]) and not list(tmp_path.iterdir())


def test_standardising_learns_from_the_training_rows_alone():
    train = np.array([[0, 5, 0], [1, 5, 0], [2, 5, 0], [np.nan, 5, 1]])
    ours, other = standardise(train, np.array([[1e6, 7, np.nan]]))
    assert ours.shape == (4, 2) and other[0, 1] == 0
    assert ours.var(axis=0).mean() == pytest.approx(1)
    np.testing.assert_array_equal(ours, standardise(train, train)[0])


def fit_each(estimator, candidates, X, y, X_holdout):
    for candidate in candidates:
        yield Predictions.of(
            clone(estimator).set_params(**candidate).fit(X, y), X_holdout, y.max() + 1
        )
