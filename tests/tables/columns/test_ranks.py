import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sumsep_cli import SumSepClassifierCV
from sumsep_cli.errors import InputError
from sumsep_cli.evaluation.dataset_splits import open_for
from sumsep_cli.evaluation.protocol import Protocol
from sumsep_cli.tables.columns.kinds import NUMBER
from sumsep_cli.tables.columns.ranks import group_codes, time_ranks
from sumsep_cli.tables.files.user_files import open_file
from sumsep_cli.tables.options import ReadOptions

TEXTS = ["03/15/2022", "12/01/2021", "01/20/2023", "03/15/2022"]
DAYS = pd.to_datetime(TEXTS)


@pytest.mark.parametrize(
    "times",
    [
        TEXTS,
        np.array(TEXTS),
        pd.Categorical(TEXTS),
        pl.Series(TEXTS),
        pl.Series(TEXTS, dtype=pl.Categorical),
        pa.array(TEXTS),
        DAYS,
        DAYS.date,
        DAYS.to_numpy().astype("M8[D]"),
        DAYS.to_period("M"),
        DAYS.strftime("%b %Y"),
        DAYS - DAYS[0],
        ["10", "9", "100", "10.0"],
        ["10:00 AM", "9:00 AM", "1:00 PM", "10:00"],
        [dt.time(10), dt.time(9), dt.time(13), dt.time(10)],
        np.array([1, 0, 2, 1]) + 2**62,
        np.float16([1, 0, 2, 1]),
        pd.Categorical(
            ["summer", "spring", "autumn", "summer"], ["spring", "summer", "autumn"], True
        ),
    ],
)
def test_times_are_ranked_by_time(times):
    assert time_ranks(times).tolist() == [1, 0, 2, 1]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["week 9", "week 10"], "'week 9' is no number or date"),
        (["03/04/2024", "05/04/2024"], "day or the month first"),
        ([*TEXTS * 3, "soon"], "Row 13.*'soon' is not a date"),
        ([1.0, np.nan], "row 2 is missing"),
        ([[1], [2]], "shape"),
    ],
)
def test_times_that_cannot_be_ordered_are_refused(times, message):
    with pytest.raises(InputError, match=message):
        time_ranks(times)


@pytest.mark.parametrize(
    "groups",
    [["7", "7.0", "8"], np.array([7, "7.0", "x"], object), [7, 7, 8], ["7e+00", "+7", "8"]],
)
def test_spellings_of_a_number_are_one_group(groups):
    assert group_codes(groups).tolist() == [0, 0, 1]


def test_long_codes_stay_apart():
    assert group_codes([str(2**62), str(2**62 + 1)]).tolist() == [0, 1]


def test_a_files_target_weights_and_groups_follow_its_style(tmp_path):
    rows = [f"{i % 3};{7 + i // 2}{',0' * (i % 2)};{i},5;{i}.000,25" for i in range(1, 13)]
    (tmp_path / "t.csv").write_text("\n".join(["a;who;weight;y", "1;7;1;", *rows]))
    dataset = open_file(tmp_path / "t.csv", "y", ReadOptions(), ["who", "weight"], task=None)
    assert dataset.rows.classes == () and dataset.rows.y[:2].tolist() == [1000.25, 2000.25]
    assert group_codes(dataset.aside_values("who"))[:4].tolist() == [
        4,
        5,
        5,
        6,
    ]  # as text, 10 to 13 come first
    assert NUMBER.read(dataset.aside_values("weight"))[:2].tolist() == [1.5, 2.5]
    assert dataset.place(0) == "line 3" and list(dataset.rows.X) == ["a"]


def test_auto_takes_times_as_text_for_the_dates_they_spell():
    random = np.random.default_rng(0)
    X, days = random.normal(size=(90, 2)), pd.date_range("2021-06-01", periods=90, freq="7D")
    y = X[:, 0] + random.normal(size=90) > 0
    first, second = (
        SumSepClassifierCV(rank=1, level=1, random_state=0).fit(X, y, times=times)
        for times in (days, days.strftime("%m/%d/%Y"))
    )
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))


def test_groups_spelt_7_and_7_point_0_in_a_file_are_one(tmp_path):
    rows = [f"{i % 5},{i // 2}{'.0' * (i % 2)},{i % 3}" for i in range(8)]
    (tmp_path / "t.csv").write_text("\n".join(["a,who,y", *rows]))
    dataset = open_for(Protocol(group="who"), tmp_path / "t.csv", "y")
    assert dataset.task().groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
