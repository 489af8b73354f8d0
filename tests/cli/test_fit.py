import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepClassifier
from sumsep_cli.models.estimators.loading import read_model
from tests.user_table import QUICK, fit, patients, predict, sumsep


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reported_error(result):
    return float(re.search(r"Cross-validated error: ([\d.]+)%", result.stdout)[1])


def test_the_default_model_shows_its_columns_and_its_error():
    table = patients().assign(name=[f"P{i}" for i in range(80)])
    table.loc[:4, "age"] = np.nan
    result = fit(table, "--jobs 1")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"train.csv: 80 rows", "ward category 01, 02, x 0", "name left out"} <= set(lines)
    assert any(re.fullmatch(r"age number \d+ to \d+ 5", line) for line in lines)
    assert "'name' is left out" in result.stderr
    assert reported_error(result) < 15
    assert type(read_model(Path("model.json"))[0]).__name__ == "SumSepClassifierCV"


def test_the_error_is_measured_on_rows_that_the_model_has_not_seen():
    table = patients().assign(outcome=np.random.default_rng(2).choice(["a", "b"], 80))
    result = fit(table, "--model sumsep --rank 4 --level 4 --lam 1e-8 --jobs 1")
    assert (predict(table)[0].prediction == table.outcome).mean() > 0.9
    assert reported_error(result) > 30


@pytest.mark.parametrize(
    "flags", ["--model sumsep --loss hh --rank 1,2 --level 1", "--model additive --segments 4"]
)
def test_other_models_select_their_parameters(flags):
    result = fit(patients(), f"{flags} --folds 3 --jobs 1")
    assert re.search("selected .*lam=", result.stdout)
    assert reported_error(result) < 20


def test_the_saved_model_is_the_estimator_on_all_rows():
    table = patients()
    fit(table, f"{QUICK} --no-cv --seed 3")
    X = table.drop(columns="outcome")
    own = SumSepClassifier(rank=2, level=1, lam=0.001, random_state=3).fit(X, table.outcome)
    saved = predict(table, "--proba")[0][["p_ill", "p_well"]]
    np.testing.assert_allclose(saved, own.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("name", ["cancer", "circle"])
def test_a_catalogue_set_needs_no_target(name):
    assert reported_error(sumsep(f"fit {name} -o model.json {QUICK} --folds 2 --seed 1")) < 12


@pytest.mark.parametrize("labels", [(1, 2), (-1, 1), (False, True), ("a_b%", "b [red]")])
def test_any_labels_give_the_same_model(labels):
    table = patients()
    fit(table)
    reference = predict(table, "--proba")[0]
    renaming = dict(zip(["ill", "well"], labels, strict=True))
    fit(table.assign(outcome=table.outcome.map(renaming)))
    predicted = predict(table, "--proba")[0]
    assert predicted.prediction.tolist() == [str(renaming[p]) for p in reference.prediction]
    assert predicted[f"p_{labels[1]}"].tolist() == reference.p_well.tolist()


def test_class_weights_name_the_labels_in_the_folds_too():
    table = patients().assign(outcome=np.where(np.arange(80) % 4, 2, 1))
    result = fit(table, f'{QUICK} --lam 1 --folds 2 --param class_weight={{"1":1000}}')
    assert set(predict(table)[0].prediction) == {"1"}
    assert reported_error(result) == 75


def test_constant_columns_are_harmless():
    nearly = 1 + np.arange(80) % 2 * 2.3e-16
    table = patients().assign(flat=7, nearly=nearly, once=np.arange(80) == 0)
    result = fit(table.astype({"once": int}), QUICK)
    assert "7 to 7 (constant)" in result.stdout
    assert reported_error(result) < 20


def test_with_only_constant_columns_the_model_predicts_the_prior():
    table = pd.DataFrame({"a": 1, "b": "x", "outcome": ["p", "q", "q", "q"] * 10})
    assert reported_error(fit(table, "--jobs 1")) == 25
    np.testing.assert_allclose(predict(table, "--proba")[0].p_q, 0.75, atol=0.02)


@pytest.mark.parametrize("flags", [f"{QUICK} --folds 10", "--folds 10 --jobs 1"])
def test_three_positives_in_ten_folds_run_with_a_note(flags):
    result = fit(patients(40).assign(outcome=np.arange(40) < 3), flags)
    assert "only 3 rows" in result.stderr
    assert "10 folds" in result.stdout


def test_four_rows_are_enough():
    assert "4 folds" in fit(patients(4).assign(ward="x", outcome=[*"abab"]), "--jobs 1").stdout


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({"outcome": "a"}, "", "only one class"),
        ({"outcome": np.linspace(0, 1, 80)}, "--model additive", "is for classes"),
        ({"outcome": ["a"] + ["b"] * 79}, "", "class 'a' has one row"),
        ({"age": [1, np.inf] + [2] * 78}, "", "line 3, column 'age'"),
        ({"age": [*range(79), "old"]}, "", "line 81, column 'age'"),
        ({}, "--target outcom", "Did you mean 'outcome'"),
        ({}, "--ignore dosis", "Did you mean 'dose'"),
        ({}, "--folds 1", "--folds must be from 2"),
        ({}, "--model sumsep --level 40", "level"),
        ({}, "--model sumsep --rank 100000", "rank"),
        ({}, "--model sumsep --lam -1", "lam"),
        ({}, "--model sumsep --loss ll,hh", "one model"),
        ({}, "--segments 3", "does not apply to auto"),
        ({}, "-o train.csv", "overwrite"),
        ({}, "-o .", "folder"),
    ],
)
def test_a_refusal_leaves_the_old_model(change, flags, message):
    Path("model.json").write_text("old")
    assert message in fit(patients().assign(**change), flags, status=2).stderr
    assert Path("model.json").read_text() == "old"


def test_names_stay_text_in_the_terminal():
    shown = fit(patients().rename(columns={"dose": "[red]<b>", "age": "\x1b[2J"})).stdout
    assert "[red]<b>" in shown
    assert r"\x1b[2J" in shown
