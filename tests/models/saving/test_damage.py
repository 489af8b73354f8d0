import json
import random

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifier, SumSepRegressorCV
from sumsep_cli.errors import InputError
from sumsep_cli.models.estimators.loading import load_model
from tests.random_models import random_blend

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore:overflow")

_rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "size": np.where(np.arange(40) % 9, _rng.normal(size=40), np.nan),
        "colour": _rng.choice(["red", "green", None], 40),
        "age": _rng.integers(20, 80, 40),
    }
)
LABELS = np.arange(40) % 3
STRANGERS = [None, True, 0, -1, 2, 10**30, 0.5, 1e308, -1e308, 5e-324, np.nan, "", "size", [], {}]
MODELS = {
    "sumsep": lambda: SumSepClassifier(rank=1, level=1).fit(TABLE, LABELS),
    "number": lambda: SumSepRegressorCV(rank=1, level=1, random_state=0).fit(TABLE, TABLE.age),
    "packed": lambda: random_blend(TABLE, 20),
    "additive": lambda: AdditiveClassifier(segments=2, steps=10).fit(TABLE, LABELS),
    "projected": lambda: AdditiveClassifier(2, projection="rand1", components=2).fit(TABLE, LABELS),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def refusal(path, model, damage):
    MODELS[model]().save(path)
    document = json.loads(path.read_text())
    damage(document)
    path.write_text(json.dumps(document))
    with pytest.raises(InputError) as caught:
        load_model(path)
    assert json.loads(path.read_text()) == document
    return str(caught.value)


def put(*keys, value):
    def damage(node):
        for key in keys[:-1]:
            node = node[key]
        node[keys[-1]] = value

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (put("version", value=5), "format 5"),
        (put("link", value="log"), "not that of its loss"),
        (put("params", "loss", value="poisson"), "loss"),
        (put("positive", value=3), "'positive'"),
        (put("threshold", value=0.2), "'threshold'"),
        (put("exposure", value="age"), "'exposure'"),
        (put("summary", value=[]), "damaged"),
        (put("format", value="other"), "not a sumsep model"),
        (put("estimator", value="load_dataset"), "no estimator"),
        (put("params", "n_jobs", value="two"), "n_jobs"),
        (lambda d: d.pop("classes"), "'classes' is missing"),
        (put("classes", 1, value=0), "class 0 twice"),
        (put("class_type", value="bool"), "twice"),
        (put("columns", 2, "name", value="size"), "column 'size' twice"),
        (put("columns", 1, "categories", 0, value="red"), "category 'red' twice"),
        (put("columns", 0, "low", value=9.0), "'size' contradicts"),
        (put("columns", 2, "source", value=0), "'age' contradicts"),
        (lambda d: d["columns"][1]["categories"].append("new"), "does not fit"),
        (put("fitted", "predict", value=1), "no fitted attribute"),
        (lambda d: d["state"]["factors"][0].pop(), "damaged"),
        (lambda d: d["state"]["knots"][0].reverse(), "knots of 'size'"),
        (put("state", "intercepts", 0, value=None), "finite"),
        (put("state", "mass", 0, value=1e308), "'mass'"),
        (put("state", "mass", 0, value=0.999), "add up to 1"),
        (put("state", "factors", 0, 0, value=1e308), "'factors'"),
    ],
)
def test_the_cause_is_named(path, damage, cause):
    assert cause in refusal(path, "sumsep", damage)


def test_a_changed_letter_in_a_packed_array_is_found(path):
    def damage(document):
        packed = document["state"]["factors"]
        text = packed["data"]
        packed["data"] = text[:200] + "AB"[text[200] == "A"] + text[201:]

    assert "checksum" in refusal(path, "packed", damage)


def test_a_truncated_file_is_refused(path):
    MODELS["sumsep"]().save(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="cut short"):
        load_model(path)


def damage_somewhere(document, rng):
    """Walk down from the top, and then drop, repeat, wrap or replace an entry."""
    node, key = document, rng.choice([*document, *["columns", "state"] * 6])
    while isinstance(node[key], list | dict) and node[key] and rng.random() < 0.85:
        node = node[key]
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    action = rng.randrange(8)
    if action == 0:
        del node[key]
    elif action == 1 and isinstance(node, list):
        node.insert(key, node[key])
    else:
        node[key] = [node[key]] if action == 2 else rng.choice(STRANGERS)


@pytest.mark.parametrize("model", MODELS)
def test_any_damage_is_refused_or_leaves_a_model_that_predicts(model, path):
    MODELS[model]().save(path)
    text, rng, refused, trials = path.read_text(), random.Random(0), 0, 200
    for _ in range(trials):
        document = json.loads(text)
        damage_somewhere(document, rng)
        path.write_text(json.dumps(document))
        try:
            loaded = load_model(path)
        except InputError:
            refused += 1
            continue
        names = [column.name for column in loaded.columns_]
        table = TABLE.set_axis(names, axis=1) if len(names) == 3 else TABLE
        if model == "number":
            assert np.isfinite(loaded.predict(table)).all(), document
            continue
        assert np.isfinite(loaded.decision_function(table)).all(), document
        assert set(loaded.predict(table)) <= set(loaded.classes_)
    assert trials / 2 < refused < trials
