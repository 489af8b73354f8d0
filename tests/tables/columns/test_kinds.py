"""Each kind of column is recognised and read alike in a file and in a frame."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.columns.rules import Rules
from tests.user_table import sumsep

pytestmark = pytest.mark.filterwarnings("error")
RANDOM = np.random.default_rng(0)
N = 40
SECONDS = RANDOM.choice(86_400, N, replace=False)
MOMENTS = pd.Timestamp("2023-01-01") + pd.to_timedelta(
    RANDOM.integers(0, 500, N) * 86_400 + SECONDS, "s"
)
DAYS = MOMENTS.normalize()
WAITS = SECONDS * 7 - 90_000
AMOUNTS = RANDOM.integers(10**7, 10**9, N) / 100


def epoch(moments):
    return (pd.DatetimeIndex(moments) - pd.Timestamp(0)).total_seconds()


def in_zone(hours, name):
    return (MOMENTS + pd.Timedelta(hours=hours)).strftime(f"%Y/%m/%d %I:%M:%S %p {name}")


def in_lakhs(amount):
    whole, cents = f"{amount:.2f}".split(".")
    pairs = [whole[:-3][max(k - 2, 0) : k] for k in range(len(whole) - 3, 0, -2)]
    return f"₹{','.join([*pairs[::-1], whole[-3:]])}.{cents}"


TEXTS = {
    "GMT+1": ("date", in_zone(1, "GMT+1"), epoch(MOMENTS)),
    "named zones": ("date", [*in_zone(-5, "EST")[:20], *in_zone(-8, "PST")[20:]], epoch(MOMENTS)),
    "day first": ("date", DAYS.strftime("%d/%m/%y"), epoch(DAYS)),
    "12 hours": ("clock time", MOMENTS.strftime("%I:%M:%S %p"), SECONDS),
    "24 hours": ("clock time", MOMENTS.strftime("%H:%M"), SECONDS // 60 * 60),
    "lower case": ("clock time", MOMENTS.strftime("%I:%M%p").str.lower(), SECONDS // 60 * 60),
    "with an offset": ("clock time", MOMENTS.strftime("%H:%M:%S+02"), (SECONDS - 7200) % 86_400),
    "with a zone": ("clock time", MOMENTS.strftime("%H:%M:%S PST"), (SECONDS + 28_800) % 86_400),
    "pandas": ("duration", [str(pd.Timedelta(seconds=s)) for s in WAITS.tolist()], WAITS),
    "Python": ("duration", [str(dt.timedelta(seconds=s)) for s in WAITS.tolist()], WAITS),
    "ISO 8601": ("duration", [f"P1DT{s}S" for s in SECONDS], SECONDS + 86_400),
    "hours": ("duration", [f"{s}:30:00" for s in SECONDS], SECONDS * 3600 + 1800),
    "negative hours": (
        "duration",
        [f"{s - 20}:00:00" for s in range(N)],
        np.arange(-20, 20) * 3600,
    ),
    "units": ("duration", [f"{s}h 5m" for s in SECONDS], SECONDS * 3600 + 300),
    "laps": ("duration", [f"{s}:03.5" for s in range(N)], np.arange(N) * 60 + 3.5),
    ".NET": ("duration", [f"{s}.01:00:00" for s in SECONDS], SECONDS * 86_400 + 3600),
    "days": ("duration", [f"{s} days" for s in SECONDS], SECONDS * 86_400),
    "Django": ("duration", [f"{s} 01:00:00" for s in SECONDS], SECONDS * 86_400 + 3600),
    "R": ("duration", [f"{s} secs" for s in SECONDS], SECONDS),
    "words": ("duration", [f"{s} hours and 5 mins" for s in SECONDS], SECONDS * 3600 + 300),
    "overtime": ("duration", [f"{s - 20}:00" for s in range(N)], np.arange(-20, 20) * 3600),
    "French": ("clock time", MOMENTS.strftime("%Hh%M"), SECONDS // 60 * 60),
    "SQL Server's last moment": (
        "date",
        ["9999-12-31 23:59:59.9999999", *MOMENTS[1:].astype(str)],
        [253_402_300_799, *epoch(MOMENTS[1:])],
    ),
    "bare formulas": ("number", [f"={x}" for x in AMOUNTS], AMOUNTS),
    "dashes": ("number", [f"–{x}" for x in AMOUNTS], -AMOUNTS),
    "spaced signs": ("number", [f"- {x}" for x in AMOUNTS], -AMOUNTS),
    "rupees": ("number", [f"Rs. {x:,}" for x in AMOUNTS], AMOUNTS),
    "losses in percent": ("number", [f"({x}%)" for x in AMOUNTS], -AMOUNTS / 100),
    "plain": ("number", AMOUNTS.astype(str), AMOUNTS),
    "formulas": ("number", [f'="{x}"' for x in AMOUNTS], AMOUNTS),
    "apostrophes": ("number", [f"'{x}" for x in AMOUNTS], AMOUNTS),
    "lakhs": ("number", [*map(in_lakhs, AMOUNTS)], AMOUNTS),
    "thin spaces": ("number", [f"{x:,}".replace(",", "\u2009") for x in AMOUNTS], AMOUNTS),
    "francs": ("number", [f"CHF {x:,}".replace(",", "'") for x in AMOUNTS], AMOUNTS),
    "reais": (
        "number",
        [f"R$ {x:_}".replace(".", ",").replace("_", ".") for x in AMOUNTS],
        AMOUNTS,
    ),
}


@pytest.mark.parametrize("spelling", TEXTS)
def test_text_is_read_alike_in_a_file_and_a_frame(from_file, spelling):
    kind, texts, expected = TEXTS[spelling]
    texts = [*texts, None]
    dataset = from_file(value=texts)
    assert not dataset.notes
    for frame in (dataset.table.X, pd.DataFrame({"value": texts}), pl.DataFrame({"value": texts})):
        columns, matrix = learn_columns(frame)
        assert columns[0].kind.name == kind
        np.testing.assert_array_equal(matrix[:, 0], [*expected, np.nan])


@pytest.mark.parametrize(
    ("kind", "objects", "expected"),
    [
        ("date", MOMENTS.tz_localize("Etc/GMT-1").to_pydatetime(), epoch(MOMENTS) - 3600),
        ("clock time", MOMENTS.time, SECONDS),
        ("duration", [dt.timedelta(seconds=s) for s in WAITS.tolist()], WAITS),
    ],
)
def test_pythons_objects_have_their_kind(kind, objects, expected):
    table = pa.table({"value": [*objects, None]})
    for frame in (
        pd.DataFrame({"value": [*objects, None]}, dtype=object),
        table,
        pl.from_arrow(table),
    ):
        columns, matrix = learn_columns(frame)
        assert columns[0].kind.name == kind
        np.testing.assert_array_equal(matrix[:, 0], [*expected, np.nan])


@pytest.mark.parametrize(
    "texts",
    [
        ["06:00", "14:00", "22:00"],
        ["1 day", "2 days", "longer"],
        ["5m", "10m"],
        ["2D", "3D"],
        ["1:10", "1:80"],
    ],
)
def test_names_that_resemble_times_are_categories(from_file, texts):
    assert set(from_file(value=texts * 8).table.X.value.cat.categories) == set(texts)


@pytest.mark.parametrize("form", ["%y/%m/%d", "%y-%m-%d", "%y.%m.%d", "%y-%b-%d", "%y/%m/01"])
def test_a_year_that_may_come_first_is_not_guessed(from_file, form):
    texts = DAYS.strftime(form)
    with pytest.raises(InputError, match=r"line 2, column 'day'.*Give --year-first"):
        from_file(day=texts)
    X = from_file({"year_first": True}, day=texts, other=DAYS.strftime("%d/%m/%Y")).table.X
    assert X.day.tolist() == pd.to_datetime(texts, format=form.replace("01", "%d")).tolist()
    assert X.other.tolist() == DAYS.tolist()
    with pytest.warns(ColumnWarning, match="could have the year"):
        learn_columns(pd.DataFrame({"day": texts}))


def test_a_year_beyond_31_shows_that_it_comes_first(from_file):
    days = [*DAYS, pd.Timestamp("1999-03-04")]
    assert from_file(day=[f"{day:%y/%m/%d}" for day in days]).table.X.day.tolist() == days


@pytest.mark.parametrize(("first", "last"), [(1941, 2005), (1945, 1965), (2020, 2059)])
@pytest.mark.parametrize("form", ["%d-%m-%y", "%d%b%y"])
def test_years_of_two_digits_stay_together_or_are_refused(from_file, first, last, form):
    days, options = pd.date_range(f"{first}-01-20", f"{last}-12-20", N).normalize(), {}
    if last == 1965:
        with pytest.raises(InputError, match=r"either century.*--last-year"):
            from_file(born=days.strftime(form))
        options = {"last_year": 1999}
    assert from_file(options, born=days.strftime(form)).table.X.born.tolist() == days.tolist()


@pytest.mark.parametrize("zone", ["IST", "AST", "(ET)", "Mars/Olympus", ""])
def test_an_unclear_or_absent_zone_is_refused_for_the_flag(from_file, zone):
    sent = [*in_zone(1, "(CET)")[:20], *in_zone(5.5, zone)[20:]]
    with pytest.raises(InputError, match=r"line 22.*no clear time zone.*--zone"):
        from_file(sent=sent)
    found = from_file({"zone": "Asia/Kolkata"}, sent=sent).table.X.sent
    assert found.tolist() == MOMENTS.tz_localize("UTC").tolist()


@pytest.mark.parametrize(("zone", "hours"), [("ACST", 9.5), ("WIB", 7)])
def test_an_abbreviation_with_one_meaning_is_converted(from_file, zone, hours):
    found = from_file(sent=in_zone(hours, zone)).table.X.sent
    assert found.tolist() == MOMENTS.tz_localize("UTC").tolist()


def test_an_exported_table_is_read_back(from_file, tmp_path):
    names = ("GMT+1", "12 hours", "pandas")
    dataset = from_file(**{name: TEXTS[name][1] for name in names})
    sumsep(f"data export {tmp_path}/t.csv --target outcome -o {tmp_path}/copy.csv")
    assert open_dataset(tmp_path / "copy.csv", "outcome").digest == dataset.digest
    shown = sumsep(f"data show {tmp_path}/t.csv --target outcome").stdout
    assert "clock time" in shown and "duration" in shown


def test_a_target_of_numbers_is_shown(from_file, tmp_path):
    from_file(price=np.arange(N) / 2 + 0.25)
    shown = sumsep(f"data show {tmp_path}/t.csv --target price").stdout
    assert "price target 0.25 to 19.75" in " ".join(shown.split())


def test_a_target_that_mixes_yes_and_1_gets_a_note(from_file, tmp_path):
    from_file(y=["yes", "no", "1", "0"] * 10)
    assert "If some mean the same" in open_dataset(tmp_path / "t.csv", "y").notes[0]


def test_open_ends_stay_dates(from_file):
    texts = ["infinity"] * 30 + ["-infinity", "9999-12-31", "2024-03-05"]
    columns, matrix = learn_columns(from_file(ends=texts).table.X)
    assert [*map(columns[0].label, matrix[-4:, 0])] == ["9999-12-31", "0001-01-01", *texts[-2:]]


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ([f"the parcel {i} came late" for i in range(N)], "it is free text"),
        ([f"荷物が遅れて届きました{i}" for i in range(N)], "it is free text"),
        ([f"P{i}" for i in range(N)], "like an id"),
    ],
)
def test_a_column_that_is_left_out_gets_its_reason_and_the_way_to_use_it(from_file, texts, reason):
    dataset, frame = from_file(c=texts), pd.DataFrame({"c": texts, "score": AMOUNTS})
    assert "c" not in dataset.table.X
    way = "text" if "text" in reason else "use"
    assert reason in dataset.notes[0] and f"--{way} 'c'" in dataset.notes[0]
    with pytest.warns(ColumnWarning, match=rf"{reason}.*{way}=\['c'\]"):
        assert not learn_columns(frame)[0][0].varies
    assert learn_columns(frame, use=["c"])[0][0].varies
    assert learn_columns(from_file({"use": ("c",)}, c=texts).table.X.iloc[2:])[0][0].varies


def test_an_unknown_column_to_use_is_refused():
    with pytest.raises(InputError, match="Did you mean 'score'"):
        learn_columns(pd.DataFrame({"score": AMOUNTS}), use="scor")


def test_many_categories_are_kept_in_a_file_and_a_frame(from_file):
    towns = [f"town {i % 1480}" for i in range(4440)]
    for frame in (from_file(town=towns).table.X, pd.DataFrame({"town": towns})):
        assert len(learn_columns(frame)[0][0].categories) == 1480


@pytest.mark.parametrize("form", ["{:.0f}", "0{}", "12345678901234567{}"])
def test_whole_numbers_that_a_frame_holds_as_text_may_be_codes(form):
    codes = [form.format(i % (5 if form == "{:.0f}" else 20)) for i in range(60)]
    assert set(learn_columns(pd.DataFrame({"code": codes}))[0][0].categories) == set(codes)


def test_a_word_in_the_first_row_may_belong_to_the_header(from_file):
    with pytest.raises(InputError, match=r"line 2, column 'area'.*--header-rows"):
        from_file(area=["m2", *AMOUNTS])


def test_a_stray_word_in_a_frame_is_named():
    frame = pd.DataFrame({"amount": [*AMOUNTS.astype(str), "oops"]})
    with pytest.warns(ColumnWarning, match="left out: Row 41, column 'amount': 'oops' is not a"):
        learn_columns(frame)


def test_parquet_is_read_as_its_frame(tmp_path):
    frame = pd.DataFrame(
        {
            "ends": np.array([*DAYS[1:].astype(str), "9999-12-31"], "M8[us]"),
            "month": DAYS.to_period("M"),
            "grade": pd.Categorical(SECONDS % 3),
            "band": pd.cut(SECONDS, 3).astype(str),
            "span": pd.arrays.IntervalArray(pd.cut(SECONDS, 3)),
            "sent": MOMENTS.tz_localize("Asia/Tokyo"),
            "opens": MOMENTS.time,
            "wait": pd.to_timedelta(WAITS, "s"),
        }
    )
    for spark in (False, True):
        X = frame.drop(columns="sent") if spark else frame
        table = pa.table(X.assign(y=SECONDS % 2))
        parquet.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=spark)
        found = learn_columns(open_dataset(tmp_path / "t.parquet", "y").table.X)
        unruled = [column._replace(rules=Rules()) for column in found[0]]
        assert unruled == learn_columns(X)[0] == learn_columns(pa.table(X))[0]
        np.testing.assert_array_equal(found[1], learn_columns(X)[1])


@pytest.mark.parametrize("labels", [["1", "TRUE", "0", "FALSE"], ["true", "1.0", "0", "0"]])
def test_a_target_that_mixes_true_and_1_has_two_classes(tmp_path, labels):
    pd.DataFrame({"a": AMOUNTS, "y": labels * 10}).to_csv(tmp_path / "t.csv", index=False)
    dataset = open_dataset(tmp_path / "t.csv", "y")
    assert [label.lower() for label in dataset.classes] == ["false", "true"]
    assert dataset.table.y.tolist() == [1, 1, 0, 0] * 10
    assert "1 is read as true" in dataset.notes[0]


@pytest.mark.parametrize(
    ("column", "value", "label"),
    [
        (Column("a"), 1234.5, "1234.5"),
        (Column("a"), np.nan, "missing"),
        (Column("a", categories=("x", "y")), 1, "y"),
        (Column("a", date_part="time"), 86_460, "1970-01-02 00:01:00"),
        (Column("a", date_part="weekday", source=0), 0, "Mon"),
        (Column("a", time_type="duration"), -273_600, "-3 days 04:00:00"),
        (Column("a", time_type="duration"), 61.5, "00:01:01.500"),
        (Column("a", time_type="clock"), 32_100, "08:55"),
    ],
)
def test_labels(column, value, label):
    assert column.label(value) == label
