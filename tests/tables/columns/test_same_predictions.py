"""A random table with every kind of column gives the same predictions however it is held."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sumsep_cli import AdditiveClassifier, SumSepClassifier, load_dataset, load_model
from sumsep_cli.errors import ColumnWarning
from tests.onnx_runs import open_session
from tests.user_table import sumsep

pytestmark = pytest.mark.filterwarnings("ignore:.*converg", "ignore:.*training did not show")
N = 90


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_table(random):
    def moments(unit):
        return pd.to_datetime(random.integers(10**9, 17 * 10**8, N), unit="s").floor(unit)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    columns = {
        "real": random.normal(0, 10.0 ** random.integers(-4, 6), N),
        "count": pd.array(random.integers(-5, 60, N), "Int64"),
        "numerals": [f"{x:,.2f}" for x in random.uniform(0, 1e5, N)],
        "word": random.choice(["red", "New York", "Zürich", "a,b", "7"], N),
        "declared": pd.Categorical(random.choice(["low", "mid", "high"], N)),
        "flag": pd.array(random.random(N) < 0.5, "boolean"),
        "day": moments("D").date,
        "moment": moments(one_of("s", "min")),
        "zoned": moments("s").tz_localize("UTC").tz_convert(one_of("Asia/Tokyo", "Europe/Paris")),
        "month": moments("D").to_period("M"),
        "spelt": moments("min").strftime(one_of("%d/%m/%Y %H:%M", "%b %d, %Y", "%m/%d/%y")),
        "wait": pd.to_timedelta(random.integers(-(10**7), 10**9, N), "ms"),
        "opens": moments("s").time,
        "shift": random.choice(moments("min").time[:3], N),
    }
    table = pd.DataFrame({name: columns[name] for name in random.permutation([*columns]).tolist()})
    return table.mask(random.random(table.shape) < 0.06), random.integers(one_of(2, 3), size=N)


def as_frames(X):
    starts = X.assign(month=X.month.dt.to_timestamp())  # polars has no periods
    return X, X.astype(object), pl.from_pandas(starts), pa.table(X)


def as_files(table):
    table.to_csv("t.csv", index=False)
    table.to_parquet("t.parquet")
    return "t.csv", "t.parquet"


@pytest.mark.parametrize("seed", range(4))
def test_every_source_gives_the_same_model_and_predictions(seed):
    X, y = random_table(np.random.default_rng(seed))
    training, new, y = X[:70], X[70:], y[:70]

    def fitted(frame):
        return SumSepClassifier(2, 2, 1e-3, max_sweeps=3, random_state=0).fit(frame, y)

    model = fitted(training)
    assert all(column.varies for column in model.columns_)
    expected = model.predict_proba(new)
    assert expected.std(axis=0).min() > 0.01

    def check(found):
        np.testing.assert_allclose(found, expected, atol=1e-7)

    from_files = [load_dataset(path, target="y")[0] for path in as_files(training.assign(y=y))]
    for source in (*as_frames(training), *from_files):
        check(fitted(source).predict_proba(new))
    model.save("model.json")
    model.to_onnx("model.onnx")
    loaded, session = load_model("model.json"), open_session("model.onnx")
    for frame in as_frames(new):
        check(loaded.predict_proba(frame))
        check(session.run(None, loaded.onnx_inputs(frame))[1])
    for path in as_files(new):
        result = sumsep(f"predict model.json {path} --proba")
        check(pd.read_csv(io.StringIO(result.stdout)).iloc[:, 1:])
        assert not result.stderr


@pytest.mark.parametrize("words", [["", "a"], ["", "nan", "None", "<NA>", "<unseen>"]])
def test_the_feed_keeps_missing_values_apart_from_the_texts_that_stand_for_them(words):
    X = pd.DataFrame(
        {
            "word": [*words, None] * 12,
            "dose": pd.Categorical(np.float32([0.1, 0.7] * 6 * (len(words) + 1))),
        }
    )
    model = AdditiveClassifier(random_state=0).fit(X, X.word.isna() | (X.index % 4 == 0))
    with pytest.warns(ColumnWarning, match="cannot tell a missing value from the category ''"):
        model.to_onnx("model.onnx")
    new = pd.DataFrame({"word": [*words, None, "new"], "dose": np.float32(0.1)})
    scores = open_session("model.onnx").run(None, model.onnx_inputs(new))[1]
    np.testing.assert_allclose(scores[:, 1], model.decision_function(new), atol=1e-6)
    assert scores[0, 1] != scores[-2, 1]
