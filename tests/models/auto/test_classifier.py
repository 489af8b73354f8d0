"""What `auto` adds: screening, racing, folds that do not leak, threads and a time limit."""

import threading
import tracemalloc
from dataclasses import replace
from itertools import count

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from scipy.special import expit
from sklearn.datasets import make_blobs
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate

from sumsep_cli import SumSepClassifierCV
from sumsep_cli.errors import InputError
from sumsep_cli.models import monitor, threads
from sumsep_cli.models.auto import search


def fit(X, y, n_jobs=None, **by_row):
    return SumSepClassifierCV(random_state=1, n_jobs=n_jobs).fit(X, y, **by_row)


def noisy(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6))
    return X, rng.random(n_rows) < expit(1.5 * X[:, 0] - X[:, 1])


def loss_of(model, X, y):
    return log_loss(y, model.predict_proba(X))


def test_repeated_rows_give_the_model_without_the_copies():
    (X, y), new = noisy(300, 0), noisy(2000, 1)
    plain, thrice = fit(X, y), fit(np.tile(X, (3, 1)), np.tile(y, 3))
    assert loss_of(thrice, *new) == pytest.approx(loss_of(plain, *new), abs=0.01)
    assert thrice.cv_error_ == pytest.approx(plain.cv_error_, abs=0.03)


@pytest.mark.parametrize("kind", ["bootstrap", "oversampled"])
def test_resampled_rows_are_not_memorised(kind):
    (X, y), new, rng = noisy(300, 0), noisy(2000, 1), np.random.default_rng(0)
    rows = rng.integers(300, size=900)
    if kind == "oversampled":
        rare = np.flatnonzero(y)[:40]
        rows = np.concatenate([np.flatnonzero(~y), rng.choice(rare, 150)])
    assert loss_of(fit(X[rows], y[rows]), *new) < loss_of(fit(X, y), *new) + 0.06


def test_rows_that_agree_by_chance_still_teach_their_category():
    rng = np.random.default_rng(0)
    kind, rates = rng.integers(40, size=1800), rng.choice([0.1, 0.9], 40)
    X, y = np.column_stack([np.eye(40)[kind][:, :39], kind**2]), rng.random(1800) < rates[kind]
    assert fit(X[:900], y[:900]).score(X[900:], y[900:]) > 0.85


def test_a_few_rows_of_noise_give_nearly_the_prior():
    losses = []
    for rng in map(np.random.default_rng, range(20)):
        X, y = rng.normal(size=(1040, 5)), np.arange(1040) % 2
        losses.append(loss_of(fit(X[:40], y[:40]), X[40:], y[40:]))
    assert np.mean(losses) < 0.71 and max(losses) < 0.8


def customers():
    """Five nearly equal rows for each customer, whose class is a coin flip."""
    rng = np.random.default_rng(0)
    who = np.arange(150).repeat(5)
    X = rng.normal(size=(150, 4))[who] + 0.01 * rng.normal(size=(750, 4))
    return X, rng.integers(2, size=150)[who], who


def test_groups_keep_the_estimate_honest():
    X, y, who = customers()
    assert fit(X, y).cv_error_ < 0.1
    assert fit(X, y, groups=[f"c{k}" for k in who]).cv_error_ > 0.35
    assert fit(X, y, groups=who, sample_weight=who >= 10).cv_error_ > 0.35


def test_groups_arrive_through_metadata_routing():
    X, y, who = customers()
    with sklearn.config_context(enable_metadata_routing=True):
        model = SumSepClassifierCV(random_state=1).set_fit_request(groups=True)
        found = cross_validate(
            model, X, y, cv=GroupKFold(2), params={"groups": who}, return_estimator=True
        )
    assert min(fitted.cv_error_ for fitted in found["estimator"]) > 0.2


def test_times_keep_the_estimate_honest_however_they_are_written():
    X, y, who = customers()
    assert fit(X, y, times=np.datetime64("2024-01-01") + who).cv_error_ > 0.35
    days = (pd.Timestamp("2023-11-20") + pd.to_timedelta(who, "D")).strftime("%m/%d/%Y")
    as_text, as_numbers = (fit(X, y, times=t).decision_function(X) for t in (list(days), who))
    np.testing.assert_array_equal(as_text, as_numbers)


@pytest.mark.parametrize(
    ("by_row", "message"),
    [
        ({"groups": np.zeros(50)}, "one group"),
        ({"times": np.zeros(50)}, "one time"),
        ({"groups": np.arange(49)}, "shape"),
        ({"groups": [None, *"a" * 49]}, "row 1 is missing"),
    ],
)
def test_bad_groups_and_times_are_refused(by_row, message):
    with pytest.raises(InputError, match=message):
        fit(*noisy(50, 0), **by_row)


def test_screening_keeps_columns_that_matter_only_together():
    X = np.random.default_rng(0).normal(size=(3000, 100))
    y = X[:, 17] * X[:, 60] > 0
    model = fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.93
    assert set(model.feature_importances_.argsort()[-2:]) == {17, 60}


def test_screening_does_not_flatter_the_estimate():
    """Columns chosen on all rows would seem to predict these coin flips."""
    X = np.random.default_rng(0).normal(size=(120, 600))
    assert fit(X, np.arange(120) % 2).cv_error_ > 0.33


