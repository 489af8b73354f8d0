"""A model reads a new file as it read its training file."""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from sumsep_cli import SumSepClassifier
from sumsep_cli.cli.main import main
from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.loading import read_model
from sumsep_cli.tables.files import delimited
from sumsep_cli.tables.files.training_file import TrainingFile
from sumsep_cli.tables.options import ReadOptions
from sumsep_cli.workflows.predicting import rows_for
from tests.user_table import QUICK, fit, patients, predict, sumsep

TABLE = patients()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)


def fit_text(content, flags="--target outcome"):
    Path("train").write_text(content)
    sumsep(f"fit ./train -o model.json {QUICK} --no-cv {flags}")


def blocks(content, **wanted):
    Path("new").write_text(content)
    model, extra = read_model(Path("model.json"))
    training = TrainingFile.read(extra, Path("model.json"))
    return list(rows_for(model, training, Path("new"), ReadOptions(), print, **wanted))


def read(content):
    return pd.concat(rows.X for rows in blocks(content))


def test_the_decimal_mark_is_kept_unless_the_file_clearly_differs(small_blocks):
    fit_text("n\tw\toutcome\n" + "3.550\t59,9\tp\n1.200\t93,2\tq\n" * 2)
    assert read("n\tw\n3.900\t70\n3.800\t80\n").n.tolist() == [3900, 3800]
    assert read("n\tw\n3.900\t70\n3.800\t80.5\n").n.tolist() == [3.9, 3.8]


def test_the_order_of_day_and_month_is_kept_unless_the_file_clearly_differs(small_blocks):
    fit_text("a,seen,outcome\n" + "1,25/03/2024,p\n2,01/06/2024,q\n" * 2)
    assert read("a,seen\n1,03/04/2024\n").seen.dt.month.tolist() == [4]
    assert read("a,seen\n1,03/04/2024\n1,05/25/2024\n").seen.dt.month.tolist() == [3, 5]
    with pytest.raises(InputError, match="line 2, column 'seen': '450' is a number, not a date"):
        read("a,seen\n1,450\n")


def test_an_order_given_by_a_flag_is_kept():
    fit_text("seen,y\n" + "03.04.2024,p\n01.06.2024,q\n" * 2, "--target y --month-first")
    assert read("seen\n05.04.2024\n").seen.dt.month.tolist() == [5]


def test_a_weekday_is_learned_from_a_file():
    days = pd.date_range("2024-01-01", periods=140)
    table = pd.DataFrame({"day": days.strftime("%d%b%Y"), "outcome": days.day_of_week > 4})
    assert "day" in fit(table, "--no-cv --jobs 1").stdout
    later = pd.DataFrame({"day": ["2024-06-05", "2024-06-08"]})
    assert predict(later)[0].prediction.tolist() == ["False", "True"]


def test_a_category_that_the_model_knows_is_never_missing():
    table = TABLE.assign(ward=TABLE.ward.replace("01", "NA"))
    fit(table, f"{QUICK} --no-cv --not-na NA")
    assert read("dose,ward,age\n1,NA,2\n1,N/A,2\n").ward.isna().tolist() == [False, True]


def test_blocks_give_one_table_and_one_note(request):
    fit(TABLE)
    table = TABLE.head(6).assign(ward=["x", "new"] * 3, name=[*"abcde", "Total"])
    expected = predict(table.iloc[:, ::-1], "--proba")[0]
    request.getfixturevalue("small_blocks")
    predicted, notes = predict(table.iloc[:, ::-1], "--proba")
    assert len(predicted) == 6 and predicted.equals(expected)
    assert notes.count("neutral") == 1 and "'ward' (3 rows)" in notes


def test_a_late_fault_leaves_the_old_output(small_blocks):
    fit(TABLE.head(20))
    Path("new.csv").write_text("dose,ward,age\n" + "0.5,x,30\n" * 3 + "high,x,30\n")
    Path("out.csv").write_text("old")
    assert "line 5" in sumsep("predict model.json new.csv -o out.csv", status=2).stderr
    assert Path("out.csv").read_text() == "old"


def test_a_column_that_is_not_used_may_be_absent_or_anything():
    fit(TABLE.assign(same=1))
    assert predict(TABLE)[0].equals(predict(TABLE.assign(same="text"))[0])


