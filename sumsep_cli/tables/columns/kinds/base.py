"""What every kind of column can do."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import pyarrow as pa

from sumsep_cli.tables.columns.values import ColumnFields, Values


class Kind(ABC):
    name: str
    unit: str  # the number that a value becomes, in a model and in its ONNX and SQL

    @abstractmethod
    def owns(self, arrow_type: pa.DataType) -> bool:
        """Whether a column of this type is of this kind."""

    @abstractmethod
    def recognises(self, text: pa.Array, counts: np.ndarray) -> bool:
        """The same for a sample of text. A few stray values do not count: `read` refuses them."""

    @abstractmethod
    def read(self, values: Values) -> np.ndarray:
        """A number for each row, and NaN where it is missing."""

    @abstractmethod
    def label(self, number: float) -> str:
        """A value as people write it."""

    def survey(self, values: Values) -> bool:
        """Record what these rows show of a convention. False if further rows could settle it."""
        return True

    def learn(self, values: Values) -> tuple[np.ndarray, ColumnFields]:
        """The same numbers for training rows, and what a model needs to read new rows alike."""
        return self.read(values), {}

    def why_useless(self, values: Values, numbers: np.ndarray) -> str | None:
        """The reason to leave a column out, if there is one."""
        return None

    def for_frame(self, values: Any, numbers: np.ndarray, fields: ColumnFields) -> Any:
        """The same as `to_pandas`, for a kind whose numbers do not hold its values."""
        return self.to_pandas(numbers, fields)

    def to_pandas(self, numbers: np.ndarray, fields: ColumnFields) -> Any:
        """The column in the type that says its kind."""
        return numbers
