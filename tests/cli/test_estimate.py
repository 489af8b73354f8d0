"""What `fit` says of new rows, and the tables on which plain folds would flatter it."""

import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from sumsep_cli import SumSepClassifier, SumSepClassifierCV, load_model
from sumsep_cli.tasks import metrics
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task
from sumsep_cli.workflows import estimating, fitting
from tests.user_table import QUICK, fit, noisy_patients, predict

AUTO = "--jobs 1 --folds 2"
# It has to select between memorising the rows and ignoring them.
SUMSEP = "--model sumsep --rank 4 --level 4 --lam 1e-8,1 --jobs 1 --folds 2"
TABLE = noisy_patients()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def auto_fits(monkeypatch):
    """Each fit of `auto`: its rows, groups, times and time limit. It takes all of that limit."""
    calls, clock, real = [], [0.0], SumSepClassifierCV.fit

    def spy(self, X, y, groups=None, times=None):
        calls.append((X, groups, times, self.time_limit))
        clock[0] += self.time_limit or 0
        return real(self.set_params(time_limit=None, rank=1, level=0), X, y, None, groups, times)

    monkeypatch.setattr(SumSepClassifierCV, "fit", spy)
    monkeypatch.setattr(fitting.TimeBudget, "load_kernels", lambda self: None)
    for module in (fitting, estimating):
        monkeypatch.setattr(module, "monotonic", lambda: clock[0])
    return calls


def estimate(table, flags):
    result = fit(table, f"{flags} --format json")
    return json.loads(result.stdout), result.stderr


def coin_flips(n_rows, share=0.5, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.random((n_rows, 4)).round(4), columns=[*"abcd"])
    return table.assign(outcome=np.where(random.random(n_rows) < share, "heads", "tails"))


def test_the_measures_are_those_of_the_out_of_fold_predictions():
    found, _ = estimate(TABLE, f"{QUICK} --cv-predictions cv.csv")
    rows = pd.read_csv("cv.csv")
    assert list(rows) == ["fold", "outcome", "prediction", "p_ill", "p_well"]
    assert rows.outcome.tolist() == TABLE.outcome.tolist()
    y, labels = (np.where(column == "ill", 0, 1) for column in (rows.outcome, rows.prediction))
    expected = metrics.measure(
        Task(y, (0, 1)), Predictions(labels, rows[["p_ill", "p_well"]].to_numpy())
    )
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["errors"] == pytest.approx(100 * pd.Series(y != labels).groupby(rows.fold).mean())
    assert (found["rows"], found["folds"], found["positive"]) == (80, 5, "ill")

    first = (rows.fold == 1).to_numpy()
    fit(TABLE[~first])
    np.testing.assert_allclose(predict(TABLE[first], "--proba")[0].p_ill, rows.p_ill[first], 0.02)


def test_the_table_of_thresholds_counts_the_out_of_fold_predictions():
    result = fit(TABLE.rename(columns={"age": "fold"}), f"{QUICK} --cv-predictions -")
    rows = pd.read_csv(io.StringIO(result.stdout))
    flagged, ill = rows.p_ill >= 0.2, rows.outcome == "ill"
    shares = (flagged.mean(), ill[flagged].mean(), flagged[ill].mean())
    line = next(line.split() for line in result.stderr.splitlines() if line.startswith("0.2 "))
    assert line[1:4] == [f"{share:.1%}" for share in shares]


@pytest.mark.parametrize("flags", [AUTO, SUMSEP])
@pytest.mark.parametrize("kind", ["thrice", "bootstrap", "oversampled"])
def test_copies_of_coin_flips_flatter_neither_the_estimate_nor_the_model(kind, flags):
    share = 0.2 if kind == "oversampled" else 0.5
    rows = coin_flips(150, share)
    table = {
        "thrice": pd.concat([rows] * 3),
        "bootstrap": rows.sample(450, replace=True, random_state=0),
        "oversampled": pd.concat([rows, *[rows[rows.outcome == "heads"]] * 3]),
    }[kind]
    found, notes = estimate(table, f"{flags} --cv-predictions cv.csv")
    assert found["auc"] < 0.65 and found["balanced"] > 38 and "share a fold" in notes
    assert pd.read_csv("cv.csv").fold.groupby(table.index).nunique().max() == 1
    if flags == AUTO:
        new = coin_flips(500, seed=1)
        probabilities = load_model("model.json").predict_proba(new)
        assert log_loss(new.outcome, probabilities) < 0.8


def test_copies_share_a_side_of_the_selection(monkeypatch):
    given, select = [], fitting.select
    monkeypatch.setattr(
        fitting, "select", lambda *args: given.append(args[1].task) or select(*args)
    )
    fit(pd.concat([coin_flips(40)] * 3), f"{SUMSEP} --no-cv")
    assert given[0].groups.tolist() == [*range(40)] * 3


