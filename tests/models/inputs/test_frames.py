"""Frames of any library, in any types, give the columns and the matrix that they should."""

import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from sumsep_cli.errors import ColumnWarning, InputError
from sumsep_cli.models.estimators.classifier_base import TableClassifier
from sumsep_cli.models.inputs.columns import kernel_block, read_columns
from sumsep_cli.tables.columns.column import Column, input_columns
from sumsep_cli.tables.frames import is_frame

pytestmark = pytest.mark.filterwarnings("error")
Y = np.arange(24) % 2
DAYS = pd.date_range("2024-01-29", periods=24)  # from a Monday
FRAME = pd.DataFrame(
    {
        "size": np.arange(24) % 5 / 2,
        "colour": ["red", "green", None] * 8,
        "paid": [True, False, False] * 8,
        "seen": DAYS,
    }
)


class Reader(TableClassifier):
    use = None

    def __init__(self, class_weight=None):
        self.class_weight = class_weight

    def fit(self, X, y=Y, sample_weight=None):
        self.rows = self._read_training(X, y, sample_weight)
        return self

    def read(self, X):
        return read_columns(X, self.rows.columns, is_frame(X), self._accepts(X))


class SparseReader(Reader):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        pa.table,
        lambda frame: pl.from_pandas(frame).cast({"colour": pl.Categorical, "seen": pl.Date}),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype({"colour": "category"}),
        lambda frame: frame.assign(seen=DAYS.date),
        lambda frame: frame.assign(seen=DAYS.to_period("D")),
        lambda frame: frame.astype({"size": str}),
        lambda frame: frame.assign(seen=DAYS.strftime("%d %b %Y")),
        lambda frame: frame.assign(size=[Decimal(x) if x % 1 else int(x) for x in frame["size"]]),
    ],
)
def test_the_same_data_gives_the_same_columns(convert):
    model, other = Reader().fit(FRAME), Reader().fit(convert(FRAME))
    assert [c._replace(decimal=None) for c in other.rows.columns] == model.rows.columns
    assert other.rows.named
    np.testing.assert_array_equal(other.rows.matrix, model.rows.matrix)
    np.testing.assert_array_equal(model.read(convert(FRAME.iloc[:, ::-1])), model.rows.matrix)


def test_a_date_gives_its_time_and_the_parts_that_vary():
    model = Reader().fit(FRAME)
    assert len(input_columns(model.rows.columns)) == 4
    assert [(c.date_part, c.source) for c in model.rows.columns[3:]] == [
        ("time", None), ("weekday", 3), ("month", 3),
    ]  # fmt: skip
    monday = dt.datetime(2024, 1, 29, tzinfo=dt.UTC).timestamp()
    assert model.rows.matrix[[0, 6], 3:].tolist() == [[monday, 0, 1], [monday + 6 * 86400, 6, 2]]
    model.rows.columns[3] = model.rows.columns[3].unused()
    assert model.read(FRAME)[:3, 4].tolist() == [0, 1, 2]
    assert np.isnan(model.read(FRAME.assign(seen=None))[:, 4]).all()


def test_text_dates_keep_their_order_of_day_and_month():
    model = Reader().fit(FRAME.assign(seen=DAYS.strftime("%d/%m/%Y")))
    assert model.read(FRAME.assign(seen="05/02/2024"))[0, 4:].tolist() == [0, 2]
    with pytest.warns(ColumnWarning, match="day or the month first"):
        Reader().fit(FRAME.assign(seen=["01/02/2024", "01/03/2024"] * 12))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"size": DAYS}, "'size': .* is a date or time, not a number"),
        ({"size": DAYS.date}, "'size': .* is a date or time, not a number"),
        ({"size": "big"}, "Row 1, column 'size': 'big' is not a number"),
        ({"seen": 450}, "'seen': '450' is a number, not a date"),
        ({"colour": [[1]] * 24}, "'colour' holds lists"),
    ],
)
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_a_column_of_the_wrong_type_is_refused_by_name(change, message, convert):
    with pytest.raises(InputError, match=message):
        Reader().fit(FRAME).read(convert(FRAME.assign(**change)))


@pytest.mark.parametrize("names", [[0, 1], [7, "b"], [("a", 1), ("a", 2)]])
def test_names_that_are_not_text_are_matched_too(names):
    frame = pd.DataFrame(dict(zip(names, [Y * 2.0, Y + 5.0], strict=True)))
    model = Reader().fit(frame)
    np.testing.assert_array_equal(model.read(frame.iloc[:, ::-1]), frame)
    with pytest.raises(InputError, match="missing column"):
        model.read(frame.iloc[:, :1])


