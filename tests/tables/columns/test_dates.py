import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sumsep_cli.tables.columns.dates import date_part, read_dates, to_datetimes
from sumsep_cli.tables.labelled import numbers_of

SPELLINGS = {
    "2024-03-15": [
        "2024/3/15", "15.03.2024", "15. 3. 2024", "3/15/24", "15-03-2024", "15mar2024",
        "15-MAR-24", "March 15, 2024", "15th March 2024", "Fri, 15 Mar 2024", "2024-Mar-15",
        "3/15/2024 12:00 AM", "2024年3月15日", "2024. 03. 15.", "3/15/2024 12 AM",
    ],
    "2024-03-15 14:05": [
        "2024-03-15T14:05:00Z", "2024-03-15 15:35+01:30", "2024-03-15T09:05:00.000-0500",
        "15MAR2024:14:05:00", "3/15/2024 2:05 PM", "2024-03-15 14:05:00 UTC",
        "20240315T140500", "Fri Mar 15 14:05:00 2024", "15/03/2024 14.05", "2024-03-15 09:05 EST",
        "2024-03-15 06:05 PST", "2024/03/15 03:05:00 PM GMT+1", "2024-03-15 19:35 UTC+5:30",
        "Fri Mar 15 2024 15:05:00 GMT+0100 (Central European Standard Time)",
        "2024-03-15T15:05+01:00[Europe/Paris]", "2024-03-15 10:05 America/New_York",
        "March 15, 2024 at 2:05\u202fp.m.", "2024-03-15 09:05:00 -0500 EST", "2024-03-15 23:05+09",
        "Fri Mar 15 15:05:00 CET 2024", "15 of March 2024 14:05", "2024-03-15 19:35 +530",
        "2024-03-15 09:05 Etc/GMT+5", "2024-03-15 19:05 Etc/GMT-5", "14:05 15/03/2024",
        "2:05 PM, 3/15/2024", "15/03/2024 - 14:05", "15/03/2024 14h05", "20240315 14:05:00",
        "20240315_140500", "2024-03-15_14:05",
    ],
    "2024-03-01": ["2024-03", "Mar 2024", "March-2024", "03/2024", "2024m3"],
    "2024-04-01": ["2024Q2", "2024-W14"],
    "9999-12-31": ["9999-12-31", "31/12/9999", "infinity"],
}  # fmt: skip


@pytest.mark.parametrize("expected", SPELLINGS)
def test_spellings(expected):
    for text in SPELLINGS[expected]:
        seconds = read_dates(pa.array([text, None])).seconds
        assert to_datetimes(seconds)[0] == np.datetime64(expected), text
        assert np.isnan(seconds[1])


def test_what_is_no_date():
    texts = ["1.2.10", "2024", "2019-20", "31/02/2024", "10:30", "Junior 2024", "555-12-3456", ""]
    assert np.isnan(read_dates(pa.array(texts)).seconds).all()


def test_the_dates_overrule_the_expected_order_unless_it_is_insisted_on():
    text = pa.array(["03/04/2024", "25/04/2024"])
    assert read_dates(text[:1]).unclear == 0
    assert read_dates(text, ("month",)).order == "day"
    assert np.isnan(read_dates(text, ("month",), insist=True).seconds[1])


def test_the_parts_agree_with_pandas():
    seconds = np.random.default_rng(0).uniform(-3e9, 3e9, 500).round(3)
    times = pd.Series(to_datetimes(seconds))
    np.testing.assert_allclose(numbers_of(times), seconds, rtol=1e-15)
    for part, name in {"weekday": "day_of_week", "month": "month", "hour": "hour"}.items():
        np.testing.assert_array_equal(date_part(seconds, part), getattr(times.dt, name))