def test_standard_input_is_read():
    content = TABLE.to_csv(index=False)
    fitting = f"fit - --target outcome -o model.json --no-cv {QUICK}"
    assert "standard input: 80 rows" in CliRunner().invoke(main, fitting, input=content).stdout
    predicted = CliRunner().invoke(main, "predict model.json -", input=content).stdout
    assert predicted.split()[1:] == predict(TABLE)[0].prediction.tolist()


def test_a_short_libsvm_file_for_a_wide_model_is_read_quietly():
    fit_text("1 1:1 1000:1\n0 2:1 999:1\n" * 2, "")
    Path("new.svm").write_text("0 1:1\n0 2:1\n")
    result = sumsep("predict model.json new.svm")
    assert (result.stdout.split(), result.stderr) == (["prediction", "1", "0"], "")


def test_a_label_like_a_formula_survives_a_round_trip():
    fit(TABLE.assign(outcome=TABLE.outcome.map({"ill": "+ve", "well": "-ve"})))
    predicted = predict(TABLE)[0].prediction
    assert set(predicted) == {"'+ve", "'-ve"}
    fit(TABLE.assign(outcome=predicted))
    assert read_model(Path("model.json"))[0].classes_.tolist() == ["+ve", "-ve"]


def test_labels_and_kept_columns_are_read_beside_the_features():
    fit(TABLE)
    content = "id,dose,ward,age,outcome\n00007,1,x,2,WELL\n08,1,x,2,\n9,1,x,2,ill\n"
    [rows] = blocks(content, keep=["id"], labelled=True)
    assert rows.kept.id.tolist() == ["00007", "08", "9"] and rows.y.tolist() == [1, -1, 0]
    assert blocks("1,x,2,well\n" * 3, labelled=True)[0].y.tolist() == [1, 1, 1]
    [rows] = blocks(content.replace("ill", "dead"), labelled=True)
    assert rows.y.tolist() == [1, -1, 2] and rows.new_classes == ("dead",)


def test_a_model_fitted_on_an_array_takes_columns_by_position():
    X = TABLE[["dose", "age"]]
    with warnings.catch_warnings(action="ignore"):
        model = SumSepClassifier(2, 1, random_state=0).fit(X.to_numpy(), TABLE.outcome)
    model.save("model.json")
    predicted, notes = predict(X, "--proba")
    np.testing.assert_allclose(predicted.p_well, model.predict_proba(X.to_numpy())[:, 1])
    assert "order of training" in notes and "feature names" not in notes
    [rows] = blocks("y,a,b\nill,0.5,40\n", labelled=True, target="y")
    assert rows.X.tolist() == [[0.5, 40]] and rows.y.tolist() == [0]
    with pytest.raises(InputError, match="fitted on 2 without names"):
        blocks("a,b,c\n1,2,3\n")


@pytest.mark.parametrize("flags", [QUICK, "--model additive --projection rand1 --jobs 1"])
def test_a_column_in_another_unit_gets_one_note(request, flags):
    fit(TABLE, f"{flags} --no-cv")
    assert predict(TABLE)[1] == ""
    request.getfixturevalue("small_blocks")
    [note] = predict(TABLE.head(6).assign(dose=TABLE.dose * 100))[1].splitlines()
    assert "'dose' is outside its training range" in note and "100% of rows" in note


def test_a_sorted_score_is_used_when_named():
    table = TABLE.assign(score=range(1, 81), outcome=["ill"] * 40 + ["well"] * 40)
    assert "--use 'score'" in fit(table, status=2).stderr
    assert "left out" not in fit(table, f"{QUICK} --use score").stderr
    assert predict(table)[0].prediction.eq(table.outcome).mean() > 0.95
    X = table[["dose", "score"]]
    assert SumSepClassifier(1, 1, use=["score"]).fit(X, table.outcome).columns_[1].varies


def test_times_with_the_year_first_are_put_in_order_by_the_flag():
    days = pd.date_range("2023-01-01", periods=80, freq="5D")
    table, flags = TABLE.assign(day=days.strftime("%y/%m/%d")), f"{QUICK} --time day --format json"
    assert "--year-first" in fit(table, flags, status=2).stderr
    found = json.loads(fit(table, f"{flags} --year-first").stdout)
    expected = json.loads(fit(TABLE.assign(day=days), flags).stdout)
    assert found | {"seconds": 0} == expected | {"seconds": 0}