def test_a_sparse_matrix_gives_the_model_of_the_dense_one():
    X = sparse.random(300, 80, density=0.1, format="csr", random_state=0).toarray()
    X[:, 0] = np.random.default_rng(0).normal(size=300)
    X[::7, 1] *= -1
    y = X[:, 0] + 3 * X[:, 2] > 0
    expected = fit(X, y).decision_function(X)
    found = fit(sparse.coo_matrix(X), y).decision_function(sparse.csr_array(X))
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_sparse_matrix_is_never_made_dense():
    rng, shape = np.random.default_rng(0), (8000, 5000)
    places = np.arange(8000).repeat(5), rng.zipf(1.2, 40_000) % 5000
    X = (sparse.csr_array((np.ones(40_000), places), shape) > 0).astype(float)
    y = X[:, [2, 5]].sum(axis=1) > 0
    model = SumSepClassifierCV(rank=2, random_state=1)
    tracemalloc.start()
    score = model.fit(X, y).score(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score > 0.99 and peak < 8 * np.prod(shape) / 4
    assert len(model.expansion_.spaces) < 2000


def test_the_result_does_not_depend_on_the_threads_and_losers_stop_early(monkeypatch):
    fits, original = [], search.AdamFolds.fit
    monkeypatch.setattr(
        search.AdamFolds, "fit", lambda *a, **k: (fits.append(a[1]), original(*a, **k))
    )
    X, y = make_blobs(4000, 2, centers=9, random_state=0)
    one, three = (
        SumSepClassifierCV(rank=4, n_jobs=jobs, random_state=1).fit(X, y) for jobs in (1, 3)
    )
    np.testing.assert_array_equal(one.decision_function(X), three.decision_function(X))
    assert fits.count(0) > fits.count(1) > 0


@pytest.mark.parametrize("shape", [(300, 3), (1000, 3), (200, 70)])
@pytest.mark.parametrize("ticks", [0.5, 3, 12, 30])
def test_a_time_limit_returns_a_usable_model_whenever_it_strikes(monkeypatch, shape, ticks):
    X = np.random.default_rng(0).normal(size=shape)
    clock = count()  # a second passes at each look
    monkeypatch.setattr(monitor.time, "monotonic", lambda: next(clock))
    model = SumSepClassifierCV(rank=4, time_limit=ticks, random_state=1).fit(X, X[:, 0] > 0)
    assert model.score(X, X[:, 0] > 0) > 0.9
    confidence = model.predict_proba(X).max(axis=1).mean()
    assert confidence > model.score(X, X[:, 0] > 0) - 0.08


def test_the_held_out_scores_are_those_of_new_rows():
    model, (X, y) = fit(*noisy(900, 0)), noisy(5000, 1)
    auc = roc_auc_score(y, model.decision_function(X))
    assert model.cv_scores_["logloss"] == pytest.approx(loss_of(model, X, y), abs=0.04)
    assert model.cv_scores_["auc"] == pytest.approx(auc, abs=0.03)


def test_a_level_by_name_leaves_the_other_columns_theirs():
    X = np.random.default_rng(0).normal(size=(300, 2))
    usual, named = (
        SumSepClassifierCV(level=level, random_state=1).fit(X, X.sum(axis=1) > 0).expansion_.spaces
        for level in (None, {"x0": 5})
    )
    assert named.n_values.tolist() == [33, 17] and usual.n_values[1] == 65  # with the fine knots


@pytest.mark.parametrize("place", ["terminal", "notebook", None])
def test_verbose_shows_a_bar(monkeypatch, capsys, place):
    monkeypatch.setattr("rich.console.Console.is_terminal", place != "notebook")
    monkeypatch.setattr("rich.console._is_jupyter", lambda: place == "notebook")
    monkeypatch.setenv("TERM", "xterm")
    SumSepClassifierCV(verbose=bool(place)).fit(*noisy(50, 0))
    shown = capsys.readouterr().err
    assert ("Fitting" in shown and "100/100" in shown) if place else shown == ""


def test_threads_follow_joblibs_configuration():
    def names(n_jobs):
        return set(threads.in_threads(lambda _: threading.current_thread().name, range(4), n_jobs))

    here = {threading.current_thread().name}
    with joblib.parallel_config(n_jobs=2):
        assert not names(None) & here and names(1) == here
    assert names(None) == here


def test_workers_stop_when_their_caller_fails():
    started, stopped = threading.Event(), []

    def work(item):
        if item == 0:
            started.wait()
            raise KeyboardInterrupt
        started.set()
        try:
            for _ in range(1000):
                threads.stop_if_abandoned()
                threading.Event().wait(0.01)
        except threads.AbandonedError:
            stopped.append(item)

    with pytest.raises(KeyboardInterrupt):
        threads.in_threads(work, range(2), n_jobs=2)
    assert stopped == [1]


@pytest.mark.parametrize("classes", [2, 3])
def test_log_probabilities_are_finite_where_probabilities_vanish(classes):
    X = np.random.default_rng(0).normal(size=(90, 2))
    model = SumSepClassifierCV(random_state=0).fit(X, X[:, 0].argsort().argsort() * classes // 90)
    np.testing.assert_allclose(np.exp(model.predict_log_proba(X)), model.predict_proba(X))
    model.expansion_ = replace(model.expansion_, mixing=1e4 * model.expansion_.mixing)
    assert not model.predict_proba(X).all() and np.isfinite(model.predict_log_proba(X)).all()
