import json
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from sumsep_cli import (
    AdditiveClassifier,
    SumSepClassifier,
    SumSepClassifierCV,
    SumSepRegressorCV,
    load_dataset,
)
from sumsep_cli.errors import UnavailableError
from sumsep_cli.models.estimators.loading import read_model
from sumsep_cli.models.export.onnx.graph import Graph
from sumsep_cli.models.export.onnx.inputs import describe_input, input_matrix
from sumsep_cli.tables.columns.column import Column
from tests.onnx_runs import open_session, run
from tests.random_models import random_blend

pytestmark = pytest.mark.filterwarnings("ignore::sumsep_cli.ColumnWarning", "ignore:.*converg")

QUICK = SumSepClassifier(rank=2, level=2, max_sweeps=3, random_state=0)
MODELS = {
    "sumsep": QUICK,
    "hinge": clone(QUICK).set_params(loss="hh", knots="quantile"),
    "auto": SumSepClassifierCV(rank=1, level=1, random_state=0),
    "additive": AdditiveClassifier(random_state=0),
    "rand1": AdditiveClassifier(projection="rand1", components=9, random_state=0),
    "rand2": AdditiveClassifier(projection="rand2", keep_original=True, random_state=0),
}
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(model):
    model.to_onnx("model.onnx")
    return open_session("model.onnx")


def assert_as_in_python(model, *tables):
    session = exported(model)
    for table in tables:
        labels, values = run(session, table)
        if hasattr(model, "predict_proba"):
            expected = model.predict_proba(table)
        elif (expected := model.decision_function(table)).ndim == 1:
            expected = np.outer(expected, (-1, 1))
        np.testing.assert_allclose(values, expected, atol=1e-6)
        assert labels.tolist() == model.predict(table).tolist()
        np.testing.assert_allclose(
            session.run(None, model.onnx_inputs(table))[1], values, atol=1e-9
        )
    return session


def liver(classes=2):
    """A shipped table, with made-up text, gaps and awkward numbers beside its own columns."""
    X, y = load_dataset("liver")
    X, y, rng = (
        pd.DataFrame(X).astype(float),
        pd.factorize(np.asarray(y))[0],
        np.random.default_rng(0),
    )
    X.columns = list("abcdef")
    X["ward"] = np.where(rng.random(len(y)) < 0.5, y.astype(str), rng.choice(["é", "=1"], len(y)))
    X["sex"] = pd.Series(rng.choice(["f", "m"], len(y))).mask(rng.random(len(y)) < 0.2)
    X["a"] = X["a"].mask(rng.random(len(y)) < 0.1 + 0.2 * y)
    X["offset"] = 1e12 + y + rng.normal(size=len(y))
    X["one_value_or_gap"] = np.where(rng.random(len(y)) < 0.3 + 0.3 * y, 5.0, np.nan)
    X["flag"], X["constant"] = rng.random(len(y)) < 0.5, 1.0
    names = np.array(["ill", "well", "ill, too", "wéll"])
    return X, names[y + 2 * ((X["c"] > 25) & (classes > 2))]


def disturbed(X):
    """New gaps in every column, unseen categories, and numbers far out of range."""
    rng, X = np.random.default_rng(1), X.copy()
    for name in X:
        is_number = pd.api.types.is_numeric_dtype(X[name])
        values = X[name].astype(float if is_number else object)
        for stranger in (np.nan, -1e200, 1e15) if is_number else (None, "never seen"):
            values = values.mask(rng.random(len(X)) < 0.08, stranger)
        X[name] = values
    return X


@every_model
@pytest.mark.parametrize("classes", [2, 4])
def test_the_graph_computes_what_python_does(model, classes):
    X, y = liver(classes)
    assert_as_in_python(clone(model).fit(X, y), X, disturbed(X), X[:1])


@every_model
@pytest.mark.parametrize("name", ["meyer/cards", "meyer/housevotes84"])
def test_real_tables_with_text_and_gaps(model, name, mirror):
    X, y = load_dataset(name)
    assert X.isna().any(axis=None) and X.select_dtypes("number").shape != X.shape
    assert_as_in_python(clone(model).fit(X[::2], y[::2]), X, disturbed(X))


@pytest.mark.parametrize(("share", "bundle"), [(1, 1), (0.3, 4), (0.05, 1), (0, 1)])
def test_terms_that_are_shared_by_classes_and_skip_columns(share, bundle):
    X = liver()[0].assign(code=pd.Categorical(np.arange(345) % 150))
    assert_as_in_python(random_blend(X, 200, 7, share, bundle=bundle), X, disturbed(X))


