"""`fit`, `evaluate` and `predict` on a numeric target, held to scikit-learn's measures."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from sumsep_cli import SumSepRegressorCV, load_model
from tests.onnx_runs import open_session
from tests.user_table import fit, sumsep

SMALL = "--rank 2 --level 1 --jobs 1"
QUICK = f"{SMALL} --no-cv"


def policies(n_rows=300, seed=0):
    """Claims come at a rate a year that rises with the power, and `outcome` is their cost."""
    random = np.random.default_rng(seed)
    power, years = random.uniform(0, 1, n_rows).round(3), random.uniform(0.2, 5, n_rows).round(2)
    region = random.choice(["north", "south"], n_rows)
    outcome = (100 + 80 * power + 20 * (region == "north") + random.normal(0, 5, n_rows)).round(2)
    claims, share = random.poisson(years * np.exp(2 * power - 1)), random.integers(0, 4, n_rows)
    columns = {"power": power, "region": region, "years": years, "share": share}
    return pd.DataFrame(columns | {"outcome": outcome}), pd.DataFrame(columns | {"outcome": claims})


COSTS, CLAIMS = policies()
NEW_COSTS, NEW_CLAIMS = policies(seed=1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def on_new(command, table, flags="", status=0):
    table.to_csv("new.csv", index=False)
    return sumsep(f"{command} model.json new.csv {flags}", status)


def predicted(table, flags=""):
    return pd.read_csv(io.StringIO(on_new("predict", table, flags).stdout))


def evaluated(table, flags=""):
    return json.loads(on_new("evaluate", table, f"{flags} --format json").stdout)


def expected_measures(y, prediction, weights=None):
    return {
        "rmse": metrics.root_mean_squared_error(y, prediction, sample_weight=weights),
        "mae": metrics.mean_absolute_error(y, prediction, sample_weight=weights),
        "r2": metrics.r2_score(y, prediction, sample_weight=weights),
    }


def assert_has(found, expected):
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_continuous_target_is_regressed_and_the_estimate_is_that_of_its_folds():
    result = fit(COSTS, f"{SMALL} --folds 2 --cv-predictions cv.csv --format json")
    found, rows = json.loads(result.stdout), pd.read_csv("cv.csv")
    assert "the task is regression" in result.stderr and found["task"] == "regress"
    assert list(rows) == ["fold", "outcome", "prediction"] and rows.outcome.equals(COSTS.outcome)
    assert_has(found, expected_measures(rows.outcome, rows.prediction))
    assert_has(found, {"rows": 300, "loss": found["rmse"] ** 2})
    assert found["baseline_loss"] == pytest.approx(COSTS.outcome.var(ddof=0))
    squares = ((rows.outcome - rows.prediction) ** 2).groupby(rows.fold)
    assert found["errors"] == pytest.approx(squares.mean() ** 0.5) and 4 < found["rmse"] < 7


def test_the_commands_and_python_share_the_model():
    fit(COSTS, QUICK)
    X, loaded = COSTS.drop(columns="outcome"), load_model("model.json")
    own = SumSepRegressorCV(rank=2, level=1, random_state=0).fit(X, COSTS.outcome)
    np.testing.assert_array_equal(loaded.predict(NEW_COSTS), own.predict(NEW_COSTS))
    assert loaded.cv_scores_ == own.cv_scores_
    own.save("model.json")
    rows = predicted(NEW_COSTS, "--keep region")
    assert list(rows) == ["region", "prediction"]
    np.testing.assert_allclose(rows.prediction, own.predict(NEW_COSTS), rtol=1e-14)
    assert_has(evaluated(NEW_COSTS), expected_measures(NEW_COSTS.outcome, rows.prediction))


@pytest.mark.parametrize(
    ("flags", "loss", "settings", "level"),
    [
        ("--loss absolute_error", metrics.mean_absolute_error, {}, 0.5),
        ("--quantile 0.9", metrics.mean_pinball_loss, {"alpha": 0.9}, 0.9),
        ("--loss gamma", metrics.mean_gamma_deviance, {}, None),
        ("--power 1.2", metrics.mean_tweedie_deviance, {"power": 1.2}, None),
    ],
)
def test_the_loss_is_the_fitted_one_beside_the_best_constants(flags, loss, settings, level):
    fit(COSTS, f"{QUICK} {flags}")
    y, prediction, found = NEW_COSTS.outcome, predicted(NEW_COSTS).prediction, evaluated(NEW_COSTS)
    constant = y.mean() if level is None else y.quantile(level)
    assert found["loss"] == pytest.approx(loss(y, prediction, **settings))
    assert found["baseline_loss"] == pytest.approx(loss(y, y * 0 + constant, **settings))
    assert found["loss"] < found["baseline_loss"] / 2
    assert found["share_below"] == pytest.approx(level or 0.5, abs=0.12)


def test_an_exposure_is_fitted_as_a_rate_and_multiplied_back_everywhere():
    shown = fit(CLAIMS, f"{QUICK} --loss poisson --exposure years --weight share").stdout.split()
    assert shown[shown.index("years") + 1] == "exposure" and "weight" in shown
    model, X = load_model("model.json"), CLAIMS[["power", "region"]]
    own = SumSepRegressorCV("poisson", rank=2, level=1, random_state=0)
    own.fit(X, CLAIMS.outcome / CLAIMS.years, CLAIMS.share * CLAIMS.years)
    y, years, weights = NEW_CLAIMS.outcome, NEW_CLAIMS.years, NEW_CLAIMS.share
    amounts = own.predict(NEW_CLAIMS) * years
    np.testing.assert_allclose(predicted(NEW_CLAIMS).prediction, amounts)
    renamed = NEW_CLAIMS.rename(columns={"years": "term"})
    np.testing.assert_allclose(predicted(renamed, "--exposure term").prediction, amounts)
    np.testing.assert_allclose(predicted(renamed, "--exposure 3").prediction, amounts)
    for table in (NEW_CLAIMS, NEW_CLAIMS.drop(columns="outcome")):
        table.to_csv("bare.csv", index=False, header=False)
        written = sumsep("predict model.json bare.csv").stdout
        np.testing.assert_allclose(pd.read_csv(io.StringIO(written)).prediction, amounts)
    assert "no column 'years' for the exposure" in on_new("predict", renamed, status=2).stderr

    rate = (weights * y).sum() / (weights * years).sum()
    deviances = {
        name: metrics.mean_poisson_deviance(y, values, sample_weight=weights)
        for name, values in (("loss", amounts), ("baseline_loss", rate * years))
    }
    assert_has(evaluated(NEW_CLAIMS), expected_measures(y, amounts, weights) | deviances)
    assert_has(evaluated(NEW_CLAIMS.drop(columns="share")), expected_measures(y, amounts))

    assert "log scale" in on_new("predict", NEW_CLAIMS, "--explain 1").stderr
    model.to_onnx("model.onnx")
    [graph] = open_session("model.onnx").run(["prediction"], model.onnx_inputs(NEW_CLAIMS))
    np.testing.assert_allclose(graph, amounts, rtol=1e-9)

    faulty = NEW_CLAIMS.assign(years=years.mask(years.index == 7, 0))
    assert (
        "line 9: the exposure 'years' is 0"
        in on_new("evaluate", faulty.assign(outcome=1), status=2).stderr
    )
    faulty = NEW_CLAIMS.assign(outcome=y.mask(y.index == 3, -2))
    assert "line 5: the target 'outcome' is -2" in on_new("evaluate", faulty, status=2).stderr


def test_the_estimate_with_an_exposure_is_of_the_amounts():
    flags = f"{SMALL} --loss poisson --exposure years --folds 2 --cv-predictions cv.csv"
    text, rows = fit(CLAIMS, flags).stdout, pd.read_csv("cv.csv")
    deviance = metrics.mean_poisson_deviance(CLAIMS.outcome, rows.prediction)
    assert f"Cross-validated Poisson deviance: {deviance:#.4g} (2 folds" in text
    assert rows.prediction.sum() == pytest.approx(CLAIMS.outcome.sum(), rel=0.1)


def test_few_whole_numbers_are_classes_unless_the_task_is_given():
    scores = COSTS.assign(outcome=(COSTS.outcome // 30).astype(int))
    assert "--task regress" in fit(scores, QUICK, status=2).stderr  # one score has a single row
    scores = scores.assign(outcome=scores.outcome.clip(upper=6))
    result = fit(scores, QUICK)
    assert "Task: classification" in result.stdout and "--task regress" in result.stderr
    assert "Task: regression" in fit(scores, f"{QUICK} --task regress").stdout
    fit(
        COSTS.assign(outcome=np.arange(300) % 31),
        "--model additive --lam 1 --no-cv --task classify",
    )
    assert len(load_model("model.json").classes_) == 31


def test_a_few_fractions_are_classes_with_a_note():
    assert "--task regress" in fit(COSTS.assign(outcome=COSTS.share / 2), QUICK).stderr


@pytest.mark.parametrize("form", ["{} kg", "{} days"])
def test_a_quantity_with_one_unit_is_a_number(form):
    table = COSTS.assign(outcome=COSTS.outcome.map(form.format))
    assert "the task is regression" in fit(table, f"{QUICK} --no-cv").stderr


def test_rows_without_a_target_are_left_out_with_a_note():
    holed = COSTS.assign(outcome=COSTS.outcome.mask(COSTS.index % 10 == 0))
    assert "left out 30 of 300 rows" in fit(holed, QUICK).stderr
    result = on_new("evaluate", holed, "--format json")
    assert "Left out 30 of 300 rows" in result.stderr
    assert json.loads(result.stdout) == evaluated(holed.dropna())
    assert evaluated(COSTS[:1])["r2"] is None


def test_groups_and_times_are_held_out_as_for_classes():
    table = COSTS.assign(customer=np.arange(300) % 50, month=np.arange(300) // 50)
    fit(table, f"{SMALL} --group customer --folds 2 --cv-predictions cv.csv")
    assert pd.read_csv("cv.csv").fold.groupby(table.customer).nunique().max() == 1
    fit(table, f"{SMALL} --time month --folds 2 --cv-predictions cv.csv")
    assert pd.read_csv("cv.csv").fold.fillna(0).tolist() == (table.month // 2).tolist()
    fit(
        table.assign(share=table.month < 4).astype({"share": int}),
        f"{SMALL} --time month --folds 2 --weight share --cv-predictions cv.csv",
    )
    assert pd.read_csv("cv.csv").prediction.notna().equals(table.month.between(2, 3))


def test_reasons_go_the_way_that_is_asked_and_the_picture_is_drawn():
    fit(COSTS, QUICK)
    for toward, sign in (("high", 1), ("low", -1)):
        rows = predicted(NEW_COSTS, f"--explain 1 --toward {toward}")
        assert (sign * rows.contribution_1.dropna() > 0).all()
        assert (sign * (NEW_COSTS.power[rows.reason_1 == "power"] - 0.5) > -0.1).all()
    for flags in ("--proba", "--threshold 0.2", "--positive 1"):
        assert "predicts a number" in on_new("predict", NEW_COSTS, flags, 2).stderr
    assert "without an exposure" in on_new("predict", NEW_COSTS, "--exposure years", 2).stderr
    text = on_new("evaluate", NEW_COSTS, "--plot residuals.svg").stdout
    assert "Always predicting the mean" in text and "decile" in Path("residuals.svg").read_text()


@pytest.mark.parametrize(
    ("column", "value", "flags", "message"),
    [
        ("outcome", -1, "--loss poisson", "line 6: the target 'outcome' is -1"),
        ("outcome", -1, "--power 1.5", "line 6: the target 'outcome' is -1"),
        ("outcome", 0, "--loss gamma", "line 6: the target 'outcome' is 0"),
        ("outcome", "inf", "", "line 6"),
        ("outcome", "dear", "", "line 6"),
        ("years", 0, "--exposure years", "line 6: the exposure 'years' is 0"),
        ("years", "", "--exposure years", "line 6: the exposure 'years' is missing"),
        ("years", "long", "--exposure years", "line 6"),
        ("share", -3, "--weight share", "line 6: the weight 'share' is -3"),
    ],
)
def test_a_bad_value_is_refused_with_its_line(column, value, flags, message, monkeypatch):
    monkeypatch.setattr(SumSepRegressorCV, "fit", None)
    table = COSTS.astype(object)
    table.loc[0, "outcome"], table.loc[4, column] = None, value  # a row that is left out counts too
    assert message in fit(table, flags, status=2).stderr.lower()
    assert not Path("model.json").exists()


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({"outcome": 7.5}, "--task regress", "is 7.5 in every row"),
        ({"outcome": COSTS.years * 2}, "--exposure years", "per unit of exposure in every row"),
        ({"outcome": COSTS.region}, "--task regress", "line 2"),
        ({"share": 0}, "--weight share", "every weight is 0"),
        ({}, "--weight outcome", "is the target"),
        ({}, "--weight years --exposure years", "different columns"),
        ({}, "--weight shar", "Did you mean 'share'"),
        ({}, "--quantile 90", "--quantile must be"),
        ({}, "--power 7", "--power must be"),
        ({}, "--loss poisson --quantile 0.9", "goes with --loss quantile"),
        ({}, "--loss poisson,gamma", "one model"),
        ({}, "--loss poisson --task classify", "is for numbers"),
        ({}, "--threshold 0.2", "is for classes"),
        ({}, "--model additive", "is for classes"),
        ({}, "--param class_weight=balanced", "is for classes"),
    ],
)
def test_a_refusal_comes_before_any_fit(changes, flags, message, monkeypatch):
    monkeypatch.setattr(SumSepRegressorCV, "fit", None)
    assert message in fit(COSTS.assign(**changes), flags, status=2).stderr
