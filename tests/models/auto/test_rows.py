"""Every row counts by its weight, and no estimate flatters: seeded properties of the estimators."""

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import (
    ColumnWarning,
    InputError,
    SumSepClassifierCV,
    SumSepRegressor,
    SumSepRegressorCV,
    TargetWarning,
    load_model,
)

MEANS = ["squared_error", "poisson", "gamma", "tweedie"]
LOSSES = [*MEANS, "absolute_error", "quantile"]


def auto(loss, seed=0, **params):
    if loss == "classes":
        return SumSepClassifierCV(random_state=seed, **params)
    params |= {"quantile": 0.8} if loss == "quantile" else {}
    return SumSepRegressorCV(loss, random_state=seed, **params)


def said(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


def target(loss, signal, rng):
    if loss == "classes":
        return (signal + rng.logistic(size=len(signal)) > 0).astype(int)
    return 1.0 + rng.poisson(2 * np.exp(signal / 2))


def held_out_gain(model):
    """The share of a constant's loss that the model saves, or its AUC above chance."""
    scores = model.cv_scores_
    return scores["auc"] - 0.5 if "auc" in scores else 1 - scores["loss"] / scores["baseline_loss"]


@pytest.mark.parametrize("loss", ["classes", *LOSSES])
@pytest.mark.parametrize("is_frequency_table", [False, True])
def test_a_weighted_table_gives_the_model_and_estimate_of_its_rows(loss, is_frequency_table):
    rng = np.random.default_rng(1)
    X = rng.integers(3, size=(1200, 2)) - 1.0 if is_frequency_table else rng.normal(size=(300, 2))
    rows = pd.DataFrame(X).assign(y=target(loss, X[:, 0] + X[:, 0] * X[:, 1], rng))
    if not is_frequency_table:
        rows = rows.loc[rows.index.repeat(rng.integers(1, 6, len(rows)))]
    table = rows.value_counts(sort=False).reset_index()
    weighted = auto(loss).fit(table[[0, 1]], table.y, table["count"])
    same, one, other = (auto(loss, seed).fit(rows[[0, 1]], rows.y) for seed in range(3))
    ours, first, second = (said(model, rows[[0, 1]]) for model in (weighted, one, other))
    assert abs(ours - first).mean() < 2 * abs(first - second).mean() + 0.06 * first.std()
    assert held_out_gain(weighted) == pytest.approx(held_out_gain(same), abs=0.05)
    assert held_out_gain(weighted) > 0.1


@pytest.mark.parametrize("loss", ["poisson", "tweedie", "squared_error"])
def test_cutting_policies_into_halves_changes_little(loss):
    rng = np.random.default_rng(2)
    X, years = rng.random((2000, 2)), rng.uniform(0.02, 1, 2000)
    halves = rng.poisson(years * np.exp(2 * X[:, 0] - 1) / 2, (2, 2000))
    whole = auto(loss).fit(X, halves.sum(axis=0) / years, years)
    cut = auto(loss).fit(np.tile(X, (2, 1)), (2 * halves / years).ravel(), np.tile(years / 2, 2))
    assert abs(whole.predict(X) - cut.predict(X)).mean() < 0.1 * whole.predict(X).mean()


@pytest.mark.parametrize("loss", MEANS)
@pytest.mark.parametrize("make", [auto, lambda loss: SumSepRegressor(2, 1, loss=loss)])
@pytest.mark.parametrize("seed", range(2))
def test_a_model_of_a_mean_adds_up_to_its_total_and_stays_above_zero(make, loss, seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(500, 3)), rng.lognormal(size=500)
    y = rng.lognormal(2 * X[:, 0]) * (rng.random(500) < (1 if loss == "gamma" else 0.2))
    model = make(loss).fit(X, y, weights)
    assert weights @ model.predict(X) == pytest.approx(weights @ y, rel=0.02)
    assert model.predict(3 * rng.normal(size=(500, 3))).min() >= 0


@pytest.mark.parametrize("loss", ["classes", *LOSSES])
@pytest.mark.parametrize("form", ["weights", "copies", "stamped copies", "replicates", "survey"])
def test_held_out_scores_on_noise_stay_at_chance(loss, form):
    rng = np.random.default_rng(3)
    X = pd.DataFrame(rng.integers(4, size=(300, 4)) if form == "survey" else rng.random((300, 3)))
    y, weights = target(loss, np.zeros(300), rng), None
    if form in ("weights", "survey"):
        weights = rng.integers(1, 1000, 300)
    else:
        X, y = X.loc[X.index.repeat(4)].reset_index(drop=True), y.repeat(4)
    if form == "stamped copies":
        X["loaded"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.random(1200), "D")
    if form == "replicates":
        y = y ^ (rng.random(1200) < 0.1) if loss == "classes" else y + rng.random(1200) / 10
    assert held_out_gain(auto(loss).fit(X, y, weights)) < 0.09


@pytest.mark.parametrize("loss", ["squared_error", "gamma", "tweedie"])
def test_one_large_loss_counts_and_leaves_the_effects(loss):
    rng = np.random.default_rng(4)
    X = rng.random((1000, 3))
    truth = 1000 * np.exp(X[:, 0])
    y = np.append(4e6, truth[1:] * rng.gamma(5, 0.2, 999))
    with pytest.warns(TargetWarning, match="Row 1: the target 4,000,000 lies far"):
        predicted = auto(loss).fit(X, y).predict(X)
    assert predicted.sum() == pytest.approx(y.sum(), rel=0.02)
    assert np.std(np.log(predicted / truth)) < 0.07


@pytest.mark.filterwarnings("ignore::sumsep_cli.TargetWarning")
@pytest.mark.parametrize("loss", ["squared_error", "poisson"])
def test_the_largest_city_is_fitted_where_it_lies(loss):
    rng = np.random.default_rng(5)
    X = np.column_stack([np.append(9e6, rng.uniform(1e4, 5e4, 199)), rng.random(200)])
    y = rng.poisson(X[:, 0] * 0.004)
    ratios = auto(loss, monotonic_cst=[1, 0]).fit(X, y).predict(X) / (0.004 * X[:, 0])
    assert ratios[0] == pytest.approx(1, abs=0.05) and np.median(ratios) == pytest.approx(
        1, abs=0.1
    )


@pytest.mark.parametrize("loss", ["squared_error", "quantile"])
def test_explanations_and_files_follow_a_link_that_the_model_chose(loss, tmp_path):
    rng = np.random.default_rng(6)
    X = rng.normal(size=(600, 2))
    y = np.exp(X @ [1, 1] + rng.normal(0, 0.1, 600)) if loss != "quantile" else (X @ [1, 1]).clip(0)
    model, new = auto(loss).fit(X, y), 2 * X
    assert model.link_ == ("floor" if loss == "quantile" else "log")
    np.testing.assert_allclose(model.explain(new).sum(axis=1), model.predict(new), atol=1e-9)
    model.save(tmp_path / "model.json")
    pd.testing.assert_frame_equal(
        load_model(tmp_path / "model.json").explain(new), model.explain(new)
    )


@pytest.mark.parametrize("params", [{"quantile": 0.9}, {"power": 1.2}])
def test_a_parameter_without_its_loss_is_refused(params):
    with pytest.raises(InputError, match="needs loss="):
        SumSepRegressorCV(**params).fit(np.eye(9), np.arange(9))


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "quantile"])
@pytest.mark.parametrize("value", [0, 3])
def test_a_constant_target_and_a_scalar_weight_are_taken(loss, value):
    X = np.random.default_rng(0).random((30, 2))
    assert auto(loss).fit(X, [value] * 30, 2).predict(X) == pytest.approx(value, abs=1e-9)


