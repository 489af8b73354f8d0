import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifier, SumSepClassifierCV
from sumsep_cli.errors import InputError
from sumsep_cli.models.saving.model_file import read_model, save_model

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
def test_files_of_format_1_still_open(name):
    model, extra = read_model(FORMAT_1 / f"{name}.json")
    scores = model.decision_function(pd.DataFrame(extra["rows"]))
    np.testing.assert_allclose(scores, extra["decisions"], rtol=1e-9)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda d: d.update(version=3), "format 3"),
        (lambda d: d.update(format="other"), "not a sumsep model"),
        (lambda d: d.update(estimator="load_dataset"), "no estimator"),
        (lambda d: d.pop("classes"), "'classes' is missing"),
        (lambda d: d["state"]["factors"][0].pop(), "damaged"),
        (lambda d: d["state"]["knots"][0].reverse(), "knots of 'size'"),
        (lambda d: d["columns"][1]["categories"].append("new"), "not fit"),
        (lambda d: d["state"].update(intercepts=[0, 0, None]), "finite"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_refused(saved, damage, cause):
    document = json.loads(saved.read_text())
    damage(document)
    saved.write_text(json.dumps(document))
    with pytest.raises(InputError, match=cause):
        read_model(saved)
    assert json.loads(saved.read_text()) == document


def test_a_truncated_file_is_refused(saved):
    saved.write_bytes(saved.read_bytes()[:500])
    with pytest.raises(InputError, match="cut short"):
        read_model(saved)


def test_a_failed_save_leaves_the_old_model(saved, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(SumSepClassifier(rank=1).fit(TABLE, LABELS), saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]
