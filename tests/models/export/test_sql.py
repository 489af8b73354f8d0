from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sklearn.base import clone

from sumsep_cli import (
    AdditiveClassifier,
    SumSepClassifier,
    SumSepClassifierCV,
    SumSepRegressorCV,
    load_model,
)
from sumsep_cli.models.export.sql import query as limits
from sumsep_cli.models.export.sql.query import sql_query
from sumsep_cli.models.fitted import fitted_model
from sumsep_cli.models.inputs.columns import read_columns
from tests.random_models import random_blend
from tests.sql_runs import DATABASES, open_database

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RELEASED = Path(__file__).parents[2] / "released" / "fixtures"
QUICK = SumSepClassifier(rank=2, level=2, max_sweeps=3, random_state=0)
MODELS = {
    "hinge": clone(QUICK).set_params(loss="hh", knots="quantile"),
    "auto": SumSepClassifierCV(rank=1, level=1, random_state=0),
    "additive": AdditiveClassifier(random_state=0),
    "rand1": AdditiveClassifier(projection="rand1", components=5, random_state=0),
    "rand2": AdditiveClassifier(
        projection="rand2", components=3, keep_original=True, random_state=0
    ),
}


@pytest.fixture(scope="module", params=DATABASES)
def database(request):
    with open_database(request.param) as opened:
        yield opened


def assert_as_in_python(database, model, X, stored=None):
    """`stored` is the same table as the database holds it."""
    model, stored = fitted_model(model), X if stored is None else stored
    result = database.score(sql_query(model, dialect=database.dialect), stored)
    raw = model.scorer.values(read_columns(X, model.columns, by_name=True))
    assert list(result)[: X.shape[1]] == list(X)
    predicted, by_class = result.iloc[:, X.shape[1]], result.iloc[:, X.shape[1] + 1 :]
    if model.classes is None:
        np.testing.assert_allclose(predicted, model.predictions(raw), rtol=1e-9)
        return result
    assert predicted.tolist() == model.predictions(raw).tolist()
    scores = raw * (-1, 1) if raw.shape[1] == 1 else raw
    expected = model.probabilities(raw) if model.has_probabilities else scores
    np.testing.assert_allclose(by_class.to_numpy(float), expected, atol=1e-9)
    return result


def mixed_table(classes=2):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=120)
    X = pd.DataFrame(
        {
            "dose": pd.Series(y + rng.normal(size=120)).mask(rng.random(120) < 0.15),
            "offset": 1e12 + y + rng.normal(size=120),
            "ward": np.where(rng.random(120) < 0.5, y.astype(str), rng.choice(["é", "x"], 120)),
            "sex": pd.Series(rng.choice(["f", "m"], 120)).mask(rng.random(120) < 0.2),
            "five_or_gap": np.where(rng.random(120) < 0.3 + 0.2 * y, 5.0, np.nan),
            "constant": 1.0,
        }
    )
    return X, np.array(["ill", "well", "wéll"])[y]


def disturbed(X):
    """The table, and a copy with new gaps, unseen categories and numbers far out of range."""
    rng, copy = np.random.default_rng(1), X.copy()
    for name in X:
        is_number = pd.api.types.is_numeric_dtype(X[name])
        for stranger in (np.nan, -1e200, 1e15) if is_number else (None, "never seen", " x ", ""):
            copy[name] = copy[name].mask(rng.random(len(X)) < 0.1, stranger)
    return pd.concat([X[:20], X[:3], copy[:40]], ignore_index=True)


@cache
def fitted(name, classes):
    return clone(MODELS[name]).fit(*mixed_table(classes))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", MODELS)
def test_the_query_computes_what_python_does(database, name, classes):
    model = fitted(name, classes)
    result = assert_as_in_python(database, model, disturbed(mixed_table(classes)[0]))
    prefix = "p" if name == "auto" else "score"
    assert list(result)[6:] == ["prediction", *(f"{prefix}_{c}" for c in model.classes_)]


@pytest.mark.parametrize("share", [1, 0.1, 0])
def test_shared_terms_that_skip_columns_and_have_any_sign(database, share):
    X = mixed_table()[0]
    model = fitted_model(random_blend(X, 37, 4, share))
    factors = model.scorer.factors.copy()
    factors[factors > 1.1] *= -1
    factors[(factors > 0) & (factors < 0.85)] = 0
    model = replace(model, scorer=replace(model.scorer, factors=factors))
    assert_as_in_python(database, model, disturbed(X))


def test_extreme_scores_neither_overflow_nor_underflow(database):
    X = mixed_table()[0]
    model = fitted_model(random_blend(X, 5, 3, 1))
    model = replace(model, scorer=replace(model.scorer, mixing=1e5 * model.scorer.mixing))
    assert_as_in_python(database, model, X[:10])


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (3, 1)])
def test_the_models_threshold_decides(database, classes, positive):
    X, model = mixed_table(classes)[0], fitted("auto", classes)
    strict = replace(fitted_model(model), positive=positive, threshold=0.2)
    assert (assert_as_in_python(database, strict, X).prediction != model.predict(X)).any()


