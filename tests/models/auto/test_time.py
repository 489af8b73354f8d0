"""Forecasts: trends, seasons and days."""

import numpy as np
import pandas as pd
import pytest

from sumsep_cli import SumSepRegressorCV, load_model
from sumsep_cli.tables.columns.dates import DAY_PARTS, date_part, supported_days
from tests.onnx_runs import open_session
from tests.sql_runs import open_database

pytestmark = pytest.mark.filterwarnings("error::sumsep_cli.ColumnWarning")
RNG = np.random.default_rng(0)
MONTHS = pd.DataFrame({"date": pd.date_range("2005", periods=168, freq="MS")})
DAYS = pd.DataFrame({"date": pd.date_range("2018", "2022-03-31")})


def forecast(X, y, known, **params):
    model = SumSepRegressorCV(random_state=0, **params)
    model.fit(X[:known], y[:known], times=X.iloc[:known, 0])
    return model, model.predict(X[known:])


def test_a_trend_and_a_growing_season_go_on_in_python_onnx_and_sql(tmp_path):
    truth = np.exp(np.arange(168) / 100) * (1 + 0.3 * (MONTHS.date.dt.month == 12)).to_numpy()
    model, found = forecast(MONTHS, truth * RNG.lognormal(0, 0.02, 168), 144)
    np.testing.assert_allclose(found, truth[144:], rtol=0.1)
    model.save(tmp_path / "m.json")
    load_model(tmp_path / "m.json").to_onnx(tmp_path / "m.onnx")
    [graph] = open_session(tmp_path / "m.onnx").run(None, model.onnx_inputs(MONTHS[144:]))
    with open_database("duckdb") as database:
        query = database.score(model.to_sql(), MONTHS[144:]).prediction
    np.testing.assert_allclose([graph, query], [found] * 2, rtol=1e-9)


def test_each_town_keeps_its_own_trend_in_a_column_of_numbers():
    X = pd.DataFrame({"week": np.arange(240) // 2, "town": [*"ab"] * 120})
    truth = np.where(X.town == "a", X.week, -X.week) / 10
    found = forecast(X, truth + 0.2 * RNG.normal(size=240), 200)[1]
    np.testing.assert_allclose(found, truth[200:], atol=1)


def test_noise_has_no_trend():
    assert np.ptp(forecast(MONTHS, 10 + RNG.normal(size=168), 144)[1]) < 1


def test_a_few_last_odd_days_do_not_set_the_level():
    y, known = 100 + RNG.normal(size=len(DAYS)), DAYS.date.le("2021-12-31").sum()
    y[known - 6 : known] = 20
    assert forecast(DAYS, y, known)[1].mean() == pytest.approx(100, abs=3)


def test_a_last_month_that_is_not_complete_leaves_the_trend_alone():
    truth = 100 + 0.3 * np.arange(168) + 20 * (MONTHS.date.dt.month == 11).to_numpy()
    y = truth + np.random.default_rng(1).normal(0, 2, 168)
    y[155] *= 0.3
    assert forecast(MONTHS, y, 156)[1].mean() == pytest.approx(truth[156:].mean(), abs=3)


def test_a_holiday_and_a_pay_day_are_learned():
    dates = DAYS.date.dt
    truth = (50 + 10 * (dates.day == 15) - 30 * ((dates.month == 2) & (dates.day == 9))).to_numpy()
    found = forecast(DAYS, truth + RNG.normal(size=len(DAYS)), 1461)[1]
    np.testing.assert_allclose(found, truth[1461:], atol=8)


def test_days_are_parts_only_where_they_recur():
    def seconds(table):
        return (table.date - pd.Timestamp(0)).dt.total_seconds().to_numpy()

    found = [supported_days(seconds(table)) for table in (MONTHS, DAYS[:60], DAYS[:400], DAYS)]
    assert found == [[], [], ["day of the month"], [*DAY_PARTS]]
    in_2020 = pd.to_datetime("2020-" + DAYS.date.dt.strftime("%m-%d")).dt
    for part, expected in zip(DAY_PARTS, (in_2020.day_of_year, in_2020.day), strict=True):
        assert date_part(seconds(DAYS), part).tolist() == expected.tolist()


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_exports_compute_the_days_as_python_does(dialect, tmp_path):
    y = np.sin(DAYS.date.dt.day_of_year / 9) + DAYS.date.dt.day % 5
    model = SumSepRegressorCV(rank=3, random_state=0).fit(DAYS, y)
    assert {column.date_part for column in model.columns_ if column.varies} >= {*DAY_PARTS}
    model.to_onnx(tmp_path / "m.onnx")
    [graph] = open_session(tmp_path / "m.onnx").run(None, model.onnx_inputs(DAYS))
    with open_database(dialect) as database:
        query = database.score(model.to_sql(dialect=dialect), DAYS).prediction
    np.testing.assert_allclose([graph, query], [model.predict(DAYS)] * 2, atol=1e-9)
