"""Rarer types of names, columns and frames."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sumsep_cli import AdditiveClassifier
from sumsep_cli.errors import InputError
from sumsep_cli.models.inputs.columns import learn_columns, read_columns

VALUES = np.random.default_rng(0).normal(size=(40, 2))


@pytest.mark.parametrize(
    ("names", "later"),
    [([0, 1], [0.0, 1.0]), ([("a", 0), ("a", 1)], [("a", np.int64(0)), ("a", np.int64(1))])],
)
def test_names_match_in_another_numeric_type(names, later):
    first, second = (pd.DataFrame(VALUES, columns=labels) for labels in (names, later))
    model = AdditiveClassifier(random_state=0).fit(first, VALUES[:, 0] > 0)
    reordered = model.decision_function(second.iloc[:, ::-1])
    np.testing.assert_array_equal(reordered, model.decision_function(first))


def test_a_category_column_of_dates_holds_dates():
    days = pd.DataFrame({"day": pd.to_datetime(["2024-01-05", None, "2024-03-09"] * 4)})
    (expected, matrix), found = learn_columns(days), learn_columns(days.astype("category"))
    assert found[0] == expected
    np.testing.assert_array_equal(found[1], matrix)


def test_single_precision_categories_match_their_text():
    columns, matrix = learn_columns(pd.DataFrame({"dose": pd.Categorical([0.1, 0.7] * 3)}))
    later = pd.DataFrame({"dose": np.float32([0.1, 0.7] * 3)})
    np.testing.assert_array_equal(read_columns(later, columns), matrix)


@pytest.mark.parametrize(
    "frame", [pa.record_batch({"n": [3, 1, 8]}), pl.DataFrame({"n": [3, 1, 8]}, {"n": pl.Int128})]
)
def test_record_batches_and_wide_integers_are_read(frame):
    assert learn_columns(frame)[1].ravel().tolist() == [3, 1, 8]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pl.LazyFrame({"n": [1, 2]}), "collect"),
        (pl.DataFrame({"n": pl.Series([1, "a"], dtype=pl.Object)}), "'n' holds Python objects"),
    ],
)
def test_what_cannot_be_read_is_named(frame, message):
    with pytest.raises(InputError, match=message):
        learn_columns(frame)