def monthly_rows():
    """Five rows a customer, nearly alike, and a class that is the customer's own coin flip."""
    table = coin_flips(60).assign(customer_id=range(100, 160))
    table = pd.concat([table.assign(month=f"2024-0{m}-01") for m in range(1, 6)], ignore_index=True)
    return table.assign(a=table.a + np.random.default_rng(1).normal(0, 0.001, 300))


@pytest.mark.parametrize("flags", [AUTO, SUMSEP])
def test_new_customers_are_as_hard_as_they_are(flags):
    table = monthly_rows()
    found, notes = estimate(table, f"{flags} --group customer_id --cv-predictions cv.csv")
    assert found["error"] > 30 and "--group" not in notes
    assert pd.read_csv("cv.csv").fold.groupby(table.customer_id).nunique().max() == 1
    assert "customer_id" not in load_model("model.json").feature_names_in_


def test_auto_is_given_the_groups_of_its_own_rows(auto_fits):
    table = monthly_rows()
    assert "on new values of 'customer_id'" in fit(table, f"{AUTO} --group customer_id").stdout
    assert [len(X) for X, *_ in auto_fits] == [300, 150, 150]
    for X, groups, times, _ in auto_fits:
        assert times is None and groups.tolist() == (table.customer_id[X.index] - 100).tolist()


def test_in_time_each_fold_is_scored_on_later_rows(auto_fits):
    table = coin_flips(300).assign(month=monthly_rows().month.sample(frac=1, random_state=0).array)
    found, _ = estimate(table, "--jobs 1 --time month --cv-predictions cv.csv")
    month, rows = table.month.str[6].astype(int), pd.read_csv("cv.csv")
    assert (found["rows"], found["folds"]) == (180, 3)
    assert rows.fold.fillna(0).tolist() == (month - 2).clip(0).tolist()
    assert rows.p_heads.isna().equals(month < 3) and rows.outcome.equals(table.outcome)
    assert [month[X.index].max() for X, *_ in auto_fits] == [5, 4, 3, 2]
    for X, groups, times, _ in auto_fits:
        assert groups is None and "month" in X and (times == month[X.index] - 1).all()


@pytest.mark.parametrize(
    ("flags", "limits"),
    [
        ("--no-cv", [60]),
        ("", [30, 30]),
        ("--folds 2", [20, 20, 20]),
        ("--cv-predictions cv.csv", [10] * 6),
        ("--no-cv --grid class_weight=None,balanced", [20] * 3),
    ],
)
def test_all_fits_share_the_time_limit(auto_fits, flags, limits):
    fit(TABLE, f"--time-limit 60 --jobs 1 {flags}")
    assert [call[3] for call in auto_fits] == pytest.approx(limits)


def test_a_time_limit_too_short_for_any_search_still_gives_a_model_and_an_estimate():
    result = fit(TABLE, "--time-limit 0.001 --jobs 1")
    assert "(1 of 5 folds)" in result.stdout and "time limit ended" in result.stderr
    assert len(predict(TABLE)[0]) == 80


@pytest.mark.parametrize(
    ("of_a_class", "flags", "n_fitted"),
    [(1, "", 2), (17, "", 3), (1, "--folds 5", 5), (1, "--cv-predictions cv.csv", 5)],
)
def test_a_large_table_has_only_enough_folds_fitted(monkeypatch, of_a_class, flags, n_fitted):
    monkeypatch.setattr(estimating, "ENOUGH_ROWS", 30)
    monkeypatch.setattr(estimating, "ENOUGH_OF_A_CLASS", of_a_class)
    found, _ = estimate(TABLE.assign(outcome=np.arange(80) < 30), f"{QUICK} {flags}")
    assert (len(found["errors"]), found["rows"]) == (n_fitted, 16 * n_fitted)


def test_a_class_that_a_fold_lacks_is_wrong_there():
    table = monthly_rows()
    table.loc[table.customer_id == 100, "outcome"] = "edge"
    found, _ = estimate(table, f'{QUICK} --group customer_id --param class_weight={{"edge":2}}')
    assert found["recall"]["edge"] == 0 and found["rows"] == 300


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_outputs_go_through_links_pipes_devices_and_standard_output():
    Path("model.json").symlink_to("real.json")
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("pipe").read_text)
        fit(TABLE, f"{QUICK} --folds 2 --cv-predictions pipe")
    assert len(piped.result().splitlines()) == 81 and Path("pipe").is_fifo()
    assert Path("model.json").is_symlink()
    assert fit(TABLE, f"{QUICK} --folds 2 -o -").stdout == Path("real.json").read_text()
    assert "Cross-validated" in fit(TABLE, f"{QUICK} --folds 2 -o {os.devnull}").stdout
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--positive sick", "Unknown class for --positive"),
        ("--group wart", "Did you mean 'ward'"),
        ("--group ward", "has 3 groups"),
        ("--group site --no-cv", "has 1 group"),
        ("--group outcome", "is the target"),
        ("--time ward", "no number or date"),
        ("--group ward --time age", "has 3 groups"),
        ("--group age --time age", "different columns"),
        ("--time-limit 0", "--time-limit must be"),
        ("--time-limit 5 --model sumsep", "is for auto"),
        ("--time-limit 5 --param time_limit=3", "not both"),
        ("--cv-predictions cv.csv --no-cv", "--no-cv"),
        ("--cv-predictions cv.xlsx", "would hold CSV"),
        ("--cv-predictions train.csv", "overwrite"),
        ("--cv-predictions out -o ./out", "both name"),
        ("--cv-predictions - --format json", "only one"),
        ("-o model.xlsx", "would hold JSON"),
        ("-o train.csv/model.json", "not a folder"),
    ],
)
def test_a_refusal_comes_before_any_fit(auto_fits, flags, message):
    assert message in fit(TABLE.assign(site=1), flags, status=2).stderr
    assert not auto_fits


