import pandas as pd
import pytest

from sumsep_cli.datasets.loading import open_dataset
from sumsep_cli.tables.options import ReadOptions


@pytest.fixture
def from_file(tmp_path):
    """The data set of a CSV file with these columns, a score and a class."""

    def read(options=None, **columns):
        table = pd.DataFrame(columns)
        table = table.assign(score=table.index % 7, outcome=table.index % 2)
        table.to_csv(tmp_path / "t.csv", index=False)
        return open_dataset(tmp_path / "t.csv", "outcome", ReadOptions(**options or {}))

    return read