def test_the_graph_does_not_grow_with_what_the_model_leaves_out():
    X = pd.DataFrame(np.random.default_rng(0).random((20, 100))).add_prefix("x")
    sizes = []
    for share in (1, 0.05):
        model = random_blend(X, 200, share=share, unused=X.columns[50:])
        assert len(assert_as_in_python(model, X).get_inputs()) == 50
        sizes.append(Path("model.onnx").stat().st_size)
    assert sizes[1] < sizes[0] / 4


def test_the_nodes_are_few_whichever_columns_the_terms_use():
    X = pd.DataFrame(np.random.default_rng(0).random((20, 20))).add_prefix("x")
    random_blend(X, 300, share=0.5).to_onnx("model.onnx")
    outer = onnx.load("model.onnx").graph.node
    assert len(outer) + sum(len(a.g.node) for node in outer for a in node.attribute) < 70


@pytest.mark.parametrize("loss", ["squared_error", "gamma"])
@pytest.mark.parametrize("columns", [["a", "sex", "ward", "d"], ["constant"]])
def test_a_regression_has_one_output(loss, columns):
    X = liver()[0]
    y, X = 1e6 + 1e3 * X["c"], X[columns].rename(columns={"d": "prediction"})
    model = SumSepRegressorCV(loss, rank=2, level=1, random_state=0).fit(X, y)
    session = exported(model)
    assert [entry.name.rstrip("_") for entry in session.get_outputs()] == ["prediction"]
    for table in (X, disturbed(X)):
        np.testing.assert_allclose(run(session, table)[0], model.predict(table), rtol=1e-10)


def test_the_inputs_and_outputs_are_as_documented():
    X, y = liver(4)
    session = exported(clone(QUICK).fit(X[["b", "constant", "sex"]], y))
    assert [(e.name, e.type, e.shape) for e in session.get_inputs() + session.get_outputs()] == [
        ("b", "tensor(double)", ["rows", 1]),
        ("sex", "tensor(string)", ["rows", 1]),
        ("label", "tensor(string)", ["rows"]),
        ("probabilities", "tensor(double)", ["rows", 4]),
    ]
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == sorted(set(y))
    assert {entry.domain for entry in onnx.load("model.onnx").opset_import} == {"", "ai.onnx.ml"}
    assert [result.shape for result in run(session, X[:0])] == [(0,), (0, 4)]
    assert exported(AdditiveClassifier().fit(X, y)).get_outputs()[1].name == "scores"


def test_any_column_name_will_do():
    X, y = liver()
    names = ["label", "label_", "probabilities", "t0", "t1", "t7", "a b/c:0", '"\n', "日本", "rows"]
    X = X.iloc[:, :10].set_axis(names, axis=1)
    session = assert_as_in_python(clone(QUICK).fit(X, y), X)
    assert [entry.name for entry in session.get_inputs()] == names
    assert [entry.name for entry in session.get_outputs()] == ["label__", "probabilities_"]


def test_columns_without_names():
    X, y = liver()
    for table, names in (
        (X[["b", "c"]].to_numpy(), ["x0", "x1"]),
        (X[["b", "c"]].set_axis([7, 3], axis=1), ["7", "3"]),
        (X[["b", "c"]].set_axis(["", "unnamed"], axis=1), ["unnamed_", "unnamed"]),
    ):
        model = clone(QUICK).fit(table, y)
        _, values = run(exported(model), pd.DataFrame(np.asarray(table), columns=names))
        np.testing.assert_allclose(values, model.predict_proba(table), atol=1e-9)


@pytest.mark.parametrize(
    "labels", [[False, True], np.int8([-3, 7]), [-1.0, 2.0], np.uint64([1, 2**63]), ["", "1"]]
)
def test_labels_keep_their_type(labels):
    X, y = liver()
    model = clone(QUICK).fit(X, np.array(labels)[(y == "ill").astype(int)])
    label = run(assert_as_in_python(model, X), X)[0].tolist()[0]
    assert type(label) is type(model.classes_.tolist()[0])


def test_text_that_stands_for_a_gap_unless_it_is_a_category():
    X = pd.DataFrame({"region": ["None", "1", None, "x"] * 10})
    model = clone(QUICK).fit(X, [0, 1, 2, 3] * 10)
    fed = np.array([["None"], ["1"], ["1.0"], [""], [np.nan], [pd.NA], ["x"]], object)
    assert exported(model).run(None, {"region": fed})[0].tolist() == [0, 1, 1, 2, 2, 2, 3]


