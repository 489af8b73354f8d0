"""What all estimators share: one fitted model, set in one step, and the reading of targets."""

import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import RFE, SelectFromModel

from sumsep_cli import AdditiveClassifier, SumSepClassifier, SumSepClassifierCV
from sumsep_cli.errors import ColumnWarning, TargetWarning
from sumsep_cli.models.estimators import base
from sumsep_cli.models.inputs.targets import read_labels, read_numbers

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

_rng = np.random.default_rng(0)
TABLE = pd.DataFrame(_rng.random((90, 4)), columns=[*"abcd"])
Y = (TABLE.a + TABLE.c > 1).to_numpy()
WIDER = pd.DataFrame(_rng.random((60, 9))).add_prefix("w")
QUICK = SumSepClassifier(rank=1, level=1, random_state=0)
MODELS = {
    "sumsep": QUICK,
    "auto": SumSepClassifierCV(rank=1, level=1, random_state=0),
    "additive": AdditiveClassifier(random_state=0),
    "projected": AdditiveClassifier(projection="rand1", random_state=0),
}
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def interrupt(*args, **kwargs):
    raise KeyboardInterrupt


@every_model
def test_a_refused_or_interrupted_fit_changes_nothing(model, monkeypatch):
    fresh, model = clone(model), clone(model).fit(TABLE, Y)
    before, scores, three = dict(vars(model)), model.decision_function(TABLE), np.arange(60) % 3
    for X, y in ((WIDER, three[1:]), (WIDER, three * 0), (WIDER.assign(w8=np.inf), three)):
        with pytest.raises(ValueError, match=r"equally long|one class|infinity"):
            model.fit(X, y)
    monkeypatch.setattr(base, "FittedModel", interrupt)  # when all the work is done
    for one in (model, fresh):
        with pytest.raises(KeyboardInterrupt):
            one.fit(WIDER, three)
    assert vars(model) == before and model.feature_names_in_.tolist() == [*"abcd"]
    np.testing.assert_array_equal(model.decision_function(TABLE), scores)
    with pytest.raises(NotFittedError):
        fresh.predict(WIDER)
    assert not hasattr(fresh, "classes_") and not hasattr(fresh, "n_features_in_")


@pytest.mark.parametrize(
    ("name", "params", "by_row"),
    [("sumsep", {"level": [1, 2]}, {}), ("auto", {}, {"groups": np.zeros(60)})],
)
def test_a_refusal_after_the_table_is_read_leaves_the_old_model(name, params, by_row):
    model = clone(MODELS[name]).fit(TABLE, Y)
    probabilities = model.predict_proba(TABLE)
    with pytest.raises(ValueError, match=r"entries|one group"):
        model.set_params(**params).fit(WIDER, np.arange(60) % 3, **by_row)
    np.testing.assert_array_equal(model.predict_proba(TABLE), probabilities)
    with pytest.raises(ValueError, match="'a'"):
        model.predict(WIDER)


@pytest.mark.parametrize(
    ("name", "params"), [("sumsep", {"loss": "hh"}), ("projected", {"keep_original": True})]
)
def test_parameters_that_are_set_after_a_fit_wait_for_the_next(name, params):
    model = clone(MODELS[name]).fit(TABLE, Y)
    changed = copy.deepcopy(model).set_params(**params)
    assert hasattr(changed, "predict_proba") == hasattr(model, "predict_proba")
    np.testing.assert_array_equal(changed.decision_function(TABLE), model.decision_function(TABLE))


