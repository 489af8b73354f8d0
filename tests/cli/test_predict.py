import io
import json
import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepClassifier, load_model
from sumsep_cli.tables.files import delimited
from tests.user_table import QUICK, fit, patients, predict, sumsep

TABLE = patients()


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit(TABLE)


def probabilities(table, flags=""):
    return predict(table, f"--proba {flags}")[0].p_well.tolist()


def test_one_prediction_for_each_row():
    predicted = predict(TABLE, "--proba")[0]
    assert list(predicted) == ["prediction", "p_ill", "p_well"]
    assert (predicted.prediction == TABLE.outcome).mean() > 0.9
    assert (predicted.prediction == "well").equals(predicted.p_well > 0.5)
    assert sumsep("predict model.json new.csv -o out.csv").stdout == ""
    assert Path("out.csv").read_text().split() == ["prediction", *predicted.prediction]


def test_columns_are_matched_by_name():
    shuffled = TABLE[["age", "ward", "dose"]].assign(other="inf").rename(columns=str.upper)
    assert probabilities(shuffled) == probabilities(TABLE)


@pytest.mark.parametrize("columns", [list(TABLE), list(TABLE)[:-1]])
def test_without_a_header_columns_are_taken_in_the_order_of_training(columns):
    TABLE[columns].to_csv("bare.csv", index=False, header=False)
    result = sumsep("predict model.json bare.csv --proba")
    assert result.stdout == sumsep("predict model.json train.csv --proba").stdout
    assert "order of training" in result.stderr


@pytest.mark.parametrize("spelling", ["01", 1, 1.0, " 01"])
def test_a_category_that_looks_like_a_number_is_still_that_category(spelling):
    rows = TABLE.ward == "01"
    expected = np.array(probabilities(TABLE))[rows]
    assert probabilities(TABLE[rows].assign(ward=spelling)) == pytest.approx(expected)


def test_an_unseen_category_is_neutral_with_a_note():
    rows = pd.DataFrame({"dose": 0.4, "age": 50, "ward": ["01", "new", "02"]})
    predicted, notes = predict(rows, "--proba")
    assert predicted.p_well.is_monotonic_decreasing
    assert "'ward'" in notes
    assert "neutral" in notes


@pytest.mark.parametrize("empty", [["age"], ["ward"], ["age", "ward", "dose", "outcome"]])
def test_missing_values_lose_no_row(empty):
    rows = TABLE.head(3).assign(**dict.fromkeys(empty, np.nan))
    assert np.isfinite(probabilities(pd.concat([TABLE.head(1), rows]))).sum() == 4
    assert np.isfinite(probabilities(rows.assign(outcome="ill"))).sum() == 3


def test_values_beyond_the_training_range_are_clipped():
    doses = [-5, TABLE.dose.min(), TABLE.dose.max(), 1.0, 1e9]
    p = probabilities(pd.DataFrame({"dose": doses, "ward": "x", "age": 40}))
    assert p[0] == p[1] < p[2] == p[3] == p[4]


def test_markers_of_missing_values_are_remembered():
    fit(TABLE.assign(dose=TABLE.dose.mask(TABLE.age < 30, -999)), f"{QUICK} --no-cv --na -999")
    assert probabilities(TABLE.assign(dose=-999)) == probabilities(TABLE.assign(dose=np.nan))


def test_several_classes_and_labels_that_look_like_formulas():
    labels = np.array(["-1", "=1+1", "<b>"])[(TABLE.dose * 3).astype(int)]
    fit(TABLE.assign(outcome=labels), "--no-cv --jobs 1")
    predicted = predict(TABLE, "--proba")[0].set_index("prediction")
    assert set(predicted.index) == {"-1", "'=1+1", "<b>"}
    assert (predicted.loc["'=1+1"].idxmax(axis=1) == "p_=1+1").all()
    np.testing.assert_allclose(predicted.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("dosis,ward,age\n1,x,2\n", "", "'dose', which is missing. Add it. Did you mean 'dosis'"),
        ("dose,ward,age\nhigh,x,2\n", "", "line 2, column 'dose': 'high'"),
        ("dose,ward,age\n1,x,2\n1,x,inf\n", "", "line 3, column 'age'"),
        ("1,2\n3,4\n", "", "no header"),
        ("dose,ward,age\n1,x,2\n", "-o new.csv", "overwrite"),
        ("dose,ward,age\n1,x,2\n", "-o model.json", "overwrite"),
        ("dose,ward,age\n1,x,2\n", "-o out.xlsx", "would hold CSV"),
        ("dose,ward,age\n1,x,2\n", "--keep wart", "Did you mean 'ward'"),
        ("dose,ward,age,prediction\n1,x,2,a\n", "--keep prediction", "of its own"),
        ("dose,ward,age\n1,x,2\n", "--threshold -1", "from 0 to 1"),
        ("dose,ward,age\n1,x,2\n", "--explain 0", "--explain"),
    ],
)
def test_refusals(text, flags, message):
    Path("new.csv").write_text(text)
    assert message in sumsep(f"predict model.json new.csv {flags}", status=2).stderr


