"""Learning from the words of a column."""

import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from sumsep_cli import (
    ColumnWarning,
    InputError,
    SumSepClassifierCV,
    SumSepRegressorCV,
    load_model,
)
from sumsep_cli.models.explain.reasons import strongest_reasons

N = 500
SCRIPTS = {
    "English": (" ", "Superb", "awful", [f"word{k}" for k in range(60)]),
    "Hindi": (" ", "अच्छा", "बुरा", ["किताब", "कितना", "बूरा", "पानी", "घर", "खाना", "दिन", "रात"]),
    "Chinese": ("", "优秀", "糟糕", [*"我们今天买了这个东西它的包装和送货"]),
}


def reviews(seed, script="English"):
    """The mood shows in one word, and the size adds to it."""
    rng, (space, good, bad, others) = np.random.default_rng(seed), SCRIPTS[script]
    mood, size = rng.integers(2, size=N), rng.normal(size=N)
    words = ([*rng.choice(others, 3), (bad, good)[m], *rng.choice(others, 4)] for m in mood)
    return pd.DataFrame({"review": [*map(space.join, words)], "size": size}), mood, 3 * mood + size


@pytest.mark.parametrize("script", SCRIPTS)
def test_words_in_any_script_are_learned_and_named(script):
    (X, mood, _), (new, truth, _) = reviews(0, script), reviews(1, script)
    model = SumSepClassifierCV(text=["review"], random_state=0).fit(X, mood)
    assert model.score(new, truth) > 0.98 and model.feature_importances_[0] > 0.8
    for label in (0, 1):
        reasons = strongest_reasons(model, new[:20], 1, label)
        words = np.array(SCRIPTS[script][2:0:-1])[truth[:20]]
        assert set(reasons.reason_1) == {"review"}
        assert all(word.lower() in said for word, said in zip(words, reasons.value_1, strict=True))


def test_a_number_from_text_and_other_columns(tmp_path):
    (X, _, y), (new, _, truth) = reviews(0), reviews(1)
    X.loc[:3, "review"] = ["call Quillfeather", "Quillfeather", "Quillfeather", "Quillfeather"]
    model = SumSepRegressorCV(text=["review"], random_state=0).fit(X, y)
    predicted = model.predict(new)
    assert model.score(new, truth) > 0.93
    np.testing.assert_allclose(model.explain(new).sum(axis=1), predicted)
    model.save(tmp_path / "m.json")
    saved = json.dumps(json.loads((tmp_path / "m.json").read_text())["columns"]).lower()
    assert "superb" in saved and "quil" not in saved
    for copy in (load_model(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(pl.from_pandas(new.iloc[:, ::-1])), predicted)
    assert np.isfinite(model.predict(new[:3].assign(review=[None, "", "unheard of"]))).all()
    for export in (model.to_sql, lambda: model.to_onnx(tmp_path / "m.onnx")):
        with pytest.raises(InputError, match="words of the text 'review'"):
            export()


def test_three_classes():
    (X, mood, _), (new, truth, _) = reviews(0), reviews(1)
    model = SumSepClassifierCV(text="review", random_state=0).fit(X, mood * (1 + (X["size"] > 0)))
    assert model.score(new, truth * (1 + (new["size"] > 0))) > 0.93
    assert "awful" in strongest_reasons(model, new[truth == 0][:1], 1).value_1.iloc[0]


@pytest.mark.parametrize("seed", range(3))
def test_no_label_leaks_on_noise(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"t": [" ".join(f"w{k}" for k in rng.integers(900, size=25)) for _ in range(1200)]}
    )
    y = rng.integers(2, size=1200)
    model = SumSepClassifierCV(text=["t"], random_state=seed).fit(X[:600], y[:600])
    chances = model.predict_proba(X[600:])[:, 1]
    assert model.cv_scores_["auc"] < 0.58 and chances.std() < 0.06
    assert abs(roc_auc_score(y[600:], chances) - 0.5) < 0.07


def test_text_that_cannot_be_used_is_named():
    X, mood, _ = reviews(0)
    with pytest.warns(ColumnWarning, match=r"free text.*text=\['review'\]"):
        SumSepClassifierCV(rank=1).fit(X, mood)
    with pytest.warns(ColumnWarning, match="no word occurs in 5 rows"):
        rare = X.assign(review=[f"w{k}" for k in range(N)])
        SumSepClassifierCV(rank=1, text=["review"]).fit(rare, mood).predict(X[["size"]])
    with pytest.raises(InputError, match="Did you mean 'review'"):
        SumSepClassifierCV(text=["reveiw"]).fit(X, mood)