@pytest.mark.parametrize("name", ["sumsep", "additive", "rand2"])
def test_infinity_counts_as_out_of_range(name):
    X, y = liver()
    session = exported(clone(MODELS[name]).fit(X, y))
    far, endless = (X.assign(b=size, one_value_or_gap=-size) for size in (1e9, np.inf))
    np.testing.assert_array_equal(run(session, endless)[1], run(session, far)[1])


@every_model
@pytest.mark.parametrize("value", [1.0, "same"])
def test_a_model_that_uses_no_column(model, value):
    X = pd.DataFrame({"constant": [value] * 9})
    assert_as_in_python(clone(model).fit(X, [0, 1, 1] * 3), X)


def visits(zone=None):
    """The class depends on the weekday, the hour and the month of a date with gaps."""
    seconds = np.random.default_rng(0).integers(-1e8, 2e9, 300)
    when = pd.Series(pd.to_datetime(seconds, unit="s")).dt.tz_localize(zone)
    y = (when.dt.day_of_week > 4) * 1 + ((when.dt.hour > 12) ^ (when.dt.month > 6))
    return pd.DataFrame({"when": when.mask(seconds % 9 == 0), "odd": seconds % 2 == 1}), y


@every_model
@pytest.mark.parametrize("zone", [None, "Etc/GMT-9"])
def test_a_date_is_one_input(model, zone):
    X, y = visits(zone)
    later = X.assign(when=X["when"] + pd.Timedelta(days=20_000, hours=5))
    clone(model).fit(X, y).save("model.json")
    session = assert_as_in_python(read_model("model.json")[0], X, later)
    assert "when" in {entry.name for entry in session.get_inputs()} <= set(X)


def test_a_date_that_is_used_only_through_its_parts():
    X, y = visits()
    model = clone(QUICK).set_params(level={"when": 1}).fit(X, y)
    assert [len(knots) for knots in model.expansion_.spaces.knots] == [3, 0, 3, 3, 3]
    assert_as_in_python(random_blend(X, 8, unused={"when", "when (hour)"}), X)


def test_truth_values_may_be_spelt_in_the_usual_ways():
    session = exported(clone(QUICK).fit(pd.DataFrame({"flag": [False, True] * 9}), [0, 1] * 9))
    fed = np.array([False, True, "false", "true", "FALSE", "TRUE", 0, 1], object)[:, None]
    assert session.run(None, {"flag": fed})[0].tolist() == [0, 1] * 4


def test_the_parts_of_a_date_are_those_of_the_calendar():
    columns = [Column("when", date_part="time")]
    columns += [Column(p, 0, 1, date_part=p, source=0) for p in ("weekday", "month", "hour")]
    graph = Graph(["when"])
    parts = input_matrix(graph, columns, {0: "when"})
    output = onnx.helper.make_tensor_value_info(parts, onnx.TensorProto.DOUBLE, ["rows", 3])
    inputs = [describe_input("when", columns[0])]
    proto = onnx.helper.make_graph(graph.nodes, "dates", inputs, [output], graph.constants)
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(proto, opset_imports=opsets, ir_version=8), "model.onnx")

    # The first and last second of every day in a whole cycle of leap years, and each hour.
    days = np.arange("1690", "2110", dtype="M8[D]").astype("M8[s]")
    when = pd.Series(np.r_[days, days - 1, days[:999] + 3600 * np.arange(999), None], dtype="M8[s]")
    seconds = (when.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    np.testing.assert_array_equal(
        open_session("model.onnx").run(None, {"when": seconds[:, None]})[0],
        np.c_[when.dt.day_of_week, when.dt.month, when.dt.hour],
    )


@pytest.mark.parametrize("name", ["sumsep", "auto", "additive"])
def test_files_of_format_1_can_be_exported(name):
    model, extra = read_model(
        Path(__file__).parents[1] / "saving/fixtures/format-1" / f"{name}.json"
    )
    assert_as_in_python(model, pd.DataFrame(extra["rows"]))


def test_exporting_needs_a_fit_and_the_extra(monkeypatch):
    with pytest.raises(NotFittedError):
        SumSepClassifier().to_onnx("model.onnx")
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(UnavailableError, match="`onnx` extra"):
        clone(QUICK).fit(*liver()).to_onnx("model.onnx")
    assert not list(Path().iterdir())
