"""The default model of credit_data as a query, beside the last release's, on one thread.

PostgreSQL must be installed. The times include parsing and planning the query.
"""

import json
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import releases
from benchmarks.measure import Measurement, best_time
from benchmarks.pages import speed_table
from benchmarks.real_tables import load_table
from sumsep_cli import SumSepClassifierCV, load_dataset
from sumsep_cli.models.export.sql.dialects import BigQuery
from sumsep_cli.report.render.table import to_terminal
from tests.sql_runs import open_database

TABLE, LARGE_ROWS, TOLERANCE = "credit_data", {"duckdb": 100_000, "postgres": 20_000}, 1e-6
QUERIES = """
import json, pickle, sys
from sumsep_cli import SumSepClassifierCV
model = SumSepClassifierCV(random_state=0).fit(*pickle.load(open(sys.argv[1], "rb")))
print(json.dumps({dialect: model.to_sql(dialect=dialect) for dialect in sys.argv[2:]}))
"""


def compared(database, X: pd.DataFrame, model: SumSepClassifierCV, released: str) -> Measurement:
    query = model.to_sql(dialect=database.dialect)
    gap = abs(database.score(query, X).p_1 - model.predict_proba(X)[:, 1]).max()
    database.connection.execute("ANALYZE data")

    def seconds(query: str) -> float:
        total = f"SELECT SUM(p_1) FROM ({query.strip().rstrip(';')}) AS scored"
        return best_time(lambda: database.run(total), 2)

    ours, python = seconds(query), best_time(lambda: model.predict_proba(X))
    work = f"Scoring {len(X):,} rows of {TABLE} in {database.dialect}"
    note = f"{ours / python:.0f} times Python's time; within {gap:.0e} of its probabilities"
    return Measurement(work, ours, seconds(released), "s", releases.LAST, 3, note, gap <= TOLERANCE)


def measure() -> list[Measurement]:
    """Each column of the large table is drawn separately, as a repeated row is scored only once."""
    (X, y), rng, lines = load_table(TABLE), np.random.default_rng(0), []
    with TemporaryDirectory() as scratch:
        (table := Path(scratch, "table")).write_bytes(pickle.dumps((X, y)))
        code = releases.unpacked(releases.LAST, Path(scratch))
        released = json.loads(releases.run(code, QUERIES, table, *LARGE_ROWS))
    model = SumSepClassifierCV(random_state=0, n_jobs=1).fit(X, y)
    for dialect, rows in LARGE_ROWS.items():
        large = pd.DataFrame({name: X[name].array[rng.integers(len(X), size=rows)] for name in X})
        with open_database(dialect) as database:
            lines += [compared(database, part, model, released[dialect]) for part in (X, large)]
    query = (
        SumSepClassifierCV(random_state=0).fit(*load_dataset("ionosphere")).to_sql("t", "bigquery")
    )
    sizes = len(query) / 1000, BigQuery.longest_query / 1000
    return [*lines, Measurement("The query for ionosphere", *sizes, "kB", "BigQuery's limit", 1)]


if __name__ == "__main__":
    print(to_terminal(speed_table(measure())))
