"""A random typed table, written in each format and dialect, is read back as the same table."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sumsep_cli.models.inputs.columns import learn_columns
from sumsep_cli.tables.columns.rules import Rules

WORDS = ["red", "New York", "Zürich", "a,b", "c;d", 'say "hi"', "it's", "x|y", "50% off", "#1"]
DATE_FORMS = ["%Y-%m-%dT%H:%M:%S", "%d.%m.%Y %H:%M", "%d %b %Y %I:%M %p", "%m/%d/%Y %H:%M"]


def random_table(random):
    n = random.integers(25, 60)
    minutes = pd.to_timedelta(random.integers(0, 10**7, n), "min")
    kinds = {
        "real": lambda: [
            float(f"{x:.9g}") for x in random.normal(0, 10.0 ** random.integers(-9, 9), n)
        ],
        "count": lambda: random.integers(-9, 5000, n).astype(float),
        "word": lambda: random.choice(random.choice(WORDS, 4, replace=False), n),
        "when": lambda: pd.Timestamp("2005-01-01") + minutes,
    }
    chosen = ["real", *random.choice(list(kinds), random.integers(1, 6))]
    table = pd.DataFrame({f"{kind} {i}": kinds[kind]() for i, kind in enumerate(chosen)})
    table = table.mask(random.random(table.shape) < 0.08)
    return table.assign(flag=np.arange(n) % 3 == 0, outcome=np.resize(["p", "q"], n))


def as_text(table, random):
    separator = random.choice([",", ";", "\t", "|", " "])
    content = table.to_csv(
        index=False,
        sep=separator,
        decimal=random.choice([".", ","]),
        na_rep=random.choice(["NA", "?", "NaN", "NA" if separator == " " else ""]),
        quoting=int(random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=random.choice(["\n", "\r\n"]),
        date_format=str(random.choice(DATE_FORMS)),
    ).encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if random.random() < 0.2 else content


def as_excel(table, random):
    table.to_excel(buffer := io.BytesIO(), index=False, startrow=int(random.integers(3)))
    return buffer.getvalue()


def as_parquet(table, random):
    return table.to_parquet(row_group_size=int(random.integers(5, 99)))


def as_arff(table, random):
    def quoted(value):
        return "?" if pd.isna(value) else repr(value if isinstance(value, float) else str(value))

    lines = ["@relation random"]
    for name, column in table.items():
        nominal = "{" + ",".join(map(quoted, column.dropna().unique())) + "}"
        kind = {"f": "numeric", "M": "date 'yyyy-MM-dd HH:mm:ss'"}.get(column.dtype.kind, nominal)
        lines.append(f"@attribute {name!r} {kind}")
    separator = random.choice([",", ", ", "\t"])
    rows = (separator.join(map(quoted, row)) for row in table.itertuples(index=False))
    return "\n".join([*lines, "@data", *rows])


@pytest.mark.parametrize(
    ("written", "seed"),
    [(as_text, seed) for seed in range(20)]
    + [(form, seed) for form in (as_excel, as_parquet, as_arff) for seed in range(3)],
)
def test_every_source_gives_the_model_the_same_input(read, written, seed):
    random = np.random.default_rng(seed)
    table = random_table(random)
    found = read(written(table, random)).table
    X = table.drop(columns="outcome")
    assert found.labels.tolist() == table.outcome.tolist()
    pd.testing.assert_frame_equal(
        found.X.astype(object), X.astype({"flag": str}).astype(object), check_exact=True
    )
    columns, matrix = learn_columns(found.X)
    columns = [column._replace(decimal=None, day_first=None, rules=Rules()) for column in columns]
    for frame in (X, pl.from_pandas(X), pa.table(X)):
        assert learn_columns(frame)[0] == columns
        np.testing.assert_array_equal(learn_columns(frame)[1], matrix)
