"""New rows are read as those of training were, and compared with them, in a frame and a file."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import learn_columns, read_columns
from sumsep_cli.tables.columns.column import Column
from sumsep_cli.tables.files.new_rows import RowsRequest, read_rows
from sumsep_cli.tables.options import ReadOptions

RANDOM = np.random.default_rng(0)
IMPORTANCES = np.array([0.3, 0.01, 0.2, 0.2, 0.1, 0.1, 0.09])


def table(n_rows, year=2023):
    minutes = pd.to_timedelta(RANDOM.integers(0, 500_000, n_rows), "min")
    return pd.DataFrame(
        {
            "percent": RANDOM.uniform(20, 90, n_rows),
            "noise": RANDOM.normal(size=n_rows),
            "used": RANDOM.uniform(0, 100, n_rows).round(),
            "rare": np.where(RANDOM.random(n_rows) < 0.9, np.nan, RANDOM.random(n_rows)),
            "sent": pd.Timestamp(year, 1, 1) + minutes,
            "days": RANDOM.integers(0, 30, n_rows),
            "paid": RANDOM.integers(0, 2, n_rows),
        }
    )


TRAINING, NEW = table(300), table(40, 2025)
COLUMNS = learn_columns(TRAINING)[0]


def in_frame(frame, columns, path=None):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        matrix = read_columns(frame, columns, True, importances=lambda: IMPORTANCES)
    return matrix, [str(warning.message) for warning in caught]


def in_file(frame, columns, path):
    path.write_text(frame if isinstance(frame, str) else frame.to_csv(index=False))
    notes, wanted = [], RowsRequest(columns, importances=lambda: IMPORTANCES)
    X = pd.concat(rows.X for rows in read_rows(path, ReadOptions(), wanted, notes.append))
    return in_frame(X, columns)[0], notes


@pytest.fixture(params=[in_frame, in_file])
def read(request, tmp_path):
    return lambda frame, columns=COLUMNS: request.param(frame, columns, tmp_path / "new.csv")


def test_ordinary_rows_get_no_note(read):
    for rows in (NEW, NEW[:5], *(NEW[k : k + 1] for k in range(12)), NEW[NEW.paid == 0]):
        assert read(rows)[1] == []
    assert read(NEW.assign(noise=np.nan))[1] == read(NEW.assign(noise=99))[1] == []


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"percent": np.nan}, "'percent' is empty in 100% of rows"),
        ({"days": NEW.days.where(NEW.index < 10)}, "'days' is empty in 75% of rows"),
        ({"percent": NEW.percent / 100}, "'percent' is outside its training range, 20"),
        ({"used": NEW.used / 100}, "'used' is under a tenth of its training median"),
        ({"sent": pd.Timestamp(0)}, "'sent' is outside its training range, 2023-01"),
        ({"sent": NEW.sent.dt.tz_localize("Asia/Tokyo")}, "'sent' have a time zone"),
        ({"days": np.nan, "percent": 0.5}, "in 100% of rows, 'days' is empty"),
    ],
)
def test_a_column_that_matters_and_differs_gets_one_note(read, change, note):
    [found] = read(NEW.assign(**change))[1]
    assert note in found


def test_importances_are_not_computed_for_ordinary_rows():
    read_columns(NEW[:1], COLUMNS, importances=lambda: pytest.fail("computed"))


def test_a_model_of_zoned_dates_and_durations_notes_plain_ones(read):
    def typed(frame, zone):
        sent = frame.sent.dt.tz_localize("UTC").dt.tz_convert(zone)
        return frame.assign(sent=sent, days=pd.to_timedelta(frame.days, "s"))

    columns = learn_columns(typed(TRAINING, "Asia/Tokyo"))[0]
    expected, notes = read(typed(NEW, "America/Lima"), columns)
    matrix, [note] = read(NEW, columns)
    assert notes == [] and "'sent' have no time zone" in note and "'days' are read as" in note
    np.testing.assert_array_equal(matrix, expected)


@pytest.mark.parametrize("words", [("FALSE", "TRUE"), ("false", "1"), (False, True)])
def test_true_and_false_are_1_and_0(read, words):
    matrix, notes = read(NEW.assign(paid=np.array(words)[NEW.paid]))
    assert matrix[:, 6].tolist() == NEW.paid.tolist() and not notes


@pytest.mark.parametrize("words", [("f", "t"), ("No", "Yes"), ("N", "Y")])
def test_no_and_yes_are_0_and_1_only_where_training_had_those(read, words):
    spelt = np.array(words)[NEW.paid]
    matrix, notes = read(NEW.assign(paid=spelt))
    assert matrix[:, 6].tolist() == NEW.paid.tolist() and not notes
    with pytest.raises(InputError, match="column 'days'"):
        read(NEW.assign(days=spelt))


def test_new_dates_that_only_fit_with_the_year_first_get_a_note(read):
    sent = TRAINING.sent[:40]
    assert not read(NEW.assign(sent=sent.dt.strftime("%d/%m/%y")))[1]
    assert not read(NEW.assign(sent=NEW.sent.dt.strftime("%d/%m/%y")))[1]
    trained = learn_columns(TRAINING.assign(sent=TRAINING.sent.dt.strftime("%m/%d/%Y")))[0]
    [note] = read(NEW.assign(sent=sent.dt.strftime("%y/%m/%d")), trained)[1]
    assert "'sent'" in note and "If the year comes first" in note


@pytest.mark.parametrize("name", ["percent", "sent"])
def test_another_kind_that_cannot_be_read_is_refused(read, name):
    with pytest.raises(InputError, match=f"column '{name}'"):
        read(NEW.assign(**{name: NEW.sent if name == "percent" else NEW.sent.dt.time}))


def dates(*orders):
    return [
        Column(name, 1.6e9, 1.7e9, date_part="time", zoned=False, day_first=order)
        for name, order in zip("ab", orders, strict=False)
    ]


@pytest.mark.parametrize(
    ("columns", "month"),
    [
        (dates(False, False), "2023-11-01"),
        (dates(None, None), "2023-11-01"),
        ([dates(False)[0].unused(), dates(False, False)[1]], "2023-01-11"),  # unused: no say
        (dates(True, False), "2023-01-11"),  # as in training, where they differed too
    ],
)
def test_one_column_shows_the_order_of_dates_for_all(tmp_path, columns, month):
    matrix = in_file("a,b\n25/06/2023,01/11/2023\n", columns, tmp_path / "new.csv")[0]
    assert columns[1].label(matrix[0, 1]) == month


def test_a_column_that_is_not_used_has_no_say_in_the_decimal_mark(tmp_path):
    columns = [Column("a", 0, 5000, decimal="."), Column("b")]
    assert in_file("a;b;new\n3.400;2,5;2,3\n", columns, tmp_path / "new.csv")[0][0, 0] == 3.4


def test_durations_for_a_column_of_numbers_are_refused(read):
    with pytest.raises(ValueError, match=r"column 'days'.* not a number"):
        read(NEW.assign(days=pd.to_timedelta(NEW.days, "D")))


def test_one_new_date_has_the_order_and_century_of_training(read, from_file):
    born = pd.date_range("1941-01-20", "2005-12-20", 40).strftime("%y/%m/%d")
    columns = learn_columns(from_file(born=born).table.X[["born"]])[0]
    for text, day in {"03/04/05": "2003-04-05", "39/04/05": "1939-04-05"}.items():
        assert columns[0].label(read(pd.DataFrame({"born": [text]}), columns)[0][0, 0]) == day


def test_an_older_model_reads_zones_and_centuries_as_it_was_trained(read):
    columns = [Column("a", 0, 3e9, date_part="time")]
    matrix = read(pd.DataFrame({"a": ["15-09-52 22:00 EST"]}), columns)[0]
    assert columns[0].label(matrix[0, 0]) == "2052-09-15 22:00:00"


@pytest.mark.parametrize(
    "convert",
    [
        lambda codes: pl.DataFrame({"code": codes}),
        lambda codes: pl.DataFrame({"code": codes}, {"code": pl.Int128}),
        lambda codes: pl.DataFrame({"code": codes}).to_arrow(),
        lambda codes: pd.DataFrame({"code": codes}, dtype="Int64"),
        lambda codes: pd.DataFrame({"code": codes}, dtype=object),
    ],
)
def test_a_gap_among_long_codes_changes_no_other_row(convert):
    codes = [2**62 + 1, 2**62 + 2, 2**62 + 3]
    columns = learn_columns(pd.DataFrame({"code": pd.Categorical(codes * 2)}))[0]
    matrix, notes = in_frame(convert([*codes, None]), columns)
    assert np.nan_to_num(matrix.ravel(), nan=9).tolist() == [0, 1, 2, 9] and not notes