def test_worker_processes_give_the_same_estimate(monkeypatch):
    expected = estimate(TABLE, f"{QUICK} --folds 2")[0]
    monkeypatch.setattr(estimating, "SECONDS_WORTH_WORKERS", -1)
    assert estimate(TABLE, f"{QUICK} --folds 2 --jobs 2")[0] == expected


def test_a_repeated_id_gets_a_note_that_names_the_flag():
    table = coin_flips(300).assign(customer_id=monthly_rows().customer_id)
    assert "--group 'customer_id'" in fit(table).stderr


def failures(n_rows, seed, last_day=1.0):
    """A machine fails where `a` is high, but after `last_day` it is never run so hard."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(n_rows, 4)).round(3), columns=[*"abcd"])
    day = np.linspace(0, 1, n_rows)
    a = table.a.where((day <= last_day) | (table.a < 1.5), -table.a)
    return table.assign(a=a, day=day, outcome=np.where(a > 1.5, "fail", "ok"))


@pytest.mark.parametrize("flags", ["--jobs 1", "--model sumsep --rank 1 --lam 10,1e-4 --jobs 1"])
def test_with_no_late_failures_the_saved_model_is_as_good_as_the_estimate(flags):
    found, notes = estimate(
        failures(600, 0, last_day=0.55), f"{flags} --time day --ignore day --folds 3"
    )
    new = failures(2000, 1)
    recall = np.mean(load_model("model.json").predict(new[new.outcome == "fail"]) == "fail")
    assert recall > max(found["recall"]["fail"] - 0.15, 0.7)
    assert "latest fold has no row of class 'fail'" in notes and "does not hold" not in notes


def test_an_estimate_in_time_that_flatters_the_saved_model_is_said_to(monkeypatch):
    real = SumSepClassifier.fit

    def useless_on_all_rows(self, X, y):
        return real(self.set_params(lam=1e9 if len(y) == 600 else 1e-4), X, y)

    monkeypatch.setattr(SumSepClassifier, "fit", useless_on_all_rows)
    assert "does not hold" in estimate(failures(600, 0), f"{QUICK} --time day --folds 2")[1]


def test_in_a_panel_each_fold_is_scored_on_later_rows_of_new_customers(auto_fits):
    table = monthly_rows()
    text = fit(table, "--jobs 1 --group customer_id --time month --cv-predictions cv.csv").stdout
    assert "on later values of 'month' and new values of 'customer_id'" in text
    folds = pd.read_csv("cv.csv").fold
    assert folds.groupby(table.customer_id).count().eq(1).all()
    for fold, (X, groups, times, _) in zip((3, 2, 1), auto_fits[1:], strict=True):
        train, test = table.loc[X.index], table[folds == fold]
        assert train.month.max() < test.month.min() and train.customer_id.nunique() == 40
        assert set(train.customer_id).isdisjoint(test.customer_id)
        assert (groups == train.customer_id - 100).all() and times.max() == fold


@pytest.mark.parametrize("flags", [QUICK, f"{QUICK} --no-cv"])
def test_a_class_of_one_row_is_refused_with_its_line(flags):
    table = TABLE.assign(outcome=TABLE.outcome.mask(TABLE.index == 30, "wel"))
    assert "class 'wel' has one row (line 32)" in fit(table, flags, status=2).stderr
    assert not Path("model.json").exists()


def test_weights_reach_the_model_and_are_no_feature():
    flipped = TABLE.assign(outcome=TABLE.outcome.map({"ill": "well", "well": "ill"}), trust=0)
    fit(TABLE, f"{QUICK} --no-cv")
    expected = predict(TABLE, "--proba")[0].p_ill
    fit(pd.concat([TABLE.assign(trust=2), flipped]), f"{QUICK} --weight trust --folds 2")
    np.testing.assert_allclose(predict(TABLE, "--proba")[0].p_ill, expected)