@pytest.mark.parametrize("link", ["identity", "log"])
def test_a_number_is_predicted_through_its_link(database, link):
    X = mixed_table()[0]
    model = replace(fitted_model(random_blend(X, 5, share=1)), classes=None, link=link)
    rates = assert_as_in_python(database, model, X)
    assert list(rates) == [*X, "prediction"]
    query = sql_query(replace(model, exposure="years"), dialect=database.dialect)
    totals = database.score(query, X.assign(years=3))
    np.testing.assert_allclose(totals.prediction, 3 * rates.prediction)


@pytest.mark.parametrize("loss", ["squared_error", "gamma"])
def test_a_fitted_regressor(database, loss):
    X, y = mixed_table()
    model = SumSepRegressorCV(loss=loss, rank=1, level=1, random_state=0)
    assert_as_in_python(database, model.fit(X, 1e4 * (1 + (y == "ill"))), disturbed(X))


@pytest.mark.parametrize("labels", [[0, 1], [False, True], [-1.0, 2.0]])
@pytest.mark.parametrize("model", [QUICK, MODELS["additive"]], ids=["sumsep", "additive"])
def test_a_constant_model_and_the_types_of_labels(database, model, labels):
    X = pd.DataFrame({"flat": [1.0] * 9})
    assert_as_in_python(database, clone(model).fit(X, np.repeat(labels, [3, 6])), X)


@pytest.mark.parametrize("form", ["plain", "zoned", "days"])
def test_dates_and_their_parts(database, form):
    rng = np.random.default_rng(0)
    hours = pd.to_timedelta(rng.integers(-900_000, 900_000, 300), "h")
    edges = ["1900-02-28 23:59:59", "1900-03-01", "2000-02-29", "1969-12-31 23:59:59", None]
    seen = pd.Series([*(pd.Timestamp(0) + hours), *map(pd.Timestamp, edges)])
    if form == "zoned":
        seen = seen.dt.tz_localize("UTC").dt.tz_convert("Etc/GMT+5")
    X = pd.DataFrame({"seen": seen.dt.date if form == "days" else seen})
    model = random_blend(X[50:], 3, share=1)
    assert len(model.columns_) == (3 if form == "days" else 4)
    assert_as_in_python(database, model, X)
    if database.dialect != "postgres":
        text = X.seen.map(lambda day: day.isoformat(), na_action="ignore")
        assert_as_in_python(database, model, X, X.assign(seen=text))


