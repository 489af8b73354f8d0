"""The commands and Python share their model files, in both directions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifier, load_model
from tests.user_table import QUICK, fit, patients, predict

TABLE = patients()
X, WELL = TABLE.drop(columns="outcome"), TABLE["outcome"] == "well"
FRAMES = {
    "plain": X,
    "awkward names": X.set_axis(["Dose, in mg", "dose, in mg", ' é"= '], axis=1),
    "numbers as names": X.set_axis([7, 3, 5], axis=1),
    "text that a file would merge or miss": X.assign(
        ward=X["ward"].map({"01": "NA", "02": "Yes", "x": "yes"})
    ),
    "codes and truth values": X.assign(age=pd.Categorical(X["age"] % 3), ward=X["ward"] == "01"),
    "dates": X.assign(age=pd.Timestamp("2020-01-01") + pd.to_timedelta(X["age"] * 200, "h")),
}

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(features, labels=TABLE["outcome"]):
    model = SumSepClassifier(rank=2, level=1, random_state=0).fit(features, labels)
    model.save("model.json")
    return model


def assert_predict_gives(expected, table, flags=""):
    written, _ = predict(table, f"--proba {flags}")
    np.testing.assert_allclose(written.iloc[:, 1:], expected, atol=1e-5)


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_predict_takes_a_model_fitted_on_a_frame(frame):
    assert_predict_gives(saved(frame).predict_proba(frame), frame.iloc[:, ::-1], "--header")


def test_predict_takes_a_model_fitted_on_an_array():
    table = X[["dose", "age"]]
    assert_predict_gives(saved(table.to_numpy()).predict_proba(table.to_numpy()), table)


@pytest.mark.parametrize("labels", [WELL, WELL * 7, WELL.map({False: "007", True: "7"})])
def test_predict_writes_the_labels_as_python_has_them(labels):
    model = AdditiveClassifier(random_state=0).fit(X, labels)
    model.save("model.json")
    assert predict(X)[0]["prediction"].tolist() == [str(label) for label in model.predict(X)]


def test_python_opens_the_file_of_fit_and_saves_it_unchanged():
    fit(TABLE, f"{QUICK} --no-cv --na unknown")
    model = load_model("model.json")
    assert_predict_gives(model.predict_proba(X), X)
    model.save("again.json")
    before, after = (json.loads(Path(name).read_text()) for name in ("model.json", "again.json"))
    assert after == before and after["columns"][0]["rules"]["na"] == ["unknown"]
