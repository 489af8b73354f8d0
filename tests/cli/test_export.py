import sys
from pathlib import Path

import numpy as np
import pytest

from tests.onnx_runs import open_session, run
from tests.user_table import QUICK, fit, patients, predict, sumsep

TABLE = patients()


@pytest.fixture(autouse=True)
def fitted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fit(TABLE)


def test_the_graph_agrees_with_predict():
    assert "Saved model.onnx" in sumsep("export model.json").stderr
    labels, probabilities = run(open_session("model.onnx"), TABLE)
    expected, _ = predict(TABLE, "--proba")
    assert labels.tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(probabilities, expected[["p_ill", "p_well"]], atol=1e-5)


def test_a_model_without_probabilities_says_so():
    fit(TABLE, f"{QUICK} --no-cv --loss hh")
    assert "scores" in sumsep("export model.json -o out/hinge.onnx").stderr
    assert open_session("out/hinge.onnx").get_outputs()[1].name == "scores"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("model.json -o model.json", "overwrite"),
        ("model.json -o .", "folder"),
        ("train.csv", "not JSON"),
        ("absent.json", "Cannot read"),
    ],
)
def test_bad_usage_is_refused_and_writes_nothing(arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in sumsep(f"export {arguments}", status=2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_absent_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "`onnx` extra" in sumsep("export model.json", status=1).stderr