def test_durations_and_clock_times(database):
    seconds = pd.Series(np.random.default_rng(0).integers(-1e11, 1e12, 40).astype("m8[ms]") // 1000)
    seconds = seconds.astype("m8[us]").mask(seconds.index == 0)
    X = pd.DataFrame({"waited": seconds, "left": (pd.Timestamp(0) + seconds[::-1].values)})
    X["left"] = X.left.dt.time
    model = random_blend(X, 3, share=1)
    assert [column.kind.name for column in model.columns_] == ["duration", "clock time"]
    assert_as_in_python(database, model, X)


def test_an_endless_date_is_the_last_day(database):
    if database.dialect == "mysql":
        pytest.skip("It has no endless date.")
    X = pd.DataFrame({"ends": np.array(["2024-01-05", "2024-06-03", "9999-12-31"], "M8[s]")})
    model = random_blend(X, 3, share=1)
    database.store(X[:0])
    database.connection.execute("INSERT INTO data VALUES ('infinity'), ('9999-12-31')")
    query = sql_query(fitted_model(model), dialect=database.dialect).rstrip(";\n")
    result = database.run(f"SELECT p_1 FROM ({query}) AS scored")
    np.testing.assert_allclose(result.p_1, model.predict_proba(X[2:])[0, 1])


def test_values_that_only_a_database_holds(database):
    X = pd.DataFrame({"x": [-30.0, 0, 30, np.nan]})
    model = random_blend(X, 3, share=1)
    cells = ["'30'", "'5e-324'", "'NaN'", "'Infinity'"]
    if database.dialect in ("duckdb", "postgres"):
        cells = [f"CAST({cell} AS DOUBLE PRECISION)" for cell in cells]
    query = sql_query(fitted_model(model), dialect=database.dialect)
    rows = " UNION ALL ".join(f"SELECT {cell} AS x, {k} AS k" for k, cell in enumerate(cells))
    database.connection.execute("DROP TABLE IF EXISTS data")
    database.connection.execute(f"CREATE TABLE data AS {rows}")
    expected = [*model.predict_proba(X.iloc[[2, 1, 3]])[:, 1], np.nan]  # Python refuses infinity
    np.testing.assert_allclose(database.run(query).sort_values("k").p_1.astype(float), expected)


def test_categories_match_in_other_types(database):
    X = pd.DataFrame({"code": pd.Categorical([1, 2, 30] * 2), "flag": ["True", "False"] * 3})
    model = random_blend(X.astype({"flag": "category"}), 3, share=1)
    for kind in (int, float):
        stored = pd.DataFrame({"code": X.code.astype(kind), "flag": X.flag == "True"})
        assert_as_in_python(database, model, X, stored)


def test_names_and_categories_stay_text(database):
    texts = ["it's", 'a "b"', "x'); DROP TABLE data; --", "back\\", "two\nlines", "$q0", "%s ?"]
    texts += [
        "/* c",
        "), (",
        " padded" + " " * (database.dialect != "mysql"),
        "日本",
        "select",
        "id",
        "x0",
        "prediction",
        "a.b",
    ]
    X = pd.DataFrame({name: pd.Categorical(np.roll(texts, k)) for k, name in enumerate(texts)})
    model = fitted_model(random_blend(pd.concat([X] * 3), 3, 3, share=1))
    assert all(column.varies for column in model.columns)
    model = replace(model, classes=np.array(sorted(texts[:3])))
    result = assert_as_in_python(database, model, X, X.astype(str))
    assert list(result)[len(texts) :] == ["prediction_", *(f"p_{c}" for c in model.classes)]


def test_the_table_may_have_any_name_and_a_schema(database):
    X, model = mixed_table()[0][:5], fitted("auto", 2)
    schema = "public" if database.dialect == "postgres" else "main"
    for name, given in (("my loans; --", None), ("a.b", '"a.b"'), ("loans", f"{schema}.loans")):
        query = sql_query(fitted_model(model), given or name, database.dialect)
        np.testing.assert_allclose(
            database.score(query, X, name).p_ill, model.predict_proba(X)[:, 0]
        )


def test_an_absent_column_is_an_error_and_an_empty_table_is_none(database):
    X = mixed_table()[0]
    query = sql_query(fitted_model(fitted("additive", 2)), dialect=database.dialect)
    assert database.score(query, X[:0]).empty
    with pytest.raises(Exception, match="ward"):
        database.score(query, X.drop(columns="ward"))


@pytest.mark.parametrize("name", ["additive", "auto", "hinge", "sumsep"])
def test_released_models_are_exported(database, name):
    model = load_model(RELEASED / f"model-{name}.json")
    X = pd.read_csv(RELEASED / "train.csv")[fitted_model(model).input_names]
    dates = [column.name for column in model.columns_ if column.date_part == "time"]
    assert_as_in_python(database, model, X.astype(dict.fromkeys(dates, "M8[s]")))


def test_the_widest_model_runs(database):
    X = pd.DataFrame(np.random.default_rng(0).random((2, limits.MOST_COLUMNS))).add_prefix("c")
    assert_as_in_python(database, random_blend(X, 2, limits.MOST_CLASSES, 1), X)


def test_the_untried_dialect_at_least_parses():
    X = pd.DataFrame({"seen": pd.date_range("2024", periods=9), "it's": list("ab'") * 3})
    with pytest.warns(UserWarning, match="untried"):
        query = random_blend(X, 2, share=1).to_sql(dialect="bigquery")
    assert sqlglot.parse_one(query, "bigquery").named_selects[1:] == ["prediction", "p_0", "p_1"]


def test_long_labels_keep_apart(database):
    X = mixed_table()[0][:5]
    labels = np.array([f"{'a long label ' * 30}{end}" for end in "ab"])
    model = replace(fitted_model(fitted("auto", 2)), classes=labels)
    assert assert_as_in_python(database, model, X).columns.is_unique


def test_thousands_of_categories(database):
    X = pd.DataFrame({"shop": pd.Categorical([f"shop {k}" for k in range(3000)] * 3)})
    assert_as_in_python(database, random_blend(X, 4, share=1), X[::50].astype(str))


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["a"], {"dialect": "postgress"}, "Did you mean 'postgres'"),
        (["a"], {"dialect": "tsql"}, "dialect 'tsql'"),
        (["a" * 63 + end for end in "bc"], {"dialect": "postgres"}, "have the same name"),
        (["a"], {"table": "risk."}, "must be named as in"),
        (["a"], {"table": ""}, "must be named as in"),
        (["age", "Age"], {}, "'age' and 'Age' have the same name"),
        (["a\0"], {}, "NUL"),
        ([""], {}, "no name"),
        ([f"c{i}" for i in range(501)], {}, "501 columns.*500 at most.*ONNX"),
    ],
)
def test_what_sql_cannot_hold_is_refused(names, options, message):
    model = random_blend(pd.DataFrame(np.eye(2, len(names)) + np.c_[[0, 2]], columns=names), 1)
    with pytest.raises(ValueError, match=message):
        sql_query(fitted_model(model), **options)


def test_too_many_coefficients_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_NUMBERS", 10)
    with pytest.raises(ValueError, match=r"coefficients.*lower rank"):
        sql_query(fitted_model(fitted("auto", 2)))