SPELLINGS = [[0, 1], [0.0, 1.0], ["0", "1"], ["00", "01"], [False, True], ["0.0", "1.0"]]


@pytest.mark.parametrize("trained", SPELLINGS)
def test_a_category_is_matched_in_any_type(trained):
    model = Reader().fit(pd.DataFrame({"c": pd.Categorical(trained * 12)}))
    for later in SPELLINGS:
        assert model.read(pd.DataFrame({"c": later})).tolist() == [[0], [1]]


def test_an_ambiguous_category_is_unseen_and_one_warning_covers_all_columns():
    model = Reader().fit(pd.DataFrame({f"c{i}": ["01", "001"] * 12 for i in range(9)}))
    with pytest.warns(ColumnWarning, match="'c0' .* and 4 more") as caught:
        matrix = model.read(pd.DataFrame({f"c{i}": [1] for i in range(9)}))
    assert len(caught) == 1 and (matrix == -1).all()


def test_an_unused_column_may_be_absent_or_anything():
    table = FRAME.assign(same=1.0, id=range(1, 25), name=[f"n{i}" for i in range(24)])
    with pytest.warns(ColumnWarning, match="2 columns are left out") as caught:
        model = Reader().fit(table)
    assert len(caught) == 1 and not any(column.varies for column in model.rows.columns[4:7])
    for later in (FRAME, table.assign(same="text", id=np.inf, name=DAYS)):
        np.testing.assert_array_equal(model.read(later)[:, :4], model.rows.matrix[:, :4])
    numbers = Reader().fit(np.column_stack([Y, np.ones(24)]))
    assert numbers.read([[1, np.inf]])[0, 0] == numbers.read([[1, "text"]])[0, 0] == 1


def test_an_array_keeps_a_column_that_counts():
    assert Reader().fit(np.column_stack([np.arange(24), Y])).rows.columns[0].varies


def test_a_column_of_five_fields_is_still_built():
    column = pickle.loads(pickle.dumps(Column("a", 0.0, 1.0, None, True)))
    assert column.varies and not column.unused().varies


@pytest.mark.parametrize("unit", [1e-18, 1e-30, 1e-200, 1e200])
def test_a_column_varies_in_any_unit(unit):
    values = np.column_stack([Y, np.linspace(-1, 300, 24)])
    assert [c.high for c in Reader().fit(values * unit).rows.columns] == [unit, 300 * unit]
    assert not Reader().fit(Y[:, None] * (0.1 + 0.2 - 0.3)).rows.columns[0].varies


def test_sparse_input_stays_sparse_and_its_zeros_count():
    dense = np.column_stack([Y * 3.0, Y + 1.0, 0 * Y, -Y, np.where(Y, np.nan, 0)])
    model = SparseReader().fit(sparse.coo_array(dense))
    assert model.rows.columns == [c._replace(median=0) for c in Reader().fit(dense).rows.columns]
    later = model.read(sparse.csc_matrix(dense))
    assert (model.rows.matrix.format, later.format) == ("csc", "csr")
    np.testing.assert_array_equal(kernel_block(later, slice(2, 5)), dense[2:5])
    with pytest.raises(TypeError, match=r"[Ss]parse"):
        Reader().fit(sparse.csr_array(dense))


@pytest.mark.parametrize("scale", [1e307, 1e-310, 3])
def test_only_the_ratios_of_weights_count(scale):
    model = Reader().fit(FRAME, sample_weight=(1 + 2 * Y) * scale)
    np.testing.assert_allclose(model.rows.weights, 0.5 + Y)


def test_a_class_without_weight_is_dropped_from_the_balance():
    labels = np.array([0, 1, 1, 2] * 6)
    model = Reader("balanced").fit(FRAME, labels, labels < 2)
    np.testing.assert_allclose(np.bincount(model.rows.y, model.rows.weights), [9, 9])
    assert len(model.rows.matrix) == 18


@pytest.mark.parametrize("labels", [Y, Y.astype(str), Y.astype(bool), Y.astype(float)])
@pytest.mark.parametrize("class_weight", [{"0": 1, "1": 3}, {1: 3}, {0: 2, 1: 6, 2: 1}])
def test_class_weights_name_classes_in_any_type(labels, class_weight):
    np.testing.assert_allclose(Reader(class_weight).fit(FRAME, labels).rows.weights, 0.5 + Y)


@pytest.mark.parametrize("class_weight", [{"one": 3}, {1: -1}, {1: "x"}, "even"])
def test_bad_class_weights_are_refused(class_weight):
    with pytest.raises(InputError, match=r"class.weight"):
        Reader(class_weight).fit(FRAME)
