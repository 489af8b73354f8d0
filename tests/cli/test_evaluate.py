import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from sumsep_cli import SumSepClassifier, load_model
from sumsep_cli.cli.main import main
from sumsep_cli.tables.files import delimited
from sumsep_cli.tasks import metrics
from sumsep_cli.tasks.predictions import Predictions
from sumsep_cli.tasks.task import Task
from tests.user_table import QUICK, fit, noisy_patients, predict, sumsep

TRAIN, TEST = noisy_patients(200).iloc[:120], noisy_patients(200).iloc[120:]


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit(TRAIN)


def evaluate(table, flags="", status=0):
    table.to_csv("test.csv", index=False)
    return sumsep(f"evaluate model.json test.csv {flags}", status)


def measures(table, flags=""):
    return json.loads(evaluate(table, f"--format json {flags}").stdout)


def three_classes(table):
    return table.assign(outcome=np.where(table.age > 60, "Old", table.outcome))


@pytest.mark.parametrize("flags", ["", "--threshold 0.2"])
def test_the_measures_are_those_of_the_predictions(flags):
    found, predicted = measures(TEST, flags), predict(TEST, f"--proba {flags}")[0]
    y, labels = (np.where(c == "ill", 0, 1) for c in (TEST.outcome, predicted.prediction))
    expected = metrics.measure(
        Task(y, (0, 1)), Predictions(labels, predicted[["p_ill", "p_well"]].to_numpy())
    )
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    counts = pd.crosstab(y, labels).to_numpy()
    assert (found["rows"], found["classes"], found["positive"]) == (80, ["ill", "well"], "ill")
    assert found["confusion"] == counts.tolist()
    assert [*found["precision"].values()] == pytest.approx(counts.diagonal() / counts.sum(axis=0))
    assert [*found["recall"].values()] == pytest.approx(counts.diagonal() / counts.sum(axis=1))
    assert found["majority_error"] == pytest.approx(100 * np.mean(y == 0))
    text = evaluate(TEST, flags).stdout
    assert f"Test error: {expected['error']:.2f}%" in text and f"{expected['auc']:.4f}" in text


def test_blocks_and_standard_input_change_nothing(monkeypatch):
    table = TEST.head(12).assign(outcome=[None, "new", "NEW", *TEST.outcome[:9]])
    expected = measures(table)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    command, content = "evaluate model.json - --format json", table.to_csv(index=False)
    assert json.loads(CliRunner().invoke(main, command, input=content).stdout) == expected


def test_a_new_class_counts_as_errors_and_unlabelled_rows_are_left_out():
    extra = TEST.head(5).assign(outcome=["dead", "Dead", "dead", None, "NA"])
    result = evaluate(pd.concat([TEST, extra]), "--format json")
    found, plain = json.loads(result.stdout), measures(TEST)
    assert (found["rows"], found["classes"][2:], found["recall"]["dead"]) == (83, ["dead"], 0)
    assert found["error"] * 83 == pytest.approx(plain["error"] * 80 + 300)
    assert (found["logloss"], found["auc"]) == pytest.approx((plain["logloss"], plain["auc"]))
    assert "2 of 85 rows" in result.stderr and "no class 'dead'" in result.stderr


def test_a_missing_class_has_no_recall_and_leaves_no_curves():
    well = TEST[TEST.outcome == "well"]
    found = measures(well)
    assert (found["auc"], found["recall"]["ill"], found["majority_error"]) == (None, None, 0)
    assert found["balanced"] == pytest.approx(found["error"]) and found["logloss"] > 0
    result = evaluate(well, "--plot curves.png", status=2)
    assert "No row has the class 'ill'" in result.stderr and "curves need" in result.stderr


def test_with_several_classes_a_threshold_needs_a_positive_one():
    fit(three_classes(TRAIN))
    table = three_classes(TEST)
    found, predicted = measures(table), predict(table, "--proba")[0]
    y = pd.Categorical(table.outcome, found["classes"]).codes
    assert found["auc"] == pytest.approx(roc_auc_score(y, predicted.iloc[:, 1:], multi_class="ovr"))
    assert found["positive"] is None
    assert "--positive" in evaluate(table, "--threshold 0.1", status=2).stderr
    found = measures(table, "--threshold 0.1 --positive ILL")
    assert sum(row[1] for row in found["confusion"]) == (predicted.p_ill >= 0.1).sum()


def test_a_model_without_probabilities_is_ranked_by_its_decision_values():
    fit(TRAIN, f"{QUICK} --no-cv --loss hh")
    found, values = measures(TEST), load_model("model.json").decision_function(TEST)
    y = np.where(TEST.outcome == "ill", 0, 1)
    assert found["auc"] == pytest.approx(roc_auc_score(y, values))
    assert found["logloss"] is None
    assert "no probabilities" in evaluate(TEST, "--threshold 0.3", status=2).stderr


def test_the_positive_class_survives_loading_and_saving():
    fit(TRAIN, f"{QUICK} --no-cv --positive Well")
    load_model("model.json").save("model.json")
    assert measures(TEST)["positive"] == "well"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_model_from_python_takes_the_spare_column_as_its_target():
    model = SumSepClassifier(2, 1, random_state=0).fit(TRAIN.iloc[:, :3], TRAIN.outcome)
    model.save("model.json")
    result = evaluate(TEST, "--format json")
    error = 100 * (1 - model.score(TEST.iloc[:, :3], TEST.outcome))
    assert json.loads(result.stdout)["error"] == pytest.approx(error)
    assert "the second, 'well'" in result.stderr
    assert "--target" in evaluate(TEST.assign(id=1), status=2).stderr
    assert measures(TEST.assign(id=1), "--target outcome")["error"] == pytest.approx(error)


@pytest.mark.parametrize("name", ["auto", "sumsep", "hinge", "additive"])
def test_a_model_of_format_1_is_judged_and_explained(name):
    folder = Path(__file__).parents[1] / "released" / "fixtures"
    for source, copy in ((f"model-{name}.json", "model.json"), ("train.csv", "train.csv")):
        Path(copy).write_bytes((folder / source).read_bytes())
    found = json.loads(sumsep("evaluate model.json train.csv --format json").stdout)
    assert found["rows"] == 60 and found["error"] < found["majority_error"]
    if name == "additive":  # which has random projections; refused before the file is opened
        assert "projections" in sumsep("predict model.json absent --explain 1", status=2).stderr
    else:
        assert "reason_1" in sumsep("predict model.json train.csv --explain 1").stdout


def test_the_curves_are_drawn():
    assert "Saved" in evaluate(TEST, "--plot curves.svg --threshold 0.2").stderr
    assert "threshold 0.2" in Path("curves.svg").read_text()


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({}, "--threshold 20", "from 0 to 1"),
        ({}, "--threshold nan", "from 0 to 1"),
        ({}, "--positive sick", "Unknown class for --positive"),
        ({}, "--target outcom", "Did you mean 'outcome'"),
        ({}, "--target age", "none of the model's classes"),
        ({}, "--plot curves.gif", ".png"),
        ({}, "--plot test.csv/curves.png", "not a folder"),
        ({"outcome": None}, "", "No row has a label"),
    ],
)
def test_refusals(change, flags, message):
    result = evaluate(TEST.assign(**change), flags, status=2)
    assert message in result.stderr and not result.stdout


def test_a_file_without_its_target_is_refused():
    assert "no column 'outcome'" in evaluate(TEST.drop(columns="outcome"), status=2).stderr