def test_probabilities_need_a_loss_that_gives_them():
    fit(TABLE, f"{QUICK} --no-cv --loss hh")
    assert "--proba" in sumsep("predict model.json train.csv --proba", status=2).stderr


@pytest.mark.parametrize("command", ["predict model.json train.csv", "plot model.json"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: '{"a": 1}', "not a sumsep model"),
        (lambda text: json.dumps(json.loads(text) | {"version": 99}), "format 99"),
        (lambda text: json.dumps(json.loads(text) | {"extra": {"columns": 1}}), "damaged"),
    ],
)
def test_a_bad_model_file_is_refused_and_left_alone(command, damage, message):
    text = damage(Path("model.json").read_text())
    Path("model.json").write_text(text)
    assert message in sumsep(command, status=2).stderr
    assert Path("model.json").read_text() == text


def as_text(flags):
    output = sumsep(f"predict model.json new.csv {flags}").stdout
    return pd.read_csv(io.StringIO(output), dtype=str, keep_default_na=False)


@pytest.fixture(params=[False, True], ids=["whole", "in blocks"])
def blocks(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
        monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)


def test_kept_columns_are_copied_as_they_are_written(blocks):
    ids = ["00007", "1e5", "NA", "", "12345678901234567890", "a, b", "=1+1", "'=2"]
    TABLE.head(8).assign(id=ids, dose="0.50").to_csv("new.csv", index=False)
    found = as_text("--keep id,dose --keep ward")
    assert list(found) == ["id", "dose", "ward", "prediction"]
    assert found.id.tolist() == [*ids[:6], "'=1+1", "'=2"] and set(found.dose) == {"0.50"}


@pytest.mark.parametrize(("flags", "positive"), [("", "ill"), ("--positive well", "well")])
def test_a_threshold_is_for_the_positive_class(flags, positive):
    predicted = predict(TABLE, f"--proba --threshold 0.1 {flags}")[0]
    assert (predicted.prediction == positive).equals(predicted[f"p_{positive}"] >= 0.1)
    assert not predicted.prediction.equals(predict(TABLE)[0].prediction)


def test_reasons_favour_the_positive_class_and_quote_the_file(blocks):
    rows = TABLE.head(6)
    written = rows.assign(dose=rows.dose.map("{:.5f}".format), ward=rows.ward.str.upper())
    written.rename(columns=str.title).to_csv("new.csv", index=False)
    found = as_text("--explain 2")
    expected = load_model("model.json").explain(rows, "ill").drop(columns="baseline")
    assert found.reason_1.tolist() == expected.abs().idxmax(axis=1).tolist()
    for row, rank in product(range(6), "12"):
        name = found[f"reason_{rank}"][row]
        assert found[f"value_{rank}"][row] == str(written[name][row])
        assert float(found[f"contribution_{rank}"][row]) == pytest.approx(expected[name][row])


def test_reasons_of_a_model_fitted_on_an_array():
    model = SumSepClassifier(2, 1, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        model.fit(TABLE[["age", "dose"]].to_numpy(), TABLE.outcome).save("model.json")
    Path("new.csv").write_text("years,mg\n50,0.990\n")
    found = as_text("--explain 1 --keep years")
    assert found.iloc[0, :4].tolist() == ["50", "well", "x1", "0.990"]
    assert float(found.contribution_1[0]) > 0