def test_attributes_can_be_assigned_but_not_made_to_disagree():
    model = AdditiveClassifier(random_state=0).fit(TABLE, Y)
    scores = model.decision_function(TABLE)
    model.intercept_ = model.intercept_ + 2
    model.classes_ = np.array(["low", "high"])
    np.testing.assert_allclose(model.decision_function(TABLE), scores + 2)
    assert set(pickle.loads(pickle.dumps(model)).predict(TABLE)) <= {"low", "high"}
    narrow = clone(QUICK).fit(TABLE, Y)
    with pytest.raises(ValueError, match="do not fit"):
        narrow.expansion_ = clone(QUICK).fit(WIDER, np.arange(60) % 2).expansion_


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (pd.Series(Y, dtype="boolean"), [False, True]),
        (pd.Series(Y, dtype="bool[pyarrow]"), [False, True]),
        (pd.Series(Y, dtype=object), [False, True]),
        (pd.Series(Y, dtype="category"), [False, True]),
        (pd.array(Y, "boolean"), [False, True]),
        (pl.Series(Y), [False, True]),
        (pd.Series(Y + 2**60, dtype="Int64"), [2**60, 2**60 + 1]),
        (pd.Series(Y * 3, dtype="UInt8"), [0, 3]),
        (pd.Series(Y * 3, dtype=object), [0, 3]),
        (pd.Series([True, 1, 0, False, 1] * 18, dtype=object), [0, 1]),
        (pd.Series(np.where(Y, "b", "a"), dtype="string"), ["a", "b"]),
    ],
)
def test_the_labels_are_the_users_own(y, classes):
    model = clone(QUICK).fit(TABLE, y)
    assert repr(model.classes_.tolist()) == repr(classes)
    assert type(model.predict(TABLE).tolist()[0]) is type(classes[0])
    assert model.score(TABLE, y) == np.mean(model.predict(TABLE) == np.array(list(y)))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (pd.Series([True, None, False], dtype="boolean"), "NaN"),
        (pd.Series([1, None, 0], dtype="Int64"), "NaN"),
        (pd.Series(["a", 1, "b"]), "mixes text"),
        ([0.5, 1.7, 2.2], "SumSepRegressorCV"),
    ],
)
def test_labels_that_are_refused(y, message):
    with pytest.raises(ValueError, match=message):
        read_labels(y)


@pytest.mark.parametrize(
    "y", [_rng.integers(100, 700, 90) * 1000.0, _rng.poisson(6, 90), np.arange(90) % 60]
)
def test_prices_and_counts_given_to_a_classifier_get_one_note_that_names_the_regressor(y):
    with pytest.warns(TargetWarning, match="SumSepRegressorCV") as caught:
        AdditiveClassifier(steps=1).fit(TABLE, y)
    assert [one.filename for one in caught if "classes" in str(one.message)] == [__file__]


@pytest.mark.parametrize("y", [np.arange(260) % 26, _rng.poisson(1, 90), np.arange(90).astype(str)])
def test_ordinary_classes_get_no_note(y):
    with warnings.catch_warnings(action="error"):
        assert len(read_labels(y)[0]) == len(set(y))


@pytest.mark.parametrize(
    ("y", "message"),
    [([1, np.nan], "Row 2 .* NaN"), ([1, 2, -np.inf], "Row 3 .* infinity"), (["1", "x"], "Row 2")],
)
def test_a_target_that_is_no_number_is_refused_with_its_row(y, message):
    with pytest.raises(ValueError, match=message):
        read_numbers(y)


@pytest.mark.parametrize("name", ["sumsep", "additive"])
def test_features_can_be_selected_as_the_docs_say(name):
    getter = {"importance_getter": "feature_importances_"} if name == "additive" else {}
    for selector in (
        RFE(MODELS[name], n_features_to_select=2, **getter),
        SelectFromModel(MODELS[name], **getter),
    ):
        assert selector.fit(TABLE, Y).get_feature_names_out().tolist() == ["a", "c"]


@pytest.mark.parametrize("n_jobs", [0, "x", 1.5])
@pytest.mark.parametrize("name", ["sumsep", "auto"])
def test_n_jobs_follows_scikit_learns_rule(name, n_jobs):
    with pytest.raises(ValueError, match="n_jobs"):
        clone(MODELS[name]).set_params(n_jobs=n_jobs).fit(TABLE, Y)
    model = clone(MODELS[name]).set_params(n_jobs=np.int64(-1)).fit(TABLE, Y)
    with pytest.raises(ValueError, match="n_jobs"):
        model.set_params(n_jobs=n_jobs).predict(TABLE)


@every_model
def test_use_keeps_a_column_that_looks_like_an_id(model):
    X, y = TABLE.assign(id=np.arange(1, 91)), np.arange(90) > 44
    with pytest.warns(ColumnWarning, match="use"):
        assert not clone(model).fit(X, y).columns_[4].varies
    assert clone(model).set_params(use=["id"]).fit(X[["id"]], y).score(X, y) > 0.9


@every_model
def test_an_important_column_that_is_empty_gets_a_note(model):
    model = clone(model).fit(TABLE, Y)
    with pytest.warns(ColumnWarning, match="'a'"):
        model.predict(TABLE.assign(a=np.nan))
    with warnings.catch_warnings(action="error"):
        model.predict(TABLE[::2] + 0.001)