def test_durations_are_predicted_as_durations(tmp_path):
    X = np.random.default_rng(0).random((100, 1))
    y = pd.Series(pd.to_timedelta(2 + 3 * X[:, 0], "h"))
    auto("squared_error").fit(X, y).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert (y - model.predict(X)).abs().max() < pd.Timedelta("10min") and model.score(X, y) > 0.99


@pytest.mark.parametrize(
    "spell",
    [
        lambda step: step > 0,
        lambda step: pd.get_dummies(step > 0)[True].astype("uint8"),
        lambda step: np.where(step > 0, "Yes", "No"),
        lambda step: pd.Categorical.from_codes(step, ["low", "medium", "high"], ordered=True),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_constraint_holds_on_categories_that_have_an_order(spell, sign):
    rng = np.random.default_rng(7)
    step, x = np.tile([0, 1, 2], 150), rng.normal(size=150).repeat(3)
    X, y = pd.DataFrame({"step": spell(step), "x": x}), sign * (step + 2 * x * step)
    model = auto("squared_error", monotonic_cst={"step": sign}).fit(X, y + rng.normal(size=450))
    rises = sign * np.diff(model.predict(X).reshape(-1, 3))
    assert rises.min() > -1e-9 and rises.max() > 1


def test_python_uses_a_doubtful_column_and_warns():
    rng = np.random.default_rng(8)
    who = np.arange(60).repeat(5)
    X = pd.DataFrame({"customer": pd.Categorical(who), "key": np.arange(300), "x": rng.random(300)})
    with pytest.warns(ColumnWarning) as caught:
        model = auto("classes").fit(X, rng.integers(2, size=60)[who])
    text = " ".join(str(one.message) for one in caught)
    assert "small groups of 'customer'" in text and "'key' could count the rows" in text
    assert model.feature_importances_[0] > 0.3
