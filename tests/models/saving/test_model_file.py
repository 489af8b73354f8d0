import os
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from sumsep_cli import AdditiveClassifier, SumSepClassifier, SumSepClassifierCV, SumSepRegressorCV
from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.loading import load_model, read_model
from sumsep_cli.models.saving.model_file import save_model
from tests.random_models import random_blend

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

FORMAT_1 = Path(__file__).with_name("fixtures") / "format-1"
_rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "size": np.where(np.arange(90) % 9, _rng.normal(size=90), np.nan),
        "colour": _rng.choice(["red", "<b>", "=1+1"], 90),
        "constant": 1.0,
    }
)
LABELS = np.where(TABLE["colour"] == "red", 7, np.where(TABLE["size"] > 0, -1, 2))


@pytest.fixture
def saved(tmp_path):
    save_model(SumSepClassifier(rank=2, random_state=0).fit(TABLE, LABELS), tmp_path / "model.json")
    return tmp_path / "model.json"


def reopened(model, folder):
    model.save(str(folder / "again.json"))
    return load_model(str(folder / "again.json"))


@pytest.mark.parametrize("columns", [list(TABLE), ["constant"]])
@pytest.mark.parametrize(
    "model",
    [
        SumSepClassifier(rank=np.int64(2), class_weight={7: 2.0}),
        SumSepClassifierCV(random_state=np.random.RandomState(0)),
        AdditiveClassifier(),
    ],
)
def test_a_saved_model_predicts_identically(model, columns, tmp_path):
    model.fit(TABLE[columns], LABELS)
    save_model(model, tmp_path / "model.json", {"target": "kind"})
    loaded, extra = read_model(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.decision_function(TABLE), model.decision_function(TABLE))
    assert loaded.predict(TABLE).tolist() == model.predict(TABLE).tolist()
    assert (extra, loaded.class_weight) == ({"target": "kind"}, model.class_weight)


@pytest.mark.parametrize("name", ["sumsep", "auto", "additive"])
def test_files_of_format_1_still_open_and_can_be_saved_again(name, tmp_path):
    model, extra = read_model(FORMAT_1 / f"{name}.json")
    rows = pd.DataFrame(extra["rows"])
    scores = model.decision_function(rows)
    np.testing.assert_allclose(scores, extra["decisions"], rtol=1e-9)
    np.testing.assert_array_equal(reopened(model, tmp_path).decision_function(rows), scores)


@pytest.mark.parametrize("classes", [2, 30])
def test_shared_terms_come_back_bit_for_bit(classes, tmp_path):
    table = TABLE.assign(code=pd.Categorical(np.arange(90) % 40))
    model = random_blend(table, 100, classes)
    loaded = reopened(model, tmp_path)
    for part in ("mass", "factors", "mixing", "intercepts"):
        assert (
            getattr(loaded.expansion_, part).tobytes() == getattr(model.expansion_, part).tobytes()
        )
    table.loc[::2, ["colour", "code"]] = None  # these take the factors' means
    np.testing.assert_array_equal(loaded.predict_proba(table), model.predict_proba(table))


def test_the_size_follows_what_the_model_uses(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((20, 5_000))).add_prefix("x")
    model = random_blend(table, 500, share=0.2, unused=table.columns[100:])
    model.save(tmp_path / "model.json")
    used_factors = (model.expansion_.factors != 1).sum()
    assert (tmp_path / "model.json").stat().st_size < 6 * used_factors + 50 * 5_000


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.int8([-1, 1]),
        np.uint64([0, 2**64 - 1]),
        np.float32([1, 2]),
        np.array(["007", "$float"]),
        np.array(["é", "\n"], object),
        np.array(["2020-01-01", "2021-01-01"], "M8[ns]"),
    ],
)
def test_labels_keep_their_type(labels, tmp_path):
    model = AdditiveClassifier(steps=10).fit(TABLE, labels[(LABELS == 7).astype(int)])
    np.testing.assert_array_equal(reopened(model, tmp_path).classes_, model.classes_, strict=True)


def test_parameters_and_fitted_attributes_are_kept(tmp_path):
    table = TABLE.set_axis(["$array", "$pairs", ""], axis=1)
    model = SumSepClassifier(level={"$array": 1}, class_weight={7: 2, -1: 3}).fit(table, LABELS)
    loaded = reopened(model, tmp_path)
    assert loaded.get_params() == model.get_params()
    assert loaded.feature_names_in_.tolist() == list(table)
    assert (loaded.objective_, loaded.n_sweeps_) == (model.objective_, model.n_sweeps_)
    assert np.isnan(
        reopened(SumSepClassifier().fit(TABLE[["constant"]], LABELS), tmp_path).objective_
    )

    model = SumSepClassifierCV(rank=1, level=1).fit(TABLE, LABELS)
    loaded = reopened(model, tmp_path)
    assert (loaded.best_params_, loaded.cv_error_) == (model.best_params_, model.cv_error_)


def test_a_regressor_comes_back_with_its_constraints_and_bands(tmp_path):
    model = SumSepRegressorCV("poisson", rank=2, level=1, random_state=0)
    model.set_params(monotonic_cst={"size": np.int64(-1)}, interaction_cst=[{"size", "colour"}])
    loaded = reopened(model.fit(TABLE, LABELS + 1), tmp_path)
    assert (loaded.monotonic_cst, loaded.interaction_cst) == ({"size": -1}, [["colour", "size"]])
    np.testing.assert_array_equal(loaded.predict(TABLE), model.predict(TABLE))
    pd.testing.assert_frame_equal(loaded.effects(), model.effects())
    assert loaded.effects().low.notna().any() and not hasattr(loaded, "classes_")
    with pytest.raises(InputError, match="link"):
        model.set_params(loss="quantile").save(tmp_path / "model.json")


def test_the_extra_json_lasts_until_the_next_fit(saved):
    save_model(load_model(saved), saved, {"target": "kind", "columns": ["?"]})
    model = pickle.loads(pickle.dumps(load_model(saved)))
    model.save(saved)
    assert read_model(saved)[1] == {"target": "kind", "columns": ["?"]}
    model.fit(TABLE, LABELS).save(saved)
    assert read_model(saved)[1] == {}


def test_a_subclass_is_saved_as_the_classifier_that_it_extends(tmp_path):
    class Coarse(AdditiveClassifier):
        def __init__(self):
            super().__init__(segments=2)

    loaded = reopened(Coarse().fit(TABLE, LABELS), tmp_path)
    assert (type(loaded), loaded.segments) == (AdditiveClassifier, 2)


def test_what_could_not_be_opened_is_not_saved(tmp_path):
    with pytest.raises(NotFittedError):
        AdditiveClassifier().save(tmp_path / "model.json")
    with pytest.raises(InputError, match="cannot be saved"):
        AdditiveClassifier().fit(TABLE, LABELS).set_params(segments=3).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_model(saved, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(SumSepClassifier(rank=1).fit(TABLE, LABELS), saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]
