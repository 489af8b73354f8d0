"""Intervals from one fit."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from sumsep_cli import InputError, SumSepRegressorCV, load_model


def table(rows, seed):
    """The mean follows `a`, and the noise follows `b`."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((rows, 2)), columns=[*"ab"])
    return X, 5 * X.a.to_numpy() + (0.2 + 2 * X.b.to_numpy()) * rng.normal(size=rows)


def share_inside(ends, y):
    return np.mean((ends[:, 0] <= y) & (y <= ends[:, 1]))


@pytest.fixture(scope="module")
def model():
    return SumSepRegressorCV(random_state=0).fit(*table(3000, 0))


@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.9, 0.99])
def test_any_coverage_holds_where_the_noise_is_low_and_where_it_is_high(model, coverage):
    X, y = table(9000, 1)
    ends = model.predict_interval(X, coverage)
    assert share_inside(ends, y) == pytest.approx(coverage, abs=0.025)
    for rows in (X.b < 0.3, X.b > 0.7):
        assert share_inside(ends[rows], y[rows]) == pytest.approx(coverage, abs=0.06)
    true_widths = 2 * norm.ppf(0.5 + coverage / 2) * (0.2 + 2 * X.b)
    assert np.median(np.diff(ends)[:, 0] / true_widths) == pytest.approx(1, abs=0.15)


def test_intervals_nest_and_are_saved(model, tmp_path):
    X = table(50, 1)[0]
    ends = np.array([model.predict_interval(X, c) for c in (0.01, 0.5, 0.9, 0.9995)])
    assert (np.diff(ends[..., 0], axis=0) < 0).all() and (np.diff(ends[..., 1], axis=0) > 0).all()
    model.save(tmp_path / "m.json")
    np.testing.assert_array_equal(load_model(tmp_path / "m.json").predict_interval(X), ends[2])
    for coverage in (0, 1, 90):
        with pytest.raises(InputError, match="coverage"):
            model.predict_interval(X, coverage)


def test_a_column_that_only_tells_the_noise_is_kept(tmp_path):
    X, y = table(2000, 0)
    SumSepRegressorCV(random_state=0).fit(X[["b"]], y - 5 * X.a).save(tmp_path / "m.json")
    low, high = np.diff(
        load_model(tmp_path / "m.json").predict_interval(pd.DataFrame({"b": [0.1, 0.9]}))
    )
    assert high > 3 * low


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "absolute_error"])
def test_counts_are_covered_and_never_negative(loss):
    rng = np.random.default_rng(0)
    X = rng.random((4000, 2))
    y = rng.poisson(np.exp(4 * X[:, 0] - 1))
    ends = (
        SumSepRegressorCV(loss, random_state=0).fit(X[:1500], y[:1500]).predict_interval(X[1500:])
    )
    assert 0.87 < share_inside(ends, y[1500:]) < 0.95 and ends.min() >= 0


def test_new_groups_are_covered():
    rng, groups = np.random.default_rng(0), np.arange(3000) // 10
    X = rng.random((300, 3))[groups] + 0.001 * rng.normal(size=(3000, 3))
    y = rng.normal(size=300)[groups] + 0.1 * rng.normal(size=3000)
    model = SumSepRegressorCV(random_state=0).fit(X[:1500], y[:1500], groups=groups[:1500])
    assert share_inside(model.predict_interval(X[1500:]), y[1500:]) > 0.82


def test_rows_count_by_their_weights():
    rng, is_heavy = np.random.default_rng(0), np.arange(2000) % 2 == 0
    X, y = rng.random((2000, 1)), rng.normal(size=2000) * np.where(is_heavy, 1, 10)
    model = SumSepRegressorCV(random_state=0).fit(X, y, np.where(is_heavy, 99.5, 0.5))
    assert np.diff(model.predict_interval(X)).mean() == pytest.approx(2 * 1.645, rel=0.15)


def test_a_handful_of_rows_gets_a_wide_interval_and_a_constant_none():
    X, model = np.arange(6.0)[:, None], SumSepRegressorCV(random_state=0)
    low, high = model.fit(X, [1, -2, 0, 2, -1, 0]).predict_interval(X).T
    assert (low < -2).all() and (high > 2).all()
    np.testing.assert_allclose(model.fit(X, np.full(6, 2.0)).predict_interval(X), 2)


def test_a_rate_with_exposures_as_weights_is_refused():
    X, y = table(200, 0)
    model = SumSepRegressorCV("poisson", rank=1).fit(X, abs(y), X.b + 0.1)
    with pytest.raises(InputError, match="keeps no residuals"):
        model.predict_interval(X)


def forecast(seed, wander):
    """A model of 400 days whose level takes steps of this size, and the next 60 days."""
    rng, X = np.random.default_rng(seed), pd.DataFrame({"day": np.arange(460.0)})
    y = wander * rng.normal(size=460).cumsum() + rng.normal(size=460)
    model = SumSepRegressorCV(random_state=0).fit(X[:400], y[:400], times=X.day[:400])
    return model, X[400:], y[400:]


@pytest.mark.parametrize("wander", [0, 0.3])
def test_forecasts_are_covered_whether_or_not_the_level_wanders(wander):
    forecasts = [forecast(seed, wander) for seed in range(12)]
    shares = [share_inside(model.predict_interval(X), y) for model, X, y in forecasts]
    assert np.mean(shares) == pytest.approx(0.9, abs=0.075)  # three standard errors of 12 series


def test_a_wandering_level_is_less_certain_further_ahead_also_when_saved(tmp_path):
    forecast(0, 0.5)[0].save(tmp_path / "m.json")
    days = pd.DataFrame({"day": [401.0, 460, 700]})
    soon, later, far = np.diff(load_model(tmp_path / "m.json").predict_interval(days))[:, 0]
    assert 1.2 * soon < later < far / 2


def test_on_a_small_table_too_the_width_follows_the_prediction():
    rng = np.random.default_rng(0)
    X = rng.random((4, 110, 20))
    for rows, y in zip(X, 10 * X[..., 0] * (1 + 0.3 * rng.normal(size=(4, 110))), strict=True):
        widths = np.diff(SumSepRegressorCV(random_state=0).fit(rows, y).predict_interval(rows))
        assert widths[rows[:, 0] > 0.7].mean() > 1.5 * widths[rows[:, 0] < 0.3].mean()
