"""Estimators that the released versions pickled or saved. `make_fixtures.py` says what they are."""

import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from sklearn.base import clone

import sumsep_cli
from tests.released.cases import FIRST, FOLDERS, PREDICTING, SECOND, THIRD, observed, table

EXPECTED = {r: json.loads((FOLDERS[r] / "estimators.json").read_bytes()) for r in FOLDERS}
CASES = [(release, name) for release in EXPECTED for name in EXPECTED[release]]
# What each model file has once it is loaded.
SAVED = {
    (release, name): names
    for release in (SECOND, THIRD)
    for name, names in json.loads((FOLDERS[release] / "saved.json").read_bytes()).items()
}
CLASSES = {
    "sumsep": "SumSepClassifier",
    "auto": "SumSepClassifierCV",
    "additive": "AdditiveClassifier",
    "projection": "RandomProjection",
}

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.InconsistentVersionWarning",  # of the Pipeline
    "ignore::sklearn.exceptions.ConvergenceWarning",
    "ignore:.*(colour|'id')",
)


def unpickled(release):
    return pickle.loads((FOLDERS[release] / "estimators.pickle").read_bytes())


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(part) for key, part in value.items()}
    if isinstance(value, list):
        return [approximately(part) for part in value]
    if isinstance(value, float):
        return pytest.approx(value, rel=1e-9, abs=1e-12, nan_ok=True)
    return value


def assert_released_values(model, release, name, only=None):
    X = table(release, "new.csv", name.split("/")[1])[0]
    for key, expected in EXPECTED[release][name].items():
        if only is None or key in only:
            assert observed(model, X, [key])[key] == approximately(expected), key


@pytest.mark.parametrize(("release", "name"), CASES)
def test_it_gives_the_same_values_and_can_be_pickled_again(release, name):
    model = unpickled(release)[name]
    assert_released_values(model, release, name)
    again = pickle.loads(pickle.dumps(model))
    for loaded in (again, joblib.load(FOLDERS[release] / "estimators.joblib")[name]):
        assert_released_values(loaded, release, name)


@pytest.mark.parametrize(("release", "name"), CASES)
def test_it_can_be_shown_cloned_and_fitted_again_with_the_same_attributes(release, name):
    model = unpickled(release)[name]
    assert repr(clone(model)) == repr(model)
    X, y = table(release, "train.csv", name.split("/")[1])
    method = next(m for m in ("decision_function", "transform", "predict") if hasattr(model, m))
    fresh, refitted = (getattr(m.fit(X, y), method)(X) for m in (clone(model), model))
    np.testing.assert_array_equal(refitted, fresh)

    released = EXPECTED[release][name]
    today = observed(model, table(release, "new.csv", name.split("/")[1])[0], released)
    for key, old in released.items():
        assert type(today[key]) is type(old), key
        if key in ("classes_", "n_features_in_", "feature_names_in_"):
            assert today[key] == old
        elif key in ("explain", "interactions"):
            assert list(today[key]) == list(old)
    assert {"level", "rank"} & set(released.get("best_params_", ())) <= set(
        today.get("best_params_", ())
    )


@pytest.mark.parametrize(("release", "name"), SAVED)
def test_a_model_file_from_python_opens_whole_and_can_be_saved_again(release, name, tmp_path):
    model = sumsep_cli.load_model(FOLDERS[release] / f"python-{name.replace('/', '-')}.json")
    assert repr(model) == repr(unpickled(release)[name])
    model.save(tmp_path / "again.json")
    for loaded in (model, sumsep_cli.load_model(tmp_path / "again.json")):
        assert_released_values(loaded, release, name, SAVED[release, name])


@pytest.mark.parametrize(
    ("release", "name"),
    [(FIRST, f"{name}/three") for name in ("sumsep", "auto", "projected")] + [*SAVED],
)
def test_it_can_be_saved_as_a_model_file(release, name, tmp_path):
    unpickled(release)[name].save(tmp_path / "model.json")
    loaded = sumsep_cli.load_model(tmp_path / "model.json")
    assert_released_values(loaded, release, name, SAVED.get((release, name), PREDICTING))


@pytest.mark.parametrize("release", FOLDERS)
@pytest.mark.parametrize("name", CLASSES)
def test_a_parameter_that_is_added_later_gets_its_default(release, name, monkeypatch):
    def __init__(self, random_state=None, *, added=7):
        self.random_state, self.added = random_state, added

    monkeypatch.setattr(getattr(sumsep_cli, CLASSES[name]), "__init__", __init__)
    assert clone(unpickled(release)[f"{name}/two"]).get_params() == {"added": 7, "random_state": 0}


def test_a_program_need_not_import_the_package_first():
    script = "import pickle, sys; print(sum(len(pickle.load(open(p, 'rb'))) for p in sys.argv[1:]))"
    files = [folder / "estimators.pickle" for folder in FOLDERS.values()]
    assert int(subprocess.check_output([sys.executable, "-c", script, *files])) == len(CASES)
