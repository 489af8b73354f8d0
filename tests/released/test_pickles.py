"""Estimators that the released version pickled. `make_fixtures.py` says what they are."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import sumsep_cli

FIXTURES = Path(__file__).with_name("fixtures")
EXPECTED = json.loads((FIXTURES / "estimators.json").read_text(encoding="utf-8"))
CLASSES = {
    "sumsep": "SumSepClassifier",
    "auto": "SumSepClassifierCV",
    "additive": "AdditiveClassifier",
    "projection": "RandomProjection",
}

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning",  # of the Pipeline
    "ignore::sklearn.exceptions.ConvergenceWarning",
    "ignore:.*colour",
)


def unpickled():
    return pickle.loads((FIXTURES / "estimators.pickle").read_bytes())


def table(file, name):
    """Two classes go with an array, and three with a frame that has categories."""
    rows, target = pd.read_csv(FIXTURES / file), name.split("/")[1]
    X = rows[["a", "b"]].to_numpy() if target == "two" else rows[["a", "b", "colour"]]
    return X, rows[target].to_numpy()


def assert_released_values(model, name):
    X = table("new.csv", name)[0]
    for method, values in EXPECTED[name].items():
        if method == "predict":
            assert model.predict(X).tolist() == values
        else:
            np.testing.assert_allclose(getattr(model, method)(X), values, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", EXPECTED)
def test_it_gives_the_same_values_and_can_be_pickled_again(name):
    model = unpickled()[name]
    again = pickle.loads(pickle.dumps(model))
    for loaded in (model, again, joblib.load(FIXTURES / "estimators.joblib")[name]):
        assert_released_values(loaded, name)


@pytest.mark.parametrize("name", EXPECTED)
def test_it_can_be_shown_cloned_and_fitted_again(name):
    model = unpickled()[name]
    assert repr(clone(model)) == repr(model)
    X, y = table("train.csv", name)
    method = "transform" if name.startswith("projection") else "decision_function"
    fresh, refitted = (getattr(m.fit(X, y), method)(X) for m in (clone(model), model))
    np.testing.assert_array_equal(refitted, fresh)


@pytest.mark.parametrize("name", ["sumsep/three", "auto/three", "projected/three"])
def test_it_can_be_saved_as_a_model_file(name, tmp_path):
    unpickled()[name].save(tmp_path / "model.json")
    assert_released_values(sumsep_cli.load_model(tmp_path / "model.json"), name)


@pytest.mark.parametrize("name", CLASSES)
def test_a_parameter_that_is_added_later_gets_its_default(name, monkeypatch):
    def __init__(self, random_state=None, *, added=7):
        self.random_state, self.added = random_state, added

    monkeypatch.setattr(getattr(sumsep_cli, CLASSES[name]), "__init__", __init__)
    assert clone(unpickled()[f"{name}/two"]).get_params() == {"added": 7, "random_state": 0}


def test_a_program_need_not_import_the_package_first():
    script = "import pickle, sys; print(len(pickle.load(sys.stdin.buffer)))"
    content = (FIXTURES / "estimators.pickle").read_bytes()
    printed = subprocess.check_output([sys.executable, "-c", script], input=content)
    assert int(printed) == len(EXPECTED)
