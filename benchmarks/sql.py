"""The default model of credit_data as a query in DuckDB, on one thread, beside Python.

python -m benchmarks.sql
"""

from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from benchmarks.measure import best_time
from benchmarks.real_tables import load_table
from sumsep_cli import SumSepClassifierCV
from sumsep_cli.models.export.sql.query import sql_query
from sumsep_cli.models.fitted import fitted_model

TABLE = "credit_data"
LARGE_ROWS = 100_000
TARGET_ROWS_A_SECOND = 5_000
TOLERANCE = 1e-6


class Scoring(NamedTuple):
    rows: int
    rows_a_second: float  # with parsing and planning the query, and fetching its result
    python_rows_a_second: float
    largest_gap: float  # between a probability and Python's
    query_bytes: int

    @property
    def met(self) -> bool:
        return self.largest_gap <= TOLERANCE and self.rows_a_second >= TARGET_ROWS_A_SECOND

    def __str__(self) -> str:
        return (
            f"{self.rows:,} rows of {TABLE} in DuckDB: {self.rows_a_second:,.0f} a second, "
            f"{self.python_rows_a_second / self.rows_a_second:.0f} times as slow as Python, and "
            f"within {self.largest_gap:.0e} of its probabilities; the query has "
            f"{self.query_bytes / 1e6:.1f} MB. The target is {'met' if self.met else 'missed'}."
        )


def score(model: SumSepClassifierCV, X: pd.DataFrame) -> Scoring:
    query = sql_query(fitted_model(model))
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("incoming", pa.table(X.assign(place=range(len(X)))))
        database.execute("CREATE TABLE data AS SELECT * FROM incoming")
        result = database.execute(query).fetchnumpy()
        seconds = best_time(lambda: database.execute(query).fetchnumpy(), 2)
    gap = abs(result["p_1"] - model.predict_proba(X)[result["place"], 1]).max()
    python_seconds = best_time(lambda: model.predict_proba(X))
    return Scoring(len(X), len(X) / seconds, len(X) / python_seconds, float(gap), len(query))


def measure() -> list[Scoring]:
    """On the table itself, and on a large one.

    Each column of that is drawn separately, since the query scores a repeated row only once.
    """
    X, y = load_table(TABLE)
    rng = np.random.default_rng(0)
    large = pd.DataFrame({name: X[name].array[rng.integers(len(X), size=LARGE_ROWS)] for name in X})
    with threadpool_limits(1):
        model = SumSepClassifierCV(random_state=0, n_jobs=1).fit(X, y)
        return [score(model, X), score(model, large)]


if __name__ == "__main__":
    print(*measure(), sep="\n")
