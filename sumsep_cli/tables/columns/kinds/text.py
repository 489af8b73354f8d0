"""Columns of free text, which the user has named as such."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sumsep_cli.tables.columns.kinds.base import Kind
from sumsep_cli.tables.columns.values import ColumnFields, Values


class Text(Kind):
    """Its number only tells equal texts. A model learns from the scores of its `Words`."""

    name, unit = "text", "its place among the different texts"

    def owns(self, arrow_type: pa.DataType) -> bool:
        return False

    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        return False

    def read(self, values: Values) -> np.ndarray:
        return np.where(np.asarray(values.text.is_valid())[values.rows], values.rows, np.nan)

    def texts(self, values: Values) -> np.ndarray:
        """[row], and empty where it is missing."""
        return values.text.fill_null("").to_numpy(zero_copy_only=False)[values.rows]

    def for_frame(self, values: Values, numbers: np.ndarray, fields: ColumnFields) -> Any:
        texts = self.texts(values)
        return pd.Categorical(np.where(texts == "", None, texts))  # type: ignore[call-overload]

    def label(self, number: float) -> str:
        return "text"


TEXT = Text()
